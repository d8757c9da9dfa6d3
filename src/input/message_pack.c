#include "input/message_pack.h"

/* The formats from 0xc0 to 0xdf, from the MessagePack specification. */
static const struct {
    uint8_t kind;
    uint8_t number_bytes; /* a big-endian value, count or length */
    bool is_length;       /* that many bytes follow */
    uint8_t more_bytes;
} formats[32] = {
    [0x04] = {WLS_ITEM_OTHER, 1, true, 0},   [0x05] = {WLS_ITEM_OTHER, 2, true, 0},
    [0x06] = {WLS_ITEM_OTHER, 4, true, 0},   [0x07] = {WLS_ITEM_OTHER, 1, true, 1},
    [0x08] = {WLS_ITEM_OTHER, 2, true, 1},   [0x09] = {WLS_ITEM_OTHER, 4, true, 1},
    [0x0a] = {WLS_ITEM_OTHER, 0, false, 4},  [0x0b] = {WLS_ITEM_OTHER, 0, false, 8},
    [0x0c] = {WLS_ITEM_NUMBER, 1, false, 0}, [0x0d] = {WLS_ITEM_NUMBER, 2, false, 0},
    [0x0e] = {WLS_ITEM_NUMBER, 4, false, 0}, [0x0f] = {WLS_ITEM_NUMBER, 8, false, 0},
    [0x10] = {WLS_ITEM_NUMBER, 1, false, 0}, [0x11] = {WLS_ITEM_NUMBER, 2, false, 0},
    [0x12] = {WLS_ITEM_NUMBER, 4, false, 0}, [0x13] = {WLS_ITEM_NUMBER, 8, false, 0},
    [0x14] = {WLS_ITEM_OTHER, 0, false, 2},  [0x15] = {WLS_ITEM_OTHER, 0, false, 3},
    [0x16] = {WLS_ITEM_OTHER, 0, false, 5},  [0x17] = {WLS_ITEM_OTHER, 0, false, 9},
    [0x18] = {WLS_ITEM_OTHER, 0, false, 17}, [0x19] = {WLS_ITEM_STRING, 1, true, 0},
    [0x1a] = {WLS_ITEM_STRING, 2, true, 0},  [0x1b] = {WLS_ITEM_STRING, 4, true, 0},
    [0x1c] = {WLS_ITEM_ARRAY, 2, false, 0},  [0x1d] = {WLS_ITEM_ARRAY, 4, false, 0},
    [0x1e] = {WLS_ITEM_MAP, 2, false, 0},    [0x1f] = {WLS_ITEM_MAP, 4, false, 0},
};

static bool take(wls_bytes *rest, uint64_t size, wls_text *taken)
{
    if (size > rest->size)
        return false;
    *taken = (wls_text){(const char *)rest->data, size};
    *rest = wls_bytes_after(*rest, size);
    return true;
}

static bool read_long_format(wls_bytes *rest, unsigned format, wls_item *item)
{
    wls_text digits;
    if (!take(rest, formats[format].number_bytes, &digits))
        return false;
    *item = (wls_item){.kind = formats[format].kind};
    for (size_t i = 0; i < digits.size; i++)
        item->number = item->number << 8 | (uint8_t)digits.data[i];
    return take(rest, (formats[format].is_length ? item->number : 0) + formats[format].more_bytes,
                &item->string);
}

bool wls_next_item(wls_bytes *rest, wls_item *item)
{
    if (rest->size == 0)
        return false;
    unsigned first = rest->data[0];
    *rest = wls_bytes_after(*rest, 1);
    if (first < 0x80 || first >= 0xe0)
        *item = (wls_item){.kind = WLS_ITEM_NUMBER, .number = first};
    else if (first < 0xa0)
        *item =
            (wls_item){.kind = first < 0x90 ? WLS_ITEM_MAP : WLS_ITEM_ARRAY, .number = first & 0xf};
    else if (first < 0xc0)
        *item = (wls_item){.kind = WLS_ITEM_STRING};
    else
        return read_long_format(rest, first - 0xc0, item);
    return item->kind != WLS_ITEM_STRING || take(rest, first & 0x1f, &item->string);
}

static uint64_t items_inside(const wls_item *item)
{
    if (item->kind == WLS_ITEM_MAP)
        return 2 * item->number;
    return item->kind == WLS_ITEM_ARRAY ? item->number : 0;
}

bool wls_skip_contents(wls_bytes *rest, const wls_item *item)
{
    wls_item inner;
    for (uint64_t left = items_inside(item); left > 0; left += items_inside(&inner) - 1)
        if (left > rest->size || !wls_next_item(rest, &inner))
            return false;
    return true;
}

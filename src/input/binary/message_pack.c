#include "input/binary/message_pack.h"

enum {
    FIRST_LONG_FORMAT = 0xc0,
    TRUE_FORMAT = 0xc3,
    FIRST_SIGNED_FORMAT = 0xd0,
};

/* The formats from 0xc0 to 0xdf, from the MessagePack specification. */
static const struct {
    uint8_t kind;
    uint8_t number_bytes; /* a big-endian value, count or length */
    bool is_length;       /* that many bytes follow */
    uint8_t more_bytes;
} formats[32] = {
    [0x02] = {WLS_METADATA_BOOLEAN, 0, false, 0}, [0x03] = {WLS_METADATA_BOOLEAN, 0, false, 0},
    [0x04] = {WLS_METADATA_OTHER, 1, true, 0},    [0x05] = {WLS_METADATA_OTHER, 2, true, 0},
    [0x06] = {WLS_METADATA_OTHER, 4, true, 0},    [0x07] = {WLS_METADATA_OTHER, 1, true, 1},
    [0x08] = {WLS_METADATA_OTHER, 2, true, 1},    [0x09] = {WLS_METADATA_OTHER, 4, true, 1},
    [0x0a] = {WLS_METADATA_OTHER, 0, false, 4},   [0x0b] = {WLS_METADATA_OTHER, 0, false, 8},
    [0x0c] = {WLS_METADATA_NUMBER, 1, false, 0},  [0x0d] = {WLS_METADATA_NUMBER, 2, false, 0},
    [0x0e] = {WLS_METADATA_NUMBER, 4, false, 0},  [0x0f] = {WLS_METADATA_NUMBER, 8, false, 0},
    [0x10] = {WLS_METADATA_NUMBER, 1, false, 0},  [0x11] = {WLS_METADATA_NUMBER, 2, false, 0},
    [0x12] = {WLS_METADATA_NUMBER, 4, false, 0},  [0x13] = {WLS_METADATA_NUMBER, 8, false, 0},
    [0x14] = {WLS_METADATA_OTHER, 0, false, 2},   [0x15] = {WLS_METADATA_OTHER, 0, false, 3},
    [0x16] = {WLS_METADATA_OTHER, 0, false, 5},   [0x17] = {WLS_METADATA_OTHER, 0, false, 9},
    [0x18] = {WLS_METADATA_OTHER, 0, false, 17},  [0x19] = {WLS_METADATA_STRING, 1, true, 0},
    [0x1a] = {WLS_METADATA_STRING, 2, true, 0},   [0x1b] = {WLS_METADATA_STRING, 4, true, 0},
    [0x1c] = {WLS_METADATA_LIST, 2, false, 0},    [0x1d] = {WLS_METADATA_LIST, 4, false, 0},
    [0x1e] = {WLS_METADATA_MAP, 2, false, 0},     [0x1f] = {WLS_METADATA_MAP, 4, false, 0},
};

/* Each of these takes from the front of `rest`, and returns false if that is cut short. */

static bool take(wls_text *rest, uint64_t size, wls_text *taken)
{
    if (size > rest->size)
        return false;
    *taken = (wls_text){rest->data, size};
    *rest = wls_text_after(*rest, size);
    return true;
}

static bool take_long_format(wls_text *rest, unsigned first, wls_metadata_node *node)
{
    size_t format = (first - FIRST_LONG_FORMAT) % WLS_COUNT_OF(formats);
    wls_text digits;
    if (!take(rest, formats[format].number_bytes, &digits))
        return false;
    node->kind = formats[format].kind;
    bool negative = node->kind == WLS_METADATA_NUMBER && first >= FIRST_SIGNED_FORMAT &&
                    (uint8_t)digits.data[0] >= 0x80;
    uint64_t number = negative ? UINT64_MAX : first == TRUE_FORMAT;
    for (size_t i = 0; i < digits.size; i++)
        number = number << 8 | (uint8_t)digits.data[i];
    if (node->kind == WLS_METADATA_NUMBER || node->kind == WLS_METADATA_BOOLEAN)
        node->number = (int64_t)number;
    else if (node->kind == WLS_METADATA_LIST || node->kind == WLS_METADATA_MAP)
        node->count = (uint32_t)number;
    return take(rest, (formats[format].is_length ? number : 0) + formats[format].more_bytes,
                &node->text);
}

/* Without the items of a list or map. */
static bool take_head(wls_text *rest, wls_metadata_node *node)
{
    if (rest->size == 0)
        return false;
    unsigned first = (uint8_t)rest->data[0];
    *rest = wls_text_after(*rest, 1);
    if (first < 0x80 || first >= 0xe0) {
        node->kind = WLS_METADATA_NUMBER;
        node->number = first < 0x80 ? (int64_t)first : (int64_t)first - 0x100;
        return true;
    }
    if (first < 0xa0) {
        node->kind = first < 0x90 ? WLS_METADATA_MAP : WLS_METADATA_LIST;
        node->count = first & 0xf;
        return true;
    }
    if (first >= FIRST_LONG_FORMAT)
        return take_long_format(rest, first, node);
    node->kind = WLS_METADATA_STRING;
    return take(rest, first & 0x1f, &node->text);
}

static bool take_node(wls_arena *arena, wls_text *rest, unsigned depth, wls_metadata_node *node)
{
    if (depth > WLS_DEEPEST_METADATA || !take_head(rest, node))
        return false;
    const wls_metadata_node **link = &node->first;
    for (uint32_t i = 0; i < node->count; i++) {
        wls_metadata_node key = {0}, *item = WLS_NEW(arena, wls_metadata_node);
        if ((node->kind == WLS_METADATA_MAP && (!take_head(rest, &key) || key.count)) ||
            !take_node(arena, rest, depth + 1, item))
            return false;
        item->key = key.text;
        *link = item;
        link = &item->next;
    }
    return true;
}

const wls_metadata_node *wls_parse_message_pack(wls_arena *arena, wls_text document)
{
    wls_metadata_node *root = WLS_NEW(arena, wls_metadata_node);
    return take_node(arena, &document, 0, root) ? root : NULL;
}

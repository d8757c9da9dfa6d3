/* Reading fields out of binary files, whose offsets and sizes cannot be trusted. */
#ifndef WLS_INPUT_BYTES_H
#define WLS_INPUT_BYTES_H

#include "base/text.h"

#include <endian.h>

/* False if the part does not lie within the whole. */
static inline bool wls_slice(wls_bytes whole, uint64_t offset, uint64_t size, wls_bytes *part)
{
    /* Subtract, because offset + size can wrap in a damaged file. */
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *part = (wls_bytes){whole.data + offset, size};
    return true;
}

/* Drops the first `count` bytes, which must be there. */
static inline wls_bytes wls_bytes_after(wls_bytes bytes, size_t count)
{
    return (wls_bytes){bytes.data + count, bytes.size - count};
}

static inline wls_text wls_bytes_as_text(wls_bytes bytes)
{
    return (wls_text){(const char *)bytes.data, bytes.size};
}

static inline wls_bytes wls_text_as_bytes(wls_text text)
{
    return (wls_bytes){(const uint8_t *)text.data, text.size};
}

static inline bool wls_bytes_start_with(wls_bytes bytes, const char *magic)
{
    return wls_text_starts_with(wls_bytes_as_text(bytes), magic);
}

static inline bool wls_text_contains(wls_text text, const char *part)
{
    return text.size > 0 && wls_text_find(text, part) != NULL;
}

/* Little-endian, at any alignment. */
static inline uint16_t wls_read16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t wls_read32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return le32toh(value);
}

static inline uint64_t wls_read64(const uint8_t *at)
{
    return wls_read32(at) | (uint64_t)wls_read32(at + 4) << 32;
}

#endif

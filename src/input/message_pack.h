/* Just enough MessagePack to walk a code object's metadata. */
#ifndef WLS_INPUT_MESSAGE_PACK_H
#define WLS_INPUT_MESSAGE_PACK_H

#include "input/bytes.h"

typedef enum wls_item_kind {
    WLS_ITEM_OTHER,
    WLS_ITEM_NUMBER, /* a whole number; signed ones are taken as unsigned */
    WLS_ITEM_STRING,
    WLS_ITEM_ARRAY, /* its `number` items follow */
    WLS_ITEM_MAP,   /* its `number` keys follow, each with its value */
} wls_item_kind;

typedef struct wls_item {
    wls_item_kind kind;
    uint64_t number;
    wls_text string;
} wls_item;

/* These take from the front of `rest`, and return false if it is cut short. */
bool wls_next_item(wls_bytes *rest, wls_item *item);
/* Passes over whatever is inside an item that has just been read. */
bool wls_skip_contents(wls_bytes *rest, const wls_item *item);

#endif

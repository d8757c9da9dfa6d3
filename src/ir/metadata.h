/* What a file tells the runtime about its kernels, such as their arguments. Text holds it as YAML
 * and a code object as MessagePack; both become the same tree.
 *
 * Most checks need none of it, and parsing it costs as much as they do. So it is parsed when it is
 * first asked for, once for all threads, and one kernel at a time if the format allows. */
#ifndef WLS_IR_METADATA_H
#define WLS_IR_METADATA_H

#include "base/text.h"

typedef enum wls_metadata_kind {
    WLS_METADATA_OTHER, /* nil, a fraction or raw bytes, which no key that we know holds */
    WLS_METADATA_NUMBER,
    WLS_METADATA_BOOLEAN,
    WLS_METADATA_STRING,
    WLS_METADATA_LIST,
    WLS_METADATA_MAP,
} wls_metadata_kind;

typedef struct wls_metadata_node {
    wls_metadata_kind kind;
    uint32_t count;                               /* of the items of a list or map */
    wls_text key;                                 /* if it is an item of a map */
    wls_text text;                                /* of a string; in YAML, of any scalar */
    int64_t number;                               /* of a number or a boolean */
    const struct wls_metadata_node *first, *next; /* its first item; the item after it */
} wls_metadata_node;

enum {
    WLS_DEEPEST_METADATA = 32 /* lists and maps within each other; compilers use 5 */
};

/* The tree lives in the arena or points into the document. NULL if the document is damaged. */
typedef const wls_metadata_node *wls_metadata_parser(wls_arena *arena, wls_text document);

/* The part of a document that describes one kernel. It parses as a list of one item. */
typedef struct wls_metadata_part {
    wls_text symbol; /* of the kernel's code */
    wls_text text;
} wls_metadata_part;

typedef WLS_LIST(wls_metadata_part) wls_metadata_parts;

/* Adds a part for each kernel, without parsing. False if it cannot be sure of them all. */
typedef bool wls_metadata_splitter(wls_arena *arena, wls_text document, wls_metadata_parts *parts);

typedef struct wls_metadata wls_metadata;

/* `split` may be NULL. */
wls_metadata *wls_new_metadata(wls_arena *arena, wls_metadata_parser *parse,
                               wls_metadata_splitter *split);
/* Only before the first question. A linked object may have a document for each of its parts. */
void wls_add_metadata(wls_arena *arena, wls_metadata *metadata, wls_text text);

/* All of the following accept NULL for the metadata or the node, and then find nothing. */

/* The root of a document. NULL past the last one; a damaged one is left out. */
const wls_metadata_node *wls_metadata_document(wls_metadata *metadata, uint32_t index);
/* The item of `amdhsa.kernels` for the kernel with that symbol, or NULL. */
const wls_metadata_node *wls_kernel_metadata(wls_metadata *metadata, wls_text kernel);

/* A map's item, or NULL. */
const wls_metadata_node *wls_metadata_item(const wls_metadata_node *map, const char *key);
/* An item's value; 0 or empty if there is no such item, or it holds something else. */
uint32_t wls_metadata_number(const wls_metadata_node *map, const char *key);
wls_text wls_metadata_text(const wls_metadata_node *map, const char *key);

#endif

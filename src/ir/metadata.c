#include "ir/metadata.h"

#include "base/map.h"

#include <pthread.h>

typedef struct document {
    wls_text text;
    bool is_parsed;
    const wls_metadata_node *root; /* NULL if it is damaged */
} document;

typedef struct kernel_entry {
    wls_text unparsed;
    const wls_metadata_node *node;
} kernel_entry;

struct wls_metadata {
    wls_metadata_parser *parse;
    wls_metadata_splitter *split;
    pthread_mutex_t lock; /* over the rest; a tree never changes once it is parsed */
    WLS_LIST(document) documents;
    uint32_t indexed_count; /* of the documents */
    wls_arena arena;
    WLS_LIST(kernel_entry) kernels;
    wls_map kernel_index; /* by the symbol of the code */
};

static void release_metadata(void *resource)
{
    wls_metadata *metadata = resource;
    wls_arena_free(&metadata->arena);
    pthread_mutex_destroy(&metadata->lock);
}

wls_metadata *wls_new_metadata(wls_arena *arena, wls_metadata_parser *parse,
                               wls_metadata_splitter *split)
{
    wls_metadata *metadata = WLS_NEW(arena, wls_metadata);
    metadata->parse = parse;
    metadata->split = split;
    pthread_mutex_init(&metadata->lock, NULL);
    wls_arena_defer(arena, release_metadata, metadata);
    return metadata;
}

void wls_add_metadata(wls_arena *arena, wls_metadata *metadata, wls_text text)
{
    WLS_PUSH(arena, &metadata->documents, (document){.text = text});
}

const wls_metadata_node *wls_metadata_item(const wls_metadata_node *map, const char *key)
{
    wls_text wanted = wls_text_of(key);
    for (const wls_metadata_node *item = map ? map->first : NULL; item; item = item->next)
        if (wls_text_equal(item->key, wanted))
            return item;
    return NULL;
}

uint32_t wls_metadata_number(const wls_metadata_node *map, const char *key)
{
    const wls_metadata_node *item = wls_metadata_item(map, key);
    return item && item->number > 0 && item->number <= UINT32_MAX ? (uint32_t)item->number : 0;
}

wls_text wls_metadata_text(const wls_metadata_node *map, const char *key)
{
    const wls_metadata_node *item = wls_metadata_item(map, key);
    return item && item->text.size ? item->text : wls_text_of("");
}

/* `.symbol` names the descriptor, which is the code's symbol and ".kd". `.name` is only the name in
 * the source program, though it is usually the same. */
static wls_text symbol_of_code(const wls_metadata_node *kernel)
{
    wls_text symbol = wls_metadata_text(kernel, ".symbol");
    size_t stem = symbol.size - WLS_MIN(symbol.size, strlen(".kd"));
    return wls_text_is(wls_text_after(symbol, stem), ".kd") ? (wls_text){symbol.data, stem}
                                                            : wls_metadata_text(kernel, ".name");
}

static void add_kernel(wls_metadata *metadata, wls_text symbol, kernel_entry entry)
{
    WLS_PUSH(&metadata->arena, &metadata->kernels, entry);
    *wls_map_at(&metadata->arena, &metadata->kernel_index, symbol) = metadata->kernels.count - 1;
}

static const wls_metadata_node *root_of(wls_metadata *metadata, document *whole)
{
    if (!whole->is_parsed)
        whole->root = metadata->parse(&metadata->arena, whole->text);
    whole->is_parsed = true;
    return whole->root;
}

static void index_kernels(wls_metadata *metadata, document *whole)
{
    wls_metadata_parts parts = {0};
    if (metadata->split && metadata->split(&metadata->arena, whole->text, &parts)) {
        for (uint32_t i = 0; i < parts.count; i++)
            add_kernel(metadata, parts.items[i].symbol, (kernel_entry){parts.items[i].text, NULL});
        return;
    }
    const wls_metadata_node *list = wls_metadata_item(root_of(metadata, whole), "amdhsa.kernels");
    for (const wls_metadata_node *kernel = list ? list->first : NULL; kernel; kernel = kernel->next)
        add_kernel(metadata, symbol_of_code(kernel), (kernel_entry){{0}, kernel});
}

typedef struct question {
    wls_metadata *metadata;
    wls_text kernel;
    uint32_t document;
    const wls_metadata_node *answer;
} question;

static wls_status find_kernel(void *argument)
{
    question *asked = argument;
    wls_metadata *metadata = asked->metadata;
    for (; metadata->indexed_count < metadata->documents.count; metadata->indexed_count++)
        index_kernels(metadata, &metadata->documents.items[metadata->indexed_count]);
    uint32_t index = wls_map_get(&metadata->kernel_index, asked->kernel);
    if (index == WLS_NONE)
        return WLS_OK;
    kernel_entry *entry = &metadata->kernels.items[index];
    if (entry->unparsed.size) {
        const wls_metadata_node *list = metadata->parse(&metadata->arena, entry->unparsed);
        *entry = (kernel_entry){{0}, list ? list->first : NULL};
    }
    asked->answer = entry->node;
    return WLS_OK;
}

static wls_status find_document(void *argument)
{
    question *asked = argument;
    wls_metadata *metadata = asked->metadata;
    for (uint32_t i = 0, sound = 0; i < metadata->documents.count && !asked->answer; i++) {
        const wls_metadata_node *root = root_of(metadata, &metadata->documents.items[i]);
        if (root && sound++ == asked->document)
            asked->answer = root;
    }
    return WLS_OK;
}

static const wls_metadata_node *ask(wls_status (*find)(void *), question asked)
{
    wls_error error;
    /* Running out of memory must not unwind past the lock. */
    pthread_mutex_lock(&asked.metadata->lock);
    wls_status status = wls_protect(find, &asked, &error);
    pthread_mutex_unlock(&asked.metadata->lock);
    if (status != WLS_OK)
        wls_out_of_memory();
    return asked.answer;
}

const wls_metadata_node *wls_metadata_document(wls_metadata *metadata, uint32_t index)
{
    return metadata ? ask(find_document, (question){metadata, .document = index}) : NULL;
}

const wls_metadata_node *wls_kernel_metadata(wls_metadata *metadata, wls_text kernel)
{
    return metadata && kernel.size ? ask(find_kernel, (question){metadata, .kernel = kernel})
                                   : NULL;
}

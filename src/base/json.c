#include "base/json.h"

static void release_json(void *root)
{
    json_decref(root);
}

wls_status wls_parse_json(wls_arena *arena, const char *name, wls_text text, json_t **root,
                          wls_error *error)
{
    if (wls_text_starts_with(text, WLS_BYTE_ORDER_MARK))
        text = wls_text_after(text, strlen(WLS_BYTE_ORDER_MARK));
    json_error_t fault;
    *root = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &fault);
    if (!*root)
        return wls_fail(error, WLS_ERR_MALFORMED, "%s:%d: not valid JSON: %s", name, fault.line,
                        fault.text);
    wls_arena_defer(arena, release_json, *root);
    return WLS_OK;
}

#include "input/options.h"

#include "isa/expression.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    MOST_LDS_BYTES = 1 << 20, /* more than any chip has */
};

static void put_symbol(wls_arena *arena, wls_input_options *options, const char *definition)
{
    size_t name_size = strcspn(definition, "=") + 1;
    for (uint32_t i = 0; i < options->symbols.count; i++) {
        if (strncmp(options->symbols.items[i], definition, name_size) == 0) {
            options->symbols.items[i] = definition;
            return;
        }
    }
    WLS_PUSH(arena, &options->symbols, definition);
}

wls_status wls_define_symbol(wls_arena *arena, wls_input_options *options, const char *definition,
                             wls_error *error)
{
    const char *equals = strchr(definition, '=');
    int64_t value;
    if (!equals || equals == definition ||
        wls_evaluate(wls_text_of(equals + 1), NULL, &value) != WLS_EXPRESSION_KNOWN)
        return wls_fail(error, WLS_ERR_USAGE, "`%s` does not define a symbol; write NAME=NUMBER",
                        definition);
    put_symbol(
        arena, options,
        wls_format(arena, "%.*s=%" PRId64, WLS_SHOW(wls_text_between(definition, equals)), value));
    return WLS_OK;
}

wls_status wls_set_workgroup_size(wls_launch_options *launch, const uint32_t size[3],
                                  wls_error *error)
{
    uint32_t x = size[0], y = size[1], z = size[2];
    if (WLS_MAX(x, WLS_MAX(y, z)) > WLS_MOST_WORKITEMS || x * y * z == 0 ||
        x * y * z > WLS_MOST_WORKITEMS)
        return wls_fail(error, WLS_ERR_USAGE,
                        "a workgroup of %u by %u by %u is not possible; it has 1 to %d work-items",
                        x, y, z, WLS_MOST_WORKITEMS);
    memcpy(launch->workgroup_size, size, sizeof launch->workgroup_size);
    return WLS_OK;
}

wls_status wls_set_lds_bytes(wls_launch_options *launch, uint32_t bytes, wls_error *error)
{
    if (bytes > MOST_LDS_BYTES)
        return wls_fail(error, WLS_ERR_USAGE, "no chip has %u bytes of LDS", bytes);
    launch->has_lds_bytes = true;
    launch->lds_bytes = bytes;
    return WLS_OK;
}

wls_status wls_set_argument(wls_arena *arena, wls_launch_options *launch, const char *definition,
                            wls_error *error)
{
    const char *equals = strchr(definition, '=');
    wls_text name = wls_text_trim(wls_text_between(definition, equals ? equals : definition));
    bool by_offset = name.size && isdigit((uint8_t)name.data[0]);
    int64_t value, offset = 0;
    if (!equals || name.size == 0 ||
        wls_evaluate(wls_text_of(equals + 1), NULL, &value) != WLS_EXPRESSION_KNOWN ||
        (by_offset && wls_evaluate(name, NULL, &offset) != WLS_EXPRESSION_KNOWN) || offset < 0 ||
        offset > INT32_MAX)
        return wls_fail(error, WLS_ERR_USAGE,
                        "`%s` does not give an argument; write NAME=INTEGER or OFFSET=INTEGER",
                        definition);
    WLS_PUSH(arena, &launch->arguments,
             (wls_given_argument){by_offset ? NULL : wls_string(arena, name), (uint32_t)offset,
                                  (uint64_t)value});
    return WLS_OK;
}

void wls_overlay_launch(wls_arena *arena, wls_launch_options *launch,
                        const wls_launch_options *over)
{
    if (over->workgroup_size[0])
        memcpy(launch->workgroup_size, over->workgroup_size, sizeof launch->workgroup_size);
    if (over->has_lds_bytes) {
        launch->has_lds_bytes = true;
        launch->lds_bytes = over->lds_bytes;
    }
    /* Of two values for one argument, the later counts. */
    for (uint32_t i = 0; i < over->arguments.count; i++)
        WLS_PUSH(arena, &launch->arguments, over->arguments.items[i]);
}

void wls_overlay_input_options(wls_arena *arena, wls_input_options *options,
                               const wls_input_options *over)
{
    if (over->target.processor)
        options->target = over->target;
    if (over->port.processor)
        options->port = over->port;
    if (over->wave_size)
        options->wave_size = over->wave_size;
    /* The first directory that has the file counts. */
    wls_input_options under = *options;
    memset(&options->include_directories, 0, sizeof options->include_directories);
    for (uint32_t i = 0; i < over->include_directories.count; i++)
        WLS_PUSH(arena, &options->include_directories, over->include_directories.items[i]);
    for (uint32_t i = 0; i < under.include_directories.count; i++)
        WLS_PUSH(arena, &options->include_directories, under.include_directories.items[i]);
    for (uint32_t i = 0; i < over->symbols.count; i++)
        put_symbol(arena, options, over->symbols.items[i]);
    wls_overlay_launch(arena, &options->launch, &over->launch);
}

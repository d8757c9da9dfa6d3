#include "input/input.h"

#include "base/file.h"
#include "input/assembly.h"

#define LARGEST_TEXT ((size_t)1 << 30)

struct wls_input {
    wls_source source;
    wls_input_options options;
};

static const char **copy_strings(wls_arena *arena, const char *const *strings, uint32_t count)
{
    const char **copies = WLS_NEW_ARRAY(arena, const char *, count);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = wls_string(arena, wls_text_of(strings[i]));
    return copies;
}

void wls_copy_input_options(wls_arena *arena, const wls_input_options *options,
                            wls_input_options *copy)
{
    *copy = *options;
    copy->include_directories.capacity = options->include_directories.count;
    copy->include_directories.items =
        copy_strings(arena, options->include_directories.items, options->include_directories.count);
    copy->symbols.capacity = options->symbols.count;
    copy->symbols.items = copy_strings(arena, options->symbols.items, options->symbols.count);
}

static wls_status check_is_text(wls_source source, wls_error *error)
{
    if (source.text.size > LARGEST_TEXT)
        return wls_fail(error, WLS_ERR_LIMIT, "%s: over the limit of %zu MiB for text", source.name,
                        LARGEST_TEXT >> 20);
    if (wls_text_starts_with(source.text, "\xff\xfe") ||
        wls_text_starts_with(source.text, "\xfe\xff"))
        return wls_fail(error, WLS_ERR_MALFORMED, "%s: the text is UTF-16; save it as UTF-8",
                        source.name);
    if (memchr(source.text.data, '\0', source.text.size))
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "%s: it has NUL bytes, so it is not UTF-8 text, nor is it a code object",
                        source.name);
    /* The assembler ends a comment at a lone carriage return, but editors and diffs do not. */
    const char *end = source.text.data + source.text.size;
    for (const char *at = source.text.data; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at + 1 < end && at[1] != '\n' && at[1] != '\r')
            return wls_fail(error, WLS_ERR_MALFORMED,
                            "%s: a line ends with a lone carriage return; save it with LF or CRLF",
                            source.name);
    return WLS_OK;
}

wls_status wls_open_memory(wls_arena *arena, const char *name, wls_bytes bytes,
                           const wls_input_options *options, const wls_input **input,
                           wls_error *error)
{
    wls_input *opened = WLS_NEW(arena, wls_input);
    opened->source.name = wls_string(arena, wls_text_of(name));
    opened->source.text = (wls_text){bytes.size ? (const char *)bytes.data : "", bytes.size};
    wls_copy_input_options(arena, options, &opened->options);
    *input = opened;
    return check_is_text(opened->source, error);
}

wls_status wls_open_file(wls_arena *arena, const char *path, const wls_input_options *options,
                         const wls_input **input, wls_error *error)
{
    wls_text text;
    WLS_TRY(wls_read_file(arena, path, LARGEST_TEXT, &text, error));
    return wls_open_memory(arena, path, (wls_bytes){(const uint8_t *)text.data, text.size}, options,
                           input, error);
}

uint32_t wls_module_count(const wls_input *input)
{
    (void)input;
    return 1;
}

wls_status wls_open_module(wls_arena *arena, const wls_input *input, uint32_t index,
                           const wls_module **module, wls_error *error)
{
    (void)index;
    wls_assembly *assembly = WLS_NEW(arena, wls_assembly);
    WLS_TRY(wls_scan_assembly(arena, input->source, assembly, error));
    return wls_open_assembly(assembly, &input->options, module, error);
}

bool wls_recognise_file(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && wls_text_is_ignoring_case(wls_text_of(extension), ".s");
}

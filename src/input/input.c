/* Tells the forms apart by their contents, never by a file's name, and hands each to its reader. */
#include "input/input.h"

#include "base/file.h"
#include "input/assembly.h"
#include "input/assembly_lexer.h"
#include "input/container.h"
#include "input/input_limits.h"
#include "input/listing.h"
#include "input/llvm.h"
#include "input/macro_module.h"
#include "input/mapping.h"

/* A smaller file is copied instead, which is as quick. */
#define SMALLEST_MAPPED WLS_MIB

struct wls_input {
    const char *name;
    wls_bytes bytes;
    bool mapped;
    wls_input_options options;
    wls_parts parts; /* none, unless it is a container */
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

static wls_source source_of(const wls_input *input)
{
    return (wls_source){input->name, wls_bytes_as_text(input->bytes)};
}

static wls_status find_parts(wls_arena *arena, wls_input *input, wls_error *error)
{
    wls_status status = wls_find_parts(arena, input->bytes, &input->parts, error);
    if (input->mapped)
        wls_release_pages(input->bytes);
    if (status == WLS_OK)
        status = wls_select_parts(arena, &input->parts, &input->options.target, error);
    if (status != WLS_OK)
        wls_prefix_error(error, "%s: ", input->name);
    return status;
}

static wls_status open_input(wls_arena *arena, wls_input start, const wls_input_options *options,
                             const wls_input **input, wls_error *error)
{
    wls_input *opened = WLS_COPY(arena, wls_input, &start, 1);
    opened->name = wls_string(arena, wls_text_of(start.name));
    if (start.bytes.size == 0)
        opened->bytes = wls_text_as_bytes(wls_text_of(""));
    wls_copy_input_options(arena, options, &opened->options);
    *input = opened;
    if (wls_is_container(opened->bytes))
        return find_parts(arena, opened, error);
    wls_source source = source_of(opened);
    return wls_is_code_object(opened->bytes) ? WLS_OK : wls_check_is_text(&source, error);
}

wls_status wls_open_memory(wls_arena *arena, const char *name, wls_bytes bytes,
                           const wls_input_options *options, const wls_input **input,
                           wls_error *error)
{
    return open_input(arena, (wls_input){.name = name, .bytes = bytes}, options, input, error);
}

wls_status wls_open_file(wls_arena *arena, const char *path, const wls_input_options *options,
                         const wls_input **input, wls_error *error)
{
    wls_input start = {.name = path};
    /* Text is copied, so that `fix` can write over the file that it is reading. */
    start.mapped = strcmp(path, "-") != 0 &&
                   wls_map_path(arena, path, SMALLEST_MAPPED, &start.bytes) &&
                   (wls_is_container(start.bytes) || wls_is_code_object(start.bytes) ||
                    start.bytes.size > WLS_MAX_TEXT_BYTES);
    if (!start.mapped) {
        wls_text text;
        WLS_TRY(wls_read_file(arena, path, WLS_MAX_STREAM_BYTES, &text, error));
        start.bytes = wls_text_as_bytes(text);
    }
    return open_input(arena, start, options, input, error);
}

wls_form wls_form_of_input(const wls_input *input)
{
    if (input->parts.list.count || wls_is_code_object(input->bytes))
        return WLS_FORM_BINARY;
    return wls_is_listing(source_of(input).text) ? WLS_FORM_LISTING : WLS_FORM_ASSEMBLY;
}

uint32_t wls_module_count(const wls_input *input)
{
    return WLS_MAX(input->parts.list.count, 1);
}

/* ---- Modules ---- */

static void release_part(void *part)
{
    wls_release_pages(((const wls_part *)part)->bytes);
}

static wls_status open_part(wls_arena *arena, const wls_input *input, const wls_part *part,
                            wls_code_object *object, wls_error *error)
{
    const char *name = input->parts.bundle_count > 1
                           ? wls_format(arena, "%s, bundle %u", part->target_name, part->bundle)
                           : part->target_name;
    if (input->mapped)
        wls_arena_defer(arena, release_part, (void *)part);
    wls_bytes bytes;
    wls_status status = wls_read_part(arena, part, &bytes, error);
    if (status == WLS_OK)
        status = wls_open_code_object(arena, input->name, bytes, &input->options, object, error);
    /* A library has a bundle for each source file, even one with no GPU code. */
    if (status == WLS_ERR_NO_CODE && input->parts.bundle_count > 1)
        status = WLS_OK;
    if (status != WLS_OK)
        wls_prefix_error(error, "%s (%s): ", input->name, name);
    object->module.part = name;
    return status;
}

static wls_status open_binary(wls_arena *arena, const wls_input *input, uint32_t index,
                              const wls_module **module, wls_error *error)
{
    wls_code_object *object = WLS_NEW(arena, wls_code_object);
    *module = &object->module;
    wls_status status = WLS_OK;
    if (input->parts.list.count)
        WLS_TRY(open_part(arena, input, &input->parts.list.items[index], object, error));
    else
        status =
            wls_open_code_object(arena, input->name, input->bytes, &input->options, object, error);
    /* Said once here, and not for every function. */
    if (status == WLS_OK)
        status = wls_require_disassembler(arena, error);
    if (status != WLS_OK)
        wls_prefix_error(error, "%s: ", input->name);
    return status;
}

static wls_status open_plain(wls_arena *arena, const wls_source *source,
                             const wls_input_options *options, const wls_module **module,
                             wls_error *error)
{
    wls_assembly *assembly = WLS_NEW(arena, wls_assembly);
    WLS_TRY(wls_scan_assembly(arena, *source, assembly, error));
    return wls_open_assembly(assembly, options, module, error);
}

static wls_status open_text(wls_arena *arena, const wls_input *input, const wls_module **module,
                            wls_error *error)
{
    wls_source *source = WLS_NEW(arena, wls_source);
    *source = source_of(input);
    if (wls_is_listing(source->text))
        return wls_open_listing(arena, source, &input->options, module, error);
    wls_arena_mark mark = wls_arena_save(arena);
    wls_status status = open_plain(arena, source, &input->options, module, error);
    if (status != WLS_ERR_NEEDS_LLVM)
        return status;
    wls_arena_restore(arena, mark);
    wls_error why_not_plain = *error;
    wls_macro_module *macros = WLS_NEW(arena, wls_macro_module);
    *module = &macros->module;
    status = wls_open_macro_module(arena, source, &input->options, macros, error);
    if (status == WLS_ERR_NEEDS_LLVM)
        wls_prefix_error(error, "%s; ", why_not_plain.message);
    return status;
}

/* The module is the caller's own, and not yet shared. */
static void add_note(wls_arena *arena, wls_module *module)
{
    const wls_processor *processor = module->target.processor;
    if (strcmp(processor->name, processor->llvm_name) != 0)
        module->note = wls_format(arena, "%s is read as %s", processor->name, processor->llvm_name);
}

wls_status wls_open_module(wls_arena *arena, const wls_input *input, uint32_t index,
                           const wls_module **module, wls_error *error)
{
    if (input->parts.list.count || wls_is_code_object(input->bytes))
        WLS_TRY(open_binary(arena, input, index, module, error));
    else
        WLS_TRY(open_text(arena, input, module, error));
    add_note(arena, (wls_module *)*module);
    return WLS_OK;
}

/* ---- Sweeps ---- */

typedef struct candidate {
    const char *path;
    wls_arena arena;
    wls_error error;
} candidate;

static wls_status look_inside(void *argument)
{
    candidate *file = argument;
    wls_bytes bytes;
    wls_parts parts;
    if (!wls_map_path(&file->arena, file->path, 1, &bytes))
        return WLS_ERR_NO_CODE;
    if (wls_is_code_object(bytes))
        return WLS_OK;
    if (!wls_is_container(bytes)) {
        wls_text start = {(const char *)bytes.data, WLS_MIN(bytes.size, 4096)};
        return wls_is_amdgpu_listing(start) ? WLS_OK : WLS_ERR_NO_CODE;
    }
    wls_status status = wls_find_parts(&file->arena, bytes, &parts, &file->error);
    /* A damaged host file is worth a message only if it may have held GPU code. */
    if (status != WLS_OK && wls_is_elf(bytes) && !wls_mentions_bundle(bytes))
        return WLS_ERR_NO_CODE;
    return status;
}

bool wls_recognise_file(const char *path)
{
    /* Not .inc: those are pieces, which make sense only in the file that includes them. */
    static const char *const extensions[] = {".s", ".amdgcn", ".gcn", ".isa", ".co", ".hsaco"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < WLS_COUNT_OF(extensions); i++)
        if (wls_text_is_ignoring_case(wls_text_of(extension), extensions[i]))
            return true;
    candidate file = {.path = path};
    wls_status status = wls_protect(look_inside, &file, &file.error);
    wls_arena_free(&file.arena);
    return status != WLS_ERR_NO_CODE;
}

/* Tells the forms apart by their contents, never by a file's name, and hands each to its reader. */
#include "input/input.h"

#include "base/file.h"
#include "input/containers/bundle.h"
#include "input/containers/container.h"
#include "input/input_limits.h"
#include "input/llvm/llvm.h"
#include "input/mapping.h"
#include "input/port.h"
#include "input/text/assembly.h"
#include "input/text/assembly_lexer.h"
#include "input/text/listing.h"
#include "input/text/macro_module.h"
#include "input/text/survey.h"
#include "input/text/text_bundle.h"

/* A smaller file is copied instead, which is as quick. */
#define SMALLEST_MAPPED WLS_MIB

struct wls_input {
    const char *name;
    wls_bytes bytes;
    const char *path; /* NULL if it is not a file */
    bool mapped, is_container;
    bool assembles; /* even if it is plain */
    wls_input_options options;
    wls_parts parts; /* none, unless it is a container or a bundle of assembly */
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
    copy->launch.arguments.items = NULL;
    copy->launch.arguments.count = copy->launch.arguments.capacity = 0;
    for (uint32_t i = 0; i < options->launch.arguments.count; i++) {
        wls_given_argument given = options->launch.arguments.items[i];
        given.name = given.name ? wls_string(arena, wls_text_of(given.name)) : NULL;
        WLS_PUSH(arena, &copy->launch.arguments, given);
    }
}

static wls_source source_of(const wls_input *input)
{
    return (wls_source){input->name, wls_bytes_as_text(input->bytes)};
}

static wls_status find_parts(wls_arena *arena, wls_input *input, wls_error *error)
{
    wls_search search = {arena, &input->parts, error, input->path, .is_mapped = input->mapped};
    wls_status status = wls_find_parts(&search, input->bytes, false);
    if (input->mapped)
        wls_release_pages(input->bytes);
    /* A file that is nothing but one failure does not open. */
    const wls_part *first = input->parts.list.count == 1 ? input->parts.list.items : NULL;
    if (first && first->failure && !first->member)
        status = wls_fail(error, first->failure, "%s", first->reason);
    if (status == WLS_OK)
        status = wls_select_parts(arena, &input->parts, &input->options.target, error);
    if (status != WLS_OK)
        wls_prefix_error(error, "%s: ", input->name);
    return status;
}

static wls_status find_text_parts(wls_arena *arena, wls_input *input, wls_error *error)
{
    wls_source source = source_of(input);
    WLS_TRY(wls_check_is_text(&source, error));
    wls_find_text_parts(&(wls_search){arena, &input->parts, error, .path = input->path},
                        source.text);
    wls_status status = input->parts.list.count
                            ? wls_select_parts(arena, &input->parts, &input->options.target, error)
                            : WLS_OK;
    if (status != WLS_OK)
        wls_prefix_error(error, "%s: ", input->name);
    return status;
}

static wls_status open_input(wls_arena *arena, wls_input start, const wls_input_options *options,
                             const wls_input **input, wls_error *error)
{
    wls_input *opened = WLS_COPY(arena, wls_input, &start, 1);
    opened->name = wls_string(arena, wls_text_of(start.name));
    opened->path = start.path ? opened->name : NULL;
    if (start.bytes.size == 0)
        opened->bytes = wls_text_as_bytes(wls_text_of(""));
    wls_copy_input_options(arena, options, &opened->options);
    *input = opened;
    opened->is_container = wls_is_container(opened->bytes);
    if (opened->is_container)
        return find_parts(arena, opened, error);
    return wls_is_code_object(opened->bytes) ? WLS_OK : find_text_parts(arena, opened, error);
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
    wls_input start = {.name = path, .path = strcmp(path, "-") != 0 ? path : NULL};
    /* Text is copied, so that `fix` can write over the file that it is reading. */
    start.mapped = start.path && wls_map_path(arena, path, SMALLEST_MAPPED, &start.bytes) &&
                   (wls_is_container(start.bytes) || wls_is_code_object(start.bytes) ||
                    start.bytes.size > WLS_MAX_TEXT_BYTES);
    if (!start.mapped) {
        wls_text text;
        WLS_TRY(wls_read_file(arena, path, WLS_MAX_STREAM_BYTES, &text, error));
        start.bytes = wls_text_as_bytes(text);
    }
    return open_input(arena, start, options, input, error);
}

wls_input_form wls_form_of_input(const wls_input *input)
{
    if (input->is_container || wls_is_code_object(input->bytes))
        return WLS_FORM_BINARY;
    return wls_is_listing(source_of(input).text) ? WLS_FORM_LISTING : WLS_FORM_ASSEMBLY;
}

bool wls_input_is_container(const wls_input *input)
{
    return input->is_container || input->parts.list.count;
}

bool wls_can_replace_object(const wls_input *input)
{
    if (!input->is_container)
        return wls_is_code_object(input->bytes);
    return input->parts.bundle_count == 1 &&
           (wls_bytes_start_with(input->bytes, WLS_BUNDLE_MAGIC) ||
            wls_bytes_start_with(input->bytes, WLS_PACKED_BUNDLE_MAGIC));
}

wls_status wls_replace_object(wls_arena *arena, const wls_input *input, const wls_bytes *object,
                              wls_bytes *result, wls_error *error)
{
    if (object && input->is_container)
        return wls_replace_in_bundle(arena, input->bytes, input->parts.list.items, *object, result,
                                     error);
    *result = object ? *object : input->bytes;
    return WLS_OK;
}

const wls_input_options *wls_options_of_input(const wls_input *input)
{
    return &input->options;
}

uint32_t wls_module_count(const wls_input *input)
{
    return wls_input_is_container(input) ? input->parts.list.count : 1;
}

/* ---- Modules ---- */

static wls_status open_part(wls_arena *arena, const wls_input *input, const wls_part *part,
                            wls_code_object *object, wls_error *error)
{
    const char *name = wls_part_name(arena, &input->parts, part);
    wls_bytes bytes;
    wls_status status = wls_read_part(arena, part, &bytes, error);
    if (status == WLS_OK)
        status = wls_open_code_object(arena, input->name, bytes, &input->options, object, error);
    /* A library has a bundle for each source file, even one with no GPU code. */
    if (status == WLS_ERR_NO_CODE && input->parts.bundle_count > 1)
        status = WLS_OK;
    if (status != WLS_OK && name)
        wls_prefix_error(error, "%s (%s): ", input->name, name);
    else if (status != WLS_OK)
        wls_prefix_error(error, "%s: ", input->name);
    return status;
}

static wls_status open_binary(wls_arena *arena, const wls_input *input, uint32_t index,
                              const wls_module **module, wls_error *error)
{
    wls_code_object *object = WLS_NEW(arena, wls_code_object);
    *module = &object->module;
    wls_status status = WLS_OK;
    if (input->is_container)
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

/* The assembler knows spellings that our parser does not. If it fails too, the plain module stays,
 * since that can still report on the rest of the file. */
static void prefer_assembled(wls_arena *arena, const wls_source *source,
                             const wls_input_options *options, const wls_module **module)
{
    wls_arena_mark mark = wls_arena_save(arena);
    wls_macro_module *macros = WLS_NEW(arena, wls_macro_module);
    wls_error ignored;
    if (wls_open_macro_module(arena, source, options, macros, &ignored) == WLS_OK &&
        macros->assembly.facts.unknown_statements.count == 0)
        *module = &macros->module;
    else
        wls_arena_restore(arena, mark);
}

static wls_status open_text(wls_arena *arena, const wls_input *input, const wls_part *part,
                            const wls_module **module, wls_error *error)
{
    wls_source *source = WLS_NEW(arena, wls_source);
    *source = source_of(input);
    if (part)
        source->text = wls_text_of_part(arena, source->text, part);
    if (wls_is_listing(source->text))
        return wls_open_listing(arena, source, &input->options, module, error);
    WLS_TRY(wls_survey_text(arena, source, error));
    wls_arena_mark mark = wls_arena_save(arena);
    wls_status status = WLS_ERR_NEEDS_LLVM;
    if (input->assembles)
        wls_set_error(error, "a distance in bytes needs the assembler");
    else
        status = open_plain(arena, source, &input->options, module, error);
    if (status == WLS_OK && wls_has_unparsed_statement(*module))
        prefer_assembled(arena, source, &input->options, module);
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

wls_status wls_load_function(const wls_module *module, uint32_t index, wls_loader *loader,
                             wls_arena *arena, wls_function *function, wls_error *error)
{
    loader->port = module->port;
    wls_status status = module->load(module, index, loader, arena, function, error);
    loader->port = NULL;
    WLS_TRY(status);
    function->launch_options = module->launch_options;
    if (module->port)
        wls_port_function(arena, module->port, function);
    return WLS_OK;
}

wls_status wls_open_module(wls_arena *arena, const wls_input *input, uint32_t index,
                           const wls_module **module, wls_error *error)
{
    const wls_part *part = input->parts.list.count ? &input->parts.list.items[index] : NULL;
    if (input->is_container || wls_is_code_object(input->bytes))
        WLS_TRY(open_binary(arena, input, index, module, error));
    else
        WLS_TRY(open_text(arena, input, part, module, error));
    ((wls_module *)*module)->part = part ? wls_part_name(arena, &input->parts, part) : NULL;
    add_note(arena, (wls_module *)*module);
    ((wls_module *)*module)->launch_options = &input->options.launch;
    ((wls_module *)*module)->port = input->options.port.processor ? &input->options.port : NULL;
    return WLS_OK;
}

wls_status wls_reopen_text(wls_arena *arena, const wls_input *input, wls_text text, bool assembles,
                           const wls_module **module, wls_error *error)
{
    wls_input *other = WLS_COPY(arena, wls_input, input, 1);
    other->bytes = wls_text_as_bytes(text);
    other->assembles = assembles;
    return wls_open_module(arena, other, 0, module, error);
}

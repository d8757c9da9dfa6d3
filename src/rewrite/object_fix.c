#include "rewrite/object_fix.h"

#include "analysis/links.h"
#include "check/check.h"
#include "compare/compare.h"
#include "input/disassembly/carried_over.h"
#include "input/disassembly/pieces.h"
#include "input/disassembly/round_trip.h"

typedef struct object_fixer {
    const wls_fix_request *request;
    wls_fix *fix;
    wls_arena *keep, *scratch;
    wls_error *error;
    wls_workspace space; /* for one function at a time */
    wls_object_outline outline;
    const wls_module *modules[WLS_VERSIONS];
} object_fixer;

static void empty_workspace(wls_workspace *space)
{
    wls_arena_reset(&space->keep);
    wls_arena_reset(&space->scratch);
}

static bool is_selected(const wls_fix_request *request, uint32_t index)
{
    wls_text name = wls_text_of(request->module->function_names[index]);
    return !request->selected || wls_map_get(request->selected, name) != WLS_NONE;
}

/* A clean object needs no source, and so nothing in it can stand in the way. */
static wls_status may_need_edits(object_fixer *work, bool *may)
{
    const wls_fix_request *request = work->request;
    wls_workspace *space = &work->space;
    wls_check_options options = request->options.check;
    options.repairing = options.terse = true;
    *may = request->options.tighten;
    for (uint32_t i = 0; i < request->module->function_count && !*may; i++) {
        if (!is_selected(request, i))
            continue;
        wls_cfg cfg;
        wls_findings findings;
        empty_workspace(space);
        wls_status status = wls_prepare_function(request->module, i, &space->loader, &space->keep,
                                                 &space->scratch, &cfg, work->error);
        if (status == WLS_OK)
            status = wls_check_function(&cfg, &options, &space->keep, &space->scratch, &findings,
                                        work->error);
        if (status == WLS_ERR_NO_MEMORY)
            return status;
        *may = status == WLS_OK && (findings.list.count || findings.unproved);
    }
    return WLS_OK;
}

/* ---- Through source ---- */

/* By index, since the source has other names for functions that had no symbol, or shared one. */
static const wls_map *select_in_source(const object_fixer *work, const wls_module *source)
{
    wls_map *names = WLS_NEW(work->scratch, wls_map);
    for (uint32_t i = 0; i < source->function_count; i++)
        if (is_selected(work->request, i) && !work->outline.may_be_data[i])
            *wls_map_at(work->scratch, names, wls_text_of(source->function_names[i])) = 0;
    return names;
}

/* A number that leads elsewhere in its section is kept true by the edit of the source. But the
 * linker is free to move the sections apart. */
static wls_status look_for_counted_addresses(object_fixer *work, const wls_module *source)
{
    wls_object_outline *outline = &work->outline;
    wls_module_map map;
    WLS_TRY(wls_map_module(source, &work->space.loader, work->scratch, &work->space.scratch, &map,
                           work->error));
    bool is_lost = map.is_unbounded;
    for (uint32_t i = 0; i < map.references.count; i++) {
        const wls_reference *reference = &map.references.items[i];
        is_lost |= reference->kind == WLS_REFERENCE_SUM &&
                   reference->to > source->object->elf.sections[reference->section].bytes.size;
    }
    if (is_lost)
        wls_add_obstacle(outline, "%s",
                         outline->unread_sum ? outline->unread_sum
                                             : "an address that is worked out from s_getpc");
    return WLS_OK;
}

static wls_status fix_its_source(object_fixer *work)
{
    wls_fix_request request = *work->request;
    const wls_module *fixed;
    wls_text text;
    WLS_TRY(wls_outline_object(work->scratch, request.module->object, &work->space.loader,
                               &work->outline, work->error));
    WLS_TRY(wls_write_exact_source(&work->outline, &text, work->error));
    wls_input_options options = *wls_options_of_input(request.input);
    options.target = request.module->target;
    options.wave_size = request.module->target.wave_size;
    options.order = WLS_LAYOUT_ORDER;
    options.symbols.count = 0;
    WLS_TRY(wls_open_memory(work->scratch, request.module->file, wls_text_as_bytes(text), &options,
                            &request.input, work->error));
    /* Only the assembled source shows descriptors and instructions that are written as data. */
    WLS_TRY(
        wls_reopen_text(work->scratch, request.input, text, true, &request.module, work->error));
    if (request.module->function_count != work->request->module->function_count)
        return wls_fail(work->error, WLS_ERR_UNSUPPORTED,
                        "its source would not carry over where its functions start and end");
    WLS_TRY(look_for_counted_addresses(work, request.module));
    request.selected = select_in_source(work, request.module);
    request.expand = false;
    WLS_TRY(wls_fix_source(&request, work->keep, work->scratch, work->fix, &fixed, work->error));
    work->fix->addresses = wls_addresses_of_lines(work->keep, &work->outline);
    return WLS_OK;
}

static wls_status rebuild(object_fixer *work, wls_bytes *file)
{
    const wls_fix_request *request = work->request;
    const wls_module **new = &work->modules[WLS_EDITED];
    const char *lost = work->outline.obstacle;
    if (!lost) {
        wls_object_outline after;
        wls_bytes object;
        const wls_input *reopened;
        WLS_TRY(wls_rebuild_object(&work->outline, work->fix->output, &object, work->error));
        WLS_TRY(wls_replace_object(work->scratch, request->input, &object, file, work->error));
        WLS_TRY(wls_open_memory(work->scratch, request->module->file, *file,
                                wls_options_of_input(request->input), &reopened, work->error));
        WLS_TRY(wls_open_module(work->scratch, reopened, 0, new, work->error));
        WLS_TRY(wls_outline_object(work->scratch, (*new)->object, &work->space.loader, &after,
                                   work->error));
        lost = wls_find_loss(&work->outline, &after);
    }
    return lost
               ? wls_fail(work->error, WLS_ERR_UNSUPPORTED, "an edit would not carry over %s", lost)
               : WLS_OK;
}

/* ---- The proof ---- */

static wls_status compare_function(object_fixer *work, uint32_t index, wls_cfg *cfgs,
                                   wls_comparison *comparison)
{
    wls_workspace *space = &work->space;
    wls_compare_options options = {.assume_no_fences = work->request->options.no_fences,
                                   .check = work->request->options.check};
    empty_workspace(space);
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        options.modules[version] = work->modules[version];
        options.function_indexes[version] = index;
        space->loader.keeps_operations = version == WLS_EDITED;
        WLS_TRY(wls_prepare_function(work->modules[version], index, &space->loader, &space->keep,
                                     &space->scratch, &cfgs[version], work->error));
    }
    return wls_compare_checked(&cfgs[WLS_ORIGINAL], &cfgs[WLS_EDITED], &options, &space->keep,
                               &space->scratch, comparison, work->error);
}

/* Functions with no edit too, since they may have moved. */
static wls_status prove_function(object_fixer *work, uint32_t index)
{
    wls_cfg cfgs[WLS_VERSIONS];
    wls_comparison comparison;
    wls_status status = compare_function(work, index, cfgs, &comparison);
    if (status == WLS_OK && comparison.verdict != WLS_VERDICT_SAME) {
        const wls_difference *first = comparison.differences.items;
        status = wls_fail(work->error, WLS_ERR_UNSUPPORTED, "%s", first->reason);
        if (first->at[WLS_ORIGINAL] != WLS_NONE)
            wls_locate_error(work->error, cfgs[WLS_ORIGINAL].function, first->at[WLS_ORIGINAL]);
    }
    if (status != WLS_OK)
        wls_prefix_error(work->error, "`%s` cannot be proved to do the same afterwards: ",
                         work->modules[WLS_ORIGINAL]->function_names[index]);
    return status;
}

static wls_status make_file(object_fixer *work, wls_bytes *file)
{
    bool may;
    WLS_TRY(may_need_edits(work, &may));
    if (may)
        WLS_TRY(fix_its_source(work));
    if (work->fix->patch.splices.count == 0)
        return wls_replace_object(work->scratch, work->request->input, NULL, file, work->error);
    WLS_TRY(rebuild(work, file));
    for (uint32_t i = 0; i < work->modules[WLS_ORIGINAL]->function_count; i++)
        WLS_TRY(prove_function(work, i));
    return WLS_OK;
}

wls_status wls_fix_object(const wls_fix_request *request, wls_arena *keep, wls_arena *scratch,
                          wls_fix *fix, const wls_module **result, wls_error *error)
{
    const wls_module *module = request->module;
    object_fixer *work = WLS_NEW(scratch, object_fixer);
    *work = (object_fixer){request, fix, keep, scratch, error, .modules = {module, module}};
    wls_free_later(scratch, &work->space.keep);
    wls_free_later(scratch, &work->space.scratch);
    wls_free_later(scratch, &work->space.loader.arena);
    *fix = (wls_fix){.edited = wls_text_of("")};
    wls_bytes file;
    wls_status status = make_file(work, &file);
    if (status != WLS_OK) {
        wls_prefix_error(error, "%s cannot be fixed: ", module->file);
        return status;
    }
    fix->is_object = true;
    fix->output = (wls_text){wls_string(keep, wls_bytes_as_text(file)), file.size};
    *result = work->modules[WLS_EDITED];
    return WLS_OK;
}

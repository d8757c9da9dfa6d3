#include "report/report.h"

#include "base/printable.h"
#include "input/port.h"
#include "ir/launch.h"
#include "report/causes.h"
#include "report/record.h"

static const char *copy_string(wls_report *report, const char *string)
{
    return wls_printable_or_null(&report->arena, string);
}

/* Most functions leave no record, so this copies nothing that the report already has. */
static void add_to_set(wls_report *report, wls_string_set *set, const char *string)
{
    report->is_settled = false;
    if (wls_map_get(&set->known, wls_text_of(string)) != WLS_NONE)
        return;
    const char *printable = copy_string(report, string);
    uint32_t *seen = wls_map_at(&report->arena, &set->known, wls_text_of(printable));
    if (*seen == WLS_NONE)
        WLS_PUSH(&report->arena, &set->list, printable);
    *seen = true;
}

void wls_report_note(wls_report *report, const char *note)
{
    add_to_set(report, &report->notes, note);
}

wls_reported_file *wls_report_file(wls_report *report, const char *path)
{
    report->is_settled = false;
    uint32_t index = wls_map_get(&report->file_of_path, wls_text_of(path));
    if (index == WLS_NONE) {
        index = report->files.count;
        wls_reported_file file = {.name = copy_string(report, path),
                                  .path = wls_string(&report->arena, wls_text_of(path))};
        WLS_PUSH(&report->arena, &report->files, file);
        *wls_map_at(&report->arena, &report->file_of_path, wls_text_of(file.path)) = index;
        report->summary.files++;
    }
    return &report->files.items[index];
}

static const wls_reported_file *note_module(wls_report *report, const wls_module *module)
{
    if (module->note)
        wls_report_note(report, module->note);
    return wls_report_file(report, module->file);
}

static bool overrides(wls_setting given, wls_setting used)
{
    return given != WLS_UNSPECIFIED && given != used;
}

void wls_report_given_target(wls_report *report, const wls_module *module, const wls_target *given,
                             wls_arena *scratch)
{
    const wls_target *used = &module->target;
    if (!given->processor || module->port ||
        (wls_target_in(used, given->processor->families) && !overrides(given->xnack, used->xnack)))
        return;
    if (!report->unused_target)
        report->unused_target = wls_target_name(&report->arena, given);
    wls_report_note(report, wls_format(scratch,
                                       "--target %s was not used for code that says it is for %s; "
                                       "--as-target overrides what the code says",
                                       report->unused_target, wls_target_name(scratch, used)));
}

const wls_subject *wls_new_subject(wls_report *report, wls_origin origin)
{
    const wls_module *module = origin.module;
    const char *name = module->function_names[origin.function_index];
    const wls_reported_file *file = note_module(report, module);
    wls_target target =
        module->port ? wls_ported_target(&module->target, module->port) : module->target;
    wls_subject *subject = WLS_NEW(&report->arena, wls_subject);
    *subject = (wls_subject){
        .file = file->name,
        .path = file->path,
        .part = copy_string(report, module->part),
        .target = wls_target_name(&report->arena, &target),
        .name = copy_string(report, name),
        .demangled = copy_string(report, wls_demangle(&report->arena, name)),
        .module = origin.module_index,
        .function = origin.function_index,
    };
    return subject;
}

static void add_record(wls_report *report, wls_reported_finding record, wls_reported_cause *cause)
{
    record.cause = cause;
    WLS_PUSH(&report->arena, &report->records, record);
    ++*wls_total_for(report, &record);
}

static void count_function(wls_report *report, const wls_function *function)
{
    add_to_set(report, &report->targets, function->target.processor->name);
    report->summary.functions++;
    report->summary.instructions += wls_own_instruction_count(function);
}

/* Padding, and the s_endpgm that people put after a final jump, are not worth a mention. */
void wls_report_unreachable(wls_report *report, const wls_cfg *cfg)
{
    uint32_t count = 0;
    for (const wls_block *block = cfg->blocks; block < cfg->blocks + cfg->block_count; block++) {
        for (uint32_t i = block->first; i < block->end && block->rank == WLS_NONE; i++) {
            const wls_operation *operation = wls_operation_at(cfg->function, i);
            count += operation->mnemonic != WLS_OP_S_NOP && !wls_has(operation, WLS_IS_END) &&
                     !wls_is_borrowed(cfg->function, i);
        }
    }
    report->summary.unreachable += count;
}

void wls_report_records(wls_report *report, wls_origin origin, const wls_function *function,
                        const wls_findings *findings, wls_arena *scratch)
{
    note_module(report, origin.module);
    if (findings->list.count) {
        const wls_subject *subject = wls_new_subject(report, origin);
        wls_quoter quoter = wls_start_quoting(origin, function, &report->arena, scratch);
        for (uint32_t i = 0; i < findings->list.count; i++) {
            const wls_finding *finding = &findings->list.items[i];
            wls_reported_cause *cause = wls_cause_of(report, function, finding, scratch);
            add_record(report, wls_make_record(&quoter, subject, finding), cause);
        }
    }
}

void wls_report_findings(wls_report *report, wls_origin origin, const wls_function *function,
                         const wls_findings *findings, wls_arena *scratch)
{
    wls_report_records(report, origin, function, findings, scratch);
    count_function(report, function);
    add_to_set(report, &report->full_targets, wls_target_name(scratch, &function->target));
    report->summary.unproved += findings->unproved;
    report->summary.silenced += findings->silenced;
    report->summary.lds_accesses += findings->lds_accesses;
    report->summary.lds_unproved += findings->lds_unproved;
}

void wls_report_states(wls_report *report, wls_origin origin, const wls_function *function,
                       const char *const *in_flight)
{
    const wls_subject *subject = wls_new_subject(report, origin);
    wls_quoter quoter = wls_start_quoting(origin, function, &report->arena, &report->arena);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        waitless_state state = {.function = subject->name,
                                .place = wls_place_of(&quoter, i),
                                .in_flight = copy_string(report, in_flight[i])};
        WLS_PUSH(&report->arena, &report->states, (wls_state_dump){state, subject, i});
    }
}

void wls_report_listed(wls_report *report, wls_origin origin, const wls_function *function)
{
    wls_quoter quoter = wls_start_quoting(origin, function, &report->arena, &report->arena);
    wls_register_counts registers = wls_register_counts_of(function);
    WLS_PUSH(&report->arena, &report->listed,
             (wls_listed){.subject = wls_new_subject(report, origin),
                          .start = *wls_place_of(&quoter, 0),
                          .instructions = wls_own_instruction_count(function),
                          .has_descriptor = function->descriptor.present,
                          .vgprs = registers.vgprs,
                          .sgprs = registers.sgprs,
                          .lds_bytes = wls_workgroup_of(function).lds_bytes,
                          .wave_size = function->target.wave_size,
                          .callable = function->callable});
    count_function(report, function);
}

static void add_gap(wls_report *report, const wls_subject *subject, const wls_error *reason)
{
    waitless_gap gap = {.file = subject->file,
                        .function = subject->name,
                        .reason = copy_string(report, reason->message),
                        .target = subject->target,
                        .part = subject->part,
                        .line = reason->line};
    WLS_PUSH(&report->arena, &report->gaps, (wls_gap){gap, subject});
    report->summary.not_analysed++;
    report->is_settled = false;
}

void wls_report_function_gap(wls_report *report, wls_origin origin, const wls_error *reason)
{
    add_gap(report, wls_new_subject(report, origin), reason);
}

void wls_report_file_gap(wls_report *report, const char *path, wls_status status,
                         const wls_error *reason)
{
    const wls_reported_file *file = path ? wls_report_file(report, path) : NULL;
    wls_subject *subject = WLS_NEW(&report->arena, wls_subject);
    subject->file = file ? file->name : "";
    subject->path = file ? file->path : "";
    add_gap(report, subject, reason);
    report->summary.unreadable += status != WLS_ERR_NO_CODE && status != WLS_ERR_UNSUPPORTED;
}

/* Files, errors and warnings are counted as they are added. */
static void add_totals(waitless_summary *summary, const waitless_summary *other)
{
    summary->functions += other->functions;
    summary->instructions += other->instructions;
    summary->unproved += other->unproved;
    summary->silenced += other->silenced;
    summary->not_analysed += other->not_analysed;
    summary->unreadable += other->unreadable;
    summary->unreachable += other->unreachable;
    summary->lds_accesses += other->lds_accesses;
    summary->lds_unproved += other->lds_unproved;
    summary->stale += other->stale;
}

static void merge_sets(wls_report *report, wls_string_set *set, const wls_string_set *other)
{
    for (uint32_t i = 0; i < other->list.count; i++)
        add_to_set(report, set, other->list.items[i]);
}

#define APPEND_ALL(report, other, list)                                                            \
    for (uint32_t item = 0; item < (other)->list.count; item++)                                    \
    WLS_PUSH(&(report)->arena, &(report)->list, (other)->list.items[item])

void wls_merge_reports(wls_report *report, const wls_report *other)
{
    report->is_settled = false;
    for (uint32_t i = 0; i < other->records.count; i++) {
        const wls_reported_finding *record = &other->records.items[i];
        add_record(report, *record, wls_adopt_cause(report, record->cause));
    }
    APPEND_ALL(report, other, gaps);
    APPEND_ALL(report, other, states);
    APPEND_ALL(report, other, listed);
    APPEND_ALL(report, other, baselines);
    APPEND_ALL(report, other, stale_entries);
    for (uint32_t i = 0; i < other->files.count; i++) {
        const wls_reported_file *file = &other->files.items[i];
        wls_reported_file *own = wls_report_file(report, file->path);
        own->baseline = own->baseline ? own->baseline : file->baseline;
    }
    merge_sets(report, &report->notes, &other->notes);
    merge_sets(report, &report->targets, &other->targets);
    merge_sets(report, &report->full_targets, &other->full_targets);
    if (!report->unused_target)
        report->unused_target = other->unused_target;
    add_totals(&report->summary, &other->summary);
    report->is_incomplete |= other->is_incomplete;
}

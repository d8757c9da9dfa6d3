#include "report/report.h"

#include "base/printable.h"
#include "report/quote.h"

static const char *copy_string(wls_report *report, const char *string)
{
    return string ? wls_printable(&report->arena, wls_text_of(string)) : NULL;
}

static const char *add_file(wls_report *report, const char *printable)
{
    uint32_t *index = wls_map_at(&report->arena, &report->file_index, wls_text_of(printable));
    if (*index == WLS_NONE) {
        WLS_PUSH(&report->arena, &report->files, printable);
        *index = report->files.count - 1;
        report->summary.files++;
    }
    return report->files.items[*index];
}

static void add_note(wls_report *report, const char *printable)
{
    uint32_t *index = wls_map_at(&report->arena, &report->note_index, wls_text_of(printable));
    if (*index == WLS_NONE) {
        WLS_PUSH(&report->arena, &report->notes, printable);
        *index = report->notes.count - 1;
    }
}

/* Most functions leave no record, so this copies nothing that the report already has. */
static const char *note_file(wls_report *report, const char *file, const char *note)
{
    report->is_settled = false;
    if (note && wls_map_get(&report->note_index, wls_text_of(note)) == WLS_NONE)
        add_note(report, copy_string(report, note));
    uint32_t index = wls_map_get(&report->file_index, wls_text_of(file));
    return index == WLS_NONE ? add_file(report, copy_string(report, file))
                             : report->files.items[index];
}

static const wls_subject *new_subject(wls_report *report, wls_origin origin)
{
    const wls_module *module = origin.module;
    const char *name = module->function_names[origin.function_index];
    wls_subject *subject = WLS_NEW(&report->arena, wls_subject);
    *subject = (wls_subject){
        .file = note_file(report, module->file, module->note),
        .part = copy_string(report, module->part),
        .target = wls_target_name(&report->arena, &module->target),
        .name = copy_string(report, name),
        .demangled = copy_string(report, wls_demangle(&report->arena, name)),
        .module = origin.module_index,
        .function = origin.function_index,
    };
    return subject;
}

static void add_record(wls_report *report, wls_record record)
{
    WLS_PUSH(&report->arena, &report->records, record);
    ++*wls_total_for(report, &record);
}

static const wls_shown_step *show_steps(wls_quoter *quoter, const wls_finding *finding)
{
    wls_shown_step *steps = WLS_NEW_ARRAY(quoter->keep, wls_shown_step, finding->step_count);
    for (uint32_t i = 0; i < finding->step_count; i++) {
        const wls_step *step = &finding->steps[i];
        steps[i] = (wls_shown_step){
            .place = wls_place_of(quoter, step->branch),
            .taken = step->taken,
            .condition =
                step->condition ? wls_printable(quoter->keep, wls_text_of(step->condition)) : NULL,
        };
    }
    return steps;
}

static wls_record make_record(wls_report *report, wls_quoter *quoter, const wls_subject *subject,
                              const wls_finding *finding)
{
    const wls_target *target = &quoter->lines.function->target;
    wls_registers registers = finding->registers;
    wls_record record = {
        .subject = subject,
        .rule = finding->rule,
        .consumer =
            wls_quote_of(quoter, finding->consumer, registers, false, finding->consumer_note),
        .producer =
            wls_quote_of(quoter, finding->producer, registers, true, finding->producer_note),
        .wait = wls_quote_of(quoter, finding->wait, (wls_registers){0}, false, finding->wait_note),
        .registers = registers.count ? wls_registers_name(&report->arena, registers) : NULL,
        .note = copy_string(report, finding->note),
        .cure_kind = finding->cure.kind,
        .cure_goes_after = finding->cure.after,
        .paths_merged = finding->paths_merged,
        .has_exposure = finding->exposure.known,
        .steps = show_steps(quoter, finding),
        .step_count = finding->step_count,
    };
    record.finding = (waitless_finding){
        .rule = finding->rule->name,
        .is_hazard = finding->rule->kind == WLS_KIND_HAZARD,
        .is_error = finding->severity == WLS_ERROR,
        .function = subject->name,
        .message = copy_string(report, finding->message),
        .needs = wls_cure_text(&report->arena, target, &finding->cure),
        .consumer = &record.consumer->place,
        .producer = record.producer ? &record.producer->place : NULL,
        .least_clocks = finding->exposure.least_clocks,
        .usual_latency = finding->exposure.usual_latency,
    };
    return record;
}

/* Padding, and the s_endpgm that people put after a final jump, are not worth a mention. */
void wls_report_unreachable(wls_report *report, const wls_cfg *cfg)
{
    uint32_t count = 0;
    for (const wls_block *block = cfg->blocks; block < cfg->blocks + cfg->block_count; block++) {
        for (uint32_t i = block->first; i < block->end && block->rank == WLS_NONE; i++) {
            const wls_operation *operation = wls_operation_at(cfg->function, i);
            count += operation->mnemonic != WLS_OP_S_NOP && !wls_has(operation, WLS_IS_END);
        }
    }
    report->summary.unreachable += count;
}

void wls_report_findings(wls_report *report, wls_origin origin, const wls_function *function,
                         const wls_findings *findings, wls_arena *scratch)
{
    note_file(report, origin.module->file, origin.module->note);
    if (findings->list.count) {
        const wls_subject *subject = new_subject(report, origin);
        wls_quoter quoter = wls_start_quoting(origin, function, &report->arena, scratch);
        for (uint32_t i = 0; i < findings->list.count; i++)
            add_record(report, make_record(report, &quoter, subject, &findings->list.items[i]));
    }
    report->summary.functions++;
    report->summary.instructions += function->instruction_count;
    report->summary.unproved += findings->unproved;
    report->summary.silenced += findings->silenced;
}

void wls_report_states(wls_report *report, wls_origin origin, const wls_function *function,
                       const char *const *in_flight)
{
    const wls_subject *subject = new_subject(report, origin);
    wls_quoter quoter = wls_start_quoting(origin, function, &report->arena, &report->arena);
    for (uint32_t i = 0; i < function->instruction_count; i++)
        WLS_PUSH(
            &report->arena, &report->states,
            (wls_state){subject, wls_place_of(&quoter, i), i, copy_string(report, in_flight[i])});
}

void wls_report_listed(wls_report *report, wls_origin origin, const wls_function *function)
{
    wls_quoter quoter = wls_start_quoting(origin, function, &report->arena, &report->arena);
    WLS_PUSH(&report->arena, &report->listed,
             (wls_listed){.subject = new_subject(report, origin),
                          .start = wls_place_of(&quoter, 0),
                          .instructions = function->instruction_count,
                          .descriptor = function->descriptor,
                          .wave_size = function->target.wave_size,
                          .callable = function->callable});
    report->summary.functions++;
    report->summary.instructions += function->instruction_count;
}

static void add_gap(wls_report *report, const wls_subject *subject, const char *reason)
{
    WLS_PUSH(&report->arena, &report->gaps,
             (wls_gap){{subject->file, subject->name, copy_string(report, reason)}, subject});
    report->summary.not_analysed++;
}

void wls_report_function_gap(wls_report *report, wls_origin origin, const char *reason)
{
    add_gap(report, new_subject(report, origin), reason);
}

void wls_report_file_gap(wls_report *report, const char *file, wls_status status,
                         const char *reason)
{
    wls_subject *subject = WLS_NEW(&report->arena, wls_subject);
    subject->file = note_file(report, file, NULL);
    add_gap(report, subject, reason);
    report->summary.unreadable += status != WLS_ERR_NO_CODE && status != WLS_ERR_UNSUPPORTED;
}

void wls_merge_reports(wls_report *report, const wls_report *other)
{
    wls_arena *arena = &report->arena;
    report->is_settled = false;
    for (uint32_t i = 0; i < other->records.count; i++)
        add_record(report, other->records.items[i]);
    for (uint32_t i = 0; i < other->gaps.count; i++)
        WLS_PUSH(arena, &report->gaps, other->gaps.items[i]);
    for (uint32_t i = 0; i < other->states.count; i++)
        WLS_PUSH(arena, &report->states, other->states.items[i]);
    for (uint32_t i = 0; i < other->listed.count; i++)
        WLS_PUSH(arena, &report->listed, other->listed.items[i]);
    for (uint32_t i = 0; i < other->files.count; i++)
        add_file(report, other->files.items[i]);
    for (uint32_t i = 0; i < other->notes.count; i++)
        add_note(report, other->notes.items[i]);
    report->summary.not_analysed += other->summary.not_analysed;
    report->summary.functions += other->summary.functions;
    report->summary.instructions += other->summary.instructions;
    report->summary.unreachable += other->summary.unreachable;
    report->summary.unproved += other->summary.unproved;
    report->summary.silenced += other->summary.silenced;
    report->summary.unreadable += other->summary.unreadable;
    report->is_incomplete |= other->is_incomplete;
}

static int compare_subjects(const wls_subject *a, const wls_subject *b)
{
    int order = a->file == b->file ? 0 : strcmp(a->file, b->file);
    order = order ? order : WLS_ORDER(a->name != NULL, b->name != NULL);
    order = order ? order : WLS_ORDER(a->module, b->module);
    return order ? order : WLS_ORDER(a->function, b->function);
}

static int compare_by_position(const void *left, const void *right)
{
    const wls_record *a = left, *b = right;
    int order = compare_subjects(a->subject, b->subject);
    order = order ? order : WLS_ORDER(a->consumer->index, b->consumer->index);
    return order ? order : strcmp(a->finding.rule, b->finding.rule);
}

/* The share of the producer's latency that has surely passed; 0 where time is no protection. */
static double cover(const waitless_finding *finding)
{
    return finding->usual_latency ? (double)finding->least_clocks / finding->usual_latency : 0;
}

const char *wls_exposure_name(const waitless_finding *finding)
{
    return cover(finding) < 0.5 ? "immediate" : cover(finding) < 1 ? "likely" : "latent";
}

static int compare_by_exposure(const void *left, const void *right)
{
    const waitless_finding *a = &((const wls_record *)left)->finding;
    const waitless_finding *b = &((const wls_record *)right)->finding;
    int order = WLS_ORDER(b->is_error, a->is_error);
    order = order ? order : WLS_ORDER(cover(a), cover(b));
    return order ? order : compare_by_position(left, right);
}

static int compare_gaps(const void *left, const void *right)
{
    const wls_gap *a = left, *b = right;
    int order = compare_subjects(a->subject, b->subject);
    return order ? order : strcmp(a->gap.reason, b->gap.reason);
}

static int compare_states(const void *left, const void *right)
{
    const wls_state *a = left, *b = right;
    int order = compare_subjects(a->subject, b->subject);
    return order ? order : WLS_ORDER(a->index, b->index);
}

static int compare_listed(const void *left, const void *right)
{
    return compare_subjects(((const wls_listed *)left)->subject,
                            ((const wls_listed *)right)->subject);
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void wls_settle_report(wls_report *report)
{
    if (report->is_settled)
        return;
    WLS_SORT(&report->records,
             report->keeps_input_order ? compare_by_position : compare_by_exposure);
    WLS_SORT(&report->gaps, compare_gaps);
    WLS_SORT(&report->states, compare_states);
    WLS_SORT(&report->listed, compare_listed);
    WLS_SORT(&report->notes, compare_strings);
    report->is_settled = true;
}

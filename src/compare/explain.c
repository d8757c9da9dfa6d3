/* A depth-first search over pairs of cells, one of each version, that should hold the same value
 * and do not. It ends at a pair whose inputs agree. Each cell is visited once, so it goes round no
 * loop. */
#include "compare/explain.h"

#include "base/printable.h"
#include "compare/registers.h"
#include "compare/samples.h"
#include "isa/identity.h"

/* What two instructions read, or are left with. */
typedef struct lead {
    uint32_t readers[WLS_VERSIONS]; /* WLS_NONE at the end of a fragment */
    wls_operand_value values[WLS_VERSIONS];
    bool is_direct; /* the values are the readers' own, and not what came along one edge */
} lead;

typedef struct search {
    wls_proof *proof;
    WLS_LIST(lead) leads;
    wls_mismatch *cause;
} search;

static const char *quote(wls_proof *proof, unsigned version, uint32_t instruction)
{
    return wls_printable(&proof->round, wls_operation_text(wls_operation_at(
                                            proof->functions[version], instruction)));
}

static const char *name_register(wls_proof *proof, unsigned number)
{
    return number == WLS_MODE_STATE ? "the mode"
           : number == WLS_VCCZ_IS_STALE
               ? "vccz"
               : wls_registers_name(&proof->round, (wls_registers){(uint16_t)number, 1});
}

static bool conclude(const search *s, const uint32_t *at, const lead *from, const char *reason)
{
    *s->cause = (wls_mismatch){.verdict = s->proof->mismatch->verdict,
                               {.at = {at[0], at[1]}, .reason = reason}};
    for (unsigned version = 0; from && version < WLS_VERSIONS; version++)
        s->cause->difference.registers[version] = (wls_registers){from->values[version].number, 1};
    return true;
}

/* Adds the inputs that differ, so that the first is looked at first. False if there are none. */
static bool add_inputs(search *s, const uint32_t *readers, const wls_visit *old,
                       const wls_visit *new)
{
    uint32_t count = s->leads.count;
    for (uint32_t i = WLS_MIN(old->input_count, new->input_count); i-- > 0;)
        if (old->inputs[i].term != new->inputs[i].term)
            WLS_PUSH(&s->proof->round, &s->leads,
                     (lead){{readers[0], readers[1]}, {old->inputs[i], new->inputs[i]}, true});
    return s->leads.count > count;
}

static bool compare_instructions(search *s, const uint32_t *at)
{
    wls_proof *proof = s->proof;
    const wls_visit *old = &proof->executions[WLS_ORIGINAL][at[0]];
    const wls_visit *new = &proof->executions[WLS_EDITED][at[1]];
    const wls_operation *before = wls_operation_at(proof->functions[0], at[0]);
    const wls_operation *after = wls_operation_at(proof->functions[1], at[1]);
    bool are_branches = wls_has(before, WLS_IS_CONDITIONAL) && before->mnemonic == after->mnemonic;
    if (!are_branches && !wls_same_but_for_registers(before, after))
        return conclude(s, at, NULL,
                        wls_format(&proof->round, "%s has `%s` where %s has `%s`",
                                   wls_name_place(proof, WLS_EDITED, at[1]),
                                   quote(proof, WLS_EDITED, at[1]),
                                   wls_name_place(proof, WLS_ORIGINAL, at[0]),
                                   quote(proof, WLS_ORIGINAL, at[0])));
    if (add_inputs(s, at, old, new) || !(new->crossing || old->crossing))
        return false;
    *s->cause = *(new->crossing ? new->crossing : old->crossing);
    return true;
}

/* The new version's write of the value that the old one reads; of several, one to that register. */
static const wls_cell *find_value(const search *s, const lead *from)
{
    const wls_cell *best = NULL;
    for (const wls_cell *cell = wls_last_write(s->proof, WLS_EDITED);
         cell && wls_spend(s->proof, 1); cell = cell->previous) {
        if (cell->kind != WLS_CELL_WRITE || cell->value != from->values[WLS_ORIGINAL].term)
            continue;
        bool is_in_place = cell->number == from->values[WLS_EDITED].number;
        if (!best ||
            (is_in_place && (best->number != cell->number || cell->writer > from->readers[1])))
            best = cell;
    }
    return best;
}

/* If the new version does compute the right value, the reader is in the wrong place. */
static bool find_misplaced_read(const search *s, const lead *from)
{
    wls_proof *proof = s->proof;
    uint32_t reader = from->readers[WLS_EDITED];
    const wls_operand_value *read = &from->values[WLS_EDITED];
    const wls_cell *right = from->is_direct && reader != WLS_NONE ? find_value(s, from) : NULL;
    if (!right || right == read->cell ||
        (right->number != read->number && read->number == from->values[WLS_ORIGINAL].number))
        return false;
    const char *place = wls_name_place(proof, WLS_EDITED, reader),
               *name = name_register(proof, read->number);
    const char *writer = wls_name_place(proof, WLS_EDITED, right->writer), *reason;
    if (right->number != read->number)
        reason = wls_format(&proof->round, "%s now reads %s, but %s leaves its value in %s", place,
                            name, writer, name_register(proof, right->number));
    else if (right->writer > reader)
        reason = wls_format(&proof->round, "%s now reads %s before %s has computed it (`%s`)",
                            place, name, writer, quote(proof, WLS_EDITED, right->writer));
    else if (read->cell && read->cell->writer != WLS_NONE)
        reason = wls_format(&proof->round, "%s now reads %s after %s has overwritten it (`%s`)",
                            place, name, wls_name_place(proof, WLS_EDITED, read->cell->writer),
                            quote(proof, WLS_EDITED, read->cell->writer));
    else
        return false;
    return conclude(s, from->readers, from, reason);
}

/* If the right value came from another block, it may have been there until just now. */
static bool find_overwrite(const search *s, const lead *from)
{
    wls_proof *proof = s->proof;
    const wls_operand_value *old = &from->values[WLS_ORIGINAL], *new = &from->values[WLS_EDITED];
    if (!from->is_direct || from->readers[WLS_EDITED] == WLS_NONE || !new->cell ||
        new->cell->kind != WLS_CELL_WRITE || (old->cell && old->cell->kind == WLS_CELL_WRITE))
        return false;
    const wls_visit *writer = &proof->executions[WLS_EDITED][new->cell->writer];
    bool was_there = false;
    for (uint32_t i = 0; i < writer->input_count; i++)
        was_there |= writer->inputs[i].number == new->number && writer->inputs[i].term == old->term;
    if (!was_there && wls_read_cell(proof, new->cell->before, WLS_EDITED, new->number,
                                    new->cell->mask) != old->term)
        return false;
    return conclude(s, from->readers, from,
                    wls_format(&proof->round, "%s now reads %s after %s has overwritten it (`%s`)",
                               wls_name_place(proof, WLS_EDITED, from->readers[WLS_EDITED]),
                               name_register(proof, new->number),
                               wls_name_place(proof, WLS_EDITED, new->cell->writer),
                               quote(proof, WLS_EDITED, new->cell->writer)));
}

/* The new version has the value that went into the old one's last step. */
static bool find_lost_step(const search *s, const lead *from)
{
    wls_proof *proof = s->proof;
    const wls_operand_value *old = &from->values[WLS_ORIGINAL], *new = &from->values[WLS_EDITED];
    if (!old->cell || old->cell->kind != WLS_CELL_WRITE || from->readers[WLS_EDITED] == WLS_NONE)
        return false;
    const wls_visit *writer = &proof->executions[WLS_ORIGINAL][old->cell->writer];
    bool is_skipped = false;
    for (uint32_t i = 0; i < writer->input_count; i++)
        is_skipped |=
            writer->inputs[i].number == old->number && writer->inputs[i].term == new->term;
    return is_skipped &&
           conclude(s, (uint32_t[]){old->cell->writer, from->readers[WLS_EDITED]}, from,
                    wls_format(&proof->round, "%s now reads %s without what %s did to it (`%s`)",
                               wls_name_place(proof, WLS_EDITED, from->readers[WLS_EDITED]),
                               name_register(proof, new->number),
                               wls_name_place(proof, WLS_ORIGINAL, old->cell->writer),
                               quote(proof, WLS_ORIGINAL, old->cell->writer)));
}

static bool is_merge(const wls_cell *cell)
{
    return cell && (cell->kind == WLS_CELL_MERGE || cell->kind == WLS_CELL_LOOP);
}

/* Replaces the lead by one for each edge into the later of its merges. */
static void follow_edges(search *s, const lead *from)
{
    wls_proof *proof = s->proof;
    const wls_cell *old = from->values[0].cell, *new = from->values[1].cell;
    bool old_is_later =
        is_merge(old) && (!is_merge(new) || wls_rank_of(proof->pairing, old->segment) >
                                                wls_rank_of(proof->pairing, new->segment));
    uint32_t segment = (old_is_later ? old : new)->segment;
    const wls_cfg *graph = &proof->pairing->graph;
    for (uint32_t i = graph->blocks[segment].incoming_count; i-- > 0;) {
        uint32_t source = wls_incoming(graph, segment, i)->from;
        if (wls_rank_of(proof->pairing, source) > wls_rank_of(proof->pairing, proof->segment))
            continue;
        lead next = {.readers = {from->readers[0], from->readers[1]},
                     .values = {from->values[0], from->values[1]}};
        for (unsigned version = 0; version < WLS_VERSIONS; version++) {
            wls_operand_value *value = &next.values[version];
            if (is_merge(value->cell) && value->cell->segment == segment)
                value->cell = wls_cell_in(proof, source, version, value->number);
            value->term = wls_read_cell(proof, value->cell, version, value->number,
                                        wls_exec_in(proof, source, version));
        }
        if (next.values[0].term != next.values[1].term)
            WLS_PUSH(&proof->round, &s->leads, next);
    }
}

static const char *name_origin(wls_proof *proof, unsigned version, const wls_cell *cell)
{
    return cell ? wls_format(&proof->round, "as %s leaves it",
                             wls_name_place(proof, version, cell->writer))
                : "as it was at the start";
}

static bool blame_origins(const search *s, const lead *from)
{
    wls_proof *proof = s->proof;
    uint32_t at[WLS_VERSIONS];
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        const wls_cell *cell = from->values[version].cell;
        at[version] =
            from->readers[version] == WLS_NONE && cell ? cell->writer : from->readers[version];
    }
    return conclude(s, at, from,
                    wls_format(&proof->round, "%s has %s %s, where the old version has %s %s",
                               from->readers[1] == WLS_NONE
                                   ? "the end"
                                   : wls_name_place(proof, WLS_EDITED, at[1]),
                               name_register(proof, from->values[1].number),
                               name_origin(proof, WLS_EDITED, from->values[1].cell),
                               name_register(proof, from->values[0].number),
                               name_origin(proof, WLS_ORIGINAL, from->values[0].cell)));
}

/* Where the lanes that the two wrote agree, it is the others that differ. */
static void look_behind(search *s, const lead *from)
{
    lead next = *from;
    next.is_direct = false;
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        wls_operand_value *value = &next.values[version];
        value->cell = value->cell->before;
        value->term = wls_read_cell(s->proof, value->cell, version, value->number, NULL);
    }
    if (next.values[0].term != next.values[1].term)
        WLS_PUSH(&s->proof->round, &s->leads, next);
}

static bool is_loaded(const wls_proof *proof, unsigned version, const wls_cell *cell)
{
    return cell && cell->writer != WLS_NONE &&
           wls_has(wls_operation_at(proof->functions[version], cell->writer), WLS_LOADS);
}

/* Concludes if the two values may well be the same, in a way that the proof cannot follow. */
static bool doubt(const search *s, const lead *from)
{
    wls_proof *proof = s->proof;
    const wls_operand_value *values = from->values;
    bool is_carried = false;
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        is_carried |= values[version].cell && values[version].cell->kind == WLS_CELL_LOOP &&
                      is_loaded(proof, 1 - version, values[1 - version].cell) &&
                      is_loaded(proof, version, values[version].cell->before);
    if (from->readers[WLS_EDITED] == WLS_NONE || !from->is_direct ||
        !(is_carried || wls_seem_equal(proof, values[0].term, values[1].term)))
        return false;
    conclude(
        s, from->readers, from,
        wls_format(
            &proof->round, "%s, as %s reads it, %s",
            name_register(proof, values[WLS_EDITED].number),
            wls_name_place(proof, WLS_EDITED, from->readers[WLS_EDITED]),
            is_carried
                ? "is loaded a trip earlier in one version than in the other"
                : "may be what it was, but is worked out in a way that the proof cannot follow"));
    s->cause->verdict = WLS_VERDICT_UNPROVED;
    return true;
}

static bool follow(search *s, const lead *from)
{
    wls_cell *old = from->values[0].cell, *new = from->values[1].cell;
    if ((old || new) && (!old || old->is_explained) && (!new || new->is_explained))
        return false;
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        if (from->values[version].cell)
            from->values[version].cell->is_explained = true;
    if (doubt(s, from) || find_misplaced_read(s, from) || find_overwrite(s, from) ||
        find_lost_step(s, from))
        return true;
    if (is_merge(old) || is_merge(new)) {
        follow_edges(s, from);
        return false;
    }
    if (!old || !new)
        return blame_origins(s, from);
    if (old->value == new->value && old->mask == new->mask) {
        look_behind(s, from);
        return false;
    }
    uint32_t count = s->leads.count;
    if (compare_instructions(s, (uint32_t[]){old->writer, new->writer}))
        return true;
    return s->leads.count == count && blame_origins(s, from);
}

/* A trip's work, in vector and memory instructions. */
static uint32_t count_work(const wls_proof *proof, unsigned version, uint32_t segment)
{
    const wls_segment_code *code = &proof->pairing->segments[segment].code[version];
    uint32_t count = 0;
    for (uint32_t i = 0; i < code->count; i++)
        count += !wls_has(wls_operation_at(proof->functions[version], code->instructions[i]),
                          WLS_IS_SALU);
    return count;
}

/* Moving work into or out of a loop leaves as much of it as there was. */
static bool grows_code(const wls_proof *proof)
{
    uint32_t work[WLS_VERSIONS] = {0};
    for (uint32_t segment = 0; segment < proof->pairing->graph.block_count; segment++)
        for (unsigned version = 0; version < WLS_VERSIONS; version++)
            work[version] += count_work(proof, version, segment);
    return work[0] != work[1];
}

/* A loop that was unrolled has the graph that it had, and yet no trip does what it did. */
static bool find_unrolled_loop(wls_proof *proof, wls_mismatch *cause)
{
    const wls_pairing *pairing = proof->pairing;
    for (const wls_edge *edge = pairing->graph.edges;
         edge < pairing->graph.edges + pairing->graph.edge_count; edge++) {
        uint32_t first = wls_rank_of(pairing, edge->to), work[WLS_VERSIONS] = {0};
        if (!wls_closes_loop(pairing, edge) || first > wls_rank_of(pairing, proof->segment))
            continue;
        for (uint32_t rank = first; rank <= wls_rank_of(pairing, edge->from) && wls_spend(proof, 1);
             rank++)
            for (unsigned version = 0; version < WLS_VERSIONS; version++)
                work[version] += count_work(proof, version, pairing->graph.order[rank]);
        uint32_t less = WLS_MIN(work[0], work[1]), more = WLS_MAX(work[0], work[1]);
        const wls_segment_code *code = pairing->segments[edge->to].code;
        if (less == 0 || 2 * more < 3 * less || !code[0].count || !code[1].count)
            continue;
        *cause = (wls_mismatch){
            .verdict = WLS_VERDICT_UNPROVED,
            {.at = {code[0].instructions[0], code[1].instructions[0]},
             .reason =
                 wls_format(&proof->round,
                            "a trip of this loop had %u vector and memory instruction%s and now "
                            "has %u, as when a loop is unrolled; the proof compares trip with trip",
                            work[0], wls_plural(work[0]), work[1])}};
        return true;
    }
    return false;
}

static bool find_first_difference(wls_proof *proof, wls_mismatch *cause)
{
    search s = {.proof = proof, .cause = cause};
    const wls_mismatch *mismatch = proof->mismatch;
    if (mismatch->is_at_end)
        add_inputs(&s, (uint32_t[]){WLS_NONE, WLS_NONE}, &proof->endings[0], &proof->endings[1]);
    else if (mismatch->has_cause && compare_instructions(&s, mismatch->difference.at))
        return true;
    while (s.leads.count && wls_spend(proof, 1)) {
        lead next = s.leads.items[--s.leads.count];
        if (follow(&s, &next))
            return true;
    }
    return false;
}

bool wls_find_cause(wls_proof *proof, wls_mismatch *cause)
{
    return (grows_code(proof) && find_unrolled_loop(proof, cause)) ||
           find_first_difference(proof, cause);
}

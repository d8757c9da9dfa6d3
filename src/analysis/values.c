/* Braun's method: a register's value is that of its last writer in the block, or else what the
 * predecessors agree on, or else a merge. A loop that writes a register gives it a merge at once,
 * whose operands are looked up only on request. So a search never comes round a loop, and wherever
 * a term is in a register, every path there has passed the term's birth and has made none of its
 * parts anew since. */
#include "analysis/values.h"

#include "analysis/effects.h"
#include "analysis/masks.h"
#include "analysis/results.h"
#include "analysis/writers.h"

enum {
    MOST_TERMS = 1 << 19,
    MOST_ANSWERS = 1 << 21,
    MOST_WORK = 1 << 26,
    MOST_LISTED_BLOCKS = 1 << 13,
    MOST_DEPTH = 48,     /* of the C stack, in questions */
    MOST_MERGES_DEEP = 3 /* that a restored EXEC is followed back through */
};

/* What a loop does to EXEC between two visits to its header. */
typedef enum exec_change {
    NOT_KNOWN_YET,
    RESTORES,
    NARROWS,
    CHANGES,
} exec_change;

/* What an instruction of the block leaves in a register; or, with no instruction, what the register
 * holds at the block's top. */
typedef struct question {
    uint32_t block, instruction, number;
} question;

struct wls_values {
    wls_analyses *analyses;
    const wls_cfg *cfg;
    const wls_loops *loops;
    const wls_writers *writers;
    wls_terms terms;
    wls_arguments arguments;
    unsigned mask_size; /* in registers */
    wls_map answers;
    /* Most questions are about a block's top. For each register this has the answers by block, as a
     * term's id plus 1, or NULL. A graph with very many blocks keeps them in the map instead. */
    uint32_t **at_tops;
    uint32_t top_count;
    uint8_t *exec_changes; /* of each loop */
    uint32_t trial_header; /* a block at whose top nothing is looked up; or WLS_NONE */
    /* A question that lies too deep is put off. Until it has been answered, every answer is
     * `anything`, and none is kept. */
    unsigned depth;
    bool has_put_off;
    question put_off;
    uint64_t work;
};

static wls_term *answer(wls_values *values, question asked);

wls_values *wls_values_of(wls_analyses *analyses)
{
    if (analyses->values)
        return analyses->values;
    wls_values *values = WLS_NEW(analyses->arena, wls_values);
    *values = (wls_values){
        .analyses = analyses,
        .cfg = analyses->cfg,
        .loops = wls_loops_of(analyses),
        .writers = wls_find_writers(analyses),
        .arguments = {analyses->function, &values->terms, wls_entry_state_of(analyses->function),
                      NULL},
        .mask_size = analyses->function->target.wave_size / 32u,
        .trial_header = WLS_NONE,
    };
    values->exec_changes = WLS_NEW_ARRAY(analyses->arena, uint8_t, values->loops->count);
    if (values->cfg->block_count <= MOST_LISTED_BLOCKS)
        values->at_tops = WLS_NEW_ARRAY(analyses->arena, uint32_t *, WLS_PLACE0);
    wls_start_terms(&values->terms, analyses->arena);
    return analyses->values = values;
}

wls_terms *wls_terms_of(wls_values *values)
{
    return &values->terms;
}

wls_analyses *wls_analyses_behind(const wls_values *values)
{
    return values->analyses;
}

wls_arguments *wls_arguments_behind(wls_values *values)
{
    return &values->arguments;
}

bool wls_values_are_exhausted(const wls_values *values)
{
    return values->terms.all.count > MOST_TERMS ||
           values->answers.count + values->top_count > MOST_ANSWERS || values->work > MOST_WORK;
}

/* Answers the questions that were put off, deepest first. False if there were none. */
static bool catch_up(wls_values *values)
{
    WLS_LIST(question) pending = {0};
    if (!values->has_put_off)
        return false;
    do {
        if (values->has_put_off)
            WLS_PUSH(values->terms.arena, &pending, values->put_off);
        values->has_put_off = false;
        answer(values, pending.items[pending.count - 1]);
    } while (values->has_put_off || --pending.count);
    return true;
}

/* Reading */

/* The real registers whose writers give this one a new value. */
static wls_registers registers_behind(const wls_values *values, unsigned number)
{
    if (number == WLS_VCCNZ)
        return (wls_registers){WLS_VCC_LO, (uint16_t)values->mask_size};
    return (wls_registers){(uint16_t)(number >= WLS_PLACE0 ? number - WLS_PLACE0 : number), 1};
}

static wls_term *read_all_lanes(wls_values *values, wls_point point, unsigned number)
{
    wls_registers real = registers_behind(values, number);
    uint32_t first = values->cfg->blocks[point.block].first, last = WLS_NONE;
    for (unsigned each = real.first; wls_registers_hold(real, each); each++) {
        uint32_t writer =
            wls_last_writer(values->writers, each, first, point.instruction, &values->work);
        if (writer != WLS_NONE)
            first = last = writer;
    }
    if (last == WLS_NONE)
        point.block =
            wls_earlier_block_alike(values->writers, real, point.block, values->trial_header);
    return answer(values, (question){point.block, last, number});
}

static wls_term *join_halves(wls_values *values, wls_term *const *halves)
{
    return values->mask_size == 1
               ? halves[0]
               : wls_binary_term(&values->terms, WLS_TERM_PAIR, halves[0], halves[1]);
}

static wls_term *half_of(wls_values *values, wls_term *mask, unsigned half)
{
    return values->mask_size == 1 ? mask : wls_half_term(&values->terms, mask, half);
}

static wls_term *read_exec(wls_values *values, wls_point point)
{
    wls_term *halves[2] = {NULL, NULL};
    for (unsigned half = 0; half < values->mask_size; half++)
        halves[half] = read_all_lanes(values, point, WLS_EXEC_LO + half);
    return join_halves(values, halves);
}

static wls_point top_of(const wls_values *values, uint32_t block)
{
    return (wls_point){block, values->cfg->blocks[block].first};
}

static wls_term *read_running_lanes(wls_values *values, wls_point point, unsigned number)
{
    wls_term *term = read_all_lanes(values, point, number);
    if (!term->varies || (term->form.kind != WLS_TERM_MASKED && term->form.kind != WLS_TERM_MERGE))
        return term;
    wls_term *exec = read_exec(values, point);
    while (term->form.kind == WLS_TERM_MASKED && wls_covers(term->form.operands[1], exec))
        term = term->form.operands[0];
    wls_term_form form = term->form;
    if (form.kind != WLS_TERM_MERGE || !term->varies ||
        !wls_covers(read_exec(values, top_of(values, form.block)), exec))
        return term;
    form.lanes = WLS_RUNNING_LANES;
    return wls_register_term(&values->terms, form, term->birth, NULL);
}

/* Merges */

static wls_term *merge_of(wls_values *values, uint32_t block, unsigned number)
{
    return wls_register_term(
        &values->terms, (wls_term_form){.kind = WLS_TERM_MERGE, .low = number, .block = block},
        wls_birth_at_top(values->cfg->blocks[block].rank), wls_register_range(number));
}

static wls_term *merged_exec(wls_values *values, uint32_t block)
{
    wls_term *halves[] = {merge_of(values, block, WLS_EXEC_LO),
                          merge_of(values, block, WLS_EXEC_HI)};
    return join_halves(values, halves);
}

static wls_term *entry_value(wls_values *values, unsigned number)
{
    if (number >= WLS_PLACE0)
        return values->terms.anything;
    if (number != WLS_VCCNZ && number != WLS_SCC)
        return wls_entry_term(&values->arguments, number);
    return wls_register_term(&values->terms, (wls_term_form){.kind = WLS_TERM_ENTRY, .low = number},
                             0, wls_register_range(number));
}

static wls_term *merge_operand(wls_values *values, const wls_term *merge, const wls_edge *edge)
{
    const wls_term_form *form = &merge->form;
    wls_term *term;
    if (!edge)
        term = entry_value(values, form->low);
    else if (form->lanes == WLS_RUNNING_LANES)
        term = read_running_lanes(values, wls_bottom_of(values->cfg, edge->from), form->low);
    else
        term = read_all_lanes(values, wls_bottom_of(values->cfg, edge->from), form->low);
    if (form->lanes < WLS_ONE_LANE)
        return term;
    return wls_binary_term(&values->terms, WLS_TERM_READ_LANE, term,
                           wls_constant_term(&values->terms, form->lanes - WLS_ONE_LANE));
}

static wls_term *substitute(wls_values *values, const wls_edge *edge, wls_term *term,
                            uint32_t birth, unsigned depth)
{
    values->work++;
    if (term->birth < birth)
        return term;
    if (term->form.kind == WLS_TERM_MERGE)
        return merge_operand(values, term, edge);
    if (depth == 0)
        return values->terms.anything;
    wls_term_form form = term->form;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form.operands[i]; i++)
        form.operands[i] = substitute(values, edge, form.operands[i], birth, depth - 1);
    return wls_simplify_mask(&values->terms, wls_make_term(&values->terms, form));
}

static wls_term *term_before_edge(wls_values *values, const wls_edge *edge, wls_term *term)
{
    return substitute(values, edge, term, term->birth, WLS_TERM_DEPTH / 2);
}

static bool loop_writes(const wls_values *values, uint32_t loop, wls_registers registers)
{
    return wls_is_written_in_loop(values->writers, registers.first, loop) ||
           wls_is_written_in_loop(values->writers, registers.first + registers.count - 1u, loop);
}

/* EXEC. Lanes that a branch or a loop switched off come back by a union, which is the EXEC from
 * before only by an argument about every way into a block. */

static wls_term *restored_mask(wls_values *values, wls_term *mask, uint32_t user, unsigned depth)
{
    const wls_cfg *cfg = values->cfg;
    if (depth == 0 || mask->form.kind != WLS_TERM_OR || mask->birth % 2 == 0 ||
        mask->birth == wls_birth_at_top(0) || wls_values_are_exhausted(values))
        return mask;
    uint32_t block = cfg->order[mask->birth / 2];
    wls_term *agreed = NULL;
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, block, i);
        uint32_t loop = wls_loop_closed_by(values->loops, edge);
        if (wls_retreats(cfg, edge) &&
            (loop == WLS_NONE || wls_loop_holds(values->loops, loop, user)))
            return mask;
    }
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, block, i);
        wls_term *before =
            restored_mask(values, term_before_edge(values, edge, mask), edge->from, depth - 1);
        if (!wls_retreats(cfg, edge) && !agreed)
            agreed = before;
        wls_term *change = wls_binary_term(&values->terms, WLS_TERM_XOR, before,
                                           wls_retreats(cfg, edge) ? mask : agreed);
        if (!wls_term_is(wls_simplify_mask(&values->terms, change), 0))
            return mask;
    }
    return agreed;
}

/* Works out one trip, from a header at which every register is a merge. */
static exec_change try_one_trip(wls_values *values, uint32_t loop)
{
    uint32_t header = values->loops->loops[loop].header;
    wls_map answers = values->answers;
    unsigned depth = values->depth;
    values->answers = (wls_map){0};
    values->depth = 0;
    values->trial_header = header;
    wls_term *at_top = merged_exec(values, header), *at_bottom;
    exec_change change = RESTORES;
    for (uint32_t i = 0; i < values->cfg->blocks[header].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(values->cfg, header, i);
        if (!wls_retreats(values->cfg, edge))
            continue;
        do
            at_bottom = read_exec(values, wls_bottom_of(values->cfg, edge->from));
        while (catch_up(values));
        if (at_bottom != at_top && change != CHANGES)
            change = wls_covers(at_top, at_bottom) ? NARROWS : CHANGES;
    }
    values->work += (uint64_t)values->answers.count * (MOST_WORK / MOST_ANSWERS);
    values->answers = answers;
    values->depth = depth;
    values->trial_header = WLS_NONE;
    return change;
}

static exec_change exec_change_in(wls_values *values, uint32_t loop)
{
    wls_registers exec = {WLS_EXEC_LO, (uint16_t)values->mask_size};
    /* Inner loops go first, so that no trial starts within another. */
    for (uint32_t each = values->loops->loops[loop].end;
         values->exec_changes[loop] == NOT_KNOWN_YET && each-- > loop;) {
        if (values->exec_changes[each] != NOT_KNOWN_YET)
            continue;
        exec_change change = CHANGES;
        if (!values->loops->loops[each].irreducible)
            change = loop_writes(values, each, exec) ? try_one_trip(values, each) : RESTORES;
        values->exec_changes[each] = (uint8_t)change;
    }
    return values->exec_changes[loop];
}

/* Answering */

/* What the ways into the block agree on, leaving out those that close a loop. */
static wls_term *value_coming_in(wls_values *values, uint32_t block, unsigned number)
{
    wls_term *agreed = block == 0 ? entry_value(values, number) : NULL;
    for (uint32_t i = 0; i < values->cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(values->cfg, block, i);
        if (wls_retreats(values->cfg, edge))
            continue;
        values->work++;
        wls_term *term = read_all_lanes(values, wls_bottom_of(values->cfg, edge->from), number);
        if (agreed && term != agreed)
            return NULL;
        agreed = term;
    }
    return agreed;
}

static wls_term *narrowed_exec(wls_values *values, uint32_t block)
{
    wls_term *halves[2] = {NULL, NULL}, *merged = merged_exec(values, block);
    for (unsigned half = 0; half < values->mask_size; half++) {
        halves[half] = value_coming_in(values, block, WLS_EXEC_LO + half);
        if (!halves[half])
            return merged;
    }
    return wls_binary_term(&values->terms, WLS_TERM_AND, join_halves(values, halves), merged);
}

static wls_term *value_at_top(wls_values *values, uint32_t block, unsigned number)
{
    wls_registers real = registers_behind(values, number);
    if (block == values->trial_header)
        return merge_of(values, block, number);
    for (uint32_t i = 0; i < values->cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(values->cfg, block, i);
        if (!wls_retreats(values->cfg, edge))
            continue;
        uint32_t loop = wls_reducible_loop_around(values->loops, edge);
        exec_change change = CHANGES;
        if (number - WLS_EXEC_LO < values->mask_size &&
            wls_loop_closed_by(values->loops, edge) != WLS_NONE)
            change = exec_change_in(values, loop);
        else if (loop != WLS_NONE && !loop_writes(values, loop, real))
            change = RESTORES;
        if (change == NARROWS)
            return half_of(values, narrowed_exec(values, block), number - WLS_EXEC_LO);
        if (change == CHANGES)
            return merge_of(values, block, number);
    }
    wls_term *agreed = value_coming_in(values, block, number);
    return agreed ? agreed : merge_of(values, block, number);
}

typedef struct reading {
    wls_values *values;
    wls_point point;
} reading;

static wls_term *read_register(void *context, unsigned number, bool all_lanes)
{
    const reading *at = context;
    return all_lanes ? read_all_lanes(at->values, at->point, number)
                     : read_running_lanes(at->values, at->point, number);
}

static wls_term *value_written(wls_values *values, wls_point point, unsigned number)
{
    reading at = {values, point};
    wls_register_reader reader = {&values->terms, 32 * values->mask_size, &at, read_register};
    wls_term *term = wls_result_of(values->analyses, &values->arguments, &reader, point, number);
    unsigned half = number - WLS_EXEC_LO;
    bool is_half = term->form.kind == WLS_TERM_HALF && term->form.low == half;
    if (half >= values->mask_size || (values->mask_size == 2 && !is_half))
        return term;
    wls_term *mask = values->mask_size == 2 ? term->form.operands[0] : term;
    return half_of(values, restored_mask(values, mask, point.block, MOST_MERGES_DEEP), half);
}

/* Where the answer is kept, or NULL if that is in the map. */
static uint32_t *listed_answer(wls_values *values, question asked)
{
    if (asked.instruction != WLS_NONE || asked.number >= WLS_PLACE0 || !values->at_tops ||
        values->trial_header != WLS_NONE)
        return NULL;
    uint32_t **by_block = &values->at_tops[asked.number];
    if (!*by_block)
        *by_block = WLS_NEW_ARRAY(values->terms.arena, uint32_t, values->cfg->block_count);
    return &(*by_block)[asked.block];
}

static wls_term *answer(wls_values *values, question asked)
{
    wls_text key = {(const char *)&asked, sizeof asked};
    if (values->has_put_off)
        return values->terms.anything;
    uint32_t *listed = listed_answer(values, asked);
    uint32_t id = listed ? *listed - 1 : wls_map_get(&values->answers, key);
    if (id != WLS_NONE)
        return values->terms.all.items[id];
    if (wls_values_are_exhausted(values))
        return values->terms.anything;
    if (values->depth == MOST_DEPTH) {
        values->has_put_off = true;
        values->put_off = asked;
        return values->terms.anything;
    }
    values->depth++;
    wls_term *term =
        asked.instruction == WLS_NONE
            ? value_at_top(values, asked.block, asked.number)
            : value_written(values, (wls_point){asked.block, asked.instruction}, asked.number);
    values->depth--;
    if (values->has_put_off)
        return values->terms.anything;
    values->top_count += listed != NULL;
    if (listed)
        *listed = term->id + 1;
    else
        *wls_map_add(values->terms.arena, &values->answers, &key) = term->id;
    return term;
}

/* Each of these asks again until nothing was put off. */

wls_term *wls_value_at(wls_values *values, wls_point point, unsigned number)
{
    wls_term *term;
    do
        term = read_running_lanes(values, point, number);
    while (catch_up(values));
    return term;
}

wls_term *wls_exec_at(wls_values *values, wls_point point)
{
    wls_term *term;
    do
        term = read_exec(values, point);
    while (catch_up(values));
    return term;
}

wls_term *wls_merge_operand(wls_values *values, const wls_term *merge, const wls_edge *edge)
{
    wls_term *term;
    do
        term = merge_operand(values, merge, edge);
    while (catch_up(values));
    return term;
}

wls_term *wls_term_before_edge(wls_values *values, const wls_edge *edge, wls_term *term)
{
    wls_term *before;
    do
        before = term_before_edge(values, edge, term);
    while (catch_up(values));
    return before;
}

wls_term *wls_masked_off(wls_values *values, const wls_term *masked)
{
    wls_term *term;
    do
        term = read_all_lanes(values, (wls_point){masked->form.block, masked->form.high},
                              masked->form.low);
    while (catch_up(values));
    return term;
}

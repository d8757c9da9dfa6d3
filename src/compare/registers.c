#include "compare/registers.h"

#include "analysis/effects.h"
#include "compare/behaviour.h"
#include "compare/inductions.h"
#include "compare/lanes.h"

enum {
    PAGE_SIZE = 32,
    PAGE_COUNT = WLS_REGISTER_COUNT / PAGE_SIZE,
    MOST_DEPTH = 1500, /* of cells behind one another, which the stack must hold */
};

/* Segments share a page of registers until one of them writes to it. */
typedef struct page {
    uint32_t owner; /* segment */
    wls_cell *cells[PAGE_SIZE];
} page;

/* An EXEC at the top of a segment. Each lies within its `outer`, whose segment dominates. */
typedef struct scope {
    wls_term *exec;
    uint32_t segment;
    const struct scope *outer;
} scope;

typedef struct segment_state {
    page *pages[WLS_VERSIONS][PAGE_COUNT]; /* NULL: all as at the entry */
    wls_term *exec[WLS_VERSIONS];          /* NULL until it is asked for */
    wls_term *entry_exec[WLS_VERSIONS];    /* of a loop */
    const scope *scopes[WLS_VERSIONS];
} segment_state;

typedef struct wls_reading {
    const void *question; /* the lanes, or their scope */
    wls_term *answer;
    struct wls_reading *next;
} wls_reading;

typedef struct loop_variable {
    wls_cell *cell;
    const scope *lanes;
    uint32_t history; /* among the proof's `loop_histories` */
    wls_term *value;
    wls_application *class; /* NULL if it goes in steps */
    const wls_application *back_edges;
} loop_variable;

typedef struct wls_register_flow {
    segment_state *states;
    const wls_register_set **written[WLS_VERSIONS]; /* for each loop */
    WLS_LIST(loop_variable) variables;
    wls_cell *last_write[WLS_VERSIONS];
    wls_term *entry_values[WLS_REGISTER_COUNT];
    unsigned depth;
} wls_register_flow;

void wls_start_registers(wls_proof *proof)
{
    proof->registers = WLS_NEW(&proof->round, wls_register_flow);
    proof->registers->states =
        WLS_NEW_ARRAY(&proof->round, segment_state, proof->pairing->graph.block_count);
}

wls_cell *wls_cell_in(const wls_proof *proof, uint32_t segment, unsigned version, unsigned number)
{
    const page *held = proof->registers->states[segment].pages[version][number / PAGE_SIZE];
    return held ? held->cells[number % PAGE_SIZE] : NULL;
}

static wls_cell *set_cell(wls_proof *proof, wls_cell cell)
{
    segment_state *state = &proof->registers->states[proof->segment];
    page **held = &state->pages[cell.version][cell.number / PAGE_SIZE];
    if (!*held || (*held)->owner != proof->segment) {
        *held = *held ? WLS_COPY(&proof->round, page, *held, 1) : WLS_NEW(&proof->round, page);
        (*held)->owner = proof->segment;
    }
    if (cell.number == WLS_EXEC_LO || cell.number == WLS_EXEC_HI)
        state->exec[cell.version] = NULL;
    wls_cell *made = WLS_NEW_RAW(&proof->round, wls_cell, 1);
    *made = cell;
    made->segment = proof->segment;
    return (*held)->cells[cell.number % PAGE_SIZE] = made;
}

void wls_write_cell(wls_proof *proof, wls_cell cell)
{
    if (cell.mask && wls_term_is(cell.mask, UINT32_MAX))
        cell.mask = NULL;
    cell.before = wls_cell_in(proof, proof->segment, cell.version, cell.number);
    if (cell.kind == WLS_CELL_WRITE && cell.before && cell.before->kind == WLS_CELL_WRITE &&
        cell.before->mask == cell.mask)
        cell.before = cell.before->before;
    cell.previous = proof->registers->last_write[cell.version];
    proof->registers->last_write[cell.version] = set_cell(proof, cell);
}

const wls_cell *wls_last_write(const wls_proof *proof, unsigned version)
{
    return proof->registers->last_write[version];
}

/* Reading */

/* NULL unless the register starts with work-item ids. */
static const wls_range *range_of_ids(wls_proof *proof, unsigned number)
{
    unsigned first = number - WLS_VGPR0, ids = proof->entry.workitem_ids;
    if (ids == 0 || first >= (proof->entry.ids_are_packed ? 1 : ids) ||
        proof->functions[0]->callable)
        return NULL;
    wls_workgroup group = wls_workgroup_of(proof->functions[0]);
    uint32_t greatest = 0, bits = 0;
    for (unsigned axis = first; axis < (proof->entry.ids_are_packed ? ids : first + 1); axis++) {
        uint32_t size = group.origin >= WLS_SIZE_REQUIRED ? group.size[axis] : group.workitems;
        uint32_t last = (size ? size : WLS_MOST_WORKITEMS) - 1;
        unsigned shift = WLS_PACKED_ID_BITS * (axis - first);
        greatest |= last << shift;
        bits |= (last ? UINT32_MAX >> __builtin_clz(last) : 0) << shift;
    }
    wls_range range = wls_range_meet(wls_range_between(0, greatest), wls_range_with_bits(~bits, 0));
    return WLS_COPY(proof->arena, wls_range, &range, 1);
}

static wls_term *make_entry_value(wls_proof *proof, unsigned number)
{
    if (proof->guess->is_local) {
        wls_term *held =
            wls_result_term(&proof->table, WLS_APPLY(&proof->table, WLS_KEY_WINDOW, number), 0,
                            wls_is_vector(number));
        return number == WLS_SCC ? wls_is_not_zero_term(&proof->terms, held) : held;
    }
    bool is_exec = number == WLS_EXEC_LO || number == WLS_EXEC_HI;
    if (number == WLS_VCCZ_IS_STALE || (is_exec && proof->guess->waves_are_full))
        return wls_constant_term(&proof->terms, is_exec ? UINT32_MAX : 0);
    return wls_register_term(&proof->terms, (wls_term_form){.kind = WLS_TERM_ENTRY, .low = number},
                             0, range_of_ids(proof, number));
}

static unsigned part_played(const wls_proof *proof, unsigned version, unsigned number)
{
    return version == WLS_EDITED ? proof->guess->counterpart[number] : number;
}

static wls_term *entry_value(wls_proof *proof, unsigned version, unsigned number)
{
    number = part_played(proof, version, number);
    wls_term **value = &proof->registers->entry_values[number];
    if (!*value)
        *value = make_entry_value(proof, number);
    return *value;
}

static wls_term *mask_of(wls_proof *proof, unsigned version, wls_cell *low, wls_cell *high)
{
    wls_term *mask = wls_read_cell(proof, low, version, WLS_EXEC_LO, NULL);
    if (proof->functions[version]->target.wave_size == 32)
        return mask;
    wls_term *other = wls_read_cell(proof, high, version, WLS_EXEC_HI, NULL);
    if (mask == other && wls_is_constant_term(mask))
        return wls_make_term(
            &proof->terms,
            (wls_term_form){.kind = WLS_TERM_CONSTANT, .low = mask->form.low, .is_wide = true});
    return wls_binary_term(&proof->terms, WLS_TERM_PAIR, mask, other);
}

wls_term *wls_entry_exec(wls_proof *proof)
{
    return mask_of(proof, WLS_ORIGINAL, NULL, NULL);
}

wls_term *wls_exec_in(wls_proof *proof, uint32_t segment, unsigned version)
{
    wls_term **exec = &proof->registers->states[segment].exec[version];
    if (!*exec)
        *exec = mask_of(proof, version, wls_cell_in(proof, segment, version, WLS_EXEC_LO),
                        wls_cell_in(proof, segment, version, WLS_EXEC_HI));
    return *exec;
}

/* The narrowest scope at a merge that holds the lanes. Rounding up to one gives a mask that means
 * something before the merge too, and lets most readers share an answer. */
static const scope *scope_for(wls_proof *proof, const scope *narrowest, wls_term *lanes)
{
    const scope *found = lanes ? narrowest : NULL;
    while (found && !wls_is_within(proof, lanes, found->exec))
        found = found->outer;
    return found;
}

/* Reads what comes along each edge into the cell's segment: those that close a loop, or the others.
 * Gives the words of a key, of which the caller fills in the first two. */
static uint32_t *read_edges(wls_proof *proof, const wls_cell *cell, const scope *lanes,
                            bool closing, uint32_t *size)
{
    const wls_cfg *graph = &proof->pairing->graph;
    uint32_t count = graph->blocks[cell->segment].incoming_count;
    uint32_t *words = WLS_NEW_RAW(&proof->round, uint32_t, count + 2);
    *size = 2;
    wls_spend(proof, count / 16);
    for (uint32_t i = 0; i < count; i++) {
        const wls_edge *edge = wls_incoming(graph, cell->segment, i);
        if (wls_closes_loop(proof->pairing, edge) != closing)
            continue;
        wls_term *mask = !lanes ? NULL
                         : lanes->segment == cell->segment
                             ? wls_exec_in(proof, edge->from, cell->version)
                             : lanes->exec;
        wls_cell *incoming = wls_cell_in(proof, edge->from, cell->version, cell->number);
        words[(*size)++] = wls_read_cell(proof, incoming, cell->version, cell->number, mask)->id;
    }
    return words;
}

wls_term *wls_merge_term(wls_proof *proof, uint32_t segment, uint32_t *words, uint32_t size)
{
    bool differ = false, varies = false;
    for (uint32_t i = 2; i < size; i++) {
        differ |= words[i] != words[2];
        varies |= proof->terms.all.items[words[i]]->varies;
    }
    if (!differ)
        return proof->terms.all.items[words[2]];
    words[0] = WLS_KEY_MERGE;
    words[1] = segment;
    return wls_result_term(&proof->table, wls_apply_words(&proof->table, words, size), 0, varies);
}

static wls_term *read_merge(wls_proof *proof, const wls_cell *cell, const scope *lanes)
{
    uint32_t size, *words = read_edges(proof, cell, lanes, false, &size);
    return wls_merge_term(proof, cell->segment, words, size);
}

static uint32_t find_history(wls_proof *proof, const wls_cell *cell, const scope *lanes)
{
    uint32_t words[] = {cell->segment, cell->version, cell->number,
                        lanes ? lanes->segment : WLS_NONE};
    uint32_t *index = wls_map_add(proof->arena, &proof->loop_variables,
                                  &(wls_text){(const char *)words, sizeof words});
    if (*index == WLS_NONE) {
        *index = proof->loop_histories.count;
        WLS_PUSH(proof->arena, &proof->loop_histories, (wls_loop_history){.class = WLS_NONE});
    }
    return *index;
}

static wls_term *read_loop(wls_proof *proof, wls_cell *cell, const scope *lanes)
{
    const segment_state *state = &proof->registers->states[cell->segment];
    wls_term *entry_exec = state->entry_exec[cell->version];
    wls_term *mask = !lanes ? NULL : lanes->segment == cell->segment ? entry_exec : lanes->exec;
    bool is_vector = wls_is_vector(cell->number);
    wls_term *first;
    if (cell->before && cell->before->segment == cell->segment)
        first = read_merge(proof, cell->before, lanes);
    else
        first = wls_read_cell(proof, cell->before, cell->version, cell->number, mask);
    loop_variable variable = {cell, lanes, .history = find_history(proof, cell, lanes)};
    wls_loop_history history = proof->loop_histories.items[variable.history];
    if (history.induction.step) {
        variable.value = wls_stepped_value(proof, cell->segment, first, history.induction.step);
        WLS_PUSH(&proof->round, &proof->registers->variables, variable);
        return variable.value;
    }
    uint32_t class = history.class;
    if (class == WLS_NONE)
        class =
            proof->guess->any_loop_registers ? 0 : part_played(proof, cell->version, cell->number);
    wls_application *loop =
        WLS_APPLY(&proof->table, WLS_KEY_LOOP, cell->segment, first->id, class, is_vector);
    if (!loop->details)
        loop->details =
            WLS_COPY(&proof->round, wls_loop_class, &(wls_loop_class){.entry_exec = entry_exec}, 1);
    variable.class = loop;
    variable.value = wls_result_term(&proof->table, loop, 0, is_vector);
    WLS_PUSH(&proof->round, &proof->registers->variables, variable);
    return variable.value;
}

static wls_term *read_behind(wls_proof *proof, const wls_cell *cell, wls_term *lanes)
{
    wls_term *before = wls_read_cell(proof, cell->before, cell->version, cell->number, lanes);
    if (cell->kind == WLS_CELL_WRITE)
        return wls_select_term(&proof->terms,
                               wls_binary_term(&proof->terms, WLS_TERM_LANE_BIT, cell->mask, NULL),
                               cell->value, before);
    wls_application *left =
        WLS_APPLY(&proof->table, WLS_KEY_CLOBBER, cell->value->id, cell->number, before->id);
    return wls_result_term(&proof->table, left, 0, wls_is_vector(cell->number));
}

wls_term *wls_read_cell(wls_proof *proof, wls_cell *cell, unsigned version, unsigned number,
                        wls_term *lanes)
{
    if (!cell)
        return entry_value(proof, version, number);
    if (cell->kind == WLS_CELL_WRITE &&
        (!cell->mask || cell->mask == lanes || (lanes && wls_is_within(proof, lanes, cell->mask))))
        return cell->value;
    wls_register_flow *flow = proof->registers;
    lanes = wls_is_vector(number) ? lanes : NULL;
    bool is_merge = cell->kind == WLS_CELL_MERGE || cell->kind == WLS_CELL_LOOP;
    const scope *around =
        is_merge ? scope_for(proof, flow->states[cell->segment].scopes[version], lanes) : NULL;
    const void *question = is_merge ? (const void *)around : lanes;
    for (const wls_reading *known = cell->readings; known; known = known->next)
        if (known->question == question || !wls_spend(proof, 1))
            return known->answer;
    if (flow->depth == MOST_DEPTH)
        proof->budget = -1;
    if (!wls_spend(proof, 1))
        return entry_value(proof, version, number);
    flow->depth++;
    wls_term *answer = cell->kind == WLS_CELL_MERGE  ? read_merge(proof, cell, around)
                       : cell->kind == WLS_CELL_LOOP ? read_loop(proof, cell, around)
                                                     : read_behind(proof, cell, lanes);
    flow->depth--;
    wls_reading reading = {question, answer, cell->readings};
    cell->readings = WLS_COPY(&proof->round, wls_reading, &reading, 1);
    return answer;
}

/* Entering a segment */

static void merge_from(wls_proof *proof, unsigned version, uint32_t from)
{
    segment_state *states = proof->registers->states;
    for (unsigned index = 0; index < PAGE_COUNT; index++) {
        if (states[from].pages[version][index] == states[proof->segment].pages[version][index])
            continue;
        wls_spend(proof, 1);
        for (unsigned number = index * PAGE_SIZE; number < (index + 1) * PAGE_SIZE; number++) {
            const wls_cell *own = wls_cell_in(proof, proof->segment, version, number);
            if (own != wls_cell_in(proof, from, version, number) &&
                !(own && own->segment == proof->segment))
                set_cell(proof, (wls_cell){WLS_CELL_MERGE, (uint8_t)version, (uint16_t)number,
                                           .writer = WLS_NONE});
        }
    }
}

/* For each loop of a version, the registers that it may write. */
static const wls_register_set **find_loop_writes(wls_proof *proof, wls_analyses *analyses)
{
    const wls_loops *loops = wls_loops_of(analyses);
    wls_register_set *written = WLS_NEW_ARRAY(&proof->round, wls_register_set, loops->count);
    for (uint32_t block = 0; block < analyses->cfg->block_count; block++) {
        const wls_block *span = &analyses->cfg->blocks[block];
        if (span->rank == WLS_NONE || loops->innermost[block] == WLS_NONE)
            continue;
        wls_register_set *set = &written[loops->innermost[block]];
        for (uint32_t i = span->first; i < span->end; i++) {
            wls_effect_list effects;
            wls_effects_at(analyses, i, &effects);
            WLS_EACH_EFFECT (effect, &effects, WLS_MAY_WRITE)
                wls_add_registers(set, effect->registers);
            if (wls_sets_modes(wls_operation_at(analyses->function, i)))
                wls_add_registers(set, (wls_registers){WLS_MODE_STATE, 1});
        }
        if (wls_has_any_register(set, (wls_registers){WLS_VCC_LO, 2}))
            wls_add_registers(set, (wls_registers){WLS_VCCZ_IS_STALE, 1});
    }
    const wls_register_set **sets =
        WLS_NEW_RAW(&proof->round, const wls_register_set *, loops->count);
    bool is_reducible = true;
    for (uint32_t loop = loops->count; loop-- > 0;) {
        is_reducible &= !loops->loops[loop].irreducible;
        if (loops->loops[loop].parent != WLS_NONE)
            wls_unite_registers(&written[loops->loops[loop].parent], &written[loop]);
    }
    /* Where a loop has several entries, the two graphs need not agree on which is its head. */
    for (uint32_t loop = 0; loop < loops->count; loop++)
        sets[loop] = is_reducible ? &written[loop] : &proof->named;
    return sets;
}

static void enter_loop(wls_proof *proof, unsigned version)
{
    wls_register_flow *flow = proof->registers;
    wls_analyses *analyses = wls_analyses_of(proof->pairing->versions[version]);
    if (!flow->written[version])
        flow->written[version] = find_loop_writes(proof, analyses);
    uint32_t head = proof->pairing->segments[proof->segment].code[version].first_block;
    uint32_t loop = wls_loops_of(analyses)->innermost[head];
    const wls_register_set *written =
        loop == WLS_NONE ? &proof->named : flow->written[version][loop];
    flow->states[proof->segment].entry_exec[version] = wls_exec_in(proof, proof->segment, version);
    for (uint32_t number = wls_next_bit(written->words, WLS_REGISTER_COUNT, 0); number != WLS_NONE;
         number = wls_next_bit(written->words, WLS_REGISTER_COUNT, number + 1))
        if (wls_has_register(&proof->named, number) && wls_spend(proof, 1))
            set_cell(proof,
                     (wls_cell){WLS_CELL_LOOP, (uint8_t)version, (uint16_t)number,
                                .writer = WLS_NONE,
                                .before = wls_cell_in(proof, proof->segment, version, number)});
}

static void enter_scope(wls_proof *proof, unsigned version)
{
    segment_state *states = proof->registers->states;
    uint32_t segment = proof->segment, dominator = proof->pairing->segments[segment].dominator;
    wls_term *exec = wls_exec_in(proof, segment, version);
    const scope *outer = scope_for(proof, states[dominator].scopes[version], exec);
    scope own = {exec, segment, outer};
    states[segment].scopes[version] =
        outer && outer->exec == exec ? outer : WLS_COPY(&proof->round, scope, &own, 1);
}

void wls_enter_segment(wls_proof *proof, uint32_t segment)
{
    const wls_cfg *graph = &proof->pairing->graph;
    segment_state *states = proof->registers->states;
    proof->segment = segment;
    proof->table.birth = wls_birth_at_top(wls_rank_of(proof->pairing, segment)) + 1;
    for (unsigned version = 0; version < WLS_VERSIONS && !proof->guess->is_local; version++) {
        bool is_first = true, is_loop = false;
        for (uint32_t i = 0; i < graph->blocks[segment].incoming_count; i++) {
            const wls_edge *edge = wls_incoming(graph, segment, i);
            if (wls_closes_loop(proof->pairing, edge)) {
                is_loop = true;
            } else if (is_first) {
                memcpy(states[segment].pages[version], states[edge->from].pages[version],
                       sizeof states->pages[version]);
                states[segment].exec[version] = states[edge->from].exec[version];
                is_first = false;
            } else {
                merge_from(proof, version, edge->from);
            }
        }
        if (is_loop)
            enter_loop(proof, version);
        enter_scope(proof, version);
    }
}

static bool confirm_step(wls_proof *proof, const loop_variable *variable)
{
    const wls_application *back_edges = variable->back_edges;
    wls_term *next = wls_term_in_key(&proof->table, back_edges, 2);
    for (uint32_t i = 3; i < back_edges->key_size; i++)
        next = back_edges->key[i] == back_edges->key[2] ? next : NULL;
    return wls_confirm_step(proof, variable->cell->segment,
                            &proof->loop_histories.items[variable->history].induction,
                            variable->value, next);
}

bool wls_confirm_steps(wls_proof *proof)
{
    wls_register_flow *flow = proof->registers;
    bool hold = true;
    /* Reading what a trip leaves may bring in more variables. */
    for (uint32_t i = 0; i < flow->variables.count; i++) {
        loop_variable variable = flow->variables.items[i];
        uint32_t size, *words = read_edges(proof, variable.cell, variable.lanes, true, &size);
        words[0] = WLS_KEY_BACK_EDGES;
        words[1] = variable.value->id;
        flow->variables.items[i].back_edges = wls_apply_words(&proof->table, words, size);
        if (proof->guess->finds_steps)
            hold &= confirm_step(proof, &flow->variables.items[i]);
    }
    for (uint32_t i = 0; !hold && i < proof->loop_histories.count; i++)
        proof->loop_histories.items[i].class = WLS_NONE;
    return hold;
}

bool wls_confirm_classes(wls_proof *proof)
{
    const loop_variable *variables = proof->registers->variables.items;
    uint32_t count = proof->registers->variables.count;
    bool hold = true;
    for (uint32_t i = 0; i < count; i++) {
        if (!variables[i].class)
            continue;
        wls_loop_class *class = variables[i].class->details;
        class->back_edges = class->back_edges ? class->back_edges : variables[i].back_edges;
        class->is_split |= class->back_edges != variables[i].back_edges;
        hold &= !class->is_split;
    }
    for (uint32_t i = 0; i < count; i++)
        if (variables[i].class && ((const wls_loop_class *)variables[i].class->details)->is_split)
            proof->loop_histories.items[variables[i].history].class =
                WLS_REGISTER_COUNT + variables[i].back_edges->number;
    return hold;
}

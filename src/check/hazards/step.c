/* What one instruction does to the state. In order: it is checked as a consumer, it ends hazards
 * or hands them on, it opens its own, and the clocks tick. */
#include "check/hazards/engine.h"

enum {
    MOST_USES = UINT8_MAX,
    LONGEST_LOOK_BACK = 256, /* instructions */
    NO_FIELD = 15,           /* a va_vdst that waits for nothing */
};

/* An operand of the consumer, and the rows that it can stand in. */
typedef struct use {
    wls_rows rows;
    wls_registers registers;
    uint8_t half;
} use;

static uint8_t half_of(const wls_operand *operand)
{
    return operand->use & (WLS_LOW_HALF | WLS_HIGH_HALF);
}

static bool halves_meet(unsigned half, unsigned other)
{
    return !half || !other || half == other;
}

static void record_hit(wls_engine *engine, const wls_hit *hit)
{
    wls_hit *worst = &engine->hits[hit->row];
    if (!(engine->hit_rows & wls_row_bit(hit->row)) ||
        hit->need - hit->age > worst->need - worst->age)
        *worst = *hit;
    engine->hit_rows |= wls_row_bit(hit->row);
}

static wls_hit hit_on(const wls_hazard_state *state, const wls_pending_hazard *token, unsigned row,
                      unsigned need)
{
    return (wls_hit){
        .row = row,
        .need = need,
        .age = wls_age(state, token),
        .assumed = state->assumed[token->timer] - token->assumed_before,
        .producer = token->producer,
        .trail = token->trail,
        .registers = token->registers,
    };
}

static unsigned relation_of(const wls_engine *engine, const wls_pending_hazard *token,
                            uint32_t consumer, const use *used)
{
    bool same = used->registers.first == token->registers.first &&
                used->registers.count == token->registers.count;
    uint16_t identity = wls_identity_of(wls_operation_at(engine->function, consumer),
                                        &wls_kind_at(engine->plan, consumer)->profile);
    return (same ? WLS_SAME_REGISTERS : WLS_OTHER_REGISTERS) |
           (identity == token->identity ? WLS_ALIKE : WLS_UNLIKE) |
           (halves_meet(token->half, used->half) ? WLS_SHARED_BITS : 0);
}

static bool writes_a_source_of(const wls_operation *writer, const wls_operation *reader)
{
    return wls_has(writer, WLS_IS_VALU) &&
           wls_is_vector(wls_written_and_read(writer, reader).first);
}

/* Whether a VALU on the token's way here wrote another of the consumer's sources. */
static bool has_later_source(const wls_engine *engine, const wls_pending_hazard *token,
                             uint32_t consumer)
{
    const wls_cfg *cfg = engine->pass->cfg;
    const wls_operation *reader = wls_operation_at(engine->function, consumer);
    uint32_t block = engine->block, at = consumer, trail = token->trail;
    for (unsigned steps = 0; steps < LONGEST_LOOK_BACK; steps++) {
        if (at == cfg->blocks[block].first) {
            block = cfg->edges[engine->trails.items[trail].edge].from;
            trail = engine->trails.items[trail].previous;
            at = cfg->blocks[block].end;
        }
        if (--at == token->producer && trail == WLS_NONE)
            break;
        if (writes_a_source_of(wls_operation_at(engine->function, at), reader))
            return true;
    }
    return false;
}

static bool reads_partner(const wls_operation *consumer, const wls_pending_hazard *token)
{
    for (unsigned i = 0; i < consumer->operand_count; i++) {
        const wls_operand *operand = &consumer->operands[i];
        if ((operand->use & WLS_READ) &&
            wls_registers_overlap(operand->registers, token->partner) &&
            halves_meet(half_of(operand), token->partner_half))
            return true;
    }
    return false;
}

/* Whether a hit stands, by the row's own code; it may adjust the hit. */
static bool stands(const wls_engine *engine, const wls_pending_hazard *token, uint32_t instruction,
                   wls_registers used, wls_hit *hit)
{
    const wls_hazard_row *row = engine->plan->rows[hit->row].row;
    const wls_operation *consumer = wls_operation_at(engine->function, instruction);
    switch (row->own_code) {
    case WLS_OWN_PAIR:
        return wls_find_use(consumer, WLS_READ, token->partner) != NULL;
    case WLS_OWN_LATEST_PAIR:
        return !wls_registers_overlap(used, token->partner) && reads_partner(consumer, token) &&
               !has_later_source(engine, token, instruction);
    case WLS_OWN_FIELD:
    case WLS_OWN_ZERO_FIELD: {
        bool waits = consumer->wait && wls_waits_for(consumer->wait, WLS_CNT_VA_VDST);
        hit->need = waits ? consumer->wait->count[WLS_CNT_VA_VDST] : NO_FIELD;
        if (row->own_code == WLS_OWN_ZERO_FIELD)
            hit->age = 0;
        return hit->need > hit->age;
    }
    default:
        return true;
    }
}

/* The token and the consumer meet in `rows`, on the operand `used`. */
static void weigh(wls_engine *engine, const wls_pending_hazard *token, wls_rows rows,
                  uint32_t consumer, const use *used)
{
    uint32_t age = wls_age(&engine->state, token);
    unsigned relation = 0;
    for (; rows; rows &= rows - 1) {
        const wls_planned_row *planned = &engine->plan->rows[wls_first_row(rows)];
        if (age >= planned->need[token->shape])
            continue;
        if (planned->row->relation && !relation)
            relation = relation_of(engine, token, consumer, used);
        if (planned->row->relation & ~relation)
            continue;
        wls_hit hit =
            hit_on(&engine->state, token, wls_first_row(rows), planned->need[token->shape]);
        if (used->registers.count)
            hit.registers = wls_registers_shared(used->registers, token->registers);
        if (stands(engine, token, consumer, used->registers, &hit))
            record_hit(engine, &hit);
    }
}

static void find_hits(wls_engine *engine, uint32_t consumer, wls_rows rows)
{
    const wls_operation *operation = wls_operation_at(engine->function, consumer);
    const wls_selector *selector = &engine->plan->consumers;
    wls_rows regardless = rows & selector->any_registers;
    use uses[MOST_USES];
    unsigned use_count = 0;
    uint32_t footprint = 0;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        wls_rows selected = wls_select_rows(selector, rows, operation, operand);
        if (selected) {
            uses[use_count++] = (use){selected, operand->registers, half_of(operand)};
            footprint |= wls_footprint(operand->registers);
        }
    }
    if (!footprint && !regardless)
        return;

    wls_sweep_tokens(&engine->state);
    const wls_pending_hazard *token = engine->state.tokens.items,
                             *end = token + engine->state.tokens.count;
    for (; token < end; token++) {
        if (!(token->footprint & footprint) && !(token->rows & regardless))
            continue;
        if (token->rows & regardless)
            weigh(engine, token, token->rows & regardless, consumer, &(use){0});
        for (unsigned j = 0; j < use_count; j++)
            if ((token->rows & uses[j].rows) &&
                wls_registers_overlap(token->registers, uses[j].registers))
                weigh(engine, token, token->rows & uses[j].rows, consumer, &uses[j]);
    }
}

/* The first instruction on the far side could be any row's consumer, and the jump comes between. */
static void find_hits_at_call(wls_engine *engine, const wls_kind *kind)
{
    wls_rows already_hit = engine->hit_rows;
    for (uint32_t i = 0; i < engine->state.tokens.count; i++) {
        const wls_pending_hazard *token = &engine->state.tokens.items[i];
        for (wls_rows left = token->rows & kind->cuts_short & ~already_hit; left;
             left &= left - 1) {
            unsigned row = wls_first_row(left);
            wls_hit hit =
                hit_on(&engine->state, token, row, engine->plan->rows[row].need[token->shape]);
            hit.at_call = true;
            if (hit.age + kind->ticks[token->timer] < hit.need) {
                hit.need -= kind->ticks[token->timer];
                record_hit(engine, &hit);
            }
        }
    }
}

/* The trail from an earlier member of the same clause, which can only have fallen through. */
static uint32_t trail_from_member(wls_engine *engine, uint32_t member)
{
    const wls_cfg *cfg = engine->pass->cfg;
    WLS_LIST(uint32_t) edges = {0};
    for (uint32_t block = engine->block; cfg->blocks[block].first > member;) {
        const wls_edge *way_in = NULL;
        for (uint32_t i = 0; i < cfg->blocks[block].incoming_count && !way_in; i++)
            if (wls_incoming(cfg, block, i)->kind == WLS_EDGE_NEXT)
                way_in = wls_incoming(cfg, block, i);
        if (!way_in)
            return WLS_NONE;
        WLS_PUSH(engine->pass->scratch, &edges, (uint32_t)(way_in - cfg->edges));
        block = way_in->from;
    }
    uint32_t trail = WLS_NONE;
    for (uint32_t i = edges.count; i-- > 0;)
        trail = wls_extend_trail(&engine->trails, trail, edges.items[i], engine->pass->scratch);
    return trail;
}

/* `row` is the clause row that the instruction falls under. */
static void check_clause(wls_engine *engine, uint32_t instruction, wls_rows row)
{
    uint32_t first = engine->state.clause_first;
    wls_clash clash;
    if (first == WLS_NONE || !(wls_kind_at(engine->plan, first)->consumes & row)) {
        engine->state.clause_first = instruction;
    } else if (wls_clashes_with_clause(&engine->clause, engine->function, first, instruction,
                                       &clash)) {
        wls_hit hit = {
            .row = wls_first_row(row),
            .need = 1,
            .producer = clash.member,
            .trail = engine->reporting ? trail_from_member(engine, clash.member) : WLS_NONE,
            .registers = clash.registers,
        };
        record_hit(engine, &hit);
    }
}

/* Opens `rows` again on the token's registers from `first` up to `end`, if there are any. */
static void keep_part(wls_engine *engine, wls_pending_hazard token, wls_rows rows, int first,
                      int end)
{
    if (first >= end)
        return;
    token.rows = rows;
    token.registers = (wls_registers){(uint16_t)first, (uint16_t)(end - first)};
    WLS_PUSH(engine->pass->scratch, &engine->state.tokens, token);
}

static void replace_registers(wls_engine *engine, wls_registers used, wls_rows rows)
{
    wls_tokens *tokens = &engine->state.tokens;
    for (uint32_t i = tokens->count; i-- > 0;) {
        wls_pending_hazard *token = &tokens->items[i];
        wls_rows replaced = token->rows & rows;
        if (replaced && wls_registers_overlap(token->partner, used)) {
            token->rows &= ~replaced;
        } else if (replaced && wls_registers_overlap(token->registers, used)) {
            token->rows &= ~replaced;
            wls_pending_hazard whole = *token;
            keep_part(engine, whole, replaced, whole.registers.first, used.first);
            keep_part(engine, whole, replaced, used.first + used.count,
                      whole.registers.first + whole.registers.count);
        }
    }
}

static void replace_tokens(wls_engine *engine, const wls_operation *operation, wls_rows rows)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        wls_rows replaced = wls_select_rows(&engine->plan->producers, rows, operation, operand);
        if (replaced)
            replace_registers(engine, operand->registers, replaced);
    }
}

static void pass_on(wls_hazard_state *state, wls_rows rows)
{
    for (uint32_t i = 0; i < state->tokens.count; i++) {
        wls_pending_hazard *token = &state->tokens.items[i];
        token->rows = (token->rows & ~rows) | (token->rows & rows) << 1;
    }
    wls_sweep_tokens(state);
}

/* A producer that does not tick its own clock could pile up tokens without end, so it takes the
 * place of an older one like it. */
static void add_token(wls_engine *engine, const wls_pending_hazard *token, bool ticks)
{
    wls_hazard_state *state = &engine->state;
    if (!ticks && (token->rows & state->open)) {
        for (uint32_t i = 0; i < state->tokens.count; i++) {
            wls_pending_hazard *older = &state->tokens.items[i];
            if (wls_same_subject(older, token) && !(older->rows & ~token->rows)) {
                *older = *token;
                state->open |= token->rows;
                return;
            }
        }
    }
    if (state->tokens.count == state->tokens.capacity)
        wls_sweep_tokens(state);
    WLS_PUSH(engine->pass->scratch, &state->tokens, *token);
    state->open |= token->rows;
}

/* Opens `rows` with one token for each timer. `token` says who opens them, and on what. */
static void open_rows(wls_engine *engine, const wls_kind *kind, wls_pending_hazard *token,
                      wls_rows rows)
{
    const wls_hazard_plan *plan = engine->plan;
    while (rows) {
        uint8_t timer = plan->rows[wls_first_row(rows)].timer;
        token->rows = rows & plan->on_timer[timer];
        token->timer = timer;
        token->born = engine->state.now[timer] + kind->ticks[timer];
        token->assumed_before = engine->state.assumed[timer];
        token->lifetime = 0;
        for (wls_rows left = token->rows; left; left &= left - 1)
            token->lifetime =
                WLS_MAX(token->lifetime, plan->rows[wls_first_row(left)].need[token->shape]);
        rows &= ~token->rows;
        add_token(engine, token, kind->ticks[timer] != 0);
    }
}

/* Those of `rows` that the token still holds. It lives on for as long as any of its rows needs. */
static wls_rows rows_in_force(const wls_engine *engine, const wls_pending_hazard *token,
                              wls_rows rows)
{
    rows &= token->rows;
    for (wls_rows left = rows; left; left &= left - 1)
        if (wls_age(&engine->state, token) >=
            engine->plan->rows[wls_first_row(left)].need[token->shape])
            rows &= ~wls_row_bit(wls_first_row(left));
    return rows;
}

/* Pairs the producer with each earlier one that the row above still holds. */
static void open_pairs(wls_engine *engine, const wls_kind *kind, wls_pending_hazard token,
                       wls_rows rows)
{
    wls_hazard_state *state = &engine->state;
    if (!(rows >> 1 & state->open))
        return;
    wls_sweep_tokens(state); /* so that no later sweep moves the tokens that are looked at */
    for (uint32_t i = 0, count = state->tokens.count; i < count; i++) {
        const wls_pending_hazard *earlier = &state->tokens.items[i];
        token.partner = earlier->registers;
        token.partner_half = earlier->half;
        token.is_new = earlier->is_new;
        open_rows(engine, kind, &token, rows & rows_in_force(engine, earlier, rows >> 1) << 1);
    }
}

static wls_rows drop_unmet_rows(const wls_engine *engine, wls_rows rows, wls_registers registers)
{
    for (wls_rows left = rows & engine->plan->choosy; left; left &= left - 1) {
        const wls_hazard_row *row = engine->plan->rows[wls_first_row(left)].row;
        if (row->marking ? !wls_is_marked(&engine->state.marks, row->marking, registers)
                         : !wls_registers_overlap(row->only, registers))
            rows &= ~wls_row_bit(wls_first_row(left));
    }
    return rows;
}

/* The rows that are consumed within `reach` wait states, from an instruction of the block on. */
static inline wls_rows rows_wanted(const wls_engine *engine, uint32_t block, uint32_t instruction,
                                   unsigned reach)
{
    wls_rows wanted = 0;
    uint32_t end = engine->pass->cfg->blocks[block].end;
    for (unsigned passed = 0; passed < reach; instruction++) {
        if (instruction == end)
            return wanted | engine->wanted_after[block];
        const wls_kind *kind = wls_kind_at(engine->plan, instruction);
        wanted |= kind->consumes | kind->cuts_short;
        passed += wls_worth(engine, instruction);
    }
    return wanted;
}

void wls_find_wanted_rows(wls_engine *engine)
{
    const wls_cfg *cfg = engine->pass->cfg;
    wls_rows *after = WLS_NEW_RAW(engine->pass->scratch, wls_rows, cfg->block_count);
    /* Along a back edge, what is not yet known counts as every row. */
    memset(after, 0xff, cfg->block_count * sizeof *after);
    engine->wanted_after = after;
    for (uint32_t rank = cfg->reachable_count;
         (engine->plan->brief & engine->plan->active) && rank-- > 0;) {
        uint32_t block = cfg->order[rank];
        wls_rows wanted = 0;
        for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++) {
            uint32_t next = wls_outgoing(cfg, block, i)->to;
            wanted |= rows_wanted(engine, next, cfg->blocks[next].first, WLS_MOST_BRIEF_NEED);
        }
        after[block] = wanted;
    }
}

static void produce(wls_engine *engine, const wls_kind *kind, uint32_t instruction, wls_rows opened)
{
    const wls_hazard_plan *plan = engine->plan;
    const wls_operation *operation = wls_operation_at(engine->function, instruction);
    wls_pending_hazard token = {
        .producer = instruction,
        .trail = WLS_NONE,
        .identity = wls_identity_of(operation, &kind->profile),
        .shape = kind->profile.shape,
    };
    if (opened & plan->producers.any_registers)
        open_rows(engine, kind, &token, opened & plan->producers.any_registers);
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        wls_rows rows = wls_select_rows(&plan->producers, opened, operation, operand);
        if (!rows)
            continue;
        token.registers = operand->registers;
        token.half = half_of(operand);
        token.footprint = wls_footprint(operand->registers);
        rows = drop_unmet_rows(engine, rows, operand->registers);
        if (rows & plan->pairs)
            open_pairs(engine, kind, token, rows & plan->pairs);
        open_rows(engine, kind, &token, rows & ~plan->pairs);
    }
}

static void consume(wls_engine *engine, const wls_kind *kind, uint32_t instruction)
{
    wls_hazard_state *state = &engine->state;
    /* Its own wait fields take effect before it does. */
    if (kind->profile.classes & IS_LDSDIR)
        wls_close_rows(state, kind->ends);
    if (kind->consumes & state->open)
        find_hits(engine, instruction, kind->consumes & state->open);
    if (kind->cuts_short & state->open)
        find_hits_at_call(engine, kind);
    if (kind->consumes & engine->plan->clauses)
        check_clause(engine, instruction, kind->consumes & engine->plan->clauses);
    else
        state->clause_first = WLS_NONE;
    if (engine->hit_rows)
        wls_cure_hits(engine, instruction);
}

static bool may_change_marks(const wls_profile *profile)
{
    return ((profile->read | profile->written) & (IN_SGPR | IN_VCC)) ||
           (profile->classes & (IS_DS | LEAVES_FUNCTION));
}

static void tick(uint32_t *restrict now, const uint32_t *restrict ticks)
{
    for (unsigned timer = 0; timer < WLS_TIMER_COUNT; timer++)
        now[timer] += ticks[timer];
}

static void step(wls_engine *engine, const wls_kind *kind, uint32_t instruction, wls_rows opened)
{
    wls_hazard_state *state = &engine->state;
    const wls_operation *operation = wls_operation_at(engine->function, instruction);
    consume(engine, kind, instruction);

    if (kind->replaces & state->open)
        replace_tokens(engine, operation, kind->replaces & state->open);
    if (kind->ends & state->open)
        wls_close_rows(state, kind->ends);
    if (kind->passes_on & state->open)
        pass_on(state, kind->passes_on);

    bool marks = engine->plan->markings && may_change_marks(&kind->profile);
    if (marks)
        wls_mark_before_writes(&state->marks, operation);
    if (opened)
        produce(engine, kind, instruction, opened);
    if (marks)
        wls_mark_after_writes(&state->marks, engine->pass->cfg, engine->block, instruction);

    tick(state->now, kind->ticks);
}

/* Whether an instruction that opens no row only lets time pass, as most do. */
static bool is_idle(const wls_engine *engine, const wls_kind *kind)
{
    return !(engine->state.open &
             (kind->consumes | kind->cuts_short | kind->replaces | kind->ends | kind->passes_on)) &&
           !(kind->consumes & engine->plan->clauses) &&
           !(engine->plan->markings && may_change_marks(&kind->profile));
}

bool wls_step_through_block(wls_engine *engine, uint32_t block, bool only_new_tokens)
{
    const wls_block *range = &engine->pass->cfg->blocks[block];
    const uint8_t *worth = engine->options.worth;
    engine->block = block;
    engine->has_hit = false;
    for (uint32_t instruction = range->first; instruction < range->end; instruction++) {
        const wls_kind *kind = wls_kind_at(engine->plan, instruction);
        wls_kind shortened;
        if (only_new_tokens && !engine->has_hit && !wls_holds_new_token(&engine->state))
            return false;
        if (worth && worth[instruction] != kind->profile.wait_states) {
            if (worth[instruction] == 0)
                continue;
            shortened = *kind;
            shortened.ticks[WLS_WAIT_STATES] = worth[instruction];
            shortened.ticks[WLS_CLOCK_COUNT + WLS_WAIT_STATES] = worth[instruction];
            kind = &shortened;
        }
        /* On some chips every VALU opens rows that few instructions consume. */
        wls_rows opened = kind->produces;
        if (kind->reach)
            opened &=
                ~engine->plan->brief | rows_wanted(engine, block, instruction + 1, kind->reach);
        if (!opened && is_idle(engine, kind)) {
            engine->state.clause_first = WLS_NONE;
            tick(engine->state.now, kind->ticks);
        } else {
            step(engine, kind, instruction, opened);
        }
    }
    wls_sweep_tokens(&engine->state);
    return true;
}

void wls_enter_function(wls_engine *engine)
{
    static const wls_kind nothing;
    wls_saved_state start = {.marks = wls_marks_at_entry(engine->function),
                             .clause_first = WLS_NONE};
    wls_pending_hazard token = {.producer = WLS_NONE, .trail = WLS_NONE};
    wls_load_state(&engine->state, &start, engine->pass->scratch);
    open_rows(engine, &nothing, &token, engine->plan->at_entry);
}

/* Turns the hits on one consumer into the fewest findings, and goes on as if they were cured.
 *
 * The worst hit comes first, and one that the cures so far would also mend is passed over. */
#include "analysis/liveness.h"
#include "check/hazards/engine.h"

/* The cures that stand before the consumer so far. */
typedef struct cures {
    unsigned s_nops, v_nops, others; /* in wait states */
    wls_rows ended;
    wls_rows mended; /* for this consumer only, by a field of its own */
} cures;

static bool is_warning(const wls_hazard_plan *plan, const wls_hit *hit)
{
    return (plan->warnings & wls_row_bit(hit->row)) || hit->stall ||
           (hit->at_call && !plan->rows[hit->row].row->binds_calls);
}

/* A move of the consumer's first source onto itself changes nothing, and its register is ready.
 * On gfx1250 the move's two fields get the upper bits of the consumer's, which must agree. */
static const char *self_move(wls_arena *arena, const wls_operation *consumer, const char *otherwise)
{
    enum {
        FIELD_SIZE = 256
    };
    const wls_operand *source = wls_find_operand(consumer, WLS_ROLE_SRC0);
    const wls_operand *result = wls_find_operand(consumer, WLS_ROLE_DST);
    if (!source || !result || !(source->use & WLS_READ) || !(result->use & WLS_WRITE) ||
        wls_file_of(source->registers) != IN_VGPR || wls_file_of(result->registers) != IN_VGPR)
        return otherwise;
    int from = source->registers.first - WLS_VGPR0, to = result->registers.first - WLS_VGPR0;
    if (from / FIELD_SIZE != to / FIELD_SIZE)
        return otherwise;
    return wls_format(arena, "v_mov_b32 v%d, v%d", from % FIELD_SIZE, from % FIELD_SIZE);
}

/* Names an SGPR pair that holds nothing at the consumer. The hardware fills none from s64 on. */
static wls_cure with_free_pair(const wls_engine *engine, wls_cure cure, uint32_t consumer)
{
    enum {
        FIRST_PAIR = 64
    };
    wls_register_set live;
    wls_live_before(wls_analyses_of(engine->pass->cfg), engine->block, consumer, &live);
    for (unsigned low = FIRST_PAIR; low < WLS_VCC_LO; low += 2) {
        if (!wls_has_any_register(&live, (wls_registers){(uint16_t)low, 2})) {
            cure.text = wls_format(engine->pass->keep, cure.text, low, low + 1, low, low + 1);
            return cure;
        }
    }
    return (wls_cure){.kind = WLS_CURE_NONE};
}

static wls_cure cure_for(const wls_engine *engine, const wls_hit *hit, uint32_t consumer)
{
    static const wls_families with_gfx12_fields = WLS_GFX12;
    const wls_hazard_row *row = engine->plan->rows[hit->row].row;
    const wls_remedy *remedy = row->remedy;
    wls_cure cure = {.kind = row->clock == WLS_VALUS ? WLS_CURE_V_NOP : WLS_CURE_S_NOP};
    if (remedy)
        cure = remedy->cure;
    if (remedy && remedy->modifier && !hit->at_call &&
        wls_target_in(&engine->function->target, with_gfx12_fields)) {
        cure.kind = WLS_CURE_OPERAND;
        cure.text = remedy->modifier;
    }
    if (remedy && remedy->copies_source && engine->reporting)
        cure.text = self_move(engine->pass->keep, wls_operation_at(engine->function, consumer),
                              hit->at_call ? "v_mov_b32 v0, v0" : cure.text);
    if (cure.kind == WLS_CURE_S_NOP || cure.kind == WLS_CURE_V_NOP) {
        cure.count = hit->need - hit->age;
        cure.whole_count = hit->need;
    } else if (cure.kind == WLS_CURE_OPERAND) {
        cure.count = hit->age;
    }
    return cure;
}

static bool is_mended(const cures *made, const wls_hit *hit, const wls_cure *cure)
{
    if ((made->ended | made->mended) & wls_row_bit(hit->row))
        return true;
    if (cure->kind == WLS_CURE_S_NOP)
        return cure->count <= made->s_nops + made->v_nops + made->others;
    return cure->kind == WLS_CURE_V_NOP && cure->count <= made->v_nops;
}

static void add_cure(const wls_hazard_plan *plan, cures *made, const wls_hit *hit,
                     const wls_cure *cure)
{
    const wls_planned_row *planned = &plan->rows[hit->row];
    wls_profile added = {0};
    switch (cure->kind) {
    case WLS_CURE_S_NOP:
        made->s_nops = cure->count;
        return;
    case WLS_CURE_V_NOP:
        made->v_nops = cure->count;
        added.classes = IS_VALU | IS_V_NOP;
        break;
    case WLS_CURE_WAIT:
        /* Not counted as a wait state, since it may be folded into a wait that is there. */
        added.effects = wls_effects_of_wait(&cure->wait);
        break;
    case WLS_CURE_INSERT:
        made->others = 1;
        added = planned->row->remedy->inserts;
        break;
    default:
        for (unsigned i = 0; i < plan->row_count; i++)
            made->mended |= plan->rows[i].hazard == planned->hazard ? wls_row_bit(i) : 0;
        if (cure->count == 0)
            made->ended |= made->mended;
        return;
    }
    made->ended |= wls_rows_ended_by(plan, &added);
}

/* The block that the hit's trail starts from. */
static uint32_t producer_block(const wls_engine *engine, const wls_hit *hit)
{
    uint32_t block = engine->block;
    for (uint32_t at = hit->trail; at != WLS_NONE; at = engine->trails.items[at].previous)
        block = engine->pass->cfg->edges[engine->trails.items[at].edge].from;
    return block;
}

/* The cure of a hit that a stall makes up for is not taken as made, since that could hide an error.
 * So the next consumers of the same result are hit too, and need no finding of their own. */
static bool repeats_last_finding(const wls_engine *engine, const wls_hit *hit)
{
    const wls_findings *findings = engine->pass->findings;
    if (!hit->stall || !findings->list.count)
        return false;
    const wls_finding *last = &findings->list.items[findings->list.count - 1];
    return last->producer == hit->producer && last->consumer_block == engine->block;
}

/* `first` is the first finding on this consumer. */
static void report(wls_engine *engine, const wls_hit *hit, const wls_cure *cure, uint32_t consumer,
                   uint32_t first)
{
    const wls_pass *pass = engine->pass;
    const wls_planned_row *planned = &engine->plan->rows[hit->row];
    bool own_rule = !hit->at_call || planned->row->binds_calls;
    const wls_rule *rule = own_rule ? &planned->hazard->rule : &wls_hazard_at_call.rule;
    wls_severity severity = is_warning(engine->plan, hit) ? WLS_WARNING : WLS_ERROR;
    for (uint32_t i = first; i < pass->findings->list.count; i++) {
        wls_finding *earlier = &pass->findings->list.items[i];
        if (earlier->rule != rule)
            continue;
        if (earlier->severity == severity && earlier->cure.kind == WLS_CURE_WAIT &&
            cure->kind == WLS_CURE_WAIT) {
            wls_wait_combine(&earlier->cure.wait, &cure->wait);
            return;
        }
        if (engine->options.assumption == WLS_ERRORS_ARE_CURED)
            return;
    }

    /* A cure that goes after the producer is reported on it. */
    wls_finding *finding =
        cure->after
            ? wls_add_finding(pass, rule, severity, producer_block(engine, hit), hit->producer)
            : wls_add_finding(pass, rule, severity, engine->block, consumer);
    const wls_remedy *remedy = planned->row->remedy;
    finding->cure =
        remedy && remedy->needs_free_pair ? with_free_pair(engine, *cure, consumer) : *cure;
    /* Where any instruction at all is the producer, naming one would only mislead. */
    if (!cure->after && planned->row->start == WLS_AT_PRODUCERS) {
        finding->producer = hit->producer;
        finding->registers = hit->registers;
    }
    if (finding->producer != WLS_NONE && (!pass->options->terse || engine->options.always_trace))
        wls_trace_hit(engine, hit, finding);
    if (!pass->options->terse)
        wls_describe_hit(engine, hit, finding);
}

static const wls_hit *take_worst_hit(wls_engine *engine, bool warning)
{
    const wls_hit *worst = NULL;
    for (wls_rows left = engine->hit_rows; left; left &= left - 1) {
        const wls_hit *hit = &engine->hits[wls_first_row(left)];
        if (is_warning(engine->plan, hit) == warning &&
            (!worst || hit->need - hit->age > worst->need - worst->age))
            worst = hit;
    }
    if (worst)
        engine->hit_rows &= ~wls_row_bit(worst->row);
    return worst;
}

/* Takes the cures as made, for errors' rows or for warnings'. */
static void assume(wls_engine *engine, const cures *made, bool for_warnings, uint32_t consumer)
{
    wls_hazard_state *state = &engine->state;
    wls_rows rows = for_warnings ? engine->plan->warnings : ~engine->plan->warnings;
    unsigned first = for_warnings ? WLS_CLOCK_COUNT : 0;
    unsigned wait_states = made->s_nops + made->v_nops + made->others;
    state->now[first + WLS_WAIT_STATES] += wait_states;
    state->assumed[first + WLS_WAIT_STATES] += wait_states;
    state->now[first + WLS_VALUS] += made->v_nops;
    state->assumed[first + WLS_VALUS] += made->v_nops;
    wls_close_rows(state, made->ended & rows);
    if (wait_states && state->clause_first != WLS_NONE && (engine->plan->clauses & rows))
        state->clause_first = consumer;
}

/* Only the check gives credit for stalls: a rewrite keeps the distances that the rules state. */
static void credit_stalls(wls_engine *engine, uint32_t consumer)
{
    const wls_check_options *options = engine->pass->options;
    if (engine->options.assumption != WLS_ERRORS_ARE_CURED || options->repairing)
        return;
    for (wls_rows left = engine->hit_rows; left; left &= left - 1) {
        wls_hit *hit = &engine->hits[wls_first_row(left)];
        hit->stall = hit->at_call ? NULL : wls_find_stall(engine, hit->row, consumer);
        if (hit->stall && hit->stall->is_certain && !options->strict)
            engine->hit_rows &= ~wls_row_bit(hit->row);
    }
}

void wls_cure_hits(wls_engine *engine, uint32_t consumer)
{
    credit_stalls(engine, consumer);
    if (!engine->hit_rows)
        return;
    uint32_t first_finding = engine->pass->findings->list.count;
    cures made = {0}, made_for_errors = {0};
    engine->has_hit = true;
    for (int warning = 0; warning <= 1; warning++) {
        made_for_errors = made;
        for (const wls_hit *hit; (hit = take_worst_hit(engine, warning));) {
            wls_cure cure = cure_for(engine, hit, consumer);
            if (is_mended(&made, hit, &cure))
                continue;
            if (engine->options.assumption != WLS_NONE_IS_CURED)
                add_cure(engine->plan, &made, hit, &cure);
            if (engine->reporting && !repeats_last_finding(engine, hit))
                report(engine, hit, &cure, consumer, first_finding);
        }
    }
    bool all_count = engine->options.assumption == WLS_ALL_ARE_CURED;
    assume(engine, all_count ? &made : &made_for_errors, false, consumer);
    assume(engine, &made, true, consumer);
}

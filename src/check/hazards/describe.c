/* The words of a hazard finding, and the path that shows it. */
#include "check/hazards/engine.h"

enum {
    FARTHEST_WEAK_CURE = 64, /* instructions before the consumer */
};

static const struct {
    const char *one, *many;
} units[WLS_CLOCK_COUNT] = {
    [WLS_WAIT_STATES] = {"wait state", "wait states"},
    [WLS_VALUS] = {"VALU", "VALUs"},
    [WLS_SCALAR_WRITES] = {"scalar write", "scalar writes"},
};

/* The budget keeps many findings at the end of one long path from taking quadratic room. */
void wls_trace_hit(wls_engine *engine, const wls_hit *hit, wls_finding *finding)
{
    const wls_trail *trails = engine->trails.items;
    if (hit->trail == WLS_NONE || trails[hit->trail].length > engine->path_budget)
        return;
    uint32_t length = trails[hit->trail].length;
    uint32_t *path = WLS_NEW_RAW(engine->pass->keep, uint32_t, length);
    for (uint32_t at = hit->trail; at != WLS_NONE; at = trails[at].previous)
        path[trails[at].length - 1] = trails[at].edge;
    engine->path_budget -= length;
    finding->path = path;
    finding->path_length = length;
}

static const char *amount(wls_arena *arena, wls_clock clock, unsigned count)
{
    return wls_format(arena, "%u %s", count, count == 1 ? units[clock].one : units[clock].many);
}

static const char *name_of(wls_arena *arena, const wls_operation *operation,
                           wls_registers registers)
{
    const wls_operand *operand = wls_find_use(operation, WLS_READ | WLS_WRITE, registers);
    bool second = operand && (operand->use & WLS_SECOND);
    const char *suffix = wls_has(operation, WLS_IS_DPP)    ? "_dpp"
                         : wls_has(operation, WLS_IS_SDWA) ? "_sdwa"
                                                           : "";
    return wls_format(arena, "%s%s",
                      wls_mnemonic_name(second ? operation->second_mnemonic : operation->mnemonic),
                      suffix);
}

/* Whether the operation meets the row's side by reading the registers. */
static bool reads(const wls_rule_side *side, const wls_operation *operation,
                  wls_registers registers)
{
    return (side->slots & READS) && wls_find_use(operation, WLS_READ, registers);
}

/* The last instruction before the consumer, in its block, that helps but not enough. */
static void point_at_weak_cure(const wls_engine *engine, const wls_hit *hit, wls_finding *finding)
{
    wls_arena *arena = engine->pass->keep;
    const wls_cure *cure = &finding->cure;
    uint32_t first =
        hit->trail == WLS_NONE ? hit->producer + 1 : engine->pass->cfg->blocks[engine->block].first;
    if (finding->consumer > first + FARTHEST_WEAK_CURE)
        first = finding->consumer - FARTHEST_WEAK_CURE;
    for (uint32_t at = finding->consumer; at-- > first;) {
        const wls_profile *profile = &wls_kind_at(engine->plan, at)->profile;
        const wls_operation *operation = wls_operation_at(engine->function, at);
        if (cure->kind == WLS_CURE_S_NOP && (profile->classes & IS_S_NOP))
            finding->wait_note =
                wls_format(arena, "gives %s", amount(arena, WLS_WAIT_STATES, profile->wait_states));
        else if (profile->classes & IS_S_NOP)
            finding->wait_note = "s_nop does not help here";
        else if (cure->kind == WLS_CURE_WAIT && wls_has(operation, WLS_IS_WAIT) &&
                 operation->wait && (operation->wait->counters & cure->wait.counters))
            finding->wait_note = "does not wait for enough";
        else
            continue;
        finding->wait = at;
        return;
    }
}

static void describe_clause(const wls_engine *engine, wls_finding *finding)
{
    wls_arena *arena = engine->pass->keep;
    const wls_operation *consumer = wls_operation_at(engine->function, finding->consumer);
    const char *name = wls_mnemonic_name(consumer->mnemonic);
    if (finding->registers.count)
        finding->message =
            wls_format(arena, "with %s, a run of memory instructions both reads and writes %s",
                       name, wls_registers_name(arena, finding->registers));
    else if (wls_has(consumer, WLS_STORES))
        finding->message = wls_format(arena, "%s joins a run of loads", name);
    else
        finding->message = wls_format(arena, "%s joins a run that overwrites its sources", name);
    finding->consumer_note = "needs 1 wait state to end the run, and has none";
    finding->producer_note = "in the same run";
    finding->note = finding->severity == WLS_ERROR
                        ? "after a page fault, the hardware may run them all again"
                        : "with xnack on, the hardware may run them all again after a page fault; "
                          "add :xnack- to the target if it is off";
}

/* "v_add_f32 reads v1", "v_div_fmas_f32 comes", "s_setpc_b64 leaves the function" */
static const char *consumer_phrase(const wls_engine *engine, const wls_hit *hit, uint32_t consumer)
{
    wls_arena *arena = engine->pass->keep;
    const wls_rule_side *side = &engine->plan->rows[hit->row].row->consumer;
    const wls_operation *operation = wls_operation_at(engine->function, consumer);
    const char *name = name_of(arena, operation, hit->registers);
    if (hit->at_call || !side->slots)
        return wls_format(arena, "%s %s", name, hit->at_call ? "leaves the function" : "comes");
    return wls_format(arena, "%s %s %s", name,
                      reads(side, operation, hit->registers) ? "reads" : "overwrites",
                      wls_registers_name(arena, hit->registers));
}

/* "writes v1", or NULL if the row names no register. */
static const char *producer_deed(const wls_engine *engine, const wls_hit *hit)
{
    wls_arena *arena = engine->pass->keep;
    const wls_rule_side *side = &engine->plan->rows[hit->row].row->producer;
    const wls_operation *operation = wls_operation_at(engine->function, hit->producer);
    if (!hit->registers.count)
        return NULL;
    return wls_format(arena, "%s %s", reads(side, operation, hit->registers) ? "reads" : "writes",
                      wls_registers_name(arena, hit->registers));
}

static void describe_pair(const wls_engine *engine, const wls_hit *hit, wls_finding *finding)
{
    wls_arena *arena = engine->pass->keep;
    const wls_hazard_row *row = engine->plan->rows[hit->row].row;
    const char *consumer = consumer_phrase(engine, hit, finding->consumer);
    const char *deed = producer_deed(engine, hit);
    const char *producer =
        name_of(arena, wls_operation_at(engine->function, hit->producer), hit->registers);
    if (deed)
        producer = wls_format(arena, "%s %s", producer, deed);
    finding->producer_note = deed ? deed : "the hazard starts here";

    if (row->clock == WLS_NEVER) {
        finding->message = wls_format(arena, "%s after %s, and nothing in between makes that safe",
                                      consumer, producer);
        finding->consumer_note = "no distance is enough";
    } else if (finding->cure.kind == WLS_CURE_OPERAND) {
        finding->message =
            wls_format(arena, "%s after %s, and does not wait for it", consumer, producer);
        finding->consumer_note = wls_format(arena, "lets %s stay in flight, where %u may",
                                            amount(arena, WLS_VALUS, hit->need), hit->age);
    } else {
        unsigned present = hit->age - hit->assumed;
        finding->message = wls_format(arena, "%s too soon after %s (%u of %s)", consumer, producer,
                                      present, amount(arena, row->clock, hit->need));
        finding->consumer_note = wls_format(arena, "needs %s in between, and has %u",
                                            amount(arena, row->clock, hit->need), present);
        if (hit->assumed)
            finding->note = wls_format(arena, "curing the findings between the two gives %s more",
                                       amount(arena, row->clock, hit->assumed));
    }
}

void wls_describe_hit(const wls_engine *engine, const wls_hit *hit, wls_finding *finding)
{
    const wls_planned_row *planned = &engine->plan->rows[hit->row];
    const wls_hazard *hazard = planned->hazard;
    if (planned->row->own_code == WLS_OWN_CLAUSE) {
        describe_clause(engine, finding);
        return;
    }
    finding->note = planned->row->doubt ? planned->row->doubt : hazard->note;
    if (finding->rule != &hazard->rule)
        finding->note = wls_format(engine->pass->keep, "the code there could break the rule %s",
                                   hazard->rule.name);
    if (hazard->message) {
        finding->message = hazard->message;
    } else {
        describe_pair(engine, hit, finding);
        point_at_weak_cure(engine, hit, finding);
    }
    if (hit->stall)
        finding->note = hit->stall->note;
}

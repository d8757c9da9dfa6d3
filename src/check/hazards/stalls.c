/* Finds whether stalls keep two instructions as far apart as a rule's wait states would.
 *
 * A wait state is one issue slot of four clocks, and the rules count one for each instruction. Some
 * instructions take longer, or must wait for an earlier one. This walks back from a consumer along
 * every path that is shorter than the rule's need, and replays each from every producer on it.
 * Whatever is not certain to delay an instruction counts for nothing, a stall of the consumer
 * itself included. */
#include "check/hazards/engine.h"

enum {
    LONGEST_PATH = 32, /* instructions; more than any row needs wait states */
    STEP_BUDGET = 512, /* over all the paths to one consumer */

    /* One matrix instruction follows another only after its passes (AMD's matrix instruction
     * calculator). The rest was measured on these chips (LLVM pull request 233721; thread traces
     * in jhinpan/flydsl-kernel-profiling-lib). */
    HAS_MATRIX_QUEUE = WLS_GFX908 | WLS_GFX90A | WLS_GFX942 | WLS_GFX950,
    WAS_MEASURED = WLS_GFX942 | WLS_GFX950,
    SLOTS_PAST_PASSES = 2,
    TAKEN_BRANCH_SLOTS = 5,
    SCALAR_RESULT_SLOTS = 5,
};

static const wls_stall matrix_queue = {
    "enough time passes all the same, since each matrix instruction in between must wait for the "
    "one before it",
    true};
static const wls_stall beside_matrix = {
    "enough time passes all the same, since an instruction in between cannot issue while a matrix "
    "instruction runs",
    true};
static const wls_stall taken_branch = {
    "a taken branch lies on each short path, and takes about 5 wait states in hardware traces; "
    "that is enough, but AMD's guides do not promise it",
    false};
static const wls_stall scalar_result = {
    "a scalar instruction in between stalls for 5 wait states after a VALU's scalar result in "
    "hardware traces; that is enough, but AMD's guides do not promise it",
    false};

typedef struct path_step {
    uint32_t instruction;
    bool is_taken_branch;
} path_step;

typedef struct stall_search {
    const wls_engine *engine;
    unsigned row;
    unsigned longest_need;
    const wls_operation *consumer;
    path_step path[LONGEST_PATH]; /* backwards from the consumer */
    unsigned budget;
    const wls_stall *weakest; /* of those that the producers so far rely on */
} stall_search;

/* ---- Replaying one path ---- */

/* The first slots in which instructions of each kind can issue. */
typedef struct replay {
    const wls_target *target;
    bool only_certain;
    unsigned any, xdl, other_matrix, packed, vector, scalar;
    const wls_stall *stall; /* the last that delayed anything */
} replay;

static void hold_until(replay *slots, unsigned slot, const wls_stall *stall)
{
    if (slot <= slots->any || (slots->only_certain && !stall->is_certain))
        return;
    slots->any = slot;
    if (!slots->stall || slots->stall->is_certain)
        slots->stall = stall;
}

static void issue_matrix(replay *slots, const wls_operation *operation, bool is_xdl)
{
    unsigned *pipe = is_xdl ? &slots->xdl : &slots->other_matrix;
    hold_until(slots, *pipe, &matrix_queue);
    *pipe = slots->any + wls_matrix_passes(slots->target, operation);
    if (wls_target_in(slots->target, WAS_MEASURED))
        *(is_xdl ? &slots->packed : &slots->vector) = *pipe + SLOTS_PAST_PASSES;
}

static void issue(replay *slots, const wls_engine *engine, path_step step)
{
    const wls_operation *operation = wls_operation_at(engine->function, step.instruction);
    const wls_profile *profile = &wls_kind_at(engine->plan, step.instruction)->profile;
    bool was_measured = wls_target_in(slots->target, WAS_MEASURED);
    if (profile->classes & IS_MFMA) {
        issue_matrix(slots, operation, (profile->classes & IS_XDL) != 0);
    } else if (profile->classes & IS_VALU) {
        hold_until(slots, slots->vector, &beside_matrix);
        if (profile->classes & (IS_PACKED_F32 | IS_DOT))
            hold_until(slots, slots->packed, &beside_matrix);
        if (was_measured &&
            ((profile->classes & IS_READ_LANE) || wls_has(operation, WLS_IS_COMPARE)))
            slots->scalar = slots->any + SCALAR_RESULT_SLOTS;
    } else if (profile->effects & SALU_WORKS) {
        hold_until(slots, slots->scalar, &scalar_result);
    }
    unsigned issued = slots->any;
    slots->any += profile->wait_states;
    if (step.is_taken_branch && was_measured)
        hold_until(slots, issued + TAKEN_BRANCH_SLOTS, &taken_branch);
}

/* The stall that gives the producer at the far end of the path its need, or NULL. */
static const wls_stall *replay_path(const stall_search *search, unsigned length, unsigned need,
                                    bool only_certain)
{
    replay slots = {.target = &search->engine->function->target, .only_certain = only_certain};
    for (unsigned i = length; i-- > 0;)
        issue(&slots, search->engine, search->path[i]);
    return slots.any > need ? slots.stall : NULL;
}

/* ---- Finding the paths ---- */

static bool shares_registers(const stall_search *search, const wls_operation *producer)
{
    const wls_hazard_plan *plan = search->engine->plan;
    const wls_operation *consumer = search->consumer;
    wls_rows row = wls_row_bit(search->row);
    if (row & (plan->producers.any_registers | plan->consumers.any_registers))
        return true;
    for (unsigned i = 0; i < producer->operand_count; i++) {
        const wls_operand *made = &producer->operands[i];
        if (!wls_select_rows(&plan->producers, row, producer, made))
            continue;
        for (unsigned j = 0; j < consumer->operand_count; j++)
            if (wls_select_rows(&plan->consumers, row, consumer, &consumer->operands[j]) &&
                wls_registers_overlap(made->registers, consumer->operands[j].registers))
                return true;
    }
    return false;
}

/* False if the path ends in a producer that is too near, stalls and all. */
static bool is_far_enough(stall_search *search, unsigned length, unsigned wait_states)
{
    const wls_engine *engine = search->engine;
    uint32_t instruction = search->path[length - 1].instruction;
    const wls_kind *kind = wls_kind_at(engine->plan, instruction);
    unsigned need = engine->plan->rows[search->row].need[kind->profile.shape];
    if (!(kind->produces & wls_row_bit(search->row)) || wait_states >= need ||
        !shares_registers(search, wls_operation_at(engine->function, instruction)))
        return true;
    const wls_stall *stall = replay_path(search, length, need, true);
    if (!stall)
        stall = replay_path(search, length, need, false);
    if (!search->weakest || search->weakest->is_certain)
        search->weakest = stall;
    return stall != NULL;
}

/* Extends the path back from `end`, by way of `edge` if that is the block's end. */
static bool walk_back(stall_search *search, uint32_t block, uint32_t end, const wls_edge *edge,
                      unsigned length, unsigned wait_states)
{
    const wls_engine *engine = search->engine;
    const wls_cfg *cfg = engine->pass->cfg;
    bool jumps = edge && (edge->kind == WLS_EDGE_TAKEN || edge->kind == WLS_EDGE_JUMP);
    for (uint32_t at = end; at-- > cfg->blocks[block].first; jumps = false) {
        const wls_operation *operation = wls_operation_at(engine->function, at);
        if (search->budget-- == 0 || length == LONGEST_PATH ||
            wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP))
            return false;
        search->path[length++] = (path_step){at, jumps};
        if (!is_far_enough(search, length, wait_states))
            return false;
        wait_states += wls_worth(engine, at);
        if (wait_states >= search->longest_need)
            return true;
    }
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        const wls_edge *way_in = wls_incoming(cfg, block, i);
        if (!walk_back(search, way_in->from, cfg->blocks[way_in->from].end, way_in, length,
                       wait_states))
            return false;
    }
    return true;
}

const wls_stall *wls_find_stall(const wls_engine *engine, unsigned row, uint32_t consumer)
{
    const wls_planned_row *planned = &engine->plan->rows[row];
    if (!wls_target_in(&engine->function->target, HAS_MATRIX_QUEUE) ||
        planned->row->clock != WLS_WAIT_STATES || planned->row->own_code)
        return NULL;
    stall_search search = {.engine = engine,
                           .row = row,
                           .consumer = wls_operation_at(engine->function, consumer),
                           .budget = STEP_BUDGET};
    for (unsigned shape = 0; shape < WLS_SHAPE_COUNT; shape++)
        search.longest_need = WLS_MAX(search.longest_need, planned->need[shape]);
    return walk_back(&search, engine->block, consumer, NULL, 0, 0) ? search.weakest : NULL;
}

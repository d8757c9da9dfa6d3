#include "compare/memory.h"

#include "compare/pointers.h"

enum {
    MOST_EARLIER_LOADS = 8,      /* that a load is compared with */
    MOST_SEGMENTS_CROSSED = 512, /* by a load */
};

typedef struct access {
    uint32_t instruction, segment;
    uint8_t version;
    bool is_matched;
    wls_behaviour behaviour;
    wls_place_in_memory place;
    const wls_place_in_memory *in_lds; /* that, or the other end of a transfer; or NULL */
    wls_application *identity, *outcome;
    uint32_t position;      /* how many of its version's actions come before it in the segment */
    struct access *earlier; /* with the same identity */
} access;

typedef struct segment_history {
    WLS_LIST(access *) actions[WLS_VERSIONS];
    /* The old version's actions before `matched_up_to` have all been matched, and none from
     * `unmatched_from` on. */
    uint32_t matched_up_to, unmatched_from;
    uint32_t visit; /* of the last search that came here */
} segment_history;

typedef struct wls_memory_history {
    segment_history *segments;
    WLS_LIST(access *) risky_loads;        /* of the new version */
    WLS_LIST(wls_application *) unwritten; /* arguments that are taken to be */
    WLS_LIST(uint32_t) pending;            /* a search's segments */
    uint32_t visit;
    /* Of the current segment: the new version's first action with no match, and one that crossed.
     */
    const access *unmatched;
    const wls_mismatch *crossing;
} wls_memory_history;

void wls_start_memory(wls_proof *proof)
{
    proof->memory = WLS_NEW(&proof->round, wls_memory_history);
    proof->memory->segments =
        WLS_NEW_ARRAY(&proof->round, segment_history, proof->pairing->graph.block_count);
}

static access *add_access(wls_proof *proof, const wls_instance *site, wls_behaviour behaviour,
                          wls_application *identity)
{
    access *made = WLS_NEW_RAW(&proof->round, access, 1);
    *made = (access){
        .instruction = site->instruction,
        .segment = proof->segment,
        .version = (uint8_t)site->version,
        .behaviour = behaviour,
        .identity = identity,
        .position = proof->memory->segments[proof->segment].actions[site->version].count,
        .earlier = identity->details,
    };
    if (wls_has(site->operation, WLS_LOADS | WLS_STORES) && !(behaviour.writes & WLS_SPACE_OUTSIDE))
        made->place = wls_locate_access(proof, site);
    if (made->place.space == WLS_SPACE_LDS)
        made->in_lds = &made->place;
    else if (made->place.space && wls_has(site->operation, WLS_IS_LDS_DMA))
        made->in_lds = WLS_COPY(&proof->round, wls_place_in_memory,
                                (wls_place_in_memory[]){wls_locate_transfer(proof, site)}, 1);
    identity->details = made;
    proof->executions[site->version][site->instruction].is_access = true;
    return made;
}

static wls_application *new_outcome(wls_proof *proof, wls_application *identity)
{
    uint32_t nth = identity->uses++;
    return WLS_APPLY(&proof->table, WLS_KEY_OCCURRENCE, identity->number, proof->segment, nth);
}

static void make_partners(wls_proof *proof, access *old, access *new)
{
    old->is_matched = new->is_matched = true;
    wls_visit *before = &proof->executions[WLS_ORIGINAL][old->instruction];
    wls_visit *after = &proof->executions[WLS_EDITED][new->instruction];
    before->has_partner = after->has_partner = true;
    before->partner = new->instruction;
    after->partner = old->instruction;
}

static const wls_operation *operation_of(const wls_proof *proof, const access *made)
{
    return wls_operation_at(proof->functions[made->version], made->instruction);
}

/* Crossing */

static wls_application *argument_of(wls_proof *proof, const access *made)
{
    const wls_term *argument =
        wls_argument_behind(proof, made->place.pointer[0], made->place.pointer[1]);
    return argument ? WLS_APPLY(&proof->table, WLS_KEY_ARGUMENT, argument->id) : NULL;
}

/* A barrier matters to a load only if some wave writes what it reads. */
static wls_separation cross_barrier(wls_proof *proof, const access *load)
{
    wls_application *argument = proof->options->assume_no_alias ? argument_of(proof, load) : NULL;
    if (!argument || argument->is_written)
        return WLS_MAY_MEET;
    if (argument->uses++ == 0)
        WLS_PUSH(&proof->round, &proof->memory->unwritten, argument);
    wls_rely_on(proof, WLS_PREMISE_NO_ALIAS);
    return WLS_PROVED_APART;
}

bool wls_confirm_unwritten_data(wls_proof *proof)
{
    const wls_memory_history *memory = proof->memory;
    bool hold = true, any_may_be = proof->functions[0]->callable;
    for (uint32_t segment = 0;
         memory->unwritten.count && segment < proof->pairing->graph.block_count; segment++) {
        for (uint32_t i = 0; i < memory->segments[segment].actions[WLS_ORIGINAL].count; i++) {
            const access *action = memory->segments[segment].actions[WLS_ORIGINAL].items[i];
            if (!(action->behaviour.writes & WLS_SPACE_GLOBAL) ||
                !wls_has(operation_of(proof, action),
                         WLS_STORES | WLS_IS_CALL | WLS_IS_JUMP | WLS_IS_BRANCH))
                continue;
            wls_application *argument = argument_of(proof, action);
            any_may_be |= !argument;
            if (argument)
                argument->is_written = true;
        }
    }
    for (uint32_t i = 0; i < memory->unwritten.count; i++) {
        memory->unwritten.items[i]->is_written |= any_may_be;
        hold &= !memory->unwritten.items[i]->is_written;
    }
    return hold;
}

static wls_separation separation_of(wls_proof *proof, const access *a, const access *b)
{
    wls_behaviour x = a->behaviour, y = b->behaviour;
    unsigned shared = (x.writes & (y.reads | y.writes)) | (x.reads & y.writes);
    /* Two looks at one flag keep their order too. */
    if (x.is_action && y.is_action && a->identity == b->identity)
        shared |= x.reads;
    if (!shared)
        return WLS_PROVED_APART;
    if (!x.is_action && !(x.reads & WLS_SPACE_LDS) &&
        wls_has(operation_of(proof, b), WLS_IS_BARRIER))
        return cross_barrier(proof, a);
    if (!wls_spend(proof, 1) || ((x.writes | y.writes) & WLS_SPACE_OUTSIDE))
        return WLS_SURELY_MEET;
    if (shared == WLS_SPACE_LDS && a->in_lds && b->in_lds)
        return wls_separation_of(proof, a->in_lds, b->in_lds);
    /* The address of a transfer is that of its other end, and so a flat one may be. */
    bool is_addressed = (shared & a->place.space) && a->place.space == b->place.space &&
                        !((shared & WLS_SPACE_LDS) && a->place.space != WLS_SPACE_LDS &&
                          (wls_has(operation_of(proof, a), WLS_IS_LDS_DMA) ||
                           wls_has(operation_of(proof, b), WLS_IS_LDS_DMA)));
    return is_addressed ? wls_separation_of(proof, &a->place, &b->place) : WLS_MAY_MEET;
}

/* What keeps an access from moving. */
typedef struct obstacle {
    const access *action; /* NULL if it is not known which */
    wls_separation separation;
} obstacle;

static bool is_in_the_way(wls_proof *proof, const access *moved, const access *action,
                          obstacle *found)
{
    *found = (obstacle){action, separation_of(proof, moved, action)};
    return found->separation != WLS_PROVED_APART;
}

static bool has_obstacle_among(wls_proof *proof, const access *moved, uint32_t segment,
                               unsigned version, uint32_t from, uint32_t end, obstacle *found)
{
    const segment_history *history = &proof->memory->segments[segment];
    for (uint32_t i = WLS_MIN(end, history->actions[version].count); i-- > from;) {
        const access *action = history->actions[version].items[i];
        if (is_in_the_way(proof, moved, action, found) || !wls_spend(proof, 1))
            return true;
        if (action->behaviour.acquires && !proof->options->assume_no_fences) {
            found->separation = WLS_MAY_MEET;
            return true;
        }
        if (action->behaviour.acquires)
            wls_rely_on(proof, WLS_PREMISE_NO_FENCES);
    }
    return false;
}

/* Looks at the actions that only one of the two has behind it: the old version's access at that
 * position, and the new version's `moved`. */
static bool has_crossed_obstacle(wls_proof *proof, const access *moved, uint32_t position,
                                 const access *skipped, obstacle *found)
{
    const segment_history *history = &proof->memory->segments[proof->segment];
    uint32_t end = WLS_MAX(position, history->unmatched_from);
    for (uint32_t i = WLS_MIN(position, history->matched_up_to); i < end; i++) {
        const access *action = history->actions[WLS_ORIGINAL].items[i];
        wls_spend(proof, 1);
        if (action != skipped && action->is_matched != (i < position) &&
            is_in_the_way(proof, moved, action, found))
            return true;
    }
    return false;
}

static const char *name_action(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_BARRIER)         ? "barrier"
           : wls_has(operation, WLS_IS_ATOMIC)        ? "atomic"
           : wls_has(operation, WLS_IS_LDS_DMA)       ? "transfer"
           : wls_has(operation, WLS_STORES)           ? "store"
           : wls_has(operation, WLS_LOADS)            ? "load"
           : wls_has(operation, WLS_IS_MESSAGE)       ? "message"
           : wls_has(operation, WLS_IS_CALL)          ? "call"
           : wls_has(operation, WLS_IS_CACHE_CONTROL) ? "cache operation"
                                                      : "instruction";
}

static wls_mismatch describe_crossing(wls_proof *proof, const access *a, const access *b,
                                      obstacle found)
{
    const access *old = a->version == WLS_ORIGINAL ? a : b, *new = old == a ? b : a;
    wls_builder reason = {.arena = &proof->round};
    wls_appendf(&reason, "the %s at %s ", name_action(operation_of(proof, new)),
                wls_name_place(proof, WLS_EDITED, new->instruction));
    if (!found.action) {
        wls_appendf(&reason, "has moved across other blocks, where what it reads may change");
    } else {
        const wls_visit *crossed =
            &proof->executions[found.action->version][found.action->instruction];
        bool is_known = found.action->version == WLS_ORIGINAL && crossed->has_partner;
        wls_appendf(&reason, "has moved across the %s at %s",
                    name_action(operation_of(proof, found.action)),
                    is_known
                        ? wls_name_place(proof, WLS_EDITED, crossed->partner)
                        : wls_name_place(proof, found.action->version, found.action->instruction));
        bool are_global = new->place.pointer[0] && found.action->place.pointer[0];
        if (found.separation == WLS_MAY_MEET &&
            wls_has(operation_of(proof, found.action), WLS_IS_BARRIER))
            wls_appendf(&reason, ", and another wave may write what it reads%s",
                        proof->options->assume_no_alias
                            ? ""
                            : "; if nothing is stored through its pointer argument or one that "
                              "overlaps it, say so (--assume-no-alias)");
        else if (found.separation == WLS_MAY_MEET &&
                 !(found.action->behaviour.writes & new->behaviour.reads) && !new->behaviour.writes)
            wls_appendf(&reason, ", which may read a flag that says when the data is ready");
        else if (found.separation == WLS_MAY_MEET)
            wls_appendf(
                &reason, ", and the two may touch the same bytes%s",
                are_global && !proof->options->assume_no_alias
                    ? "; if they go through different pointer arguments that never overlap, "
                      "say so (--assume-no-alias)"
                    : "");
        else if (!(found.action->behaviour.writes & WLS_SPACE_OUTSIDE) && new->place.low)
            wls_appendf(&reason, ", which has the same address");
    }
    return (wls_mismatch){
        .verdict = found.separation == WLS_SURELY_MEET ? WLS_VERDICT_DIFFERS : WLS_VERDICT_UNPROVED,
        {.at = {old->instruction, new->instruction}, .reason = wls_built(&reason)}};
}

/* Actions */

/* The old version's first action with that identity in this segment that is still unmatched. */
static access *find_unmatched(wls_proof *proof, const access *made)
{
    access *first = NULL;
    for (access *other = made->earlier;
         other && other->segment == made->segment && wls_spend(proof, 1); other = other->earlier) {
        if (other->version == WLS_ORIGINAL && other->is_matched)
            break;
        first = other->version == WLS_ORIGINAL ? other : first;
    }
    return first;
}

wls_application *wls_perform_action(wls_proof *proof, const wls_instance *site,
                                    wls_behaviour behaviour, wls_application *identity)
{
    segment_history *history = &proof->memory->segments[proof->segment];
    access *made = add_access(proof, site, behaviour, identity);
    WLS_PUSH(&proof->round, &history->actions[site->version], made);
    access *old = site->version == WLS_EDITED ? find_unmatched(proof, made) : NULL;
    if (!old) {
        if (site->version == WLS_EDITED && !proof->memory->unmatched)
            proof->memory->unmatched = made;
        return made->outcome = new_outcome(proof, identity);
    }
    identity->details = made->earlier; /* so that the next search does not pass over it */
    obstacle found;
    if (!proof->memory->unmatched && !proof->mismatch &&
        has_crossed_obstacle(proof, made, old->position, old, &found))
        proof->memory->crossing =
            WLS_COPY(&proof->round, wls_mismatch,
                     (wls_mismatch[]){describe_crossing(proof, old, made, found)}, 1);
    make_partners(proof, old, made);
    history->unmatched_from = WLS_MAX(history->unmatched_from, old->position + 1);
    while (history->matched_up_to < history->unmatched_from &&
           history->actions[WLS_ORIGINAL].items[history->matched_up_to]->is_matched)
        history->matched_up_to++;
    return made->outcome = old->outcome;
}

/* The old action that an unmatched one most likely stands for, or NULL. */
static const access *find_counterpart(const wls_proof *proof, const access *new)
{
    const segment_history *history = &proof->memory->segments[proof->segment];
    const access *first = NULL;
    for (uint32_t i = history->matched_up_to; i < history->actions[WLS_ORIGINAL].count; i++) {
        const access *old = history->actions[WLS_ORIGINAL].items[i];
        if (old->is_matched)
            continue;
        if (!new || operation_of(proof, old)->mnemonic == operation_of(proof, new)->mnemonic)
            return old;
        first = first ? first : old;
    }
    return first;
}

static bool has_as_many(const wls_proof *proof, const wls_operation *operation)
{
    uint32_t counts[WLS_VERSIONS] = {0};
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        for (uint32_t i = 0; i < proof->functions[version]->instruction_count; i++)
            counts[version] +=
                wls_operation_at(proof->functions[version], i)->mnemonic == operation->mnemonic;
    return counts[0] == counts[1];
}

void wls_match_actions(wls_proof *proof)
{
    const access *new = proof->memory->unmatched, *old = find_counterpart(proof, new);
    const wls_mismatch *crossing = proof->memory->crossing;
    proof->memory->unmatched = NULL;
    proof->memory->crossing = NULL;
    /* An action that is missing or has changed also seems to have been crossed. */
    if (!new && !old && crossing)
        wls_note_mismatch(proof, *crossing);
    if ((!new && !old) || proof->mismatch)
        return;
    const access *either = new ? new : old;
    const wls_operation *operation = operation_of(proof, either);
    const char *what = name_action(operation),
               *where = wls_name_place(proof, either->version, either->instruction);
    bool is_arm = proof->pairing->graph.blocks[proof->segment].incoming_count == 1;
    if ((!old || !new) && !is_arm && has_as_many(proof, operation)) {
        wls_mismatch moved = {.verdict = WLS_VERDICT_UNPROVED, {.at = {WLS_NONE, WLS_NONE}}};
        moved.difference.at[either->version] = either->instruction;
        moved.difference.reason = wls_format(
            &proof->round,
            "the %s at %s has moved to another block, and may run under other conditions", what,
            where);
        wls_note_mismatch(proof, moved);
        return;
    }
    bool leaves = old && new && wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP | WLS_IS_BRANCH);
    const char *reason =
        !old     ? wls_format(&proof->round, "the %s at %s is new, or runs under other conditions",
                              what, where)
        : !new   ? wls_format(&proof->round, "the %s at %s is gone, or runs under other conditions",
                              what, where)
        : leaves ? wls_format(&proof->round,
                              "the code that %s goes to may read a register that differs", where)
                 : wls_format(&proof->round, "so the %s at %s is not the same", what, where);
    wls_note_mismatch(proof, (wls_mismatch){leaves ? WLS_VERDICT_UNPROVED : WLS_VERDICT_DIFFERS,
                                            {.at = {old ? old->instruction : WLS_NONE,
                                                    new ? new->instruction : WLS_NONE},
                                             .reason = reason},
                                            .has_cause = old && new});
}

/* Loads */

/* A term names another value in each window, so what one has done says nothing of the next. */
static bool dominates(wls_proof *proof, uint32_t above, uint32_t segment)
{
    if (proof->guess->is_local)
        return above == segment;
    const wls_pairing *pairing = proof->pairing;
    for (unsigned steps = 0; steps < MOST_SEGMENTS_CROSSED &&
                             wls_rank_of(pairing, segment) > wls_rank_of(pairing, above);
         steps++)
        segment = pairing->segments[segment].dominator;
    return segment == above;
}

static void start_search(wls_proof *proof, uint32_t stop)
{
    proof->memory->pending.count = 0;
    proof->memory->segments[stop].visit = ++proof->memory->visit;
}

static void visit(wls_proof *proof, uint32_t segment)
{
    wls_memory_history *memory = proof->memory;
    if (memory->segments[segment].visit != memory->visit)
        WLS_PUSH(&proof->round, &memory->pending, segment);
    memory->segments[segment].visit = memory->visit;
}

static void visit_predecessors(wls_proof *proof, uint32_t segment)
{
    const wls_cfg *graph = &proof->pairing->graph;
    for (uint32_t i = 0; i < graph->blocks[segment].incoming_count; i++)
        visit(proof, wls_incoming(graph, segment, i)->from);
}

/* For a segment of a loop that has yet to run, whose addresses are not known. If vector values can
 * steer it, it may be waiting for another wave to change what a vector load reads. */
static bool may_see_change(wls_proof *proof, const access *load, uint32_t segment)
{
    bool is_vector = !wls_has(operation_of(proof, load), WLS_IS_SMEM);
    const wls_function *function = proof->functions[load->version];
    const wls_segment_code *code = &proof->pairing->segments[segment].code[load->version];
    wls_spend(proof, code->count / 8);
    for (uint32_t i = 0; i < code->count; i++) {
        const wls_operation *operation = wls_operation_at(function, code->instructions[i]);
        bool steers =
            wls_has(operation, WLS_IS_VALU) &&
            (wls_has(operation, WLS_IS_COMPARE) ||
             (operation->operand_count && wls_is_scalar(operation->operands[0].registers.first)));
        wls_behaviour does = wls_behaviour_of(function, code->instructions[i]);
        if ((is_vector && steers) || does.acquires || (does.writes & load->behaviour.reads))
            return true;
    }
    return false;
}

static bool heads_loop(const wls_pairing *pairing, uint32_t segment)
{
    for (uint32_t i = 0; i < pairing->graph.blocks[segment].incoming_count; i++)
        if (wls_closes_loop(pairing, wls_incoming(&pairing->graph, segment, i)))
            return true;
    return false;
}

static bool has_obstacle_between(wls_proof *proof, const access *earlier, const access *load,
                                 obstacle *found)
{
    if (has_obstacle_among(proof, load, load->segment, load->version, 0, WLS_NONE, found) ||
        has_obstacle_among(proof, load, earlier->segment, earlier->version, earlier->position,
                           WLS_NONE, found))
        return true;
    start_search(proof, earlier->segment);
    visit_predecessors(proof, load->segment);
    bool has_loop = heads_loop(proof->pairing, load->segment);
    for (uint32_t i = 0; i < proof->memory->pending.count; i++) {
        uint32_t segment = proof->memory->pending.items[i];
        *found = (obstacle){NULL, WLS_MAY_MEET};
        if (i == MOST_SEGMENTS_CROSSED || !wls_spend(proof, 1))
            return true;
        has_loop |= segment == load->segment || heads_loop(proof->pairing, segment);
        if (wls_rank_of(proof->pairing, segment) >= wls_rank_of(proof->pairing, load->segment)
                ? may_see_change(proof, load, segment)
                : has_obstacle_among(proof, load, segment, load->version, 0, WLS_NONE, found))
            return true;
        visit_predecessors(proof, segment);
    }
    *found = (obstacle){NULL, WLS_MAY_MEET};
    for (uint32_t i = 0; has_loop && i < proof->memory->pending.count; i++)
        if (may_see_change(proof, load, proof->memory->pending.items[i]))
            return true;
    return false;
}

static bool has_obstacle(wls_proof *proof, const access *earlier, const access *load,
                         obstacle *found)
{
    if (earlier->segment != load->segment)
        return has_obstacle_between(proof, earlier, load, found);
    if (earlier->version != load->version)
        return has_crossed_obstacle(proof, load, earlier->position, NULL, found);
    return has_obstacle_among(proof, load, load->segment, load->version, earlier->position,
                              WLS_NONE, found);
}

static bool gives_the_same(wls_proof *proof, const access *earlier, access *load)
{
    obstacle found;
    if (!dominates(proof, earlier->segment, load->segment))
        return false;
    if (!has_obstacle(proof, earlier, load, &found)) {
        load->outcome = earlier->outcome;
        if (earlier->segment != load->segment && earlier->version != load->version)
            wls_rely_on(proof, WLS_PREMISE_PLAIN_ACCESSES);
        return true;
    }
    wls_visit *execution = &proof->executions[load->version][load->instruction];
    if (earlier->version != load->version && !earlier->is_matched && !execution->crossing)
        execution->crossing =
            WLS_COPY(&proof->round, wls_mismatch,
                     (wls_mismatch[]){describe_crossing(proof, earlier, load, found)}, 1);
    return false;
}

wls_application *wls_perform_load(wls_proof *proof, const wls_instance *site,
                                  wls_behaviour behaviour, wls_application *identity)
{
    access *load = add_access(proof, site, behaviour, identity);
    /* Where nothing has moved, the next unmatched load of the old version is the one. */
    access *old = site->version == WLS_EDITED ? find_unmatched(proof, load) : NULL;
    if (old && gives_the_same(proof, old, load)) {
        make_partners(proof, old, load);
        return load->outcome;
    }
    /* Out of range, LDS gives zeros. */
    if (site->version == WLS_EDITED && site->operation->encoding != WLS_DS)
        WLS_PUSH(&proof->round, &proof->memory->risky_loads, load);
    unsigned tries = 0;
    for (access *earlier = load->earlier; earlier && tries++ < MOST_EARLIER_LOADS;
         earlier = earlier->earlier) {
        if (!gives_the_same(proof, earlier, load))
            continue;
        if (earlier->version == WLS_ORIGINAL && load->version == WLS_EDITED &&
            earlier->segment == load->segment && !earlier->is_matched)
            make_partners(proof, earlier, load);
        return load->outcome;
    }
    return load->outcome = new_outcome(proof, identity);
}

/* Whether the old version has made the same load on every path to it, or will on every path from
 * it. */
static bool old_version_loads_too(wls_proof *proof, const access *load)
{
    const wls_cfg *graph = &proof->pairing->graph;
    start_search(proof, load->segment);
    for (const access *other = load->identity->details; other && wls_spend(proof, 1);
         other = other->earlier) {
        if (other->version == WLS_ORIGINAL && dominates(proof, other->segment, load->segment))
            return true;
        if (other->version == WLS_ORIGINAL)
            proof->memory->segments[other->segment].visit = proof->memory->visit;
    }
    WLS_PUSH(&proof->round, &proof->memory->pending, load->segment);
    for (uint32_t i = 0; i < proof->memory->pending.count; i++) {
        uint32_t segment = proof->memory->pending.items[i];
        if (proof->guess->is_local || graph->blocks[segment].edge_count == 0 ||
            !wls_spend(proof, 1))
            return false;
        for (uint32_t k = 0; k < graph->blocks[segment].edge_count; k++) {
            const wls_edge *edge = wls_outgoing(graph, segment, k);
            /* On its next trip round a loop, the address is another. */
            if (wls_rank_of(proof->pairing, edge->to) <= wls_rank_of(proof->pairing, load->segment))
                return false;
            visit(proof, edge->to);
        }
    }
    return true;
}

void wls_check_speculation(wls_proof *proof)
{
    for (uint32_t i = 0; i < proof->memory->risky_loads.count && !proof->mismatch; i++) {
        const access *load = proof->memory->risky_loads.items[i];
        if (old_version_loads_too(proof, load))
            continue;
        const wls_operand *base = wls_find_operand(operation_of(proof, load), WLS_ROLE_BASE);
        if (base && base->kind == WLS_OPERAND_REGISTERS && base->registers.count > 2) {
            wls_rely_on(proof, WLS_PREMISE_BUFFERS);
            continue;
        }
        const char *reason =
            wls_format(&proof->round,
                       "the load at %s runs where the old version made no such load, and may fault",
                       wls_name_place(proof, WLS_EDITED, load->instruction));
        wls_note_mismatch(proof,
                          (wls_mismatch){.verdict = WLS_VERDICT_UNPROVED,
                                         {.at = {WLS_NONE, load->instruction}, .reason = reason}});
    }
}

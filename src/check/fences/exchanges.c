/* A wave that loads from global memory what another wave of its group stores, with nothing to order
 * the two.
 *
 * The tests go from the cheapest to the dearest: the order of the two; addresses that are made of
 * the same arguments and ids; a path that no barrier cuts; and at last each lane's address. Of a
 * loop, only the first trip is looked at. */
#include "analysis/lanes.h"
#include "base/bits.h"
#include "base/hash.h"
#include "check/fences/memory_model.h"
#include "check/fences/parts.h"
#include "ir/launch.h"

#include <stdlib.h>

enum {
    MOST_ACCESSES = 32, /* stores, and loads, that are looked at in one function */
    MOST_PAIRS = 8,     /* whose lanes are followed */
    TERM_BUDGET = 128,
    MOST_LEAVES = 16,
    ADDRESS_PARTS = 3,
    PROBES_FOR_ACCESS = ADDRESS_PARTS + 2, /* and EXEC */
};

/* The registers whose sum, with the instruction's offset, is the low word of an address. */
static const wls_role address_roles[ADDRESS_PARTS] = {WLS_ROLE_ADDRESS, WLS_ROLE_BASE,
                                                      WLS_ROLE_OFFSET};

typedef struct access {
    wls_point point;
    const wls_operation *operation;
    uint16_t parts[ADDRESS_PARTS]; /* registers; WLS_REGISTER_COUNT where there is none */
    uint32_t offset;

    bool is_named; /* the rest has been worked out */
    bool steps;    /* the address changes from trip to trip */
    const wls_term *terms[ADDRESS_PARTS];
    uint64_t leaves; /* a hash of the unknowns in those; 0 if one differs by lane and is no id */
} access;

typedef struct exchange {
    wls_fence_check *check;
    access *store, *load;
    uint32_t barrier;  /* at which the store was in flight, or WLS_NONE if there is none */
    uint32_t waves[2]; /* of the store and of the load, where they meet */
} exchange;

/* False for an access that is coherent, or whose address is not a plain sum. */
static bool describe_access(const wls_function *function, wls_point point, access *described)
{
    const wls_operation *operation = wls_operation_at(function, point.instruction);
    *described = (access){point, operation, .offset = (uint32_t)operation->offset};
    for (unsigned i = 0; i < ADDRESS_PARTS; i++) {
        const wls_operand *part = wls_find_operand(operation, address_roles[i]);
        bool is_register = part && part->kind == WLS_OPERAND_REGISTERS;
        described->parts[i] = is_register ? part->registers.first : WLS_REGISTER_COUNT;
        if (part && part->kind == WLS_OPERAND_CONSTANT)
            described->offset += (uint32_t)part->value;
    }
    return operation->access_bytes && described->parts[0] != WLS_REGISTER_COUNT &&
           !(operation->modifiers & (WLS_MOD_IDXEN | WLS_MOD_UNKNOWN_OFFSET)) &&
           (wls_has(operation, WLS_STORES) || !wls_is_coherent(&function->target, operation));
}

/* ---- What an address is made of ---- */

typedef struct leaf_set {
    const wls_fence_check *check;
    bool steps;
    wls_registers private_buffer; /* the descriptor of scratch memory, at the entry */
    const wls_term *items[MOST_LEAVES];
    unsigned count, budget;
} leaf_set;

/* What a merge at the top of a loop holds on the first trip; NULL for any other merge. */
static const wls_term *first_value(const wls_fence_check *check, const wls_term *merge)
{
    const wls_edge *way_in = NULL;
    for (uint32_t i = 0; i < check->cfg->blocks[merge->form.block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(check->cfg, merge->form.block, i);
        if (wls_retreats(check->cfg, edge))
            continue;
        if (way_in)
            return NULL;
        way_in = edge;
    }
    return way_in ? wls_merge_operand(wls_fence_values(check), merge, way_in) : NULL;
}

static bool gather_leaves(leaf_set *leaves, const wls_term *term)
{
    if (leaves->budget-- == 0)
        return false;
    switch (term->form.kind) {
    case WLS_TERM_ANYTHING:
        return false;
    case WLS_TERM_RESULT:
        if (term->varies)
            return false;
        break;
    case WLS_TERM_MERGE:
        leaves->steps = true;
        term = first_value(leaves->check, term);
        return term && gather_leaves(leaves, term);
    case WLS_TERM_MASKED:
        return gather_leaves(leaves, term->form.operands[0]);
    case WLS_TERM_ENTRY:
    case WLS_TERM_ARGUMENT:
        break;
    default:
        for (unsigned i = 0; i < WLS_TERM_OPERANDS && term->form.operands[i]; i++)
            if (!gather_leaves(leaves, term->form.operands[i]))
                return false;
        return true;
    }
    if (term->form.kind == WLS_TERM_ENTRY &&
        wls_registers_hold(leaves->private_buffer, term->form.low))
        return false;
    bool is_new = !term->varies; /* work-item ids may come in on one side only */
    for (unsigned i = 0; i < leaves->count; i++)
        is_new &= leaves->items[i] != term;
    if (is_new && leaves->count < MOST_LEAVES)
        leaves->items[leaves->count++] = term;
    return true;
}

static uint64_t leaves_of(const wls_fence_check *check, access *named)
{
    if (named->is_named)
        return named->leaves;
    named->is_named = true;
    wls_entry_sgprs scratch = wls_entry_state_of(check->function).sgprs[WLS_ENTRY_SCRATCH_BUFFER];
    leaf_set leaves = {check, .private_buffer = {scratch.first, scratch.count},
                       .budget = TERM_BUDGET};
    for (unsigned i = 0; i < ADDRESS_PARTS; i++) {
        if (named->parts[i] == WLS_REGISTER_COUNT)
            continue;
        named->terms[i] = wls_value_at(wls_fence_values(check), named->point, named->parts[i]);
        if (!gather_leaves(&leaves, named->terms[i]))
            return 0;
    }
    named->steps = leaves.steps;
    for (unsigned i = 0; i < leaves.count; i++)
        named->leaves += wls_hash(&leaves.items[i]->id, sizeof leaves.items[i]->id);
    return named->leaves;
}

static bool share_loop(const wls_fence_check *check, uint32_t block, uint32_t other)
{
    const wls_loops *loops = wls_loops_of(wls_analyses_of(check->cfg));
    for (uint32_t loop = loops->innermost[block]; loop != WLS_NONE;
         loop = loops->loops[loop].parent)
        if (wls_loop_holds(loops, loop, other))
            return true;
    return false;
}

/* Most kernels load first and store last, and then no address need be worked out. */
static bool may_follow(const wls_cfg *cfg, wls_point store, wls_point load)
{
    return store.block == load.block ? store.instruction < load.instruction
                                     : cfg->blocks[store.block].rank < cfg->blocks[load.block].rank;
}

static bool may_meet(const wls_fence_check *check, access *store, access *load)
{
    if (!may_follow(check->cfg, store->point, load->point) || !leaves_of(check, store) ||
        leaves_of(check, store) != leaves_of(check, load))
        return false;
    /* Their first runs may be in different trips, with a barrier between. */
    if ((store->steps || load->steps) && share_loop(check, store->point.block, load->point.block))
        return false;
    bool each_lane_has_its_own = store->offset == load->offset && store->terms[0]->varies &&
                                 memcmp(store->terms, load->terms, sizeof store->terms) == 0;
    return !each_lane_has_its_own;
}

/* ---- The path between them ---- */

typedef struct way_on {
    uint32_t block, first;
    uint32_t failed_barrier; /* or WLS_NONE */
    bool has_arrived;        /* at a barrier that orders the store, and has yet to wait there */
} way_on;

typedef enum way_end {
    CUT,
    AT_LOAD,
    AT_BOTTOM,
} way_end;

static wls_status follow_way(const exchange *pair, way_on *way, way_end *end)
{
    const wls_function *function = pair->check->function;
    for (uint32_t at = way->first; at < pair->check->cfg->blocks[way->block].end; at++) {
        const wls_operation *operation = wls_operation_at(function, at);
        if (wls_arrives_at_barrier(operation)) {
            uint32_t in_flight = WLS_NONE;
            if (wls_group_spans_caches(function))
                WLS_TRY(wls_find_store_in_flight(pair->check, at, &in_flight));
            way->has_arrived = in_flight == WLS_NONE;
            way->failed_barrier = way->has_arrived ? WLS_NONE : at;
        }
        /* An atomic may be part of a barrier that the author built. */
        bool is_cut = (way->has_arrived && wls_waits_at_barrier(operation)) ||
                      wls_has(operation, WLS_IS_ATOMIC | WLS_IS_CALL);
        if (is_cut || at == pair->load->point.instruction) {
            *end = is_cut ? CUT : AT_LOAD;
            return WLS_OK;
        }
    }
    *end = AT_BOTTOM;
    return WLS_OK;
}

static wls_status find_unordered_path(exchange *pair, bool *found)
{
    const wls_cfg *cfg = pair->check->cfg;
    wls_arena *scratch = pair->check->pass->scratch;
    uint64_t *seen = wls_new_bits(scratch, (size_t)cfg->block_count * 2);
    WLS_LIST(way_on) ways = {0};
    wls_point start = pair->store->point;
    WLS_PUSH(scratch, &ways, (way_on){start.block, start.instruction + 1, WLS_NONE, false});
    for (*found = false; ways.count && !*found;) {
        way_on way = ways.items[--ways.count];
        way_end end;
        WLS_TRY(follow_way(pair, &way, &end));
        *found = end == AT_LOAD;
        pair->barrier = way.failed_barrier;
        for (uint32_t i = 0; end == AT_BOTTOM && i < cfg->blocks[way.block].edge_count; i++) {
            const wls_edge *edge = wls_outgoing(cfg, way.block, i);
            size_t bit = (size_t)edge->to * 2 + way.has_arrived;
            if (wls_retreats(cfg, edge) || wls_has_bit(seen, bit))
                continue;
            wls_set_bit(seen, bit);
            WLS_PUSH(scratch, &ways,
                     (way_on){edge->to, cfg->blocks[edge->to].first, way.failed_barrier,
                              way.has_arrived});
        }
    }
    return WLS_OK;
}

/* ---- Each lane's address ---- */

typedef struct lane_address {
    uint32_t address, wave;
} lane_address;

/* Those of one access. The unknown part of each must be the same throughout the group. */
typedef struct lane_addresses {
    WLS_LIST(lane_address) list;
    uint32_t symbols[ADDRESS_PARTS]; /* sorted, as it does not matter which part holds which */
} lane_addresses;

static void add_probes(const access *probed, wls_probe *probes)
{
    for (unsigned i = 0; i < PROBES_FOR_ACCESS; i++) {
        unsigned number = i < ADDRESS_PARTS ? probed->parts[i] : WLS_EXEC_LO + i - ADDRESS_PARTS;
        probes[i] =
            (wls_probe){.instruction = probed->point.instruction,
                        .number = number == WLS_REGISTER_COUNT ? WLS_EXEC_LO : (uint16_t)number,
                        .splits = probed->steps && i < ADDRESS_PARTS};
    }
}

static int compare_symbols(const void *left, const void *right)
{
    return WLS_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static bool add_addresses(const wls_lane_graph *graph, const access *probed, uint32_t waves,
                          const wls_lane_value *readings, lane_addresses *found)
{
    const wls_lane_values *values = graph->values;
    wls_lane_value parts[ADDRESS_PARTS] = {0};
    uint32_t symbols[ADDRESS_PARTS];
    for (unsigned i = 0; i < ADDRESS_PARTS; i++) {
        if (probed->parts[i] != WLS_REGISTER_COUNT)
            parts[i] = readings[i];
        symbols[i] = parts[i].base;
        if (parts[i].spread || (symbols[i] && !values->symbols.items[symbols[i]].is_group_uniform))
            return false;
    }
    qsort(symbols, ADDRESS_PARTS, sizeof *symbols, compare_symbols);
    if (found->list.count && memcmp(symbols, found->symbols, sizeof symbols) != 0)
        return false;
    memcpy(found->symbols, symbols, sizeof symbols);
    uint32_t scale =
        probed->operation->modifiers & WLS_MOD_SCALE_OFFSET ? probed->operation->access_bytes : 1;
    for (unsigned wave = 0; wave < values->waves; wave++) {
        uint64_t lanes = wls_lanes_of_mask(values, readings + ADDRESS_PARTS, wave).possible;
        for (lanes = waves >> wave & 1 ? lanes : 0; lanes; lanes &= lanes - 1) {
            unsigned item = wave * values->lanes + (unsigned)__builtin_ctzll(lanes);
            uint32_t address = probed->offset + wls_lane_number(values, parts[0], item) * scale +
                               wls_lane_number(values, parts[1], item) +
                               wls_lane_number(values, parts[2], item);
            WLS_PUSH(values->arena, &found->list, (lane_address){address, wave});
        }
    }
    return true;
}

/* `first_probe` is the first of the access's own. */
static bool find_addresses(const wls_lane_graph *graph, const access *probed, uint32_t first_probe,
                           lane_addresses *found)
{
    uint32_t waves_met = 0;
    for (uint32_t rank = 0; rank < graph->cfg.reachable_count; rank++) {
        const wls_lane_block *block = &graph->blocks[graph->cfg.order[rank]];
        uint32_t waves = probed->steps ? block->waves & ~waves_met : block->waves;
        if (block->original != probed->point.block || !waves)
            continue;
        waves_met |= waves;
        if (!add_addresses(graph, probed, waves,
                           block->readings + (first_probe - block->first_probe), found))
            return false;
    }
    return found->list.count > 0;
}

static int compare_addresses(const void *left, const void *right)
{
    const lane_address *a = left, *b = right;
    return WLS_ORDER(a->address, b->address);
}

/* The waves that store any of the bytes of one lane's load. `stored` is sorted. */
static uint32_t waves_storing(const exchange *pair, const lane_addresses *stored, uint32_t address)
{
    const lane_address *items = stored->list.items;
    uint32_t low = 0, high = stored->list.count, waves = 0;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if ((uint64_t)items[middle].address + pair->store->operation->access_bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t end = (uint64_t)address + pair->load->operation->access_bytes;
    for (; low < stored->list.count && items[low].address < end; low++)
        waves |= 1u << items[low].wave;
    return waves;
}

/* Bytes that a wave has stored itself are taken to be the same as those of the others. */
static bool crosses_waves(exchange *pair, const wls_workgroup *group)
{
    bool store_is_first = pair->store->point.instruction < pair->load->point.instruction;
    uint32_t store_probes = store_is_first ? 0 : PROBES_FOR_ACCESS;
    uint32_t load_probes = PROBES_FOR_ACCESS - store_probes;
    wls_probe probes[2 * PROBES_FOR_ACCESS];
    add_probes(pair->store, probes + store_probes);
    add_probes(pair->load, probes + load_probes);
    wls_lane_query query = {probes, WLS_COUNT_OF(probes),
                            .size = {group->size[0], group->size[1], group->size[2]}};
    wls_lane_graph graph;
    lane_addresses stored = {0}, loaded = {0};
    if (!wls_follow_lanes(wls_analyses_of(pair->check->cfg), &query, pair->check->pass->scratch,
                          &graph) ||
        !find_addresses(&graph, pair->store, store_probes, &stored) ||
        !find_addresses(&graph, pair->load, load_probes, &loaded) ||
        memcmp(stored.symbols, loaded.symbols, sizeof stored.symbols) != 0)
        return false;
    qsort(stored.list.items, stored.list.count, sizeof(lane_address), compare_addresses);
    for (uint32_t i = 0; i < loaded.list.count; i++) {
        lane_address load = loaded.list.items[i];
        uint32_t waves = waves_storing(pair, &stored, load.address);
        if (waves && !(waves >> load.wave & 1)) {
            pair->waves[0] = (uint32_t)__builtin_ctz(waves);
            pair->waves[1] = load.wave;
            return true;
        }
    }
    return false;
}

/* ---- Pairs ---- */

static void report(const exchange *pair)
{
    const wls_pass *pass = pair->check->pass;
    wls_finding *finding =
        wls_add_finding(pass, &wls_fence_rules[WLS_FENCE_UNORDERED_LOAD], WLS_WARNING,
                        pair->load->point.block, pair->load->point.instruction);
    finding->producer = pair->store->point.instruction;
    finding->producer_note = wls_format(pass->keep, "wave %u stores these bytes", pair->waves[0]);
    finding->consumer_note = wls_format(pass->keep, "wave %u loads them", pair->waves[1]);
    if (pair->barrier == WLS_NONE) {
        finding->message = "this loads what another wave stores, with no barrier between them";
        finding->help = wls_group_spans_caches(pair->check->function)
                            ? "put a wait for the store, and then a barrier, between the two"
                            : "put a barrier between the two";
        return;
    }
    finding->message = "this loads what another wave stores, which may be in flight at the barrier";
    finding->barrier = pair->barrier;
    finding->barrier_note = "does not wait for stores, and this group's waves may have two caches";
    finding->cure = (wls_cure){.kind = WLS_CURE_WAIT, .elsewhere = true, .place = pair->barrier};
    wls_wait_require(&finding->cure.wait, wls_store_counter(&pair->check->function->target), 0);
}

/* A compiler's default maximum says nothing of how many waves there are. */
static bool has_known_waves(const wls_function *function, const wls_workgroup *group)
{
    return group->workitems > function->target.wave_size &&
           (group->origin != WLS_SIZE_MAXIMUM ||
            (!group->maximum_is_default && wls_entry_state_of(function).workitem_ids == 1));
}

static wls_status check_pair(exchange *pair, unsigned *pairs_left, bool *is_reported)
{
    const wls_function *function = pair->check->function;
    bool is_unordered;
    (*pairs_left)--;
    WLS_TRY(find_unordered_path(pair, &is_unordered));
    if (!is_unordered)
        return WLS_OK;
    wls_workgroup group = wls_workgroup_of(function);
    if (!has_known_waves(function, &group)) {
        *pairs_left = 0;
        return WLS_OK;
    }
    *is_reported = crosses_waves(pair, &group);
    if (*is_reported)
        report(pair);
    return WLS_OK;
}

static unsigned describe_accesses(const wls_function *function, const wls_points *points,
                                  access *accesses)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < points->count && count < MOST_ACCESSES; i++)
        count += describe_access(function, points->items[i], &accesses[count]);
    return count;
}

wls_status wls_check_exchanges(wls_fence_check *check, const wls_points *stores,
                               const wls_points *loads)
{
    if (check->function->callable || !wls_entry_state_of(check->function).workitem_ids)
        return WLS_OK;
    access stored[MOST_ACCESSES], loaded[MOST_ACCESSES];
    unsigned store_count = describe_accesses(check->function, stores, stored);
    unsigned load_count = describe_accesses(check->function, loads, loaded);
    unsigned pairs_left = MOST_PAIRS;
    bool is_reported = false; /* one barrier mostly cures them all, so the first pair will do */
    for (unsigned i = 0; i < load_count; i++) {
        for (unsigned j = 0; j < store_count && pairs_left && !is_reported; j++) {
            exchange pair = {.check = check, .store = &stored[j], .load = &loaded[i]};
            if (may_meet(check, pair.store, pair.load))
                WLS_TRY(check_pair(&pair, &pairs_left, &is_reported));
        }
    }
    return WLS_OK;
}

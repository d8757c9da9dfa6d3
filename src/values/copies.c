/* Walks the graph from the entry with the facts of each path, and leaves out each edge whose
 * condition contradicts them. Terms name values and not registers, so only edges need work.
 *
 * A block has a bounded number of copies, a merge only weakens a copy's facts, and after a few
 * merges a fact that changes is dropped. So the walk ends. */
#include "values/copies.h"

#include "base/bits.h"
#include "values/loop_exits.h"

#include <stdlib.h>

enum {
    USUAL_RANGES = 64,
    MERGES_BEFORE_DROPPING = 4,
    FIRST_ITERATIONS = 1, /* that are told apart where a counter is not tested against constants */
};

typedef WLS_LIST(uint32_t) index_list;

/* The values that a term has been renewed with. */
typedef struct history {
    index_list first_ranges;
    uint32_t may_be_zero, may_be_one; /* bits */
} history;

typedef struct explorer {
    const wls_cfg *cfg;
    const wls_relevance *relevance;
    wls_copy_limits limits;
    wls_arena *arena;
    wls_copies *copies;
    index_list *of_block;
    wls_map *by_facts;        /* for each block */
    uint32_t *incoming_index; /* of each edge, among those into its target */
    uint64_t *due;            /* by rank: the blocks with a copy whose edges are out of date */
    WLS_LIST(const wls_range *) ranges;
    wls_map range_indices;
    history *histories;    /* by term */
    uint32_t *last_ranges; /* by term: the index that it last had, which saves most look-ups */
    wls_facts facts;
    WLS_LIST(wls_fact) arriving;
} explorer;

static wls_term *term_at(const explorer *walk, uint32_t id)
{
    return walk->relevance->conditions.terms.all.items[id];
}

static uint32_t range_index(explorer *walk, const wls_range *range)
{
    uint32_t index =
        wls_map_get(&walk->range_indices, (wls_text){(const char *)range, sizeof *range});
    if (index != WLS_NONE)
        return index;
    const wls_range *kept = WLS_COPY(walk->arena, wls_range, range, 1);
    WLS_PUSH(walk->arena, &walk->ranges, kept);
    return *wls_map_at(walk->arena, &walk->range_indices,
                       (wls_text){(const char *)kept, sizeof *kept}) = walk->ranges.count - 1;
}

static void add_arriving(explorer *walk, const wls_term *term, const wls_range *range)
{
    if (wls_ranges_equal(range, term->range))
        return;
    uint32_t *last = &walk->last_ranges[term->id];
    if (walk->ranges.count == 0 || !wls_ranges_equal(walk->ranges.items[*last], range))
        *last = range_index(walk, range);
    WLS_PUSH(walk->arena, &walk->arriving, (wls_fact){term->id, *last});
}

/* Loop counters */

static wls_bounds bounds_of(const explorer *walk, const wls_term *term)
{
    return term->form.kind == WLS_TERM_MERGE ? walk->relevance->bounds[term->form.low]
                                             : (wls_bounds){0};
}

static void round_out(wls_interval *rounded, wls_interval part, uint32_t bound)
{
    if (bound <= part.low)
        rounded->low = WLS_MAX(rounded->low, bound);
    else if (bound > part.high)
        rounded->high = WLS_MIN(rounded->high, bound - 1);
}

/* Keeps of a counter only what the tests of it can tell apart, and the low bits that its steps
 * leave alone. */
static wls_range widen(explorer *walk, const wls_term *term, const wls_range *range)
{
    wls_bounds bounds = bounds_of(walk, term);
    wls_range wider = {0};
    for (unsigned i = 0; i < range->count; i++) {
        wls_interval rounded = {0, UINT32_MAX};
        round_out(&rounded, range->parts[i], 1);
        round_out(&rounded, range->parts[i], WLS_SIGN_BIT);
        for (uint32_t k = 0; k < bounds.count; k++)
            round_out(&rounded, range->parts[i], bounds.items[k]);
        wider = wls_range_join(wider, wls_range_between(rounded.low, rounded.high));
    }
    walk->facts.work += bounds.count / 16;
    const history *past = &walk->histories[term->id];
    uint32_t varying = past->may_be_zero & past->may_be_one;
    uint32_t masks = term->use->masks | ((varying & -varying) - 1);
    wider = wls_range_meet(wider, wls_range_with_bits(range->zeros & masks, range->ones & masks));
    return wls_range_meet(wider, *term->range);
}

/* Whether renewing the term from `before`, again and again, can give ever new values. */
static bool can_count(const wls_term *term, const wls_term *before)
{
    uint32_t members[WLS_RANGE_PARTS];
    bool is_place = term->form.kind == WLS_TERM_MERGE && term->form.low >= WLS_SLOT_PLACES;
    return before->form.operands[0] && !term->form.is_wide && !is_place &&
           !wls_range_members(before->range, members, WLS_RANGE_PARTS);
}

static bool is_among_first_values(explorer *walk, const wls_term *term, const wls_range *range)
{
    index_list *seen = &walk->histories[term->id].first_ranges;
    for (uint32_t i = 0; i < seen->count; i++)
        if (wls_ranges_equal(walk->ranges.items[seen->items[i]], range))
            return true;
    bool has_known_trips = wls_range_is_constant(range) &&
                           (walk->limits.keeps_constants || bounds_of(walk, term).count);
    if (seen->count >= (has_known_trips ? walk->limits.iterations : FIRST_ITERATIONS))
        return false;
    WLS_PUSH(walk->arena, seen, range_index(walk, range));
    return true;
}

/* Edges */

static int compare_facts(const void *left, const void *right)
{
    return WLS_ORDER(((const wls_fact *)left)->term, ((const wls_fact *)right)->term);
}

static void load_facts(explorer *walk, const wls_copy *copy)
{
    wls_clear_facts(&walk->facts);
    for (uint32_t i = 0; i < copy->fact_count; i++) {
        wls_fact fact = copy->facts[i];
        wls_set_fact(&walk->facts, term_at(walk, fact.term), walk->ranges.items[fact.range]);
        walk->last_ranges[fact.term] = fact.range;
    }
    walk->facts.work += 1 + copy->fact_count / 4;
}

/* Sets `arriving` to the facts beyond the edge. False if it cannot be taken. */
static bool cross(explorer *walk, const wls_copy *copy, uint32_t edge)
{
    wls_facts *facts = &walk->facts;
    load_facts(walk, copy);
    wls_term *condition = walk->relevance->conditions.of_edge[edge];
    if (condition &&
        !(wls_assume(facts, condition, wls_range_of(1)) && wls_conclude_from_exits(facts)))
        return false;

    uint32_t block = walk->cfg->edges[edge].to;
    walk->arriving.count = 0;
    for (uint32_t i = 0; i < facts->subjects.count; i++) {
        const wls_term *term = facts->subjects.items[i];
        if (wls_is_live(term, block) &&
            term->birth < wls_birth_at_top(walk->cfg->blocks[block].rank))
            add_arriving(walk, term, wls_fact_of(term));
    }
    const wls_renewals *renewals = &walk->relevance->renewals[block];
    for (uint32_t i = 0; i < renewals->count; i++) {
        const wls_term *term = renewals->items[i].term;
        wls_term *before = renewals->items[i].before[walk->incoming_index[edge]];
        wls_range range = wls_range_meet(wls_evaluate_term(facts, before), *term->range);
        if (range.count == 0)
            return false;
        walk->histories[term->id].may_be_zero |= ~range.ones;
        walk->histories[term->id].may_be_one |= ~range.zeros;
        if (can_count(term, before) && !is_among_first_values(walk, term, &range))
            range = widen(walk, term, &range);
        add_arriving(walk, term, &range);
    }
    facts->work += renewals->count;
    if (walk->arriving.count > 1)
        qsort(walk->arriving.items, walk->arriving.count, sizeof(wls_fact), compare_facts);
    return true;
}

/* Copies */

static void make_due(explorer *walk, wls_copy *copy)
{
    copy->is_due = true;
    wls_set_bit(walk->due, walk->cfg->blocks[copy->block].rank);
}

/* The fact of the same term, found by moving `at` on through `arriving`; or NULL. */
static const wls_fact *find_arriving(const explorer *walk, uint32_t term, uint32_t *at)
{
    while (*at < walk->arriving.count && walk->arriving.items[*at].term < term)
        ++*at;
    return *at < walk->arriving.count && walk->arriving.items[*at].term == term
               ? &walk->arriving.items[*at]
               : NULL;
}

/* The copy that loses the least by taking in the arriving facts. */
static uint32_t nearest_copy(explorer *walk, const index_list *candidates)
{
    uint32_t nearest = WLS_NONE, least = UINT32_MAX;
    for (uint32_t i = 0; i < candidates->count; i++) {
        const wls_copy *copy = &walk->copies->items[candidates->items[i]];
        uint32_t loss = copy->fact_count + walk->arriving.count;
        for (uint32_t k = 0, at = 0; k < copy->fact_count; k++) {
            const wls_fact *other = find_arriving(walk, copy->facts[k].term, &at);
            if (other && other->range == copy->facts[k].range)
                loss -= 2;
        }
        walk->facts.work += 1 + copy->fact_count / 16;
        if (loss < least) {
            least = loss;
            nearest = candidates->items[i];
        }
    }
    return nearest;
}

static void merge_into(explorer *walk, wls_copy *copy)
{
    wls_fact *kept = WLS_NEW_RAW(walk->arena, wls_fact, copy->fact_count);
    uint32_t count = 0;
    for (uint32_t i = 0, at = 0; i < copy->fact_count; i++) {
        wls_fact fact = copy->facts[i];
        const wls_fact *other = find_arriving(walk, fact.term, &at);
        if (!other)
            continue;
        wls_range joined =
            wls_range_join(*walk->ranges.items[fact.range], *walk->ranges.items[other->range]);
        uint32_t range = range_index(walk, &joined);
        if (range == fact.range || copy->merges < MERGES_BEFORE_DROPPING)
            kept[count++] = (wls_fact){fact.term, range};
    }
    if (count == copy->fact_count &&
        (count == 0 || !memcmp(kept, copy->facts, count * sizeof *kept)))
        return;
    copy->facts = kept;
    copy->fact_count = count;
    copy->merges++;
    make_due(walk, copy);
}

static uint32_t add_copy(explorer *walk, uint32_t block, const wls_fact *facts)
{
    uint32_t index = walk->copies->count;
    wls_copy copy = {
        .block = block,
        .fact_count = walk->arriving.count,
        .facts = facts,
        .next = WLS_NEW_RAW(walk->arena, uint32_t, walk->cfg->blocks[block].edge_count),
    };
    make_due(walk, &copy);
    WLS_PUSH(walk->arena, walk->copies, copy);
    WLS_PUSH(walk->arena, &walk->of_block[block], index);
    return index;
}

/* The copy of the block that stands for the arriving facts; WLS_NONE if there is no room. */
static uint32_t arrive(explorer *walk, uint32_t block, bool is_merged)
{
    wls_text key = {walk->arriving.count ? (const char *)walk->arriving.items : "",
                    walk->arriving.count * sizeof(wls_fact)};
    uint32_t index = wls_map_get(&walk->by_facts[block], key);
    if (index == WLS_NONE) {
        const wls_fact *facts = wls_duplicate(walk->arena, key.data, key.size, 1);
        key.data = (const char *)facts;
        if (walk->of_block[block].count < walk->limits.per_block) {
            index = add_copy(walk, block, facts);
        } else if (walk->limits.may_merge) {
            index = nearest_copy(walk, &walk->of_block[block]);
            merge_into(walk, &walk->copies->items[index]);
            is_merged = true;
        } else {
            return WLS_NONE;
        }
        *wls_map_at(walk->arena, &walk->by_facts[block], key) = index;
    }
    wls_copy *copy = &walk->copies->items[index];
    if (is_merged && !copy->is_merged) {
        copy->is_merged = true;
        make_due(walk, copy);
    }
    return index;
}

/* A return has an edge for every caller, and this rules out most of them at a glance. */
static wls_range possible_places(explorer *walk, const wls_copy *copy)
{
    wls_term *place = walk->relevance->conditions.jumps_to[copy->block];
    if (!place)
        return wls_any_value;
    load_facts(walk, copy);
    return wls_evaluate_term(&walk->facts, place);
}

static bool follow_edges(explorer *walk, uint32_t index)
{
    walk->copies->items[index].is_due = false;
    wls_copy copy = walk->copies->items[index];
    const wls_block *block = &walk->cfg->blocks[copy.block];
    wls_range places = possible_places(walk, &copy);
    walk->facts.work += block->edge_count / 16;
    for (uint32_t i = 0; i < block->edge_count; i++) {
        uint32_t target = wls_outgoing(walk->cfg, copy.block, i)->to;
        copy.next[i] = WLS_NONE;
        if (!wls_range_holds(&places,
                             wls_place_of(walk->cfg->function, walk->cfg->blocks[target].first)) ||
            !cross(walk, &copy, block->first_edge + i))
            continue;
        copy.next[i] =
            arrive(walk, target, copy.is_merged && walk->relevance->keeps_facts[copy.block]);
        if (copy.next[i] == WLS_NONE)
            return false;
    }
    return walk->facts.work <= walk->limits.work;
}

bool wls_make_copies(const wls_cfg *cfg, const wls_relevance *relevance, wls_copy_limits limits,
                     wls_arena *arena, wls_copies *copies)
{
    const wls_terms *terms = &relevance->conditions.terms;
    *copies = (wls_copies){WLS_NEW_RAW(arena, wls_copy, cfg->block_count), 0, cfg->block_count};
    explorer walk = {
        .cfg = cfg,
        .relevance = relevance,
        .limits = limits,
        .arena = arena,
        .copies = copies,
        .of_block = WLS_NEW_ARRAY(arena, index_list, cfg->block_count),
        .by_facts = WLS_NEW_ARRAY(arena, wls_map, cfg->block_count),
        .incoming_index = WLS_NEW_ARRAY(arena, uint32_t, cfg->edge_count),
        .due = wls_new_bits(arena, cfg->reachable_count),
        .histories = WLS_NEW_ARRAY(arena, history, terms->all.count),
        .last_ranges = WLS_NEW_ARRAY(arena, uint32_t, terms->all.count),
        .ranges = {WLS_NEW_RAW(arena, const wls_range *, USUAL_RANGES), 0, USUAL_RANGES},
        .facts = {.arena = arena},
    };
    for (uint32_t block = 0; block < cfg->block_count; block++)
        for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++)
            walk.incoming_index[cfg->incoming[cfg->blocks[block].first_incoming + i]] = i;

    arrive(&walk, 0, false);
    /* The earliest block goes first, so that a loop settles before what follows it is copied. */
    for (uint32_t rank = 0; rank != WLS_NONE;) {
        uint32_t block = cfg->order[rank];
        wls_clear_bit(walk.due, rank);
        for (uint32_t i = 0; i < walk.of_block[block].count; i++) {
            uint32_t index = walk.of_block[block].items[i];
            if (copies->items[index].is_due && !follow_edges(&walk, index))
                return false;
        }
        for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++)
            rank = WLS_MIN(rank, cfg->blocks[wls_outgoing(cfg, block, i)->to].rank);
        rank = wls_next_bit(walk.due, cfg->reachable_count, rank);
    }
    return true;
}

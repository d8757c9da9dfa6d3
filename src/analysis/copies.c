/* Walks the graph from the entry with the facts of each path. A block has a bounded number of
 * copies, and a join only weakens a copy's facts. So the walk ends. */
#include "analysis/copies.h"

#include "base/bits.h"
#include "base/map.h"

#include <string.h>

typedef WLS_LIST(uint32_t) index_list;

typedef struct explorer {
    const wls_cfg *cfg;
    const wls_evaluator *evaluator;
    wls_copy_limits limits;
    wls_arena *arena;
    wls_copies *copies;
    index_list *of_block;
    wls_map *by_facts; /* for each block, leaving out the minor ones */
    uint64_t *due;     /* by rank: the blocks with a copy whose edges are out of date */
    wls_fact_list arriving, joined;
} explorer;

static int compare_facts(const void *left, const void *right)
{
    return WLS_ORDER(((const wls_fact *)left)->term, ((const wls_fact *)right)->term);
}

/* Most facts come in order from the copy before, which suits an insertion sort. */
static void sort_facts(const wls_fact_list *facts)
{
    enum {
        MOST_INSERTED = 64
    };
    if (facts->count > MOST_INSERTED) {
        WLS_SORT(facts, compare_facts);
        return;
    }
    for (uint32_t i = 1; i < facts->count; i++) {
        wls_fact fact = facts->items[i];
        uint32_t place = i;
        for (; place > 0 && facts->items[place - 1].term > fact.term; place--)
            facts->items[place] = facts->items[place - 1];
        facts->items[place] = fact;
    }
}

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

/* The facts that only one of the two has. The count stops once it reaches `enough`. */
static uint32_t count_lost(const explorer *walk, const wls_copy *copy, uint32_t enough)
{
    const wls_fact *kept = copy->facts, *kept_end = kept + copy->fact_count;
    const wls_fact *other = walk->arriving.items, *other_end = other + walk->arriving.count;
    uint32_t lost = 0;
    while (kept < kept_end && other < other_end && lost < enough) {
        uint32_t kept_term = kept->term, other_term = other->term;
        lost += kept_term != other_term ? 1 : 2u * (kept->value != other->value);
        kept += kept_term <= other_term;
        other += other_term <= kept_term;
    }
    return lost + (uint32_t)((kept_end - kept) + (other_end - other));
}

/* The copy that loses the least by taking in the arriving facts. */
static uint32_t nearest_copy(explorer *walk, const index_list *candidates)
{
    uint32_t nearest = WLS_NONE, least = UINT32_MAX;
    for (uint32_t i = 0; i < candidates->count; i++) {
        const wls_copy *copy = &walk->copies->items[candidates->items[i]];
        uint32_t loss = count_lost(walk, copy, least);
        *walk->evaluator->work += 1 + copy->fact_count / 16;
        if (loss < least) {
            least = loss;
            nearest = candidates->items[i];
        }
    }
    return nearest;
}

static void merge_into(explorer *walk, wls_copy *copy)
{
    wls_fact_list *kept = &walk->joined;
    bool has_changed = false;
    kept->count = 0;
    for (uint32_t i = 0, at = 0; i < copy->fact_count; i++) {
        wls_fact fact = copy->facts[i];
        const wls_fact *other = find_arriving(walk, fact.term, &at);
        uint32_t value = other ? other->value : WLS_NONE;
        if (other && value != fact.value)
            value = walk->evaluator->join(walk->evaluator->context, copy, fact, value);
        has_changed |= value != fact.value;
        if (value != WLS_NONE)
            WLS_PUSH(walk->arena, kept, (wls_fact){fact.term, value});
    }
    if (!has_changed)
        return;
    copy->facts = WLS_COPY(walk->arena, wls_fact, kept->items, kept->count);
    copy->fact_count = kept->count;
    copy->merges++;
    make_due(walk, copy);
}

static uint32_t add_copy(explorer *walk, uint32_t block)
{
    uint32_t index = walk->copies->count;
    wls_copy copy = {
        .block = block,
        .fact_count = walk->arriving.count,
        .facts = WLS_COPY(walk->arena, wls_fact, walk->arriving.items, walk->arriving.count),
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
    const wls_fact_list *arriving = &walk->arriving;
    sort_facts(arriving);
    uint32_t major_count = arriving->count;
    while (major_count && (arriving->items[major_count - 1].term & WLS_MINOR_FACT))
        major_count--;
    wls_text key = {major_count ? (const char *)arriving->items : "",
                    major_count * sizeof(wls_fact)};
    uint32_t *index = wls_map_add(walk->arena, &walk->by_facts[block], &key);
    if (*index == WLS_NONE && walk->of_block[block].count < walk->limits.per_block) {
        *index = add_copy(walk, block);
    } else if (*index == WLS_NONE) {
        if (!walk->limits.may_merge)
            return WLS_NONE;
        *index = nearest_copy(walk, &walk->of_block[block]);
        is_merged = true;
    }
    wls_copy *copy = &walk->copies->items[*index];
    merge_into(walk, copy);
    if (is_merged && !copy->is_merged) {
        copy->is_merged = true;
        make_due(walk, copy);
    }
    return *index;
}

static bool follow_edges(explorer *walk, uint32_t index)
{
    const wls_evaluator *evaluator = walk->evaluator;
    walk->copies->items[index].is_due = false;
    wls_copy copy = walk->copies->items[index];
    const wls_block *block = &walk->cfg->blocks[copy.block];
    bool passes_blur =
        copy.is_merged && (!evaluator->keeps_facts || evaluator->keeps_facts[copy.block]);
    evaluator->enter(evaluator->context, &copy);
    *evaluator->work += block->edge_count / 16;
    for (uint32_t i = 0; i < block->edge_count; i++) {
        copy.next[i] = WLS_NONE;
        walk->arriving.count = 0;
        if (!evaluator->cross(evaluator->context, &copy, block->first_edge + i, &walk->arriving))
            continue;
        copy.next[i] = arrive(walk, wls_outgoing(walk->cfg, copy.block, i)->to, passes_blur);
        if (copy.next[i] == WLS_NONE)
            return false;
    }
    return *evaluator->work <= walk->limits.work;
}

bool wls_make_copies(const wls_cfg *cfg, const wls_evaluator *evaluator, wls_copy_limits limits,
                     wls_arena *arena, wls_copies *copies)
{
    *copies = (wls_copies){WLS_NEW_RAW(arena, wls_copy, cfg->block_count), 0, cfg->block_count};
    explorer walk = {
        .cfg = cfg,
        .evaluator = evaluator,
        .limits = limits,
        .arena = arena,
        .copies = copies,
        .of_block = WLS_NEW_ARRAY(arena, index_list, cfg->block_count),
        .by_facts = WLS_NEW_ARRAY(arena, wls_map, cfg->block_count),
        .due = wls_new_bits(arena, cfg->reachable_count),
        .arriving = evaluator->at_entry,
    };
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

uint32_t wls_list_reachable_copies(const wls_cfg *cfg, const wls_copies *copies, wls_arena *arena,
                                   uint32_t **reachable)
{
    uint32_t *list = *reachable = WLS_NEW_ARRAY(arena, uint32_t, copies->count), count = 1;
    uint64_t *is_listed = wls_new_bits(arena, copies->count);
    wls_set_bit(is_listed, 0);
    for (uint32_t at = 0; at < count; at++) {
        const wls_copy *copy = &copies->items[list[at]];
        for (uint32_t i = 0; i < cfg->blocks[copy->block].edge_count; i++) {
            if (copy->next[i] == WLS_NONE || wls_has_bit(is_listed, copy->next[i]))
                continue;
            wls_set_bit(is_listed, copy->next[i]);
            list[count++] = copy->next[i];
        }
    }
    return count;
}

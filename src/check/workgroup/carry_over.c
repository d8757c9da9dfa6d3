#include "check/workgroup/carry_over.h"

/* An edge, in terms that hold in every graph of a function. */
typedef struct way {
    uint32_t from, to; /* the blocks' first instructions */
    wls_edge_kind kind;
} way;

typedef struct remembered {
    wls_finding finding;
    uint32_t block_start; /* of the consumer */
    const way *ways;
} remembered;

struct wls_lds_search {
    uint64_t basis;
    const remembered *items;
    uint32_t count;
};

static way way_of(const wls_cfg *cfg, const wls_edge *edge)
{
    return (way){cfg->blocks[edge->from].first, cfg->blocks[edge->to].first, edge->kind};
}

void wls_remember_search(const wls_pass *pass, uint32_t first, uint64_t basis)
{
    const wls_cfg *cfg = pass->cfg;
    uint32_t count = pass->findings->list.count - first;
    remembered *items = WLS_NEW_RAW(pass->keep, remembered, count);
    for (uint32_t i = 0; i < count; i++) {
        const wls_finding *finding = &pass->findings->list.items[first + i];
        way *ways = WLS_NEW_RAW(pass->keep, way, finding->path_length);
        for (uint32_t n = 0; n < finding->path_length; n++)
            ways[n] = way_of(cfg, &cfg->edges[finding->path[n]]);
        items[i] = (remembered){*finding, cfg->blocks[finding->consumer_block].first, ways};
    }
    struct wls_lds_search search = {basis, items, count};
    pass->findings->lds_search = WLS_COPY(pass->keep, struct wls_lds_search, &search, 1);
}

/* The block where the path ends if it starts in that one; WLS_NONE if the graph has no such path.
 */
static uint32_t walk(const wls_cfg *cfg, uint32_t block, const remembered *old, uint32_t *path)
{
    for (uint32_t n = 0; n < old->finding.path_length; n++) {
        const wls_block *span = &cfg->blocks[block];
        uint32_t edge = span->first_edge, end = edge + span->edge_count;
        for (; edge < end; edge++) {
            way here = way_of(cfg, &cfg->edges[edge]);
            if (memcmp(&here, &old->ways[n], sizeof here) == 0)
                break;
        }
        if (edge == end)
            return WLS_NONE;
        path[n] = edge;
        block = cfg->edges[edge].to;
    }
    return block;
}

static bool can_run(const wls_cfg *cfg, uint32_t instruction)
{
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++)
        if (instruction >= cfg->blocks[cfg->order[rank]].first &&
            instruction < cfg->blocks[cfg->order[rank]].end)
            return true;
    return false;
}

static bool place(const wls_pass *pass, const remembered *old, wls_finding *finding)
{
    const wls_cfg *cfg = pass->cfg;
    *finding = old->finding;
    uint32_t *path = WLS_NEW_RAW(pass->keep, uint32_t, finding->path_length);
    uint32_t start = finding->path_length ? old->ways[0].from : old->block_start;
    finding->path = path;
    finding->consumer_block = WLS_NONE;
    for (uint32_t rank = 0; rank < cfg->reachable_count && finding->consumer_block == WLS_NONE;
         rank++)
        if (cfg->blocks[cfg->order[rank]].first == start)
            finding->consumer_block = walk(cfg, cfg->order[rank], old, path);
    return finding->consumer_block != WLS_NONE &&
           (finding->producer == WLS_NONE || can_run(cfg, finding->producer));
}

bool wls_carry_search_over(const wls_pass *pass, uint64_t basis)
{
    enum {
        MOST_WORK = 1 << 24 /* past this, searching again is no dearer */
    };
    const struct wls_lds_search *search = pass->findings->lds_search;
    if (!search || (search->basis != basis && (search->basis || search->count)) ||
        (uint64_t)search->count * pass->cfg->block_count > MOST_WORK)
        return false;
    uint32_t first = pass->findings->list.count;
    for (uint32_t i = 0; i < search->count; i++) {
        wls_finding finding;
        if (!place(pass, &search->items[i], &finding)) {
            pass->findings->list.count = first;
            return false;
        }
        WLS_PUSH(pass->keep, &pass->findings->list, finding);
    }
    return true;
}

void wls_carry_what_stands(const wls_pass *pass, const struct wls_lds_search *search)
{
    wls_finding finding;
    for (uint32_t i = 0; i < search->count; i++)
        if (place(pass, &search->items[i], &finding))
            WLS_PUSH(pass->keep, &pass->findings->list, finding);
}

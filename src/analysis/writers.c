#include "analysis/writers.h"

#include "analysis/effects.h"
#include "isa/register_set.h"

enum {
    MOST_CLIMBED = 32, /* blocks of the dominator tree at a time, so that no graph is quadratic */
};

typedef struct register_write {
    uint32_t instruction;
    wls_registers registers;
} register_write;

typedef WLS_LIST(register_write) write_list;

/* A block's dominator by forward edges, and what may be written from its top to the block's. */
typedef struct shortcut {
    uint32_t dominator;
    uint32_t counted_for; /* the last block whose `written` took this in, plus 1 */
    wls_register_set written;
} shortcut;

struct wls_writers {
    uint32_t starts[WLS_REGISTER_COUNT + 2]; /* of each register's run in `instructions` */
    uint32_t *instructions;
    /* Calls and indexed writes reach hundreds of registers, so they are listed once: the scalar
     * ones, and the vector ones. */
    write_list inexact[2];
    wls_register_set written;
    wls_register_set *written_in_loop;
    shortcut *shortcuts;
};

static void list_writes(wls_analyses *analyses, wls_writers *writers, write_list *exact)
{
    for (uint32_t at = 0; at < analyses->function->instruction_count; at++) {
        wls_effect_list effects;
        wls_effects_at(analyses, at, &effects);
        WLS_EACH_EFFECT (effect, &effects, WLS_MAY_WRITE) {
            write_list *list = effect->how & WLS_INEXACT
                                   ? &writers->inexact[wls_is_vector(effect->registers.first)]
                                   : exact;
            WLS_PUSH(analyses->arena, list, (register_write){at, effect->registers});
        }
    }
}

/* A counting sort, which keeps each register's writers in order. */
static void sort_by_register(wls_arena *arena, wls_writers *writers, const write_list *exact)
{
    uint32_t *starts = writers->starts;
    for (const register_write *w = exact->items; w < exact->items + exact->count; w++)
        for (unsigned i = 0; i < w->registers.count; i++)
            starts[w->registers.first + i + 2]++;
    for (unsigned number = 0; number < WLS_REGISTER_COUNT; number++) {
        if (starts[number + 2])
            wls_set_bit(writers->written.words, number);
        starts[number + 2] += starts[number + 1];
    }
    writers->instructions = WLS_NEW_RAW(arena, uint32_t, starts[WLS_REGISTER_COUNT + 1]);
    for (const register_write *w = exact->items; w < exact->items + exact->count; w++)
        for (unsigned i = 0; i < w->registers.count; i++)
            writers->instructions[starts[w->registers.first + i + 1]++] = w->instruction;
}

/* How many of the writes come before the instruction. */
static uint32_t count_before(const write_list *list, uint32_t instruction)
{
    uint32_t low = 0, high = list->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (list->items[middle].instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_writes(wls_register_set *set, const write_list *list, uint32_t first, uint32_t end)
{
    for (uint32_t i = count_before(list, first);
         i < list->count && list->items[i].instruction < end; i++)
        wls_add_registers(set, list->items[i].registers);
}

static const wls_register_set *find_block_writes(wls_analyses *analyses, const wls_writers *writers,
                                                 const write_list *exact)
{
    const wls_cfg *cfg = analyses->cfg;
    wls_register_set *sets = WLS_NEW_ARRAY(analyses->arena, wls_register_set, cfg->block_count);
    const write_list *lists[] = {exact, &writers->inexact[0], &writers->inexact[1]};
    for (uint32_t block = 0; block < cfg->block_count; block++)
        for (size_t i = 0; i < WLS_COUNT_OF(lists); i++)
            add_writes(&sets[block], lists[i], cfg->blocks[block].first, cfg->blocks[block].end);
    return sets;
}

static void find_loop_writes(wls_analyses *analyses, wls_writers *writers,
                             const wls_register_set *in_block)
{
    const wls_loops *loops = wls_loops_of(analyses);
    wls_register_set *sets = WLS_NEW_ARRAY(analyses->arena, wls_register_set, loops->count);
    for (uint32_t block = 0; block < analyses->cfg->block_count; block++)
        if (loops->innermost[block] != WLS_NONE)
            wls_unite_registers(&sets[loops->innermost[block]], &in_block[block]);
    for (uint32_t loop = loops->count; loop-- > 0;)
        if (loops->loops[loop].parent != WLS_NONE)
            wls_unite_registers(&sets[loops->loops[loop].parent], &sets[loop]);
    writers->written_in_loop = sets;
}

/* Raises the block's dominator to one that `from` has too. False if that is a long way up. */
static bool add_way_in(const wls_cfg *cfg, shortcut *shortcuts, uint32_t block, uint32_t from)
{
    shortcut *own = &shortcuts[block];
    for (unsigned steps = 0; from != own->dominator && shortcuts[from].counted_for != block + 1;
         steps++) {
        if (steps == MOST_CLIMBED)
            return false;
        uint32_t *lower =
            cfg->blocks[from].rank > cfg->blocks[own->dominator].rank ? &from : &own->dominator;
        shortcut *passed = &shortcuts[*lower];
        wls_unite_registers(&own->written, &passed->written);
        passed->counted_for = block + 1;
        *lower = passed->dominator;
    }
    return true;
}

static bool find_shortcut(wls_analyses *analyses, wls_writers *writers, uint32_t block,
                          const wls_register_set *in_block)
{
    const wls_cfg *cfg = analyses->cfg;
    shortcut *own = &writers->shortcuts[block];
    own->dominator = WLS_NONE;
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, block, i);
        if (wls_retreats(cfg, edge)) {
            uint32_t loop = wls_reducible_loop_around(wls_loops_of(analyses), edge);
            if (loop == WLS_NONE)
                return false;
            wls_unite_registers(&own->written, &writers->written_in_loop[loop]);
            continue;
        }
        wls_unite_registers(&own->written, &in_block[edge->from]);
        own->dominator = own->dominator == WLS_NONE ? edge->from : own->dominator;
        if (!add_way_in(cfg, writers->shortcuts, block, edge->from))
            return false;
    }
    return own->dominator != WLS_NONE;
}

static void close_shortcut(shortcut *closed)
{
    closed->dominator = 0;
    memset(&closed->written, 0xff, sizeof closed->written);
}

static void find_shortcuts(wls_analyses *analyses, wls_writers *writers,
                           const wls_register_set *in_block)
{
    const wls_cfg *cfg = analyses->cfg;
    writers->shortcuts = WLS_NEW_ARRAY(analyses->arena, shortcut, cfg->block_count);
    for (uint32_t block = 0; block < cfg->block_count; block++)
        if (cfg->blocks[block].rank == WLS_NONE)
            close_shortcut(&writers->shortcuts[block]);
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++)
        if (!find_shortcut(analyses, writers, cfg->order[rank], in_block))
            close_shortcut(&writers->shortcuts[cfg->order[rank]]);
}

wls_writers *wls_find_writers(wls_analyses *analyses)
{
    wls_writers *writers = WLS_NEW(analyses->arena, wls_writers);
    uint32_t count = analyses->function->instruction_count, room = count + count / 2;
    write_list exact = {WLS_NEW_RAW(analyses->arena, register_write, room), 0, room};
    list_writes(analyses, writers, &exact);
    sort_by_register(analyses->arena, writers, &exact);
    for (size_t i = 0; i < WLS_COUNT_OF(writers->inexact); i++)
        add_writes(&writers->written, &writers->inexact[i], 0, count);
    const wls_register_set *in_block = find_block_writes(analyses, writers, &exact);
    find_loop_writes(analyses, writers, in_block);
    find_shortcuts(analyses, writers, in_block);
    return writers;
}

uint32_t wls_last_writer(const wls_writers *writers, unsigned number, uint32_t first, uint32_t end,
                         uint64_t *work)
{
    uint32_t start = writers->starts[number], low = start, high = writers->starts[number + 1];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (writers->instructions[middle] < end)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t last = WLS_NONE;
    if (low > start && writers->instructions[low - 1] >= first)
        first = last = writers->instructions[low - 1];
    const write_list *inexact = &writers->inexact[wls_is_vector(number)];
    for (uint32_t i = count_before(inexact, end);
         i > 0 && inexact->items[i - 1].instruction >= first; i--, ++*work)
        if (wls_registers_hold(inexact->items[i - 1].registers, number))
            return inexact->items[i - 1].instruction;
    return last;
}

uint32_t wls_earlier_block_alike(const wls_writers *writers, wls_registers registers,
                                 uint32_t block, uint32_t limit)
{
    if (!wls_has_any_register(&writers->written, registers))
        return 0;
    for (unsigned steps = 0; steps < MOST_CLIMBED && block != limit; steps++) {
        if (wls_has_any_register(&writers->shortcuts[block].written, registers))
            break;
        block = writers->shortcuts[block].dominator;
    }
    return block;
}

bool wls_is_written_in_loop(const wls_writers *writers, unsigned number, uint32_t loop)
{
    return wls_has_register(&writers->written_in_loop[loop], number);
}

/* Depths, heights and the critical path: the chains of dependencies along a trace.
 *
 * Going down, a state holds when each register is ready; going up, how long a chain hangs on each.
 * A block starts from its neighbour's state. States are paged and a block copies only the pages
 * that it writes, so all blocks together cost little more than one walk over the function.
 *
 * A wait consumes the operations that it proves done: on its counter, those of an ordered class
 * with at least as many younger ones as its count, and all others only if the count is 0. */
#include "timing/trace_internal.h"

enum {
    PAGE_SLOTS = 16,
    BIAS =
        1 << 21, /* above any figure of a model, so a biased time or advance is never 0 or less */
};

/* A register, or half of one; all zeros is empty. A read can take results from one unit sooner or
 * later than from others, so going down the slot has its producer's unit; going up, how much lower
 * the height is for a producer on that unit. */
typedef struct slot {
    uint32_t time;
    uint32_t biased_advance : 24, unit : 8;
} slot;

typedef struct page {
    const struct wls_chain_state *owner;
    slot slots[PAGE_SLOTS];
} page;

/* An operation in flight. `done` is the latest of its own and all older ones'. */
typedef struct flight {
    const struct flight *older;
    uint64_t done;
} flight;

/* Going down, `count` are in flight. Going up, waits will cover those that have `count` - 1 younger
 * ones or more; 0 if none will. */
typedef struct queue_state {
    const flight *youngest;
    uint32_t count;
} queue_state;

typedef struct wls_chain_state {
    page **pages;
    queue_state queues[];
} chain_state;

static uint32_t find_queue(const wls_traces *traces, const wls_raise *raise)
{
    for (uint32_t i = 0; i < traces->queue_count && raise->until_done; i++)
        if (traces->queues[i].counter == raise->counter && traces->queues[i].order == raise->order)
            return i;
    return WLS_NONE;
}

bool wls_note_chain_needs(wls_traces *traces, wls_stretch code)
{
    uint32_t queues = traces->queue_count;
    bool split = traces->splits_halves;
    for (uint32_t i = 0; i < code.count; i++) {
        const wls_timed *timed = wls_stretch_at(code, i);
        for (const wls_raise *raise = timed->raises; raise < timed->raises + timed->raise_count;
             raise++)
            if (raise->until_done && find_queue(traces, raise) == WLS_NONE &&
                traces->queue_count < WLS_MOST_TRACE_QUEUES)
                traces->queues[traces->queue_count++] =
                    (wls_trace_queue){raise->counter, raise->order};
        for (unsigned nth = 0; nth < timed->output_count; nth++)
            traces->splits_halves |= wls_outputs(code.program, timed)[nth].half != 0;
    }
    return queues != traces->queue_count || split != traces->splits_halves;
}

static size_t page_count(const wls_traces *traces)
{
    return ((size_t)WLS_REGISTER_COUNT << traces->splits_halves) / PAGE_SLOTS;
}

typedef struct slot_range {
    unsigned first, end;
} slot_range;

static slot_range slots_of(const wls_traces *traces, const wls_access *access)
{
    unsigned split = traces->splits_halves;
    slot_range range = {(unsigned)access->registers.first << split,
                        (unsigned)(access->registers.first + access->registers.count) << split};
    range.first += split && access->half == WLS_HIGH_HALF;
    range.end -= split && access->half == WLS_LOW_HALF;
    return range;
}

static chain_state *copy_state(const wls_traces *traces, const chain_state *from)
{
    size_t size = sizeof(chain_state) + traces->queue_count * sizeof(queue_state);
    chain_state *state =
        from ? wls_duplicate(traces->arena, from, 1, size) : wls_allocate(traces->arena, 1, size);
    state->pages = from ? WLS_COPY(traces->arena, page *, from->pages, page_count(traces))
                        : WLS_NEW_ARRAY(traces->arena, page *, page_count(traces));
    return state;
}

static inline slot read_slot(const chain_state *state, unsigned index)
{
    const page *held = state->pages[index / PAGE_SLOTS];
    return held ? held->slots[index % PAGE_SLOTS] : (slot){0};
}

static inline void write_slot(const wls_traces *traces, chain_state *state, unsigned index,
                              slot value)
{
    page **held = &state->pages[index / PAGE_SLOTS];
    if (!*held || (*held)->owner != state) {
        *held = *held ? WLS_COPY(traces->arena, page, *held, 1) : WLS_NEW(traces->arena, page);
        (*held)->owner = state;
    }
    (*held)->slots[index % PAGE_SLOTS] = value;
}

/* A time stops growing at 32 bits, and is then still a lower bound. */
static slot make_slot(int64_t time, unsigned unit, int64_t advance)
{
    return (slot){(uint32_t)WLS_MIN(time + BIAS, UINT32_MAX), (uint32_t)(advance + BIAS) & 0xffffff,
                  unit & 0xff};
}

static int64_t advance_of(slot held)
{
    return (int64_t)held.biased_advance - BIAS;
}

/* The slot's time between a producer on `unit` and the slot's readers. Far below 0 if it is empty.
 */
static int64_t time_for(slot held, unsigned unit, int64_t advance)
{
    return held.time ? (int64_t)held.time - BIAS - (held.unit == unit ? advance : 0) : INT32_MIN;
}

/* The count that a wait leaves in a queue, or WLS_NONE if it proves nothing there. */
static uint32_t count_left(const wls_wait *wait, wls_trace_queue queue)
{
    if (!wait || !wls_waits_for(wait, queue.counter))
        return WLS_NONE;
    uint32_t count = wait->count[queue.counter];
    return count == 0 || wls_is_ordered(queue.order) ? count : WLS_NONE;
}

/* When all but the `left` youngest are done; 0 if no more than that are in flight. */
static uint64_t drained_at(queue_state queue, uint32_t left)
{
    if (queue.count <= left)
        return 0;
    for (; left; left--)
        queue.youngest = queue.youngest->older;
    return queue.youngest->done;
}

static int64_t find_depth(const wls_traces *traces, chain_state *state, const wls_program *program,
                          const wls_timed *timed)
{
    int64_t depth = 0;
    const wls_access *inputs = wls_inputs(program, timed);
    for (const wls_access *input = inputs; input < inputs + timed->input_count; input++) {
        slot_range range = slots_of(traces, input);
        for (unsigned i = range.first; i < range.end && input->kind != WLS_INPUT_LATE_MERGE; i++) {
            int64_t ready =
                time_for(read_slot(state, i), input->advance.unit, input->advance.clocks);
            depth = WLS_MAX(depth, ready);
        }
    }
    for (uint32_t i = 0; i < traces->queue_count && timed->wait; i++) {
        uint32_t left = count_left(timed->wait, traces->queues[i]);
        int64_t drained = (int64_t)drained_at(state->queues[i], left);
        depth = WLS_MAX(depth, drained);
        state->queues[i].count = WLS_MIN(state->queues[i].count, left);
    }
    return depth;
}

static uint64_t step_down(const wls_traces *traces, chain_state *state, const wls_program *program,
                          const wls_timed *timed)
{
    int64_t depth = find_depth(traces, state, program, timed), done = depth + timed->cost.latency;
    for (unsigned nth = 0; nth < timed->output_count; nth++) {
        slot_range range = slots_of(traces, &wls_outputs(program, timed)[nth]);
        for (unsigned i = range.first; i < range.end; i++)
            write_slot(traces, state, i, make_slot(done, timed->cost.unit, 0));
    }
    for (unsigned nth = 0; nth < timed->raise_count; nth++) {
        uint32_t index = find_queue(traces, &timed->raises[nth]);
        if (index == WLS_NONE)
            continue;
        queue_state *queue = &state->queues[index];
        flight *raised = WLS_NEW_RAW(traces->arena, flight, 1);
        *raised = (flight){queue->youngest,
                           WLS_MAX((uint64_t)done, queue->count ? queue->youngest->done : 0)};
        *queue = (queue_state){raised, queue->count + 1};
    }
    return (uint64_t)depth;
}

static int64_t find_height(const wls_traces *traces, chain_state *state, const wls_program *program,
                           const wls_timed *timed)
{
    int64_t latency = timed->cost.latency, height = 0;
    for (unsigned nth = 0; nth < timed->output_count; nth++) {
        slot_range range = slots_of(traces, &wls_outputs(program, timed)[nth]);
        for (unsigned i = range.first; i < range.end; i++) {
            slot readers = read_slot(state, i);
            if (!readers.time)
                continue;
            height =
                WLS_MAX(height, time_for(readers, timed->cost.unit, advance_of(readers)) + latency);
            write_slot(traces, state, i, (slot){0});
        }
    }
    for (unsigned nth = 0; nth < timed->raise_count; nth++) {
        uint32_t index = find_queue(traces, &timed->raises[nth]);
        if (index != WLS_NONE && state->queues[index].count == 1)
            height = WLS_MAX(height, latency);
        else if (index != WLS_NONE && state->queues[index].count > 1)
            state->queues[index].count--;
    }
    return height;
}

static void add_reader(const wls_traces *traces, chain_state *state, const wls_access *input,
                       int64_t height)
{
    slot_range range = slots_of(traces, input);
    for (unsigned i = range.first; i < range.end && input->kind != WLS_INPUT_LATE_MERGE; i++) {
        slot old = read_slot(state, i);
        unsigned unit = input->advance.clocks ? input->advance.unit : old.unit;
        int64_t plain = WLS_MAX(height, time_for(old, old.unit, 0));
        int64_t from_unit =
            WLS_MAX(height - input->advance.clocks, time_for(old, unit, advance_of(old)));
        slot merged = make_slot(plain, unit, plain - from_unit);
        if (memcmp(&merged, &old, sizeof old) != 0)
            write_slot(traces, state, i, merged);
    }
}

static uint64_t step_up(const wls_traces *traces, chain_state *state, const wls_program *program,
                        const wls_timed *timed)
{
    int64_t height = find_height(traces, state, program, timed);
    for (unsigned nth = 0; nth < timed->input_count; nth++)
        add_reader(traces, state, &wls_inputs(program, timed)[nth], height);
    for (uint32_t i = 0; i < traces->queue_count && timed->wait; i++) {
        uint32_t left = count_left(timed->wait, traces->queues[i]);
        if (left != WLS_NONE && (state->queues[i].count == 0 || left < state->queues[i].count))
            state->queues[i].count = left + 1;
    }
    return (uint64_t)height;
}

/* A trace that ends by going round a loop hands the next trip what the loop carries. */
static void consume_carried(const wls_traces *traces, chain_state *state, uint32_t tail)
{
    for (uint32_t i = 0; i < traces->cfg->blocks[tail].edge_count; i++) {
        const wls_edge *edge = wls_outgoing(traces->cfg, tail, i);
        if (!wls_is_back_edge(&traces->loops, edge))
            continue;
        const uint64_t *carried =
            traces->carried + traces->loops.innermost[edge->to] * WLS_REGISTER_WORDS;
        for (uint32_t number = 0;
             (number = wls_next_bit(carried, WLS_REGISTER_COUNT, number)) != WLS_NONE; number++)
            add_reader(traces, state, &(wls_access){.registers = {(uint16_t)number, 1}}, 0);
    }
}

static void work_out_side(wls_traces *traces, uint32_t block, unsigned side)
{
    wls_stretch code = traces->blocks[block].code;
    wls_trace_side *half = &traces->blocks[block].sides[side];
    bool is_end = half->neighbour == WLS_NONE;
    chain_state *state =
        copy_state(traces, is_end ? NULL : traces->blocks[half->neighbour].sides[side].state);
    uint64_t *times = WLS_NEW_RAW(traces->arena, uint64_t, code.count);
    if (side == WLS_ABOVE) {
        for (uint32_t i = 0; i < code.count; i++)
            times[i] = step_down(traces, state, code.program, wls_stretch_at(code, i));
    } else {
        if (is_end)
            consume_carried(traces, state, block);
        for (uint32_t i = code.count; i-- > 0;)
            times[i] = step_up(traces, state, code.program, wls_stretch_at(code, i));
    }
    half->state = state;
    half->times = times;
    traces->sides_worked++;
}

const uint64_t *wls_instruction_times(wls_traces *traces, uint32_t block, unsigned side)
{
    uint32_t depth = 0;
    for (uint32_t at = block; at != WLS_NONE && !traces->blocks[at].sides[side].times;
         at = traces->blocks[at].sides[side].neighbour)
        traces->stack[depth++] = at;
    while (depth)
        work_out_side(traces, traces->stack[--depth], side);
    return traces->blocks[block].sides[side].times;
}

/* The longest chain that is made above a point and used below it. */
static uint64_t longest_across(const wls_traces *traces, const chain_state *above,
                               const chain_state *below)
{
    int64_t longest = 0;
    for (size_t index = 0; index < page_count(traces); index++) {
        const page *made = above->pages[index], *used = below->pages[index];
        for (unsigned i = 0; made && used && i < PAGE_SLOTS; i++) {
            slot producer = made->slots[i], readers = used->slots[i];
            if (producer.time && readers.time)
                longest =
                    WLS_MAX(longest, time_for(producer, producer.unit, 0) +
                                         time_for(readers, producer.unit, advance_of(readers)));
        }
    }
    for (uint32_t i = 0; i < traces->queue_count; i++) {
        int64_t drained = (int64_t)drained_at(above->queues[i], below->queues[i].count - 1);
        longest = WLS_MAX(longest, drained);
    }
    return (uint64_t)longest;
}

uint64_t wls_critical_path(wls_traces *traces, uint32_t block)
{
    const uint64_t *depths = wls_instruction_times(traces, block, WLS_ABOVE);
    const uint64_t *heights = wls_instruction_times(traces, block, WLS_BELOW);
    const wls_trace_block *at = &traces->blocks[block];
    uint32_t before = at->sides[WLS_ABOVE].neighbour;
    uint64_t longest = before == WLS_NONE
                           ? 0
                           : longest_across(traces, traces->blocks[before].sides[WLS_ABOVE].state,
                                            at->sides[WLS_BELOW].state);
    for (uint32_t i = 0; i < at->code.count; i++)
        longest = WLS_MAX(longest, depths[i] + heights[i]);
    return longest;
}

#include "check/workgroup/byte_sets.h"

enum {
    UNBOUNDED = 1 << 24, /* a symbol that can be this large says nothing about an address */
    MOST_NUMBERED_SETS = 1 << 13, /* their overlaps take the square of this in bytes */
};

/* Bytes that one or more lanes of a wave touch. */
typedef struct byte_span {
    int64_t start;
    uint32_t size, sure_size;
    uint32_t slack; /* symbols may move it up by this much */
    uint8_t wave;
    bool runs; /* its lanes are known to */
} byte_span;

typedef struct wls_byte_shape {
    wls_lds_footprint footprint; /* with no base and no constant in its address */
    uint32_t number;
    int64_t low, high;
    /* Made on first use. */
    bool has_spans;
    WLS_LIST(byte_span) spans; /* ordered by start */
    int64_t longest;           /* with its slack */
} byte_shape;

static int64_t most_of_symbol(const wls_lane_values *values, uint32_t symbol)
{
    uint32_t most = symbol ? wls_range_greatest(&values->symbols.items[symbol].range) : 0;
    return most >= UNBOUNDED ? WLS_FAR : most;
}

static uint32_t of_wave(const wls_lane_values *values, wls_lane_value value, unsigned wave)
{
    return wls_lane_number(values, value, wave * values->lanes);
}

static uint32_t longest_tile(const wls_lane_values *values, const wls_lds_footprint *footprint)
{
    uint64_t longest = 0;
    for (unsigned wave = 0; wave < values->waves; wave++) {
        uint64_t bytes = of_wave(values, footprint->tile_bytes, wave);
        bytes +=
            bytes / of_wave(values, footprint->run, wave) * of_wave(values, footprint->gap, wave);
        longest = WLS_MAX(longest, bytes);
    }
    return (uint32_t)longest;
}

static void bound_shape(const wls_lane_values *values, byte_shape *shape)
{
    const wls_lds_footprint *footprint = &shape->footprint;
    const wls_lane_table *table = &values->tables.items[footprint->address.table];
    int64_t slack = most_of_symbol(values, footprint->address.spread);
    uint32_t size = footprint->is_tile ? longest_tile(values, footprint) : footprint->bytes;
    shape->low = (int64_t)table->least + WLS_MIN(footprint->second, 0);
    shape->high = (int64_t)table->most + WLS_MAX(footprint->second, 0) + size + slack;
    if (footprint->is_anywhere || slack == WLS_FAR)
        shape->low = -WLS_FAR, shape->high = WLS_FAR;
}

static byte_shape *shape_of(wls_byte_sets *sets, const wls_lds_footprint *footprint)
{
    wls_lds_footprint bare = *footprint;
    bare.address.base = bare.address.constant = 0;
    size_t size = offsetof(wls_lds_footprint, may_signal);
    uint32_t number = wls_map_get(&sets->shape_ids, (wls_text){(const char *)&bare, size});
    if (number != WLS_NONE)
        return sets->shapes.items[number];
    byte_shape *shape = WLS_NEW(sets->arena, byte_shape);
    shape->footprint = bare;
    shape->number = sets->shapes.count;
    bound_shape(sets->values, shape);
    *wls_map_at(sets->arena, &sets->shape_ids, (wls_text){(const char *)&shape->footprint, size}) =
        shape->number;
    WLS_PUSH(sets->arena, &sets->shapes, shape);
    return shape;
}

wls_byte_set wls_place_footprint(wls_byte_sets *sets, const wls_lds_footprint *footprint)
{
    byte_shape *shape = shape_of(sets, footprint);
    int32_t start = (int32_t)footprint->address.constant;
    int64_t most_base = most_of_symbol(sets->values, footprint->address.base);
    return (wls_byte_set){
        shape,   footprint->address.base, start, start + shape->low, start + shape->high, most_base,
        WLS_NONE};
}

void wls_number_set(wls_byte_sets *sets, wls_byte_set *set)
{
    if (set->base)
        return;
    const uint32_t key[] = {set->shape->number, (uint32_t)set->start};
    uint32_t *number =
        wls_map_add(sets->arena, &sets->set_ids, &(wls_text){(const char *)key, sizeof key});
    if (*number == WLS_NONE && sets->overlaps.count < MOST_NUMBERED_SETS) {
        *number = sets->overlaps.count;
        WLS_PUSH(sets->arena, &sets->overlaps, NULL);
    }
    set->number = *number;
}

/* ---- Spans ---- */

/* Makes `last` stand for the other span too, if it can. */
static bool absorb(byte_span *last, byte_span span)
{
    if (last->wave != span.wave || last->runs != span.runs || last->slack != span.slack)
        return false;
    if (last->start == span.start && last->size >= span.size)
        return true;
    if (span.slack || span.size != span.sure_size || span.start < last->start ||
        span.start > last->start + last->size)
        return false;
    int64_t end = WLS_MAX(last->start + last->size, span.start + span.size);
    last->size = last->sure_size = (uint32_t)(end - last->start);
    return true;
}

static void add_span(wls_byte_sets *sets, byte_shape *shape, byte_span span)
{
    if (!shape->spans.count || !absorb(&shape->spans.items[shape->spans.count - 1], span))
        WLS_PUSH(sets->arena, &shape->spans, span);
}

static void add_tile(wls_byte_sets *sets, byte_shape *shape, byte_span span)
{
    const wls_lds_footprint *footprint = &shape->footprint;
    uint32_t left = of_wave(sets->values, footprint->tile_bytes, span.wave);
    uint32_t run = of_wave(sets->values, footprint->run, span.wave);
    for (left = WLS_MIN(left, sets->limit); left; left -= span.size) {
        span.size = span.sure_size = WLS_MIN(left, run);
        add_span(sets, shape, span);
        span.start += run + of_wave(sets->values, footprint->gap, span.wave);
    }
}

static wls_lane_set lanes_of_shape(const wls_byte_sets *sets, const byte_shape *shape,
                                   unsigned wave)
{
    wls_lane_set lanes = wls_lanes_of_mask(sets->values, shape->footprint.exec, wave);
    uint32_t left = sets->items - wave * sets->values->lanes;
    if (left < 64)
        lanes.possible &= (UINT64_C(1) << left) - 1;
    return lanes;
}

static void add_wave(wls_byte_sets *sets, byte_shape *shape, unsigned wave, int32_t offset)
{
    const wls_lane_values *values = sets->values;
    const wls_lds_footprint *footprint = &shape->footprint;
    uint32_t spread = footprint->address.spread, most = (uint32_t)most_of_symbol(values, spread);
    wls_lane_set lanes = lanes_of_shape(sets, shape, wave);
    for (uint64_t left = lanes.possible; left; left &= left - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(left), item = wave * values->lanes + lane;
        byte_span span = {
            .start = (int64_t)(int32_t)wls_lane_number(values, footprint->address, item) + offset,
            .size = footprint->bytes,
            .sure_size = footprint->sure_bytes,
            .slack = spread ? WLS_MIN(wls_symbol_bits(values, spread, item), most) : 0,
            .wave = (uint8_t)wave,
            .runs = lanes.sure >> lane & 1,
        };
        if (footprint->is_tile)
            add_tile(sets, shape, span);
        else
            add_span(sets, shape, span);
    }
}

/* A merge sort, which does little on spans that are nearly in order, as most are. */
static void sort_spans(byte_span *spans, uint32_t count, byte_span *spare)
{
    uint32_t half = count / 2;
    if (half == 0)
        return;
    sort_spans(spans, half, spare);
    sort_spans(spans + half, count - half, spare);
    if (spans[half - 1].start <= spans[half].start)
        return;
    memcpy(spare, spans, half * sizeof *spans);
    for (uint32_t left = 0, right = half, to = 0; left < half; to++)
        spans[to] = right < count && spans[right].start < spare[left].start ? spans[right++]
                                                                            : spare[left++];
}

static void make_spans(wls_byte_sets *sets, byte_shape *shape)
{
    if (shape->has_spans)
        return;
    shape->has_spans = true;
    for (unsigned wave = 0; wave < sets->values->waves; wave++) {
        add_wave(sets, shape, wave, 0);
        if (shape->footprint.second)
            add_wave(sets, shape, wave, shape->footprint.second);
    }
    uint32_t count = shape->spans.count;
    wls_arena_mark mark = wls_arena_save(sets->arena);
    sort_spans(shape->spans.items, count, WLS_NEW_RAW(sets->arena, byte_span, count / 2 + 1));
    wls_arena_restore(sets->arena, mark);
    for (const byte_span *span = shape->spans.items; count-- > 0; span++)
        shape->longest = WLS_MAX(shape->longest, (int64_t)span->size + span->slack);
    sets->work += sets->items;
}

/* ---- Meetings ---- */

/* Two shapes, in the terms of the first. Equal questions have equal bytes. */
typedef struct question {
    uint32_t first, second;
    int64_t distance;
    int64_t slack[2]; /* that a base adds */
    int64_t limit;
} question;

static question question_about(const wls_byte_sets *sets, const wls_byte_set *a,
                               const wls_byte_set *b, bool same_base)
{
    bool is_placed = !a->base && !b->base;
    bool passes_limit = is_placed && WLS_MIN(a->high, b->high) > sets->limit;
    return (question){a->shape->number,
                      b->shape->number,
                      (int64_t)b->start - a->start,
                      {same_base ? 0 : a->most_base, same_base ? 0 : b->most_base},
                      passes_limit ? (int64_t)sets->limit - a->start : WLS_FAR};
}

/* One pair of spans after another that may share a byte. */
typedef struct sweep {
    question asked;
    const byte_shape *first, *second;
    uint32_t next_first, from_second, next_second;
    /* The pair at hand. */
    const byte_span *a, *b;
    wls_certainty certainty;
    int64_t byte;
} sweep;

static sweep start_sweep(wls_byte_sets *sets, const question *asked)
{
    byte_shape *first = sets->shapes.items[asked->first],
               *second = sets->shapes.items[asked->second];
    make_spans(sets, first);
    make_spans(sets, second);
    sets->work += first->spans.count + second->spans.count;
    return (sweep){.asked = *asked, .first = first, .second = second};
}

/* Spans meet surely if they do wherever in its slack each one lies. Between waves a race needs a
 * byte to show, and so no slack at all. */
static void judge_pair(sweep *s, int64_t b_start)
{
    const byte_span *a = s->a, *b = s->b;
    int64_t a_slack = a->slack + s->asked.slack[0], b_slack = b->slack + s->asked.slack[1];
    bool sure = a->start + a_slack < b_start + b->sure_size &&
                b_start + b_slack < a->start + a->sure_size &&
                (a->wave == b->wave || a_slack + b_slack == 0);
    s->certainty = !sure ? WLS_MAY_MEET : a->runs || b->runs ? WLS_MEET : WLS_MEET_IF_BOTH;
}

static bool next_pair(wls_byte_sets *sets, sweep *s)
{
    const byte_span *others = s->second->spans.items;
    uint32_t other_count = s->second->spans.count;
    int64_t reach = s->second->longest + s->asked.slack[1];
    for (; s->next_first < s->first->spans.count; s->next_first++, s->next_second = 0) {
        const byte_span *a = s->a = &s->first->spans.items[s->next_first];
        int64_t start = a->start - s->asked.distance;
        int64_t end = start + a->size + a->slack + s->asked.slack[0];
        while (s->from_second < other_count && others[s->from_second].start + reach <= start)
            s->from_second++;
        s->next_second = WLS_MAX(s->next_second, s->from_second);
        while (s->next_second < other_count && others[s->next_second].start < end) {
            const byte_span *b = s->b = &others[s->next_second++];
            sets->work++;
            s->byte = WLS_MAX(start, b->start) + s->asked.distance;
            if (b->start + b->size + b->slack + s->asked.slack[1] > start &&
                s->byte < s->asked.limit) {
                judge_pair(s, b->start + s->asked.distance);
                return true;
            }
        }
    }
    return false;
}

static uint32_t running_waves(const wls_byte_sets *sets, const byte_shape *shape)
{
    uint32_t waves = 0;
    for (unsigned wave = 0; wave < sets->values->waves; wave++)
        if (shape->footprint.is_anywhere || lanes_of_shape(sets, shape, wave).possible)
            waves |= UINT32_C(1) << wave;
    return waves;
}

/* With so much slack, telling lanes apart would be slow and prove little. */
static bool is_vague(const wls_byte_sets *sets, const question *asked)
{
    enum {
        MOST_PAIRS = 1 << 16
    };
    const byte_shape *first = sets->shapes.items[asked->first];
    const byte_shape *second = sets->shapes.items[asked->second];
    if (first->high >= WLS_FAR || second->high >= WLS_FAR ||
        asked->slack[0] + asked->slack[1] >= WLS_FAR)
        return true;
    bool has_slack = first->footprint.address.spread || second->footprint.address.spread ||
                     asked->slack[0] || asked->slack[1];
    return has_slack && (uint64_t)first->spans.count * second->spans.count > MOST_PAIRS;
}

static void fill_meeting(wls_byte_sets *sets, const question *asked, wls_meeting *meeting)
{
    bool vague = is_vague(sets, asked);
    sweep s = vague ? (sweep){0} : start_sweep(sets, asked);
    if (vague || is_vague(sets, asked)) {
        uint32_t firsts = running_waves(sets, sets->shapes.items[asked->first]);
        uint32_t seconds = running_waves(sets, sets->shapes.items[asked->second]);
        for (unsigned wave = 0; wave < sets->values->waves; wave++)
            meeting->waves[WLS_MAY_MEET][wave] = firsts >> wave & 1 ? seconds : 0;
        return;
    }
    while (next_pair(sets, &s))
        for (unsigned certainty = 0; certainty <= s.certainty; certainty++)
            meeting->waves[certainty][s.a->wave] |= UINT32_C(1) << s.b->wave;
}

const wls_meeting *wls_meeting_of(wls_byte_sets *sets, const wls_byte_set *a, const wls_byte_set *b,
                                  bool same_base)
{
    question asked = question_about(sets, a, b, same_base);
    if (a->high >= WLS_FAR / 2 || b->high >= WLS_FAR / 2 ||
        asked.slack[0] + asked.slack[1] >= WLS_FAR)
        asked.distance = 0;
    uint32_t number = wls_map_get(&sets->meeting_ids, (wls_text){(char *)&asked, sizeof asked});
    if (number != WLS_NONE)
        return sets->meetings.items[number];
    wls_meeting *meeting = WLS_NEW(sets->arena, wls_meeting);
    for (unsigned certainty = 0; certainty < WLS_CERTAINTY_COUNT; certainty++)
        meeting->waves[certainty] = WLS_NEW_ARRAY(sets->arena, uint32_t, sets->values->waves);
    fill_meeting(sets, &asked, meeting);
    wls_text key = {(const char *)WLS_COPY(sets->arena, question, &asked, 1), sizeof asked};
    *wls_map_at(sets->arena, &sets->meeting_ids, key) = sets->meetings.count;
    WLS_PUSH(sets->arena, &sets->meetings, meeting);
    return meeting;
}

unsigned wls_learn_overlap(wls_byte_sets *sets, const wls_byte_set *a, const wls_byte_set *b)
{
    const wls_meeting *meeting = wls_meeting_of(sets, a, b, true);
    const uint32_t *met = meeting->waves[WLS_MAY_MEET];
    uint8_t overlap = WLS_OVERLAP_IS_KNOWN;
    for (unsigned wave = 0; wave < sets->values->waves; wave++) {
        uint32_t itself = UINT32_C(1) << wave;
        overlap |= met[wave] & itself ? WLS_OVERLAP_IN_ONE_WAVE : 0;
        overlap |= met[wave] & ~itself ? WLS_OVERLAP_ACROSS_WAVES : 0;
        overlap |= meeting->waves[WLS_MEET_IF_BOTH][wave] ? WLS_OVERLAP_AT_A_KNOWN_BYTE : 0;
    }
    uint8_t **row = &sets->overlaps.items[b->number];
    if (!*row)
        *row = WLS_NEW_ARRAY(sets->arena, uint8_t, sets->overlaps.count);
    return (*row)[a->number] = overlap;
}

uint32_t wls_meeting_byte(wls_byte_sets *sets, const wls_byte_set *a, const wls_byte_set *b,
                          wls_certainty certainty, unsigned a_wave, unsigned b_wave)
{
    question asked = question_about(sets, a, b, true);
    sweep s = start_sweep(sets, &asked);
    while (next_pair(sets, &s))
        if (s.a->wave == a_wave && s.b->wave == b_wave && s.certainty >= certainty)
            break;
    return (uint32_t)(s.byte + a->start);
}

wls_byte_ranges wls_bytes_of_wave(wls_byte_sets *sets, const wls_byte_set *set, unsigned wave,
                                  wls_arena *keep)
{
    wls_byte_ranges ranges = {0};
    if (set->shape->high >= WLS_FAR)
        return ranges;
    make_spans(sets, set->shape);
    for (uint32_t i = 0; i < set->shape->spans.count; i++) {
        const byte_span *span = &set->shape->spans.items[i];
        int64_t start = set->start + span->start, end = start + span->sure_size;
        if (span->wave != wave || span->slack || start < 0 || end == start || end > UINT32_MAX)
            continue;
        wls_byte_range *last = ranges.count ? &ranges.items[ranges.count - 1] : NULL;
        if (last && start <= last->end)
            last->end = WLS_MAX(last->end, (uint32_t)end);
        else
            WLS_PUSH(keep, &ranges, (wls_byte_range){(uint32_t)start, (uint32_t)end});
    }
    return ranges;
}

bool wls_sure_extent(wls_byte_sets *sets, const wls_byte_set *set, unsigned wave, int64_t *low,
                     int64_t *high)
{
    if (set->base || set->shape->high >= WLS_FAR)
        return false;
    make_spans(sets, set->shape);
    *low = WLS_FAR, *high = -WLS_FAR;
    for (uint32_t i = 0; i < set->shape->spans.count; i++) {
        const byte_span *span = &set->shape->spans.items[i];
        if (span->wave == wave && span->runs && !span->slack) {
            *low = WLS_MIN(*low, set->start + span->start);
            *high = WLS_MAX(*high, set->start + span->start + span->sure_size);
        }
    }
    return *low < *high;
}

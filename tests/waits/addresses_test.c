/* Random address arithmetic, judged by running it on numbers. What the check proves apart must
 * never meet, and what it proves to overlap must always meet. */
#include "support/random.h"
#include "waits/expect.h"

enum {
    PROGRAMS = 3000,
    RUNS = 6,
    REGISTERS = 3, /* s8 and up, v0 and up */
    LANES = 64,
    STEPS = 7,
    MOST_TRIPS = 10,
    LDS_BYTES = 0x10000,
};

typedef enum step_kind {
    ADD,
    SUBTRACT,
    AND,
    OR,
    XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    MULTIPLY,
    KIND_COUNT,
} step_kind;

static const char *const scalar_names[] = {"s_add_u32", "s_sub_u32",  "s_and_b32",  "s_or_b32",
                                           "s_xor_b32", "s_lshl_b32", "s_lshr_b32", "s_mul_i32"};
static const char *const vector_names[] = {"v_add_u32",     "v_subrev_u32", "v_and_b32",
                                           "v_or_b32",      "v_xor_b32",    "v_lshlrev_b32",
                                           "v_lshrrev_b32", "v_mul_lo_u32"};

typedef struct step {
    step_kind kind;
    bool vector;
    unsigned result, source;
    enum {
        CONSTANT,
        SCALAR,
        VECTOR
    } other_kind;
    uint32_t other;
} step;

/* The steps run in order, with the transfer and the read before the steps of those numbers. */
typedef struct program {
    step steps[STEPS];
    uint32_t item_mask; /* keeps the whole work-item number, or only the lane */
    unsigned loop_from; /* STEPS if there is no loop */
    unsigned transfer_at, read_at;
} program;

typedef struct wave {
    uint32_t scalars[REGISTERS], vectors[REGISTERS][LANES];
    uint32_t transfers[MOST_TRIPS];
    unsigned transfer_count;
    bool met, out_of_range;
} wave;

static step random_step(uint64_t *seed)
{
    static const uint32_t constants[] = {4, 0xfc, 0x100, 0x100, 0x1fc, 0x200, 0x400, 0xf00};
    step made = {.kind = random_below(seed, KIND_COUNT),
                 .vector = random_below(seed, 2),
                 .result = random_below(seed, 2),
                 .source = random_below(seed, REGISTERS)};
    made.other_kind = random_below(seed, made.vector ? 3 : 2);
    if (random_below(seed, 3)) { /* mostly, move an address along */
        made.kind = ADD;
        made.source = made.result;
        made.other_kind = CONSTANT;
    }
    made.other = random_below(seed, REGISTERS);
    if (made.kind >= SHIFT_LEFT)
        made.other_kind = CONSTANT;
    else if (made.other_kind == CONSTANT)
        made.other = constants[random_below(seed, WLS_COUNT_OF(constants))];
    return made;
}

static program random_program(uint64_t *seed)
{
    program made = {.loop_from = random_below(seed, 2) ? STEPS : 3};
    made.item_mask = random_below(seed, 4) ? 63 : 1023;
    for (unsigned i = 0; i < STEPS; i++)
        made.steps[i] = random_step(seed);
    made.transfer_at = 3 + random_below(seed, STEPS - 3);
    made.read_at = made.loop_from == STEPS ? STEPS - 1 : 3 + random_below(seed, STEPS - 3);
    return made;
}

static void print_step(wls_builder *text, const step *s)
{
    const char *other = s->other_kind == CONSTANT ? wls_format(text->arena, "%u", s->other)
                        : s->other_kind == SCALAR ? wls_format(text->arena, "s%u", 8 + s->other)
                                                  : wls_format(text->arena, "v%u", s->other);
    if (s->vector)
        wls_appendf(text, "%s v%u, %s, v%u\n", vector_names[s->kind], s->result, other, s->source);
    else
        wls_appendf(text, "%s s%u, s%u, %s\n", scalar_names[s->kind], 8 + s->result, 8 + s->source,
                    other);
}

/* v0 starts as four times the work-item, v1 as that plus s8, and s9 as 0. The rest are unknown. */
static const char *print_program(wls_arena *arena, const program *p)
{
    wls_builder text = {.arena = arena};
    wls_appendf(&text, "v_and_b32 v0, %u, v0\n", p->item_mask);
    wls_appendf(&text, "v_lshlrev_b32 v0, 2, v0\nv_add_u32 v1, s8, v0\ns_mov_b32 s9, 0\n");
    for (unsigned i = 0; i < STEPS; i++) {
        if (i == p->loop_from)
            wls_appendf(&text, ".Lloop:\n");
        if (i == p->transfer_at)
            wls_appendf(&text, "s_mov_b32 m0, s8\nbuffer_load_dword v9, s[0:3], 0 offen lds\n");
        if (i == p->read_at)
            wls_appendf(&text, "ds_read_b32 v8, v1\n");
        print_step(&text, &p->steps[i]);
    }
    if (p->loop_from != STEPS)
        wls_appendf(&text, "s_cbranch_vccz .Lloop\n");
    return wls_built(&text);
}

static uint32_t compute(step_kind kind, uint32_t a, uint32_t b)
{
    const uint32_t results[] = {a + b, a - b, a & b, a | b, a ^ b, a << b % 32, a >> b % 32, a * b};
    return results[kind];
}

static void run_step(wave *w, const program *p, unsigned i)
{
    if (i == p->transfer_at) {
        w->transfers[w->transfer_count++] = w->scalars[0];
        w->out_of_range |= w->scalars[0] >= LDS_BYTES;
    }
    for (unsigned lane = 0; lane < LANES && i == p->read_at; lane++) {
        uint32_t address = w->vectors[1][lane];
        w->out_of_range |= address >= LDS_BYTES;
        for (unsigned t = 0; t < w->transfer_count; t++)
            w->met |= address + 4 > w->transfers[t] && address < w->transfers[t] + 4 * LANES;
    }
    const step *s = &p->steps[i];
    uint32_t uniform = s->other_kind == SCALAR ? w->scalars[s->other] : s->other;
    if (!s->vector)
        w->scalars[s->result] = compute(s->kind, w->scalars[s->source], uniform);
    for (unsigned lane = 0; lane < LANES && s->vector; lane++)
        w->vectors[s->result][lane] =
            compute(s->kind, w->vectors[s->source][lane],
                    s->other_kind == VECTOR ? w->vectors[s->other][lane] : uniform);
}

static wave run_program(const program *p, unsigned number, uint64_t *seed)
{
    wave w = {.scalars = {random_below(seed, 0x400), 0, random_below(seed, 0x400)}};
    for (unsigned lane = 0; lane < LANES; lane++) {
        w.vectors[0][lane] = 4 * ((number * LANES + lane) & p->item_mask);
        w.vectors[1][lane] = w.vectors[0][lane] + w.scalars[0];
        w.vectors[2][lane] = random_below(seed, 0x400);
    }
    for (unsigned i = 0; i < p->loop_from; i++)
        run_step(&w, p, i);
    for (unsigned trip = 0; trip < MOST_TRIPS; trip++)
        for (unsigned i = p->loop_from; i < STEPS; i++)
            run_step(&w, p, i);
    return w;
}

TEST(proofs_hold_for_every_run)
{
    uint64_t seed = 5;
    unsigned apart = 0, overlapping = 0;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        wls_arena arena = {0};
        program p = random_program(&seed);
        const char *text = print_program(&arena, &p);
        loaded *code = load_assembly("gfx942", text);
        wls_findings findings = check_only_waits(code, DEFAULT_OPTIONS);
        bool overlaps = false; /* a transfer may overtake the read too, which no run here watches */
        for (uint32_t n = 0; n < findings.list.count; n++)
            overlaps |= wls_waits_for(&findings.list.items[n].cure.wait, WLS_CNT_LOAD);
        bool is_apart = findings.list.count == 0 && findings.unproved == 0;
        apart += is_apart;
        overlapping += overlaps;
        for (unsigned run = 0; run < RUNS; run++) {
            wave w = run_program(&p, overlaps ? 0 : run % 3, &seed);
            if (!w.out_of_range && (w.met ? is_apart : overlaps))
                fail_msg("proved %s, wrongly:\n%s", is_apart ? "apart" : "to overlap", text);
        }
        unload(code);
        wls_arena_free(&arena);
    }
    assert_true(apart > PROGRAMS / 30);
    assert_true(overlapping > PROGRAMS / 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(proofs_hold_for_every_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

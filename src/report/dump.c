#include "report/dump.h"

#include "analysis/conditions.h"
#include "analysis/effects.h"
#include "analysis/lanes.h"
#include "analysis/liveness.h"
#include "analysis/trips.h"
#include "check/waits/check_waits.h"
#include "report/term_text.h"

typedef struct dump {
    wls_writer *writer;
    const wls_pass *pass;
    wls_arena *arena;
    wls_analyses *analyses;
    const char **notes; /* for each instruction of the block at hand, or NULL */
} dump;

static void add_note(dump *d, uint32_t instruction, const char *note)
{
    const char *earlier = d->notes[instruction];
    d->notes[instruction] = earlier ? wls_format(d->arena, "%s; %s", earlier, note) : note;
}

/* Writes the block with its notes, and takes those away. */
static void write_block(dump *d, const wls_cfg *cfg, uint32_t block, const char *remark)
{
    const wls_block *span = &cfg->blocks[block];
    wls_writef(d->writer, "b%u (%s)%s", block,
               wls_printable(d->arena, wls_text_of(wls_block_name(d->arena, cfg, block))), remark);
    for (uint32_t i = 0; i < span->edge_count; i++)
        wls_writef(d->writer, "%s b%u", i ? "," : " ->", wls_outgoing(cfg, block, i)->to);
    wls_put(d->writer, "\n");
    for (uint32_t at = span->first; at < span->end; at++) {
        const char *text =
            wls_printable(d->arena, wls_operation_text(wls_operation_at(cfg->function, at)));
        if (d->notes[at])
            wls_writef(d->writer, "  %-44s ; %s\n", text,
                       wls_printable(d->arena, wls_text_of(d->notes[at])));
        else
            wls_writef(d->writer, "  %s\n", text);
        d->notes[at] = NULL;
    }
}

/* `annotate` adds the block's notes, and gives a remark for its heading. */
static wls_status write_blocks(dump *d, const wls_cfg *cfg,
                               const char *(*annotate)(dump *, uint32_t))
{
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        wls_arena_mark mark = wls_arena_save(d->arena);
        write_block(d, cfg, block,
                    cfg->blocks[block].rank == WLS_NONE ? " unreachable"
                    : annotate                          ? annotate(d, block)
                                                        : "");
        wls_arena_restore(d->arena, mark);
    }
    return WLS_OK;
}

static const char *set_text(wls_arena *arena, const wls_register_set *set)
{
    const char *text = "";
    for (uint32_t first = wls_next_bit(set->words, WLS_REGISTER_COUNT, 0), end; first != WLS_NONE;
         first = wls_next_bit(set->words, WLS_REGISTER_COUNT, end)) {
        bool has_runs = first < WLS_VCC_LO || wls_is_vector(first);
        for (end = first + 1; has_runs && end != WLS_VCC_LO && end != WLS_AGPR0 &&
                              end < WLS_REGISTER_COUNT && wls_has_register(set, end);)
            end++;
        if (first <= WLS_SCC || wls_is_vector(first))
            text = wls_format(arena, "%s %s", text,
                              wls_registers_name(arena, (wls_registers){(uint16_t)first,
                                                                        (uint16_t)(end - first)}));
    }
    return text;
}

static const char *note_loop(dump *d, uint32_t block)
{
    const wls_loops *loops = wls_loops_of(d->analyses);
    if (!wls_is_loop_header(loops, block))
        return "";
    unsigned long long trips = wls_trips_of(d->analyses)[loops->innermost[block]];
    return trips ? wls_format(d->arena, " loop of %llu trips", trips) : " loop";
}

static const char *note_effects(dump *d, uint32_t block)
{
    const wls_block *span = &d->pass->cfg->blocks[block];
    for (uint32_t at = span->first; at < span->end; at++) {
        wls_effect_list effects;
        wls_effects_at(d->analyses, at, &effects);
        wls_register_set sets[3] = {0};
        static const char *const verbs[] = {"reads", "writes", "may write"};
        WLS_EACH_EFFECT (effect, &effects, WLS_READS)
            wls_add_registers(&sets[0], effect->registers);
        WLS_EACH_EFFECT (effect, &effects, WLS_MAY_WRITE)
            wls_add_registers(&sets[effect->how & WLS_SURELY_WRITES ? 1 : 2], effect->registers);
        for (size_t i = 0; i < WLS_COUNT_OF(sets); i++)
            if (wls_has_any_register(&sets[i], (wls_registers){0, WLS_REGISTER_COUNT}))
                add_note(d, at,
                         wls_format(d->arena, "%s%s", verbs[i], set_text(d->arena, &sets[i])));
    }
    return "";
}

static const char *note_liveness(dump *d, uint32_t block)
{
    const wls_block *span = &d->pass->cfg->blocks[block];
    wls_register_set live;
    wls_live_out(d->analyses, block, &live);
    for (uint32_t at = span->end; at-- > span->first;) {
        wls_step_back(d->analyses, at, &live);
        add_note(d, at, wls_format(d->arena, "live before:%s", set_text(d->arena, &live)));
    }
    return "";
}

static const char *note_values(dump *d, uint32_t block)
{
    const wls_block *span = &d->pass->cfg->blocks[block];
    wls_values *values = wls_values_of(d->analyses);
    for (uint32_t at = span->first; at < span->end; at++) {
        wls_effect_list effects;
        wls_effects_at(d->analyses, at, &effects);
        WLS_EACH_EFFECT (effect, &effects, WLS_SURELY_WRITES) {
            wls_registers first = {effect->registers.first, 1};
            wls_term *term = wls_value_at(values, (wls_point){block, at + 1}, first.first);
            add_note(d, at,
                     wls_format(d->arena, "%s = %s", wls_registers_name(d->arena, first),
                                wls_term_text(d->arena, d->analyses->function, term)));
        }
    }
    return "";
}

static wls_status write_graph(dump *d)
{
    return write_blocks(d, d->pass->cfg, note_loop);
}

static wls_status write_effects(dump *d)
{
    return write_blocks(d, d->pass->cfg, note_effects);
}

static wls_status write_liveness(dump *d)
{
    return write_blocks(d, d->pass->cfg, note_liveness);
}

static wls_status write_values(dump *d)
{
    return write_blocks(d, d->pass->cfg, note_values);
}

static wls_status write_paths(dump *d)
{
    return write_blocks(d, d->pass->findings->paths, NULL);
}

static wls_status write_waits(dump *d)
{
    WLS_TRY(wls_describe_wait_states(d->pass, d->notes));
    return write_blocks(d, d->pass->cfg, NULL);
}

static wls_status write_lanes(dump *d)
{
    const wls_function *function = d->analyses->function;
    WLS_LIST(wls_probe) probes = {0};
    for (uint32_t at = 0; at < function->instruction_count; at++) {
        const wls_operation *operation = wls_operation_at(function, at);
        const wls_operand *address = wls_find_operand(
            operation, wls_has(operation, WLS_IS_DS) ? WLS_ROLE_ADDRESS : WLS_ROLE_LDS_ADDRESS);
        if (wls_has(operation, WLS_IS_DS | WLS_IS_LDS_DMA))
            WLS_PUSH(d->arena, &probes,
                     (wls_probe){at, address ? address->registers.first : WLS_M0, true});
    }
    wls_lane_query query = {.probes = probes.items, .probe_count = probes.count};
    memcpy(query.size, wls_workgroup_of(function).size, sizeof query.size);
    wls_lane_graph graph;
    if (!wls_follow_lanes(d->analyses, &query, d->arena, &graph))
        return wls_fail(d->pass->error, WLS_ERR_LIMIT,
                        "the function is too large to follow lane by lane");
    for (uint32_t block = 0; block < graph.cfg.block_count; block++) {
        const wls_lane_block *copy = &graph.blocks[block];
        for (uint32_t i = 0; probes.items && i < copy->probe_count; i++) {
            wls_probe probe = probes.items[copy->first_probe + i];
            add_note(d, probe.instruction,
                     wls_format(d->arena, "%s = %s",
                                wls_registers_name(d->arena, (wls_registers){probe.number, 1}),
                                wls_lane_value_text(d->arena, graph.values, copy->readings[i])));
        }
        write_block(d, &graph.cfg, block, wls_format(d->arena, " waves %#x", copy->waves));
    }
    return WLS_OK;
}

static const struct {
    const char *name;
    wls_status (*write)(dump *);
} analyses[] = {
    {"graph", write_graph},   {"effects", write_effects}, {"liveness", write_liveness},
    {"values", write_values}, {"lanes", write_lanes},     {"waits", write_waits},
    {"paths", write_paths},
};

wls_status wls_write_dump(wls_writer *writer, const wls_pass *pass, const char *analysis)
{
    const wls_function *function = pass->cfg->function;
    const char *choices = "";
    for (size_t i = 0; i < WLS_COUNT_OF(analyses); i++) {
        choices = wls_format(pass->scratch, "%s%s%s", choices, i ? ", " : "", analyses[i].name);
        if (strcmp(analyses[i].name, analysis) != 0)
            continue;
        wls_writef(writer, "%s of `%s`\n", analysis,
                   wls_printable(pass->scratch, wls_text_of(function->name)));
        return analyses[i].write(
            &(dump){writer, pass, pass->scratch, wls_analyses_of(pass->cfg),
                    WLS_NEW_ARRAY(pass->scratch, const char *, function->instruction_count)});
    }
    return wls_fail(pass->error, WLS_ERR_USAGE, "no analysis is called `%s`; there are: %s",
                    analysis, choices);
}

/* A part of an address that all lanes share need not be known: it is taken to be aligned. Where an
 * instruction runs with several sets of addresses, the worst counts. */
#include "timing/lane_costs.h"

#include "analysis/lanes.h"
#include "analysis/lds_footprint.h"
#include "ir/launch.h"
#include "timing/lds_banks.h"

enum {
    PROBES_PER_ACCESS = 3, /* the address, and the halves of EXEC */
    MOST_WAVES_TRIED = 4,
    MOST_SIBLINGS = 32,
    USUAL_WORKITEMS = 256,
    SECTOR_BYTES = 32, /* the least that a cache fetches */
};

/* Sums over the waves that were tried. */
typedef struct access_load {
    uint32_t waves;
    uint32_t bank_clocks, least_bank_clocks;
    uint32_t lines, sectors;
    bool is_unknown, has_two_addresses;
} access_load;

/* ---- What offsets show ------------------------------------------------------------------- */

static void spread_over_lines(const wls_model *model, uint32_t lines, wls_cost *cost)
{
    wls_figure per_line = cost->traffic.is_store ? WLS_STORE_PER_LINE : WLS_LOAD_PER_LINE;
    cost->traffic.lines = (uint16_t)lines;
    cost->traffic.is_scattered = lines > cost->traffic.bytes / model->figures[WLS_LINE_BYTES] + 1;
    cost->uses[0].clocks = WLS_MAX(cost->uses[0].clocks, lines * model->figures[per_line]);
}

static bool has_same_operand(const wls_operation *a, const wls_operation *b, wls_role role)
{
    const wls_operand *first = wls_find_operand(a, role), *second = wls_find_operand(b, role);
    if (!first || !second)
        return first == second;
    return first->kind == second->kind && first->value == second->value;
}

/* The next access that differs from this one only in its offset, or WLS_NONE. */
static uint32_t find_neighbour(const wls_function *function, uint32_t access)
{
    enum {
        REACH = 24
    };
    const wls_operation *first = wls_operation_at(function, access);
    const wls_operand *address = wls_find_operand(first, WLS_ROLE_ADDRESS);
    if (!address || address->kind != WLS_OPERAND_REGISTERS)
        return WLS_NONE;
    uint32_t end = WLS_MIN(access + REACH, function->instruction_count);
    for (uint32_t i = access + 1; i < end; i++) {
        const wls_operation *next = wls_operation_at(function, i);
        if (wls_find_use(wls_operation_at(function, i - 1), WLS_WRITE, address->registers))
            break;
        if (next->mnemonic == first->mnemonic && next->offset != first->offset &&
            has_same_operand(first, next, WLS_ROLE_ADDRESS) &&
            has_same_operand(first, next, WLS_ROLE_BASE) &&
            has_same_operand(first, next, WLS_ROLE_OFFSET))
            return i;
    }
    return WLS_NONE;
}

/* Accesses that differ only in their offsets. */
typedef struct family {
    uint32_t members[MOST_SIBLINGS], count;
} family;

static family find_family(const wls_function *function, uint32_t first, bool *has_family)
{
    family found = {0};
    for (uint32_t at = first; at != WLS_NONE && !has_family[at] && found.count < MOST_SIBLINGS;
         at = find_neighbour(function, at)) {
        has_family[at] = true;
        found.members[found.count++] = at;
    }
    return found;
}

/* The most distinct offsets that lie within one line's length. */
static uint32_t count_interleaved(const wls_function *function, const family *accesses,
                                  uint32_t line_bytes)
{
    int64_t offsets[MOST_SIBLINGS];
    uint32_t count = 0, most = 0;
    for (uint32_t i = 0; i < accesses->count; i++) {
        uint32_t at = 0;
        offsets[count] = wls_operation_at(function, accesses->members[i])->offset;
        while (offsets[at] != offsets[count])
            at++;
        count += at == count;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t near = 0;
        for (uint32_t j = 0; j < count; j++)
            near += offsets[j] >= offsets[i] && offsets[j] < offsets[i] + line_bytes;
        most = WLS_MAX(most, near);
    }
    return most;
}

/* Offsets tell something even where the addresses are not known. N accesses whose offsets are less
 * than a line apart share their lines but not their bytes, so each is spread over N times as many
 * lines as its bytes need, if not more. */
static void infer_scattering(const wls_function *function, const access_load *loads,
                             wls_arena *scratch, wls_program *program)
{
    uint32_t line_bytes = program->model->figures[WLS_LINE_BYTES];
    bool *has_family = WLS_NEW_ARRAY(scratch, bool, function->instruction_count);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        uint32_t bytes = program->instructions[i].cost.traffic.bytes;
        /* The hardware interleaves the lanes of scratch memory. */
        if (!bytes || wls_operation_at(function, i)->encoding == WLS_SCRATCH)
            continue;
        family accesses = find_family(function, i, has_family);
        uint32_t times = count_interleaved(function, &accesses, line_bytes);
        uint32_t lines = WLS_MIN(times * bytes / line_bytes, function->target.wave_size);
        for (uint32_t k = 0; k < accesses.count && times > 1; k++)
            if (!loads[accesses.members[k]].waves)
                spread_over_lines(program->model, lines,
                                  &program->instructions[accesses.members[k]].cost);
    }
}

/* ---- Asking ------------------------------------------------------------------------------ */

/* The register in which the lanes' addresses differ, or WLS_NONE. */
static uint32_t address_register(const wls_operation *operation, const wls_cost *cost)
{
    if (wls_has(operation, WLS_IS_DS) && !wls_has(operation, WLS_IS_GDS))
        return wls_lds_address_register(operation);
    bool is_plain = operation->encoding == WLS_GLOBAL || operation->encoding == WLS_FLAT ||
                    (operation->encoding == WLS_BUFFER && !(operation->modifiers & WLS_MOD_IDXEN));
    const wls_operand *address = wls_find_operand(operation, WLS_ROLE_ADDRESS);
    bool has_vgpr = address && address->kind == WLS_OPERAND_REGISTERS;
    return cost->traffic.bytes && is_plain && has_vgpr ? address->registers.first : WLS_NONE;
}

/* Lanes can be told apart only by their work-item's id, or by counting them. */
static bool knows_lanes(const wls_function *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_operation_at(function, i)->mnemonic == WLS_OP_V_MBCNT_LO_U32_B32)
            return true;
    return wls_entry_state_of(function).workitem_ids != 0;
}

static wls_lane_query make_query(const wls_function *function, const wls_program *program,
                                 wls_arena *arena)
{
    WLS_LIST(wls_probe) probes = {0};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        uint32_t address = address_register(operation, &program->instructions[i].cost);
        if (address == WLS_NONE)
            continue;
        WLS_PUSH(arena, &probes, (wls_probe){i, (uint16_t)address, wls_has(operation, WLS_IS_DS)});
        WLS_PUSH(arena, &probes, (wls_probe){i, WLS_EXEC_LO, false});
        WLS_PUSH(arena, &probes, (wls_probe){i, WLS_EXEC_HI, false});
    }
    wls_lane_query query = {.probes = probes.items, .probe_count = probes.count};
    wls_workgroup group = wls_workgroup_of(function);
    if (group.origin >= WLS_SIZE_REQUIRED)
        memcpy(query.size, group.size, sizeof query.size);
    else if (wls_entry_state_of(function).workitem_ids == 1)
        query.size[0] =
            group.workitems ? WLS_MIN(group.workitems, USUAL_WORKITEMS) : USUAL_WORKITEMS;
    return query;
}

/* ---- One wave's addresses ---------------------------------------------------------------- */

typedef struct wave_addresses {
    uint32_t of_lane[WLS_MOST_LANES];
    uint64_t lanes; /* that may run */
} wave_addresses;

/* False if some lane's address differs from the others' by an unknown amount. */
static bool read_wave(const wls_lane_values *values, wls_lane_value address,
                      const wls_lane_value exec[2], unsigned wave, wave_addresses *read)
{
    read->lanes = wls_lanes_of_mask(values, exec, wave).possible;
    for (unsigned lane = 0; lane < values->lanes; lane++) {
        unsigned item = wave * values->lanes + lane;
        if ((read->lanes >> lane & 1) && wls_symbol_bits(values, address.spread, item))
            return false;
        read->of_lane[lane] = wls_lane_number(values, address, item);
    }
    return true;
}

/* How many aligned pieces of that size the lanes touch, counted from the lowest address. */
static uint32_t count_pieces(const wave_addresses *wave, uint32_t bytes, uint32_t piece_bytes)
{
    uint32_t sorted[WLS_MOST_LANES], count = 0;
    for (uint64_t rest = wave->lanes; rest; rest &= rest - 1) {
        uint32_t address = wave->of_lane[__builtin_ctzll(rest)], at = count++;
        for (; at > 0 && sorted[at - 1] > address; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = address;
    }
    uint64_t pieces = 0, end = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t offset = sorted[i] - sorted[0], first = WLS_MAX(offset / piece_bytes, end);
        end = (offset + bytes - 1) / piece_bytes + 1;
        pieces += end - first;
    }
    return (uint32_t)pieces;
}

/* ---- Costing ----------------------------------------------------------------------------- */

typedef struct lane_coster {
    const wls_function *function;
    const wls_model *model;
    wls_lane_graph graph;
    access_load *worst;  /* for each instruction */
    wls_bank_map **maps; /* likewise; or NULL */
} lane_coster;

static uint32_t clocks_in_banks(const wls_bank_map *map)
{
    uint32_t clocks = 0;
    for (unsigned phase = 0; phase < map->phase_count; phase++)
        clocks += map->phase_clocks[phase];
    return clocks;
}

static access_load measure(const lane_coster *state, const wls_operation *operation,
                           const wls_lane_value *readings, uint32_t waves, wls_bank_map *worst_map)
{
    const wls_target *target = &state->function->target;
    wls_lane_values *values = state->graph.values;
    wls_lane_value address = readings[0];
    access_load load = {0};
    if (wls_has(operation, WLS_IS_DS)) {
        wls_lds_footprint footprint =
            wls_lds_footprint_of(values, target, operation, address, &readings[1]);
        address = footprint.address;
        load.has_two_addresses = footprint.second != 0;
    }
    for (; waves && load.waves < MOST_WAVES_TRIED; waves &= waves - 1) {
        wave_addresses wave;
        if (!read_wave(values, address, &readings[1], (unsigned)__builtin_ctz(waves), &wave))
            return (access_load){.is_unknown = true};
        if (!wave.lanes)
            continue;
        load.waves++;
        if (wls_has(operation, WLS_IS_DS)) {
            wls_bank_map map = wls_map_lds_banks(target, operation, wave.of_lane, wave.lanes);
            map.wave = (uint8_t)__builtin_ctz(waves);
            map.is_relative = address.base != 0;
            load.bank_clocks += clocks_in_banks(&map);
            load.least_bank_clocks += map.phase_count;
            if (clocks_in_banks(&map) > clocks_in_banks(worst_map))
                *worst_map = map;
        } else {
            uint32_t bytes = WLS_MAX(operation->access_bytes, 1);
            load.lines += count_pieces(&wave, bytes, state->model->figures[WLS_LINE_BYTES]);
            load.sectors += count_pieces(&wave, bytes, SECTOR_BYTES);
        }
    }
    return load;
}

static double weight_of(const access_load *load)
{
    return load->waves ? (double)(load->bank_clocks + load->lines) / load->waves : 0;
}

static void measure_block(const lane_coster *state, const wls_lane_query *query,
                          const wls_lane_block *block)
{
    for (uint32_t i = 0; i < block->probe_count; i += PROBES_PER_ACCESS) {
        uint32_t instruction = query->probes[block->first_probe + i].instruction;
        access_load *worst = &state->worst[instruction];
        if (worst->is_unknown)
            continue;
        wls_bank_map map = {0};
        access_load load = measure(state, wls_operation_at(state->function, instruction),
                                   &block->readings[i], block->waves, &map);
        if (!load.is_unknown && weight_of(&load) <= weight_of(worst))
            continue;
        *worst = load;
        if (state->maps && state->maps[instruction])
            *state->maps[instruction] = map;
    }
}

static void add_cost(const wls_model *model, const access_load *load, wls_cost *cost)
{
    if (cost->unit == WLS_UNIT_VMEM) {
        spread_over_lines(model, (load->lines + load->waves / 2) / load->waves, cost);
        /* Lanes may share bytes. What lies between scattered ones is left to the next access. */
        uint32_t bytes = load->sectors / load->waves * SECTOR_BYTES;
        cost->traffic.bytes = (uint16_t)WLS_MIN(cost->traffic.bytes, bytes);
        return;
    }
    uint32_t extra = (load->bank_clocks - load->least_bank_clocks) / load->waves;
    extra *= load->has_two_addresses ? 2 : 1;
    cost->bank_conflict = (float)load->bank_clocks / (float)load->least_bank_clocks;
    /* The other SIMDs run the same code, and hold the banks for as long. */
    cost->bank_clocks = extra * model->figures[WLS_SIMDS_PER_CACHE];
    cost->uses[0].clocks += cost->bank_clocks;
    cost->latency += extra;
}

static void follow_lanes(wls_analyses *analyses, const wls_program *program, wls_arena *scratch,
                         access_load *loads)
{
    lane_coster state = {.function = analyses->function,
                         .model = program->model,
                         .worst = loads,
                         .maps = program->bank_maps};
    wls_lane_query query = make_query(analyses->function, program, scratch);
    if (!query.probe_count || !wls_follow_lanes(analyses, &query, scratch, &state.graph))
        return;
    for (uint32_t block = 0; block < state.graph.cfg.block_count; block++)
        measure_block(&state, &query, &state.graph.blocks[block]);
}

void wls_make_room_for_bank_maps(wls_program *program, wls_arena *arena)
{
    program->bank_maps = WLS_NEW_ARRAY(arena, wls_bank_map *, program->instruction_count);
    for (uint32_t i = 0; i < program->instruction_count; i++)
        if (program->instructions[i].cost.unit == WLS_UNIT_LDS)
            program->bank_maps[i] = WLS_NEW(arena, wls_bank_map);
}

void wls_add_lane_costs(wls_analyses *analyses, bool follows_lanes, wls_arena *scratch,
                        wls_program *program)
{
    const wls_function *function = analyses->function;
    access_load *loads = WLS_NEW_ARRAY(scratch, access_load, function->instruction_count);
    if (follows_lanes && knows_lanes(function))
        follow_lanes(analyses, program, scratch, loads);
    infer_scattering(function, loads, scratch, program);
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (loads[i].waves)
            add_cost(program->model, &loads[i], &program->instructions[i].cost);
}

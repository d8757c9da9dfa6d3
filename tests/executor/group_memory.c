/* Buffer ranges, swizzles and formats are not modelled: every access is in range. */
#include "executor/group_memory.h"

#include "executor/lds_watch.h"

enum {
    LINE_BYTES = 64,
    MOST_LANE_BYTES = 64, /* of a scalar load */
};

typedef struct place {
    uint64_t address;
    uint64_t space; /* address_space; for a private one, with the wave and lane above it */
} place;

struct memory_line {
    place start;
    uint64_t written; /* a bit for each byte */
    uint8_t bytes[LINE_BYTES];
};

/* One instruction of one wave. */
typedef struct transaction {
    running_group *group;
    running_wave *wave;
    const wls_operation *operation;
    const char *name;
    lds_access *access;
    meaning atomic;
    unsigned lane;
} transaction;

uint32_t modest_number(uint64_t hash)
{
    static const uint32_t numbers[] = {0, 1, 1, 2, 2, 3, 4, 5, 8, 16, 64, 128, 256, 384, 512, 1024};
    return numbers[(hash >> 20) % WLS_COUNT_OF(numbers)];
}

static struct memory_line *line_at(running_group *group, place at, bool create)
{
    place start = {at.address - at.address % LINE_BYTES, at.space};
    uint32_t index = wls_map_get(&group->lines, (wls_text){(char *)&start, sizeof start});
    if (index != WLS_NONE || !create)
        return index == WLS_NONE ? NULL : group->line_list.items[index];
    struct memory_line *line = WLS_NEW(group->arena, struct memory_line);
    line->start = start;
    *wls_map_at(group->arena, &group->lines, (wls_text){(char *)&line->start, sizeof start}) =
        group->line_list.count;
    WLS_PUSH(group->arena, &group->line_list, line);
    return line;
}

static void write_memory(running_group *group, place at, unsigned size, const uint8_t *data)
{
    struct memory_line *line = NULL;
    for (unsigned i = 0; i < size; i++, at.address++) {
        if (!line || at.address % LINE_BYTES == 0)
            line = line_at(group, at, true);
        line->bytes[at.address % LINE_BYTES] = data[i];
        line->written |= UINT64_C(1) << at.address % LINE_BYTES;
    }
}

static void read_memory(running_group *group, place at, unsigned size, bool modest, uint8_t *data)
{
    const struct memory_line *line = NULL;
    uint32_t word = 0;
    for (unsigned i = 0; i < size; i++, at.address++) {
        unsigned offset = at.address % LINE_BYTES;
        if (i == 0 || offset == 0)
            line = line_at(group, at, false);
        if (i == 0 || offset % 4 == 0) {
            uint64_t hash = stir(stir(stir(group->launch->seed, at.space), at.address / 4), 0);
            word = modest ? modest_number(hash) : (uint32_t)hash;
        }
        data[i] = line && (line->written >> offset & 1) ? line->bytes[offset]
                                                        : (uint8_t)(word >> 8 * (offset % 4));
    }
}

void start_memory(running_group *group)
{
    for (uint32_t i = 0; i < group->launch->memory.count; i++) {
        const preset_word *word = &group->launch->memory.items[i];
        write_memory(group, (place){word->place, SPACE_GLOBAL}, 4, (const uint8_t *)&word->value);
    }
}

static void fill_lds(running_group *group)
{
    if (!group->lds) {
        uint64_t *words = WLS_NEW_RAW(group->arena, uint64_t, LDS_SIZE / 8);
        for (unsigned i = 0; i < LDS_SIZE / 8; i++)
            words[i] = stir(stir(group->launch->seed, i), SPACE_LDS);
        group->lds = (uint8_t *)words;
    }
}

/* Notes an access to LDS. False if it lies past the end. */
static bool touch_lds(transaction *t, uint64_t address, unsigned size, const uint8_t *written)
{
    running_group *group = t->group;
    fill_lds(group);
    if (!t->access) {
        bool is_transfer = wls_has(t->operation, WLS_IS_LDS_DMA);
        t->access = WLS_NEW(group->arena, lds_access);
        *t->access = (lds_access){.instruction = t->wave->at,
                                  .done_at = WLS_NONE,
                                  .wave = t->wave->number,
                                  .writes = written != NULL,
                                  .is_atomic = wls_has(t->operation, WLS_IS_ATOMIC),
                                  .is_transfer = is_transfer,
                                  .is_used = is_transfer};
    }
    if (address + size > (group->launch->lds_bytes ? group->launch->lds_bytes : LDS_SIZE)) {
        if (group->run.first_overrun == WLS_NONE)
            group->run.first_overrun = t->wave->at;
        return false;
    }
    watch_lds(group, t->access, (uint32_t)address, size, written);
    return true;
}

static void record(transaction *t, group_effect_kind kind, place at, unsigned size,
                   const void *data)
{
    if (!t->group->launch->records_effects)
        return;
    group_effect effect = {.address = at.address,
                           .opcode = kind == GROUP_ATOMIC ? (uint32_t)t->atomic.name_hash : 0,
                           .instruction = t->wave->at,
                           .kind = (uint8_t)kind,
                           .space = (uint8_t)at.space,
                           .wave = t->wave->number,
                           .lane = (uint8_t)t->lane,
                           .size = (uint8_t)size};
    memcpy(effect.data, data, WLS_MIN(size, sizeof effect.data));
    WLS_PUSH(t->group->arena, &t->group->run.effects, effect);
}

static void load(transaction *t, place at, unsigned size, uint8_t *data)
{
    bool modest = t->group->launch->modest_vector_data || wls_has(t->operation, WLS_IS_SMEM);
    if (at.space != SPACE_LDS)
        read_memory(t->group, at, size, modest, data);
    else if (touch_lds(t, at.address, size, NULL))
        memcpy(data, t->group->lds + at.address, size);
    else
        memset(data, 0, size);
}

static void put(transaction *t, place at, unsigned size, const uint8_t *data)
{
    if (at.space != SPACE_LDS)
        write_memory(t->group, at, size, data);
    else if (touch_lds(t, at.address, size, data))
        memcpy(t->group->lds + at.address, data, size);
}

static void store(transaction *t, place at, unsigned size, const uint8_t *data)
{
    record(t, GROUP_STORE, at, size, data);
    put(t, at, size, data);
}

/* ---- Addresses ---- */

static uint64_t operand_in(const transaction *t, wls_role role)
{
    return operand_value(t->wave->registers, t->operation, wls_find_operand(t->operation, role),
                         t->lane);
}

static place private_place(const transaction *t, uint64_t address)
{
    return (place){(uint32_t)address, SPACE_PRIVATE | t->wave->number << 8 | t->lane << 16};
}

static place buffer_place(const transaction *t)
{
    enum {
        ADDS_LANE = 1 << 23
    };
    const wls_operand *base = wls_find_operand(t->operation, WLS_ROLE_BASE);
    const uint32_t *descriptor = &t->wave->registers->scalars[base->registers.first];
    uint64_t address = operand_in(t, WLS_ROLE_ADDRESS);
    uint32_t offset = (uint32_t)operand_in(t, WLS_ROLE_OFFSET) + (uint32_t)t->operation->offset;
    if (t->operation->modifiers & WLS_MOD_IDXEN) {
        offset += (uint32_t)address * (descriptor[1] >> 16 & 0x3fff);
        address >>= 32;
    }
    offset += t->operation->modifiers & WLS_MOD_OFFEN ? (uint32_t)address : 0;
    if (descriptor[3] & ADDS_LANE)
        return private_place(t, offset);
    return (place){low_bits(operand_in(t, WLS_ROLE_BASE), 48) + offset, SPACE_GLOBAL};
}

static place memory_place(const transaction *t)
{
    const wls_operation *operation = t->operation;
    if (operation->encoding == WLS_BUFFER)
        return buffer_place(t);
    uint64_t address = operand_in(t, WLS_ROLE_ADDRESS), base = operand_in(t, WLS_ROLE_BASE);
    if (modifier_text(operation, "scale_offset"))
        address *= operation->access_bytes;
    address += (uint64_t)(int64_t)operation->offset + operand_in(t, WLS_ROLE_OFFSET);
    if (operation->encoding == WLS_SCRATCH)
        return private_place(t, base + address);
    if (operation->encoding == WLS_FLAT && (base + address) >> 32 == SHARED_APERTURE)
        return (place){(uint32_t)(base + address), SPACE_LDS};
    return (place){low_bits(base + address, 48), SPACE_GLOBAL};
}

/* Returns how many addresses the instruction has. */
static unsigned places_of(const transaction *t, place at[2])
{
    const wls_operation *operation = t->operation;
    if (!wls_has(operation, WLS_IS_DS)) {
        at[0] = memory_place(t);
        return 1;
    }
    uint32_t base = (uint32_t)operand_in(t, WLS_ROLE_ADDRESS), unit = 1;
    if (strstr(t->name, "addtid"))
        base = (t->wave->registers->scalars[WLS_M0] & 0xffff) + 4 * t->lane;
    bool is_pair = strstr(t->name, "read2") || strstr(t->name, "write2") ||
                   strstr(t->name, "xchg2") || strstr(t->name, "2addr");
    if (is_pair)
        unit = operation->access_bytes *
               (strstr(t->name, "st64") || strstr(t->name, "stride64") ? 64u : 1u);
    at[0] = (place){base + (uint32_t)operation->offset * unit, SPACE_LDS};
    at[1] = (place){base + operation->offset1 * unit, SPACE_LDS};
    return is_pair ? 2 : 1;
}

/* ---- Loads, stores and atomics ---- */

static void read_data(const transaction *t, const wls_operand *operand, uint32_t *words)
{
    for (unsigned i = 0; operand && i < operand->registers.count; i++)
        words[i] = register_value(t->wave->registers, operand->registers.first + i, t->lane);
    if (strstr(t->name, "d16_hi"))
        words[0] >>= 16;
}

static void write_result(transaction *t, const wls_operand *result, uint32_t *words)
{
    wave_registers *registers = t->wave->registers;
    unsigned size = t->operation->access_bytes, first = result->registers.first;
    bool is_signed = strstr(t->name, "_sbyte") || strstr(t->name, "_sshort") ||
                     strstr(t->name, "_i8") || strstr(t->name, "_i16");
    if (size < 4)
        words[0] =
            (uint32_t)extend(words[0], (number_type){is_signed ? 'i' : 'u', (uint8_t)(8 * size)});
    uint32_t old = register_value(registers, first, t->lane);
    if (result->use & WLS_HIGH_HALF)
        words[0] = words[0] << 16 | (old & 0xffff);
    else if (result->use & WLS_LOW_HALF)
        words[0] = (words[0] & 0xffff) | (old & 0xffff0000);
    /* A transposing load gives each lane parts of what other lanes address. */
    bool transposes = strstr(t->name, "_tr") != NULL;
    for (unsigned i = 0; i < result->registers.count; i++) {
        uint32_t word = transposes ? (uint32_t)stir(t->operation->mnemonic, words[i]) : words[i];
        if (wls_is_scalar(first))
            registers->scalars[first + i] = word;
        else
            lanes_of(registers, first + i)[t->lane] = word;
    }
}

static uint64_t atomic_result(const transaction *t, uint64_t old, uint64_t datum, uint64_t other)
{
    number_type type = {t->atomic.source.letter, (uint8_t)(8 * t->operation->access_bytes)};
    if (strstr(t->name, "cmpswap") || strstr(t->name, "cmpstore"))
        return old == other ? datum : old;
    if (strstr(t->name, "cmpst"))
        return old == datum ? other : old;
    lane_inputs in = {.a = extend(old, type),
                      .b = extend(datum, type),
                      .is_signed = type.letter == 'i',
                      .bits = type.bits};
    /* An unknown operation adds a hash, so that the order of two still does not matter. */
    return t->atomic.compute ? t->atomic.compute(&in) : old + stir(t->atomic.name_hash, datum);
}

static void run_atomic(transaction *t, place at, const uint32_t *data, uint8_t *old_bytes)
{
    unsigned size = WLS_MIN(t->operation->access_bytes, 8);
    uint64_t old = 0, datum = 0, other = 0;
    memcpy(&datum, data, size);
    memcpy(&other, (const uint8_t *)data + size, size);
    if (at.space == SPACE_LDS)
        fill_lds(t->group);
    if (at.space != SPACE_LDS)
        load(t, at, size, (uint8_t *)&old);
    else if (at.address + size <= LDS_SIZE)
        memcpy(&old, t->group->lds + at.address, size);
    uint64_t now = atomic_result(t, old, datum, other);
    record(t, GROUP_ATOMIC, at, 2 * size, data);
    put(t, at, size, (const uint8_t *)&now);
    memcpy(old_bytes, &old, size);
}

static void run_lane(transaction *t)
{
    const wls_operation *operation = t->operation;
    unsigned size = operation->access_bytes;
    uint32_t data[2 * MOST_LANE_BYTES / 4] = {0}, result[2 * MOST_LANE_BYTES / 4] = {0};
    const wls_operand *datum = wls_find_operand(operation, WLS_ROLE_DATA);
    read_data(t, datum, data);
    const wls_operand *second = wls_find_operand(operation, WLS_ROLE_DATA1);
    if (second)
        read_data(t, second, data + size / 4);
    place at[2];
    for (unsigned i = 0, count = places_of(t, at); i < count; i++) {
        size_t offset = (size_t)i * size;
        if (wls_has(operation, WLS_IS_ATOMIC))
            run_atomic(t, at[i], data + offset / 4, (uint8_t *)result + offset);
        else if (wls_has(operation, WLS_STORES))
            store(t, at[i], size, (const uint8_t *)data + offset);
        else
            load(t, at[i], size, (uint8_t *)result + offset);
    }
    const wls_operand *written = wls_find_operand(operation, WLS_ROLE_DST);
    if (!written && datum && (datum->use & WLS_WRITE))
        written = datum;
    if (written && written->kind == WLS_OPERAND_REGISTERS)
        write_result(t, written, result);
}

/* ---- Transfers ---- */

static void move(transaction *t, place memory, uint32_t lds_address, unsigned size)
{
    uint8_t bytes[16];
    place lds = {lds_address, SPACE_LDS};
    bool leaves_lds = strstr(t->name, "store") != NULL;
    load(t, leaves_lds ? lds : memory, size, bytes);
    store(t, leaves_lds ? memory : lds, size, bytes);
}

static void run_transfer_lane(transaction *t)
{
    const wls_operation *operation = t->operation;
    unsigned size = operation->access_bytes;
    uint32_t address = (uint32_t)operation->offset;
    if (wls_has(operation, WLS_IS_ASYNC)) {
        address += (uint32_t)operand_in(t, WLS_ROLE_LDS_ADDRESS);
    } else {
        bool wide = wls_target_in(t->wave->registers->target, WLS_GFX950);
        address += t->wave->registers->scalars[WLS_M0] & (wide ? 0x3ffff : 0xffff);
        address += t->lane * (size > 4 ? 16 : 4);
    }
    move(t, memory_place(t), address, size);
}

/* The descriptor's fields are as HipKittens and Triton fill them in. */
static void run_tensor(transaction *t)
{
    const wls_operation *operation = t->operation;
    uint32_t groups[4][8] = {0};
    for (unsigned i = 0; i < 4 && i < operation->operand_count; i++)
        if (operation->operands[i].kind == WLS_OPERAND_REGISTERS &&
            operation->operands[i].role == WLS_ROLE_BASE)
            read_data(t, &operation->operands[i], groups[i]);
    uint32_t control = groups[1][0];
    bool gathers = groups[0][0] >> 31, pads = (control >> 20 & 1) && !strstr(t->name, "store");
    uint64_t row = (uint64_t)(groups[1][3] >> 16) << (control >> 16 & 3), size = row;
    uint32_t counts[] = {groups[1][4] & 0xffff, groups[1][4] >> 16, groups[2][3] >> 16,
                         groups[3][2] >> 16};
    for (unsigned i = 0; i < (gathers ? 1 : WLS_COUNT_OF(counts)) && size <= LDS_SIZE; i++)
        size *= WLS_MAX(counts[i], 1);
    uint32_t interval = 8u << (control >> 22 & 7), gap = pads ? 4 * ((control >> 25) + 1) : 0;
    uint64_t start = low_bits(groups[0][2] | (uint64_t)groups[0][3] << 32, 48);
    uint64_t stride = (uint64_t)groups[1][5] << (control >> 16 & 3);
    unsigned step = row % 4 ? 1 : 4;
    for (uint32_t at = 0; (groups[0][0] & 3) && at < WLS_MIN(size, LDS_SIZE); at += step)
        move(t, (place){start + at / row * stride + at % row, SPACE_GLOBAL},
             groups[0][1] + at + at / interval * gap, step);
}

bool is_plain_memory_operation(const wls_operation *operation)
{
    return wls_has(operation, WLS_LOADS | WLS_STORES) && !wls_has(operation, WLS_IS_GDS) &&
           operation->encoding != WLS_IMAGE && wls_has(operation, WLS_IS_MEMORY) &&
           (operation->access_bytes || operation->encoding == WLS_TENSOR);
}

lds_access *run_memory_operation(running_group *group, running_wave *wave)
{
    const wls_operation *operation = wls_operation_at(group->function, wave->at);
    transaction t = {.group = group,
                     .wave = wave,
                     .operation = operation,
                     .name = wls_mnemonic_name(operation->mnemonic)};
    if (wls_has(operation, WLS_IS_ATOMIC))
        t.atomic = meaning_of_atomic(t.name);
    if (operation->encoding == WLS_TENSOR) {
        run_tensor(&t);
        return t.access;
    }
    uint64_t lanes = wls_has(operation, WLS_IS_SMEM) ? 1 : lane_mask(wave->registers, WLS_EXEC_LO);
    for (; lanes; lanes &= lanes - 1) {
        t.lane = (unsigned)__builtin_ctzll(lanes);
        if (wls_has(operation, WLS_IS_LDS_DMA))
            run_transfer_lane(&t);
        else
            run_lane(&t);
    }
    return t.access;
}

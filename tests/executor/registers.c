/* Meanings are read from the words of a mnemonic, unlike the analysis, which has a table. */
#include "executor/registers.h"

#include "support/random.h"

typedef struct value {
    uint64_t bits;
    bool known;
} value;

struct register_file {
    uint32_t bits[WLS_REGISTER_COUNT];
    bool known[WLS_REGISTER_COUNT];
    uint16_t mask_size; /* registers in a lane mask */
    uint64_t memory_seed;
    bool indexing; /* between s_set_gpr_idx_on and _off */
};

/* What an instruction gives; all zeros is unknown. */
typedef struct outcome {
    value result, scc, exec;
} outcome;

static const wls_registers SCC = {WLS_SCC, 1};

static value known(uint64_t bits)
{
    return (value){bits, true};
}

static uint32_t seeded_word(uint64_t seed)
{
    static const uint32_t edges[] = {UINT32_MAX, UINT32_MAX - 1, INT32_MAX, 1u << 31, 64, 65536};
    uint32_t kind = random_below(&seed, 10);
    if (kind == 0)
        return edges[random_below(&seed, WLS_COUNT_OF(edges))];
    return kind == 1 ? (uint32_t)random_next(&seed) : random_below(&seed, kind < 6 ? 2 : 9);
}

static value read_registers(const register_file *file, wls_registers registers)
{
    value read = {0, registers.count <= 2};
    for (unsigned i = 0; read.known && i < registers.count; i++) {
        read.bits |= (uint64_t)file->bits[registers.first + i] << 32 * i;
        read.known = file->known[registers.first + i];
    }
    return read;
}

static void write_registers(register_file *file, wls_registers registers, value written)
{
    for (unsigned i = 0; i < registers.count; i++) {
        file->bits[registers.first + i] = (uint32_t)(written.bits >> 32 * (i % 2));
        file->known[registers.first + i] = written.known && registers.count <= 2;
    }
}

static value read_mask(const register_file *file, uint16_t first)
{
    return read_registers(file, (wls_registers){first, file->mask_size});
}

static uint64_t all_lanes(const register_file *file)
{
    return file->mask_size == 2 ? UINT64_MAX : UINT32_MAX;
}

register_file *new_register_file(wls_arena *arena, const wls_target *target, uint64_t seed)
{
    register_file *file = WLS_NEW(arena, register_file);
    file->mask_size = target->wave_size / 32;
    file->memory_seed = random_next(&seed);
    for (uint16_t number = 0; number < (uint16_t)WLS_EXEC_LO; number++)
        write_registers(file, (wls_registers){number, 1}, known(seeded_word(random_next(&seed))));
    write_registers(file, SCC, known(random_below(&seed, 2)));
    write_registers(file, (wls_registers){WLS_EXEC_LO, file->mask_size}, known(UINT64_MAX));
    return file;
}

static value read_operand(const register_file *file, const wls_operand *operand, bool wide)
{
    if (!operand || (operand->use & (WLS_ALTERED | WLS_INDEXED | WLS_LOW_HALF | WLS_HIGH_HALF)))
        return (value){0};
    if (operand->kind == WLS_OPERAND_REGISTERS)
        return read_registers(file, operand->registers);
    if (operand->kind != WLS_OPERAND_CONSTANT)
        return (value){0};
    /* How a literal widens depends on the instruction; only small ones are beyond doubt. */
    if (wide)
        return (value){(uint64_t)(int64_t)operand->value,
                       operand->value >= -16 && operand->value < 1 << 24};
    return known((uint32_t)operand->value);
}

/* Whether the mnemonic is `stem` and a 32-bit or 64-bit integer type, as in s_and_b64. */
static bool is(const char *name, const char *stem)
{
    size_t size = strlen(stem);
    if (strncmp(name, stem, size) != 0 || name[size] != '_' || !name[size + 1])
        return false;
    const char *type = name + size + 1;
    return strchr("biu", *type) && (!strcmp(type + 1, "32") || !strcmp(type + 1, "64"));
}

static bool has_type(const char *name, const char *type)
{
    return strncmp(strrchr(name, '_') + 1, type, strlen(type)) == 0;
}

static bool is_wide(const char *name)
{
    return strcmp(name + strlen(name) - 2, "64") == 0;
}

/* `relation` is the end of a mnemonic, such as "lt_i32". */
static value compare(const char *relation, value a, value b)
{
    int order = WLS_ORDER(a.bits, b.bits);
    if (has_type(relation, "i"))
        order = is_wide(relation) ? WLS_ORDER((int64_t)a.bits, (int64_t)b.bits)
                                  : WLS_ORDER((int32_t)a.bits, (int32_t)b.bits);
    static const struct {
        const char *name;
        bool holds[3]; /* for less, equal and greater */
    } relations[] = {{"eq", {0, 1, 0}}, {"lg", {1, 0, 1}}, {"ne", {1, 0, 1}}, {"lt", {1, 0, 0}},
                     {"le", {1, 1, 0}}, {"gt", {0, 0, 1}}, {"ge", {0, 1, 1}}};
    for (unsigned i = 0; i < WLS_COUNT_OF(relations); i++)
        if (is(relation, relations[i].name))
            return (value){relations[i].holds[order + 1], a.known && b.known};
    return (value){0};
}

/* The operations that set SCC if their result is not zero. */
static value bitwise(const char *name, uint64_t a, uint64_t b)
{
    unsigned width = is_wide(name) ? 64 : 32, shift = b % width;
    int64_t extended = width == 64 ? (int64_t)a : (int32_t)a;
    const struct {
        const char *stem;
        uint64_t bits;
    } results[] = {
        {"s_and", a & b},       {"s_or", a | b},
        {"s_xor", a ^ b},       {"s_andn2", a & ~b},
        {"s_and_not1", a & ~b}, {"s_orn2", a | ~b},
        {"s_or_not1", a | ~b},  {"s_nand", ~(a & b)},
        {"s_nor", ~(a | b)},    {"s_xnor", ~(a ^ b)},
        {"s_not", ~a},          {"s_lshl", a << shift},
        {"s_lshr", a >> shift}, {"s_ashr", (uint64_t)(extended >> shift)},
    };
    for (unsigned i = 0; i < WLS_COUNT_OF(results); i++)
        if (is(name, results[i].stem))
            return known(width == 64 ? results[i].bits : (uint32_t)results[i].bits);
    return (value){0};
}

static outcome add(bool is_signed, uint64_t a, uint64_t b, int sign, uint64_t carry)
{
    int64_t sum = is_signed ? (int64_t)(int32_t)a + sign * (int64_t)(int32_t)b
                            : (int64_t)a + sign * (int64_t)(b + carry);
    bool overflows = is_signed ? sum != (int32_t)sum : sum != (uint32_t)sum;
    return (outcome){.result = known((uint32_t)sum), .scc = known(overflows)};
}

static outcome arithmetic(const char *name, value a, value b, value scc)
{
    bool is_signed = has_type(name, "i");
    if (is_wide(name))
        return (outcome){0};
    if (is(name, "s_add") || is(name, "s_add_co") || is(name, "s_addk") || is(name, "s_addk_co"))
        return add(is_signed, a.bits, b.bits, 1, 0);
    if (is(name, "s_sub") || is(name, "s_sub_co"))
        return add(is_signed, a.bits, b.bits, -1, 0);
    if (scc.known && (is(name, "s_addc") || is(name, "s_add_co_ci")))
        return add(false, a.bits, b.bits, 1, scc.bits);
    if (scc.known && (is(name, "s_subb") || is(name, "s_sub_co_ci")))
        return add(false, a.bits, b.bits, -1, scc.bits);
    if (is(name, "s_mul") || is(name, "s_mulk"))
        return (outcome){.result = known((uint32_t)(a.bits * b.bits))};
    if (is(name, "s_min") || is(name, "s_max")) {
        bool is_min = is(name, "s_min");
        value order = is_min ? compare(is_signed ? "lt_i32" : "lt_u32", a, b)
                             : compare(is_signed ? "gt_i32" : "gt_u32", a, b);
        /* The ISA guides differ on SCC for equal operands. */
        return (outcome){.result = order.bits ? a : b, .scc = {order.bits, a.bits != b.bits}};
    }
    return (outcome){0};
}

static outcome save_exec(const register_file *file, const char *name, value source)
{
    value exec = read_mask(file, WLS_EXEC_LO);
    char plain[40] = "";
    const char *word = strstr(name, "_saveexec");
    memcpy(plain, name, (size_t)(word - name));
    memcpy(plain + (word - name), strrchr(name, '_'), sizeof "_b32");
    value now = bitwise(plain, source.bits, exec.bits);
    now.known &= source.known && exec.known;
    return (outcome){.result = exec, .scc = {now.bits != 0, now.known}, .exec = now};
}

static outcome run_scalar(const register_file *file, const wls_operation *operation)
{
    const char *name = wls_mnemonic_name(operation->mnemonic);
    value a = read_operand(file, wls_find_operand(operation, WLS_ROLE_SRC0), is_wide(name));
    value b = read_operand(file, wls_find_operand(operation, WLS_ROLE_SRC1), is_wide(name));
    value scc = read_registers(file, SCC);
    const wls_operand *field = wls_find_operand(operation, WLS_ROLE_IMMEDIATE);
    if (operation->encoding == WLS_SOPK && field && field->kind == WLS_OPERAND_CONSTANT) {
        a = read_operand(file, &operation->operands[0], false);
        b = known(has_type(name, "u") ? (uint16_t)field->value : (uint32_t)(int16_t)field->value);
    }
    if (is(name, "s_mov") || is(name, "s_movk"))
        return (outcome){.result = is(name, "s_mov") ? a : b};
    if (is(name, "s_cselect") && scc.known)
        return (outcome){.result = scc.bits ? a : b};
    if (strstr(name, "_saveexec"))
        return save_exec(file, name, a);
    if (!a.known || (!b.known && !is(name, "s_not")))
        return (outcome){0};
    if (strstr(name, "s_cmp") == name)
        return (outcome){.scc = compare(strchr(name + 2, '_') + 1, a, b)};
    if (is(name, "s_bitcmp0") || is(name, "s_bitcmp1")) {
        bool bit = a.bits >> b.bits % (is_wide(name) ? 64 : 32) & 1;
        return (outcome){.scc = known(bit == is(name, "s_bitcmp1"))};
    }
    value result = bitwise(name, a.bits, b.bits);
    if (result.known)
        return (outcome){.result = result, .scc = known(result.bits != 0)};
    return arithmetic(name, a, b, scc);
}

static bool all_lanes_run(const register_file *file)
{
    value exec = read_mask(file, WLS_EXEC_LO);
    return exec.known && exec.bits == all_lanes(file);
}

static outcome run_vector(const register_file *file, const wls_operation *operation)
{
    const char *name = wls_mnemonic_name(operation->mnemonic);
    if (file->indexing || operation->modifiers || wls_has(operation, WLS_IS_DPP | WLS_IS_SDWA))
        return (outcome){0};
    value a = read_operand(file, wls_find_operand(operation, WLS_ROLE_SRC0), is_wide(name));
    value b = read_operand(file, wls_find_operand(operation, WLS_ROLE_SRC1), is_wide(name));
    if (strstr(name, "v_cmp_") == name) {
        value holds = compare(name + strlen("v_cmp_"), a, b), exec = read_mask(file, WLS_EXEC_LO);
        return (outcome){.result = {holds.bits ? exec.bits : 0, holds.known && exec.known}};
    }
    if (is(name, "v_readfirstlane") || (is(name, "v_mov") && all_lanes_run(file)))
        return (outcome){.result = a};
    value mask = read_operand(file, wls_find_operand(operation, WLS_ROLE_MASK), true);
    if (is(name, "v_cndmask") && all_lanes_run(file) && mask.known &&
        (mask.bits == 0 || mask.bits == all_lanes(file)))
        return (outcome){.result = mask.bits ? b : a};
    return (outcome){0};
}

/* Another wave may write memory at any time, so each load may give anything. */
static bool load(register_file *file, const wls_operation *operation, const wls_operand *result)
{
    if (!wls_has(operation, WLS_LOADS) || operation->access_bytes % 4 ||
        (result->use & WLS_PARTIAL) || (!wls_has(operation, WLS_IS_SMEM) && !all_lanes_run(file)))
        return false;
    for (uint16_t i = 0; i < result->registers.count; i++)
        write_registers(file, (wls_registers){(uint16_t)(result->registers.first + i), 1},
                        known(seeded_word(random_next(&file->memory_seed))));
    return true;
}

static void forget(register_file *file, unsigned first, unsigned end)
{
    memset(file->known + first, 0, end - first);
}

void compute(register_file *file, const wls_instruction *instruction)
{
    const wls_operation *operation = instruction->operation;
    outcome done = wls_has(operation, WLS_IS_SALU)   ? run_scalar(file, operation)
                   : wls_has(operation, WLS_IS_VALU) ? run_vector(file, operation)
                                                     : (outcome){0};
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (!(operand->use & WLS_WRITE) || load(file, operation, operand))
            continue;
        unsigned first = operand->registers.first;
        if ((operand->use & WLS_INDEXED) || (file->indexing && wls_is_vector(first)))
            forget(file, first, wls_is_vector(first) ? WLS_REGISTER_COUNT : WLS_VCC_LO);
        write_registers(file, operand->registers,
                        first == WLS_SCC                ? done.scc
                        : operand->role == WLS_ROLE_DST ? done.result
                                                        : done.exec);
    }
    if (wls_has(operation, WLS_IS_CALL) && instruction->flow != WLS_FLOW_LOCAL)
        forget(file, 0, WLS_REGISTER_COUNT);
    if (operation->mnemonic == WLS_OP_S_SET_GPR_IDX_ON ||
        operation->mnemonic == WLS_OP_S_SET_GPR_IDX_OFF)
        file->indexing = operation->mnemonic == WLS_OP_S_SET_GPR_IDX_ON;
}

bool decide_branch(const register_file *file, const wls_operation *branch, bool *taken)
{
    const struct {
        wls_mnemonic if_zero, if_not_zero;
        value tested;
    } conditions[] = {
        {WLS_OP_S_CBRANCH_SCC0, WLS_OP_S_CBRANCH_SCC1, read_registers(file, SCC)},
        {WLS_OP_S_CBRANCH_VCCZ, WLS_OP_S_CBRANCH_VCCNZ, read_mask(file, WLS_VCC_LO)},
        {WLS_OP_S_CBRANCH_EXECZ, WLS_OP_S_CBRANCH_EXECNZ, read_mask(file, WLS_EXEC_LO)},
    };
    for (unsigned i = 0; i < WLS_COUNT_OF(conditions); i++) {
        bool on_zero = branch->mnemonic == conditions[i].if_zero;
        if (on_zero || branch->mnemonic == conditions[i].if_not_zero) {
            *taken = (conditions[i].tested.bits == 0) == on_zero;
            return conditions[i].tested.known;
        }
    }
    return false;
}

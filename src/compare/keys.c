#include "compare/keys.h"

#include "compare/behaviour.h"
#include "compare/places.h"
#include "input/bytes.h"
#include "input/text/assembly_lexer.h"
#include "isa/pairs.h"

#include <assert.h>

enum {
    USE_THAT_MATTERS = WLS_ALTERED | WLS_LOW_HALF | WLS_HIGH_HALF | WLS_FLOATING | WLS_INDEXED,
    FURTHEST_FROM_PC = 32, /* instructions */
};

/* Another opcode that computes the same bits: `same`, with its first two sources swapped or not. */
typedef struct synonym {
    uint16_t same;
    bool is_swapped, commutes;
} synonym;

#define COMMUTES(name) [WLS_OP_V_##name] = {WLS_OP_V_##name, false, true}
#define SAME_AS(name, other, commutes) [WLS_OP_V_##name] = {WLS_OP_V_##other, false, commutes}
#define MIRRORS(name, other)                                                                       \
    SAME_AS(other, other, false), [WLS_OP_V_##name] = {WLS_OP_V_##other, true, false}
#define COMPARES(cmp, type)                                                                        \
    MIRRORS(cmp##_GT_##type, cmp##_LT_##type), MIRRORS(cmp##_GE_##type, cmp##_LE_##type),          \
        MIRRORS(cmp##_NGT_##type, cmp##_NLT_##type), MIRRORS(cmp##_NGE_##type, cmp##_NLE_##type),  \
        COMMUTES(cmp##_EQ_##type), COMMUTES(cmp##_NEQ_##type), COMMUTES(cmp##_LG_##type),          \
        COMMUTES(cmp##_NLG_##type), COMMUTES(cmp##_O_##type), COMMUTES(cmp##_U_##type)
#define ARITHMETIC(type)                                                                           \
    COMMUTES(ADD_##type), COMMUTES(MUL_##type), COMMUTES(FMA_##type), COMMUTES(MIN_##type),        \
        COMMUTES(MAX_##type), COMMUTES(MIN_NUM_##type), COMMUTES(MAX_NUM_##type),                  \
        COMMUTES(MINIMUM_##type), COMMUTES(MAXIMUM_##type), COMPARES(CMP, type),                   \
        COMPARES(CMPX, type)

/* Integer opcodes are not here: analysis/semantics.h says what they compute. */
static const synonym synonyms[WLS_MNEMONIC_COUNT] = {
    ARITHMETIC(F16),
    ARITHMETIC(F32),
    ARITHMETIC(F64),
    COMMUTES(MAD_F32),
    COMMUTES(FMAC_F16),
    COMMUTES(FMAAK_F32),
    COMMUTES(PK_ADD_F16),
    COMMUTES(PK_MUL_F16),
    COMMUTES(PK_FMA_F16),
    COMMUTES(PK_ADD_F32),
    COMMUTES(PK_MUL_F32),
    COMMUTES(PK_FMA_F32),
    MIRRORS(SUBREV_F16, SUB_F16),
    MIRRORS(SUBREV_F32, SUB_F32),
    [WLS_OP_V_DUAL_SUBREV_F32] = {WLS_OP_V_SUB_F32, true, false},
    SAME_AS(FMAC_F32, FMA_F32, true),
    SAME_AS(FMAC_F64, FMA_F64, true),
    SAME_AS(MAC_F32, MAD_F32, true),
    SAME_AS(DUAL_FMAC_F32, FMA_F32, true),
    SAME_AS(DUAL_FMA_F32, FMA_F32, true),
    SAME_AS(DUAL_ADD_F32, ADD_F32, true),
    SAME_AS(DUAL_MUL_F32, MUL_F32, true),
    SAME_AS(DUAL_SUB_F32, SUB_F32, false),
    SAME_AS(DUAL_MIN_F32, MIN_F32, true),
    SAME_AS(DUAL_MAX_F32, MAX_F32, true),
    SAME_AS(DUAL_MIN_NUM_F32, MIN_NUM_F32, true),
    SAME_AS(DUAL_MAX_NUM_F32, MAX_NUM_F32, true),
};

static unsigned half_of(const wls_operand *operand)
{
    return operand->use & WLS_SECOND;
}

wls_term *wls_operand_term(const wls_instance *site, wls_role role, unsigned nth)
{
    for (unsigned i = 0; i < site->operation->operand_count; i++) {
        const wls_operand *operand = &site->operation->operands[i];
        if (operand->role == role && half_of(operand) == site->half)
            return nth < site->operands[i].count
                       ? site->inputs.items[site->operands[i].first + nth].term
                       : NULL;
    }
    return NULL;
}

wls_term *wls_scalar_offset(wls_proof *proof, const wls_instance *site)
{
    const wls_operand *offset = wls_find_operand(site->operation, WLS_ROLE_OFFSET);
    if (!offset || (offset->kind == WLS_OPERAND_SPECIAL && offset->value == WLS_SPECIAL_NULL))
        return wls_constant_term(&proof->terms, 0);
    return offset->kind == WLS_OPERAND_CONSTANT
               ? wls_constant_term(&proof->terms, (uint32_t)offset->value)
               : wls_operand_term(site, WLS_ROLE_OFFSET, 0);
}

/* Symbols */

static bool is_label(const wls_function *function, wls_text name)
{
    for (uint32_t i = 0; i < function->label_count; i++)
        if (wls_text_equal(function->labels[i].name, name))
            return true;
    return false;
}

bool wls_is_unknown_field(const wls_operation *operation, const wls_field *field)
{
    bool is_name = field->id == WLS_FIELD_FORMAT || field->id == WLS_FIELD_DIM ||
                   (field->id >= WLS_FIELD_A_SCALE && field->id <= WLS_FIELD_B_SCALE_FORMAT) ||
                   field->id >= WLS_FIELD_OPERAND0;
    return field->text && !is_name && operation->mnemonic != WLS_OP_DS_SWIZZLE_B32;
}

/* A symbol with a relocation, or that control goes to, names an address. Any other that is no label
 * may stand for a number that differs between the versions. */
wls_text wls_find_unknown_symbol(const wls_function *function, const wls_operation *operation)
{
    if (wls_only_takes_time(operation))
        return (wls_text){0};
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        wls_symbol_reference reference;
        if (operand->kind != WLS_OPERAND_SYMBOL || operand->role == WLS_ROLE_TARGET ||
            (wls_operand_symbol(operation, operand, &reference) && reference.relocation.size))
            continue;
        for (wls_text rest = wls_operand_text(operation, operand); rest.size;) {
            wls_text name = wls_next_symbol(&rest);
            if (name.size && !is_label(function, name))
                return name;
        }
    }
    for (unsigned i = 0; i < operation->field_count; i++)
        if (wls_is_unknown_field(operation, &operation->fields[i]))
            return (wls_text){operation->fields[i].text, operation->fields[i].value};
    return (wls_text){0};
}

/* A relative relocation counts from its own place, so what matters is the addend less the distance
 * from the s_getpc that the result is added to. */
static void add_place(wls_proof *proof, const wls_instance *site, int64_t addend)
{
    wls_applications *table = &proof->table;
    const wls_instruction *code = proof->functions[site->version]->instructions;
    if (!site->pc || site->instruction - site->pc_instruction > FURTHEST_FROM_PC) {
        wls_add_word(table, WLS_NONE - site->version); /* which equals nothing */
        wls_add_word(table, site->instruction);
        return;
    }
    for (uint32_t i = site->pc_instruction + 1; i < site->instruction; i++) {
        addend -= code[i].size;
        if (code[i].size == 0)
            wls_add_text(table, wls_operation_text(code[i].operation));
    }
    wls_add_word(table, site->pc->number);
    wls_add_word(table, (uint32_t)addend);
    wls_add_word(table, (uint32_t)(addend >> 32));
}

static void add_symbol(wls_proof *proof, const wls_instance *site, const wls_operand *operand)
{
    wls_symbol_reference reference;
    if (!wls_operand_symbol(site->operation, operand, &reference) ||
        !wls_text_contains(reference.relocation, "rel")) {
        wls_add_text(&proof->table, wls_operand_text(site->operation, operand));
        return;
    }
    wls_add_text(&proof->table, reference.name);
    wls_add_text(&proof->table, reference.relocation);
    add_place(proof, site, reference.addend);
}

/* Operands */

static void add_operand(wls_proof *proof, const wls_instance *site, unsigned index, unsigned role)
{
    wls_applications *table = &proof->table;
    const wls_operation *operation = site->operation;
    const wls_operand *operand = &operation->operands[index];
    unsigned count = site->operands[index].count, kind = operand->kind;
    const char *callee =
        role == WLS_ROLE_TARGET ? wls_name_callee(proof, site->version, site->instruction) : NULL;
    if (callee) {
        wls_add_word(table, role);
        wls_add_text(table, wls_text_of(callee));
        return;
    }
    /* A scalar load's offset is signed only if it is a number. */
    const wls_term *offset = role == WLS_ROLE_OFFSET ? wls_scalar_offset(proof, site) : NULL;
    if (offset && (kind != WLS_OPERAND_CONSTANT || operand->value >= 0)) {
        wls_add_word(table, role);
        wls_add_word(table, offset->id);
        return;
    }
    /* A constant is a register that holds it, unless it is widened or its halves are picked. */
    bool is_word = kind == WLS_OPERAND_CONSTANT && role >= WLS_ROLE_SRC0 && role <= WLS_ROLE_SRC2 &&
                   !wls_has(operation, WLS_IS_PACKED | WLS_IS_SDWA | WLS_IS_DOT) &&
                   operation->encoding != WLS_VOP3P && !operation->op_sel;
    kind = is_word ? WLS_OPERAND_REGISTERS : kind;
    wls_add_word(table, (uint32_t)(operand->use & USE_THAT_MATTERS) << 16 | kind << 8 | role);
    if (kind == WLS_OPERAND_SYMBOL) {
        add_symbol(proof, site, operand);
    } else if (kind != WLS_OPERAND_REGISTERS) {
        wls_add_word(table, (uint32_t)operand->value);
    } else if (is_word) {
        wls_add_word(table, 1);
        wls_add_word(table, wls_constant_term(&proof->terms, (uint32_t)operand->value)->id);
    } else {
        wls_add_word(table, count ? count : (unsigned)operand->registers.count << 16);
        for (unsigned i = 0; i < count; i++) {
            const wls_term *input = site->inputs.items[site->operands[index].first + i].term;
            assert(input);
            wls_add_word(table, input->id);
        }
    }
}

/* A source, with what the lists of modifiers say of it. */
static void add_source(wls_proof *proof, const wls_instance *site, const unsigned *sources,
                       unsigned nth)
{
    const wls_operation *operation = site->operation;
    uint64_t lists[] = {operation->op_sel, operation->op_sel_hi,
                        wls_field_value(operation, WLS_FIELD_NEG_LO),
                        wls_field_value(operation, WLS_FIELD_NEG_HI)};
    uint32_t entries = 0;
    for (unsigned i = 0; i < WLS_COUNT_OF(lists); i++)
        entries |= (uint32_t)(lists[i] >> nth & 1) << i;
    add_operand(proof, site, sources[nth], WLS_ROLE_SRC0);
    wls_add_word(&proof->table, entries);
}

/* Adds the first two sources in the order that the synonym has them, or if they commute in an order
 * of their own. Says whether that is the other way round. */
static bool add_first_sources(wls_proof *proof, const wls_instance *site, const unsigned *sources,
                              synonym alike)
{
    wls_applications *table = &proof->table;
    uint32_t start = table->key.count;
    add_source(proof, site, sources, alike.is_swapped);
    uint32_t middle = table->key.count;
    add_source(proof, site, sources, !alike.is_swapped);
    size_t size = WLS_MIN(middle - start, table->key.count - middle) * sizeof(uint32_t);
    if (!alike.commutes || memcmp(&table->key.items[start], &table->key.items[middle], size) <= 0)
        return alike.is_swapped;
    table->key.count = start;
    add_source(proof, site, sources, 1);
    add_source(proof, site, sources, 0);
    return true;
}

/* The third source of an accumulating form is its result. */
static bool add_arithmetic(wls_proof *proof, const wls_instance *site, synonym alike)
{
    unsigned sources[2] = {0};
    for (unsigned i = 0; i < site->operation->operand_count; i++) {
        const wls_operand *operand = &site->operation->operands[i];
        if (half_of(operand) == site->half &&
            (operand->role == WLS_ROLE_SRC0 || operand->role == WLS_ROLE_SRC1))
            sources[operand->role - WLS_ROLE_SRC0] = i;
    }
    bool is_commuted = add_first_sources(proof, site, sources, alike);
    for (unsigned i = 0; i < site->operation->operand_count; i++) {
        const wls_operand *operand = &site->operation->operands[i];
        bool is_result = operand->role == WLS_ROLE_DST;
        if (half_of(operand) != site->half || i == sources[0] || i == sources[1] ||
            (operand->role == WLS_ROLE_OTHER && operand->use == (WLS_READ | WLS_HIDDEN)) ||
            (is_result && !site->operands[i].count && !(operand->use & USE_THAT_MATTERS) &&
             operand->kind == WLS_OPERAND_REGISTERS && wls_is_vector(operand->registers.first)))
            continue;
        add_operand(proof, site, i,
                    is_result && (operand->use & WLS_READ) ? WLS_ROLE_SRC2 : operand->role);
    }
    return is_commuted;
}

/* Addresses. Each of these adds one in a form that has the offset in it, or says that it cannot. */

static bool add_lds_address(wls_proof *proof, const wls_instance *site)
{
    const wls_operation *operation = site->operation;
    wls_term *address = wls_operand_term(site, WLS_ROLE_ADDRESS, 0);
    if (!address || !operation->access_bytes || wls_pair_stride(operation) ||
        wls_has(operation, WLS_IS_GDS))
        return false;
    address = wls_binary_term(&proof->terms, WLS_TERM_ADD, address,
                              wls_constant_term(&proof->terms, (uint32_t)operation->offset));
    uint32_t id = wls_representative(&proof->sums, address)->id;
    wls_start_key(&proof->table, WLS_KEY_OPERATION);
    wls_add_word(&proof->table, id);
    return true;
}

static bool add_wide_address(wls_proof *proof, wls_term *low, wls_term *high, wls_term *offset,
                             int64_t constant)
{
    wls_sum address;
    if (!low || !high || !wls_address_sum(&proof->sums, low, high, offset, &address))
        return false;
    address.constant += (uint64_t)constant;
    wls_start_key(&proof->table, WLS_KEY_OPERATION);
    wls_add_sum_to_key(&proof->table, &address);
    return true;
}

static bool add_global_address(wls_proof *proof, const wls_instance *site)
{
    wls_term *base = wls_operand_term(site, WLS_ROLE_BASE, 0);
    wls_term *vector = wls_operand_term(site, WLS_ROLE_ADDRESS, 0);
    wls_term *high = wls_operand_term(site, base ? WLS_ROLE_BASE : WLS_ROLE_ADDRESS, 1);
    /* On gfx1250, the offset in a VGPR is signed. */
    if (!vector || (base && wls_target_in(&proof->functions[0]->target, WLS_GFX1250) &&
                    wls_range_greatest(vector->range) > INT32_MAX))
        return false;
    return add_wide_address(proof, base ? base : vector, high, base ? vector : NULL,
                            site->operation->offset);
}

/* The low two bits of each part are dropped, so only whole words may move between them. */
static bool add_scalar_address(wls_proof *proof, const wls_instance *site)
{
    const wls_term *offset = wls_scalar_offset(proof, site);
    return offset && wls_is_constant_term(offset) && offset->form.low % 4 == 0 &&
           offset->form.low <= INT32_MAX && !site->operation->offset &&
           !wls_operand_term(site, WLS_ROLE_BASE, 2) &&
           add_wide_address(proof, wls_operand_term(site, WLS_ROLE_BASE, 0),
                            wls_operand_term(site, WLS_ROLE_BASE, 1), NULL, offset->form.low);
}

/* Only these two offsets are added before the range is checked. */
static bool add_buffer_offset(wls_proof *proof, const wls_instance *site)
{
    return (site->operation->modifiers & (WLS_MOD_OFFEN | WLS_MOD_IDXEN)) == WLS_MOD_OFFEN &&
           add_wide_address(proof, wls_operand_term(site, WLS_ROLE_ADDRESS, 0),
                            wls_constant_term(&proof->terms, 0), NULL, site->operation->offset);
}

/* Gives a bit for the role of each operand that it has covered. */
static uint32_t start_with_address(wls_proof *proof, const wls_instance *site)
{
    const uint32_t vector = 1u << WLS_ROLE_ADDRESS, base = 1u << WLS_ROLE_BASE;
    const wls_operation *operation = site->operation;
    if (!wls_has(operation, WLS_LOADS | WLS_STORES) || wls_has(operation, WLS_IS_LDS_DMA) ||
        (operation->modifiers & (WLS_MOD_SCALE_OFFSET | WLS_MOD_UNKNOWN_OFFSET)) ||
        (operation->encoding == WLS_SMEM && wls_has(operation, WLS_STORES)))
        return 0;
    switch (operation->encoding) {
    case WLS_DS:
        return add_lds_address(proof, site) ? vector : 0;
    case WLS_GLOBAL:
    case WLS_FLAT:
        return add_global_address(proof, site) ? vector | base : 0;
    case WLS_SMEM:
        return add_scalar_address(proof, site) ? base | 1u << WLS_ROLE_OFFSET : 0;
    case WLS_BUFFER:
        return add_buffer_offset(proof, site) ? vector : 0;
    default:
        return 0;
    }
}

/* The whole key */

/* `left_out` has the entries of the lists of modifiers that go with their sources instead. */
static void add_modifiers(wls_applications *table, const wls_operation *operation, bool has_address,
                          unsigned left_out)
{
    const wls_traits variants = WLS_IS_DPP | WLS_IS_SDWA | WLS_IS_GDS | WLS_IS_LDS_DMA;
    wls_add_word(table, (uint32_t)(operation->traits & variants) |
                            (uint32_t)((operation->traits & variants) >> 32) << 24);
    wls_add_word(table, operation->modifiers);
    wls_add_word(table, has_address ? 0 : (uint32_t)operation->offset);
    wls_add_word(table, (uint32_t)operation->offset1 << 24 | (operation->op_sel & ~left_out) << 16 |
                            (operation->op_sel_hi & ~left_out) << 8 |
                            (uint32_t)operation->format_a << 4 | operation->format_b);
    for (const wls_field *field = operation->fields;
         field < operation->fields + operation->field_count; field++) {
        bool is_list =
            !field->text && (field->id == WLS_FIELD_NEG_LO || field->id == WLS_FIELD_NEG_HI);
        uint64_t value = field->value & ~(uint64_t)(is_list ? left_out : 0);
        if (is_list && value == 0)
            continue;
        wls_add_word(table, field->id | (field->text ? 1u << 8 : 0));
        wls_add_text(table, field->text ? (wls_text){field->text, field->value}
                                        : (wls_text){(const char *)&value, sizeof value});
    }
    wls_add_word(table, WLS_NO_FIELD);
}

/* A constant that is kept in a field is known there by its operand's place. */
static bool has_operand_field(const wls_operation *operation)
{
    return operation->field_count &&
           operation->fields[operation->field_count - 1].id >= WLS_FIELD_OPERAND0;
}

wls_application *wls_identify(wls_proof *proof, const wls_instance *site)
{
    wls_applications *table = &proof->table;
    const wls_operation *operation = site->operation;
    unsigned mnemonic = site->half ? operation->second_mnemonic : operation->mnemonic;
    synonym alike = synonyms[mnemonic];
    bool has_synonym = alike.same && !wls_has(operation, WLS_IS_DPP | WLS_IS_SDWA) &&
                       !has_operand_field(operation);
    uint32_t covered = start_with_address(proof, site);
    bool is_commuted = false;
    if (!covered)
        wls_start_key(table, WLS_KEY_OPERATION);
    uint32_t address_size = table->key.count;
    add_modifiers(table, operation, covered, has_synonym ? 3 : 0);
    if (has_synonym)
        is_commuted = add_arithmetic(proof, site, alike);
    for (unsigned i = 0; !has_synonym && i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (half_of(operand) == site->half && !(covered >> operand->role & 1))
            add_operand(proof, site, i, operand->role);
    }
    for (uint32_t i = site->first_other; i < site->inputs.count; i++)
        wls_add_word(table, site->inputs.items[i].term->id);
    wls_add_word(table, site->exec ? site->exec->id : 0);
    wls_add_word(table, address_size << 17 | (uint32_t)has_synonym << 16 |
                            (has_synonym ? alike.same : mnemonic));
    wls_application *found = wls_apply(table);
    if (!found->results)
        found->is_commuted = is_commuted;
    else if (found->is_commuted != is_commuted && alike.commutes &&
             !wls_has(operation, WLS_IS_COMPARE))
        wls_rely_on(proof, WLS_PREMISE_NAN_PAYLOAD);
    return found;
}

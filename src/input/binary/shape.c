/* Source of the fields: the "Microcode Formats" chapter of each of AMD's ISA guides. A field in the
 * wrong place costs speed only, since its samples then differ in more than numbers.
 * tests/input/decoder_test.c compares the results with LLVM's own. */
#include "input/binary/shape.h"

#include <ctype.h>

enum {
    MOST_FIELDS = 7,
    MOST_CHANGES = 12,
    SCALARS = 96, /* above these lie VCC, EXEC, constants and more, which differ between chips */
    VECTORS = 256,
};

typedef enum field_kind {
    VECTOR = 1, /* 8 bits. The top one stays, since in 16-bit operations it picks a half. */
    SCALAR,
    SOURCE,      /* 9 bits: a vector register if the top one is set, else as SCALAR */
    DESTINATION, /* a vector register, or in a few opcodes a scalar one */
    CARRY_OUT,   /* a scalar register, or in most opcodes modifiers */
    NUMBER,
    VIEW, /* other fields, read as one number */
} field_kind;

typedef struct field {
    uint8_t kind, shift, width;
} field;

/* By wls_word_format; the list ends at a kind of 0. */
static const field layouts[WLS_FORMAT_COUNT][MOST_FIELDS + 1] = {
    [WLS_FORMAT_VOP1] = {{SOURCE, 0, 9}, {DESTINATION, 17, 8}},
    [WLS_FORMAT_VOP2] = {{SOURCE, 0, 9}, {VECTOR, 9, 8}, {VECTOR, 17, 8}},
    [WLS_FORMAT_VOPC] = {{SOURCE, 0, 9}, {VECTOR, 9, 8}},
    [WLS_FORMAT_VOP3] =
        {{DESTINATION, 0, 8}, {SOURCE, 32, 9}, {SOURCE, 41, 9}, {SOURCE, 50, 9}, {CARRY_OUT, 8, 7}},
    [WLS_FORMAT_VOP3P] = {{VECTOR, 0, 8}, {SOURCE, 32, 9}, {SOURCE, 41, 9}, {SOURCE, 50, 9}},
    [WLS_FORMAT_SOP1] = {{SCALAR, 0, 8}, {SCALAR, 16, 7}},
    [WLS_FORMAT_SOP2] = {{SCALAR, 0, 8}, {SCALAR, 8, 8}, {SCALAR, 16, 7}},
    [WLS_FORMAT_SOPC] = {{SCALAR, 0, 8}, {SCALAR, 8, 8}},
    [WLS_FORMAT_SOPP] = {{NUMBER, 0, 15}},
    [WLS_FORMAT_DS] = {{VECTOR, 32, 8},
                       {VECTOR, 40, 8},
                       {VECTOR, 48, 8},
                       {VECTOR, 56, 8},
                       {NUMBER, 0, 8},
                       {NUMBER, 8, 8},
                       {VIEW, 0, 16}},
    [WLS_FORMAT_FLAT] =
        {{VECTOR, 32, 8}, {VECTOR, 40, 8}, {VECTOR, 56, 8}, {SCALAR, 48, 7}, {NUMBER, 0, 11}},
    [WLS_FORMAT_BUFFER] = {{VECTOR, 32, 8}, {VECTOR, 40, 8}, {SCALAR, 56, 8}, {NUMBER, 0, 12}},
};

/* A field's value in each sample. Registers are aligned, and no two fields move by the same step.
 */
static const uint8_t sample_values[2][MOST_FIELDS] = {{8, 8, 8, 8, 8, 8}, {12, 16, 20, 24, 28, 32}};

/* Something in the operation, or a number in its text, that follows a field. */
typedef struct change {
    uint8_t field;
    uint8_t operand; /* an index, or one of the next two */
    uint16_t text_start, text_end;
    int32_t bias; /* added to the field */
} change;

enum {
    OFFSET = UINT8_MAX - 1,
    OFFSET1,
};

struct wls_shape {
    const wls_operation *operation; /* of sample 0 */
    const field *fields;
    bool aligns_vectors;
    uint8_t change_count, number_count;
    change changes[MOST_CHANGES], numbers[MOST_CHANGES];
};

static uint32_t read_field(const wls_words *words, field place)
{
    return words->word[place.shift / 32] >> place.shift % 32 & ((1u << place.width) - 1);
}

/* The bits of the field that may vary within this encoding's shape. A field that an opcode does not
 * use is 0, and must stay so. */
static uint32_t free_bits(field place, uint32_t value)
{
    bool is_scalar = value > 0 && value < SCALARS;
    switch ((field_kind)place.kind) {
    case VECTOR:
        return value ? 0x7f : 0;
    case SOURCE:
        return is_scalar || value >= VECTORS ? 0x7f : 0;
    case DESTINATION:
        return value < SCALARS || value > 0x7f ? 0x7f : 0;
    case CARRY_OUT:
        return is_scalar && value >= 8 ? 0x7f : 0;
    case SCALAR:
        return is_scalar ? 0x7f : 0;
    case NUMBER:
        return value ? (1u << place.width) - 1 : 0;
    default:
        return 0;
    }
}

bool wls_sample_shape(const wls_length_table *table, const wls_words *encoding, unsigned nth,
                      wls_words *sample)
{
    const field *fields = layouts[table->formats[encoding->word[0] >> 23].format];
    bool varies = false;
    *sample = *encoding;
    for (unsigned i = 0; fields[i].kind; i++) {
        uint32_t bits = free_bits(fields[i], read_field(encoding, fields[i]));
        uint32_t *word = &sample->word[fields[i].shift / 32], shift = fields[i].shift % 32;
        *word = (*word & ~(bits << shift)) | (sample_values[nth][i] & bits) << shift;
        varies |= bits != 0;
    }
    return varies;
}

/* ---- Learning ---- */

typedef struct lesson {
    wls_shape *shape;
    wls_words samples[2];
    unsigned followed; /* a bit for each field that the operation follows */
} lesson;

/* Finds the field that moved as this value did. */
static bool explain(const lesson *state, int64_t first, int64_t second, change *found)
{
    const field *fields = state->shape->fields;
    for (uint8_t i = 0; fields[i].kind; i++) {
        int64_t from = read_field(&state->samples[0], fields[i]);
        if (second - first == read_field(&state->samples[1], fields[i]) - from) {
            found->field = i;
            found->bias = (int32_t)(first - from);
            return true;
        }
    }
    return false;
}

static bool learn_change(lesson *state, uint8_t operand, bool is_register, int64_t first,
                         int64_t second)
{
    wls_shape *shape = state->shape;
    if (first == second)
        return true;
    change found = {.operand = operand};
    if (shape->change_count == MOST_CHANGES || !explain(state, first, second, &found) ||
        is_register != (shape->fields[found.field].kind < NUMBER))
        return false;
    /* A view stands for the numbers before it. */
    state->followed |=
        shape->fields[found.field].kind == VIEW ? 7u << (found.field - 2) : 1u << found.field;
    shape->changes[shape->change_count++] = found;
    return true;
}

static bool learn_operands(lesson *state, const wls_operation *a, const wls_operation *b)
{
    for (uint8_t i = 0; i < a->operand_count; i++) {
        const wls_operand *x = &a->operands[i], *y = &b->operands[i];
        if (x->use != y->use || x->kind != y->kind || x->role != y->role)
            return false;
        bool learnt = x->kind == WLS_OPERAND_REGISTERS
                          ? x->registers.count == y->registers.count &&
                                learn_change(state, i, true, x->registers.first, y->registers.first)
                          : (x->value == y->value || x->role == WLS_ROLE_TARGET) &&
                                learn_change(state, i, false, x->value, y->value);
        if (!learnt)
            return false;
    }
    return learn_change(state, OFFSET, false, a->offset, b->offset) &&
           learn_change(state, OFFSET1, false, a->offset1, b->offset1);
}

static int64_t take_digits(wls_text text, size_t *at)
{
    int64_t number = 0;
    for (; *at < text.size && isdigit((uint8_t)text.data[*at]); ++*at)
        number = WLS_MIN(number * 10 + (text.data[*at] - '0'), INT32_MAX);
    return number;
}

static bool learn_text(lesson *state, wls_text a, wls_text b)
{
    wls_shape *shape = state->shape;
    size_t i = 0, k = 0;
    while (i < a.size && k < b.size) {
        if (!isdigit((uint8_t)a.data[i]) || !isdigit((uint8_t)b.data[k])) {
            if (a.data[i++] != b.data[k++])
                return false;
            continue;
        }
        change found = {.text_start = (uint16_t)i};
        int64_t first = take_digits(a, &i), second = take_digits(b, &k);
        found.text_end = (uint16_t)i;
        if (first == second)
            continue;
        if (shape->number_count == MOST_CHANGES || !explain(state, first, second, &found))
            return false;
        shape->numbers[shape->number_count++] = found;
    }
    return i == a.size && k == b.size;
}

static bool agree_otherwise(const wls_operation *a, const wls_operation *b)
{
    /* LLVM spells the offset of ds_swizzle in one of several ways, by its value. */
    return a->traits == b->traits && a->mnemonic == b->mnemonic && !a->wait && !b->wait &&
           a->modifiers == b->modifiers && a->operand_count == b->operand_count &&
           a->mnemonic != WLS_OP_DS_SWIZZLE_B32;
}

const wls_shape *wls_learn_shape(wls_arena *arena, const wls_length_table *table,
                                 const wls_words *sample, const wls_operation *first,
                                 const wls_operation *second)
{
    const wls_families aligning = WLS_GFX90A | WLS_GFX942 | WLS_GFX950 | WLS_GFX1250;
    wls_shape shape = {.operation = first,
                       .fields = layouts[table->formats[sample->word[0] >> 23].format],
                       .aligns_vectors = table->families & aligning};
    lesson state = {.shape = &shape, .samples = {*sample}};
    wls_sample_shape(table, sample, 1, &state.samples[1]);
    if (!agree_otherwise(first, second) || !learn_operands(&state, first, second) ||
        !learn_text(&state, wls_operation_text(first), wls_operation_text(second)))
        return NULL;
    /* A field that varies and changes no operand means something that we do not know. */
    for (unsigned i = 0; shape.fields[i].kind; i++)
        if (free_bits(shape.fields[i], read_field(sample, shape.fields[i])) &&
            !(state.followed >> i & 1))
            return NULL;
    return WLS_COPY(arena, wls_shape, &shape, 1);
}

/* ---- Applying ---- */

static int32_t value_of(const wls_shape *shape, const change *rule, const wls_words *encoding)
{
    return (int32_t)read_field(encoding, shape->fields[rule->field]) + rule->bias;
}

static bool registers_fit(const wls_shape *shape, wls_registers sampled, int32_t first)
{
    int32_t start = wls_is_agpr(sampled.first)     ? WLS_AGPR0
                    : wls_is_vector(sampled.first) ? WLS_VGPR0
                                                   : WLS_SGPR0;
    int32_t number = first - start, count = sampled.count;
    if (wls_is_scalar(sampled.first))
        return number + count <= SCALARS && number % (count > 2 ? 4 : count) == 0;
    return number + count <= VECTORS && !(shape->aligns_vectors && count > 1 && number % 2);
}

static void write_text(wls_arena *arena, const wls_shape *shape, const wls_words *encoding,
                       wls_operation *operation)
{
    const size_t most_digits_added = 4;
    wls_text model = wls_operation_text(shape->operation);
    char *text = WLS_NEW_RAW(arena, char, model.size + most_digits_added * shape->number_count);
    char *at = text;
    size_t copied = 0;
    for (const change *rule = shape->numbers; rule < shape->numbers + shape->number_count; rule++) {
        at = mempcpy(at, model.data + copied, rule->text_start - copied);
        at = wls_print_decimal(at, (uint16_t)value_of(shape, rule, encoding));
        copied = rule->text_end;
    }
    at = mempcpy(at, model.data + copied, model.size - copied);
    operation->text = text;
    operation->text_size = (uint16_t)(at - text);
}

const wls_operation *wls_apply_shape(wls_arena *arena, const wls_shape *shape,
                                     const wls_words *encoding)
{
    wls_operation *operation = wls_copy_operation(arena, shape->operation);
    operation->shape = shape->operation;
    for (const change *rule = shape->changes; rule < shape->changes + shape->change_count; rule++) {
        int32_t value = value_of(shape, rule, encoding);
        if (rule->operand == OFFSET) {
            operation->offset = value;
        } else if (rule->operand == OFFSET1) {
            operation->offset1 = (uint8_t)value;
        } else if (operation->operands[rule->operand].kind != WLS_OPERAND_REGISTERS) {
            operation->operands[rule->operand].value = value;
        } else {
            wls_registers *registers = &operation->operands[rule->operand].registers;
            if (!registers_fit(shape, *registers, value))
                return NULL;
            registers->first = (uint16_t)value;
        }
    }
    write_text(arena, shape, encoding, operation);
    return operation;
}

/* Both tables forget an entry when another lands in its slot, which keeps them small and costs only
 * a parse. A shape is learnt only if the parser found the very numbers that the outline did. */
#include "isa/interner.h"

#include "base/hash.h"
#include "isa/statement.h"

enum {
    FEWEST_SLOTS = 64,
    MOST_SLOTS = 8192,
    LONGEST_LINE = 160,
    MOST_HOLES = 10,
    /* Kinds of hole, beside the register files. */
    OFFSET = WLS_FILE_COUNT,
    OFFSET1,
    LABEL,
    /* Short encodings of 16-bit instructions reach only the first 128 VGPRs. */
    HIGH_REGISTERS = 0x80,
};

/* A number or a label that was left out of a line. */
typedef struct hole {
    uint8_t kind, count;
    uint16_t value; /* the first register, the offset, or where the label starts */
} hole;

/* A line with a few bytes in the place of each hole. */
typedef struct outline {
    char key[LONGEST_LINE + 2 * MOST_HOLES];
    hole holes[MOST_HOLES];
    unsigned size, hole_count;
} outline;

typedef struct line_shape {
    const wls_operation *operation;
    uint8_t operands[MOST_HOLES]; /* that each hole is for */
    unsigned size;
    char key[];
} line_shape;

struct wls_interner {
    wls_arena *arena;
    wls_target target; /* of the entries */
    const wls_register_file *files;
    uint32_t mask;
    const wls_operation **lines;
    const line_shape **shapes;
};

wls_interner *wls_new_interner(wls_arena *arena, uint32_t line_count)
{
    uint32_t slots = FEWEST_SLOTS;
    while (slots < line_count && slots < MOST_SLOTS)
        slots *= 2;
    wls_interner made = {.arena = arena,
                         .mask = slots - 1,
                         .lines = WLS_NEW_ARRAY(arena, const wls_operation *, slots),
                         .shapes = WLS_NEW_ARRAY(arena, const line_shape *, slots)};
    return WLS_COPY(arena, wls_interner, &made, 1);
}

/* Up to five digits, with no leading zero, which might mean octal. Else a number out of range. */
static inline unsigned take_decimal(const char **at)
{
    const char *start = *at, *end = start;
    unsigned number = 0;
    for (; wls_is_digit(*end); end++)
        number = number * 10 + (unsigned)(*end - '0');
    *at = end;
    return end == start || end - start > 5 || (*start == '0' && end - start > 1) ? 1u << 20
                                                                                 : number;
}

static inline bool ends_operand(char c)
{
    return c == ',' || c == '\0' || c == ' ' || c == '|' || c == '.';
}

/* These take what follows a word's first character, and return its end; or NULL. */

static inline const char *take_registers(const wls_register_file *file, const char *at, hole *found)
{
    bool is_range = *at == '[';
    at += is_range;
    unsigned first = take_decimal(&at), last = first;
    if (is_range) {
        if (*at++ != ':')
            return NULL;
        last = take_decimal(&at);
        if (*at++ != ']' || last - first >= WLS_WIDEST_TUPLE ||
            first & (wls_tuple_alignment(file, last - first + 1) - 1))
            return NULL;
    }
    found->count = (uint8_t)(last - first + 1);
    found->value = (uint16_t)(file->first + first);
    return last < file->size && ends_operand(*at) ? at : NULL;
}

static const char *take_offset(const char *at, hole *found)
{
    const size_t size = strlen("ffset");
    if (memcmp(at, "ffset", size) != 0)
        return NULL;
    at += size;
    found->kind = *at == '1' ? OFFSET1 : OFFSET;
    found->count = *at == '0' || *at == '1';
    at += found->count;
    if (*at++ != ':')
        return NULL;
    unsigned value = take_decimal(&at);
    found->value = (uint16_t)value;
    bool is_whole = *at == '\0' || (*at == ' ' && wls_is_letter(at[1]));
    return value <= (found->count ? UINT8_MAX : UINT16_MAX) && is_whole ? at : NULL;
}

static const char *take_label(const char *at)
{
    if (*at != 'L')
        return NULL;
    while (wls_is_word_character(*at))
        at++;
    return *at ? NULL : at;
}

static inline const char *take_hole(const wls_interner *interner, const char *line, const char *at,
                                    hole *found)
{
    switch (*at) {
    case 'v':
    case 's':
    case 'a':
        found->kind = *at == 'v' ? WLS_VGPRS : *at == 's' ? WLS_SGPRS : WLS_AGPRS;
        return take_registers(&interner->files[found->kind], at + 1, found);
    case 'o':
        return take_offset(at + 1, found);
    case '.':
        *found = (hole){LABEL, 0, (uint16_t)(at - line)};
        return take_label(at + 1);
    default:
        return NULL;
    }
}

/* A hole is a NUL, which no line holds here, and then all that the parser's choices may rest on. */
static bool draw_outline(const wls_interner *interner, wls_text text, outline *drawn)
{
    char line[LONGEST_LINE + 8];
    const char *at = text.size <= LONGEST_LINE ? memchr(text.data, ' ', text.size) : NULL;
    if (!at)
        return false;
    memcpy(line, text.data, text.size);
    memset(line + text.size, 0, 8);
    char *key = mempcpy(drawn->key, line, (size_t)(at - text.data));
    hole *found = drawn->holes;
    for (at = line + (at - text.data); *at;) {
        char c = *key++ = *at++;
        const char *end = NULL;
        if ((c == ' ' || c == '-' || c == '|') && found < drawn->holes + MOST_HOLES)
            end = take_hole(interner, line, at, found);
        if (!end)
            continue;
        bool is_high = found->kind == WLS_VGPRS && found->value >= WLS_VGPR0 + HIGH_REGISTERS;
        *key++ = '\0';
        *key++ = (char)(found->kind | (is_high ? HIGH_REGISTERS : 0));
        *key++ = (char)found++->count;
        at = end;
    }
    drawn->size = (unsigned)(key - drawn->key);
    drawn->hole_count = (unsigned)(found - drawn->holes);
    return at == line + text.size && drawn->hole_count > 0;
}

static bool is_numbered(const wls_operand *operand)
{
    unsigned first = operand->registers.first;
    return operand->kind == WLS_OPERAND_SYMBOL ||
           (operand->kind == WLS_OPERAND_REGISTERS && (first < WLS_VCC_LO || wls_is_vector(first)));
}

static bool fills(const hole *gap, const wls_operand *operand, size_t line_size)
{
    if (operand->kind == WLS_OPERAND_SYMBOL)
        return gap->kind == LABEL && operand->place.start == gap->value &&
               operand->place.size == line_size - gap->value;
    return gap->kind < WLS_FILE_COUNT && operand->registers.first == gap->value &&
           operand->registers.count == gap->count;
}

/* Pairs the holes with the operands, in order. False if anything is left over on either side. */
static bool match_holes(const outline *drawn, const wls_operation *operation, uint8_t *operands)
{
    unsigned next = 0, offsets_seen = 0;
    for (unsigned i = 0; i < drawn->hole_count; i++) {
        const hole *gap = &drawn->holes[i];
        if (gap->kind == OFFSET || gap->kind == OFFSET1) {
            if (offsets_seen >> gap->kind & 1 ||
                gap->value != (gap->kind == OFFSET ? operation->offset : operation->offset1))
                return false;
            offsets_seen |= 1u << gap->kind;
            continue;
        }
        while (next < operation->operand_count && !is_numbered(&operation->operands[next]))
            next++;
        if (next == operation->operand_count ||
            !fills(gap, &operation->operands[next], operation->text_size))
            return false;
        operands[i] = (uint8_t)next++;
    }
    for (; next < operation->operand_count; next++)
        if (is_numbered(&operation->operands[next]))
            return false;
    for (unsigned i = 0; i < operation->field_count; i++)
        if (operation->fields[i].text)
            return false;
    return true;
}

static void learn_shape(const wls_interner *interner, const outline *drawn,
                        const wls_operation *operation, const line_shape **slot)
{
    line_shape learnt = {.operation = operation, .size = drawn->size};
    if (!match_holes(drawn, operation, learnt.operands))
        return;
    line_shape *kept = wls_allocate_raw(interner->arena, 1, sizeof learnt + drawn->size);
    *kept = learnt;
    memcpy(kept->key, drawn->key, drawn->size);
    *slot = kept;
}

static const wls_operation *fill_shape(wls_arena *arena, const line_shape *shape,
                                       const outline *drawn, wls_text text)
{
    wls_operation *operation = wls_copy_operation(arena, shape->operation);
    operation->shape = shape->operation;
    operation->text = text.data;
    operation->text_size = (uint16_t)text.size;
    for (unsigned i = 0; i < drawn->hole_count; i++) {
        const hole *gap = &drawn->holes[i];
        wls_operand *operand = &operation->operands[shape->operands[i]];
        if (gap->kind < WLS_FILE_COUNT) {
            operand->registers.first = gap->value;
        } else if (gap->kind == OFFSET) {
            operation->offset = gap->value;
        } else if (gap->kind == OFFSET1) {
            operation->offset1 = (uint8_t)gap->value;
        } else {
            operand->place.start = gap->value;
            operand->place.size = (uint16_t)(text.size - gap->value);
        }
    }
    return operation;
}

static wls_status parse_by_shape(wls_interner *interner, wls_text text,
                                 const wls_operation **operation, wls_error *error)
{
    outline drawn;
    if (!draw_outline(interner, text, &drawn))
        return wls_parse_operation(interner->arena, &interner->target, text, operation, error);
    const line_shape **slot = &interner->shapes[wls_hash(drawn.key, drawn.size) & interner->mask];
    if (*slot && (*slot)->size == drawn.size && memcmp((*slot)->key, drawn.key, drawn.size) == 0) {
        *operation = fill_shape(interner->arena, *slot, &drawn, text);
        return WLS_OK;
    }
    WLS_TRY(wls_parse_operation(interner->arena, &interner->target, text, operation, error));
    learn_shape(interner, &drawn, *operation, slot);
    return WLS_OK;
}

static void change_target(wls_interner *interner, const wls_target *target)
{
    if (interner->files) {
        memset(interner->lines, 0, (interner->mask + 1) * sizeof(const wls_operation *));
        memset(interner->shapes, 0, (interner->mask + 1) * sizeof(const line_shape *));
    }
    interner->target = *target;
    interner->files = wls_register_files(target);
}

wls_status wls_intern_operation(wls_interner *interner, const wls_target *target, wls_text text,
                                const wls_operation **operation, wls_error *error)
{
    if (target->processor != interner->target.processor ||
        target->wave_size != interner->target.wave_size)
        change_target(interner, target);
    const wls_operation **slot = &interner->lines[wls_hash(text.data, text.size) & interner->mask];
    if (!*slot || !wls_text_equal(wls_operation_text(*slot), text)) {
        WLS_TRY(parse_by_shape(interner, text, operation, error));
        *slot = *operation;
    }
    *operation = *slot;
    return WLS_OK;
}

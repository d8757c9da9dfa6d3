/* The first pass finds the statements, labels and macros. The second looks for the labels' names,
 * which may be used before they are defined. */
#include "input/text/outline.h"

#include "input/text/assembly_lexer.h"
#include "ir/pc_sums.h"
#include "isa/expression.h"

#include <ctype.h>
#include <strings.h>

enum {
    WORD_BYTES = 4,
    UNKNOWN_SIZE = 1 << 24,
};

typedef enum line_kind {
    INSTRUCTION, /* or a macro's call */
    DATA,        /* `size` bytes for each operand */
    STRING,
    SPACE, /* as many bytes as its operands multiply to */
    ALIGNMENT,
    POWER_ALIGNMENT,
    INCLUDE,
    DECLARATION,
    ASSIGNMENT,
    CONDITION,
    OTHER_ARM,
    END_CONDITION,
    REPEAT,
    END_REPEAT,
    MACRO,
    END_MACRO,
    SECTION,
    METADATA,
    IGNORED,
    LABEL,
} line_kind;

/* Any other directive may be a macro. */
static const struct {
    const char *name; /* a prefix, if it ends in `*` */
    line_kind kind;
    uint8_t size;
} directives[] = {
    {".loc", IGNORED, 0},        {".amdhsa_*", IGNORED, 0}, {".set", ASSIGNMENT, 0},
    {".byte", DATA, 1},          {".long", DATA, 4},        {".cfi_*", IGNORED, 0},
    {".size", IGNORED, 0},       {".type", DECLARATION, 0}, {".glob*", DECLARATION, 0},
    {".weak", DECLARATION, 0},   {".equ*", ASSIGNMENT, 0},  {".int", DATA, 4},
    {".4byte", DATA, 4},         {".float", DATA, 4},       {".short", DATA, 2},
    {".word", DATA, 2},          {".2byte", DATA, 2},       {".quad", DATA, 8},
    {".8byte", DATA, 8},         {".double", DATA, 8},      {".octa", DATA, 16},
    {".uleb128", DATA, 10},      {".sleb128", DATA, 10},    {".asci*", STRING, 0},
    {".string", STRING, 0},      {".base64", STRING, 0},    {".fill", SPACE, 0},
    {".zero", SPACE, 0},         {".space", SPACE, 0},      {".skip", SPACE, 0},
    {".org", SPACE, 0},          {".incbin", SPACE, 0},     {".p2align*", POWER_ALIGNMENT, 0},
    {".balign*", ALIGNMENT, 0},  {".align", ALIGNMENT, 0},  {".include", INCLUDE, 0},
    {".if*", CONDITION, 0},      {".else*", OTHER_ARM, 0},  {".endif", END_CONDITION, 0},
    {".rep", REPEAT, 0},         {".rept", REPEAT, 0},      {".irp*", REPEAT, 0},
    {".endr", END_REPEAT, 0},    {".macro", MACRO, 0},      {".endm*", END_MACRO, 0},
    {".text", SECTION, 0},       {".section", SECTION, 0},  {".pushsection", SECTION, 0},
    {".popsection", SECTION, 0}, {".previous", SECTION, 0}, {".amdgpu_metadata", METADATA, 0},
};

/* A label or a statement, in any source. */
typedef struct item {
    wls_text name, operands;
    uint32_t line; /* 0 outside the first source */
    uint8_t kind;  /* line_kind */
    bool in_macro;
    uint32_t statement;  /* how many statements of the first source come before it */
    uint32_t next_label; /* of the same name, or WLS_NONE */
} item;

typedef struct statement {
    uint32_t line;
    bool is_instruction;
    uint32_t most_padding; /* before it */
} statement;

typedef struct outliner {
    wls_arena *keep, *scratch;
    wls_outline *outline;
    WLS_LIST(item) items;
    WLS_LIST(statement) statements; /* of the first source, outside macros */
    wls_map labels;                 /* to the latest item; in the second pass, the nearest */
    wls_map macros, constants;      /* to 1; to an index in `values` */
    WLS_LIST(int64_t) values;
    /* For each character that starts a label: a bit, modulo 64, for each that comes second. */
    uint64_t label_starts[UINT8_MAX + 1];
    int32_t *counted;           /* for each statement: the change in how many numbers count it */
    bool has_hidden_conditions; /* in a macro or an included file */

    /* Of the source in hand. */
    bool is_first, in_debug_section, can_fall;
    uint32_t macro_depth, repeat_depth, arm, last_arm, arm_count;
    uint32_t padding; /* the most, since the last statement */
    WLS_LIST(uint32_t) outer_arms;
} outliner;

static bool has_name(const wls_map *names, wls_text name)
{
    return wls_map_get(names, name) != WLS_NONE;
}

static inline bool starts_ignoring_case(wls_text text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text.size >= size && (text.data[size - 1] | 0x20) == (prefix[size - 1] | 0x20) &&
           strncasecmp(text.data, prefix, size) == 0;
}

static bool find_constant(void *context, wls_text name, int64_t *value)
{
    const outliner *state = context;
    uint32_t index = wls_map_get(&state->constants, name);
    *value = index == WLS_NONE ? 0 : state->values.items[index];
    return index != WLS_NONE;
}

static bool evaluate(outliner *state, wls_text text, int64_t *value)
{
    return wls_evaluate(text, &(wls_symbols){find_constant, state}, value) == WLS_EXPRESSION_KNOWN;
}

/* ---- The first pass ---------------------------------------------------------------------- */

static uint64_t bytes_made(outliner *state, const item *at, unsigned size)
{
    wls_text rest = at->operands;
    int64_t count = 0, each = 1;
    if (at->kind == STRING)
        return rest.size;
    for (; at->kind == DATA && rest.size; count++)
        wls_take_operand(&rest);
    if (at->kind == DATA)
        return (uint64_t)count * size;
    if (!evaluate(state, wls_take_operand(&rest), &count) || (uint64_t)count > UNKNOWN_SIZE ||
        (rest.size && wls_directive_matches(at->name, ".fill") &&
         !evaluate(state, wls_take_operand(&rest), &each)))
        return UNKNOWN_SIZE;
    if (at->kind == POWER_ALIGNMENT)
        count = INT64_C(1) << WLS_MIN(count, 24);
    return at->kind == SPACE ? (uint64_t)count * WLS_MIN((uint64_t)each, 8u)
                             : (uint64_t)WLS_MAX(count - WORD_BYTES, 0);
}

static bool can_fall_through(wls_text mnemonic)
{
    return !starts_ignoring_case(mnemonic, "s_") || !(starts_ignoring_case(mnemonic, "s_endpgm") ||
                                                      starts_ignoring_case(mnemonic, "s_branch") ||
                                                      starts_ignoring_case(mnemonic, "s_setpc") ||
                                                      starts_ignoring_case(mnemonic, "s_set_pc") ||
                                                      starts_ignoring_case(mnemonic, "s_add_pc") ||
                                                      starts_ignoring_case(mnemonic, "s_rfe") ||
                                                      starts_ignoring_case(mnemonic, "s_code_end"));
}

static void add_statement(outliner *state, const item *at)
{
    state->outline->facts[at->line] |=
        (state->can_fall ? WLS_LINE_IS_RUN_INTO : 0) | (state->arm ? WLS_LINE_IS_IN_ARM : 0) |
        (state->repeat_depth ? WLS_LINE_IS_REPEATED : 0) |
        (state->arm != state->last_arm ? WLS_LINE_IS_CONDITIONAL : 0);
    state->last_arm = state->arm;
    WLS_PUSH(state->scratch, &state->statements,
             (statement){at->line, at->kind == INSTRUCTION || at->kind == INCLUDE, state->padding});
    state->padding = 0;
    /* What a macro makes shows in the machine code. */
    if (at->kind == INSTRUCTION)
        state->can_fall = !has_name(&state->macros, at->name) && can_fall_through(at->name);
}

static void add_label(outliner *state, item label)
{
    label.kind = LABEL;
    if (label.name.size)
        state->label_starts[(uint8_t)label.name.data[0]] |=
            label.name.size > 1 ? UINT64_C(1) << (label.name.data[1] & 63) : UINT64_MAX;
    uint32_t *latest = wls_map_at(state->scratch, &state->labels, label.name);
    if (*latest != WLS_NONE)
        state->items.items[*latest].next_label = state->items.count;
    *latest = state->items.count;
    WLS_PUSH(state->scratch, &state->items, label);
    if (!label.in_macro && !wls_text_starts_with(label.name, ".L") && !state->can_fall)
        state->last_arm = state->arm;
}

static void assign(outliner *state, item *at)
{
    wls_text name = wls_take_symbol(&at->operands);
    at->operands = wls_text_trim(wls_text_after(at->operands, at->operands.size > 0));
    int64_t value;
    bool is_known = evaluate(state, at->operands, &value);
    if (is_known)
        WLS_PUSH(state->scratch, &state->values, value);
    *wls_map_at(state->scratch, &state->constants, name) =
        is_known ? state->values.count - 1 : WLS_NONE;
    if (wls_text_is(at->operands, "."))
        add_label(state,
                  (item){name, {"", 0}, at->line, LABEL, at->in_macro, at->statement, WLS_NONE});
}

static void enter_arm(outliner *state, bool is_conditional, bool is_open_text)
{
    state->has_hidden_conditions |= is_conditional && !is_open_text;
    WLS_PUSH(state->scratch, &state->outer_arms, state->arm);
    state->arm = is_conditional ? ++state->arm_count : state->arm;
}

static void leave_arm(outliner *state)
{
    state->arm = state->outer_arms.count ? state->outer_arms.items[--state->outer_arms.count] : 0;
}

/* A repeat is a condition too if its count comes from outside the file. */
static bool has_open_count(outliner *state, const item *repeat)
{
    int64_t count;
    return !repeat->in_macro && wls_directive_matches(repeat->name, ".rep*") &&
           !evaluate(state, repeat->operands, &count);
}

static void follow_nesting(outliner *state, item *at)
{
    bool is_open_text = state->is_first && !at->in_macro;
    switch (at->kind) {
    case CONDITION:
        enter_arm(state, true, is_open_text);
        break;
    case OTHER_ARM:
        state->arm = ++state->arm_count;
        break;
    case END_CONDITION:
        leave_arm(state);
        break;
    case REPEAT:
        enter_arm(state, has_open_count(state, at), is_open_text);
        state->repeat_depth++;
        break;
    case END_REPEAT:
        leave_arm(state);
        state->repeat_depth -= state->repeat_depth > 0;
        break;
    case MACRO:
        state->macro_depth++;
        *wls_map_at(state->scratch, &state->macros, wls_take_symbol(&at->operands)) = 1;
        break;
    case END_MACRO:
        state->macro_depth -= state->macro_depth > 0;
        break;
    case SECTION:
        at->name = wls_take_symbol(&at->operands);
        state->in_debug_section =
            wls_text_starts_with(at->name, ".debug") || wls_text_starts_with(at->name, ".eh_frame");
        break;
    default:
        break;
    }
}

static line_kind classify(const outliner *state, wls_text name, wls_text operands, unsigned *size)
{
    if (wls_text_starts_with(operands, "="))
        return ASSIGNMENT;
    if (name.size && (name.data[0] != '.' || has_name(&state->macros, name)))
        return INSTRUCTION;
    for (size_t i = 0; i < WLS_COUNT_OF(directives); i++) {
        *size = directives[i].size;
        if (wls_directive_matches(name, directives[i].name))
            return directives[i].kind;
    }
    return IGNORED;
}

static void read_statement(outliner *state, wls_lexer *lexer, item at)
{
    wls_text whole = at.operands;
    unsigned size = 0;
    at.name = wls_take_symbol(&at.operands);
    at.kind = (uint8_t)classify(state, at.name, at.operands, &size);
    if (at.kind == METADATA)
        wls_take_block(lexer, ".end_amdgpu_metadata", &whole);
    if (at.kind == ASSIGNMENT) {
        at.operands = wls_text_starts_with(at.operands, "=") ? whole : at.operands;
        assign(state, &at);
    }
    follow_nesting(state, &at);
    if (at.kind > ASSIGNMENT || (state->in_debug_section && at.kind != INSTRUCTION))
        return;
    WLS_PUSH(state->scratch, &state->items, at);
    if (!state->is_first || at.in_macro || at.kind > INCLUDE)
        return;
    bool is_alignment = at.kind == ALIGNMENT || at.kind == POWER_ALIGNMENT;
    uint32_t bytes = at.kind == INSTRUCTION || at.kind == INCLUDE
                         ? 0
                         : (uint32_t)WLS_MIN(bytes_made(state, &at, size), UNKNOWN_SIZE);
    if (bytes)
        WLS_PUSH(state->keep, &state->outline->fillers, (wls_filler){at.line, bytes, is_alignment});
    if (is_alignment)
        state->padding = WLS_MIN(state->padding + bytes, UNKNOWN_SIZE);
    else
        add_statement(state, &at);
}

static void read_source(outliner *state, wls_text text, bool is_first)
{
    state->is_first = is_first;
    state->in_debug_section = state->can_fall = false;
    state->macro_depth = state->repeat_depth = state->arm = state->last_arm = 0;
    wls_lexer lexer = wls_start_lexer(state->scratch, text);
    for (wls_piece piece; (piece = wls_next_piece(&lexer)).kind != WLS_PIECE_END;) {
        item at = {piece.text,
                   piece.text,
                   is_first ? piece.line : 0,
                   LABEL,
                   state->macro_depth > 0,
                   state->statements.count,
                   WLS_NONE};
        if (piece.kind == WLS_PIECE_LABEL)
            add_label(state, at);
        else if (piece.kind == WLS_PIECE_STATEMENT)
            read_statement(state, &lexer, at);
    }
}

/* ---- The second pass --------------------------------------------------------------------- */

/* The statement after a label, if that is an instruction of the first source. */
static const statement *code_at(const outliner *state, uint32_t label)
{
    const item *at = label == WLS_NONE ? NULL : &state->items.items[label];
    if (!at || !at->line || at->in_macro || at->statement == state->statements.count)
        return NULL;
    const statement *next = &state->statements.items[at->statement];
    return next->is_instruction ? next : NULL;
}

/* The labels that a name may mean in item `user`: the nearest before it, and the next. `1b` and
 * `1f` mean just one of those. Says whether there is any. */
static bool find_labels(const outliner *state, wls_text name, uint32_t user, uint32_t found[2])
{
    char direction = name.size > 1 && isdigit((uint8_t)name.data[0]) ? name.data[--name.size] : 0;
    if (name.size == 0 || (isdigit((uint8_t)name.data[0]) && direction != 'b' && direction != 'f'))
        return false;
    uint32_t nearest = wls_map_get(&state->labels, name);
    if (nearest == WLS_NONE)
        return false;
    found[0] = nearest < user && direction != 'f' ? nearest : WLS_NONE;
    found[1] = direction == 'b' ? WLS_NONE
               : nearest > user ? nearest
                                : state->items.items[nearest].next_label;
    return true;
}

static bool find_place_or_constant(void *context, wls_text name, int64_t *value)
{
    const outliner *state = context;
    return find_constant(context, name, value) || has_name(&state->labels, name) ||
           wls_text_is(name, ".");
}

/* What an operand adds to its labels. A relocation's addend is judged with its s_getpc. */
static bool find_displacement(outliner *state, wls_text operand, int64_t *bytes)
{
    *bytes = 0;
    const char *relocation = memchr(operand.data, '@', operand.size);
    if (relocation &&
        starts_ignoring_case(wls_text_between(relocation, operand.data + operand.size), "@abs"))
        *bytes = wls_take_addend(&operand);
    if (relocation ||
        !(memchr(operand.data, '+', operand.size) || memchr(operand.data, '-', operand.size)))
        return true;
    return wls_evaluate(operand, &(wls_symbols){find_place_or_constant, state}, bytes) ==
           WLS_EXPRESSION_KNOWN;
}

/* What an instruction counts shows in the machine code; what data counts does not. Labels may be
 * subtracted as well as added, so the bytes may lie on either side. */
static void count_around(outliner *state, const item *user, wls_text operand, uint32_t place)
{
    int64_t bytes;
    bool is_known = find_displacement(state, operand, &bytes);
    if (is_known && bytes == 0)
        return;
    uint32_t *line =
        user->kind == DATA ? &state->outline->unbounded_line : &state->outline->counting_line;
    if (!is_known || (user->kind == INSTRUCTION && !memchr(operand.data, '@', operand.size))) {
        *line = *line ? *line : WLS_MAX(user->line, 1);
        return;
    }
    uint64_t reach = (bytes < 0 ? -(uint64_t)bytes : (uint64_t)bytes) / WORD_BYTES;
    state->counted[place - WLS_MIN(place, reach)]++;
    state->counted[WLS_MIN(place + reach + 1, state->statements.count)]--;
}

static wls_mention_kind kind_of_mention(const item *user)
{
    if (user->kind != INSTRUCTION)
        return user->kind == ASSIGNMENT ? WLS_MENTION_OTHER : WLS_MENTION_DECLARATION;
    if (starts_ignoring_case(user->name, "s_cbranch") ||
        starts_ignoring_case(user->name, "s_branch"))
        return WLS_MENTION_BRANCH;
    return starts_ignoring_case(user->name, "s_call") ? WLS_MENTION_CALL : WLS_MENTION_OTHER;
}

/* Most operands are registers and numbers, and this spares them the search. */
static bool may_name_label(const outliner *state, wls_text operands)
{
    const uint8_t *text = (const uint8_t *)operands.data;
    uint64_t found = operands.size && state->label_starts[text[operands.size - 1]] == UINT64_MAX;
    for (size_t i = 1; i < operands.size; i++)
        found |= state->label_starts[text[i - 1]] >> (text[i] & 63);
    return found & 1;
}

/* Says whether the item makes a value of any label. */
static bool note_mentions(outliner *state, uint32_t index)
{
    const item *user = &state->items.items[index];
    wls_mention_kind kind = kind_of_mention(user);
    bool any = false, may_name = may_name_label(state, user->operands);
    for (wls_text rest = user->operands; may_name && rest.size;) {
        wls_text operand = wls_take_operand(&rest);
        for (wls_text words = operand; words.size;) {
            uint32_t labels[2];
            if (!find_labels(state, wls_next_symbol(&words), index, labels))
                continue;
            any = true;
            for (int i = 0; i < 2; i++) {
                const statement *code = code_at(state, labels[i]);
                if (!code)
                    continue;
                WLS_PUSH(state->keep, &state->outline->mentions,
                         (wls_mention){code->line, user->line, kind, code->most_padding});
                count_around(state, user, operand, (uint32_t)(code - state->statements.items));
            }
        }
    }
    if (!any && (kind == WLS_MENTION_BRANCH || kind == WLS_MENTION_CALL))
        state->outline->facts[user->line] |= WLS_LINE_COUNTS;
    return (any && kind != WLS_MENTION_BRANCH) ||
           memchr(user->operands.data, '@', user->operands.size);
}

/* An s_getpc whose sum is still to come. */
typedef struct open_sum {
    const item *base;
    unsigned steps_left;
    bool has_label;
} open_sum;

/* "s4" and "s[4:5]" both give 4; WLS_NONE if it is written in another way. */
static uint32_t take_register(wls_text *operands)
{
    wls_text operand = wls_take_operand(operands);
    size_t at = wls_text_starts_with(operand, "s[") ? 2 : wls_text_starts_with(operand, "s");
    uint32_t number = 0;
    if (at == 0 || at == operand.size || !isdigit((uint8_t)operand.data[at]))
        return WLS_NONE;
    for (; at < operand.size && isdigit((uint8_t)operand.data[at]) && number < 1000; at++)
        number = number * 10 + (uint32_t)(operand.data[at] - '0');
    return number;
}

/* The sum is harmless if it takes the place of the program counter, and comes with a label. */
static void follow_sum(outliner *state, open_sum *sum, const item *at, bool has_label)
{
    bool gets_pc =
        starts_ignoring_case(at->name, "s_getpc") || starts_ignoring_case(at->name, "s_get_pc");
    const item *counter = !has_label && starts_ignoring_case(at->name, "s_add_pc") ? at : NULL;
    if (sum->base) {
        wls_text held = sum->base->operands, operands = at->operands;
        uint32_t low = take_register(&held), result = take_register(&operands);
        uint32_t first = take_register(&operands), second = take_register(&operands);
        bool reads = first == low || second == low;
        bool is_sum = reads && result == low && low != WLS_NONE &&
                      (has_label || (sum->has_label && first != WLS_NONE && second != WLS_NONE));
        sum->has_label |= has_label;
        if (!is_sum && (reads || gets_pc || --sum->steps_left == 0))
            counter = sum->base;
        sum->base = is_sum || counter ? NULL : sum->base;
    }
    if (counter)
        state->outline->facts[counter->line] |= WLS_LINE_COUNTS;
    if (counter && !state->outline->counting_line)
        state->outline->counting_line = WLS_MAX(counter->line, 1);
    if (gets_pc)
        *sum = (open_sum){at, WLS_PC_SUM_REACH, false};
}

static void read_uses(outliner *state)
{
    for (uint32_t i = state->items.count; i-- > 0;)
        if (state->items.items[i].kind == LABEL)
            *wls_map_at(state->scratch, &state->labels, state->items.items[i].name) = i;
    open_sum sum = {0};
    for (uint32_t i = 0; i < state->items.count; i++) {
        const item *at = &state->items.items[i];
        if (at->kind == LABEL) {
            *wls_map_at(state->scratch, &state->labels, at->name) = i;
            continue;
        }
        bool is_call = at->kind == INSTRUCTION && has_name(&state->macros, at->name);
        if (state->has_hidden_conditions && (is_call || at->kind == INCLUDE) && !at->in_macro)
            state->outline->facts[at->line] |= WLS_LINE_IS_CONDITIONAL;
        bool has_label = (at->kind <= DATA || at->kind >= DECLARATION) && note_mentions(state, i);
        if (at->kind == INSTRUCTION && (sum.base || (at->name.data[0] | 0x20) == 's'))
            follow_sum(state, &sum, at, has_label);
    }
    if (sum.base && !state->outline->counting_line)
        state->outline->counting_line = WLS_MAX(sum.base->line, 1);
}

static int compare_mentions(const void *left, const void *right)
{
    return WLS_ORDER(((const wls_mention *)left)->to, ((const wls_mention *)right)->to);
}

void wls_outline_sources(wls_arena *keep, wls_arena *scratch, const wls_source *sources,
                         uint32_t source_count, wls_outline *outline)
{
    wls_arena_mark mark = wls_arena_save(scratch);
    *outline = (wls_outline){0};
    for (wls_text rest = sources[0].text, line; wls_next_line(&rest, &line);)
        outline->line_count++;
    outline->facts = WLS_NEW_ARRAY(keep, uint8_t, (size_t)outline->line_count + 2);
    outliner state = {.keep = keep, .scratch = scratch, .outline = outline};
    /* The first source comes last, so that the macros that it includes are known. */
    for (uint32_t i = source_count; i-- > 0;)
        read_source(&state, sources[i].text, i == 0);
    state.counted = WLS_NEW_ARRAY(scratch, int32_t, (size_t)state.statements.count + 1);
    read_uses(&state);
    int32_t depth = 0;
    for (uint32_t i = 0; i < state.statements.count; i++) {
        depth += state.counted[i];
        if (depth)
            outline->facts[state.statements.items[i].line] |= WLS_LINE_IS_COUNTED;
    }
    WLS_SORT(&outline->mentions, compare_mentions);
    wls_arena_restore(scratch, mark);
}

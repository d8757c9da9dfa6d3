#include "input/text/macro_source.h"

#include "input/bytes.h"
#include "input/input_limits.h"
#include "input/text/assembly_target.h"
#include "input/text/macro_includes.h"
#include "input/text/unknown_instruction.h"
#include "input/text/yaml.h"
#include "isa/expression.h"

#include <inttypes.h>

#define COPIES_SYMBOL ".Lwaitless_copies" /* and a number: how often a repeat's body is copied */

/* Whether the assembler may pass over the line in hand, or change it. */
static bool is_conditional(const wls_preparer *state)
{
    return state->source || state->macro_depth || state->condition_depth || state->repeats.count;
}

/* ---- Macros, conditions and repeats ---- */

static wls_status copy_unmarked(wls_preparer *state, wls_text statement, wls_text operands)
{
    (void)operands;
    wls_emit(state, statement);
    return WLS_OK;
}

static wls_status read_words(wls_preparer *state, wls_text statement, wls_text operands)
{
    wls_emit_mark(state, WLS_MARK_WORDS);
    return copy_unmarked(state, statement, operands);
}

/* llvm-mc would print the message in the midst of its output. */
static wls_status drop_message(wls_preparer *state, wls_text statement, wls_text operands)
{
    (void)statement;
    (void)operands;
    wls_emit(state, wls_text_of(""));
    return WLS_OK;
}

static wls_status open_macro(wls_preparer *state, wls_text statement, wls_text operands)
{
    state->macro_depth++;
    state->may_call = true;
    return copy_unmarked(state, statement, operands);
}

static wls_status close_macro(wls_preparer *state, wls_text statement, wls_text operands)
{
    state->macro_depth -= state->macro_depth > 0;
    return copy_unmarked(state, statement, operands);
}

static uint32_t enclosing_repeat(const wls_preparer *state)
{
    return state->repeats.count ? state->repeats.items[state->repeats.count - 1] : 0;
}

static wls_status open_list_repeat(wls_preparer *state, wls_text statement, wls_text operands)
{
    uint32_t enclosing = enclosing_repeat(state);
    WLS_PUSH(state->arena, &state->repeats, enclosing);
    return copy_unmarked(state, statement, operands);
}

/* llvm-mc would make all the copies before looking at any, so it is told to check first. A text is
 * expanded only once it has been read with marks, and then needs no guards. */
static wls_status open_repeat(wls_preparer *state, wls_text statement, wls_text count)
{
    uint32_t number = ++state->counted_repeats, enclosing = enclosing_repeat(state);
    if (state->with_marks)
        wls_emitf(state,
                  ".if (%.*s)>%d/" COPIES_SYMBOL "%u\n.err " WLS_LIMIT_GUARD
                  "this repeats more than %d times\n.end\n.endif\n.set " COPIES_SYMBOL
                  "%u," COPIES_SYMBOL "%u*(%.*s)",
                  WLS_SHOW(count), WLS_MAX_REPEATS, enclosing, WLS_MAX_REPEATS, number, enclosing,
                  WLS_SHOW(count));
    WLS_PUSH(state->arena, &state->repeats, number);
    return copy_unmarked(state, statement, count);
}

static wls_status close_repeat(wls_preparer *state, wls_text statement, wls_text operands)
{
    state->repeats.count -= state->repeats.count > 0;
    return copy_unmarked(state, statement, operands);
}

static wls_status open_condition(wls_preparer *state, wls_text statement, wls_text operands)
{
    state->condition_depth++;
    return copy_unmarked(state, statement, operands);
}

static wls_status close_condition(wls_preparer *state, wls_text statement, wls_text operands)
{
    state->condition_depth -= state->condition_depth > 0;
    return copy_unmarked(state, statement, operands);
}

/* ---- Directives that can make any number of bytes ---- */

/* The count may be a distance that is known only once the code is laid out, so `.if` cannot test
 * it. A comparison gives -1 if it holds: that is an error as a size, and a mask for the count. */
static wls_status guard_fill(wls_preparer *state, wls_text name, wls_text operands,
                             wls_text item_bytes)
{
    wls_text count = wls_take_operand(&operands);
    const char *is_over =
        wls_format(state->arena, "((%.*s)>%" PRIu64 "/" COPIES_SYMBOL "%u/((%.*s)-((%.*s)==0)))",
                   WLS_SHOW(count), WLS_MAX_FILL, enclosing_repeat(state), WLS_SHOW(item_bytes),
                   WLS_SHOW(item_bytes));
    wls_emitf(state,
              ".skip %s " WLS_LIMIT_GUARD "this repeats a value over more than %" PRIu64 " MiB",
              is_over, WLS_MAX_FILL / WLS_MIB);
    wls_emit_mark(state, WLS_MARK_DIRECTIVE);
    wls_emitf(state, "%.*s (%.*s)&~%s%s%.*s", WLS_SHOW(name), WLS_SHOW(count), is_over,
              operands.size ? "," : "", WLS_SHOW(operands));
    return WLS_OK;
}

static wls_status read_fill(wls_preparer *state, wls_text statement, wls_text operands)
{
    if (!state->with_marks || state->in_empty_section || operands.size == 0)
        return copy_unmarked(state, statement, operands);
    wls_text name = wls_take_symbol(&statement), rest = operands;
    wls_take_operand(&rest);
    if (wls_directive_matches(name, ".d*")) /* .ds and .dcb, whose items have up to 12 bytes */
        return guard_fill(state, name, operands, wls_text_of("12"));
    bool has_size = wls_directive_matches(name, ".fill") && rest.size;
    return guard_fill(state, name, operands, has_size ? wls_take_operand(&rest) : wls_text_of("1"));
}

static wls_status read_alignment(wls_preparer *state, wls_text statement, wls_text operands)
{
    wls_text rest = operands, amount = wls_take_operand(&rest);
    bool is_power = wls_directive_matches(statement, ".p2align*");
    if (state->with_marks && amount.size)
        wls_emitf(state,
                  ".if (%.*s)>%" PRIu64 "\n.err " WLS_LIMIT_GUARD
                  "this aligns to more than %" PRIu64 " MiB\n.end\n.endif",
                  WLS_SHOW(amount),
                  is_power ? (uint64_t)__builtin_ctzll(WLS_MAX_FILL) : WLS_MAX_FILL,
                  WLS_MAX_FILL / WLS_MIB);
    wls_emit_mark(state, WLS_MARK_ALIGNMENT);
    return copy_unmarked(state, statement, operands);
}

/* ---- Sections, the target and descriptors ---- */

static wls_status read_section(wls_preparer *state, wls_text statement, wls_text operands)
{
    state->in_empty_section =
        wls_text_contains(statement, ".bss") || wls_text_contains(statement, "nobits");
    return copy_unmarked(state, statement, operands);
}

/* `written` is a string in quotes, or a macro's argument that will be one. */
static wls_status note_target(wls_preparer *state, wls_probe_kind kind, wls_text written)
{
    wls_macro_source *result = state->result;
    wls_text *target = kind == WLS_PROBE_TARGET ? &result->target : &result->other_target;
    wls_text rest = written, name = wls_take_symbol(&rest);
    if (!is_conditional(state))
        return wls_add_stated_target(target, written.data[0] == '"' ? name : written, state->error);
    result->probes_target = true;
    if (result->possible_target.size == 0 && !memchr(written.data, '\\', written.size))
        result->possible_target = name;
    wls_emitf(state, ".ifnc %.*s,\"%.*s\"\n" WLS_PROBE "%d %.*s\n.endif", WLS_SHOW(written),
              (int)target->size, target->size ? target->data : "", kind, WLS_SHOW(written));
    return WLS_OK;
}

static wls_status note_other_target(wls_preparer *state, wls_text name)
{
    if (name.size == 0 || state->result->target.size || state->result->other_target.size)
        return WLS_OK;
    return note_target(state, WLS_PROBE_OTHER_TARGET,
                       wls_text_of(wls_format(state->arena, "\"%.*s\"", WLS_SHOW(name))));
}

/* The target goes on the command line instead, where gfx941 can become gfx942. */
static wls_status read_target(wls_preparer *state, wls_text statement, wls_text operands)
{
    return operands.size ? note_target(state, WLS_PROBE_TARGET, operands)
                         : copy_unmarked(state, statement, operands);
}

static wls_status open_descriptor(wls_preparer *state, wls_text statement, wls_text operands)
{
    wls_emit_mark(state, WLS_MARK_DIRECTIVE);
    state->in_descriptor = true;
    return copy_unmarked(state, statement, operands);
}

static wls_status close_descriptor(wls_preparer *state, wls_text statement, wls_text operands)
{
    state->in_descriptor = false;
    return copy_unmarked(state, statement, operands);
}

/* Under a condition it may be for another chip; the assembler then finds out by trial. */
static wls_status read_wave32(wls_preparer *state, wls_text statement, wls_text operands)
{
    int64_t value;
    if (!is_conditional(state) && wls_evaluate(operands, NULL, &value) == WLS_EXPRESSION_KNOWN)
        state->result->wave_size = value ? 32 : 64;
    return copy_unmarked(state, statement, operands);
}

static wls_status read_metadata(wls_preparer *state, wls_text statement, wls_text block)
{
    if (!wls_take_block(&state->lexer, ".end_amdgpu_metadata", &block))
        return copy_unmarked(state, statement, block);
    const wls_metadata_node *root = wls_parse_yaml(state->arena, block);
    WLS_TRY(note_other_target(state, wls_metadata_text(root, "amdhsa.target")));
    if (!is_conditional(state) && state->result->wave_size == 0)
        state->result->wave_size = wls_metadata_wave_size(root);
    wls_emit(state, statement);
    for (wls_text line; wls_next_line(&block, &line); state->line++)
        wls_emit(state, line);
    return WLS_OK;
}

/* ---- Older formats ---- */

/* LLVM no longer assembles code object v2, nor another runtime's directives beside HSA's. None of
 * them changes an instruction. */
static wls_status drop_directive(wls_preparer *state, wls_text statement, wls_text operands)
{
    (void)statement;
    (void)operands;
    if (!state->with_marks)
        wls_emitf(state, ".err " WLS_REFUSAL_GUARD "this directive cannot be kept when expanding");
    return WLS_OK;
}

static wls_status drop_block(wls_preparer *state, wls_text statement, wls_text block)
{
    wls_text name = wls_take_symbol(&statement);
    const char *end = wls_format(state->arena, ".end_%.*s", WLS_SHOW(wls_text_after(name, 1)));
    if (!wls_take_block(&state->lexer, end, &block))
        return wls_fail(state->error, WLS_ERR_MALFORMED, "this block has no `%s`", end);
    return drop_directive(state, statement, block);
}

static wls_status read_old_kernel_name(wls_preparer *state, wls_text statement, wls_text operands)
{
    wls_emitf(state, ".type %.*s,@function", WLS_SHOW(operands));
    return drop_directive(state, statement, operands);
}

static wls_status read_old_target(wls_preparer *state, wls_text statement, wls_text operands)
{
    wls_text target = wls_old_target_name(state->arena, operands);
    WLS_TRY(note_other_target(state, target));
    return drop_directive(state, statement, operands);
}

static wls_status read_other_target(wls_preparer *state, wls_text statement, wls_text operands)
{
    state->result->names_code_object = true;
    WLS_TRY(read_target(state, statement, operands));
    return drop_directive(state, statement, operands);
}

static wls_status read_object_version(wls_preparer *state, wls_text statement, wls_text operands)
{
    state->result->names_code_object = true;
    bool too_old = wls_text_is(operands, "2") || wls_text_is(operands, "3");
    return too_old ? drop_directive(state, statement, operands)
                   : copy_unmarked(state, statement, operands);
}

/* ---- Statements ---- */

static const struct {
    const char *name; /* a prefix, if it ends in `*` */
    wls_status (*read)(wls_preparer *state, wls_text statement, wls_text operands);
} directives[] = {
    {".long", read_words},
    {".set", copy_unmarked},
    {".else", copy_unmarked},
    {".elseif", copy_unmarked},
    {".endif", close_condition},
    {".loc", copy_unmarked},
    {".int", read_words},
    {".word", read_words},
    {".2byte", read_words},
    {".short", read_words},
    {".byte", read_words},
    {".quad", read_words},
    {".4byte", read_words},
    {".8byte", read_words},
    {".fill", read_fill},
    {".zero", read_fill},
    {".space", read_fill},
    {".skip", read_fill},
    {".ds", read_fill},
    {".ds.*", read_fill},
    {".dcb*", read_fill},
    {".p2align*", read_alignment},
    {".align", read_alignment},
    {".balign*", read_alignment},
    {".print", drop_message},
    {".macro", open_macro},
    {".endm", close_macro},
    {".endmacro", close_macro},
    {".rept", open_repeat},
    {".rep", open_repeat},
    {".irp", open_list_repeat},
    {".irpc", open_list_repeat},
    {".endr", close_repeat},
    {".include", wls_prepare_include},
    {".incbin", wls_prepare_incbin},
    {".text", read_section},
    {".data", read_section},
    {".rodata", read_section},
    {".bss", read_section},
    {".section", read_section},
    {".pushsection", read_section},
    {".popsection", read_section},
    {".previous", read_section},
    {".amdgcn_target", read_target},
    {".amdhsa_kernel", open_descriptor},
    {".end_amdhsa_kernel", close_descriptor},
    {".amdhsa_wavefront_size32", read_wave32},
    {".amdhsa_code_object_version", read_object_version},
    {".amdgpu_metadata", read_metadata},
    {".amdgpu_hsa_kernel", read_old_kernel_name},
    {".hsa_code_object_isa", read_old_target},
    {".hsa_code_object_version", drop_directive},
    {".amd_amdgpu_isa", read_other_target},
    {".amd_amdgpu_pal_metadata", drop_directive},
    {".amd_kernel_code_t", drop_block},
    {".amd_amdgpu_hsa_metadata", drop_block},
    {".amdgpu_pal_metadata", drop_block},
    {".end_amd_*", drop_directive},
    {".end_amdgpu_pal_metadata", drop_directive},
};

static bool opens_condition(wls_text name)
{
    static const char *const tests[] = {"",   "def", "ndef", "notdef", "eq", "ne", "ge",  "gt",
                                        "le", "lt",  "b",    "nb",     "c",  "nc", "eqs", "nes"};
    for (size_t i = 0; wls_directive_matches(name, ".if*") && i < WLS_COUNT_OF(tests); i++)
        if (wls_text_is_ignoring_case(wls_text_after(name, strlen(".if")), tests[i]))
            return true;
    return false;
}

static void note_wide_exec(wls_preparer *state)
{
    if (!is_conditional(state))
        state->result->shows_wave64 = true;
    else
        wls_emitf(state, ".if .amdgcn.gfx_generation_number>=10\n" WLS_PROBE "%d\n.endif",
                  WLS_PROBE_WAVE64);
}

static wls_status read_statement(wls_preparer *state, wls_text statement)
{
    wls_text operands = statement;
    wls_text name = wls_take_symbol(&operands);
    bool is_directive = wls_text_starts_with(name, ".");
    if (is_directive && opens_condition(name))
        return open_condition(state, statement, operands);
    for (size_t i = 0; is_directive && i < WLS_COUNT_OF(directives); i++)
        if (wls_directive_matches(name, directives[i].name))
            return directives[i].read(state, statement, operands);
    if (!state->result->shows_wave64 && wls_takes_wide_exec(statement))
        note_wide_exec(state);
    wls_emit_mark(state, is_directive || name.size == 0 ? WLS_MARK_DIRECTIVE : WLS_MARK_STATEMENT);
    return copy_unmarked(state, statement, operands);
}

static wls_status read_piece(wls_preparer *state, wls_piece piece)
{
    if (piece.is_assignment)
        return copy_unmarked(state, piece.text, piece.text);
    if (piece.kind == WLS_PIECE_STATEMENT)
        return read_statement(state, piece.text);
    if (piece.kind != WLS_PIECE_LABEL)
        return wls_check_comment(piece, state->error);
    wls_text rest = piece.text;
    const char *quote =
        wls_take_symbol(&rest).size == piece.text.size && piece.text.data[piece.text.size] != '"'
            ? ""
            : "\"";
    wls_emitf(state, "%s%.*s%s:", quote, WLS_SHOW(piece.text), quote);
    return WLS_OK;
}

/* The assembler defined these for code object v2, and files of that age test them. A file that
 * also knows later versions defines them itself. */
static void define_old_symbols(wls_preparer *state, wls_text text)
{
    const char *old = ".option.machine_version", *new = ".amdgcn.gfx_generation";
    if (wls_text_contains(text, old) && wls_text_contains(text, ".hsa_code_object_version") &&
        !wls_text_contains(text, new) && !wls_text_contains(text, ".amdhsa_kernel"))
        wls_emitf(state,
                  ".set %s_major,%s_number\n.set %s_minor,%s_minor\n.set %s_stepping,%s_stepping",
                  old, new, old, new, old, new);
}

/* A macro of the same name stands in for an instruction that LLVM does not know. */
static void define_stand_ins(wls_preparer *state)
{
    for (uint32_t i = 0; i < state->facts->unknown_statements.count; i++) {
        wls_text statement = state->facts->unknown_statements.items[i];
        const char *stand_in = wls_stand_in_for(statement);
        wls_text name = wls_take_symbol(&statement);
        wls_emitf(state, ".macro %.*s operands:vararg\n.reloc .,R_AMDGPU_NONE,-1-%u\n%s\n.endm",
                  WLS_SHOW(name), i, stand_in);
    }
}

static void emit_prologue(wls_preparer *state, wls_text text)
{
    wls_guard_includes(state);
    if (!state->with_marks)
        return;
    wls_emitf(state,
              ".set " WLS_CALL_SYMBOL ",0\n.set " WLS_DEPTH_SYMBOL ",0\n.set " COPIES_SYMBOL "0,1");
    define_old_symbols(state, text);
    define_stand_ins(state);
}

static wls_status prepare_file(wls_preparer *state, uint16_t index)
{
    wls_source source = state->result->sources.items[index];
    state->source = index;
    state->line = 1;
    state->lexer = wls_start_lexer(state->arena, source.text);
    state->macro_depth = state->condition_depth = state->repeats.count = 0;
    state->in_descriptor = state->in_empty_section = false;
    if (index == 0)
        emit_prologue(state, source.text);
    for (wls_piece piece; (piece = wls_next_piece(&state->lexer)).kind != WLS_PIECE_END;) {
        state->line = piece.line;
        wls_status status = read_piece(state, piece);
        if (status != WLS_OK) {
            wls_prefix_error(state->error, "%s:%u: ", source.name, piece.line);
            state->error->line = index ? 0 : piece.line;
            return status;
        }
    }
    return WLS_OK;
}

wls_status wls_prepare_macro_source(wls_arena *arena, const wls_source *source,
                                    const wls_input_options *options, const wls_macro_facts *facts,
                                    bool with_marks, wls_macro_source *prepared, wls_error *error)
{
    *prepared = (wls_macro_source){.possible_target = wls_text_of(""),
                                   .target = facts->target,
                                   .other_target = facts->other_target,
                                   .shows_wave64 = facts->shows_wave64};
    wls_preparer state = {.arena = arena,
                          .options = options,
                          .facts = facts,
                          .result = prepared,
                          .error = error,
                          .with_marks = with_marks};
    WLS_PUSH(arena, &prepared->marks, (wls_mark){.kind = WLS_MARK_DIRECTIVE});
    wls_status status = wls_add_macro_file(&state, *source, false);
    if (status != WLS_OK)
        wls_prefix_error(error, "%s: ", source->name);
    /* The list grows as includes are found. */
    for (uint16_t i = 0; status == WLS_OK && i < prepared->sources.count; i++)
        if (!prepared->files.items[i].is_data)
            status = prepare_file(&state, i);
    return status;
}

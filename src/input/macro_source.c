#include "input/macro_source.h"

#include "base/file.h"
#include "base/map.h"
#include "input/assembly_lexer.h"
#include "input/assembly_target.h"
#include "input/bytes.h"
#include "input/input_limits.h"
#include "isa/expression.h"

#include <inttypes.h>
#include <sys/stat.h>

#define CALL_SYMBOL ".Lwaitless_call"
#define DEPTH_SYMBOL ".Lwaitless_depth"
#define COPIES_SYMBOL ".Lwaitless_copies" /* and a number: how often a repeat's body is copied */

typedef struct preparer {
    wls_arena *arena;
    const wls_input_options *options;
    wls_macro_source *result;
    wls_error *error;
    bool with_marks;
    bool may_call; /* a macro may have been defined */
    wls_map source_of_path;
    uint64_t total_size;
    uint32_t counted_repeats; /* so far; number 0 stands for what is in no repeat */
    /* Of the file in hand. */
    uint16_t source;
    uint32_t line;
    wls_lexer lexer;
    uint32_t macro_depth;
    WLS_LIST(uint32_t) repeats; /* for each open one: the number of its COPIES_SYMBOL */
    bool in_descriptor, in_empty_section;
} preparer;

/* ---- Output ---- */

static void add_lines(preparer *state, size_t start)
{
    wls_marked_file *file = &state->result->files.items[state->source];
    wls_append(&file->text, wls_text_of("\n"));
    for (size_t at = start; at < file->text.size; at++)
        if (file->text.data[at] == '\n')
            WLS_PUSH(state->arena, &file->lines, state->line);
}

static wls_status emit(preparer *state, wls_text text)
{
    wls_builder *output = &state->result->files.items[state->source].text;
    wls_append(output, text);
    add_lines(state, output->size);
    return WLS_OK;
}

static WLS_PRINTF(2, 3) void emitf(preparer *state, const char *format, ...)
{
    wls_builder *output = &state->result->files.items[state->source].text;
    size_t start = output->size;
    va_list arguments;
    va_start(arguments, format);
    wls_vappendf(output, format, arguments);
    va_end(arguments);
    add_lines(state, start);
}

static void mark(preparer *state, wls_mark_kind kind)
{
    if (!state->with_marks || state->in_descriptor)
        return;
    uint32_t index = state->result->marks.count;
    WLS_PUSH(state->arena, &state->result->marks,
             (wls_mark){state->line, state->source, (uint8_t)kind, state->macro_depth > 0,
                        state->repeats.count > 0, state->lexer.in_inline_assembly});
    if (state->macro_depth == 0 && kind != WLS_MARK_WORDS && state->may_call)
        emitf(state, ".set " CALL_SYMBOL ",%u", index);
    if (state->in_empty_section) /* which cannot have relocations */
        return;
    if (state->macro_depth > 0)
        emitf(state, ".reloc .,R_AMDGPU_NONE,(" CALL_SYMBOL "<<%d)+%u", WLS_CALL_MARK_SHIFT, index);
    else
        emitf(state, ".reloc .,R_AMDGPU_NONE,%u", index);
}

/* ---- Includes ---- */

const char *wls_directory_of(wls_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? wls_string(arena, wls_text_between(path, slash)) : ".";
}

static const char *try_directory(preparer *state, const char *directory, wls_text name,
                                 struct stat *facts)
{
    const char *path = strcmp(directory, ".") == 0 || name.data[0] == '/'
                           ? wls_string(state->arena, name)
                           : wls_format(state->arena, "%s/%.*s", directory, WLS_SHOW(name));
    return stat(path, facts) == 0 ? path : NULL;
}

/* Beside the file that includes it, beside the main file, under -I, then in this directory. */
static const char *find_include(preparer *state, wls_text name, struct stat *facts)
{
    const wls_source *sources = state->result->sources.items;
    const char *own = wls_directory_of(state->arena, sources[state->source].name);
    const char *path = try_directory(state, own, name, facts);
    if (!path)
        path = try_directory(state, wls_directory_of(state->arena, sources[0].name), name, facts);
    for (uint32_t i = 0; !path && i < state->options->include_directories.count; i++)
        path = try_directory(state, state->options->include_directories.items[i], name, facts);
    return path ? path : try_directory(state, ".", name, facts);
}

static wls_status add_source(preparer *state, wls_source source)
{
    wls_macro_source *result = state->result;
    state->total_size += source.text.size;
    if (result->sources.count > WLS_MAX_INCLUDED_FILES)
        return wls_fail(state->error, WLS_ERR_LIMIT, "over the limit of %d included files",
                        WLS_MAX_INCLUDED_FILES);
    if (state->total_size > WLS_MAX_MACRO_TEXT)
        return wls_fail(state->error, WLS_ERR_LIMIT,
                        "over the limit of %" PRIu64 " MiB for text that needs the assembler",
                        WLS_MAX_MACRO_TEXT / WLS_MIB);
    WLS_PUSH(state->arena, &result->sources, source);
    WLS_PUSH(state->arena, &result->files, (wls_marked_file){.text = {.arena = state->arena}});
    return WLS_OK;
}

static wls_status source_for(preparer *state, const char *path, const struct stat *facts,
                             uint32_t *index)
{
    /* By identity, since a file that includes itself may spell its own path ever longer. */
    const char *key =
        wls_format(state->arena, "%ju:%ju", (uintmax_t)facts->st_dev, (uintmax_t)facts->st_ino);
    *index = wls_map_get(&state->source_of_path, wls_text_of(key));
    if (*index != WLS_NONE)
        return WLS_OK;
    wls_source source = {.name = path};
    WLS_TRY(wls_read_file(state->arena, path, WLS_MAX_MACRO_TEXT, &source.text, state->error));
    WLS_TRY(wls_check_is_text(&source, state->error));
    *index = state->result->sources.count;
    *wls_map_at(state->arena, &state->source_of_path, wls_text_of(key)) = *index;
    return add_source(state, source);
}

static wls_status read_include(preparer *state, wls_text statement, wls_text operands)
{
    wls_text name = wls_take_symbol(&operands);
    struct stat facts;
    bool is_fixed = name.size > 0 && operands.size == 0 && !memchr(name.data, '\\', name.size);
    const char *path = is_fixed ? find_include(state, name, &facts) : NULL;
    state->may_call = true;
    mark(state, WLS_MARK_DIRECTIVE);
    if (!path) /* the assembler finds it by its expanded name, skips it, or complains */
        return emit(state, statement);
    if (!S_ISREG(facts.st_mode))
        return emit(state, wls_text_of(".error \"what this includes is not a regular file\""));
    uint32_t index, site = state->result->marks.count;
    WLS_TRY(source_for(state, path, &facts, &index));
    if (state->with_marks)
        emitf(state,
              ".if " DEPTH_SYMBOL ">=%d\n.error \"" WLS_LIMIT_MESSAGE
              "includes nest more than %d deep\"\n.end\n.endif\n.set " DEPTH_SYMBOL "," DEPTH_SYMBOL
              "+1\n.set " CALL_SYMBOL "%u," CALL_SYMBOL,
              WLS_MAX_INCLUDE_DEPTH, WLS_MAX_INCLUDE_DEPTH, site);
    emitf(state, ".include \"" WLS_INCLUDE_PATH "%u\"", index + WLS_INCLUDE_DESCRIPTOR_OFFSET);
    if (state->with_marks)
        emitf(state,
              ".set " DEPTH_SYMBOL "," DEPTH_SYMBOL "-1\n.set " CALL_SYMBOL "," CALL_SYMBOL "%u",
              site);
    return WLS_OK;
}

/* ---- Other directives ---- */

static wls_status copy_unmarked(preparer *state, wls_text statement, wls_text operands)
{
    (void)operands;
    return emit(state, statement);
}

static wls_status read_words(preparer *state, wls_text statement, wls_text operands)
{
    (void)operands;
    mark(state, WLS_MARK_WORDS);
    return emit(state, statement);
}

static wls_status read_alignment(preparer *state, wls_text statement, wls_text operands)
{
    (void)operands;
    mark(state, WLS_MARK_ALIGNMENT);
    return emit(state, statement);
}

/* llvm-mc would print the message in the midst of its output. */
static wls_status drop_message(preparer *state, wls_text statement, wls_text operands)
{
    (void)statement;
    (void)operands;
    return emit(state, wls_text_of(""));
}

static wls_status open_macro(preparer *state, wls_text statement, wls_text operands)
{
    state->macro_depth++;
    state->may_call = true;
    return copy_unmarked(state, statement, operands);
}

static wls_status close_macro(preparer *state, wls_text statement, wls_text operands)
{
    state->macro_depth -= state->macro_depth > 0;
    return copy_unmarked(state, statement, operands);
}

static uint32_t enclosing_repeat(const preparer *state)
{
    return state->repeats.count ? state->repeats.items[state->repeats.count - 1] : 0;
}

static wls_status open_list_repeat(preparer *state, wls_text statement, wls_text operands)
{
    uint32_t enclosing = enclosing_repeat(state);
    WLS_PUSH(state->arena, &state->repeats, enclosing);
    return copy_unmarked(state, statement, operands);
}

/* llvm-mc would make all the copies before looking at any, so it is told to check first. */
static void guard_count(preparer *state, wls_text count, uint64_t limit)
{
    if (state->with_marks) /* a text is expanded only once it has been read with them */
        emitf(state,
              ".if (%.*s)>%" PRIu64 "/" COPIES_SYMBOL "%u\n.error \"" WLS_LIMIT_MESSAGE
              "this repeats more than %" PRIu64 " times\"\n.end\n.endif",
              WLS_SHOW(count), limit, enclosing_repeat(state), limit);
}

static wls_status read_fill(preparer *state, wls_text statement, wls_text operands)
{
    /* Only a number: a distance between labels may not be known yet. */
    wls_text rest = operands;
    int64_t count;
    if (wls_take_expression(&rest, NULL, &count) == WLS_EXPRESSION_KNOWN)
        guard_count(state, wls_text_between(operands.data, rest.data), WLS_MAX_FILL);
    mark(state, WLS_MARK_DIRECTIVE);
    return emit(state, statement);
}

static wls_status open_repeat(preparer *state, wls_text statement, wls_text count)
{
    guard_count(state, count, WLS_MAX_REPEATS);
    uint32_t number = ++state->counted_repeats;
    if (state->with_marks)
        emitf(state, ".set " COPIES_SYMBOL "%u," COPIES_SYMBOL "%u*(%.*s)", number,
              enclosing_repeat(state), WLS_SHOW(count));
    WLS_PUSH(state->arena, &state->repeats, number);
    return emit(state, statement);
}

static wls_status close_repeat(preparer *state, wls_text statement, wls_text operands)
{
    state->repeats.count -= state->repeats.count > 0;
    return copy_unmarked(state, statement, operands);
}

static wls_status read_section(preparer *state, wls_text statement, wls_text operands)
{
    state->in_empty_section =
        wls_text_contains(statement, ".bss") || wls_text_contains(statement, "nobits");
    return copy_unmarked(state, statement, operands);
}

/* Of several, which must be under conditions, the one that the options name wins. */
static void note_target(preparer *state, wls_text stated)
{
    wls_target target;
    wls_error ignored;
    bool is_chosen = wls_parse_target(stated, &target, &ignored) == WLS_OK &&
                     target.processor == state->options->target.processor;
    if (!memchr(stated.data, '\\', stated.size) && (state->result->target.size == 0 || is_chosen))
        state->result->target = stated;
}

/* The target goes on the command line instead, where gfx941 can become gfx942. */
static wls_status read_target(preparer *state, wls_text statement, wls_text operands)
{
    (void)statement;
    note_target(state, wls_take_symbol(&operands));
    return WLS_OK;
}

static wls_status open_descriptor(preparer *state, wls_text statement, wls_text operands)
{
    mark(state, WLS_MARK_DIRECTIVE);
    state->in_descriptor = true;
    return copy_unmarked(state, statement, operands);
}

static wls_status close_descriptor(preparer *state, wls_text statement, wls_text operands)
{
    state->in_descriptor = false;
    return copy_unmarked(state, statement, operands);
}

static wls_status read_wave32(preparer *state, wls_text statement, wls_text operands)
{
    int64_t value;
    if (wls_evaluate(operands, NULL, &value) == WLS_EXPRESSION_KNOWN)
        state->result->wave_size = value ? 32 : 64;
    return emit(state, statement);
}

static wls_status read_metadata(preparer *state, wls_text statement, wls_text block)
{
    emit(state, statement);
    if (!wls_take_block(&state->lexer, ".end_amdgpu_metadata", &block))
        return WLS_OK;
    for (wls_text line; wls_next_line(&block, &line); state->line++) {
        emit(state, line);
        wls_text rest = wls_text_trim(line);
        if (state->result->target.size == 0 && wls_text_starts_with(rest, "amdhsa.target:"))
            note_target(state, wls_yaml_value(wls_text_after(rest, strlen("amdhsa.target:"))));
    }
    return WLS_OK;
}

/* LLVM no longer assembles code object v2, nor another runtime's directives beside HSA's. None of
 * them changes an instruction. */
static wls_status drop_directive(preparer *state, wls_text statement, wls_text operands)
{
    (void)statement;
    (void)operands;
    if (!state->with_marks)
        emit(state, wls_text_of(".error \"this directive cannot be kept when expanding\""));
    return WLS_OK;
}

static wls_status drop_block(preparer *state, wls_text statement, wls_text block)
{
    wls_text name = wls_take_symbol(&statement);
    const char *end = wls_format(state->arena, ".end_%.*s", WLS_SHOW(wls_text_after(name, 1)));
    if (!wls_take_block(&state->lexer, end, &block))
        return wls_fail(state->error, WLS_ERR_MALFORMED, "this block has no `%s`", end);
    return drop_directive(state, statement, block);
}

static wls_status read_old_kernel_name(preparer *state, wls_text statement, wls_text operands)
{
    emitf(state, ".type %.*s,@function", WLS_SHOW(operands));
    return drop_directive(state, statement, operands);
}

static wls_status read_old_target(preparer *state, wls_text statement, wls_text operands)
{
    wls_text target = wls_old_target_name(state->arena, operands);
    if (target.size)
        note_target(state, target);
    return drop_directive(state, statement, operands);
}

static wls_status read_other_target(preparer *state, wls_text statement, wls_text operands)
{
    state->result->names_code_object = true;
    read_target(state, statement, operands);
    return drop_directive(state, statement, operands);
}

static wls_status read_object_version(preparer *state, wls_text statement, wls_text operands)
{
    state->result->names_code_object = true;
    bool too_old = wls_text_is(operands, "2") || wls_text_is(operands, "3");
    return too_old ? drop_directive(state, statement, operands) : emit(state, statement);
}

static const struct {
    const char *name; /* a prefix, if it ends in `*` */
    wls_status (*read)(preparer *state, wls_text statement, wls_text operands);
} directives[] = {
    {".long", read_words},
    {".set", copy_unmarked},
    {".if", copy_unmarked},
    {".else", copy_unmarked},
    {".elseif", copy_unmarked},
    {".endif", copy_unmarked},
    {".loc", copy_unmarked},
    {".int", read_words},
    {".short", read_words},
    {".byte", read_words},
    {".quad", read_words},
    {".4byte", read_words},
    {".8byte", read_words},
    {".fill", read_fill},
    {".zero", read_fill},
    {".space", read_fill},
    {".skip", read_fill},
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
    {".include", read_include},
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

static wls_status read_statement(preparer *state, wls_text statement)
{
    wls_text operands = statement;
    wls_text name = wls_take_symbol(&operands);
    if (name.size && wls_text_starts_with(operands, "="))
        return emit(state, statement);
    bool is_directive = wls_text_starts_with(name, ".");
    for (size_t i = 0; is_directive && i < WLS_COUNT_OF(directives); i++)
        if (wls_directive_matches(name, directives[i].name))
            return directives[i].read(state, statement, operands);
    mark(state, is_directive || name.size == 0 ? WLS_MARK_DIRECTIVE : WLS_MARK_STATEMENT);
    return emit(state, statement);
}

static wls_status read_piece(preparer *state, wls_piece piece)
{
    if (piece.kind == WLS_PIECE_STATEMENT)
        return read_statement(state, piece.text);
    if (piece.kind != WLS_PIECE_LABEL)
        return wls_check_comment(piece, state->error);
    const char *quote = piece.text.data[piece.text.size] == '"' ? "\"" : "";
    emitf(state, "%s%.*s%s:", quote, WLS_SHOW(piece.text), quote);
    return WLS_OK;
}

/* The assembler defined these for code object v2, and files of that age test them. A file that
 * also knows later versions defines them itself. */
static void define_old_symbols(preparer *state, wls_text text)
{
    const char *old = ".option.machine_version", *new = ".amdgcn.gfx_generation";
    if (wls_text_contains(text, old) && wls_text_contains(text, ".hsa_code_object_version") &&
        !wls_text_contains(text, new) && !wls_text_contains(text, ".amdhsa_kernel"))
        emitf(state,
              ".set %s_major,%s_number\n.set %s_minor,%s_minor\n.set %s_stepping,%s_stepping", old,
              new, old, new, old, new);
}

static wls_status prepare_file(preparer *state, uint16_t index)
{
    wls_source source = state->result->sources.items[index];
    state->source = index;
    state->line = 1;
    state->lexer = wls_start_lexer(state->arena, source.text);
    state->macro_depth = state->repeats.count = 0;
    state->in_descriptor = state->in_empty_section = false;
    if (index == 0 && state->with_marks) {
        emitf(state, ".set " CALL_SYMBOL ",0\n.set " DEPTH_SYMBOL ",0\n.set " COPIES_SYMBOL "0,1");
        define_old_symbols(state, source.text);
    }
    for (wls_piece piece; (piece = wls_next_piece(&state->lexer)).kind != WLS_PIECE_END;) {
        state->line = piece.line;
        wls_status status = read_piece(state, piece);
        if (status != WLS_OK) {
            wls_prefix_error(state->error, "%s:%u: ", source.name, piece.line);
            return status;
        }
    }
    return WLS_OK;
}

wls_status wls_prepare_macro_source(wls_arena *arena, const wls_source *source,
                                    const wls_input_options *options, bool with_marks,
                                    wls_macro_source *prepared, wls_error *error)
{
    *prepared = (wls_macro_source){0};
    preparer state = {.arena = arena,
                      .options = options,
                      .result = prepared,
                      .error = error,
                      .with_marks = with_marks};
    WLS_PUSH(arena, &prepared->marks, (wls_mark){.kind = WLS_MARK_DIRECTIVE});
    wls_status status = add_source(&state, *source);
    if (status != WLS_OK)
        wls_prefix_error(error, "%s: ", source->name);
    /* The list grows as includes are found. */
    for (uint16_t i = 0; status == WLS_OK && i < prepared->sources.count; i++)
        status = prepare_file(&state, i);
    return status;
}

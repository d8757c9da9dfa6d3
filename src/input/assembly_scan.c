/* The first pass over assembly: gathers statements and labels, and acts on the few directives that
 * matter. It comes before parsing because the wave size is often stated after the code. */
#include "input/assembly.h"

#include "input/assembly_descriptor.h"
#include "input/assembly_lexer.h"
#include "input/assembly_target.h"
#include "input/bytes.h"
#include "input/encoding.h"
#include "isa/expression.h"

#include <ctype.h>

typedef struct section {
    wls_text name; /* as written, with any flags or subsection */
    bool is_code;
} section;

typedef struct scanner {
    wls_assembly *assembly;
    wls_lexer lexer;
    wls_error *error;
    section current, previous; /* the second is the one that .previous returns to */
    WLS_LIST(section) pushed_sections;
    wls_text last_section;     /* the name of the latest instruction's */
    bool after_size;           /* no instruction since .size */
    bool at_boundary;          /* no instruction since .size or a change of section */
    uint32_t labels_with_code; /* labels before this one have an instruction or data after them */
    uint32_t data_labels;      /* the latest labels, which stand in a data section */
    wls_text open_kernel;      /* inside its .amdhsa_kernel block */
} scanner;

wls_symbol *wls_symbol_named(wls_assembly *assembly, wls_text name)
{
    uint32_t *index = wls_map_at(assembly->arena, &assembly->symbol_index, name);
    if (*index == WLS_NONE) {
        *index = assembly->symbols.count;
        WLS_PUSH(assembly->arena, &assembly->symbols,
                 (wls_symbol){.name = name, .label = WLS_NONE});
    }
    return &assembly->symbols.items[*index];
}

static bool find_value(void *context, wls_text name, int64_t *value)
{
    const wls_assembly *assembly = context;
    uint32_t index = wls_map_get(&assembly->symbol_index, name);
    if (index == WLS_NONE)
        return false;
    *value = assembly->symbols.items[index].value;
    return assembly->symbols.items[index].has_value;
}

bool wls_assembly_value(wls_assembly *assembly, wls_text expression, int64_t *value)
{
    wls_symbols symbols = {find_value, assembly};
    return wls_evaluate(expression, &symbols, value) == WLS_EXPRESSION_KNOWN;
}

static wls_text after_separator(wls_text text)
{
    return text.size ? wls_text_trim(wls_text_after(text, 1)) : text;
}

static wls_status read_assignment(scanner *scan, wls_text operands)
{
    wls_text name = wls_take_symbol(&operands);
    int64_t value;
    bool known = wls_assembly_value(scan->assembly, after_separator(operands), &value);
    wls_symbol *symbol = wls_symbol_named(scan->assembly, name);
    symbol->has_value = known;
    symbol->value = value;
    return WLS_OK;
}

/* Labels in a data section are kept only if an instruction follows: people do leave out `.text`
 * after a descriptor's `.rodata`, and the assembler lets them. */
static void drop_data_labels(scanner *scan)
{
    wls_assembly *assembly = scan->assembly;
    for (; scan->data_labels; scan->data_labels--) {
        uint32_t symbol = assembly->labels.items[--assembly->labels.count].symbol;
        assembly->symbols.items[symbol].label = WLS_NONE;
    }
}

static wls_status switch_section(scanner *scan, section next)
{
    drop_data_labels(scan);
    /* Inline assembly may visit a data section in the middle of a function. */
    scan->at_boundary |= next.is_code && scan->current.is_code;
    scan->previous = scan->current;
    scan->current = next;
    return WLS_OK;
}

static wls_status read_code_section(scanner *scan, wls_text subsection)
{
    return switch_section(scan,
                          (section){subsection.size ? subsection : wls_text_of(".text"), true});
}

static wls_status read_data_section(scanner *scan, wls_text operands)
{
    (void)operands;
    return switch_section(scan, (section){wls_text_of(".data"), false});
}

static wls_status read_section(scanner *scan, wls_text operands)
{
    wls_text whole = operands, name = wls_take_symbol(&operands);
    wls_take_operand(&operands); /* the rest of the name */
    bool executable = wls_text_contains(operands, "#execinstr") ||
                      wls_text_contains(wls_take_symbol(&operands), "x");
    return switch_section(scan,
                          (section){whole, executable || wls_text_starts_with(name, ".text")});
}

static wls_status read_push_section(scanner *scan, wls_text operands)
{
    WLS_PUSH(scan->assembly->arena, &scan->pushed_sections, scan->current);
    return read_section(scan, operands);
}

static wls_status read_pop_section(scanner *scan, wls_text operands)
{
    (void)operands;
    if (scan->pushed_sections.count == 0)
        return wls_fail(scan->error, WLS_ERR_MALFORMED, "`.popsection` has no `.pushsection`");
    return switch_section(scan, scan->pushed_sections.items[--scan->pushed_sections.count]);
}

static wls_status read_previous_section(scanner *scan, wls_text operands)
{
    (void)operands;
    return switch_section(scan, scan->previous);
}

static wls_status read_type(scanner *scan, wls_text operands)
{
    wls_symbol *symbol = wls_symbol_named(scan->assembly, wls_take_symbol(&operands));
    symbol->is_function |=
        wls_text_contains(operands, "function") || wls_text_contains(operands, "STT_FUNC");
    symbol->is_object |=
        wls_text_contains(operands, "object") || wls_text_contains(operands, "STT_OBJECT");
    return WLS_OK;
}

static wls_status read_function_name(scanner *scan, wls_text operands)
{
    wls_symbol_named(scan->assembly, wls_take_symbol(&operands))->is_function = true;
    return WLS_OK;
}

static wls_status read_global(scanner *scan, wls_text operands)
{
    for (; operands.size; operands = after_separator(operands))
        wls_symbol_named(scan->assembly, wls_take_symbol(&operands))->is_global = true;
    return WLS_OK;
}

static wls_status read_size(scanner *scan, wls_text operands)
{
    if (!wls_symbol_named(scan->assembly, wls_take_symbol(&operands))->is_object)
        scan->at_boundary = scan->after_size = true;
    return WLS_OK;
}

static wls_status read_target(scanner *scan, wls_text operands)
{
    wls_assembly *assembly = scan->assembly;
    wls_text target = wls_text_starts_with(operands, "\"") ? wls_take_symbol(&operands) : operands;
    if (assembly->target.size && !wls_text_equal(target, assembly->target))
        return wls_fail(scan->error, WLS_ERR_UNSUPPORTED,
                        "this target differs from the one on line %u; give each its own file",
                        assembly->target_line);
    assembly->target = target;
    assembly->target_line = scan->lexer.line;
    return WLS_OK;
}

static wls_status read_object_kind(scanner *scan, wls_text operands)
{
    (void)operands;
    scan->assembly->names_code_object = true;
    return WLS_OK;
}

static wls_status read_graphics_target(scanner *scan, wls_text operands)
{
    WLS_TRY(read_object_kind(scan, operands));
    return read_target(scan, operands);
}

static wls_status read_old_target(scanner *scan, wls_text operands)
{
    if (scan->assembly->target.size == 0) {
        scan->assembly->target = wls_old_target_name(scan->assembly->arena, operands);
        scan->assembly->target_line = scan->lexer.line;
    }
    return WLS_OK;
}

static wls_status read_kernel_start(scanner *scan, wls_text operands)
{
    scan->open_kernel = wls_take_symbol(&operands);
    wls_start_descriptor(wls_symbol_named(scan->assembly, scan->open_kernel));
    return WLS_OK;
}

static wls_status read_kernel_end(scanner *scan, wls_text operands)
{
    (void)operands;
    scan->open_kernel.size = 0;
    return WLS_OK;
}

static wls_status take_block(scanner *scan, const char *end, wls_text *block)
{
    if (wls_take_block(&scan->lexer, end, block))
        return WLS_OK;
    return wls_fail(scan->error, WLS_ERR_MALFORMED, "this block has no `%s`", end);
}

static wls_status read_metadata(scanner *scan, wls_text block)
{
    uint32_t line = scan->lexer.line;
    WLS_TRY(take_block(scan, ".end_amdgpu_metadata", &block));
    wls_read_metadata(scan->assembly, block, line);
    return WLS_OK;
}

static wls_status read_pal_metadata(scanner *scan, wls_text block)
{
    return take_block(scan, ".end_amdgpu_pal_metadata", &block);
}

static wls_status read_old_metadata(scanner *scan, wls_text block)
{
    return take_block(scan, ".end_amd_amdgpu_hsa_metadata", &block);
}

/* Code object v2 puts the descriptor between the kernel's label and its first instruction. */
static wls_status read_old_descriptor(scanner *scan, wls_text block)
{
    wls_assembly *assembly = scan->assembly;
    WLS_TRY(take_block(scan, ".end_amd_kernel_code_t", &block));
    if (assembly->labels.count)
        wls_read_old_descriptor(assembly, assembly->labels.items[assembly->labels.count - 1].symbol,
                                block);
    return WLS_OK;
}

static wls_status read_raw_data(scanner *scan, wls_text operands)
{
    (void)operands;
    wls_assembly *assembly = scan->assembly;
    if (!scan->current.is_code) {
        drop_data_labels(scan);
        return WLS_OK;
    }
    for (; scan->labels_with_code < assembly->labels.count; scan->labels_with_code++)
        assembly->labels.items[scan->labels_with_code].before_data = true;
    WLS_PUSH(assembly->arena, &assembly->raw_data,
             (wls_raw_data){assembly->statements.count, scan->lexer.line, scan->after_size});
    return WLS_OK;
}

static wls_text fill_value(wls_text operands)
{
    wls_take_operand(&operands); /* the alignment */
    return wls_take_operand(&operands);
}

/* The assembler pads code with s_nop, unless it is given a value. Even 0 is an instruction. */
static wls_status read_alignment(scanner *scan, wls_text operands)
{
    bool pads_code = scan->current.is_code && scan->assembly->statements.count;
    return pads_code && fill_value(operands).size ? read_raw_data(scan, operands) : WLS_OK;
}

static wls_status read_word_alignment(scanner *scan, wls_text operands)
{
    int64_t word;
    bool is_nop =
        wls_assembly_value(scan->assembly, fill_value(operands), &word) && word == WLS_S_NOP_0;
    return is_nop ? WLS_OK : read_alignment(scan, operands);
}

static wls_status read_location(scanner *scan, wls_text operands)
{
    wls_assembly *assembly = scan->assembly;
    WLS_PUSH(assembly->arena, &assembly->lines.locations,
             (wls_location){assembly->statements.count, operands});
    return WLS_OK;
}

static wls_status read_file_name(scanner *scan, wls_text operands)
{
    wls_add_file_directive(scan->assembly->arena, &scan->assembly->lines, operands);
    return WLS_OK;
}

static wls_status read_end(scanner *scan, wls_text operands)
{
    (void)operands;
    scan->lexer.rest.size = 0;
    return WLS_OK;
}

static wls_status pass_over(scanner *scan, wls_text operands)
{
    (void)scan;
    (void)operands;
    return WLS_OK;
}

/* A name that ends in `*` is a prefix. Any other directive is left to the assembler: it may be a
 * macro, a condition or an include. */
static const struct {
    const char *name;
    wls_status (*read)(scanner *scan, wls_text operands);
} directives[] = {
    {".loc", read_location},
    {".byte", read_raw_data},
    {".long", read_raw_data},
    {".set", read_assignment},
    {".p2alignl", read_word_alignment},
    {".p2align*", read_alignment},
    {".cfi_*", pass_over},
    {".section", read_section},
    {".text", read_code_section},
    {".type", read_type},
    {".size", read_size},
    {".globl", read_global},
    {".global", read_global},
    {".weak", read_global},
    {".protected", pass_over},
    {".hidden", pass_over},
    {".internal", pass_over},
    {".local", pass_over},
    {".extern", pass_over},
    {".comm", pass_over},
    {".lcomm", pass_over},
    {".equ", read_assignment},
    {".equiv", read_assignment},
    {".data", read_data_section},
    {".rodata", read_data_section},
    {".bss", read_data_section},
    {".pushsection", read_push_section},
    {".popsection", read_pop_section},
    {".previous", read_previous_section},
    {".align", read_alignment},
    {".balignl", read_word_alignment},
    {".balign*", read_alignment},
    {".short", read_raw_data},
    {".word", read_raw_data},
    {".int", read_raw_data},
    {".quad", read_raw_data},
    {".octa", read_raw_data},
    {".2byte", read_raw_data},
    {".4byte", read_raw_data},
    {".8byte", read_raw_data},
    {".float", read_raw_data},
    {".double", read_raw_data},
    {".ascii", read_raw_data},
    {".asciz", read_raw_data},
    {".string", read_raw_data},
    {".base64", read_raw_data},
    {".uleb128", read_raw_data},
    {".sleb128", read_raw_data},
    {".zero", read_raw_data},
    {".fill", read_raw_data},
    {".space", read_raw_data},
    {".skip", read_raw_data},
    {".file", read_file_name},
    {".no_dead_strip", pass_over},
    {".ident", pass_over},
    {".addrsig*", pass_over},
    {".cg_profile", pass_over},
    {".end", read_end},
    {".amdgcn_target", read_target},
    {".amd_amdgpu_isa", read_graphics_target},
    {".amdhsa_kernel", read_kernel_start},
    {".end_amdhsa_kernel", read_kernel_end},
    {".amdhsa_code_object_version", read_object_kind},
    {".amdgpu_metadata", read_metadata},
    {".amdgpu_pal_metadata", read_pal_metadata},
    {".amd_amdgpu_pal_metadata", pass_over},
    {".amd_amdgpu_hsa_metadata", read_old_metadata},
    {".amd_kernel_code_t", read_old_descriptor},
    {".amdgpu_hsa_kernel", read_function_name},
    {".amdgpu_lds", pass_over},
    {".hsa_code_object_isa", read_old_target},
    {".hsa_code_object_version", pass_over},
    {".end_amd*", pass_over},
};

static wls_status read_directive(scanner *scan, wls_text name, wls_text operands)
{
    if (scan->open_kernel.size && wls_directive_matches(name, ".amdhsa_*"))
        return wls_read_descriptor_field(scan->assembly, scan->open_kernel, name, operands,
                                         scan->error);
    for (size_t i = 0; i < WLS_COUNT_OF(directives); i++)
        if (wls_directive_matches(name, directives[i].name))
            return directives[i].read(scan, operands);
    return wls_fail(scan->error, WLS_ERR_NEEDS_LLVM, "`%.*s` needs the assembler", WLS_SHOW(name));
}

static wls_status read_statement(scanner *scan, wls_piece piece)
{
    wls_assembly *assembly = scan->assembly;
    if (piece.text.data[0] == '.' || memchr(piece.text.data, '=', piece.text.size)) {
        wls_text operands = piece.text;
        wls_text name = wls_take_symbol(&operands);
        if (name.size && wls_text_starts_with(operands, "="))
            return read_assignment(scan, piece.text);
        if (piece.text.data[0] == '.')
            return read_directive(scan, name, operands);
    }
    if (piece.text.size > UINT16_MAX)
        return wls_fail(scan->error, WLS_ERR_LIMIT, "an instruction is over the limit of %d bytes",
                        UINT16_MAX);
    if (!scan->after_size && !wls_text_equal(scan->current.name, scan->last_section))
        WLS_PUSH(assembly->arena, &assembly->seams, assembly->statements.count);
    scan->last_section = scan->current.name;
    uint8_t origin = scan->lexer.in_inline_assembly ? WLS_INLINE_ASSEMBLY : 0;
    WLS_PUSH(assembly->arena, &assembly->statements,
             (wls_statement){piece.text.data, piece.line, (uint16_t)piece.text.size, origin});
    scan->at_boundary = scan->after_size = false;
    scan->current.is_code = true;
    scan->data_labels = 0;
    scan->labels_with_code = assembly->labels.count;
    return WLS_OK;
}

static wls_status read_label(scanner *scan, wls_piece piece)
{
    wls_assembly *assembly = scan->assembly;
    bool is_numeric = isdigit((uint8_t)piece.text.data[0]);
    if (is_numeric && !scan->current.is_code)
        return WLS_OK;
    wls_symbol *symbol = wls_symbol_named(assembly, piece.text);
    if (symbol->label != WLS_NONE) {
        wls_code_label *earlier = &assembly->labels.items[symbol->label];
        if (!is_numeric)
            return wls_fail(scan->error, WLS_ERR_MALFORMED, "`%.*s` is already defined on line %u",
                            WLS_SHOW(piece.text), earlier->line);
        earlier->next_definition = assembly->labels.count;
    }
    symbol->label = assembly->labels.count;
    scan->data_labels += !scan->current.is_code;
    WLS_PUSH(assembly->arena, &assembly->labels,
             (wls_code_label){.symbol = (uint32_t)(symbol - assembly->symbols.items),
                              .statement = assembly->statements.count,
                              .line = piece.line,
                              .next_definition = WLS_NONE,
                              .after_boundary = scan->at_boundary,
                              .after_size = scan->after_size});
    return WLS_OK;
}

static wls_status read_piece(scanner *scan, wls_piece piece)
{
    switch (piece.kind) {
    case WLS_PIECE_LABEL:
        return read_label(scan, piece);
    case WLS_PIECE_HASH_LINE:
    case WLS_PIECE_OPEN_COMMENT:
        return wls_check_comment(piece, scan->error);
    default:
        return read_statement(scan, piece);
    }
}

wls_status wls_scan_assembly(wls_arena *arena, wls_source source, wls_assembly *assembly,
                             wls_error *error)
{
    *assembly = (wls_assembly){.arena = arena, .source = source};
    section text = {wls_text_of(".text"), true};
    scanner scan = {.assembly = assembly,
                    .lexer = wls_start_lexer(arena, source.text),
                    .error = error,
                    .current = text,
                    .previous = text,
                    .last_section = text.name};
    for (wls_piece piece; (piece = wls_next_piece(&scan.lexer)).kind != WLS_PIECE_END;) {
        wls_status status = read_piece(&scan, piece);
        if (status != WLS_OK) {
            wls_prefix_error(error, "%s:%u: ", source.name, piece.line);
            return status;
        }
    }
    drop_data_labels(&scan);
    return WLS_OK;
}

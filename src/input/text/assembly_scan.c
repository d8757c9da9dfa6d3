/* The first pass over assembly: gathers statements and labels, and acts on the few directives that
 * matter. It comes before parsing because the wave size is often stated after the code. */
#include "input/text/assembly.h"

#include "input/bytes.h"
#include "input/encoding.h"
#include "input/text/assembly_descriptor.h"
#include "input/text/assembly_lexer.h"
#include "input/text/assembly_target.h"
#include "input/text/filtered_output.h"
#include "input/text/lookalikes.h"
#include "input/text/yaml.h"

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
    uint32_t open_kernel;      /* the symbol whose .amdhsa_kernel block this is, or WLS_NONE */
    /* These count only if there is no `.amdgcn_target`. */
    wls_text old_target;
    bool metadata_names_target;
} scanner;

static wls_symbol *symbol_named(const scanner *scan, wls_text name)
{
    return wls_symbol_named(scan->assembly->arena, &scan->assembly->symbols, name);
}

static wls_text after_separator(wls_text text)
{
    return text.size ? wls_text_trim(wls_text_after(text, 1)) : text;
}

/* A directive's first operand. Compiler Explorer demangles it: `scale<float, 4>(float*, int)`. */
static wls_text take_name(wls_text *operands)
{
    wls_text whole = *operands, name = wls_take_symbol(operands);
    if (operands->size == 0 || strchr(",=", operands->data[0]) ||
        !memchr(whole.data, '(', whole.size))
        return name;
    size_t size = 0;
    for (int depth = 0; size < whole.size && (depth > 0 || whole.data[size] != ','); size++)
        depth +=
            (strchr("(<", whole.data[size]) != NULL) - (strchr(")>", whole.data[size]) != NULL);
    *operands = wls_text_after(whole, size);
    return wls_text_trim((wls_text){whole.data, size});
}

static wls_status read_assignment(scanner *scan, wls_text operands)
{
    wls_text name = take_name(&operands);
    if (wls_text_is(name, "."))
        return wls_fail(scan->error, WLS_ERR_NEEDS_LLVM, "a change of address needs the assembler");
    int64_t value;
    bool known = wls_symbolic_value(&scan->assembly->symbols, after_separator(operands), &value);
    if (!known)
        WLS_PUSH(
            scan->assembly->arena, &scan->assembly->assignments,
            (wls_assignment){after_separator(operands), scan->lexer.line, scan->current.is_code});
    wls_symbol *symbol = symbol_named(scan, name);
    symbol->is_assigned = true;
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
    if (subsection.size)
        return wls_fail(scan->error, WLS_ERR_NEEDS_LLVM, "a subsection needs the assembler");
    return switch_section(scan, (section){wls_text_of(".text"), true});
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
    wls_symbol *symbol = symbol_named(scan, take_name(&operands));
    symbol->is_function |=
        wls_text_contains(operands, "function") || wls_text_contains(operands, "STT_FUNC");
    symbol->is_object |=
        wls_text_contains(operands, "object") || wls_text_contains(operands, "STT_OBJECT");
    return WLS_OK;
}

static wls_status read_function_name(scanner *scan, wls_text operands)
{
    symbol_named(scan, take_name(&operands))->is_function = true;
    return WLS_OK;
}

static wls_status read_global(scanner *scan, wls_text operands)
{
    for (; operands.size; operands = after_separator(operands))
        symbol_named(scan, take_name(&operands))->is_global = true;
    return WLS_OK;
}

static wls_status read_size(scanner *scan, wls_text operands)
{
    if (!symbol_named(scan, take_name(&operands))->is_object)
        scan->at_boundary = scan->after_size = true;
    return WLS_OK;
}

static wls_status read_target(scanner *scan, wls_text operands)
{
    wls_assembly *assembly = scan->assembly;
    wls_text target = wls_text_starts_with(operands, "\"") ? wls_take_symbol(&operands) : operands;
    assembly->target_line = scan->lexer.line;
    return wls_add_stated_target(&assembly->target, target, scan->error);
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
        scan->old_target = wls_old_target_name(scan->assembly->arena, operands);
        scan->assembly->target_line = scan->lexer.line;
    }
    return WLS_OK;
}

static wls_status read_kernel_start(scanner *scan, wls_text operands)
{
    wls_symbol *kernel = symbol_named(scan, take_name(&operands));
    scan->open_kernel = (uint32_t)(kernel - scan->assembly->symbols.items);
    wls_start_descriptor(kernel);
    return WLS_OK;
}

static wls_status read_kernel_end(scanner *scan, wls_text operands)
{
    (void)operands;
    scan->open_kernel = WLS_NONE;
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
    wls_assembly *assembly = scan->assembly;
    if (assembly->target.size == 0)
        assembly->target_line = scan->lexer.line; /* in case it is the metadata that names one */
    WLS_TRY(take_block(scan, ".end_amdgpu_metadata", &block));
    if (!assembly->metadata)
        assembly->metadata = wls_new_metadata(assembly->arena, wls_parse_yaml, wls_split_yaml);
    wls_add_metadata(assembly->arena, assembly->metadata, block);
    scan->metadata_names_target |=
        assembly->target.size == 0 && wls_text_contains(block, "amdhsa.target");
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
    if (assembly->labels.count == 0)
        return WLS_OK;
    uint32_t kernel = assembly->labels.items[assembly->labels.count - 1].symbol;
    wls_read_old_descriptor(assembly->arena, &assembly->symbols, &assembly->symbols.items[kernel],
                            block);
    return WLS_OK;
}

static wls_status add_raw_data(scanner *scan, bool is_padding)
{
    wls_assembly *assembly = scan->assembly;
    if (!scan->current.is_code) {
        drop_data_labels(scan);
        return WLS_OK;
    }
    for (; scan->labels_with_code < assembly->labels.count; scan->labels_with_code++)
        assembly->labels.items[scan->labels_with_code].before_data = true;
    WLS_PUSH(assembly->arena, &assembly->raw_data,
             (wls_raw_data){assembly->statements.count, scan->lexer.line,
                            scan->after_size && is_padding});
    return WLS_OK;
}

static wls_status read_raw_data(scanner *scan, wls_text operands)
{
    (void)operands;
    return add_raw_data(scan, false);
}

static bool is_padding_word(const scanner *scan, wls_text expression)
{
    int64_t word;
    return wls_symbolic_value(&scan->assembly->symbols, expression, &word) &&
           wls_is_padding((uint32_t)word);
}

/* `.fill COUNT, 4, WORD` is how compilers pad the end of the code. */
static wls_status read_fill(scanner *scan, wls_text operands)
{
    wls_take_operand(&operands);
    bool has_words = wls_text_is(wls_take_operand(&operands), "4");
    return add_raw_data(scan, has_words && is_padding_word(scan, operands));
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
    wls_text value = fill_value(operands);
    int64_t byte;
    if (!pads_code || value.size == 0)
        return WLS_OK;
    return add_raw_data(scan, wls_symbolic_value(&scan->assembly->symbols, value, &byte) && !byte);
}

static wls_status read_word_alignment(scanner *scan, wls_text operands)
{
    int64_t word;
    bool is_nop = wls_symbolic_value(&scan->assembly->symbols, fill_value(operands), &word) &&
                  word == WLS_S_NOP_0;
    if (is_nop || scan->assembly->statements.count == 0 || !scan->current.is_code)
        return WLS_OK;
    return is_padding_word(scan, fill_value(operands)) ? add_raw_data(scan, true)
                                                       : read_alignment(scan, operands);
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
    {".fill", read_fill},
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
    wls_symbol_table *symbols = &scan->assembly->symbols;
    if (scan->open_kernel != WLS_NONE && wls_text_starts_with(name, ".amdhsa_"))
        return wls_read_descriptor_field(symbols, &symbols->items[scan->open_kernel], name,
                                         operands, scan->error);
    for (size_t i = 0; i < WLS_COUNT_OF(directives); i++)
        if (wls_directive_matches(name, directives[i].name))
            return directives[i].read(scan, operands);
    return wls_fail(scan->error, WLS_ERR_NEEDS_LLVM, "`%.*s` needs the assembler", WLS_SHOW(name));
}

static wls_status read_statement(scanner *scan, wls_piece piece)
{
    wls_assembly *assembly = scan->assembly;
    if (piece.is_assignment)
        return read_assignment(scan, piece.text);
    if (piece.text.data[0] == '.') {
        wls_text operands = piece.text;
        wls_text name = wls_take_symbol(&operands);
        return read_directive(scan, name, operands);
    }
    if (piece.text.size > UINT16_MAX)
        return wls_fail(scan->error, WLS_ERR_LIMIT, "an instruction is over the limit of %d bytes",
                        UINT16_MAX);
    if (scan->current.name.data != scan->last_section.data) {
        if (!wls_text_equal(scan->current.name, scan->last_section))
            WLS_PUSH(assembly->arena, &assembly->seams,
                     (wls_seam){assembly->statements.count, scan->after_size});
        scan->last_section = scan->current.name;
    }
    uint8_t origin = scan->lexer.in_inline_assembly ? WLS_INLINE_ASSEMBLY : 0;
    WLS_PUSH(
        assembly->arena, &assembly->statements,
        (wls_source_statement){piece.text.data, piece.line, (uint16_t)piece.text.size, origin});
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
    if (piece.text.data[0] == '0' && piece.text.size > 1)
        return wls_fail(scan->error, WLS_ERR_NEEDS_LLVM, "this label needs the assembler");
    assembly->is_filtered |= scan->current.is_code && wls_is_filtered_label(piece);
    wls_symbol *symbol = symbol_named(scan, piece.text);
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
    if (piece.text.size && (piece.kind == WLS_PIECE_LABEL || piece.text.data[0] == '-') &&
        wls_skip_filtered_metadata(&scan->lexer, piece, &scan->old_target))
        return WLS_OK;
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
    WLS_TRY(wls_refuse_lookalikes(arena, &source, error));
    section text = {wls_text_of(".text"), true};
    scanner scan = {.assembly = assembly,
                    .lexer = wls_start_lexer(arena, source.text),
                    .error = error,
                    .current = text,
                    .previous = text,
                    .open_kernel = WLS_NONE,
                    .last_section = text.name};
    for (wls_piece piece; (piece = wls_next_piece(&scan.lexer)).kind != WLS_PIECE_END;) {
        wls_status status = read_piece(&scan, piece);
        if (status != WLS_OK) {
            wls_place_error(error, source.name, piece.line);
            return status;
        }
    }
    drop_data_labels(&scan);
    if (assembly->target.size == 0 && scan.metadata_names_target)
        assembly->target =
            wls_metadata_text(wls_metadata_document(assembly->metadata, 0), "amdhsa.target");
    if (assembly->target.size == 0)
        assembly->target = scan.old_target;
    return WLS_OK;
}

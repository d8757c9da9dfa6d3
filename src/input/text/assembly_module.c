/* The second pass over assembly: parses the statements, follows their labels, and divides them
 * into functions.
 *
 * A function starts at a label that is declared as one. It also starts at an ordinary label that
 * nothing can fall into and no branch crosses, so that files with no directives work; but within a
 * declared function such a label stays local if an instruction names it. An exported label that
 * nothing falls into or names is a way in from outside, so it starts one whatever crosses it. */
#include "input/text/assembly.h"

#include "input/branches.h"
#include "input/text/assembly_descriptor.h"
#include "input/text/assembly_lexer.h"
#include "input/text/assembly_target.h"
#include "input/text/symbolic_operands.h"
#include "input/text/unknown_instruction.h"
#include "ir/pc_sums.h"
#include "ir/source_lines.h"
#include "isa/features.h"
#include "isa/interner.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct function_span {
    uint32_t first, end; /* instructions */
    uint32_t first_label, end_label;
    const wls_symbol *symbol; /* NULL for a fragment */
    wls_target target;
    bool is_called, runs_on;
    bool has_inner_entry;
} function_span;

typedef struct assembly_module {
    wls_module module;
    wls_source source;
    bool executed_order;
    bool memory_ordered; /* every kernel is, and so are the functions that they call */
    const wls_assembly *assembly;
    wls_metadata *metadata;
    wls_instruction *instructions; /* `target` counts from the start of the file */
    wls_label *labels;
    WLS_LIST(function_span) functions;
    uint32_t unparsed_count;   /* of statements, which are left with no operation */
    wls_line_index line_index; /* only if there are any */
} assembly_module;

typedef struct reader {
    const wls_assembly *assembly;
    assembly_module *result;
    wls_arena *arena;
    wls_error *error;
    uint32_t *current_label; /* of each symbol: the definition last passed, else the first */
    bool *is_named;          /* for each label: an operand names it */
    bool *is_called;         /* and that operand is not a branch's */
    int32_t *crossings;      /* for each instruction: change in the number of branches over it */
    wls_interner *interner;
} reader;

static const wls_symbol *symbol_of(const wls_assembly *assembly, uint32_t label)
{
    return &assembly->symbols.items[assembly->labels.items[label].symbol];
}

static bool is_private(const wls_symbol *symbol)
{
    return wls_text_starts_with(symbol->name, ".L") || isdigit((uint8_t)symbol->name.data[0]);
}

static wls_status fail_at(const reader *read, uint32_t line, wls_status status)
{
    wls_place_error(read->error, read->assembly->source.name, line);
    return status;
}

/* The hardware obeys the descriptor, so the metadata counts only where none says. */
static unsigned stated_wave_size(const wls_assembly *assembly, const wls_target *target)
{
    for (uint32_t i = 0; i < assembly->symbols.count; i++)
        if (assembly->symbols.items[i].wave_size)
            return assembly->symbols.items[i].wave_size;
    return wls_target_in(target, WLS_RDNA)
               ? wls_metadata_wave_size(wls_metadata_document(assembly->metadata, 0))
               : 0;
}

static wls_status choose_target(const reader *read, const wls_input_options *options)
{
    const wls_assembly *assembly = read->assembly;
    wls_target *target = &read->result->module.target;
    /* At first with no wave size, which we can look for only once we know the chip. */
    wls_input_options chip_only = {.target = options->target, .port = options->port};
    wls_status status =
        wls_choose_text_target(assembly->target, 0, &chip_only, target, read->error);
    if (status == WLS_OK)
        status = wls_choose_text_target(assembly->target, stated_wave_size(assembly, target),
                                        options, target, read->error);
    /* The assembler accepts `.amdhsa_reserve_xnack_mask 0` only if xnack is off. */
    for (uint32_t i = 0; target->xnack == WLS_UNSPECIFIED && i < assembly->symbols.count; i++)
        if (assembly->symbols.items[i].frees_xnack_mask)
            target->xnack = WLS_OFF;
    if (status != WLS_OK && assembly->target.size)
        return fail_at(read, assembly->target_line, status);
    if (status != WLS_OK)
        wls_prefix_error(read->error, "%s: ", assembly->source.name);
    return status;
}

static wls_status refuse_symbolic_operands(const reader *read, const wls_input_options *options)
{
    uint32_t at =
        wls_find_symbolic_statement(read->assembly, options, &read->result->module.target);
    if (at == WLS_NONE)
        return WLS_OK;
    wls_set_error(read->error, "a symbol as an operand needs the assembler");
    return fail_at(read, read->assembly->statements.items[at].line, WLS_ERR_NEEDS_LLVM);
}

/* An assignment can name a place in the code, which may then be a way in. A distance between two
 * places is a mere number, and a function's second name adds nothing. */
static wls_status refuse_aliases(const reader *read)
{
    const wls_assembly *assembly = read->assembly;
    for (uint32_t i = 0; i < assembly->assignments.count; i++) {
        const wls_assignment *assignment = &assembly->assignments.items[i];
        const wls_symbol *whole = wls_find_symbol(&assembly->symbols, assignment->expression);
        bool is_place = false;
        for (wls_text rest = assignment->expression; rest.size;) {
            wls_text name = wls_next_symbol(&rest);
            const wls_symbol *symbol = wls_find_symbol(&assembly->symbols, name);
            is_place ^= symbol ? symbol->label != WLS_NONE
                               : wls_text_is(name, ".") && assignment->is_among_code;
        }
        if (is_place && !(whole && whole->is_function) && !assembly->is_filtered) {
            wls_set_error(read->error, "a name for a place in the code needs the assembler");
            return fail_at(read, assignment->line, WLS_ERR_NEEDS_LLVM);
        }
    }
    return WLS_OK;
}

/* The label that a name means at this statement, or WLS_NONE. `1b` and `1f` are the nearest `1:`
 * before and after. */
static uint32_t find_label(const reader *read, wls_text name, uint32_t statement)
{
    const wls_assembly *assembly = read->assembly;
    bool is_numeric = name.size && isdigit((uint8_t)name.data[0]);
    uint32_t symbol =
        wls_map_get(&assembly->symbols.index, (wls_text){name.data, name.size - is_numeric});
    uint32_t label = symbol == WLS_NONE ? WLS_NONE : read->current_label[symbol];
    if (label == WLS_NONE || !is_numeric)
        return label;
    bool is_behind = assembly->labels.items[label].statement <= statement;
    if (name.data[name.size - 1] == 'b')
        return is_behind ? label : WLS_NONE;
    return is_behind ? assembly->labels.items[label].next_definition : label;
}

/* Returns the last that is a label of code, or WLS_NONE. */
static uint32_t mark_named_labels(const reader *read, wls_text text, uint32_t statement)
{
    uint32_t last = WLS_NONE;
    while (text.size) {
        uint32_t label = find_label(read, wls_next_symbol(&text), statement);
        if (label != WLS_NONE) {
            read->is_named[label] = true;
            read->is_called[label] |=
                !wls_has(read->result->instructions[statement].operation, WLS_IS_BRANCH);
            last = read->assembly->labels.items[label].before_data ? last : label;
        }
    }
    return last;
}

static bool misses_label(const reader *read, uint32_t statement, uint32_t label)
{
    int64_t bytes = wls_bytes_past_symbol(read->result->instructions, statement);
    return bytes < 0 ||
           bytes > (symbol_of(read->assembly, label)->is_function ? WLS_CALL_SLACK : 0);
}

static wls_status follow_target(const reader *read, uint32_t index, const wls_operand *operand)
{
    wls_instruction *instruction = &read->result->instructions[index];
    wls_text rest = wls_operand_text(instruction->operation, operand);
    wls_text name = wls_take_symbol(&rest);
    uint32_t symbol = wls_map_get(&read->assembly->symbols.index, name);
    bool is_offset = symbol != WLS_NONE && read->assembly->symbols.items[symbol].has_value;
    if (operand->kind != WLS_OPERAND_SYMBOL || rest.size || is_offset)
        return wls_fail(read->error, WLS_ERR_NEEDS_LLVM,
                        "a branch by an offset needs the assembler");
    uint32_t label = find_label(read, name, index);
    if (label == WLS_NONE)
        return WLS_OK;
    uint32_t target = read->assembly->labels.items[label].statement;
    instruction->target = target;
    if (wls_has(instruction->operation, WLS_IS_BRANCH)) {
        read->crossings[WLS_MIN(index, target) + 1]++;
        read->crossings[WLS_MAX(index, target) + 1]--;
    }
    return WLS_OK;
}

static wls_status follow_symbols(const reader *read, uint32_t index)
{
    const wls_operation *operation = read->result->instructions[index].operation;
    for (unsigned i = 0; wls_has(operation, WLS_IS_SALU) && i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        uint32_t label = operand->kind == WLS_OPERAND_SYMBOL
                             ? mark_named_labels(read, wls_operand_text(operation, operand), index)
                             : WLS_NONE;
        if (label != WLS_NONE && misses_label(read, index, label))
            return wls_fail(read->error, WLS_ERR_NEEDS_LLVM,
                            "a distance in bytes from a label needs the assembler");
        if (operand->role == WLS_ROLE_TARGET)
            WLS_TRY(follow_target(read, index, operand));
    }
    return WLS_OK;
}

static wls_text text_of(const wls_source_statement *statement)
{
    return (wls_text){statement->text, statement->size};
}

static wls_status parse_text(const reader *read, const wls_target *target, wls_text text,
                             const wls_operation **operation)
{
    /* A message is slow to make, and most are never shown. */
    wls_status status = wls_intern_operation(read->interner, target, text, operation, NULL);
    return status == WLS_ERR_NEEDS_LLVM
               ? wls_parse_operation(read->arena, target, text, operation, read->error)
               : status;
}

/* A statement that does not parse is left with no operation. */
static wls_status parse_statement(const reader *read, const wls_target *target, uint32_t index)
{
    const wls_source_statement *statement = &read->assembly->statements.items[index];
    wls_instruction *instruction = &read->result->instructions[index];
    *instruction = (wls_instruction){.written = statement->text,
                                     .address = WLS_NO_ADDRESS,
                                     .line = statement->line,
                                     .target = WLS_NONE,
                                     .origin = statement->origin};
    const wls_operation *operation;
    wls_status status = parse_text(read, target, text_of(statement), &operation);
    if (status != WLS_OK) {
        wls_text quoted = wls_quote_demangled_operand(read->arena, text_of(statement));
        WLS_TRY(quoted.size ? parse_text(read, target, quoted, &operation) : status);
        instruction->origin |= WLS_EXPANDED;
    }
    instruction->operation = operation;
    instruction->size = operation->size;
    return read->result->executed_order ? WLS_OK : follow_symbols(read, index);
}

/* A kernel with a wave size of its own, or else the file's. */
static wls_target target_of(const reader *read, const wls_symbol *function)
{
    wls_target target = read->result->module.target;
    wls_error ignored;
    if (function && function->wave_size)
        (void)wls_set_wave_size(&target, function->wave_size, &ignored);
    return target;
}

static wls_status parse_statements(const reader *read)
{
    const wls_assembly *assembly = read->assembly;
    for (uint32_t label = assembly->labels.count; label-- > 0;)
        read->current_label[assembly->labels.items[label].symbol] = label;
    wls_target target = target_of(read, NULL);
    uint32_t label = 0;
    read->result->unparsed_count = 0;
    for (uint32_t i = 0; i < assembly->statements.count; i++) {
        for (; label < assembly->labels.count && assembly->labels.items[label].statement == i;
             label++) {
            read->current_label[assembly->labels.items[label].symbol] = label;
            if (symbol_of(assembly, label)->is_function)
                target = target_of(read, symbol_of(assembly, label));
        }
        wls_status status = parse_statement(read, &target, i);
        if (status == WLS_ERR_NEEDS_LLVM)
            return fail_at(read, assembly->statements.items[i].line, status);
        read->result->unparsed_count += status != WLS_OK;
    }
    return WLS_OK;
}

static wls_status parse_again(const reader *read, uint8_t wave_size)
{
    read->result->module.target.wave_size = wave_size;
    read->result->module.note = wave_size == 64 ? WLS_WAVE64_NOTE : NULL;
    memset(read->crossings, 0, (read->assembly->statements.count + 2) * sizeof *read->crossings);
    return parse_statements(read);
}

static wls_status infer_wave_size(const reader *read, const wls_input_options *options)
{
    const wls_assembly *assembly = read->assembly;
    const assembly_module *result = read->result;
    const wls_target *target = &result->module.target;
    if (!wls_could_be_wave64(target) || options->wave_size || stated_wave_size(assembly, target))
        return WLS_OK;
    bool has_wide_mask = false, has_wide_exec = false;
    for (uint32_t i = 0; !has_wide_mask && i < assembly->statements.count; i++) {
        wls_text text = text_of(&assembly->statements.items[i]);
        const wls_operation *operation = result->instructions[i].operation;
        if (!operation)
            has_wide_mask = wls_shows_wave64(read->arena, target, text);
        else if (wls_has(operation, WLS_IS_SALU))
            has_wide_exec |= wls_takes_wide_exec(text);
    }
    if (!has_wide_mask && !has_wide_exec)
        return WLS_OK;
    uint32_t unparsed_before = result->unparsed_count;
    WLS_TRY(parse_again(read, 64));
    return has_wide_mask || result->unparsed_count <= unparsed_before ? WLS_OK
                                                                      : parse_again(read, 32);
}

static bool can_fall_into(const reader *read, uint32_t statement)
{
    const wls_operation *before =
        statement ? read->result->instructions[statement - 1].operation : NULL;
    return statement && (!before || wls_falls_through(before));
}

static int compare_with_span(const void *key, const void *element)
{
    uint32_t statement = *(const uint32_t *)key;
    const function_span *span = element;
    return statement < span->first ? -1 : statement >= span->end;
}

/* NULL past the last statement. */
static const function_span *function_holding(const assembly_module *module, uint32_t statement)
{
    if (!module->functions.items)
        return NULL;
    return bsearch(&statement, module->functions.items, module->functions.count,
                   sizeof(function_span), compare_with_span);
}

static bool is_function_start(const assembly_module *module, uint32_t statement)
{
    const function_span *span = function_holding(module, statement);
    return span && span->first == statement;
}

/* A compiler's function may end in a call that never returns, so its size is believed. */
static bool is_between_functions(const reader *read, wls_raw_data data)
{
    return data.after_size && (data.statement == read->assembly->statements.count ||
                               is_function_start(read->result, data.statement));
}

/* Data that can never run is padding. Any other may be instructions written as numbers. */
static wls_status refuse_raw_words(const reader *read)
{
    const wls_assembly *assembly = read->assembly;
    uint32_t line = 0;
    for (uint32_t i = assembly->raw_data.count; i-- > 0;) {
        wls_raw_data data = assembly->raw_data.items[i];
        if ((data.statement == 0 || can_fall_into(read, data.statement)) &&
            !is_between_functions(read, data))
            line = data.line;
    }
    for (uint32_t i = 0; !line && i < assembly->labels.count; i++) {
        const wls_symbol *symbol = symbol_of(assembly, i);
        bool is_branched_to = read->is_named[i] && !read->is_called[i];
        bool may_be_code =
            assembly->is_filtered ? is_branched_to : read->is_named[i] || !is_private(symbol);
        if (assembly->labels.items[i].before_data && !symbol->is_object &&
            (may_be_code || symbol->is_function))
            line = assembly->labels.items[i].line;
    }
    if (!line)
        return WLS_OK;
    wls_set_error(read->error, "raw words among the code need the assembler");
    return fail_at(read, line, WLS_ERR_NEEDS_LLVM);
}

/* Lines that follow each other are not neighbours in memory if their sections differ. */
static wls_status refuse_split_code(const reader *read)
{
    const wls_assembly *assembly = read->assembly;
    int32_t crossing = 0;
    uint32_t summed = 0;
    bool any_runs_on = false; /* past its `.size`, and into whatever its section gets next */
    for (uint32_t i = 0; i < assembly->seams.count; i++) {
        uint32_t statement = assembly->seams.items[i].statement;
        while (summed <= statement)
            crossing += read->crossings[summed++];
        const function_span *span = function_holding(read->result, statement);
        bool is_declared = span->first == statement && span->symbol && span->symbol->is_function;
        bool is_joined = crossing > 0 || can_fall_into(read, statement);
        any_runs_on |= is_joined;
        if ((is_joined && !assembly->seams.items[i].after_size) || (any_runs_on && !is_declared)) {
            wls_set_error(read->error, "code that changes section midway needs the assembler");
            return fail_at(read, assembly->statements.items[statement].line, WLS_ERR_NEEDS_LLVM);
        }
    }
    return WLS_OK;
}

/* How far a function gets by falling through and by its forward branches. */
typedef struct forward_flow {
    uint32_t start, at; /* statements */
    bool is_reached;
    uint32_t *led_to; /* for each: one more than the start of the function that branches there */
} forward_flow;

/* A branch to an exported label is left to the linker, so an object does not show it either. */
static bool branches_locally(const reader *read, const wls_instruction *instruction)
{
    if (instruction->target == WLS_NONE || !wls_has(instruction->operation, WLS_IS_BRANCH))
        return false;
    wls_text name = wls_operand_text(instruction->operation,
                                     wls_find_operand(instruction->operation, WLS_ROLE_TARGET));
    const wls_symbol *symbol = wls_find_symbol(&read->assembly->symbols, wls_take_symbol(&name));
    return !symbol || !symbol->is_global;
}

/* Each call must ask about a later statement than the last. */
static bool flows_to(const reader *read, forward_flow *flow, uint32_t start, uint32_t statement)
{
    if (!flow->led_to || flow->start != start) {
        uint32_t *led_to = flow->led_to ? flow->led_to
                                        : WLS_NEW_ARRAY(read->arena, uint32_t,
                                                        read->assembly->statements.count + 1);
        *flow = (forward_flow){start, start, true, led_to};
    }
    while (flow->at < statement) {
        const wls_instruction *instruction = &read->result->instructions[flow->at++];
        if (flow->is_reached && branches_locally(read, instruction))
            flow->led_to[instruction->target] = start + 1;
        flow->is_reached = (flow->is_reached && can_fall_into(read, flow->at)) ||
                           flow->led_to[flow->at] == start + 1;
    }
    return flow->is_reached;
}

static bool starts_function(const reader *read, uint32_t label, function_span *current,
                            forward_flow *flow, bool is_crossed)
{
    const wls_code_label *at = &read->assembly->labels.items[label];
    const wls_symbol *symbol = symbol_of(read->assembly, label);
    if (read->result->executed_order && at->statement > 0)
        return false;
    if (at->statement == current->first && current->symbol)
        return symbol->descriptor.present || (symbol->is_function && !current->symbol->is_function);
    if (symbol->is_function)
        return true;
    if (is_private(symbol) || symbol->is_object)
        return false;
    if (at->statement == current->first)
        return true;
    if (symbol->is_global) {
        bool is_inner = flows_to(read, flow, current->first, at->statement);
        current->has_inner_entry |= is_inner;
        return !is_inner;
    }
    if (can_fall_into(read, at->statement) || is_crossed)
        return false;
    bool in_declared_function = current->symbol && current->symbol->is_function;
    return !in_declared_function || !read->is_named[label] || at->after_boundary;
}

static void finish_function(const reader *read, function_span span, uint32_t end,
                            uint32_t end_label)
{
    span.end = end;
    span.end_label = end_label;
    span.target = target_of(read, span.symbol);
    if (span.end > span.first)
        WLS_PUSH(read->arena, &read->result->functions, span);
}

/* The last statement that a declared function calls within itself, short of the next one; or 0. */
static uint32_t last_subroutine(const reader *read, uint32_t label)
{
    const wls_assembly *assembly = read->assembly;
    uint32_t first = assembly->labels.items[label].statement, last = 0;
    do
        label++;
    while (label < assembly->labels.count && !symbol_of(assembly, label)->is_function);
    uint32_t end = label < assembly->labels.count ? assembly->labels.items[label].statement
                                                  : assembly->statements.count;
    for (uint32_t i = first; i < end; i++) {
        const wls_instruction *instruction = &read->result->instructions[i];
        if (instruction->target < end && !wls_has(instruction->operation, WLS_IS_BRANCH))
            last = WLS_MAX(last, instruction->target);
    }
    return last;
}

static void divide_into_functions(const reader *read)
{
    const wls_assembly *assembly = read->assembly;
    function_span current = {0};
    forward_flow flow = {0};
    int32_t crossing = 0;
    uint32_t summed = 0, subroutine = 0;
    for (uint32_t label = 0; label < assembly->labels.count; label++) {
        uint32_t statement = assembly->labels.items[label].statement;
        read->result->labels[label] = (wls_label){symbol_of(assembly, label)->name, statement};
        while (summed <= statement)
            crossing += read->crossings[summed++];
        subroutine = assembly->labels.items[label].after_size ? 0 : subroutine;
        if (!starts_function(read, label, &current, &flow, crossing > 0 || statement < subroutine))
            continue;
        subroutine = symbol_of(assembly, label)->is_function ? last_subroutine(read, label) : 0;
        /* A compiler's function may end in a call that never returns, but it has a size. */
        current.runs_on = statement < assembly->statements.count &&
                          !assembly->labels.items[label].after_size &&
                          !assembly->labels.items[label].before_data;
        finish_function(read, current, statement, label);
        current = (function_span){
            .first = statement,
            .first_label = label,
            .symbol = symbol_of(assembly, label),
            .is_called = read->is_called[label],
        };
    }
    finish_function(read, current, assembly->statements.count, assembly->labels.count);
}

/* Such a symbol may be a way in. A compiler's other name for a function is declared as one. */
static wls_status refuse_exported_places(const reader *read)
{
    const wls_symbol_table *symbols = &read->assembly->symbols;
    for (const wls_symbol *at = symbols->items; at < symbols->items + symbols->count; at++)
        if (at->is_global && at->is_assigned && !at->has_value && !at->is_function &&
            !at->is_object)
            return wls_fail(read->error, WLS_ERR_NEEDS_LLVM,
                            "%s: an exported symbol that is set to a place needs the assembler",
                            read->assembly->source.name);
    return WLS_OK;
}

static wls_status refuse_byte_distances(const reader *read)
{
    const assembly_module *result = read->result;
    for (uint32_t i = 0; i < result->functions.count && !result->executed_order; i++) {
        const function_span *span = &result->functions.items[i];
        uint32_t at = wls_find_byte_distance(
            result->instructions, span->first, span->end,
            span->symbol && span->symbol->descriptor.preloads_arguments &&
                wls_target_in(&result->module.target, WLS_HAS_PRELOAD_ENTRY));
        if (at == WLS_NONE)
            continue;
        wls_set_error(read->error, "a distance in bytes needs the assembler");
        return fail_at(read, result->instructions[at].line, WLS_ERR_NEEDS_LLVM);
    }
    return WLS_OK;
}

/* Makes a target count from the function's start. One in another function is left open. */
static void localise_target(const assembly_module *module, const function_span *span,
                            wls_instruction *instruction)
{
    uint32_t target = instruction->target;
    bool is_inside =
        target >= span->first &&
        (target < span->end || (target == span->end && !is_function_start(module, target)));
    instruction->target = is_inside ? target - span->first : WLS_NONE;
}

static wls_status load_function(const wls_module *base, uint32_t index, wls_loader *loader,
                                wls_arena *arena, wls_function *function, wls_error *error)
{
    const assembly_module *module = (const assembly_module *)base;
    const function_span *span = &module->functions.items[index];
    uint32_t count = span->end - span->first, label_count = span->end_label - span->first_label;
    wls_label *labels = WLS_COPY(arena, wls_label, module->labels + span->first_label, label_count);
    for (uint32_t i = 0; i < label_count; i++)
        labels[i].instruction -= span->first;
    *function = (wls_function){
        .name = base->function_names[index],
        .target = span->target,
        .descriptor =
            span->symbol ? wls_finish_descriptor(span->symbol, &span->target) : (wls_descriptor){0},
        .metadata = module->metadata,
        .has_inner_entry = span->has_inner_entry,
        .runs_on = span->runs_on,
        .executed_order = module->executed_order,
        .sources = &module->source,
        .source_count = 1,
        .line_indexes = module->unparsed_count ? &module->line_index : NULL,
        .instructions = WLS_COPY(arena, wls_instruction, module->instructions + span->first, count),
        .instruction_count = count,
        .labels = labels,
        .label_count = label_count,
    };
    function->descriptor.memory_ordered |= module->memory_ordered;
    function->callable = span->is_called && !function->descriptor.present;
    for (uint32_t i = 0; i < count; i++)
        if (function->instructions[i].target != WLS_NONE)
            localise_target(module, span, &function->instructions[i]);
    for (uint32_t i = 0; module->unparsed_count && i < count; i++)
        if (!function->instructions[i].operation)
            WLS_TRY(wls_put_stand_in(loader, arena, function, i,
                                     text_of(&module->assembly->statements.items[span->first + i]),
                                     error));
    return WLS_OK;
}

/* The statement of the file that an instruction was loaded from. */
static uint32_t statement_of(const assembly_module *module, const wls_instruction *instruction)
{
    uint32_t low = 0, high = module->assembly->statements.count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (module->instructions[middle].line < instruction->line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool find_source_line(const wls_module *base, uint32_t index,
                             const wls_instruction *instruction, wls_arena *arena,
                             wls_source_line *found)
{
    const assembly_module *module = (const assembly_module *)base;
    uint32_t statement = statement_of(module, instruction);
    const function_span *span = &module->functions.items[index];
    if (statement < span->first || statement >= span->end)
        span = function_holding(module, statement);
    return wls_find_assembly_line(&module->assembly->lines, base->source->text, span->first,
                                  statement, arena, found);
}

/* The statement at the first label of code that an operation's symbolic operand names. */
static uint32_t statement_named(const wls_assembly *assembly, const wls_operation *operation)
{
    const wls_operand *term = wls_find_term(operation, WLS_OPERAND_SYMBOL);
    for (wls_text text = term ? wls_operand_text(operation, term) : wls_text_of(""); text.size;) {
        uint32_t symbol = wls_map_get(&assembly->symbols.index, wls_next_symbol(&text));
        uint32_t label = symbol == WLS_NONE ? WLS_NONE : assembly->symbols.items[symbol].label;
        if (label != WLS_NONE)
            return assembly->labels.items[label].before_data
                       ? WLS_NONE
                       : assembly->labels.items[label].statement;
    }
    return WLS_NONE;
}

static bool find_code(const wls_module *base, uint32_t index, wls_lead lead, wls_code_place *place)
{
    (void)index;
    const assembly_module *module = (const assembly_module *)base;
    if (!lead.holder)
        return false;
    uint32_t statement = wls_find_operand(lead.holder->operation, WLS_ROLE_TARGET)
                             ? module->instructions[statement_of(module, lead.holder)].target
                             : statement_named(module->assembly, lead.holder->operation);
    if (statement >= module->assembly->statements.count)
        return false;
    const function_span *span = function_holding(module, statement);
    *place = (wls_code_place){.function = (uint32_t)(span - module->functions.items),
                              .is_kernel = span->symbol && span->symbol->descriptor.present,
                              .offset = statement - span->first};
    return true;
}

static bool all_kernels_order_memory(const wls_assembly *assembly)
{
    /* LLVM always sets the bit, so its output for a function alone counts as having a kernel. */
    bool any = assembly->names_code_object, all = true;
    for (uint32_t i = 0; i < assembly->symbols.count; i++) {
        const wls_descriptor *descriptor = &assembly->symbols.items[i].descriptor;
        any |= descriptor->present;
        all &= descriptor->memory_ordered || !descriptor->present;
    }
    return any && all;
}

static void name_functions(const reader *read)
{
    assembly_module *result = read->result;
    const char **names = WLS_NEW_ARRAY(read->arena, const char *, result->functions.count);
    for (uint32_t i = 0; i < result->functions.count; i++) {
        const wls_symbol *symbol = result->functions.items[i].symbol;
        names[i] = symbol ? wls_string(read->arena, symbol->name) : "";
    }
    result->module.function_names = names;
    result->module.function_count = result->functions.count;
}

wls_status wls_open_assembly(const wls_assembly *assembly, const wls_input_options *options,
                             const wls_module **module, wls_error *error)
{
    wls_arena *arena = assembly->arena;
    uint32_t count = assembly->statements.count;
    assembly_module *result = WLS_NEW(arena, assembly_module);
    *result = (assembly_module){
        .module = {.source = &result->source,
                   .file = assembly->source.name,
                   .load = load_function,
                   .find_code = find_code,
                   .find_source_line = find_source_line},
        .source = assembly->source,
        .memory_ordered = all_kernels_order_memory(assembly),
        .assembly = assembly,
        .metadata = assembly->metadata,
        .executed_order = options->order == WLS_EXECUTED_ORDER ||
                          (options->order == WLS_EXECUTED_IF_UNLABELLED && !assembly->labels.count),
        .instructions = WLS_NEW_RAW(arena, wls_instruction, count),
        .labels = WLS_NEW_RAW(arena, wls_label, assembly->labels.count),
    };
    reader read = {
        .assembly = assembly,
        .result = result,
        .arena = arena,
        .error = error,
        .current_label = WLS_NEW_RAW(arena, uint32_t, assembly->symbols.count),
        .is_named = WLS_NEW_ARRAY(arena, bool, assembly->labels.count),
        .is_called = WLS_NEW_ARRAY(arena, bool, assembly->labels.count),
        .crossings = WLS_NEW_ARRAY(arena, int32_t, (size_t)count + 2),
    };
    read.interner = wls_new_interner(arena, count);
    memset(read.current_label, 0xff, assembly->symbols.count * sizeof *read.current_label);
    if (count) {
        WLS_TRY(choose_target(&read, options));
        WLS_TRY(refuse_symbolic_operands(&read, options));
        WLS_TRY(refuse_aliases(&read));
        WLS_TRY(parse_statements(&read));
        WLS_TRY(infer_wave_size(&read, options));
        divide_into_functions(&read);
    }
    WLS_TRY(refuse_raw_words(&read));
    if (count == 0)
        return wls_fail(error, WLS_ERR_NO_CODE, "%s: there are no instructions in it",
                        assembly->source.name);
    WLS_TRY(refuse_split_code(&read));
    WLS_TRY(refuse_exported_places(&read));
    WLS_TRY(refuse_byte_distances(&read));
    name_functions(&read);
    if (result->unparsed_count)
        result->line_index = wls_index_lines(arena, assembly->source.text);
    *module = &result->module;
    return WLS_OK;
}

bool wls_has_unparsed_statement(const wls_module *module)
{
    return ((const assembly_module *)module)->unparsed_count > 0;
}

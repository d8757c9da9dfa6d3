/* The second pass over assembly: parses the statements, follows their labels, and divides them
 * into functions.
 *
 * A function starts at a label that is declared as one. It also starts at an ordinary label that
 * nothing can fall into and no branch crosses, so that files with no directives work; but within a
 * declared function such a label stays local if an instruction names it. */
#include "input/assembly.h"

#include "input/assembly_lexer.h"
#include "input/assembly_target.h"
#include "input/branches.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct function_span {
    uint32_t first, end; /* instructions */
    uint32_t first_label, end_label;
    const wls_symbol *symbol; /* NULL for a fragment */
    wls_target target;
    bool is_called;
} function_span;

typedef struct assembly_module {
    wls_module module;
    wls_source source;
    bool executed_order;
    bool memory_ordered; /* every kernel is, and so are the functions that they call */
    const wls_assembly_lines *lines;
    wls_instruction *instructions; /* `target` counts from the start of the file */
    wls_label *labels;
    WLS_LIST(function_span) functions;
    WLS_LIST(struct unparsed) unparsed;
} assembly_module;

/* The first statement of a function that did not parse. */
typedef struct unparsed {
    uint32_t statement;
    wls_text text;
} unparsed;

typedef struct recent_statement {
    const wls_operation *operation;
    uint32_t tag; /* from the text's hash and the wave size; 0 in an empty slot */
} recent_statement;

enum {
    MOST_RECENT_STATEMENTS = 4096
};

typedef struct reader {
    const wls_assembly *assembly;
    assembly_module *result;
    wls_arena *arena;
    wls_error *error;
    uint32_t *current_label;  /* of each symbol: the definition last passed, else the first */
    bool *is_named;           /* for each label: an operand names it */
    bool *is_called;          /* and that operand is not a branch's */
    int32_t *crossings;       /* for each instruction: change in the number of branches over it */
    recent_statement *recent; /* by the hash of their text */
    uint32_t recent_mask;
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
    wls_prefix_error(read->error, "%s:%u: ", read->assembly->source.name, line);
    return status;
}

static unsigned stated_wave_size(const wls_assembly *assembly)
{
    for (uint32_t i = 0; i < assembly->symbols.count; i++)
        if (assembly->symbols.items[i].wave_size)
            return assembly->symbols.items[i].wave_size;
    return 0;
}

static wls_status choose_target(const reader *read, const wls_input_options *options)
{
    const wls_assembly *assembly = read->assembly;
    wls_status status = wls_choose_text_target(assembly->target, stated_wave_size(assembly),
                                               options, &read->result->module.target, read->error);
    if (status != WLS_OK && assembly->target.size)
        return fail_at(read, assembly->target_line, status);
    if (status != WLS_OK)
        wls_prefix_error(read->error, "%s: ", assembly->source.name);
    return status;
}

/* The label that a name means at this statement, or WLS_NONE. `1b` and `1f` are the nearest `1:`
 * before and after. */
static uint32_t find_label(const reader *read, wls_text name, uint32_t statement)
{
    const wls_assembly *assembly = read->assembly;
    bool is_numeric = name.size && isdigit((uint8_t)name.data[0]);
    uint32_t symbol =
        wls_map_get(&assembly->symbol_index, (wls_text){name.data, name.size - is_numeric});
    uint32_t label = symbol == WLS_NONE ? WLS_NONE : read->current_label[symbol];
    if (label == WLS_NONE || !is_numeric)
        return label;
    bool is_behind = assembly->labels.items[label].statement <= statement;
    if (name.data[name.size - 1] == 'b')
        return is_behind ? label : WLS_NONE;
    return is_behind ? assembly->labels.items[label].next_definition : label;
}

static void mark_named_labels(const reader *read, wls_text text, uint32_t statement)
{
    while (text.size) {
        uint32_t label = find_label(read, wls_next_symbol(&text), statement);
        if (label != WLS_NONE) {
            read->is_named[label] = true;
            read->is_called[label] |=
                !wls_has(read->result->instructions[statement].operation, WLS_IS_BRANCH);
        }
    }
}

static wls_status follow_target(const reader *read, uint32_t index, const wls_operand *operand)
{
    wls_instruction *instruction = &read->result->instructions[index];
    wls_text rest = wls_operand_text(instruction->operation, operand);
    wls_text name = wls_take_symbol(&rest);
    uint32_t symbol = wls_map_get(&read->assembly->symbol_index, name);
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
        if (operand->kind == WLS_OPERAND_SYMBOL)
            mark_named_labels(read, wls_operand_text(operation, operand), index);
        if (operand->role == WLS_ROLE_TARGET)
            WLS_TRY(follow_target(read, index, operand));
    }
    return WLS_OK;
}

static wls_text text_of(const wls_statement *statement)
{
    return (wls_text){statement->text, statement->size};
}

/* Two lines in three repeat an earlier one, and a copy is ten times as quick as parsing. */
static wls_status parse_text(const reader *read, const wls_target *target, wls_text text,
                             const wls_operation **operation)
{
    uint64_t hash = wls_hash(text.data, text.size);
    uint32_t tag = (uint32_t)(hash >> 40) << 8 | target->wave_size;
    recent_statement *recent = &read->recent[hash & read->recent_mask];
    if (recent->tag == tag && wls_text_equal(wls_operation_text(recent->operation), text)) {
        wls_operation *copy = wls_copy_operation(read->arena, recent->operation);
        copy->text = text.data; /* reports find an instruction's line by this */
        *operation = copy;
        return WLS_OK;
    }
    /* A message is slow to make, and most are never shown. */
    wls_status status = wls_parse_operation(read->arena, target, text, operation, NULL);
    if (status == WLS_OK)
        *recent = (recent_statement){*operation, tag};
    return status == WLS_ERR_NEEDS_LLVM
               ? wls_parse_operation(read->arena, target, text, operation, read->error)
               : status;
}

/* A statement that does not parse is left with no operation. */
static wls_status parse_statement(const reader *read, const wls_target *target, uint32_t index)
{
    const wls_statement *statement = &read->assembly->statements.items[index];
    wls_instruction *instruction = &read->result->instructions[index];
    *instruction = (wls_instruction){.address = WLS_NO_ADDRESS,
                                     .line = statement->line,
                                     .target = WLS_NONE,
                                     .origin = statement->origin};
    const wls_operation *operation;
    WLS_TRY(parse_text(read, target, text_of(statement), &operation));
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
    bool spoiled = false;
    for (uint32_t i = 0; i < assembly->statements.count; i++) {
        for (; label < assembly->labels.count && assembly->labels.items[label].statement == i;
             label++) {
            read->current_label[assembly->labels.items[label].symbol] = label;
            if (symbol_of(assembly, label)->is_function)
                target = target_of(read, symbol_of(assembly, label));
            spoiled = false;
        }
        wls_status status = parse_statement(read, &target, i);
        if (status == WLS_ERR_NEEDS_LLVM)
            return fail_at(read, assembly->statements.items[i].line, status);
        if (status != WLS_OK && !spoiled)
            WLS_PUSH(read->arena, &read->result->unparsed,
                     (unparsed){i, text_of(&assembly->statements.items[i])});
        spoiled |= status != WLS_OK;
    }
    return WLS_OK;
}

static wls_status infer_wave_size(const reader *read, const wls_input_options *options)
{
    const wls_assembly *assembly = read->assembly;
    assembly_module *result = read->result;
    bool shown = false;
    for (uint32_t i = 0; !shown && i < result->unparsed.count; i++)
        shown =
            wls_shows_wave64(read->arena, &result->module.target, result->unparsed.items[i].text);
    if (!shown || options->wave_size || stated_wave_size(assembly))
        return WLS_OK;
    result->module.target.wave_size = 64;
    result->module.note = WLS_WAVE64_NOTE;
    result->unparsed.count = 0;
    memset(read->crossings, 0, (assembly->statements.count + 2) * sizeof *read->crossings);
    return parse_statements(read);
}

static bool can_fall_into(const reader *read, uint32_t statement)
{
    const wls_operation *before =
        statement ? read->result->instructions[statement - 1].operation : NULL;
    return statement && (!before || wls_falls_through(before));
}

static int compare_start(const void *key, const void *span)
{
    return WLS_ORDER(*(const uint32_t *)key, ((const function_span *)span)->first);
}

static function_span *function_starting_at(const assembly_module *module, uint32_t instruction)
{
    if (!module->functions.items)
        return NULL;
    return bsearch(&instruction, module->functions.items, module->functions.count,
                   sizeof(function_span), compare_start);
}

/* A compiler's function may end in a call that never returns, so its size is believed. */
static bool is_between_functions(const reader *read, wls_raw_data data)
{
    return data.after_size && (data.statement == read->assembly->statements.count ||
                               function_starting_at(read->result, data.statement));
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
        if (assembly->labels.items[i].before_data && !symbol->is_object &&
            (read->is_named[i] || !is_private(symbol)))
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
    for (uint32_t i = 0; i < assembly->seams.count; i++) {
        uint32_t statement = assembly->seams.items[i];
        while (summed <= statement)
            crossing += read->crossings[summed++];
        if (crossing > 0 || can_fall_into(read, statement)) {
            wls_set_error(read->error, "code that changes section midway needs the assembler");
            return fail_at(read, assembly->statements.items[statement].line, WLS_ERR_NEEDS_LLVM);
        }
    }
    return WLS_OK;
}

static bool starts_function(const reader *read, uint32_t label, const function_span *current,
                            bool is_crossed)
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
    if (is_crossed || can_fall_into(read, at->statement))
        return false;
    bool in_declared_function = current->symbol && current->symbol->is_function;
    return !in_declared_function || !read->is_named[label] || symbol->is_global ||
           at->after_boundary;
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

static void divide_into_functions(const reader *read)
{
    const wls_assembly *assembly = read->assembly;
    function_span current = {0};
    int32_t crossing = 0;
    uint32_t summed = 0;
    for (uint32_t label = 0; label < assembly->labels.count; label++) {
        uint32_t statement = assembly->labels.items[label].statement;
        read->result->labels[label] = (wls_label){symbol_of(assembly, label)->name, statement};
        while (summed <= statement)
            crossing += read->crossings[summed++];
        if (!starts_function(read, label, &current, crossing > 0))
            continue;
        /* A compiler's function may end in a call that never returns, but it has a size. */
        bool is_fallen_into =
            can_fall_into(read, statement) && !assembly->labels.items[label].after_size;
        finish_function(read, current, statement, label);
        current = (function_span){
            .first = statement,
            .first_label = label,
            .symbol = symbol_of(assembly, label),
            .is_called = read->is_called[label] || is_fallen_into,
        };
    }
    finish_function(read, current, assembly->statements.count, assembly->labels.count);
}

/* A function that another branches to inherits whatever that one left in flight. */
static void mark_tail_calls(const assembly_module *module)
{
    for (uint32_t i = 0; module->functions.count > 1 && i < module->functions.count; i++) {
        const function_span *span = &module->functions.items[i];
        for (uint32_t at = span->first; at < span->end; at++) {
            uint32_t target = module->instructions[at].target;
            bool leaves = target != WLS_NONE && (target < span->first || target >= span->end);
            function_span *callee = leaves ? function_starting_at(module, target) : NULL;
            if (callee)
                callee->is_called = true;
        }
    }
}

static wls_status refuse_byte_distances(const reader *read)
{
    const assembly_module *result = read->result;
    for (uint32_t i = 0; i < result->functions.count && !result->executed_order; i++) {
        const function_span *span = &result->functions.items[i];
        uint32_t at =
            wls_find_byte_distance(result->instructions, span->first, span->end,
                                   span->symbol && span->symbol->descriptor.preloads_arguments);
        if (at == WLS_NONE)
            continue;
        wls_set_error(read->error, "a distance in bytes needs the assembler");
        return fail_at(read, result->instructions[at].line, WLS_ERR_NEEDS_LLVM);
    }
    return WLS_OK;
}

static wls_status check_parsed(const assembly_module *module, const function_span *span,
                               wls_arena *arena, wls_error *error)
{
    uint32_t low = 0, high = module->unparsed.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (module->unparsed.items[middle].statement < span->first)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == module->unparsed.count || module->unparsed.items[low].statement >= span->end)
        return WLS_OK;
    const unparsed *fault = &module->unparsed.items[low];
    const wls_operation *operation;
    wls_status status = wls_parse_operation(arena, &span->target, fault->text, &operation, error);
    if (status == WLS_OK) /* only where it was first parsed for another wave size */
        status = wls_fail(error, WLS_ERR_MALFORMED, "its lane masks do not fit the wave size");
    wls_prefix_error(error, "%s:%u: ", module->source.name,
                     module->instructions[fault->statement].line);
    return status;
}

/* Makes a target count from the function's start. One that is another function's start is a call
 * to it; any other outside the function is left open, which makes the function "not analysed". */
static void localise_target(const assembly_module *module, const function_span *span,
                            wls_instruction *instruction)
{
    uint32_t target = instruction->target;
    bool is_call = wls_has(instruction->operation, WLS_IS_CALL);
    if (function_starting_at(module, target) && (is_call || target != span->first)) {
        instruction->flow = is_call ? WLS_FLOW_CALL : WLS_FLOW_TAIL_CALL;
        instruction->target = WLS_NONE;
    } else {
        bool is_inside = target >= span->first && target <= span->end;
        instruction->target = is_inside ? target - span->first : WLS_NONE;
    }
}

static wls_status load_function(const wls_module *base, uint32_t index, wls_loader *loader,
                                wls_arena *arena, wls_function *function, wls_error *error)
{
    (void)loader;
    const assembly_module *module = (const assembly_module *)base;
    const function_span *span = &module->functions.items[index];
    WLS_TRY(check_parsed(module, span, arena, error));
    uint32_t count = span->end - span->first, label_count = span->end_label - span->first_label;
    wls_label *labels = WLS_COPY(arena, wls_label, module->labels + span->first_label, label_count);
    for (uint32_t i = 0; i < label_count; i++)
        labels[i].instruction -= span->first;
    *function = (wls_function){
        .name = base->function_names[index],
        .target = span->target,
        .descriptor = span->symbol ? span->symbol->descriptor : (wls_descriptor){0},
        .executed_order = module->executed_order,
        .sources = &module->source,
        .source_count = 1,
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
    return WLS_OK;
}

static bool find_source_line(const wls_module *base, uint32_t index,
                             const wls_instruction *instruction, wls_arena *arena,
                             wls_source_line *found)
{
    const assembly_module *module = (const assembly_module *)base;
    const function_span *span = &module->functions.items[index];
    uint32_t low = span->first, high = span->end;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (module->instructions[middle].line < instruction->line)
            low = middle + 1;
        else
            high = middle;
    }
    return wls_find_assembly_line(module->lines, span->first, low, arena, found);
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
                   .find_source_line = find_source_line},
        .source = assembly->source,
        .memory_ordered = all_kernels_order_memory(assembly),
        .lines = &assembly->lines,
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
    while (read.recent_mask < WLS_MIN(count / 2, MOST_RECENT_STATEMENTS - 1))
        read.recent_mask = read.recent_mask * 2 + 1;
    read.recent = WLS_NEW_ARRAY(arena, recent_statement, read.recent_mask + 1);
    memset(read.current_label, 0xff, assembly->symbols.count * sizeof *read.current_label);
    if (count) {
        WLS_TRY(choose_target(&read, options));
        WLS_TRY(parse_statements(&read));
        WLS_TRY(infer_wave_size(&read, options));
        divide_into_functions(&read);
    }
    WLS_TRY(refuse_raw_words(&read));
    if (count == 0)
        return wls_fail(error, WLS_ERR_NO_CODE, "%s: there are no instructions in it",
                        assembly->source.name);
    WLS_TRY(refuse_split_code(&read));
    mark_tail_calls(result);
    WLS_TRY(refuse_byte_distances(&read));
    name_functions(&read);
    *module = &result->module;
    return WLS_OK;
}

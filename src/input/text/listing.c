/* A listing shows every symbol as the same kind of heading, so we tell functions from labels by
 * how control flows: a heading starts a function if nothing falls into it, unless branches pass
 * over it and something in the listing leads to it. */
#include "input/text/listing.h"

#include "base/map.h"
#include "input/branches.h"
#include "input/encoding.h"
#include "input/image_address.h"
#include "input/text/assembly_target.h"
#include "input/text/listing_line.h"
#include "input/text/lookalikes.h"
#include "input/text/unknown_instruction.h"
#include "ir/pc_sums.h"
#include "ir/source_lines.h"

#include <ctype.h>

enum {
    LINES_BEFORE_HEADING = 100,
    KERNEL_ALIGNMENT = 256,
};

typedef struct row {
    wls_instruction instruction; /* with no operation if the line is data, or does not parse */
    wls_text text;
    uint32_t first_word;
    bool is_padding;
    bool is_called, is_branched_to;
    uint32_t destination; /* row, or WLS_NONE */
} row;

typedef struct heading {
    wls_text name;
    uint64_t address;
    uint32_t row;
} heading;

typedef struct listed_function {
    uint32_t first_row, end_row, first_heading, end_heading;
    uint32_t section_start, section_end; /* rows */
} listed_function;

typedef struct listing {
    wls_module module;
    WLS_LIST(row) rows;
    WLS_LIST(heading) headings;
    WLS_LIST(listed_function) functions;
    WLS_LIST(const char *) names;
    wls_line_index line_index;
    bool memory_ordered;
} listing;

/* Addresses and label names mean something only within one section. */
typedef struct reader {
    wls_arena *arena;
    listing *listing;
    wls_map operations; /* text, to the first row that has it */
    uint32_t first_row, first_heading;
    bool in_tables; /* of symbols or sections, which may stand between a file's name and its code */
    bool skipping;
    uint32_t unparsed_count; /* of distinct lines */
    bool has_wide_mask, has_wide_exec;
} reader;

static bool is_heading(wls_listing_line line)
{
    return line.kind == WLS_LISTED_SECTION || line.kind == WLS_LISTED_DUMP ||
           line.is_from_debugger ||
           (line.kind == WLS_LISTED_LABEL && (line.bracketed || line.address != WLS_NO_ADDRESS));
}

bool wls_is_listing(wls_text text)
{
    wls_text rest = text, line;
    for (int i = 0; i < LINES_BEFORE_HEADING && wls_next_line(&rest, &line); i++)
        if (is_heading(wls_read_listing_line(line)))
            return true;
    return wls_is_amdgpu_listing(text);
}

bool wls_is_amdgpu_listing(wls_text text)
{
    wls_listing_line read = {.kind = WLS_LISTED_NOTHING};
    for (wls_text line; read.kind == WLS_LISTED_NOTHING && wls_next_line(&text, &line);)
        read = wls_read_listing_line(line);
    return read.kind == WLS_LISTED_FILE && wls_text_contains(read.text, "amdgpu");
}

/* ---- Where branches and calls go ---- */

/* The first row at or after an address, among rows whose addresses ascend. */
static uint32_t first_row_from(const row *rows, uint32_t low, uint32_t high, uint64_t address)
{
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (rows[middle].instruction.address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* If a line has been deleted from the listing, its address leads to the next one. */
static uint32_t row_at(const reader *state, uint64_t address)
{
    const row *rows = state->listing->rows.items;
    uint32_t end = state->listing->rows.count;
    uint32_t found = first_row_from(rows, state->first_row, end, address);
    if (found < end && rows[found].instruction.address == address)
        return found;
    if (found == state->first_row)
        return WLS_NONE;
    const wls_instruction *before = &rows[found - 1].instruction;
    uint64_t gap = before->address + before->size;
    bool lost = found == end ? address != gap
                             : address < gap || rows[found].instruction.address == WLS_NO_ADDRESS;
    return lost ? WLS_NONE : found;
}

static uint32_t branch_destination(const reader *state, const wls_map *labels, const row *branch)
{
    const wls_operation *operation = branch->instruction.operation;
    const wls_operand *operand = wls_find_operand(operation, WLS_ROLE_TARGET);
    if (!operand)
        return WLS_NONE;
    bool has_address = branch->instruction.address != WLS_NO_ADDRESS;
    if (operand->kind == WLS_OPERAND_CONSTANT)
        return has_address ? row_at(state, wls_branch_address(&branch->instruction)) : WLS_NONE;
    /* --symbolize-operands uses its names again in each function, and leaves some undefined. */
    if (branch->first_word)
        return row_at(state, wls_distant_address(&branch->instruction, branch->first_word));
    return wls_map_get(labels, wls_operand_text(operation, operand));
}

/* The row whose address s_getpc and the addition after it make, or WLS_NONE. */
static uint32_t computed_destination(const reader *state, uint32_t getpc)
{
    const row *rows = state->listing->rows.items;
    wls_instruction window[WLS_PC_SUM_REACH + 1];
    uint32_t count = WLS_MIN((uint32_t)WLS_COUNT_OF(window), state->listing->rows.count - getpc);
    for (uint32_t i = 0; i < count; i++)
        window[i] = rows[getpc + i].instruction;
    wls_pc_sum sum;
    uint64_t address =
        wls_read_pc_sum(window, count, 0, &sum) ? wls_pc_sum_address(window, &sum) : WLS_NO_ADDRESS;
    return address == WLS_NO_ADDRESS ? WLS_NONE : row_at(state, address);
}

/* Sets each row's destination. Returns, for each row of the section, how many more branches pass
 * over the place before it than over the place before the last row. */
static int32_t *follow_branches(const reader *state)
{
    listing *whole = state->listing;
    wls_map labels = {0};
    for (uint32_t i = state->first_heading; i < whole->headings.count; i++)
        *wls_map_at(state->arena, &labels, whole->headings.items[i].name) =
            whole->headings.items[i].row;
    int32_t *change =
        WLS_NEW_ARRAY(state->arena, int32_t, whole->rows.count - state->first_row + 2);
    for (uint32_t i = state->first_row; i < whole->rows.count; i++) {
        row *from = &whole->rows.items[i];
        const wls_operation *operation = from->instruction.operation;
        if (!operation)
            continue;
        uint32_t to = wls_gets_pc(operation)
                          ? computed_destination(state, i)
                          : (from->destination = branch_destination(state, &labels, from));
        if (to >= whole->rows.count)
            continue;
        if (!wls_has(operation, WLS_IS_BRANCH)) {
            whole->rows.items[to].is_called = true;
            continue;
        }
        whole->rows.items[to].is_branched_to = true;
        change[WLS_MIN(i, to) - state->first_row + 1]++;
        change[WLS_MAX(i, to) - state->first_row + 1]--;
    }
    return change;
}

/* ---- Cutting into functions ---- */

/* The names that compilers, llvm-objdump and the kernel generators give to labels. */
static bool is_label_name(wls_text name)
{
    size_t letters = wls_text_starts_with(name, "BB") ? 2 : wls_text_starts_with(name, "L");
    return wls_text_starts_with(name, ".L") || wls_text_starts_with(name, "label_") ||
           (letters && name.size > letters && isdigit((unsigned char)name.data[letters]));
}

/* `last` is the last row before the heading that is not padding. */
static bool follows_an_end(const row *last, const row *next)
{
    const wls_operation *operation = last->instruction.operation;
    if (!operation || !wls_falls_through(operation))
        return true;
    /* A function that never returns just stops. */
    return operation->mnemonic == WLS_OP_S_TRAP ||
           ((wls_has(operation, WLS_IS_CALL) || last + 1 < next) &&
            next->instruction.address % KERNEL_ALIGNMENT == 0);
}

static void add_function(reader *state, listed_function function)
{
    listing *whole = state->listing;
    const row *rows = whole->rows.items;
    uint32_t end = function.end_row;
    while (end > function.first_row && rows[end - 1].is_padding)
        end--;
    bool named = function.first_heading < function.end_heading &&
                 whole->headings.items[function.first_heading].row == function.first_row;
    if (function.first_row == function.end_row || (end == function.first_row && !named))
        return;
    /* An s_nop at the end is the function's own if control gets to it. */
    const wls_operation *last =
        end > function.first_row ? rows[end - 1].instruction.operation : NULL;
    while (end < function.end_row && (!last || wls_falls_through(last)) &&
           (end == function.first_row || rows[end].first_word == WLS_S_NOP_0))
        end++;
    function.end_row = end;
    function.section_start = state->first_row;
    function.section_end = whole->rows.count;
    WLS_PUSH(state->arena, &whole->functions, function);
    WLS_PUSH(state->arena, &whole->names,
             named ? wls_string(state->arena, whole->headings.items[function.first_heading].name)
                   : "");
}

static void finish_section(reader *state)
{
    listing *whole = state->listing;
    const int32_t *change = follow_branches(state);
    listed_function function = {state->first_row, .first_heading = state->first_heading};
    uint32_t next = state->first_heading, last = state->first_row;
    int32_t overhead = 0;
    for (uint32_t i = state->first_row; i < whole->rows.count; i++) {
        overhead += change[i - state->first_row];
        for (; next < whole->headings.count && whole->headings.items[next].row == i; next++) {
            const row *start = &whole->rows.items[i];
            bool is_passed = overhead > 0 && (start->is_branched_to || start->is_called);
            if (i == function.first_row || is_passed ||
                is_label_name(whole->headings.items[next].name) ||
                !follows_an_end(&whole->rows.items[last], start))
                continue;
            function.end_row = i;
            function.end_heading = next;
            add_function(state, function);
            function = (listed_function){i, .first_heading = next};
        }
        last = whole->rows.items[i].is_padding ? last : i;
    }
    function.end_row = whole->rows.count;
    function.end_heading = whole->headings.count;
    add_function(state, function);
    state->first_row = whole->rows.count;
    state->first_heading = whole->headings.count;
}

/* ---- Reading ---- */

static const wls_operation *parse_once(reader *state, wls_text text)
{
    listing *whole = state->listing;
    uint32_t *first = wls_map_at(state->arena, &state->operations, text);
    if (*first != WLS_NONE)
        return whole->rows.items[*first].instruction.operation;
    *first = whole->rows.count;
    const wls_operation *operation;
    /* Loading the function parses a bad line again, to say why. */
    wls_status status =
        wls_parse_operation(state->arena, &whole->module.target, text, &operation, NULL);
    state->has_wide_exec |= wls_takes_wide_exec(text);
    state->unparsed_count += status != WLS_OK;
    if (status == WLS_OK)
        return wls_widen_image_address(state->arena, &whole->module.target, operation);
    state->has_wide_mask |= wls_shows_wave64(state->arena, &whole->module.target, text);
    return NULL;
}

static void add_row(reader *state, const wls_listing_line *line, uint32_t number)
{
    listing *whole = state->listing;
    row added = {.instruction = {.address = line->address,
                                 .line = number,
                                 .target = WLS_NONE,
                                 .size = line->size},
                 .text = line->text,
                 .first_word = line->first_word,
                 .is_padding = wls_text_is(line->text, "...") ||
                               (line->size == 4 && wls_is_padding(line->first_word)),
                 .destination = WLS_NONE};
    if (line->kind == WLS_LISTED_INSTRUCTION)
        added.instruction.operation = parse_once(state, line->text);
    if (whole->rows.count > state->first_row) {
        wls_instruction *before = &whole->rows.items[whole->rows.count - 1].instruction;
        uint64_t step = line->address - before->address;
        if (line->address == WLS_NO_ADDRESS && before->address != WLS_NO_ADDRESS)
            added.instruction.address = before->address + before->size; /* a line typed in */
        else if (before->size == 0 && before->operation && step <= WLS_LONGEST_ENCODING)
            before->size = (uint8_t)step;
    }
    WLS_PUSH(state->arena, &whole->rows, added);
}

/* With -D, data is "disassembled" too. */
static bool holds_data(wls_text section)
{
    static const char *const prefixes[] = {
        ".rodata", ".data", ".bss",    ".note",     ".debug",  ".rel",     ".dyn",      ".gnu",
        ".hash",   ".got",  ".symtab", ".shstrtab", ".strtab", ".comment", ".eh_frame", ".AMDGPU"};
    for (size_t i = 0; i < WLS_COUNT_OF(prefixes); i++)
        if (wls_text_starts_with(section, prefixes[i]))
            return true;
    return false;
}

/* rocgdb's `disassemble /m` sorts instructions by their source lines, and leaves some out. */
static bool goes_back(const reader *state, const wls_listing_line *line)
{
    const listing *whole = state->listing;
    if (!line->is_from_debugger || whole->rows.count == state->first_row)
        return false;
    const wls_instruction *before = &whole->rows.items[whole->rows.count - 1].instruction;
    return before->address != WLS_NO_ADDRESS && line->address < before->address;
}

static wls_status read_line(reader *state, wls_text text, uint32_t number, wls_error *error)
{
    wls_listing_line line = wls_read_listing_line(text);
    listing *whole = state->listing;
    if (line.kind == WLS_LISTED_FILE && !wls_text_contains(line.text, "amdgpu"))
        return wls_fail(error, WLS_ERR_NO_CODE,
                        "%s:%u: this is a listing of %.*s, which is not AMD GPU code",
                        whole->module.file, number, WLS_SHOW(line.text));
    if (goes_back(state, &line))
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "%s:%u: the addresses go back here, so this is not the order of the code; "
                        "use `disassemble /s`, not `/m`",
                        whole->module.file, number);
    if (line.kind == WLS_LISTED_FILE || is_heading(line) || line.address != WLS_NO_ADDRESS)
        state->in_tables = line.kind == WLS_LISTED_FILE;
    if (line.kind == WLS_LISTED_SECTION) {
        finish_section(state);
        state->skipping = holds_data(line.text);
    } else if (line.kind == WLS_LISTED_DUMP) {
        finish_section(state);
        if (line.text.size)
            WLS_PUSH(state->arena, &whole->headings,
                     (heading){line.text, line.address, whole->rows.count});
    } else if (state->skipping || state->in_tables) {
        return WLS_OK;
    } else if (line.kind == WLS_LISTED_LABEL) {
        WLS_PUSH(state->arena, &whole->headings,
                 (heading){line.text, line.address, whole->rows.count});
    } else if (line.kind == WLS_LISTED_INSTRUCTION || line.kind == WLS_LISTED_DATA) {
        add_row(state, &line, number);
    }
    return WLS_OK;
}

/* ---- The module ---- */

static int compare_with_function(const void *key, const void *element)
{
    uint32_t number = *(const uint32_t *)key;
    const listed_function *function = element;
    return number < function->first_row ? -1 : number >= function->end_row;
}

static const listed_function *function_holding(const listing *whole, uint32_t number)
{
    return bsearch(&number, whole->functions.items, whole->functions.count, sizeof(listed_function),
                   compare_with_function);
}

static int compare_with_line(const void *key, const void *element)
{
    return WLS_ORDER(*(const uint32_t *)key, ((const row *)element)->instruction.line);
}

static bool find_code(const wls_module *module, uint32_t index, wls_lead lead,
                      wls_code_place *place)
{
    const listing *whole = (const listing *)module;
    const listed_function *from = &whole->functions.items[index];
    const row *rows = whole->rows.items;
    uint32_t to =
        first_row_from(rows, from->section_start, from->section_end, lead.address + 1) - 1;
    if (lead.holder) {
        const row *holder =
            bsearch(&lead.holder->line, rows, whole->rows.count, sizeof *rows, compare_with_line);
        to = holder ? holder->destination : WLS_NONE;
    } else if (to - from->section_start >= from->section_end - from->section_start ||
               lead.address - rows[to].instruction.address >= WLS_LONGEST_ENCODING) {
        return false;
    }
    const listed_function *found = function_holding(whole, to);
    if (!found)
        return false;
    *place = (wls_code_place){
        .function = (uint32_t)(found - whole->functions.items),
        .is_in_bytes = !lead.holder,
        .offset = lead.holder ? to - found->first_row
                              : lead.address - rows[found->first_row].instruction.address};
    return true;
}

/* A target in another function is left open. */
static wls_status aim_row(const listing *whole, const listed_function *listed, const row *branch,
                          wls_instruction *instruction, wls_error *error)
{
    uint32_t to = branch->destination;
    if (!wls_find_operand(instruction->operation, WLS_ROLE_TARGET))
        return WLS_OK;
    bool inside = to >= listed->first_row && to < listed->end_row;
    const listed_function *holder = function_holding(whole, to);
    if (holder && holder != listed)
        return WLS_OK;
    bool to_padding = to >= listed->end_row && to <= whole->rows.count &&
                      (to == listed->end_row || whole->rows.items[to - 1].is_padding);
    if (!inside && !to_padding)
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "`%.*s` goes to a place that is not an instruction of this listing",
                        WLS_SHOW(branch->text));
    instruction->target = WLS_MIN(to, listed->end_row) - listed->first_row;
    return WLS_OK;
}

static wls_status load(const wls_module *module, uint32_t index, wls_loader *loader,
                       wls_arena *arena, wls_function *function, wls_error *error)
{
    const listing *whole = (const listing *)module;
    const listed_function *listed = &whole->functions.items[index];
    const row *rows = whole->rows.items + listed->first_row;
    uint32_t count = listed->end_row - listed->first_row;
    wls_label *labels = WLS_NEW_RAW(arena, wls_label, listed->end_heading - listed->first_heading);
    *function = (wls_function){.name = module->function_names[index],
                               .target = module->target,
                               .descriptor = {.memory_ordered = whole->memory_ordered},
                               .callable = rows[0].is_called,
                               .sources = module->source,
                               .source_count = 1,
                               .line_indexes = &whole->line_index,
                               .instructions = WLS_NEW_RAW(arena, wls_instruction, count),
                               .instruction_count = count,
                               .labels = labels};
    for (uint32_t i = 0; i < count; i++) {
        function->instructions[i] = rows[i].instruction;
        if (!rows[i].instruction.operation && rows[i].text.data[0] != '.') {
            WLS_TRY(wls_put_stand_in(loader, arena, function, i, rows[i].text, error));
            continue;
        }
        wls_status status = WLS_ERR_UNSUPPORTED;
        if (rows[i].instruction.operation)
            status = aim_row(whole, listed, &rows[i], &function->instructions[i], error);
        else
            wls_set_error(error, "the listing has `%.*s` where an instruction should be",
                          WLS_SHOW(rows[i].text));
        if (status != WLS_OK) {
            wls_locate_error(error, function, i);
            return status;
        }
    }
    for (uint32_t i = listed->first_heading; i < listed->end_heading; i++) {
        const heading *label = &whole->headings.items[i];
        labels[function->label_count++] =
            (wls_label){label->name, WLS_MIN(label->row - listed->first_row, count)};
    }
    return WLS_OK;
}

static wls_status read_listing(reader *state, wls_module module, wls_error *error)
{
    *state = (reader){.arena = state->arena, .listing = WLS_NEW(state->arena, listing)};
    state->listing->module = module;
    wls_text rest = module.source->text, line;
    for (uint32_t number = 1; wls_next_line(&rest, &line); number++)
        WLS_TRY(read_line(state, line, number, error));
    finish_section(state);
    return WLS_OK;
}

/* Newer releases of llvm-objdump name the target above each object's code, and RGA the wave size.
 */
static wls_status read_settings(const wls_source *source, wls_text *target, unsigned *wave_size,
                                wls_error *error)
{
    wls_text rest = source->text, text;
    if (!wls_text_contains(rest, ".amdgcn_target") && !wls_text_contains(rest, "wave_size("))
        return WLS_OK;
    for (uint32_t number = 1; wls_next_line(&rest, &text); number++) {
        wls_listing_line line = wls_read_listing_line(text);
        if (line.kind == WLS_LISTED_WAVE_SIZE)
            *wave_size = wls_text_is(line.text, "32") ? 32 : 64;
        wls_status status = line.kind == WLS_LISTED_TARGET
                                ? wls_add_stated_target(target, line.text, error)
                                : WLS_OK;
        if (status != WLS_OK) {
            wls_place_error(error, source->name, number);
            return status;
        }
    }
    return WLS_OK;
}

static wls_status read_with_wave_size(reader *state, wls_arena_mark mark, wls_module start,
                                      uint8_t wave_size, wls_error *error)
{
    wls_arena_restore(state->arena, mark);
    start.target.wave_size = wave_size;
    start.note = wave_size == 64 ? WLS_WAVE64_NOTE : NULL;
    return read_listing(state, start, error);
}

/* As for plain assembly: see wls_takes_wide_exec(). */
static wls_status infer_wave_size(reader *state, wls_arena_mark mark, wls_module start,
                                  wls_error *error)
{
    reader narrow = *state;
    if (!wls_could_be_wave64(&start.target) || (!narrow.has_wide_mask && !narrow.has_wide_exec))
        return WLS_OK;
    WLS_TRY(read_with_wave_size(state, mark, start, 64, error));
    return narrow.has_wide_mask || state->unparsed_count <= narrow.unparsed_count
               ? WLS_OK
               : read_with_wave_size(state, mark, start, 32, error);
}

/* Compilers set the descriptor's bit wherever their waits rely on it, and so does the assembler by
 * default. Only `llvm-objdump -D` shows it. */
static void choose_memory_order(listing *whole)
{
    wls_text text = whole->module.source->text;
    if (!wls_target_in(&whole->module.target, WLS_GFX10 | WLS_GFX11))
        return;
    whole->memory_ordered = !wls_text_contains(text, ".amdhsa_memory_ordered 0");
    if (!whole->module.note && wls_text_contains(text, "image_") &&
        !wls_text_contains(text, ".amdhsa_memory_ordered"))
        whole->module.note = "the listing has no kernel descriptors, so loads and image samples "
                             "are taken to return in order, as compilers arrange";
}

wls_status wls_open_listing(wls_arena *arena, const wls_source *source,
                            const wls_input_options *options, const wls_module **module,
                            wls_error *error)
{
    wls_text stated = wls_text_of("");
    unsigned wave_size = 0;
    WLS_TRY(wls_refuse_lookalikes(arena, source, error));
    WLS_TRY(read_settings(source, &stated, &wave_size, error));
    if (!options->target.processor && !options->port.processor && stated.size == 0)
        return wls_fail(error, WLS_ERR_USAGE,
                        "%s: this listing does not say which chip it is for; name it with "
                        "--target, as in --target gfx942",
                        source->name);
    wls_module start = {.form = WLS_FORM_LISTING,
                        .source = source,
                        .file = source->name,
                        .load = load,
                        .find_code = find_code};
    wls_status status = wls_choose_text_target(stated, wave_size, options, &start.target, error);
    if (status != WLS_OK) {
        wls_prefix_error(error, "%s: ", source->name);
        return status;
    }
    reader state = {.arena = arena};
    wls_arena_mark mark = wls_arena_save(arena);
    WLS_TRY(read_listing(&state, start, error));
    if (!wave_size && !options->wave_size)
        WLS_TRY(infer_wave_size(&state, mark, start, error));
    listing *whole = state.listing;
    if (whole->functions.count == 0)
        return wls_fail(error, WLS_ERR_NO_CODE, "%s: there are no instructions in it",
                        source->name);
    choose_memory_order(whole);
    whole->module.function_count = whole->functions.count;
    whole->module.function_names = whole->names.items;
    whole->line_index = wls_index_lines(arena, source->text);
    *module = &whole->module;
    return WLS_OK;
}

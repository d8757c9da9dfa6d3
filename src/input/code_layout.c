/* Symbol sizes cannot bound functions: most hand-written kernels have size 0, and labels inside
 * them. So a function runs from its symbol to the next function or data symbol. Code that has no
 * function symbol is cut at each label that nothing before it leads past. */
#include "input/code_layout.h"

#include "base/bits.h"
#include "input/encoding.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct layout {
    wls_arena *arena;
    const wls_elf *elf;
    const wls_kernels *kernels;
    wls_length_table lengths;
    wls_code_ranges *ranges;
} layout;

static bool is_function(const wls_elf_symbol *symbol)
{
    return symbol->type == STT_FUNC || symbol->type == WLS_STT_HSA_KERNEL;
}

/* Of the symbols at one place, the first names it. */
static int compare_symbols(const void *left, const void *right)
{
    const wls_elf_symbol *a = left, *b = right;
    if (a->section != b->section)
        return WLS_ORDER(a->section, b->section);
    if (a->offset != b->offset)
        return WLS_ORDER(a->offset, b->offset);
    if (is_function(a) != is_function(b))
        return is_function(a) ? -1 : 1;
    if (a->binding != b->binding)
        return WLS_ORDER(b->binding, a->binding);
    return (a->name[0] == '.') != (b->name[0] == '.') ? (a->name[0] == '.' ? 1 : -1)
                                                      : strcmp(a->name, b->name);
}

static const wls_kernel *kernel_named(const layout *state, const char *name)
{
    uint32_t index = wls_map_get(&state->kernels->by_name, wls_text_of(name));
    return index == WLS_NONE ? NULL : &state->kernels->list.items[index];
}

/* The named symbols in code, sorted, and ended by one with no section. */
static const wls_elf_symbol *sort_symbols(const layout *state)
{
    const wls_elf *elf = state->elf;
    wls_elf_symbol *sorted = WLS_NEW_RAW(state->arena, wls_elf_symbol, elf->symbol_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < elf->symbol_count; i++) {
        wls_elf_symbol symbol = elf->symbols[i];
        if (symbol.section == WLS_NONE || !wls_is_code_section(&elf->sections[symbol.section]) ||
            symbol.type == STT_SECTION || symbol.name[0] == '\0')
            continue;
        if (symbol.type == STT_NOTYPE && kernel_named(state, symbol.name))
            symbol.type = STT_FUNC;
        sorted[count++] = symbol;
    }
    qsort(sorted, count, sizeof *sorted, compare_symbols);
    sorted[count] = (wls_elf_symbol){.section = WLS_NONE};
    return sorted;
}

static wls_bytes code_of(const layout *state, const wls_code_range *range)
{
    const uint8_t *section = state->elf->sections[range->section].bytes.data;
    return (wls_bytes){section + range->start, range->end - range->start};
}

/* ---- Cutting where symbols do not say ---- */

/* The places, in words, where one function could end and another start: control does not fall
 * into them, and no branch passes over them. With `calls_join`, no call does either. */
static uint64_t *find_breaks(const layout *state, wls_bytes code, bool calls_join)
{
    size_t words = code.size / 4;
    uint64_t *breaks = wls_new_bits(state->arena, words + 1);
    wls_arena_mark mark = wls_arena_save(state->arena);
    int32_t *change = WLS_NEW_ARRAY(state->arena, int32_t, words + 2); /* in branches overhead */
    wls_transfer transfer;
    for (size_t at = 0; wls_next_transfer(&state->lengths, code, &at, &transfer);) {
        bool joins = transfer.kind == WLS_TRANSFER_BRANCH ||
                     (transfer.kind == WLS_TRANSFER_CALL && calls_join);
        if (joins && transfer.target < code.size) {
            change[WLS_MIN(transfer.offset, transfer.target) / 4 + 1]++;
            change[WLS_MAX(transfer.offset, transfer.target) / 4 + 1]--;
        }
        for (size_t word = at / 4; !transfer.falls_through && word < words; word++) {
            wls_set_bit(breaks, word);
            if (!wls_is_padding(wls_read32(code.data + 4 * word)))
                break;
        }
    }
    int32_t overhead = 0;
    for (size_t word = 0; word < words; word++) {
        overhead += change[word];
        if (overhead > 0)
            wls_clear_bit(breaks, word);
    }
    wls_arena_restore(state->arena, mark);
    return breaks;
}

static const char *name_by_address(const layout *state, const wls_code_range *range)
{
    uint64_t address = state->elf->sections[range->section].header.sh_addr + range->start;
    return wls_format(state->arena, "function_at_0x%" PRIx64, address);
}

static void add_range(const layout *state, wls_code_range range)
{
    if (range.name || wls_trim_padding(code_of(state, &range)).size > 0) {
        range.name = range.name ? range.name : "";
        WLS_PUSH(state->arena, state->ranges, range);
    }
}

/* Stripping leaves no symbol for a local function. */
static void add_stripped_functions(const layout *state, wls_code_range rest)
{
    wls_bytes code = wls_trim_padding(code_of(state, &rest));
    if (code.size == 0)
        return;
    const uint64_t *breaks = find_breaks(state, code, false);
    wls_code_range range = {.section = rest.section};
    for (size_t at = 0; at + 4 <= code.size; at += 4) {
        if (wls_is_padding(wls_read32(code.data + at)) ||
            (range.name && !wls_has_bit(breaks, at / 4)))
            continue;
        range.end = rest.start + at;
        if (range.name)
            add_range(state, range);
        range.start = range.end;
        range.name = name_by_address(state, &range);
    }
    range.end = rest.end;
    if (range.name)
        add_range(state, range);
}

static bool may_start_function(const wls_code_range *range, const wls_elf_symbol *label, bool typed)
{
    bool exported = label->binding != STB_LOCAL;
    return label->offset > range->start && label->offset - range->start >= range->size &&
           (exported || (!typed && label->name[0] != '.'));
}

static void add_labelled_functions(const layout *state, wls_code_range whole, bool typed)
{
    const uint64_t *breaks[2] = {NULL, NULL}; /* for exported labels, and for local ones */
    wls_code_range range = whole;
    for (const wls_elf_symbol *label = whole.labels; label < whole.labels + whole.label_count;
         label++) {
        if (!may_start_function(&range, label, typed) || label->offset == whole.end)
            continue;
        bool local = label->binding == STB_LOCAL;
        if (!breaks[local])
            breaks[local] = find_breaks(state, code_of(state, &whole), local);
        if (!wls_has_bit(breaks[local], (label->offset - whole.start) / 4))
            continue;
        range.end = label->offset;
        range.label_count = (uint32_t)(label - range.labels);
        add_range(state, range);
        range = (wls_code_range){label->name, whole.section, label->offset, .labels = label};
    }
    range.end = whole.end;
    range.label_count = (uint32_t)(whole.labels + whole.label_count - range.labels);
    add_range(state, range);
}

/* ---- From symbols ---- */

/* Adds the functions between two function or data symbols. `head` is the first of those, or NULL
 * where the stretch has none. */
static void add_stretch(const layout *state, wls_code_range range, const wls_elf_symbol *head)
{
    if (head && head->type == WLS_STT_HSA_KERNEL)
        range.start = WLS_MIN(range.start + WLS_V2_HEADER_SIZE, range.end);
    else if (head)
        range.size = WLS_MIN(head->size, range.end - range.start);
    if (head && !is_function(head)) { /* data, after which there may be code again */
        range.start = range.size ? range.start + range.size : range.end;
        range.size = 0;
        head = NULL;
    }
    for (; range.label_count && range.labels->offset < range.start; range.labels++)
        range.label_count--;
    if (range.start == range.end)
        return;
    /* Any alias may be the one with the descriptor. */
    for (uint32_t i = 0; i < range.label_count && range.labels[i].offset == range.start; i++) {
        const wls_kernel *kernel = range.kernel ? NULL : kernel_named(state, range.labels[i].name);
        if (kernel || (i == 0 && !head && range.labels[i].name[0] != '.'))
            range.name = range.labels[i].name;
        range.kernel = kernel ? kernel : range.kernel;
    }
    if (head && !range.name)
        range.name = head->name;
    wls_code_range rest = {.section = range.section, .start = range.end, .end = range.end};
    if (state->elf->stripped && (range.size || (!range.name && range.end - range.start > 0)))
        rest.start = range.end = range.start + range.size;
    if (range.start < range.end)
        add_labelled_functions(state, range, head != NULL);
    add_stripped_functions(state, rest);
}

static bool starts_stretch(const wls_elf_symbol *symbol)
{
    return is_function(symbol) || symbol->type == STT_OBJECT;
}

/* Takes the section's symbols off the front of `symbol`, and returns the rest. */
static const wls_elf_symbol *add_section(const layout *state, uint32_t section,
                                         const wls_elf_symbol *symbol)
{
    wls_code_range range = {.section = section, .labels = symbol};
    const wls_elf_symbol *head = NULL;
    for (; symbol->section == section; symbol++) {
        if (starts_stretch(symbol) && !(head && head->offset == symbol->offset)) {
            range.end = symbol->offset;
            add_stretch(state, range, head);
            head = symbol;
            range = (wls_code_range){.section = section, .start = symbol->offset, .labels = symbol};
        }
        range.label_count++;
    }
    range.end = state->elf->sections[section].bytes.size;
    add_stretch(state, range, head);
    return symbol;
}

/* ---- Who is called ---- */

static int compare_ranges(const void *left, const void *right)
{
    const wls_code_range *a = left, *b = right;
    return a->section != b->section ? WLS_ORDER(a->section, b->section)
                                    : WLS_ORDER(a->start, b->start);
}

wls_code_range *wls_range_at(const wls_code_ranges *ranges, uint32_t section, uint64_t offset)
{
    wls_code_range wanted = {.section = section, .start = offset};
    return ranges->count
               ? bsearch(&wanted, ranges->items, ranges->count, sizeof wanted, compare_ranges)
               : NULL;
}

static void mark_called(const layout *state, uint32_t section, uint64_t offset)
{
    wls_code_range *range = wls_range_at(state->ranges, section, offset);
    if (range && !range->kernel)
        range->called = true;
}

static void mark_relocated_calls(const layout *state)
{
    for (uint32_t i = 0; i < state->elf->relocation_count; i++) {
        const wls_relocation *relocation = &state->elf->relocations[i];
        const wls_elf_symbol *symbol = &state->elf->symbols[relocation->symbol];
        if (relocation->type == WLS_R_NONE)
            continue;
        if (symbol->type != STT_SECTION) {
            mark_called(state, symbol->section, symbol->offset);
            continue;
        }
        if (relocation->type == WLS_R_REL16)
            mark_called(state, symbol->section, (uint64_t)relocation->addend);
        /* The addend also holds the few words from s_getpc to the literal. */
        for (uint64_t back = 4; back <= 20 && relocation->type == WLS_R_REL32_LO; back += 4)
            mark_called(state, symbol->section, (uint64_t)relocation->addend - back);
    }
}

static void mark_calls_from(const layout *state, const wls_code_range *range)
{
    wls_bytes code = code_of(state, range);
    size_t stopped_at = 0; /* the end of the last instruction that does not fall through */
    wls_transfer transfer;
    for (size_t at = 0; wls_next_transfer(&state->lengths, code, &at, &transfer);) {
        if (transfer.kind != WLS_TRANSFER_STOP && transfer.target >= code.size)
            mark_called(state, range->section, range->start + transfer.target);
        stopped_at = transfer.falls_through ? stopped_at : at;
    }
    /* Running on into the next function hands it whatever is in flight, as a call does. A
     * compiler's function may end in a call that never returns, but it has a size. */
    if (range->size == 0 && stopped_at < wls_trim_padding(code).size)
        mark_called(state, range->section, range->end);
}

void wls_find_code_ranges(wls_arena *arena, const wls_elf *elf, const wls_target *target,
                          const wls_kernels *kernels, wls_code_ranges *ranges)
{
    *ranges = (wls_code_ranges){0};
    layout state = {.arena = arena, .elf = elf, .kernels = kernels, .ranges = ranges};
    wls_make_length_table(target, &state.lengths);
    const wls_elf_symbol *symbols = sort_symbols(&state);
    for (uint32_t i = 0; i < elf->section_count; i++)
        if (wls_is_code_section(&elf->sections[i]))
            symbols = add_section(&state, i, symbols);
    bool only_kernels = true;
    for (uint32_t i = 0; i < ranges->count; i++)
        only_kernels &= ranges->items[i].kernel != NULL;
    if (only_kernels)
        return;
    mark_relocated_calls(&state);
    for (uint32_t i = 0; i < ranges->count; i++)
        mark_calls_from(&state, &ranges->items[i]);
}

/* Symbol sizes cannot bound functions: most hand-written kernels have size 0, and labels inside
 * them. So a function runs from its symbol to the next function or data symbol. It is cut too at
 * each label that nothing before it leads past, just as plain assembly is. A function also starts
 * wherever a descriptor's entry offset leads, and at an exported label that its own code does not
 * plainly lead to. */
#include "input/binary/code_layout.h"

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

/* The hardware goes by a descriptor's entry offset, whatever the symbols say. Where no symbol of
 * the kernel's name stands there, this is one. */
static wls_elf_symbol entry_symbol(const wls_kernel *kernel)
{
    return (wls_elf_symbol){kernel->name, kernel->entry_offset, 0, kernel->entry_section,
                            STT_FUNC,     .binding = STB_GLOBAL};
}

/* The named symbols in code, sorted, and ended by one with no section. */
static const wls_elf_symbol *sort_symbols(const layout *state)
{
    const wls_elf *elf = state->elf;
    const wls_kernel *kernels = state->kernels->list.items;
    uint32_t count = 0, kernel_count = state->kernels->list.count;
    wls_elf_symbol *sorted =
        WLS_NEW_RAW(state->arena, wls_elf_symbol, (size_t)elf->symbol_count + kernel_count + 1);
    uint64_t *is_placed = wls_new_bits(state->arena, kernel_count);
    for (uint32_t i = 0; i < elf->symbol_count; i++) {
        wls_elf_symbol symbol = elf->symbols[i];
        if (symbol.section == WLS_NONE || !wls_is_code_section(&elf->sections[symbol.section]) ||
            symbol.type == STT_SECTION || symbol.name[0] == '\0')
            continue;
        const wls_kernel *kernel = kernel_named(state, symbol.name);
        if (kernel && symbol.type == STT_NOTYPE)
            symbol.type = STT_FUNC;
        if (kernel && kernel->entry_section == symbol.section &&
            kernel->entry_offset == symbol.offset)
            wls_set_bit(is_placed, (size_t)(kernel - kernels));
        sorted[count++] = symbol;
    }
    for (uint32_t i = 0; kernels && i < kernel_count; i++)
        if (kernels[i].entry_section != WLS_NONE && !wls_has_bit(is_placed, i))
            sorted[count++] = entry_symbol(&kernels[i]);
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

typedef enum label_kind {
    EXPORTED_LABEL,
    INNER_LABEL, /* local, and within a function that is declared as one */
    LOCAL_LABEL,
    NO_LABEL,
} label_kind;

/* The places, in words, where one function could end and another start: control does not fall
 * into them, and no branch passes over them. For an inner label, no call does either. */
static uint64_t *find_breaks(const layout *state, wls_bytes code, label_kind kind)
{
    size_t words = code.size / 4;
    uint64_t *breaks = wls_new_bits(state->arena, words + 1);
    wls_arena_mark mark = wls_arena_save(state->arena);
    int32_t *change = WLS_NEW_ARRAY(state->arena, int32_t, words + 2); /* in branches overhead */
    wls_transfer transfer;
    for (size_t at = 0; wls_next_transfer(&state->lengths, code, &at, &transfer);) {
        bool joins = transfer.kind == WLS_TRANSFER_BRANCH ||
                     (transfer.kind == WLS_TRANSFER_CALL && kind == INNER_LABEL);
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

/* How far a function gets by falling through and by its forward branches. */
typedef struct forward_flow {
    size_t start, at; /* offsets in the code */
    bool is_reached;
    size_t *led_to; /* for each word: one more than the start of the function that branches there */
} forward_flow;

/* Each call must ask about a later place than the last. */
static bool flows_to(const layout *state, forward_flow *flow, wls_bytes code, size_t start,
                     size_t place)
{
    if (!flow->led_to || flow->start != start) {
        size_t *led_to =
            flow->led_to ? flow->led_to : WLS_NEW_ARRAY(state->arena, size_t, code.size / 4 + 2);
        *flow = (forward_flow){start, start, true, led_to};
    }
    wls_transfer transfer;
    while (flow->at < place) {
        if (!flow->is_reached) {
            flow->at += 4;
        } else if (wls_next_transfer(&state->lengths, (wls_bytes){code.data, place}, &flow->at,
                                     &transfer)) {
            if (transfer.kind == WLS_TRANSFER_BRANCH && transfer.target < code.size)
                flow->led_to[transfer.target / 4] = start + 1;
            flow->is_reached = transfer.falls_through;
        } else {
            break;
        }
        flow->is_reached |= flow->led_to[WLS_MIN(flow->at, code.size) / 4] == start + 1;
    }
    return flow->is_reached;
}

static const char *name_by_address(const layout *state, const wls_code_range *range)
{
    uint64_t address = state->elf->sections[range->section].header.sh_addr + range->start;
    return wls_format(state->arena, WLS_NAMED_BY_ADDRESS "%" PRIx64, address);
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
    const uint64_t *breaks = find_breaks(state, code, NO_LABEL);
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

static bool is_private(const wls_elf_symbol *label)
{
    return label->binding == STB_LOCAL && wls_text_starts_with(wls_text_of(label->name), ".L");
}

/* `typed` says that the range was declared as a function. */
static label_kind kind_of_label(const wls_code_range *range, const wls_elf_symbol *label,
                                bool typed)
{
    if (label->binding != STB_LOCAL)
        return EXPORTED_LABEL;
    bool is_past_size = range->size && label->offset - range->start >= range->size;
    return typed && !is_past_size ? INNER_LABEL : LOCAL_LABEL;
}

static void add_labelled_functions(const layout *state, wls_code_range whole, bool typed)
{
    const uint64_t *breaks[NO_LABEL] = {0};
    forward_flow flow = {0};
    wls_code_range range = whole;
    for (const wls_elf_symbol *label = whole.labels; label < whole.labels + whole.label_count;
         label++) {
        if (label->offset <= range.start || is_private(label) || label->offset == whole.end)
            continue;
        label_kind kind = kind_of_label(&range, label, typed);
        wls_bytes code = code_of(state, &whole);
        size_t place = label->offset - whole.start;
        if (kind != EXPORTED_LABEL && !breaks[kind])
            breaks[kind] = find_breaks(state, code, kind);
        if (kind == EXPORTED_LABEL ? flows_to(state, &flow, code, range.start - whole.start, place)
                                   : !wls_has_bit(breaks[kind], place / 4))
            continue;
        typed = false;
        range.end = label->offset;
        range.label_count = (uint32_t)(label - range.labels);
        uint64_t size_left = range.size - WLS_MIN(range.size, range.end - range.start);
        range.size -= size_left;
        add_range(state, range);
        range = (wls_code_range){label->name, whole.section, label->offset, .size = size_left,
                                 .labels = label};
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
    range.is_cut_short = head && head->size > range.size;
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
        if (kernel || (i == 0 && !head && !is_private(&range.labels[i])))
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

static int compare_with_range(const void *key, const void *element)
{
    const wls_code_range *place = key, *range = element;
    if (place->section != range->section)
        return WLS_ORDER(place->section, range->section);
    return place->start < range->start ? -1 : place->start >= range->end;
}

wls_code_range *wls_range_holding(const wls_code_ranges *ranges, uint32_t section, uint64_t offset)
{
    wls_code_range wanted = {.section = section, .start = offset};
    return ranges->count
               ? bsearch(&wanted, ranges->items, ranges->count, sizeof wanted, compare_with_range)
               : NULL;
}

static void mark_called(const layout *state, uint32_t section, uint64_t offset)
{
    wls_code_range *range = wls_range_holding(state->ranges, section, offset);
    if (range && range->start == offset && !range->kernel)
        range->called = true;
}

/* Whether a relocation fills in the offset of a branch, rather than of a call. */
static bool is_for_branch(const layout *state, const wls_relocation *relocation)
{
    wls_bytes word;
    wls_transfer transfer;
    return relocation->type == WLS_R_REL16 &&
           wls_slice(state->elf->sections[relocation->section].bytes, relocation->offset, 4,
                     &word) &&
           wls_next_transfer(&state->lengths, word, &(size_t){0}, &transfer) &&
           transfer.kind == WLS_TRANSFER_BRANCH;
}

static void mark_relocated_calls(const layout *state)
{
    for (uint32_t i = 0; i < state->elf->relocation_count; i++) {
        const wls_relocation *relocation = &state->elf->relocations[i];
        const wls_elf_symbol *symbol = &state->elf->symbols[relocation->symbol];
        if (relocation->type == WLS_R_NONE || is_for_branch(state, relocation))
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
    wls_transfer transfer;
    for (size_t at = 0; wls_next_transfer(&state->lengths, code, &at, &transfer);)
        if (transfer.kind == WLS_TRANSFER_CALL && transfer.target >= code.size)
            mark_called(state, range->section, range->start + transfer.target);
}

/* Code takes the address of a table as it does that of a function. But a function is declared as
 * one, or has a way to end, or runs on into another. */
static bool is_table(const layout *state, const wls_code_range *range)
{
    const wls_code_range *next = wls_range_holding(state->ranges, range->section, range->end);
    const wls_elf_symbol *label =
        range->label_count && range->labels->offset == range->start ? range->labels : NULL;
    wls_transfer transfer;
    return range->called && (!next || next->kernel) &&
           (!label || (label->binding == STB_LOCAL && !is_function(label))) &&
           !wls_next_transfer(&state->lengths, code_of(state, range), &(size_t){0}, &transfer);
}

/* A table goes to the function before it, as data past that one's size. */
static void absorb_tables(const layout *state)
{
    wls_code_range *items = state->ranges->items;
    uint64_t *tables = wls_new_bits(state->arena, state->ranges->count);
    for (uint32_t i = 1; i < state->ranges->count; i++)
        if (items[i - 1].section == items[i].section && items[i - 1].size &&
            is_table(state, &items[i]))
            wls_set_bit(tables, i);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->ranges->count; i++) {
        if (wls_has_bit(tables, i))
            items[kept - 1].end = items[i].end;
        else
            items[kept++] = items[i];
    }
    state->ranges->count = kept;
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
    for (uint32_t i = 0; i < ranges->count; i++) {
        wls_code_range *range = &ranges->items[i];
        only_kernels &= range->kernel != NULL;
        /* A compiler's function may end in a call that never returns, but it has a size. */
        bool goes_on = range->size == 0 || range->is_cut_short;
        range->runs_on = goes_on && wls_range_holding(ranges, range->section, range->end);
    }
    if (only_kernels)
        return;
    mark_relocated_calls(&state);
    for (uint32_t i = 0; i < ranges->count; i++)
        mark_calls_from(&state, &ranges->items[i]);
    absorb_tables(&state);
}

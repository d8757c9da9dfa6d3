#include "input/binary/debug_lines.h"

#include "input/binary/inlined_calls.h"

#include <pthread.h>

typedef struct line_table {
    Dwarf_Files *files;
    Dwarf_Lines *rows; /* by address */
    size_t count;
} line_table;

struct wls_debug_lines {
    const wls_elf *object;
    pthread_mutex_t lock; /* over the rest: libdw fills its caches as it is asked */
    bool opened;
    wls_arena arena;
    WLS_LIST(line_table) tables;
    wls_inlined_calls calls;
};

static void release_lines(void *resource)
{
    wls_debug_lines *lines = resource;
    wls_arena_free(&lines->arena);
    pthread_mutex_destroy(&lines->lock);
}

static bool is_debug_section(const wls_section *section)
{
    return wls_text_starts_with(wls_text_of(section->name), ".debug_");
}

wls_debug_lines *wls_new_debug_lines(wls_arena *arena, const wls_elf *elf)
{
    for (uint32_t i = 0; i < elf->section_count; i++) {
        if (strcmp(elf->sections[i].name, ".debug_line") != 0)
            continue;
        wls_debug_lines *lines = WLS_NEW(arena, wls_debug_lines);
        lines->object = elf;
        pthread_mutex_init(&lines->lock, NULL);
        wls_arena_defer(arena, release_lines, lines);
        return lines;
    }
    return NULL;
}

/* In a relocatable object every section starts at 0, so we place code at its offset in the file. */
static uint64_t address_of_section(const wls_elf *elf, uint32_t index)
{
    const wls_section *section = &elf->sections[index];
    if (elf->header.e_type != ET_REL)
        return section->header.sh_addr;
    return wls_is_code_section(section) ? section->header.sh_offset : 0;
}

/* libdw leaves relocation to its caller, and its own helper does not know AMDGPU. */
static void relocate(const wls_elf *elf, const wls_relocation *relocation)
{
    const wls_elf_symbol *symbol = &elf->symbols[relocation->symbol];
    size_t size = relocation->type == WLS_R_ABS64 ? 8 : relocation->type == WLS_R_ABS32 ? 4 : 0;
    Elf_Data *data = elf_getdata(elf_getscn(elf->handle, relocation->section), NULL);
    wls_bytes field;
    if (symbol->section == WLS_NONE || !data || !data->d_buf ||
        !wls_slice((wls_bytes){data->d_buf, data->d_size}, relocation->offset, size, &field))
        return;
    uint64_t value = htole64(address_of_section(elf, symbol->section) + symbol->offset +
                             (uint64_t)relocation->addend);
    memcpy((uint8_t *)field.data, &value, size);
}

static bool is_compressed(const wls_section *section)
{
    return (section->header.sh_flags & SHF_COMPRESSED) ||
           wls_text_starts_with(wls_text_of(section->name), ".zdebug");
}

static void release_dwarf(void *dwarf)
{
    dwarf_end(dwarf);
}

static wls_status open_dwarf(wls_debug_lines *lines, wls_error *error)
{
    wls_bytes bytes = lines->object->bytes;
    bool changes = lines->object->header.e_type == ET_REL;
    for (uint32_t i = 0; i < lines->object->section_count; i++)
        changes |= is_compressed(&lines->object->sections[i]);
    if (changes)
        bytes.data = WLS_COPY(&lines->arena, uint8_t, bytes.data, bytes.size);
    wls_elf elf;
    WLS_TRY(wls_open_elf(&lines->arena, bytes, &elf, error));
    if (elf.header.e_type == ET_REL) {
        WLS_TRY(wls_read_symbols(&lines->arena, &elf, error));
        WLS_TRY(wls_read_relocations(&lines->arena, &elf, is_debug_section, error));
    }
    Dwarf *dwarf = dwarf_begin_elf(elf.handle, DWARF_C_READ, NULL); /* this decompresses */
    if (!dwarf)
        return wls_fail(error, WLS_ERR_MALFORMED, "%s", dwarf_errmsg(-1));
    wls_arena_defer(&lines->arena, release_dwarf, dwarf);
    for (uint32_t i = 0; i < elf.relocation_count; i++)
        relocate(&elf, &elf.relocations[i]);
    /* Not by way of compilation units: assembly with only `.loc` lines has none. */
    Dwarf_CU *unit = NULL;
    line_table table;
    for (Dwarf_Off at = 0; dwarf_next_lines(dwarf, at, &at, &unit, &table.files, NULL, &table.rows,
                                            &table.count) == 0;)
        WLS_PUSH(&lines->arena, &lines->tables, table);
    wls_read_inlined_calls(&lines->arena, dwarf, &lines->calls);
    return WLS_OK;
}

/* The last row at or before the address, unless that one ends a sequence. */
static Dwarf_Line *find_row(const line_table *table, uint64_t address)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Addr start = 0;
        dwarf_lineaddr(dwarf_onesrcline(table->rows, middle), &start);
        if (start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    Dwarf_Line *row = low ? dwarf_onesrcline(table->rows, low - 1) : NULL;
    bool ends;
    return row && dwarf_lineendsequence(row, &ends) == 0 && !ends ? row : NULL;
}

typedef struct question {
    wls_debug_lines *lines;
    uint64_t address;
    wls_arena *arena;
    wls_source_line *found;
    wls_error error;
} question;

static wls_status answer(void *argument)
{
    question *asked = argument;
    wls_debug_lines *lines = asked->lines;
    if (!lines->opened) {
        lines->opened = true;
        WLS_TRY(open_dwarf(lines, &asked->error));
    }
    for (uint32_t i = 0; i < lines->tables.count; i++) {
        const line_table *table = &lines->tables.items[i];
        Dwarf_Line *row = find_row(table, asked->address);
        const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
        int line = 0, column = 0;
        if (!file || dwarf_lineno(row, &line) != 0 || line <= 0)
            continue;
        dwarf_linecol(row, &column);
        *asked->found = (wls_source_line){
            .file = wls_dwarf_path(asked->arena, table->files, file),
            .line = (uint32_t)line,
            .column = (uint32_t)column,
            .inlined_at = wls_find_inlined_call(&lines->calls, asked->address),
        };
        return WLS_OK;
    }
    return WLS_ERR_NO_CODE;
}

bool wls_find_debug_line(wls_debug_lines *lines, uint32_t section, uint64_t offset,
                         wls_arena *arena, wls_source_line *found)
{
    question asked = {.lines = lines,
                      .address = address_of_section(lines->object, section) + offset,
                      .arena = arena,
                      .found = found};
    /* Running out of memory must not unwind past the lock. */
    pthread_mutex_lock(&lines->lock);
    wls_status status = wls_protect(answer, &asked, &asked.error);
    pthread_mutex_unlock(&lines->lock);
    if (status == WLS_ERR_NO_MEMORY)
        wls_out_of_memory();
    return status == WLS_OK;
}

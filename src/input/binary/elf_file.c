#include "input/binary/elf_file.h"

#include <pthread.h>
#include <stdlib.h>

bool wls_is_elf(wls_bytes bytes)
{
    return wls_bytes_start_with(bytes, ELFMAG);
}

bool wls_is_code_object(wls_bytes bytes)
{
    return wls_is_elf(bytes) && bytes.size >= sizeof(Elf64_Ehdr) &&
           bytes.data[EI_CLASS] == ELFCLASS64 && bytes.data[EI_DATA] == ELFDATA2LSB &&
           wls_read16(bytes.data + offsetof(Elf64_Ehdr, e_machine)) == EM_AMDGPU;
}

wls_status wls_read_elf_target(wls_bytes code_object, wls_target *target, wls_error *error)
{
    uint32_t flags = wls_read32(code_object.data + offsetof(Elf64_Ehdr, e_flags));
    WLS_TRY(wls_target_from_elf(flags & 0xff, target, error));
    if (!wls_has_settings(target->processor))
        return WLS_OK;
    /* From version 4 a feature has two bits: unsupported, any, off, on. Before that, and outside
     * HSA, it has one, which LLVM sets for "any" as well as for "on". */
    static const wls_setting two_bits[] = {WLS_UNSPECIFIED, WLS_UNSPECIFIED, WLS_OFF, WLS_ON};
    static const wls_setting one_bit[] = {WLS_OFF, WLS_UNSPECIFIED};
    bool version_4 =
        code_object.data[EI_OSABI] == WLS_ELFOSABI_HSA && code_object.data[EI_ABIVERSION] >= 2;
    if (target->processor->has_xnack)
        target->xnack = version_4 ? two_bits[flags >> 8 & 3] : one_bit[flags >> 8 & 1];
    if (version_4 && target->processor->has_sramecc)
        target->sramecc = two_bits[flags >> 10 & 3];
    return WLS_OK;
}

bool wls_is_code_section(const wls_section *section)
{
    return (section->header.sh_flags & SHF_EXECINSTR) && section->bytes.size > 0;
}

const char *wls_relocation_suffix(uint32_t type)
{
    static const char *const suffixes[] = {
        [WLS_R_ABS32_LO] = "@abs32@lo",
        [WLS_R_ABS32_HI] = "@abs32@hi",
        [WLS_R_ABS64] = "@abs64",
        [WLS_R_REL64] = "@rel64",
        [WLS_R_GOTPCREL] = "@gotpcrel",
        [WLS_R_GOTPCREL32_LO] = "@gotpcrel32@lo",
        [WLS_R_GOTPCREL32_HI] = "@gotpcrel32@hi",
        [WLS_R_REL32_LO] = "@rel32@lo",
        [WLS_R_REL32_HI] = "@rel32@hi",
    };
    return type < WLS_COUNT_OF(suffixes) && suffixes[type] ? suffixes[type] : "";
}

static wls_status damaged(wls_error *error, const char *what)
{
    return wls_fail(error, WLS_ERR_MALFORMED, "the ELF file is damaged or cut short: %s", what);
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

static void release_handle(void *handle)
{
    elf_end(handle);
}

static wls_status read_sections(wls_arena *arena, wls_elf *elf, wls_error *error)
{
    size_t count, names;
    if (elf_getshdrnum(elf->handle, &count) != 0 || elf_getshdrstrndx(elf->handle, &names) != 0 ||
        count == 0 || count > UINT32_MAX - 1)
        return damaged(error, "its table of sections is missing");
    elf->sections = WLS_NEW_ARRAY(arena, wls_section, count);
    elf->section_count = (uint32_t)count;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        wls_section *section = &elf->sections[i];
        const GElf_Shdr *header = gelf_getshdr(elf_getscn(elf->handle, i), &section->header);
        if (!header)
            return damaged(error, elf_errmsg(-1));
        const char *name = elf_strptr(elf->handle, names, header->sh_name);
        section->name = name ? name : "";
        if (header->sh_type == SHT_NOBITS || header->sh_type == SHT_NULL)
            continue;
        if (!wls_slice(elf->bytes, header->sh_offset, header->sh_size, &section->bytes))
            return damaged(error, "a section runs past its end");
        /* This bounds the work, which many sections over the same bytes would multiply. */
        total += header->sh_size;
        if (total > elf->bytes.size)
            return damaged(error, "its sections overlap");
    }
    return WLS_OK;
}

wls_status wls_open_elf(wls_arena *arena, wls_bytes bytes, wls_elf *elf, wls_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    /* libelf writes to the image only when asked to decompress or update it. */
    *elf = (wls_elf){.handle = elf_memory((char *)bytes.data, bytes.size), .bytes = bytes};
    if (!elf->handle)
        return damaged(error, elf_errmsg(-1));
    wls_arena_defer(arena, release_handle, elf->handle);
    if (!gelf_getehdr(elf->handle, &elf->header))
        return damaged(error, "its header is not valid");
    return read_sections(arena, elf, error);
}

/* The first section of that type, or 0, which is the null section. */
static uint32_t find_section(const wls_elf *elf, uint32_t type)
{
    for (uint32_t i = 1; i < elf->section_count; i++)
        if (elf->sections[i].header.sh_type == type)
            return i;
    return 0;
}

static Elf_Data *data_of(const wls_elf *elf, uint32_t section)
{
    return elf_getdata(elf_getscn(elf->handle, section), NULL);
}

static wls_symbol_definition definition_of(uint16_t section)
{
    if (section == SHN_UNDEF)
        return WLS_NOT_DEFINED;
    if (section == SHN_ABS)
        return WLS_DEFINED_AS_NUMBER;
    return section < SHN_LORESERVE || section == SHN_XINDEX ? WLS_DEFINED_IN_SECTION
                                                            : WLS_DEFINED_BY_LOADER;
}

static void place_symbol(const wls_elf *elf, uint64_t value, uint32_t index, wls_elf_symbol *symbol)
{
    symbol->section = WLS_NONE;
    symbol->offset = value;
    if (index == SHN_UNDEF || index >= elf->section_count)
        return;
    const wls_section *section = &elf->sections[index];
    symbol->offset = value - (elf->header.e_type == ET_REL ? 0 : section->header.sh_addr);
    if (symbol->offset <= section->header.sh_size)
        symbol->section = index;
}

wls_status wls_read_symbols(wls_arena *arena, wls_elf *elf, wls_error *error)
{
    uint32_t table = find_section(elf, SHT_SYMTAB);
    elf->stripped = table == 0;
    if (elf->stripped)
        table = find_section(elf, SHT_DYNSYM);
    if (table == 0)
        return WLS_OK;
    size_t count = elf->sections[table].bytes.size / sizeof(Elf64_Sym);
    if (count > INT32_MAX)
        return damaged(error, "it claims too many symbols");
    uint32_t extension = find_section(elf, SHT_SYMTAB_SHNDX);
    Elf_Data *entries = data_of(elf, table), *indices = extension ? data_of(elf, extension) : NULL;
    elf->symbols = WLS_NEW_ARRAY(arena, wls_elf_symbol, count);
    elf->symbol_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        GElf_Sym entry;
        GElf_Word index = SHN_UNDEF;
        if (!gelf_getsymshndx(entries, indices, (int)i, &entry, &index))
            return damaged(error, "its symbols cannot be read");
        wls_elf_symbol *symbol = &elf->symbols[i];
        symbol->name = elf_strptr(elf->handle, elf->sections[table].header.sh_link, entry.st_name);
        if (!symbol->name)
            return damaged(error, "a symbol's name lies outside its table");
        symbol->size = entry.st_size;
        symbol->type = GELF_ST_TYPE(entry.st_info);
        symbol->binding = GELF_ST_BIND(entry.st_info);
        symbol->visibility = GELF_ST_VISIBILITY(entry.st_other);
        symbol->definition = (uint8_t)definition_of(entry.st_shndx);
        place_symbol(elf, entry.st_value, entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : index,
                     symbol);
    }
    return WLS_OK;
}

/* How many relocations the section holds for one that is wanted. */
static size_t count_relocations(const wls_elf *elf, const wls_section *section,
                                bool (*wanted)(const wls_section *))
{
    uint32_t type = section->header.sh_type, applies_to = section->header.sh_info;
    if ((type != SHT_RELA && type != SHT_REL) || applies_to >= elf->section_count ||
        !wanted(&elf->sections[applies_to]))
        return 0;
    return section->bytes.size / (type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel));
}

static bool read_relocation(const wls_elf *elf, const wls_section *table, Elf_Data *entries,
                            int index, wls_relocation *relocation)
{
    GElf_Rela entry = {0};
    wls_bytes field;
    if (table->header.sh_type == SHT_RELA) {
        if (!gelf_getrela(entries, index, &entry))
            return false;
    } else {
        GElf_Rel plain; /* PAL and Mesa keep the addend in the field itself */
        if (!gelf_getrel(entries, index, &plain) ||
            !wls_slice(elf->sections[table->header.sh_info].bytes, plain.r_offset, 4, &field))
            return false;
        entry = (GElf_Rela){plain.r_offset, plain.r_info, (int32_t)wls_read32(field.data)};
    }
    *relocation = (wls_relocation){.offset = entry.r_offset,
                                   .addend = entry.r_addend,
                                   .section = table->header.sh_info,
                                   .type = (uint32_t)GELF_R_TYPE(entry.r_info),
                                   .symbol = (uint32_t)GELF_R_SYM(entry.r_info),
                                   .order = elf->relocation_count};
    return relocation->symbol < elf->symbol_count;
}

static int compare_relocations(const void *left, const void *right)
{
    const wls_relocation *a = left, *b = right;
    if (a->section != b->section)
        return WLS_ORDER(a->section, b->section);
    return a->offset != b->offset ? WLS_ORDER(a->offset, b->offset) : WLS_ORDER(a->order, b->order);
}

uint32_t wls_first_relocation(const wls_elf *elf, uint32_t section, uint64_t offset)
{
    uint32_t low = 0, high = elf->relocation_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const wls_relocation *at = &elf->relocations[middle];
        if (at->section < section || (at->section == section && at->offset < offset))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

wls_status wls_read_relocations(wls_arena *arena, wls_elf *elf, bool (*wanted)(const wls_section *),
                                wls_error *error)
{
    size_t total = 0;
    for (uint32_t i = 0; i < elf->section_count && elf->header.e_type == ET_REL; i++)
        total += count_relocations(elf, &elf->sections[i], wanted);
    if (total > INT32_MAX)
        return damaged(error, "it claims too many relocations");
    elf->relocations = WLS_NEW_RAW(arena, wls_relocation, total);
    elf->relocation_count = 0;
    for (uint32_t i = 0; elf->relocation_count < total; i++) {
        int count = (int)count_relocations(elf, &elf->sections[i], wanted);
        Elf_Data *entries = count ? data_of(elf, i) : NULL;
        for (int nth = 0; nth < count; nth++, elf->relocation_count++)
            if (!read_relocation(elf, &elf->sections[i], entries, nth,
                                 &elf->relocations[elf->relocation_count]))
                return damaged(error, "a relocation is not valid");
    }
    qsort(elf->relocations, total, sizeof *elf->relocations, compare_relocations);
    return WLS_OK;
}

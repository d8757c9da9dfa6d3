#include "input/containers/host_file.h"

#include "input/binary/elf_file.h"
#include "input/containers/bundle.h"
#include "input/containers/kpack.h"

/* A code object has no field for its size, but LLVM's tools end one with its table of sections.
 * One that is cut short gets all that there is, and fails when it is opened. */
static void add_embedded_object(const wls_search *search, wls_bytes bytes, uint64_t *size)
{
    wls_bytes sections;
    bool is_whole = wls_slice(
        bytes, wls_read64(bytes.data + offsetof(Elf64_Ehdr, e_shoff)),
        wls_read16(bytes.data + offsetof(Elf64_Ehdr, e_shnum)) * sizeof(Elf64_Shdr), &sections);
    /* A header alone is a template in a program that writes code objects. */
    if (is_whole && sections.size == 0)
        return;
    if (is_whole)
        *size = bytes.size = (size_t)(sections.data - bytes.data) + sections.size;
    wls_add_part(search, (wls_part){.bundle = wls_new_bundle(search), .bytes = bytes});
}

/* Reads what is at a magic number, and returns how much to pass over. Here a magic number may be
 * chance, or a string in a program that reads bundles, so most failures are no error. */
static uint64_t read_embedded(const wls_search *search, wls_bytes bytes)
{
    uint64_t size = 1;
    if (wls_is_code_object(bytes)) {
        add_embedded_object(search, bytes, &size);
    } else if (wls_is_bundle(bytes)) {
        wls_status status = wls_read_bundle(search, bytes, &size);
        if (status != WLS_OK && wls_is_plainly_bundle(bytes))
            wls_add_failure(search, status);
        return status == WLS_OK ? size : 1;
    }
    return size;
}

static size_t find_magic(wls_bytes bytes, size_t from, const char *magic)
{
    const uint8_t *found = memmem(bytes.data + from, bytes.size - from, magic, strlen(magic));
    return found ? (size_t)(found - bytes.data) : bytes.size;
}

static void search_for_code(const wls_search *search, wls_bytes bytes)
{
    static const char *const magics[] = {ELFMAG "\2\1\1", WLS_BUNDLE_MAGIC,
                                         WLS_PACKED_BUNDLE_MAGIC};
    size_t next[WLS_COUNT_OF(magics)];
    for (size_t i = 0; i < WLS_COUNT_OF(magics); i++)
        next[i] = find_magic(bytes, 0, magics[i]);
    for (size_t at; (at = WLS_MIN(next[0], WLS_MIN(next[1], next[2]))) < bytes.size;) {
        uint64_t size = read_embedded(search, wls_bytes_after(bytes, at));
        for (size_t i = 0; i < WLS_COUNT_OF(magics); i++)
            if (next[i] < at + size)
                next[i] = find_magic(bytes, at + size, magics[i]);
    }
}

wls_status wls_search_data(const wls_search *search, wls_bytes bytes)
{
    if (bytes.size == 0)
        return WLS_OK;
    search_for_code(search, bytes);
    size_t reference = find_magic(bytes, 0, WLS_KPACK_REFERENCE_MAGIC);
    return reference < bytes.size
               ? wls_follow_kpack_reference(search, wls_bytes_after(bytes, reference))
               : WLS_OK;
}

static wls_status search_section(const wls_search *search, const wls_section *section)
{
    wls_text name = wls_text_of(section->name);
    if (section->bytes.size == 0)
        return WLS_OK;
    if (wls_text_is(name, ".hip_fatbin") || wls_text_is(name, ".llvm.offloading"))
        return wls_read_bundles(search, section->bytes);
    if (wls_text_is(name, ".rocm_kpack_ref"))
        return wls_follow_kpack_reference(search, section->bytes);
    /* An object compiled with -fgpu-rdc has a section for each entry of its bundle. */
    if (wls_text_starts_with(name, WLS_BUNDLE_MAGIC))
        wls_add_bundle_entry(search, wls_text_after(name, strlen(WLS_BUNDLE_MAGIC)),
                             (wls_part){.bytes = section->bytes});
    else if ((section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
             section->header.sh_type == SHT_PROGBITS)
        search_for_code(search, section->bytes);
    return WLS_OK;
}

/* Whether the section's contents were taken out of the file. */
static bool is_emptied(const wls_elf *elf, const char *name)
{
    for (uint32_t i = 0; i < elf->section_count; i++)
        if (strcmp(elf->sections[i].name, name) == 0)
            return elf->sections[i].header.sh_type == SHT_NOBITS;
    return false;
}

static bool has_no_sections(wls_bytes bytes)
{
    if (bytes.size < sizeof(Elf64_Ehdr))
        return false;
    return bytes.data[EI_CLASS] == ELFCLASS64
               ? wls_read64(bytes.data + offsetof(Elf64_Ehdr, e_shoff)) == 0
               : wls_read32(bytes.data + offsetof(Elf32_Ehdr, e_shoff)) == 0;
}

wls_status wls_search_host_elf(const wls_search *search, wls_bytes bytes)
{
    if (has_no_sections(bytes))
        return wls_search_data(search, bytes);
    wls_elf elf;
    WLS_TRY(wls_open_elf(search->arena, bytes, &elf, search->error));
    uint32_t count_before = search->parts->list.count;
    for (uint32_t i = 0; i < elf.section_count; i++) {
        wls_status status = search_section(search, &elf.sections[i]);
        if (status != WLS_OK)
            wls_add_failure(search, status);
    }
    /* A file of debug information has no contents in any section. */
    if (search->parts->list.count == count_before && !search->parts->has_code_elsewhere &&
        is_emptied(&elf, ".hip_fatbin") && !is_emptied(&elf, ".text"))
        return wls_fail(search->error, WLS_ERR_UNSUPPORTED,
                        "its GPU code was taken out of it, and it does not say where to");
    return WLS_OK;
}

/* Source: LLVM's AMDGPUUsage, "Kernel Descriptor". */
#include "input/binary/kernel_descriptor.h"

#include "input/binary/code_object.h"
#include "input/binary/message_pack.h"

enum {
    DESCRIPTOR_SIZE = 64,
    ENTRY_FIELD = 16, /* 8 bytes: from the descriptor to the first instruction */
    NT_METADATA = 32,
};

#define SUFFIX ".kd"

/* The three COMPUTE_PGM_RSRC registers are at 48, 52 and 44, the code properties at 56, and the
 * arguments to preload at 58. */
static wls_kernel read_descriptor(wls_target target, const uint8_t *bytes)
{
    uint32_t resources1 = wls_read32(bytes + 48), resources2 = wls_read32(bytes + 52);
    uint32_t resources3 = wls_read32(bytes + 44), properties = wls_read16(bytes + 56);
    bool rdna = wls_target_in(&target, WLS_RDNA), gfx1250 = wls_target_in(&target, WLS_GFX1250);
    /* gfx1250 has only wave32, and ignores the bit. */
    target.wave_size = gfx1250 || (rdna && properties >> 10 & 1) ? 32 : 64;
    wls_descriptor descriptor = {
        .present = true,
        .last_workitem_id = resources2 >> 11 & 3,
        .user_sgprs = (uint8_t)(resources2 >> 1 & (gfx1250 ? 0x3f : 0x1f)),
        .preloads_arguments = bytes[58] & 0x7f,
        .preload_offset = wls_read16(bytes + 58) >> 7,
        .entry_values =
            (uint16_t)((properties & 0x7f) | (resources2 >> 7 & 0xf) << WLS_ENTRY_WORKGROUP_X |
                       (resources2 & 1) << WLS_ENTRY_SCRATCH_OFFSET),
        .vgprs = ((resources1 & 0x3f) + 1) * wls_vgpr_granule(&target),
        .lds_bytes = wls_read32(bytes),
        .scratch_bytes = wls_read32(bytes + 4),
        .float_modes = resources1 & WLS_FLOAT_MODE_BITS(&target),
        .argument_bytes = wls_read32(bytes + 8),
    };
    if (rdna) {
        descriptor.cu_mode = !(resources1 >> 29 & 1);
        descriptor.memory_ordered = resources1 >> 30 & 1;
    } else {
        descriptor.sgprs = ((resources1 >> 6 & 0xf) + 1) * WLS_SGPR_GRANULE;
    }
    if (wls_target_in(&target, WLS_SHARED_REGISTER_FILE)) {
        descriptor.first_agpr = ((resources3 & 0x3f) + 1) * 4;
        descriptor.split_groups = resources3 >> 16 & 1;
    }
    return (wls_kernel){.descriptor = descriptor, .wave_size = target.wave_size};
}

/* "name" from "name.kd"; otherwise nothing. */
static wls_text kernel_name(wls_text symbol)
{
    size_t stem = symbol.size - WLS_MIN(symbol.size, strlen(SUFFIX));
    return (wls_text){symbol.data, wls_text_is(wls_text_after(symbol, stem), SUFFIX) ? stem : 0};
}

static bool may_hold_descriptors(const wls_section *section)
{
    return (section->header.sh_flags & SHF_ALLOC) && !wls_is_code_section(section);
}

/* Follows the entry offset, which in a relocatable object is a relocation. */
static void find_entry(const wls_elf *elf, const wls_elf_symbol *descriptor, wls_bytes bytes,
                       wls_kernel *kernel)
{
    uint32_t section = descriptor->section;
    uint64_t field = descriptor->offset + ENTRY_FIELD;
    uint64_t offset = descriptor->offset + wls_read64(bytes.data + ENTRY_FIELD);
    uint32_t end = wls_first_relocation(elf, section, field + 1);
    for (uint32_t i = wls_first_relocation(elf, section, field); i < end; i++) {
        const wls_relocation *relocation = &elf->relocations[i];
        if (relocation->type == WLS_R_REL64) {
            section = elf->symbols[relocation->symbol].section;
            offset = elf->symbols[relocation->symbol].offset + (uint64_t)relocation->addend -
                     ENTRY_FIELD;
        }
    }
    for (uint32_t i = 0; elf->header.e_type != ET_REL && i < elf->section_count; i++) {
        uint64_t within =
            elf->sections[section].header.sh_addr + offset - elf->sections[i].header.sh_addr;
        if (wls_is_code_section(&elf->sections[i]) && within < elf->sections[i].bytes.size) {
            section = i;
            offset = within;
            break;
        }
    }
    bool is_code = section != WLS_NONE && wls_is_code_section(&elf->sections[section]) &&
                   offset < elf->sections[section].bytes.size && offset % 4 == 0 &&
                   !(section == descriptor->section && offset == descriptor->offset);
    kernel->entry_section = is_code ? section : WLS_NONE;
    kernel->entry_offset = offset;
}

static void read_notes(wls_arena *arena, const wls_elf *elf, uint32_t section, wls_kernels *kernels)
{
    Elf_Data *data = elf_getdata(elf_getscn(elf->handle, section), NULL);
    GElf_Nhdr note;
    size_t name, contents;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &contents)) != 0;) {
        const uint8_t *bytes = data->d_buf;
        if (note.n_type == NT_METADATA && note.n_namesz == sizeof "AMDGPU" &&
            memcmp(bytes + name, "AMDGPU", sizeof "AMDGPU") == 0)
            wls_add_metadata(arena, kernels->metadata,
                             wls_bytes_as_text((wls_bytes){bytes + contents, note.n_descsz}));
    }
}

wls_status wls_read_kernels(wls_arena *arena, const wls_elf *elf, const wls_target *target,
                            wls_kernels *kernels, wls_error *error)
{
    *kernels = (wls_kernels){.metadata = wls_new_metadata(arena, wls_parse_message_pack, NULL)};
    wls_elf with_data = *elf;
    WLS_TRY(wls_read_relocations(arena, &with_data, may_hold_descriptors, error));
    for (uint32_t i = 0; i < elf->symbol_count; i++) {
        const wls_elf_symbol *symbol = &elf->symbols[i];
        if (symbol->type != STT_OBJECT || symbol->section == WLS_NONE)
            continue;
        wls_text name = kernel_name(wls_text_of(symbol->name));
        if (name.size == 0)
            continue;
        wls_bytes bytes;
        if (!wls_slice(elf->sections[symbol->section].bytes, symbol->offset, DESCRIPTOR_SIZE,
                       &bytes))
            return wls_fail(error, WLS_ERR_MALFORMED,
                            "the kernel descriptor `%s` runs past the end of its section",
                            symbol->name);
        *wls_map_at(arena, &kernels->by_name, name) = kernels->list.count;
        wls_kernel kernel = read_descriptor(*target, bytes.data);
        kernel.name = wls_string(arena, name);
        find_entry(&with_data, symbol, bytes, &kernel);
        WLS_PUSH(arena, &kernels->list, kernel);
    }
    for (uint32_t i = 0; i < elf->section_count; i++)
        if (elf->sections[i].header.sh_type == SHT_NOTE)
            read_notes(arena, elf, i, kernels);
    return WLS_OK;
}

/* Source: LLVM's AMDGPUUsage, "Kernel Descriptor" and "Code Object V3 Metadata". */
#include "input/kernel_descriptor.h"

#include "input/message_pack.h"

enum {
    DESCRIPTOR_SIZE = 64,
    NT_METADATA = 32,
};

#define SUFFIX ".kd"

/* AGPRs follow the VGPRs in one file, which is handed out in eights. */
#define SHARED_REGISTER_FILE (WLS_GFX90A | WLS_GFX942 | WLS_GFX950)

static unsigned vgpr_granule(const wls_target *target, unsigned wave_size)
{
    if (wls_target_in(target, WLS_GFX1250))
        return 16;
    return wls_target_in(target, SHARED_REGISTER_FILE) || wave_size == 32 ? 8 : 4;
}

/* The three COMPUTE_PGM_RSRC registers are at 48, 52 and 44, the code properties at 56, and the
 * number of arguments to preload at 58. */
static wls_kernel read_descriptor(const wls_target *target, const uint8_t *bytes)
{
    uint32_t resources1 = wls_read32(bytes + 48), resources3 = wls_read32(bytes + 44);
    bool rdna = wls_target_in(target, WLS_RDNA);
    /* gfx1250 has only wave32, and ignores the bit. */
    bool wave32 = wls_target_in(target, WLS_GFX1250) || (rdna && wls_read16(bytes + 56) >> 10 & 1);
    wls_kernel kernel = {.wave_size = wave32 ? 32 : 64};
    wls_descriptor *descriptor = &kernel.descriptor;
    descriptor->present = true;
    descriptor->lds_bytes = wls_read32(bytes);
    descriptor->has_workitem_y = wls_read32(bytes + 52) >> 11 & 3;
    descriptor->preloads_arguments = bytes[58] & 0x7f;
    descriptor->vgprs = ((resources1 & 0x3f) + 1) * vgpr_granule(target, kernel.wave_size);
    if (rdna) {
        descriptor->cu_mode = !(resources1 >> 29 & 1);
        descriptor->memory_ordered = resources1 >> 30 & 1;
    } else {
        descriptor->sgprs = ((resources1 >> 6 & 0xf) + 1) * 8;
    }
    if (wls_target_in(target, SHARED_REGISTER_FILE)) {
        uint32_t first_agpr = ((resources3 & 0x3f) + 1) * 4;
        descriptor->agprs = descriptor->vgprs - WLS_MIN(first_agpr, descriptor->vgprs);
        descriptor->split_groups = resources3 >> 16 & 1;
    }
    return kernel;
}

/* "name" from "name.kd"; otherwise nothing. */
static wls_text kernel_name(wls_text symbol)
{
    size_t stem = symbol.size - WLS_MIN(symbol.size, strlen(SUFFIX));
    return (wls_text){symbol.data, wls_text_is(wls_text_after(symbol, stem), SUFFIX) ? stem : 0};
}

typedef struct kernel_metadata {
    wls_text symbol;
    uint32_t vgprs, agprs, sgprs, workgroup_size;
    bool has_agprs;
} kernel_metadata;

static bool read_kernel_metadata(wls_bytes *rest, kernel_metadata *metadata)
{
    wls_item map, name, value;
    *metadata = (kernel_metadata){.symbol = wls_text_of("")};
    if (!wls_next_item(rest, &map) || map.kind != WLS_ITEM_MAP)
        return false;
    for (uint64_t i = 0; i < map.number; i++) {
        if (!wls_next_item(rest, &name) || name.kind != WLS_ITEM_STRING ||
            !wls_next_item(rest, &value) || !wls_skip_contents(rest, &value))
            return false;
        uint32_t number = value.kind == WLS_ITEM_NUMBER ? (uint32_t)value.number : 0;
        if (wls_text_is(name.string, ".symbol") && value.kind == WLS_ITEM_STRING) {
            metadata->symbol = value.string;
        } else if (wls_text_is(name.string, ".vgpr_count")) {
            metadata->vgprs = number;
        } else if (wls_text_is(name.string, ".agpr_count")) {
            metadata->agprs = number;
            metadata->has_agprs = true;
        } else if (wls_text_is(name.string, ".sgpr_count")) {
            metadata->sgprs = number;
        } else if (wls_text_is(name.string, ".max_flat_workgroup_size")) {
            metadata->workgroup_size = number;
        }
    }
    return true;
}

/* The descriptor's counts are rounded up, and the metadata's are exact. But hand-written metadata
 * is often wrong, and the hardware never sees it, so it may only refine the descriptor. */
static void apply_metadata(const wls_target *target, const kernel_metadata *metadata,
                           wls_kernel *kernel)
{
    wls_descriptor *descriptor = &kernel->descriptor;
    descriptor->workgroup_size = metadata->workgroup_size;
    if (descriptor->sgprs == 0 || descriptor->sgprs - metadata->sgprs < 8)
        descriptor->sgprs = metadata->sgprs;
    uint32_t spare = descriptor->vgprs - metadata->vgprs;
    if (spare >= vgpr_granule(target, kernel->wave_size))
        return;
    descriptor->vgprs = metadata->vgprs;
    descriptor->agprs -= WLS_MIN(spare, descriptor->agprs);
    if (metadata->has_agprs && metadata->agprs <= metadata->vgprs)
        descriptor->agprs = metadata->agprs;
}

/* No check depends on the metadata, so we take what we can and stop at anything amiss. */
static void read_metadata(wls_bytes rest, const wls_target *target, wls_kernels *kernels)
{
    wls_item map, name, value;
    if (!wls_next_item(&rest, &map) || map.kind != WLS_ITEM_MAP)
        return;
    do {
        if (!wls_next_item(&rest, &name) || name.kind != WLS_ITEM_STRING ||
            !wls_next_item(&rest, &value))
            return;
    } while (!wls_text_is(name.string, "amdhsa.kernels") && wls_skip_contents(&rest, &value));
    kernel_metadata metadata;
    for (uint64_t i = 0; i < value.number && read_kernel_metadata(&rest, &metadata); i++) {
        uint32_t index = wls_map_get(&kernels->by_name, kernel_name(metadata.symbol));
        if (index < kernels->list.count)
            apply_metadata(target, &metadata, &kernels->list.items[index]);
    }
}

static void read_notes(const wls_elf *elf, uint32_t section, const wls_target *target,
                       wls_kernels *kernels)
{
    Elf_Data *data = elf_getdata(elf_getscn(elf->handle, section), NULL);
    GElf_Nhdr note;
    size_t name, contents;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &contents)) != 0;) {
        const uint8_t *bytes = data->d_buf;
        if (note.n_type == NT_METADATA && note.n_namesz == sizeof "AMDGPU" &&
            memcmp(bytes + name, "AMDGPU", sizeof "AMDGPU") == 0)
            read_metadata((wls_bytes){bytes + contents, note.n_descsz}, target, kernels);
    }
}

wls_status wls_read_kernels(wls_arena *arena, const wls_elf *elf, const wls_target *target,
                            wls_kernels *kernels, wls_error *error)
{
    *kernels = (wls_kernels){0};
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
        WLS_PUSH(arena, &kernels->list, read_descriptor(target, bytes.data));
    }
    for (uint32_t i = 0; i < elf->section_count; i++)
        if (elf->sections[i].header.sh_type == SHT_NOTE)
            read_notes(elf, i, target, kernels);
    return WLS_OK;
}

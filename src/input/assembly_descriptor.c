#include "input/assembly_descriptor.h"

#include "input/assembly_lexer.h"
#include "input/assembly_target.h"

typedef enum field {
    NO_FIELD,
    WAVE32,
    WAVE_SIZE,
    WAVE_SIZE_LOG2,
    MEMORY_ORDERED,
    WORKITEM_IDS,
    PRELOAD_LENGTH,
    SPLIT_GROUPS,
    LAST_FIELD_THAT_CHECKS_NEED = SPLIT_GROUPS,
    WGP_MODE,
    VGPRS,
    AGPRS,
    SGPRS,
    LDS_BYTES,
    WORKGROUP_SIZE,
} field;

/* The same facts under their three spellings. Source: LLVM's AMDGPUUsage. */
static const struct {
    const char *name;
    field field;
} fields[] = {
    {".amdhsa_wavefront_size32", WAVE32},
    {".amdhsa_memory_ordered", MEMORY_ORDERED},
    {".amdhsa_system_vgpr_workitem_id", WORKITEM_IDS},
    {".amdhsa_user_sgpr_kernarg_preload_length", PRELOAD_LENGTH},
    {".amdhsa_tg_split", SPLIT_GROUPS},
    {".amdhsa_workgroup_processor_mode", WGP_MODE},
    {".amdhsa_next_free_vgpr", VGPRS},
    {".amdhsa_next_free_sgpr", SGPRS},
    {".amdhsa_group_segment_fixed_size", LDS_BYTES},
    {".wavefront_size", WAVE_SIZE},
    {".vgpr_count", VGPRS},
    {".agpr_count", AGPRS},
    {".sgpr_count", SGPRS},
    {".group_segment_fixed_size", LDS_BYTES},
    {".max_flat_workgroup_size", WORKGROUP_SIZE},
    {"wavefront_size", WAVE_SIZE_LOG2},
    {"enable_mem_ordered", MEMORY_ORDERED},
    {"enable_vgpr_workitem_id", WORKITEM_IDS},
    {"enable_wgp_mode", WGP_MODE},
    {"workitem_vgpr_count", VGPRS},
    {"wavefront_sgpr_count", SGPRS},
    {"workgroup_group_segment_byte_size", LDS_BYTES},
};

static field field_named(wls_text name)
{
    for (size_t i = 0; i < WLS_COUNT_OF(fields); i++)
        if (wls_text_is_ignoring_case(name, fields[i].name))
            return fields[i].field;
    return NO_FIELD;
}

static void raise_to(uint32_t *count, uint32_t value)
{
    *count = WLS_MAX(*count, value);
}

/* Counts that are given twice keep the larger. The descriptor's wave size is what the hardware
 * obeys, so the metadata's never replaces it. */
static void set_field(wls_symbol *kernel, field which, uint32_t value)
{
    wls_descriptor *descriptor = &kernel->descriptor;
    switch (which) {
    case NO_FIELD:
        break;
    case WAVE32:
        kernel->wave_size = value ? 32 : 64;
        break;
    case WAVE_SIZE:
        kernel->wave_size = kernel->wave_size ? kernel->wave_size : value;
        break;
    case WAVE_SIZE_LOG2:
        kernel->wave_size = value == 5 ? 32 : 64;
        break;
    case MEMORY_ORDERED:
        descriptor->memory_ordered = value;
        break;
    case WORKITEM_IDS:
        descriptor->has_workitem_y = value;
        break;
    case PRELOAD_LENGTH:
        descriptor->preloads_arguments = value;
        break;
    case SPLIT_GROUPS:
        descriptor->split_groups = value;
        break;
    case WGP_MODE:
        descriptor->cu_mode = !value;
        break;
    case VGPRS:
        raise_to(&descriptor->vgprs, value);
        break;
    case AGPRS:
        raise_to(&descriptor->agprs, value);
        break;
    case SGPRS:
        raise_to(&descriptor->sgprs, value);
        break;
    case LDS_BYTES:
        raise_to(&descriptor->lds_bytes, value);
        break;
    case WORKGROUP_SIZE:
        raise_to(&descriptor->workgroup_size, value);
        break;
    }
}

static bool read_field(wls_assembly *assembly, wls_symbol *kernel, field which, wls_text text)
{
    int64_t value;
    if (!wls_assembly_value(assembly, text, &value) || value < 0 || value > UINT32_MAX)
        return false;
    set_field(kernel, which, (uint32_t)value);
    return true;
}

void wls_start_descriptor(wls_symbol *kernel)
{
    kernel->is_function = true;
    kernel->descriptor.present = true;
    kernel->descriptor.memory_ordered = true;
}

wls_status wls_read_descriptor_field(wls_assembly *assembly, wls_text kernel, wls_text name,
                                     wls_text value, wls_error *error)
{
    field which = field_named(name);
    if (which == NO_FIELD ||
        read_field(assembly, wls_symbol_named(assembly, kernel), which, value) ||
        which > LAST_FIELD_THAT_CHECKS_NEED)
        return WLS_OK;
    return wls_fail(error, WLS_ERR_NEEDS_LLVM, "the value of `%.*s` needs the assembler",
                    WLS_SHOW(name));
}

void wls_read_old_descriptor(wls_assembly *assembly, uint32_t symbol, wls_text block)
{
    wls_symbol *kernel = &assembly->symbols.items[symbol];
    wls_start_descriptor(kernel);
    wls_lexer lexer = wls_start_lexer(assembly->arena, block);
    for (wls_piece piece; (piece = wls_next_piece(&lexer)).kind != WLS_PIECE_END;) {
        wls_text name = wls_take_symbol(&piece.text);
        if (wls_text_starts_with(piece.text, "="))
            read_field(assembly, kernel, field_named(name), wls_text_after(piece.text, 1));
    }
}

/* One `key: value` line of YAML. */
typedef struct entry {
    size_t column;    /* of the key */
    bool starts_item; /* has a dash before it */
    wls_text key, value;
} entry;

static entry read_entry(wls_text line)
{
    entry found = {0};
    wls_text rest = wls_text_trim(line);
    found.starts_item = wls_text_starts_with(rest, "- ");
    if (found.starts_item)
        rest = wls_text_trim(wls_text_after(rest, 1));
    found.column = (size_t)(rest.data - line.data);
    wls_text key = wls_take_symbol(&rest);
    if (!wls_text_starts_with(rest, ":"))
        return found;
    found.key = key;
    found.value = wls_yaml_value(wls_text_after(rest, 1));
    return found;
}

/* The keys of one kernel come in any order, so its fields wait here until the name is known. */
typedef struct kernel_item {
    wls_text name;
    wls_text values[WORKGROUP_SIZE + 1];
} kernel_item;

static void finish_item(wls_assembly *assembly, kernel_item *item)
{
    for (size_t which = 0; item->name.size && which < WLS_COUNT_OF(item->values); which++)
        if (item->values[which].size)
            read_field(assembly, wls_symbol_named(assembly, item->name), (field)which,
                       item->values[which]);
    *item = (kernel_item){0};
}

void wls_read_metadata(wls_assembly *assembly, wls_text block, uint32_t line_number)
{
    kernel_item item = {0};
    size_t column = 0; /* of a kernel's own keys: its arguments have a `.name` too, further in */
    for (wls_text line; wls_next_line(&block, &line); line_number++) {
        entry at = read_entry(line);
        if (wls_text_is(at.key, "amdhsa.target") && assembly->target.size == 0) {
            assembly->target = at.value;
            assembly->target_line = line_number;
        }
        if (!wls_text_starts_with(at.key, "."))
            continue;
        column = column ? column : at.column;
        if (at.column != column)
            continue;
        if (at.starts_item)
            finish_item(assembly, &item);
        if (wls_text_is(at.key, ".name"))
            item.name = at.value;
        else
            item.values[field_named(at.key)] = at.value;
    }
    finish_item(assembly, &item);
}

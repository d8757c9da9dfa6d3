/* Source: LLVM's AMDGPUUsage, ".amdhsa_kernel" and ".amd_kernel_code_t". */
#include "input/text/assembly_descriptor.h"

#include "input/text/assembly_lexer.h"

/* After the wls_entry_values, each of which is a field too. */
typedef enum field {
    WAVE32 = WLS_ENTRY_VALUE_COUNT,
    WAVE_SIZE_LOG2,
    MEMORY_ORDERED,
    WORKITEM_IDS,
    USER_SGPRS,
    PRELOAD_OFFSET,
    SPLIT_GROUPS,
    WGP_MODE,
    LDS_BYTES,
    /* A compiler leaves those from here to NO_FIELD as expressions if they depend on a callee. */
    FIRST_OPTIONAL_FIELD,
    VGPRS = FIRST_OPTIONAL_FIELD,
    FIRST_AGPR,
    SGPRS,
    ARGUMENT_BYTES,
    SCRATCH_BYTES,
    RESERVE_VCC,
    RESERVE_FLAT_SCRATCH,
    RESERVE_XNACK_MASK,
    NO_FIELD,
    FLOAT_MODE, /* plus its first bit in COMPUTE_PGM_RSRC1 */
} field;

typedef struct field_name {
    wls_text name;
    int field;
} field_name;

#define FIELD(name, field) {{name, sizeof(name) - 1}, field}
#define PREFIX ".amdhsa_"

static const field_name fields[] = {
    FIELD("wavefront_size32", WAVE32),
    FIELD("memory_ordered", MEMORY_ORDERED),
    FIELD("system_vgpr_workitem_id", WORKITEM_IDS),
    FIELD("user_sgpr_count", USER_SGPRS),
    FIELD("user_sgpr_private_segment_buffer", WLS_ENTRY_SCRATCH_BUFFER),
    FIELD("user_sgpr_dispatch_ptr", WLS_ENTRY_DISPATCH_POINTER),
    FIELD("user_sgpr_queue_ptr", WLS_ENTRY_QUEUE_POINTER),
    FIELD("user_sgpr_kernarg_segment_ptr", WLS_ENTRY_KERNARG_POINTER),
    FIELD("user_sgpr_dispatch_id", WLS_ENTRY_DISPATCH_ID),
    FIELD("user_sgpr_flat_scratch_init", WLS_ENTRY_FLAT_SCRATCH_INIT),
    FIELD("user_sgpr_private_segment_size", WLS_ENTRY_SCRATCH_SIZE),
    FIELD("user_sgpr_kernarg_preload_length", WLS_ENTRY_PRELOADED_ARGUMENTS),
    FIELD("user_sgpr_kernarg_preload_offset", PRELOAD_OFFSET),
    FIELD("system_sgpr_workgroup_id_x", WLS_ENTRY_WORKGROUP_X),
    FIELD("system_sgpr_workgroup_id_y", WLS_ENTRY_WORKGROUP_Y),
    FIELD("system_sgpr_workgroup_id_z", WLS_ENTRY_WORKGROUP_Z),
    FIELD("system_sgpr_workgroup_info", WLS_ENTRY_WORKGROUP_INFO),
    FIELD("system_sgpr_private_segment_wavefront_offset", WLS_ENTRY_SCRATCH_OFFSET),
    FIELD("enable_private_segment", WLS_ENTRY_SCRATCH_OFFSET),
    FIELD("tg_split", SPLIT_GROUPS),
    FIELD("workgroup_processor_mode", WGP_MODE),
    FIELD("next_free_vgpr", VGPRS),
    FIELD("accum_offset", FIRST_AGPR),
    FIELD("next_free_sgpr", SGPRS),
    FIELD("reserve_vcc", RESERVE_VCC),
    FIELD("reserve_flat_scratch", RESERVE_FLAT_SCRATCH),
    FIELD("reserve_xnack_mask", RESERVE_XNACK_MASK),
    FIELD("group_segment_fixed_size", LDS_BYTES),
    FIELD("kernarg_size", ARGUMENT_BYTES),
    FIELD("private_segment_fixed_size", SCRATCH_BYTES),
    FIELD("float_round_mode_32", FLOAT_MODE + 12),
    FIELD("float_round_mode_16_64", FLOAT_MODE + 14),
    FIELD("float_denorm_mode_32", FLOAT_MODE + 16),
    FIELD("float_denorm_mode_16_64", FLOAT_MODE + 18),
    FIELD("dx10_clamp", FLOAT_MODE + 21),
    FIELD("ieee_mode", FLOAT_MODE + 23),
    FIELD("fp16_overflow", FLOAT_MODE + 26),
};

static const field_name old_fields[] = {
    FIELD("wavefront_size", WAVE_SIZE_LOG2),
    FIELD("enable_mem_ordered", MEMORY_ORDERED),
    FIELD("enable_vgpr_workitem_id", WORKITEM_IDS),
    FIELD("user_sgpr_count", USER_SGPRS),
    FIELD("enable_sgpr_private_segment_buffer", WLS_ENTRY_SCRATCH_BUFFER),
    FIELD("enable_sgpr_dispatch_ptr", WLS_ENTRY_DISPATCH_POINTER),
    FIELD("enable_sgpr_queue_ptr", WLS_ENTRY_QUEUE_POINTER),
    FIELD("enable_sgpr_kernarg_segment_ptr", WLS_ENTRY_KERNARG_POINTER),
    FIELD("enable_sgpr_dispatch_id", WLS_ENTRY_DISPATCH_ID),
    FIELD("enable_sgpr_flat_scratch_init", WLS_ENTRY_FLAT_SCRATCH_INIT),
    FIELD("enable_sgpr_private_segment_size", WLS_ENTRY_SCRATCH_SIZE),
    FIELD("enable_sgpr_workgroup_id_x", WLS_ENTRY_WORKGROUP_X),
    FIELD("enable_sgpr_workgroup_id_y", WLS_ENTRY_WORKGROUP_Y),
    FIELD("enable_sgpr_workgroup_id_z", WLS_ENTRY_WORKGROUP_Z),
    FIELD("enable_sgpr_workgroup_info", WLS_ENTRY_WORKGROUP_INFO),
    FIELD("enable_sgpr_private_segment_wave_byte_offset", WLS_ENTRY_SCRATCH_OFFSET),
    FIELD("compute_pgm_rsrc2_tidig_comp_cnt", WORKITEM_IDS),
    FIELD("compute_pgm_rsrc2_user_sgpr", USER_SGPRS),
    FIELD("compute_pgm_rsrc2_tgid_x_en", WLS_ENTRY_WORKGROUP_X),
    FIELD("compute_pgm_rsrc2_tgid_y_en", WLS_ENTRY_WORKGROUP_Y),
    FIELD("compute_pgm_rsrc2_tgid_z_en", WLS_ENTRY_WORKGROUP_Z),
    FIELD("compute_pgm_rsrc2_tg_size_en", WLS_ENTRY_WORKGROUP_INFO),
    FIELD("compute_pgm_rsrc2_scratch_en", WLS_ENTRY_SCRATCH_OFFSET),
    FIELD("enable_wgp_mode", WGP_MODE),
    FIELD("workitem_vgpr_count", VGPRS),
    FIELD("wavefront_sgpr_count", SGPRS),
    FIELD("workgroup_group_segment_byte_size", LDS_BYTES),
    FIELD("kernarg_segment_byte_size", ARGUMENT_BYTES),
    FIELD("workitem_private_segment_byte_size", SCRATCH_BYTES),
};

static int field_named(const field_name *table, size_t count, wls_text name)
{
    for (size_t i = 0; i < count; i++)
        if (wls_text_equal(name, table[i].name))
            return table[i].field;
    return NO_FIELD;
}

static void set_entry_value(wls_descriptor *descriptor, int which, uint32_t value)
{
    unsigned bit = 1u << which;
    if (which == WLS_ENTRY_PRELOADED_ARGUMENTS)
        descriptor->preloads_arguments = (uint8_t)value;
    else
        descriptor->entry_values =
            (uint16_t)((descriptor->entry_values & ~bit) | (value ? bit : 0));
}

static void set_float_mode(wls_descriptor *descriptor, unsigned first_bit, uint32_t value)
{
    uint32_t mask = (first_bit < 20 ? 3u : 1u) << first_bit;
    descriptor->float_modes = (descriptor->float_modes & ~mask) | (value << first_bit & mask);
}

static void set_field(wls_symbol *kernel, int which, uint32_t value)
{
    wls_descriptor *descriptor = &kernel->descriptor;
    switch (which) {
    case WAVE32:
        kernel->wave_size = value ? 32 : 64;
        break;
    case WAVE_SIZE_LOG2:
        kernel->wave_size = value == 5 ? 32 : 64;
        break;
    case MEMORY_ORDERED:
        descriptor->memory_ordered = value;
        break;
    case WORKITEM_IDS:
        descriptor->last_workitem_id = (uint8_t)value;
        break;
    case USER_SGPRS:
        descriptor->user_sgprs = (uint8_t)value;
        break;
    case PRELOAD_OFFSET:
        descriptor->preload_offset = (uint16_t)value;
        break;
    case SPLIT_GROUPS:
        descriptor->split_groups = value;
        break;
    case WGP_MODE:
        descriptor->cu_mode = !value;
        break;
    case LDS_BYTES:
        descriptor->lds_bytes = value;
        break;
    case VGPRS:
        descriptor->vgprs = WLS_MAX(value, 1);
        break;
    case FIRST_AGPR:
        descriptor->first_agpr = value;
        break;
    case SGPRS:
        descriptor->sgprs = WLS_MAX(value, 1);
        break;
    case ARGUMENT_BYTES:
        descriptor->argument_bytes = value;
        break;
    case SCRATCH_BYTES:
        descriptor->scratch_bytes = value;
        break;
    case RESERVE_VCC:
        kernel->frees_vcc = !value;
        break;
    case RESERVE_FLAT_SCRATCH:
        kernel->frees_flat_scratch = !value;
        break;
    case RESERVE_XNACK_MASK:
        kernel->frees_xnack_mask = !value;
        break;
    default:
        if (which >= FLOAT_MODE)
            set_float_mode(descriptor, (unsigned)(which - FLOAT_MODE), value);
        else
            set_entry_value(descriptor, which, value);
    }
}

static bool read_field(const wls_symbol_table *symbols, wls_symbol *kernel, int which,
                       wls_text text)
{
    int64_t value;
    if (which == NO_FIELD || !wls_symbolic_value(symbols, text, &value) || value < 0 ||
        value > INT32_MAX)
        return false;
    set_field(kernel, which, (uint32_t)value);
    return true;
}

void wls_start_descriptor(wls_symbol *kernel)
{
    kernel->is_function = true;
    kernel->descriptor = (wls_descriptor){
        .present = true,
        .memory_ordered = true,
        .entry_values = 1 << WLS_ENTRY_WORKGROUP_X,
        /* Denormals are kept in 16 and 64 bits; DX10_CLAMP and IEEE_MODE are on. */
        .float_modes = 3u << 18 | 1u << 21 | 1u << 23};
}

wls_status wls_read_descriptor_field(const wls_symbol_table *symbols, wls_symbol *kernel,
                                     wls_text name, wls_text value, wls_error *error)
{
    int which = field_named(fields, WLS_COUNT_OF(fields), wls_text_after(name, strlen(PREFIX)));
    if (read_field(symbols, kernel, which, value) ||
        (which >= FIRST_OPTIONAL_FIELD && which <= NO_FIELD))
        return WLS_OK;
    if (which == WLS_ENTRY_SCRATCH_OFFSET) { /* it comes last, so it moves no other */
        set_field(kernel, which, true);
        return WLS_OK;
    }
    return wls_fail(error, WLS_ERR_NEEDS_LLVM, "the value of `%.*s` needs the assembler",
                    WLS_SHOW(name));
}

void wls_read_old_descriptor(wls_arena *arena, const wls_symbol_table *symbols, wls_symbol *kernel,
                             wls_text block)
{
    wls_start_descriptor(kernel);
    kernel->descriptor.entry_values = 0;
    kernel->has_old_descriptor = true;
    wls_lexer lexer = wls_start_lexer(arena, block);
    for (wls_piece piece; (piece = wls_next_piece(&lexer)).kind != WLS_PIECE_END;) {
        int which = field_named(old_fields, WLS_COUNT_OF(old_fields), wls_take_symbol(&piece.text));
        if (wls_text_starts_with(piece.text, "="))
            read_field(symbols, kernel, which, wls_text_after(piece.text, 1));
    }
}

/* VCC, XNACK_MASK and FLAT_SCRATCH lie after the numbered SGPRs, so that each needs room for those
 * before it. Source: getNumExtraSGPRs in LLVM's AMDGPUBaseInfo.cpp. */
static uint32_t reserved_sgprs(const wls_symbol *kernel, const wls_target *target)
{
    if (wls_target_in(target, WLS_GCN)) {
        if (!kernel->frees_flat_scratch || wls_target_in(target, WLS_ARCHITECTED_SCRATCH))
            return 6;
        if (!kernel->frees_xnack_mask && target->xnack != WLS_OFF)
            return 4;
    }
    return kernel->frees_vcc ? 0 : 2;
}

wls_descriptor wls_finish_descriptor(const wls_symbol *kernel, const wls_target *target)
{
    wls_descriptor descriptor = kernel->descriptor;
    descriptor.float_modes &= WLS_FLOAT_MODE_BITS(target);
    if (descriptor.sgprs && !kernel->has_old_descriptor)
        descriptor.sgprs += reserved_sgprs(kernel, target);
    return descriptor;
}

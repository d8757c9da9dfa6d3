/* Source: LLVM's AMDGPUUsage, "Kernel Descriptor" and "AMDHSA Kernel Assembler Directives". What is
 * written here is assembled and compared afterwards, so a mistake costs only legibility. */
#include "input/disassembly/directives.h"

#include "input/binary/message_pack.h"

#include <ctype.h>
#include <inttypes.h>

/* ---- Descriptors ---- */

/* Where each 32-bit word lies. */
enum {
    GROUP_BYTES = 0,
    PRIVATE_BYTES = 4,
    ARGUMENT_BYTES = 8,
    RESOURCES3 = 44,
    RESOURCES1 = 48,
    RESOURCES2 = 52,
    PROPERTIES = 56,
};

#define ALL WLS_ALL_FAMILIES
/* The hardware sets up scratch addresses by itself. */
#define ARCHITECTED (WLS_GFX942 | WLS_GFX950 | WLS_GFX11 | WLS_GFX12)
/* AGPRs follow the VGPRs in one file. */
#define UNIFIED (WLS_GFX90A | WLS_GFX942 | WLS_GFX950)
#define OPTIONAL_WAVE64 (WLS_RDNA & ~WLS_GFX1250)

static const struct {
    const char *name;
    wls_families families;
    uint8_t word, shift, width;
    bool is_always_written; /* since its default is not 0 */
} field_rows[] = {
    {"group_segment_fixed_size", ALL, GROUP_BYTES, 0, 32, true},
    {"private_segment_fixed_size", ALL, PRIVATE_BYTES, 0, 32, false},
    {"kernarg_size", ALL, ARGUMENT_BYTES, 0, 32, false},
    {"user_sgpr_count", ALL & ~WLS_GFX1250, RESOURCES2, 1, 5, true},
    {"user_sgpr_count", WLS_GFX1250, RESOURCES2, 1, 6, true},
    {"user_sgpr_private_segment_buffer", ALL, PROPERTIES, 0, 1, false},
    {"user_sgpr_dispatch_ptr", ALL, PROPERTIES, 1, 1, false},
    {"user_sgpr_queue_ptr", ALL, PROPERTIES, 2, 1, false},
    {"user_sgpr_kernarg_segment_ptr", ALL, PROPERTIES, 3, 1, false},
    {"user_sgpr_dispatch_id", ALL, PROPERTIES, 4, 1, false},
    {"user_sgpr_flat_scratch_init", ALL, PROPERTIES, 5, 1, false},
    {"user_sgpr_private_segment_size", ALL, PROPERTIES, 6, 1, false},
    {"user_sgpr_kernarg_preload_length", ALL, PROPERTIES, 16, 7, false},
    {"user_sgpr_kernarg_preload_offset", ALL, PROPERTIES, 23, 9, false},
    {"wavefront_size32", WLS_RDNA, PROPERTIES, 10, 1, true},
    {"uses_dynamic_stack", ALL, PROPERTIES, 11, 1, false},
    {"enable_private_segment", ARCHITECTED, RESOURCES2, 0, 1, false},
    {"system_sgpr_private_segment_wavefront_offset", ALL & ~ARCHITECTED, RESOURCES2, 0, 1, false},
    {"system_sgpr_workgroup_id_x", ALL, RESOURCES2, 7, 1, true},
    {"system_sgpr_workgroup_id_y", ALL, RESOURCES2, 8, 1, false},
    {"system_sgpr_workgroup_id_z", ALL, RESOURCES2, 9, 1, false},
    {"system_sgpr_workgroup_info", ALL, RESOURCES2, 10, 1, false},
    {"system_vgpr_workitem_id", ALL, RESOURCES2, 11, 2, false},
    {"float_round_mode_32", ALL, RESOURCES1, 12, 2, false},
    {"float_round_mode_16_64", ALL, RESOURCES1, 14, 2, false},
    {"float_denorm_mode_32", ALL, RESOURCES1, 16, 2, false},
    {"float_denorm_mode_16_64", ALL, RESOURCES1, 18, 2, true},
    {"dx10_clamp", ALL & ~WLS_GFX12, RESOURCES1, 21, 1, true},
    {"round_robin_scheduling", WLS_GFX12, RESOURCES1, 21, 1, false},
    {"ieee_mode", ALL & ~WLS_GFX12, RESOURCES1, 23, 1, true},
    {"fp16_overflow", ALL, RESOURCES1, 26, 1, false},
    {"workgroup_processor_mode", OPTIONAL_WAVE64, RESOURCES1, 29, 1, true},
    {"memory_ordered", WLS_RDNA, RESOURCES1, 30, 1, true},
    {"forward_progress", WLS_RDNA, RESOURCES1, 31, 1, true},
    {"tg_split", UNIFIED, RESOURCES3, 16, 1, false},
    {"shared_vgpr_count", WLS_GFX10 | WLS_GFX11, RESOURCES3, 0, 4, false},
    {"inst_pref_size", WLS_GFX11, RESOURCES3, 4, 6, false},
    {"inst_pref_size", WLS_GFX12, RESOURCES3, 4, 8, false},
    {"named_barrier_count", WLS_GFX1250, RESOURCES3, 14, 3, false},
    {"exception_fp_ieee_invalid_op", ALL, RESOURCES2, 24, 1, false},
    {"exception_fp_denorm_src", ALL, RESOURCES2, 25, 1, false},
    {"exception_fp_ieee_div_zero", ALL, RESOURCES2, 26, 1, false},
    {"exception_fp_ieee_overflow", ALL, RESOURCES2, 27, 1, false},
    {"exception_fp_ieee_underflow", ALL, RESOURCES2, 28, 1, false},
    {"exception_fp_ieee_inexact", ALL, RESOURCES2, 29, 1, false},
    {"exception_int_div_zero", ALL, RESOURCES2, 30, 1, false},
};

static uint32_t read_field(const uint8_t *descriptor, unsigned word, unsigned shift, unsigned width)
{
    return (uint32_t)(wls_read32(descriptor + word) >> shift & ((UINT64_C(1) << width) - 1));
}

static void append_field(wls_builder *text, const char *name, uint32_t value)
{
    wls_appendf(text, "\t\t.amdhsa_%s %" PRIu32 "\n", name, value);
}

/* The descriptor has only a rounded total, which before gfx10 includes VCC, the XNACK mask and the
 * scratch address, in that order. This gives the kernel as many of that total as it can have. */
static void append_sgprs(wls_builder *text, const wls_target *target, const uint8_t *descriptor)
{
    const uint32_t most_on_gcn = 102, most_on_rdna = 106;
    if (wls_target_in(target, WLS_RDNA)) {
        append_field(text, "next_free_sgpr", most_on_rdna);
        return;
    }
    uint32_t total = (read_field(descriptor, RESOURCES1, 6, 4) + 1) * 8;
    bool has_scratch = wls_target_in(target, ARCHITECTED) || total > most_on_gcn + 2;
    uint32_t reserved = has_scratch ? 6 : target->xnack != WLS_OFF ? 4 : 2;
    append_field(text, "next_free_sgpr", WLS_MIN(total - reserved, most_on_gcn));
    if (!has_scratch)
        append_field(text, "reserve_flat_scratch", 0);
}

void wls_append_descriptor(wls_builder *text, const wls_target *target, const char *kernel,
                           const uint8_t *descriptor)
{
    wls_appendf(text, "\t.amdhsa_kernel %s\n", kernel);
    bool is_wave32 = wls_target_in(target, WLS_RDNA) && read_field(descriptor, PROPERTIES, 10, 1);
    uint32_t granule = wls_target_in(target, WLS_GFX1250)            ? 16
                       : wls_target_in(target, UNIFIED) || is_wave32 ? 8
                                                                     : 4;
    append_field(text, "next_free_vgpr", (read_field(descriptor, RESOURCES1, 0, 6) + 1) * granule);
    if (wls_target_in(target, UNIFIED))
        append_field(text, "accum_offset", (read_field(descriptor, RESOURCES3, 0, 6) + 1) * 4);
    append_sgprs(text, target, descriptor);
    for (size_t i = 0; i < WLS_COUNT_OF(field_rows); i++) {
        uint32_t value =
            read_field(descriptor, field_rows[i].word, field_rows[i].shift, field_rows[i].width);
        if (wls_target_in(target, field_rows[i].families) &&
            (value || field_rows[i].is_always_written))
            append_field(text, field_rows[i].name, value);
    }
    wls_appendf(text, "\t.end_amdhsa_kernel\n");
}

/* ---- Metadata ---- */

/* LLVM guesses the type of any scalar without a tag, in quotes or not. */
static bool reads_as_other_type(wls_text string)
{
    static const char *const words[] = {"y",    "n",     "yes",  "no",  "on",  "off",
                                        "true", "false", "null", "inf", "nan", "infinity"};
    for (size_t i = 0; i < WLS_COUNT_OF(words); i++)
        if (wls_text_is_ignoring_case(string, words[i]))
            return true;
    return string.size == 0 || isdigit((uint8_t)string.data[0]) || strchr("+-~", string.data[0]);
}

static bool append_string(wls_builder *text, wls_text string)
{
    bool is_plain = string.size > 0;
    for (size_t i = 0; i < string.size; i++) {
        char letter = string.data[i];
        if (letter < ' ' || letter > '~')
            return false;
        is_plain &= isalnum((uint8_t)letter) || letter == '_' || letter == '.';
    }
    wls_appendf(text, "%s%s", reads_as_other_type(string) ? "!str " : "", is_plain ? "" : "'");
    for (size_t i = 0; i < string.size; i++)
        wls_append(text,
                   string.data[i] == '\'' ? wls_text_of("''") : (wls_text){string.data + i, 1});
    wls_appendf(text, "%s", is_plain ? "" : "'");
    return true;
}

static bool append_scalar(wls_builder *text, const wls_metadata_node *node)
{
    if (node->kind == WLS_METADATA_NUMBER)
        wls_appendf(text, "%" PRId64, node->number);
    else if (node->kind == WLS_METADATA_BOOLEAN)
        wls_appendf(text, "%s", node->number ? "true" : "false");
    else if (node->kind == WLS_METADATA_LIST || node->kind == WLS_METADATA_MAP)
        wls_appendf(text, "%s", node->kind == WLS_METADATA_LIST ? "[]" : "{}");
    else
        return node->kind == WLS_METADATA_STRING && append_string(text, node->text);
    return true;
}

/* The first item goes on the line as it stands, and the rest are indented to match. */
static bool append_node(wls_builder *text, const wls_metadata_node *node, int indent)
{
    if (!node->first) {
        bool is_written = append_scalar(text, node);
        wls_appendf(text, "\n");
        return is_written;
    }
    for (const wls_metadata_node *item = node->first; item; item = item->next) {
        wls_appendf(text, "%*s", item == node->first ? 0 : indent, "");
        if (node->kind == WLS_METADATA_LIST)
            wls_appendf(text, "- ");
        else if (!append_string(text, item->key))
            return false;
        else if (item->first)
            wls_appendf(text, ":\n%*s", indent + 2, "");
        else
            wls_appendf(text, ": ");
        if (!append_node(text, item, indent + 2))
            return false;
    }
    return true;
}

bool wls_append_metadata(wls_builder *text, wls_bytes notes)
{
    /* The size of the name, the size of the contents, the type, and the name with its padding. */
    static const char heading[] = "\7\0\0\0....\x20\0\0\0AMDGPU\0";
    for (wls_bytes contents; notes.size > 0;) {
        if (notes.size < sizeof heading || memcmp(notes.data, heading, 4) != 0 ||
            memcmp(notes.data + 8, heading + 8, sizeof heading - 8) != 0 ||
            !wls_slice(notes, sizeof heading, wls_read32(notes.data + 4), &contents))
            return false;
        const wls_metadata_node *root =
            wls_parse_message_pack(text->arena, wls_bytes_as_text(contents));
        wls_appendf(text, "\t.amdgpu_metadata\n---\n");
        if (!root || !append_node(text, root, 0))
            return false;
        wls_appendf(text, "...\n\t.end_amdgpu_metadata\n");
        notes = wls_bytes_after(notes,
                                WLS_MIN(sizeof heading + (contents.size + 3) / 4 * 4, notes.size));
    }
    return true;
}

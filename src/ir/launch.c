/* Source: LLVM's AMDGPUUsage, "Initial Kernel Execution State" and "Code Object V3 Metadata". */
#include "ir/launch.h"

#define PACKED_IDS (WLS_GFX90A | WLS_GFX942 | WLS_GFX950 | WLS_GFX11 | WLS_GFX12)

enum {
    GCN_SGPRS = 102, /* that an instruction can name */
    RDNA_SGPRS = 106,
    MOST_ENTRY_SGPRS = 64,
    VECTOR_REGISTERS_OF_A_KIND = 256, /* VGPRs or AGPRs, where there are both */
    OPENCL_DEFAULT_MAXIMUM = 256,     /* Clang's; other languages get WLS_MOST_WORKITEMS */
};

static const wls_launch_options *options_of(const wls_function *function)
{
    static const wls_launch_options none;
    return function->launch_options ? function->launch_options : &none;
}

static const wls_metadata_node *metadata_of(const wls_function *function)
{
    return wls_kernel_metadata(function->metadata, wls_text_of(function->name));
}

static uint32_t round_up(uint32_t count, uint32_t granule)
{
    return (count + granule - 1) / granule * granule;
}

/* ---- Registers ---- */

/* The hardware never sees the metadata, and hand-written metadata is often wrong. So its count is
 * believed only where it would give the same allocation as the descriptor's. */
static uint32_t refine_count(uint32_t in_descriptor, uint32_t in_metadata, uint32_t granule)
{
    bool agree = round_up(in_descriptor, granule) == round_up(in_metadata, granule);
    return agree || in_descriptor == 0 ? in_metadata : in_descriptor;
}

wls_register_counts wls_register_counts_of(const wls_function *function)
{
    const wls_descriptor *descriptor = &function->descriptor;
    const wls_metadata_node *kernel = metadata_of(function);
    uint32_t sgprs = wls_metadata_number(kernel, ".sgpr_count");
    wls_register_counts counts = {
        .vgprs = refine_count(descriptor->vgprs, wls_metadata_number(kernel, ".vgpr_count"),
                              wls_vgpr_granule(&function->target)),
        .sgprs = sgprs && wls_target_in(&function->target, WLS_RDNA)
                     ? sgprs
                     : refine_count(descriptor->sgprs, sgprs, WLS_SGPR_GRANULE),
    };
    if (wls_metadata_item(kernel, ".agpr_count"))
        counts.agprs = WLS_MIN(wls_metadata_number(kernel, ".agpr_count"), counts.vgprs);
    else if (descriptor->first_agpr)
        counts.agprs = counts.vgprs - WLS_MIN(descriptor->first_agpr, counts.vgprs);
    return counts;
}

static void find_allocation(const wls_function *function, wls_entry_state *entry)
{
    const wls_descriptor *descriptor = &function->descriptor;
    const wls_target *target = &function->target;
    entry->allocated_sgprs =
        wls_target_in(target, WLS_RDNA)
            ? RDNA_SGPRS
            : WLS_MIN(round_up(descriptor->sgprs, WLS_SGPR_GRANULE), GCN_SGPRS);
    uint32_t vgprs = round_up(descriptor->vgprs, wls_vgpr_granule(target));
    if (!wls_target_in(target, WLS_SHARED_REGISTER_FILE)) {
        entry->allocated_vgprs = vgprs;
        entry->allocated_agprs = wls_target_in(target, WLS_GFX908) ? vgprs : 0;
    } else if (descriptor->first_agpr) {
        entry->allocated_vgprs = WLS_MIN(descriptor->first_agpr, vgprs);
        entry->allocated_agprs =
            WLS_MIN(vgprs - entry->allocated_vgprs, VECTOR_REGISTERS_OF_A_KIND);
    }
}

static unsigned sgprs_of_value(const wls_function *function, wls_entry_value value)
{
    const wls_descriptor *descriptor = &function->descriptor;
    if (value == WLS_ENTRY_PRELOADED_ARGUMENTS)
        return descriptor->preloads_arguments;
    if (!(descriptor->entry_values >> value & 1))
        return 0;
    if (value == WLS_ENTRY_SCRATCH_OFFSET)
        return !wls_target_in(&function->target, WLS_ARCHITECTED_SCRATCH);
    if (value == WLS_ENTRY_SCRATCH_BUFFER)
        return 4;
    return value <= WLS_ENTRY_FLAT_SCRATCH_INIT ? 2 : 1;
}

static void lay_out_sgprs(const wls_function *function, wls_entry_state *entry)
{
    unsigned next = 0, stated = function->descriptor.user_sgprs;
    for (wls_entry_value value = 0; value < WLS_ENTRY_VALUE_COUNT; value++) {
        if (value == WLS_ENTRY_WORKGROUP_X) {
            next = stated ? WLS_MIN(stated, MOST_ENTRY_SGPRS) : next;
            entry->user_sgprs = (uint8_t)next;
        }
        unsigned count = WLS_MIN(sgprs_of_value(function, value), MOST_ENTRY_SGPRS / 2);
        entry->sgprs[value] = (wls_entry_sgprs){(uint8_t)next, (uint8_t)count};
        next += count;
    }
    entry->set_sgprs = (uint8_t)next;
    entry->preload_offset = 4u * function->descriptor.preload_offset;
    entry->workgroup_ids_in_ttmps = wls_target_in(&function->target, WLS_GFX12);
    for (unsigned i = 0; i < 3 && entry->workgroup_ids_in_ttmps; i++)
        entry->sgprs[WLS_ENTRY_WORKGROUP_X + i].count = 0;
}

wls_entry_state wls_entry_state_of(const wls_function *function)
{
    wls_entry_state entry = {.is_known = function->descriptor.present,
                             .ids_are_packed = wls_target_in(&function->target, PACKED_IDS)};
    if (!entry.is_known) {
        const uint32_t *given = options_of(function)->workgroup_size;
        entry.workitem_ids = given[2] > 1 ? 3 : given[1] > 1 ? 2 : given[0] > 0;
        return entry;
    }
    entry.workitem_ids = (uint8_t)(WLS_MIN(function->descriptor.last_workitem_id, 2) + 1);
    lay_out_sgprs(function, &entry);
    find_allocation(function, &entry);
    return entry;
}

/* ---- The workgroup ---- */

static const wls_metadata_node *first_item(const wls_metadata_node *map, const char *key)
{
    const wls_metadata_node *list = wls_metadata_item(map, key);
    return list ? list->first : NULL;
}

static bool set_size(wls_workgroup *group, wls_size_origin origin, const uint32_t size[3])
{
    uint64_t workitems = 1;
    for (unsigned i = 0; i < 3; i++)
        workitems *= WLS_MIN(size[i], WLS_MOST_WORKITEMS + 1);
    if (workitems == 0 || workitems > WLS_MOST_WORKITEMS)
        return false;
    group->origin = origin;
    group->workitems = (uint32_t)workitems;
    memcpy(group->size, size, sizeof group->size);
    return true;
}

static void find_size(const wls_function *function, const wls_metadata_node *kernel,
                      wls_workgroup *group)
{
    uint32_t required[3] = {0};
    const wls_metadata_node *item = first_item(kernel, ".reqd_workgroup_size");
    for (unsigned i = 0; i < 3 && item; i++, item = item->next)
        required[i] = (uint32_t)WLS_MIN((uint64_t)item->number, UINT32_MAX);
    uint32_t most = wls_metadata_number(kernel, ".max_flat_workgroup_size");
    if (!set_size(group, WLS_SIZE_GIVEN, options_of(function)->workgroup_size) &&
        !set_size(group, WLS_SIZE_REQUIRED, required))
        set_size(group, WLS_SIZE_MAXIMUM, (uint32_t[]){WLS_MIN(most, WLS_MOST_WORKITEMS), 1, 1});
}

/* HIP's metadata says "OpenCL C" too, but only OpenCL's names the type of each argument. */
static bool is_from_opencl(const wls_metadata_node *kernel)
{
    return wls_text_starts_with(wls_metadata_text(kernel, ".language"), "OpenCL") &&
           wls_metadata_item(first_item(kernel, ".args"), ".type_name");
}

static wls_argument read_argument(const wls_metadata_node *item);

static bool takes_added_lds(const wls_metadata_node *kernel)
{
    for (const wls_metadata_node *item = first_item(kernel, ".args"); item; item = item->next) {
        wls_argument_kind kind = read_argument(item).kind;
        if (kind == WLS_ARGUMENT_LDS_POINTER || kind == WLS_ARGUMENT_ADDED_LDS)
            return true;
    }
    return false;
}

wls_workgroup wls_workgroup_of(const wls_function *function)
{
    const wls_launch_options *given = options_of(function);
    const wls_metadata_node *kernel = metadata_of(function);
    wls_workgroup group = {0};
    find_size(function, kernel, &group);
    bool opencl = is_from_opencl(kernel);
    group.maximum_is_default =
        group.origin == WLS_SIZE_MAXIMUM &&
        group.workitems == (opencl ? OPENCL_DEFAULT_MAXIMUM : WLS_MOST_WORKITEMS);
    uint32_t own = WLS_MAX(function->descriptor.lds_bytes,
                           wls_metadata_number(kernel, ".group_segment_fixed_size"));
    group.lds_bytes = (uint32_t)WLS_MIN((uint64_t)own + given->lds_bytes, UINT32_MAX);
    /* An OpenCL host adds LDS only through an argument. A function with no descriptor of its own
     * may be called from a kernel with any amount. */
    group.lds_is_known =
        (given->has_lds_bytes && !function->callable) || (opencl && !takes_added_lds(kernel));
    return group;
}

/* ---- Arguments ---- */

/* By the start of `.value_kind`; the first row that matches counts. */
static const struct {
    const char *prefix;
    wls_argument_kind kind;
} argument_kinds[] = {
    {"by_value", WLS_ARGUMENT_VALUE},
    {"global_buffer", WLS_ARGUMENT_POINTER},
    {"dynamic_shared_pointer", WLS_ARGUMENT_LDS_POINTER},
    {"hidden_group_size_", WLS_ARGUMENT_GROUP_SIZE},
    {"hidden_block_count_", WLS_ARGUMENT_GROUP_COUNT},
    {"hidden_remainder_", WLS_ARGUMENT_REMAINDER},
    {"hidden_global_offset_", WLS_ARGUMENT_GLOBAL_OFFSET},
    {"hidden_dynamic_lds_size", WLS_ARGUMENT_ADDED_LDS},
    {"hidden_", WLS_ARGUMENT_OTHER_HIDDEN},
    {"", WLS_ARGUMENT_HANDLE},
};

static wls_argument read_argument(const wls_metadata_node *item)
{
    wls_text kind = wls_metadata_text(item, ".value_kind");
    size_t row = 0;
    while (!wls_text_starts_with(kind, argument_kinds[row].prefix))
        row++;
    wls_argument argument = {.name = wls_metadata_text(item, ".name"),
                             .offset = wls_metadata_number(item, ".offset"),
                             .size = wls_metadata_number(item, ".size"),
                             .kind = argument_kinds[row].kind};
    if (argument.kind >= WLS_ARGUMENT_GROUP_SIZE && argument.name.size == 0)
        argument.name = kind;
    if (argument.kind >= WLS_ARGUMENT_GROUP_SIZE && argument.kind <= WLS_ARGUMENT_GLOBAL_OFFSET)
        argument.dimension = (uint8_t)WLS_MIN((uint8_t)(kind.data[kind.size - 1] - 'x'), 2);
    return argument;
}

static void set_value(wls_argument *argument, uint64_t value)
{
    argument->has_value = argument->size > 0 && argument->size <= 8;
    argument->value =
        argument->size < 8 ? value & ((UINT64_C(1) << 8 * argument->size) - 1) : value;
}

typedef WLS_LIST(wls_argument) argument_list;

/* An offset that starts no argument, or starts a structure, stands for 4 bytes. */
static void give_argument(wls_arena *arena, argument_list *list, const wls_given_argument *given)
{
    wls_argument part = {.name = wls_text_of(""), .offset = given->offset, .size = 4};
    bool found = !given->name;
    for (uint32_t i = 0; i < list->count; i++) {
        wls_argument *argument = &list->items[i];
        if (given->name ? !wls_text_is(argument->name, given->name)
                        : argument->offset != given->offset)
            continue;
        set_value(argument, given->value);
        if (argument->has_value)
            return;
        part.offset = argument->offset;
        found = true;
    }
    set_value(&part, given->value);
    if (found)
        WLS_PUSH(arena, list, part);
}

const wls_launch *wls_launch_of(const wls_function *function, wls_arena *arena)
{
    const wls_launch_options *given = options_of(function);
    wls_launch *launch = WLS_NEW(arena, wls_launch);
    launch->entry = wls_entry_state_of(function);
    launch->workgroup = wls_workgroup_of(function);
    argument_list list = {0};
    for (const wls_metadata_node *item = first_item(metadata_of(function), ".args"); item;
         item = item->next) {
        wls_argument argument = read_argument(item);
        if (argument.kind == WLS_ARGUMENT_GROUP_SIZE &&
            launch->workgroup.origin >= WLS_SIZE_REQUIRED)
            set_value(&argument, launch->workgroup.size[argument.dimension]);
        if (argument.kind == WLS_ARGUMENT_ADDED_LDS && given->has_lds_bytes)
            set_value(&argument, given->lds_bytes);
        WLS_PUSH(arena, &list, argument);
    }
    for (uint32_t i = 0; i < given->arguments.count; i++)
        give_argument(arena, &list, &given->arguments.items[i]);
    launch->arguments = list.items;
    launch->argument_count = list.count;
    return launch;
}

const wls_argument *wls_argument_at(const wls_launch *launch, uint64_t offset)
{
    const wls_argument *found = NULL;
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        const wls_argument *argument = &launch->arguments[i];
        if (offset - argument->offset < argument->size && (!found || argument->has_value))
            found = argument;
    }
    return found;
}

bool wls_argument_word(const wls_launch *launch, uint64_t offset, uint32_t *word)
{
    *word = 0;
    for (unsigned byte = 0; byte < 4; byte++) {
        const wls_argument *argument = wls_argument_at(launch, offset + byte);
        if (!argument || !argument->has_value)
            return false;
        *word |= (uint32_t)(argument->value >> 8 * (offset + byte - argument->offset) & 0xff)
                 << 8 * byte;
    }
    return true;
}

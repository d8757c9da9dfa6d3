#include "analysis/arguments.h"

#include "analysis/arithmetic.h"

static const wls_range not_zero = {1, {{1, UINT32_MAX}}, 0, 0};

const wls_launch *wls_launch_behind(wls_arguments *arguments)
{
    if (!arguments->launch)
        arguments->launch = wls_launch_of(arguments->function, arguments->terms->arena);
    return arguments->launch;
}

static wls_term *word_at(wls_arguments *arguments, wls_argument_source source, uint32_t offset)
{
    const wls_launch_options *given = arguments->function->launch_options;
    uint32_t word;
    if (source == WLS_KERNEL_ARGUMENTS && given && given->arguments.count &&
        wls_argument_word(wls_launch_behind(arguments), offset, &word))
        return wls_constant_term(arguments->terms, word);
    return wls_make_term(arguments->terms,
                         (wls_term_form){.kind = WLS_TERM_ARGUMENT, .low = offset, .high = source});
}

static wls_term *short_at(wls_arguments *arguments, wls_argument_source source, uint32_t offset)
{
    return wls_field_term(arguments->terms, word_at(arguments, source, offset & ~3u),
                          offset % 4 * 8, 16, false);
}

wls_term *wls_entry_term(wls_arguments *arguments, unsigned number)
{
    const wls_function *function = arguments->function;
    wls_entry_sgprs preloaded = arguments->entry.sgprs[WLS_ENTRY_PRELOADED_ARGUMENTS];
    if (number - preloaded.first < preloaded.count)
        return word_at(arguments, WLS_KERNEL_ARGUMENTS,
                       arguments->entry.preload_offset + 4 * (number - preloaded.first));
    wls_term_form form = {.kind = WLS_TERM_ENTRY, .low = number};
    if (number - WLS_EXEC_LO >= function->target.wave_size / 32u)
        return wls_register_term(arguments->terms, form, 0, NULL);
    /* A kernel's wave is launched with at least one lane running. */
    form.low = WLS_EXEC_LO;
    form.is_wide = function->target.wave_size == 64;
    wls_term *exec =
        wls_register_term(arguments->terms, form, 0, function->callable ? NULL : &not_zero);
    return form.is_wide ? wls_half_term(arguments->terms, exec, number - WLS_EXEC_LO) : exec;
}

/* The low word of an address: a pointer, a constant, and perhaps one more part. */
typedef struct address {
    bool has_pointer, is_lost;
    wls_argument_source source;
    uint32_t offset;
    wls_term *rest;
} address;

static bool is_pointer(const wls_arguments *arguments, const wls_term *term, wls_entry_value which)
{
    wls_entry_sgprs sgprs = arguments->entry.sgprs[which];
    return term->form.kind == WLS_TERM_ENTRY && sgprs.count && term->form.low == sgprs.first;
}

static void add_part(const wls_arguments *arguments, address *sum, wls_term *term, unsigned depth)
{
    bool is_packet = is_pointer(arguments, term, WLS_ENTRY_DISPATCH_POINTER);
    if (wls_is_constant_term(term)) {
        sum->offset += term->form.low;
    } else if (term->form.kind == WLS_TERM_ADD && depth) {
        add_part(arguments, sum, term->form.operands[0], depth - 1);
        add_part(arguments, sum, term->form.operands[1], depth - 1);
    } else if (!sum->has_pointer &&
               (is_packet || is_pointer(arguments, term, WLS_ENTRY_KERNARG_POINTER))) {
        sum->has_pointer = true;
        sum->source = is_packet ? WLS_DISPATCH_PACKET : WLS_KERNEL_ARGUMENTS;
    } else {
        sum->is_lost |= sum->rest != NULL;
        sum->rest = term;
    }
}

static void add_operand(const wls_arguments *arguments, const wls_register_reader *reader,
                        address *sum, const wls_operand *operand)
{
    if (!operand || (operand->kind == WLS_OPERAND_SPECIAL && operand->value == WLS_SPECIAL_NULL))
        return;
    if (operand->kind == WLS_OPERAND_CONSTANT)
        sum->offset += (uint32_t)operand->value;
    else if (operand->kind == WLS_OPERAND_REGISTERS)
        add_part(arguments, sum, reader->read(reader->context, operand->registers.first, false), 3);
    else
        sum->is_lost = true;
}

static bool loads_unsigned_short(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_S_LOAD_U16:
    case WLS_OP_GLOBAL_LOAD_USHORT:
    case WLS_OP_GLOBAL_LOAD_U16:
    case WLS_OP_FLAT_LOAD_USHORT:
        return true;
    default:
        return false;
    }
}

/* The last group of a grid may be smaller, so compilers load this group's size from one of two
 * hidden arguments. NULL for any other choice. */
static wls_term *chosen_group_size(wls_arguments *arguments, const address *sum)
{
    wls_term *const *choices = sum->rest->form.operands;
    if (sum->source != WLS_KERNEL_ARGUMENTS || !wls_has_constant(sum->rest, WLS_TERM_SELECT) ||
        !wls_is_constant_term(choices[0]))
        return NULL;
    const wls_launch *launch = wls_launch_behind(arguments);
    uint32_t a = sum->offset + choices[0]->form.low, b = sum->offset + choices[1]->form.low;
    const wls_argument *size = wls_argument_at(launch, WLS_MIN(a, b));
    const wls_argument *remainder = wls_argument_at(launch, WLS_MAX(a, b));
    if (!size || !remainder || size->kind != WLS_ARGUMENT_GROUP_SIZE ||
        remainder->kind != WLS_ARGUMENT_REMAINDER || size->dimension != remainder->dimension)
        return NULL;
    return short_at(arguments, WLS_DISPATCH_PACKET,
                    WLS_DISPATCH_SIZE_OFFSET + 2u * size->dimension);
}

wls_term *wls_loaded_argument(wls_arguments *arguments, const wls_register_reader *reader,
                              const wls_operation *operation, unsigned number)
{
    const wls_operand *result = wls_find_operand(operation, WLS_ROLE_DST);
    const wls_operand *base = wls_find_operand(operation, WLS_ROLE_BASE);
    bool is_short = loads_unsigned_short(operation);
    bool is_words = (operation->encoding == WLS_SMEM || operation->encoding == WLS_GLOBAL) &&
                    operation->access_bytes >= 4 && base && base->kind == WLS_OPERAND_REGISTERS &&
                    base->registers.count == 2;
    if (!arguments->entry.is_known || !result || !(is_short || is_words) ||
        (operation->traits & (WLS_LOADS | WLS_STORES)) != WLS_LOADS ||
        (operation->modifiers & (WLS_MOD_UNKNOWN_OFFSET | WLS_MOD_SCALE_OFFSET)))
        return NULL;
    address sum = {.offset = (uint32_t)operation->offset};
    add_operand(arguments, reader, &sum, base);
    if (!sum.has_pointer && !is_short)
        return NULL;
    add_operand(arguments, reader, &sum,
                wls_find_operand(operation, operation->encoding == WLS_SMEM ? WLS_ROLE_OFFSET
                                                                            : WLS_ROLE_ADDRESS));
    if (!sum.has_pointer || sum.is_lost || sum.offset % (is_short ? 2 : 4))
        return NULL;
    if (sum.rest)
        return is_short ? chosen_group_size(arguments, &sum) : NULL;
    return is_short ? short_at(arguments, sum.source, sum.offset)
                    : word_at(arguments, sum.source,
                              sum.offset + 4 * (number - result->registers.first));
}

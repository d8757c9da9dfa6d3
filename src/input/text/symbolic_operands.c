#include "input/text/symbolic_operands.h"

#include "input/bytes.h"
#include "input/llvm/llvm.h"
#include "input/text/assembly_lexer.h"

#include <ctype.h>

typedef enum symbol_use {
    AS_NUMBER,
    AS_REGISTER,
} symbol_use;

/* Our parser reads registers in either case, as other tools print them; the assembler does not. */
static bool is_like_register(wls_arena *arena, const wls_target *target, wls_text name)
{
    const size_t longest = strlen("src_pops_exiting_wave_id");
    bool has_capital = false;
    for (size_t i = 0; name.size <= longest && i < name.size; i++)
        has_capital |= isupper((uint8_t)name.data[i]) != 0;
    if (!has_capital || !isalpha((uint8_t)name.data[0]))
        return false;
    const wls_operation *operation;
    wls_text use = wls_text_of(wls_format(arena, "s_mov_b32 s0, %.*s", WLS_SHOW(name)));
    return wls_parse_operation(arena, target, use, &operation, NULL) != WLS_OK ||
           operation->operands[1].kind != WLS_OPERAND_SYMBOL;
}

/* A compiler sets a dozen symbols such as `kernel.num_vgpr` for each function, and no instruction
 * uses them. */
static bool stands_for_number(const wls_assembly *assembly, const wls_symbol *symbol)
{
    static const char *const resources[] = {".num", ".max_num", ".private_seg", ".uses_", ".has_"};
    const char *dot = memrchr(symbol->name.data, '.', symbol->name.size);
    for (size_t i = 0; dot && assembly->names_code_object && i < WLS_COUNT_OF(resources); i++)
        if (wls_text_starts_with(wls_text_between(dot, symbol->name.data + symbol->name.size),
                                 resources[i]))
            return false;
    return symbol->is_assigned && !symbol->is_function;
}

/* The assembler defines these itself. */
static void add_chip_numbers(const wls_assembly *assembly, wls_map *uses)
{
    static const char *const names[] = {".amdgcn.gfx_generation_number",
                                        ".amdgcn.gfx_generation_minor",
                                        ".amdgcn.gfx_generation_stepping"};
    if (!wls_text_contains(assembly->source.text, ".amdgcn.gfx_generation_"))
        return;
    for (size_t i = 0; i < WLS_COUNT_OF(names); i++)
        *wls_map_at(assembly->arena, uses, wls_text_of(names[i])) = AS_NUMBER;
}

static void gather_names(const wls_assembly *assembly, const wls_input_options *options,
                         const wls_target *target, wls_map *uses)
{
    wls_arena *arena = assembly->arena;
    for (uint32_t i = 0; i < assembly->symbols.count; i++) {
        const wls_symbol *symbol = &assembly->symbols.items[i];
        if (is_like_register(arena, target, symbol->name))
            *wls_map_at(arena, uses, symbol->name) = AS_REGISTER;
        else if (stands_for_number(assembly, symbol))
            *wls_map_at(arena, uses, symbol->name) = AS_NUMBER;
    }
    for (uint32_t i = 0; i < options->symbols.count; i++) {
        wls_text name = {options->symbols.items[i], strcspn(options->symbols.items[i], "=")};
        *wls_map_at(arena, uses, name) =
            is_like_register(arena, target, name) ? AS_REGISTER : AS_NUMBER;
    }
}

static uint32_t find_use(const wls_assembly *assembly, const wls_map *uses, symbol_use wanted)
{
    for (uint32_t i = 0; uses->count && i < assembly->statements.count; i++) {
        wls_text rest = {assembly->statements.items[i].text, assembly->statements.items[i].size};
        for (wls_take_symbol(&rest); rest.size;)
            if (wls_map_get(uses, wls_next_symbol(&rest)) == wanted &&
                !wls_text_starts_with(rest, "@"))
                return i;
    }
    return WLS_NONE;
}

uint32_t wls_find_symbolic_statement(const wls_assembly *assembly, const wls_input_options *options,
                                     const wls_target *target)
{
    wls_map uses = {0};
    gather_names(assembly, options, target, &uses);
    add_chip_numbers(assembly, &uses);
    uint32_t statement = find_use(assembly, &uses, AS_REGISTER);
    if (statement != WLS_NONE)
        return statement;
    /* With no assembler at hand, a number can be left unknown: that is less exact, but safe. */
    statement = find_use(assembly, &uses, AS_NUMBER);
    bool can_assemble =
        statement != WLS_NONE && wls_find_llvm(assembly->arena, WLS_LLVM_ASSEMBLER).count;
    return can_assemble ? statement : WLS_NONE;
}

wls_text wls_quote_demangled_operand(wls_arena *arena, wls_text statement)
{
    const char *end = statement.data + statement.size;
    const char *modifier = memchr(statement.data, '@', statement.size);
    const char *bracket =
        modifier ? memchr(statement.data, '(', (size_t)(modifier - statement.data)) : NULL;
    if (!bracket)
        return (wls_text){0};
    const char *angle = memchr(statement.data, '<', (size_t)(bracket - statement.data));
    const char *comma =
        memrchr(statement.data, ',', (size_t)((angle ? angle : bracket) - statement.data));
    if (!comma)
        return (wls_text){0};
    return wls_text_of(wls_format(arena, "%.*s, \"%.*s\"%.*s",
                                  WLS_SHOW(wls_text_between(statement.data, comma)),
                                  WLS_SHOW(wls_text_trim(wls_text_between(comma + 1, modifier))),
                                  WLS_SHOW(wls_text_between(modifier, end))));
}

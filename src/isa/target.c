#include "isa/target.h"

#include "base/suggest.h"
#include "isa/table.h"

#include <ctype.h>

/* From the processor table and the EF_AMDGPU_MACH values in LLVM's AMDGPUUsage. LLVM 21 dropped
 * gfx940 and gfx941, which have gfx942's instructions. Those that came after LLVM 22 are read as
 * the chip whose features they have or extend (GCNProcessors.td; pull requests 180185, 183381,
 * 204816 and 218543). */
static const wls_processor processors[] = {
    {"gfx801", "gfx801", WLS_GFX803, 0x28, true, false, WLS_ISA_GFX803},
    {"gfx802", "gfx802", WLS_GFX803, 0x29, false, false, WLS_ISA_GFX803},
    {"gfx803", "gfx803", WLS_GFX803, 0x2a, false, false, WLS_ISA_GFX803},
    {"gfx805", "gfx805", WLS_GFX803, 0x3c, false, false, WLS_ISA_GFX803},
    {"gfx810", "gfx810", WLS_GFX803, 0x2b, true, false, WLS_ISA_GFX810},
    {"gfx900", "gfx900", WLS_GFX900, 0x2c, true, false, WLS_ISA_GFX900},
    {"gfx902", "gfx902", WLS_GFX900, 0x2d, true, false, WLS_ISA_GFX900},
    {"gfx904", "gfx904", WLS_GFX900, 0x2e, true, false, WLS_ISA_GFX904},
    {"gfx906", "gfx906", WLS_GFX906, 0x2f, true, true, WLS_ISA_GFX906},
    {"gfx908", "gfx908", WLS_GFX908, 0x30, true, true, WLS_ISA_GFX908},
    {"gfx909", "gfx909", WLS_GFX900, 0x31, true, false, WLS_ISA_GFX900},
    {"gfx90a", "gfx90a", WLS_GFX90A, 0x3f, true, true, WLS_ISA_GFX90A},
    {"gfx90c", "gfx90c", WLS_GFX900, 0x32, true, false, WLS_ISA_GFX900},
    {"gfx940", "gfx942", WLS_GFX942, 0x40, true, true, WLS_ISA_GFX942},
    {"gfx941", "gfx942", WLS_GFX942, 0x4b, true, true, WLS_ISA_GFX942},
    {"gfx942", "gfx942", WLS_GFX942, 0x4c, true, true, WLS_ISA_GFX942},
    {"gfx950", "gfx950", WLS_GFX950, 0x4f, true, true, WLS_ISA_GFX950},
    {"gfx1010", "gfx1010", WLS_GFX1010, 0x33, true, false, WLS_ISA_GFX1010},
    {"gfx1011", "gfx1011", WLS_GFX1010, 0x34, true, false, WLS_ISA_GFX1011},
    {"gfx1012", "gfx1012", WLS_GFX1010, 0x35, true, false, WLS_ISA_GFX1011},
    {"gfx1013", "gfx1013", WLS_GFX1010, 0x42, true, false, WLS_ISA_GFX1013},
    {"gfx1030", "gfx1030", WLS_GFX1030, 0x36, false, false, WLS_ISA_GFX1030},
    {"gfx1031", "gfx1031", WLS_GFX1030, 0x37, false, false, WLS_ISA_GFX1030},
    {"gfx1032", "gfx1032", WLS_GFX1030, 0x38, false, false, WLS_ISA_GFX1030},
    {"gfx1033", "gfx1033", WLS_GFX1030, 0x39, false, false, WLS_ISA_GFX1030},
    {"gfx1034", "gfx1034", WLS_GFX1030, 0x3e, false, false, WLS_ISA_GFX1030},
    {"gfx1035", "gfx1035", WLS_GFX1030, 0x3d, false, false, WLS_ISA_GFX1030},
    {"gfx1036", "gfx1036", WLS_GFX1030, 0x45, false, false, WLS_ISA_GFX1030},
    {"gfx1100", "gfx1100", WLS_GFX1100, 0x41, false, false, WLS_ISA_GFX1100},
    {"gfx1101", "gfx1101", WLS_GFX1100, 0x46, false, false, WLS_ISA_GFX1100},
    {"gfx1102", "gfx1102", WLS_GFX1100, 0x47, false, false, WLS_ISA_GFX1100},
    {"gfx1103", "gfx1103", WLS_GFX1100, 0x44, false, false, WLS_ISA_GFX1100},
    {"gfx1150", "gfx1150", WLS_GFX1150, 0x43, false, false, WLS_ISA_GFX1150},
    {"gfx1151", "gfx1151", WLS_GFX1150, 0x4a, false, false, WLS_ISA_GFX1150},
    {"gfx1152", "gfx1152", WLS_GFX1150, 0x55, false, false, WLS_ISA_GFX1150},
    {"gfx1153", "gfx1153", WLS_GFX1150, 0x58, false, false, WLS_ISA_GFX1150},
    {"gfx1154", "gfx1153", WLS_GFX1150, 0x57, false, false, WLS_ISA_GFX1150},
    {"gfx1170", "gfx1153", WLS_GFX1150, 0x5d, false, false, WLS_ISA_GFX1170},
    {"gfx1171", "gfx1153", WLS_GFX1150, 0x5e, false, false, WLS_ISA_GFX1170},
    {"gfx1172", "gfx1153", WLS_GFX1150, 0x5c, false, false, WLS_ISA_GFX1170},
    {"gfx1200", "gfx1200", WLS_GFX1200, 0x48, false, false, WLS_ISA_GFX1200},
    {"gfx1201", "gfx1201", WLS_GFX1200, 0x4e, false, false, WLS_ISA_GFX1200},
    {"gfx1250", "gfx1250", WLS_GFX1250, 0x49, true, true, WLS_ISA_GFX1250},
    {"gfx1250-strict", "gfx1250", WLS_GFX1250, 0xeb, true, true, WLS_ISA_GFX1250},
    {"gfx1251", "gfx1251", WLS_GFX1250, 0x5a, true, true, WLS_ISA_GFX1251},
    {"gfx9-generic", "gfx9-generic", WLS_GFX900 | WLS_GFX906, 0x51, true, false,
     WLS_ISA_GFX9_GENERIC},
    {"gfx9-4-generic", "gfx9-4-generic", WLS_GFX942 | WLS_GFX950, 0x5f, true, true,
     WLS_ISA_GFX9_4_GENERIC},
    {"gfx10-1-generic", "gfx10-1-generic", WLS_GFX1010, 0x52, true, false, WLS_ISA_GFX1010},
    {"gfx10-3-generic", "gfx10-3-generic", WLS_GFX1030, 0x53, false, false, WLS_ISA_GFX1030},
    {"gfx11-generic", "gfx11-generic", WLS_GFX11, 0x54, false, false, WLS_ISA_GFX1100},
    {"gfx11-7-generic", "gfx1153", WLS_GFX1150, 0x62, false, false, WLS_ISA_GFX1170},
    {"gfx12-generic", "gfx12-generic", WLS_GFX1200, 0x59, false, false, WLS_ISA_GFX1200},
    {"gfx12-5-generic", "gfx1250", WLS_GFX1250, 0x5b, true, true, WLS_ISA_GFX1250},
};

/* A generation with encodings of its own, which the LLVM behind our opcode table does not have. */
static const struct {
    const char *name;
    uint32_t elf_machine;
} later_processors[] = {{"gfx1310", 0x50}, {"gfx13-generic", 0x63}};

/* The names that LLVM also takes for gfx8 chips (AMDGPUUsage). */
static const struct {
    const char *name, *processor;
} code_names[] = {
    {"carrizo", "gfx801"},   {"iceland", "gfx802"},   {"tonga", "gfx802"},    {"fiji", "gfx803"},
    {"polaris10", "gfx803"}, {"polaris11", "gfx803"}, {"tongapro", "gfx805"}, {"stoney", "gfx810"},
};

static const wls_families wave64_families = WLS_ALL_FAMILIES & ~WLS_GFX1250;
static const char supported[] = "supported are gfx803 to gfx950, gfx10, gfx11 and gfx12";

const wls_processor *wls_processor_at(size_t index)
{
    return index < WLS_COUNT_OF(processors) ? &processors[index] : NULL;
}

bool wls_runs_generic_code(const wls_processor *chip, const wls_processor *generic)
{
    /* gfx1170 shares a family with gfx1150, but not its matrix instructions. */
    return strstr(generic->name, "-generic") && (chip->families & generic->families) &&
           (chip->isa == WLS_ISA_GFX1170) == (generic->isa == WLS_ISA_GFX1170);
}

static wls_status fail_on_later_chip(wls_text name, wls_error *error)
{
    return wls_fail(error, WLS_ERR_UNSUPPORTED,
                    "unsupported target `%.*s`, which is newer than this release of waitless; %s",
                    WLS_SHOW(name), supported);
}

/* Whether the name may well be a real chip's, of which the nearest that we know would be the wrong
 * one: it is "gfx" and three or four digits, and not that nearest name with its digits swapped. */
static bool may_be_another_chip(wls_text name, const char *nearest)
{
    size_t size = strlen("gfx");
    bool is_swapped = name.size == strlen(nearest);
    for (; size < name.size && isxdigit((uint8_t)name.data[size]); size++)
        is_swapped = is_swapped && strchr(nearest, name.data[size]) &&
                     memchr(name.data, nearest[size], name.size);
    return wls_text_starts_with(name, "gfx") && size == name.size && (size == 6 || size == 7) &&
           !is_swapped;
}

static wls_target plain_target(const wls_processor *processor)
{
    return (wls_target){
        .processor = processor,
        .xnack = processor->has_xnack ? WLS_UNSPECIFIED : WLS_OFF,
        .wave_size = processor->families & WLS_GCN ? 64 : 32,
    };
}

static wls_status find_processor(wls_text name, wls_target *target, wls_error *error)
{
    for (size_t i = 0; i < WLS_COUNT_OF(code_names); i++)
        if (wls_text_is_ignoring_case(name, code_names[i].name))
            name = wls_text_of(code_names[i].processor);
    for (size_t i = 0; i < WLS_COUNT_OF(processors); i++) {
        if (wls_text_is_ignoring_case(name, processors[i].name)) {
            *target = plain_target(&processors[i]);
            return WLS_OK;
        }
    }
    for (size_t i = 0; i < WLS_COUNT_OF(later_processors); i++)
        if (wls_text_is_ignoring_case(name, later_processors[i].name))
            return fail_on_later_chip(name, error);
    wls_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < WLS_COUNT_OF(processors); i++)
        wls_offer_name(&suggestion, processors[i].name);
    if (suggestion.best && !may_be_another_chip(name, suggestion.best))
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "unsupported target `%.*s` (did you mean `%s`?); %s", WLS_SHOW(name),
                        suggestion.best, supported);
    return wls_fail(error, WLS_ERR_UNSUPPORTED, "unsupported target `%.*s`; %s", WLS_SHOW(name),
                    supported);
}

/* Takes the text before the next of `separators`, and that separator. */
static wls_text take_part(wls_text *rest, const char *separators)
{
    size_t size = 0;
    while (size < rest->size && !strchr(separators, rest->data[size]))
        size++;
    wls_text part = {rest->data, size};
    *rest = wls_text_after(*rest, WLS_MIN(size + 1, rest->size));
    return part;
}

/* Clang's rules (TargetID.cpp): a chip takes only the settings that it has, and each once. `seen`
 * has a bit for each. */
static wls_status set_feature(wls_target *target, wls_text name, wls_setting setting,
                              unsigned *seen, wls_error *error)
{
    bool is_xnack = wls_text_is_ignoring_case(name, "xnack");
    /* Compilers that wrote `sram-ecc` wrote it for chips that lack it too. */
    bool is_old_name = wls_text_is(name, "sram-ecc");
    if (!is_xnack && !is_old_name && !wls_text_is_ignoring_case(name, "sramecc"))
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "unknown target feature `%.*s`; known are xnack and sramecc",
                        WLS_SHOW(name));
    const wls_processor *processor = target->processor;
    if (*seen >> is_xnack & 1)
        return wls_fail(error, WLS_ERR_UNSUPPORTED, "the target sets %.*s twice", WLS_SHOW(name));
    *seen |= 1u << is_xnack;
    if (wls_has_settings(processor) && (is_xnack ? processor->has_xnack : processor->has_sramecc))
        *(is_xnack ? &target->xnack : &target->sramecc) = setting;
    else if (!is_old_name)
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "%s has no %.*s setting, and clang rejects a target that gives one; leave "
                        "it out",
                        processor->name, WLS_SHOW(name));
    return WLS_OK;
}

static wls_text without_triple(wls_text text)
{
    const char *name = wls_text_find(text, "-gfx");
    if (!name)
        name = wls_text_find(text, "--") ? memrchr(text.data, '-', text.size) : NULL;
    return name ? wls_text_between(name + 1, text.data + text.size) : text;
}

wls_status wls_parse_target(wls_text text, wls_target *target, wls_error *error)
{
    wls_text rest = without_triple(wls_text_trim(text));
    /* Before code object version 4, features were written `gfx906+xnack+sram-ecc`. */
    bool is_old_style = !memchr(rest.data, ':', rest.size);
    const char *separator = is_old_style ? "+" : ":";
    wls_target parsed;
    WLS_TRY(find_processor(take_part(&rest, separator), &parsed, error));
    for (unsigned seen = 0; rest.size > 0;) {
        wls_text feature = take_part(&rest, separator);
        bool is_off = !is_old_style && feature.size > 0 && feature.data[feature.size - 1] == '-';
        if (!is_old_style && !is_off &&
            (feature.size == 0 || feature.data[feature.size - 1] != '+'))
            return wls_fail(error, WLS_ERR_UNSUPPORTED, "target feature `%.*s` needs a + or a -",
                            WLS_SHOW(feature));
        feature.size -= !is_old_style;
        WLS_TRY(set_feature(&parsed, feature, is_off ? WLS_OFF : WLS_ON, &seen, error));
    }
    *target = parsed;
    return WLS_OK;
}

wls_status wls_target_from_elf(uint32_t elf_machine, wls_target *target, wls_error *error)
{
    for (size_t i = 0; i < WLS_COUNT_OF(processors); i++) {
        if (processors[i].elf_machine == elf_machine) {
            *target = plain_target(&processors[i]);
            return WLS_OK;
        }
    }
    for (size_t i = 0; i < WLS_COUNT_OF(later_processors); i++)
        if (later_processors[i].elf_machine == elf_machine)
            return fail_on_later_chip(wls_text_of(later_processors[i].name), error);
    return wls_fail(error, WLS_ERR_UNSUPPORTED, "unsupported target (ELF machine %#x); %s",
                    elf_machine, supported);
}

wls_status wls_set_wave_size(wls_target *target, unsigned wave_size, wls_error *error)
{
    wls_families able = wave_size == 32 ? WLS_RDNA : wave_size == 64 ? wave64_families : 0;
    if (!wls_target_in(target, able))
        return wls_fail(error, WLS_ERR_USAGE, "%s cannot run waves of %u lanes",
                        target->processor->name, wave_size);
    target->wave_size = (uint8_t)wave_size;
    return WLS_OK;
}

const char *wls_target_name(wls_arena *arena, const wls_target *target)
{
    static const char *const sramecc[] = {"", ":sramecc-", ":sramecc+"};
    static const char *const xnack[] = {"", ":xnack-", ":xnack+"};
    return wls_format(arena, "%s%s%s", target->processor->name, sramecc[target->sramecc],
                      target->processor->has_xnack ? xnack[target->xnack] : "");
}

const char *wls_families_name(wls_arena *arena, wls_families families)
{
    static const struct {
        wls_families families;
        const char *name;
    } groups[] = {
        {WLS_GFX803, "gfx803"},   {WLS_GFX9, "gfx9"},       {WLS_GFX900, "gfx900"},
        {WLS_GFX906, "gfx906"},   {WLS_GFX908, "gfx908"},   {WLS_GFX90A, "gfx90a"},
        {WLS_GFX942, "gfx942"},   {WLS_GFX950, "gfx950"},   {WLS_GFX10, "gfx10"},
        {WLS_GFX1010, "gfx1010"}, {WLS_GFX1030, "gfx1030"}, {WLS_GFX11, "gfx11"},
        {WLS_GFX1100, "gfx1100"}, {WLS_GFX1150, "gfx1150"}, {WLS_GFX12, "gfx12"},
        {WLS_GFX1200, "gfx1200"}, {WLS_GFX1250, "gfx1250"},
    };
    wls_builder builder = {.arena = arena};
    for (size_t i = 0; i < WLS_COUNT_OF(groups); i++) {
        if ((families & groups[i].families) == groups[i].families) {
            wls_appendf(&builder, "%s%s", builder.size ? ", " : "", groups[i].name);
            families &= ~groups[i].families;
        }
    }
    return wls_built(&builder);
}

/* The chips that we know, and the settings of one piece of code for one of them. */
#ifndef WLS_ISA_TARGET_H
#define WLS_ISA_TARGET_H

#include "base/text.h"

/* A family is a group of chips with the same counters and hazards, named after one member.
 * Each is one bit, so that a table row can name the set of families that it holds for. */
typedef uint32_t wls_families;
enum {
    WLS_GFX803 = 1 << 0,
    WLS_GFX900 = 1 << 1,
    WLS_GFX906 = 1 << 2,
    WLS_GFX908 = 1 << 3,
    WLS_GFX90A = 1 << 4,
    WLS_GFX942 = 1 << 5,
    WLS_GFX950 = 1 << 6,
    WLS_GFX1010 = 1 << 7,
    WLS_GFX1030 = 1 << 8,
    WLS_GFX1100 = 1 << 9,
    WLS_GFX1150 = 1 << 10,
    WLS_GFX1200 = 1 << 11,
    WLS_GFX1250 = 1 << 12,
    WLS_FAMILY_COUNT = 13,

    WLS_GFX9 = WLS_GFX900 | WLS_GFX906 | WLS_GFX908 | WLS_GFX90A | WLS_GFX942 | WLS_GFX950,
    WLS_GFX10 = WLS_GFX1010 | WLS_GFX1030,
    WLS_GFX11 = WLS_GFX1100 | WLS_GFX1150,
    WLS_GFX12 = WLS_GFX1200 | WLS_GFX1250,
    WLS_GCN = WLS_GFX803 | WLS_GFX9,              /* wave64 only; CDNA included */
    WLS_RDNA = WLS_GFX10 | WLS_GFX11 | WLS_GFX12, /* wave32 unless told otherwise */
    WLS_ALL_FAMILIES = WLS_GCN | WLS_RDNA,
};

typedef struct wls_processor {
    const char *name;      /* "gfx1101", "gfx11-generic", "gfx941" */
    const char *llvm_name; /* what to ask LLVM for: "gfx942" for "gfx941" */
    /* One bit for a chip. A generic name has the bit of every family that must run its code, so
     * that it gets the rules of them all. */
    wls_families families;
    uint32_t elf_machine; /* EF_AMDGPU_MACH in the ELF header's flags */
    bool has_xnack;       /* can replay memory instructions after a page fault */
    bool has_sramecc;
    uint8_t isa; /* its column in the opcode table */
} wls_processor;

typedef enum wls_setting {
    WLS_UNSPECIFIED,
    WLS_OFF,
    WLS_ON,
} wls_setting;

typedef struct wls_target {
    const wls_processor *processor;
    wls_setting xnack; /* WLS_OFF where the chip has none */
    wls_setting sramecc;
    uint8_t wave_size; /* 32 or 64 */
} wls_target;

/* Whether a table row for `families` holds for this target. */
static inline bool wls_target_in(const wls_target *target, wls_families families)
{
    return (target->processor->families & families) != 0;
}

/* Whether a target may say that xnack and sramecc are on or off. gfx1250 always has both. */
static inline bool wls_has_settings(const wls_processor *processor)
{
    return !(processor->families & WLS_GFX1250);
}

/* Whether `generic` is a generic name whose code runs on `chip`. */
bool wls_runs_generic_code(const wls_processor *chip, const wls_processor *generic);

/* Reads "gfx942", "gfx90a:sramecc+:xnack-", or the same after a triple such as
 * "amdgcn-amd-amdhsa--". Sets the chip's usual wave size. An unknown or unsupported name, or
 * a setting that clang would reject, is WLS_ERR_UNSUPPORTED. */
wls_status wls_parse_target(wls_text text, wls_target *target, wls_error *error);
/* Fails if the chip cannot run waves of that size. */
wls_status wls_set_wave_size(wls_target *target, unsigned wave_size, wls_error *error);
/* "gfx90a:xnack-" */
const char *wls_target_name(wls_arena *arena, const wls_target *target);
/* "gfx908, gfx90a", "gfx9, gfx10": for documentation. */
const char *wls_families_name(wls_arena *arena, wls_families families);
/* The supported processors in order, then NULL. */
const wls_processor *wls_processor_at(size_t index);
/* As wls_parse_target, from EF_AMDGPU_MACH. */
wls_status wls_target_from_elf(uint32_t elf_machine, wls_target *target, wls_error *error);

#endif

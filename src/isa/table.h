/* The generated opcode table, as the parser sees it. Nothing outside this folder needs it.
 *
 * A mnemonic has one or more forms, and each form a slot for every printed operand. Rows hold
 * indices instead of pointers, so the table needs no relocation and no work at start-up. */
#ifndef WLS_ISA_TABLE_H
#define WLS_ISA_TABLE_H

#include "isa/operation.h"

/* Chips with the same instructions share an instruction set. The generator reads this list, and
 * asks LLVM about the chip that each entry names, unless tools/opcodes/later.py describes it. A
 * wave64 twin follows its wave32 entry. */
typedef enum wls_isa {
    WLS_ISA_GFX803,
    WLS_ISA_GFX810,
    WLS_ISA_GFX900,
    WLS_ISA_GFX904,
    WLS_ISA_GFX906,
    WLS_ISA_GFX908,
    WLS_ISA_GFX90A,
    WLS_ISA_GFX942,
    WLS_ISA_GFX950,
    WLS_ISA_GFX9_GENERIC,
    WLS_ISA_GFX9_4_GENERIC,
    WLS_ISA_GFX1010,
    WLS_ISA_GFX1010_WAVE64,
    WLS_ISA_GFX1011,
    WLS_ISA_GFX1011_WAVE64,
    WLS_ISA_GFX1013,
    WLS_ISA_GFX1013_WAVE64,
    WLS_ISA_GFX1030,
    WLS_ISA_GFX1030_WAVE64,
    WLS_ISA_GFX1100,
    WLS_ISA_GFX1100_WAVE64,
    WLS_ISA_GFX1150,
    WLS_ISA_GFX1150_WAVE64,
    WLS_ISA_GFX1200,
    WLS_ISA_GFX1200_WAVE64,
    WLS_ISA_GFX1250,
    WLS_ISA_GFX1251,
    WLS_ISA_GFX1170,
    WLS_ISA_GFX1170_WAVE64,
} wls_isa;

/* Bit N is wls_isa N. */
typedef uint32_t wls_isas;

static inline wls_isas wls_target_isa(const wls_target *target)
{
    bool is_twin = target->wave_size == 64 && wls_target_in(target, WLS_RDNA);
    return 1u << (target->processor->isa + is_twin);
}

/* What may stand in a slot. */
enum {
    WLS_TAKES_SGPR = 1 << 0,
    WLS_TAKES_VGPR = 1 << 1,
    WLS_TAKES_AGPR = 1 << 2,
    WLS_TAKES_CONSTANT = 1 << 3, /* or a symbol */
    WLS_TAKES_OFF = 1 << 4,
    WLS_TAKES_VCC = 1 << 5,
    WLS_TAKES_HALF = 1 << 6,       /* v0.l, v0.h */
    WLS_TAKES_LIST = 1 << 7,       /* [v4, v9, v2] */
    WLS_TAKES_NAME = 1 << 8,       /* attr0.x, p10, mrt0 */
    WLS_TAKES_NOTHING = 1 << 9,    /* it may be left out */
    WLS_TAKES_LOW_VGPRS = 1 << 10, /* no VGPR past v127 */
    WLS_TAKES_LITERAL = 1 << 11,   /* a constant that is not inline makes the instruction longer */
};

typedef struct wls_slot {
    uint32_t widths; /* bit N: N + 1 registers */
    uint16_t takes;
    uint16_t use;
    uint8_t role;
} wls_slot;

/* Modifiers that choose between the forms of a mnemonic, or change its operands. */
enum {
    WLS_WITH_DPP = 1 << 0,
    WLS_WITH_SDWA = 1 << 1,
    WLS_WITH_LDS = 1 << 2,
    WLS_WITH_TFE = 1 << 3,
    WLS_WITH_OFFEN = 1 << 4,
    WLS_WITH_IDXEN = 1 << 5,
    WLS_WITH_RETURN = 1 << 6, /* glc, sc0 or a returning th: on an atomic */
    WLS_WITH_ROW = 1 << 7,
    WLS_WITH_GDS = 1 << 8,
    WLS_WITH_D16 = 1 << 9,
};

/* Hidden operands, and other facts about a form. */
enum {
    WLS_FORM_READS_EXEC = 1 << 0,
    WLS_FORM_READS_VCC = 1 << 1,
    WLS_FORM_READS_SCC = 1 << 2,
    WLS_FORM_READS_M0 = 1 << 3,
    WLS_FORM_READS_FLAT_SCRATCH = 1 << 4,
    WLS_FORM_WRITES_EXEC = 1 << 5,
    WLS_FORM_WRITES_SCC = 1 << 6,
    WLS_FORM_WRITES_M0 = 1 << 7,
    WLS_FORM_EXEC_AS_RESULT = 1 << 8,  /* EXEC is as wide as the result, whatever the wave size */
    WLS_FORM_REWRITES_RAY = 1 << 9,    /* the third and fourth address entries are written too */
    WLS_FORM_16_BIT = 1 << 10,         /* a source may be 16 bits wide */
    WLS_FORM_SIZED_BY_DMASK = 1 << 11, /* an image's data has a register for each bit of dmask */
};

typedef struct wls_form {
    wls_traits traits;
    uint16_t first_slot;
    uint16_t flags;
    uint16_t with, without; /* the WLS_WITH bits that must, and must not, be there */
    uint8_t slot_count;
    uint8_t encoding, size, access_bytes;
} wls_form;

/* One form of a mnemonic, and who has it. Shorter encodings come first. */
typedef struct wls_choice {
    wls_isas isas;
    uint16_t form;
} wls_choice;

typedef struct wls_opcode {
    wls_mnemonic mnemonic;
    const wls_choice *choices, *choices_end;
} wls_opcode;

extern const wls_form wls_forms[];
extern const wls_slot wls_slots[];

/* Finds a lower-case mnemonic or alias, given without suffix, on any of `isas`. */
bool wls_find_opcode(wls_text name, wls_isas isas, wls_opcode *opcode);
/* The spelling on `isas` that is nearest to a mistyped one, or NULL. */
const char *wls_nearest_mnemonic(wls_text name, wls_isas isas);
/* The number of a hardware register (HW_REG_MODE) or message (MSG_INTERRUPT), in any case. */
bool wls_find_constant(wls_text name, wls_isas isas, int64_t *value);

#endif

/* The modifiers of an operation that have a value, and that few operations have. */
#ifndef WLS_ISA_FIELDS_H
#define WLS_ISA_FIELDS_H

#include "base/text.h"

/* Values are as the machine word has them. One that is left out is 0, unless it says otherwise. */
typedef enum wls_field_id {
    WLS_NO_FIELD,
    WLS_FIELD_NEG_LO, /* bit N is source N; also `neg:` of a matrix instruction */
    WLS_FIELD_NEG_HI,
    WLS_FIELD_OMOD,        /* 1 doubles the result, 2 quadruples it, 3 halves it */
    WLS_FIELD_HINT,        /* gfx12's th: */
    WLS_FIELD_SCOPE,       /* gfx12: a wls_cache_scope */
    WLS_FIELD_DST_SEL,     /* SDWA: a wls_sdwa_select; the dword if left out */
    WLS_FIELD_SRC0_SEL,    /* likewise */
    WLS_FIELD_SRC1_SEL,    /* likewise */
    WLS_FIELD_DST_UNUSED,  /* a wls_sdwa_unused; preserved if left out */
    WLS_FIELD_DPP_CONTROL, /* see below; WLS_NONE if left out */
    WLS_FIELD_DPP8,        /* three bits for each of eight lanes; WLS_NONE if left out */
    WLS_FIELD_ROW_MASK,    /* 15 if left out */
    WLS_FIELD_BANK_MASK,   /* likewise */
    WLS_FIELD_BOUND_CTRL,  /* 1 however it is spelled: a lane with no source reads 0 */
    WLS_FIELD_FETCH_INACTIVE,
    WLS_FIELD_FORMAT, /* these four are WLS_NONE if left out */
    WLS_FIELD_DATA_FORMAT,
    WLS_FIELD_NUMBER_FORMAT,
    WLS_FIELD_DIM,
    WLS_FIELD_DMASK,
    WLS_FIELD_ABID,
    WLS_FIELD_INDEX_KEY,
    WLS_FIELD_A_SCALE,
    WLS_FIELD_B_SCALE,
    WLS_FIELD_A_SCALE_FORMAT,
    WLS_FIELD_B_SCALE_FORMAT,
    WLS_FIELD_BITOP3, /* a truth table */
    WLS_FIELD_BYTE_SEL,
    WLS_FIELD_SCALE_SEL,
    WLS_FIELD_OFFSET, /* text: a symbol or swizzle(...), with WLS_MOD_UNKNOWN_OFFSET */
    WLS_FIELD_OFFSET1,
    /* Plus the index of an operand that is WLS_SPECIAL_OTHER: the 64 bits of a wide constant (a
     * double's, with WLS_FLOATING), or the text of a name. */
    WLS_FIELD_OPERAND0,
} wls_field_id;

typedef enum wls_cache_scope {
    WLS_CACHE_SCOPE_CU,
    WLS_CACHE_SCOPE_SE,
    WLS_CACHE_SCOPE_DEVICE,
    WLS_CACHE_SCOPE_SYSTEM,
} wls_cache_scope;

typedef enum wls_sdwa_select {
    WLS_SDWA_BYTE0, /* up to byte 3 */
    WLS_SDWA_WORD0 = 4,
    WLS_SDWA_WORD1,
    WLS_SDWA_DWORD,
} wls_sdwa_select;

typedef enum wls_sdwa_unused {
    WLS_SDWA_PAD,
    WLS_SDWA_SIGN_EXTEND,
    WLS_SDWA_PRESERVE,
} wls_sdwa_unused;

/* Values of WLS_FIELD_DPP_CONTROL (LLVM SIDefines.h, DppCtrl). Those below 0x100 are quad_perm,
 * with two bits for each of four lanes. */
enum {
    WLS_DPP_ROW_SHL = 0x100, /* these three plus the distance */
    WLS_DPP_ROW_SHR = 0x110,
    WLS_DPP_ROW_ROR = 0x120,
    WLS_DPP_WAVE_SHL = 0x130,
    WLS_DPP_WAVE_ROL = 0x134,
    WLS_DPP_WAVE_SHR = 0x138,
    WLS_DPP_WAVE_ROR = 0x13c,
    WLS_DPP_ROW_MIRROR = 0x140,
    WLS_DPP_ROW_HALF_MIRROR = 0x141,
    WLS_DPP_ROW_BCAST15 = 0x142,
    WLS_DPP_ROW_BCAST31 = 0x143,
    WLS_DPP_ROW_SHARE = 0x150, /* plus the lane; row_newbcast too */
    WLS_DPP_ROW_XMASK = 0x160, /* plus the mask */
};

typedef struct wls_field {
    uint64_t value;   /* with `text`, its size */
    const char *text; /* NULL, or the spelling of a value that is a symbol or an undecoded name */
    uint8_t id;
} wls_field;

static inline uint64_t wls_field_default(unsigned id)
{
    switch (id) {
    case WLS_FIELD_DST_SEL:
    case WLS_FIELD_SRC0_SEL:
    case WLS_FIELD_SRC1_SEL:
        return WLS_SDWA_DWORD;
    case WLS_FIELD_DST_UNUSED:
        return WLS_SDWA_PRESERVE;
    case WLS_FIELD_ROW_MASK:
    case WLS_FIELD_BANK_MASK:
        return 15;
    case WLS_FIELD_DPP_CONTROL:
    case WLS_FIELD_DPP8:
    case WLS_FIELD_FORMAT:
    case WLS_FIELD_DATA_FORMAT:
    case WLS_FIELD_NUMBER_FORMAT:
    case WLS_FIELD_DIM:
        return WLS_NONE;
    default:
        return 0;
    }
}

#endif

/* What one instruction does: its opcode, every register that it touches, and its modifiers.
 *
 * An operation knows nothing of where it stands, and never changes once parsed, so all the
 * instructions with one encoding can share it. */
#ifndef WLS_ISA_OPERATION_H
#define WLS_ISA_OPERATION_H

#include "isa/fields.h"
#include "isa/mnemonics.h"
#include "isa/register.h"
#include "isa/wait.h"

/* The instruction's format. */
typedef enum wls_encoding {
    WLS_SOP1,
    WLS_SOP2,
    WLS_SOPC,
    WLS_SOPK,
    WLS_SOPP,
    WLS_SMEM,
    WLS_VOP1,
    WLS_VOP2,
    WLS_VOPC,
    WLS_VOP3,
    WLS_VOP3P,
    WLS_VOPD,
    WLS_VINTERP, /* both v_interp_* formats */
    WLS_DS,
    WLS_LDSDIR, /* lds_param_load and its kin */
    WLS_BUFFER, /* tbuffer too */
    WLS_IMAGE,
    WLS_FLAT, /* a generic address, which may be LDS */
    WLS_GLOBAL,
    WLS_SCRATCH,
    WLS_TENSOR,
    WLS_EXPORT,
} wls_encoding;

/* Traits: facts about an operation, from its opcode and its modifiers. */
typedef uint64_t wls_traits;
#define WLS_TRAIT(bit) (UINT64_C(1) << (bit))
/* Exactly one of these seven. */
#define WLS_IS_SALU WLS_TRAIT(0) /* every SOP format: branches, waits and nops too */
#define WLS_IS_VALU WLS_TRAIT(1) /* matrix and v_interp too; never LDS DMA */
#define WLS_IS_SMEM WLS_TRAIT(2)
#define WLS_IS_VMEM WLS_TRAIT(3) /* buffer, image, flat, global, scratch, tensor */
#define WLS_IS_DS WLS_TRAIT(4)
#define WLS_IS_LDSDIR WLS_TRAIT(5)
#define WLS_IS_EXPORT WLS_TRAIT(6)
/* Control. */
#define WLS_IS_BRANCH WLS_TRAIT(7)      /* to the operand with WLS_ROLE_TARGET */
#define WLS_IS_CONDITIONAL WLS_TRAIT(8) /* a branch that may fall through */
#define WLS_IS_CALL WLS_TRAIT(9)        /* s_call (has a target operand), s_swappc */
#define WLS_IS_JUMP WLS_TRAIT(10)       /* to an address in registers: s_setpc, s_rfe, forks */
#define WLS_IS_END WLS_TRAIT(11)        /* s_endpgm and its kin, s_code_end */
#define WLS_IS_WAIT WLS_TRAIT(12)       /* does nothing but wait, even if for nothing */
#define WLS_IS_BARRIER WLS_TRAIT(13)    /* s_barrier, and gfx12's signals and waits */
#define WLS_IS_MESSAGE WLS_TRAIT(14)    /* s_sendmsg* */
/* Memory. An atomic both loads and stores; cache operations, permutes and the like do neither.
 * LDS DMA loads if it writes LDS, and stores if it reads LDS. */
#define WLS_LOADS WLS_TRAIT(15)
#define WLS_STORES WLS_TRAIT(16)
#define WLS_IS_ATOMIC WLS_TRAIT(17)
#define WLS_RETURNS WLS_TRAIT(18)    /* a memory operation or message that writes a register */
#define WLS_IS_LDS_DMA WLS_TRAIT(19) /* moves data between memory and LDS: async and tensor too */
#define WLS_IS_ASYNC WLS_TRAIT(20)   /* on gfx1250's asynccnt */
#define WLS_IS_GDS WLS_TRAIT(21)     /* `gds`, GWS and ds_ordered_count */
#define WLS_IS_GWS WLS_TRAIT(22)
#define WLS_IS_SAMPLE WLS_TRAIT(23) /* an image instruction that goes through the sampler */
#define WLS_IS_BVH WLS_TRAIT(24)
#define WLS_IS_CACHE_CONTROL WLS_TRAIT(25) /* invalidates or writes back */
#define WLS_IS_PREFETCH WLS_TRAIT(26)
#define WLS_IS_FP_ATOMIC WLS_TRAIT(27)
#define WLS_IS_NSA WLS_TRAIT(28) /* an image instruction whose address is a list of registers */
/* Vector ALU. */
#define WLS_IS_TRANS WLS_TRAIT(29)  /* transcendental */
#define WLS_IS_MFMA WLS_TRAIT(30)   /* SMFMAC too; not v_accvgpr_* */
#define WLS_IS_WMMA WLS_TRAIT(31)   /* SWMMAC too */
#define WLS_IS_SPARSE WLS_TRAIT(32) /* SMFMAC, SWMMAC: src2 is an index, and the result is C */
#define WLS_IS_DOT WLS_TRAIT(33)
#define WLS_IS_DOUBLE WLS_TRAIT(34) /* 64-bit floating point, matrix included */
#define WLS_IS_PACKED WLS_TRAIT(35)
#define WLS_IS_DPP WLS_TRAIT(36)
#define WLS_IS_SDWA WLS_TRAIT(37)
#define WLS_IS_COMPARE WLS_TRAIT(38) /* v_cmp, v_cmpx and s_cmp */
#define WLS_IS_PERMLANE WLS_TRAIT(39)
/* Either ALU. */
#define WLS_IS_RELATIVE WLS_TRAIT(40) /* *movrel*, v_swaprel: has a WLS_INDEXED operand */
/* Does more than compute registers from registers: s_setreg, s_sleep, s_setprio, s_trap, ... */
#define WLS_HAS_SIDE_EFFECTS WLS_TRAIT(41)

#define WLS_IS_ALU (WLS_IS_SALU | WLS_IS_VALU)
#define WLS_IS_MATRIX (WLS_IS_MFMA | WLS_IS_WMMA)
#define WLS_IS_MEMORY (WLS_IS_SMEM | WLS_IS_VMEM | WLS_IS_DS)
#define WLS_IS_CONTROL (WLS_IS_BRANCH | WLS_IS_CALL | WLS_IS_JUMP | WLS_IS_END)

typedef enum wls_operand_kind {
    WLS_OPERAND_REGISTERS,
    WLS_OPERAND_CONSTANT, /* `value`; floating-point constants as their 32-bit pattern */
    WLS_OPERAND_SYMBOL,   /* a label, or an expression that only the assembler or linker knows */
    WLS_OPERAND_SPECIAL,  /* `value` is a wls_special */
} wls_operand_kind;

typedef enum wls_special {
    WLS_SPECIAL_OTHER, /* a constant wider than 32 bits, or an attribute: see its field */
    WLS_SPECIAL_NULL,  /* `null` or `off` */
    WLS_SPECIAL_VCCZ,  /* these two come with a hidden read of the register */
    WLS_SPECIAL_EXECZ,
    WLS_SPECIAL_LDS_DIRECT,
    WLS_SPECIAL_SCRATCH_BASE_LO,
    WLS_SPECIAL_SCRATCH_BASE_HI,
    WLS_SPECIAL_SCRATCH_BASE, /* the low half's name, in an operand of 64 bits */
    WLS_SPECIAL_SHARED_BASE,
    WLS_SPECIAL_SHARED_LIMIT,
    WLS_SPECIAL_PRIVATE_BASE,
    WLS_SPECIAL_PRIVATE_LIMIT,
    WLS_SPECIAL_EXITING_WAVE,
} wls_special;

typedef enum wls_role {
    WLS_ROLE_OTHER,   /* hidden EXEC, SCC, M0 and FLAT_SCRATCH, among others */
    WLS_ROLE_DST,     /* the result; a vector compare's too, printed or not */
    WLS_ROLE_DST2,    /* a carry out, or another second result */
    WLS_ROLE_SRC0,    /* A of a matrix instruction */
    WLS_ROLE_SRC1,    /* B; the lane number of v_readlane and v_writelane */
    WLS_ROLE_SRC2,    /* C, or the sparse index */
    WLS_ROLE_MASK,    /* a lane mask or carry in: v_cndmask, v_addc, v_div_fmas; printed or not */
    WLS_ROLE_SCALE,   /* of a scaled matrix instruction */
    WLS_ROLE_ADDRESS, /* in VGPRs; one operand for each entry of an NSA list */
    WLS_ROLE_DATA,    /* stored or exported; also written if a returning atomic reuses it */
    WLS_ROLE_DATA1,   /* a DS instruction's second datum */
    WLS_ROLE_BASE,    /* in SGPRs: a base address, or a buffer, image or tensor descriptor */
    WLS_ROLE_SAMPLER,
    WLS_ROLE_OFFSET,      /* a buffer's soffset; a scalar load's offset */
    WLS_ROLE_LDS_ADDRESS, /* of an async transfer */
    WLS_ROLE_TARGET,      /* of a branch or s_call: a symbol, or a signed constant in dwords */
    /* The 16-bit field of SOPP and SOPK as the assembler encodes it (so hwreg(), sendmsg() and
     * s_delay_alu's terms are numbers here), or an export's target number. */
    WLS_ROLE_IMMEDIATE,
} wls_role;

/* How an operand is used. */
enum {
    WLS_READ = 1 << 0, /* an accumulator or swapped register is both read and written */
    WLS_WRITE = 1 << 1,
    /* Some of the old value survives the write: d16 loads, 16-bit results, SDWA, DPP, v_writelane,
     * s_cmov. That alone does not set WLS_READ. */
    WLS_PARTIAL = 1 << 2,
    WLS_HIDDEN = 1 << 3,    /* not in the text */
    WLS_LOW_HALF = 1 << 4,  /* only bits 15:0: v0.l, a d16 load */
    WLS_HIGH_HALF = 1 << 5, /* only bits 31:16: v0.h, a d16_hi load */
    WLS_NEGATED = 1 << 6,   /* after WLS_ABSOLUTE; neither is folded into a constant */
    WLS_INDEXED = 1 << 7,   /* M0 is added to the register number */
    WLS_SECOND = 1 << 8,    /* belongs to the second instruction of a VOPD pair */
    WLS_ABSOLUTE = 1 << 9,
    WLS_SIGN_EXTENDED = 1 << 10,
    /* A floating-point constant that the assembler may convert to a width other than 32 bits. */
    WLS_FLOATING = 1 << 11,
    /* A 16-bit result that is written as a whole register, whose high half may survive. */
    WLS_MAY_KEEP_HALF = 1 << 12,
    WLS_MAY_BE_LONGER = 1 << 13, /* a decoded image address; see input/image_address.h */

    WLS_ALTERED = WLS_NEGATED | WLS_ABSOLUTE | WLS_SIGN_EXTENDED,
};

typedef struct wls_operand {
    uint16_t use; /* the bits above; no WLS_READ or WLS_WRITE unless it is registers */
    uint8_t kind; /* wls_operand_kind */
    uint8_t role; /* wls_role */
    union {
        wls_registers registers; /* a lane mask is one register in wave32 */
        int32_t value;
        struct {
            uint16_t start, size;
        } place; /* of a symbol, within the operation's text */
    };
} wls_operand;

/* Modifiers that are either there or not. */
enum {
    WLS_MOD_GLC = 1 << 0, /* glc, sc0 */
    WLS_MOD_SLC = 1 << 1, /* slc, nt */
    WLS_MOD_DLC = 1 << 2,
    WLS_MOD_SC1 = 1 << 3,    /* sc1, scc */
    WLS_MOD_SCOPED = 1 << 4, /* gfx12: a scope wider than SCOPE_CU */
    WLS_MOD_OFFEN = 1 << 5,
    WLS_MOD_IDXEN = 1 << 6,
    WLS_MOD_CLAMP = 1 << 7,
    WLS_MOD_OMOD = 1 << 8,
    WLS_MOD_DST_SEL = 1 << 9,     /* SDWA with a dst_sel other than DWORD */
    WLS_MOD_DST_OP_SEL = 1 << 10, /* VOP3 with the destination's op_sel bit set */
    WLS_MOD_R128 = 1 << 11,
    WLS_MOD_DONE = 1 << 12,
    WLS_MOD_UNKNOWN_OFFSET = 1 << 13, /* `offset:` is a symbol */
    WLS_MOD_NV = 1 << 14,
    WLS_MOD_SCALE_OFFSET = 1 << 15,
    WLS_MOD_LDS = 1 << 16,
    WLS_MOD_TFE = 1 << 17,
    WLS_MOD_SWZ = 1 << 18,
    WLS_MOD_UNORM = 1 << 19,
    WLS_MOD_DA = 1 << 20,
    WLS_MOD_A16 = 1 << 21,
    WLS_MOD_D16 = 1 << 22,
    WLS_MOD_LWE = 1 << 23,
    WLS_MOD_A_REUSE = 1 << 24,
    WLS_MOD_B_REUSE = 1 << 25,
    WLS_MOD_HIGH = 1 << 26,
    WLS_MOD_COMPR = 1 << 27,
    WLS_MOD_VM = 1 << 28,
    WLS_MOD_ROW_EN = 1 << 29,
};

typedef struct wls_operation {
    wls_traits traits;
    const char *text; /* no label, no comment, no NUL after it; not the place of any instruction */
    /* Of a wait instruction, or embedded in another (wait_exp:, wait_vdst:); else NULL. A wait
     * whose count comes from a real SGPR proves nothing, so it has no counters. */
    const wls_wait *wait;
    const wls_field *fields; /* ordered by id, and none with its default value */
    /* NULL, or an operation that differs from this one only in register numbers (within the same
     * files), offsets and labels. What does not rest on those can be worked out once for both. */
    const struct wls_operation *shape;
    uint32_t modifiers;
    int32_t offset; /* offset: or offset0:, as written */
    uint16_t text_size;
    uint16_t mnemonic;         /* wls_mnemonic: this target's own name, whatever alias was typed */
    uint16_t second_mnemonic;  /* of a VOPD pair */
    uint8_t offset1;           /* offset1: */
    uint8_t op_sel, op_sel_hi; /* bit N is entry N; the default where it is left out */
    /* Input formats of an f8f6f4 instruction: cbsz and blgp, or matrix_a_fmt and matrix_b_fmt. */
    uint8_t format_a, format_b;
    uint8_t encoding;     /* wls_encoding; DPP and SDWA are traits on top of it */
    uint8_t size;         /* in bytes where the text settles it, else 0 */
    uint8_t access_bytes; /* that each lane moves at each address of a load or store, else 0 */
    uint8_t operand_count, field_count;
    uint8_t processor, wave_size; /* what it was parsed for; an index for wls_processor_at() */
    wls_operand operands[];       /* printed ones in order, then hidden ones */
} wls_operation;

static inline bool wls_has(const wls_operation *operation, wls_traits any)
{
    return (operation->traits & any) != 0;
}

static inline wls_text wls_operation_text(const wls_operation *operation)
{
    return (wls_text){operation->text, operation->text_size};
}

/* The first operand in that role, or NULL. */
static inline const wls_operand *wls_find_operand(const wls_operation *operation, wls_role role)
{
    for (unsigned i = 0; i < operation->operand_count; i++)
        if (operation->operands[i].role == role)
            return &operation->operands[i];
    return NULL;
}

/* NULL if it has its default value. */
static inline const wls_field *wls_find_field(const wls_operation *operation, unsigned id)
{
    for (unsigned i = 0; i < operation->field_count; i++)
        if (operation->fields[i].id == id)
            return &operation->fields[i];
    return NULL;
}

/* UINT64_MAX if only its text is known. */
static inline uint64_t wls_field_value(const wls_operation *operation, unsigned id)
{
    const wls_field *field = wls_find_field(operation, id);
    return !field ? wls_field_default(id) : field->text ? UINT64_MAX : field->value;
}

/* The 16-bit field with WLS_ROLE_IMMEDIATE; 0 if there is none, or if it is a symbol. */
static inline unsigned wls_immediate_field(const wls_operation *operation)
{
    const wls_operand *operand = wls_find_operand(operation, WLS_ROLE_IMMEDIATE);
    return operand && operand->kind == WLS_OPERAND_CONSTANT ? (unsigned)operand->value : 0;
}

/* The first operand that uses one of `registers` in any of the ways in `use`, or NULL. */
static inline const wls_operand *wls_find_use(const wls_operation *operation, unsigned use,
                                              wls_registers registers)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if ((operand->use & use) && wls_registers_overlap(operand->registers, registers))
            return operand;
    }
    return NULL;
}

/* Parses one instruction, given without label or comment. The result points into `text`.
 *   WLS_ERR_UNSUPPORTED  the target has no such mnemonic
 *   WLS_ERR_NEEDS_LLVM   a symbol stands where a register number or a wait count is needed
 *   WLS_ERR_MALFORMED    the operands do not fit the mnemonic
 * The message names the cause but no file or line. `error` may be NULL, which spares the search
 * for a similar mnemonic. */
wls_status wls_parse_operation(wls_arena *arena, const wls_target *target, wls_text text,
                               const wls_operation **operation, wls_error *error);

/* A copy that may be changed. */
wls_operation *wls_copy_operation(wls_arena *arena, const wls_operation *operation);

/* Where a printed operand stands within the operation's text; empty for a hidden one. */
wls_text wls_operand_text(const wls_operation *operation, const wls_operand *operand);

/* A symbolic operand of the usual form, such as `table@rel32@lo+4`. */
typedef struct wls_symbol_reference {
    wls_text name;
    wls_text relocation; /* "@rel32@lo"; empty if there is none */
    int64_t addend;
} wls_symbol_reference;

/* False for any other operand, a difference of labels included. */
bool wls_operand_symbol(const wls_operation *operation, const wls_operand *operand,
                        wls_symbol_reference *reference);

/* Lower case, without _e32, _e64, _dpp or _sdwa. */
const char *wls_mnemonic_name(wls_mnemonic mnemonic);

#endif

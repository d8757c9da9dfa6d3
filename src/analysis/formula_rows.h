/* The table behind semantics.h: a row for each integer opcode. */
#ifndef WLS_ANALYSIS_FORMULA_ROWS_H
#define WLS_ANALYSIS_FORMULA_ROWS_H

#include "isa/operation.h"

/* An operation on the sources A and B; a few take C as well. */
typedef enum wls_operator {
    WLS_DO_NOTHING,
    WLS_DO_MOVE,
    WLS_DO_SELECT, /* carry ? A : B */
    WLS_DO_ADD,
    WLS_DO_SUBTRACT,
    WLS_DO_ADD_CARRY,       /* A + B + carry */
    WLS_DO_SUBTRACT_BORROW, /* A - B - carry */
    WLS_DO_SHIFT_ADD,       /* (A << amount) + B */
    WLS_DO_MULTIPLY,        /* of the low `amount` bits of each, if that is not 0 */
    WLS_DO_MULTIPLY_HIGH,   /* likewise */
    WLS_DO_MINIMUM,
    WLS_DO_MAXIMUM,
    WLS_DO_MEDIAN, /* of A, B and C */
    WLS_DO_ABSOLUTE,
    WLS_DO_AND, /* these three obey the `inverts` bits */
    WLS_DO_OR,
    WLS_DO_XOR,
    WLS_DO_TRUTH_TABLE, /* each bit is bit 4 A + 2 B + C of `amount` */
    WLS_DO_SHIFT_LEFT,
    WLS_DO_SHIFT_RIGHT,
    WLS_DO_ALIGN,       /* the 64 bits A:B, shifted right by C */
    WLS_DO_PERMUTE,     /* each byte of C picks a byte of A:B */
    WLS_DO_EXTRACT,     /* the field of A at bit B[4:0], B[22:16] bits wide */
    WLS_DO_FIELD,       /* the field of A at bit B[4:0], C[4:0] bits wide */
    WLS_DO_MAKE_MASK,   /* A ones, shifted left by B */
    WLS_DO_SIGN_EXTEND, /* from the low `amount` bits of A */
    WLS_DO_PACK,        /* 16 bits of each; bits 0 and 1 of `amount` choose A's and B's high ones */
    WLS_DO_SET_BIT,     /* A with bit B set to `amount` */
    WLS_DO_COUNT_ONES,  /* of A, plus B */
    WLS_DO_COUNT_BELOW, /* the ones of A that stand for lanes from `amount` to this one, plus B */
    WLS_DO_REVERSE,     /* A with its bits in the opposite order */
    WLS_DO_FIND_ONE,    /* the number of A's lowest set bit, or -1 */
    WLS_DO_READ_LANE,   /* A in lane B */
    WLS_DO_READ_FIRST,  /* A in the first running lane */
    WLS_DO_WRITE_LANE,  /* A goes into lane B of the result, whatever EXEC says */
    WLS_DO_GET_PC,      /* the address of the next instruction; it has no term */
    /* Tests. They give only a flag. */
    WLS_DO_EQUAL,
    WLS_DO_UNEQUAL,
    WLS_DO_LESS,
    WLS_DO_LESS_EQUAL,
    WLS_DO_GREATER,
    WLS_DO_GREATER_EQUAL,
    WLS_DO_TEST_BIT, /* whether bit B of A equals `amount` */
} wls_operator;

/* What becomes of the flag: SCC, or a vector instruction's lane mask. */
typedef enum wls_flag_effect {
    WLS_FLAG_KEPT,
    WLS_FLAG_NONZERO,     /* whether the result is not 0 */
    WLS_FLAG_CARRY,       /* the unsigned carry or borrow */
    WLS_FLAG_OVERFLOW,    /* the signed overflow */
    WLS_FLAG_COMPARISON,  /* the outcome of the test */
    WLS_FLAG_UNSPECIFIED, /* written, but the generations differ on how */
} wls_flag_effect;

enum {
    WLS_INVERTS_A = 1 << 0,
    WLS_INVERTS_B = 1 << 1,
    WLS_INVERTS_RESULT = 1 << 2,
};

/* Where the operands stand in the text. A vector instruction's are found by their roles. */
typedef enum wls_operand_layout {
    WLS_LAYOUT_BINARY,       /* D, A, B */
    WLS_LAYOUT_REVERSED,     /* D, B, A */
    WLS_LAYOUT_UNARY,        /* D, A */
    WLS_LAYOUT_IN_PLACE,     /* D, B; A is D */
    WLS_LAYOUT_KEEPS_RESULT, /* D, A; B is D */
    WLS_LAYOUT_TEST,         /* A, B */
    WLS_LAYOUT_SAVES_EXEC,   /* saved, A; B and the result are EXEC */
    WLS_LAYOUT_NO_SOURCE,    /* D */
} wls_operand_layout;

/* The members are those of wls_formula. */
typedef struct wls_formula_row {
    uint8_t first, then, layout, bits, flag_effect;
    bool is_signed;
    uint8_t inverts, amount;
} wls_formula_row;

/* NULL if the opcode has none. */
const wls_formula_row *wls_formula_row_of(unsigned mnemonic);

#endif

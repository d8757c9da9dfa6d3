/* The key of an operation: all that its results and its effect on memory depend on. */
#ifndef WLS_COMPARE_KEYS_H
#define WLS_COMPARE_KEYS_H

#include "compare/proof.h"

enum {
    WLS_MOST_OPERANDS = 32
};

/* An instruction, or one half of a VOPD pair, whose sources have been read. */
typedef struct wls_instance {
    unsigned version;
    uint32_t instruction;
    const wls_operation *operation;
    unsigned half;  /* WLS_SECOND, or 0 */
    wls_term *exec; /* NULL if the outcome does not depend on it */
    /* The registers that each operand reads; for one that is only partly written, the old value. */
    struct {
        uint32_t first, count;
    } operands[WLS_MOST_OPERANDS];
    uint32_t first_other; /* from here on, the inputs belong to no operand */
    WLS_LIST(wls_operand_value) inputs;
    const wls_application *pc; /* that the last s_getpc gave, or NULL */
    uint32_t pc_instruction;
} wls_instance;

/* The nth register of the first operand in that role; NULL if there is none. */
wls_term *wls_operand_term(const wls_instance *site, wls_role role, unsigned nth);

/* The scalar offset of an access: a register, a number, or `null` for 0. NULL if it is none of
 * those. */
wls_term *wls_scalar_offset(wls_proof *proof, const wls_instance *site);

wls_application *wls_identify(wls_proof *proof, const wls_instance *site);

bool wls_is_unknown_field(const wls_operation *operation, const wls_field *field);
/* Of an operation's symbols and text, a part whose value is not known; else empty. */
wls_text wls_find_unknown_symbol(const wls_function *function, const wls_operation *operation);

#endif

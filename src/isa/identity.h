/* Whether two operations do the same, however they were spelled. */
#ifndef WLS_ISA_IDENTITY_H
#define WLS_ISA_IDENTITY_H

#include "isa/operation.h"

/* The short and the long encoding of a vector instruction count as the same. */
bool wls_same_but_for_registers(const wls_operation *a, const wls_operation *b);
bool wls_same_operation(const wls_operation *a, const wls_operation *b);

/* Either may be NULL. */
bool wls_same_wait(const wls_wait *a, const wls_wait *b);

#endif

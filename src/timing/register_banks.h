/* Conflicts between the banks of the vector register file. */
#ifndef WLS_TIMING_REGISTER_BANKS_H
#define WLS_TIMING_REGISTER_BANKS_H

#include "timing/program.h"

/* Lengthens the vector instructions whose operands the banks cannot deliver in time. */
void wls_time_register_banks(const wls_function *function, wls_program *program);

#endif

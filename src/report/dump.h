/* `check --dump`: one analysis of one function, beside its code. It is for learning how waitless
 * reasons, so its form is not promised. */
#ifndef WLS_REPORT_DUMP_H
#define WLS_REPORT_DUMP_H

#include "ir/finding.h"
#include "report/writer.h"

/* The pass has the function's findings. Fails, naming the choices, if no analysis has that name. */
wls_status wls_write_dump(wls_writer *writer, const wls_pass *pass, const char *analysis);

#endif

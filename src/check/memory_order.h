/* Runs the wait check and the workgroup check as one, since a missing wait can show in both. */
#ifndef WLS_CHECK_MEMORY_ORDER_H
#define WLS_CHECK_MEMORY_ORDER_H

#include "ir/finding.h"

wls_status wls_check_memory_order(const wls_pass *pass);

#endif

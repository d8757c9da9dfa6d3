#include "check/passes.h"

#include "check/fences/fences.h"
#include "check/hazards/check_hazards.h"
#include "check/lint/lint.h"
#include "check/memory_order.h"

/* Races are found along with waits. */
static wls_status (*const checks[])(const wls_pass *) = {
    [WLS_KIND_WAIT] = wls_check_memory_order,
    [WLS_KIND_HAZARD] = wls_check_hazards,
    [WLS_KIND_FENCE] = wls_check_fences,
    [WLS_KIND_LINT] = wls_check_lint,
};

wls_status wls_run_checks(const wls_pass *pass, unsigned kinds)
{
    for (unsigned kind = 0; kind < WLS_COUNT_OF(checks); kind++) {
        if (!(kinds >> kind & 1) || !checks[kind])
            continue;
        wls_arena_mark mark = wls_arena_save(pass->scratch);
        wls_status status = checks[kind](pass);
        wls_arena_restore(pass->scratch, mark);
        WLS_TRY(status);
    }
    return WLS_OK;
}

/* Runs every check on one function. */
#ifndef WLS_CHECK_CHECK_H
#define WLS_CHECK_CHECK_H

#include "analysis/links.h"
#include "ir/finding.h"

/* The findings come ordered by consumer, with none repeated. */
wls_status wls_check_function(const wls_cfg *cfg, const wls_check_options *options, wls_arena *keep,
                              wls_arena *scratch, wls_findings *findings, wls_error *error);

#endif

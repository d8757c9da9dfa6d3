/* The rules' own documentation, for `explain` and docs/rules.md. */
#ifndef WLS_REPORT_EXPLAIN_H
#define WLS_REPORT_EXPLAIN_H

#include "report/writer.h"

/* Fails, with a suggestion, if there is no such rule. */
wls_status wls_explain_rule(wls_writer *writer, const char *name, wls_error *error);
void wls_list_rules(wls_writer *writer);
void wls_write_rule_reference(wls_writer *writer);

#endif

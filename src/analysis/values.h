/* What each register holds at each place, as a term: the function in SSA form, built on demand.
 *
 * Asking about one register costs only the instructions that its value depends on. A register is
 * taken to have its new value as soon as the instruction that writes it has issued. Every answer
 * may be `terms->anything`, once the function has used up its budget of terms. */
#ifndef WLS_ANALYSIS_VALUES_H
#define WLS_ANALYSIS_VALUES_H

#include "analysis/results.h"

typedef struct wls_values wls_values;

wls_values *wls_values_of(wls_analyses *analyses);
wls_terms *wls_terms_of(wls_values *values);
wls_analyses *wls_analyses_behind(const wls_values *values);
wls_arguments *wls_arguments_behind(wls_values *values);
bool wls_values_are_exhausted(const wls_values *values);

/* For a vector register: what the lanes that run there hold. */
wls_term *wls_value_at(wls_values *values, wls_point point, unsigned number);
/* Wide in wave64. */
wls_term *wls_exec_at(wls_values *values, wls_point point);

/* What a merge takes from one of the edges into its block; with none, from the entry. */
wls_term *wls_merge_operand(wls_values *values, const wls_term *merge, const wls_edge *edge);
/* For a term born at the top of the edge's target: the same value, as named before the edge. */
wls_term *wls_term_before_edge(wls_values *values, const wls_edge *edge, wls_term *term);
/* For a WLS_TERM_MASKED: what the lanes outside its mask hold. */
wls_term *wls_masked_off(wls_values *values, const wls_term *masked);

#endif

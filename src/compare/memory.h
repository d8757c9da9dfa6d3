/* Matches the two versions' actions and loads, and checks that no order that matters has changed.
 *
 * In each segment the old version runs first. The new one must then make the same actions, in any
 * order that lets only independent ones cross. A load may be anywhere, or be left out: it gives
 * what an equal load gave, if nothing that lies between the two can change that. */
#ifndef WLS_COMPARE_MEMORY_H
#define WLS_COMPARE_MEMORY_H

#include "compare/overlap.h"

void wls_start_memory(wls_proof *proof);

/* These give the application that the instruction's results come from. */
wls_application *wls_perform_action(wls_proof *proof, const wls_instance *site,
                                    wls_behaviour behaviour, wls_application *identity);
wls_application *wls_perform_load(wls_proof *proof, const wls_instance *site,
                                  wls_behaviour behaviour, wls_application *identity);

/* After both versions have run the current segment. */
void wls_match_actions(wls_proof *proof);
/* After the last segment: a load may have crossed a barrier on the guess that nothing is stored
 * through its argument. False if that was wrong, which the next round will know. */
bool wls_confirm_unwritten_data(wls_proof *proof);
/* After the last segment: a load that can fault must not run where the old version's did not. */
void wls_check_speculation(wls_proof *proof);

#endif

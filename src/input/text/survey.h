/* A quick look at whether a text can be AMD GPU code at all, before a target is asked for. */
#ifndef WLS_INPUT_TEXT_SURVEY_H
#define WLS_INPUT_TEXT_SURVEY_H

#include "ir/function.h"

/* Fails with WLS_ERR_NO_CODE if the text only defines macros and symbols, or is plainly for another
 * processor. In doubt it does not, and the readers say what is wrong. */
wls_status wls_survey_text(wls_arena *arena, const wls_source *source, wls_error *error);

#endif

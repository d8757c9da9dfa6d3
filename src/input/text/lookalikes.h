/* Characters that look like ASCII, and come with text that is pasted from a web page or a chat. */
#ifndef WLS_INPUT_TEXT_LOOKALIKES_H
#define WLS_INPUT_TEXT_LOOKALIKES_H

#include "ir/function.h"

/* Fails, naming the character and its line, if one stands outside the comments and strings. */
wls_status wls_refuse_lookalikes(wls_arena *arena, const wls_source *source, wls_error *error);

#endif

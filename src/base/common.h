/* The few definitions that every file wants. */
#ifndef WLS_BASE_COMMON_H
#define WLS_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* "No such index": no instruction, no block, no loop. */
#define WLS_NONE UINT32_MAX

#define WLS_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define WLS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WLS_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define WLS_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define WLS_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#endif

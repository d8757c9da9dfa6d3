/* Contexts, which hold the options and the working memory of one thread. */
#ifndef WAITLESS_CONTEXT_H
#define WAITLESS_CONTEXT_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct waitless_context waitless_context;

/* Both return NULL if memory runs out. A copy has the same options, for another thread. */
WAITLESS_API waitless_context *waitless_context_new(void);
WAITLESS_API waitless_context *waitless_context_copy(const waitless_context *context);
WAITLESS_API void waitless_context_free(waitless_context *context);

/* Why the context's last call failed; safe to show on a terminal. */
WAITLESS_API const char *waitless_error(const waitless_context *context);

/* Each is 0 by default, and takes 0 or 1 unless it says otherwise. */
typedef enum waitless_option {
    WAITLESS_WAVE_SIZE = 0,  /* 32 or 64, for input that does not say */
    WAITLESS_TRACKING = 1,   /* a waitless_tracking */
    WAITLESS_ALL_PATHS = 2,  /* take every path as able to run */
    WAITLESS_STRICT = 3,     /* also report what only some sources demand, or is unproved */
    WAITLESS_FLAT = 4,       /* a waitless_flat */
    WAITLESS_SHOW_STATE = 5, /* put what is in flight at each line into reports */
    WAITLESS_COLOUR = 6,     /* use terminal colours in text output */
    WAITLESS_TEXT_ORDER = 7, /* a waitless_text_order */
    WAITLESS_THREADS = 8,    /* how many contexts work at once; they share one budget for caches */
    WAITLESS_JOBS = 9,       /* the most threads that one fix may use; 0 and 1 start none */
    WAITLESS_NO_RACES = 10,  /* do not compare waves: count their LDS accesses as not proved */
} waitless_option;

/* Whether assembly lists instructions as they lie in memory, or as they ran (from a trace). */
typedef enum waitless_text_order {
    WAITLESS_LAYOUT_ORDER = 0,
    WAITLESS_EXECUTED_ORDER = 1, /* branches are not followed */
    WAITLESS_EXECUTED_IF_UNLABELLED = 2,
} waitless_text_order;

typedef enum waitless_tracking {
    WAITLESS_TRACK_EVENTS = 0,
    WAITLESS_TRACK_BRACKETS = 1, /* LLVM's coarser scheme */
} waitless_tracking;

/* What flat_* accesses are taken to reach. */
typedef enum waitless_flat {
    WAITLESS_FLAT_BY_TARGET = 0, /* global on gfx803, which has no global_*; else generic */
    WAITLESS_FLAT_GENERIC = 1,   /* global memory or LDS */
    WAITLESS_FLAT_GLOBAL = 2,
} waitless_flat;

WAITLESS_API waitless_status waitless_set_option(waitless_context *context, waitless_option option,
                                                 int value);
/* "gfx942", "gfx90a:xnack-": for input that does not say. In a bundle it selects. */
WAITLESS_API waitless_status waitless_set_target(waitless_context *context, const char *target);
/* Reads the inputs that are opened afterwards as if they were for that chip, whatever they say.
 * NULL turns that off again. */
WAITLESS_API waitless_status waitless_set_as_target(waitless_context *context, const char *target);
/* For macro assembly: where .include looks, and a symbol as "NAME=N". */
WAITLESS_API waitless_status waitless_add_include_directory(waitless_context *context,
                                                            const char *path);
WAITLESS_API waitless_status waitless_define_symbol(waitless_context *context,
                                                    const char *definition);
/* Once there is a pattern, only functions whose symbol or C++ name matches one are selected. */
WAITLESS_API waitless_status waitless_add_kernel_pattern(waitless_context *context,
                                                         const char *glob);
/* After the last module: fails if a pattern matched nothing, in this context or in any copy. */
WAITLESS_API waitless_status waitless_confirm_kernel_patterns(waitless_context *context);

/* How kernels are launched, for inputs that are opened afterwards. What is not given here comes
 * from the descriptor and the metadata, or stays unknown. */

/* Each is at least 1, and their product at most 1,024. */
WAITLESS_API waitless_status waitless_set_workgroup_size(waitless_context *context, uint32_t x,
                                                         uint32_t y, uint32_t z);
/* The LDS that the host adds at launch to the kernel's own. 0 says that it adds none. */
WAITLESS_API waitless_status waitless_set_lds_bytes(waitless_context *context, uint32_t bytes);
/* A kernel argument, by its name in the metadata ("n=4096") or its byte offset ("0x10=4096"). It
 * has 4 bytes unless the metadata says otherwise. */
WAITLESS_API waitless_status waitless_set_argument(waitless_context *context,
                                                   const char *definition);

#ifdef __cplusplus
}
#endif

#endif

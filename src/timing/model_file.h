/* Model files, which override figures of the built-in models. docs/models.md has the format. */
#ifndef WLS_TIMING_MODEL_FILE_H
#define WLS_TIMING_MODEL_FILE_H

#include "timing/model.h"

enum {
    WLS_MODEL_VERSION = 2
};

/* All zeros overrides nothing. */
typedef struct wls_overrides {
    const char *file;
    const char *family; /* that the file is for, or NULL for any */
    uint32_t figures[WLS_FIGURE_COUNT];
    const wls_provenance *origins[WLS_FIGURE_COUNT]; /* NULL where the figure is left alone */
} wls_overrides;

/* Replaces `overrides`, unless it fails. */
wls_status wls_read_model_file(const char *path, wls_arena *arena, wls_arena *scratch,
                               wls_overrides *overrides, wls_error *error);

/* All that users can say about the machine. All zeros is the built-in model. */
typedef struct wls_model_options {
    wls_overrides overrides;
    wls_memory_level memory;
    uint32_t memory_clocks; /* for WLS_LEVEL_GIVEN */
} wls_model_options;

/* Fails if the overrides are for another family. */
wls_status wls_choose_model(const wls_target *target, const wls_model_options *options,
                            wls_arena *scratch, wls_model *model, wls_error *error);

/* "mixed", "dram", "l2", "l1", "given" */
const char *wls_memory_level_name(wls_memory_level level);

#endif

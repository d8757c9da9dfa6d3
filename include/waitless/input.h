/* Inputs, and the modules and functions in them. */
#ifndef WAITLESS_INPUT_H
#define WAITLESS_INPUT_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct waitless_input waitless_input;
typedef struct waitless_module waitless_module;

/* Opens assembly, a listing, a code object, a bundle or a host binary. "-" is standard input. */
WAITLESS_API waitless_status waitless_open_file(waitless_context *context, const char *path,
                                                waitless_input **input);
/* The data is not copied, and must outlive the input. `name` is for messages. */
WAITLESS_API waitless_status waitless_open_memory(waitless_context *context, const char *name,
                                                  const void *data, size_t size,
                                                  waitless_input **input);
/* Free its modules first. */
WAITLESS_API void waitless_input_free(waitless_input *input);
/* Whether a sweep of a directory should open this file. */
WAITLESS_API bool waitless_recognise_file(const char *path);
/* Whether the file is source or machine code of any kind, which a report should not replace. */
WAITLESS_API bool waitless_holds_code(const char *path);

/* From now on, `note_read` is called for each file that this context or a later copy of it reads:
 * inputs, includes, baselines, models and the archives that a library refers to. `is_input` is
 * asked of such an archive, and of a thin archive's member; say true if you will open it yourself,
 * and it is left out, which may leave an input with no modules. Either may be NULL. They are called
 * on the thread that uses the context. */
WAITLESS_API void waitless_watch_files(waitless_context *context,
                                       void (*note_read)(void *user, const char *path),
                                       bool (*is_input)(void *user, const char *path), void *user);

WAITLESS_API size_t waitless_module_count(const waitless_input *input);
WAITLESS_API waitless_status waitless_open_module(waitless_context *context,
                                                  const waitless_input *input, size_t index,
                                                  waitless_module **module);
WAITLESS_API void waitless_module_free(waitless_module *module);

/* The selected functions, which are numbered from 0. There may be none. */
WAITLESS_API size_t waitless_function_count(const waitless_module *module);
/* The symbol, or NULL if there is no such function. */
WAITLESS_API const char *waitless_function_name(const waitless_module *module, size_t function);

#ifdef __cplusplus
}
#endif

#endif

/* A sink that gathers output in memory. */
#ifndef WAITLESS_BUFFER_H
#define WAITLESS_BUFFER_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zeros is empty. The data does not end with a NUL. */
typedef struct waitless_buffer {
    char *data;
    size_t size, capacity;
} waitless_buffer;

/* A waitless_sink whose `user` is a buffer, to which it appends. */
WAITLESS_API int waitless_buffer_sink(void *user, const char *data, size_t size);
/* Frees the data, and leaves the buffer empty. */
WAITLESS_API void waitless_buffer_clear(waitless_buffer *buffer);

#ifdef __cplusplus
}
#endif

#endif

#include <waitless/buffer.h>

#include <stdlib.h>
#include <string.h>

int waitless_buffer_sink(void *user, const char *data, size_t size)
{
    waitless_buffer *buffer = user;
    if (size > buffer->capacity - buffer->size) {
        size_t capacity = 2 * buffer->size + size;
        char *larger = realloc(buffer->data, capacity);
        if (!larger)
            return 1;
        buffer->data = larger;
        buffer->capacity = capacity;
    }
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    return 0;
}

void waitless_buffer_clear(waitless_buffer *buffer)
{
    free(buffer->data);
    *buffer = (waitless_buffer){0};
}

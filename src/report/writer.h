/* Buffered output to the caller's sink. After the sink fails, the rest is dropped and
 * wls_finish_writing() reports it, so code that writes needs no checks. */
#ifndef WLS_REPORT_WRITER_H
#define WLS_REPORT_WRITER_H

#include "base/printable.h"

#include <jansson.h>

/* Returns 0 on success. */
typedef int wls_sink(void *user, const char *data, size_t size);

/* Set the first four fields, and leave the rest zero. */
typedef struct wls_writer {
    wls_sink *sink;
    void *user;
    wls_arena *scratch;
    bool colour;
    bool failed;
    size_t used;
    char buffer[1 << 15];
} wls_writer;

typedef enum wls_style {
    WLS_PLAIN,
    WLS_BOLD,
    WLS_DIM,
    WLS_RED,
    WLS_YELLOW,
    WLS_GREEN,
    WLS_BLUE,
} wls_style;

/* For wls_write(), when the text does not fit in what is left of the buffer. */
void wls_write_past_buffer(wls_writer *writer, wls_text text);

/* Inline, because a report is mostly short literals, whose copies then need no call. */
static inline void wls_write(wls_writer *writer, wls_text text)
{
    if (text.size > sizeof writer->buffer - writer->used) {
        wls_write_past_buffer(writer, text);
    } else if (text.size) {
        memcpy(writer->buffer + writer->used, text.data, text.size);
        writer->used += text.size;
    }
}

static inline void wls_put(wls_writer *writer, const char *string)
{
    wls_write(writer, wls_text_of(string));
}

void wls_writef(wls_writer *writer, const char *format, ...) WLS_PRINTF(2, 3);
/* In decimal, several times faster than wls_writef(). */
void wls_write_number(wls_writer *writer, uint64_t number);
/* `key` as it is, and then the number in JSON: null if it is not `known`. */
static inline void wls_write_field(wls_writer *writer, const char *key, bool known, uint64_t number)
{
    wls_put(writer, key);
    if (known)
        wls_write_number(writer, number);
    else
        wls_put(writer, "null");
}

/* In that style, if colour is on. */
void wls_write_styled(wls_writer *writer, wls_style style, const char *format, ...)
    WLS_PRINTF(3, 4);
/* Writes the value on one line, and releases it. NULL means that Jansson ran out of memory. */
void wls_write_json(wls_writer *writer, json_t *value);
/* The same for the index-th item of an array, on a line of its own. */
void wls_write_json_item(wls_writer *writer, size_t index, json_t *value);
wls_status wls_finish_writing(wls_writer *writer, wls_error *error);

/* A number, or null if it is not `known`; for json_pack's "o". */
json_t *wls_json_number(bool known, uint64_t number);

/* Takes over the item. If memory has run out, the array is released and becomes NULL. */
void wls_json_append(json_t **array, json_t *item);

#endif

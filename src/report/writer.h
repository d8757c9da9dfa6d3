/* Buffered output to the caller's sink. After the sink fails, the rest is dropped and
 * wls_finish_writing() reports it, so code that writes needs no checks. */
#ifndef WLS_REPORT_WRITER_H
#define WLS_REPORT_WRITER_H

#include "base/printable.h"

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
/* In that style, if colour is on. */
void wls_write_styled(wls_writer *writer, wls_style style, const char *format, ...)
    WLS_PRINTF(3, 4);
wls_status wls_finish_writing(wls_writer *writer, wls_error *error);

#endif

#include "report/writer.h"

static void send(wls_writer *writer, const char *data, size_t size)
{
    if (size && !writer->failed)
        writer->failed = writer->sink(writer->user, data, size) != 0;
}

static void flush(wls_writer *writer)
{
    send(writer, writer->buffer, writer->used);
    writer->used = 0;
}

void wls_write_past_buffer(wls_writer *writer, wls_text text)
{
    flush(writer);
    if (text.size > sizeof writer->buffer) {
        send(writer, text.data, text.size);
    } else {
        memcpy(writer->buffer, text.data, text.size);
        writer->used = text.size;
    }
}

WLS_PRINTF(2, 0) static void write_formatted(wls_writer *writer, const char *format, va_list values)
{
    wls_arena_mark mark = wls_arena_save(writer->scratch);
    wls_builder text = {.arena = writer->scratch};
    wls_vappendf(&text, format, values);
    wls_write(writer, (wls_text){text.data, text.size});
    wls_arena_restore(writer->scratch, mark);
}

void wls_writef(wls_writer *writer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    write_formatted(writer, format, values);
    va_end(values);
}

void wls_write_number(wls_writer *writer, uint64_t number)
{
    if (WLS_MOST_DIGITS > sizeof writer->buffer - writer->used)
        flush(writer);
    char *end = wls_print_decimal(writer->buffer + writer->used, number);
    writer->used = (size_t)(end - writer->buffer);
}

void wls_write_styled(wls_writer *writer, wls_style style, const char *format, ...)
{
    static const char *const codes[] = {
        [WLS_BOLD] = "1",      [WLS_DIM] = "2",      [WLS_RED] = "1;31",
        [WLS_YELLOW] = "1;33", [WLS_GREEN] = "1;32", [WLS_BLUE] = "1;34",
    };
    bool styled = writer->colour && style != WLS_PLAIN;
    if (styled)
        wls_writef(writer, "\033[%sm", codes[style]);
    va_list values;
    va_start(values, format);
    write_formatted(writer, format, values);
    va_end(values);
    if (styled)
        wls_put(writer, "\033[0m");
}

wls_status wls_finish_writing(wls_writer *writer, wls_error *error)
{
    flush(writer);
    return writer->failed ? wls_fail(error, WLS_ERR_IO, "the output could not be written") : WLS_OK;
}

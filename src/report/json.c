#include "report/json.h"

#include "ir/function.h"

#include <assert.h>
#include <jansson.h>
#include <math.h>

enum {
    SCHEMA_VERSION = 1,
    MOST_DEPTH = 63,
};

static void start_value(wls_json *json, const char *key)
{
    wls_writer *writer = json->writer;
    if (json->has_member)
        wls_put(writer, ",");
    if (json->multiline >> json->depth & 1) {
        wls_put(writer, "\n");
        for (int i = __builtin_popcountll(json->multiline); i > 0; i--)
            wls_put(writer, " ");
    } else if (json->has_member && !json->in_html) {
        wls_put(writer, " ");
    }
    json->has_member = true;
    assert(!key == (json->depth == 0 || json->arrays >> json->depth & 1));
    if (key) {
        wls_put(writer, "\"");
        wls_put(writer, key);
        wls_put(writer, "\":");
        if (!json->in_html)
            wls_put(writer, " ");
    }
}

static void open_container(wls_json *json, const char *key, bool is_array, bool is_multiline)
{
    assert(json->depth < MOST_DEPTH);
    start_value(json, key);
    wls_write(json->writer, (wls_text){is_array ? "[" : "{", 1});
    json->depth++;
    json->arrays |= (uint64_t)is_array << json->depth;
    json->multiline |= (uint64_t)is_multiline << json->depth;
    json->has_member = false;
}

void wls_json_object(wls_json *json, const char *key)
{
    open_container(json, key, false, false);
}

void wls_json_object_lines(wls_json *json, const char *key)
{
    open_container(json, key, false, true);
}

void wls_json_array(wls_json *json, const char *key)
{
    open_container(json, key, true, false);
}

void wls_json_lines(wls_json *json, const char *key)
{
    open_container(json, key, true, true);
}

void wls_json_end(wls_json *json)
{
    assert(json->depth > 0);
    uint64_t innermost = UINT64_C(1) << json->depth--;
    wls_write(json->writer, (wls_text){json->arrays & innermost ? "]" : "}", 1});
    json->arrays &= ~innermost;
    json->multiline &= ~innermost;
    json->has_member = true;
}

wls_json wls_json_start(wls_writer *writer)
{
    wls_json json = {.writer = writer};
    wls_json_object_lines(&json, NULL);
    wls_json_unsigned(&json, "schema", SCHEMA_VERSION);
    return json;
}

void wls_json_finish(wls_json *json)
{
    assert(json->depth == 1);
    wls_put(json->writer, "\n}\n");
}

static bool needs_escape(const wls_json *json, char c)
{
    return (uint8_t)c < ' ' || c == '"' || c == '\\' || (c == '<' && json->in_html);
}

void wls_json_string(wls_json *json, const char *key, const char *string)
{
    if (!string) {
        wls_json_null(json, key);
        return;
    }
    wls_writer *writer = json->writer;
    start_value(json, key);
    wls_put(writer, "\"");
    for (const char *at = string;; string = ++at) {
        while (!needs_escape(json, *at))
            at++;
        wls_write(writer, wls_text_between(string, at));
        if (*at == '\0')
            break;
        if (*at == '"' || *at == '\\' || *at == '\n')
            wls_writef(writer, "\\%c", *at == '\n' ? 'n' : *at);
        else
            wls_writef(writer, "\\u%04x", (uint8_t)*at);
    }
    wls_put(writer, "\"");
}

void wls_json_text(wls_json *json, const char *key, wls_text text)
{
    wls_arena *arena = json->writer->scratch;
    wls_arena_mark mark = wls_arena_save(arena);
    wls_json_string(json, key, wls_printable(arena, text));
    wls_arena_restore(arena, mark);
}

void wls_json_unsigned(wls_json *json, const char *key, uint64_t number)
{
    start_value(json, key);
    wls_write_number(json->writer, number);
}

void wls_json_signed(wls_json *json, const char *key, int64_t number)
{
    start_value(json, key);
    if (number < 0)
        wls_put(json->writer, "-");
    wls_write_number(json->writer, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void wls_json_optional(wls_json *json, const char *key, bool known, uint64_t number)
{
    if (known)
        wls_json_unsigned(json, key, number);
    else
        wls_json_null(json, key);
}

/* By Jansson, since printf() would follow the locale of the program that we are part of. */
void wls_json_real(wls_json *json, const char *key, double number)
{
    if (!isfinite(number)) {
        wls_json_null(json, key);
        return;
    }
    char digits[32];
    json_t *real = json_real(number);
    size_t size =
        json_dumpb(real, digits, sizeof digits, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
    json_decref(real);
    if (size == 0)
        wls_out_of_memory();
    start_value(json, key);
    wls_write(json->writer, (wls_text){digits, size});
}

void wls_json_bool(wls_json *json, const char *key, bool value)
{
    start_value(json, key);
    wls_put(json->writer, value ? "true" : "false");
}

void wls_json_null(wls_json *json, const char *key)
{
    start_value(json, key);
    wls_put(json->writer, "null");
}

void wls_json_place(wls_json *json, uint32_t line, uint64_t address)
{
    wls_json_optional(json, "line", line != 0, line);
    wls_json_optional(json, "address", address != WLS_NO_ADDRESS, address);
}

/* Writes JSON as it goes, with no tree, and puts in the commas, quotes and line breaks.
 *
 *     wls_json json = wls_json_start(writer);
 *     wls_json_lines(&json, "functions");
 *     for (...) {
 *         wls_json_object(&json, NULL);
 *         wls_json_string(&json, "name", name);
 *         wls_json_end(&json);
 *     }
 *     wls_json_end(&json);
 *     wls_json_finish(&json);
 *
 * Each value takes its key, which is NULL within an array. A key is not escaped. */
#ifndef WLS_REPORT_JSON_H
#define WLS_REPORT_JSON_H

#include "report/writer.h"

/* For a bare value, start as `{.writer = writer}`. */
typedef struct wls_json {
    wls_writer *writer;
    bool in_html;    /* leave out blanks, and let no string end the script element around it */
    bool has_member; /* the innermost open object or array */
    unsigned depth;
    uint64_t arrays, multiline; /* a bit for each open object or array */
} wls_json;

/* Opens the outermost object, with a member on each line, and gives it its "schema". */
wls_json wls_json_start(wls_writer *writer);
/* Closes the outermost object, and ends the line. */
void wls_json_finish(wls_json *json);

/* These open an object or an array, on one line or with a line for each member. */
void wls_json_object(wls_json *json, const char *key);
void wls_json_object_lines(wls_json *json, const char *key);
void wls_json_array(wls_json *json, const char *key);
void wls_json_lines(wls_json *json, const char *key);
void wls_json_end(wls_json *json);

/* The string must be valid UTF-8, as printable text is. NULL is written as null. */
void wls_json_string(wls_json *json, const char *key, const char *string);
/* Text straight from the input, which is made printable. */
void wls_json_text(wls_json *json, const char *key, wls_text text);
void wls_json_unsigned(wls_json *json, const char *key, uint64_t number);
void wls_json_signed(wls_json *json, const char *key, int64_t number);
/* The number, or null if it is not `known`. */
void wls_json_optional(wls_json *json, const char *key, bool known, uint64_t number);
/* To ten digits; null if it is not finite. */
void wls_json_real(wls_json *json, const char *key, double number);
void wls_json_bool(wls_json *json, const char *key, bool value);
void wls_json_null(wls_json *json, const char *key);

/* The members "line" and "address": null for line 0, and for WLS_NO_ADDRESS. */
void wls_json_place(wls_json *json, uint32_t line, uint64_t address);

#endif

/* What the writers of the page's JSON share.
 *
 * Whatever there is one of for each instruction or finding is an array, for size, and its strings
 * are numbers in a table. web/report.js and web/kernel.js give names to the columns. */
#ifndef WLS_REPORT_PAGE_DATA_H
#define WLS_REPORT_PAGE_DATA_H

#include "report/json.h"
#include "report/page/page.h"

/* It points into itself, so it must not be copied. */
typedef struct wls_page_data {
    wls_json json;
    wls_arena *arena; /* not the writer's, parts of which are released as it writes */
    WLS_LIST(wls_text) strings;
    wls_map string_numbers;
    wls_writer *quoter; /* NULL until first used */
    wls_builder quoted;
} wls_page_data;

/* These open and close the outermost object, whose last member is the table of "strings". */
void wls_start_page_data(wls_page_data *data, wls_writer *writer, wls_arena *arena);
void wls_finish_page_data(wls_page_data *data);

/* Writes a string's number in the table. Text from the input is made printable; NULL is empty. */
void wls_page_text(wls_page_data *data, const char *key, wls_text text);
void wls_page_string(wls_page_data *data, const char *key, const char *string);
/* The number of a row, a block or the like. WLS_NONE is written as -1. */
void wls_page_index(wls_page_data *data, const char *key, uint32_t index);
void wls_page_numbers(wls_page_data *data, const uint64_t *numbers, size_t count);

/* The page quotes the text report rather than word things again, so the two cannot disagree. What
 * is written to this writer becomes one string, with a terminal's colours in it. */
wls_writer *wls_start_text_report(wls_page_data *data);
void wls_end_text_report(wls_page_data *data, const char *key);

/* The parts, each of which adds members to the outermost object. */
void wls_write_page_index(wls_page_data *data, const wls_page *page, const wls_report *report);
void wls_write_page_code(wls_page_data *data, const wls_page_subject *subject);
void wls_write_page_clocks(wls_page_data *data, const wls_page_subject *subject);

#endif

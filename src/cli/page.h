/* `--format html`: one page for check, analyze and trace, each of which brings its own settings. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "command.h"

/* Any member may be NULL or false, for the default. */
typedef struct page_plan {
    const waitless_model *model;
    waitless_analysis *analysis;
    unsigned waves; /* for the default analysis and traces */
    /* Makes a function's traces; NULL traces leave it with no listing. */
    waitless_status (*trace)(invocation *call, const waitless_module *module, size_t function,
                             void *subject, waitless_traces **traces);
    void *subject;
    /* After the last function. Returns false, having complained, to write no page. */
    bool (*finish)(invocation *call, waitless_report *report, void *subject);
    bool favours_findings; /* keep most of the page for the functions that have some */
} page_plan;

/* Returns the exit status of checking the input. */
int run_page(invocation *call, page_plan plan);

#endif

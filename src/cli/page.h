/* `--format html`: one page for check, analyze and trace, each of which brings its own settings. */
#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "command.h"

/* Any member may be NULL or false, for the default. */
typedef struct page_plan {
    const waitless_model *model;
    waitless_analysis *analysis;
    /* Makes a function's traces; NULL traces leave it off the page. */
    waitless_status (*trace)(invocation *call, const waitless_module *module, size_t function,
                             void *subject, waitless_traces **traces);
    void *subject;
    /* After the last function. Returns false, having complained, to write no page. */
    bool (*finish)(invocation *call, waitless_report *report, void *subject);
    bool favours_findings; /* list only the first few of the functions that have none */
} page_plan;

/* Returns the exit status of checking the input. */
int run_page(invocation *call, page_plan plan);

#endif

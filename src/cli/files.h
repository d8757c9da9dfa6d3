/* Turns the paths on the command line into a list of files. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "command.h"

typedef struct listed_file {
    char *path;
    bool was_found; /* in a directory, so it may have nothing to do with GPUs */
} listed_file;

typedef struct file_list {
    listed_file *files;
    size_t count;
} file_list;

/* Walks directories in name order, leaving out most hidden entries, and lists a file that has
 * several names once. What cannot be read is listed as if it had been named, so that opening it
 * says why.
 */
file_list list_files(const invocation *call);
void free_file_list(file_list *list);

/* Gives no input for a file that was found in a directory and has no GPU code, or has code only
 * for other chips than --target selects. */
waitless_status open_listed_file(waitless_context *context, const listed_file *file,
                                 waitless_input **input);

/* For when no function at all was found: says why, and returns the exit status. */
int complain_of_no_functions(const invocation *call);

#endif

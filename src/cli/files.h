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

/* Walks directories in name order, leaving out hidden entries, and lists a file that has several
 * names once. What cannot be read is listed as if it had been named, so that opening it says why.
 */
file_list list_files(const invocation *call);
void free_file_list(file_list *list);

/* Whether the file is worth opening. */
static inline bool is_wanted(const listed_file *file)
{
    return !file->was_found || waitless_recognise_file(file->path);
}

/* For when no function at all was found: says why, and returns the exit status. */
int complain_of_no_functions(const invocation *call);

#endif

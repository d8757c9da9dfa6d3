#include "files.h"

#include <fts.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct walk {
    file_list list;
    size_t capacity;
    void *seen; /* a tree of identities */
} walk;

typedef struct identity {
    dev_t device;
    ino_t inode;
} identity;

static int compare_identities(const void *left, const void *right)
{
    const identity *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static bool is_new(walk *state, const struct stat *facts)
{
    identity *key = allocated(malloc(sizeof *key));
    *key = (identity){facts->st_dev, facts->st_ino};
    if (*(identity **)allocated(tsearch(key, &state->seen, compare_identities)) == key)
        return true;
    free(key);
    return false;
}

static void add_file(walk *state, const char *path, bool was_found)
{
    file_list *list = &state->list;
    if (list->count == state->capacity) {
        state->capacity = state->capacity * 2 + 16;
        list->files = allocated(reallocarray(list->files, state->capacity, sizeof *list->files));
    }
    list->files[list->count++] = (listed_file){allocated(strdup(path)), was_found};
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_directory(walk *state, char *path)
{
    FTS *tree =
        allocated(fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        bool is_hidden = entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.';
        int kind = entry->fts_info;
        if (is_hidden || (kind == FTS_D && !is_new(state, entry->fts_statp)))
            fts_set(tree, entry, FTS_SKIP);
        else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
            add_file(state, entry->fts_path, false);
        else if (kind == FTS_SLNONE || (kind == FTS_F && is_new(state, entry->fts_statp)))
            add_file(state, entry->fts_path, true);
    }
    fts_close(tree);
}

file_list list_files(const invocation *call)
{
    walk state = {0};
    /* Named files come first: a directory that also holds one would otherwise filter it. */
    for (int directories = 0; directories < 2; directories++) {
        for (size_t i = 0; i < call->path_count; i++) {
            struct stat facts;
            bool exists = strcmp(call->paths[i], "-") != 0 && stat(call->paths[i], &facts) == 0;
            if (directories != (exists && S_ISDIR(facts.st_mode)))
                continue;
            if (directories)
                add_directory(&state, call->paths[i]);
            else if (!exists || is_new(&state, &facts))
                add_file(&state, call->paths[i], false);
        }
    }
    tdestroy(state.seen, free);
    return state.list;
}

void free_file_list(file_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->files[i].path);
    free(list->files);
}

int complain_of_no_functions(const invocation *call)
{
    if (call->selects_kernels) {
        complain("no function matches --kernel; `waitless list` shows the names");
        return EXIT_TROUBLE;
    }
    complain("no AMD GPU code was found");
    return EXIT_NOT_ANALYSED;
}

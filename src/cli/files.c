#include "files.h"

#include "guard.h"
#include "identities.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct walk {
    waitless_context *context;
    bool has_excluded;
    file_list list;
    size_t capacity;
    identity_set seen;
} walk;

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

/* ROCm keeps its libraries' code in .kpack, and libtool and wheels keep libraries in .libs. */
static bool is_passed_over(const FTSENT *entry)
{
    return entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.' &&
           strcmp(entry->fts_name, ".kpack") != 0 && strcmp(entry->fts_name, ".libs") != 0;
}

/* Settings that cannot be read would fail every file under them, so that ends the command. */
static bool is_excluded(walk *state, const char *path)
{
    bool excluded;
    if (!succeeded(state->context, waitless_is_excluded(state->context, path, &excluded)))
        exit(EXIT_TROUBLE);
    state->has_excluded |= excluded;
    return excluded;
}

static void add_directory(walk *state, char *path)
{
    FTS *tree =
        allocated(fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        int kind = entry->fts_info;
        if (kind == FTS_DP)
            continue;
        if (is_passed_over(entry) || is_excluded(state, entry->fts_path) ||
            (kind == FTS_D && !add_identity(&state->seen, entry->fts_statp)))
            fts_set(tree, entry, FTS_SKIP);
        else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
            add_file(state, entry->fts_path, false);
        else if (kind == FTS_SLNONE ||
                 (kind == FTS_F && add_identity(&state->seen, entry->fts_statp)))
            add_file(state, entry->fts_path, true);
    }
    fts_close(tree);
}

file_list list_files(const invocation *call)
{
    walk state = {.context = call->context};
    /* Named files come first: a directory that also holds one would otherwise filter it. */
    for (int directories = 0; directories < 2; directories++) {
        for (size_t i = 0; i < call->path_count; i++) {
            struct stat facts;
            bool exists = strcmp(call->paths[i], "-") != 0 && stat(call->paths[i], &facts) == 0;
            if (directories != (exists && S_ISDIR(facts.st_mode)))
                continue;
            if (directories)
                add_directory(&state, call->paths[i]);
            else if (!is_excluded(&state, call->paths[i]) &&
                     (!exists || add_identity(&state.seen, &facts)))
                add_file(&state, call->paths[i], false);
        }
    }
    free_identities(&state.seen);
    if (state.has_excluded && state.list.count == 0)
        complain("every file is excluded, by --exclude or .waitless.yaml");
    for (size_t i = 0; i < state.list.count; i++)
        note_input(call, state.list.files[i].path);
    return state.list;
}

void free_file_list(file_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->files[i].path);
    free(list->files);
}

waitless_status open_listed_file(waitless_context *context, const listed_file *file,
                                 waitless_input **input)
{
    *input = NULL;
    if (file->was_found && !waitless_recognise_file(file->path))
        return WAITLESS_OK;
    waitless_status status = waitless_open_file(context, file->path, input);
    return file->was_found && status == WAITLESS_BAD_USAGE ? WAITLESS_OK : status;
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

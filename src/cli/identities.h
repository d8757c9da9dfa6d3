/* A set of files, in which all the names of one file, through links of either kind, are equal. */
#ifndef CLI_IDENTITIES_H
#define CLI_IDENTITIES_H

#include <stdbool.h>
#include <sys/stat.h>

/* All zeros is empty. */
typedef struct identity_set {
    void *tree;
} identity_set;

/* False if it was there already. */
bool add_identity(identity_set *set, const struct stat *file);
bool has_identity(const identity_set *set, const struct stat *file);
void free_identities(identity_set *set);

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif

#include "identities.h"

#include "command.h"

#include <search.h>
#include <stdlib.h>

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

bool add_identity(identity_set *set, const struct stat *file)
{
    identity *key = allocated(malloc(sizeof *key));
    *key = (identity){file->st_dev, file->st_ino};
    if (*(identity **)allocated(tsearch(key, &set->tree, compare_identities)) == key)
        return true;
    free(key);
    return false;
}

bool has_identity(const identity_set *set, const struct stat *file)
{
    return tfind(&(identity){file->st_dev, file->st_ino}, &set->tree, compare_identities) != NULL;
}

void free_identities(identity_set *set)
{
    tdestroy(set->tree, free);
    set->tree = NULL;
}

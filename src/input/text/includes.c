#include "input/text/includes.h"

#include <limits.h>
#include <sys/stat.h>

static const char *folder_of(wls_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? wls_string(arena, wls_text_between(path, slash + (slash == path))) : ".";
}

static bool lies_under(const char *real_path, const char *folder)
{
    char real_folder[PATH_MAX];
    if (!realpath(folder, real_folder))
        return false;
    size_t size = strcmp(real_folder, "/") == 0 ? 0 : strlen(real_folder);
    return strncmp(real_path, real_folder, size) == 0 && real_path[size] == '/';
}

static bool may_read(const wls_include_search *search, const char *real_path)
{
    const wls_input_options *options = search->options;
    for (uint32_t i = 0; i < options->include_directories.count; i++)
        if (lies_under(real_path, options->include_directories.items[i]))
            return true;
    return options->is_on_disk &&
           (lies_under(real_path, ".") ||
            lies_under(real_path, folder_of(search->arena, search->main_file)));
}

static bool try_folder(wls_arena *arena, const char *folder, wls_text name,
                       wls_found_include *found)
{
    char real_path[PATH_MAX];
    found->path = strcmp(folder, ".") == 0 || name.data[0] == '/'
                      ? wls_string(arena, name)
                      : wls_format(arena, "%s/%.*s", folder, WLS_SHOW(name));
    if (!realpath(found->path, real_path))
        return false;
    found->real_path = wls_string(arena, wls_text_of(real_path));
    return true;
}

static bool search_folders(const wls_include_search *search, const char *includer, wls_text name,
                           wls_found_include *found)
{
    wls_arena *arena = search->arena;
    const wls_input_options *options = search->options;
    if (options->is_on_disk && try_folder(arena, ".", name, found))
        return true;
    for (uint32_t i = 0; i < options->include_directories.count; i++)
        if (try_folder(arena, options->include_directories.items[i], name, found))
            return true;
    if (includer != search->main_file && try_folder(arena, folder_of(arena, includer), name, found))
        return true;
    return options->is_on_disk &&
           try_folder(arena, folder_of(arena, search->main_file), name, found);
}

wls_status wls_find_include(const wls_include_search *search, const char *includer, wls_text name,
                            wls_found_include *found, wls_error *error)
{
    /* One message for both, so that it does not tell which files exist elsewhere. */
    if (name.size == 0 || !search_folders(search, includer, name, found) ||
        !may_read(search, found->real_path))
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "`%.*s` is not under %s; give the folder that holds it with -I",
                        WLS_SHOW(name),
                        search->options->is_on_disk
                            ? "this file's folder, the working folder or an include folder"
                            : "an include folder, and text from memory may read no other file");
    struct stat facts;
    if (stat(found->real_path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return wls_fail(error, WLS_ERR_MALFORMED, "`%s` is not a regular file", found->path);
    return WLS_OK;
}

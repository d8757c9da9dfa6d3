#include "check/settings/settings.h"

#include "base/file.h"
#include "input/options.h"

#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/stat.h>

#define SETTINGS_NAME ".waitless.yaml"
#define MISTAKEN_NAME ".waitless.yml"

enum {
    LARGEST_SETTINGS = 1 << 20
};

/* A cache owns one, and so does each input that it holds for, in whichever thread. */
typedef struct wls_shared_settings {
    wls_arena arena;
    atomic_uint owners;
    bool is_read;
    struct stat facts; /* of the file, when it was read */
    wls_settings settings;
} shared_settings;

static void release_settings(void *resource)
{
    shared_settings *shared = resource;
    if (!shared || --shared->owners)
        return;
    wls_arena_free(&shared->arena);
    free(shared);
}

void wls_empty_settings_cache(wls_settings_cache *cache)
{
    release_settings(cache->last);
    cache->last = NULL;
}

static bool is_current(const shared_settings *shared, const char *path, const struct stat *now)
{
    return shared && shared->is_read && strcmp(shared->settings.path, path) == 0 &&
           shared->facts.st_ino == now->st_ino && shared->facts.st_size == now->st_size &&
           memcmp(&shared->facts.st_ctim, &now->st_ctim, sizeof now->st_ctim) == 0;
}

static wls_status load(wls_settings_cache *cache, const char *path, const struct stat *facts,
                       wls_error *error)
{
    if (is_current(cache->last, path, facts))
        return WLS_OK;
    if (!S_ISREG(facts->st_mode))
        return wls_fail(error, WLS_ERR_IO, "%s is not a regular file", path);
    wls_empty_settings_cache(cache);
    shared_settings *shared = cache->last = calloc(1, sizeof *shared);
    if (!shared)
        wls_out_of_memory();
    shared->owners = 1;
    shared->facts = *facts;
    wls_settings *settings = &shared->settings;
    settings->path = wls_string(&shared->arena, wls_text_of(path));
    settings->directory =
        wls_string(&shared->arena, wls_text_between(path, strrchr(path, '/') + 1));
    wls_text text;
    WLS_TRY(wls_read_file(&shared->arena, path, LARGEST_SETTINGS, &text, error));
    WLS_TRY(wls_parse_settings(&shared->arena, text, settings, error));
    shared->is_read = true;
    return WLS_OK;
}

/* With links followed in the directories, but not in the last part: a file that is linked into a
 * project is that project's. NULL if the directory cannot be reached. */
static const char *absolute_path(wls_arena *arena, const char *path)
{
    char real[PATH_MAX];
    const char *name = basename(wls_string(arena, wls_text_of(path)));
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return realpath(path, real) ? wls_string(arena, wls_text_of(real)) : NULL;
    if (!realpath(dirname(wls_string(arena, wls_text_of(path))), real))
        return NULL;
    return wls_format(arena, "%s/%s", real[1] ? real : "", name);
}

/* Leaves the nearest settings above an absolute path in the cache, if there are any. */
static wls_status load_nearest(wls_arena *arena, wls_settings_cache *cache, const char *file,
                               bool *exists, wls_error *error)
{
    char *path = WLS_NEW_RAW(arena, char, strlen(file) + sizeof SETTINGS_NAME);
    memcpy(path, file, strlen(file));
    for (char *slash = path + strlen(file); (slash = memrchr(path, '/', (size_t)(slash - path)));) {
        struct stat facts;
        memcpy(slash + 1, SETTINGS_NAME, sizeof SETTINGS_NAME);
        *exists = stat(path, &facts) == 0;
        if (*exists)
            return load(cache, path, &facts, error);
        memcpy(slash + 1, MISTAKEN_NAME, sizeof MISTAKEN_NAME);
        if (stat(path, &facts) == 0)
            return wls_fail(error, WLS_ERR_MALFORMED, "%s is not read; name it " SETTINGS_NAME,
                            path);
    }
    return WLS_OK;
}

wls_status wls_find_settings(wls_arena *arena, wls_settings_cache *cache, const char *path,
                             wls_file_settings *found, wls_error *error)
{
    *found = (wls_file_settings){0};
    const char *file = absolute_path(arena, path);
    bool exists = false;
    if (file)
        WLS_TRY(load_nearest(arena, cache, file, &exists, error));
    if (!exists)
        return WLS_OK;
    cache->last->owners++;
    wls_arena_defer(arena, release_settings, cache->last);

    const wls_settings *settings = &cache->last->settings;
    const char *relative = file + strlen(settings->directory);
    found->path = settings->path;
    found->is_excluded = wls_matches_path(&settings->excluded, relative, true, arena);
    for (uint32_t i = 0; i < settings->sections.count; i++) {
        const wls_settings_section *section = &settings->sections.items[i];
        if (section->paths.count && !wls_matches_path(&section->paths, relative, true, arena))
            continue;
        WLS_PUSH(arena, &found->sections, section);
        found->baseline = section->baseline ? section->baseline : found->baseline;
    }
    return WLS_OK;
}

void wls_add_file_settings(wls_arena *arena, wls_file_settings *settings,
                           wls_input_options *options)
{
    wls_input_options own = *options, all = {0};
    settings->own_launch = WLS_COPY(arena, wls_launch_options, &own.launch, 1);
    for (uint32_t i = 0; i < settings->sections.count; i++)
        if (settings->sections.items[i]->kernels.count == 0)
            wls_overlay_input_options(arena, &all, &settings->sections.items[i]->input);
    wls_overlay_input_options(arena, &all, &own);
    options->target = all.target;
    options->wave_size = all.wave_size;
    options->include_directories = all.include_directories;
    options->symbols = all.symbols;
    options->launch = all.launch;
}

static bool holds_for_kernel(const wls_settings_section *section, const char *symbol,
                             const char *name, wls_arena *arena)
{
    bool matches = section->kernels.count == 0;
    wls_arena_mark mark = wls_arena_save(arena);
    for (uint32_t i = 0; i < section->kernels.count && !matches; i++)
        matches = wls_matches_kernel(section->kernels.items[i], symbol, name, arena);
    wls_arena_restore(arena, mark);
    return matches;
}

wls_function_settings wls_settings_for_function(wls_arena *arena, const wls_file_settings *file,
                                                const char *symbol,
                                                const wls_rule_levels *own_levels)
{
    wls_function_settings result = {0};
    if (file->sections.count) {
        const char *name = file->sections.count > 1 ? wls_demangle(arena, symbol) : symbol;
        wls_launch_options *launch = WLS_NEW(arena, wls_launch_options);
        for (uint32_t i = 0; i < file->sections.count; i++) {
            const wls_settings_section *section = file->sections.items[i];
            if (!holds_for_kernel(section, symbol, name, arena))
                continue;
            wls_overlay_launch(arena, launch, &section->input.launch);
            wls_overlay_levels(arena, &result.levels, &section->levels);
            result.launch = section->kernels.count ? launch : result.launch;
        }
        wls_overlay_launch(arena, launch, file->own_launch);
    }
    wls_overlay_levels(arena, &result.levels, own_levels);
    return result;
}

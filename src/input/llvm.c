#include "input/llvm.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OLDEST_LLVM = 19,
    NEWEST_LLVM = 40, /* how far up to look for versioned names */
};

/* Debian keeps the library where the dynamic linker looks, not under the prefix. */
#define LIBRARY_NAME "libLLVM.so.%ld.1"

#define ADVICE                                                                                     \
    "install LLVM 19 or newer (`apt install llvm-22`, or ROCm's), or set WAITLESS_LLVM to the "    \
    "directory that it is installed in"

typedef WLS_LIST(const char *) path_list;

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const char *environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The prefix of a program at PREFIX/bin/PROGRAM, or of a library at PREFIX/lib/LIBRARY. */
static const char *prefix_of(wls_arena *arena, const char *file)
{
    const char *slash = strrchr(file, '/');
    return slash ? wls_format(arena, "%.*s/..", (int)(slash - file), file) : "..";
}

/* The directories that may hold an LLVM's bin/ and lib/, best first. */
static path_list find_prefixes(wls_arena *arena)
{
    path_list prefixes = {0};
    const char *chosen = environment("WAITLESS_LLVM");
    if (chosen) {
        WLS_PUSH(arena, &prefixes, is_file(chosen) ? prefix_of(arena, chosen) : chosen);
        WLS_PUSH(arena, &prefixes, wls_format(arena, "%s/llvm", chosen)); /* ROCm's root */
        return prefixes;
    }
    /* Debian and Ubuntu; Fedora; Arch; Gentoo. */
    static const char *const versioned[] = {"/usr/lib/llvm-", "/usr/lib64/llvm", "/usr/lib/llvm",
                                            "/usr/lib/llvm/"};
    for (int version = NEWEST_LLVM; version >= OLDEST_LLVM; version--)
        for (size_t i = 0; i < WLS_COUNT_OF(versioned); i++) {
            const char *prefix = wls_format(arena, "%s%d", versioned[i], version);
            if (access(prefix, X_OK) == 0)
                WLS_PUSH(arena, &prefixes, prefix);
        }
    const char *rocm = environment("ROCM_PATH");
    WLS_PUSH(arena, &prefixes, wls_format(arena, "%s/llvm", rocm ? rocm : "/opt/rocm"));
    for (const char *path = environment("PATH"); path && *path;) {
        size_t size = strcspn(path, ":");
        if (path[0] == '/')
            WLS_PUSH(arena, &prefixes, wls_format(arena, "%.*s/..", (int)size, path));
        path += size + (path[size] == ':');
    }
    WLS_PUSH(arena, &prefixes, "/usr");
    return prefixes;
}

static wls_status fail_to_find(const char *what, wls_error *error)
{
    const char *chosen = environment("WAITLESS_LLVM");
    if (chosen)
        return wls_fail(error, WLS_ERR_NEEDS_LLVM,
                        "this input needs %s, and WAITLESS_LLVM (%s) has none: " ADVICE, what,
                        chosen);
    return wls_fail(error, WLS_ERR_NEEDS_LLVM, "this input needs %s, and none was found: " ADVICE,
                    what);
}

wls_status wls_fail_on_chip(const wls_target *target, wls_error *error)
{
    return wls_fail(error, WLS_ERR_NEEDS_LLVM,
                    "the LLVM that was found does not know %s; install a newer one (`apt install "
                    "llvm-22`), or set WAITLESS_LLVM to its directory",
                    target->processor->llvm_name);
}

static void release_matches(void *matches)
{
    globfree(matches);
}

/* Names in the prefix's library directories, without opening anything. */
static glob_t *match_libraries(wls_arena *arena, const char *prefix, const char *pattern)
{
    glob_t *matches = WLS_NEW(arena, glob_t);
    glob(wls_format(arena, "%s/{lib,lib64}/%s", prefix, pattern), GLOB_BRACE, NULL, matches);
    wls_arena_defer(arena, release_matches, matches);
    return matches;
}

/* libLLVM.so.19.1 and its successors: LLVM has put its version in this name since release 18. */
static const char *find_library(wls_arena *arena, const char *prefix)
{
    const glob_t *matches = match_libraries(arena, prefix, "libLLVM.so.{19,[2-9][0-9]}.*");
    return matches->gl_pathc ? matches->gl_pathv[matches->gl_pathc - 1] : NULL;
}

/* 19 for Debian's /usr/lib/llvm-19 and anything under it; otherwise 0. */
static long version_in_path(const char *path)
{
    const char *name = strstr(path, "/lib/llvm-");
    return name ? strtol(name + strlen("/lib/llvm-"), NULL, 10) : 0;
}

/* Whether the program is known to be too old, from where it is installed. Starting it to ask would
 * double the time that a small file takes. */
static bool is_too_old(wls_arena *arena, const char *program)
{
    char *real = realpath(program, NULL); /* /usr/bin/llvm-mc is often a link */
    if (!real)
        return false;
    wls_arena_defer(arena, free, real);
    if (version_in_path(real))
        return version_in_path(real) < OLDEST_LLVM;
    const char *prefix = prefix_of(arena, real);
    return !find_library(arena, prefix) &&
           match_libraries(arena, prefix, "libLLVM-{[3-9].*,1[0-8]*}.so*")->gl_pathc > 0;
}

wls_status wls_find_assembler(wls_arena *arena, const char **path, wls_error *error)
{
    path_list prefixes = find_prefixes(arena);
    for (uint32_t i = 0; i < prefixes.count; i++) {
        *path = wls_format(arena, "%s/bin/llvm-mc", prefixes.items[i]);
        if (access(*path, X_OK) == 0 && !is_too_old(arena, *path))
            return WLS_OK;
    }
    return fail_to_find("LLVM's assembler, llvm-mc", error);
}

wls_status wls_load_llvm(wls_arena *arena, void **library, wls_error *error)
{
    path_list candidates = {0};
    path_list prefixes = find_prefixes(arena);
    for (uint32_t i = 0; i < prefixes.count; i++) {
        const char *path = find_library(arena, prefixes.items[i]);
        long version = version_in_path(prefixes.items[i]);
        if (!path && version >= OLDEST_LLVM)
            path = wls_format(arena, LIBRARY_NAME, version);
        if (path)
            WLS_PUSH(arena, &candidates, path);
    }
    /* The library may be installed without the programs. */
    if (!environment("WAITLESS_LLVM"))
        for (long version = NEWEST_LLVM; version >= OLDEST_LLVM; version--)
            WLS_PUSH(arena, &candidates, wls_format(arena, LIBRARY_NAME, version));

    for (uint32_t i = 0; i < candidates.count; i++) {
        *library = dlopen(candidates.items[i], RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
        if (*library)
            return WLS_OK;
    }
    return fail_to_find("LLVM's disassembler", error);
}

wls_status wls_require_disassembler(wls_arena *arena, wls_error *error)
{
    wls_arena_mark mark = wls_arena_save(arena);
    const char *program;
    void *library;
    wls_status status = wls_find_assembler(arena, &program, error);
    if (status != WLS_OK)
        status = wls_load_llvm(arena, &library, error);
    wls_arena_restore(arena, mark);
    return status;
}

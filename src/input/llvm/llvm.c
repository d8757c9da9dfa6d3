#include "input/llvm/llvm.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OLDEST_LLVM = 19,
    NEWEST_LLVM = 40, /* how far up to look for versioned names */
};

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

static void add_prefix(wls_arena *arena, wls_file_paths *prefixes, const char *prefix)
{
    if (access(prefix, X_OK) == 0)
        WLS_PUSH(arena, prefixes, prefix);
}

/* ROCm's packages keep LLVM in ROOT/llvm, and builds by TheRock in ROOT/lib/llvm. */
static void add_root(wls_arena *arena, wls_file_paths *prefixes, const char *root)
{
    add_prefix(arena, prefixes, root);
    add_prefix(arena, prefixes, wls_format(arena, "%s/llvm", root));
    add_prefix(arena, prefixes, wls_format(arena, "%s/lib/llvm", root));
}

/* The directories that may hold an LLVM's bin/ and lib/, best first. */
static wls_file_paths find_prefixes(wls_arena *arena)
{
    wls_file_paths prefixes = {0};
    const char *chosen = environment("WAITLESS_LLVM");
    if (chosen) {
        add_root(arena, &prefixes, is_file(chosen) ? prefix_of(arena, chosen) : chosen);
        return prefixes;
    }
    /* Debian and Ubuntu; Fedora; Arch; Gentoo. */
    static const char *const versioned[] = {"/usr/lib/llvm-", "/usr/lib64/llvm", "/usr/lib/llvm",
                                            "/usr/lib/llvm/"};
    for (int version = NEWEST_LLVM; version >= OLDEST_LLVM; version--)
        for (size_t i = 0; i < WLS_COUNT_OF(versioned); i++)
            add_prefix(arena, &prefixes, wls_format(arena, "%s%d", versioned[i], version));
    const char *rocm = environment("ROCM_PATH");
    add_root(arena, &prefixes, rocm ? rocm : "/opt/rocm");
    for (const char *path = environment("PATH"); path && *path;) {
        size_t size = strcspn(path, ":");
        if (path[0] == '/')
            add_root(arena, &prefixes, wls_format(arena, "%.*s/..", (int)size, path));
        path += size + (path[size] == ':');
    }
    add_prefix(arena, &prefixes, "/usr");
    return prefixes;
}

static void release_matches(void *matches)
{
    globfree(matches);
}

/* Names in the prefix's library directories, in order. */
static const glob_t *match_libraries(wls_arena *arena, const char *prefix, const char *pattern)
{
    glob_t *matches = WLS_NEW(arena, glob_t);
    glob(wls_format(arena, "%s/{lib,lib64}/%s", prefix, pattern), GLOB_BRACE, NULL, matches);
    wls_arena_defer(arena, release_matches, matches);
    return matches;
}

/* libLLVM.so.19.1 and its successors: LLVM has put its version in this name since release 18. */
#define LIBRARY_NAMES "libLLVM.so.{19,[2-9][0-9]}.*"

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
    char real[PATH_MAX]; /* /usr/bin/llvm-mc is often a link */
    if (!realpath(program, real))
        return false;
    if (version_in_path(real))
        return version_in_path(real) < OLDEST_LLVM;
    const char *prefix = prefix_of(arena, real);
    return match_libraries(arena, prefix, LIBRARY_NAMES)->gl_pathc == 0 &&
           match_libraries(arena, prefix, "libLLVM-{[3-9].*,1[0-8]*}.so*")->gl_pathc > 0;
}

/* The path stays as it is, since ld.lld is a link that acts by its name. */
static void add_once(wls_arena *arena, wls_file_paths *found, const char *path)
{
    struct stat file, other;
    if (stat(path, &file) != 0)
        return;
    for (uint32_t i = 0; i < found->count; i++)
        if (stat(found->items[i], &other) == 0 && other.st_dev == file.st_dev &&
            other.st_ino == file.st_ino)
            return;
    WLS_PUSH(arena, found, path);
}

static void add_libraries(wls_arena *arena, wls_file_paths *found, const char *prefix)
{
    /* Debian keeps them where the dynamic linker looks, with or without the programs. */
    long version = version_in_path(prefix);
    const char *pattern = LIBRARY_NAMES;
    if (version >= OLDEST_LLVM && wls_text_starts_with(wls_text_of(prefix), "/usr/lib/llvm-")) {
        prefix = "/usr";
        pattern = wls_format(arena, "*-linux-gnu/libLLVM.so.%ld.1", version);
    } else if (strcmp(prefix, "/usr") == 0) {
        pattern = "{,*-linux-gnu/}" LIBRARY_NAMES;
    }
    const glob_t *matches = match_libraries(arena, prefix, pattern);
    for (size_t i = matches->gl_pathc; i-- > 0;)
        add_once(arena, found, matches->gl_pathv[i]);
}

wls_file_paths wls_find_llvm(wls_arena *arena, wls_llvm_piece piece)
{
    wls_file_paths prefixes = find_prefixes(arena), found = {0};
    for (uint32_t i = 0; i < prefixes.count; i++) {
        if (piece == WLS_LLVM_LIBRARY) {
            add_libraries(arena, &found, prefixes.items[i]);
            continue;
        }
        const char *path = wls_format(arena, "%s/bin/%s", prefixes.items[i],
                                      piece == WLS_LLVM_LINKER ? "ld.lld" : "llvm-mc");
        if (access(path, X_OK) == 0 && !is_too_old(arena, path))
            add_once(arena, &found, path);
    }
    return found;
}

wls_status wls_fail_to_find(wls_llvm_piece piece, wls_error *error)
{
    static const char *const names[] = {[WLS_LLVM_LIBRARY] = "disassembler",
                                        [WLS_LLVM_ASSEMBLER] = "assembler, llvm-mc",
                                        [WLS_LLVM_LINKER] = "linker, ld.lld"};
    const char *chosen = environment("WAITLESS_LLVM");
    wls_set_error(error,
                  ": install LLVM 19 or newer (`apt install %s`, or ROCm's), or set WAITLESS_LLVM "
                  "to the directory that it is installed in",
                  piece == WLS_LLVM_LINKER ? "lld-22" : "llvm-22");
    if (chosen)
        wls_prefix_error(error, "this input needs LLVM's %s, and WAITLESS_LLVM (%s) has none",
                         names[piece], chosen);
    else
        wls_prefix_error(error, "this input needs LLVM's %s, and none was found", names[piece]);
    return WLS_ERR_NEEDS_LLVM;
}

wls_status wls_fail_on_chip(const wls_target *target, wls_error *error)
{
    return wls_fail(error, WLS_ERR_NEEDS_LLVM,
                    "no LLVM that was found knows %s; install a newer one (`apt install llvm-22`), "
                    "or set WAITLESS_LLVM to its directory",
                    target->processor->llvm_name);
}

wls_status wls_require_disassembler(wls_arena *arena, wls_error *error)
{
    wls_arena_mark mark = wls_arena_save(arena);
    bool found = wls_find_llvm(arena, WLS_LLVM_ASSEMBLER).count > 0 ||
                 wls_find_llvm(arena, WLS_LLVM_LIBRARY).count > 0;
    wls_arena_restore(arena, mark);
    return found ? WLS_OK : wls_fail_to_find(WLS_LLVM_LIBRARY, error);
}

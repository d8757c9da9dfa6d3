#include "report/page/source_files.h"

#include "base/file.h"
#include "input/text/includes.h"

enum {
    LARGEST_FILE = 8 << 20
};

static bool is_named_like_source(const char *path)
{
    static const char *const endings[] = {".c",    ".cc",   ".cl",  ".cpp", ".cu",  ".cuh",
                                          ".cxx",  ".f90",  ".h",   ".hh",  ".hip", ".hpp",
                                          ".hxx",  ".inc",  ".inl", ".ipp", ".jl",  ".ll",
                                          ".mlir", ".mojo", ".py",  ".rs",  ".s",   ".asm"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < WLS_COUNT_OF(endings); i++)
        if (wls_text_is_ignoring_case(wls_text_of(ending), endings[i]))
            return true;
    return false;
}

static wls_line_index read_lines(wls_arena *keep, const char *path, wls_arena *scratch)
{
    wls_text text;
    wls_error ignored;
    if (wls_read_file(scratch, path, LARGEST_FILE, &text, &ignored) != WLS_OK)
        return (wls_line_index){0};
    return wls_index_lines(keep, (wls_text){wls_string(keep, text), text.size});
}

wls_line_index wls_read_source_file(wls_source_files *files, const wls_module *module,
                                    const wls_input_options *options, const char *name,
                                    wls_arena *scratch)
{
    wls_arena_mark mark = wls_arena_save(scratch);
    wls_include_search search = {scratch, options, module->file};
    wls_found_include found;
    wls_error ignored;
    wls_line_index lines = {0};
    if (wls_find_include(&search, module->file, wls_text_of(name), &found, &ignored) == WLS_OK &&
        is_named_like_source(found.real_path)) {
        wls_text path = wls_text_of(found.real_path);
        uint32_t *index = wls_map_add(files->arena, &files->index_of_path, &path);
        if (*index == WLS_NONE) {
            wls_line_index read = read_lines(files->arena, found.real_path, scratch);
            WLS_PUSH(files->arena, &files->indexes, read);
            *index = files->indexes.count - 1;
        }
        lines = files->indexes.items[*index];
    }
    wls_arena_restore(scratch, mark);
    return lines;
}

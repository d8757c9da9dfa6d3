#include "input/disassembly/round_trip.h"

#include "input/disassembly/source_text.h"
#include "input/encoding.h"
#include "input/llvm/tool.h"

#include <inttypes.h>
#include <stdio.h>

/* Each attempt but the last finds pieces that must fall back: instructions, then blocks that do not
 * assemble, then blocks that assemble to other bytes. */
enum {
    MOST_ATTEMPTS = 4
};

/* ---- Running LLVM ---- */

static wls_status assemble(const wls_object_outline *outline, wls_text source,
                           const char *output_option, wls_outcome *outcome, wls_error *error)
{
    wls_arena *arena = outline->arena;
    const wls_target *target = &outline->target;
    /* The options give the chip, which LLVM may know by another name than the source does. */
    char *copy = wls_string(arena, source), *directive = strstr(copy, WLS_TARGET_DIRECTIVE);
    if (directive)
        *directive = ';';
    int input;
    WLS_TRY(wls_new_memory_file(arena, (wls_text){copy, source.size}, &input, error));
    const char *arguments[] = {"-triple=amdgcn-amd-amdhsa",
                               wls_format(arena, "-mcpu=%s", target->processor->llvm_name),
                               wls_features_option(arena, target, WLS_UNSPECIFIED),
                               "--no-warn",
                               output_option,
                               NULL};
    return wls_run_tool(arena, &(wls_command){WLS_LLVM_ASSEMBLER, target, arguments, &input, 1},
                        outcome, error);
}

static wls_status pass_on(const char *program, const wls_outcome *outcome, wls_error *error)
{
    wls_text messages = outcome->messages, first = wls_text_of("it crashed");
    wls_next_line(&messages, &first);
    return wls_fail(error, WLS_ERR_UNSUPPORTED, "%s does not accept its source: %.*s", program,
                    WLS_SHOW(first));
}

/* -O0 keeps strings where they are, since tables that are now plain data point into them. */
static wls_status link_object(const wls_object_outline *outline, wls_bytes *object,
                              wls_error *error)
{
    wls_arena *arena = outline->arena;
    int input;
    WLS_TRY(wls_new_memory_file(arena, wls_bytes_as_text(*object), &input, error));
    const char *arguments[] = {"-shared",
                               "-O0",
                               "--threads=1",
                               "/proc/self/fd/0",
                               "-o",
                               "-",
                               outline->elf.stripped ? "--strip-all" : NULL,
                               NULL};
    wls_outcome outcome;
    WLS_TRY(wls_run_tool(arena,
                         &(wls_command){WLS_LLVM_LINKER, &outline->target, arguments, &input, 1},
                         &outcome, error));
    *object = outcome.output;
    return outcome.succeeded ? WLS_OK : pass_on("ld.lld", &outcome, error);
}

/* ---- Finding the pieces that LLVM spells inexactly ---- */

static wls_bytes bytes_of(const wls_object_outline *outline, const wls_source_piece *piece)
{
    return (wls_bytes){outline->elf.sections[piece->place.section].bytes.data + piece->place.offset,
                       piece->size};
}

/* Whether the line ends with "; encoding: [0x00,0x00,0x80,0xbf]" for just these bytes. */
static bool shows_encoding(wls_text line, wls_bytes bytes)
{
    char expected[sizeof "[]" + WLS_LONGEST_ENCODING * sizeof "0x00"], *end = expected;
    for (size_t i = 0; i < bytes.size; i++)
        end += sprintf(end, "%c0x%02x", i ? ',' : '[', bytes.data[i]);
    (void)sprintf(end, "]");
    return wls_text_contains(line, expected);
}

/* Assembles each distinct instruction by itself, after a label that has its number. */
static wls_status test_instructions(wls_object_outline *outline, wls_error *error)
{
    wls_arena *arena = outline->arena;
    wls_source_piece *pieces = outline->pieces.items;
    wls_map firsts = {0};
    wls_builder text = {.arena = arena};
    for (uint32_t i = 0; i < outline->pieces.count; i++) {
        if (pieces[i].kind != WLS_SOURCE_INSTRUCTION || pieces[i].falls_back)
            continue;
        uint32_t *first =
            wls_map_at(arena, &firsts, wls_bytes_as_text(bytes_of(outline, &pieces[i])));
        if (*first == WLS_NONE)
            wls_appendf(&text, "P%u:\n%s\n", *first = i, pieces[i].text);
    }
    wls_outcome outcome;
    WLS_TRY(assemble(outline, wls_text_of(wls_built(&text)), "--show-encoding", &outcome, error));
    bool *is_exact = WLS_NEW_ARRAY(arena, bool, outline->pieces.count);
    wls_text rest = wls_bytes_as_text(outcome.output);
    size_t number = SIZE_MAX;
    for (wls_text line; wls_next_line(&rest, &line);) {
        if (wls_text_starts_with(line, "P"))
            number = strtoul(wls_string(arena, line) + 1, NULL, 10);
        else if (number < outline->pieces.count)
            is_exact[number] |= shows_encoding(line, bytes_of(outline, &pieces[number]));
    }
    for (uint32_t i = 0; i < outline->pieces.count; i++) {
        if (pieces[i].kind != WLS_SOURCE_INSTRUCTION || pieces[i].falls_back)
            continue;
        uint32_t first = wls_map_get(&firsts, wls_bytes_as_text(bytes_of(outline, &pieces[i])));
        pieces[i].falls_back = !is_exact[first] || strcmp(pieces[i].text, pieces[first].text) != 0;
    }
    return WLS_OK;
}

static int compare_lines(const void *left, const void *right)
{
    return WLS_ORDER((*(wls_source_piece *const *)left)->line,
                     (*(wls_source_piece *const *)right)->line);
}

/* Each block that llvm-mc has an error in, or just after, falls back. Returns whether any did. */
static bool drop_rejected_blocks(wls_object_outline *outline, wls_text messages)
{
    static const char heading[] = "<stdin>:";
    WLS_LIST(wls_source_piece *) blocks = {0};
    for (uint32_t i = 0; i < outline->pieces.count; i++)
        if (outline->pieces.items[i].kind == WLS_SOURCE_BLOCK &&
            !outline->pieces.items[i].falls_back)
            WLS_PUSH(outline->arena, &blocks, &outline->pieces.items[i]);
    WLS_SORT(&blocks, compare_lines);
    uint32_t passed = 0; /* blocks that start at or before the error; errors come in order */
    for (wls_text message; wls_next_line(&messages, &message);) {
        if (!wls_text_starts_with(message, heading))
            continue;
        size_t line = strtoul(wls_string(outline->arena, message) + strlen(heading), NULL, 10);
        while (passed < blocks.count && blocks.items[passed]->line <= line)
            passed++;
        if (passed)
            blocks.items[passed - 1]->falls_back = true;
    }
    return passed > 0;
}

static bool is_any_section(const wls_section *section)
{
    (void)section;
    return true;
}

/* The copy's contents, with the original's bytes in each field that the linker has yet to fill.
 * Empty if the sizes differ. */
static wls_bytes fill_relocated_fields(wls_arena *arena, const wls_elf *copy, uint32_t section,
                                       wls_bytes original)
{
    if (section == WLS_NONE || copy->sections[section].bytes.size != original.size)
        return (wls_bytes){0};
    uint8_t *filled = WLS_COPY(arena, uint8_t, copy->sections[section].bytes.data, original.size);
    uint32_t end = wls_first_relocation(copy, section, original.size);
    for (uint32_t i = wls_first_relocation(copy, section, 0); i < end; i++) {
        const wls_relocation *at = &copy->relocations[i];
        size_t size = at->type == WLS_R_ABS64 || at->type == WLS_R_REL64 ? 8
                      : at->type == WLS_R_REL16                          ? 2
                      : at->type == WLS_R_GOTPCREL                       ? 8
                                                                         : 4;
        memcpy(filled + at->offset, original.data + at->offset,
               WLS_MIN(size, original.size - at->offset));
    }
    return (wls_bytes){filled, original.size};
}

static bool keeps_relocations(const wls_elf *original, const wls_elf *copy, const uint32_t *matches)
{
    for (uint32_t i = 0; i < original->relocation_count; i++) {
        const wls_relocation *old = &original->relocations[i];
        uint32_t found = wls_first_relocation(copy, matches[old->section], old->offset);
        const wls_relocation *new =
            found < copy->relocation_count ? &copy->relocations[found] : NULL;
        if (old->type != WLS_R_NONE && (!new || new->section != matches[old->section] ||
                                        new->offset != old->offset || new->type != old->type))
            return false;
    }
    return true;
}

/* Sets `difference` to what differs, or NULL; a block that differs falls back. */
static wls_status compare_with_copy(wls_object_outline *outline, wls_bytes assembled,
                                    const char **difference, wls_error *error)
{
    wls_arena *arena = outline->arena;
    const wls_elf *elf = &outline->elf;
    wls_elf copy;
    WLS_TRY(wls_open_elf(arena, assembled, &copy, error));
    WLS_TRY(wls_read_symbols(arena, &copy, error));
    WLS_TRY(wls_read_relocations(arena, &copy, is_any_section, error));
    const uint32_t *matches = wls_match_sections(arena, elf, &copy);
    wls_bytes *contents = WLS_NEW_ARRAY(arena, wls_bytes, elf->section_count);
    *difference = keeps_relocations(elf, &copy, matches) ? NULL : "relocations";
    for (uint32_t i = 0; i < elf->section_count; i++) {
        wls_bytes original = elf->sections[i].bytes;
        if (!wls_is_written(outline, i) || original.size == 0)
            continue;
        contents[i] = fill_relocated_fields(arena, &copy, matches[i], original);
        if (!wls_text_equal(wls_bytes_as_text(contents[i]), wls_bytes_as_text(original)))
            *difference = elf->sections[i].name;
    }
    for (uint32_t i = 0; i < outline->pieces.count; i++) {
        wls_source_piece *piece = &outline->pieces.items[i];
        wls_bytes made;
        if (piece->kind == WLS_SOURCE_BLOCK)
            piece->falls_back |= !wls_slice(contents[piece->place.section], piece->place.offset,
                                            piece->size, &made) ||
                                 memcmp(made.data, bytes_of(outline, piece).data, piece->size) != 0;
    }
    return WLS_OK;
}

wls_status wls_write_exact_source(wls_object_outline *outline, wls_text *source, wls_error *error)
{
    const char *difference = NULL;
    for (unsigned attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        wls_outcome outcome;
        *source = wls_write_outline(outline);
        WLS_TRY(assemble(outline, *source, "-filetype=obj", &outcome, error));
        if (outcome.succeeded)
            WLS_TRY(compare_with_copy(outline, outcome.output, &difference, error));
        if (outcome.succeeded && !difference)
            return WLS_OK;
        if (attempt == 0)
            WLS_TRY(test_instructions(outline, error));
        else if (!outcome.succeeded && !drop_rejected_blocks(outline, outcome.messages))
            return pass_on("llvm-mc", &outcome, error);
    }
    return wls_fail(error, WLS_ERR_UNSUPPORTED, "no source was found that gives the same %s",
                    difference ? difference : "object");
}

/* ---- Back to an object ---- */

static wls_status restore_names(wls_arena *arena, uint8_t *bytes, size_t size, wls_error *error)
{
    wls_elf elf;
    WLS_TRY(wls_open_elf(arena, (wls_bytes){bytes, size}, &elf, error));
    for (const wls_section *table = elf.sections; table < elf.sections + elf.section_count;
         table++) {
        uint8_t *at = bytes + table->header.sh_offset, *end = at + table->bytes.size;
        while (table->header.sh_type == SHT_STRTAB &&
               (at = memmem(at, (size_t)(end - at), WLS_DUPLICATE_SUFFIX,
                            strlen(WLS_DUPLICATE_SUFFIX))))
            *at = '\0';
    }
    return WLS_OK;
}

wls_status wls_rebuild_object(const wls_object_outline *outline, wls_text source, wls_bytes *object,
                              wls_error *error)
{
    const wls_elf *original = &outline->elf;
    wls_outcome outcome;
    WLS_TRY(assemble(outline, source, "-filetype=obj", &outcome, error));
    if (!outcome.succeeded)
        return pass_on("llvm-mc", &outcome, error);
    *object = outcome.output;
    if (original->header.e_type == ET_DYN)
        WLS_TRY(link_object(outline, object, error));
    if (!wls_is_code_object(*object))
        return wls_fail(error, WLS_ERR_UNSUPPORTED, "LLVM made no code object of its source");
    /* LLVM may know neither the chip nor the version, but has made the same layout for them. */
    uint8_t *bytes = WLS_COPY(outline->arena, uint8_t, object->data, object->size);
    const size_t flags = offsetof(Elf64_Ehdr, e_flags);
    bytes[EI_ABIVERSION] = original->bytes.data[EI_ABIVERSION];
    memcpy(bytes + flags, original->bytes.data + flags, sizeof original->header.e_flags);
    object->data = bytes;
    return restore_names(outline->arena, bytes, object->size, error);
}

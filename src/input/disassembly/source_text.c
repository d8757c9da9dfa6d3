#include "input/disassembly/source_text.h"

#include "input/encoding.h"
#include "input/llvm/tool.h"

#include <inttypes.h>

enum {
    WORDS_ON_A_LINE = 4,
    SHORTEST_FILL = 4, /* words */
    CACHE_LINE_ALIGNMENT = 7,
};

typedef struct source_writer {
    wls_object_outline *outline;
    wls_builder text;
    size_t counted_size; /* of the text whose lines are counted */
    uint32_t line;
    /* The section in hand, and what is left of its pieces and marks. */
    const wls_section *section;
    uint64_t offset;
    wls_source_piece *piece, *pieces_end;
    const wls_source_mark *mark, *marks_end;
} source_writer;

static uint32_t current_line(source_writer *out)
{
    for (; out->counted_size < out->text.size; out->counted_size++)
        out->line += out->text.data[out->counted_size] == '\n';
    return out->line;
}

/* ---- Data ---- */

static uint32_t word_at(const source_writer *out, uint64_t offset)
{
    return wls_read32(out->section->bytes.data + offset);
}

/* How many whole words from here on, and before `end`, are all the same; at most `most`. */
static uint64_t run_length(const source_writer *out, uint64_t end, uint64_t most)
{
    uint64_t count = 1;
    while (count < most && out->offset + 4 * (count + 1) <= end &&
           word_at(out, out->offset + 4 * count) == word_at(out, out->offset))
        count++;
    return count;
}

static void write_words(source_writer *out, uint64_t end, unsigned most)
{
    for (unsigned i = 0; i < most && out->offset + 4 <= end; i++, out->offset += 4)
        wls_appendf(&out->text, "%s0x%08" PRIx32, i ? ", " : "\t.long ", word_at(out, out->offset));
}

/* Writes the text up to a NUL as a string, if it needs no escapes. */
static bool write_string(source_writer *out, uint64_t end)
{
    const char *start = (const char *)out->section->bytes.data + out->offset;
    size_t size = 0;
    while (out->offset + size < end && start[size] >= ' ' && start[size] <= '~' &&
           start[size] != '"' && start[size] != '\\')
        size++;
    if (out->offset + size == end || start[size] != '\0')
        return false;
    wls_appendf(&out->text, "\t.asciz \"%s\"\n", start);
    out->offset += size + 1;
    return true;
}

static void write_data(source_writer *out, uint64_t end)
{
    if (out->section->header.sh_type == SHT_NOBITS && out->offset < end) {
        wls_appendf(&out->text, "\t.zero %" PRIu64 "\n", end - out->offset);
        out->offset = end;
    }
    while (strcmp(out->section->name, ".comment") == 0 && write_string(out, end))
        continue;
    while (out->offset < end) {
        if (out->offset % 4 || end - out->offset < 4) {
            wls_appendf(&out->text, "\t.byte %#x", out->section->bytes.data[out->offset++]);
        } else if (run_length(out, end, SHORTEST_FILL) < SHORTEST_FILL) {
            write_words(out, end, WORDS_ON_A_LINE);
        } else {
            uint64_t count = run_length(out, end, UINT64_MAX);
            wls_appendf(&out->text, "\t.fill %" PRIu64 ", 4, %#" PRIx32, count,
                        word_at(out, out->offset));
            out->offset += 4 * count;
        }
        wls_append(&out->text, wls_text_of("\n"));
    }
}

/* The alignment stands for as much of the padding before `end` as it can, so that the padding
 * shrinks when the code before it grows. */
static void write_alignment(source_writer *out, uint64_t end, unsigned alignment)
{
    uint64_t start = end;
    bool is_padded =
        end % 4 == 0 && end >= out->offset + 4 && wls_is_padding(word_at(out, end - 4));
    uint32_t filler = is_padded ? word_at(out, end - 4) : WLS_S_NOP_0;
    while (is_padded && start >= out->offset + 4 && (end - start + 4) >> alignment == 0 &&
           word_at(out, start - 4) == filler)
        start -= 4;
    write_data(out, start);
    if (filler == WLS_S_NOP_0)
        wls_appendf(&out->text, "\t.p2align %u\n", alignment);
    else
        wls_appendf(&out->text, "\t.p2alignl %u, %#" PRIx32 "\n", alignment, filler);
    out->offset = end;
}

/* ---- Pieces and marks ---- */

static void write_piece(source_writer *out, wls_source_piece *piece)
{
    uint64_t end = piece->place.offset + piece->size;
    bool is_instruction = piece->kind == WLS_SOURCE_INSTRUCTION;
    piece->line = current_line(out);
    if (out->mark < out->marks_end && out->mark->place.offset < end) {
        wls_add_obstacle(out->outline, "a label within an instruction or a descriptor, in %s",
                         out->section->name);
    } else if (!piece->falls_back) {
        wls_append(&out->text, wls_text_of(piece->text));
        wls_append(&out->text, wls_text_of("\n"));
        out->offset = end;
    } else if (piece->fallback) {
        wls_appendf(&out->text, "%s\n", piece->fallback);
        out->offset = end;
    } else if (is_instruction) {
        write_words(out, end, WLS_LONGEST_ENCODING / 4);
        wls_appendf(&out->text, " ; %s\n", piece->text + 1);
    }
}

static void write_mark(source_writer *out, const wls_source_mark *mark)
{
    if (mark->rank != WLS_RANK_ALIGNMENT) {
        write_data(out, mark->place.offset);
        wls_append(&out->text, wls_text_of(mark->text));
    } else if (mark->place.offset > 0) {
        write_alignment(out, mark->place.offset, mark->alignment);
    }
}

/* Instructions are fetched ahead, by whole cache lines, so compilers pad the end of the code. It
 * keeps all that it has, and still ends on a line. */
static void write_section_end(source_writer *out)
{
    uint64_t size = out->section->header.sh_size;
    bool is_padded = wls_is_code_section(out->section) && size >= out->offset + 4 &&
                     size % 4 == 0 && wls_is_padding(word_at(out, size - 4));
    write_data(out, size);
    if (is_padded)
        wls_appendf(
            &out->text, "\t.p2alignl %d, %#" PRIx32 "\n",
            __builtin_ctzll(size | out->section->header.sh_addralign | 1u << CACHE_LINE_ALIGNMENT),
            word_at(out, size - 4));
}

static void write_contents(source_writer *out)
{
    while (out->piece < out->pieces_end || out->mark < out->marks_end) {
        if (out->mark < out->marks_end && (out->piece == out->pieces_end ||
                                           out->mark->place.offset <= out->piece->place.offset)) {
            write_mark(out, out->mark++);
        } else if (out->piece->place.offset < out->offset) {
            out->piece++; /* a descriptor has spelled its own pointer */
        } else {
            write_data(out, out->piece->place.offset);
            write_piece(out, out->piece++);
        }
    }
    write_section_end(out);
}

/* ---- Sections ---- */

static const char *type_name(uint32_t type)
{
    switch (type) {
    case SHT_NOBITS:
        return "nobits";
    case SHT_NOTE:
        return "note";
    case SHT_INIT_ARRAY:
        return "init_array";
    case SHT_FINI_ARRAY:
        return "fini_array";
    default:
        return "progbits";
    }
}

/* For each section, the name of the group that the linker keeps or drops it with; or NULL. */
static const char **find_groups(const wls_object_outline *outline)
{
    const wls_elf *elf = &outline->elf;
    const char **groups = WLS_NEW_ARRAY(outline->arena, const char *, elf->section_count);
    for (const wls_section *group = elf->sections; group < elf->sections + elf->section_count;
         group++) {
        if (group->header.sh_type != SHT_GROUP || group->header.sh_info >= elf->symbol_count)
            continue;
        for (size_t at = 4; at + 4 <= group->bytes.size; at += 4)
            if (wls_read32(group->bytes.data + at) < elf->section_count)
                groups[wls_read32(group->bytes.data + at)] =
                    wls_spell_name(outline->arena, elf->symbols[group->header.sh_info].name);
    }
    return groups;
}

static void write_section_heading(source_writer *out, const char *group, uint32_t repeat)
{
    const GElf_Shdr *header = &out->section->header;
    uint64_t flags = header->sh_flags;
    /* A linked section has been merged already. */
    bool merges =
        (flags & SHF_MERGE) && (out->outline->elf.header.e_type == ET_REL || !(flags & SHF_ALLOC));
    if (strcmp(out->section->name, ".text") == 0 && !group && !repeat) {
        wls_appendf(&out->text, "\n\t.text\n");
        return;
    }
    wls_appendf(
        &out->text, "\n\t.section %s,\"%s%s%s%s%s%s\",@%s",
        wls_spell_name(out->outline->arena, out->section->name), flags & SHF_ALLOC ? "a" : "",
        flags & SHF_WRITE ? "w" : "", flags & SHF_EXECINSTR ? "x" : "", merges ? "M" : "",
        merges && (flags & SHF_STRINGS) ? "S" : "", group ? "G" : "", type_name(header->sh_type));
    if (merges)
        wls_appendf(&out->text, ",%" PRIu64, header->sh_entsize);
    if (group)
        wls_appendf(&out->text, ",%s,comdat", group);
    if (repeat)
        wls_appendf(&out->text, ",unique,%u", repeat);
    wls_appendf(&out->text, "\n");
}

/* Moves on to the section's pieces and marks, from those of an earlier section. */
static void enter_section(source_writer *out, uint32_t index)
{
    wls_object_outline *outline = out->outline;
    const wls_source_piece *all_pieces_end = outline->pieces.items + outline->pieces.count;
    const wls_source_mark *all_marks_end = outline->marks.items + outline->marks.count;
    out->section = &outline->elf.sections[index];
    out->offset = 0;
    out->piece = out->pieces_end;
    out->mark = out->marks_end;
    while (out->pieces_end < all_pieces_end && out->pieces_end->place.section == index)
        out->pieces_end++;
    while (out->marks_end < all_marks_end && out->marks_end->place.section == index)
        out->marks_end++;
}

typedef enum section_class {
    CODE, /* first, since a descriptor takes its symbol's binding from the code's */
    DATA,
    NOTES,
} section_class;

static section_class class_of(const wls_section *section)
{
    if (section->header.sh_flags & SHF_EXECINSTR)
        return CODE;
    return section->header.sh_type == SHT_NOTE || !(section->header.sh_flags & SHF_ALLOC) ? NOTES
                                                                                          : DATA;
}

static void write_sections(source_writer *out, section_class wanted, const char *const *groups)
{
    wls_object_outline *outline = out->outline;
    wls_map seen = {0};
    out->pieces_end = outline->pieces.items;
    out->marks_end = outline->marks.items;
    for (uint32_t i = 0; i < outline->elf.section_count; i++) {
        enter_section(out, i);
        if (!wls_is_written(outline, i) || class_of(out->section) != wanted)
            continue;
        uint32_t *repeat = wls_map_at(outline->arena, &seen, wls_text_of(out->section->name));
        *repeat = *repeat == WLS_NONE ? 0 : *repeat + 1;
        /* The block of metadata makes its own section. */
        bool is_metadata = wanted == NOTES && out->piece < out->pieces_end &&
                           out->piece->kind == WLS_SOURCE_BLOCK && !out->piece->falls_back;
        if (is_metadata)
            wls_appendf(&out->text, "\n");
        else
            write_section_heading(out, groups[i], *repeat);
        if (out->section->header.sh_addralign > 1 && !is_metadata)
            wls_appendf(&out->text, "\t.p2align %d\n",
                        __builtin_ctzll(out->section->header.sh_addralign));
        write_contents(out);
    }
}

static void write_heading(source_writer *out)
{
    const int version_before_abi = 2, oldest_version = 4;
    const wls_object_outline *outline = out->outline;
    const wls_target *target = &outline->target;
    int version = outline->elf.header.e_ident[EI_ABIVERSION] + version_before_abi;
    wls_appendf(&out->text,
                "; To make the code object again:\n"
                ";   llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=%s %s -filetype=obj k.s -o k.o\n",
                target->processor->name,
                wls_features_option(outline->arena, target, WLS_UNSPECIFIED));
    if (outline->elf.header.e_type == ET_DYN)
        wls_appendf(&out->text, ";   ld.lld -shared k.o -o k.co\n");
    if (version < oldest_version)
        wls_appendf(&out->text, "; It had version %d, which LLVM no longer writes.\n", version);
    wls_appendf(&out->text,
                WLS_TARGET_DIRECTIVE
                "\"amdgcn-amd-amdhsa--%s\"\n\t.amdhsa_code_object_version %d\n",
                wls_target_name(outline->arena, target), WLS_MAX(version, oldest_version));
    wls_appendf(&out->text, "%.*s", (int)outline->declarations.size,
                outline->declarations.size ? outline->declarations.data : "");
}

wls_text wls_write_outline(wls_object_outline *outline)
{
    source_writer out = {outline, {.arena = outline->arena}, .line = 1};
    const char *const *groups = find_groups(outline);
    write_heading(&out);
    for (section_class wanted = CODE; wanted <= NOTES; wanted++)
        write_sections(&out, wanted, groups);
    return (wls_text){wls_built(&out.text), out.text.size};
}

/* A code object, taken apart for writing as source.
 *
 * The bytes of a section are written as plain data, except where a *piece* spells them in a better
 * way: as an instruction, a pointer, a kernel descriptor or metadata. *Marks* are the lines that
 * make no bytes, such as labels. */
#ifndef WLS_INPUT_DISASSEMBLY_OUTLINE_H
#define WLS_INPUT_DISASSEMBLY_OUTLINE_H

#include "input/binary/code_object.h"

typedef struct wls_section_place {
    uint32_t section;
    uint64_t offset;
} wls_section_place;

typedef enum wls_source_piece_kind {
    WLS_SOURCE_INSTRUCTION,
    WLS_SOURCE_REFERENCE, /* an instruction or pointer that names a label, and so must stay text */
    WLS_SOURCE_BLOCK,     /* of directives */
} wls_source_piece_kind;

typedef struct wls_source_piece {
    wls_section_place place;
    uint64_t size;
    wls_source_piece_kind kind;
    const char *text;     /* whole lines, without the last line feed */
    const char *fallback; /* for when LLVM makes other bytes of the text; NULL for plain data */
    bool falls_back;
    uint32_t line; /* where it was last written */
} wls_source_piece;

/* The order of the marks at one place. */
typedef enum wls_mark_rank {
    WLS_RANK_SIZE,
    WLS_RANK_ALIGNMENT,
    WLS_RANK_SYMBOL,
    WLS_RANK_LABEL,
} wls_mark_rank;

typedef struct wls_source_mark {
    wls_section_place place;
    wls_mark_rank rank;
    uint32_t order;     /* in which it was made */
    const char *text;   /* whole lines, with their line feeds; NULL for an alignment */
    unsigned alignment; /* as a power of two */
} wls_source_mark;

/* A local symbol whose name is taken gets this and a number after it. */
#define WLS_DUPLICATE_SUFFIX ".waitless_duplicate_"

typedef struct wls_object_outline {
    wls_arena *arena;
    const wls_code_object *object;
    wls_elf elf;       /* with the relocations of all sections, if it is relocatable */
    wls_target target; /* as its header says */
    /* By section. The assembler and the linker make the others anew, but for debug information,
     * which is left out. */
    bool *is_written;
    const char **symbol_names; /* as source spells them; NULL for one that is not written */
    WLS_LIST(wls_source_piece) pieces;
    WLS_LIST(wls_source_mark) marks;
    wls_builder declarations; /* of the symbols that lie in no section */
    wls_map symbols_by_place, branch_labels, address_labels;
    WLS_LIST(const char *) labels;
    WLS_LIST(wls_section_place) taken_places; /* one for each use of wls_address_label() */
    /* For each kernel whose arguments are preloaded, and which so has a second entry: how many
     * instructions before that one do more than wait. */
    WLS_LIST(uint32_t) prologue_lengths;
    /* For each function: it has no symbol or descriptor to say that it is one, and does not end as
     * code does. So it may be a table that happens to decode. */
    bool *may_be_data;
    const char *undecoded; /* the first function that is written as words, and why */
    const char *obstacle;  /* the first thing that would be lost or wrong if the code moved */
    /* The first use of the program counter that is left as it stands, and so may be such a thing.
     * Only the analysis of addresses can tell. */
    const char *unread_sum;
} wls_object_outline;

typedef WLS_LIST(uint64_t) wls_line_addresses;

/* Starts the outline with its sections and symbols. Fails for what source cannot say. */
wls_status wls_start_outline(wls_arena *arena, const wls_code_object *object,
                             wls_object_outline *outline, wls_error *error);
/* By line of the source as it was last written, up to the last instruction: the address of the
 * instruction on that line or next after it. */
wls_line_addresses wls_addresses_of_lines(wls_arena *arena, const wls_object_outline *outline);
/* Orders the pieces and marks by place. */
void wls_sort_outline(wls_object_outline *outline);

static inline bool wls_is_written(const wls_object_outline *outline, uint32_t section)
{
    return section != WLS_NONE && outline->is_written[section];
}

/* The written section that holds an address of a linked object; WLS_NONE for none. */
wls_section_place wls_place_of_address(const wls_object_outline *outline, uint64_t address);

/* For each section of one file, the section of the other that has its name and is as many of that
 * name in; or WLS_NONE. */
uint32_t *wls_match_sections(wls_arena *arena, const wls_elf *from, const wls_elf *to);

void wls_add_obstacle(wls_object_outline *outline, const char *format, ...) WLS_PRINTF(2, 3);
void wls_add_mark(wls_object_outline *outline, wls_source_mark mark);

/* The directives that declare a symbol, and its label. */
const char *wls_symbol_heading(const wls_object_outline *outline, uint32_t symbol,
                               bool with_visibility);
const char *wls_visibility_line(const wls_object_outline *outline, uint32_t symbol);
/* The name, in quotes if the assembler needs them; NULL if it cannot be written at all. */
const char *wls_spell_name(wls_arena *arena, const char *name);

/* A name for a place that a branch goes to, or whose address is taken. It is made if there is none.
 */
const char *wls_branch_label(wls_object_outline *outline, wls_section_place place);
const char *wls_address_label(wls_object_outline *outline, wls_section_place place);

#endif

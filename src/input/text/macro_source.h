/* Prepares assembly for llvm-mc, so that the object it makes says where each word came from.
 *
 * llvm-mc's own line table gives a repeat's body the line of `.rept`, files an include under the
 * main file, and skips `.long`. Instead, we put a relocation that does nothing before each
 * statement. The assembler copies it wherever it copies the statement, and its addend is a mark.
 *
 * Some facts show only once macros and conditions are worked out: the name of an include, or which
 * `.amdgcn_target` counts. In place of such a line we put a probe, which makes the assembler fail
 * and quote it. The text is then prepared again, with what that showed. */
#ifndef WLS_INPUT_TEXT_MACRO_SOURCE_H
#define WLS_INPUT_TEXT_MACRO_SOURCE_H

#include "input/input.h"
#include "ir/source_lines.h"

typedef enum wls_mark_kind {
    WLS_MARK_STATEMENT, /* an instruction, or a call of a macro */
    WLS_MARK_WORDS,     /* .long and its kin */
    WLS_MARK_ALIGNMENT, /* whatever it makes depends on where it stands */
    WLS_MARK_DIRECTIVE,
} wls_mark_kind;

typedef struct wls_mark {
    uint32_t line;
    uint16_t source;
    uint8_t kind; /* wls_mark_kind */
    bool in_macro, in_repeat, in_inline_assembly;
} wls_mark;

/* An addend holds the statement's mark, and for one in a macro that of the outermost call too.
 * An addend of -1 - N is no mark: it flags the stand-in for unknown mnemonic number N. */
enum {
    WLS_CALL_MARK_SHIFT = 32
};

/* A probe reads `.waitless_probe KIND TEXT`. Where several are reached, the lowest kind is learnt
 * first, since what comes after it may depend on it. */
#define WLS_PROBE ".waitless_probe "
typedef enum wls_probe_kind {
    WLS_PROBE_INCLUDE, /* the text is the site, then the operands */
    WLS_PROBE_TARGET,
    WLS_PROBE_OTHER_TARGET, /* one that counts only if there is no `.amdgcn_target` */
    WLS_PROBE_WAVE64,
} wls_probe_kind;

/* What earlier runs of the assembler showed. All zeros is nothing. */
typedef struct wls_macro_facts {
    WLS_LIST(wls_text) includes; /* the texts of their probes */
    wls_text target, other_target;
    bool shows_wave64;
    WLS_LIST(wls_text) unknown_statements; /* the first with each mnemonic that LLVM lacks */
} wls_macro_facts;

/* The text that llvm-mc reads in place of one source. */
typedef struct wls_marked_file {
    wls_builder text;
    WLS_LIST(uint32_t) lines; /* for each of its lines, the source's */
    bool is_data;             /* for `.incbin`, and so left as it is */
} wls_marked_file;

typedef struct wls_macro_source {
    WLS_LIST(wls_source) sources;          /* the file, then those that it includes */
    WLS_LIST(wls_marked_file) files;       /* one for each */
    WLS_LIST(wls_line_index) line_indexes; /* likewise */
    WLS_LIST(wls_mark) marks;              /* mark 0 is no place */
    /* As written, and empty if none is known to count: that of `.amdgcn_target`; that of the
     * metadata or an older directive; and one under a condition, to start probing with. */
    wls_text target, other_target, possible_target;
    bool probes_target;
    unsigned wave_size;     /* 0 if nothing says */
    bool shows_wave64;      /* an instruction takes EXEC to have 64 bits */
    bool names_code_object; /* as in wls_assembly */
} wls_macro_source;

/* llvm-mc reads the first file on its standard input, and file N from descriptor N + 2. */
#define WLS_INCLUDE_PATH "/proc/self/fd/"
enum {
    WLS_INCLUDE_DESCRIPTOR_OFFSET = 2
};

/* A guard that we put in the text has one of these on its line, and then its message. */
#define WLS_LIMIT_GUARD "; waitless limit: "
#define WLS_REFUSAL_GUARD "; waitless refuses: "

/* Without `with_marks` the text is for expanding, and nothing that it says may be dropped. */
wls_status wls_prepare_macro_source(wls_arena *arena, const wls_source *source,
                                    const wls_input_options *options, const wls_macro_facts *facts,
                                    bool with_marks, wls_macro_source *prepared, wls_error *error);

#endif

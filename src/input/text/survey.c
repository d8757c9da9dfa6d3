#include "input/text/survey.h"

#include "input/text/assembly_lexer.h"
#include "input/text/unknown_instruction.h"

typedef struct survey {
    uint32_t macro_depth;
    bool may_emit; /* something outside the macros may make code */
    bool has_gpu_word, has_host_word;
} survey;

static bool is_any(wls_text word, const char *const *names)
{
    while (*names && !wls_directive_matches(word, *names))
        names++;
    return *names != NULL;
}

/* Few programs for x86, Arm, RISC-V or POWER have none of these. */
static bool is_host_mnemonic(wls_text word)
{
    static const char *const mnemonics[] = {"ret",  "retq", "retl", "mov",     "movq", "movl",
                                            "jmp",  "call", "bl",   "bx",      "blr",  "ldr",
                                            "push", "addi", "nop",  "syscall", "xor",  "lea"};
    for (size_t i = 0; i < WLS_COUNT_OF(mnemonics); i++)
        if (wls_text_is_ignoring_case(word, mnemonics[i]))
            return true;
    return false;
}

static void note_statement(survey *seen, wls_text statement)
{
    static const char *const silent[] = {".set",        ".equ*",          ".if",     ".ifdef",
                                         ".ifndef",     ".else",          ".elseif", ".endif",
                                         ".error",      ".end",           ".text",   ".altmacro",
                                         ".noaltmacro", ".amdgcn_target", NULL};
    wls_text word = wls_take_symbol(&statement);
    seen->has_gpu_word |= wls_looks_like_mnemonic(word) || wls_text_starts_with(word, ".amd");
    seen->has_host_word |= is_host_mnemonic(word);
    if (wls_directive_matches(word, ".macro"))
        seen->macro_depth++;
    else if (is_any(word, (const char *[]){".endm", ".endmacro", NULL}))
        seen->macro_depth -= seen->macro_depth > 0;
    else if (seen->macro_depth == 0)
        seen->may_emit |= !wls_text_starts_with(word, ".") || !is_any(word, silent);
}

wls_status wls_survey_text(wls_arena *arena, const wls_source *source, wls_error *error)
{
    survey seen = {0};
    wls_lexer lexer = wls_start_lexer(arena, source->text);
    for (wls_piece piece; (piece = wls_next_piece(&lexer)).kind != WLS_PIECE_END;) {
        if (piece.kind == WLS_PIECE_STATEMENT && !piece.is_assignment)
            note_statement(&seen, piece.text);
        /* The preprocessor may bring in anything, and a comment that is left open hides it. */
        seen.may_emit |=
            piece.kind == WLS_PIECE_OPEN_COMMENT ||
            (piece.kind == WLS_PIECE_HASH_LINE && wls_check_comment(piece, error) != WLS_OK);
        if (seen.may_emit && seen.has_gpu_word)
            return WLS_OK;
    }
    if (seen.has_host_word && !seen.has_gpu_word)
        return wls_fail(error, WLS_ERR_NO_CODE, "%s: this is assembly for another processor",
                        source->name);
    if (!seen.may_emit && seen.macro_depth == 0)
        return wls_fail(error, WLS_ERR_NO_CODE, "%s: there are no instructions in it",
                        source->name);
    return WLS_OK;
}

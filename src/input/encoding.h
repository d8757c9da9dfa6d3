/* The little that we read from machine words ourselves, where asking LLVM would cost a call for
 * every instruction: how long an instruction is, what is padding, and where jumps go. */
#ifndef WLS_INPUT_ENCODING_H
#define WLS_INPUT_ENCODING_H

#include "input/bytes.h"
#include "isa/target.h"

enum {
    WLS_LONGEST_ENCODING = 20
};

#define WLS_S_NOP_0 UINT32_C(0xbf800000)

/* An encoding's words, then zeros. Like the GPU, every host that ROCm runs on is little-endian. */
typedef struct wls_words {
    uint32_t word[4];
} wls_words;

/* For an encoding of at most 16 bytes, at the start of the `available` ones. */
static inline wls_words wls_words_at(const uint8_t *bytes, size_t available, unsigned size)
{
    static const wls_words masks[] = {
        {{0}}, {{~0u}}, {{~0u, ~0u}}, {{~0u, ~0u, ~0u}}, {{~0u, ~0u, ~0u, ~0u}}};
    wls_words words = {{0}};
    if (available >= sizeof words)
        memcpy(&words, bytes, sizeof words);
    else
        memcpy(&words, bytes, size);
    for (size_t i = 0; i < WLS_COUNT_OF(words.word); i++)
        words.word[i] &= masks[size / 4].word[i];
    return words;
}

/* The formats whose fields shape.c knows. */
typedef enum wls_word_format {
    WLS_FORMAT_OTHER,
    WLS_FORMAT_VOP1,
    WLS_FORMAT_VOP2,
    WLS_FORMAT_VOPC,
    WLS_FORMAT_VOP3,
    WLS_FORMAT_VOP3P,
    WLS_FORMAT_SOP1,
    WLS_FORMAT_SOP2,
    WLS_FORMAT_SOPC,
    WLS_FORMAT_SOPP,
    WLS_FORMAT_DS,
    WLS_FORMAT_FLAT,
    WLS_FORMAT_BUFFER,
    WLS_FORMAT_COUNT,
} wls_word_format;

/* How to find an instruction's length on one target, by the top nine bits of its first word. */
typedef struct wls_length_table {
    struct {
        uint8_t words;  /* without a literal */
        uint8_t rule;   /* what may add to that */
        uint8_t format; /* wls_word_format */
        /* The rule adds nothing while the first word's two low bytes are below these. */
        uint16_t plain_below[2];
    } formats[512];
    wls_families families;
} wls_length_table;

void wls_make_length_table(const wls_target *target, wls_length_table *table);

unsigned wls_encoding_size_by_rule(const wls_length_table *table, uint32_t first, uint32_t second);

/* The size in bytes of the instruction that starts with these words; `second` is 0 if the code
 * has ended. LLVM checks the answer when it decodes those bytes, so a wrong one can only make a
 * function "not analysed". */
static inline unsigned wls_encoding_size(const wls_length_table *table, uint32_t first,
                                         uint32_t second)
{
    const uint16_t *below = table->formats[first >> 23].plain_below;
    return (first & 0xff) < below[0] && (first >> 8 & 0xff) < below[1]
               ? 4u * table->formats[first >> 23].words
               : wls_encoding_size_by_rule(table, first, second);
}

/* Rewrites a whole encoding as today's LLVM would write it. Other assemblers, and older releases,
 * give other values to fields that the instruction does not use, and LLVM refuses to decode those.
 */
void wls_respell_for_llvm(const wls_length_table *table, uint8_t *encoding);

/* Whether assemblers and linkers fill gaps with this word. */
bool wls_is_padding(uint32_t word);
/* The code without the padding at its end, where a zero may yet be an instruction's tail. */
wls_bytes wls_trim_padding(wls_bytes code);

/* Whether the code has an s_getpc or an s_add_pc. */
bool wls_holds_pc_read(const wls_length_table *table, wls_bytes code);

typedef enum wls_transfer_kind {
    WLS_TRANSFER_BRANCH,
    WLS_TRANSFER_CALL, /* s_call, or an address made by s_getpc and an addition */
    WLS_TRANSFER_STOP, /* s_endpgm, s_setpc: there is no target */
} wls_transfer_kind;

typedef struct wls_transfer {
    wls_transfer_kind kind;
    bool falls_through;
    size_t offset;   /* of the instruction */
    uint64_t target; /* an offset in the code, which may lie outside it or wrap around */
} wls_transfer;

/* Finds the next instruction, at or after `*offset`, that leads somewhere else, and moves `*offset`
 * past it. This is for telling functions apart before any of them is decoded. */
bool wls_next_transfer(const wls_length_table *table, wls_bytes code, size_t *offset,
                       wls_transfer *transfer);

#endif

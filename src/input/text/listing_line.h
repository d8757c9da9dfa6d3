/* One line of a listing: from llvm-objdump, the Radeon GPU Analyzer (RGA) or rocgdb. */
#ifndef WLS_INPUT_TEXT_LISTING_LINE_H
#define WLS_INPUT_TEXT_LISTING_LINE_H

#include "ir/function.h"

typedef enum wls_listing_kind {
    WLS_LISTED_NOTHING,     /* blank, a comment, prose, a source line, a relocation */
    WLS_LISTED_FILE,        /* "a.o: file format elf64-amdgpu"; `text` is the format */
    WLS_LISTED_SECTION,     /* "Disassembly of section .text:" */
    WLS_LISTED_DUMP,        /* "shader main", "Dump of assembler code for function k:": the name */
    WLS_LISTED_TARGET,      /* `.amdgcn_target "..."`, without the quotes */
    WLS_LISTED_WAVE_SIZE,   /* "wave_size(32)": the number */
    WLS_LISTED_LABEL,       /* "0000000000001900 <kernel>:", and the same without either part */
    WLS_LISTED_INSTRUCTION, /* "s_nop 0  // 000000001900: BF800000" */
    WLS_LISTED_DATA,        /* ".long 0x..." for a word that did not decode; "..." for zeros */
} wls_listing_kind;

typedef struct wls_listing_line {
    wls_listing_kind kind;
    wls_text text;
    uint64_t address; /* or WLS_NO_ADDRESS */
    uint8_t size;     /* of the machine words, if they are shown */
    uint32_t first_word;
    bool is_from_debugger; /* an instruction after its address, as "0x7f00 <+8>: s_nop 0" */
    bool bracketed;        /* a label in angle brackets */
} wls_listing_line;

wls_listing_line wls_read_listing_line(wls_text text);

#endif

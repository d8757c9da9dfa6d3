/* An ELF file's sections, symbols and relocations, read through libelf and checked for range. */
#ifndef WLS_INPUT_BINARY_ELF_FILE_H
#define WLS_INPUT_BINARY_ELF_FILE_H

#include "input/bytes.h"
#include "isa/target.h"

#include <gelf.h>

/* From LLVM's AMDGPUUsage, "ELF Code Object"; glibc's elf.h lacks them. */
enum {
    WLS_ELFOSABI_HSA = 64,
    WLS_STT_HSA_KERNEL = 10, /* code object v2 */
    WLS_R_NONE = 0,
    WLS_R_ABS32_LO = 1,
    WLS_R_ABS32_HI = 2,
    WLS_R_ABS64 = 3,
    WLS_R_REL32 = 4,
    WLS_R_REL64 = 5,
    WLS_R_ABS32 = 6,
    WLS_R_GOTPCREL = 7,
    WLS_R_GOTPCREL32_LO = 8,
    WLS_R_GOTPCREL32_HI = 9,
    WLS_R_REL32_LO = 10,
    WLS_R_REL32_HI = 11,
    WLS_R_RELATIVE64 = 13,
    WLS_R_REL16 = 14,
};

typedef struct wls_section {
    const char *name;
    GElf_Shdr header;
    wls_bytes bytes; /* empty if it takes no room in the file */
} wls_section;

typedef enum wls_symbol_definition {
    WLS_DEFINED_IN_SECTION,
    WLS_DEFINED_AS_NUMBER,
    WLS_DEFINED_BY_LOADER, /* which finds room for it, as in LDS */
    WLS_NOT_DEFINED,
} wls_symbol_definition;

typedef struct wls_elf_symbol {
    const char *name;
    uint64_t offset, size; /* within the section; an absolute symbol's offset is its value */
    uint32_t section;      /* WLS_NONE if it is undefined, absolute or outside its section */
    uint8_t type, binding, visibility;
    uint8_t definition; /* wls_symbol_definition */
} wls_elf_symbol;

typedef struct wls_relocation {
    uint64_t offset; /* within the section */
    int64_t addend;
    uint32_t section, type, symbol;
    uint32_t order; /* in the file */
} wls_relocation;

typedef struct wls_elf {
    Elf *handle; /* for the thread that opened it */
    wls_bytes bytes;
    GElf_Ehdr header;
    wls_section *sections;
    uint32_t section_count;
    /* After wls_read_symbols(). */
    wls_elf_symbol *symbols;
    uint32_t symbol_count;
    bool stripped; /* only exported symbols are left */
    /* After wls_read_relocations(): by section, then offset, then order. */
    wls_relocation *relocations;
    uint32_t relocation_count;
} wls_elf;

bool wls_is_elf(wls_bytes bytes);
/* Whether it starts with the header of an ELF file for AMD GPUs. */
bool wls_is_code_object(wls_bytes bytes);
/* The chip and its settings, from a code object's header. */
wls_status wls_read_elf_target(wls_bytes code_object, wls_target *target, wls_error *error);

wls_status wls_open_elf(wls_arena *arena, wls_bytes bytes, wls_elf *elf, wls_error *error);
wls_status wls_read_symbols(wls_arena *arena, wls_elf *elf, wls_error *error);
/* Those of a relocatable file that apply to sections which `wanted` accepts. Needs the symbols. */
wls_status wls_read_relocations(wls_arena *arena, wls_elf *elf, bool (*wanted)(const wls_section *),
                                wls_error *error);

bool wls_is_code_section(const wls_section *section);
/* The first relocation at or after that place; there may be none. */
uint32_t wls_first_relocation(const wls_elf *elf, uint32_t section, uint64_t offset);

/* What assembly writes after a symbol to get that relocation: "@rel32@lo", or "". */
const char *wls_relocation_suffix(uint32_t type);

#endif

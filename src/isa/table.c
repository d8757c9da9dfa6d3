/* Look-ups in the generated opcode table. */
#include "isa/table.h"

#include "base/suggest.h"

#include <endian.h>

enum {
    MOST_EDITS = 3 /* between a mistyped name and its suggestion */
};

/* Row N is mnemonic N; names that are only ever aliases follow. A row's choices and aliases end
 * where the next row's begin. */
typedef struct name_row {
    uint32_t text;
    uint16_t first_choice, first_alias;
} name_row;

typedef struct alias_row {
    wls_isas isas;
    uint16_t mnemonic;
} alias_row;

typedef struct constant_row {
    uint32_t text;
    wls_isas isas;
    uint16_t value;
} constant_row;

#include "isa/table.inc"

/* Eight bytes at a time, the last eight overlapping. As name_hash in tools/opcodes/generate.py. */
static uint32_t name_hash(wls_text name)
{
    const uint64_t mixer = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = 0, word = 0;
    for (size_t i = 0; i + sizeof word < name.size; i += sizeof word) {
        memcpy(&word, name.data + i, sizeof word);
        hash = (hash + le64toh(word)) * mixer;
    }
    if (name.size >= sizeof word)
        memcpy(&word, name.data + name.size - sizeof word, sizeof word);
    else
        memcpy(&word, name.data, name.size);
    return (uint32_t)((hash + le64toh(word)) * mixer >> 51);
}

static wls_text name_text(const name_row *row)
{
    return (wls_text){strings + row->text, row[1].text - row->text - 1};
}

static const name_row *find_name(wls_text name)
{
    for (uint32_t at = name_hash(name);; at++) {
        unsigned index = buckets[at % WLS_COUNT_OF(buckets)];
        if (index == 0)
            return NULL;
        if (wls_text_equal(name_text(&names[index]), name))
            return &names[index];
    }
}

static bool open_row(const name_row *row, wls_isas isas, wls_opcode *opcode)
{
    const wls_choice *choice = &choices[row->first_choice], *end = &choices[row[1].first_choice];
    while (choice < end && !(choice->isas & isas))
        choice++;
    *opcode = (wls_opcode){(wls_mnemonic)(row - names), choice, end};
    return choice < end;
}

static bool resolve(const name_row *row, wls_isas isas, wls_opcode *opcode)
{
    if (open_row(row, isas, opcode))
        return true;
    for (unsigned i = row->first_alias; i < row[1].first_alias; i++)
        if (aliases[i].isas & isas)
            return open_row(&names[aliases[i].mnemonic], isas, opcode);
    return false;
}

bool wls_find_opcode(wls_text name, wls_isas isas, wls_opcode *opcode)
{
    const name_row *row = find_name(name);
    return row && resolve(row, isas, opcode);
}

const char *wls_nearest_mnemonic(wls_text name, wls_isas isas)
{
    wls_suggestion suggestion = {.typed = name};
    wls_opcode opcode;
    for (size_t i = 1; i + 1 < WLS_COUNT_OF(names); i++) {
        size_t size = name_text(&names[i]).size;
        bool is_near = size + MOST_EDITS >= name.size && size <= name.size + MOST_EDITS;
        if (is_near && resolve(&names[i], isas, &opcode))
            wls_offer_name(&suggestion, strings + names[i].text);
    }
    return suggestion.best;
}

const char *wls_mnemonic_name(wls_mnemonic mnemonic)
{
    return strings + names[mnemonic].text;
}

bool wls_find_constant(wls_text name, wls_isas isas, int64_t *value)
{
    for (size_t i = 0; i < WLS_COUNT_OF(constants); i++) {
        const constant_row *row = &constants[i];
        if ((row->isas & isas) && wls_text_is_ignoring_case(name, strings + row->text)) {
            *value = row->value;
            return true;
        }
    }
    return false;
}

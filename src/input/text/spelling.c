#include "input/text/spelling.h"

#include "base/map.h"
#include "input/text/assembly_lexer.h"
#include "isa/expression.h"

#define LABEL ".Lspelling"

wls_text wls_with_size_suffix(wls_arena *arena, wls_text instruction, size_t size)
{
    wls_text operands = instruction;
    bool is_bare = wls_text_starts_with(wls_take_symbol(&operands), "v_") && operands.size == 0;
    return is_bare && size > sizeof(uint32_t)
               ? wls_text_of(wls_format(arena, "%.*s_e64", WLS_SHOW(instruction)))
               : instruction;
}

/* The line ends as in "; encoding: [0x00,0x00,0x00,0x7e]", with letters for a symbol's bits. */
bool wls_read_encoded_line(wls_arena *arena, wls_text line, wls_spelling *spelling)
{
    static const char heading[] = "; encoding: [";
    line = wls_text_trim(line);
    const char *comment = wls_text_find(line, heading);
    if (!comment || line.data[0] == '.' || line.data[0] == ';')
        return false;
    wls_text list = wls_text_between(comment + strlen(heading), line.data + line.size);
    list.size -= list.size > 0; /* the closing bracket */
    uint8_t *bytes = WLS_NEW_RAW(arena, uint8_t, list.size);
    size_t size = 0;
    bool is_known = true;
    while (list.size) {
        int64_t byte = 0;
        is_known &= wls_evaluate(wls_take_operand(&list), NULL, &byte) == WLS_EXPRESSION_KNOWN;
        bytes[size++] = (uint8_t)byte;
    }
    wls_text text = wls_text_trim(wls_text_between(line.data, comment));
    *spelling = (wls_spelling){
        wls_with_size_suffix(arena, text, size), {bytes, is_known ? size : 0}, false};
    return true;
}

/* The bytes of each text that assembled, by the number in the label before it. */
static void read_encodings(wls_arena *arena, wls_text output, wls_bytes *encodings, uint32_t count)
{
    int64_t number = -1;
    wls_spelling read;
    for (wls_text line; wls_next_line(&output, &line);) {
        if (wls_text_starts_with(line, LABEL)) {
            line = wls_text_after(line, strlen(LABEL));
            if (wls_evaluate(wls_take_symbol(&line), NULL, &number) != WLS_EXPRESSION_KNOWN)
                number = -1;
        } else if (number >= 0 && number < count && wls_read_encoded_line(arena, line, &read)) {
            encodings[number] = read.bytes;
        }
    }
}

wls_status wls_try_spellings(wls_arena *arena, const wls_assembler_settings *settings,
                             wls_spelling *spellings, uint32_t count, wls_error *error)
{
    if (count == 0)
        return WLS_OK;
    wls_map first_with_text = {0};
    wls_builder input = {.arena = arena};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *first = wls_map_at(arena, &first_with_text, spellings[i].text);
        if (*first == WLS_NONE)
            wls_appendf(&input, LABEL "%u:\n%.*s\n", *first = i, WLS_SHOW(spellings[i].text));
    }
    wls_text output;
    WLS_TRY(
        wls_show_encodings(arena, (wls_text){input.data, input.size}, settings, &output, error));
    wls_bytes *encodings = WLS_NEW_ARRAY(arena, wls_bytes, count);
    read_encodings(arena, output, encodings, count);
    for (uint32_t i = 0; i < count; i++) {
        wls_bytes made = encodings[wls_map_get(&first_with_text, spellings[i].text)];
        spellings[i].is_faithful =
            wls_text_equal(wls_bytes_as_text(made), wls_bytes_as_text(spellings[i].bytes));
    }
    return WLS_OK;
}

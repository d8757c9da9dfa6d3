#include "input/llvm/disassembler_program.h"

#include "base/bits.h"
#include "input/llvm/tool.h"

#include <stdlib.h>

/* llvm-mc prints no line for bad words and may print several for good ones, so each encoding is
 * followed by an s_nop that is not among them. This finds its operand. */
static unsigned choose_separator(wls_arena *arena, const wls_bytes *encodings, uint32_t count)
{
    uint64_t *taken = wls_new_bits(arena, UINT16_MAX + 1);
    for (uint32_t i = 0; i < count; i++)
        for (size_t at = 0; at < encodings[i].size; at += 4)
            wls_set_bit(taken, wls_read16(encodings[i].data + at));
    unsigned separator = 0x100; /* large enough to be printed in hexadecimal */
    while (wls_has_bit(taken, separator))
        separator++;
    return separator;
}

/* Line N holds encoding N - 1. Brackets keep an instruction from taking bytes beyond them. */
static wls_text write_input(wls_arena *arena, const wls_bytes *encodings, uint32_t count,
                            unsigned separator)
{
    wls_builder input = {.arena = arena};
    for (uint32_t i = 0; i < count; i++) {
        wls_append(&input, wls_text_of("["));
        for (size_t at = 0; at < encodings[i].size; at++)
            wls_appendf(&input, "%u ", encodings[i].data[at]);
        wls_appendf(&input, "] [%u %u 0x80 0xbf]\n", separator & 0xff, separator >> 8);
    }
    return (wls_text){input.data, input.size};
}

static void read_output(wls_arena *arena, wls_text output, unsigned separator, uint32_t count,
                        wls_text *texts)
{
    const char *separator_text = wls_format(arena, "s_nop %#x", separator);
    wls_text last = wls_text_of(""), line;
    for (uint32_t i = 0, lines = 0; i < count && wls_next_line(&output, &line);) {
        const char *comment = memchr(line.data, ';', line.size);
        line = wls_text_trim(comment ? wls_text_between(line.data, comment) : line);
        if (wls_text_is(line, separator_text)) {
            texts[i++] = lines == 1 && !wls_has_bad_operand(last) ? last : wls_text_of("");
            lines = 0;
        } else if (line.size && line.data[0] != '.') {
            last = line;
            lines++;
        }
    }
}

static void forget_bad_words(wls_arena *arena, wls_text messages, uint32_t count, wls_text *texts)
{
    for (wls_text line; wls_next_line(&messages, &line);) {
        if (!wls_text_starts_with(line, "<stdin>:"))
            continue;
        size_t number = strtoul(wls_string(arena, line) + strlen("<stdin>:"), NULL, 10);
        if (number >= 1 && number <= count)
            texts[number - 1].size = 0;
    }
}

wls_status wls_disassemble_by_program(wls_arena *arena, const wls_target *target,
                                      const wls_bytes *encodings, uint32_t count, wls_text *texts,
                                      wls_error *error)
{
    unsigned separator = choose_separator(arena, encodings, count);
    int input;
    WLS_TRY(
        wls_new_memory_file(arena, write_input(arena, encodings, count, separator), &input, error));
    const char *arguments[] = {"--disassemble", "-triple=amdgcn-amd-amdhsa",
                               wls_format(arena, "-mcpu=%s", target->processor->llvm_name),
                               wls_format(arena, "-mattr=%s", wls_wave_feature(target->wave_size)),
                               NULL};
    wls_outcome outcome;
    wls_command command = {WLS_LLVM_ASSEMBLER, target, arguments, &input, 1};
    WLS_TRY(wls_run_tool(arena, &command, &outcome, error));
    for (uint32_t i = 0; i < count; i++)
        texts[i] = wls_text_of("");
    read_output(arena, wls_bytes_as_text(outcome.output), separator, count, texts);
    forget_bad_words(arena, outcome.messages, count, texts);
    return WLS_OK;
}

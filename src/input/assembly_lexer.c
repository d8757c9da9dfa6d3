#include "input/assembly_lexer.h"

#include "input/input_limits.h"
#include "isa/cursor.h"

#include <ctype.h>
#include <endian.h>
#include <inttypes.h>
#include <strings.h>

wls_status wls_check_is_text(const wls_source *source, wls_error *error)
{
    if (source->text.size > WLS_MAX_TEXT_BYTES)
        return wls_fail(error, WLS_ERR_LIMIT, "%s: over the limit of %" PRIu64 " MiB for text",
                        source->name, WLS_MAX_TEXT_BYTES / WLS_MIB);
    if (wls_text_starts_with(source->text, "\xff\xfe") ||
        wls_text_starts_with(source->text, "\xfe\xff"))
        return wls_fail(error, WLS_ERR_MALFORMED, "%s: the text is UTF-16; save it as UTF-8",
                        source->name);
    if (memchr(source->text.data, '\0', source->text.size))
        return wls_fail(error, WLS_ERR_MALFORMED,
                        "%s: it has NUL bytes, so it is not UTF-8 text, nor is it a code object",
                        source->name);
    /* The assembler ends a comment at a lone carriage return, but editors and diffs do not. */
    const char *end = source->text.data + source->text.size;
    for (const char *at = source->text.data; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at + 1 < end && at[1] != '\n' && at[1] != '\r')
            return wls_fail(error, WLS_ERR_MALFORMED,
                            "%s: a line ends with a lone carriage return; save it with LF or CRLF",
                            source->name);
    return WLS_OK;
}

wls_lexer wls_start_lexer(wls_arena *arena, wls_text text)
{
    if (wls_text_starts_with(text, WLS_BYTE_ORDER_MARK))
        text = wls_text_after(text, strlen(WLS_BYTE_ORDER_MARK));
    return (wls_lexer){.arena = arena, .rest = text, .line = 1};
}

static wls_text skip_blanks(wls_text text)
{
    while (text.size && wls_is_blank(text.data[0]))
        text = wls_text_after(text, 1);
    return text;
}

/* The size of the string at the front, quotes included. One left open ends with its line. */
static size_t string_size(wls_text text)
{
    size_t size = 1;
    while (size < text.size && text.data[size] != '\n') {
        char c = text.data[size++];
        if (c == '"')
            break;
        if (c == '\\' && size < text.size && text.data[size] != '\n')
            size++;
    }
    return size;
}

wls_text wls_take_symbol(wls_text *rest)
{
    wls_text name = {rest->data, 0};
    size_t taken = 0;
    if (rest->size && rest->data[0] == '"') {
        taken = string_size(*rest);
        name = (wls_text){rest->data + 1, taken > 1 ? taken - 2 : 0};
    } else {
        while (taken < rest->size && wls_is_word_character(rest->data[taken]))
            taken++;
        name.size = taken;
    }
    *rest = skip_blanks(wls_text_after(*rest, taken));
    return name;
}

wls_text wls_next_symbol(wls_text *rest)
{
    while (rest->size && rest->data[0] != '"' && !wls_is_word_character(rest->data[0]))
        *rest = wls_text_after(*rest, 1);
    return wls_take_symbol(rest);
}

wls_text wls_take_operand(wls_text *rest)
{
    const char *comma = memchr(rest->data, ',', rest->size);
    wls_text operand = comma ? wls_text_between(rest->data, comma) : *rest;
    *rest = wls_text_trim(wls_text_after(*rest, operand.size + (comma != NULL)));
    return wls_text_trim(operand);
}

/* Leaves the line feed. */
static wls_text take_rest_of_line(wls_lexer *lexer)
{
    wls_text rest = lexer->rest, line = rest;
    wls_next_line(&rest, &line);
    lexer->rest = wls_text_after(lexer->rest, line.size);
    return line;
}

static void skip_line_comment(wls_lexer *lexer)
{
    wls_text comment = take_rest_of_line(lexer);
    if (wls_text_starts_with(comment, ";;#ASM"))
        lexer->in_inline_assembly = wls_text_starts_with(comment, ";;#ASMSTART");
}

static bool skip_block_comment(wls_lexer *lexer)
{
    const char *end = memmem(lexer->rest.data + 2, lexer->rest.size - 2, "*/", 2);
    if (!end)
        return false;
    for (const char *at = lexer->rest.data; at < end; at++)
        lexer->line += *at == '\n';
    lexer->rest = wls_text_after(lexer->rest, (size_t)(end + 2 - lexer->rest.data));
    return true;
}

/* The first line feed, colon, quote or possible start of a comment; else `end`. Most of a file
 * passes through here and nowhere else in the lexer, so this looks at 16 bytes at a time. */
static const char *find_punctuation(const char *at, const char *end)
{
    typedef char block __attribute__((vector_size(16)));
    for (; end - at >= (ptrdiff_t)sizeof(block); at += sizeof(block)) {
        block bytes;
        memcpy(&bytes, at, sizeof bytes);
        block hits =
            (bytes == '\n') | (bytes == ':') | (bytes == ';') | (bytes == '/') | (bytes == '"');
        uint64_t halves[2];
        memcpy(halves, &hits, sizeof halves);
        if (halves[0])
            return at + __builtin_ctzll(le64toh(halves[0])) / 8;
        if (halves[1])
            return at + 8 + __builtin_ctzll(le64toh(halves[1])) / 8;
    }
    while (at < end && !strchr("\n:;/\"", *at))
        at++;
    return at;
}

/* Takes text up to a comment or the end of the line. */
static wls_text take_code(wls_lexer *lexer)
{
    const char *start = lexer->rest.data, *end = start + lexer->rest.size, *at = start;
    while ((at = find_punctuation(at, end)) < end) {
        if (*at == '"')
            at += string_size(wls_text_between(at, end));
        else if (*at == ':' || (*at == '/' && (at + 1 == end || (at[1] != '/' && at[1] != '*'))))
            at++;
        else
            break;
    }
    lexer->rest = wls_text_between(at, end);
    return wls_text_between(start, at);
}

static wls_text take_statement(wls_lexer *lexer)
{
    wls_text statement = take_code(lexer);
    wls_builder joined = {.arena = lexer->arena};
    /* A block comment within a statement is a blank, even if it spans lines. */
    while (wls_text_starts_with(lexer->rest, "/*") && skip_block_comment(lexer)) {
        wls_text more = take_code(lexer);
        if (wls_text_trim(more).size == 0)
            continue;
        if (joined.size == 0)
            wls_append(&joined, statement);
        wls_append(&joined, wls_text_of(" "));
        wls_append(&joined, more);
        statement = (wls_text){joined.data, joined.size};
    }
    return wls_text_trim(statement);
}

static wls_piece take_label_or_statement(wls_lexer *lexer)
{
    uint32_t line = lexer->line;
    wls_text rest = lexer->rest;
    const char *end = rest.data + rest.size, *stop = find_punctuation(rest.data, end);
    if (stop < end && (*stop == '\n' || *stop == ';')) {
        lexer->rest = wls_text_between(stop, end);
        return (wls_piece){WLS_PIECE_STATEMENT, wls_text_trim(wls_text_between(rest.data, stop)),
                           line};
    }
    wls_text name = wls_take_symbol(&rest);
    if (name.size && rest.size && rest.data[0] == ':') {
        lexer->rest = wls_text_after(rest, 1);
        return (wls_piece){WLS_PIECE_LABEL, name, line};
    }
    return (wls_piece){WLS_PIECE_STATEMENT, take_statement(lexer), line};
}

wls_piece wls_next_piece(wls_lexer *lexer)
{
    for (;;) {
        lexer->rest = skip_blanks(lexer->rest);
        if (lexer->rest.size == 0)
            return (wls_piece){.kind = WLS_PIECE_END, .line = lexer->line};
        char first = lexer->rest.data[0];
        if (first == '\n') {
            lexer->line++;
            lexer->rest = wls_text_after(lexer->rest, 1);
        } else if (first == ';' || wls_text_starts_with(lexer->rest, "//")) {
            skip_line_comment(lexer);
        } else if (first == '#') {
            return (wls_piece){WLS_PIECE_HASH_LINE, take_rest_of_line(lexer), lexer->line};
        } else if (!wls_text_starts_with(lexer->rest, "/*")) {
            return take_label_or_statement(lexer);
        } else if (!skip_block_comment(lexer)) {
            lexer->rest.size = 0;
            return (wls_piece){.kind = WLS_PIECE_OPEN_COMMENT, .line = lexer->line};
        }
    }
}

bool wls_take_block(wls_lexer *lexer, const char *end, wls_text *block)
{
    wls_text rest = lexer->rest, line;
    for (uint32_t number = lexer->line; wls_next_line(&rest, &line); number++) {
        if (wls_text_starts_with(skip_blanks(line), end)) {
            *block = wls_text_between(lexer->rest.data, line.data);
            lexer->rest = wls_text_after(lexer->rest, block->size);
            lexer->line = number;
            return true;
        }
    }
    return false;
}

bool wls_directive_matches(wls_text name, const char *pattern)
{
    if (name.size < 2 || (name.data[1] | 0x20) != pattern[1]) /* settles most of a table's rows */
        return false;
    size_t size = strlen(pattern);
    if (pattern[size - 1] == '*')
        return name.size >= size - 1 && strncasecmp(name.data, pattern, size - 1) == 0;
    return wls_text_is_ignoring_case(name, pattern);
}

/* With a blank after the `#` the line may be prose, such as "# if it is zero", so it counts only
 * if the rest looks like the preprocessor's too. */
static bool is_preprocessor_line(wls_text line, wls_text *word)
{
    static const char *const openers[] = {"include", "define", "if", "ifdef", "ifndef"};
    wls_text rest = skip_blanks(wls_text_after(line, 1));
    bool spaced = rest.data != line.data + 1;
    *word = wls_take_symbol(&rest);
    if (wls_text_is(*word, "endif"))
        return rest.size == 0 || rest.data[0] == '/';
    bool opens = false;
    for (size_t i = 0; i < WLS_COUNT_OF(openers); i++)
        opens |= wls_text_is(*word, openers[i]);
    if (!opens || !spaced || wls_text_is(*word, "if") || rest.size == 0)
        return opens && !spaced;
    if (wls_text_is(*word, "include"))
        return rest.data[0] == '"' || rest.data[0] == '<';
    wls_text name = wls_take_symbol(&rest);
    bool has_lower_case = false;
    for (size_t i = 0; i < name.size; i++)
        has_lower_case |= islower((uint8_t)name.data[i]) != 0;
    return !wls_text_is(*word, "define") || !has_lower_case || memchr(name.data, '_', name.size);
}

wls_status wls_check_comment(wls_piece piece, wls_error *error)
{
    if (piece.kind == WLS_PIECE_OPEN_COMMENT)
        return wls_fail(error, WLS_ERR_MALFORMED, "this comment has no `*/`");
    /* Taking these for comments would check code that the user never builds. */
    wls_text word;
    if (is_preprocessor_line(piece.text, &word))
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "`#%.*s` is for the C preprocessor; run `clang -E -P -x "
                        "assembler-with-cpp` on the file first",
                        WLS_SHOW(word));
    return WLS_OK;
}

#include "input/text/assembly_lexer.h"

#include "input/bytes.h"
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
    size_t size = 0;
    for (unsigned depth = 0; size < rest->size && (depth || rest->data[size] != ',');) {
        char c = rest->data[size];
        depth += c == '(';
        depth -= c == ')' && depth;
        size += c == '"' ? string_size(wls_text_after(*rest, size)) : 1;
    }
    wls_text operand = {rest->data, size};
    *rest = wls_text_trim(wls_text_after(*rest, size + (size < rest->size)));
    return wls_text_trim(operand);
}

/* Most of a file passes through the next few functions and nowhere else in the lexer, so they look
 * at 16 bytes at a time. */
typedef signed char sixteen_bytes __attribute__((vector_size(16)));

typedef enum stop_set {
    CODE_ENDS, /* a line feed, a quote, or what may start a comment */
    WORD_ENDS, /* those, a blank, a colon or an equals sign */
} stop_set;

static inline sixteen_bytes find_stops(sixteen_bytes bytes, stop_set stops)
{
    sixteen_bytes found = (bytes == '/') | (bytes == '"');
    /* The last four are `:`, `;`, `<` and `=`. */
    return stops == CODE_ENDS ? found | (bytes == '\n') | (bytes == ';')
                              : found | (bytes <= ' ') | ((bytes >= ':') & (bytes <= '='));
}

/* The first byte that is in the set; else `end`. */
static inline const char *find_stop(const char *at, const char *end, stop_set stops)
{
    for (; end - at >= (ptrdiff_t)sizeof(sixteen_bytes); at += sizeof(sixteen_bytes)) {
        sixteen_bytes bytes;
        memcpy(&bytes, at, sizeof bytes);
        bytes = find_stops(bytes, stops);
        uint64_t halves[2];
        memcpy(halves, &bytes, sizeof halves);
        if (halves[0])
            return at + (unsigned)__builtin_ctzll(le64toh(halves[0])) / 8;
        if (halves[1])
            return at + 8 + (unsigned)__builtin_ctzll(le64toh(halves[1])) / 8;
    }
    while (at < end && !find_stops((sixteen_bytes){(signed char)*at}, stops)[0])
        at++;
    return at;
}

static uint32_t count_line_feeds(const char *at, const char *end)
{
    uint32_t count = 0;
    while (end - at >= (ptrdiff_t)sizeof(sixteen_bytes)) {
        sixteen_bytes sums = {0}, bytes;
        size_t rounds = WLS_MIN((size_t)(end - at) / sizeof bytes, INT8_MAX);
        for (; rounds; rounds--, at += sizeof bytes) {
            memcpy(&bytes, at, sizeof bytes);
            sums -= bytes == '\n'; /* a comparison gives -1 */
        }
        for (size_t i = 0; i < sizeof sums; i++)
            count += (uint8_t)sums[i];
    }
    for (; at < end; at++)
        count += *at == '\n';
    return count;
}

/* Leaves the line feed. */
static wls_text take_rest_of_line(wls_lexer *lexer)
{
    const char *end = memchr(lexer->rest.data, '\n', lexer->rest.size);
    wls_text line = end ? wls_text_between(lexer->rest.data, end) : lexer->rest;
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
    lexer->line += count_line_feeds(lexer->rest.data, end);
    lexer->rest = wls_text_after(lexer->rest, (size_t)(end + 2 - lexer->rest.data));
    return true;
}

/* Takes text up to a comment or the end of the line. */
static wls_text take_code(wls_lexer *lexer)
{
    const char *start = lexer->rest.data, *end = start + lexer->rest.size, *at = start;
    while ((at = find_stop(at, end, CODE_ENDS)) < end) {
        if (*at == '"')
            at += string_size(wls_text_between(at, end));
        else if (*at == '/' && (at + 1 == end || (at[1] != '/' && at[1] != '*')))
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

/* Compiler Explorer shows a C++ function's label demangled, as in `scale(float*, int):`. Takes it
 * with its colon, if the line has no other code. */
static wls_text take_demangled_label(wls_lexer *lexer)
{
    wls_lexer after = *lexer;
    wls_text line = wls_text_trim(take_code(&after));
    bool is_label = line.size && line.data[line.size - 1] == ':' && line.data[0] != '.' &&
                    (memchr(line.data, '(', line.size) || wls_text_contains(line, "::")) &&
                    !memchr(line.data, '\\', line.size) && !memchr(line.data, '"', line.size);
    if (is_label)
        *lexer = after;
    return (wls_text){line.data, is_label ? line.size - 1 : 0};
}

static wls_piece take_unusual_piece(wls_lexer *lexer)
{
    wls_piece piece = {.kind = WLS_PIECE_LABEL, .line = lexer->line};
    wls_text rest = lexer->rest;
    piece.text = wls_take_symbol(&rest);
    if (piece.text.size && wls_text_starts_with(rest, ":") && !wls_text_starts_with(rest, "::")) {
        lexer->rest = wls_text_after(rest, 1);
        return piece;
    }
    piece.is_assignment = piece.text.size && wls_text_starts_with(rest, "=");
    piece.text = take_demangled_label(lexer);
    if (piece.text.size)
        return piece;
    piece.kind = WLS_PIECE_STATEMENT;
    piece.text = take_statement(lexer);
    return piece;
}

/* Nearly every statement is a word, then a blank and operands, with no string or block comment. */
static inline wls_piece take_label_or_statement(wls_lexer *lexer)
{
    const char *start = lexer->rest.data, *end = start + lexer->rest.size;
    const char *stop = find_stop(start, end, WORD_ENDS);
    if (end - stop < 2)
        return take_unusual_piece(lexer);
    if (*stop != '\n') {
        if ((*stop != ' ' && *stop != '\t') || stop[1] <= ' ' || stop[1] == ':' || stop[1] == '=')
            return take_unusual_piece(lexer);
        stop = find_stop(stop, end, CODE_ENDS);
        if (stop == end || *stop == '"' || *stop == '/')
            return take_unusual_piece(lexer);
    }
    const char *last = stop;
    while (wls_is_blank(last[-1]))
        last--;
    if (last[-1] == ':')
        return take_unusual_piece(lexer);
    lexer->rest = wls_text_between(stop, end);
    return (wls_piece){
        .kind = WLS_PIECE_STATEMENT, .line = lexer->line, .text = wls_text_between(start, last)};
}

static inline void skip_blank_lines(wls_lexer *lexer)
{
    const char *at = lexer->rest.data, *end = at + lexer->rest.size;
    uint32_t line = lexer->line;
    for (; at < end && (uint8_t)*at <= ' '; at++) {
        if (*at == '\n')
            line++;
        else if (!wls_is_blank(*at))
            break;
        /* Compilers put a line's comment in column 40. */
        while (*at == ' ' && end - at > 8 && memcmp(at + 1, "        ", 8) == 0)
            at += 8;
    }
    lexer->line = line;
    lexer->rest = wls_text_between(at, end);
}

wls_piece wls_next_piece(wls_lexer *lexer)
{
    for (;;) {
        skip_blank_lines(lexer);
        if (lexer->rest.size == 0)
            return (wls_piece){.kind = WLS_PIECE_END, .line = lexer->line};
        char first = lexer->rest.data[0];
        if (first == ';' || (first == '/' && wls_text_starts_with(lexer->rest, "//"))) {
            skip_line_comment(lexer);
        } else if (first == '#') {
            return (wls_piece){
                .kind = WLS_PIECE_HASH_LINE, .line = lexer->line, .text = take_rest_of_line(lexer)};
        } else if (first != '/' || !wls_text_starts_with(lexer->rest, "/*")) {
            return take_label_or_statement(lexer);
        } else if (!skip_block_comment(lexer)) {
            lexer->rest.size = 0;
            return (wls_piece){.kind = WLS_PIECE_OPEN_COMMENT, .line = lexer->line};
        }
    }
}

bool wls_take_block(wls_lexer *lexer, const char *end_word, wls_text *block)
{
    const char *start = lexer->rest.data, *end = start + lexer->rest.size;
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), end_word, strlen(end_word)));
         at++) {
        const char *line = at;
        while (line > start && wls_is_blank(line[-1]))
            line--;
        if (line > start && line[-1] != '\n')
            continue;
        *block = wls_text_between(start, line);
        lexer->line += count_line_feeds(start, line);
        lexer->rest = wls_text_between(line, end);
        return true;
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

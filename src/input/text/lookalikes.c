#include "input/text/lookalikes.h"

#include "input/bytes.h"
#include "input/text/assembly_lexer.h"

#define TO_SPACE "replace each with an ordinary space"

/* The first row that holds a character counts. Letters are not here, since names may have them. */
static const struct {
    uint16_t first, last;
    const char *name, *cure;
} lookalikes[] = {
    {0x001b, 0x001b, "a terminal's colour code", "save it again with colours off"},
    {0x00a0, 0x00a0, "a no-break space", TO_SPACE},
    {0x00ad, 0x00ad, "a soft hyphen", "delete each"},
    {0x2000, 0x200a, "a typographic space", TO_SPACE},
    {0x200b, 0x200b, "a zero-width space", "delete each"},
    {0x200c, 0x200f, "an invisible character", "delete each"},
    {0x2013, 0x2013, "an en dash", "replace each with `-`"},
    {0x2010, 0x2015, "a typographic dash", "replace each with `-`"},
    {0x2018, 0x201f, "a curly quote", "replace each with a straight one"},
    {0x2028, 0x2029, "a Unicode line break", "replace each with an ordinary one"},
    {0x202f, 0x202f, "a narrow no-break space", TO_SPACE},
    {0x202a, 0x202e, "an invisible character", "delete each"},
    {0x2060, 0x2069, "an invisible character", "delete each"},
    {0x2212, 0x2212, "a minus sign", "replace each with `-`"},
    {0x3000, 0x3000, "a full-width space", TO_SPACE},
    {0xfeff, 0xfeff, "a byte order mark", "delete each"},
    {0xff01, 0xff5e, "a full-width character", "replace each with its ASCII form"},
};

/* The character that starts there, if it has at most three bytes; else one that is in no row. */
static unsigned character_at(wls_text text)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    if (bytes[0] == 0xc2 && text.size >= 2)
        return bytes[1];
    if (bytes[0] >> 4 == 0xe && text.size >= 3)
        return (bytes[0] & 0xfu) << 12 | (bytes[1] & 0x3fu) << 6 | (bytes[2] & 0x3fu);
    return bytes[0] < 0x80 ? bytes[0] : 0;
}

/* Nearly every file has none of the bytes that these characters start with. */
static bool may_have_one(wls_text text)
{
    for (const char *first = "\x1b\xc2\xe2\xe3\xef"; *first; first++)
        if (memchr(text.data, *first, text.size))
            return true;
    return false;
}

static wls_status refuse_in(wls_text code, wls_error *error)
{
    for (; code.size && code.data[0] != '"'; code = wls_text_after(code, 1)) {
        unsigned character = character_at(code);
        if (character >= ' ' && character <= '~')
            continue;
        for (size_t i = 0; i < WLS_COUNT_OF(lookalikes); i++)
            if (character >= lookalikes[i].first && character <= lookalikes[i].last)
                return wls_fail(error, WLS_ERR_MALFORMED,
                                "this line has %s (U+%04X), as pasted text often does; %s",
                                lookalikes[i].name, character, lookalikes[i].cure);
    }
    return WLS_OK;
}

wls_status wls_refuse_lookalikes(wls_arena *arena, const wls_source *source, wls_error *error)
{
    wls_lexer lexer = wls_start_lexer(arena, source->text);
    if (!may_have_one(lexer.rest))
        return WLS_OK;
    for (wls_piece piece; (piece = wls_next_piece(&lexer)).kind != WLS_PIECE_END;) {
        if (piece.kind == WLS_PIECE_STATEMENT && refuse_in(piece.text, error) != WLS_OK) {
            wls_place_error(error, source->name, piece.line);
            return WLS_ERR_MALFORMED;
        }
    }
    return WLS_OK;
}

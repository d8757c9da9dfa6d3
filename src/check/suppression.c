#include "check/suppression.h"

#include "check/rules.h"

#include <ctype.h>

typedef enum comment_form {
    COMMENT_NONE,
    COMMENT_ALL,
    COMMENT_LIST,
    COMMENT_BARE_NAME, /* `ignore hazard`, which was meant as `ignore(hazard)` */
    COMMENT_GARBLED,
} comment_form;

typedef struct comment {
    comment_form form;
    wls_text names; /* of a list, without its brackets; or the bare name */
} comment;

static bool is_name_character(char c)
{
    return isalnum((uint8_t)c) || c == '-' || c == '_';
}

/* Takes letters, digits, hyphens and underscores off the front, with the blanks after them. */
static wls_text take_name(wls_text *rest)
{
    wls_text name = {rest->data, 0};
    while (name.size < rest->size && is_name_character(rest->data[name.size]))
        name.size++;
    *rest = wls_text_trim(wls_text_after(*rest, name.size));
    return name;
}

/* Takes the first item off a list with commas. */
static wls_text take_item(wls_text *list)
{
    const char *comma = memchr(list->data, ',', list->size);
    wls_text item = comma ? wls_text_between(list->data, comma) : *list;
    *list = wls_text_after(*list, item.size + (comma != NULL));
    return wls_text_trim(item);
}

static comment read_list(wls_text rest)
{
    const char *end = memchr(rest.data, rest.data[0] == '(' ? ')' : ']', rest.size);
    wls_text names = end ? wls_text_trim(wls_text_between(rest.data + 1, end)) : (wls_text){0};
    return (comment){names.size ? COMMENT_LIST : COMMENT_GARBLED, names};
}

static wls_text next_name(wls_text *rest)
{
    while (rest->size && !isalnum((uint8_t)rest->data[0]))
        *rest = wls_text_after(*rest, 1);
    return take_name(rest);
}

/* Words after `ignore` are a reason, unless they may say what to ignore, as in `ignore dpp` or
 * `ignore the hazard`. To take those for a reason would silence more than the writer meant. */
static comment read_reason(wls_text rest)
{
    const unsigned opening_words = 3;
    bool is_set_off = rest.size && strchr(",;.-/", rest.data[0]);
    for (unsigned i = 0; i < (is_set_off ? 1 : opening_words); i++) {
        wls_text word = next_name(&rest), after = rest;
        if (word.size == 0 || wls_text_is_ignoring_case(word, "because"))
            break;
        bool is_alone = next_name(&after).size == 0,
             is_compound = memchr(word.data, '-', word.size);
        if (wls_nearest_rule_or_kind(word) ||
            (i == 0 && (is_set_off ? is_alone && is_compound : is_alone || is_compound)))
            return (comment){COMMENT_BARE_NAME, word};
    }
    return (comment){.form = COMMENT_ALL};
}

/* `rest` follows the word "waitless". */
static comment read_comment(wls_text rest)
{
    bool has_colon = wls_text_starts_with(rest, ":");
    rest = wls_text_trim(wls_text_after(rest, has_colon));
    bool has_verb = wls_text_is_ignoring_case(take_name(&rest), "ignore");
    if (!has_colon || !has_verb)
        return (comment){.form = has_colon || has_verb ? COMMENT_GARBLED : COMMENT_NONE};
    if (wls_text_starts_with(rest, "(") || wls_text_starts_with(rest, "["))
        return read_list(rest);
    return read_reason(rest);
}

static comment find_comment(wls_source_lines *lines, uint32_t instruction)
{
    comment found = {0};
    wls_text rest = wls_source_line_of(lines, instruction);
    while (rest.size && (found.form == COMMENT_NONE || found.form == COMMENT_GARBLED)) {
        if (!isalpha((uint8_t)rest.data[0]))
            rest = wls_text_after(rest, 1);
        else if (wls_text_is_ignoring_case(take_name(&rest), "waitless"))
            found = read_comment(rest);
    }
    return found;
}

bool wls_is_silenced(wls_source_lines *lines, uint32_t instruction, const wls_rule *rule)
{
    comment found = find_comment(lines, instruction);
    while (found.form == COMMENT_LIST && found.names.size)
        if (wls_names_rule(take_item(&found.names), rule))
            return true;
    return found.form == COMMENT_ALL;
}

static const char *find_unknown_name(wls_arena *arena, wls_text names)
{
    while (names.size) {
        wls_error error;
        wls_text name = take_item(&names);
        if (name.size && wls_confirm_rule_or_kind(name, &error) != WLS_OK)
            return wls_format(arena, "the `waitless:` comment is mistyped: %s", error.message);
    }
    return NULL;
}

const char *wls_find_mistyped_comment(wls_source_lines *lines, uint32_t instruction)
{
    comment found = find_comment(lines, instruction);
    if (found.form == COMMENT_LIST)
        return find_unknown_name(lines->arena, found.names);
    if (found.form != COMMENT_BARE_NAME && found.form != COMMENT_GARBLED)
        return NULL;
    const char *name =
        found.form == COMMENT_BARE_NAME ? wls_nearest_rule_or_kind(found.names) : NULL;
    return wls_format(lines->arena,
                      "the `waitless:` comment is mistyped, and silences nothing: write "
                      "`waitless: ignore(%s)`, or `waitless: ignore` for every finding",
                      name ? name : "RULE");
}

void wls_silence_findings(const wls_function *function, wls_findings *findings, wls_arena *scratch)
{
    wls_source_lines lines = {.function = function, .arena = scratch};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        if (wls_is_silenced(&lines, finding->consumer, finding->rule))
            findings->silenced++;
        else
            findings->list.items[kept++] = *finding;
    }
    findings->list.count = kept;
}

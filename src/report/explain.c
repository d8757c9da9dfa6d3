#include "report/explain.h"

#include "base/suggest.h"
#include "check/rules.h"
#include "report/glossary.h"

#include <strings.h>

enum {
    LINE_WIDTH = 80
};

static void write_wrapped(wls_writer *writer, const char *text)
{
    size_t column = 0;
    while (*text) {
        size_t size = strcspn(text, " \n");
        if (column && column + 1 + size > LINE_WIDTH) {
            wls_writef(writer, "\n");
            column = 0;
        }
        wls_writef(writer, "%s%.*s", column ? " " : "", (int)size, text);
        column += size + (column != 0);
        text += size;
        if (*text == '\n') {
            wls_writef(writer, "\n");
            column = 0;
        }
        text += *text != '\0';
    }
    wls_writef(writer, "\n");
}

static void write_body(wls_writer *writer, const wls_rule *rule)
{
    wls_arena *arena = writer->scratch;
    write_wrapped(writer, rule->explanation);
    wls_writef(writer, "\n");
    write_wrapped(writer,
                  wls_format(arena, "Kind: %s. Targets: %s. Source: %s.", wls_kind_name(rule->kind),
                             wls_families_name(arena, rule->families), rule->source));
}

static void write_word(wls_writer *writer, const wls_word *word)
{
    write_wrapped(writer, wls_format(writer->scratch, "%s: %s", word->name, word->meaning));
}

static void write_words_of(wls_writer *writer, const wls_rule *rule)
{
    const wls_word *word;
    for (size_t i = 0; (word = wls_word_at(i)); i++) {
        if (wls_uses_word(rule->summary, word) || wls_uses_word(rule->explanation, word)) {
            wls_put(writer, "\n");
            write_word(writer, word);
        }
    }
}

wls_status wls_explain_rule(wls_writer *writer, const char *name, wls_error *error)
{
    wls_suggestion suggestion = {.typed = wls_text_of(name)};
    const wls_rule *rule;
    for (size_t i = 0; (rule = wls_rule_at(i)); i++) {
        wls_offer_name(&suggestion, rule->name);
        if (!wls_text_is_ignoring_case(suggestion.typed, rule->name))
            continue;
        wls_write_styled(writer, WLS_BOLD, "%s", rule->name);
        wls_writef(writer, ": %s\n\n", rule->summary);
        write_body(writer, rule);
        write_words_of(writer, rule);
        return WLS_OK;
    }
    const wls_word *word;
    for (size_t i = 0; (word = wls_word_at(i)); i++) {
        wls_offer_name(&suggestion, word->name);
        if (strcasecmp(name, word->name) == 0) {
            write_word(writer, word);
            return WLS_OK;
        }
    }
    if (suggestion.best)
        return wls_fail(error, WLS_ERR_USAGE, "there is no rule `%s`; did you mean `%s`?", name,
                        suggestion.best);
    return wls_fail(error, WLS_ERR_USAGE, "there is no rule `%s`; `waitless explain` lists them",
                    name);
}

void wls_list_rules(wls_writer *writer)
{
    const wls_rule *rule;
    for (size_t i = 0; (rule = wls_rule_at(i)); i++) {
        wls_write_styled(writer, WLS_BOLD, "%-26s", rule->name);
        wls_writef(writer, " %-7s %s\n", wls_kind_name(rule->kind), rule->summary);
    }
}

void wls_write_rule_reference(wls_writer *writer)
{
    wls_writef(writer,
               "# Rules\n\n"
               "Generated from the rule tables by `make docs`; `waitless explain RULE` prints "
               "the same text.\n"
               "The checks are described in [waits.md](waits.md), [hazards.md](hazards.md),\n"
               "[races.md](races.md) and [lint.md](lint.md).\n\n"
               "| Word | Meaning |\n|---|---|\n");
    const wls_word *word;
    for (size_t i = 0; (word = wls_word_at(i)); i++)
        wls_writef(writer, "| %s | %s |\n", word->name, word->meaning);
    wls_put(writer, "\n| Rule | Kind | Targets | Fault |\n|---|---|---|---|\n");
    const wls_rule *rule;
    for (size_t i = 0; (rule = wls_rule_at(i)); i++)
        wls_writef(writer, "| [%s](#%s) | %s | %s | %s |\n", rule->name, rule->name,
                   wls_kind_name(rule->kind), wls_families_name(writer->scratch, rule->families),
                   rule->summary);
    for (size_t i = 0; (rule = wls_rule_at(i)); i++) {
        wls_writef(writer, "\n## %s\n\n", rule->name);
        write_body(writer, rule);
    }
}

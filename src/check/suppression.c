#include "check/suppression.h"

#include "check/rules.h"

static bool list_names(wls_text list, const wls_rule *rule)
{
    while (list.size && list.data[0] != ')' && list.data[0] != ']') {
        list = wls_text_after(list, 1); /* the bracket or a comma */
        wls_text name = {list.data, 0};
        while (name.size < list.size && !strchr(",)]", list.data[name.size]))
            name.size++;
        list = wls_text_after(list, name.size);
        name = wls_text_trim(name);
        if (wls_text_is_ignoring_case(name, rule->name) ||
            wls_text_is_ignoring_case(name, wls_kind_name(rule->kind)))
            return true;
    }
    return false;
}

/* Takes the word off the front, with the blanks after it. */
static bool take_word(wls_text *rest, const char *word)
{
    size_t size = strlen(word);
    if (rest->size < size || !wls_text_is_ignoring_case((wls_text){rest->data, size}, word))
        return false;
    *rest = wls_text_trim(wls_text_after(*rest, size));
    return true;
}

bool wls_is_silenced(wls_source_lines *lines, uint32_t instruction, const wls_rule *rule)
{
    for (wls_text line = wls_source_line_of(lines, instruction); line.size;
         line = wls_text_after(line, 1)) {
        wls_text rest = line;
        if (!take_word(&rest, "waitless:") || !take_word(&rest, "ignore"))
            continue;
        if (wls_text_starts_with(rest, "(") || wls_text_starts_with(rest, "["))
            return list_names(rest, rule);
        /* "ignored" or "ignore-next" is not the word. */
        return rest.size == 0 || wls_is_blank(rest.data[-1]) || strchr(":,.*", rest.data[0]);
    }
    return false;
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

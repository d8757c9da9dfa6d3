#include "check/settings/levels.h"

#include "check/rules.h"

static wls_status parse_level(wls_text text, wls_level *level, wls_error *error)
{
    static const char *const names[] = {"off", "warning", "error"};
    for (*level = 0; *level < WLS_COUNT_OF(names); ++*level)
        if (wls_text_is_ignoring_case(text, names[*level]))
            return WLS_OK;
    return wls_fail(error, WLS_ERR_USAGE, "a rule can be off, warning or error, but not `%.*s`",
                    WLS_SHOW(text));
}

static bool is_kind(const char *name)
{
    for (wls_finding_kind kind = 0; kind < WLS_KIND_COUNT; kind++)
        if (strcmp(name, wls_kind_name(kind)) == 0)
            return true;
    return false;
}

wls_status wls_set_rule_level(wls_arena *arena, wls_rule_levels *levels, const char *definition,
                              wls_error *error)
{
    const char *equals = strchr(definition, '=');
    if (!equals)
        return wls_fail(error, WLS_ERR_USAGE,
                        "`%s` does not set a rule; write NAME=off, NAME=warning or NAME=error",
                        definition);
    wls_text name = wls_text_trim(wls_text_between(definition, equals));
    wls_rule_level added = {.name = wls_nearest_rule_or_kind(name)};
    WLS_TRY(wls_confirm_rule_or_kind(name, error));
    WLS_TRY(parse_level(wls_text_trim(wls_text_of(equals + 1)), &added.level, error));
    for (uint32_t i = 0; i < levels->count; i++) {
        if (strcmp(levels->items[i].name, added.name) == 0) {
            levels->items[i] = added;
            return WLS_OK;
        }
    }
    WLS_PUSH(arena, levels, added);
    if (is_kind(added.name)) {
        memmove(levels->items + 1, levels->items, (levels->count - 1) * sizeof added);
        levels->items[0] = added;
    }
    return WLS_OK;
}

void wls_overlay_levels(wls_arena *arena, wls_rule_levels *levels, const wls_rule_levels *over)
{
    for (uint32_t i = 0; i < over->count; i++)
        WLS_PUSH(arena, levels, over->items[i]);
}

static wls_level level_of(const wls_rule_levels *levels, const wls_finding *finding)
{
    for (uint32_t i = levels->count; i-- > 0;)
        if (wls_names_rule(wls_text_of(levels->items[i].name), finding->rule))
            return levels->items[i].level;
    return finding->severity == WLS_ERROR ? WLS_RULE_ERROR : WLS_RULE_WARNING;
}

void wls_apply_levels(const wls_rule_levels *levels, wls_findings *findings)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings->list.count; i++) {
        wls_finding finding = findings->list.items[i];
        wls_level level = level_of(levels, &finding);
        finding.severity = level == WLS_RULE_ERROR ? WLS_ERROR : WLS_WARNING;
        if (level != WLS_RULE_OFF)
            findings->list.items[kept++] = finding;
    }
    findings->silenced += findings->list.count - kept;
    findings->list.count = kept;
}

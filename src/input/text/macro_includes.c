#include "input/text/macro_includes.h"

#include "base/file.h"
#include "base/hash.h"
#include "input/input_limits.h"
#include "input/text/includes.h"
#include "input/text/lookalikes.h"

/* A macro hides the directive of the same name, but only in that exact case. These spellings are
 * left open for our own use. */
#define OUR_INCLUDE ".iNcLuDe"
#define OUR_INCBIN ".iNcBiN"

static void guard_directive(wls_preparer *state, const char *ours)
{
    char name[sizeof OUR_INCLUDE] = ".";
    size_t letters = strlen(ours + 1);
    for (unsigned capitals = 0; capitals < 1u << letters; capitals++) {
        for (size_t i = 0; i < letters; i++)
            name[i + 1] = (char)(capitals >> i & 1 ? ours[i + 1] & ~0x20 : ours[i + 1] | 0x20);
        if (strcmp(name, ours) != 0)
            wls_emitf(state,
                      ".macro %s operands:vararg\n.err " WLS_REFUSAL_GUARD
                      "a macro's argument cannot be `.include` or `.incbin`\n.endm",
                      name);
    }
}

void wls_guard_includes(wls_preparer *state)
{
    guard_directive(state, OUR_INCLUDE);
    guard_directive(state, OUR_INCBIN);
}

static wls_status source_for(wls_preparer *state, wls_text name, bool is_data, uint32_t *index)
{
    const wls_source *sources = state->result->sources.items;
    wls_include_search search = {state->arena, state->options, sources[0].name};
    wls_found_include found;
    WLS_TRY(wls_find_include(&search, sources[state->source].name, name, &found, state->error));
    wls_text key = wls_text_of(wls_format(state->arena, "%d%s", is_data, found.real_path));
    *index = wls_map_get(&state->source_of_path, key);
    if (*index != WLS_NONE)
        return WLS_OK;
    wls_source source = {.name = found.path};
    WLS_TRY(
        wls_read_file(state->arena, found.path, WLS_MAX_MACRO_TEXT, &source.text, state->error));
    if (!is_data) {
        WLS_TRY(wls_check_is_text(&source, state->error));
        WLS_TRY(wls_refuse_lookalikes(state->arena, &source, state->error));
    }
    *index = *wls_map_at(state->arena, &state->source_of_path, key) = state->result->sources.count;
    return wls_add_macro_file(state, source, is_data);
}

static void emit_include(wls_preparer *state, uint32_t index)
{
    uint32_t site = state->result->marks.count;
    if (state->with_marks)
        wls_emitf(state,
                  ".if " WLS_DEPTH_SYMBOL ">=%d\n.err " WLS_LIMIT_GUARD
                  "includes nest more than %d deep\n.end\n.endif\n.set " WLS_DEPTH_SYMBOL
                  "," WLS_DEPTH_SYMBOL "+1\n.set " WLS_CALL_SYMBOL "%u," WLS_CALL_SYMBOL,
                  WLS_MAX_INCLUDE_DEPTH, WLS_MAX_INCLUDE_DEPTH, site);
    wls_emitf(state, OUR_INCLUDE " \"" WLS_INCLUDE_PATH "%u\"",
              index + WLS_INCLUDE_DESCRIPTOR_OFFSET);
    if (state->with_marks)
        wls_emitf(state,
                  ".set " WLS_DEPTH_SYMBOL "," WLS_DEPTH_SYMBOL "-1\n.set " WLS_CALL_SYMBOL
                  "," WLS_CALL_SYMBOL "%u",
                  site);
}

/* `name` is a string in quotes. `rest` is what follows it: for `.incbin`, a part of the file. */
static wls_status emit_named(wls_preparer *state, wls_text name, wls_text rest, bool is_data)
{
    bool is_quoted = wls_text_starts_with(name, "\"");
    wls_text path = wls_take_symbol(&name);
    if (!is_quoted || name.size || (rest.size && !is_data))
        return wls_fail(state->error, WLS_ERR_MALFORMED, "this needs a file's name in quotes");
    uint32_t index;
    WLS_TRY(source_for(state, path, is_data, &index));
    if (is_data)
        wls_emitf(state, OUR_INCBIN " \"" WLS_INCLUDE_PATH "%u\"%s%.*s",
                  index + WLS_INCLUDE_DESCRIPTOR_OFFSET, rest.size ? "," : "", WLS_SHOW(rest));
    else
        emit_include(state, index);
    return WLS_OK;
}

/* A name that does not lead to a file may be one that a macro builds, or lie under a condition that
 * fails. So it is an error only once a probe has shown that the assembler gets there with it. */
static wls_status prepare(wls_preparer *state, wls_text rest, bool is_data)
{
    wls_text name = wls_take_operand(&rest);
    if (!memchr(name.data, '\\', name.size)) {
        wls_status status = emit_named(state, name, rest, is_data);
        if (status != WLS_ERR_MALFORMED)
            return status;
    }
    const char *site = wls_format(state->arena, "%s:%u ",
                                  state->result->sources.items[state->source].name, state->line);
    site = wls_format(state->arena, "%u ", (unsigned)(wls_hash(site, strlen(site)) >> 33));
    uint32_t arms = 0;
    for (uint32_t i = 0; i < state->facts->includes.count; i++) {
        wls_text probe = state->facts->includes.items[i];
        if (!wls_text_starts_with(probe, site))
            continue;
        wls_text seen = wls_text_after(probe, strlen(site));
        wls_emitf(state, ".ifc %.*s,%.*s", WLS_SHOW(name), WLS_SHOW(seen));
        WLS_TRY(emit_named(state, seen, rest, is_data));
        wls_emitf(state, ".else");
        arms++;
    }
    wls_emitf(state, WLS_PROBE "%d %s%.*s", WLS_PROBE_INCLUDE, site, WLS_SHOW(name));
    while (arms--)
        wls_emitf(state, ".endif");
    return WLS_OK;
}

wls_status wls_prepare_include(wls_preparer *state, wls_text statement, wls_text operands)
{
    (void)statement;
    state->may_call = true;
    wls_emit_mark(state, WLS_MARK_DIRECTIVE);
    return prepare(state, operands, false);
}

wls_status wls_prepare_incbin(wls_preparer *state, wls_text statement, wls_text operands)
{
    (void)statement;
    wls_emit_mark(state, WLS_MARK_WORDS);
    return prepare(state, operands, true);
}

#include "compare/applications.h"

#include "isa/register.h"

void wls_add_text(wls_applications *table, wls_text text)
{
    wls_add_word(table, (uint32_t)text.size);
    for (size_t at = 0; at < text.size; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, text.data + at, WLS_MIN(sizeof word, text.size - at));
        wls_add_word(table, word);
    }
}

wls_application *wls_apply_words(wls_applications *table, const uint32_t *words, size_t count)
{
    wls_arena *arena = table->terms->arena;
    wls_text key = {(const char *)words, count * sizeof *words};
    uint32_t number = wls_map_get(&table->by_key, key);
    if (number == WLS_NONE) {
        wls_application *made = WLS_NEW(arena, wls_application);
        made->key = WLS_COPY(arena, uint32_t, words, count);
        made->key_size = (uint32_t)count;
        made->number = number = table->all.count;
        WLS_PUSH(arena, &table->all, made);
        key.data = (const char *)made->key;
        *wls_map_at(arena, &table->by_key, key) = number;
    }
    wls_application *found = table->all.items[number];
    if (found->round != table->round) {
        found->round = table->round;
        found->uses = 0;
        found->details = NULL;
    }
    return found;
}

wls_application *wls_apply(wls_applications *table)
{
    return wls_apply_words(table, table->key.items, table->key.count);
}

wls_term *wls_result_term(wls_applications *table, const wls_application *application, uint32_t nth,
                          bool varies)
{
    wls_term_form form = {.kind = WLS_TERM_RESULT,
                          .low = varies ? WLS_VGPR0 : WLS_SGPR0,
                          .high = application->number,
                          .block = nth};
    /* What the paths into a segment decide is named only when it is read, which may be later. */
    unsigned kind = application->key[0];
    bool is_at_top = kind == WLS_KEY_MERGE || kind == WLS_KEY_LOOP || kind == WLS_KEY_TRIPS;
    uint32_t birth = is_at_top ? wls_birth_at_top(table->graph->blocks[application->key[1]].rank)
                     : kind == WLS_KEY_ARGUMENT ? 0
                                                : table->birth;
    return wls_register_term(table->terms, form, birth, NULL);
}

wls_term *wls_one_lane_term(wls_applications *table, const wls_term *picked)
{
    wls_term_form form = {.kind = WLS_TERM_RESULT,
                          .high = WLS_APPLY(table, WLS_KEY_ONE_LANE, picked->id)->number};
    return wls_register_term(table->terms, form, picked->birth, picked->form.operands[0]->range);
}

wls_application *wls_application_of(const wls_applications *table, const wls_term *term)
{
    return term->form.kind == WLS_TERM_RESULT ? table->all.items[term->form.high] : NULL;
}

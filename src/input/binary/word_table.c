#include "input/binary/word_table.h"

enum {
    FIRST_CAPACITY = 256
};

void wls_reserve_words(wls_arena *arena, wls_word_table *table, uint32_t more)
{
    if (table->count + more <= table->capacity / 4 * 3)
        return;
    wls_word_table larger = {.capacity = WLS_MAX(table->capacity, FIRST_CAPACITY)};
    while (table->count + more > larger.capacity / 4 * 3)
        larger.capacity *= 4;
    larger.slots = WLS_NEW_RAW(arena, wls_word_slot, larger.capacity);
    for (uint32_t i = 0; i < larger.capacity; i++)
        larger.slots[i] = (wls_word_slot){.key.word[3] = 1};
    for (const wls_word_slot *old = table->slots; old && old < table->slots + table->capacity;
         old++) {
        bool is_new;
        if (!wls_slot_is_empty(old))
            wls_claim_slot(&larger, &old->key, &is_new)->value = old->value;
    }
    *table = larger;
}

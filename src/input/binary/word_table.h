/* A hash table keyed by machine words. It is asked once for every instruction of a library, so
 * unlike wls_map it keeps the keys in its slots, where one cache miss finds key and value. */
#ifndef WLS_INPUT_BINARY_WORD_TABLE_H
#define WLS_INPUT_BINARY_WORD_TABLE_H

#include "input/encoding.h"

/* Empty if the key's first word is 0 and its last is not, as in no encoding. */
typedef struct wls_word_slot {
    wls_words key;
    const void *value;
} wls_word_slot;

/* All zeros is an empty table. */
typedef struct wls_word_table {
    wls_word_slot *slots;
    uint32_t count, capacity;
} wls_word_table;

/* Makes room for that many more keys. Slots stay where they are until the next call. */
void wls_reserve_words(wls_arena *arena, wls_word_table *table, uint32_t more);

static inline bool wls_slot_is_empty(const wls_word_slot *slot)
{
    return slot->key.word[0] == 0 && slot->key.word[3] != 0;
}

/* Where the search for a key starts. */
static inline wls_word_slot *wls_home_slot(const wls_word_table *table, const wls_words *key)
{
    uint64_t halves[2];
    memcpy(halves, key, sizeof halves);
    uint64_t mixed = (halves[0] ^ halves[1] * 0xff51afd7ed558ccd) * 0x9e3779b97f4a7c15;
    return &table->slots[(mixed >> 32) * table->capacity >> 32];
}

/* The key's slot, from its home slot on. A new one has a NULL value, and there must be room for it.
 */
static inline wls_word_slot *wls_claim_from(wls_word_table *table, wls_word_slot *slot,
                                            const wls_words *key, bool *is_new)
{
    while (memcmp(&slot->key, key, sizeof *key) != 0) {
        if (wls_slot_is_empty(slot)) {
            *slot = (wls_word_slot){*key, NULL};
            table->count++;
            *is_new = true;
            return slot;
        }
        slot = slot + 1 == table->slots + table->capacity ? table->slots : slot + 1;
    }
    *is_new = false;
    return slot;
}

static inline wls_word_slot *wls_claim_slot(wls_word_table *table, const wls_words *key,
                                            bool *is_new)
{
    return wls_claim_from(table, wls_home_slot(table, key), key, is_new);
}

#endif

/* An operation does not depend on its address (a branch holds its offset), so the bytes of an
 * encoding are the whole key. We work out each instruction's length ourselves, which lets a hit
 * go without LLVM, and lets the misses go to it in batches. */
#include "input/decoder.h"

#include "input/disassembler.h"

#include <inttypes.h>

enum {
    FIRST_CAPACITY = 1 << 13,
    /* For all threads. A loader past its share forgets everything before the next function. */
    CACHE_BYTES = 96 << 20,
    SMALLEST_SHARE = 2 << 20,
    KEY_BYTES = 16, /* the few longer encodings are not remembered */
    LOOK_AHEAD = 8,
};

/* An encoding's bytes, padded with zeros; `high` is inverted, so that no key is all zeros. */
typedef struct key {
    uint64_t low, high;
} key;

typedef struct slot {
    key key;
    const wls_operation *operation; /* NULL until decoded, and if it cannot be */
} slot;

typedef struct cache {
    struct cache *next;
    wls_target target;
    wls_length_table lengths;
    slot *slots;
    uint32_t count, capacity;
} cache;

struct wls_decoders {
    wls_disassembler *disassembler;
    wls_arena arena; /* of the caches */
    cache *caches;
    /* One batch. */
    key keys[WLS_DISASSEMBLER_BATCH];
    slot *slots[WLS_DISASSEMBLER_BATCH];
    slot *missed_slots[WLS_DISASSEMBLER_BATCH];
    wls_bytes missed[WLS_DISASSEMBLER_BATCH];
    wls_text texts[WLS_DISASSEMBLER_BATCH];
};

typedef struct wls_decoders decoders;

static key key_of(const uint8_t *bytes, unsigned size)
{
    key made = {wls_read32(bytes), 0};
    if (size > 4)
        made.low = wls_read64(bytes);
    if (size > 8)
        made.high = size > 12 ? wls_read64(bytes + 8) : wls_read32(bytes + 8);
    made.high = ~made.high;
    return made;
}

static bool is_empty(const slot *candidate)
{
    return (candidate->key.low | candidate->key.high) == 0;
}

static uint32_t home_of(const cache *known, key wanted)
{
    uint64_t mixed = (wanted.low ^ wanted.high * 0xff51afd7ed558ccd) * 0x9e3779b97f4a7c15;
    return (uint32_t)((mixed >> 32) * known->capacity >> 32);
}

/* The key's slot, or the empty one where it belongs. */
static slot *find_slot(const cache *known, key wanted)
{
    for (uint32_t i = home_of(known, wanted);; i = (i + 1) & (known->capacity - 1)) {
        slot *candidate = &known->slots[i];
        if ((candidate->key.low == wanted.low && candidate->key.high == wanted.high) ||
            is_empty(candidate))
            return candidate;
    }
}

static void make_room(wls_arena *arena, cache *known, uint32_t more)
{
    if (known->count + more <= known->capacity / 4 * 3)
        return;
    const slot *old = known->slots;
    uint32_t old_capacity = known->capacity;
    uint32_t capacity = WLS_MAX(old_capacity * 2, FIRST_CAPACITY);
    known->slots = WLS_NEW_ARRAY(arena, slot, capacity);
    known->capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++)
        if (!is_empty(&old[i]))
            *find_slot(known, old[i].key) = old[i];
}

static cache *find_cache(decoders *state, const wls_target *target, unsigned thread_count)
{
    if (state->arena.reserved > WLS_MAX(CACHE_BYTES / WLS_MAX(thread_count, 2), SMALLEST_SHARE)) {
        wls_arena_free(&state->arena);
        state->caches = NULL;
    }
    for (cache *known = state->caches; known; known = known->next)
        if (known->target.processor == target->processor &&
            known->target.wave_size == target->wave_size)
            return known;
    cache *made = WLS_NEW(&state->arena, cache);
    made->next = state->caches;
    made->target = *target;
    wls_make_length_table(target, &made->lengths);
    state->caches = made;
    return made;
}

static void release_caches(void *state)
{
    wls_arena_free(&((decoders *)state)->arena);
}

static wls_status start_decoders(wls_loader *loader, wls_error *error)
{
    wls_arena_mark mark = wls_arena_save(&loader->arena);
    wls_disassembler *disassembler;
    wls_status status = wls_new_disassembler(&loader->arena, &disassembler, error);
    if (status != WLS_OK) {
        wls_arena_restore(&loader->arena, mark);
        return status;
    }
    decoders *state = WLS_NEW(&loader->arena, decoders);
    state->disassembler = disassembler;
    wls_arena_defer(&loader->arena, release_caches, state);
    loader->decoders = state;
    return WLS_OK;
}

/* LLVM prints a comment in place of an operand that the words do not encode properly. */
static bool is_instruction(wls_text text)
{
    return text.size > 0 && !memchr(text.data, '*', text.size);
}

static wls_status parse(decoders *state, const cache *known, wls_text text,
                        const wls_operation **operation, wls_error *error)
{
    text.data = WLS_COPY(&state->arena, char, text.data, text.size);
    return wls_parse_operation(&state->arena, &known->target, text, operation, error);
}

/* The slow way, for what a batch left undecoded. It is also what explains a failure. */
static wls_status decode_alone(decoders *state, const cache *known, wls_bytes encoding,
                               const wls_operation **operation, wls_error *error)
{
    uint8_t bytes[WLS_LONGEST_ENCODING];
    uint32_t first = htole32(wls_modern_spelling(&known->lengths, wls_read32(encoding.data)));
    memcpy(bytes, encoding.data, encoding.size);
    memcpy(bytes, &first, sizeof first);
    wls_text text;
    WLS_TRY(wls_disassemble(state->disassembler, &known->target, &(wls_bytes){bytes, encoding.size},
                            1, &text, error));
    if (!is_instruction(text))
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "LLVM cannot decode the word 0x%08" PRIx32 " as a %s instruction",
                        wls_read32(encoding.data), known->target.processor->name);
    if (parse(state, known, text, operation, error) == WLS_OK)
        return WLS_OK;
    wls_prefix_error(error, "`%.*s`: ", WLS_SHOW(text));
    return WLS_ERR_UNSUPPORTED;
}

/* Finds a slot for each instruction, and returns how many of the slots are new. */
static uint32_t look_up(decoders *state, cache *known, const uint8_t *code,
                        const wls_instruction *instructions, uint32_t count)
{
    make_room(&state->arena, known, count);
    const uint8_t *bytes = code;
    for (uint32_t i = 0; i < count; bytes += instructions[i++].size)
        state->keys[i] = key_of(bytes, instructions[i].size);
    uint32_t missed = 0;
    bytes = code;
    for (uint32_t i = 0; i < count; bytes += instructions[i++].size) {
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(&known->slots[home_of(known, state->keys[i + LOOK_AHEAD])]);
        slot *found = state->slots[i] = find_slot(known, state->keys[i]);
        if (!is_empty(found) || instructions[i].size > KEY_BYTES)
            continue;
        found->key = state->keys[i];
        known->count++;
        state->missed_slots[missed] = found;
        state->missed[missed++] = (wls_bytes){bytes, instructions[i].size};
    }
    return missed;
}

static wls_status learn(decoders *state, const cache *known, uint32_t missed, wls_error *error)
{
    WLS_TRY(wls_disassemble(state->disassembler, &known->target, state->missed, missed,
                            state->texts, error));
    for (uint32_t i = 0; i < missed; i++) {
        const wls_operation *operation;
        if (is_instruction(state->texts[i]) &&
            parse(state, known, state->texts[i], &operation, error) == WLS_OK)
            state->missed_slots[i]->operation = operation;
    }
    return WLS_OK;
}

/* Gives operations to the next `count` instructions, and adds them to `decoded`. */
static wls_status decode_batch(decoders *state, cache *known, wls_bytes code, uint32_t count,
                               wls_decoded *decoded, wls_error *error)
{
    wls_instruction *instructions = decoded->instructions + decoded->count;
    uint32_t missed = look_up(state, known, code.data + decoded->size, instructions, count);
    if (missed)
        WLS_TRY(learn(state, known, missed, error));
    for (uint32_t i = 0; i < count; i++) {
        wls_instruction *instruction = &instructions[i];
        bool remembered = instruction->size <= KEY_BYTES;
        instruction->operation = remembered ? state->slots[i]->operation : NULL;
        if (!instruction->operation) {
            wls_bytes encoding = {code.data + decoded->size, instruction->size};
            WLS_TRY(decode_alone(state, known, encoding, &instruction->operation, error));
            if (remembered)
                state->slots[i]->operation = instruction->operation;
        }
        decoded->count++;
        decoded->size += instruction->size;
    }
    return WLS_OK;
}

/* Cuts the code into instructions, and returns how many whole ones there are. */
static uint32_t measure(const cache *known, wls_bytes code, size_t stop, uint64_t address,
                        wls_instruction *instructions)
{
    uint32_t count = 0;
    for (size_t at = 0; at < stop && code.size - at >= 4;) {
        uint32_t second = code.size - at >= 8 ? wls_read32(code.data + at + 4) : 0;
        unsigned size = wls_encoding_size(&known->lengths, wls_read32(code.data + at), second);
        if (size > code.size - at)
            break;
        instructions[count++] = (wls_instruction){.address = address + at,
                                                  .target = WLS_NONE,
                                                  .size = (uint8_t)size,
                                                  .origin = WLS_DECODED};
        at += size;
    }
    return count;
}

wls_status wls_decode(wls_loader *loader, const wls_target *target, wls_bytes code, size_t stop,
                      uint64_t address, wls_arena *arena, wls_decoded *decoded, wls_error *error)
{
    *decoded = (wls_decoded){.instructions = WLS_NEW_RAW(arena, wls_instruction, stop / 4 + 1)};
    if (!loader->decoders)
        WLS_TRY(start_decoders(loader, error));
    decoders *state = loader->decoders;
    cache *known = find_cache(state, target, loader->thread_count);
    uint32_t count = measure(known, code, stop, address, decoded->instructions);
    while (decoded->count < count) {
        uint32_t batch = WLS_MIN(count - decoded->count, WLS_DISASSEMBLER_BATCH);
        WLS_TRY(decode_batch(state, known, code, batch, decoded, error));
    }
    if (decoded->size < stop)
        return wls_fail(error, WLS_ERR_UNSUPPORTED, "the code ends within an instruction");
    return WLS_OK;
}

/* An operation does not depend on its address (a branch holds its offset), so the bytes of an
 * encoding are the whole key. We work out each instruction's length ourselves, which lets a hit go
 * without LLVM. A miss is made from its shape where that is known, and the rest go to LLVM in
 * batches. */
#include "input/binary/decoder.h"

#include "input/binary/shape.h"
#include "input/binary/word_table.h"
#include "input/image_address.h"
#include "input/llvm/disassembler.h"
#include "input/mapping.h"

#include <inttypes.h>

enum {
    /* For all threads. A loader past its share forgets everything before the next function. */
    CACHE_BYTES = 64 << 20,
    SMALLEST_SHARE = 2 << 20,
    FURTHEST_READ_AHEAD = 16 << 10, /* bytes */
    /* Learning a shape costs two decodings, which a rare one would never repay. */
    MISSES_BEFORE_LEARNING = 3,
    BATCH = WLS_DISASSEMBLER_BATCH / 2,
};

typedef struct known_shape {
    uint32_t misses;
    const wls_shape *shape; /* NULL until it is learnt, and if it cannot be */
} known_shape;

typedef struct cache {
    struct cache *next;
    wls_target target;
    wls_length_table lengths;
    wls_word_table operations; /* a value is NULL until decoded, and if it cannot be */
    wls_word_table shapes;     /* by sample 0, to a known_shape */
} cache;

typedef struct miss {
    wls_word_slot *slot;
    uint8_t size;
    const known_shape *shape; /* or NULL */
} miss;

struct wls_decoders {
    wls_disassembler *disassembler;
    wls_arena arena; /* of the caches */
    cache *caches;
    wls_bytes following;  /* the code after the function in hand */
    uintptr_t read_up_to; /* where reading ahead stopped; it may be in code that has since gone */
    /* One batch. */
    wls_words keys[BATCH];
    wls_word_slot *slots[BATCH]; /* NULL for the few encodings that are longer than a key */
    uint16_t waiting[BATCH];     /* the instructions that the table had no operation for */
    miss misses[BATCH];
    known_shape *new_shapes[BATCH];
    wls_words samples[2 * BATCH];
    wls_bytes questions[2 * BATCH];
    wls_text answers[2 * BATCH];
};

typedef struct wls_decoders decoders;

static void forget_if_full(decoders *state, unsigned thread_count)
{
    if (state->arena.reserved > WLS_MAX(CACHE_BYTES / WLS_MAX(thread_count, 2), SMALLEST_SHARE)) {
        wls_arena_free(&state->arena);
        state->caches = NULL;
    }
}

static cache *find_cache(decoders *state, const wls_target *target)
{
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

static decoders *decoders_of(wls_loader *loader)
{
    if (!loader->decoders) {
        decoders *state = WLS_NEW(&loader->arena, decoders);
        state->disassembler = wls_new_disassembler(&loader->arena);
        wls_free_later(&loader->arena, &state->arena);
        loader->decoders = state;
    }
    return loader->decoders;
}

static wls_status parse(decoders *state, const cache *known, wls_text text,
                        const wls_operation **operation, wls_error *error)
{
    text.data = WLS_COPY(&state->arena, char, text.data, text.size);
    WLS_TRY(wls_parse_operation(&state->arena, &known->target, text, operation, error));
    *operation = wls_widen_image_address(&state->arena, &known->target, *operation);
    return WLS_OK;
}

/* The slow way, for what a batch left undecoded. It is also what explains a failure. */
static wls_status decode_alone(decoders *state, const cache *known, wls_bytes encoding,
                               const wls_operation **operation, wls_error *error)
{
    uint8_t bytes[WLS_LONGEST_ENCODING];
    memcpy(bytes, encoding.data, encoding.size);
    wls_respell_for_llvm(&known->lengths, bytes);
    wls_text text;
    WLS_TRY(wls_disassemble(state->disassembler, &known->target, &(wls_bytes){bytes, encoding.size},
                            1, &text, error));
    if (text.size == 0)
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "LLVM cannot decode the word 0x%08" PRIx32 " as a %s instruction",
                        wls_read32(encoding.data), known->target.processor->name);
    if (parse(state, known, text, operation, error) == WLS_OK)
        return WLS_OK;
    wls_prefix_error(error, "`%.*s`: ", WLS_SHOW(text));
    return WLS_ERR_UNSUPPORTED;
}

static const wls_operation *parse_answer(decoders *state, const cache *known, size_t index)
{
    const wls_operation *operation;
    wls_text text = state->answers[index];
    return text.size && parse(state, known, text, &operation, NULL) == WLS_OK ? operation : NULL;
}

static wls_status ask(decoders *state, const cache *known, uint32_t count, wls_error *error)
{
    return count == 0 ? WLS_OK
                      : wls_disassemble(state->disassembler, &known->target, state->questions,
                                        count, state->answers, error);
}

/* 0 if the code ends within the instruction. */
static inline unsigned size_at(const cache *known, wls_bytes code, size_t at)
{
    if (code.size - at < 4)
        return 0;
    uint32_t second = code.size - at >= 8 ? wls_read32(code.data + at + 4) : 0;
    unsigned size = wls_encoding_size(&known->lengths, wls_read32(code.data + at), second);
    return size <= code.size - at ? size : 0;
}

/* A turn of LLVM's process costs as much as decoding dozens of words, and a short function has few
 * new ones. So a batch is filled up with those of the next functions. Returns the new count. */
static uint32_t read_ahead(decoders *state, cache *known, uint32_t missed, uint32_t most)
{
    wls_bytes code = {state->following.data, WLS_MIN(state->following.size, FURTHEST_READ_AHEAD)};
    size_t at = state->read_up_to - (uintptr_t)code.data;
    at = at <= code.size ? at : 0;
    for (unsigned size; missed < most && (size = size_at(known, code, at)); at += size) {
        if (size > sizeof(wls_words))
            continue;
        wls_words key = wls_words_at(code.data + at, code.size - at, size);
        bool is_new;
        wls_word_slot *slot = wls_claim_slot(&known->operations, &key, &is_new);
        if (is_new)
            state->misses[missed++] = (miss){slot, (uint8_t)size, NULL};
    }
    state->read_up_to = (uintptr_t)code.data + at;
    return missed;
}

/* Finds the shape of each miss, and learns those that have now come often enough. */
static wls_status find_shapes(decoders *state, cache *known, uint32_t from, uint32_t missed,
                              wls_error *error)
{
    wls_reserve_words(&state->arena, &known->shapes, missed);
    size_t count = 0;
    for (miss *at = state->misses + from; at < state->misses + missed; at++) {
        wls_words *samples = &state->samples[2 * count];
        if (!wls_sample_shape(&known->lengths, &at->slot->key, 0, &samples[0]))
            continue;
        bool is_new;
        wls_word_slot *slot = wls_claim_slot(&known->shapes, &samples[0], &is_new);
        if (is_new)
            slot->value = WLS_NEW(&state->arena, known_shape);
        known_shape *shape = (known_shape *)slot->value;
        at->shape = shape;
        if (++shape->misses != MISSES_BEFORE_LEARNING)
            continue;
        wls_sample_shape(&known->lengths, &samples[0], 1, &samples[1]);
        for (size_t nth = 0; nth < 2; nth++)
            state->questions[2 * count + nth] = (wls_bytes){(uint8_t *)&samples[nth], at->size};
        state->new_shapes[count++] = shape;
    }
    WLS_TRY(ask(state, known, (uint32_t)(2 * count), error));
    for (size_t i = 0; i < count; i++) {
        const wls_operation *first = parse_answer(state, known, 2 * i);
        const wls_operation *second = parse_answer(state, known, 2 * i + 1);
        if (first && second)
            state->new_shapes[i]->shape = wls_learn_shape(&state->arena, &known->lengths,
                                                          &state->samples[2 * i], first, second);
    }
    return WLS_OK;
}

/* Fills the slots of the misses whose shape is known, and leaves the others in the list. */
static wls_status apply_shapes(decoders *state, cache *known, uint32_t from, uint32_t *missed,
                               wls_error *error)
{
    WLS_TRY(find_shapes(state, known, from, *missed, error));
    uint32_t count = from;
    for (uint32_t i = from; i < *missed; i++) {
        miss at = state->misses[i];
        if (at.shape && at.shape->shape)
            at.slot->value = wls_apply_shape(&state->arena, at.shape->shape, &at.slot->key);
        if (!at.slot->value)
            state->misses[count++] = at;
    }
    *missed = count;
    return WLS_OK;
}

static wls_status fill_misses(decoders *state, cache *known, uint32_t missed, wls_error *error)
{
    uint32_t claimed = missed;
    WLS_TRY(apply_shapes(state, known, 0, &missed, error));
    if (missed == 0)
        return WLS_OK;
    uint32_t own = missed;
    missed = read_ahead(state, known, missed, missed + BATCH - claimed);
    WLS_TRY(apply_shapes(state, known, own, &missed, error));
    for (uint32_t i = 0; i < missed; i++)
        state->questions[i] =
            (wls_bytes){(const uint8_t *)&state->misses[i].slot->key, state->misses[i].size};
    WLS_TRY(ask(state, known, missed, error));
    for (uint32_t i = 0; i < missed; i++)
        state->misses[i].slot->value = parse_answer(state, known, i);
    return WLS_OK;
}

/* Cuts a batch of instructions off the code that has yet to be decoded, and starts to fetch the
 * slot of each. Returns how many whole ones there are. */
static uint32_t measure(decoders *state, const cache *known, wls_bytes code, size_t stop,
                        uint64_t address, const wls_decoded *decoded)
{
    const wls_word_table table = known->operations;
    wls_instruction *instructions = decoded->instructions + decoded->count;
    uint32_t count = 0;
    for (size_t at = decoded->size; at < stop && count < BATCH; count++) {
        unsigned size = size_at(known, code, at);
        if (size == 0)
            break;
        instructions[count] = (wls_instruction){.address = address + at,
                                                .target = WLS_NONE,
                                                .size = (uint8_t)size,
                                                .origin = WLS_DECODED};
        wls_word_slot *slot = NULL;
        if (size <= sizeof(wls_words)) {
            state->keys[count] = wls_words_at(code.data + at, code.size - at, size);
            slot = wls_home_slot(&table, &state->keys[count]);
            __builtin_prefetch(slot);
        }
        state->slots[count] = slot;
        at += size;
    }
    return count;
}

/* Gives operations to the next `count` instructions, and adds them to `decoded`. */
static wls_status decode_batch(decoders *state, cache *known, wls_bytes code, uint32_t count,
                               wls_decoded *decoded, wls_error *error)
{
    wls_instruction *instructions = decoded->instructions + decoded->count;
    uint64_t address = instructions->address - decoded->size;
    uint32_t missed = 0, waiting = 0;
    for (uint32_t i = 0; i < count; i++) {
        wls_word_slot *slot = state->slots[i];
        bool is_new = false;
        if (slot) {
            slot = wls_claim_from(&known->operations, slot, &state->keys[i], &is_new);
            instructions[i].operation = slot->value;
        }
        if (instructions[i].operation)
            continue;
        state->slots[i] = slot;
        state->waiting[waiting++] = (uint16_t)i;
        if (is_new)
            state->misses[missed++] = (miss){slot, instructions[i].size, NULL};
    }
    if (missed)
        WLS_TRY(fill_misses(state, known, missed, error));
    wls_status status = WLS_OK;
    for (const uint16_t *i = state->waiting; i < state->waiting + waiting && status == WLS_OK;
         i++) {
        wls_instruction *instruction = &instructions[*i];
        wls_word_slot *slot = state->slots[*i];
        instruction->operation = slot ? slot->value : NULL;
        if (instruction->operation)
            continue;
        wls_bytes encoding = {code.data + (instruction->address - address), instruction->size};
        status = decode_alone(state, known, encoding, &instruction->operation, error);
        if (status != WLS_OK)
            count = *i;
        else if (slot)
            slot->value = instruction->operation;
    }
    decoded->count += count;
    if (count)
        decoded->size = instructions[count - 1].address + instructions[count - 1].size - address;
    return status;
}

wls_status wls_decode(wls_loader *loader, const wls_target *target, wls_bytes code,
                      wls_bytes following, size_t stop, uint64_t address, wls_arena *arena,
                      wls_decoded *decoded, wls_error *error)
{
    *decoded = (wls_decoded){.instructions = WLS_NEW_RAW(arena, wls_instruction, stop / 4 + 1)};
    decoders *state = decoders_of(loader);
    if (!loader->keeps_operations)
        forget_if_full(state, loader->thread_count);
    cache *known = find_cache(state, target);
    /* With several threads, the next function is probably another's. */
    state->following = loader->thread_count > 1 ? (wls_bytes){0} : following;
    while (decoded->size < stop) {
        wls_reserve_words(&state->arena, &known->operations, BATCH);
        uint32_t count = measure(state, known, code, stop, address, decoded);
        if (count == 0)
            return wls_fail(error, WLS_ERR_UNSUPPORTED, "the code ends within an instruction");
        WLS_TRY(decode_batch(state, known, code, count, decoded, error));
    }
    return WLS_OK;
}

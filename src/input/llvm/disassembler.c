#include "input/llvm/disassembler.h"

#include "input/llvm/disassembler_program.h"
#include "input/llvm/exchange.h"
#include "input/llvm/llvm.h"
#include "input/llvm/process.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

/* The program of server/main.c. */
extern const char wls_embedded_server[];
extern const size_t wls_embedded_server_size;

enum {
    /* A batch takes milliseconds, but loading LLVM from a slow disk may not. */
    CLOCK_SECONDS_PER_CPU_SECOND = 3,
    /* After this many time-outs in a row, waiting again for each function would never end. */
    MOST_TIME_OUTS = 2,
};

struct wls_disassembler {
    wls_file_paths libraries;
    uint32_t library;               /* the one in use; past the end, llvm-mc decodes instead */
    const wls_processor *processor; /* that it was chosen for */
    unsigned time_outs;
    wls_arena answers; /* from llvm-mc */
    /* The process. */
    wls_arena resources;
    wls_exchange *shared;
    int socket;
    pid_t child, parent; /* the child is 0 if there is none */
};

static void stop_child(wls_disassembler *state)
{
    /* If our host has forked, the copy must leave the original's child alone. */
    if (state->child && state->parent == getpid()) {
        int status;
        shutdown(state->socket, SHUT_RDWR); /* such a copy may hold this end too */
        wls_reap_child(state->child, &status);
    }
    if (state->child)
        close(state->socket);
    state->child = 0;
}

static void release(void *resource)
{
    wls_disassembler *state = resource;
    stop_child(state);
    wls_arena_free(&state->resources);
    wls_arena_free(&state->answers);
}

wls_disassembler *wls_new_disassembler(wls_arena *arena)
{
    wls_disassembler *made = WLS_NEW(arena, wls_disassembler);
    made->libraries = wls_find_llvm(arena, WLS_LLVM_LIBRARY);
    wls_arena_defer(arena, release, made);
    return made;
}

static void unmap_exchange(void *shared)
{
    munmap(shared, sizeof(wls_exchange));
}

static wls_status fail_to_start(wls_error *error)
{
    return wls_fail(error, WLS_ERR_IO, "cannot start LLVM's disassembler: %m");
}

static wls_status make_resources(wls_disassembler *state, int *descriptors, wls_error *error)
{
    wls_arena *arena = &state->resources;
    wls_arena_reset(arena);
    wls_text program = {wls_embedded_server, wls_embedded_server_size};
    WLS_TRY(wls_new_memory_file(arena, program, &descriptors[WLS_SERVER_PROGRAM], error));
    WLS_TRY(wls_new_memory_file(arena, (wls_text){0}, &descriptors[WLS_SERVER_MEMORY], error));
    if (ftruncate(descriptors[WLS_SERVER_MEMORY], sizeof(wls_exchange)) != 0)
        return fail_to_start(error);
    state->shared = mmap(NULL, sizeof(wls_exchange), PROT_READ | PROT_WRITE, MAP_SHARED,
                         descriptors[WLS_SERVER_MEMORY], 0);
    if (state->shared == MAP_FAILED)
        wls_out_of_memory();
    wls_arena_defer(arena, unmap_exchange, state->shared);
    state->shared->seconds = 2 * CLOCK_SECONDS_PER_CPU_SECOND * wls_allowed_seconds();
    return WLS_OK;
}

static wls_status start_child(wls_disassembler *state, wls_error *error)
{
    int descriptors[WLS_SERVER_DESCRIPTORS], ends[2];
    WLS_TRY(make_resources(state, descriptors, error));
    const char *program = wls_format(&state->resources, "/proc/self/fd/%d", WLS_SERVER_PROGRAM);
    const char *arguments[] = {program, state->libraries.items[state->library], NULL};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_to_start(error);
    descriptors[WLS_SERVER_SOCKET] = ends[1];
    pid_t child =
        wls_start_child(&(wls_child_plan){arguments, descriptors, WLS_SERVER_DESCRIPTORS, 0, -1});
    wls_status status = child < 0 ? fail_to_start(error) : WLS_OK;
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    state->child = WLS_MAX(child, 0);
    state->parent = getpid();
    state->socket = ends[0];
    return status;
}

/* False if the time runs out before the child answers or ends. */
static bool await_child(int socket, unsigned seconds)
{
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (now = start; now.tv_sec - start.tv_sec <= seconds; clock_gettime(CLOCK_MONOTONIC, &now))
        if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, 1000) > 0)
            return true;
    return false;
}

static wls_status fail_on_time(wls_error *error)
{
    return wls_fail(error, WLS_ERR_LIMIT,
                    "LLVM's disassembler gave no answer within the limit of %u s; on a very slow "
                    "machine, raise WAITLESS_ASSEMBLER_SECONDS",
                    CLOCK_SECONDS_PER_CPU_SECOND * wls_allowed_seconds());
}

/* Leaves the answers in the shared memory, even if the child dies. */
static wls_status ask_library(wls_disassembler *state, const wls_target *target,
                              const wls_bytes *encodings, uint32_t count, wls_error *error)
{
    if (state->child && state->parent != getpid())
        stop_child(state);
    if (!state->child)
        WLS_TRY(start_child(state, error));
    wls_exchange *shared = state->shared;
    shared->chip = (wls_chip_request){.wave_size = target->wave_size,
                                      .has_halves = wls_target_in(target, WLS_TRUE16_FAMILIES)};
    (void)snprintf(shared->chip.processor, sizeof shared->chip.processor, "%s",
                   target->processor->llvm_name);
    shared->count = count;
    shared->knows_chip = false;
    shared->answered = 0;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(shared->items[i].bytes, encodings[i].data, encodings[i].size);
        shared->items[i].size = (uint32_t)encodings[i].size;
    }
    bool was_sent = wls_send_turn(state->socket);
    if (was_sent &&
        !await_child(state->socket, CLOCK_SECONDS_PER_CPU_SECOND * wls_allowed_seconds())) {
        kill(state->child, SIGKILL);
        stop_child(state);
        state->time_outs++;
        return fail_on_time(error);
    }
    state->time_outs = 0;
    if (!was_sent || !wls_await_turn(state->socket))
        stop_child(state);
    return WLS_OK;
}

static void take_answers(const wls_exchange *shared, uint32_t count, wls_text *texts)
{
    uint32_t start = 0, answered = shared->answered;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t end = i < answered ? shared->items[i].text_end : start;
        texts[i] = wls_text_trim((wls_text){shared->texts + start, end - start});
        start = end;
    }
}

wls_status wls_disassemble(wls_disassembler *state, const wls_target *target,
                           const wls_bytes *encodings, uint32_t count, wls_text *texts,
                           wls_error *error)
{
    if (state->time_outs >= MOST_TIME_OUTS)
        return fail_on_time(error);
    /* A library that lacked the last chip may have this one. */
    if (state->processor != target->processor && state->library > 0) {
        stop_child(state);
        state->library = 0;
    }
    state->processor = target->processor;
    for (; state->library < state->libraries.count; state->library++) {
        WLS_TRY(ask_library(state, target, encodings, count, error));
        if (state->shared->knows_chip) {
            take_answers(state->shared, count, texts);
            return WLS_OK;
        }
    }
    wls_arena_reset(&state->answers);
    if (state->libraries.count && wls_find_llvm(&state->answers, WLS_LLVM_ASSEMBLER).count == 0)
        return wls_fail_on_chip(target, error);
    return wls_disassemble_by_program(&state->answers, target, encodings, count, texts, error);
}

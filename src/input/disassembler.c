#include "input/disassembler.h"

#include "input/disassembler_program.h"
#include "input/llvm.h"
#include "input/mapping.h"
#include "input/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LONGEST_TEXT = 512
};

typedef struct request {
    char processor[30];
    uint8_t wave_size;
    bool has_halves;
} request;

/* The memory that the two processes share. A byte over the socket hands it to the other side. */
typedef struct exchange {
    request settings;
    uint32_t count;
    volatile bool preparing;    /* for that processor, which is fatal if LLVM does not know it */
    volatile uint32_t answered; /* kept current, since the child may die at any word */
    struct {
        uint8_t bytes[WLS_LONGEST_ENCODING];
        uint32_t size;
        uint32_t text_end; /* each text starts where the last one ended */
    } items[WLS_DISASSEMBLER_BATCH];
    char texts[WLS_DISASSEMBLER_BATCH * LONGEST_TEXT];
} exchange;

/* From llvm-c/Disassembler.h and llvm-c/Target.h, which are stable across releases. */
typedef struct llvm_api {
    void (*initialize[3])(void);
    void *(*create)(const char *triple, const char *processor, const char *features, void *info,
                    int tag, void *operand_callback, void *symbol_callback);
    void (*dispose)(void *context);
    size_t (*decode)(void *context, uint8_t *bytes, uint64_t size, uint64_t address, char *text,
                     size_t text_size);
} llvm_api;

struct wls_disassembler {
    llvm_api llvm;
    exchange *shared;
    pid_t child; /* 0 if there is none */
    int socket;
    /* Instead of all that, where there is no library. */
    const char *program;
    wls_arena answers;
};

static bool send_turn(int socket)
{
    return TEMP_FAILURE_RETRY(send(socket, "", 1, MSG_NOSIGNAL)) == 1;
}

static bool await_turn(int socket)
{
    char byte;
    return TEMP_FAILURE_RETRY(recv(socket, &byte, 1, 0)) == 1;
}

/* ---- The child ---- */

typedef struct server {
    const llvm_api *llvm;
    exchange *shared;
    request settings; /* that the contexts were made for */
    /* LLVM's usual one, and where 16-bit operands may be a register's upper half, one that allows
     * for that. Which of the two is LLVM's default depends on its release and on the chip. */
    void *contexts[2];
} server;

static void prepare_contexts(server *state)
{
    exchange *shared = state->shared;
    if (state->contexts[0] && memcmp(&state->settings, &shared->settings, sizeof(request)) == 0)
        return;
    state->settings = shared->settings;
    shared->preparing = true;
    for (size_t i = 0; i < WLS_COUNT_OF(state->contexts); i++) {
        if (state->contexts[i])
            state->llvm->dispose(state->contexts[i]);
        char features[64];
        (void)snprintf(features, sizeof features, "%s%s",
                       wls_wave_feature(state->settings.wave_size), i ? ",+real-true16" : "");
        state->contexts[i] =
            i == 0 || state->settings.has_halves
                ? state->llvm->create("amdgcn-amd-amdhsa", state->settings.processor, features,
                                      NULL, 0, NULL, NULL)
                : NULL;
    }
    if (!state->contexts[0])
        _exit(1);
    shared->preparing = false;
}

/* Returns the length of the text. */
static size_t decode(const server *state, uint8_t *bytes, uint32_t size, char *text)
{
    for (size_t i = 0; i < WLS_COUNT_OF(state->contexts) && state->contexts[i]; i++)
        if (state->llvm->decode(state->contexts[i], bytes, size, 0, text, LONGEST_TEXT) == size &&
            !wls_has_bad_operand(wls_text_of(text)))
            return strlen(text);
    return 0;
}

static _Noreturn void serve(const llvm_api *llvm, exchange *shared, int socket)
{
    wls_isolate_child(&socket, 1);
    for (size_t i = 0; i < WLS_COUNT_OF(llvm->initialize); i++)
        llvm->initialize[i]();
    server state = {.llvm = llvm, .shared = shared};
    while (await_turn(0)) {
        prepare_contexts(&state);
        size_t end = 0;
        for (uint32_t i = 0; i < shared->count; i++) {
            end +=
                decode(&state, shared->items[i].bytes, shared->items[i].size, shared->texts + end);
            shared->items[i].text_end = (uint32_t)end;
            shared->answered = i + 1;
        }
        send_turn(0);
    }
    _exit(0);
}

/* ---- The parent ---- */

static wls_status start_child(wls_disassembler *disassembler, wls_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return wls_fail(error, WLS_ERR_IO, "cannot start LLVM's disassembler: %m");
    pid_t child = fork();
    if (child == 0)
        serve(&disassembler->llvm, disassembler->shared, ends[1]);
    if (child < 0) {
        wls_set_error(error, "cannot start LLVM's disassembler: %m");
        close(ends[0]);
        close(ends[1]);
        return WLS_ERR_IO;
    }
    close(ends[1]);
    disassembler->child = child;
    disassembler->socket = ends[0];
    return WLS_OK;
}

static void stop_child(wls_disassembler *disassembler)
{
    if (!disassembler->child)
        return;
    /* Closing is not enough: a process that our caller forked may hold this end too. */
    shutdown(disassembler->socket, SHUT_RDWR);
    close(disassembler->socket);
    wls_reap_child(disassembler->child);
    disassembler->child = 0;
}

static void release(void *resource)
{
    wls_disassembler *disassembler = resource;
    stop_child(disassembler);
    munmap(disassembler->shared, sizeof *disassembler->shared);
}

static wls_status find_api(void *library, llvm_api *llvm, wls_error *error)
{
    const struct {
        const char *name;
        void *pointer;
    } functions[] = {
        {"LLVMInitializeAMDGPUTargetInfo", (void *)&llvm->initialize[0]},
        {"LLVMInitializeAMDGPUTargetMC", (void *)&llvm->initialize[1]},
        {"LLVMInitializeAMDGPUDisassembler", (void *)&llvm->initialize[2]},
        {"LLVMCreateDisasmCPUFeatures", (void *)&llvm->create},
        {"LLVMDisasmDispose", (void *)&llvm->dispose},
        {"LLVMDisasmInstruction", (void *)&llvm->decode},
    };
    for (size_t i = 0; i < WLS_COUNT_OF(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return wls_fail(error, WLS_ERR_NEEDS_LLVM,
                            "the LLVM that was found was built without AMDGPU (it lacks %s); set "
                            "WAITLESS_LLVM to the directory of another",
                            functions[i].name);
        memcpy(functions[i].pointer, (void *)&address, sizeof address);
    }
    return WLS_OK;
}

wls_status wls_new_disassembler(wls_arena *arena, wls_disassembler **disassembler, wls_error *error)
{
    void *library;
    wls_disassembler *made = *disassembler = WLS_NEW(arena, wls_disassembler);
    if (wls_load_llvm(arena, &library, error) != WLS_OK) {
        wls_error ignored;
        wls_free_later(arena, &made->answers);
        return wls_find_assembler(arena, &made->program, &ignored);
    }
    WLS_TRY(find_api(library, &made->llvm, error));
    made->shared =
        mmap(NULL, sizeof *made->shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (made->shared == MAP_FAILED)
        wls_out_of_memory();
    wls_arena_defer(arena, release, made);
    return WLS_OK;
}

wls_status wls_disassemble(wls_disassembler *disassembler, const wls_target *target,
                           const wls_bytes *encodings, uint32_t count, wls_text *texts,
                           wls_error *error)
{
    if (disassembler->program) {
        wls_arena_reset(&disassembler->answers);
        return wls_disassemble_by_program(&disassembler->answers, disassembler->program, target,
                                          encodings, count, texts, error);
    }
    if (!disassembler->child)
        WLS_TRY(start_child(disassembler, error));
    exchange *shared = disassembler->shared;
    request *settings = &shared->settings;
    *settings = (request){.wave_size = target->wave_size,
                          .has_halves = wls_target_in(target, WLS_TRUE16_FAMILIES)};
    (void)snprintf(settings->processor, sizeof settings->processor, "%s",
                   target->processor->llvm_name);
    shared->count = count;
    shared->answered = 0;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(shared->items[i].bytes, encodings[i].data, encodings[i].size);
        shared->items[i].size = (uint32_t)encodings[i].size;
    }
    if (!send_turn(disassembler->socket) || !await_turn(disassembler->socket))
        stop_child(disassembler);
    if (shared->preparing)
        return wls_fail_on_chip(target, error);

    uint32_t start = 0, answered = shared->answered;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t end = i < answered ? shared->items[i].text_end : start;
        texts[i] = wls_text_trim((wls_text){shared->texts + start, end - start});
        start = end;
    }
    return WLS_OK;
}

#include "input/disassembler.h"

#include "input/llvm.h"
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

/* The memory that the two processes share. A byte over the socket hands it to the other side. */
typedef struct exchange {
    char processor[32];
    uint8_t wave_size;
    uint32_t count;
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

static void answer_batch(const llvm_api *llvm, void *context, exchange *shared)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < shared->count; i++) {
        char *text = shared->texts + end;
        uint32_t size = shared->items[i].size;
        if (llvm->decode(context, shared->items[i].bytes, size, 0, text, LONGEST_TEXT) == size)
            end += (uint32_t)strlen(text);
        shared->items[i].text_end = end;
        shared->answered = i + 1;
    }
}

static _Noreturn void serve(const llvm_api *llvm, exchange *shared, int socket)
{
    const int kept[] = {socket};
    wls_isolate_child(kept, 1);
    for (size_t i = 0; i < WLS_COUNT_OF(llvm->initialize); i++)
        llvm->initialize[i]();
    void *context = NULL;
    char processor[sizeof shared->processor] = "";
    uint8_t wave_size = 0;
    while (await_turn(0)) {
        if (!context || wave_size != shared->wave_size ||
            strcmp(processor, shared->processor) != 0) {
            if (context)
                llvm->dispose(context);
            memcpy(processor, shared->processor, sizeof processor);
            wave_size = shared->wave_size;
            context = llvm->create("amdgcn-amd-amdhsa", processor, wls_wave_feature(wave_size),
                                   NULL, 0, NULL, NULL);
            if (!context)
                break;
        }
        answer_batch(llvm, context, shared);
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
    WLS_TRY(wls_load_llvm(arena, &library, error));
    wls_disassembler *made = WLS_NEW(arena, wls_disassembler);
    WLS_TRY(find_api(library, &made->llvm, error));
    made->shared =
        mmap(NULL, sizeof *made->shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (made->shared == MAP_FAILED)
        wls_out_of_memory();
    wls_arena_defer(arena, release, made);
    *disassembler = made;
    return WLS_OK;
}

wls_status wls_disassemble(wls_disassembler *disassembler, const wls_target *target,
                           const wls_bytes *encodings, uint32_t count, wls_text *texts,
                           wls_error *error)
{
    if (!disassembler->child)
        WLS_TRY(start_child(disassembler, error));
    exchange *shared = disassembler->shared;
    snprintf(shared->processor, sizeof shared->processor, "%s", target->processor->llvm_name);
    shared->wave_size = target->wave_size;
    shared->count = count;
    shared->answered = 0;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(shared->items[i].bytes, encodings[i].data, encodings[i].size);
        shared->items[i].size = (uint32_t)encodings[i].size;
    }
    if (!send_turn(disassembler->socket) || !await_turn(disassembler->socket))
        stop_child(disassembler);

    uint32_t start = 0, answered = shared->answered;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t end = i < answered ? shared->items[i].text_end : start;
        texts[i] = wls_text_trim((wls_text){shared->texts + start, end - start});
        start = end;
    }
    return WLS_OK;
}

/* The program that holds LLVM's disassembler. It is built by itself and embedded in the library,
 * which so needs no other file, wherever it is installed or whatever it is linked into. */
#include "input/llvm/exchange.h"
#include "input/llvm/llvm.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>

/* From llvm-c/Disassembler.h and llvm-c/Target.h, which are stable across releases. */
typedef struct llvm_api {
    void (*initialize[3])(void);
    void *(*create)(const char *triple, const char *processor, const char *features, void *info,
                    int tag, void *operand_callback, void *symbol_callback);
    void (*dispose)(void *context);
    size_t (*decode)(void *context, uint8_t *bytes, uint64_t size, uint64_t address, char *text,
                     size_t text_size);
} llvm_api;

typedef struct server {
    llvm_api llvm;
    wls_exchange *shared;
    wls_chip_request chip; /* that the contexts are for */
    /* LLVM's usual one, and where 16-bit operands may be a register's upper half, one that allows
     * for that. Which of the two is LLVM's default depends on its release and on the chip. */
    void *contexts[2];
} server;

/* False if the library does not load, or was built without AMDGPU. */
static bool load_llvm(const char *path, llvm_api *llvm)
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
    void *library = dlopen(path, RTLD_LAZY);
    for (size_t i = 0; i < WLS_COUNT_OF(functions); i++) {
        void *address = library ? dlsym(library, functions[i].name) : NULL;
        if (!address)
            return false;
        memcpy(functions[i].pointer, (void *)&address, sizeof address);
    }
    for (size_t i = 0; i < WLS_COUNT_OF(llvm->initialize); i++)
        llvm->initialize[i]();
    return true;
}

/* LLVM ends the process if it does not know the chip. */
static bool prepare_contexts(server *state)
{
    if (state->contexts[0] && memcmp(&state->chip, &state->shared->chip, sizeof state->chip) == 0)
        return true;
    state->chip = state->shared->chip;
    for (size_t i = 0; i < WLS_COUNT_OF(state->contexts); i++) {
        if (state->contexts[i])
            state->llvm.dispose(state->contexts[i]);
        char features[64];
        (void)snprintf(features, sizeof features, "%s%s", wls_wave_feature(state->chip.wave_size),
                       i ? ",+real-true16" : "");
        state->contexts[i] = i == 0 || state->chip.has_halves
                                 ? state->llvm.create("amdgcn-amd-amdhsa", state->chip.processor,
                                                      features, NULL, 0, NULL, NULL)
                                 : NULL;
    }
    return state->contexts[0] != NULL;
}

/* Returns the length of the text. */
static size_t decode(const server *state, uint8_t *bytes, uint32_t size, char *text)
{
    for (size_t i = 0; i < WLS_COUNT_OF(state->contexts) && state->contexts[i]; i++) {
        size_t used =
            state->llvm.decode(state->contexts[i], bytes, size, 0, text, WLS_LONGEST_DISASSEMBLY);
        if (used == size && !wls_has_bad_operand(wls_text_of(text)))
            return strlen(text);
    }
    return 0;
}

static bool answer(server *state)
{
    wls_exchange *shared = state->shared;
    alarm(shared->seconds);
    if (!prepare_contexts(state))
        return false;
    shared->knows_chip = true;
    size_t end = 0;
    for (uint32_t i = 0; i < shared->count; i++) {
        end += decode(state, shared->items[i].bytes, shared->items[i].size, shared->texts + end);
        shared->items[i].text_end = (uint32_t)end;
        shared->answered = i + 1;
    }
    alarm(0);
    return wls_send_turn(WLS_SERVER_SOCKET);
}

int main(int count, char **arguments)
{
    server state = {.shared = mmap(NULL, sizeof(wls_exchange), PROT_READ | PROT_WRITE, MAP_SHARED,
                                   WLS_SERVER_MEMORY, 0)};
    closefrom(WLS_SERVER_SOCKET + 1); /* so what LLVM prints goes nowhere */
    if (count != 2 || state.shared == MAP_FAILED)
        return 1;
    alarm(state.shared->seconds);
    bool is_serving = load_llvm(arguments[1], &state.llvm);
    while (is_serving)
        is_serving = wls_await_turn(WLS_SERVER_SOCKET) && answer(&state);
    _exit(0); /* LLVM's destructors take longer than a small file does */
}

/* What the library and its disassembler's process (server/main.c) say to each other. They share
 * this memory, and a byte over a socket hands it to the other side. */
#ifndef WLS_INPUT_LLVM_EXCHANGE_H
#define WLS_INPUT_LLVM_EXCHANGE_H

#include "input/llvm/disassembler.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

/* The process's descriptors. Its one argument is the path of libLLVM. */
enum {
    WLS_SERVER_SOCKET,
    WLS_SERVER_MEMORY,
    WLS_SERVER_PROGRAM,
    WLS_SERVER_DESCRIPTORS,
};

enum {
    WLS_LONGEST_DISASSEMBLY = 512
};

typedef struct wls_chip_request {
    char processor[30];
    uint8_t wave_size;
    bool has_halves;
} wls_chip_request;

typedef struct wls_exchange {
    wls_chip_request chip;
    uint32_t seconds; /* after which the process ends itself, in case nobody is left to do it */
    uint32_t count;
    /* Both are kept current, since the process may die at any step. */
    volatile bool knows_chip;
    volatile uint32_t answered;
    struct {
        uint8_t bytes[WLS_LONGEST_ENCODING];
        uint32_t size;
        uint32_t text_end; /* each text starts where the last one ended */
    } items[WLS_DISASSEMBLER_BATCH];
    char texts[WLS_DISASSEMBLER_BATCH * WLS_LONGEST_DISASSEMBLY];
} wls_exchange;

static inline bool wls_send_turn(int socket)
{
    return TEMP_FAILURE_RETRY(send(socket, "", 1, MSG_NOSIGNAL)) == 1;
}

static inline bool wls_await_turn(int socket)
{
    char byte;
    return TEMP_FAILURE_RETRY(recv(socket, &byte, 1, 0)) == 1;
}

#endif

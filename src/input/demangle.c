#include "input/input.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

const char *wls_demangle(wls_arena *arena, const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return symbol;
    /* Loaded on demand, so that a C program that links us does not need a C++ runtime. */
    void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    demangler *demangle = runtime ? (demangler *)dlsym(runtime, "__cxa_demangle") : NULL;
    int status;
    char *name = demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
    if (runtime)
        dlclose(runtime);
    if (!name)
        return symbol;
    wls_arena_defer(arena, free, name);
    return name;
}

#include "input/file_names.h"

/* `endings` has a space after each. */
static bool ends_with_any(wls_text name, const char *endings)
{
    for (size_t size; *endings; endings += size + 1) {
        size = strcspn(endings, " ");
        if (name.size >= size && strncasecmp(name.data + name.size - size, endings, size) == 0)
            return true;
    }
    return false;
}

bool wls_is_named_like_gpu_code(wls_text name)
{
    return ends_with_any(name, ".s .asm .amdgcn .gcn .isa .co .hsaco .hipfb .kpack .aks2 ");
}

bool wls_is_named_like_host_binary(wls_text name)
{
    while (name.size && strchr("0123456789.", name.data[name.size - 1])) /* libx.so.1.0 */
        name.size--;
    return ends_with_any(name, ".o .so .a .whl ");
}

bool wls_is_named_like_other_source(wls_text name)
{
    return ends_with_any(name, ".inc .sp3 .c .cc .cpp .cxx .cu .cuh .h .hh .hpp .hip .cl .ll .mir "
                               ".mlir .py .rs .sh .cmake ");
}

bool wls_is_named_like_leftover(wls_text name)
{
    return ends_with_any(name, "~ .bak .orig .rej .diff .patch .in .j2 .jinja .tmpl ");
}

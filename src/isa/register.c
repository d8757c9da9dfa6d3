#include "isa/register.h"

/* Pairs, whose halves end in _lo and _hi. */
static const struct {
    uint16_t first;
    const char *name;
} pairs[] = {
    {WLS_VCC_LO, "vcc"},
    {WLS_EXEC_LO, "exec"},
    {WLS_FLAT_SCRATCH_LO, "flat_scratch"},
    {WLS_XNACK_MASK_LO, "xnack_mask"},
    {WLS_TRAP_ADDRESS0, "tba"},
    {WLS_TRAP_ADDRESS0 + 2, "tma"},
};

static const char *numbered(wls_arena *arena, const char *file, int first, int count)
{
    if (count == 1)
        return wls_format(arena, "%s%d", file, first);
    return wls_format(arena, "%s[%d:%d]", file, first, first + count - 1);
}

const char *wls_registers_name(wls_arena *arena, wls_registers registers)
{
    int first = registers.first;
    if (first >= WLS_AGPR0)
        return numbered(arena, "a", first - WLS_AGPR0, registers.count);
    if (first >= WLS_VGPR0)
        return numbered(arena, "v", first - WLS_VGPR0, registers.count);
    if (first == WLS_M0 || first == WLS_SCC)
        return first == WLS_M0 ? "m0" : "scc";
    if (first >= WLS_TTMP0 && first < WLS_M0)
        return numbered(arena, "ttmp", first - WLS_TTMP0, registers.count);
    for (size_t i = 0; i < WLS_COUNT_OF(pairs); i++) {
        if (first == pairs[i].first && registers.count > 1)
            return pairs[i].name;
        if (first == pairs[i].first || first == pairs[i].first + 1)
            return wls_format(arena, "%s_%s", pairs[i].name, first == pairs[i].first ? "lo" : "hi");
    }
    return numbered(arena, "s", first - WLS_SGPR0, registers.count);
}

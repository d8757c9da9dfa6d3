/* Counter widths and wait encodings, from llvm/lib/Target/AMDGPU/Utils/AMDGPUBaseInfo.cpp
 * (get*cntBitWidth, get*cntBitShift) and AMDGPUAsmUtils.cpp (DepCtrInfo). */
#include "isa/wait.h"

enum {
    BEFORE_GFX12 = WLS_ALL_FAMILIES & ~WLS_GFX12,
    NO_FIELD = -1,
    /* gfx9 and gfx10 widened vmcnt by putting its bits 5:4 in bits 15:14. */
    SPLIT_VMCNT = WLS_GFX9 | WLS_GFX10,
};

typedef struct counter_row {
    wls_families families;
    uint8_t limit;
    int8_t shift; /* within the operand of s_waitcnt or s_waitcnt_depctr */
} counter_row;

static const struct {
    const char *name, *old_name;
    counter_row rows[4];
} counters[WLS_COUNTER_COUNT] = {
    [WLS_CNT_LOAD] = {"loadcnt",
                      "vmcnt",
                      {{WLS_GFX803, 15, 0},
                       {SPLIT_VMCNT, 63, 0},
                       {WLS_GFX11, 63, 10},
                       {WLS_GFX12, 63, NO_FIELD}}},
    [WLS_CNT_DS] =
        {"dscnt",
         "lgkmcnt",
         {{WLS_GCN, 15, 8}, {WLS_GFX10, 63, 8}, {WLS_GFX11, 63, 4}, {WLS_GFX12, 63, NO_FIELD}}},
    [WLS_CNT_EXP] = {"expcnt",
                     NULL,
                     {{WLS_GCN | WLS_GFX10, 7, 4}, {WLS_GFX11, 7, 0}, {WLS_GFX1200, 7, NO_FIELD}}},
    [WLS_CNT_STORE] = {"storecnt", "vscnt", {{WLS_RDNA, 63, NO_FIELD}}},
    [WLS_CNT_SAMPLE] = {"samplecnt", NULL, {{WLS_GFX1200, 63, NO_FIELD}}},
    [WLS_CNT_BVH] = {"bvhcnt", NULL, {{WLS_GFX1200, 7, NO_FIELD}}},
    [WLS_CNT_KM] = {"kmcnt", NULL, {{WLS_GFX12, 31, NO_FIELD}}},
    [WLS_CNT_X] = {"xcnt", NULL, {{WLS_GFX1250, 63, NO_FIELD}}},
    [WLS_CNT_ASYNC] = {"asynccnt", NULL, {{WLS_GFX1250, 63, NO_FIELD}}},
    [WLS_CNT_TENSOR] = {"tensorcnt", NULL, {{WLS_GFX1250, 63, NO_FIELD}}},
    [WLS_CNT_VA_VDST] = {"va_vdst", NULL, {{WLS_RDNA, 15, 12}}},
    [WLS_CNT_VM_VSRC] = {"vm_vsrc", NULL, {{WLS_RDNA, 7, 2}}},
    [WLS_CNT_VA_SDST] = {"va_sdst", NULL, {{WLS_RDNA, 7, 9}}},
    [WLS_CNT_VA_SSRC] = {"va_ssrc", NULL, {{WLS_RDNA, 1, 8}}},
    [WLS_CNT_VA_VCC] = {"va_vcc", NULL, {{WLS_RDNA, 1, 1}}},
    [WLS_CNT_SA_SDST] = {"sa_sdst", NULL, {{WLS_RDNA, 1, 0}}},
    [WLS_CNT_HOLD] = {"hold_cnt", NULL, {{WLS_RDNA & ~WLS_GFX1010, 1, 7}}},
};

static counter_row find_row(const wls_target *target, wls_counter_id counter)
{
    for (size_t i = 0; i < WLS_COUNT_OF(counters[0].rows); i++)
        if (wls_target_in(target, counters[counter].rows[i].families))
            return counters[counter].rows[i];
    return (counter_row){.shift = NO_FIELD};
}

unsigned wls_counter_limit(const wls_target *target, wls_counter_id counter)
{
    return find_row(target, counter).limit;
}

const char *wls_counter_name(const wls_target *target, wls_counter_id counter)
{
    bool is_old = counters[counter].old_name && wls_target_in(target, BEFORE_GFX12);
    return is_old ? counters[counter].old_name : counters[counter].name;
}

void wls_wait_combine(wls_wait *wait, const wls_wait *other)
{
    for (wls_counter_id counter = 0; counter < WLS_COUNTER_COUNT; counter++)
        if (wls_waits_for(other, counter))
            wls_wait_require(wait, counter, other->count[counter]);
}

void wls_wait_add_field(const wls_target *target, wls_wait *wait, wls_counter_id counter,
                        unsigned count)
{
    if (count < wls_counter_limit(target, counter))
        wls_wait_require(wait, counter, count);
}

static bool is_split(const wls_target *target, wls_counter_id counter)
{
    return counter == WLS_CNT_LOAD && wls_target_in(target, SPLIT_VMCNT);
}

static wls_counter_id first_field(bool is_depctr)
{
    return is_depctr ? WLS_FIRST_DEPCTR : WLS_CNT_LOAD;
}

static wls_counter_id fields_end(bool is_depctr)
{
    return is_depctr ? WLS_COUNTER_COUNT : WLS_CNT_STORE;
}

uint16_t wls_encode_wait(const wls_target *target, const wls_wait *wait, bool is_depctr)
{
    unsigned immediate = 0;
    for (wls_counter_id counter = first_field(is_depctr); counter < fields_end(is_depctr);
         counter++) {
        counter_row row = find_row(target, counter);
        unsigned count = wls_waits_for(wait, counter) ? wait->count[counter] : row.limit;
        if (row.shift != NO_FIELD)
            immediate |=
                is_split(target, counter) ? (count & 15) | count >> 4 << 14 : count << row.shift;
    }
    return (uint16_t)immediate;
}

wls_wait wls_decode_wait(const wls_target *target, unsigned immediate, bool is_depctr)
{
    wls_wait wait = {0};
    for (wls_counter_id counter = first_field(is_depctr); counter < fields_end(is_depctr);
         counter++) {
        counter_row row = find_row(target, counter);
        if (row.shift == NO_FIELD)
            continue;
        unsigned field = is_split(target, counter) ? (immediate & 15) | immediate >> 14 << 4
                                                   : immediate >> row.shift;
        if ((field & row.limit) < row.limit)
            wls_wait_require(&wait, counter, field & row.limit);
    }
    return wait;
}

static void start_line(wls_builder *builder)
{
    if (builder->size > 0)
        wls_append(builder, wls_text_of("\n"));
}

/* One instruction with a term for each of `order` that is waited for; none if there is none. */
static void append_terms(wls_builder *builder, const wls_target *target, const wls_wait *wait,
                         const char *mnemonic, const char *prefix, const wls_counter_id *order)
{
    for (; *order != WLS_COUNTER_COUNT; order++) {
        if (!wls_waits_for(wait, *order))
            continue;
        if (*mnemonic)
            start_line(builder);
        wls_appendf(builder, "%s %s%s(%u)", mnemonic, prefix, wls_counter_name(target, *order),
                    wait->count[*order]);
        mnemonic = "";
    }
}

/* gfx12 has an instruction for each counter, and two that also wait for dscnt. */
static void append_split_waits(wls_builder *builder, const wls_wait *wait)
{
    wls_counter_id paired = !wls_waits_for(wait, WLS_CNT_DS)     ? WLS_COUNTER_COUNT
                            : wls_waits_for(wait, WLS_CNT_LOAD)  ? WLS_CNT_LOAD
                            : wls_waits_for(wait, WLS_CNT_STORE) ? WLS_CNT_STORE
                                                                 : WLS_COUNTER_COUNT;
    for (wls_counter_id counter = 0; counter < WLS_FIRST_DEPCTR; counter++) {
        if (!wls_waits_for(wait, counter) || (counter == WLS_CNT_DS && paired != WLS_COUNTER_COUNT))
            continue;
        start_line(builder);
        if (counter == paired)
            wls_appendf(builder, "s_wait_%s_dscnt 0x%x", counters[counter].name,
                        wait->count[counter] << 8 | wait->count[WLS_CNT_DS]);
        else
            wls_appendf(builder, "s_wait_%s 0x%x", counters[counter].name, wait->count[counter]);
    }
}

const char *wls_wait_text(wls_arena *arena, const wls_target *target, const wls_wait *wait)
{
    static const wls_counter_id waitcnt_order[] = {WLS_CNT_LOAD, WLS_CNT_EXP, WLS_CNT_DS,
                                                   WLS_COUNTER_COUNT};
    static const wls_counter_id depctr_order[] = {
        WLS_CNT_HOLD,    WLS_CNT_SA_SDST, WLS_CNT_VA_VDST, WLS_CNT_VA_SDST,
        WLS_CNT_VA_SSRC, WLS_CNT_VA_VCC,  WLS_CNT_VM_VSRC, WLS_COUNTER_COUNT};
    wls_builder builder = {.arena = arena};
    bool is_old = wls_target_in(target, BEFORE_GFX12);
    if (is_old)
        append_terms(&builder, target, wait, "s_waitcnt", "", waitcnt_order);
    else
        append_split_waits(&builder, wait);
    if (is_old && wls_waits_for(wait, WLS_CNT_STORE)) {
        start_line(&builder);
        wls_appendf(&builder, "s_waitcnt_vscnt null, 0x%x", wait->count[WLS_CNT_STORE]);
    }
    append_terms(&builder, target, wait, is_old ? "s_waitcnt_depctr" : "s_wait_alu", "depctr_",
                 depctr_order);
    return wls_built(&builder);
}

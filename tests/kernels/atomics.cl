/* Atomics with and without a result, and fences at each scope. */
kernel void histogram(global const uint *keys, global uint *bins, global uint *ranks, uint count)
{
    local uint partial[256];
    partial[LANE] = 0;
    sync_threads();
    for (uint i = LANE; i < count; i += 256)
        ranks[i] = __scoped_atomic_fetch_add(&partial[keys[i] & 255], i, __ATOMIC_RELAXED,
                                             __MEMORY_SCOPE_WRKGRP);
    sync_threads();
    __scoped_atomic_fetch_add(&bins[LANE], partial[LANE], __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

kernel void multiply_in_place(global uint *cells, global const uint *factors)
{
    uint seen = cells[LANE], factor = factors[LANE];
    while (!__atomic_compare_exchange_n(&cells[LANE], &seen, seen * factor, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED))
        ;
}

kernel void pass_message(global uint *flags, global float4 *data)
{
    while (!__scoped_atomic_load_n(&flags[GROUP], __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE))
        __builtin_amdgcn_s_sleep(2);
    data[LANE + 64] = data[LANE] * 2.0f;
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
    __scoped_atomic_store_n(&flags[GROUP + 1], 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
}

static inline uint clock_now(void)
{
#if __has_builtin(__builtin_amdgcn_s_memtime)
    return __builtin_amdgcn_s_memtime();
#else
    return __builtin_readsteadycounter();
#endif
}

kernel void poll_volatile(volatile global uint *cells, global float *sums, global uint *clocks)
{
    uint start = clock_now();
    cells[LANE] = cells[LANE + 64] + cells[LANE + 128];
    sums[LANE] = __atomic_fetch_add(&sums[LANE + 64], 1.5f, __ATOMIC_SEQ_CST);
    clocks[LANE] = clock_now() - start;
}

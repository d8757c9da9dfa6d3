/* Asynchronous and tensor transfers, whose waits the author writes.
 * chips: gfx125*
 */
kernel void stage(global int4 *result, global int4 *values, uint count)
{
    local int4 tile[64];
    int4 sum = 0;
    for (uint i = 0; i < count; i++) {
        __builtin_amdgcn_global_load_async_to_lds_b128(&values[i * 64 + LANE], &tile[LANE], 0, 0);
        __builtin_amdgcn_global_prefetch(&values[i * 64 + LANE + 64], 0);
        __builtin_amdgcn_s_wait_asynccnt(0);
        sum += tile[LANE];
    }
    tile[LANE] = sum;
    sync_threads();
    __builtin_amdgcn_global_store_async_from_lds_b128(&result[LANE], &tile[LANE], 0, 0);
    __builtin_amdgcn_s_wait_asynccnt(0);
}

kernel void move_tensor(global int *result, local int *tile, int4 place, int8 shape)
{
    __builtin_amdgcn_tensor_load_to_lds_d2(place, shape, 0);
    __builtin_amdgcn_s_wait_tensorcnt(0);
    result[LANE] = tile[LANE];
    __builtin_amdgcn_tensor_store_from_lds_d2(place + 1, shape, 0);
    __builtin_amdgcn_s_wait_tensorcnt(0);
}

/* A tiled matrix product on the matrix unit of CDNA.
 * chips: gfx908 gfx90a gfx942 gfx950 gfx9-4-generic
 */
kernel void product(global float16 *result, global const half4 *a, global const half4 *b,
                    uint depth)
{
    local half4 tile_a[256], tile_b[256];
    float16 sum = result[LANE];
    for (uint k = 0; k < depth; k++) {
        tile_a[LANE] = a[k * 256 + LANE];
        tile_b[LANE] = b[k * 256 + LANE];
        sync_threads();
#pragma unroll
        for (uint i = 0; i < 4; i++)
            sum = __builtin_amdgcn_mfma_f32_32x32x8f16(tile_a[LANE ^ i * 64], tile_b[LANE ^ i * 5],
                                                       sum, 0, 0, 0);
        sync_threads();
    }
    result[LANE] = sum * 0.5f;
}

kernel void chained(global float4 *result, global const float *values, global double4 *wide)
{
    float4 sum = __builtin_amdgcn_mfma_f32_16x16x4f32(values[LANE], values[LANE + 64], result[LANE],
                                                      0, 0, 0);
    result[LANE] = __builtin_amdgcn_mfma_f32_4x4x1f32(sum.x, sum.y, sum, 0, 0, 0);
#ifndef __gfx908__
    wide[LANE] = __builtin_amdgcn_mfma_f64_16x16x4f64(sum.z, sum.w, wide[LANE], 0, 0, 0);
#endif
#if !defined(__gfx908__) && !defined(__gfx90a__)
    result[LANE + 64] = __builtin_amdgcn_smfmac_f32_16x16x32_f16(
        as_half4(sum.xy), as_half8(result[LANE + 128]), sum, LANE, 0, 0);
#endif
}

/* A matrix product with the wave matrix instructions of RDNA.
 * chips: gfx11* gfx12*
 */
#if __has_builtin(__builtin_amdgcn_wmma_f32_16x16x32_f16)
typedef half16 input;
typedef float8 output;
#define MULTIPLY(a, b, c) __builtin_amdgcn_wmma_f32_16x16x32_f16(0, a, 0, b, 0, c, 0, 0)
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12)
typedef half8 input;
typedef float8 output;
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12)
typedef half4 input;
typedef float4 output;
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
typedef half16 input;
typedef float8 output;
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#else
typedef half16 input;
typedef float4 output;
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w64
#endif

kernel void product(global output *result, global const input *a, global const input *b, uint depth)
{
    output sum = result[LANE];
    for (uint k = 0; k < depth; k++) {
        sum = MULTIPLY(a[k * 64 + LANE], b[k * 64 + LANE], sum);
        sum = MULTIPLY(a[k * 64 + LANE + 32], b[k * 64 + LANE + 32], sum);
    }
    /* One product's result is the next one's input. */
    input again = a[LANE];
    again.s0123 = as_half4(sum.s01);
    result[LANE] = MULTIPLY(again, b[LANE], sum) * 0.5f;
}

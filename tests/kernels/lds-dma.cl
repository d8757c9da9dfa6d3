/* Loads that go straight to LDS, into two buffers in turn.
 * chips: gfx9* gfx10*
 */
kernel void double_buffer(global float *result, global float *values, uint count)
{
    local float even[64], odd[64];
    float sum = 0.0f;
    for (uint i = 0; i < count; i++) {
        __builtin_amdgcn_load_to_lds(&values[i * 128 + LANE], even, 4, 0, 0);
        __builtin_amdgcn_load_to_lds(&values[i * 128 + LANE + 64], odd, 4, 0, 0);
        sum += even[LANE ^ 1];
        __builtin_amdgcn_wave_barrier();
        sum *= odd[LANE ^ 1];
    }
    result[LANE] = sum;
}

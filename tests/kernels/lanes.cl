/* Moving data between lanes, dot products, transcendentals, doubles and inline assembly. */
kernel void reduce(global int *data, uint chosen)
{
    int sum = data[LANE];
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x111, 0xf, 0xf, true);
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x112, 0xf, 0xf, true);
    int swizzled = __builtin_amdgcn_ds_swizzle(sum, 0x401f);
    int permuted = __builtin_amdgcn_ds_bpermute(LANE * 4 ^ 64, sum);
    sum = (sum + swizzled) * permuted;
#if __has_builtin(__builtin_amdgcn_permlanex16)
    sum += __builtin_amdgcn_permlanex16(sum, sum, 0x76543210, 0xfedcba98, false, false);
#endif
    data[__builtin_amdgcn_readlane(sum, chosen) + LANE] = __builtin_amdgcn_readfirstlane(sum);
}

kernel void arithmetic(global float *data, global double *wide, global const half2 *pairs)
{
    float value = __builtin_amdgcn_rsqf(data[LANE]) + __builtin_amdgcn_sinf(data[LANE + 64]);
#if __has_builtin(__builtin_amdgcn_fdot2)
    for (uint i = 0; i < 4; i++)
        value = __builtin_amdgcn_fdot2(pairs[LANE + 64 * i], pairs[LANE + 512 + i], value, false);
#endif
#if __has_builtin(__builtin_amdgcn_udot4)
    value += __builtin_amdgcn_udot4(as_uint(pairs[LANE * 3]), as_uint(value), LANE, false);
#endif
    wide[LANE] = wide[LANE + 64] / wide[LANE + 128] + value;
    data[LANE] = value / data[LANE + 128];
}

kernel void inline_assembly(global float *data, uint count)
{
    float value = data[LANE];
    for (uint i = 0; i < count; i++)
        __asm__ volatile("; written by hand\n"
                         "V_MUL_F32 %0, 0.5, %0\n"
                         "v_add_f32 %0, %0, %1"
                         : "+&v"(value)
                         : "v"(data[i * 64 + LANE]));
    /* Under expert scheduling the compiler would not wait between the assembly and a store. */
    data[LANE] = value + 1.0f;
}

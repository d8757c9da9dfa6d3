/* Correct kernels that share LDS, for dropping their barriers and waits. */
#define SIZE(n) __attribute__((reqd_work_group_size(n, 1, 1)))

kernel SIZE(256) void tree_sum(global float *out, global const float *in, uint count)
{
    local float part[256];
    float sum = 0;
    for (uint i = GROUP * 256 + LANE; i < count; i += 4096)
        sum += in[i];
    part[LANE] = sum;
    sync_threads();
#pragma unroll
    for (uint stride = 128; stride; stride >>= 1) {
        if (LANE < stride)
            part[LANE] += part[LANE + stride];
        sync_threads();
    }
    out[GROUP * 256 + LANE] = part[0];
}

kernel SIZE(1024) void rolled_maximum(global uint *out, global const uint *in)
{
    local uint part[1024];
    part[LANE] = in[GROUP * 1024 + LANE];
#pragma nounroll
    for (uint stride = 512; stride; stride >>= 1) {
        sync_threads();
        if (LANE < stride && part[LANE + stride] > part[LANE])
            part[LANE] = part[LANE + stride];
    }
    if (LANE == 0)
        out[GROUP] = part[0];
}

/* The size is not required, and the kernel asks for it. */
kernel void sum_of_any_size(global uint *out, global const uint *in)
{
    local uint part[256];
    part[LANE] = in[LANE];
    sync_threads();
    for (uint stride = __builtin_amdgcn_workgroup_size_x() / 2; stride; stride >>= 1) {
        if (LANE < stride)
            part[LANE] += part[LANE + stride];
        sync_threads();
    }
    out[LANE] = part[0];
}

/* Its LDS comes from the host. */
kernel SIZE(256) void interleaved_sum(global uint *out, global const uint *in, local uint *part)
{
    part[LANE] = in[LANE];
    sync_threads();
#pragma nounroll
    for (uint stride = 1; stride < 256; stride *= 2) {
        uint at = 2 * stride * LANE;
        if (at < 256)
            part[at] += part[at + stride];
        sync_threads();
    }
    out[LANE] = part[0];
}

kernel SIZE(256) void normalise_rows(global uint *out, global const uint *in, uint rows)
{
    local uint of_quarter[4], total;
    for (uint row = 0; row <= rows; row++) {
        uint value = in[row * 256 + LANE];
        if (LANE % 64 == 0)
            of_quarter[LANE / 64] = value;
        sync_threads();
        if (LANE == 0)
            total = of_quarter[0] + of_quarter[1] + of_quarter[2] + of_quarter[3];
        sync_threads();
        out[row * 256 + LANE] = value - total;
    }
}

kernel SIZE(256) void scan_in_place(global uint *out, global const uint *in)
{
    local uint part[256];
    part[LANE] = in[LANE];
    sync_threads();
#pragma nounroll
    for (uint step = 1; step < 256; step *= 2) {
        uint before = LANE >= step ? part[LANE - step] : 0;
        sync_threads();
        part[LANE] += before;
        sync_threads();
    }
    out[LANE] = part[255 - LANE];
}

kernel SIZE(512) void scan_with_two_buffers(global uint *out, global const uint *in)
{
    local uint part[2][512];
    uint from = 0;
    part[0][LANE] = in[LANE];
    sync_threads();
#pragma nounroll
    for (uint step = 1; step < 512; step *= 2, from ^= 1) {
        part[from ^ 1][LANE] = part[from][LANE] + (LANE >= step ? part[from][LANE - step] : 0);
        sync_threads();
    }
    out[LANE] = part[from][511 - LANE];
}

kernel SIZE(256) void scan_up_and_down(global uint *out, global const uint *in)
{
    local uint part[512];
    uint step = 1;
    part[LANE] = in[LANE];
    part[LANE + 256] = in[LANE + 256];
#pragma nounroll
    for (uint count = 256; count; count >>= 1, step *= 2) {
        sync_threads();
        if (LANE < count)
            part[step * (2 * LANE + 2) - 1] += part[step * (2 * LANE + 1) - 1];
    }
    if (LANE == 0)
        part[511] = 0;
#pragma nounroll
    for (uint count = 1; count < 512; count *= 2) {
        step >>= 1;
        sync_threads();
        if (LANE < count) {
            uint left = step * (2 * LANE + 1) - 1, right = left + step, kept = part[left];
            part[left] = part[right];
            part[right] += kept;
        }
    }
    sync_threads();
    out[LANE] = part[LANE] + part[LANE + 256];
}

kernel SIZE(256) void bitonic_sort(global uint *keys)
{
    local uint part[256];
    part[LANE] = keys[LANE];
    sync_threads();
#pragma nounroll
    for (uint run = 2; run <= 256; run *= 2)
#pragma nounroll
        for (uint step = run / 2; step; step /= 2) {
            uint other = LANE ^ step;
            if (other > LANE && (part[LANE] > part[other]) == !(LANE & run)) {
                uint kept = part[LANE];
                part[LANE] = part[other];
                part[other] = kept;
            }
            sync_threads();
        }
    keys[LANE] = part[255 - LANE];
}

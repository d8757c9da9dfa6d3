/* Private arrays: a large one lives in scratch, a small one in indexed registers. */
kernel void in_scratch(global float *data, global const uint *order)
{
    float values[200];
#pragma unroll 2
    for (uint i = 0; i < 200; i++)
        values[i] = data[i * 64 + LANE];
    values[order[LANE]] += 1.0f;
    data[LANE] = values[order[LANE + 64]] + values[order[LANE + 128]];
}

kernel void in_vector_registers(global float16 *data, uint from, uint to)
{
    float16 values = data[LANE];
    values[to] = values[from] * 3.0f;
    data[LANE] = values;
}

kernel void in_scalar_registers(global uint *result, constant uint16 *table, uint from)
{
    uint16 values = table[GROUP] * from;
    result[LANE] = values[from];
}

/* Loads into halves of one register. */
kernel void gather_halves(global half2 *result, global const half *values)
{
    local half tile[256];
    tile[LANE] = values[LANE * 5];
    sync_threads();
    half2 far = {values[LANE * 3], values[LANE * 7]};
    half2 near = {tile[LANE ^ 1], tile[LANE ^ 8]};
    result[LANE] = far * near;
}

/* Calls, tail calls, a call to another file, and generic pointers that may be LDS or global. */
#define APART __attribute__((noinline))

float elsewhere(float value);

APART float load_scaled(const float *values, uint index, float scale)
{
    return values[index] * scale + values[index + 64];
}

APART float ends_in_tail_call(const float *values, global const uint *indices, float scale)
{
    return load_scaled(values, indices[LANE], scale);
}

APART void store_sum(float *result, const float *values, uint count)
{
    float sum = 0.0f;
    for (uint i = 0; i < count; i++)
        sum += elsewhere(values[i]);
    *result = sum;
}

kernel void calls(global float *data, global const uint *indices, uint from_lds)
{
    local float tile[128];
    tile[LANE] = data[LANE];
    sync_threads();
    const float *values = from_lds ? (const float *)tile : (const float *)data;
    float first = ends_in_tail_call(values, indices, data[LANE + 256]);
    store_sum(&data[LANE], values, indices[LANE + 64]);
    data[LANE + 64] = first + values[LANE + 1];
}

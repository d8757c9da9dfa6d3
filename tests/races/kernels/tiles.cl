/* Correct kernels that share tiles in LDS, for dropping their barriers and waits. */
#define SIZE(x, y) __attribute__((reqd_work_group_size(x, y, 1)))
#define ROW __builtin_amdgcn_workitem_id_y()

kernel SIZE(32, 8) void transpose(global uint *out, global const uint *in, uint width, uint height)
{
    local uint tile[32][33];
    uint x = GROUP * 32 + LANE;
    for (uint y = ROW; y < 32; y += 8)
        if (x < width && y < height)
            tile[y][LANE] = in[y * width + x];
    sync_threads();
    for (uint y = ROW; y < 32; y += 8)
        if (LANE < height && GROUP * 32 + y < width)
            out[(GROUP * 32 + y) * height + LANE] = tile[LANE][y];
}

kernel SIZE(256, 1) void transpose_swizzled(global uint *out, global const uint *in, uint tiles)
{
    local uint tile[16 * 16];
    uint x = LANE % 16, y = LANE / 16;
    for (uint n = 0; n <= tiles; n++) {
        tile[y * 16 + (x ^ y)] = in[n * 256 + LANE];
        sync_threads();
        out[n * 256 + LANE] = tile[x * 16 + (y ^ x)];
        sync_threads();
    }
}

kernel SIZE(256, 1) void stencil(global uint *cells, uint count, uint steps)
{
    local uint line[260];
    if (GROUP * 256 >= count)
        return;
    for (uint i = LANE; i < 260; i += 256)
        line[i] = cells[GROUP * 256 + i];
    for (uint step = 0; step <= steps; step++) {
        sync_threads();
        uint next = line[LANE] + 3 * line[LANE + 2] + line[LANE + 4];
        sync_threads();
        line[LANE + 2] = next;
    }
    cells[GROUP * 256 + LANE] = line[LANE + 2];
}

static inline uint dot_tiles(local const uint *a, local const uint *b, uint x, uint y)
{
    uint sum = 0;
#pragma unroll
    for (uint i = 0; i < 16; i++)
        sum += a[y * 16 + i] * b[i * 16 + x];
    return sum;
}

kernel SIZE(16, 16) void product(global uint *c, global const uint *a, global const uint *b, uint depth)
{
    local uint tile_a[256], tile_b[256];
    uint item = ROW * 16 + LANE, sum = 0;
    for (uint k = 0; k < depth; k++) {
        tile_a[item] = a[k * 256 + item];
        tile_b[item] = b[k * 256 + item];
        sync_threads();
        sum += dot_tiles(tile_a, tile_b, LANE, ROW);
        sync_threads();
    }
    c[item] = sum;
}

kernel SIZE(256, 1) void product_with_two_buffers(global uint *c, global const uint *a, global const uint *b, int depth)
{
    local uint tile_a[2][256], tile_b[2][256];
    uint sum = 0;
    tile_a[0][LANE] = a[LANE];
    tile_b[0][LANE] = b[LANE];
    sync_threads();
    for (int k = 0; k < depth; k++) {
        if (k + 1 < depth) {
            tile_a[(k + 1) & 1][LANE] = a[k * 256 + 256 + LANE];
            tile_b[(k + 1) & 1][LANE] = b[k * 256 + 256 + LANE];
        }
        sum += dot_tiles(tile_a[k & 1], tile_b[k & 1], LANE % 16, LANE / 16);
        sync_threads();
    }
    tile_a[0][LANE] = sum;
    sync_threads();
    c[LANE] = tile_a[0][LANE % 16 * 16 + LANE / 16];
}

kernel SIZE(256, 1) void product_with_three_buffers(global uint *c, global const uint *a, global const uint *b, uint depth)
{
    local uint tile_a[3][256], tile_b[3][256];
    uint sum = 0;
    for (uint k = 0; k < 2; k++) {
        tile_a[k][LANE] = a[k * 256 + LANE];
        tile_b[k][LANE] = b[k * 256 + LANE];
    }
    for (uint k = 0; k < depth; k++) {
        sync_threads();
        tile_a[(k + 2) % 3][LANE] = a[k * 256 + 512 + LANE];
        tile_b[(k + 2) % 3][LANE] = b[k * 256 + 512 + LANE];
        sum += dot_tiles(tile_a[k % 3], tile_b[k % 3], LANE % 16, LANE / 16);
    }
    c[LANE] = sum;
}

kernel SIZE(256, 1) void product_with_a_ring(global uint *c, global const uint *a, global const uint *b, uint depth)
{
    local uint tile_a[3][256], tile_b[3][256];
    uint sum = 0, filled = 1, used = 0;
    tile_a[0][LANE] = a[LANE];
    tile_b[0][LANE] = b[LANE];
    for (uint k = 0; k < depth; k++) {
        tile_a[filled][LANE] = a[k * 256 + 256 + LANE];
        tile_b[filled][LANE] = b[k * 256 + 256 + LANE];
        sync_threads();
        sum += dot_tiles(tile_a[used], tile_b[used], LANE % 16, LANE / 16);
        used = filled;
        filled = filled == 2 ? 0 : filled + 1;
    }
    sync_threads();
    c[LANE] = sum + dot_tiles(tile_a[used], tile_b[used], LANE % 16, LANE / 16);
}

/* The last tile's buffer follows from the count, and the one that is refilled is the other. */
kernel SIZE(256, 1) void product_with_an_epilogue(global uint *c, global const uint *a, uint depth)
{
    local uint tile[2][256];
    uint sum = 0;
    tile[0][LANE] = a[LANE];
    sync_threads();
    for (uint k = 0; k < depth; k++) {
        uint next = a[k * 256 + 256 + LANE];
        sum += dot_tiles(tile[k % 2], tile[k % 2], LANE % 16, LANE / 16);
        tile[(k + 1) % 2][LANE] = next;
        sync_threads();
    }
    sum += dot_tiles(tile[depth % 2], tile[depth % 2], LANE % 16, LANE / 16);
    tile[(depth + 1) % 2][LANE] = sum;
    sync_threads();
    c[LANE] = tile[(depth + 1) % 2][255 - LANE];
}

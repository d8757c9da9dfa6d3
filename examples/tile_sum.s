// Sums four rows of a tile that is in LDS, the GPU's fast on-chip memory.
//
// The four reads are issued together and consumed in two halves, so that the first addition
// overlaps the later reads. The count in the first wait is one too large: it proves only that the
// first read is done, and the addition needs two. On hardware the sum is wrong now and then.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"

tile_sum:
  s_load_dwordx2 s[4:5], s[0:1], 0x0
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  ds_read_b32 v2, v1
  ds_read_b32 v3, v1 offset:256
  ds_read_b32 v4, v1 offset:512
  ds_read_b32 v5, v1 offset:768
  s_waitcnt lgkmcnt(3)
  v_add_f32 v2, v2, v3
  s_waitcnt lgkmcnt(0)
  v_add_f32 v4, v4, v5
  v_add_f32 v2, v2, v4
  global_store_dword v1, v2, s[4:5]
  s_endpgm

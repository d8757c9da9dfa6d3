// The inner loop of a small matrix product: tiles go from memory to LDS to the matrix unit, and the
// next tile is fetched while this one is multiplied. One wait is too loose.
.amdgcn_target "amdgcn-amd-amdhsa--gfx950:xnack-"

matrix_loop:
  s_load_dwordx4 s[4:7], s[0:1], 0x0
  v_lshlrev_b32 v1, 4, v0
  s_movk_i32 s8, 64
  s_waitcnt lgkmcnt(0)
  global_load_dwordx4 v[4:7], v1, s[4:5]
.Lnext_tile:
  s_waitcnt vmcnt(0)
  ds_write_b128 v1, v[4:7]
  s_add_u32 s4, s4, 0x1000
  s_addc_u32 s5, s5, 0
  s_waitcnt lgkmcnt(0)
  s_barrier
  global_load_dwordx4 v[4:7], v1, s[4:5]  // the next tile
  ds_read_b128 v[8:11], v1
  ds_read_b128 v[12:15], v1 offset:1024
  ds_read_b128 v[16:19], v1 offset:2048
  s_waitcnt lgkmcnt(2)
  v_mfma_f32_32x32x16_f16 a[0:15], v[8:11], v[12:15], a[0:15]
  s_waitcnt lgkmcnt(0)
  v_mfma_f32_32x32x16_f16 a[0:15], v[8:11], v[16:19], a[0:15]
  s_barrier
  s_sub_u32 s8, s8, 1
  s_cmp_lg_u32 s8, 0
  s_cbranch_scc1 .Lnext_tile
  s_nop 7
  global_store_dwordx4 v1, a[0:3], s[6:7]
  s_endpgm

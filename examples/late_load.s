// A loop that issues its load later than it need. `waitless analyze` says where to put it.
.amdgcn_target "amdgcn-amd-amdhsa--gfx950:xnack-"
late_load:
  v_lshlrev_b32 v0, 3, v0
  s_mov_b32 s2, 0
.Lnext:
  v_mul_f32 v4, v4, v5
  v_exp_f32 v6, v4
  v_rcp_f32 v7, v5
  v_sqrt_f32 v8, v5
  v_fma_f32 v5, v6, v7, v5
  global_load_dwordx2 v[2:3], v0, s[0:1]
  v_add_u32 v0, 0x200, v0
  s_add_u32 s2, s2, 1
  s_cmp_lt_u32 s2, 64
  s_waitcnt vmcnt(0)
  v_fma_f32 v4, v2, v3, v8
  s_cbranch_scc1 .Lnext
  s_endpgm

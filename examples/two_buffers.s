// Writes one of two LDS buffers on each trip. docs/architecture.md follows it through waitless.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
two_buffers:
  v_lshlrev_b32 v1, 2, v0
  s_mov_b32 s2, 0
.Lloop:
  global_load_dword v2, v1, s[0:1]
  s_waitcnt vmcnt(0)
  ds_write_b32 v1, v2
  v_xor_b32 v1, 0x400, v1
  s_add_u32 s2, s2, 1
  s_cmp_lt_u32 s2, 8
  s_cbranch_scc1 .Lloop
  s_endpgm

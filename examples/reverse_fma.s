// out[i] = a[255 - i] * b[i] + c[i], with two faults. docs/walkthrough.md finds and repairs them.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
.globl reverse_fma
.p2align 8
.type reverse_fma,@function
reverse_fma:
  s_load_dwordx8 s[4:11], s[0:1], 0 // the pointers a, b, c and out
  v_lshlrev_b32 v1, 2, v0           // this work-item's offset
  v_xor_b32 v2, 0x3fc, v1           // and that of its mirror image
  s_waitcnt lgkmcnt(0)
  global_load_dword v3, v1, s[4:5]
  ds_write_b32 v1, v3
  s_barrier
  ds_read_b32 v3, v2
  global_load_dword v4, v1, s[6:7]
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_mul_f32 v3, v3, v4
  global_load_dword v5, v1, s[8:9]
  s_waitcnt vmcnt(0)
  v_add_f32 v3, v3, v5
  global_store_dword v1, v3, s[10:11]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel reverse_fma
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_next_free_vgpr 6
  .amdhsa_next_free_sgpr 12
  .amdhsa_accum_offset 8
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: reverse_fma
    .symbol: reverse_fma.kd
    .reqd_workgroup_size: [256, 1, 1]
    .max_flat_workgroup_size: 256
    .kernarg_segment_size: 32
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 1024
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 6
.end_amdgpu_metadata

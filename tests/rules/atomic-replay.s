.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
.text
.globl k
.p2align 8
.type k,@function
k:
 global_store_b32 v0, v1, s[0:1]
 global_atomic_add_u32 v0, v2, s[2:3]
 s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
 .amdhsa_next_free_vgpr 16
 .amdhsa_next_free_sgpr 16
 .amdhsa_user_sgpr_dispatch_ptr 1
 .amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel

"""What LLVM's MCInstrInfo leaves out or gets wrong, as patterns over whole mnemonics.

"ISA" is the description of the instruction in AMD's instruction set guides (CDNA 3, RDNA 2 to 4).
File names are those of llvm/lib/Target/AMDGPU. tests/isa/opcodes_test.c has its own list of these
exceptions, and compares everything else with LLVM.
"""

import re

# LLVM ties a source to the result both where the old value is an input and where part of it
# merely survives. These read it. (ISA; v_pk_fmac_f16 has no tie in VOP2Instructions.td.)
ACCUMULATES = re.compile(
    r"v_(dual_|pk_)?f?mac_.*|v_(dual_)?dot\d(c|acc)_.*|v_smfmac_.*|v_swmmac_.*|v_interp_p2_f32"
    r"|s_(addk|mulk|fmac|bitset[01])_.*|v_swap.*|v_permlane\d+_swap_.*")
# The old value may survive, with no tie to say so. (ISA)
KEEPS_RESULT = re.compile(r"s_cmovk?_.*")
# SOPInstructions.td and VOP1Instructions.td list these results as inputs.
RESULT_LISTED_AS_INPUT = re.compile(r"[sv]_movrels?d_.*")
RESULT_LISTED_AS_INPUT_AND_READ = re.compile(r"s_subvector_loop_.*")
# M0 is added to the register number. (ISA)
INDEXED_RESULT = re.compile(r"[sv]_movrels?d_.*|v_swaprel_.*")
INDEXED_SOURCE = re.compile(r"[sv]_movrelsd?_.*|v_swaprel_.*")
# Vector instructions that obey EXEC although VOP1Instructions.td omits it. (ISA)
ALSO_READS_EXEC = re.compile(r"v_movrelsd_2_b32|v_swaprel_b32")
# Every interpolation reads M0, but VOP3Instructions.td omits it for this one on gfx9. (ISA)
ALSO_READS_M0 = re.compile(r"v_interp_p2_f16")
# Their operands are the scales of the matrix instruction that follows. (ISA)
ONLY_SCALES = re.compile(r"v_(mfma|wmma)_ld_scale.*")
# Half of the data register is loaded or stored. (ISA)
HIGH_HALF = re.compile(r".*_d16_hi(_.*)?|v_(mad|fma)_mixhi_.*")
LOW_HALF = re.compile(r".*(load|read).*_d16(_[biu]\d+|_x|_format_x)?|v_(mad|fma)_mixlo_.*")
# The others always return four values, or ignore dmask. (AMDGPUAsmParser.cpp, validateMIMGDataSize)
SIZED_BY_DMASK = re.compile(r"image_(load|store|sample|get).*")

# gfx8 clamps LDS addresses to M0; later chips read it only in these. The assembler picks gfx8's
# opcodes for gfx9 too, so their implicit operands mislead. (DSInstructions.td, has_m0_read)
DS_READS_M0 = re.compile(r"ds_(.*_addtid_.*|append|consume|gws_.*|ordered_count|.*_gs_reg_rtn)")
DS_NEVER_READS_M0 = re.compile(r"ds_(swizzle|b?permute)_.*")
# Their first vector operand is data. (DSInstructions.td, FLATInstructions.td)
HAS_NO_ADDRESS = re.compile(r".*_addtid.*|ds_gws_.*|ds_.*_gs_reg_rtn")

# Memory instructions that move no data to or from memory, whatever mayLoad and mayStore say. (ISA)
CACHE_CONTROL = re.compile(
    r"buffer_(wbinvl1.*|wbl2|inv.*|gl[01]_inv)|global_(inv|wb|wbinv)|s_(dcache_.*|gl1_inv)")
PREFETCH = re.compile(r"(s_|s_buffer_|flat_|global_)prefetch_.*|s_atc_probe.*")
MOVES_NO_DATA = re.compile(
    r"ds_(swizzle_.*|b?permute_.*|nop|gws_.*)|image_get_(lod|resinfo)|tensor_(save|stop)"
    r"|s_mem(real)?time|s_get_waveid_in_workgroup")
# They change memory in place, without LLVM's atomic flags. (ISA)
ALSO_ATOMIC = re.compile(
    r"ds_(append|consume|.*xchg.*|ordered_count|.*_src2_.*|.*_gs_reg_rtn)|.*_atomic_.*")
LDS_DMA = re.compile(r".*_(load|store)_lds_.*|.*_(to|from)_lds.*")
FROM_LDS = re.compile(r".*_store_.*")

# The real opcodes of LLVM's assembler do not carry these flags of their pseudo-instructions
# (SOPInstructions.td, MIMGInstructions.td, VOPCInstructions.td), so the names settle them.
TRAITS = {name: re.compile(pattern) for name, pattern in {
    "IS_CALL": r"s_(call|swap_?pc)_.*",
    "IS_JUMP": r"s_(set_?pc|add_pc|rfe)_.*|s_cbranch_(g_fork|i_fork|join)",
    "IS_END": r"s_endpgm.*|s_code_end",
    "IS_WAIT": r"s_waitcnt.*|s_wait_(.*cnt|alu|idle)",
    "IS_BARRIER": r"s_barrier(_signal.*|_wait)?",
    "IS_MESSAGE": r"s_sendmsg.*",
    "IS_GDS": r"ds_(gws_.*|ordered_count|.*_gs_reg_rtn)",
    "IS_SAMPLE": r"image_(sample.*|gather.*|get_lod|msaa_load)",
    "IS_BVH": r"image_bvh.*",
    "IS_MFMA": r"v_(mfma_(?!ld_scale).*|smfmac_.*)",
    "IS_SPARSE": r"v_(smfmac|swmmac)_.*",
    "IS_DOT": r"v_(dual_)?dot\d.*",
    "IS_PACKED": r"v_pk_.*|v_dot\d_[fiu]32_.*",
    # Some of their DPP forms lack the flag that the other forms have. (VOP1Instructions.td)
    "IS_TRANS": r"v_(exp|log|rcp|rsq|sqrt|sin|cos|tanh)_.*",
    "IS_DOUBLE": r"v_.*f64.*",
    "IS_COMPARE": r"v_cmpx?_.*|s_(cmpk?|bitcmp[01])_.*",
    "IS_PERMLANE": r"v_permlane.*",
    "IS_RELATIVE": r"[sv]_movrel.*|v_swaprel_.*",
    "HAS_SIDE_EFFECTS":
        r"s_([gs]etreg_.*|sendmsg.*|.*barrier.*|alloc_vgpr|sleep_var|set_gpr_idx_.*|setvskip"
        r"|get_shader_cycles_.*|rfe_.*)|v_(illegal|pipeflush|clrexcp|.*_ld_scale.*)",
}.items()}
ALWAYS_BRANCHES = re.compile(r"s_branch")
# Every other SOPP instruction that is no branch or wait has side effects.
HARMLESS_SOPP = re.compile(r"s_(nop|clause|delay_alu)")

# Bytes that each lane moves, by the type in the name. The first match counts. (ISA)
ACCESS_BYTES = [(re.compile(pattern), size) for pattern, size in [
    (r"format|block|bvh|gws|image_|tensor_", 0),
    (r"_(b512|dwordx16)", 64), (r"_(b256|dwordx8)", 32), (r"_(b128|dwordx4)", 16),
    (r"_(b96|dwordx3)", 12), (r"_([biuf]64|dwordx2|x2)", 8), (r"pk_add", 4),
    (r"_([biu]16|[us]?short)", 2), (r"_([biu]8|[us]?byte)", 1), (r"", 4),
]]

# Aliases that are neither a mnemonic of some generation nor the name of an opcode. Each rewrites
# a known name into a candidate; the assembler then says which chips take it, and as what.
ALIAS_SPELLINGS = [(re.compile(pattern), replacement) for pattern, replacement in [
    (r"^(v_s?mfma.*x\d+)_", r"\1"),
    (r"_1k$", ""),
    (r"^(v_accvgpr_.*)_b32$", r"\1"),
    (r"^image_bvh", "bvh"),
    (r"^ds_rsub", "ds_subrev"),
    (r"_flt$", "_num_flt"),
    (r"_tr(\d+)_(b\d+)$", r"_\2_tr_b\1"),
    (r"_tr\d+_", "_tr_"),
]]

#include "check/lint/parts.h"

/* clang-format off */
const wls_rule wls_lint_rules[WLS_LINT_RULE_COUNT] = {
    [WLS_LINT_PAST_ALLOCATION] = {
        "register-past-allocation", WLS_KIND_LINT, WLS_ALL_FAMILIES,
        "a kernel uses a register that its descriptor does not allocate",
        "A wave owns only the registers that its kernel descriptor asks for, rounded up to the "
        "chip's granule. Any other register reads a wrong value, and a write to it is lost. Raise "
        "`.amdhsa_next_free_vgpr` or `.amdhsa_next_free_sgpr`. Where AGPRs share the file of "
        "VGPRs, `.amdhsa_accum_offset` says where the VGPRs end. A VGPR past that is an AGPR under "
        "another name, which is only a warning unless both names hold a value at once. Each "
        "register is reported once, at its first use.",
        "LLVM AMDGPUUsage, kernel descriptor"},
    [WLS_LINT_UNWRITTEN] = {
        "unwritten-register", WLS_KIND_LINT, WLS_ALL_FAMILIES,
        "a register that nothing wrote decides an address, a descriptor or a branch",
        "A wave starts with only the registers that its descriptor enables; the others hold what "
        "an earlier wave left. Copying, spilling or storing such a value is not reported, since "
        "compilers do so on purpose. It is an error once the value, or something computed from "
        "it, says where to access memory or which way to go, on every path there. Under --strict, "
        "one path is enough for a warning. In a kernel with no user SGPRs and no metadata, whose "
        "descriptor may be a placeholder, s0 to s15 give only a warning.",
        "LLVM AMDGPUUsage, initial kernel execution state"},
    [WLS_LINT_LOST_CARRY] = {
        "lost-carry", WLS_KIND_LINT, WLS_ALL_FAMILIES,
        "the carry between the two halves of an add is overwritten",
        "A 64-bit add or subtract is two instructions, and the second takes the carry that the "
        "first left in SCC, VCC or another SGPR. Here something replaces that carry before "
        "anything has read it. Move the second half up, or the other instruction out. It is an "
        "error if the sources of the two halves are neighbouring registers, as the results are, "
        "or if the result is used as an address. If it is only used as some other 64-bit operand, "
        "this is a warning.",
        "ROCm/rocm-libraries issues 8809 and 11102"},
    [WLS_LINT_NOT_ON_TARGET] = {
        "not-on-target", WLS_KIND_LINT, WLS_ALL_FAMILIES,
        "the chip of --as-target lacks an instruction, or more LDS than it has is asked for",
        "The chip has no such instruction, or does not take these operands or cache modifiers. "
        "Rewrite it. For the other checks, it is taken to do what it does on the chip that the "
        "code was written for.",
        "LLVM's instruction tables"},
    [WLS_LINT_CHANGES_MEANING] = {
        "changes-meaning", WLS_KIND_LINT, WLS_ALL_FAMILIES,
        "the chip of --as-target accepts the code, but does something else with it",
        "For example, FP8 and BF8 are the FNUZ formats on gfx942 and the OCP formats on later "
        "chips, so the same bits are other numbers. The finding says what differs. Whether that "
        "matters depends on the data and on the host, so this is a warning.",
        "LLVM AMDGPUUsage; AMD's CDNA and RDNA ISA guides"},
};
/* clang-format on */

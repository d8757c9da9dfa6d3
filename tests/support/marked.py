"""Kernels written inside a test, with `// expect: RULE` on each line that has a finding."""
import re

from command import CommandTest, waitless

KERNEL = """.amdgcn_target "amdgcn-amd-amdhsa--{target}"
.text
.globl k
.p2align 8
.type k,@function
k:
{body}
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
{fields}
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 32
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: {wave_size}
    .sgpr_count: 40
    .vgpr_count: 16
    .max_flat_workgroup_size: {size}
    .reqd_workgroup_size: [{size}, 1, 1]
...
.end_amdgpu_metadata
"""


def kernel(target, body, size=256, **fields):
    """`fields` are those of the descriptor, without `.amdhsa_`."""
    is_rdna = bool(re.match(r"gfx1\d\d\d", target))
    usual = {"user_sgpr_kernarg_segment_ptr": 1, "next_free_vgpr": 16, "next_free_sgpr": 32}
    if is_rdna:
        usual["wavefront_size32"] = 1
    elif re.match(r"gfx9(0a|4|5)", target):
        usual["accum_offset"] = 16
    fields = usual | fields
    return KERNEL.format(
        target=target, body=body, size=size, wave_size=32 if fields.get("wavefront_size32") else 64,
        fields="\n".join(f"  .amdhsa_{name} {value}" for name, value in fields.items()))


class MarkedTest(CommandTest):
    def findings_of(self, text, kind, *flags):
        report = self.parse(waitless("check", self.write("k.s", text), "--format", "json", *flags))
        self.assertEqual(report["not_analysed"], [])
        return [found for found in report["findings"] if found["kind"] == kind]

    def assert_marked(self, text, kind, *flags):
        """The findings of that kind are the marked ones."""
        marks = [(number, rule) for number, line in enumerate(text.splitlines(), 1)
                 for rule in re.findall(r"// expect: ([\w-]+)", line)]
        findings = self.findings_of(text, kind, *flags)
        self.assertEqual(sorted((found["line"], found["rule"]) for found in findings), marks)
        return findings

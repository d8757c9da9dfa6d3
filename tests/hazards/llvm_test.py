"""LLVM's hazard pass as a second oracle.

Every ordered pair of the instructions below goes through llc. The check must accept what llc pads,
and must object once the padding is one short. The known differences are listed.
"""

import itertools
import json
import re
import subprocess
import unittest

from command import waitless

VALU = "implicit $mode, implicit $exec"


def registers(file: str, first: int, count: int) -> str:
    return "$" + "_".join(f"{file}{first + n}" for n in range(count))


def v(first: int, count: int = 1) -> str:
    return registers("vgpr", first, count)


def a(first: int, count: int = 1) -> str:
    return registers("agpr", first, count)


def s(first: int, count: int = 1) -> str:
    return registers("sgpr", first, count)


def mfma(name: str, result: str, factor: str, addend: str) -> str:
    form = "_vgprcd" if "vgpr" in result else ""
    return f"{result} = V_MFMA_{name}{form}_e64 {factor}, {factor}, {addend}, 0, 0, 0, {VALU}"


GCN = [
    f"{v(0)} = V_MOV_B32_e32 {s(4)}, implicit $exec",
    f"{v(40)} = V_MOV_B32_e32 {v(0)}, implicit $exec",
    f"{v(32)} = V_MOV_B32_e32 0, implicit $exec",
    f"{v(0)} = V_RCP_F32_e32 {v(0)}, {VALU}",
    f"{v(0)} = V_MOV_B32_dpp {v(0)}, {v(40)}, 1, 15, 15, 0, implicit $exec",
    f"{v(0)} = V_MOV_B32_sdwa 0, {v(40)}, 0, 5, 0, 6, implicit $exec",
    f"{v(0)} = V_CNDMASK_B32_e32 0, {v(0)}, implicit $vcc, implicit $exec",
    f"{v(0)} = V_DIV_FMAS_F32_e64 0, {v(0)}, 0, {v(0)}, 0, {v(0)}, 0, 0, implicit $vcc, {VALU}",
    f"{v(0, 2)} = V_FMA_F64_e64 0, {v(50, 2)}, 0, {v(50, 2)}, 0, {v(50, 2)}, 0, 0, {VALU}",
    f"{s(4)} = V_READFIRSTLANE_B32 {v(0)}, implicit $exec",
    f"{s(5)} = V_READLANE_B32 {v(40)}, {s(4)}",
    f"{v(0)} = V_WRITELANE_B32 0, {s(4)}, {v(0)}",
    f"V_CMP_EQ_U32_e32 0, {v(0)}, implicit-def $vcc, implicit $exec",
    f"V_CMPX_EQ_U32_e32 0, {v(0)}, implicit-def $vcc, implicit-def $exec, implicit $exec",
    f"{v(0)} = GLOBAL_LOAD_DWORD {v(0, 2)}, 0, 0, implicit $exec",
    f"GLOBAL_STORE_DWORDX4 {v(50, 2)}, {v(0, 4)}, 0, 0, implicit $exec",
    f"{v(32)} = GLOBAL_LOAD_DWORD_SADDR {s(4, 2)}, {v(40)}, 0, 0, implicit $exec",
    f"DS_WRITE_B32_gfx9 {v(40)}, {v(0)}, 0, 0, implicit $exec",
    f"{s(4)} = S_LOAD_DWORD_IMM {s(4, 2)}, 0, 0",
    "$m0 = S_MOV_B32 0",
    f"{s(8)} = S_MOVRELS_B32 {s(8)}, implicit $m0",
    "S_SENDMSG 1, implicit $exec, implicit $m0",
    f"S_SETREG_B32 {s(8)}, 1, implicit-def $mode, implicit $mode",
    f"{s(8)} = S_GETREG_B32 1, implicit $mode",
]
CDNA1 = [
    f"{a(0)} = V_ACCVGPR_WRITE_B32_e64 {v(0)}, implicit $exec",
    f"{a(32)} = V_ACCVGPR_WRITE_B32_e64 0, implicit $exec",
    f"{v(0)} = V_ACCVGPR_READ_B32_e64 {a(0)}, implicit $exec",
    *(mfma(name, a(0, size), factor, a(addend, size))
      for name, size in (("F32_4X4X1F32", 4), ("F32_16X16X1F32", 16), ("F32_32X32X1F32", 32))
      for factor, addend in ((v(0), 0), (a(0), 32))),
]
CDNA2 = [
    f"{v(0)} = V_DOT2C_F32_F16_e32 {v(40)}, {v(40)}, {v(0)}, {VALU}",
    f"{v(40)} = V_DOT2C_F32_F16_e32 {v(0)}, {v(0)}, {v(40)}, {VALU}",
    *(mfma(name, v(0, size), v(factor, width), v(addend, size))
      for name, size, width in (
          ("F32_4X4X1F32", 4, 1), ("F32_16X16X1F32", 16, 1), ("F32_32X32X1F32", 32, 1),
          ("F32_4X4X4F16", 4, 2), ("F32_16X16X16F16", 4, 2), ("F32_32X32X8F16", 16, 2),
          ("F32_32X32X4F16", 32, 2), ("F64_4X4X4F64", 2, 2), ("F64_16X16X4F64", 8, 2))
      for factor, addend in ((70, 0), (0, 32))),
]
CDNA4 = [
    f"{v(0)}, {v(40)} = V_PERMLANE16_SWAP_B32_e32 {v(0)}, {v(40)}, implicit $exec",
    mfma("F32_16X16X32_F16", v(0, 4), v(70, 4), v(0, 4)),
    mfma("F32_32X32X16_F16", v(0, 16), v(70, 4), v(32, 16)),
]
HALVES = [f"$vgpr{number}_{half}16" for number in (0, 1) for half in ("lo", "hi")]
TRANSCENDENTALS = [
    f"{v(0)} = V_RCP_F32_e32 {v(1)}, {VALU}",
    f"{v(0)} = V_RCP_F32_e64_dpp {v(0)}, 0, {v(1)}, 0, 0, 1, 15, 15, 0, {VALU}",
    f"{v(1)} = V_MOV_B32_e32 {v(0)}, implicit $exec",
    f"{v(0)} = V_WRITELANE_B32 0, 0, {v(0)}",
    *(f"{result} = V_{name}_F16_t16_e64 0, {source}, 0, 0, 0, {VALU}"
      for name in ("EXP", "FLOOR") for result in HALVES for source in HALVES),
]
CHIPS = {
    "gfx900": GCN,
    "gfx908": GCN + CDNA1,
    "gfx90a": GCN + CDNA2,
    "gfx942": GCN + CDNA2,
    "gfx950": GCN + CDNA2 + CDNA4,
    "gfx1100": TRANSCENDENTALS,
    "gfx1250": TRANSCENDENTALS,
}

# Errors in what LLVM 22 has padded; docs/llvm.md describes each.
LLVM_FAULTS = {"gfx942": {"mfma-mixed-c"}, "gfx950": {"mfma-mixed-c"}}


def padded_by_llvm(chip: str) -> list[str]:
    """One fragment for each pair: the first instruction, any padding, and the second."""
    pairs = itertools.product(CHIPS[chip], repeat=2)
    mir = "".join(f"---\nname: f{n}\nbody: |\n  bb.0:\n    {first}\n    {second}\n    S_ENDPGM 0\n"
                  for n, (first, second) in enumerate(pairs))
    command = ["llc-22", "-x", "mir", "-mtriple=amdgcn", f"-mcpu={chip}",
               "-mattr=+real-true16" if CHIPS[chip] is TRANSCENDENTALS else "-mattr=+xnack",
               "-start-before=post-RA-hazard-rec", "-o", "-"]
    assembly = subprocess.run(command, input=mir, stdout=subprocess.PIPE, text=True, check=True)
    return re.findall(r"^; %bb\.0:\n(.*?\ts_endpgm\n)", assembly.stdout, re.MULTILINE | re.DOTALL)


CURE = re.compile(r"\t(s_nop (?P<count>\d+)|v_nop|s_waitcnt_depctr .*)\n")


def one_short(fragment: str) -> str:
    def shorter(cure: re.Match[str]) -> str:
        count = int(cure["count"] or 0)
        return f"\ts_nop {count - 1}\n" if count else ""
    return CURE.sub(shorter, fragment, count=1)


def hazards(chip: str, fragments: list[str], *options: str) -> dict[int, str]:
    """The rule that each fragment breaks, if any."""
    text = "".join(f".type f{n},@function\nf{n}:\n{code}" for n, code in enumerate(fragments))
    target = chip if CHIPS[chip] is TRANSCENDENTALS else f"{chip}:xnack+"
    run = waitless("check", "--target", target, "--format", "json", "-j", 1, *options, "-",
                   input=text)
    report = json.loads(run.stdout)
    assert report["summary"]["functions"] == len(fragments), report["not_analysed"]
    return {int(f["function"][1:]): f["rule"] for f in report["findings"] if f["kind"] == "hazard"}


class AgreementWithLlvm(unittest.TestCase):
    def test_pairs_need_what_llvm_gives_them(self) -> None:
        for chip, instructions in CHIPS.items():
            with self.subTest(chip):
                fragments = padded_by_llvm(chip)
                self.assertEqual(len(fragments), len(instructions) ** 2)
                self.assertEqual(set(hazards(chip, fragments).values()),
                                 LLVM_FAULTS.get(chip, set()))
                weakened = [one_short(code) for code in fragments if CURE.search(code)]
                found = hazards(chip, weakened, "--strict")
                self.assertGreater(len(weakened), len(instructions))
                self.assertEqual([code for n, code in enumerate(weakened) if n not in found], [])


if __name__ == "__main__":
    unittest.main()

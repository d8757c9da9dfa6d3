"""Instructions that came after LLVM 22, described by their likeness to ones that it has."""

import re
from dataclasses import replace

from forms import Form

Forms = dict[str, list[Form]]

# gfx1170 is gfx1150 with gfx12's matrix and 8-bit float instructions (FeatureISAVersion11_7_Common
# in LLVM's GCNFeatures.td; pull requests 180185, 180191 and 180516).
STAND_INS = {"gfx1170": "gfx1150"}
GFX1170_DONOR = "gfx1200"
FROM_DONOR = re.compile(r"v_wmma_.*|v_swmmac_.*|v_(cvt|dot4)_.*(fp8|bf8).*")

# An instruction of gfx1251, one with the same syntax, and the registers of each operand (LLVM's
# gfx1251_asm_vop3p.s and gfx1251_asm_wmma_w32.s; pull requests 203141, 203382, 203410, 203418).
GFX1251_ROWS = [
    ("v_pk_add_f64", "v_pk_add_f32", (4, 4, 4)),
    ("v_pk_mul_f64", "v_pk_add_f32", (4, 4, 4)),
    ("v_pk_max_num_f64", "v_pk_add_f32", (4, 4, 4)),
    ("v_pk_min_num_f64", "v_pk_add_f32", (4, 4, 4)),
    ("v_pk_add_nc_u64", "v_pk_add_f32", (4, 4, 4)),
    ("v_pk_sub_nc_u64", "v_pk_add_f32", (4, 4, 4)),
    ("v_pk_fma_f64", "v_pk_fma_f32", (4, 4, 4, 4)),
    ("v_pk_lshl_add_u64", "v_pk_fma_f32", (4, 4, 2, 4)),
    ("v_wmma_f64_16x16x4_f64", "v_wmma_f32_16x16x4_f32", (16, 4, 4, 16)),
]


def widened(form: Form, mnemonic: str, widths: tuple[int, ...]) -> Form:
    slots = tuple(replace(slot, widths=frozenset([width]))
                  for slot, width in zip(form.slots, widths, strict=True))
    traits = form.traits | ({"IS_DOUBLE"} if "f64" in mnemonic else set())
    return replace(form, slots=slots, traits=traits)


def forms_of(name: str, own: Forms, donor: Forms) -> Forms:
    """From what LLVM 22 gives the chip or its stand-in, and GFX1170_DONOR at the same wave size."""
    if name == "gfx1170":
        return {mnemonic: forms
                for source, is_donor in ((own, False), (donor, True))
                for mnemonic, forms in source.items()
                if bool(FROM_DONOR.fullmatch(mnemonic)) == is_donor}
    if name == "gfx1251":
        return own | {mnemonic: [widened(form, mnemonic, widths) for form in own[model]]
                      for mnemonic, model, widths in GFX1251_ROWS}
    return own

"""How the cost of text that goes through llvm-mc grows with its size."""

from collections.abc import Callable, Iterator

from common import ANALYSED, Command, Context, Figure, at_most, side_by_side
from speed_bench import LINEAR

FEW, MANY = 3_000, 30_000
START = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n.if 1\n.endif\n'
BODY = "global_load_dword v1, v0, s[0:1]\nv_mov_b32 v2, v1\ns_endpgm\n"


def typed_kernels(count: int) -> str:
    return "".join(f".type k{index},@function\nk{index}:\n{BODY}" for index in range(count))


def untyped_kernels(count: int) -> str:
    return "".join(f"k{index}:\n{BODY}" for index in range(count))


def kernels_from_a_macro(count: int) -> str:
    return (f".macro kernel name\n\\name:\n{BODY}.endm\n"
            + "".join(f"kernel k{index}\n" for index in range(count)))


def kernels_with_descriptors(count: int) -> str:
    return typed_kernels(count) + ".rodata\n" + "".join(
        f".p2align 6\n.amdhsa_kernel k{index}\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n"
        ".amdhsa_accum_offset 8\n.end_amdhsa_kernel\n" for index in range(count))


def growth(context: Context, shape: Callable[[int], str], *options: str) -> Figure:
    commands: list[Command] = []
    for count in (FEW, MANY):
        file = context.scratch / f"{count}.s"
        file.write_text(START + shape(count))
        commands.append([context.waitless, *options, "-j", "1", file])
    short, long = side_by_side(commands[0], commands[1], ANALYSED, runs=3)
    name = f"{' '.join(options)}, {FEW:,} to {MANY:,} {shape.__name__.replace('_', ' ')}"
    return at_most(f"growth of time a kernel, {name} ({long:.2f} s)", long / short * FEW / MANY,
                   LINEAR)


def run(context: Context) -> Iterator[Figure]:
    for shape in (typed_kernels, untyped_kernels, kernels_from_a_macro, kernels_with_descriptors):
        yield growth(context, shape, "check")
    yield growth(context, typed_kernels, "fix")
    yield growth(context, kernels_from_a_macro, "fix", "--expand")

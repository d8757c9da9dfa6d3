"""The cost of `trace` for all blocks of a large kernel, beside that of `check`."""

from collections.abc import Iterator

import shapes
from common import ANALYSED, Context, Figure, at_most, cpu_seconds

SIZE = 100_000


def run(context: Context) -> Iterator[Figure]:
    file = context.scratch / "kernel.s"
    for shape in (shapes.straight, shapes.many_blocks, shapes.many_loops, shapes.tangled):
        file.write_text(shapes.kernel(shape, "gfx942", SIZE))
        check = cpu_seconds([context.waitless, "check", "-j", "1", file], ANALYSED)
        for output in ("text", "json"):
            trace = cpu_seconds([context.waitless, "trace", "--format", output, file])
            times = f"{trace * 1e3:.0f} ms / {check * 1e3:.0f} ms"
            yield at_most(f"trace / check, {shape.__name__}, {output} ({times})", trace / check, 3)

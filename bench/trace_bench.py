"""The cost of `trace` for all blocks of a large kernel, beside that of `check`."""

from collections.abc import Iterator

import shapes
from common import Context, Figure, at_most, side_by_side

SIZE = 100_000


def run(context: Context) -> Iterator[Figure]:
    file = context.scratch / "kernel.s"
    for shape in (shapes.straight, shapes.many_blocks, shapes.many_loops, shapes.tangled):
        file.write_text(shapes.kernel(shape, "gfx942", SIZE))
        for output in ("text", "json"):
            check, trace = side_by_side([context.waitless, "check", "-j", "1", file],
                                        [context.waitless, "trace", "--format", output, file],
                                        runs=15)
            times = f"{trace * 1e3:.0f} ms / {check * 1e3:.0f} ms"
            yield at_most(f"trace / check, {shape.__name__}, {output} ({times})", trace / check, 3)

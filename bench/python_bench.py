"""What the Python package adds to a call of the C library, on a small kernel."""

import importlib
import sys
import time
from collections.abc import Callable, Iterator

import corpus
from common import Context, Figure, at_most, measure, measured

ROUNDS = 300  # as in jit.c


def least_seconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def run(context: Context) -> Iterator[Figure]:
    sys.path.insert(0, str(context.build / "python"))
    waitless = importlib.import_module("waitless")
    faulty = (corpus.ROOT / "examples/tile_sum.s").read_text()
    clean = waitless.fix(faulty).text
    file = context.scratch / "clean.s"
    file.write_text(clean)
    in_c = float(measure([context.program("jit"), file]).stdout.split()[0])
    in_python = least_seconds(lambda: waitless.check(clean).ok)
    with_finding = least_seconds(lambda: waitless.check(faulty).findings[0].line)
    yield measured("check of examples/tile_sum.s, repaired, from C", in_c * 1e3, " ms")
    yield at_most("  what Python adds", (in_python - in_c) * 1e3, 0.2, " ms")
    yield at_most("  with its fault, and the finding read", (with_finding - in_c) * 1e3, 0.2, " ms")

"""diff."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ._check import refuse_unread
from ._library import JSON, TEXT, Context, c
from ._options import Code, apply_options, open_code
from ._timing import make_analysis, make_model
from .results import Diff

ASSUME_NO_ALIAS, ASSUME_NO_FENCES, FULL_TIMING = 1, 2, 16


def diff(old: Code, new: Code, *, assume_no_alias: bool = False, assume_no_fences: bool = False,
         full_timing: bool = False, waves: int | None = None, iterations: int | None = None,
         trips: Mapping[str, int] | None = None, route: str = "longest",
         model: str | os.PathLike[str] | None = None, memory: str | int | None = None,
         name: tuple[str, str] = ("old.s", "new.s"), **options: Any) -> Diff:
    """Proves that an edit computes the same, and says what it gains, as `waitless diff` does."""
    flags = (ASSUME_NO_ALIAS * bool(assume_no_alias) | ASSUME_NO_FENCES * bool(assume_no_fences)
             | FULL_TIMING * bool(full_timing))
    names = (name, name) if isinstance(name, str) else name
    with Context() as context:
        apply_options(context, options)
        inputs = [open_code(context, code, {**options, "name": called})
                  for code, called in zip((old, new), names)]
        timing = make_analysis(context, make_model(context, model, memory), waves=waves,
                               iterations=iterations, trips=trips, route=route)
        compared = context.make("diff", "diff_inputs", *inputs, timing, flags)
        result = Diff(c["diff_verdict"](compared), context.write("diff_write", compared, JSON),
                      context.write("diff_write", compared, TEXT))
        if result.status and not result.functions:
            refuse_unread(result.not_analysed)
        context.call("confirm_kernel_patterns")
        return result

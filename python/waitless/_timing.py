"""analyze and trace."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from ctypes import byref, c_size_t, c_uint64
from typing import Any

from ._library import JSON, SIZE_MAX, TEXT, Context, Error, Handle, TraceChange, c
from ._options import TEXT_ORDER, Code, apply_options, choice, number, open_code, several, string
from .results import Analysis, Traces

WAVES, ITERATIONS, SHORTEST_PATH, FIRST_LINE, LAST_LINE, VIEWS = range(6)
EXECUTED_IF_UNLABELLED = 2
NOT_ANALYSED = 3  # an exit status


def make_model(context: Context, file: str | os.PathLike[str] | None,
               memory: str | int | None) -> Handle | None:
    if file is None and memory is None:
        return None
    model = context.make("model", "model_new")
    if file is not None:
        context.call("model_load", model, string(file))
    if memory is not None:
        context.call("model_set_memory", model, string(str(memory)))
    return model


def make_analysis(context: Context, model: Any, *, waves: int | None, iterations: int | None,
                  trips: Mapping[str, int] | None, route: str) -> Any:
    """With the settings that `analyze` and `diff` share."""
    analysis = context.make("analysis", "analysis_new", model)
    context.call("analysis_set", analysis, SHORTEST_PATH,
                 choice("route", route, ("longest", "shortest")))
    for option, name, value in [(WAVES, "waves", waves), (ITERATIONS, "iterations", iterations)]:
        if value is not None:
            context.call("analysis_set", analysis, option, number(name, value, 1))
    for label, count in (trips or {}).items():
        context.call("analysis_set_trips", analysis, string(label), number("trips", count))
    return analysis


def analyze(code: Code, *, waves: int | None = None, iterations: int | None = None,
            trips: Mapping[str, int] | None = None, route: str = "longest",
            order: str | None = None, loop: str | None = None,
            lines: tuple[int, int] | None = None, region: str | None = None,
            measured: str | os.PathLike[str] | None = None, view: str | Sequence[str] = (),
            model: str | os.PathLike[str] | None = None, memory: str | int | None = None,
            **options: Any) -> Analysis:
    """Predicts clocks and says where they go, as `waitless analyze` does."""
    views = {choice("view", name, ("summary", "listing", "timeline")) for name in several(view)}
    if region is not None and lines is not None:
        raise Error("give region or lines, not both")
    numbers = {VIEWS: sum(views)}
    first, last = lines or (None, None)
    for option, name, value in [(FIRST_LINE, "lines", first), (LAST_LINE, "lines", last)]:
        if value is not None:
            numbers[option] = number(name, value, 1)
    with Context() as context:
        apply_options(context, options)
        context.call("set_option", TEXT_ORDER, EXECUTED_IF_UNLABELLED if order is None
                     else choice("order", order, ("layout", "executed")))
        analysis = make_analysis(context, make_model(context, model, memory), waves=waves,
                                 iterations=iterations, trips=trips, route=route)
        for option, value in numbers.items():
            if value:
                context.call("analysis_set", analysis, option, value)
        for function, text in [("select_loop", loop), ("select_region", region),
                               ("load_measured", measured)]:
            if text is not None:
                context.call(f"analysis_{function}", analysis, string(text))
        for module in context.modules(open_code(context, code, options)):
            context.call("analyze", module, SIZE_MAX, analysis)
        context.call("confirm_kernel_patterns")
        context.call("analysis_confirm", analysis)
        return Analysis(c["analysis_verdict"](analysis),
                        context.write("analysis_write", analysis, JSON),
                        context.write("analysis_write", analysis, TEXT))


class _Query:
    """What to ask of each function's traces."""

    def __init__(self, labels: Sequence[Any], instructions: Sequence[Any], details: bool) -> None:
        self.labels = [[string(label) for label in several(given)] for given in labels]
        self.instructions = [string("\n".join(several(given))) or None for given in instructions]
        self.details = details

    def ask(self, context: Context, traces: Handle) -> bool:
        """False if the function lacks one of the blocks."""
        found = [[c["find_block"](traces, label) for label in labels] for labels in self.labels]
        if any(SIZE_MAX in blocks for blocks in found):
            return False
        shown, path, *changed = ((c_size_t * len(blocks))(*blocks) for blocks in found)
        if path:
            context.call("traces_follow", traces, path, len(path))
        if shown:  # which fails for a block that is on no trace
            context.call("measure_block", traces, shown[0], byref(Handle()))
        asks_what_if = any(changed) or any(self.instructions)
        if asks_what_if:
            added, removed = (TraceChange(blocks, len(blocks), text)
                              for blocks, text in zip(changed, self.instructions))
            context.call("what_if", traces, [*shown, *path, 0][0], byref(added), byref(removed),
                         byref(c_uint64()), None)
        c["traces_show"](traces, [*shown, SIZE_MAX][0],
                         self.details or (bool(shown) and not asks_what_if))
        return True


def trace(code: Code, *, strategy: str = "fewest", waves: int = 1, block: str | None = None,
          path: Sequence[str] = (), details: bool = False, add: str | Sequence[str] = (),
          remove: str | Sequence[str] = (), add_block: str | Sequence[str] = (),
          remove_block: str | Sequence[str] = (), model: str | os.PathLike[str] | None = None,
          memory: str | int | None = None, **options: Any) -> Traces:
    """Gives lower bounds on the time through each block, as `waitless trace` does."""
    settings = choice("strategy", strategy, ("fewest", "local")), number("waves", waves, 1)
    query = _Query([block or (), path, add_block, remove_block], [add, remove], details)
    with Context() as context:
        apply_options(context, options)
        machine = make_model(context, model, memory)
        kept: list[Handle] = []
        status = 0
        for module in context.modules(open_code(context, code, options)):
            for function in range(c["function_count"](module)):
                traces = context.make("traces", "trace", module, function, machine, *settings)
                is_gap = c["traces_gap"](traces) is not None
                status = NOT_ANALYSED if is_gap else status
                if is_gap or query.ask(context, traces):
                    kept.append(traces)
        context.call("confirm_kernel_patterns")
        if not kept:
            raise Error("no function has all the blocks that were named")
        array = (Handle * len(kept))(*kept)
        return Traces(status, context.write("traces_write", array, len(kept), JSON),
                      context.write("traces_write", array, len(kept), TEXT))

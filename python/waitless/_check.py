"""check, assert_clean and fix."""

from __future__ import annotations

import os
from typing import Any

from ._library import JSON, SIZE_MAX, TEXT, Context, Error, Handle, c
from ._options import NO_RACES, SHOW_STATE, Code, apply_options, choice, open_code, string
from .results import Fix, Gap, Report

TIGHTEN, ASSUME_NO_FENCES, EXPAND = 1, 2, 4


def refuse_unread(gaps: list[Gap]) -> None:
    """For a call that analysed nothing: a file that did not open is an error, and not a result."""
    for gap in gaps:
        if gap.function is None:
            raise Error(gap.reason)


def _read_report(context: Context, report: Handle, shown_as: int = TEXT) -> Report:
    return Report(c["report_verdict"](report), context.write("report_write", report, JSON),
                  context.write("report_write", report, shown_as))


def check(code: Code, *, baseline: str | os.PathLike[str] | None = None, show_state: bool = False,
          no_races: bool = False,
          all: bool = False, sort: str = "exposure", format: str = "text",
          **options: Any) -> Report:
    """Finds missing waits, hazards and races, as `waitless check` does."""
    with Context() as context:
        apply_options(context, options)
        if no_races:
            context.call("set_option", NO_RACES, 1)
        if show_state:
            context.call("set_option", SHOW_STATE, 1)
        opened = open_code(context, code, options)
        handle = context.make("report", "report_new")
        context.call("check_input", opened, handle)
        context.call("report_apply_baseline", handle, string(baseline) if baseline else None)
        c["report_show_all"](handle, all)
        c["report_keep_input_order"](handle, choice("sort", sort, ("exposure", "position")))
        report = _read_report(context, handle, choice("format", format, ("text", "json", "sarif")))
        if report.status > 1 and not report.summary.functions:
            refuse_unread(report.not_analysed)
        context.call("confirm_kernel_patterns")
        return report


def assert_clean(code: Code, *, allow_warnings: bool = True, **options: Any) -> Report:
    """Raises AssertionError, with the report, if the code has an error or was not all analysed."""
    __tracebackhide__ = True  # pytest then points at the caller
    report = check(code, **options)
    if not report.ok or (report.summary.warnings and not allow_warnings):
        raise AssertionError(f"the kernel is not clean:\n\n{report}")
    return report


def fix(code: Code, *, tighten: bool = False, assume_no_fences: bool = False, expand: bool = False,
        **options: Any) -> Fix:
    """Adds the missing waits and hazard cures, as `waitless fix` does. No file is written."""
    flags = (TIGHTEN * bool(tighten) | ASSUME_NO_FENCES * bool(assume_no_fences)
             | EXPAND * bool(expand))
    with Context() as context:
        apply_options(context, options)
        fixed = context.make("fix", "fix_input", open_code(context, code, options), flags)
        context.call("confirm_kernel_patterns")
        totals = c["fix_count"](fixed).contents
        return Fix(data=context.write("fix_write_text", fixed), is_object=c["fix_is_object"](fixed),
                   patch=context.write("fix_write_diff", fixed).decode(errors="surrogateescape"),
                   summary=context.write("fix_write_summary", fixed, SIZE_MAX).decode(),
                   added=totals.added, changed=totals.changed, removed=totals.removed,
                   refused=totals.refused, report=_read_report(context, c["fix_report"](fixed)))

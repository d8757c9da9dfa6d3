"""Checks, repairs and times the waits and hazards of AMD GPU machine code.

    report = waitless.check(text, target="gfx942")
    fixed = waitless.fix(text, target="gfx942").text

Code is a str of assembly, the bytes of any file that the command reads, or a pathlib.Path. Options
are named as the command's flags are, with `_` for `-`. Bad input raises waitless.Error.
"""

from ._check import assert_clean, check, fix
from ._diff import diff
from ._library import Error, version
from ._options import Code
from ._timing import analyze, trace
from .results import Analysis, Diff, Finding, Fix, Report, Traces

__version__ = version()
__all__ = ["Analysis", "Code", "Diff", "Error", "Finding", "Fix", "Report", "Traces", "analyze",
           "assert_clean", "check", "diff", "fix", "trace"]

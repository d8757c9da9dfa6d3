"""Turns Python values into the options and the input that every call takes."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Union

from ._library import Context, Error, Handle, c

Code = Union[str, bytes, bytearray, memoryview, "os.PathLike[str]"]

# waitless_option
(WAVE_SIZE, TRACKING, ALL_PATHS, STRICT, FLAT, SHOW_STATE, COLOUR, TEXT_ORDER, _, JOBS,
 NO_RACES) = range(11)


def string(value: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise Error(f"{value!r} holds a NUL character")
    return encoded


def number(name: str, value: int, least: int = 0) -> int:
    """ctypes would silently wrap one that does not fit."""
    if not least <= operator.index(value) < 1 << 31:
        raise Error(f"{name} cannot be {value}")
    return operator.index(value)


def choice(name: str, value: str, choices: Sequence[str]) -> int:
    if value not in choices:
        raise Error(f"{name} cannot be {value!r}; choose from {', '.join(choices)}")
    return choices.index(value)


def several(value: Any) -> Iterable[Any]:
    """For a flag that may be repeated: one value, a list, or a dict for NAME=VALUE."""
    if isinstance(value, (str, os.PathLike)):
        return [value]
    if isinstance(value, Mapping):
        return [f"{name}={int(item) if isinstance(item, bool) else item}"
                for name, item in value.items()]
    return list(value)


def _strings(function: str) -> Callable[[Context, Any], None]:
    def apply(context: Context, value: Any) -> None:
        for item in several(value):
            context.call(function, string(item))
    return apply


def _switch(option: int, on: int = 1) -> Callable[[Context, Any], None]:
    def apply(context: Context, value: Any) -> None:
        if value:
            context.call("set_option", option, on)
    return apply


def _one_of(name: str, option: int, *choices: str) -> Callable[[Context, Any], None]:
    return lambda context, value: context.call("set_option", option, choice(name, value, choices))


def _set_workgroup_size(context: Context, value: Any) -> None:
    if isinstance(value, str):
        value = [int(part) if part.strip().isdigit() else 0 for part in value.split(",")]
    size = list(value) if isinstance(value, Iterable) else [value]
    if not 1 <= len(size) <= 3:
        raise Error("workgroup_size takes one to three numbers")
    size += [1] * (3 - len(size))
    context.call("set_workgroup_size", *(number("workgroup_size", part) for part in size))


_OPTIONS: dict[str, Callable[[Context, Any], None]] = {
    "target": lambda context, value: context.call("set_target", string(value)),
    "as_target": lambda context, value: context.call("set_as_target", string(value)),
    "wave32": _switch(WAVE_SIZE, 32),
    "wave64": _switch(WAVE_SIZE, 64),
    "kernel": _strings("add_kernel_pattern"),
    "include": _strings("add_include_directory"),
    "defsym": _strings("define_symbol"),
    "workgroup_size": _set_workgroup_size,
    "lds_bytes": lambda context, value: context.call("set_lds_bytes", number("lds_bytes", value)),
    "arg": _strings("set_argument"),
    "rule": _strings("set_rule"),
    "jobs": lambda context, value: context.call("set_option", JOBS, number("jobs", value, 1)),
    "color": _one_of("color", COLOUR, "never", "always"),
    "strict": _switch(STRICT),
    "all_paths": _switch(ALL_PATHS),
    "tracking": _one_of("tracking", TRACKING, "events", "brackets"),
    "flat": _one_of("flat", FLAT, "auto", "generic", "global"),
}
_INPUT_OPTIONS = ("name", "no_settings")


def apply_options(context: Context, options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if name not in _OPTIONS and name not in _INPUT_OPTIONS:
            raise TypeError(f"unknown option {name!r}; besides its own, each call takes "
                            + ", ".join([*_OPTIONS, *_INPUT_OPTIONS]))
        if name in _OPTIONS and value is not None:
            _OPTIONS[name](context, value)


def open_code(context: Context, code: Code, options: Mapping[str, Any]) -> Handle:
    is_path = isinstance(code, os.PathLike)
    c["use_settings"](context.handle, is_path and not options.get("no_settings"))
    if isinstance(code, os.PathLike):
        path = string(code)
        return context.make("input", "open_file", b"./-" if path == b"-" else path)
    if not isinstance(code, (str, bytes, bytearray, memoryview)):
        raise TypeError(f"code is a str, bytes or a Path, not {type(code).__name__}")
    if isinstance(code, str) and "\n" not in code and os.path.isfile(code):
        raise Error(f"a str is taken as assembly; to read that file, pass pathlib.Path({code!r})")
    data = code.encode(errors="surrogateescape") if isinstance(code, str) else bytes(code)
    return context.open_memory(string(options.get("name") or "kernel.s"), data)

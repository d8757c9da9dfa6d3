"""The C library, through ctypes, which lets go of the interpreter's lock during each call."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_uint, c_uint32, c_uint64
from typing import Any

Handle = ctypes.c_void_p

TEXT, JSON = 0, 1  # waitless_format
NO_MEMORY = 1  # waitless_status
SIZE_MAX = c_size_t(-1).value


class Error(Exception):
    """The input or an option is wrong. The message says what, as the command would."""

    __module__ = "waitless"  # as a traceback names it


class Buffer(ctypes.Structure):
    _fields_ = [("data", Handle), ("size", c_size_t), ("capacity", c_size_t)]


class FixTotals(ctypes.Structure):
    _fields_ = [(name, c_uint64) for name in ("added", "changed", "removed", "refused")]


class TraceChange(ctypes.Structure):
    _fields_ = [("blocks", POINTER(c_size_t)), ("block_count", c_size_t),
                ("instructions", c_char_p)]


# For each function of include/waitless, less its prefix: the result, then the parameters.
_PROTOTYPES: dict[str, list[Any]] = {
    "version": [c_char_p],
    "context_new": [Handle],
    "error": [c_char_p, Handle],
    "use_settings": [None, Handle, c_bool],
    "module_count": [c_size_t, Handle],
    "function_count": [c_size_t, Handle],
    "report_verdict": [c_int, Handle],
    "report_show_all": [None, Handle, c_bool],
    "report_keep_input_order": [None, Handle, c_bool],
    "fix_report": [Handle, Handle],
    "fix_is_object": [c_bool, Handle],
    "fix_count": [POINTER(FixTotals), Handle],
    "analysis_verdict": [c_int, Handle],
    "diff_verdict": [c_int, Handle],
    "traces_gap": [c_char_p, Handle],
    "find_block": [c_size_t, Handle, c_char_p],
    "traces_show": [None, Handle, c_size_t, c_bool],
    "buffer_clear": [None, Handle],
    **{f"{kind}_free": [None, Handle] for kind in
       ("context", "input", "module", "report", "fix", "model", "analysis", "traces", "diff")},
}

# These return a status. Their first parameter is the context, and the rest are listed.
_FALLIBLE: dict[str, list[Any]] = {
    "set_option": [c_int, c_int],
    "set_target": [c_char_p],
    "set_as_target": [c_char_p],
    "set_rule": [c_char_p],
    "set_argument": [c_char_p],
    "set_workgroup_size": [c_uint32, c_uint32, c_uint32],
    "set_lds_bytes": [c_uint32],
    "add_include_directory": [c_char_p],
    "add_kernel_pattern": [c_char_p],
    "define_symbol": [c_char_p],
    "confirm_kernel_patterns": [],
    "open_file": [c_char_p, Handle],
    "open_memory": [c_char_p, c_char_p, c_size_t, Handle],
    "open_module": [Handle, c_size_t, Handle],
    "report_new": [Handle],
    "check_input": [Handle, Handle],
    "report_apply_baseline": [Handle, c_char_p],
    "report_write": [Handle, c_int, Handle, Handle],
    "fix_input": [Handle, c_uint, Handle],
    "fix_write_text": [Handle, Handle, Handle],
    "fix_write_diff": [Handle, Handle, Handle],
    "fix_write_summary": [Handle, c_size_t, Handle, Handle],
    "diff_inputs": [Handle, Handle, Handle, c_uint, Handle],
    "diff_write": [Handle, c_int, Handle, Handle],
    "model_new": [Handle],
    "model_load": [Handle, c_char_p],
    "model_set_memory": [Handle, c_char_p],
    "analysis_new": [Handle, Handle],
    "analysis_set": [Handle, c_int, c_uint64],
    "analysis_set_trips": [Handle, c_char_p, c_uint64],
    "analysis_select_loop": [Handle, c_char_p],
    "analysis_select_region": [Handle, c_char_p],
    "analysis_load_measured": [Handle, c_char_p],
    "analyze": [Handle, c_size_t, Handle],
    "analysis_confirm": [Handle],
    "analysis_write": [Handle, c_int, Handle, Handle],
    "trace": [Handle, c_size_t, Handle, c_int, c_uint, Handle],
    "traces_follow": [Handle, Handle, c_size_t],
    "measure_block": [Handle, c_size_t, Handle],
    "what_if": [Handle, c_size_t, Handle, Handle, Handle, Handle],
    "traces_write": [Handle, c_size_t, c_int, Handle, Handle],
}

_shared = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libwaitless.so"))
_SINK = ctypes.cast(_shared.waitless_buffer_sink, Handle)


def _declare(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((f"waitless_{name}", _shared))


c = {name: _declare(name, *types) for name, types in _PROTOTYPES.items()}
c.update({name: _declare(name, c_int, Handle, *types) for name, types in _FALLIBLE.items()})


def version() -> str:
    return str(c["version"]().decode())


class Context:
    """One call's context, and the objects made with it. No other thread ever sees it."""

    def __init__(self) -> None:
        self.handle = c["context_new"]()
        if not self.handle:
            raise MemoryError
        self._owned: list[tuple[str, Any]] = [("context", self.handle)]
        self._borrowed: list[bytes] = []  # the library points into these

    def __enter__(self) -> Context:
        return self

    def __exit__(self, *exception: object) -> None:
        while self._owned:
            kind, handle = self._owned.pop()
            c[f"{kind}_free"](handle)

    def call(self, name: str, *arguments: Any) -> None:
        status = c[name](self.handle, *arguments)
        if status == NO_MEMORY:
            raise MemoryError
        if status:
            raise Error(c["error"](self.handle).decode(errors="replace"))

    def make(self, kind: str, name: str, *arguments: Any) -> Handle:
        """Calls a function whose last parameter receives a new object."""
        made = Handle()
        self._owned.append((kind, made))
        self.call(name, *arguments, byref(made))
        return made

    def write(self, name: str, *arguments: Any) -> bytes:
        """Calls a function whose last parameters are a sink."""
        buffer = Buffer()
        try:
            self.call(name, *arguments, _SINK, byref(buffer))
            return ctypes.string_at(buffer.data, buffer.size)
        finally:
            c["buffer_clear"](byref(buffer))

    def open_memory(self, name: bytes, data: bytes) -> Handle:
        self._borrowed.append(data)
        return self.make("input", "open_memory", name, data, len(data))

    def modules(self, opened: Handle) -> Iterator[Handle]:
        """One at a time, since a library may hold hundreds."""
        for index in range(c["module_count"](opened)):
            module = self.make("module", "open_module", opened, index)
            yield module
            c["module_free"](module)
            module.value = None

"""Results are the command's JSON, seen through classes that name and type its fields."""

from __future__ import annotations

import json
import typing
from typing import Any

_NONE = type(None)
_FIELD_TYPES: dict[type, dict[str, Any]] = {}


def field_types(record: type) -> dict[str, Any]:
    if record not in _FIELD_TYPES:
        _FIELD_TYPES[record] = typing.get_type_hints(record)
    return _FIELD_TYPES[record]


def _convert(value: Any, hint: Any) -> Any:
    """`hint` is a record's class, or a plain type, or a list, dict or Optional of either."""
    if not isinstance(value, (list, dict)):
        return value
    inner = [part for part in typing.get_args(hint) if part is not _NONE]
    if isinstance(value, list):
        return [_convert(item, inner[-1]) for item in value]
    if typing.get_origin(hint) is dict:
        return {key: _convert(item, inner[-1]) for key, item in value.items()}
    return _convert(value, inner[-1]) if inner else hint(value)


class Record:
    """A JSON object. A field is converted when it is first read, and is None if it is absent."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def to_dict(self) -> dict[str, Any]:
        """As `--format json` gives it."""
        return self._fields

    def _read(self, name: str) -> Any:
        hint = field_types(type(self)).get(name)
        if hint is None:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        value = self.__dict__[name] = _convert(self.to_dict().get(name), hint)
        return value

    if not typing.TYPE_CHECKING:  # so that a mistyped field is an error for a type checker too
        __getattr__ = _read

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *field_types(type(self))})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.to_dict() == typing.cast(Record, other).to_dict()

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self.to_dict().items()
                 if value is not None and not isinstance(value, (list, dict)))
        return f"{type(self).__name__}({', '.join(shown)})"


class Result(Record):
    """What one command gives. It prints as the command does, and holds no C memory."""

    def __init__(self, status: int, as_json: bytes, as_text: bytes) -> None:
        self.status = status
        self._json, self._text = as_json, as_text

    @property
    def ok(self) -> bool:
        """Whether the command would exit with 0."""
        return self.status == 0

    def to_dict(self) -> dict[str, Any]:
        if "_fields" not in self.__dict__:
            self._fields = json.loads(self._json)
        return self._fields

    def __bool__(self) -> bool:
        """So that `assert waitless.check(text)` cannot pass on faulty code."""
        return self.ok

    def __str__(self) -> str:
        return self._text.decode(errors="replace")

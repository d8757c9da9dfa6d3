"""The sections and symbols of an ELF file, read with no code of the product's."""

import struct
from collections.abc import Iterator

SYMBOL_TABLES = (2, 11)
NO_BITS = 8
SECTION_OR_FILE = (3, 4)


def _headers(data: bytes) -> list[tuple[int, ...]]:
    (start,) = struct.unpack_from("<Q", data, 40)
    (count,) = struct.unpack_from("<H", data, 60)
    return [struct.unpack_from("<IIQQQQII", data, start + 64 * i) for i in range(count)]


def _string(data: bytes, table: tuple[int, ...], offset: int) -> str:
    start = table[4] + offset
    return data[start:data.index(b"\0", start)].decode()


def sections(data: bytes) -> dict[str, bytes]:
    headers = _headers(data)
    names = headers[struct.unpack_from("<H", data, 62)[0]]
    return {_string(data, names, name): b"" if kind == NO_BITS else data[start:start + size]
            for name, kind, _, _, start, size, _, _ in headers}


def _symbols(data: bytes) -> Iterator[tuple[str, int, int, int, int]]:
    headers = _headers(data)
    for _, kind, _, _, start, size, strings, _ in headers:
        for at in range(start, start + size, 24) if kind in SYMBOL_TABLES else ():
            name, info, visibility, section, value, extent = struct.unpack_from("<IBBHQQ", data, at)
            if name and info & 15 not in SECTION_OR_FILE:
                offset = value - (headers[section][3] if section < len(headers) else 0)
                yield _string(data, headers[strings], name), info, visibility, offset, extent


def symbols(data: bytes) -> list[tuple[str, int, int, int, int]]:
    """Of both tables: the name, type and binding, visibility, offset in its section, and size."""
    return sorted(_symbols(data))

"""Walks protobuf without decoding it. Decoded, a message of two bytes can take 180."""

from collections.abc import Container, Iterator
from typing import Any

DAMAGED = "The protobuf is cut off or damaged"
_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4, 3: 0, 4: 0}
"""By wire type. The last two begin and end a group."""
_MAX_VARINT_BYTES = 10


def message_fields(body: bytes, descriptor: Any, opened: Container[str] | None = None) -> Iterator[str]:
    """The field name of each message in it, at any depth. It looks inside the `opened` fields, or all."""
    unread, known = [(descriptor, 0, len(body))], dict[Any, dict[int, Any]]()
    while unread:
        kind, start, end = unread.pop()
        if kind not in known:
            known[kind] = {field.number: field for field in kind.fields if field.message_type}
        fields = known[kind]
        for number, first, last in _delimited(body, start, end):
            if field := fields.get(number):
                yield field.name
                if first < last and (opened is None or field.name in opened):
                    unread.append((field.message_type, first, last))


def pieces(body: bytes, size: int) -> Iterator[bytes]:
    """The message cut between its own fields, each time that it has reached that size."""
    start = 0
    for _, _, end in _delimited(body, 0, len(body)):
        if end - start >= size:
            yield body[start:end]
            start = end
    yield body[start:]


def _delimited(body: bytes, position: int, end: int) -> Iterator[tuple[int, int, int]]:
    """The number, start and end of each field that has a length."""
    while position < end:
        tag, position = _varint(body, position)
        if tag & 7 == _DELIMITED:
            length, start = _varint(body, position)
            if (position := start + length) <= end:
                yield tag >> 3, start, position
        elif tag & 7 == _VARINT:
            _, position = _varint(body, position)
        elif tag & 7 in _FIXED_BYTES:
            position += _FIXED_BYTES[tag & 7]
        else:
            raise ValueError(DAMAGED)
    if position > end:
        raise ValueError(DAMAGED)


def _varint(body: bytes, position: int) -> tuple[int, int]:
    if position < len(body) and body[position] < 128:
        return body[position], position + 1
    value = 0
    for place, byte in enumerate(body[position : position + _MAX_VARINT_BYTES]):
        value |= (byte & 127) << 7 * place
        if byte < 128:
            return value, position + place + 1
    raise ValueError(DAMAGED)

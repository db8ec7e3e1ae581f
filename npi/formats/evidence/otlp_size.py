"""Counting an OTLP request's records without decoding it: a decoded record can take 70 times its size."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

_Level = Mapping[int, str]
"""The fields that lead towards the records: their numbers, and their JSON names in lower case."""

_KINDS_OF_METRIC = {5: "gauge", 7: "sum", 9: "histogram", 10: "exponentialhistogram", 11: "summary"}
_LEVELS: dict[str, Sequence[_Level]] = {
    "logs": ({1: "resourcelogs"}, {2: "scopelogs"}, {2: "logrecords"}),
    "metrics": (
        {1: "resourcemetrics"},
        {2: "scopemetrics"},
        {2: "metrics"},
        _KINDS_OF_METRIC,
        {1: "datapoints"},
    ),
}
_VARINT, _LENGTH_FIRST = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def holds_over(most: int, request: object, signal: str) -> bool:
    """`request` is protobuf in a `memoryview`, or parsed JSON."""
    return any(islice(_ends(request, _LEVELS[signal]), most, None))


def _ends(message: object, levels: Sequence[_Level]) -> Iterator[bool]:
    """One for each record, and for each group of records that is empty."""
    empty = True
    for part in _parts(message, levels[0]) if levels else ():
        empty = False
        yield from _ends(part, levels[1:])
    if empty:
        yield True


def _parts(message: object, level: _Level) -> Iterator[object]:
    if isinstance(message, memoryview):
        yield from (part for number, part in _fields(message) if number in level)
    elif isinstance(message, dict):
        for name, part in message.items():
            if name.replace("_", "").lower() in level.values():
                yield from part if isinstance(part, list) else [part]


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """Those that can hold a message. Damage is left for the decoder to report."""
    place = 0
    while place < len(message):
        tag, place = _varint(message, place)
        number, kind = divmod(tag, 8)
        if kind == _LENGTH_FIRST:
            length, place = _varint(message, place)
            yield number, message[place : place + length]
            place += length
        elif kind == _VARINT:
            place = _varint(message, place)[1]
        else:
            place += _FIXED_BYTES.get(kind, 0)


def _varint(data: memoryview, start: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    value = 0
    for index, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    return value, len(data)

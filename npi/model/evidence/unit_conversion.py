"""Units of measurement that convert into each other. Any other unit matches only itself."""

from functools import lru_cache

_DECIMAL = {"": 1.0, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}
_BINARY = {"Ki": 2.0**10, "Mi": 2.0**20, "Gi": 2.0**30, "Ti": 2.0**40}
_PER_SECOND = ("/s", "/sec", "ps")


def _family(base: str, prefixes: dict[str, float], **spellings: float) -> dict[str, tuple[str, float]]:
    return {
        prefix + spelling: (base, scale * size)
        for prefix, scale in prefixes.items()
        for spelling, size in spellings.items()
    }


_DATA = _family("bytes", _DECIMAL | _BINARY, B=1, By=1, b=1 / 8, bit=1 / 8)
_UNITS = {
    **_DATA,
    **{name + per: ("bytes/s", size) for name, (_, size) in _DATA.items() for per in _PER_SECOND},
    **_family("time", {"": 1, "m": 1e-3, "u": 1e-6, "µ": 1e-6, "\u03bc": 1e-6, "n": 1e-9}, s=1, sec=1),
    **_family("time", {"": 1}, seconds=1, min=60, minutes=60, h=3600, hours=3600, d=86400, days=86400),
    **_family("power", _DECIMAL | {"m": 1e-3}, W=1),
    **_family("energy", _DECIMAL | {"m": 1e-3}, J=1, Wh=3600),
    **_family("frequency", _DECIMAL, Hz=1),
    **_family("flops", _DECIMAL, **{"FLOP/s": 1, "FLOPS": 1, "FLOPs": 1}),
    **_family("temperature", {"": 1, "°": 1, "deg": 1}, C=1),
    **_family("temperature", {"": 1}, Cel=1, Celsius=1),
    **_family("share", {"": 1}, **{"%": 1, "percent": 1}),
}


@lru_cache(maxsize=1024)
def factor(given: str | None, wanted: str | None) -> float | None:
    """What turns a value in `given` into `wanted`, or None if nothing does. No unit fits every unit."""
    if not given or not wanted or given == wanted:
        return 1.0
    (kind, size), (wanted_kind, wanted_size) = (_UNITS.get(unit, (unit, 1.0)) for unit in (given, wanted))
    return size / wanted_size if kind == wanted_kind else None

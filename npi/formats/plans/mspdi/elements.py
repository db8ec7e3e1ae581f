"""Writing XML elements."""

from datetime import datetime
from xml.sax.saxutils import escape

from npi.formats.plan_export import storable


def element(tag: str, *children: str, **values: object) -> str:
    """Its values in their order, which MS Project insists on, and then its children. None is left out."""
    inner = "".join(f"<{key}>{_text(value)}</{key}>" for key, value in values.items() if value is not None)
    return f"<{tag}>{inner}{''.join(children)}</{tag}>\n"


def span(minutes: int) -> str:
    return f"PT{minutes // 60}H{minutes % 60}M0S"


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return str(int(value)) if isinstance(value, bool) else escape(storable(str(value)))

"""The colours of a pack. Inks are dark and fills are pale, so that both survive a greyscale printer."""

from typing import NamedTuple

from npi.reports.pack.document import Tone

INK, MUTED, RULE, WASH, PAPER = "#1b2430", "#566170", "#c9cfd8", "#f1f3f6", "#ffffff"
ACCENT = "#1f4e8c"


class Shade(NamedTuple):
    ink: str
    fill: str


TONES: dict[Tone, Shade] = {
    "good": Shade("#17663a", "#e8f5ec"),
    "warning": Shade("#7d4e00", "#fdeec8"),
    "bad": Shade("#a11d17", "#f8d5d2"),
    "neutral": Shade("#3f4956", WASH),
}

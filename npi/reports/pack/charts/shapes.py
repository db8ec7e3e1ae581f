"""The plain shapes that a chart is laid out into. Lengths are points, from the top left corner."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from npi.reports.pack.palette import INK

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
Stroke = Literal["solid", "dashed", "dotted"]


class Canvas(NamedTuple):
    width: float
    height: float
    """A chart of rows takes only what it needs, and goes on in another drawing if it needs more."""
    font_size: float


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float
    fill: str
    outline: str | None = None
    form: Literal["rectangle", "oval", "diamond"] = "rectangle"


@dataclass(frozen=True)
class Line:
    points: tuple[Point, ...]
    colour: str
    weight: float = 0.5
    stroke: Stroke = "solid"


@dataclass(frozen=True)
class Area:
    points: tuple[Point, ...]
    fill: str


@dataclass(frozen=True)
class Label:
    """One line of text, centred on `y`."""

    x: float
    y: float
    text: str
    anchor: Anchor = "start"
    colour: str = INK
    bold: bool = False


Shape = Box | Line | Area | Label


class Drawing(NamedTuple):
    canvas: Canvas
    shapes: list[Shape]


def spot(at: Point, size: float, fill: str, form: Literal["oval", "diamond"] = "oval") -> Box:
    return Box(at[0] - size / 2, at[1] - size / 2, size, size, fill, form=form)

"""One layout of each chart, which the SVG and the slides both draw."""

from npi.reports.pack.charts.rows import bar_drawings, gantt_drawings, timeline_drawing
from npi.reports.pack.charts.shapes import Canvas, Drawing, Label
from npi.reports.pack.charts.trends import bug_drawing, fever_drawing, forecast_drawing
from npi.reports.pack.document import Bars, BugChart, Chart, FeverChart, ForecastChart, Gantt, Timeline
from npi.reports.pack.palette import MUTED
from npi.reports.pack.text_metrics import map_text, one_line


def drawings(chart: Chart, canvas: Canvas) -> list[Drawing]:
    """At least one drawing, and more if the chart's rows overflow the canvas."""
    match map_text(chart, one_line):
        case Gantt() as gantt if gantt.spans:
            return list(gantt_drawings(gantt, canvas))
        case Bars() as bars if bars.bars:
            return list(bar_drawings(bars, canvas))
        case FeverChart() as fever if fever.points:
            return [fever_drawing(fever, canvas)]
        case ForecastChart() as forecast if forecast.points:
            return [forecast_drawing(forecast, canvas)]
        case BugChart() as bugs if bugs.points:
            return [bug_drawing(bugs, canvas)]
        case Timeline() as timeline if timeline.stages:
            return [timeline_drawing(timeline, canvas)]
    em = canvas.font_size
    return [Drawing(canvas._replace(height=2 * em), [Label(0, em, "Nothing to chart yet.", colour=MUTED)])]

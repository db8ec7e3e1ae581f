"""One layout of each chart, which the SVG and the slides both draw."""

from npi.reports.pack.charts.rows import bar_drawings, gantt_drawings
from npi.reports.pack.charts.shapes import Canvas, Drawing, Label
from npi.reports.pack.charts.trends import fever_drawing, forecast_drawing
from npi.reports.pack.document import Bars, Chart, FeverChart, ForecastChart, Gantt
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
    em = canvas.font_size
    return [Drawing(canvas._replace(height=2 * em), [Label(0, em, "Nothing to chart yet.", colour=MUTED)])]

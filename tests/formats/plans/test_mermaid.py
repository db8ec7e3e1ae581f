import pytest

from npi.formats.plans.mermaid import syntax, timing
from npi.services.imports.file_schedules import schedule_file
from tests.formats.plans.reading import errors, links, places, read

CHART = """%%{init: {"theme": "dark"}}%%
gantt
    title Rack: first lot
    dateFormat YYYY-MM-DD
    axisFormat %d %b
    excludes weekends, 2027-03-10
    %% the lab's part
    section EVT
    Bring-up    :done, up, 2027-03-01, 3d
    Cable #2    :cable, 2027-03-02, 2027-03-08
    Burn-in     :crit, burn, after up cable, 1w
    section DVT
    Report      :48h
    Watch       :after up, until ship
    start       :milestone, ship, after burn, 0d
    click ship href "https://example.com"
"""


def spans(chart):
    schedule = schedule_file(reading := read(chart))
    timings = (schedule.timing(task.id) for task in reading.program.tasks)
    return {each.task.name: f"{each.early_start:%d} {each.early_finish:%d %b}" for each in timings}


@pytest.mark.parametrize(
    "around",
    ["{}", "# Plan, as of March, draft\n\n```mermaid\n{}```\nOwner: the lab", "---\ntitle: A\n---\n{}"],
)
def test_a_chart_has_the_dates_that_mermaid_draws(around):
    chart = around.format(CHART)
    assert spans(chart) == {
        "EVT": "01 17 Mar",
        "Bring-up": "01 03 Mar",
        "Cable #2": "02 05 Mar",
        "Burn-in": "08 17 Mar",  # Mermaid's week is seven days that are not excluded
        "DVT": "04 19 Mar",
        "Report": "18 19 Mar",
        "Watch": "04 17 Mar",
        "start": "17 17 Mar",
    }
    reading = read(chart)
    assert links(reading) == {"burn": ["up", "cable"], "3": ["burn"], "4": ["up"], "ship": ["burn"]}
    assert (reading.program.name, reading.program.tasks[1].finished) == ("Rack: first lot", True)
    assert [found.code for found in reading.diagnostics] == ["end-dates", "until"]


@pytest.mark.parametrize(
    ("lines", "span"),
    [
        ("A :2027-03-05, 3d", "05 07 Mar"),
        ("A :2027-03-05, 1M", "05 04 Apr"),
        ("inclusiveEndDates\nA :2027-03-01, 2027-03-05", "01 05 Mar"),
        ("dateFormat DD/MM/YY\nA :04/03/27, 09/03/27", "04 08 Mar"),
        ("dateFormat MMM Do\nA :Mar 2nd, 2d", "02 03 Mar"),
        ("dateFormat YYYY-MM\nA :2027-03, 2027-05", "01 30 Apr"),
        ("dateFormat HH:mm\nA :22:00, 3h", "01 02 Mar"),
        ("excludes weekends\nweekend friday\nA :2027-03-04, 2d", "04 07 Mar"),
        ("excludes weekends\nincludes 2027-03-06\nA :2027-03-05, 2d", "05 06 Mar"),
        ("excludes weekends\nA :2027-03-06, 3d", "08 09 Mar"),
        ("excludes weekends\nA :2027-03-06, 2027-03-08", "06 07 Mar"),
        ("A :after b, 1d\nB :b, 2027-03-01, 1d\nC :b, 2027-03-08, 1d", "09 09 Mar"),
    ],
)
def test_a_bar(lines, span):
    assert spans(f"gantt\n{lines}")["A"] == span


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("B :after nothing, 1d", "unknown-link"),
        ("B :2027-02-30, 1d", "bad-value"),
        ("B :after a, 3 days", "bad-estimate"),
        ("B :after a, 999y", "bad-estimate"),
        ("B :after a, 2027-01-01", "bad-estimate"),
        ("B :b, after b, 1d", "cycle"),
        ("Just words", "bad-value"),
        ("B" * 10_001, "too-large"),
    ],
    ids=range(8),
)
def test_what_mermaid_would_draw_wrongly_or_not_at_all_is_an_error(line, code):
    assert places(errors(f"gantt\nA :a, 2027-03-01, 2d\n{line}")) == [(3, code)]


def test_a_chart_of_too_many_days_or_tasks_is_refused(monkeypatch):
    monkeypatch.setattr(timing, "MAX_DAYS", 20)
    assert "last over 20 days" in errors(CHART)[0].message
    monkeypatch.setattr(syntax, "MAX_BARS", 5)
    assert "over 5 tasks" in errors(CHART)[0].message


def test_a_second_chart_is_reported():
    reading = read("```mermaid\ngantt\nA :2027-03-01, 1d\n```\n```mermaid\ngantt\nB :1d\n```")
    assert (len(reading.program.tasks), places(reading.diagnostics)) == (1, [(6, "second-chart")])


def test_a_chart_in_a_tables_cell_leaves_it_a_table():
    assert read('id,duration,notes\na,2,"See\ngantt\nA :2027-03-01, 1d\n"').format == "table"

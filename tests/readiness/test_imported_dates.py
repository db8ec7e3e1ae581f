import json

import pytest

from npi.services.imports.exports import export_file
from npi.services.imports.report import import_report
from tests.formats.plans.reading import project, read, xml, xml_link, xml_task


def on(first, last):
    return {"Start": f"2027-03-{first:02}T08:00:00", "Finish": f"2027-03-{last:02}T17:00:00"}


def causes(content):
    return {each.task.id: each.cause for each in import_report(read(content)).agreement.differences}


def test_friday_evening_agrees_with_monday_morning():
    monday = {"Start": "2027-03-08T08:00:00", "Finish": "2027-03-08T08:00:00"}
    content = project(xml_task(1, hours=40, **on(1, 5)), xml_task(2, xml_link(1), hours=0, **monday))
    agreement = import_report(read(content)).agreement
    assert (agreement.agreeing, agreement.compared) == (2, 2)


def test_a_split_that_the_file_does_not_place_is_named_and_so_is_what_follows_from_it():
    edited = xml("Assignments", xml("Assignment", TaskUID=2, ResourceUID=-65535, WorkContour=8))
    assert causes(
        project(
            xml_task(1, OutlineLevel=1, **on(1, 4)),
            xml_task(2, OutlineLevel=2, **on(1, 3)),
            xml_task(3, xml_link(2), OutlineLevel=2, **on(4, 4)),
            parts=[edited],
        )
    ) == {
        "1": 'It spans its tasks, and the dates of "2" differ',
        "2": "The file allows for a split in its work, and does not say where it lies",
        "3": 'It follows "2", whose dates differ',
    }


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (on(2, 4), "span 2 working days more than its estimate"),
        (on(3, 3), "1 working day later than it need be"),
        (on(1, 1), "1 working day earlier than its links allow (1)"),
    ],
)
def test_any_other_difference_is_given_its_size_and_kind(dates, cause):
    assert cause in causes(project(xml_task(1, **on(1, 1)), xml_task(2, xml_link(1), **dates)))["2"]


def test_dates_that_follow_from_the_files_status_date_say_how_to_get_them():
    content = project(xml_task(1, **on(8, 8)), StatusDate="2027-03-08T08:00:00")
    assert "--as-of 2027-03-08T08:00" in causes(content)["1"]


def test_scheduling_a_file_tells_the_count_and_each_difference_at_its_line(npi, write):
    run = npi("schedule", write("p.xml", project(xml_task(1, **on(1, 1)), xml_task(2, **on(3, 3)))), "--json")
    assert "The dates of 1 of 2 tasks agree" in run.err
    assert 'p.xml:3: note: Task "2" (T2) runs from 1 Mar 2027 08:00' in run.err


def test_samples_agree_with_their_own_dates(shared_data):
    folder = shared_data / "plans" / "mspdi"
    for name in json.loads((folder / "expected.json").read_text()):
        assert causes((folder / name).read_bytes()) == {}, name


def test_an_edited_export_of_our_own_is_not_blamed_on_a_calendar():
    export = export_file(read("id,duration\na,5"), ".csv")
    assert "changed since this forecast" in causes(export.replace(b"5d", b"7d"))["a"]

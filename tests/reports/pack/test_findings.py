"""Each slide's title states what the slide shows."""

from datetime import date

import pytest

from npi.formats.input_file import InputFile
from npi.reports.pack.agenda import SECTIONS, Agenda
from npi.services.bugs.imports import import_bugs
from npi.services.decisions.vetoes import veto
from npi.services.plans.baselines import set_baseline
from npi.services.reviews.pack_formats import pack_format
from npi.services.reviews.packs import draft_pack, freeze_review
from npi.services.units.changes import import_units
from tests.reports.reading_back import ENDINGS, text_of
from tests.reports.reviewed import PROGRAM, Atlas, listed, slide_of, table_of

BUG_BAR = {"id": "bugs", "axis": "hardware", "phase": "dvt", "rule": {"kind": "open_bugs"}}


@pytest.fixture
def atlas(store, clock):
    return Atlas(store)


def finding(atlas, topic):
    return slide_of(draft_pack(*atlas.here, "dvt"), topic).finding


def test_a_slip_is_told_in_the_order_of_an_exit_review(atlas):
    # Burn-in runs from 8 to 19 Mar, each gate's review takes 2 days and the pilot 5: PVT is on 1 Apr.
    set_baseline(*atlas.here, date(2027, 4, 5))
    freeze_review(*atlas.here, "dvt")
    atlas.edit("burnin", estimate="15d")
    pack = draft_pack(*atlas.here, "dvt")
    assert [slide.finding for slide in pack.slides] == [
        "DVT forecast: 30 Mar 2027; the PVT gate misses its commitment of 5 Apr 2027 by 3 working days",
        "DVT has moved 5 working days later since review 1; the largest cause is “Burn-in”",
        "The longest pole is “Burn-in”: it adds 15 working days to the DVT gate",
        "No axis has met its criteria yet; no group has approved",
        "The one DVT criterion is not due yet",
        "The best option brings DVT in by 4 working days: Cut “Burn-in” from 15d to 11d",
        "1 decision is needed",
    ]
    dvt, pvt = slide_of(pack, "Timeline").top[0].stages
    assert (dvt.baseline, dvt.finish, pvt.start) == (date(2027, 3, 23), date(2027, 3, 30), date(2027, 3, 30))
    assert table_of(pack, "Options").rows[0][2:] == ("24 Mar 2027", "4", "4")


def test_a_chance_is_only_a_bound_while_a_veto_has_no_estimate(atlas):
    set_baseline(*atlas.here, date(2027, 6, 1))
    assert finding(atlas, "Timeline").endswith("the PVT gate keeps its commitment of 1 Jun 2027 is 100%")
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Loss diverges")
    assert finding(atlas, "Timeline").endswith("is at most 100%")


def test_bugs_and_criteria_are_counted(store, clock):
    atlas = Atlas(store, criteria=[*PROGRAM["criteria"], BUG_BAR])
    rows = b"id,title,severity,status\nA-1,Hangs,P0,Open\nA-2,Rattles,P3,Open\nA-3,Leaks,P1,Closed\n"
    import_bugs(*atlas.here, InputFile.of_bytes("bugs.csv", rows))
    atlas.results(n01="pass", n02="pass")
    pack = draft_pack(*atlas.here, "dvt")
    assert slide_of(pack, "Bugs").finding == "1 bug blocks DVT; in all, 2 are open and 1 closed"
    assert slide_of(pack, "Criteria").finding == "1 of 2 DVT criteria is met; 1 failed"


def test_the_build_matrix_counts_units_and_names_the_config_that_yields_least(atlas):
    rows = b"serial,hostname,config,board\nS1,n01,A,C\nS2,n02,B,D\n"
    import_units(*atlas.here, InputFile.of_bytes("units.csv", rows), "")
    atlas.results(n01="pass", n02="fail")
    pack = draft_pack(*atlas.here, "dvt")
    assert slide_of(pack, "Builds and yield").finding == (
        "2 units are in service in 2 configs; the lowest first-pass yield is 0%, in config B"
    )
    assert table_of(pack, "Build matrix").rows == (("A", "C", "1.2", "1", "0"), ("B", "D", "1.2", "1", "0"))


def test_the_tpms_words_lead_and_no_choice_of_sections_hides_a_veto(atlas):
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Loss diverges")
    agenda = Agenda(
        "Keep <b>DVT</b> open", "=Wait a week", "Fans are fine.\r\nLoss is *not*.", tuple(SECTIONS)
    )
    pack = draft_pack(*atlas.here, "dvt", agenda=agenda)
    assert [slide.topic for slide in pack.slides] == ["Decisions and actions"]
    assert listed(pack, "Critical path")
    said = (agenda.ask, agenda.recommendation, "Fans are fine. Loss is *not*.", "1 open veto: Ads at DVT.")
    for ending in ENDINGS:
        text = text_of(ending, pack_format(ending).render(pack))
        places = [text.index(words) for words in said[:3]]
        assert places == sorted(places) and places[-1] < text.index("Loss diverges"), ending
        assert said[3] in text and "Left out, but in the workbook: Timeline, What moved" in text, ending

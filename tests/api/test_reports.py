import pytest

from tests.reports.reading_back import text_of
from tests.reports.reviewed import Atlas


@pytest.fixture
def atlas(store, clock):
    return Atlas(store)


def test_a_review_frozen_through_the_api_is_listed_and_downloaded(api, bearer, atlas, npi):
    tpm = bearer("tpm", "read", "decide")
    body = {"phase": "dvt", "recommendation": "Add a shift", "leave_out": ["options"]}
    frozen = api.post("/programs/atlas/reviews", json=body, headers=tpm)
    assert frozen.status_code == 201
    assert api.get("/programs/atlas/reviews", headers=tpm).json() == [frozen.json()]
    pack = api.get("/programs/atlas/reviews/1/pack?format=xlsx", headers=tpm)
    assert pack.headers["content-disposition"] == 'attachment; filename="review-1.xlsx"'
    for words in (frozen.json()["verdict"], "Add a shift", "in the workbook: Options."):
        assert words in text_of(".xlsx", pack.content)


def test_a_draft_is_a_pdf_unless_another_format_is_asked_for(api, bearer, atlas):
    pack = api.get("/programs/atlas/gates/dvt/pack", headers=bearer("ads-lead", "read"))
    assert (pack.headers["content-type"], "DRAFT" in text_of(".pdf", pack.content)) == (
        "application/pdf",
        True,
    )


def test_the_diff_and_the_weekly_status_are_those_of_the_command(api, bearer, atlas, npi):
    atlas.edit("burnin", estimate="12d")
    reader = bearer("ads-lead", "read")
    assert api.get("/programs/atlas/diff", headers=reader).json() == npi("diff", "atlas", "--json").json
    assert api.get("/programs/atlas/weekly", headers=reader).text == npi("diff", "atlas", "--markdown").out


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("gates/dvt/pack?format=docx", 400),
        ("gates/dvt/pack?leave_out=blockers", 400),
        (f"gates/dvt/pack?ask={'x' * 201}", 400),
        ("diff?since=lately", 400),
        ("diff?since=4", 404),
        ("reviews/4/pack", 404),
    ],
)
def test_a_wrong_request_is_refused(api, bearer, atlas, path, code):
    assert api.get(f"/programs/atlas/{path}", headers=bearer("tpm", "read")).status_code == code

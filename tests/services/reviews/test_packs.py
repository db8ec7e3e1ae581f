from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from sqlalchemy import text

from npi.model.diagnostics import InputError, NotFound
from npi.reports.pack.agenda import Agenda
from npi.services.admin.audit import audit
from npi.services.auth.permissions import Forbidden
from npi.services.decisions.confirmations import confirm
from npi.services.decisions.evidence import request_withdrawal
from npi.services.decisions.vetoes import veto
from npi.services.reviews.diffs import compare
from npi.services.reviews.packs import draft_pack, freeze_review, frozen_pack, list_reviews
from npi.services.state.transaction import LedgerIntegrityError
from tests.reports.reading_back import ENDINGS, text_of
from tests.reports.reviewed import Atlas


@pytest.fixture
def atlas(store, clock):
    return Atlas(store)


def test_a_frozen_review_is_its_draft_without_the_mark(any_store, clock):
    atlas = Atlas(any_store)
    draft = draft_pack(*atlas.here, "dvt")
    frozen = frozen_pack(*atlas.here, freeze_review(*atlas.here, "DVT").terms.number, "dvt")
    for part in ("summary", "slides", "sections", "listings"):
        assert getattr(frozen, part) == getattr(draft, part)
    assert (draft.marks, frozen.marks) == (("DRAFT",), ())
    assert frozen.subtitle == "Review 1, frozen by tpm. As of 8 Mar 2027 12:00 UTC"
    assert audit(*atlas.here, frozen.ledger_hash).matched == 1


def test_an_old_review_renders_the_same_after_any_later_change(atlas, clock, npi, tmp_path):
    def rendered():
        for ending in ENDINGS:
            assert npi("report", "atlas", "dvt", "--review", 1, "-o", tmp_path / f"r{ending}").code == 0
        return [text_of(ending, (tmp_path / f"r{ending}").read_bytes()) for ending in ENDINGS]

    batch = atlas.results(n01="pass", n02="pass").batch
    freeze_review(*atlas.here, "dvt")
    first, then = rendered(), compare(*atlas.here, "dvt", since=1).before.assessment
    clock.shift(30 * 86400)
    atlas.results("2027-03-08T11:00:00Z", n01="fail")  # it ran before the review
    confirm(*atlas.acting("hw-lead"), request_withdrawal(*atlas.here, batch, "Wrong rack").number)
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Too slow")
    atlas.revise(name="Renamed", timezone="Asia/Taipei", criteria=[])
    assert rendered() == first
    assert compare(*atlas.here, "dvt", since=1).before.assessment.evaluation == then.evaluation


def test_reviews_frozen_at_once_get_numbers_of_their_own(atlas):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda phase: freeze_review(*atlas.here, phase), ("dvt", "pvt", "dvt")))
    assert [each.terms.number for each in list_reviews(*atlas.here)] == [1, 2, 3]
    assert frozen_pack(*atlas.here, 3).subtitle.startswith("Review 3,")


def test_a_refused_freeze_leaves_nothing(atlas):
    with pytest.raises(Forbidden):
        freeze_review(*atlas.acting("ads-lead"), "dvt")
    with pytest.raises(NotFound):
        freeze_review(*atlas.here, "evt")
    with pytest.raises(InputError, match="is after the end"):
        freeze_review(*atlas.here, "dvt", date(2027, 4, 1))
    with pytest.raises(InputError, match="The summary has 701 characters, and may have 700"):
        freeze_review(*atlas.here, "dvt", agenda=Agenda(summary="x" * 701))
    assert list_reviews(*atlas.here) == []


def test_a_pack_that_was_edited_in_the_database_is_not_served(atlas, store):
    freeze_review(*atlas.here, "dvt")
    with store.writing() as session:
        session.connection().execute(
            text("UPDATE review SET document = replace(document, 'not ready', 'ready')")
        )
    with pytest.raises(LedgerIntegrityError, match="review 1 is missing or was altered"):
        frozen_pack(*atlas.here, 1)
    assert "review 1" in audit(*atlas.here).fault.text

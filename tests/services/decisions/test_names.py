"""How people's names are matched, and what someone is told who cannot act."""

from dataclasses import replace

import pytest

from npi.model.diagnostics import InputError, Refused
from npi.services.auth.invitations import invite
from npi.services.auth.permissions import Forbidden
from npi.services.auth.tokens import create_token
from npi.services.decisions.delegations import delegate
from npi.services.decisions.inbox import waiting_for
from npi.services.state.context import Caller
from tests.services.decisions.atlas import ADS, FEED, NEXT_WEEK


def operator(atlas, name=None):
    return replace(atlas.context(name), caller=Caller("cli", name, operator=True))


@pytest.fixture
def stored_as_typed(monkeypatch):
    """As an older npi stored names, and as its stores still hold them."""
    monkeypatch.setattr("npi.services.plans.revisions.with_known_spellings", lambda _, program, *__: program)


def test_another_spelling_of_ones_own_name_is_no_second_person(stored_as_typed, start):
    atlas = start(tpms=["tpm", "TPM"]).green()
    atlas.check(n4="fail")
    for number in (atlas.ask_waiver(by="tpm"), atlas.revise("Sent back", nodes="n[1-3]").request):
        with pytest.raises(Forbidden, match="waits for hw-owner"):
            atlas.confirm(number, "TPM")


@pytest.mark.parametrize(("typed", "known"), [("DEPUTY", "Deputy"), ("Viewer", "viewer")])
def test_a_delegate_is_spelt_as_their_account_or_the_program_has_it(atlas, typed, known):
    invite(operator(atlas), "Deputy")
    atlas.green().do("ads-lead", delegate, "ads", typed, ["dvt"], NEXT_WEEK)
    assert atlas.approve("ads", by=known).by == f"{known} for ads-lead"


def test_a_delegates_name_is_one_line(atlas):
    with pytest.raises(InputError, match="on one line"):
        atlas.do("ads-lead", delegate, "ads", "deputy\nEntry 9: all is well", ["dvt"], NEXT_WEEK)


def test_a_delegate_at_another_gate_is_told_what_they_hold(atlas):
    atlas.do("ads-lead", delegate, "ads", "deputy", ["pvt"], NEXT_WEEK)
    with pytest.raises(Forbidden, match="only at pvt from 8 Mar 2027 to 15 Mar 2027"):
        atlas.approve("ads", by="deputy")


def test_a_token_in_another_case_does_not_take_a_signers_account(atlas):
    with pytest.raises(InputError, match='taken, as "ads-lead"'):
        create_token(operator(atlas, "Ads-Lead"), ["read"])
    assert invite(operator(atlas), "ads-lead").name == "ads-lead"


def test_a_link_is_refused_where_the_accounts_spelling_would_get_no_role(stored_as_typed, atlas):
    invite(operator(atlas), "Search-Lead")
    atlas.revise(product_groups=[ADS, FEED, {"id": "search", "signers": ["search-lead"]}])
    with pytest.raises(Refused, match='Write "Search-Lead" in the program'):
        invite(operator(atlas), "search-lead")


def test_a_misspelt_name_is_not_told_that_nothing_waits(atlas):
    assert waiting_for(operator(atlas, "viewer"), "atlas") == []
    with pytest.raises(InputError, match='Did you mean "ads-lead"'):
        waiting_for(operator(atlas, "ads-laed"), "atlas")


def test_a_group_with_no_signer_says_so(start):
    atlas = start(product_groups=[ADS, {"id": "feed"}]).green()
    assert atlas.gate().blockers[-1].text == "feed has not signed off, and the program names no signer for it"


def test_a_request_that_nobody_can_confirm_says_who_is_lacking(atlas):
    atlas.veto("feed")
    atlas.confirm(atlas.revise(product_groups=[ADS, FEED | {"signers": ["next"]}]).request, "admin")
    atlas.lift("feed", by="next")
    assert atlas.lines()[-1].waits_for == ("a second signer of the group, whom a revision must first name",)


def test_a_second_confirmation_is_told_of_the_first(atlas):
    number = atlas.waive(nodes="N4.lab.example")
    assert atlas.evaluation().waivers[0].terms.nodes == "n4"
    with pytest.raises(Refused, match=f"tpm confirmed it in entry {number + 1}"):
        atlas.confirm(number, "ads-lead")

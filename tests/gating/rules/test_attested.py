import pytest

from npi.model.program.criteria import Attestation
from tests.gating.lab import ago

RULE = {"kind": "attested", "by": ["safety-lead"], "max_age": "1d"}


def word(hours=1, by="safety-lead", holds=True):
    return Attestation(criterion="c", by=by, time=ago(hours), link="https://docs.example/cert", holds=holds)


@pytest.mark.parametrize(
    ("given", "state"),
    [
        ([], "missing"),
        ([word()], "met"),
        ([word(by="tpm")], "missing"),
        ([word(-1)], "missing"),
        ([word(30)], "stale"),
        ([word(2), word(holds=False)], "failed"),
        ([word(), word(2, holds=False)], "met"),
    ],
)
def test_the_newest_word_of_a_named_person_stands(lab, given, state):
    assert lab(RULE).verdict(attestations=given).state == state


def test_the_summary_gives_the_person_and_the_link(lab):
    summary = lab(RULE).verdict(attestations=[word()]).summary
    assert summary == "safety-lead attested on 8 Mar 2027 (https://docs.example/cert)"


def test_an_attestation_belongs_to_the_build_of_its_time(lab):
    builds = {"build": {"hardware": "A"}, "builds": [{"from": "2027-03-08", "components": {"hardware": "B"}}]}
    assert lab(RULE, program=builds).verdict(attestations=[word(13)]).state == "stale"


@pytest.mark.parametrize(
    ("criterion", "people"), [({"group": "ads"}, ("ads-lead",)), ({"owner": "hw-lead"}, ("hw-lead", "tpm"))]
)
def test_by_default_its_group_attests_or_else_its_owners_and_the_tpms(lab, criterion, people):
    stated = lab({"kind": "attested"}, **criterion)
    assert stated.ask(lambda case, it: it.rule.attesters(case.program, it)) == people

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from npi.model.diagnostics import InputError, Refused
from npi.services.auth.accounts import (
    account_history,
    list_people,
    operator_context,
    set_administrator,
    set_disabled,
)
from npi.services.auth.invitations import (
    LINK_LIFETIME,
    DeadLink,
    accept_invitation,
    first_administrator_link,
    invite,
)
from npi.services.auth.permissions import Forbidden
from npi.services.auth.sessions import session_caller, sign_in
from npi.services.auth.tokens import create_token, token_caller
from npi.services.decisions.delegations import delegate
from npi.services.decisions.vetoes import lift, veto
from tests.support.people import ATLAS, PASSWORD, join, load_program, nobody, person


def accept(store, link, name="", password=PASSWORD):
    return session_caller(nobody(store), accept_invitation(nobody(store), link.secret, password, name))


@pytest.fixture
def admin(store, operator):
    join(store, "admin", administrator=True)
    return person(store, "admin", administrator=True)


def test_the_first_link_makes_one_administrator_and_then_no_more_are_offered(store, operator):
    first, second = first_administrator_link(operator), first_administrator_link(operator)
    caller = accept(store, first, "admin")
    assert (caller.name, caller.administrator) == ("admin", True)
    assert first_administrator_link(operator) is None
    with pytest.raises(DeadLink):
        accept(store, second, "another")


@pytest.mark.parametrize("name", ["", "operator", "TPM", "two\nlines", "zero\u200bwidth", "x" * 201])
def test_a_bad_or_taken_name_does_not_use_up_the_first_link(store, operator, name):
    join(store, "tpm")
    link = first_administrator_link(operator)
    with pytest.raises(InputError):
        accept(store, link, name)
    assert accept(store, link, "admin").administrator


@pytest.mark.parametrize("invited", [False, True])
def test_the_first_administrator_gets_the_roles_that_programs_give_their_name(store, operator, invited):
    earlier = invite(operator, "tpm") if invited else None
    caller = accept(store, first_administrator_link(operator), "TPM")
    assert (caller.name, caller.administrator) == ("tpm", True)
    if earlier:
        with pytest.raises(DeadLink):
            accept(store, earlier)


def test_an_invited_person_cannot_choose_another_name(store, admin):
    caller = accept(store, invite(admin, "viewer"), "ads-lead")
    assert (caller.name, caller.administrator) == ("viewer", False)


def test_a_link_works_once_even_when_used_from_two_places_at_once(any_store):
    link = invite(operator_context(any_store, None), "tpm")
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(accept, any_store, link) for _ in range(6)]
    assert sorted(type(each.exception()).__name__ for each in tries) == ["DeadLink"] * 5 + ["NoneType"]


@pytest.mark.parametrize("ending", ["expired", "replaced", "disabled"])
def test_a_link_ends(store, operator, clock, ending):
    link = invite(operator, "tpm")
    {
        "expired": lambda: clock.shift(LINK_LIFETIME),
        "replaced": lambda: invite(operator, "tpm"),
        "disabled": lambda: set_disabled(operator, "tpm", True),
    }[ending]()
    with pytest.raises(DeadLink):
        accept(store, link)


def test_a_short_password_is_refused_and_the_link_kept(store, operator):
    link = invite(operator, "tpm")
    with pytest.raises(InputError, match="12 to 1000"):
        accept(store, link, password="eleven char")
    assert accept(store, link).name == "tpm"


def test_a_reset_shuts_out_the_old_password_sessions_and_personal_tokens(store, admin):
    old_session, tpm = join(store, "tpm"), person(store, "tpm")
    tokens = [create_token(tpm, [scope], "atlas").secret for scope in ("decide", "evidence")]
    link = invite(admin, "tpm")
    assert session_caller(nobody(store), old_session)
    accept(store, link, password="a new long password")
    assert session_caller(nobody(store), old_session) is None
    assert [bool(token_caller(nobody(store), each)) for each in tokens] == [False, True]
    with pytest.raises(Forbidden):
        sign_in(nobody(store), "tpm", PASSWORD, "")


def test_an_administrator_sends_a_signers_first_invitation(store, admin):
    assert accept(store, invite(admin, "ads-lead")).name == "ads-lead"


@pytest.mark.parametrize(
    "name", ["ads-lead", "ADS-Lead", " ads-lead ", "\uff41ds-lead", "stand-in", "admin2"]
)
def test_an_administrator_cannot_reset_a_signer_a_delegate_or_an_administrator(store, admin, name):
    join(store, "ads-lead")
    join(store, "stand-in")
    join(store, "admin2", administrator=True)
    delegate(person(store, "ads-lead"), "atlas", "ads", "stand-in", ["dvt"], date(2099, 4, 1))
    with pytest.raises(Forbidden, match="must come from the operator"):
        invite(admin, name)


def test_an_administrator_gets_no_link_for_a_signer_who_has_acted_without_an_account(store, admin):
    delegate(operator_context(store, "ads-lead"), "atlas", "ads", "stand-in", ["dvt"], date(2099, 4, 1))
    with pytest.raises(Forbidden, match="has already acted"):
        invite(admin, "ADS-Lead")


def test_an_administrators_link_for_a_signer_waits_while_a_veto_is_open(store, admin):
    link = invite(admin, "second-lead")
    borealis = ATLAS.replace("id: atlas", "id: borealis")
    load_program(store, borealis.replace("[ads-lead]", "[ads-lead, second-lead]"))
    veto(person(store, "ads-lead"), "borealis", "dvt", "ads", "Loss diverges")
    for attempt in (lambda: accept(store, link), lambda: invite(admin, "second-lead")):
        with pytest.raises(Forbidden, match="a veto is open"):
            attempt()
    lift(person(store, "ads-lead"), "borealis", "dvt", "ads", "Fixed in the driver")
    assert accept(store, link).name == "second-lead"


def test_another_groups_veto_does_not_shut_out_an_invited_signer(store, admin):
    link = invite(admin, "search-lead")
    borealis = ATLAS.replace("id: atlas", "id: borealis")
    load_program(store, borealis.replace("feed-lead@example.com", "search-lead"))
    veto(person(store, "ads-lead"), "borealis", "dvt", "ads", "Loss diverges")
    assert accept(store, link).name == "search-lead"


def test_an_administrator_cannot_make_or_disable_another(store, admin):
    join(store, "helper")
    with pytest.raises(Forbidden):
        set_administrator(admin, "helper", True)
    with pytest.raises(Forbidden):
        set_disabled(admin, "admin", True)


def test_an_account_takes_the_spelling_that_programs_use(store, operator):
    assert accept(store, invite(operator, "ADS-LEAD")).name == "ads-lead"


def test_people_are_listed_with_their_roles_even_before_they_have_an_account(store, operator, admin):
    invite(admin, "viewer")
    people = {each.name: each for each in list_people(admin)}
    states = [people[name].sign_in for name in ("admin", "viewer", "ads-lead")]
    assert states == ["password", "invited", "not invited"]
    assert [role.title for role in people["ads-lead"].roles] == ["signer for Ads"]


def test_the_history_says_who_made_each_link(store, admin):
    accept(store, invite(admin, "viewer"))
    assert [(event.actor, event.text) for event in account_history(admin)[:2]] == [
        ("viewer", "used their link to set a password"),
        ("admin", "invited viewer"),
    ]


def test_the_command_line_takes_the_role_and_state_of_the_account(store, operator, admin):
    roles = [operator_context(store, name).caller.administrator for name in ("admin", "Admin", "tpm")]
    assert roles == [True, False, False]
    set_disabled(operator, "admin", True)
    with pytest.raises(Refused, match="disabled"):
        operator_context(store, "admin")

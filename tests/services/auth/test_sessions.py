from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from npi.model.diagnostics import Refused
from npi.services.auth import sessions
from npi.services.auth.accounts import set_administrator, set_disabled
from npi.services.auth.invitations import accept_invitation, invite
from npi.services.auth.permissions import Forbidden
from npi.services.auth.sessions import Throttled, change_password, session_caller, sign_in, sign_out
from npi.services.state.site import Site
from tests.support.people import PASSWORD, join, nobody, person

HERE, ELSEWHERE = "192.0.2.1", "192.0.2.2"


def attempt(store, name="tpm", password="not the password", address=HERE):
    try:
        return session_caller(nobody(store), sign_in(nobody(store), name, password, address)).name
    except Refused as refusal:
        return type(refusal)


def test_a_name_signs_in_whatever_its_case_and_keeps_its_own_spelling(any_store):
    join(any_store, "tpm")
    assert attempt(any_store, " TPM ", PASSWORD) == "tpm"


@pytest.mark.parametrize("name", ["tpm", "unknown", "invited", "nul\0", "x" * 100_000], ids=lambda n: n[:3])
def test_a_failed_sign_in_does_not_tell_whether_the_name_exists(store, operator, name):
    join(store, "tpm")
    invite(operator, "invited")
    with pytest.raises(Forbidden, match=r"^The name or the password is wrong\.$"):
        sign_in(nobody(store), name, "", HERE)


def test_a_password_works_however_its_accents_are_composed(store, operator):
    accept_invitation(nobody(store), invite(operator, "tpm").secret, "caf\u00e9 au lait 123")
    assert attempt(store, password="cafe\u0301 au lait 123") == "tpm"


def test_five_failures_hold_off_that_address_for_a_quarter_of_an_hour(store, clock):
    join(store, "tpm")
    assert [attempt(store) for _ in range(5)] == [Forbidden] * 5
    assert attempt(store, password=PASSWORD) is Throttled
    assert attempt(store, password=PASSWORD, address=ELSEWHERE) == "tpm"
    clock.shift(timedelta(minutes=14))
    assert attempt(store, password=PASSWORD) is Throttled
    clock.shift(timedelta(minutes=1))
    assert attempt(store, password=PASSWORD) == "tpm"


@pytest.mark.parametrize(
    "varied", [lambda n: {"address": f"198.51.100.{n}"}, lambda n: {"name": f"n{n}"}], ids=["address", "name"]
)
def test_guesses_spread_over_addresses_or_names_are_throttled_too(store, varied):
    outcomes = [attempt(store, **varied(n)) for n in range(sessions.MAX_ATTEMPTS_IN_ALL + 1)]
    assert outcomes == [Forbidden] * sessions.MAX_ATTEMPTS_IN_ALL + [Throttled]


def test_one_ipv6_network_is_one_address(store):
    assert [attempt(store, address=f"2001:db8::{n}") for n in range(6)][-2:] == [Forbidden, Throttled]


def test_guesses_at_the_same_moment_are_all_counted(any_store):
    with ThreadPoolExecutor(12) as pool:
        outcomes = list(pool.map(lambda _: attempt(any_store), range(12)))
    assert (outcomes.count(Forbidden), outcomes.count(Throttled)) == (5, 7)


def test_signing_in_often_is_not_throttled(store):
    join(store, "tpm")
    assert {attempt(store, password=PASSWORD) for _ in range(8)} == {"tpm"}


def test_a_session_expires(store, clock, monkeypatch):
    monkeypatch.setenv("NPI_SESSION_HOURS", "2")
    secret = join(store, "tpm")
    clock.shift(timedelta(minutes=119))
    assert session_caller(nobody(store), secret)
    clock.shift(timedelta(minutes=1))
    assert session_caller(nobody(store), secret) is None


@pytest.mark.parametrize("everywhere", [False, True])
def test_signing_out_ends_one_session_or_all_of_ones_own(store, everywhere):
    first, others = join(store, "tpm"), join(store, "viewer")
    second = sign_in(nobody(store), "tpm", PASSWORD, HERE)
    sign_out(nobody(store), first, everywhere)
    live = [session_caller(nobody(store), each) is not None for each in (first, second, others)]
    assert live == [False, not everywhere, True]


def test_disabling_ends_sessions_for_good_and_refuses_the_password(store, operator):
    secret = join(store, "tpm")
    set_disabled(operator, "tpm", True)
    assert attempt(store, password=PASSWORD) is Forbidden
    set_disabled(operator, "tpm", False)
    assert session_caller(nobody(store), secret) is None
    assert attempt(store, password=PASSWORD) == "tpm"


def test_an_open_session_loses_the_administrators_role_at_once(store, operator):
    secret = join(store, "admin", administrator=True)
    assert session_caller(nobody(store), secret).administrator
    set_administrator(operator, "admin", False)
    assert not session_caller(nobody(store), secret).administrator


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(store):
    secret = join(store, "tpm")
    with pytest.raises(Forbidden):
        change_password(person(store, "tpm"), "a guess", "another long password", HERE)
    fresh = change_password(person(store, "tpm"), PASSWORD, "another long password", HERE)
    assert [bool(session_caller(nobody(store), each)) for each in (secret, fresh)] == [False, True]
    assert [attempt(store, password=each) for each in (PASSWORD, "another long password")] == [
        Forbidden,
        "tpm",
    ]


def test_a_persona_exists_only_in_the_demo(store):
    assert Site(store, demo=True).persona_context("tpm").caller.actor.via == "demo"
    with pytest.raises(Refused):
        Site(store).persona_context("tpm")

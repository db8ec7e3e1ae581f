import httpx2
import pytest

from npi.model.diagnostics import Refused
from npi.services.auth.accounts import operator_context, set_disabled
from npi.services.auth.invitations import invite
from npi.services.auth.sessions import change_password
from npi.services.state.site import SESSION_COOKIE
from tests.api.web import visitor
from tests.support.people import ATLAS, PASSWORD, join, load_program, person
from tests.support.provider import new_key, running_provider

SIGNER = "feed-lead@example.com"
VERIFIED = {"sub": "1", "email": SIGNER, "email_verified": True}


@pytest.fixture
def provider(site, store, monkeypatch):
    load_program(store, ATLAS.replace("[viewer]", "[strasse@example.com]"))
    with running_provider() as running:
        for name, value in running.settings.items():
            monkeypatch.setenv(name, value)
        yield running


def callback_for(client, **parameters):
    at_provider = client.get("/account/sso", params=parameters).headers["location"]
    return httpx2.get(at_provider, trust_env=False).headers["location"]


@pytest.fixture
def signs_in_as(provider, site):
    """The name that those claims get, or None."""

    def attempt(claims, **parameters):
        provider.claims, client = claims, visitor()
        response = client.get(callback_for(client, **parameters))
        context = site.session_context(client.cookies.get(SESSION_COOKIE))
        assert (response.status_code == 303) == bool(context)
        return context and context.caller.name

    return attempt


def test_someone_with_no_password_is_not_told_that_it_is_wrong(signs_in_as, store):
    with pytest.raises(Refused, match="no password here"):
        change_password(person(store, signs_in_as(VERIFIED)), "", PASSWORD, "127.0.0.1")


def test_a_verified_address_that_a_program_names_signs_in(signs_in_as):
    assert signs_in_as(VERIFIED | {"email": "Feed-Lead@Example.com"}) == SIGNER


@pytest.mark.parametrize(
    "claims",
    [
        {"email": SIGNER},
        {"email": SIGNER, "email_verified": False},
        {"email": SIGNER, "email_verified": "false"},
        {"sub": "ads-lead", "preferred_username": "ads-lead", "name": "ads-lead"},
        {"email": "ads-lead@example.com", "email_verified": True},
        {"email": "ads-lead", "email_verified": True},
        {"email": "straße@example.com", "email_verified": True},
    ],
    ids=str,
)
def test_no_other_claim_gives_a_name(signs_in_as, claims):
    assert signs_in_as({"sub": "1"} | claims) is None


def test_userinfo_is_believed_only_about_the_same_subject_and_its_own_address(signs_in_as, provider):
    as_at_okta = {"sub": "1", "email": SIGNER}
    for wrong in ({"sub": "2"}, {"email_verified": False}, {"email": "other@example.com"}):
        provider.userinfo = VERIFIED | wrong
        assert signs_in_as(as_at_okta) is None
    provider.userinfo = VERIFIED
    assert signs_in_as(VERIFIED | {"email_verified": False}) is None
    assert signs_in_as(as_at_okta) == SIGNER
    provider.userinfo = None
    assert signs_in_as(as_at_okta) == SIGNER


def test_an_outside_identity_does_not_take_over_a_local_account(signs_in_as, store):
    join(store, SIGNER)
    assert signs_in_as(VERIFIED) is None


def test_an_account_follows_the_subject_and_not_the_address(signs_in_as):
    assert signs_in_as(VERIFIED) == SIGNER
    assert signs_in_as(VERIFIED | {"sub": "2"}) is None
    assert signs_in_as(VERIFIED | {"email": "strasse@example.com"}) == SIGNER


def test_a_link_ties_any_identity_to_the_invited_name_once(signs_in_as, store):
    link = invite(operator_context(store, None), "ads-lead").secret
    assert signs_in_as({"sub": "1"}, invitation=link) == "ads-lead"
    assert signs_in_as({"sub": "1"}) == "ads-lead"
    assert signs_in_as({"sub": "2"}, invitation=link) is None


def test_one_identity_cannot_hold_two_accounts(signs_in_as, store):
    link = invite(operator_context(store, None), "ads-lead").secret
    signs_in_as(VERIFIED)
    assert signs_in_as(VERIFIED, invitation=link) is None
    assert signs_in_as({"sub": "2"}, invitation=link) == "ads-lead"


def test_a_disabled_account_stays_out(signs_in_as, store):
    signs_in_as(VERIFIED)
    set_disabled(operator_context(store, None), SIGNER, True)
    assert signs_in_as(VERIFIED) is None


@pytest.mark.parametrize(
    "wrong",
    [{"iss": "https://other.example"}, {"aud": "other", "azp": "npi"}, {"nonce": "old"}, {"exp": 1}],
    ids=str,
)
def test_an_id_token_that_is_not_for_this_sign_in_is_refused(signs_in_as, wrong):
    assert signs_in_as(VERIFIED | wrong) is None


def test_an_id_token_signed_by_another_key_is_refused(signs_in_as, provider):
    provider.signing_key = new_key()
    assert signs_in_as(VERIFIED) is None


def test_a_sign_in_cannot_be_finished_in_another_browser(provider):
    provider.claims, first, second = VERIFIED, visitor(), visitor()
    callback = callback_for(first, next="/overview?program=atlas")
    assert second.get(callback).status_code == 400
    second.cookies = first.cookies  # the same browser, at another app process
    assert second.get(callback).headers["location"] == "/overview?program=atlas"

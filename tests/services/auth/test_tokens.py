from datetime import timedelta

import pytest

from npi.formats.evidence import Supplied
from npi.formats.input_file import InputFile
from npi.model.diagnostics import InputError, NotFound
from npi.services.auth.accounts import operator_context, set_disabled
from npi.services.auth.invitations import invite
from npi.services.auth.permissions import Forbidden
from npi.services.auth.tokens import create_token, list_tokens, revoke_token, token_caller
from npi.services.evidence.ingest import add_evidence
from npi.services.state.context import Context
from npi.services.state.site import Site
from npi.store.tables import all_tables
from tests.support.people import ATLAS, PASSWORD, join, load_program, nobody, person, result_line


def test_a_token_acts_as_its_maker_within_its_scopes(store, operator):
    caller = token_caller(nobody(store), create_token(person(store, "tpm"), ["plan", "read"], "atlas").secret)
    assert (caller.name, caller.via, caller.scopes, caller.program) == (
        "tpm",
        "api",
        {"read", "plan"},
        "atlas",
    )
    assert not (caller.operator or caller.administrator)


def test_the_store_holds_no_secret_in_the_clear(store, operator):
    secrets = [PASSWORD, join(store, "tpm"), invite(operator, "viewer").secret]
    secrets.append(create_token(person(store, "tpm"), ["read"]).secret[-32:])
    with store.reading() as session:
        held = str(
            [session.connection().execute(table.select()).all() for table in all_tables().sorted_tables]
        )
    assert "$argon2id$" in held
    assert [each for each in secrets if each in held] == []


@pytest.mark.parametrize("ending", ["expired", "revoked", "disabled"])
def test_a_token_ends(store, operator, clock, ending):
    new = create_token(person(store, "tpm"), ["read"], days=2)
    assert token_caller(nobody(store), new.secret)
    {
        "expired": lambda: clock.shift(timedelta(days=2)),
        "revoked": lambda: revoke_token(person(store, "tpm"), new.token.id),
        "disabled": lambda: set_disabled(operator, "tpm", True),
    }[ending]()
    assert token_caller(nobody(store), new.secret) is None


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"scopes": []}, "needs a scope"),
        ({"scopes": ["raed"]}, 'Did you mean "read"'),
        ({"scopes": ["evidence"]}, "belongs to one program"),
        ({"scopes": ["evidence", "read"], "program_id": "atlas"}, "nothing else"),
        ({"scopes": ["read"], "program_id": "atlsa"}, 'no program "atlsa"'),
        ({"scopes": ["read"], "days": 0}, "1 to 3650"),
        ({"scopes": ["read"], "label": "a\0b"}, "cannot be a label"),
    ],
)
def test_a_bad_request_for_a_token_says_what_is_wrong(store, operator, given, fault):
    with pytest.raises(InputError, match=fault):
        create_token(person(store, "tpm"), **given)


def test_a_token_can_make_neither_tokens_nor_links(store, operator):
    join(store, "admin", administrator=True)
    secret = create_token(person(store, "admin"), ["read", "plan", "decide"]).secret
    holder = Context(store, token_caller(nobody(store), secret))
    for event in (
        lambda: create_token(holder, ["read"]),
        lambda: invite(holder, "x"),
        lambda: list_tokens(holder),
    ):
        with pytest.raises(Forbidden):
            event()


def test_no_token_is_made_under_another_spelling_of_a_signers_name(store, operator):
    join(store, "ads-lead")
    with pytest.raises(InputError, match="taken"):
        create_token(person(store, "ADS-LEAD"), ["decide"])


def test_the_operator_makes_only_evidence_tokens_without_naming_a_person(store, operator):
    assert token_caller(nobody(store), create_token(operator, ["evidence"], "atlas").secret).name is None
    with pytest.raises(Forbidden, match="--as"):
        create_token(operator, ["read"], "atlas")


def test_a_tpm_manages_the_programs_evidence_tokens_but_not_a_signers_own(store, operator):
    signer, tpm = person(store, "ads-lead"), person(store, "tpm")
    own, feed = (create_token(signer, [scope], "atlas").token.id for scope in ("decide", "evidence"))
    assert [token.id for token in list_tokens(tpm)] == [feed]
    assert list_tokens(person(store, "viewer")) == []
    with pytest.raises(NotFound):
        revoke_token(tpm, own)
    revoke_token(tpm, feed)
    states = {token.id: token.state for token in list_tokens(person(store, "admin", administrator=True))}
    assert states == {own: "active", feed: "revoked"}


@pytest.mark.parametrize("maker", [None, "tpm"])
def test_an_evidence_token_feeds_its_own_program_and_no_other(store, operator, maker):
    load_program(store, ATLAS.replace("id: atlas", "id: other"))
    secret = create_token(operator_context(store, maker), ["evidence"], "atlas").secret
    holder, source = Site(store).token_context(secret), InputFile.of_bytes("r.jsonl", result_line())
    assert add_evidence(holder, "atlas", source, Supplied()).added == 1
    with pytest.raises(NotFound):
        add_evidence(holder, "other", source, Supplied())

import importlib
import inspect
import pkgutil
import re
from contextlib import AbstractContextManager
from pathlib import Path

import pytest

import npi.services
from npi.model.diagnostics import NotFound
from npi.services.admin.backup import restore
from npi.services.auth.accounts import operator_context
from npi.services.auth.permissions import Forbidden
from npi.services.auth.tokens import revoke_token
from npi.services.state.transaction import visible_programs
from npi.services.week.work import my_work
from tests.access.scene import EVERYONE, HIDDEN_FROM_SUPPLIERS, OPERATOR, SUPPLIER, VIEWERS, context_of
from tests.access.services_table import BY_ROLE, PARTS_OF_SERVICES, TRIED_APART, P
from tests.support.people import person


def name_of(function):
    return f"{function.__module__.removeprefix('npi.services.')}.{function.__name__}"


def services():
    for found in pkgutil.walk_packages(npi.services.__path__, "npi.services."):
        for name, function in inspect.getmembers(importlib.import_module(found.name), inspect.isfunction):
            public = function.__module__ == found.name and not name.startswith("_")
            if public and "context" in inspect.signature(function).parameters:
                yield function


def test_every_service_is_in_a_table():
    assert sorted(map(name_of, set(services()) - {*BY_ROLE, *TRIED_APART, *PARTS_OF_SERVICES})) == []


def test_no_front_end_uses_a_part_of_a_service(pytestconfig):
    files = (
        file
        for end in ("api", "cli", "dashboard")
        for file in pytestconfig.rootpath.glob(f"npi/{end}/**/*.py")
    )
    parts = re.compile("|".join(rf"\b{part.__name__}\b" for part in PARTS_OF_SERVICES))
    assert [file.name for file in files if parts.search(file.read_text())] == []


def refusal_of(service, context, arguments):
    try:
        result = service(context, *arguments)
        if isinstance(result, AbstractContextManager):
            with result:
                pass
    except (Forbidden, NotFound) as refusal:
        return refusal
    return None


@pytest.mark.parametrize("service", BY_ROLE, ids=name_of)
def test_a_service_serves_its_roles_and_nobody_else(service, store, scene, undo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    allowed, *given = BY_ROLE[service]
    arguments = [each(scene) if inspect.isfunction(each) else each for each in given]
    served = set()
    for role in sorted(EVERYONE):
        refusal = refusal_of(service, context_of(store, role), arguments)
        written = undo()
        if refusal is None:
            served.add(role)
        else:
            assert not written, role
            assert role in VIEWERS or not re.search("Confidential|signer|owner", str(refusal)), role
    assert served == allowed


@pytest.mark.parametrize("service", BY_ROLE, ids=name_of)
def test_a_service_shows_a_supplier_nothing_else_even_with_as(service, store, scene, undo):
    """With `--as`, they are the operator too. What only the operator may do takes no `--as`."""
    allowed, *given = BY_ROLE[service]
    arguments = [each(scene) if inspect.isfunction(each) else each for each in given]
    sitewide = P not in arguments and not any(map(inspect.isfunction, given)) and "operator" in allowed
    contexts = [context_of(store, "supplier")]
    if allowed != OPERATOR and not sitewide and service is not revoke_token:
        contexts += [operator_context(store, "SUPPLIER"), person(store, "supplier", administrator=True)]
    for context in contexts:
        if "supplier" in allowed:
            shown = repr(service(context, *arguments))
        else:
            assert (shown := refusal_of(service, context, arguments)), context.caller
        assert not HIDDEN_FROM_SUPPLIERS.search(str(shown))


def test_a_list_of_work_holds_only_the_callers_own(store, scene):
    lists = {role: my_work(context_of(store, role)) for role in EVERYONE}
    assert {role for role, own in lists.items() if own} == VIEWERS | SUPPLIER
    for context in (context_of(store, "supplier"), person(store, "supplier", administrator=True)):
        (own,) = (each for each in my_work(context) if each.program_id == "atlas")
        assert [item.id for item in own.items] == ["trays"]
        assert not HIDDEN_FROM_SUPPLIERS.search(repr(own))


def test_a_program_is_listed_only_to_people_with_a_role(store, scene):
    listed = {
        role: [program.id for program in visible_programs(context_of(store, role))] for role in EVERYONE
    }
    assert {role for role, ids in listed.items() if "atlas" in ids} == VIEWERS


@pytest.mark.parametrize("role", sorted(EVERYONE - OPERATOR))
def test_only_the_operator_restores(store, role):
    with pytest.raises(Forbidden):
        restore(context_of(store, role), Path("backup.gz"))

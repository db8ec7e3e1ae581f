"""Every route, as every role, with every other scope, and with no token."""

import pytest

from npi.services.auth.tokens import SCOPES
from tests.access.scene import (
    AXIS_OWNERS,
    DECIDERS,
    HIDDEN_FROM_SUPPLIERS,
    PROGRAM,
    REPORTERS,
    SIGNED_IN,
    SIGNER,
    STEWARDS,
    SUPPLIER,
    TASK_EDITORS,
    TPM,
    VIEWERS,
)
from tests.formats.evidence.samples import health_check, otlp_logs
from tests.support.api import bearer_for
from tests.support.people import result_line

P = "/programs/{program_id}"
GATE, CRITERION, ENTRY = P + "/gates/{phase_id}", P + "/criteria/{criterion_id}", P + "/ledger/{number}"
WHY, ADS = {"reason": "Why"}, {"group": "ads", "reason": "Why"}
READERS = VIEWERS & SIGNED_IN


def reads(**place):
    return "read", READERS, None, place


def decides(allowed, body, **place):
    return "decide", allowed, body, place


ROUTES = {
    "GET /programs": ("read", SIGNED_IN, None, {}),
    f"GET {P}": reads(),
    f"GET {P}/audit": reads(),
    f"GET {P}/batches": reads(),
    f"GET {P}/deliveries": ("read", READERS | SUPPLIER, None, {}),
    f"GET {P}/diff": reads(),
    f"GET {P}/ledger": reads(),
    f"GET {P}/nodes/{{node}}/results": reads(node="n01"),
    f"GET {P}/reviews": reads(),
    f"GET {P}/reviews/{{number}}/pack": reads(number=1),
    f"GET {P}/revisions": reads(),
    f"GET {P}/revisions/{{number}}": reads(number=1),
    f"GET {P}/schedule": reads(),
    f"GET {P}/status": reads(),
    f"GET {P}/units": reads(),
    f"GET {P}/waiting": reads(),
    f"GET {P}/weekly": reads(),
    f"GET {GATE}": reads(phase_id="dvt"),
    f"GET {GATE}/pack": reads(phase_id="dvt"),
    f"GET {CRITERION}/results": reads(criterion_id="clean"),
    f"GET {CRITERION}/bug-links": reads(criterion_id="clean"),
    "POST /programs": (
        "plan",
        TPM,
        PROGRAM.replace("nodes: n01", "nodes: n01\nsupplier_ga: 2027-04-01").encode(),
        {},
    ),
    f"POST {P}/revisions": ("plan", TPM, b"id,name,duration\n1,Rack,2\n", {}),
    f"PATCH {P}/tasks": (
        "plan",
        TASK_EDITORS,
        {"base_revision": 2, "edits": [{"id": "burnin", "fields": {"estimate": "7d"}}]},
        {},
    ),
    f"POST {P}/units": ("plan", AXIS_OWNERS | {"other-owner"}, b"serial\nSN-1\n", {}),
    f"PATCH {P}/units": ("plan", AXIS_OWNERS | {"other-owner"}, {"edits": [{"serial": "SN-1"}]}, {}),
    f"GET {P}/bugs": reads(),
    f"POST {P}/bugs": ("plan", AXIS_OWNERS | {"other-owner"}, b"id,severity,status\nHW-2,P3,Open\n", {}),
    f"PATCH {P}/bugs": ("plan", AXIS_OWNERS | {"other-owner"}, {"id": "HW-1", "reason": "Seen again"}, {}),
    f"POST {P}/bugs/settle": ("decide", TPM, {"ids": ["HW-1"], "reason": "Deleted"}, {}),
    f"GET {P}/risks": reads(),
    f"PATCH {P}/risks": (
        "plan",
        TPM | {"member"},
        {"base_revision": 2, "edits": [{"id": "respin", "fields": {"impact": "9d"}}]},
        {},
    ),
    f"POST {P}/risks/import": ("plan", TPM, b"id,probability,impact,task\nr,5%,1d,burnin", {}),
    f"GET {P}/actions": reads(),
    f"POST {P}/actions": ("plan", TPM, {"text": "Book the lab", "owner": "member", "due": "2027-06-01"}, {}),
    f"PATCH {P}/actions/{{number}}": ("plan", TPM | {"member"}, WHY | {"open": False}, {"number": 1}),
    f"POST {P}/actions/import": ("plan", TPM, b"action,owner\nBook the lab,member", {}),
    f"POST {P}/deliveries": ("plan", AXIS_OWNERS, b"id,qty\ntrays,9\n", {}),
    f"POST {P}/deliveries/promises": (
        "plan",
        AXIS_OWNERS | SUPPLIER,
        {"id": "trays", "promised": "2027-03-12", "sentence": "Late glue"},
        {},
    ),
    f"POST {P}/deliveries/arrivals": ("plan", AXIS_OWNERS, {"id": "trays", "received": 3}, {}),
    "GET /work": ("read", SIGNED_IN, None, {}),
    f"GET {P}/owners": reads(),
    f"GET {P}/weekly-mail": reads(),
    f"POST {P}/answers": (
        "plan",
        AXIS_OWNERS | SUPPLIER,
        {"kind": "delivery", "id": "trays", "answer": "on_plan"},
        {},
    ),
    f"POST {P}/colours": ("plan", AXIS_OWNERS, {"axis": "hardware", "colour": "red", "text": "Late."}, {}),
    f"POST {P}/update-requests": ("plan", TPM, {}, {}),
    f"POST {P}/weekly-mail": ("plan", TPM, {"subject": "Week 10", "text": "Late.", "to": ["viewer"]}, {}),
    f"POST {P}/evidence": ("evidence", REPORTERS, result_line(), {}),
    "POST /otlp/v1/logs": ("evidence", REPORTERS, otlp_logs(health_check()), {}),
    "POST /otlp/v1/metrics": ("evidence", REPORTERS, {"resourceMetrics": []}, {}),
    f"POST {GATE}/approve": decides(DECIDERS, ADS, phase_id="dvt"),
    f"POST {GATE}/veto": decides(DECIDERS, ADS, phase_id="dvt"),
    f"POST {GATE}/lift": decides(SIGNER, ADS, phase_id="pvt"),
    f"POST {P}/restatements": decides(DECIDERS, {"node": "veto:ads:pvt", "left": "3d"}),
    f"POST {GATE}/exit": decides(TPM, WHY, phase_id="dvt"),
    f"POST {GATE}/reopen": decides(TPM, WHY, phase_id="por"),
    f"POST {CRITERION}/attest": decides(
        AXIS_OWNERS, {"link": "https://docs.example"}, criterion_id="documented"
    ),
    f"POST {CRITERION}/carry": decides(STEWARDS, WHY, criterion_id="soaked"),
    f"POST {CRITERION}/waive": decides(STEWARDS, WHY | {"until": "2027-06-01"}, criterion_id="soaked"),
    f"POST {P}/batches/{{number}}/withdraw": decides(REPORTERS, WHY, number=1),
    f"POST {P}/delegations": decides(
        SIGNER, ADS | {"to": "member", "phases": ["pvt"], "until": "2027-06-01"}
    ),
    f"POST {P}/reviews": decides(TPM, {"phase": "dvt"}),
    f"POST {ENTRY}/close": decides(DECIDERS, WHY, number="{scene.condition}"),
    f"POST {ENTRY}/confirm": decides(STEWARDS - {"axis-owner"}, WHY, number="{scene.waiver}"),
    f"POST {ENTRY}/reject": decides(STEWARDS, WHY, number="{scene.waiver}"),
    f"POST {ENTRY}/revoke": decides(DECIDERS, WHY, number="{scene.delegation}"),
}
"""Each is the scope, the roles that may, the body, and the rest of the path."""

OPEN_TO_ALL = {"GET /health"}


@pytest.fixture(scope="module")
def tokens(store, scene):
    """By role and scope. Only those who may add evidence can make a token for it."""
    return {
        (role, scope): bearer_for(store, role, scope, program="atlas" if scope == "evidence" else None)
        for role in SIGNED_IN
        for scope in SCOPES
        if scope != "evidence" or role in REPORTERS
    }


@pytest.fixture(scope="module")
def confined(store, scene):
    """The TPM's tokens for another program."""
    return {scope: bearer_for(store, "tpm", scope, program="other") for scope in SCOPES}


@pytest.fixture
def send(api, scene, undo, route):
    def send(headers):
        (method, path), (_, _, body, place) = route.split(), ROUTES[route]
        path = path.format(program_id="atlas", **place).format(scene=scene)
        given = {"content": body} if isinstance(body, bytes) else {"json": body}
        quickest = {"format": "html"} if path.endswith("/pack") else {}
        response = api.request(method, path, params=quickest, headers=headers, **given)
        assert not undo() or response.is_success
        return response

    return send


def test_every_route_is_in_the_table(api):
    paths = api.get("/openapi.json").json()["paths"]
    assert {f"{method.upper()} {path}" for path in paths for method in paths[path]} == {*ROUTES, *OPEN_TO_ALL}


def test_no_route_is_left_out_of_the_description(pytestconfig):
    sources = pytestconfig.rootpath.glob("npi/api/**/*.py")
    assert [file.name for file in sources if "include_in_schema" in file.read_text()] == []


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_serves_its_roles_with_its_scope_and_nobody_else(route, send, tokens, confined):
    scope, allowed, _, _ = ROUTES[route]
    responses = {role: send(token) for (role, held), token in tokens.items() if held == scope}
    answers = {role: response.status_code for role, response in responses.items()}
    for_supplier = responses.get("supplier") or send(tokens["supplier", "read"])
    assert not HIDDEN_FROM_SUPPLIERS.search(for_supplier.text)
    expected = {role: 200 if role in allowed else 403 if role in VIEWERS else 404 for role in answers}
    if route.endswith("/arrivals"):  # they are told why not
        expected["supplier"] = 403
    assert {role: 200 if status < 300 else status for role, status in answers.items()} == expected
    holder = min(allowed & REPORTERS)
    assert {send(tokens[holder, other]).status_code for other in SCOPES if other != scope} == {403}
    assert [send(headers).status_code for headers in ({}, {"Authorization": "Bearer npi_guess"})] == [
        401,
        401,
    ]
    assert "Confidential" not in (elsewhere := send(confined[scope])).text
    assert elsewhere.status_code == 404 or "{program_id}" not in route

import pytest

from tests.support.people import ATLAS, add_result, load_program

P = "/programs/atlas"


@pytest.fixture
def call(api, bearer, store, clock):
    load_program(store)

    def call(name, method, path, body=None, **given):
        return api.request(
            method, P + path, json=body, headers=bearer(name, "read", "plan", "decide"), **given
        )

    return call


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("/status", "status atlas"),
        ("/status?as_of=2027-03-08T09:00", "status atlas --as-of 2027-03-08T09:00"),
        ("/gates/DVT", "gate atlas dvt"),
        ("/ledger?since=1&group=ads", "ledger atlas --since 1 --group ads"),
        ("/batches", "evidence batches atlas"),
        ("/criteria/xid-clean/results?node=n01", "evidence records atlas xid-clean --node n01"),
        ("/nodes/n01/results?limit=1", "evidence records atlas --node n01 --limit 1"),
        ("/audit", "audit atlas"),
        ("/waiting", "waiting atlas --as ads-lead"),
    ],
)
def test_a_route_gives_what_its_command_prints(call, npi, store, path, command):
    add_result(store, time="2027-03-08T10:00:00Z")
    call("ads-lead", "POST", "/gates/dvt/veto", {"group": "ads", "reason": "Slow", "estimate": "3d"})
    assert call("ads-lead", "GET", path).text == npi(*command.split(), "--json").out.rstrip("\n")


def test_a_gate_is_signed_off_and_exited_and_the_ledger_names_the_api(call, store):
    add_result(store)
    seen = call("ads-lead", "GET", "/gates/dvt").json()["seen"]
    condition = {"text": "Rerun at scale", "owner": "tpm", "due": "2027-04-01"}
    steps = [
        ("ads-lead", "/gates/dvt/approve", {"group": "ads", "seen": seen, "conditions": [condition]}, 201),
        ("tpm", "/gates/dvt/exit", None, 409),
        ("feed-lead@example.com", "/gates/dvt/approve", {"group": "feed"}, 201),
        ("tpm", "/gates/dvt/exit", None, 201),
    ]
    assert [call(name, "POST", path, body).status_code for name, path, body, _ in steps] == [
        s[3] for s in steps
    ]
    assert [(e["kind"], e["by"], e["via"]) for e in call("viewer", "GET", "/ledger?since=1").json()] == [
        ("approved", "ads-lead", "api"),
        ("condition_set", "ads-lead", "api"),
        ("approved", "feed-lead@example.com", "api"),
        ("exited", "tpm", "api"),
    ]


def test_an_approval_is_refused_if_what_was_read_has_changed(call, store):
    seen = call("ads-lead", "GET", "/gates/dvt").json()["seen"]
    add_result(store)
    refused = call("ads-lead", "POST", "/gates/dvt/approve", {"group": "ads", "seen": seen})
    assert (refused.status_code, "has changed since you saw it" in refused.json()["error"]) == (409, True)


def test_a_veto_moves_the_schedule_and_names_a_task_that_it_cannot_wait_for(call, store):
    add_result(store)
    before = call("tpm", "GET", "/schedule").json()["gates"][0]["forecast"]
    veto = {"group": "ads", "reason": "Slow", "estimate": "10d", "tasks": ["absent"]}
    assert list(call("ads-lead", "POST", "/gates/dvt/veto", veto).json()["unlinked"]) == ["absent"]
    after = call("tpm", "GET", "/schedule").json()["gates"][0]["forecast"]
    assert (before, after) == ("2027-03-12T17:00:00", "2027-03-19T17:00:00")


def test_a_waiver_answers_202_until_a_second_person_confirms_it(call, store):
    add_result(store, "fail")
    request = ("tpm", "POST", "/criteria/xid-clean/waive", {"reason": "Bad cable", "until": "2027-04-01"})
    asked = call(*request)
    confirm = f"/ledger/{asked.json()['number']}/confirm"
    assert asked.status_code == 202
    assert [call(name, "POST", confirm).status_code for name in ("tpm", "hardware-owner")] == [403, 201]
    assert call("viewer", "GET", "/status").json()["criteria"][0]["state"] == "waived"
    assert call(*request).status_code == 201


def test_task_updates_make_revisions_and_a_clash_is_refused(call):
    def estimate(days):
        edits = [{"id": "burnin", "fields": {"estimate": days}}]
        return call("task-owner", "PATCH", "/tasks", {"base_revision": 1, "edits": edits, "reason": "Slower"})

    assert [estimate(days).status_code for days in ("8d", "8d", "9d")] == [201, 200, 409]
    estimates = [
        call("viewer", "GET", path).json()["program"]["tasks"][0]["estimate"] for path in ("/revisions/1", "")
    ]
    assert estimates == ["5d", "8d"]
    last = call("viewer", "GET", "/revisions").json()[-1]
    assert (last["revision"], last["by"], last["reason"]) == (2, "task-owner", "Slower")


def test_a_program_that_was_read_can_be_posted_back_unchanged(call):
    document = call("tpm", "GET", "").json()["program"]
    assert call("tpm", "POST", "/revisions", document).json()["changed"] is False


def test_a_change_of_signers_only_waits(call):
    posted = call("tpm", "POST", "/revisions", content=ATLAS.replace("[ads-lead]", "[tpm]"))
    assert (posted.status_code, posted.json()["revision"], posted.json()["request"]) == (202, 1, 2)


def test_a_posted_plan_is_merged_and_nothing_is_settled_in_silence(call):
    def post(rows, **choices):
        query = {"filename": "lab.csv", "prefix": "lab-"} | choices
        return call("tpm", "POST", "/revisions", content=f"id,name,duration\n{rows}", params=query)

    assert post("1,Rack,2\n2,Cable,3\n").status_code == 201
    call(
        "tpm",
        "PATCH",
        "/tasks",
        {"base_revision": 2, "edits": [{"id": "lab-1", "fields": {"estimate": "4d"}}]},
    )
    clash = post("1,Rack,5\n")
    assert (clash.status_code, "tasks.lab-1.estimate" in clash.json()["error"]) == (409, True)
    assert post("1,Rack,5\n", take="all").json()["missing"] == {"lab-2": "proposed"}
    assert post("1,Rack,5\n", retire="lab-2").json()["missing"] == {"lab-2": "retired"}


def test_an_uploaded_program_cannot_read_the_servers_files(call, write):
    plan = write("private.csv", "id,name,duration\n1,Confidential,5\n")
    posted = call("tpm", "POST", "/revisions", content=f"{ATLAS}plans: ['{plan}']\n")
    assert (posted.status_code, "Confidential" in posted.text + call("tpm", "GET", "").text) == (400, False)
    assert "private.csv" in posted.text


@pytest.mark.parametrize(
    ("method", "path", "given", "status", "words"),
    [
        ("GET", "/status?as_of=soon", {}, 400, 'query.as_of: "soon" is not a date'),
        ("GET", "/status?as-of=2027-03-01", {}, 400, 'parameter "as-of". Did you mean "as_of"?'),
        ("POST", "/gates/dvt/approve?seen=1.0.0", {"body": {"group": "ads"}}, 400, 'parameter "seen"'),
        ("GET", "/status?as_of=2027-03-08T11:00+02:00", {}, 400, "as %2B"),
        ("GET", "/gates/dtv", {}, 404, 'Did you mean "dvt"?'),
        ("GET", "/revisions/9", {}, 404, 'no revision "9"'),
        ("GET", "/revisions/99999999999999999999", {}, 400, "path.number"),
        ("POST", "/gates/dvt/reopen", {"body": {"raeson": "x"}}, 400, "body.raeson"),
        ("POST", "/gates/dvt/reopen", {"content": '{"reason": "x"}'}, 400, "Content-Type: application/json"),
        ("POST", "/revisions", {"content": ATLAS.replace("5d", "soon")}, 400, "upload:14"),
        (
            "POST",
            "/revisions",
            {"content": ATLAS.replace("id: atlas", "id: other")},
            400,
            'It is the program "other"',
        ),
        ("DELETE", "", {}, 405, "Method Not Allowed"),
    ],
)
def test_every_failure_has_one_shape_and_says_what_is_wrong(call, method, path, given, status, words):
    response = call("tpm", method, path, **given)
    assert (response.status_code, set(response.json())) == (status, {"error", "diagnostics"})
    assert words in response.json()["error"]


def test_half_a_character_in_json_is_bad_input(api, bearer):
    body = rb'{"base_revision": 1, "edits": [{"id": "burnin", "fields": {"estimate": "\ud83d"}}]}'
    headers = bearer("tpm", "plan") | {"Content-Type": "application/json"}
    assert "broken \\u escape" in api.patch(f"{P}/tasks", content=body, headers=headers).json()["error"]


def test_broken_json_is_named_with_its_place(api, bearer):
    headers = bearer("tpm", "decide") | {"Content-Type": "application/json"}
    error = api.post(f"{P}/gates/dvt/exit", content='{"reason" "x"}', headers=headers).json()["error"]
    assert error == "The body is not JSON: Expecting ':' delimiter, at character 11."


def test_the_manual_lists_every_route(api, pytestconfig):
    manual = (pytestconfig.rootpath / "docs/api.md").read_text()
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        written = path.replace("/programs/{program_id}/", "…/").replace("_id}", "}")
        assert [method for method in methods if f"`{method.upper()} {written}`" not in manual] == [], path

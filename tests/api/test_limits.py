import anyio
import pytest
from starlette.testclient import TestClient

from npi.api import limits
from npi.api.application import api_application
from npi.store import engines
from npi.store.programs import lock_program
from tests.support.people import ATLAS, load_program

LARGE = ATLAS.encode() + b"# a comment\n" * 100_000


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(engines, "LOCK_WAIT_SECONDS", 0.05)


@pytest.fixture(params=[bytes, lambda content: iter([content])], ids=["declared length", "chunked"])
def sent(request):
    return request.param


def test_json_over_a_mebibyte_is_refused_before_the_token_is_looked_at(api, sent):
    headers = {"Content-Type": "application/json"}
    assert api.patch("/programs/atlas/tasks", content=sent(LARGE), headers=headers).status_code == 413


def test_a_file_may_be_larger_up_to_the_upload_limit(api, bearer, sent, monkeypatch):
    token = bearer("tpm", "plan")
    assert api.post("/programs", content=sent(LARGE), headers=token).status_code == 201
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", len(LARGE) - 1)
    assert api.post("/programs", content=sent(LARGE), headers=token).status_code == 413


def test_an_address_over_its_rate_waits_and_others_do_not(site, monkeypatch):
    monkeypatch.setenv("NPI_REQUESTS_PER_MINUTE", "3")
    monkeypatch.setattr("throttled.utils.now_mono_f", lambda: now)
    application, now = api_application(), 0
    eager, other = (TestClient(application, client=(f"192.0.2.{n}", 1)) for n in (1, 2))
    answers = [eager.get("/health") for _ in range(4)]
    assert [each.status_code for each in answers] == [200, 200, 200, 429]
    assert other.get("/health").status_code == 200
    now += int(answers[-1].headers["Retry-After"])
    assert (now, [eager.get("/health").status_code for _ in range(2)]) == (20, [200, 429])


def test_a_busy_store_answers_503_and_the_retry_works(api, bearer, store):
    load_program(store)
    veto = {"json": {"group": "ads", "reason": "Slow"}, "headers": bearer("ads-lead", "decide")}
    with store.writing() as session:
        lock_program(session, "atlas")
        busy = api.post("/programs/atlas/gates/dvt/veto", **veto)
    assert (busy.status_code, busy.headers["Retry-After"]) == (503, "5")
    assert api.post("/programs/atlas/gates/dvt/veto", **veto).status_code == 201


@pytest.mark.parametrize(
    ("whole_body", "pause", "first"), [(True, 60, "veto"), (False, 60, "evidence"), (True, 0.01, "evidence")]
)
def test_a_delivery_pauses_briefly_for_a_change_that_has_all_arrived(whole_body, pause, first, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAUSE_SECONDS", pause)
    answered = []

    async def app(scope, receive, send):
        await receive()
        if scope["path"] == "/veto":
            await anyio.sleep(0.1)
        answered.append(scope["path"][1:])
        await send({"type": "http.response.start"})

    async def both():
        async def receive():
            return {"type": "http.request", "more_body": not whole_body}

        queue = limits.DeliveryQueue(app)
        async with anyio.create_task_group() as requests:
            for path in ("/veto", "/evidence"):
                scope = {"type": "http", "method": "POST", "path": path}
                requests.start_soon(queue, scope, receive, lambda _: anyio.sleep(0))

    anyio.run(both)
    assert len(answered) == 2 and answered[0] == first

"""The editor's routes. They take the dashboard's session, and the middleware has checked their origin."""

import mimetypes
from pathlib import Path
from typing import Annotated, Any, TypeVar

import orjson
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from npi.api.bodies import JsonBody, RawBody
from npi.api.editor import answers
from npi.api.editor.graph import drawing
from npi.api.editor.sheets import sheet_update
from npi.api.errors import add_error_handlers
from npi.api.limits import BodyLimit, allow_upload
from npi.services.figures.catalog import BASELINE_DATES
from npi.services.figures.stored import read_figure
from npi.services.plans.editor.commands import Command
from npi.services.plans.editor.drafts import Draft
from npi.services.plans.editor.session import Editing, edit_draft, save_draft
from npi.services.state.context import Context
from npi.services.state.site import SESSION_COOKIE, current_site

MAX_REQUEST_BYTES = 16 * 2**20
_MIN_PACKED_BYTES = 50_000


class Asking(JsonBody):
    program: str
    draft: Draft | None = None
    gate: str | None = None
    """The phase whose gate float is counted to, or "" for the plan's finish. By default, the next gate."""
    command: Command | None = None
    shown: str | None = None
    """The token of the sheet that the browser has."""
    task: str = ""
    within: str = ""
    """The box of the graph that is open."""


class Saving(JsonBody):
    program: str
    draft: Draft
    reason: str = ""


_Body = TypeVar("_Body", Asking, Saving)


def _viewer(request: Request) -> Context:
    site = current_site()
    if site.demo:
        name = request.query_params.get("as", "")
        context: Context | None = site.persona_context(name, administrator=name == "tpm")
    else:
        context = site.session_context(request.cookies.get(SESSION_COOKIE))
    if context is None:
        raise HTTPException(403, "You are signed out.")
    allow_upload(request, MAX_REQUEST_BYTES)
    return context


Viewer = Annotated[Context, Depends(_viewer)]


def edit(context: Viewer, body: RawBody) -> Response:
    asked = _parsed(Asking, body)
    editing = _editing(context, asked)
    gate = answers.chosen_gate(editing, asked.gate)
    baseline = read_figure(context, editing.snapshot, BASELINE_DATES, current_site().worker_runs.is_set())
    sheet = sheet_update(editing, gate, baseline.value, asked.shown)
    return _json(answers.state(editing, gate) | {"sheet": sheet, "baselineDue": not baseline.current})


def detail(context: Viewer, body: RawBody) -> Response:
    asked = _parsed(Asking, body)
    return _json(answers.detail(_editing(context, asked), asked.task))


def paths(context: Viewer, body: RawBody) -> Response:
    asked = _parsed(Asking, body)
    editing = _editing(context, asked)
    return _json(answers.next_paths(editing, answers.chosen_gate(editing, asked.gate)))


def graph(context: Viewer, body: RawBody) -> Response:
    asked = _parsed(Asking, body)
    editing = _editing(context, asked)
    assessment = editing.edited.assessment.with_servers
    coming = assessment.evaluation.next_gate
    gate = answers.chosen_gate(editing, asked.gate or None) or (coming.phase.id if coming else None)
    drawn = drawing(assessment, gate)
    chosen = drawn.chosen(asked.task, asked.within) if asked.task else None
    return _json(drawn.whole | {"chosen": chosen, "unsaved": editing.edited is not editing.saved})


def save(context: Viewer, body: RawBody) -> Response:
    asked = _parsed(Saving, body)
    revision = save_draft(context, asked.program, asked.draft, asked.reason)
    return _json({"revision": revision.number, "changed": revision.changed, "waiting": revision.waiting})


def editor_mount(files: Path) -> Mount:
    """`files` is the folder of the editor's scripts."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which no browser runs
    editor = FastAPI(openapi_url=None)
    for route in (edit, detail, paths, graph, save):
        editor.post(f"/{route.__name__}")(route)
    editor.mount("/static", StaticFiles(directory=files))
    add_error_handlers(editor)
    editor.add_middleware(BodyLimit)
    editor.add_middleware(GZipMiddleware, minimum_size=_MIN_PACKED_BYTES, compresslevel=1)
    return Mount("/plan-editor", editor)


def _editing(context: Context, asked: Asking) -> Editing:
    return edit_draft(context, asked.program, asked.draft, asked.command, current_site().worker_runs.is_set())


def _parsed(model: type[_Body], body: bytes) -> _Body:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        faults = (each | {"type": "value_error", "input": None} for each in error.errors())
        raise RequestValidationError(list(faults)) from None


def _json(value: Any) -> Response:
    return Response(orjson.dumps(value, default=str), media_type="application/json")

"""A program's assessment, in the shapes that the commands print."""

from fastapi import APIRouter, Response

from npi.api.bodies import json_response
from npi.api.dependencies import Reader
from npi.api.parameters import AsOf
from npi.reports.schemas.schedule import ScheduleJson, schedule_json
from npi.reports.schemas.status import SeenGateJson, StatusJson, gate_json, status_json
from npi.services.state.snapshots import load_snapshot

router = APIRouter(prefix="/programs/{program_id}", tags=["Status"])


@router.get("/status", response_model=StatusJson)
def get_status(context: Reader, program_id: str, as_of: AsOf = None) -> Response:
    """As `npi status --json`."""
    found = load_snapshot(context, program_id, as_of)
    return json_response(status_json(found.assessment, found.entries))


@router.get("/gates/{phase_id}", response_model=SeenGateJson)
def get_gate(context: Reader, program_id: str, phase_id: str, as_of: AsOf = None) -> Response:
    """As `npi gate --json`, with `seen` to pass to an approval."""
    found = load_snapshot(context, program_id, as_of)
    gate = found.assessment.gate(phase_id)
    return json_response(gate_json(found.assessment, gate, found.watermark.token))


@router.get("/schedule", response_model=ScheduleJson)
def get_schedule(context: Reader, program_id: str, as_of: AsOf = None) -> Response:
    """As `npi schedule --json`, with the delays that evidence and decisions bring."""
    return json_response(schedule_json(load_snapshot(context, program_id, as_of).assessment.schedule))

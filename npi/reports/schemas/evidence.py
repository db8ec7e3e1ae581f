"""Results and batches as the JSON that scripts rely on."""

from dataclasses import asdict
from typing import Any

from npi.model.evidence.results import Batch, Result


def result_json(result: Result) -> dict[str, Any]:
    return result._asdict() | {"labels": dict(result.labels)}


def record_json(result: Result, batch: int, left_out: str) -> dict[str, Any]:
    return result_json(result) | {"batch": batch, "left_out": left_out or None}


def batch_json(batch: Batch, withdrawn: bool) -> dict[str, Any]:
    return asdict(batch) | {"withdrawn": withdrawn}

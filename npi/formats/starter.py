"""Aids for writing a program file: a commented one to begin from, and a schema for editors."""

from datetime import date, timedelta
from pathlib import Path
from string import Template
from typing import Any

from npi.formats.program_file.plan_files import PlanFile
from npi.model.program.program import Program

_TEXT = {"type": ["string", "number"]}


def starter_program(today: date) -> str:
    template = Template(Path(__file__).with_name("starter_program.yaml").read_text(encoding="utf-8"))
    return template.substitute(start=today, supplier_ga=today + timedelta(days=14))


def program_file_schema() -> dict[str, Any]:
    """The model's schema, widened by the short forms that the reader takes."""
    schema, plan_file = Program.model_json_schema(), PlanFile.model_json_schema()
    models, keys = schema["$defs"], schema["properties"]
    models |= plan_file.pop("$defs") | {"PlanFile": plan_file}
    keys["plans"] = {"type": "array", "items": {"$ref": "#/$defs/PlanFile"}}
    models["Assignment"] = {"anyOf": [_TEXT, models["Assignment"]]}
    models["Phase"]["required"] = ["id"]
    used = {"use": {"type": "string"}, "with": {"type": "object"}, "rule": {"type": "object"}}
    from_library = models["Criterion"] | {
        "properties": models["Criterion"]["properties"] | used,
        "required": ["use"],
    }
    keys["criteria"]["items"] = {"anyOf": [keys["criteria"]["items"], from_library]}
    for key in ("phases", "axes", "product_groups", "criteria", "plans"):
        keys[key]["items"] = {"anyOf": [_TEXT, keys[key]["items"]]}
    for key in ("exited", "nodes"):
        keys[key] = {"anyOf": [keys[key], {"type": "array"}]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_lenient(schema)}


def _lenient(schema: Any) -> Any:
    """Every scalar is read as text, and one item may stand for a list of it."""
    if isinstance(schema, list):
        return [_lenient(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    widened = {
        key: _lenient(value)
        for key, value in schema.items()
        if not (key == "title" and isinstance(value, str))
    }
    if widened.get("type") in ("string", "array") and "enum" not in widened and "const" not in widened:
        widened["type"] = sorted({widened["type"], "string", "number"})
    return widened

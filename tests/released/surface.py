"""The names that a script can use. `python surface.py FILE` records those of the installed release."""

import gzip
import inspect
import json
import sys
from pathlib import Path

import typer

import npi
from npi.api.application import api_application
from npi.cli.main import application
from npi.model.program.program import Program


def surface():
    """The options and keys of each command, route, Python name and file, and which are required."""
    document = api_application().openapi()
    schema = Program.model_json_schema()
    return {
        **dict(commands(typer.main.get_command(application()), "npi")),
        **{
            f"{method.upper()} {path}": route(operation, document["components"]["schemas"])
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
        },
        **{f"npi.{name}": parameters(getattr(npi, name)) for name in npi.__all__},
        "program file": dict.fromkeys(keys(schema, schema["$defs"]), False),
    }


def commands(command, name):
    taken, arguments = {}, 0
    for each in command.params:
        if each.param_type_name == "argument":
            arguments += 1
            taken[f"argument {arguments}"] = each.required
        else:
            form = "" if each.is_flag else " VALUE"
            taken |= {option + form: each.required for option in (*each.opts, *each.secondary_opts)}
    yield name, taken
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def route(operation, definitions):
    taken = {
        f"?{each['name']}": each["required"]
        for each in operation.get("parameters", ())
        if each["in"] == "query"
    }
    if body := json_schema(operation.get("requestBody", {})):
        needed = resolved(body, definitions).get("required", ())
        taken |= {f"body {key}": key in needed for key in keys(body, definitions)}
    for status, answer in operation["responses"].items():
        if status.startswith("2"):
            taken |= {f"answer {key}": False for key in keys(json_schema(answer), definitions)}
    return taken


def json_schema(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})


def resolved(schema, definitions):
    return definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def keys(schema, definitions, within=()):
    """The dotted path of every key, at any depth."""
    if not isinstance(schema, dict) or schema in within:
        return
    within, schema = (*within, schema), resolved(schema, definitions)
    for name, value in schema.get("properties", {}).items():
        yield name
        yield from (f"{name}.{key}" for key in keys(value, definitions, within))
    for inner in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), schema.get("items")):
        yield from keys(inner, definitions, within)


def parameters(exported):
    found = inspect.signature(exported).parameters.values() if inspect.isfunction(exported) else ()
    return {
        each.name if each.kind is each.KEYWORD_ONLY else f"{position} {each.name}": each.default is each.empty
        for position, each in enumerate(found, 1)
    }


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(gzip.compress(json.dumps(surface(), sort_keys=True).encode(), mtime=0))

"""Checks a stand-in's requests and replies against its vendor's OpenAPI description.

The descriptions are not committed. `.ci/run` puts two of them in .tools/openapi. NPI_API_DESCRIPTIONS names
another folder, which must hold all three: github.json, jira_cloud.json and jira_dc.json.
"""

import os
import re
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import orjson
from jsonschema import Draft4Validator

_GIVEN = os.environ.get("NPI_API_DESCRIPTIONS")
FOLDER = Path(_GIVEN or Path(__file__).parents[3] / ".tools/openapi")
DESCRIBED = ("github", "jira_cloud", *(["jira_dc"] if _GIVEN else []))
AVAILABLE = bool(_GIVEN) or FOLDER.exists()

_JIRA_PATHS = ("myself", "field", "status", "project/{projectIdOrKey}", "issue/{issueIdOrKey}")
_PATHS = {
    "github": ["/repos/{owner}/{repo}/issues", "/repos/{owner}/{repo}/issues/{issue_number}"],
    "jira_cloud": [f"/rest/api/3/{path}" for path in (*_JIRA_PATHS, "search/jql")],
    "jira_dc": [f"/api/2/{path}" for path in (*_JIRA_PATHS, "search")],
}
_FIELD_SCHEMAS = {
    "jira_cloud": ("StatusDetails", "Priority", "UserDetails", "Version"),
    "jira_dc": ("StatusJsonBean", "PriorityJsonBean", "UserJsonBean", "VersionBean"),
}


def check(kind, address, status, body):
    """Of a GET. Raises AssertionError or ValidationError."""
    url = urlsplit(address)
    path = url.path.removeprefix("/rest") if kind == "jira_dc" else url.path
    found = [each for pattern, each in _operations(kind).items() if re.fullmatch(pattern, path)]
    assert found, f"{path} is not described"
    parameters, replies = found[0]
    for name, texts in parse_qs(url.query, keep_blank_values=True).items():
        assert name in parameters, f"{path} has no parameter {name}"
        parameters[name].validate(_typed(parameters[name].schema, texts))
    assert str(status) in replies, f"{path} does not answer {status}"
    if replies[str(status)]:
        replies[str(status)].validate(body)


def _typed(schema, texts):
    if schema.get("type") == "array":
        return texts
    (text,) = texts
    return int(text) if schema.get("type") == "integer" else text


@cache
def _operations(kind):
    """Only the paths that npi uses, with their references resolved."""
    document, operations = orjson.loads((FOLDER / f"{kind}.json").read_bytes()), {}
    if kind in _FIELD_SCHEMAS:
        _describe_fields(kind, document["components"]["schemas"])
    if kind == "jira_dc":
        _correct_data_center(document)
    for path in _PATHS[kind]:
        operation = _resolved(document, document["paths"][path]["get"])
        in_query = (each for each in operation.get("parameters", ()) if each["in"] == "query")
        schemas = {
            status: reply.get("content", {}).get("application/json", {}).get("schema")
            for status, reply in operation["responses"].items()
        }
        operations[re.sub(r"\{\w+\}", "[^/]+", path)] = (
            {each["name"]: Draft4Validator(each["schema"]) for each in in_query},
            {status: schema and Draft4Validator(schema) for status, schema in schemas.items()},
        )
    return operations


def _resolved(document, node, within=()):
    """As JSON Schema, and stricter: a key that the vendor does not list is an error."""
    if isinstance(node, list):
        return [_resolved(document, each, within) for each in node]
    if not isinstance(node, dict):
        return node
    if reference := node.get("$ref"):
        if reference in within or reference.startswith("#/components/examples"):
            return {}
        _, _, section, name = reference.split("/")
        return _resolved(document, document["components"][section][name], (*within, reference))
    schema = {key: _resolved(document, value, within) for key, value in node.items()}
    if schema.get("type") == "object" and "properties" in schema:
        schema.setdefault("additionalProperties", False)
    return {"anyOf": [{"type": "null"}, schema]} if schema.get("nullable") is True else schema


def _named(name):
    return {"$ref": f"#/components/schemas/{name}"}


def _describe_fields(kind, schemas):
    """Atlassian leaves an issue's fields untyped, but describes these objects elsewhere."""
    status, priority, user, version = map(_named, _FIELD_SCHEMAS[kind])
    typed = {"status": status, "fixVersions": {"type": "array", "items": version}}
    typed |= {
        "priority": {"nullable": True, "allOf": [priority]},
        "assignee": {"nullable": True, "allOf": [user]},
    }
    schemas["IssueBean"]["properties"]["fields"] = {"properties": typed}


def _correct_data_center(document):
    """Its description is generated from Java types, and departs from the product's REST reference."""
    schemas = document["components"]["schemas"]
    schemas["StringList"] = {"type": "string"}  # described as an object, though it is in a query
    schemas["ProjectBean"]["properties"]["issueTypes"] = {
        "type": "array",
        "items": _named("IssueTypeJsonBean"),
    }
    for path in ("/api/2/field", "/api/2/status"):  # lists, described as one item
        reply = document["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]
        reply["schema"] = {"type": "array", "items": reply["schema"]}

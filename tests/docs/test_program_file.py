"""docs/program-file.md against the models."""

import json
import re
from typing import get_args

import jsonschema
import pytest
import yaml
from pydantic import BaseModel

from npi.formats.program_file.plan_files import PlanFile
from npi.formats.starter import program_file_schema
from npi.model.plan.tasks import Task
from npi.model.program.criteria import Criterion
from npi.model.program.program import Axis, Phase, ProductGroup, Program
from tests.docs.pages import ROOT, blocks, code_in, first_column, page, rows, section

PAGE = page("program-file")
HEADINGS = {
    Program: "Program",
    Phase: "Phase",
    Axis: "Axis",
    ProductGroup: "Product group",
    Task: "Task",
    Criterion: "Criterion",
}
ONLY_IN_FILES = {Program: {"plans": PlanFile}, Criterion: {"use": str, "with": dict}}


def keys_of(model):
    model.model_rebuild()
    own = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    return own | ONLY_IN_FILES.get(model, {})


def keys_within(annotation):
    """At any depth, of the models that have no table of their own."""
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return {key for part in get_args(annotation) for key in keys_within(part)}
    own = {} if annotation in HEADINGS else keys_of(annotation)
    return {*own, *(key for part in own.values() for key in keys_within(part))}


@pytest.mark.parametrize("model", HEADINGS)
def test_a_table_has_exactly_its_models_keys(model):
    assert first_column(section(PAGE, HEADINGS[model])) == set(keys_of(model))


@pytest.mark.parametrize("model", HEADINGS)
def test_an_inner_key_is_in_its_row_or_on_the_page_that_the_row_links_to(model):
    for keys, meaning, *_ in rows(section(PAGE, HEADINGS[model])):
        text = "\n".join([meaning, *map(page, re.findall(r"\(([\w-]+)\.md", meaning))])
        inner = {key for outer in code_in(keys) for key in keys_within(keys_of(model)[outer])}
        assert [key for key in inner if not re.search(rf"`{key}`|\b{key}:", text)] == [], keys


def test_the_example_loads_without_a_warning(npi, write):
    run = npi("schedule", write("atlas.yaml", dict(blocks(PAGE))["yaml"]), "--json")
    assert (run.json["critical_path"], run.err) == (["burnin", "links"], "")


def test_the_schema_takes_every_example_in_the_manual():
    schema = program_file_schema()
    examples = [
        json.loads(json.dumps(yaml.safe_load(content), default=str))
        for path in ROOT.glob("docs/*.md")
        for language, content in blocks(page(path.stem))
        if language == "yaml"
    ]
    of_programs = [each for each in examples if all(key in list(schema["properties"]) for key in each)]
    assert len(of_programs) > 8
    for example in of_programs:
        jsonschema.validate({"id": "atlas", "start": "2027-03-01"} | example, schema)

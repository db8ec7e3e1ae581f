import json

import jsonschema
import pytest
import yaml

from npi.formats.bundled import BUNDLED
from npi.formats.starter import program_file_schema


def as_an_editor_reads(path):
    return json.loads(json.dumps(yaml.safe_load(path.read_text()), default=str))


def test_the_starter_program_loads_and_fits_its_schema(npi, tmp_path):
    file = tmp_path / "program.yaml"
    assert npi("init", file).code == 0
    jsonschema.validate(as_an_editor_reads(file), json.loads((tmp_path / "program.schema.json").read_text()))
    assert npi("load", file).code == 0
    assert npi("status", "my-platform", "--json").json["gates"][0]["state"] == "blocked"


def test_init_never_overwrites(npi, write):
    file = write("program.yaml", "mine")
    assert npi("init", file).code == 2
    assert file.read_text() == "mine"


def test_the_schema_takes_the_samples_and_catches_a_misspelt_key():
    validator = jsonschema.Draft202012Validator(program_file_schema())
    samples = [as_an_editor_reads(path) for path in BUNDLED.glob("sample_programs/*/program.yaml")]
    assert len(samples) == 3
    for sample in samples:
        validator.validate(sample)
    samples[0]["tasks"][0]["estmate"] = "5d"
    with pytest.raises(jsonschema.ValidationError):
        validator.validate(samples[0])


def test_a_folder_is_not_a_place_to_write_a_program(npi, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert npi("init", ".").code == 2

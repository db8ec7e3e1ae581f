"""Whatever is done to a program file, it loads and has a status, or is refused and changes nothing."""

import copy
import json
import os
import random
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from npi.formats.bundled import BUNDLED
from npi.formats.input_file import InputFile
from npi.formats.yaml_tree import read_document
from tests.faults.contents import contents
from tests.formats.plans.test_fuzz import ODD, mutated

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
EVERY_KEY = Path(__file__).parents[2] / "released" / "first" / "program.yaml"
SAMPLES = sorted(BUNDLED.glob("sample_programs/*/program.yaml"))
ODD_VALUES = [
    *ODD,
    *(None, [], {}, [[]], [None], {"id": None}, {"id": ["a"]}, "\ud800", "a\x00b", "\u2028", " ", "true"),
    *(
        "1e308",
        "-1e308",
        "1e-320",
        str(2**63),
        str(2**31),
        "0d",
        "99ed",
        "36000ed",
        "25000d",
        "0.001m",
        "100%",
    ),
    *("1900-01-01T00:00", "2999-12-31T23:59", "0001-01-01", "n[1-1000]", "n[", "Pacific/Kiritimati", "../x"),
]


def places(tree):
    """Every value, as its holder and its key there."""
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


def with_values_changed(chance, tree):
    tree = copy.deepcopy(tree)
    for _ in range(chance.randint(1, 2)):
        every = list(places(tree))
        holder, key = chance.choice(every)
        alike = [other[name] for other, name in every if name == key]
        holder[key] = copy.deepcopy(chance.choice(chance.choice([ODD_VALUES, alike])))
    return json.dumps(tree).encode()


@pytest.fixture(params=["starter", EVERY_KEY, *SAMPLES], ids=lambda seed: Path(seed).parent.name or seed)
def original(request, npi, tmp_path, clock):
    clock.move_to(datetime(2026, 3, 12, tzinfo=UTC))
    if request.param == "starter":
        assert npi("init", tmp_path / "program.yaml").code == 0
    else:
        shutil.copytree(request.param.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "program.yaml"


def test_a_damaged_program_file_loads_whole_or_not_at_all(npi, store, original):
    text, tree = original.read_bytes(), read_document(InputFile.of_path(original)).tree
    chance, codes = random.Random(tree["id"]), set()
    for number in range(ROUNDS):
        name = f"p{number // 2}"  # so that some are revisions
        if number % 4 == 3:
            data = mutated(chance, text.replace(f"id: {tree['id']}\n".encode(), f"id: {name}\n".encode()))
        else:
            data = with_values_changed(chance, tree | {"id": name})
        original.write_bytes(data)
        before = contents(store)
        loaded = npi("load", original, "--as", "tpm", "--reason", "A trial")
        codes.add(loaded.code)
        if loaded.code == 0:
            stored = loaded.out.splitlines()[-1].rpartition(" is ")[0]
            assert npi("status", stored, "--json").json["gates"], data
        elif "only proposed" not in loaded.err:
            assert loaded.err and contents(store) == before, data
    assert {0, 2} <= codes

import shutil
import subprocess
import sys
import tomllib

from npi.store.schema import MIGRATIONS
from tests.docs.pages import ROOT, blocks, code_in, page, rows, section

PAGE = page("architecture")
WITH_A_NEW_TABLE = """
from pathlib import Path
from sqlmodel import Field, SQLModel
from npi.store import schema

schema.MIGRATIONS = Path("migrations")

class Remark(SQLModel, table=True):
    id: int = Field(primary_key=True)
    text: str
"""
THEN_USE_IT = """
from npi.store.database import Store

with Store("sqlite:///later.db").engine.begin() as connection:
    connection.execute(Remark.__table__.insert().values(text="It has the table"))
"""


def test_the_layers_are_those_that_the_linter_holds():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    assert [" | ".join(code_in(row[0])) for row in rows(section(PAGE, "Layers"))] == layers


def test_the_recipe_drafts_a_migration_that_works(tmp_path):
    shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    script = WITH_A_NEW_TABLE + dict(blocks(PAGE))["python"] + THEN_USE_IT
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr

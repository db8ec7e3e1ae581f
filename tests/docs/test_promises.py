import inspect

import npi as api
from tests.docs.pages import blocks, first_column, page, section

PYTHON = section(page("promises"), "Python")


def as_written(name):
    exported = getattr(api, name)
    if not inspect.isfunction(exported):
        return name
    parameters = inspect.signature(exported).parameters.values()
    bare = [inspect.Parameter(each.name, each.kind) for each in parameters]
    return f"{name}{inspect.Signature(bare)}"


def test_the_page_lists_exactly_what_is_exported():
    assert first_column(PYTHON) == set(map(as_written, api.__all__))


def test_the_example_runs_on_the_starter_program(npi, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert (npi("init").code, npi("load", "program.yaml").code) == (0, 0)
    exec(dict(blocks(PYTHON))["python"], {})
    printed = capsys.readouterr().out
    assert "'burnin', 'pvt-build']" in printed
    assert "dvt blocked" in printed

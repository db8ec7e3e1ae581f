"""docs/commands.md against the real commands."""

import re

import pytest
import typer

from npi.cli.main import application
from tests.docs.pages import code_in, page, rows, section

PAGE = page("commands")
FAMILIES = {name: code_in(listed) for name, listed in re.findall(r"(?m)^\| \*(\w+)\* \|(.*?)\|", PAGE)}
USAGES = {
    re.match(r"`([a-z -]+?)(?: [A-Z\[]| -|`)", row[0])[1]: row
    for row in rows(PAGE[PAGE.index("## Plans") : PAGE.index("## The JSON")])
}


def commands_of(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(commands_of(typer.main.get_command(application())))


def usage_of(parameter):
    if parameter.param_type_name == "option":
        return f"{parameter.opts[-1]} {parameter.metavar}"
    written = parameter.metavar.replace("|", r"\|") + "..." * (parameter.nargs != 1)
    return written if parameter.required else f"[{written}]"


def test_the_page_lists_exactly_the_commands():
    assert set(USAGES) == set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_line_has_its_arguments_and_options(name):
    usage, _, others = USAGES[name]
    parameters = COMMANDS[name].params
    optional = [each for each in parameters if each.param_type_name == "option" and not each.required]
    assert usage == f"`{' '.join([name, *(usage_of(each) for each in parameters if each not in optional)])}`"
    of_families = [option for family in re.findall(r"\*(\w+)\*", others) for option in FAMILIES[family]]
    assert sorted([*code_in(others), *of_families]) == sorted(each.opts[0] for each in optional)


def test_the_page_has_every_key_of_status(npi, write, clock):
    program = """
        id: atlas
        start: 2027-03-01
        supplier_ga: 2027-03-01
        phases: [dvt, pvt]
        tpms: tpm
        product_groups: [{id: ads, signers: ads-lead}]
        tasks: [{id: build, phase: pvt, estimate: 20d}]
        criteria:
          - {id: boots, phase: dvt, rule: {kind: all_pass, check: boot}}
          - {id: cools, phase: pvt, rule: {kind: all_pass, check: cooling}}
    """
    npi("load", write("atlas.yaml", program))
    npi(
        "evidence", "add", "atlas", write("r.csv", "time,check,status,node\n2027-03-08T09:00Z,boot,pass,n1\n")
    )
    for line in (
        "waive atlas cools --until 2027-03-10 --reason Soon --as tpm",
        "confirm atlas 2 --as ads-lead",
        "withdraw atlas 1 --reason Wrong --as tpm",
        "approve atlas dvt --group ads --as ads-lead --condition Runbook --owner tpm --due 2027-04-01",
        "baseline atlas --as tpm",
    ):
        assert npi(*line.split()).code == 0
    status = npi("status", "atlas", "--json").json
    described = {
        path: code_in(holds)
        for keys, holds in rows(section(PAGE, "The JSON of status"))
        for path in code_in(keys)
    }
    assert set(status) == {path for path in described if "." not in path}
    for path, keys in described.items():
        found = values_at(status, path)
        assert found, path
        if isinstance(found[0], dict):
            assert set(found[0]) == set(keys), path


def values_at(document, path):
    found = [document]
    for key in path.split("."):
        held = (each[key] if isinstance(each[key], list) else [each[key]] for each in found)
        found = [value for values in held for value in values if value is not None]
    return found

"""`npi criteria`."""

from textwrap import fill, indent
from typing import TYPE_CHECKING, Annotated, Any

import typer

from npi.cli.options import EVIDENCE_PANEL, Json
from npi.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from npi.services.plans.library import LibraryCriterion


commands = typer.Typer()

_WIDTH = 100


@commands.command(rich_help_panel=EVIDENCE_PANEL)
def criteria(
    name: Annotated[str | None, typer.Argument(metavar="CRITERION", help="The criterion to explain.")] = None,
    axis: Annotated[str | None, typer.Option("--axis", metavar="AXIS", help="List only this axis.")] = None,
    phase: Annotated[
        str | None, typer.Option("--phase", metavar="PHASE", help="List only this phase.")
    ] = None,
    json: Json = False,
) -> None:
    """List the criteria in the library, or explain one."""
    from npi.reports.schemas.evidence import LibraryCriterionJson
    from npi.services.imports.files import library
    from npi.services.plans.library import library_criteria, library_criterion

    found = [library_criterion(library(), name)] if name else library_criteria(library(), axis, phase)
    if json:
        shapes = [
            LibraryCriterionJson.of(**each.criterion.model_dump(mode="json"), parameters=each.parameters)
            for each in found
        ]
        print_json(shapes[0] if name else shapes)
    elif name:
        _explain(found[0])
    else:
        listed = (each.criterion for each in found)
        rows = [(each.id, each.phase, each.axis, each.rule.kind, each.name) for each in listed]
        print_table("Criteria", ("Id", "Phase", "Axis", "Rule", "Asks that"), rows)
        say("The figures are starting points. `npi criteria ID` gives their source, and how to change them.")


def _explain(found: "LibraryCriterion") -> None:
    criterion = found.criterion
    facts = {
        "Axis": criterion.axis,
        "Phase": criterion.phase,
        "Rework": criterion.rework,
        "Rerun": criterion.rerun,
    }
    say(f"{criterion.id}: {criterion.title}")
    say("   ".join(f"{what}: {value}" for what, value in facts.items() if value))
    for heading, text in (("Why", criterion.rationale), ("Source", criterion.source)):
        if text:
            say("\n" + fill(f"{heading}: {text}", _WIDTH))
    say("\nRule:\n" + _as_yaml(dict(found.rule)))
    use = {"use": criterion.id} | ({"with": dict(found.parameters)} if found.parameters else {})
    say("\nIn a program file, with its defaults:\n" + _as_yaml({"criteria": [use]}))


def _as_yaml(tree: dict[str, Any]) -> str:
    import yaml

    # Every value in a program file is read as text, so a number needs no quotes.
    class Plain(yaml.SafeDumper):
        yaml_implicit_resolvers = {}  # noqa: RUF012

    return indent(
        yaml.dump(tree, Dumper=Plain, sort_keys=False, allow_unicode=True, width=_WIDTH), "  "
    ).rstrip()

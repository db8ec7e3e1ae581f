"""Every command that takes `--as`, as a supplier."""

from tests.access.scene import HIDDEN_FROM_SUPPLIERS, PROGRAM

OWN_ROWS = {("deliveries", "list"): 0, ("deliveries", "promise"): 0, ("deliveries", "receive"): 1}
"""With their exit status. To the rest, the program does not exist."""
VALUES = {"PROGRAM": "atlas", "FILE|PROGRAM": "atlas", "DELIVERY": "trays", "DATE": "2027-03-12"}
EXTRA = {
    ("what-if",): ["--late", "trays=1d"],
    ("deliveries", "promise"): ["--reason", "Why"],
    ("token", "create"): ["--program", "atlas"],
}


def commands_with_as(command, path=()):
    for name, each in getattr(command, "commands", {}).items():
        yield from commands_with_as(each, (*path, name))
    if any("--as" in parameter.opts for parameter in command.params):
        yield path, command


def test_no_command_shows_a_supplier_more_than_their_rows(
    npi, command_line, store, scene, undo, write, monkeypatch
):
    monkeypatch.setenv("NPI_DATABASE_URL", str(store.engine.url))
    sheet = write("sheet.csv", "id,part,qty,serial,probability,action,owner\n1,Fans,2,S1,5%,Call,a\n")
    statuses = {}
    for path, command in commands_with_as(command_line):
        values = VALUES | {
            "FILE": write("atlas.yaml", PROGRAM) if path == ("load",) else sheet,
            "SCOPE": "evidence",
        }
        arguments = [*path, "--as", "supplier", *EXTRA.get(path, ())]
        for each in (each for each in command.params if each.required and "--as" not in each.opts):
            arguments += [name for name in each.opts[:1] if name.startswith("-")]
            arguments.append(values.get((each.metavar or "").rstrip("."), "1"))
        run = npi(*arguments)
        assert not HIDDEN_FROM_SUPPLIERS.search(run.out + run.err), path
        statuses[path] = (
            "unknown"
            if 'There is no program "atlas"' in run.err
            else (run.code if path in OWN_ROWS else run.err)
        )
    assert statuses == dict.fromkeys(statuses, "unknown") | OWN_ROWS

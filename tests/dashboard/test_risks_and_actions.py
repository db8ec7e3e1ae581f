"""The Risks tab and the Actions tab."""

from datetime import date, timedelta

import pytest

from tests.dashboard.reading import field, plain, press, text_of
from tests.support.people import load_program

PROGRAM = f"""
id: p
start: {date.today()}
phases: [evt]
tpms: [tpm]
tasks: [{{id: layout, name: Board layout, phase: evt, estimate: 20d, range: [20d, 20d]}}]
"""


def words(app):
    return " ".join(text_of(app).split())


def test_a_risk_is_added_ranked_and_marked_as_occurred_by_its_owner(open_page, demo):
    load_program(demo.store, PROGRAM)
    app = open_page("bugs-and-risks", program="p", view="risks")
    typed = {"Name": "<b>Respin</b>", "Task": "layout", "Probability": "40", "Impact": "15d", "Owner": "lead"}
    for label, value in typed.items():
        field(app, label).set_value(value)
    assert "could be a percentage or a score" in plain(press(app, "Add it").error[0])
    field(app, "Probability").set_value("40%")
    assert "<b>Respin</b> Board layout 40% of 15d 15 " in words(press(app, "Add it"))

    app = open_page("bugs-and-risks", program="p", view="risks", **{"as": "lead"})
    field(app, "Change a risk").set_value("b-respin-b").run()
    field(app, "State").set_value("occurred")
    assert "Add its delay" in plain(press(app, "Save the risk").warning[0])
    assert "Occurred: not drawn" in words(app)


def test_an_action_is_raised_falls_overdue_and_is_closed(open_page, demo):
    load_program(demo.store, PROGRAM)
    app = open_page("review", program="p", view="actions")
    field(app, "Action").set_value("Send the report")
    field(app, "Owner").set_value("tpm")
    assert "raised action 1" in plain(press(app, "Raise it").success[0])
    later = open_page("review", program="p", view="actions", day=str(date.today() + timedelta(days=20)))
    assert "Overdue by 1" in words(later)

    field(app, "Update an action").set_value("1").run()
    field(app, "A sentence, for the ledger and the pack").set_value("Sent")
    assert "closed action 1" in plain(press(app, "Close it").success[0])
    assert "Send the report" not in words(app)


@pytest.mark.parametrize(
    ("page", "view", "sheet"),
    [
        ("bugs-and-risks", "risks", "name,probability,impact,task,Mood\nRespin,40%,15d,layout,Calm\n"),
        ("bugs-and-risks", "deliveries", "part,supplier,quantity,Mood\nTrays,tray-supplier,64,Calm\n"),
        ("review", "actions", "action,owner,due,Mood\nSend the report,tpm,2099-01-05,Calm\n"),
    ],
)
def test_a_sheet_is_imported_and_its_unread_column_is_named(open_page, demo, page, view, sheet):
    load_program(demo.store, PROGRAM)
    app = open_page(page, program="p", view=view)
    app.file_uploader[0].set_value(("list.csv", sheet.encode(), "text/csv")).run()
    app = press(app, "Import it")
    assert plain(app.success[0]) == f"{view.capitalize()}: 1 added, 0 changed and 0 unchanged."
    assert "Mood" in plain(app.warning[0])

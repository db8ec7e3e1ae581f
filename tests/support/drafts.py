"""Typing into the plan editor, without saving."""

from npi.readiness.what_if.impact import moves_between
from npi.services.plans.editor.commands import Command
from npi.services.plans.editor.session import edit_draft


def unsaved_moves(context, program, task, **cells):
    editing = edit_draft(context, program, None, Command(do="set", ids=(task,), cells=cells))
    assert not editing.refusal
    return moves_between(editing.saved.assessment.with_servers, editing.edited.assessment.with_servers)

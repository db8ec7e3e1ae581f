"""Keeping the plan current."""

from npi.dashboard import address
from npi.dashboard.views.update import history, progress, task_form
from npi.dashboard.visit import Visit


def show(visit: Visit) -> None:
    address.tabs(
        visit,
        {
            "Progress": progress.show,
            "Add or edit a task": task_form.show,
            "Not updated": history.show_silent_owners,
            "Undo": history.show_revisions,
        },
    )

"""The Update page: recording progress and editing tasks."""

from npi.dashboard import query_params
from npi.dashboard.context import PageContext
from npi.dashboard.views.update import history, progress, task_form


def show(page: PageContext) -> None:
    query_params.tabs(
        page,
        {
            "Progress": progress.show,
            "Add or edit a task": task_form.show,
            "Not updated": history.show_silent_owners,
            "Undo": history.show_revisions,
        },
    )

"""Phase reviews: the packs, the exit and the ledger."""

from npi.dashboard import query_params
from npi.dashboard.context import PageContext
from npi.dashboard.views.review import exit, ledger, packs


def show(page: PageContext) -> None:
    query_params.tabs(
        page,
        {
            "Packs": packs.show,
            "Compare": packs.show_comparison,
            "Exit": exit.show,
            "Requests": ledger.show_open_requests,
            "Ledger": ledger.show,
        },
    )

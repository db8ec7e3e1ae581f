"""Phase reviews: the packs, the exit and the ledger."""

from npi.dashboard import address
from npi.dashboard.views.review import exit, ledger, packs
from npi.dashboard.visit import Visit


def show(visit: Visit) -> None:
    address.tabs(
        visit,
        {
            "Packs": packs.show,
            "Compare": packs.show_comparison,
            "Exit": exit.show,
            "Requests": ledger.show_open_requests,
            "Ledger": ledger.show,
        },
    )

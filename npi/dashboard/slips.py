"""A move of a date, split among its causes."""

from collections.abc import Sequence

from npi.dashboard.blocks import link, table
from npi.dashboard.grids import node_url
from npi.dashboard.visit import Visit
from npi.model.wording import count
from npi.readiness.slips.account import Account
from npi.reports.diff_words import signed_days
from npi.reports.goal_words import cause_words


def account_table(visit: Visit, moved: Account, most: int) -> None:
    known = visit.assessment.schedule.network.index
    rows: list[Sequence[object]] = [
        (
            link(share.task.title, node_url(visit, share.task.id))
            if share.task.id in known
            else share.task.title,
            cause_words(share),
            share.task.owner,
            signed_days(share.days),
        )
        for share in moved.shares[:most]
    ]
    if rest := moved.shares[most:]:
        rows.append((count(len(rest), "other cause"), "", "", signed_days(sum(share.days for share in rest))))
    table(("What", "Cause", "Owner", "Working days"), rows, "Nothing has moved it.")

"""Recording the approvals that results or time have made stale, since storing results judges nothing."""

from datetime import datetime

from npi.gating.signoff.staleness import live_approvals
from npi.services.state.cache import program_cache
from npi.services.state.context import Context
from npi.services.state.transaction import (
    open_intact_program,
    program_if_visible,
    read_program,
    write_program,
)
from npi.store.heads import ledger_head
from npi.store.results import evidence_mark
from npi.store.staleness import read_checkpoint

_MAX_ATTEMPTS = 3


def record_stale_approvals(context: Context, program_id: str) -> None:
    """Searches with no lock held. Until a batch arrives or the minute ends, it costs three small queries."""
    with context.store.reading() as session:
        head, mark = ledger_head(session, program_id), evidence_mark(session, program_id)
        if not (head and program_if_visible(context, session, program_id, head)):
            open_intact_program(context, session, program_id)  # which says why not
        reached = read_checkpoint(session, program_id)
    if reached and (reached.evidence, _minute(reached.moment)) == (mark, _minute(context.clock())):
        return

    def has_approvals() -> bool:
        with read_program(context, program_id) as tx:
            return bool(live_approvals(tx.entries))

    if program_cache(context.store, program_id).get_or_compute("has approvals", has_approvals, version=head):
        for _ in range(_MAX_ATTEMPTS):
            if _search_and_record(context, program_id):
                return


def _search_and_record(context: Context, program_id: str) -> bool:
    """False if another change has recorded or ended approvals during the search."""
    with read_program(context, program_id) as tx:
        checkpoint, reached, live = tx.staleness_checkpoint, tx.watermark, live_approvals(tx.entries)
        same_minute = _minute(checkpoint.moment) == _minute(reached.moment)
        if not live or (same_minute and checkpoint.evidence == reached.evidence):
            return True
        lapses = tx.unrecorded_lapses(judge_all=not same_minute)
    with write_program(context, program_id) as tx:
        if (tx.staleness_checkpoint, live_approvals(tx.entries)) != (checkpoint, live):
            return False
        tx.record_lapses(lapses, reached)
        return True


def _minute(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0)

"""What the units table and the evidence say about the fleet."""

from heapq import nlargest
from itertools import pairwise

from npi.gating.selection.roster import Roster
from npi.gating.selection.view import ResultView
from npi.gating.verdicts.yields import Failures, failures_by_test, yield_by_config
from npi.model.evidence.results import Series
from npi.model.evidence.vocabulary import SERIAL
from npi.model.fleet import Fleet, Unit
from npi.model.ledger.watermark import INSTANT
from npi.model.program.criteria import FirstPass
from npi.services.evidence.overview import AsOf
from npi.services.evidence.raw import DEFAULT_RECORDS, RawRecord
from npi.services.state.context import Context
from npi.services.state.transaction import read_program


def fleet_of(context: Context, program_id: str, as_of: AsOf = None) -> Fleet:
    with read_program(context, program_id, as_of) as tx:
        return tx.units.at(tx.moment)


def list_units(context: Context, program_id: str, as_of: AsOf = None) -> list[Unit]:
    """In order of serial."""
    return sorted(fleet_of(context, program_id, as_of).units.values())


def unit_records(
    context: Context, program_id: str, serial: str, limit: int = DEFAULT_RECORDS
) -> list[RawRecord]:
    """The newest results that name the unit, or a node while the unit was there."""
    with read_program(context, program_id) as tx:
        fleet, evidence = tx.units.at(tx.moment), tx.evidence
        if (unit := fleet.find(serial)) is None:
            return []

        def named(series: Series) -> Unit | None:
            return fleet.find(series.labels.get(SERIAL, "")) or fleet.find_by_host(series.node or "")

        candidates = evidence.series_mentioning(unit.serial.lstrip("0"))
        views = [ResultView.of(evidence, (each for each in candidates if named(each) == unit), tx.moment)]
        for node in {each.node for each in fleet.history[unit.serial]} - {""}:
            alone = Roster([node])
            there = [
                each
                for each in evidence.series_near(node)
                if node in alone.hosts(each.node) and not named(each)
            ]
            for (since, held), (until, _) in pairwise([*fleet.stays[node], (tx.moment + INSTANT, "")]):
                if held == unit.serial:
                    views.append(ResultView.of(evidence, there, until - INSTANT).since(since))
        records = (record for view in views for record in view.newest(limit))
        return [RawRecord(r.as_result(), r.batch) for r in nlargest(limit, records, key=lambda r: r.time)]


def first_pass_by_config(
    context: Context, program_id: str, criterion_id: str, as_of: AsOf = None
) -> dict[str, FirstPass]:
    with read_program(context, program_id, as_of) as tx:
        return yield_by_config(tx.evaluator(), tx.program.criterion(criterion_id))


def failure_pareto(context: Context, program_id: str, phase_id: str, as_of: AsOf = None) -> list[Failures]:
    with read_program(context, program_id, as_of) as tx:
        phase = tx.program.phase(phase_id)
        return failures_by_test(
            tx.evaluator(), [each for each in tx.program.criteria if each.phase == phase.id]
        )

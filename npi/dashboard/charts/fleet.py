"""Racks and their slots, and a Pareto chart of failures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import plotly.graph_objects as go

from npi.dashboard.charts.base import figure
from npi.dashboard.charts.evidence import NODE_LOOKS
from npi.dashboard.escaping import chart_text
from npi.dashboard.theme import BAD, MUTED, PLAIN
from npi.gating.selection.placement import Placement
from npi.gating.verdicts.node_states import NodeState
from npi.gating.verdicts.yields import Failures

SLOT_LOOKS = {**NODE_LOOKS, "unjudged": ("Not judged by it", MUTED, "line-ew-open")}
_MAX_SLOTS, _UNPLACED_SLOTS = 48, 16
_RACK_AND_SLOT = re.compile(r"(.*\d)\D+(\d+)\D*")
_NUMBERS = re.compile(r"(\d{1,18})")


class Slot(NamedTuple):
    name: str
    """As verdicts call the unit."""
    label: str
    serial: str
    state: str
    note: str


Racks = dict[str, list[Slot]]


def racks_of(placement: Placement, states: Iterable[NodeState]) -> Racks:
    """With no stated rack, a name such as `r2n17` gives one. Other nodes are put in rows, in order."""
    judged, stated, guessed = {each.node: each for each in states}, defaultdict(list), defaultdict(list)
    names = {placement.names[unit.serial]: unit for unit in placement.fleet.units.values() if unit.node}
    seen, unplaced = set[str](), []
    for name in (*judged, *names):
        unit = names.get(name) or placement.unit_named(name)
        if (key := unit.serial if unit else f" {name}") in seen:
            continue
        seen.add(key)
        state, note = (judged[name].state, judged[name].note) if name in judged else ("unjudged", "")
        slot = Slot(name, unit.slot if unit else "", unit.serial if unit else "", state, note)
        if unit and unit.rack:
            stated[unit.rack].append(slot)
        elif found := _RACK_AND_SLOT.fullmatch(name.partition(".")[0]):
            guessed[found[1]].append(slot._replace(label=found[2]))
        else:
            unplaced.append(slot)
    for rack, slots in guessed.items():
        (stated[rack] if len(slots) > 1 else unplaced).extend(slots)
    racks: Racks = {}
    for rack in sorted(stated, key=_natural):
        slots = sorted(stated[rack], key=lambda slot: (_natural(slot.label), _natural(slot.name)))
        for number, part in enumerate(_in_rows(slots, _MAX_SLOTS)):
            racks[f"{rack} ({number + 1})" if number else rack] = part
    for part in _in_rows(sorted(unplaced, key=lambda slot: _natural(slot.name)), _UNPLACED_SLOTS):
        title = f"{part[0].name} to {part[-1].name}" if len(part) > 1 else part[0].name
        racks.setdefault(title, []).extend(slot._replace(label="") for slot in part)
    return racks


def worst_of_each(racks: Racks) -> list[NodeState]:
    """Each rack as one node, in the state of its worst slot."""
    order, found = list(SLOT_LOOKS), []
    for rack, slots in racks.items():
        state = min((slot.state for slot in slots), key=order.index)
        alike = sum(slot.state == state for slot in slots)
        note = f"{alike} of {len(slots)} {SLOT_LOOKS[state][0].lower()}"
        found.append(NodeState(rack, "off_roster" if state == "unjudged" else state, note))  # type: ignore[arg-type]
    return found


def rack_chart(racks: Mapping[str, Sequence[Slot]]) -> go.Figure:
    """A row for each rack. Slots line up under their labels, unless the racks share none."""
    labels = sorted({slot.label for slots in racks.values() for slot in slots} - {""}, key=_natural)
    columns = {label: at for at, label in enumerate(labels)} if len(labels) <= _MAX_SLOTS else {}
    by_state, across = defaultdict(list), 0
    for row, slots in enumerate(racks.values()):
        lines_up = len({slot.label for slot in slots} & columns.keys()) == len(slots)
        for at, slot in enumerate(slots):
            column = columns[slot.label] if lines_up else at
            by_state[slot.state].append((column, row, slot))
            across = max(across, column + 1)
    pitch = 30 if across <= 32 else 20
    chart = figure(100 + pitch * len(racks))
    for state, (words, colour, symbol) in SLOT_LOOKS.items():
        if placed := by_state[state]:
            chart.add_scatter(
                x=[column for column, _, _ in placed],
                y=[row for _, row, _ in placed],
                name=f"{words} ({len(placed):,})",
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": pitch * 0.66},
                customdata=[[slot.serial or slot.name, _hover(slot, words)] for _, _, slot in placed],
                hovertemplate="%{customdata[1]}<extra></extra>",
                unselected={"marker": {"opacity": 1}},
            )
    plain = {"showgrid": False, "zeroline": False, "fixedrange": True}
    rows, titles = list(range(len(racks))), [chart_text(rack, 36) for rack in racks]
    chart.update_yaxes(tickvals=rows, ticktext=titles, range=[len(racks) - 0.4, -0.6], **plain)
    ticks = {"tickvals": list(columns.values()), "ticktext": [chart_text(label, 8) for label in columns]}
    chart.update_xaxes(visible=bool(columns), range=[-0.6, max(across, 28) - 0.4], **ticks, **plain)
    chart.update_layout(showlegend=True)
    return chart


def pareto_chart(failures: Sequence[Failures], limit: int = 15) -> go.Figure:
    """The line is the share of all failures, including those past the limit."""
    shown, total = failures[:limit], sum(each.units for each in failures)
    places, counts = list(range(len(shown))), [each.units for each in shown]
    chart = figure(340, y="Units that failed it")
    chart.add_bar(x=places, y=counts, text=counts, name="Units", marker={"color": BAD}, width=0.6)
    shares = [each / total for each in accumulate(counts)]
    chart.add_scatter(x=places, y=shares, yaxis="y2", name="Share so far", line={"color": PLAIN})
    names = [chart_text(each.test, 36) for each in shown]
    chart.update_xaxes(
        tickvals=places, ticktext=names, range=[-0.5, max(len(shown), 5) - 0.5], zeroline=False
    )
    share_axis = {"overlaying": "y", "side": "right", "range": [0, 1.05], "tickformat": ".0%", "dtick": 0.25}
    chart.update_layout(
        yaxis={"dtick": 1 if counts[0] < 6 else None},
        yaxis2=share_axis | {"showgrid": False, "automargin": True},
    )
    return chart


def _hover(slot: Slot, words: str) -> str:
    serial = f" ({slot.serial})" if slot.serial not in ("", slot.name) else ""
    return chart_text(f"{slot.name}{serial}: {slot.note or words}", 120)


def _in_rows(slots: Iterable[Slot], size: int) -> Iterable[list[Slot]]:
    rest = iter(slots)
    return iter(lambda: list(islice(rest, size)), [])


def _natural(text: str) -> list[str]:
    """Puts r2 before r10."""
    return [part.zfill(18) if part.isdecimal() else part for part in _NUMBERS.split(text)]

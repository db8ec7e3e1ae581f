"""MSPDI's custom task fields, which serve as a table's columns do."""

import json
from typing import Any

from npi.formats.plans.builder import PlanBuilder, Row
from npi.formats.plans.mspdi.codes import DETAILS, OWN_FIELDS, nearest_priority
from npi.formats.plans.mspdi.records import Record
from npi.formats.plans.names import folded, label
from npi.model.diagnostics import suggest
from npi.model.plan.tasks import DEFAULT_PRIORITY, DELIVERY_FIELDS

_MAPPABLE = ("axis", "phase", "group", "owner")


class CustomFields:
    def __init__(self, builder: PlanBuilder, root: Record) -> None:
        self._builder = builder
        defined = root.all("ExtendedAttributes", "ExtendedAttribute")
        titles = {each.text("FieldID"): each.text("Alias") or each.text("FieldName") for each in defined}
        by_name = {
            folded(each.text(tag)): each.text("FieldID") for tag in ("FieldName", "Alias") for each in defined
        }
        for field, header in builder.options.columns.items():
            if field not in _MAPPABLE:
                remedy = f"Map only {', '.join(_MAPPABLE)}."
                builder.error(None, "unknown-field", f'"{field}" cannot be mapped in MS Project XML', remedy)
            elif header and folded(header) not in by_name:
                message = f'It has no custom field "{header}"'
                builder.error(None, "unknown-column", message, suggest(header, titles.values()))
        wanted = OWN_FIELDS | {key: name for key, name in builder.options.columns.items() if key in _MAPPABLE}
        self._ids = {
            key: by_name[folded(name)] for key, name in wanted.items() if name and folded(name) in by_name
        }
        self.used = {key: titles[field_id] for key, field_id in self._ids.items()}
        self.unused = tuple(title for key, title in titles.items() if title and key not in self._ids.values())

    @property
    def absent(self) -> set[str]:
        """The task keys that the file has no place for."""
        details = () if "details" in self._ids else ("range", "servers", "tags", *DELIVERY_FIELDS)
        return {"axis", "phase", "group", *details} - self._ids.keys()

    def ids(self, tasks: list[Record]) -> dict[str, str]:
        """Each UID's task id: the one that npi exported it with, or else the UID."""
        return {task.text("UID"): self._value(task, "id") or task.text("UID") for task in tasks}

    def fields(self, task: Record) -> Row:
        named = {key: name for key in _MAPPABLE if (name := label(self._value(task, key)))}
        return named | self._details(task)

    def _details(self, task: Record) -> Row:
        if not (text := self._value(task, "details")):
            return {}
        try:
            details = json.loads(text)
            # A row with `tags` is always validated, as `kind` alone would not be.
            return {"tags": ()} | {
                key: details[key]
                for key in DETAILS
                if key in details and _still_applies(key, details[key], task)
            }
        except (ValueError, TypeError, RecursionError):
            message = f'The field "{OWN_FIELDS["details"]}" is not as npi wrote it, so it is left out'
            self._builder.warn(task.line, "bad-value", message)
            return {}

    def _value(self, task: Record, key: str) -> str:
        if key not in self._ids:
            return ""
        values = task.all("ExtendedAttribute")
        return next((each.text("Value") for each in values if each.text("FieldID") == self._ids[key]), "")


def _still_applies(key: str, detail: Any, task: Record) -> bool:
    """Whether an exported detail still applies: not once MS Project's own field has been edited."""
    match key:
        case "percent_complete":
            return bool(0 < detail - task.number("PercentComplete") < 1)
        case "priority":
            return nearest_priority(detail) == task.number("Priority", DEFAULT_PRIORITY)
        case "remaining":
            return not task.moment("ActualStart")
    return True

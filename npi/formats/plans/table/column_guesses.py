"""Columns of a typed table that have no usual header, but whose header and cells leave little doubt."""

import re

from npi.formats.plans.table import fields
from npi.formats.plans.table.sheet import Sheet

_LINKS = re.compile(r"\b(predecessor|depend(s|ent|enc)|prerequisite|preceded|preceding)")
_LENGTHS = re.compile(r"\b(duration|effort|(est|estimated|expected) (days|hours|weeks))\b")
_OTHER_SENSES = re.compile(
    r"\b(type|lag|count|number of|dependents|dependent (tasks|activities)|baseline\d*|actual|remaining"
    r"|variance|best|worst|optimistic|pessimistic|min|max)\b"
)


def guess_columns(sheet: Sheet) -> None:
    if "duration" not in sheet and not sheet.is_dated:
        _take(sheet, "duration", _headed(sheet, _LENGTHS))
    links = sheet.places.get("predecessors") or _headed(sheet, _LINKS)[:1]
    if not links or ("id" in sheet and "predecessors" in sheet):
        return
    named = {word.strip() for cell in set(sheet.column(links[0])) for word in re.split("[,;]", cell)} - {""}
    if "id" not in sheet and named.isdisjoint(sheet["name"]):
        words = {word for word in named if not word.isdigit()}
        _take(sheet, "id", [n for n in sheet.unread() if n != links[0] and _has_ids(sheet.column(n), words)])
    # A column of remarks, such as "External dependencies", names no row.
    if not named.isdisjoint((*sheet["id"], *sheet["name"])) or any(word[0].isdigit() for word in named):
        _take(sheet, "predecessors", links)


def _has_ids(cells: list[str], linked_to: set[str]) -> bool:
    return all(cells) and len(set(cells)) == len(cells) and not linked_to.isdisjoint(cells)


def _headed(sheet: Sheet, telling: re.Pattern[str]) -> list[int]:
    headers = ((n, fields.header_words(sheet.header[n])) for n in sheet.unread())
    return [n for n, words in headers if telling.search(words) and not _OTHER_SENSES.search(words)]


def _take(sheet: Sheet, field: str, columns: list[int]) -> None:
    builder = sheet.builder
    if columns and field not in sheet and field not in map(fields.field_named, builder.options.columns):
        sheet.assign(field, columns[:1])
        message = f'The column "{sheet.title(field)}" is read as the {field}'
        builder.note(
            sheet.table.header_line, "guessed-column", message, f'If it is not: --column "{field}=".'
        )

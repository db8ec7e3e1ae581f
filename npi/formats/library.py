"""The axes and criteria that a program can take by id."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from propcache.api import cached_property

from npi.formats.bundled import BUNDLED
from npi.formats.input_file import InputFile
from npi.model.diagnostics import Diagnostic, InputError, raise_errors, suggest

Tree = dict[str, Any]

_PARAMETER = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True)
class Library:
    """Each of a team's `folders` may hold `axes/` and `criteria/`. Later folders win."""

    folders: Iterable[Path] = ()

    @cached_property
    def axes(self) -> Mapping[str, Tree]:
        return {entry["id"]: entry for entry in self._entries("axes")}

    @cached_property
    def criteria(self) -> Mapping[str, Tree]:
        return {entry["id"]: entry for entry in self._entries("criteria")}

    def criterion(self, written: Tree) -> Tree:
        """The criterion that `{use: ID, ...}` stands for. `with` sets parameters; other keys override."""
        name, given = str(written["use"]), written.get("with", {})
        if name not in self.criteria:
            remedy = suggest(name, self.criteria, "`npi criteria` lists them.")
            raise InputError(
                Diagnostic("unknown-criterion", f'The library has no criterion "{name}"', remedy)
            )
        entry = dict(self.criteria[name])
        defaults = entry.pop("parameters", {})
        if not isinstance(given, dict):
            raise InputError(Diagnostic("bad-value", "`with` is not a mapping", "Write it like {bar: 300}."))
        if unknown := [key for key in given if key not in defaults]:
            message = f'The criterion "{name}" has no parameter "{unknown[0]}"'
            raise InputError(Diagnostic("unknown-parameter", message, suggest(unknown[0], defaults)))
        overrides = {key: value for key, value in written.items() if key not in ("use", "with")}
        filled: Tree = _filled(entry, defaults | given)
        rule = overrides.get("rule")
        if isinstance(rule, dict) and rule.get("kind", filled["rule"]["kind"]) == filled["rule"]["kind"]:
            overrides["rule"] = filled["rule"] | rule
        return filled | overrides

    def _entries(self, kind: str) -> Iterator[Tree]:
        for folder in (BUNDLED, *self.folders):
            if not folder.is_dir():
                message = "There is no such library folder"
                raise InputError(Diagnostic("not-found", message, "Check NPI_LIBRARY.", str(folder)))
            yield from _entries_in(folder / kind, kind)


def _entries_in(folder: Path, kind: str) -> Iterator[Tree]:
    # Slow to import, and a plan from another tool needs no library.
    from npi.formats.validation import without_blanks
    from npi.formats.yaml_tree import read_document

    seen: set[str] = set()
    for path in sorted(path for path in folder.rglob("*.y*ml") if not path.name.startswith(".")):
        document = read_document(InputFile.of_path(path))
        raise_errors(document.diagnostics)
        tree = without_blanks(document.tree)
        for index, entry in enumerate(tree if isinstance(tree, list) else [tree] if tree else []):
            if fault := _fault(entry, kind, seen):
                raise document.source.error("bad-entry", *fault, document.line([index]))
            seen.add(entry["id"])
            yield entry


def _fault(entry: Any, kind: str, seen: set[str]) -> tuple[str, str] | None:
    """The cause and the remedy. The rest of an entry is checked once its parameters are filled in."""
    if not (isinstance(entry, dict) and isinstance(entry.get("id"), str)):
        return "A library entry needs an id", "Add it."
    if entry["id"] in seen:
        return f'This folder has two entries called "{entry["id"]}"', "Rename one."
    if kind != "criteria":
        return None
    if not (isinstance(entry.get("rule"), dict) and "kind" in entry["rule"]):
        return "A criterion needs a rule with a kind", "Write it like rule: {kind: attested}."
    if not isinstance(parameters := entry.get("parameters", {}), dict):
        return "`parameters` is not a mapping", "Write it like {bar: 300}."
    if unknown := [name for name in _PARAMETER.findall(str(entry)) if name not in parameters]:
        return f'"{unknown[0]}" is not a parameter', suggest(unknown[0], parameters, "Give it a default.")
    return None


def _filled(tree: Any, parameters: Tree) -> Any:
    if isinstance(tree, dict):
        return {key: _filled(value, parameters) for key, value in tree.items()}
    if isinstance(tree, list):
        return [_filled(item, parameters) for item in tree]
    if not isinstance(tree, str):
        return tree
    if whole := _PARAMETER.fullmatch(tree):
        return parameters[whole[1]]
    return _PARAMETER.sub(lambda found: _in_words(parameters[found[1]]), tree)


def _in_words(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

"""YAML and JSON as plain trees whose scalars stay text, so that `0402`, `1.10` and `NO` survive."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml
from propcache.api import cached_property

from npi.formats.input_file import InputFile
from npi.model.diagnostics import MAX_ERRORS, Diagnostic, InputError, raise_errors

MAX_DEPTH = 50
MAX_VALUES = 10_000_000
MAX_ALIASED_VALUES = 2_000_000
MAX_ALIASED_CHARACTERS = 64 * 2**20
_TOO_DEEP = ("too-deep", f"It nests over {MAX_DEPTH} levels deep", "Flatten it.")
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass
class Document:
    source: InputFile
    text: str
    tree: Any = None
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def line(self, path: Sequence[str | int]) -> int | None:
        """Where that value is, or else the nearest thing that holds it."""
        node = self._nodes
        if node is None:
            return None
        mark = node.start_mark
        for step in path:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                mark = node.start_mark
            elif isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if key.value == step:
                        node, mark = value, key.start_mark
        return int(mark.line) + 1

    @cached_property
    def _nodes(self) -> yaml.Node | None:
        # Slow, and so built only once there is something to report.
        nodes: yaml.Node | None = yaml.compose(self.text, _Loader)
        return nodes


def read_document(source: InputFile) -> Document:
    text = _as_typed(source.text())
    if text.lstrip().startswith("{"):
        text = _json_as_yaml(text)
    document = Document(source, text)
    try:
        document.tree = _Builder(document).root()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and so may notice first
            raise source.error(*_TOO_DEEP, mark.line + 1 if mark else None) from None
        begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        remedy = "Indent with spaces, close brackets, and put quotes round text that holds a colon."
        message = f"This is not valid YAML: {error.problem}{begun}"
        raise source.error("syntax", message, remedy, mark.line + 1 if mark else None) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise source.error("syntax", "It holds a control character", "Remove it.", line) from None
    return document


def _as_typed(pasted: str) -> str:
    """Undoes what a chat or wiki adds: a code fence, and no-break spaces where YAML needs plain ones."""
    text = re.sub(r"(?m)^```\w*[ \t]*$", "", pasted) if pasted.lstrip().startswith("```") else pasted
    if "\xa0" not in text:
        return text
    return re.sub(r"(?m)(^|[:,-])[ \xa0]+", lambda gap: gap[0].replace("\xa0", " "), text)


def _json_as_yaml(text: str) -> str:
    """JSON may indent with tabs and spell a character as a surrogate pair; YAML may not."""

    def joined(pair: re.Match[str]) -> str:
        return bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be") if pair[1] else pair[0]

    text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].replace("\t", " "), text)
    return re.sub(r"(?i)\\\\|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", joined, text)


class _Anchored(NamedTuple):
    value: Any
    values: int
    characters: int
    height: int


class _Builder:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._events: Iterator[Any] = iter(_Loader(document.text).get_event, None)
        self._anchors: dict[str, _Anchored] = {}
        self._values = self._characters = self._deepest = 0
        self._aliased_values = self._aliased_characters = 0

    def root(self) -> Any:
        trees = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                trees.append(self._value(event, 0))
                if len(trees) > 1:
                    raise self._error(event, "syntax", "A second document begins here", "Remove the `---`.")
        return trees[0] if trees else None

    def _value(self, event: Any, depth: int) -> Any:
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if not event.anchor:
            return self._written(event, depth)
        values, characters, deepest, self._deepest = self._values, self._characters, self._deepest, depth
        value = self._written(event, depth)
        self._anchors[event.anchor] = _Anchored(
            value, self._values - values, self._characters - characters, self._deepest - depth
        )
        self._deepest = max(deepest, self._deepest)
        return value

    def _written(self, event: Any, depth: int) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise self._error(
                event, "too-large", f"It holds over {MAX_VALUES:,} keys and values", "Split it."
            )
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            self._report(event, "yaml-tag", f'The tag "{event.tag}" has no meaning here', "Put it in quotes.")
        if type(event) is yaml.ScalarEvent:
            self._characters += len(event.value)
            return None if event.value in _NULLS and not event.style else event.value
        self._reach(event, depth + 1)
        return (
            self._sequence(depth + 1) if type(event) is yaml.SequenceStartEvent else self._mapping(depth + 1)
        )

    def _reach(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self._error(event, *_TOO_DEEP)
        self._deepest = max(self._deepest, depth)

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := next(self._events)) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth))
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while type(event := next(self._events)) is not yaml.MappingEndEvent:
            key, value = self._value(event, depth), self._value(next(self._events), depth)
            if not isinstance(key, str):
                self._report(event, "syntax", "A key must be plain text", "Put it in quotes.")
            elif key in mapping:
                self._report(
                    event, "duplicate-key", f'The key "{key}" is given twice', "Keep one of the two."
                )
            else:
                mapping[key] = value
        if "<<" in mapping:
            merged = mapping.pop("<<")
            for defaults in merged if isinstance(merged, list) else [merged]:
                mapping = (defaults if isinstance(defaults, dict) else {"<<": defaults}) | mapping
        return mapping

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(event, "syntax", f'"*{event.anchor}" names no anchor', "Put it in quotes.")
        value, values, characters, height = self._anchors[event.anchor]
        self._reach(event, depth + height)
        self._values += values
        self._characters += characters
        self._aliased_values += values
        self._aliased_characters += characters
        if self._aliased_values > MAX_ALIASED_VALUES or self._aliased_characters > MAX_ALIASED_CHARACTERS:
            limit = f"{MAX_ALIASED_VALUES:,} values or {MAX_ALIASED_CHARACTERS >> 20} MB"
            raise self._error(event, "too-large", f"Its aliases stand for over {limit}", "Use fewer.")
        return value

    def _error(self, event: Any, code: str, message: str, remedy: str) -> InputError:
        return self._document.source.error(code, message, remedy, event.start_mark.line + 1)

    def _report(self, event: Any, code: str, message: str, remedy: str) -> None:
        self._document.diagnostics.extend(self._error(event, code, message, remedy).diagnostics)
        if len(self._document.diagnostics) > MAX_ERRORS:
            raise_errors(self._document.diagnostics)

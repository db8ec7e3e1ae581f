"""Pydantic's errors in the user's words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from npi.model.diagnostics import Diagnostic, InputError, NotText, cause_and_remedy, suggest
from npi.model.program.references import Fault, Path
from npi.model.program.rules import Rule, rule_kinds

_Model = TypeVar("_Model", bound=BaseModel)
_LONG_QUOTE = re.compile(r'("[^"]{300})[^"]+')
_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "one piece of text",
    "tuple": "a list, such as [a, b]",
    "list": "a list, such as [a, b]",
    "dict": "keys with values, such as {id: a}",
    "model": "keys with values, such as {id: a}",
}
_OTHER_NAMES = {
    other: key
    for key, others in {
        "estimate": "duration days length effort",
        "after": "dependson depends dependencies deps predecessors predecessor needs requires blockedby",
        "name": "title summary label",
        "notes": "description comment comments",
        "owner": "assignee",
        "deadline": "due duedate",
        "percent_complete": "progress done",
        "product_groups": "groups",
        "probability": "likelihood chance",
        "impact": "delay",
    }.items()
    for other in others.split()
}
"""What other tools call a key. They only choose the suggestion."""


def without_blanks(tree: Any) -> Any:
    """A key with no value counts as left out."""
    if isinstance(tree, dict):
        return {key: without_blanks(value) for key, value in tree.items() if value is not None}
    return [without_blanks(item) for item in tree] if isinstance(tree, list) else tree


def validated(model: type[_Model], tree: Any, within: Path = ()) -> _Model:
    """The model, or an InputError that names every wrong value."""
    tree = without_blanks(tree)
    try:
        return model.model_validate(tree)
    except UnicodeEncodeError as error:
        raise NotText(error) from None
    except ValidationError as error:
        raise InputError(
            *(fault.diagnostic for fault in validation_faults(model, tree, error, within))
        ) from None


def validation_faults(
    model: type[BaseModel], tree: Any, error: ValidationError, within: Path = ()
) -> Iterator[Fault]:
    """One fault for each wrong value in the tree that the model refused. `within` is the tree's own place."""
    seen: set[Path] = set()
    for details in error.errors():
        path = _path_in(tree, details)
        # A list whose only item is wrong is also reported as too short.
        if path in seen or (details["type"] == "too_short" and any(p[: len(path)] == path for p in seen)):
            continue
        seen.add(path)
        found = _diagnostic(model, tree, within, path, details)
        yield Fault(path, replace(found, message=_LONG_QUOTE.sub(r"\1…", found.message)))


def _path_in(tree: Any, details: ErrorDetails) -> Path:
    """Leaves out the steps that name a union's member rather than a key."""
    path: list[str | int] = []
    for step in details["loc"]:
        in_list = isinstance(tree, list) and isinstance(step, int) and step < len(tree)
        if in_list or (isinstance(tree, dict) and step in tree):
            tree = tree[step]
            path.append(step)
    return (*path, details["loc"][-1]) if details["type"] == "missing" else tuple(path)


def _diagnostic(
    model: type[BaseModel], tree: Any, within: Path, path: Path, details: ErrorDetails
) -> Diagnostic:
    kind, context, given = details["type"], details.get("ctx", {}), details["input"]
    for step in reversed(within):
        tree, path = {step: tree}, (step, *path)
    key, holder, where = path[-1] if path else "", _describe(tree, path[:-1]), _describe(tree, path)
    if kind == "extra_forbidden":
        keys = _keys_at(model, details["loc"][:-1])
        meant = _OTHER_NAMES.get(re.sub(r"[\W_]", "", str(key).lower()), "")
        remedy = suggest(meant if meant in keys else str(key), keys) or "Remove it."
        return Diagnostic("unknown-key", f'{holder}: the key "{key}" is not known', remedy)
    if kind == "missing":
        wanted = f"item {key + 1}" if isinstance(key, int) else f'the key "{key}"'
        return Diagnostic("missing-key", f"{holder}: {wanted} is missing", "Add it.")
    if kind == "union_tag_not_found":
        return Diagnostic("missing-key", f'{where}: the key "kind" is missing', "Add it.")
    if kind in ("literal_error", "union_tag_invalid"):
        listed = context.get("expected") or context["expected_tags"]
        choices = [choice.strip("' ") for choice in listed.replace(" or ", ", ").split(", ")]
        given = context.get("tag", given)
        return Diagnostic("bad-value", f'{where}: "{given}" is not known', suggest(str(given), choices))
    if kind == "value_error":
        cause, remedy = cause_and_remedy(context["error"])
        return Diagnostic("bad-value", f"{where}: {cause}", remedy)
    shown = f'"{given[:80]}"' if isinstance(given, str) else "this value"
    return Diagnostic("bad-value", f"{where}: {shown} does not fit", _remedy(model, details))


def _remedy(model: type[BaseModel], details: ErrorDetails) -> str:
    kind = details["type"]
    if kind == "string_pattern_mismatch":
        return "Use letters, digits, dots and dashes."
    if kind == "model_type":
        return f"Write keys with values, such as {{{_keys_at(model, details['loc'])[0]}: ...}}."
    expected = _EXPECTED.get(kind.partition("_")[0])
    if expected and kind.endswith(("_type", "_parsing", "_number", "_from_float")):
        return f"Write {expected}."
    # Pydantic says "Input should be..." or "Tuple should have...".
    _, _, demand = details["msg"].removesuffix(" after validation").partition(" ")
    return f"It {demand}."


def _describe(tree: Any, path: Path) -> str:
    """`tasks "burnin" estimate`: an item goes by its id where it has one."""
    words = []
    for step in path:
        try:
            tree = tree[step]
        except (LookupError, TypeError):
            tree = None
        name = (tree.get("id") or tree.get("use")) if isinstance(tree, dict) else None
        words.append(step if isinstance(step, str) else f'"{name}"' if name else f"item {step + 1}")
    return "In " + (" ".join(words) or "the file")


def _keys_at(model: type[BaseModel], loc: Path) -> list[str]:
    models = [model]
    for step in loc:
        tagged = [each for each in models if "kind" in each.model_fields and step in _tags(each)]
        fields = [
            each.model_fields[step] for each in models if isinstance(step, str) and step in each.model_fields
        ]
        models = tagged or [inner for field in fields for inner in _models_in(field.annotation)] or models
    return [field.alias or name for each in models for name, field in each.model_fields.items()]


def _tags(model: type[BaseModel]) -> tuple[Any, ...]:
    return get_args(model.model_fields["kind"].annotation)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if annotation is Rule:
        yield from rule_kinds().values()
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    elif get_origin(annotation) in (tuple, dict, Union, UnionType, Annotated):
        for argument in get_args(annotation):
            yield from _models_in(argument)

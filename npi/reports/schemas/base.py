"""The base class of the response models, their common field types, and encoding."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Annotated, Any, Self

import orjson
from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

Number = Annotated[int | float, WithJsonSchema({"type": "number"})]
"""Unlike `float`, it leaves 0 as 0 and does not make it 0.0."""
LocalTime = Annotated[
    datetime | date,
    WithJsonSchema(
        {"type": "string", "description": "ISO 8601. With no offset, in the program's time zone."}
    ),
]
Truthy = Annotated[bool, BeforeValidator(bool)]
TextOrNull = Annotated[str | None, BeforeValidator(lambda text: text or None)]
TaskIds = Annotated[list[str], BeforeValidator(lambda tasks: [task.id for task in tasks])]


def at(path: str, default: Any = ...) -> Any:
    """A field read from a dotted path, such as `task.title`. It is `default` if a step is missing."""
    steps = [int(step) if step.isdigit() else step for step in path.split(".")]
    return Field(default, validation_alias=AliasPath(str(steps[0]), *steps[1:]))


class Schema(BaseModel):
    """The JSON form of a domain object. A field reads the attribute of its own name, unless it uses `at`."""

    model_config = ConfigDict(
        from_attributes=True, defer_build=True, json_schema_serialization_defaults_required=True
    )

    @classmethod
    def of(cls, source: object = None, /, **extra: object) -> Self:
        """`extra` adds to the attributes of `source`, or replaces them."""
        return cls.model_validate(_Overlay(source, extra) if extra else source)

    @classmethod
    def each(cls, sources: Iterable[object]) -> list[Self]:
        return [cls.model_validate(source) for source in sources]

    @classmethod
    def rows(cls, rows: Iterable[Iterable[object]]) -> list[Self]:
        """From rows of values in the order of the fields."""
        keys = list(cls.model_fields)
        return cls.each(dict(zip(keys, row, strict=True)) for row in rows)

    def plain(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)


class TaskJson(Schema):
    """The first keys of a row about one task."""

    id: str = at("task.id")
    name: str = at("task.title")


class _Overlay:
    def __init__(self, source: object, extra: dict[str, object]) -> None:
        vars(self).update(extra, _source=source)

    def __getattr__(self, name: str) -> object:
        return getattr(self._source, name)


def to_json(value: object) -> bytes:
    """Uses orjson because pydantic would write `Z`, and the released format has `+00:00`."""
    return orjson.dumps(value, lambda model: model.plain(), orjson.OPT_SERIALIZE_NUMPY)

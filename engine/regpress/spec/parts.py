"""The base class and field types from which each stage declares its part of the spec."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, model_validator
from pydantic_core import PydanticCustomError, PydanticKnownError, core_schema

from regpress.notices.faults import Fault
from regpress.notices.notice import Place, place_of
from regpress.registry import Registry, RegistryEntry
from regpress.spec.cut_values import check_whole_sentence, check_whole_text
from regpress.spec.loader import FromDefaults, Located, is_default
from regpress.spec.params import Params, Value, fill, shown
from regpress.text.inline import Text, shield

T = TypeVar("T")
NAME = re.compile(r"\w[\w-]{0,99}")
SCALAR_SCHEMA = {"type": ["string", "number", "boolean"]}


def key(default: Any, description: str, **constraints: Any) -> Any:
    """Declare a key of the spec. A default of `...` makes it required."""
    return Field(default, description=description, **constraints)


class Word(Located):
    """A scalar read as text. Subclasses say what it names or how it is checked."""

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        return cls(value, value.place, value.bare)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        def validate(value: Any, info: core_schema.ValidationInfo) -> Any:
            if isinstance(value, int | float):
                value = Located(shown(value), bare=True)
            if not isinstance(value, str):
                raise PydanticCustomError("string_type", "text")
            word = cls.read(value if isinstance(value, Located) else Located(value), info.context or {})
            if is_default(value) and isinstance(word, Word):
                word.is_default = True
            return word

        return core_schema.with_info_plain_validator_function(validate)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return dict(SCALAR_SCHEMA)


class Filled(Word):
    """Literal text in which `{{ params.name }}` is filled in."""

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        cls.check_whole(value)
        return cls(fill(value, params), value.place, value.bare)

    @staticmethod
    def check_whole(text: Located) -> None:
        """Refuse a value that YAML has probably cut short."""
        check_whole_text(text)


class FilePath(Filled):
    """A file that is read, relative to the spec."""

    @staticmethod
    def check_whole(text: Located) -> None:
        """Accept any path. One that a comment has cut short names no file, which has its own message."""


class Reference(Word):
    """The name of a dataset, analysis, model or figure, which makes an edge of the dependency graph."""

    section: ClassVar[str]


class DataName(Reference):
    section = "data"


class ModelName(Reference):
    section = "models"


class FigureName(Reference):
    section = "figures"


def _as_markdown(value: Value) -> str:
    return shown(value) if isinstance(value, int | float) else shield(shown(value))


if TYPE_CHECKING:
    Prose = Text
    Key = str
else:
    # A mapping's key, which knows its line but is looked up with any string.
    Key = Word

    class Prose(Word):
        """Inline Markdown by the author. It validates to a `Text`."""

        @classmethod
        def read(cls, value: Located, params: Params) -> Text:
            check_whole_text(value)
            return Text(fill(value, params, _as_markdown).strip(), value.place)


def _whole_sentence(value: Any) -> Any:
    if isinstance(value, Located):
        check_whole_sentence(value)
    return value


# Prose that is run together with the other items of its list.
Sentence = Annotated[Prose, BeforeValidator(_whole_sentence)]


def _listify(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class Structured:
    """The base of a key's type whose value may be a list or a mapping. `read` takes it as it was written."""

    @classmethod
    def read(cls, raw: Any, params: Params) -> Any:
        raise NotImplementedError

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(lambda raw, info: cls.read(raw, info.context or {}))


class _OneOrMany:
    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        many = handler(schema)
        return {"anyOf": [many["items"], many]}


Many = Annotated[tuple[T, ...], BeforeValidator(_listify), _OneOrMany()]


class OneOf:
    """Annotates text that must be one of a registry's names, which are looked up each time since they can change."""

    def __init__(self, choices: Callable[[], Iterable[str]]) -> None:
        self._choices = choices

    def _validate(self, value: Any) -> str:
        if isinstance(value, str) and value in self._choices():
            return str(value)
        raise PydanticKnownError("literal_error", {"expected": ", ".join(map(repr, self._choices()))})

    def __get_pydantic_core_schema__(self, *_: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(self, *_: Any) -> dict[str, Any]:
        return {"enum": list(self._choices()), "type": "string"}


class UnknownKey:
    """Stands in for the value of a key that `owner` does not have, so that the message can list those it has."""

    def __init__(self, owner: type["Part"]) -> None:
        self.owner = owner


class Part(BaseModel):
    """A validated, frozen piece of a spec."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)
    _place: Place | None = PrivateAttr(None)
    _from_defaults: frozenset[str] = PrivateAttr(frozenset())
    # The key that a bare value or list stands for, as `se: HC1` stands for `se: {type: HC1}`.
    shorthand: ClassVar[str] = ""

    @property
    def place(self) -> Place | None:
        return self._place

    @classmethod
    def keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def _checkable(cls, written: dict[str, Any]) -> dict[str, Any]:
        """Return the keys to validate, without the empty ones and with each unknown one marked as `UnknownKey`."""
        known = cls.keys()
        result: dict[str, Any] = {}
        for name, value in written.items():
            if name not in known:
                result[name] = UnknownKey(cls)
            elif value is not None:
                result[name] = value
        return result

    @model_validator(mode="wrap")
    @classmethod
    def _from_tree(cls, raw: Any, validate: Any) -> Self:
        given = raw
        if cls.shorthand and not isinstance(raw, dict | Part):
            given = {cls.shorthand: raw}
        if isinstance(given, dict):
            given = cls._checkable(given)
        part = validate(given)
        part._place = place_of(raw)
        if isinstance(raw, dict):
            part._from_defaults = frozenset(name for name in raw if isinstance(name, FromDefaults))
        part.check()
        return part

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        full = handler(schema)
        if not cls.shorthand:
            return full
        return {"anyOf": [handler.resolve_ref_schema(full)["properties"][cls.shorthand], full]}

    def check(self) -> None:
        """Raise a fault where keys contradict each other."""

    def given(self, *names: str) -> list[str]:
        """Return those of these keys that the spec sets."""
        return [name for name in names if name in self.model_fields_set]

    def sets_itself(self, name: str) -> bool:
        """Return whether the definition has this key, and not from `defaults`."""
        return bool(self.given(name)) and name not in self._from_defaults

    def check_effect(self, name: str, has_effect: object, purpose: str) -> None:
        """Refuse a key that the definition itself sets to no effect. One from `defaults` is meant for the others."""
        value = getattr(self, name)
        is_off = value is None or (value is False and type(self).model_fields[name].default is not True)
        if not has_effect and not is_off and self.sets_itself(name):
            raise without_effect(name, purpose)

    def find(self, kind: type[T]) -> Iterator[T]:
        """Yield every value of this type, at any depth."""
        pending: list[Any] = [self]
        while pending:
            item = pending.pop()
            if isinstance(item, kind):
                yield item
            elif isinstance(item, Part):
                pending += reversed(item.__dict__.values())
            elif isinstance(item, dict):
                pending += reversed([*item, *item.values()])
            elif isinstance(item, tuple | list):
                pending += reversed(item)

    def references(self) -> list[Reference]:
        return list(self.find(Reference))


# The classes that a `kind`, a `geom` or a verb can name.
Kinds = Registry[RegistryEntry[type[Part]]]


def without_effect(name: str, purpose: str) -> Fault:
    """Return the fault for a key that would change nothing. The `purpose` says what the key does or needs."""
    wording = "`{key}` {purpose}, so it has no effect here; add what it needs, or remove it"
    return Fault("key_without_effect", wording, key=name, purpose=purpose)


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        better = re.sub(r"[^\w-]+", "_", name).strip("_-")[:40] or "main"
        raise Fault(
            "invalid_name",
            "the name {name:quoted} must be letters, digits, _ and - only; try {better:quoted}",
            name=name,
            better=better,
            at=name,
        )

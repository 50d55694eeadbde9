"""Makes the keys of a spec from the parameters of a plug-in's function."""

import inspect
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Annotated, Any, ClassVar, TypeVar, get_args, get_origin

from pydantic import BeforeValidator, ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationInfo, create_model

from regpress.analyses import KINDS
from regpress.models.registry import ESTIMATORS
from regpress.plugin_support.definition import Definition
from regpress.spec.loader import Located
from regpress.spec.params import Params, fill, natural_value
from regpress.spec.parts import Part

# A field has this before its key's name, so that a key such as `name` or `fit` hides no attribute of the class.
_PREFIX = "key_"


def _plain(raw: Any, params: Params, *, is_typed: bool) -> Any:
    """Return a piece of the spec as plain Python values, with its parameters filled in.

    Text stays text where a type will be applied. Otherwise it becomes the number or the truth value that it looks like.
    """
    if isinstance(raw, dict):
        return {str(name): _plain(value, params, is_typed=is_typed) for name, value in raw.items()}
    if isinstance(raw, list):
        return [_plain(item, params, is_typed=is_typed) for item in raw]
    if not isinstance(raw, Located):
        return raw
    filled = fill(raw, params)
    value = filled if is_typed else natural_value(Located(filled, bare=raw.bare or filled != raw))
    # This drops a subclass that remembers how the value was written.
    return next((kind(value) for kind in (bool, int, float) if isinstance(value, kind)), str(filled))


def _read(annotation: Any, raw: Any, info: ValidationInfo) -> Any:
    value = _plain(raw, info.context or {}, is_typed=annotation is not Any)
    is_list = any((get_origin(option) or option) in (list, tuple) for option in (annotation, *get_args(annotation)))
    return [value] if is_list and not isinstance(value, list) else value


class FunctionKeys(Part):
    """The keys that a plug-in's function takes. `keyed_class` makes a subclass for each function."""

    definition: ClassVar[Definition]

    @classmethod
    def _checkable(cls, written: dict[str, Any]) -> dict[str, Any]:
        if cls.model_config.get("extra") != "allow":
            return super()._checkable(written)
        return {name: value for name, value in written.items() if value is not None}

    def arguments(self) -> dict[str, Any]:
        """Return the keys that the spec gives, by the names of the function's parameters."""
        given = {name: getattr(self, name) for name in type(self).model_fields if name in self.model_fields_set}
        named = {name.removeprefix(_PREFIX): value for name, value in given.items() if name.startswith(_PREFIX)}
        return named | {str(name): value for name, value in (self.model_extra or {}).items()}

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the class by its name in the registry, since no module holds it."""
        return _unpickled, (self.definition.role, self.definition.name), self.__getstate__()


P = TypeVar("P", bound=FunctionKeys)


def _unpickled(role: str, name: str) -> FunctionKeys:
    kind: Any = (ESTIMATORS if role == "model" else KINDS)[name].load()
    return kind.__new__(kind)


def parameters_of(definition: Definition) -> list[inspect.Parameter]:
    """Return the function's parameters, with their annotations evaluated."""
    with definition.running():
        return list(inspect.signature(definition.implementation, eval_str=True).parameters.values())


def _type_of(parameter: inspect.Parameter, definition: Definition) -> Any:
    annotation = parameter.annotation
    if annotation is parameter.empty:
        # A default of 1 may well stand for any number.
        annotation = type(parameter.default) if isinstance(parameter.default, bool | float | str) else Any
    try:
        TypeAdapter(annotation).json_schema()
    except PydanticUserError:
        raise definition.invalid(
            f"has the parameter `{parameter.name}`, whose type a spec cannot hold",
            "annotate it as a number, text, bool, Literal, or a list or dict of those",
        ) from None
    return Annotated[annotation, BeforeValidator(partial(_read, annotation))]


def keyed_class(
    base: type[P],
    definition: Definition,
    parameters: Iterable[inspect.Parameter],
    reserved: Collection[str],
    types: Mapping[str, Any],
) -> type[P]:
    """Return a subclass with a key for each parameter. `types` replace the annotations of those that they name."""
    fields: dict[str, Any] = {}
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            base = _with_any_key(base)
            continue
        # A key such as `lambda` needs an underscore to be a parameter.
        name = parameter.name.removesuffix("_")
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.POSITIONAL_ONLY):
            raise definition.invalid(f"takes `{parameter.name}` only by position", "make it an ordinary parameter")
        if name in reserved:
            raise definition.invalid(f"has the parameter `{name}`, a key that regpress itself reads", "rename it")
        default = ... if parameter.default is parameter.empty else parameter.default
        field = Field(default, alias=name, description=f"A key of {definition}.")
        fields[_PREFIX + parameter.name] = (types.get(parameter.name) or _type_of(parameter, definition), field)
    title = f"plugin_{definition.role}_{definition.name}".replace("-", "__")
    made = create_model(title, __base__=base, __doc__=inspect.getdoc(definition.implementation), **fields)
    made.definition = definition
    return made


def _with_any_key(base: type[P]) -> type[P]:
    """Return a subclass for a function with `**keys`, which gets every key that no parameter names."""
    extra = dict[str, Annotated[Any, BeforeValidator(partial(_read, Any))]]
    members = {"model_config": ConfigDict(extra="allow"), "__annotations__": {"__pydantic_extra__": extra}}
    return type(base.__name__, (base,), {"__module__": __name__, **members})

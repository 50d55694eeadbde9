"""The JSON Schema of a spec, assembled from each stage's own classes."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from regpress.data.steps import VERBS
from regpress.pipeline.plan.inheritance import WITH_DEFAULTS
from regpress.pipeline.plan.outline import SECTIONS, Outline
from regpress.spec.parts import SCALAR_SCHEMA, Part, kind_named


class _Generator(GenerateJsonSchema):
    def default_schema(self, schema: Any) -> dict[str, Any]:
        """Only defaults that a user could type. Any key that has a default may also be left empty."""
        inner, default = self.generate_inner(schema["schema"]), schema.get("default")
        is_plain = isinstance(default, bool | int | float | str) or (isinstance(default, tuple) and bool(default))
        return {**inner, "default": list(default) if isinstance(default, tuple) else default} if is_plain else inner

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def kinds_of(section: str) -> dict[str, type[Part]]:
    kinds = SECTIONS[section].kinds
    return {kind: kind_named(kinds, kind) for kind in kinds}


def _reference(kind: type[Part]) -> dict[str, str]:
    return {"$ref": f"#/$defs/{kind.__name__}"}


def _with_steps(schema: Any) -> Any:
    if schema == {"title": "Step"}:
        return {"anyOf": [*map(_reference, VERBS.values()), {"enum": ["drop_na", "distinct"]}]}
    if isinstance(schema, dict):
        return {name: _with_steps(value) for name, value in schema.items()}
    return [*map(_with_steps, schema)] if isinstance(schema, list) else schema


def _entry(section: str) -> dict[str, Any]:
    """An entry is checked as the kind that it names, so that an editor offers only that kind's keys."""
    kinds, default = kinds_of(section), SECTIONS[section].default
    if "" in kinds:
        return {"anyOf": [_reference(kinds[""]), {"type": "null"}]}
    cases = [
        {
            "if": {"properties": {"kind": {"const": name}}, "required": ["kind"] * (name != default)},
            "then": _reference(kind),
        }
        for name, kind in kinds.items()
    ]
    return {"type": "object", "properties": {"kind": {"enum": list(kinds), "description": "The kind."}}, "allOf": cases}


def json_schema() -> dict[str, Any]:
    classes: list[type[Part]] = [
        Outline,
        *VERBS.values(),
        *(kind for section in SECTIONS for kind in kinds_of(section).values()),
    ]
    definitions = models_json_schema([(kind, "validation") for kind in classes], schema_generator=_Generator)[1][
        "$defs"
    ]
    top, defaults = definitions.pop("Outline"), {}
    for section in SECTIONS:
        top["properties"][section]["additionalProperties"] = _entry(section)
        own = [definitions[kind.__name__] for kind in kinds_of(section).values()]
        if section in WITH_DEFAULTS:
            # A required key may come from `defaults`.
            for definition in own:
                definition.pop("required", None)
            names = dict.fromkeys(name for definition in own for name in definition["properties"])
            options = {name: [d["properties"][name] for d in own if name in d["properties"]] for name in names}
            keys = {
                name: {"description": found[0]["description"], "anyOf": [*{str(each): each for each in found}.values()]}
                for name, found in options.items()
            }
            defaults[section] = {
                "description": f"Keys for all {section}.",
                "properties": keys,
                "additionalProperties": False,
            }
    top["properties"]["defaults"] |= {"properties": defaults}
    top["properties"]["params"]["additionalProperties"] = {"type": [*SCALAR_SCHEMA["type"], "null"]}
    top["properties"]["assertions"]["type"] = ["object", "array"]
    return _with_steps(
        {"$schema": "http://json-schema.org/draft-07/schema#", **top, "title": "regpress spec", "$defs": definitions}
    )

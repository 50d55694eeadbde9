"""The JSON Schema of a spec, assembled from each stage's own classes."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from regpress.data.steps import VERBS
from regpress.pipeline.plan.outline import Outline
from regpress.pipeline.plan.sections import SECTIONS
from regpress.spec.parts import SCALAR_SCHEMA, Kinds, Part


class _Generator(GenerateJsonSchema):
    def default_schema(self, schema: Any) -> dict[str, Any]:
        """Return a key's schema, with its default only if a user could type that.

        Any key that has a default may also be left empty.
        """
        inner = self.generate_inner(schema["schema"])
        default = schema.get("default")
        if isinstance(default, bool | int | float | str):
            return {**inner, "default": default}
        if isinstance(default, tuple) and default:
            return {**inner, "default": list(default)}
        return inner

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def classes_of(kinds: Kinds) -> dict[str, type[Part]]:
    return {name: kind.load() for name, kind in kinds.items()}


def _reference(kind: type[Part]) -> dict[str, str]:
    return {"$ref": f"#/$defs/{kind.__name__}"}


def _with_steps(schema: Any) -> Any:
    if schema == {"title": "Step"}:
        return {"anyOf": [*map(_reference, classes_of(VERBS).values()), {"enum": ["drop_na", "distinct"]}]}
    if isinstance(schema, dict):
        return {name: _with_steps(value) for name, value in schema.items()}
    return [*map(_with_steps, schema)] if isinstance(schema, list) else schema


def _definition(section: str) -> dict[str, Any]:
    """Return the schema of one definition in a section.

    It is checked as the kind that it names, so that an editor offers only that kind's keys.
    """
    kinds = classes_of(SECTIONS[section].kinds)
    if "" in kinds:
        return {"anyOf": [_reference(kinds[""]), {"type": "null"}]}
    cases = []
    for name, kind in kinds.items():
        required = [] if name == SECTIONS[section].default_kind else ["kind"]
        cases.append({"if": {"properties": {"kind": {"const": name}}, "required": required}, "then": _reference(kind)})
    return {"type": "object", "properties": {"kind": {"enum": list(kinds), "description": "The kind."}}, "allOf": cases}


def _defaults(section: str, kinds: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the schema of a section's `defaults`, which allows any key of any of its kinds."""
    keys: dict[str, dict[str, Any]] = {}
    for kind in kinds:
        for name, schema in kind["properties"].items():
            options = keys.setdefault(name, {"description": schema["description"], "anyOf": []})["anyOf"]
            if schema not in options:
                options.append(schema)
    return {"description": f"Keys for all {section}.", "properties": keys, "additionalProperties": False}


def json_schema() -> dict[str, Any]:
    classes: list[type[Part]] = [Outline, *classes_of(VERBS).values()]
    for name in SECTIONS:
        classes += classes_of(SECTIONS[name].kinds).values()
    _, schema = models_json_schema([(kind, "validation") for kind in classes], schema_generator=_Generator)
    definitions = schema["$defs"]
    top = definitions.pop("Outline")
    defaults = {}
    for name, section in SECTIONS.items():
        top["properties"][name]["additionalProperties"] = _definition(name)
        if section.takes_defaults:
            kinds = [definitions[kind.__name__] for kind in classes_of(SECTIONS[name].kinds).values()]
            for kind in kinds:
                # A required key may come from `defaults`.
                kind.pop("required", None)
            defaults[name] = _defaults(name, kinds)
    top["properties"]["defaults"] |= {"properties": defaults}
    top["properties"]["params"]["additionalProperties"] = {"type": [*SCALAR_SCHEMA["type"], "null"]}
    top["properties"]["assertions"]["type"] = ["object", "array"]
    return _with_steps(
        {"$schema": "http://json-schema.org/draft-07/schema#", **top, "title": "regpress spec", "$defs": definitions}
    )

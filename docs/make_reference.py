"""Writes reference.md from the classes that validate a spec: python docs/make_reference.py"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from regpress.data.steps import VERBS
from regpress.pipeline.plan.json_schema import json_schema, kinds_of

SCHEMA = json_schema()
DEFINITIONS = SCHEMA["$defs"]
INTRODUCTION = """# Spec reference

Every key of a spec, generated from the schema by `docs/make_reference.py`. Paths are relative to the spec. Names are
letters, digits, `_` and `-`. Where a key takes a list, one value may stand alone. An unknown or repeated key is a
fault. Titles, captions, labels and notes are inline Markdown with `$math$`, and may hold `{{ params.name }}`.

For completion and hover help in an editor, save the output of `regpress schema` beside the spec and start the spec
with `# yaml-language-server: $schema=regpress.schema.json`. `regpress init` does both.
"""


def _choices(schema: Any) -> list[str]:
    if isinstance(schema, list):
        return [choice for item in schema for choice in _choices(item)]
    inner = [schema[name] for name in ("anyOf", "items") if name in schema]
    return [*schema.get("enum", []), *([schema["const"]] if "const" in schema else []), *_choices(inner)]


def _written(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value) if str(value).strip(" ,.'") else f'"{value}"'


def _table(properties: dict[str, Any], required: list[str]) -> Iterator[str]:
    yield "| Key | Default | Meaning |\n|---|---|---|"
    for name, key in properties.items():
        default = "required" if name in required else f"`{_written(key['default'])}`" if "default" in key else ""
        choices = list(dict.fromkeys(_choices(key))) if name != "steps" else []
        unsaid = any(choice not in key["description"] for choice in choices)
        listed = f" Choices: {', '.join(f'`{_written(choice)}`' for choice in choices)}." if unsaid else ""
        yield f"| `{name}` | {default} | {key['description'].replace('|', chr(92) + '|')}{listed} |"
    yield ""


def _entry(title: str, name: str, skip: Any = (), required: Any = None) -> Iterator[str]:
    definition = DEFINITIONS[name]
    # A key with a short form, such as `se: HC1`, lists its long form last.
    definition = definition["anyOf"][-1] if "properties" not in definition else definition
    own = {key: value for key, value in definition["properties"].items() if key not in skip}
    yield from (title, "", *([definition["description"], ""] if "description" in definition else []))
    if own:
        yield from _table(own, definition.get("required", []) if required is None else required)


def _kinds(section: str, shared: dict[str, list[str]]) -> Iterator[str]:
    """`shared` names groups of keys, each by the kinds that have them all."""
    kinds, described = kinds_of(section), {name: {"kind"} for name in kinds_of(section)}
    yield f"## `{section}`\n"
    for title, names in shared.items():
        first, *others = (DEFINITIONS[kinds[name].__name__]["properties"] for name in names or kinds)
        common = {
            k: v
            for k, v in first.items()
            if all(o.get(k) == v for o in others) and k not in described[(names or [*kinds])[0]]
        }
        yield from (f"### {title}", "", *_table(common, []))
        for name in names or kinds:
            described[name] |= set(common)
    for name, kind in kinds.items():
        required = [field.alias or key for key, field in kind.model_fields.items() if field.is_required()]
        yield from _entry(f"### `kind: {name}`", kind.__name__, described[name], required)


def reference() -> str:
    lines = [INTRODUCTION, "## Top level\n", *_table(SCHEMA["properties"], [])]
    lines += [*_entry("## `data`", "Dataset"), *_entry("### `panel`", "Panel"), "### `steps`\n"]
    lines += _table(
        {key: v for verb in VERBS.values() for key, v in DEFINITIONS[verb.__name__]["properties"].items()}, []
    )
    for verb, name in (("join", "JoinSettings"), ("pivot_longer", "LongerSettings"), ("pivot_wider", "WiderSettings")):
        lines += _entry(f"#### `{verb}`", name)
    lines += [*_entry("## `models`", "Model"), *_entry("### `se`", "StandardErrors")]
    lines += _kinds("analyses", {"Predictions and slopes": ["predictions", "slopes"]})
    lines += _kinds(
        "tables",
        {
            "Every table": [],
            "Summary, correlation, covariance, balance and data": [
                "summary",
                "correlation",
                "covariance",
                "balance",
                "data",
            ],
        },
    )
    drawn = ["scatter", "line", "bar", "histogram", "curve"]
    axes = {"All but projection and grid": [*drawn, "coefficients", "residuals"]}
    lines += _kinds("figures", {"Every figure": [], **axes, "Scatter, line, bar, histogram and curve": drawn})
    return "\n".join([*lines, *_entry("## `document`", "DocumentSpec")])


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), "utf-8")

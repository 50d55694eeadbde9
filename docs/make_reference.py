"""Writes reference.md from the classes that validate a spec: python docs/make_reference.py"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from regpress.data.steps import VERBS
from regpress.figures.layers import LAYERS
from regpress.pipeline.plan.json_schema import classes_of, json_schema
from regpress.pipeline.plan.sections import SECTIONS
from regpress.spec.parts import Part

SCHEMA = json_schema()
DEFINITIONS = SCHEMA["$defs"]
INTRODUCTION = """# Spec reference

Every key of a spec, generated from the schema by `docs/make_reference.py`. Paths are relative to the spec. Names are
letters, digits, `_` and `-`. Where a key takes a list, one value may stand alone. An unknown or repeated key is a
fault, and so is one that has no effect, unless it comes from `defaults`. Titles, captions, labels and notes are inline
Markdown with `$math$`, and may hold `{{ params.name }}`.

Put quotes around text that holds ` #`, which YAML takes for a comment, and around text with a comma inside `[...]` or
`{...}`. A comment after text without quotes needs two spaces before its `#`.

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
        choices = list(dict.fromkeys(_choices(key))) if name not in ("steps", "layers") else []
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


def _kinds(kinds: Mapping[str, type[Part]], chooser: str, shared: dict[str, list[str]]) -> Iterator[str]:
    """`chooser` is the key that names a kind. `shared` names groups of keys, each by the kinds that have them all."""
    described = {name: {chooser} for name in kinds}
    for title, listed in shared.items():
        names = listed or list(kinds)
        first, *others = (DEFINITIONS[kinds[name].__name__]["properties"] for name in names)
        common = {
            key: value
            for key, value in first.items()
            if all(other.get(key) == value for other in others) and key not in described[names[0]]
        }
        yield from (f"### {title}", "", *_table(common, []))
        for name in names:
            described[name] |= set(common)
    for name, kind in kinds.items():
        required = [field.alias or key for key, field in kind.model_fields.items() if field.is_required()]
        yield from _entry(f"### `{chooser}: {name}`", kind.__name__, described[name], required)


def _data() -> Iterator[str]:
    yield from _entry("## `data`", "Dataset")
    yield from _entry("### `save`", "Saving")
    yield from _entry("### `panel`", "PanelKeys")
    yield "### `steps`\n"
    verbs = [DEFINITIONS[verb.__name__]["properties"] for verb in classes_of(VERBS).values()]
    yield from _table({key: value for properties in verbs for key, value in properties.items()}, [])
    for verb, name in (("join", "JoinSettings"), ("pivot_longer", "LongerSettings"), ("pivot_wider", "WiderSettings")):
        yield from _entry(f"#### `{verb}`", name)


def _figures() -> Iterator[str]:
    drawn = ["layers", "scatter", "line", "bar", "histogram", "curve", "survival"]
    shared = {
        "Every figure": [],
        "All but projection and grid": [*drawn, "coefficients", "rd", "residuals"],
        "Layers, scatter, line, bar, histogram, curve and survival": drawn,
    }
    yield "## `figures`\n"
    yield from _kinds(classes_of(SECTIONS["figures"].kinds), "kind", shared)
    yield "## `layers`\n"
    yield from _kinds({name: LAYERS[name].load() for name in LAYERS}, "geom", {"Every layer": []})


def reference() -> str:
    descriptive = ["summary", "correlation", "covariance", "balance", "crosstab", "data"]
    lines = [
        INTRODUCTION,
        "## Top level\n",
        *_table(SCHEMA["properties"], []),
        *_data(),
        *_entry("## `models`", "Model"),
        *_entry("### `se`", "StandardErrors"),
        *_entry("### `optional`", "Optionality"),
        "## `analyses`\n",
        *_kinds(classes_of(SECTIONS["analyses"].kinds), "kind", {"Predictions and slopes": ["predictions", "slopes"]}),
        "## `tables`\n",
        *_kinds(
            classes_of(SECTIONS["tables"].kinds),
            "kind",
            {"Every table": [], "Tables that describe a dataset": descriptive},
        ),
        *_entry("### A panel of `stack`", "PanelSpec"),
        *_figures(),
        *_entry("## `theme`", "Theme"),
        *_entry("## `document`", "DocumentSpec"),
        *_entry("## `assertions`", "Assertion"),
        *_entry("## `deliver.email`", "EmailKeys"),
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), "utf-8")

"""Writes the typed keywords of regpress.fit, table and figure from the spec's classes: python docs/make_keywords.py"""

import json
import keyword
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from regpress.api.call_spec import DATASET_KEYS, DOCUMENT_KEYS, REFUSED_KEYS
from regpress.pipeline.plan.json_schema import classes_of, json_schema
from regpress.pipeline.plan.sections import FIGURES, MODELS, TABLES, Section

PATH = Path(__file__).parent.parent / "engine" / "regpress" / "api" / "keywords.py"
SCHEMA = json_schema()
DEFINITIONS = SCHEMA["$defs"]
HEADER = '''"""The keywords of `fit`, `table` and `figure`, for editors. docs/make_keywords.py writes this file."""

# fmt: off
# ruff: noqa: E501
from typing import Any, Literal, TypedDict

# A table has a key called `float`, which would hide the type.
Number = float
'''
SCALARS = {"boolean": "bool", "integer": "int", "number": "Number"}


def _types(schema: dict[str, Any]) -> Iterator[str]:
    """Yield the Python types that a key takes. Text, lists and dicts can be written in too many ways to be typed."""
    if "anyOf" in schema:
        for option in schema["anyOf"]:
            yield from _types(option)
    elif "enum" in schema:
        yield f"Literal[{', '.join(map(json.dumps, schema['enum']))}]"
    elif schema.get("type") != "null":
        yield SCALARS.get(str(schema.get("type")), "Any")


def _keys(section: Section[Any, Any]) -> dict[str, list[dict[str, Any]]]:
    """Return each key that a call takes, with its schema in every kind that has it."""
    kinds = classes_of(section.kinds)
    found: dict[str, list[dict[str, Any]]] = {}
    for kind in kinds.values():
        for name, schema in DEFINITIONS[kind.__name__]["properties"].items():
            found.setdefault(name, []).append(schema)
    for name in DATASET_KEYS:
        found.setdefault(name, [DEFINITIONS["Dataset"]["properties"][name]])
    if section is MODELS:
        del found["formula"], found["data"]
    else:
        found["kind"] = [{"enum": list(kinds), "description": f"The kind of {section.noun}."}]
        of_document = SCHEMA["properties"] | DEFINITIONS["DocumentSpec"]["properties"]
        found |= {name: [of_document[name]] for name in DOCUMENT_KEYS}
    return {name: found[name] for name in sorted(found) if name not in REFUSED_KEYS and not keyword.iskeyword(name)}


def _typed_dict(name: str, section: Section[Any, Any]) -> Iterator[str]:
    yield f"\nclass {name}(TypedDict, total=False):"
    for key, schemas in _keys(section).items():
        types = dict.fromkeys(kind for schema in schemas for kind in _types(schema))
        # A plug-in adds kinds and families.
        others = ["str"] if key in ("kind", "family") else []
        yield f"    {key}: {'Any' if 'Any' in types else ' | '.join([*types, *others, 'None'])}"
        description = schemas[0]["description"].replace("\\", "\\\\").replace('"', '\\"')
        yield f'    """{description}"""'
    yield ""


def keywords() -> str:
    classes = {"FitKeys": MODELS, "TableKeys": TABLES, "FigureKeys": FIGURES}
    return "\n".join([HEADER, *(line for name, section in classes.items() for line in _typed_dict(name, section))])


if __name__ == "__main__":
    PATH.write_text(keywords(), "utf-8")

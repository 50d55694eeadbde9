"""YAML to a tree of mappings, lists and text, each knowing its line.

Every scalar stays text until the schema says what it is, which is how `no`, `01001` and `1:30` survive.
"""

import re
from collections.abc import Iterator
from typing import Any, Self

import yaml

from regpress.notices import limits
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import Place, place_of

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f\x85\u2028\u2029]")
_ESCAPED_TEX = re.compile(r"(?<!\\)(?:\\\\)*\\(?:[abefvr0]|[tnNLP][a-z]|_)")
_HEX_COLOUR = re.compile(r" +(#(?:[0-9a-fA-F]{3}){1,2})$")
# A line's indentation, dashes and key, where text pasted from a web page has non-breaking spaces.
_LINE_START = re.compile(r"^[ \xa0]*(?:-[ \xa0]+)*(?:[\w.-]+:[ \xa0]+)?", re.MULTILINE)


class Located(str):
    """Text from a spec. `bare` says that it had no quotes, so it may stand for a number or a date."""

    place: Place | None
    bare: bool
    # The rest of the line after text without quotes, which shows whether a `#` or a comma cut it short.
    following: str
    # Whether a definition has it from the spec's `defaults`, so that it may be meant for other definitions.
    is_default = False

    def __new__(cls, text: str, place: Place | None = None, bare: bool = False, following: str = "") -> Self:
        self = super().__new__(cls, text)
        self.place = place
        self.bare = bare
        self.following = following
        return self

    def rewritten(self, text: str) -> "Located":
        """Return other text that stands in this one's place."""
        return Located(text, self.place, self.bare, self.following)


class FromDefaults(Located):
    """A key or a name that a definition has from the spec's `defaults`."""

    is_default = True


def is_default(name: str) -> bool:
    """Return whether a name is from the spec's `defaults`, and so need not match anything in this definition."""
    return isinstance(name, Located) and name.is_default


class Mapping(dict[str, Any]):
    """A YAML mapping. `key` gives a key as it was written, with its place."""

    place: Place | None = None

    def key(self, name: object) -> Located | None:
        return next((key for key in self if key == name and isinstance(key, Located)), None)


class Items(list[Any]):
    place: Place | None = None


def merged(*layers: dict[str, Any]) -> Mapping:
    """Merge mappings. Each key takes its value and its place from the first layer that has it."""
    result = Mapping()
    result.place = place_of(layers[0])
    for layer in layers:
        result.update({key: value for key, value in layer.items() if key not in result})
    return result


class _TreeBuilder:
    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file
        self.events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0
        self.faults = Faults()

    def document(self) -> Any:
        trees = []
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                trees.append(self.node(next(self.events), 0, in_brackets=False))
                if len(trees) > 1 and trees[-1] is not None:
                    raise Fault(
                        "several_documents", "a spec is one YAML document; remove this `---`", at=self.place(event)
                    )
        return trees[0] if trees else None

    def place(self, event: Any) -> Place:
        return Place(self.file, event.start_mark.line + 1)

    def node(self, event: Any, depth: int, *, in_brackets: bool) -> Any:
        place = self.place(event)
        before = self.values
        if depth > limits.NESTING:
            raise Fault(
                "spec_too_deep",
                "the spec is nested past the limit of {limit} levels; flatten it",
                limit=limits.NESTING,
                at=place,
            )
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event.anchor or "", place)
        self.count(1, place)
        if event.tag:
            self.faults.add(
                "yaml_tag",
                "YAML reads a leading `!` as a tag and drops it; put quotes around the whole value",
                at=place,
            )
        if isinstance(event, yaml.ScalarEvent):
            value: Any = self.scalar(event, in_brackets=in_brackets)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = Items(
                self.node(item, depth + 1, in_brackets=bool(event.flow_style))
                for item in self.until(yaml.SequenceEndEvent)
            )
            value.place = place
        else:
            value = self.mapping(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self.events), end):
            yield event

    def count(self, values: int, place: Place) -> None:
        self.values += values
        if self.values > limits.SPEC_VALUES:
            raise Fault(
                "too_many_values",
                "the spec passes the limit of {limit:,} values, with its aliases written out; "
                "use `defaults` and `extends` for what repeats",
                limit=limits.SPEC_VALUES,
                at=place,
            )

    def alias(self, anchor: str, place: Place) -> Any:
        if anchor not in self.anchors:
            raise Fault(
                "undefined_alias",
                "YAML reads *{anchor} as an alias, and none is defined; put quotes around the value",
                anchor=anchor,
                at=place,
            )
        value, size = self.anchors[anchor]
        self.count(size, place)
        return value

    def scalar(self, event: Any, *, in_brackets: bool) -> Located | None:
        text = event.value
        place = self.place(event)
        bare = not event.style
        end = event.end_mark.index
        following = self.text[end : end + 80].partition("\n")[0].rstrip() if bare else ""
        if not text and (colour := _HEX_COLOUR.match(following)):
            self.faults.add(
                "colour_is_comment",
                "YAML reads {colour} as a comment; put quotes around it",
                colour=colour[1],
                at=place,
            )
        if bare and text in ("", "~", "null"):
            return None
        written = self.text[event.start_mark.index : event.end_mark.index] if event.style == '"' else ""
        if written and (_CONTROL.search(text.replace("\t", "")) or _ESCAPED_TEX.search(_without_breaks(written))):
            self.faults.add(
                "backslash_in_quotes",
                "inside double quotes YAML turns the backslash in {written} into a control character; "
                "use single quotes",
                written=written,
                at=place,
            )
        if bare and in_brackets and text.count("(") > text.count(")"):
            raise Fault(
                "comma_ends_value",
                "inside {{...}} or [...] a comma ends the value, which leaves {text:quoted}; "
                "put quotes around the whole expression",
                text=text,
                at=place,
            )
        is_block = event.style in ("|", ">")
        return Located(text, place.below(1) if is_block else place, bare, following)

    def mapping(self, start: Any, depth: int) -> Mapping:
        result = Mapping()
        inherited = []
        for event in self.until(yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise Fault(
                    "key_not_text",
                    "a key must be text; a value that starts with `{{{{` needs quotes",
                    at=self.place(event),
                )
            self.count(1, self.place(event))
            key = self.scalar(event, in_brackets=start.flow_style) or Located(event.value, self.place(event))
            value = self.node(next(self.events), depth + 1, in_brackets=start.flow_style)
            after = event.end_mark.index if event.end_mark else 0
            if start.flow_style and value is None and not re.match(r"\s*:", self.text[after : after + 20]):
                self.faults.add(
                    "key_without_value",
                    "{key:quoted} has no value: inside {{...}} a comma starts a new key; "
                    "put quotes around text that holds a comma, and a space after each colon",
                    key=key,
                    at=key,
                )
            elif key == "<<" and key.bare:
                inherited += [m for m in (value if isinstance(value, list) else [value]) if isinstance(m, dict)]
            elif key in result:
                first = place_of(result.key(key))
                self.faults.add(
                    "repeated_key",
                    "the key {key:quoted} is repeated (first at {first}); rename or remove one",
                    key=key,
                    first=first,
                    at=key,
                )
            else:
                result[key] = value
        result = merged(result, *inherited)
        result.place = self.place(start)
        return result


def _without_breaks(written: str) -> str:
    r"""Replace each `\n` with a space unless the text has math, since it is then an intended line break."""
    return written if "$" in written or "\\\\(" in written else written.replace("\\n", " ")


def _syntax_cure(error: yaml.MarkedYAMLError, line: str) -> str:
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return "indent with spaces, not tabs"
    if line.lstrip().startswith("```"):
        return "remove the lines of backticks around the spec"
    if "escape" in str(error.problem) or "hex" in str(error.problem):
        return "use single quotes around text that holds a backslash"
    return (
        "check the indentation, and put quotes around a value that holds `: ` or starts with ` * & % @ [ { or a quote"
    )


def load_tree(text: str, file: str, faults: Faults) -> Mapping:
    """Parse a spec. Mistakes that leave the rest readable go to `faults`; others are raised."""
    if len(text) > limits.SPEC_BYTES:
        raise Fault(
            "spec_too_large",
            "the spec is over the limit of {limit:,} bytes; move data to a file",
            limit=limits.SPEC_BYTES,
            at=Place(file, 1),
        )
    text = _LINE_START.sub(lambda start: start[0].replace("\xa0", " "), text)
    builder = _TreeBuilder(text, file)
    try:
        with builder.faults.catching():
            tree = builder.document()
            if builder.faults.failed:
                faults.include(Fault.of(builder.faults.notices))
            if tree is None or isinstance(tree, Mapping):
                return tree or Mapping()
            raise Fault(
                "spec_not_mapping",
                "a spec is a set of `key: value` lines, such as `data:` and `models:`",
                at=Place(file, 1),
            )
    except yaml.MarkedYAMLError as error:
        lines = text.splitlines() or [""]
        unclosed = error.context_mark and re.search("flow|quoted|simple key", error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        number = min(mark.line if mark else 0, len(lines) - 1)
        builder.faults.add(
            "yaml_syntax",
            "{line:quoted} is not valid YAML ({problem}); {cure}",
            line=lines[number].strip(),
            problem=error.problem,
            cure=_syntax_cure(error, lines[number]),
            at=Place(file, number + 1),
        )
    except (yaml.YAMLError, UnicodeError):
        found = re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]", text)
        number = text.count("\n", 0, found.start() if found else 0)
        builder.faults.add(
            "control_character", "this line holds a control character; retype it", at=Place(file, number + 1)
        )
    raise Fault.of(builder.faults.notices)


def excerpt(text: str, place: Place) -> str:
    """Return the lines of the key that starts at `place`, as the author wrote them."""
    first, *rest = text.splitlines()[place.line - 1 :]
    indent = len(first) - len(first.lstrip())
    lines = [first]
    for line in rest:
        depth = len(line) - len(line.lstrip())
        if line.strip() and (depth < indent or (depth == indent and not line.lstrip().startswith("- "))):
            break
        lines.append(line)
    return "\n".join(line[indent:] for line in lines).rstrip()

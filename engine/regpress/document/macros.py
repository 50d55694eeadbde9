r"""A body's own math commands, from \newcommand and \DeclareMathOperator. They are written out in every formula."""

import re
from typing import NamedTuple

from regpress.notices.faults import Fault
from regpress.text.placeholders import CODE

_DEFINITION = re.compile(
    r"\s*\\(?P<how>(?:re)?newcommand|DeclareMathOperator\*?)\s*\{?\\(?P<name>[A-Za-z]+)\}?(?:\[(?P<arguments>\d)\])?"
)
_DEFINITION_LINE = re.compile(
    rf"{CODE}|\$\$.*?\$\$|^(?P<line>\\(?:(?:re)?newcommand|DeclareMathOperator)[^\n]*\}})[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL)
_MAX_EXPANSIONS = 500
_LONGEST = 50_000


class _Command(NamedTuple):
    arguments: int
    meaning: str


def as_formulas(markdown: str) -> str:
    """Wrap each definition on a line of its own in $$, so that it is read like those between dollars."""
    return _DEFINITION_LINE.sub(lambda found: f"$${found['line']}$$" if found["line"] else found[0], markdown)


def _argument(tex: str, start: int) -> tuple[str, int]:
    """Return the group or single token at `start`, and where it ends."""
    depth = 0
    first = None
    for token in _TOKEN.finditer(tex, start):
        first = first or token
        if token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth -= 1
        if depth == 0:
            argument = token[0] if token is first else tex[first.end() : token.start()]
            return argument, token.end()
    raise Fault("macro_argument", "a command in {tex:quoted} lacks an argument or a closing brace; add it", tex=tex)


class Macros:
    """The commands that have been defined so far."""

    def __init__(self) -> None:
        self._commands: dict[str, _Command] = {}

    def expand(self, tex: str) -> str:
        """Record a formula's definitions, and return the rest of it with all commands expanded. That may be empty."""
        while definition := _DEFINITION.match(tex):
            meaning, end = _argument(tex, definition.end())
            if definition["how"].startswith("DeclareMathOperator"):
                star = definition["how"].removeprefix("DeclareMathOperator")
                meaning = rf"\operatorname{star}{{{meaning}}}"
            self._commands["\\" + definition["name"]] = _Command(int(definition["arguments"] or 0), meaning)
            tex = tex[end:]
        return self._expanded(tex).strip()

    def _expanded(self, tex: str) -> str:
        expansions = 0
        while used := next((token for token in _TOKEN.finditer(tex) if token[0] in self._commands), None):
            tex = self._with_one_expanded(tex, used)
            expansions += 1
            if expansions > _MAX_EXPANSIONS or len(tex) > _LONGEST:
                raise Fault(
                    "macro_recursion",
                    "the command {command} uses itself without end; correct its definition",
                    command=used[0],
                )
        return tex

    def _with_one_expanded(self, tex: str, used: re.Match[str]) -> str:
        arguments, meaning = self._commands[used[0]]
        end = used.end()
        for number in range(1, arguments + 1):
            argument, end = _argument(tex, end)
            meaning = meaning.replace(f"#{number}", argument + " ")
        before = tex[: used.start()]
        # TeX reads x_\name as one subscript only if the meaning is grouped.
        if before.rstrip().endswith(("_", "^")):
            return f"{before}{{{meaning}}}{tex[end:]}"
        return f"{before} {meaning} {tex[end:]}"

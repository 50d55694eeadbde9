r"""A body's own math commands, from \newcommand and \DeclareMathOperator. They are written out in every formula."""

import re

from regpress.notices.faults import Fault
from regpress.text.markup import CODE, Element

_DEFINITION = re.compile(
    r"\s*\\(?P<how>(?:re)?newcommand|DeclareMathOperator\*?)\s*\{?\\(?P<name>[A-Za-z]+)\}?(?:\[(?P<arguments>\d)\])?"
)
_OWN_LINE = re.compile(
    rf"{CODE}|\$\$.*?\$\$|^(?P<line>\\(?:(?:re)?newcommand|DeclareMathOperator)[^\n]*\}})[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL)
_MOST_EXPANSIONS, _LONGEST = 500, 50_000
# By name, the number of arguments and the meaning.
Macros = dict[str, tuple[int, str]]


def as_formulas(markdown: str) -> str:
    """Definitions on lines of their own become formulas, so that they are shelved like those between dollars."""
    return _OWN_LINE.sub(lambda found: f"$${found['line']}$$" if found["line"] else found[0], markdown)


def _argument(tex: str, start: int) -> tuple[str, int]:
    """The group or single token at `start`, and where it ends."""
    depth, opening = 0, None
    for token in _TOKEN.finditer(tex, start):
        opening, depth = opening or token, depth + (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token[0] if token is opening else tex[opening.end() : token.start()], token.end()
    raise Fault("macro_argument", "a command in {tex:quoted} lacks an argument or a closing brace; add it", tex=tex)


def _without_definitions(tex: str, macros: Macros) -> str:
    while found := _DEFINITION.match(tex):
        meaning, end = _argument(tex, found.end())
        if found["how"].startswith("Declare"):
            meaning = rf"\operatorname{'*' * found['how'].endswith('*')}{{{meaning}}}"
        macros["\\" + found["name"]], tex = (int(found["arguments"] or 0), meaning), tex[end:]
    return tex.strip()


def _expanded(tex: str, macros: Macros) -> str:
    for _ in range(_MOST_EXPANSIONS):
        if not (used := next((token for token in _TOKEN.finditer(tex) if token[0] in macros), None)):
            return tex
        (count, meaning), end = macros[used[0]], used.end()
        for number in range(1, count + 1):
            argument, end = _argument(tex, end)
            meaning = meaning.replace(f"#{number}", argument + " ")
        # TeX reads x_\name as one subscript only if the meaning is grouped.
        is_script = tex[: used.start()].rstrip().endswith(("_", "^"))
        if len(tex := tex[: used.start()] + (f"{{{meaning}}}" if is_script else f" {meaning} ") + tex[end:]) > _LONGEST:
            break
    raise Fault(
        "macro_recursion",
        "the command {used} uses itself without end; correct its definition",
        used=used[0] if used else "",
    )


def write_out(element: Element, macros: Macros) -> None:
    """Takes a formula's definitions into `macros`, and applies those so far. One that only defines is left empty."""
    if tex := _without_definitions(element.text, macros):
        element.text = _expanded(tex, macros).strip()
    elif element.text:
        element.kind, element.text = "text", ""

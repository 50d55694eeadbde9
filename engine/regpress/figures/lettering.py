"""Converts text to the strings that matplotlib draws."""

import math
import re

from regpress.text.inline import Text
from regpress.text.markup import inline, split_lines, words
from regpress.text.nodes import Math, Node, Superscript

# Commands of LaTeX that matplotlib's mathtext spells otherwise.
_MATHTEXT = {"le": "leq", "ge": "geq", "ne": "neq", "bm": "boldsymbol", "tfrac": "frac", "textbf": "mathbf"}
# Stands for a space inside a formula, where no line may break.
_UNBREAKABLE_SPACE = "\0"


def _to_mathtext(node: Node) -> str:
    if isinstance(node, Superscript) and re.fullmatch(r"[\w,+−†‡*-]+", node.text) and "_" not in node.text:
        return rf"$^{{\mathregular{{{node.text}}}}}$"
    if not isinstance(node, Math):
        return escaped(words([node]))
    tex = re.sub(r"\\([a-z]+)", lambda command: "\\" + _MATHTEXT.get(command[1], command[1]), node.text)
    return "$" + _UNBREAKABLE_SPACE.join(tex.split()) + "$"


def escaped(plain: str) -> str:
    return plain.replace("$", r"\$")


def _printed_length(line: str) -> int:
    return len(re.sub(r"\\[a-z]+|[${}_^\0]", "", line))


def lettering(text: Text, characters: float = math.inf) -> str:
    """Return the text with its math in matplotlib's notation, wrapped if a number of characters is given."""
    lines = []
    for nodes in split_lines(inline(text)):
        lines.append("")
        for word in "".join(map(_to_mathtext, nodes)).split(" "):
            if lines[-1] and _printed_length(f"{lines[-1]} {word}") > characters:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip(" ")
    return "\n".join(lines).replace(_UNBREAKABLE_SPACE, " ")

"""TeX as MathML, from the tree in which mathra parses it. Only MathML Core is used, which every browser shows."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from regpress.document.formulas import tree_of

Tree = dict[str, Any]

# Unicode's name for each of TeX's alphabets. MathML Core has no `mathvariant` but "normal".
_ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "calligraphic": "SCRIPT",
    "double-struck": "DOUBLE-STRUCK",
    "fraktur": "FRAKTUR",
    "sans-serif": "SANS-SERIF",
    "monospace": "MONOSPACE",
}
# A browser centres the spacing form of an accent, and stretches only the combining one.
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "´",
    "\u0302": "ˆ",
    "\u0303": "˜",
    "\u0304": "¯",
    "\u0306": "˘",
    "\u0307": "˙",
    "\u0308": "¨",
    "\u030a": "˚",
    "\u030c": "ˇ",
}
TABLE_DELIMITERS = {
    "p-matrix": ("(", ")"),
    "b-matrix": ("[", "]"),
    "brace-matrix": ("{", "}"),
    "v-matrix": ("|", "|"),
    "v-v-matrix": ("‖", "‖"),
    "cases": ("{", ""),
    "r-cases": ("", "}"),
}
# TeX's \big, \Big, \bigg and \Bigg, in ems.
_DELIMITER_SIZES = (1.2, 1.8, 2.4, 3.0)
# The space on either side of a relation and of a binary operator.
_SPACES = {"rel": "0.278em", "bin": "0.222em"}
INTEGRALS = "∫∬∭∮"
_THIN_SPACE = Markup('<mspace width="0.167em"></mspace>')


class _NoMathML(Exception):
    """The formula holds something that MathML cannot express, such as a chemical structure."""


def _tag(name: str, *content: str, **attributes: object) -> Markup:
    """Return a MathML element with this content and these attributes.

    Text is escaped. An attribute that is None is left out, and `class_` stands for `class`.
    """
    written = [
        Markup(' {}="{}"').format(key.rstrip("_"), value) for key, value in attributes.items() if value is not None
    ]
    return Markup("<{0}{1}>{2}</{0}>").format(name, Markup().join(written), Markup().join(content))


def _in_alphabet(letter: str, alphabet: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(letter, ""))
    # Letters such as ℝ were in Unicode before the rest of their alphabets, under shorter names.
    older_alphabet = alphabet.replace("FRAKTUR", "BLACK-LETTER")
    for styled_name in (f"MATHEMATICAL {alphabet} {name}", f"{older_alphabet} {name}"):
        try:
            return unicodedata.lookup(styled_name)
        except KeyError:
            continue
    return letter


def _identifier(tree: Tree) -> Markup:
    name = tree["name"]
    variant = tree.get("variant")
    if variant in _ALPHABETS:
        return _tag("mi", *(_in_alphabet(letter, _ALPHABETS[variant]) for letter in name))
    return _tag("mi", name, mathvariant="normal" if variant == "upright" else None)


def _operator(tree: Tree) -> Markup:
    symbol = tree["symbol"]
    match tree["class"]:
        case "ord" | "open" | "close":
            return _tag("mo", symbol, stretchy="false", lspace=0, rspace=0)
        case "rel":
            return _tag("mo", symbol, stretchy="false", form="infix")
    return _tag("mo", symbol)


def _is_named_operator(tree: Tree) -> bool:
    return _is_named_operator(tree["base"]) if tree["type"] == "scripts" else tree["type"] == "function"


def _is_operand(tree: Tree) -> bool:
    if tree["type"] == "scripts":
        return _is_operand(tree["base"])
    return tree["type"] not in ("operator", "space", "fixed-delimiter", "large-operator")


def _row(tree: Tree) -> Markup:
    """Return a row of elements. As in TeX, a thin space parts a name such as "log" from an operand beside it."""
    pieces = []
    previous: Tree | None = None
    for child in tree["children"]:
        neighbours = (previous, child) if previous else ()
        if any(map(_is_named_operator, neighbours)) and all(map(_is_operand, neighbours)):
            pieces.append(_THIN_SPACE)
        pieces.append(_element(child))
        previous = child
    return _tag("mrow", *pieces)


def _with_scripts(base: Markup, below: Tree | None, above: Tree | None, *, are_limits: bool) -> Markup:
    both, only_below, only_above = ("munderover", "munder", "mover") if are_limits else ("msubsup", "msub", "msup")
    if below and above:
        return _tag(both, base, _element(below), _element(above))
    if below:
        return _tag(only_below, base, _element(below))
    return _tag(only_above, base, _element(above)) if above else base


def _scripts(tree: Tree) -> Markup:
    base = tree["base"]
    written = _element(base)
    are_limits = base.get("limits", base["type"] == "large-operator" and base["symbol"] not in INTEGRALS)
    if are_limits and base["type"] == "function":
        written = _tag("mo", base["name"], movablelimits="true", lspace=0, rspace=0)
    above = tree.get("sup")
    if above and above.get("symbol") in ("′", "″", "‴"):
        # A prime is drawn raised already, unless the font has a special form for scripts.
        return _tag("mrow", _with_scripts(written, tree.get("sub"), None, are_limits=are_limits), _element(above))
    return _with_scripts(written, tree.get("sub"), above, are_limits=are_limits)


def _fraction(tree: Tree) -> Markup:
    return _tag(
        "mfrac",
        _element(tree["num"]),
        _element(tree["den"]),
        linethickness=0 if tree.get("rule") is False else None,
        displaystyle={"display": "true", "row": "false"}.get(tree.get("style", "")),
    )


def _root(tree: Tree) -> Markup:
    if "index" in tree:
        return _tag("mroot", _element(tree["radicand"]), _element(tree["index"]))
    return _tag("msqrt", _element(tree["radicand"]))


def _fence(symbol: str | None, **sizes: str) -> Markup:
    if not symbol:
        return Markup()
    return _tag("mo", symbol, stretchy="true", symmetric="true", lspace=0, rspace=0, **sizes)


def _delimited(tree: Tree) -> Markup:
    first, *rest = map(_element, tree["parts"])
    divided = [_fence(middle) + part for middle, part in zip(tree.get("middles", ()), rest)]
    return _tag("mrow", _fence(tree.get("open")), first, *divided, _fence(tree.get("close")))


def _fixed_delimiter(tree: Tree) -> Markup:
    size = f"{_DELIMITER_SIZES[tree['size'] - 1]}em"
    return _tag("mrow", _fence(tree["symbol"], minsize=size, maxsize=size))


def _cell(tree: Tree, cell: Tree, row: int, column: int) -> Markup:
    classes = []
    if column < len(tree.get("columns", ())):
        classes.append({"l": "left", "r": "right"}.get(tree["columns"][column], "center"))
    if column in tree.get("verticals", ()):
        classes.append("rule-before")
    if any(rule["row"] == row and rule["from"] <= column <= rule["to"] for rule in tree.get("horizontals", ())):
        classes.append("rule-above")
    content = _element(cell)
    if tree["shape"] == "aligned" and column % 2:
        # As in amsmath, an empty operand keeps a leading sign spaced as a binary one.
        content = _row({"children": [{"type": "number", "value": ""}, *cell.get("children", [cell])]})
    return _tag("mtd", content, class_=" ".join(classes) or None)


def _table(tree: Tree) -> Markup:
    shape = tree["shape"]
    rows = []
    for number, cells in enumerate(tree["rows"]):
        rows.append(_tag("mtr", *(_cell(tree, cell, number, column) for column, cell in enumerate(cells))))
    table = _tag("mtable", *rows, class_=shape, displaystyle="true" if shape in ("aligned", "centered") else None)
    opening, closing = TABLE_DELIMITERS.get(shape, ("", ""))
    return _tag("mrow", _fence(opening), table, _fence(closing))


def _text(tree: Tree) -> Markup:
    pieces = []
    for part in tree["parts"]:
        if part["type"] == "math":
            pieces.append(_element(part["value"]))
        else:
            # A browser trims ordinary spaces from the ends.
            pieces.append(_tag("mtext", part["value"].replace(" ", "\u00a0")))
    return _tag("mrow", *pieces)


def _accent(tree: Tree) -> Markup:
    if tree["stretchy"]:
        mark = _tag("mo", tree["accent"], stretchy="true")
    else:
        mark = _tag("mo", tree["accent"].translate(str.maketrans(_ACCENTS)), stretchy="false")
    return _tag("mover", _element(tree["base"]), mark, accent="true")


def _brace(tree: Tree) -> Markup:
    name, brace = ("mover", "⏞") if tree["above"] else ("munder", "⏟")
    braced = _tag(name, _element(tree["base"]), _tag("mo", brace, stretchy="true"))
    return _tag(name, braced, _element(tree["label"])) if tree.get("label") else braced


def _spaced(content: Markup, kind: str | None) -> Markup:
    if kind not in _SPACES:
        return content
    space = _tag("mspace", width=_SPACES[kind])
    return _tag("mrow", space, content, space)


def _stacked(tree: Tree) -> Markup:
    base = _tag("mo", tree["symbol"], stretchy="true", minsize="2em") if "symbol" in tree else _element(tree["base"])
    return _with_scripts(base, tree.get("below"), tree.get("above"), are_limits=True)


def _space(tree: Tree) -> Markup:
    """Return a space. A negative one is a margin, since MathML Core has no negative widths."""
    length = f"{tree['em']:.3f}em"
    return _tag("mspace", style=f"margin-left:{length}") if tree["em"] < 0 else _tag("mspace", width=length)


def _phantom(tree: Tree) -> Markup:
    phantom = _tag("mphantom", _element(tree["base"]))
    return phantom if tree["width"] else _tag("mpadded", phantom, width=0)


def _wrapped(tree: Tree, **attributes: object) -> Markup:
    return _tag("mrow", _element(tree["base"]), **attributes)


_ELEMENTS: dict[str, Callable[[Tree], Markup]] = {
    "row": _row,
    "identifier": _identifier,
    "number": lambda tree: _tag("mn", tree["value"]),
    "function": lambda tree: _tag("mi", tree["name"], mathvariant="normal"),
    "operator": _operator,
    "large-operator": lambda tree: _tag("mo", tree["symbol"]),
    "scripts": _scripts,
    "fraction": _fraction,
    "root": _root,
    "delimited": _delimited,
    "fixed-delimiter": _fixed_delimiter,
    "table": _table,
    "text": _text,
    "accent": _accent,
    "bar": lambda tree: _wrapped(tree, class_="rule-above" if tree["above"] else "rule-below"),
    "brace": _brace,
    "stacked": _stacked,
    "arrow": _stacked,
    "space": _space,
    "phantom": _phantom,
    "forced-class": lambda tree: _spaced(_element(tree["base"]), tree["class"]),
    "style": lambda tree: _wrapped(tree, displaystyle=str(tree["level"] == 0).lower()),
    "colored": lambda tree: _wrapped(tree, mathcolor=tree["color"]),
    "framed": lambda tree: _wrapped(tree, class_="framed", mathbackground=tree.get("background")),
    "canceled": lambda tree: _wrapped(tree, class_="canceled"),
    "smashed": _wrapped,
    "overlapped": _wrapped,
    "raised": _wrapped,
}


def _element(tree: Tree) -> Markup:
    if tree["type"] not in _ELEMENTS:
        raise _NoMathML
    return _ELEMENTS[tree["type"]](tree)


@lru_cache(maxsize=4096)
def as_mathml(tex: str, display: bool = False) -> Markup | None:
    """Return a `<math>` element for a formula that has been checked, or None if it can only be drawn."""
    try:
        content = _element(tree_of(tex, display=display))
    except _NoMathML:
        return None
    return _tag("math", content, display="block" if display else None, alttext=tex)

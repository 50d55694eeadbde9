"""TeX as an equation that Word can edit (ECMA-376, 22.1), from the tree in which mathra parses it."""

from collections.abc import Callable, Sequence
from typing import Any

from regpress.document.formulas import tree_of
from regpress.formats.mathml import INTEGRALS, TABLE_DELIMITERS
from regpress.formats.word.xml import Element, m
from regpress.notices.faults import Fault

Tree = dict[str, Any]
# Each of TeX's alphabets as Word's script and style.
_ALPHABETS = {
    "upright": (None, "p"),
    "bold": (None, "b"),
    "bold-italic": (None, "bi"),
    "calligraphic": ("script", "p"),
    "double-struck": ("double-struck", "p"),
    "fraktur": ("fraktur", "p"),
    "sans-serif": ("sans-serif", "p"),
    "monospace": ("monospace", "p"),
}
# An empty argument would show as a dotted box.
_ZERO_WIDTH_SPACE = "\u200b"
_BRACKETS = "()[]{}⟨⟩⌊⌋⌈⌉"
_SPACES = ((1.0, "\u2003"), (0.5, "\u2002"), (0.22, "\u2005"), (0.1, "\u2009"))


class _NoEquation(Exception):
    """The formula holds something that Word cannot express, such as a chemical structure."""


def _run(text: str, alphabet: str | None = None) -> Element:
    script, style = _ALPHABETS.get(alphabet or "", (None, None))
    properties = m("rPr", m("scr", val=script) if script else None, m("sty", val=style)) if style else None
    return m("r", properties, m("t", text))


def _text_run(text: str) -> Element:
    return m("r", m("rPr", m("nor")), m("t", text))


def _argument(tag: str, tree: Tree | None) -> Element:
    if tree and tree["type"] == "operator":
        # A sign with nothing to work on, as in a superscript.
        return m(tag, _text_run(tree["symbol"]))
    return m(tag, (_elements(tree) if tree else None) or _text_run(_ZERO_WIDTH_SPACE))


def _large_operator_of(tree: Tree) -> Tree | None:
    base = tree["base"] if tree["type"] == "scripts" else tree
    return base if base["type"] == "large-operator" else None


def _operand_length(following: Sequence[Tree]) -> int:
    """Return how many items a sum or an integral applies to: those up to the next sign outside brackets."""
    for position, tree in enumerate(following):
        if tree.get("class") in ("rel", "punct") or tree.get("symbol") in ("+", "−", "±"):
            return position
    return len(following)


def _nary(tree: Tree, operator: Tree, operand: Sequence[Tree]) -> Element:
    has_limits = operator.get("limits", operator["symbol"] not in INTEGRALS)
    properties = m(
        "naryPr",
        m("chr", val=operator["symbol"]),
        m("limLoc", val="undOvr" if has_limits else "subSup"),
        None if "sub" in tree else m("subHide", val=1),
        None if "sup" in tree else m("supHide", val=1),
    )
    limits = [m(side, _elements(tree[side]) if side in tree else None) for side in ("sub", "sup")]
    return m("nary", properties, limits, m("e", _row(operand) or _text_run(_ZERO_WIDTH_SPACE)))


def _is_function(tree: Tree) -> bool:
    return _is_function(tree["base"]) if tree["type"] == "scripts" else tree["type"] == "function"


def _with_brackets_paired(children: Sequence[Tree]) -> list[Tree]:
    """Return the items with each pair of brackets and its content as one item.

    Word's brackets are one object with what they hold, and a script after the second belongs to the whole.
    """
    paired: list[Tree] = []
    openings: list[int] = []
    for tree in children:
        bracket = tree["base"] if tree["type"] == "scripts" else tree
        kind = bracket.get("class") if bracket.get("symbol", " ") in _BRACKETS else None
        if kind == "open" and bracket is tree:
            openings.append(len(paired))
        if kind == "close" and openings:
            opening, *inside = paired[openings[-1] :]
            del paired[openings.pop() :]
            parts = [{"type": "row", "children": inside}]
            group = {"type": "delimited", "open": opening["symbol"], "close": bracket["symbol"], "parts": parts}
            paired.append(group if bracket is tree else {**tree, "base": group})
        else:
            paired.append(tree)
    return paired


def _row(written: Sequence[Tree]) -> list[Element]:
    children = _with_brackets_paired([tree for tree in written if tree.get("children") != []])
    elements = []
    position = 0
    while position < len(children):
        tree = children[position]
        following = children[position + 1 :]
        position += 1
        if operator := _large_operator_of(tree):
            length = _operand_length(following)
            elements.append(_nary(tree, operator, following[:length]))
            position += length
        elif _is_function(tree) and following and following[0]["type"] in ("identifier", "number", "scripts", "accent"):
            elements += [*_elements(tree), _text_run("\u2009")]
        else:
            elements += _elements(tree)
    # A formula such as `= 1` or `a +` lacks an operand.
    if children and children[0].get("class") == "rel":
        elements.insert(0, _text_run(_ZERO_WIDTH_SPACE))
    if children and children[-1].get("class") in ("rel", "bin"):
        elements.append(_text_run(_ZERO_WIDTH_SPACE))
    return elements


def _with_limits(base: list[Element], below: Tree | None, above: Tree | None) -> list[Element]:
    if below:
        base = [m("limLow", m("e", base), _argument("lim", below))]
    if above:
        base = [m("limUpp", m("e", base), _argument("lim", above))]
    return base


def _scripts(tree: Tree) -> list[Element]:
    if _large_operator_of(tree):
        return _row([tree])
    below = tree.get("sub")
    above = tree.get("sup")
    if tree["base"].get("limits"):
        return _with_limits(_elements(tree["base"]), below, above)
    if above and above.get("symbol") in ("′", "″", "‴") and not below:
        return [*_elements(tree["base"]), _text_run(above["symbol"])]
    written = _argument("e", tree["base"])
    if below and above:
        return [m("sSubSup", written, _argument("sub", below), _argument("sup", above))]
    return [m("sSub", written, _argument("sub", below)) if below else m("sSup", written, _argument("sup", above))]


def _fraction(tree: Tree) -> list[Element]:
    properties = m("fPr", m("type", val="noBar")) if tree.get("rule") is False else None
    return [m("f", properties, _argument("num", tree["num"]), _argument("den", tree["den"]))]


def _root(tree: Tree) -> list[Element]:
    if "index" in tree:
        return [m("rad", _argument("deg", tree["index"]), _argument("e", tree["radicand"]))]
    return [m("rad", m("radPr", m("degHide", val=1)), m("deg"), _argument("e", tree["radicand"]))]


def _between(opening: str, closing: str, parts: Sequence[Element], middle: str = "|") -> list[Element]:
    return [m("d", m("dPr", m("begChr", val=opening), m("sepChr", val=middle), m("endChr", val=closing)), parts)]


def _delimited(tree: Tree) -> list[Element]:
    parts = [_argument("e", part) for part in tree["parts"]]
    return _between(tree.get("open") or "", tree.get("close") or "", parts, *tree.get("middles", ())[:1])


def _table(tree: Tree) -> list[Element]:
    shape = tree["shape"]
    width = max(map(len, tree["rows"]), default=1)
    alignments = [{"l": "left", "r": "right"}.get(letter, "center") for letter in tree.get("columns", ())]
    if shape == "aligned":
        alignments = ["right", "left"] * width
    alignments += ["left" if "cases" in shape else "center"] * width
    columns = [m("mc", m("mcPr", m("count", val=1), m("mcJc", val=alignment))) for alignment in alignments[:width]]
    rows = []
    for cells in tree["rows"]:
        written = [_argument("e", cell) for cell in [*cells, *[None] * (width - len(cells))]]
        for cell in written[1::2] if shape == "aligned" else ():
            # As in amsmath, an empty operand keeps a leading sign spaced as a binary one.
            cell.insert(0, _text_run(_ZERO_WIDTH_SPACE))
        rows.append(m("mr", written))
    gap = [m("cGpRule", val=3), m("cGp", val=0)] if shape == "aligned" else []
    matrix = m("m", m("mPr", m("plcHide", val=1), gap, m("mcs", columns)), rows)
    if shape not in TABLE_DELIMITERS:
        return [matrix]
    return _between(*TABLE_DELIMITERS[shape], [m("e", matrix)])


def _text(tree: Tree) -> list[Element]:
    parts = [
        _elements(part["value"]) if part["type"] == "math" else [_text_run(part["value"])] for part in tree["parts"]
    ]
    return [element for part in parts for element in part]


def _brace(tree: Tree) -> list[Element]:
    brace, side, baseline = ("⏞", "top", "bot") if tree["above"] else ("⏟", "bot", "top")
    properties = m("groupChrPr", m("chr", val=brace), m("pos", val=side), m("vertJc", val=baseline))
    braced = [m("groupChr", properties, _argument("e", tree["base"]))]
    label = tree.get("label")
    return _with_limits(braced, None, label) if tree["above"] else _with_limits(braced, label, None)


def _stacked(tree: Tree) -> list[Element]:
    base = tree.get("base", tree)
    written = [_text_run(f"\u2005{base['symbol']}\u2005")] if "symbol" in base else _elements(base)
    return _with_limits(written, tree.get("below"), tree.get("above"))


def _space(tree: Tree) -> list[Element]:
    spaces = [space * max(round(tree["em"] / width), 1) for width, space in _SPACES if tree["em"] >= width]
    return [_text_run(spaces[0])] if spaces else []


def _operator(tree: Tree) -> list[Element]:
    # LibreOffice reads these, and a bracket without a partner, as its own formula commands.
    is_command = tree["symbol"] in "|∣‖#%&^_′∗*~" + _BRACKETS
    spaced = f"\u2005{tree['symbol']}\u2005" if tree.get("class") == "rel" else tree["symbol"]
    return [_text_run(spaced) if is_command else _run(tree["symbol"], "upright")]


def _struck(tree: Tree) -> list[Element]:
    settings = [m(name, val=1) for name in ("hideTop", "hideBot", "hideLeft", "hideRight", "strikeBLTR")]
    return [m("borderBox", m("borderBoxPr", settings), _argument("e", tree["base"]))]


def _base(tree: Tree) -> list[Element]:
    return _elements(tree["base"])


_WRITERS: dict[str, Callable[[Tree], list[Element]]] = {
    "row": lambda tree: _row(tree["children"]),
    "identifier": lambda tree: [_run(tree["name"], tree.get("variant"))],
    "number": lambda tree: [_run(tree["value"])],
    "function": lambda tree: [_text_run(tree["name"])],
    "operator": _operator,
    "fixed-delimiter": _operator,
    "large-operator": lambda tree: _row([tree]),
    "scripts": _scripts,
    "fraction": _fraction,
    "root": _root,
    "delimited": _delimited,
    "table": _table,
    "text": _text,
    "accent": lambda tree: [m("acc", m("accPr", m("chr", val=tree["accent"])), _argument("e", tree["base"]))],
    "bar": lambda tree: [
        m("bar", m("barPr", m("pos", val="top" if tree["above"] else "bot")), _argument("e", tree["base"]))
    ],
    "brace": _brace,
    "stacked": _stacked,
    "arrow": _stacked,
    "space": _space,
    "phantom": lambda tree: [m("phant", m("phantPr", m("show", val=0)), _argument("e", tree["base"]))],
    "framed": lambda tree: [m("borderBox", _argument("e", tree["base"]))],
    "canceled": _struck,
    **dict.fromkeys(("forced-class", "style", "colored", "smashed", "overlapped", "raised"), _base),
}


def _elements(tree: Tree) -> list[Element]:
    if tree["type"] not in _WRITERS:
        raise _NoEquation
    return _WRITERS[tree["type"]](tree)


def equation(tex: str, *, is_display: bool) -> Element:
    try:
        elements = _elements(tree_of(tex, display=is_display))
    except (_NoEquation, ValueError):
        raise Fault(
            "no_word_equation",
            "Word has no equation for {tex:quoted}; write it with plainer commands, or include it as an image",
            tex=tex,
        ) from None
    formula = m("oMath", elements)
    return m("oMathPara", formula) if is_display else formula

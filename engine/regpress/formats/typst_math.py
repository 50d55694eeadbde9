"""TeX as Typst's math, from the tree in which mathra parses it."""

import base64
import re
import string
from collections.abc import Callable, Iterable

from regpress.document.formulas import drawn, tree_of
from regpress.formats.mathml import Tree

# Each of TeX's alphabets, as the Typst functions that select it.
_ALPHABETS = {
    "upright": ("upright",),
    "bold": ("upright", "bold"),
    "bold-italic": ("bold",),
    "calligraphic": ("cal",),
    "double-struck": ("bb",),
    "fraktur": ("frak",),
    "sans-serif": ("upright", "sans"),
    "monospace": ("mono",),
}
_CLASSES = {
    "ord": "normal",
    "op": "large",
    "bin": "binary",
    "rel": "relation",
    "open": "opening",
    "close": "closing",
    "punct": "punctuation",
}
_PRIMES = "′″‴"


class _NoTypstMath(Exception):
    """The formula holds something that is rare in a table, such as a matrix, and is not translated."""


def quoted(text: str) -> str:
    """Return a Typst string, in which nothing is markup."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", escaped) + '"'


def _symbol(symbol: str) -> str:
    """Return a character as Typst's math reads it. ASCII punctuation is syntax there, as are the signs of roots."""
    if len(symbol) != 1 or symbol.isspace():
        return quoted(symbol)
    return f"\\{symbol}" if symbol in string.punctuation + "√∛∜" else symbol


def _joined(pieces: Iterable[str]) -> str:
    """Join pieces with a space only where they would be read as one, since Typst shows a space beside a word."""
    joined = ""
    for piece in pieces:
        needs_space = joined[-1:] not in ("", ")", '"') and not piece.startswith(("\\", '"'))
        joined += f" {piece}" if needs_space else piece
    return joined or '""'


def _identifier(tree: Tree) -> str:
    written = _joined(map(_symbol, tree["name"]))
    for function in _ALPHABETS.get(tree.get("variant", ""), ()):
        written = f"{function}({written})"
    return written


def _in_class(tex_class: str, content: str) -> str:
    return f'class("{_CLASSES.get(tex_class, "normal")}", {content})'


def _operator(tree: Tree) -> str:
    symbol = _symbol(tree["symbol"])
    # Typst spaces the other signs as TeX does.
    return _in_class("ord", symbol) if tree["class"] == "ord" else symbol


def _scripts(tree: Tree) -> str:
    arguments = [_element(tree["base"])]
    if above := tree.get("sup"):
        primes = _PRIMES.find(above.get("symbol", " ")) + 1
        arguments.append(f"tr: primes(#{primes})" if primes else f"t: {_element(above)}")
    if below := tree.get("sub"):
        arguments.append(f"b: {_element(below)}")
    return f"attach({', '.join(arguments)})"


def _fraction(tree: Tree) -> str:
    if tree.get("rule") is False:
        raise _NoTypstMath
    return f"frac({_element(tree['num'])}, {_element(tree['den'])})"


def _root(tree: Tree) -> str:
    radicand = _element(tree["radicand"])
    return f"root({_element(tree['index'])}, {radicand})" if "index" in tree else f"sqrt({radicand})"


def _delimited(tree: Tree) -> str:
    if tree.get("middles") or not tree.get("open") or not tree.get("close"):
        raise _NoTypstMath
    return f"lr({_joined([_symbol(tree['open']), *map(_element, tree['parts']), _symbol(tree['close'])])})"


def _text(tree: Tree) -> str:
    return _joined(
        _element(part["value"]) if part["type"] == "math" else f"upright({quoted(part['value'])})"
        for part in tree["parts"]
    )


_ELEMENTS: dict[str, Callable[[Tree], str]] = {
    "row": lambda tree: _joined(map(_element, tree["children"])),
    "identifier": _identifier,
    "number": lambda tree: tree["value"] if tree["value"].isdecimal() else quoted(tree["value"]),
    "function": lambda tree: f"op({quoted(tree['name'])})",
    "operator": _operator,
    "large-operator": lambda tree: _symbol(tree["symbol"]),
    "scripts": _scripts,
    "fraction": _fraction,
    "root": _root,
    "delimited": _delimited,
    "text": _text,
    "accent": lambda tree: f'accent({_element(tree["base"])}, #"\\u{{{ord(tree["accent"][0]):x}}}")',
    "bar": lambda tree: f"{'overline' if tree['above'] else 'underline'}({_element(tree['base'])})",
    "space": lambda tree: f"#h({tree['em']:.3f}em); ",
    "forced-class": lambda tree: _in_class(tree["class"], _element(tree["base"])),
}


def _element(tree: Tree) -> str:
    if tree["type"] not in _ELEMENTS:
        raise _NoTypstMath
    return _ELEMENTS[tree["type"]](tree)


def as_typst_math(tex: str) -> str:
    """Return a Typst expression that sets the formula: an equation, or else a drawing of it. Bad TeX is a fault."""
    drawing = drawn(tex)
    try:
        return f"${_element(tree_of(tex, display=False)).strip()}$"
    except _NoTypstMath:
        svg = quoted(base64.b64decode(drawing.address.partition(",")[2]).decode())
        image = f'image(bytes({svg}), format: "svg", height: {drawing.height}em, alt: {quoted(drawing.speech)})'
        return f"box(baseline: {drawing.depth}em, {image})"

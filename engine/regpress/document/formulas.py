"""TeX math: checked, drawn as SVG by mathra, or set as ordinary text where it is simple."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from regpress.document.addresses import data_address
from regpress.notices.faults import Fault, Faults
from regpress.text.language import current_language
from regpress.text.nodes import Math, Node, walk

_GREEK_NAMES = "alpha beta gamma delta zeta eta theta kappa mu nu xi pi rho sigma tau upsilon chi psi omega"
_SYMBOLS = {name: unicodedata.lookup(f"GREEK SMALL LETTER {name}") for name in _GREEK_NAMES.split()}
_SYMBOLS |= {"lambda": "λ", "varepsilon": "ε", "Sigma": "Σ", "Delta": "Δ", "times": "×", "le": "≤", "ge": "≥", "%": "%"}
_ATOM = r"\\(?:[A-Za-z]+|%)|\{,\}|[A-Za-z0-9=<>+\-(),./]"
_SIMPLE = re.compile(rf"\s*(?:([_^])(?:\{{([A-Za-z0-9-]+)\}}|([A-Za-z0-9]))(?!\s*[_^])|({_ATOM}))")
_LONGEST = 20_000


class Span(NamedTuple):
    text: str
    italic: bool
    # "^", "_" or "".
    script: str = ""


class FormulaImage(NamedTuple):
    """A formula drawn as SVG.

    Lengths are in ems; `depth` is how far it reaches below the baseline.
    """

    address: str
    width: float
    height: float
    depth: float
    speech: str


@lru_cache(maxsize=4096)
def as_spans(tex: str) -> tuple[Span, ...] | None:
    """Return a formula as spans of ordinary text, or None if it is too complex for that.

    It may hold only letters, digits and signs with plain subscripts or superscripts.
    """
    spans: list[Span] = []
    position = 0
    while position < len(tex):
        if not (match := _SIMPLE.match(tex, position)) or (match[1] and not spans):
            return None
        position = match.end()
        script, group, single, atom = match.groups(default="")
        text = (group or single or atom).replace("-", "−")
        if text.startswith("\\"):
            if text[1:] not in _SYMBOLS:
                return None
            text = _SYMBOLS[text[1:]]
        follows_a_value = bool(spans) and (spans[-1].text[-1].isalnum() or spans[-1].text == ")")
        if not script and text in "=<>≤≥+−×" and follows_a_value:
            text = f"\u00a0{text}\u00a0"
        elif text == ",":
            text = ",\u2009"
        elif text == "{,}":
            text = ","
        for run in re.findall(r"[^\W\d]+|[\W\d]+", text):
            spans.append(Span(run, italic=run.isalpha() and run not in "ΣΔ", script=script))
    return tuple(spans)


def normalised(tex: str) -> str:
    r"""Rewrite TeX so that LaTeX and mathra read it alike.

    `%` becomes a percent sign, and lines broken with \\ are put in an environment.
    """
    tex = re.sub(r"(?<!\\)([%#])", r"\\\1", " ".join(tex.split()))
    outside = re.sub(r"\\begin\{.*\\end\{\w+\}|\\substack\{.*\}|\\&", "", tex)
    if "&" in outside or "\\\\" in outside:
        name = "aligned" if "&" in outside else "gathered"
        return rf"\begin{{{name}}}{tex}\end{{{name}}}"
    return tex


def _with_whole_numbers(tree: dict[str, Any]) -> dict[str, Any]:
    """Return the tree with each number that has a decimal comma joined into one item.

    mathra reads `0{,}5` as two numbers around a sign, which Word would space and a screen reader would part.
    """
    if tree.get("type") != "row":
        return tree
    children: list[dict[str, Any]] = []
    for child in tree["children"]:
        match [*children[-2:], child]:
            case [{"type": "number"} as whole, {"symbol": ",", "class": "ord"}, {"type": "number"}]:
                children[-2:] = [{**whole, "value": f"{whole['value']},{child['value']}"}]
            case _:
                children.append(child)
    return {**tree, "children": children}


def tree_of(tex: str, *, display: bool) -> dict[str, Any]:
    """Return mathra's tree of a formula. Bad TeX raises ValueError, which `drawn` turns into a fault."""
    import mathra

    written = mathra.tex_to_tree(normalised(tex), display=display, strict=True)
    return json.loads(written, object_hook=_with_whole_numbers)


def _ems_after(start: str, svg: str) -> float:
    found = re.search(rf"{start}(-?[\d.]+)em", svg)
    return float(found[1]) if found else 0.0


def drawn(tex: str, display: bool = False) -> FormulaImage:
    return _drawn(tex, display, current_language().code)


def _spoken(tex: str, language: str) -> str | None:
    """Return the formula in words, or None if mathra does not speak the language."""
    import mathra

    if not any(locale["code"].partition("-")[0] == language for locale in mathra.locales()):
        return None
    # As in LaTeX, a bare comma divides two numbers and one in braces is a decimal mark.
    tex = re.sub(r"(?<=\d),(?=\d)", ", ", tex)
    return mathra.render(re.sub(r"(?<=\d)\{,\}(?=\d)", ",", tex), language)["speech"]


@lru_cache(maxsize=4096)
def _drawn(tex: str, display: bool, language: str) -> FormulaImage:
    import mathra

    if len(tex) > _LONGEST:
        raise Fault(
            "math_too_long",
            "the formula is over the limit of {longest:,} characters; check for a missing closing $",
            longest=_LONGEST,
        )
    try:
        # Word and browsers are given the formula as it is written, so it must be sound before its primes are moved.
        tree_of(tex, display=display)
        # mathra sets a prime beside a subscript, where TeX sets it above.
        stacked = re.sub(
            r"(_(?:\w|\{[^{}]*\}))'(?!['^])|'(_(?:\w|\{[^{}]*\}))(?!\^)", r"\1\2^{\\prime}", normalised(tex)
        )
        # In another locale mathra would change the author's decimal points, which LaTeX and MathML keep.
        result = mathra.render(stacked, "en", display=display, strict=True)
    except ValueError as error:
        reason = re.sub(r"^(line \d+, )?column \d+: ", "", str(error))
        raise Fault(
            "invalid_math",
            "cannot set the formula {tex:quoted}: {reason}; correct it, or write \\$ for a dollar sign",
            tex=tex,
            reason=reason,
        ) from None
    svg = result["svg"]
    box = re.findall(r'viewBox="[^"]*"', svg)[0]
    shapes = re.sub(r"<(title|metadata|style|text)\b.*?</\1>|mathra-\w+-", "", svg.partition(">")[2], flags=re.DOTALL)
    image = f'<svg xmlns="http://www.w3.org/2000/svg" {box}>{shapes}'.replace("currentColor", "#000")
    return FormulaImage(
        address=data_address(image.encode(), "svg"),
        width=_ems_after(' width="', svg),
        height=_ems_after(' height="', svg),
        depth=-_ems_after("vertical-align: ", svg),
        speech=result["speech"] if language == "en" else _spoken(stacked, language) or result["speech"],
    )


def check_formulas(nodes: Iterable[Node]) -> None:
    """Raises a fault for each formula, at any depth, that cannot be set."""
    from regpress.document.nodes import Equation

    faults = Faults()
    for node in walk(nodes):
        if isinstance(node, Equation):
            with faults.catching(node):
                drawn(node.text, display=True)
        elif isinstance(node, Math) and as_spans(node.text) is None:
            with faults.catching(node):
                drawn(node.text)
    faults.check()

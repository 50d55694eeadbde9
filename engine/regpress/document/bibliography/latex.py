"""The LaTeX of a BibTeX field as text, with marks for its formats."""

import html
import re
import unicodedata
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from regpress.document.bibliography.runs import BOLD, ITALIC, MARKS, MATH, MATH_SPACE, PROTECTED

_FORMATS = {"emph": ITALIC, "textit": ITALIC, "mkbibemph": ITALIC, "textbf": BOLD, "mkbibbold": BOLD}
_DECLARATIONS = {"em": ITALIC, "it": ITALIC, "itshape": ITALIC, "bf": BOLD, "bfseries": BOLD}
_QUOTATIONS = ("enquote", "mkbibquote")
# Commands that the converter would drop, along with what they hold.
_WRAPPERS = ("texttt", "textsf", "textup", "textnormal", "mbox", "hbox", "nolinkurl", "path")
_SYMBOLS = {"textbar": "|", "textless": "<", "textgreater": ">", "textunderscore": "_", "textquotedbl": '"'}
_SYMBOLS |= {"textbraceleft": "{", "textbraceright": "}", "slash": "/", "hyphen": "-", "textminus": "−"}
_SYMBOLS |= {"pounds": "£", "S": "§", "textalpha": "α", "textbeta": "β", "textsigma": "σ"}
_SYMBOLS |= {name: name for name in ("TeX", "LaTeX", "LaTeXe", "BibTeX")}
_SCRIPTS = {
    "textsubscript": str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
    "textsuperscript": str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
}
_ONE_ARGUMENT = (*_FORMATS, *_QUOTATIONS, *_WRAPPERS, *_SCRIPTS)
# Crossref, and so every export by DOI, leaves these in titles.
_HTML_ELEMENT = re.compile(r"<(i|em|b|sub|sup|scp)>(.*?)</\1>")
_HTML_COMMANDS = {"i": "emph", "em": "emph", "b": "textbf", "sub": "textsubscript", "sup": "textsuperscript"}
_HTML_ENTITY = re.compile(r"\\?&\\?(amp|lt|gt|quot|apos|nbsp|[mn]dash|[lr][sd]quo|#\d+|#x[0-9A-Fa-f]+);")
_URL = re.compile(r"\\url\s*\{([^{}]*)\}")
# A word that title case leaves in lower case is at most this long, as "between" and "without" are not.
_MINOR_WORD = 4


@cache
def _latex_context() -> Any:
    context = latexwalker.get_default_latex_context_db()
    macros = [macrospec.MacroSpec(name, "{") for name in _ONE_ARGUMENT]
    context.add_context_category("bibtex", [*macros, macrospec.MacroSpec("href", "{{")], prepend=True)
    return context


class _Converter(latex2text.LatexNodes2Text):
    def macro_node_to_text(self, node: Any) -> str:
        arguments = node.nodeargd.argnlist if node.nodeargd else []
        if node.macroname in _SYMBOLS:
            return _SYMBOLS[node.macroname]
        if arguments and node.macroname in (*_ONE_ARGUMENT, "href"):
            inside = self.node_to_text(arguments[-1]).replace(PROTECTED, "")
            if node.macroname in _QUOTATIONS:
                return f"“{inside}”"
            mark = _FORMATS.get(node.macroname, "")
            return mark + inside.translate(_SCRIPTS.get(node.macroname, {})) + mark
        # An accent is put on every character of its argument, the marks for its braces too.
        return re.sub(f"{PROTECTED}[\u0300-\u036f]*", "", super().macro_node_to_text(node))

    def group_node_to_text(self, node: Any) -> str:
        inside = self.nodelist_to_text(node.nodelist).replace(PROTECTED, "")
        command = getattr(node.nodelist[0], "macroname", None) if node.nodelist else None
        if command in _DECLARATIONS:
            return _DECLARATIONS[command] + inside.strip() + _DECLARATIONS[command]
        # As in BibTeX, the braces around an accent protect nothing.
        return inside if command else PROTECTED + inside + PROTECTED

    def math_node_to_text(self, node: Any) -> str:
        tex = node.latex_verbatim()[len(node.delimiters[0]) : -len(node.delimiters[1])]
        return MATH + MATH_SPACE.join(tex.split()) + MATH


def verbatim(field: str) -> str:
    """Return an address or a DOI, without the braces and backslashes that some programs add."""
    address = _URL.sub(r"\1", field)
    return re.sub(rf"\\(?=[_%&#~$])|[{{}}\s{MARKS}]", "", address)


def address_in(field: str) -> str:
    """Return the address that the field holds, or "" if it holds anything else."""
    address = verbatim(field)
    is_one_word = len(field.split()) == 1
    return address if is_one_word and address.startswith(("http://", "https://")) else ""


def _escaped_address(match: re.Match[str]) -> str:
    return re.sub(r"([_$])", r"\\\1", verbatim(match[1])).replace("~", r"\textasciitilde{}")


def _without_html(field: str) -> str:
    field = _HTML_ELEMENT.sub(lambda match: f"{{\\{_HTML_COMMANDS.get(match[1], 'mbox')}{{{match[2]}}}}}", field)
    return _HTML_ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), field)


def _marked(field: str) -> str:
    latex = _URL.sub(_escaped_address, re.sub(f"[{MARKS}]", "", _without_html(field)))
    # Exports leave these bare, and mean them as text.
    latex = re.sub(r"(?<!\\)([%&#])", r"\\\1", latex)
    if len(re.findall(r"(?<!\\)\$", latex)) % 2 or re.search(r"\$\d[^$]* \$\d", latex):
        latex = re.sub(r"(?<!\\)\$", r"\\$", latex)
    nodes = latexwalker.LatexWalker(latex, _latex_context()).get_latex_nodes()[0]
    text = re.sub("[ \t\r\n]+", " ", _Converter().nodelist_to_text(nodes)).strip()
    pieces = unicodedata.normalize("NFC", text).split(MATH)
    pieces[::2] = [_with_curled_quotes(piece) for piece in pieces[::2]]
    return MATH.join(pieces)


def _with_curled_quotes(text: str) -> str:
    text = re.sub(r'(^|[\s(])"', r"\1“", text)
    text = re.sub(r"(^|[\s(])'", r"\1‘", text)
    return text.translate({ord('"'): "”", ord("`"): "‘", ord("'"): "’"})


def text_of(field: str) -> str:
    return _marked(field).replace(PROTECTED, "")


def sentence_case(field: str) -> str:
    """Convert a title in title case to sentence case, except for what its braces protect.

    Any other title is left as it is, so that it keeps its proper nouns.
    """
    marked = _marked(field)
    words = re.findall(r"[^\W\d_]+", re.sub(r"-\w+", "", marked.replace(PROTECTED, "")))
    if any(word.islower() and len(word) > _MINOR_WORD for word in words):
        return marked.replace(PROTECTED, "")

    def lowered(match: re.Match[str]) -> str:
        before = marked[: match.start()]
        is_protected = before.count(PROTECTED) % 2 or before.count(MATH) % 2
        starts_sentence = re.search(rf"(^|[.:?!—])[\s‘“({MARKS}]*$", before)
        is_capitalised = match[0].istitle() and (len(match[0]) > 1 or match[0] == "A")
        return match[0].lower() if is_capitalised and not is_protected and not starts_sentence else match[0]

    return re.sub(r"[^\W_]+", lowered, marked).replace(PROTECTED, "")

"""Plain text as LaTeX that prints exactly that text."""

import re
import unicodedata
from functools import lru_cache

from regpress.document.formulas import normalised
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed

_NAMED = {"\\": "backslash", "^": "asciicircum", "~": "asciitilde", "<": "less", ">": "greater", "|": "bar"}
_NAMED |= {"'": "quotesingle", "`": "asciigrave"}
_ESCAPES = {character: "\\" + character for character in "#$%&_{}"}
_ESCAPES |= {character: rf"\text{name}{{}}" for character, name in _NAMED.items()}
_ESCAPES |= {
    "[": "{[}",
    "]": "{]}",
    '"': r"\texttt{\char34}",
    "×": r"\ensuremath{\times}",
    "†": r"\ensuremath{\dagger}",
    "−": r"\ensuremath{-}",
}
_ESCAPES |= {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "\u00a0": "~", "\u202f": r"\,"}
_SPECIAL = re.compile(r"""−\d+(?:\.\d+)?|[-,](?=[-,])|^\*|[^ -~]|[#$%&_{}\\^~<>|'`"\[\]]""")
# pylatexenc maps these to commands that need a font encoding or a package which the templates do not load.
_BEYOND_PDFLATEX = re.compile(
    "[\u0400-\u052f\u0149\u0195\u019e\u0259\u025b\u0278\u0294\u029e\u0390\u03d2\u219c\u219d\u21c5\u21f5\u2210\u221f"
    "\u222f-\u2231\u223b\u223e\u2246\u224b\u224c\u2259\u225b\u2278\u2279\u22a7\u22a8\u22ab\u22b6\u22b7\u22b9\u22be"
    "\u22d8\u22d9\u22e8\u22f0\u2306\u2315\u2669\u266d-\u266f\u2a0f\u2a16\u2a3f]"
)
_STAND_IN = re.compile(r"\\ifdefined\\Umathcode (.)\\else")


@lru_cache(maxsize=4096)
def _beyond_ascii(character: str) -> str:
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    if character.isspace() or unicodedata.category(character) in ("Cc", "Cs"):
        return " "
    if unicodedata.category(character) == "Cf":
        return ""
    command = get_builtin_uni2latex_dict().get(ord(character))
    if command is None or _BEYOND_PDFLATEX.match(character) or re.search(r"\\mathscr|\\textfrac", command):
        return rf"{{\ifdefined\Umathcode {character}\else[U+{ord(character):04X}]\fi}}"
    return f"{{{command}}}"


def _escaped(match: re.Match[str]) -> str:
    text = match[0]
    if len(text) > 1:
        return rf"\ensuremath{{-{text[1:]}}}"
    if text in "-,*":
        return "{*}" if text == "*" else text + "{}"
    return _ESCAPES.get(text) or _beyond_ascii(text)


def escape(text: str) -> str:
    return _SPECIAL.sub(_escaped, unicodedata.normalize("NFC", text))


def pdf_string(text: str) -> str:
    """Escape text for a PDF's properties, where hyperref cannot expand the commands that `escape` writes."""
    return re.sub(r"[^A-Za-z0-9 .,:;()]", lambda match: rf"\unichar{{{ord(match[0])}}}", text)


def math(tex: str) -> str:
    def in_math(match: re.Match[str]) -> str:
        text = escape(match[0])
        return text if "ensuremath" in text else rf"\mbox{{{text}}}"

    return re.sub(r"[^ -~]", in_math, normalised(tex))


def unset_characters(latex: str) -> Notice | None:
    """Return a warning if the source has characters that pdflatex cannot print."""
    if not (characters := list(dict.fromkeys(_STAND_IN.findall(latex)))):
        return None
    return Notice(
        "unset_characters",
        "pdflatex cannot set {characters} and will print a code for each; "
        "compile the .tex with lualatex or xelatex and a font that has them, or change the label",
        characters=listed(characters),
    )

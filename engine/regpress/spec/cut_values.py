"""Refuses text that YAML has cut short at a `#` or at a comma."""

import re
from collections.abc import Collection

from regpress.notices.faults import Fault
from regpress.spec.loader import Located

_THOUSANDS = re.compile(r",\d{3}(?!\d)")
# Digits that cannot be an item of their own, or a comma that is set closer than the next, as in [1,500, 2,500].
_SURELY_THOUSANDS = re.compile(r",(0\d\d(?!\d)|\d{3}, )")
_SENTENCE_END = re.compile(r"[.!?;:…。][\"'’”»)\]*_]*$")


def check_whole_text(text: Located) -> None:
    """Refuse words for a reader that end where a comment begins after one space, or within a number like 1,234."""
    if text.following.startswith(" #"):
        raise Fault(
            "text_cut_at_hash",
            "YAML reads {rest:quoted} as a comment, and drops it from the text; put quotes around the whole text, or "
            "if it is a comment, put two spaces before the #",
            rest=text.following.strip(),
            at=text,
        )
    if text[-1:].isdigit() and _THOUSANDS.match(text.following):
        raise _cut_at_comma(text)


def check_whole_number(text: Located) -> None:
    """Refuse an item of a list of numbers that is the 1 of 1,000. A list such as [0,250,500] is taken as it stands."""
    if text[-1:].isdigit() and _SURELY_THOUSANDS.match(text.following):
        raise Fault(
            "number_cut_at_comma",
            "inside [...] a comma ends the value, so {text}{rest} is two numbers; write it without its comma, or if "
            "two are meant, put a space after the comma",
            text=text,
            rest=text.following[:4],
            at=text,
        )


def check_whole_sentence(text: Located) -> None:
    """Refuse an item of a list in brackets that a comma ends in the middle of its sentence."""
    if re.match(r",\s*[^\s\]]", text.following) and not _SENTENCE_END.search(text):
        raise _cut_at_comma(text)


def _cut_at_comma(text: Located) -> Fault:
    return Fault(
        "text_cut_at_comma",
        "inside [...] a comma ends the value, so {text:quoted} loses its comma and what follows becomes another item; "
        "put quotes around each item",
        text=text,
        at=text,
    )


def formula_cut_at_hash(formula: Located) -> Fault:
    return Fault(
        "formula_cut_at_hash",
        "YAML reads {rest:quoted} as a comment, and drops it from the formula; write Stata's a ## b as a * b, and its "
        "a # b as a:b, or if it is a comment, put two spaces before the #",
        rest=formula.following.strip(),
        at=formula,
    )


def check_whole_formula(formula: Located, columns: Collection[str]) -> None:
    """Refuse a formula whose comment starts with a column alone, as the b of Stata's `a # b` does."""
    comment = re.match(r" # ?(?:[ic]\.)?([\w.]+) *($|[-+|#*:])", formula.following)
    if comment and comment[1] in columns:
        raise formula_cut_at_hash(formula)

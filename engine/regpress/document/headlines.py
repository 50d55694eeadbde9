"""A large figure, with its change since the last report."""

import math
from dataclasses import replace
from datetime import date
from itertools import groupby

from regpress.document.document import Document
from regpress.document.earlier_numbers import EarlierNumber
from regpress.document.names import described
from regpress.document.nodes import Headline, Headlines, Paragraph
from regpress.document.sandbox import as_words
from regpress.notices.faults import Fault
from regpress.text.catalogue import word
from regpress.text.nodes import Emphasis, Node, Nodes, Plain
from regpress.text.number_formats import NumberFormat, format_named

_THOUSANDS = NumberFormat("thousands")
_CHANGE = NumberFormat("change")


def _number(value: object, argument: str) -> float | None:
    if isinstance(value, list) and len(value) == 1:
        return _number(value[0], argument)
    if value is None:
        return None
    if not isinstance(value, int | float):
        raise Fault(
            "headline_needs_number",
            "a headline needs a number as its {argument}, not {value}; "
            'leave out any filter, and write format="percent" or the like',
            argument=argument,
            value=described(value),
        )
    return value if math.isfinite(value) else None


def _change(value: float, previous: float, form: NumberFormat, digits: int | None) -> str:
    """Return the change in words: in points for a share, and otherwise as a percentage.

    A change from zero or from a loss, or into a loss, has no meaningful percentage and is given as a difference.
    """
    if form.factor == 100:
        points = _THOUSANDS.write(100 * (value - previous), 1 if digits is None else digits)
        difference = word("document.change_in_points", points=points)
    elif previous > 0 and value >= 0:
        return _CHANGE.write(value / previous - 1)
    else:
        difference = form.write(value - previous, digits)
    return f"+{difference}" if value > previous else difference


def headline(
    label: Nodes, value: object, previous: object, format_name: str | None, digits: int | None, better: str | None
) -> Headline:
    """Return the node of a headline. `better` says whether a higher or a lower value is good news."""
    if better not in (None, "higher", "lower"):
        raise Fault("headline_better", '`better` is {better}; write "higher" or "lower"', better=described(better))
    form = format_named(str(format_name)) if format_name else _THOUSANDS
    if isinstance(value, date):
        return Headline(children=label, value=form.write(value) if format_name else as_words(value))
    if isinstance(value, str) and previous is None and not format_name:
        return Headline(children=label, value=value)
    now = _number(value, "value")
    before = _number(previous, "`previous`")
    if now is None:
        raise Fault("missing_value", "this headline's value is missing or undefined; test it first with `is not none`")
    written = form.write(now, digits)
    if before is None:
        return Headline(children=label, value=written)
    comparison = word("document.from_previous", previous=form.write(before, digits))
    if isinstance(before, EarlierNumber):
        comparison = word("changes.with_period", comparison=comparison, period=before.period)
    elif now == before:
        comparison = ""
    if now == before:
        return Headline(children=label, value=written, change=word("document.unchanged"), comparison=comparison)
    is_higher = now > before
    verdict = ""
    if better:
        verdict = "good" if is_higher == (better == "higher") else "bad"
    return Headline(
        children=label,
        value=written,
        change=_change(now, before, form, digits),
        comparison=comparison,
        direction="up" if is_higher else "down",
        verdict=verdict,
    )


def with_remark(document: Document, remark: str) -> Document:
    """Return the document, opening with a remark about its comparisons if there is one."""
    if not remark:
        return document
    return replace(document, blocks=(Paragraph(children=(Emphasis(children=(Plain(remark),)),)), *document.blocks))


def side_by_side(blocks: Nodes) -> Nodes:
    """Gathers neighbouring headlines into one block."""
    gathered: list[Node] = []
    for are_headlines, run in groupby(blocks, key=lambda block: isinstance(block, Headline)):
        if are_headlines:
            gathered.append(Headlines(children=tuple(run)))
        else:
            gathered += run
    return tuple(gathered)

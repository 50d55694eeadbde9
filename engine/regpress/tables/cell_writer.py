"""Writes a cell's values by a pattern."""

import dataclasses
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple

from regpress.notices.faults import Fault
from regpress.tables.numbers import NumberStyle
from regpress.tables.patterns import STARS, Bracket, LinePattern, PatternField, PatternItem
from regpress.tables.stars import Stars
from regpress.tables.table import Cell
from regpress.tables.values import CellValues, DateValue, NumberText, NumberValue, TableValue
from regpress.text.inline import Text
from regpress.text.number_formats import MINUS

_UNDEFINED = "NA"


class RowDecimals(NamedTuple):
    """The decimals of one row's numbers."""

    # For estimates, unless the pattern gives others.
    usual: int
    # From `row_digits`: for every number but counts and p-values, whatever the pattern gives.
    forced: int | None = None


class _CellToken(NamedTuple):
    kind: Literal["literal", "stars", "value"]
    text: str
    value: TableValue | None = None


@dataclass(frozen=True)
class CellWriter:
    """Writes the cells of one table."""

    notation: NumberStyle
    stars: Stars
    # Estimates are bold below this p-value.
    bold: float = 0
    # Whether the stars stand where the pattern has them. Otherwise each format puts them where texreg does.
    places_stars: bool = True
    # The decimals of each field that has a format and gives none, chosen for all its values together.
    format_decimals: Mapping[PatternField, int | None] = dataclasses.field(default_factory=dict)

    def lines(self, content: CellValues, lines: Sequence[LinePattern], decimals: RowDecimals) -> tuple[Cell, ...]:
        """Return a cell for each line of a pattern, from the top down."""
        top, *below = lines
        cells = [self._cell(content, top, decimals)]
        for pattern in below:
            # Lined up on the decimal mark of the number above it, a count would stand to the left of that number.
            is_centred = _starts_with_count(pattern, content) and not _starts_with_count(top, content)
            cells.append(self._cell(content._replace(align="center") if is_centred else content, pattern, decimals))
        return tuple(cells)

    def _cell(self, content: CellValues, pattern: LinePattern, decimals: RowDecimals) -> Cell:
        tokens = self._tokens(pattern.items, content.values, decimals)
        values = [token.value for token in tokens if token.value is not None]
        if not values or any(isinstance(value, Text) for value in values):
            return _text_cell(tokens, content)
        first = values[0]
        # A label, or an interval on a line of its own, has no decimal mark to line up on.
        has_label = tokens[0].kind == "literal" and bool(re.search(r"[^\W\d] ?[=:<]", _before_first_value(tokens)))
        is_interval = len(values) > 1 and len(pattern.items) == 1
        is_centred = has_label or is_interval or (isinstance(first, NumberText) and first.align == "center")
        align = content.align or ("center" if is_centred else "decimal")
        number, stars, beside, stars_after = _divided(tokens, is_whole=align != "decimal")
        p_value = _p_value(content.values)
        return Cell(
            number=number,
            stars=stars,
            beside=beside,
            align=align,
            bold=p_value is not None and p_value < self.bold and pattern.fields[0].name == "estimate",
            stars_after=stars_after if self.places_stars and stars and beside else "",
            value=first.value
            if isinstance(first, NumberValue) and len(values) == 1 and math.isfinite(first.value)
            else None,
        )

    def _tokens(
        self, items: tuple[PatternItem, ...], values: Mapping[str, TableValue], decimals: RowDecimals
    ) -> list[_CellToken]:
        """Return the text of the items that have a value."""
        tokens: list[_CellToken] = []
        for separator, before, body, after in items:
            if isinstance(body, Bracket):
                inner = self._bracket(body, values, decimals)
            elif body.name == STARS and STARS not in values:
                stars = self.stars.of(_p_value(values))
                inner = [_CellToken("stars", stars)] if stars else []
            else:
                inner = [self._value(body, values[body.name], decimals)] if body.name in values else []
            if not inner:
                # What follows absent stars still belongs to the number before them.
                if after and tokens and isinstance(body, PatternField) and body.name == STARS:
                    tokens.append(_CellToken("literal", after))
                continue
            if separator == ", " and self.notation.decimal == ",":
                separator = "; "
            if inner[0].text.startswith("<") and before.rstrip().endswith("="):
                before, inner[0] = before.replace("=", "<"), inner[0]._replace(text=inner[0].text[1:])
            if before := (separator if tokens else "") + before:
                tokens.append(_CellToken("literal", before))
            tokens += inner
            if after:
                tokens.append(_CellToken("literal", after))
        return tokens

    def _bracket(self, bracket: Bracket, values: Mapping[str, TableValue], decimals: RowDecimals) -> list[_CellToken]:
        inner = self._tokens(bracket.items, values, decimals)
        shown = [token for token in inner if token.kind == "value"]
        if len(shown) > 1 and all(token.text == _UNDEFINED for token in shown):
            inner = [_CellToken("value", _UNDEFINED, NumberText(_UNDEFINED, "center"))]
        return [_CellToken("literal", bracket.pair[0]), *inner, _CellToken("literal", bracket.pair[1])] if inner else []

    def _value(self, field: PatternField, value: TableValue, decimals: RowDecimals) -> _CellToken:
        if isinstance(value, NumberValue):
            return _CellToken("value", self._number(field, value, decimals), value)
        if isinstance(value, DateValue):
            value = Text.literal(field.format.write(value.day)) if field.format else value.text
        return _CellToken("value", value.text if isinstance(value, NumberText) else str(value), value)

    def _number(self, field: PatternField, number: NumberValue, decimals: RowDecimals) -> str:
        if math.isnan(number.value):
            return _UNDEFINED
        role = number.role
        notation = _notation_for(self.notation, number.is_bounded or role == "p_value", role == "identifier")
        asked = field.decimals
        if decimals.forced is not None and role not in ("count", "identifier", "p_value"):
            asked = decimals.forced
        if form := field.format or number.format:
            usual = self.format_decimals.get(field) if field.format else number.decimals
            return notation.in_format(number.value, form, usual if asked is None else asked)
        places = number.decimals if asked is None else asked
        if role == "p_value":
            return notation.p_value(number.value, places)
        if role == "percent":
            return notation.percent(number.value, 1 if places is None else places)
        if role in ("count", "identifier"):
            return notation.without_significant.write(number.value, places or 0)
        if role == "fixed" or asked is not None:
            return notation.without_significant.write(number.value, places)
        return notation.write(number.value, decimals.usual if role == "estimate" else places)


@cache
def _notation_for(notation: NumberStyle, is_bounded: bool, is_identifier: bool) -> NumberStyle:
    notation = notation.for_bounded if is_bounded else notation
    return replace(notation, thousands="") if is_identifier else notation


def _p_value(values: Mapping[str, TableValue]) -> float | None:
    value = values.get("p_value")
    return value.value if isinstance(value, NumberValue) else None


def _before_first_value(tokens: list[_CellToken]) -> str:
    first = next(index for index, token in enumerate(tokens) if token.kind == "value")
    return "".join(token.text for token in tokens[:first])


def _text_cell(tokens: list[_CellToken], content: CellValues) -> Cell:
    """Return a line that holds words, or only stars, as text. It is blank if there are no tokens."""
    if not tokens:
        return Cell()
    text = Text()
    for token in tokens:
        if isinstance(token.value, Text):
            text = text + token.value if text else token.value
        else:
            text += token.text.replace("-", MINUS) if token.kind == "value" else token.text
    return Cell(text, align=content.align or "center")


def _divided(tokens: list[_CellToken], *, is_whole: bool) -> tuple[str, str, str, Literal["number", "beside"]]:
    """Return a line's first number, its stars, what follows its first space, and which of the two the stars follow.

    Stars that follow neither are left among the text. With `is_whole`, the line is not divided at the space.
    """
    parts: list[list[_CellToken]] = [[], []]
    has_value = False
    is_past_space = False
    for token in tokens:
        if has_value and not is_whole and not is_past_space and token.kind == "literal" and " " in token.text:
            before, _, after = token.text.partition(" ")
            parts[0] += [_CellToken("literal", before)] if before else []
            token, is_past_space = _CellToken("literal", after), True
        parts[is_past_space].append(token)
        has_value |= token.kind == "value"
    stars = ""
    stars_after: Literal["number", "beside"] = "number"
    if parts[0][-1].kind == "stars":
        stars = parts[0].pop().text
    elif parts[1] and parts[1][-1].kind == "stars":
        stars, stars_after = parts[1].pop().text, "beside"
    number, beside = ("".join(token.text for token in part).strip(" ") for part in parts)
    return number, stars, beside, stars_after


def check_format(field: PatternField, types: set[type], at: object) -> None:
    """Raise a fault if none of a field's values, which have these types, can take its decimals or its format.

    A word among numbers, such as "ref.", is printed as it is.
    """
    wants_date = field.format is not None and field.format.is_date
    if (DateValue if wants_date else NumberValue) not in types:
        raise Fault(
            "pattern_format_mismatch",
            "{name} is not a {kind}, so it cannot take this format; write {plain}, or convert it with {function}()",
            name=field.name,
            kind="date" if wants_date else "number",
            plain="{" + field.name + "}",
            function="as.Date" if wants_date else "as.numeric",
            at=at,
        )


def _starts_with_count(pattern: LinePattern, content: CellValues) -> bool:
    value = content.values.get(pattern.fields[0].name)
    return isinstance(value, NumberValue) and value.role == "count"

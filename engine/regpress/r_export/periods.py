"""Periods as R code. In the script, those that are text are a factor whose levels are in the order of time."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from regpress.data.frame import Frame
from regpress.expressions.calls import operands
from regpress.expressions.durations import COMPARING
from regpress.expressions.notations import Unit
from regpress.expressions.periods import as_periods, compares_by_time, in_time_order, longest_unit, unit_of, units_in
from regpress.expressions.syntax import Call, String, Tree, spaced
from regpress.expressions.vector import Vector, logical, text
from regpress.r_export import r_code as r
from regpress.r_export.base_translator import BaseTranslator
from regpress.r_export.chunk import Chunk
from regpress.r_export.unrepeatable import Unrepeatable

_OF_LEVELS = ("factor", "as.factor", "ordered", "relevel", "i")
# R does the same with a factor as regpress does with periods.
_OF_FACTORS = (
    *_OF_LEVELS, "(", "[", "I", "is.na", "length", "n_distinct", "first", "last", "unique", "rev", "rep", "sort",
    "desc", "rank", "min_rank", "row_number", "ntile", "interaction", "levels", "nlevels", "paste", "paste0",
    "as.character", "sunab", "strata",
)  # fmt: skip
_OF_DATES = (
    "as.Date", "as.POSIXct", "year", "quarter", "month", "day", "yday", "wday", "week", "isoweek", "isoyear",
    "floor_date", "format", "difftime",
)  # fmt: skip


def values_of(trees: Iterable[Tree], to_r: BaseTranslator) -> list[Vector]:
    """Return regpress's value of each expression, with NA for one that it cannot compute alone."""
    values = map(to_r.value_of, trees)
    return [logical(False, missing=True) if value is None else value for value in values]


def first_day(code: str, unit: Unit, chunk: Chunk) -> str:
    """Return R code for the first day of each of these periods."""
    return f"{chunk.helper('period_start')}({code}, {r.string(unit)})"


def _as_period(code: str, unit: Unit, chunk: Chunk) -> str:
    chunk.helper("period_start")
    return f"{chunk.helper('as_period')}({code}, {r.string(unit)})"


def ordering_verbs(frame: Frame, chunk: Chunk, names: Container[str] | None = None) -> list[str]:
    """Return the verb that puts the periods among these columns in order of time, if any need it."""
    changes = []
    for name, column in frame.columns.items():
        if names is not None and name not in names:
            continue
        if column.notation and column.is_categorical and in_time_order(column).levels == column.levels:
            changes.append(f"{r.name(name)} = {_as_period(r.name(name), column.notation.unit, chunk)}")
    if changes:
        chunk.uses("dplyr")
    return [r.call("mutate", *changes)] if changes else []


def check_one_notation(name: str, columns: Sequence[Vector]) -> None:
    """Raise `Unrepeatable` if columns to be joined or stacked write their periods in different ways."""
    present = [column for column in columns if not column.missing.all()]
    if any(column.notation for column in present):
        notations = {(as_periods(column).notation, column.is_categorical) for column in present}
        if len(notations) > 1:
            raise Unrepeatable(f"the periods of {name} are written in more than one way")


def period_call(call: Call, to_r: BaseTranslator) -> str | None:
    """Return the code for a call on periods that R would read differently, or None if the usual code is right."""
    # An operand that has its replacement is done with, except where only the names of its levels change.
    trees = [tree for tree in operands(call) if tree.text not in to_r.replacements or call.function in _OF_LEVELS]
    values = dict(zip(trees, values_of(trees, to_r)))
    periods = {tree: value.notation.unit for tree, value in values.items() if value.notation}
    if not periods:
        return None
    first = values[next(iter(periods))]
    if call.function in _OF_LEVELS:
        words = (node for node in call.walk() if isinstance(node, String) and node.text not in to_r.replacements)
        spelled = {word.text: r.string(text([word.value]).in_words_of(first).levels[0]) for word in words}
        return _with(spelled, call, to_r) if spelled else None
    if call.function in COMPARING:
        return _comparison(call, first, to_r)
    has_format = call.function in ("as.Date", "as.POSIXct") and len(call.args) > 1
    if call.function in _OF_DATES and not has_format:
        return _with({tree.text: first_day(to_r(tree), unit, to_r.chunk) for tree, unit in periods.items()}, call, to_r)
    is_plain_lag = call.function in ("lag", "lead") and "default" not in call.keywords and len(call.args) < 3
    if not first.is_categorical or call.function in _OF_FACTORS or is_plain_lag:
        return None
    return _on_text(call, periods, list(values.values()), to_r)


def _with(replacements: dict[str, str], call: Call, to_r: BaseTranslator) -> str:
    return replace(to_r, replacements={**to_r.replacements, **replacements})(call)


def _on_text(call: Call, periods: dict[Tree, Unit], values: Sequence[Vector], to_r: BaseTranslator) -> str:
    """Return the code for a call that takes periods as text, or that finds the earliest or latest of them."""
    unit = next(iter(periods.values()))
    if call.function in ("min", "max") and call.keywords.count("") == 1:
        ordered = {tree.text: f"ordered({_as_period(to_r(tree), unit, to_r.chunk)})" for tree in periods}
        return _as_period(_with(ordered, call, to_r), unit, to_r.chunk)
    if call.function in ("min", "max", "pmin", "pmax", "range", "which.min", "which.max"):
        raise Unrepeatable(f"R does not compute `{call.text}` on periods that are text")
    code = _with({tree.text: f"as.character({to_r(tree)})" for tree in periods}, call, to_r)
    (result,) = values_of([call], to_r)
    if result.notation is None:
        return code
    if any(not set(value.used_levels()) <= set(result.levels) for value in values if value.is_categorical):
        raise Unrepeatable(f"the periods of `{call.text}` are written in more than one way")
    return _as_period(code, unit, to_r.chunk)


def _comparison(call: Call, periods: Vector, to_r: BaseTranslator) -> str | None:
    """Return code that compares periods by their first days, in the longest of their units, or None if not by time."""
    assert periods.notation is not None
    values = values_of(call.args, to_r)
    others = [value for value in values if value.notation != periods.notation]
    if not any(compares_by_time(periods, value) for value in others or values):
        return None
    units: list[Unit] = []
    for value in values:
        found = set() if value.kind == "date" else set(units_in(value, periods.notation.unit).values())
        if None in found or len(found) > 1:
            return _plain_match(call, periods, others, to_r)
        units.append(unit_of(value, periods.notation.unit))
    longest = longest_unit(units)
    sides = []
    for tree, value, unit in zip(call.args, values, units):
        code = f"as.Date({to_r(tree)})" if value.kind == "date" else first_day(to_r(tree), unit, to_r.chunk)
        if unit != longest:
            to_r.chunk.uses("lubridate")
            code = f"floor_date({code}, {r.string(longest)})"
        sides.append(code)
    if call.function == "between":
        to_r.chunk.uses("dplyr")
        return f"between({', '.join(sides)})"
    return spaced(call.function).join(sides)


def _plain_match(call: Call, periods: Vector, others: Sequence[Vector], to_r: BaseTranslator) -> str:
    """Return code that compares periods with other text word for word, or raise `Unrepeatable` if that would differ."""
    assert periods.notation is not None
    named = (word for value in others for word, unit in units_in(value, periods.notation.unit).items() if unit)
    if call.function not in ("==", "!=", "%in%") or not set(named) <= set(periods.as_factor().levels):
        raise Unrepeatable(f"`{call.text}` compares periods of several kinds")
    return spaced(call.function).join(f"as.character({to_r(tree)})" for tree in call.args)

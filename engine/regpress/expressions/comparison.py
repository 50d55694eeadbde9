"""How two values compare, and which comparisons can never hold."""

import math
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regpress.expressions.combining import common
from regpress.expressions.notations import FIRST_YEAR, LAST_YEAR
from regpress.expressions.periods import comparable_periods, compares_by_time, units_in
from regpress.expressions.syntax import Call, Number, String, Tree, call_to
from regpress.expressions.times import as_times
from regpress.expressions.value_labels import ValueLabels
from regpress.expressions.vector import Floats, Vector, at_single_precision, milliseconds, number, number_spelled, text
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import listed, nearest, quoted

_EQUALITIES = ("==", "!=", "%in%", "na_if")
COMPARISONS = (*_EQUALITIES, "<", "<=", ">", ">=", "between")


def _is_words(x: Vector) -> bool:
    """Return whether the vector is text, or a factor that has no codes behind it."""
    return x.is_categorical and x.value_labels is None


def comparable(x: Vector, y: Vector, *, ordering: bool = False) -> tuple[Floats, Floats]:
    """Return two arrays that compare as the values do. Without `ordering` they only tell equal from unequal."""
    if compares_by_time(x, y):
        return comparable_periods(x, y, ordering=ordering)
    if compares_by_time(y, x) or (_is_words(x) and not _is_words(y)):
        right, left = comparable(y, x, ordering=ordering)
        return left, right
    if not _is_words(y):
        return _comparable_numbers(x.as_codes(), y.as_codes())
    if x.kind == "date":
        return _comparable_numbers(x, as_times(y))
    if x.value_labels:
        return _comparable_labels(x, y, x.value_labels, ordering=ordering)
    if not x.synonyms:
        x = x.in_words_of(y)
    elif not y.synonyms:
        y = y.in_words_of(x)
    if not x.is_categorical:
        if x.kind == "number" and (spelled := _numbers_if_constant(y.trusted())) is not None:
            return _comparable_numbers(x, spelled)
        if ordering and not x.missing.all():
            y.numbers()
    elif ordering and "factor" in (x.kind, y.kind):
        return _in_level_order(x, y)
    elif not ordering and len(y.levels) == 1:
        # Merging and sorting the levels would cost more than the comparison.
        position = x.levels.index(y.levels[0]) if y.levels[0] in x.levels else -1
        return x.values, y.values + position
    first, second = common([x, y])
    return first.values, second.values


def _comparable_numbers(x: Vector, y: Vector) -> tuple[Floats, Floats]:
    if x.kind == y.kind == "date":
        return milliseconds(x.values), milliseconds(y.values)
    if x.single_precision or y.single_precision:
        return at_single_precision(x.values), at_single_precision(y.values)
    return x.values, y.values


def _numbers_if_constant(words: Vector) -> Vector | None:
    """Return a single text as the number that it spells, as for a parameter given in quotes, or else None."""
    if len(words) != 1:
        return None
    value = number_spelled(words.texts()[0] or "")
    return None if math.isnan(value) else number(value)


def _in_level_order(x: Vector, y: Vector) -> tuple[Floats, Floats]:
    levels = x.levels if x.kind == "factor" else y.levels
    if outside := {*x.used_levels(), *y.used_levels()} - set(levels):
        raise Fault(
            "unordered_level",
            "{level:quoted} is not a level of the factor, so it has no place in its order; choose from {levels}",
            level=min(outside),
            levels=listed(map(quoted, levels), 8),
        )
    return x.relevelled(levels).values, y.relevelled(levels).values


def _code_named(word: str, labels: ValueLabels) -> float:
    code = labels.code_of(word)
    return number_spelled(word) if code is None else code


def _comparable_labels(x: Vector, words: Vector, labels: ValueLabels, *, ordering: bool) -> tuple[Floats, Floats]:
    """Return arrays that compare a labelled column with text.

    The text is a label, a level such as "Other (8)", or else a code in quotes.
    """
    used = words.used_levels()
    if not ordering and set(used) <= {pair.label for pair in labels.pairs}:
        # By the label itself, so that it finds every code that has it.
        shown = x.as_labels()
        pairs = labels.pair_of
        label_texts = text(pairs[level].label if level in pairs else level for level in shown.levels)
        first, second = common([label_texts.take_or_missing(shown.codes), words])
        return first.values, second.values
    if ordering:
        is_unknown = any(math.isnan(_code_named(word, labels)) for word in used)
        if is_unknown or set(used) <= set(x.levels):
            return _in_level_order(x.as_labels(), words)
    # Text that names no code equals no value, and is not missing either.
    codes = np.nan_to_num([_code_named(word, labels) for word in words.levels], nan=np.inf)
    return _comparable_numbers(x.as_codes(), number(codes).take_or_missing(words.codes))


def split_table_by_comparison(x: Vector, table: Vector) -> list[Vector]:
    """Split the table of a `%in%` into parts that each compare with `x` in one way: by label, code or period."""
    if x.notation and table.kind != "date":
        units = units_in(table, x.notation.unit)
        of_rows = np.array([units.get(word or "") for word in table.texts()], dtype=object)
        return [table.take(of_rows == unit) for unit in dict.fromkeys(units.values())]
    if x.value_labels is None or not _is_words(table):
        return [table]
    labels = {pair.label for pair in x.value_labels.pairs}
    is_label = np.array([word in labels for word in table.texts()], dtype=bool)
    return [table.take(is_label), table.take(~is_label)]


class Side(NamedTuple):
    """One operand of a comparison. A constant is the same whatever the data hold."""

    tree: Tree
    value: Vector
    is_constant: bool


def check_can_hold(first: Side, second: Side, call: Call, warn: Warn) -> None:
    """Refuse a comparison whose answer is the same for any row, because of how a value was written."""
    data, other = (second, first) if first.is_constant else (first, second)
    if data.is_constant or data.value.missing.all() or other.value.missing.all():
        return
    if data.value.notation:
        _check_against_periods(data, other, call, warn)
    elif other.value.notation:
        return
    elif "date" in (data.value.kind, other.value.kind):
        if data.value.kind == "date" and other.value.kind == "number" and other.is_constant:
            _check_date_against_number(data, other, call)
    elif _is_words(other.value) and (data.value.is_categorical or data.value.value_labels):
        if other.is_constant and call.function in _EQUALITIES:
            _check_spelling(data, other, warn)
    elif _is_words(data.value) and not (other.value.is_categorical or other.value.value_labels):
        _check_text_against_number(data, other, call)
    elif _is_words(other.value) and not (other.is_constant and other.tree.names()):
        # A parameter is exempt, for the sake of `params.year == "all" | year == params.year`.
        _check_number_against_text(data, other, call)


def _is_unquoted_period(tree: Tree) -> bool:
    """Return whether this is a year less, or divided by, another number, as 2020-03 and 2019/20 are."""
    call = call_to(tree, "-", "/")
    numbers = [arg.value for arg in call.args if isinstance(arg, Number)] if call else []
    return len(numbers) == 2 and FIRST_YEAR <= numbers[0] <= LAST_YEAR


def _check_against_periods(periods: Side, other: Side, call: Call, warn: Warn) -> None:
    """Check a constant that is compared with periods. Any period may be named, whether the data have it or not.

    It needs its quotes, without which 2020-03 would be the year 2017.
    """
    assert periods.value.notation is not None
    if not other.is_constant or other.value.kind == "date":
        return
    if any(map(_is_unquoted_period, other.tree.walk())):
        raise Fault(
            "period_without_quotes",
            "{call:quoted} does arithmetic where a period is expected; write the period in quotes, as {example:quoted}",
            call=call.text,
            example=periods.value.used_levels()[0],
        )
    non_periods = [word for word, unit in units_in(other.value, periods.value.notation.unit).items() if unit is None]
    if not non_periods or call.function not in _EQUALITIES or other.tree.names():
        return
    if other.value.is_categorical:
        wording = "{word:quoted} is not a period, so {name} never equals it; write it as {example:quoted}"
        example = periods.value.used_levels()[0]
        warn(Notice("no_such_period", wording, word=non_periods[0], name=periods.tree.text, example=example))
    elif periods.value.is_categorical:
        _check_text_against_number(periods, other, call)


def _check_date_against_number(dates: Side, numbers: Side, call: Call) -> None:
    """Raise a fault if dates are compared with a number that is far from all of them.

    A number is a count of days, as in R. One far from the dates is a year, or a date without its quotes.
    """
    if dates.value.has_clock or numbers.value.duration:
        # These are refused with their own advice when the call is run.
        return
    days = dates.value.values
    given = numbers.value.values
    is_near = (given >= np.nanmin(days) - 366) & (given <= np.nanmax(days) + 366)
    if not (is_near | np.isinf(given)).any():
        raise Fault(
            "date_against_number",
            '{call:quoted} compares a date with a number; write a date in quotes, as "2020-01-31", or use year({name})',
            call=call.text,
            name=dates.tree.text,
        )


def _check_text_against_number(words: Side, numbers: Side, call: Call) -> None:
    levels = words.value.trusted().levels
    if numbers.is_constant:
        can_hold = not set(levels).isdisjoint(numbers.value.used_levels())
    else:
        can_hold = any(level in ("TRUE", "FALSE") or not math.isnan(number_spelled(level)) for level in levels)
    if not can_hold:
        raise Fault(
            "text_against_number",
            "{call:quoted} compares text with a number that none of its values spells: {name} holds {levels}; "
            "compare it with one of those, in quotes",
            call=call.text,
            name=words.tree.text,
            levels=listed(map(quoted, levels), 6),
        )


def _check_number_against_text(numbers: Side, words: Side, call: Call) -> None:
    used = words.value.used_levels()
    if numbers.value.kind == "logical":
        can_hold = "TRUE" in used or "FALSE" in used
    else:
        can_hold = any(not math.isnan(number_spelled(word)) for word in used)
    if not can_hold:
        raise Fault(
            "number_against_text",
            "{call:quoted} compares {name}, which is {kind}, with text such as {word:quoted}; "
            "write a value without quotes, or use is.na() to find missing ones",
            call=call.text,
            name=numbers.tree.text,
            kind="TRUE or FALSE" if numbers.value.kind == "logical" else "a number",
            word=used[0],
        )


def _normalised(word: str) -> str:
    return "".join(unicodedata.normalize("NFKC", word).casefold().split())


def _known_words(x: Vector) -> Sequence[str]:
    if x.value_labels is None:
        return [*x.levels, *x.synonyms] if x.synonyms else x.levels
    return list(dict.fromkeys([*x.levels, *(pair.label for pair in x.value_labels.pairs)]))


def _check_spelling(data: Side, constant: Side, warn: Warn) -> None:
    """Refuse text that a value matches but for case and spaces, and warn of other text that looks mistyped."""
    known = _known_words(data.value)
    wanted = constant.value.used_levels()
    absent = sorted(set(wanted).difference(known))
    if not absent:
        return
    name = data.tree.text
    # A list that has the right spelling too, as c("yes", "Yes") does, misses nothing.
    listed_words = set(wanted)
    unmatched = {_normalised(word): word for word in known if word not in listed_words}
    covered = {_normalised(word) for word in listed_words.intersection(known)}
    typed = {node.value for node in constant.tree.walk() if isinstance(node, String)}
    for word in absent:
        if (meant := unmatched.get(_normalised(word))) is not None:
            raise Fault(
                "value_in_other_case",
                "{name} is never {word:quoted}, as letter case and spaces count; write {meant:quoted}",
                name=name,
                word=word,
                meant=meant,
            )
        is_code = data.value.value_labels is not None and not math.isnan(number_spelled(word))
        if word in typed and _normalised(word) not in covered and not is_code:
            _warn_of_absent_value(data, word, known, warn)


def _warn_of_absent_value(data: Side, word: str, known: Sequence[str], warn: Warn) -> None:
    name = data.tree.text
    if close := nearest(word, known):
        wording = "no row of {name} is {word:quoted}; did you mean {close:quoted}?"
        warn(Notice("no_such_value", wording, name=name, word=word, close=close))
    elif data.value.kind != "text":
        wording = "{name} has no level {word:quoted}; choose from {levels}"
        warn(Notice("no_such_level", wording, name=name, word=word, levels=listed(map(quoted, known), 6)))

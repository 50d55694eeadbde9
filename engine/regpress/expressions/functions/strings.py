"""Functions on text. Most work once for each distinct value."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from regpress.expressions.functions.arithmetic import NO
from regpress.expressions.groups import Groups
from regpress.expressions.patterns import Pattern
from regpress.expressions.registry import Shape, register
from regpress.expressions.syntax import number_text
from regpress.expressions.vector import Vector, logical, number, text
from regpress.notices.faults import Fault, unknown

_SPACE = text([" "])
_NOTHING = text([""])
_BOTH = text(["both"])
_END = number(1_000_000)
_CONVERSION = re.compile(r"%(?:%|(?P<flags>[-+ 0]{0,3})(?P<width>\d{0,2})(?:\.\d{1,2})?(?P<letter>[disfeEgG]))")
_TRIMS = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}


def _rows(columns: Sequence[list[Any]]) -> Iterator[tuple[Any, ...]]:
    """Return the columns side by side, with a single value repeated."""
    length = max(map(len, columns), default=0) if all(columns) else 0
    return zip(*(repeat(column[0], length) if len(column) == 1 else column for column in columns))


def _words(x: Vector) -> Vector:
    """Return any vector as a factor. A labelled column gives its labels."""
    return x.as_labels().as_factor()


def _each_combination(values: Sequence[Vector], write: Callable[[list[Vector]], Iterable[str]]) -> Vector:
    """Return text made from several columns, calling `write` once on their distinct rows.

    Those come in order, which speeds the sort.
    """
    columns = [value for value in values if value.values.size != 1]
    if not columns or any(column.is_matrix for column in columns):
        return text(write(list(values)))
    combinations = Groups.by(columns)
    distinct = [value if value.values.size == 1 else value.take(combinations.first_rows) for value in values]
    return text(write(distinct)).take(combinations.codes)


def _spelled(x: Vector) -> list[str]:
    words = _words(x)
    return np.array([*words.levels, "NA"], dtype=object)[words.codes.ravel()].tolist()


def _each_level(x: Vector, change: Callable[[str], str]) -> Vector:
    words = _words(x)
    return text(map(change, words.levels)).take_or_missing(words.codes)


def _measured(x: Vector, measure: Callable[[str], float]) -> Vector:
    words = _words(x)
    return Vector(np.array([*map(measure, words.levels), np.nan], dtype=float)[words.codes])


@register(Shape.ELEMENTWISE, "paste")
def paste(*values: Vector, sep: Vector = _SPACE) -> Vector:
    join = sep.word("sep").join
    return _each_combination(values, lambda distinct: map(join, _rows([_spelled(value) for value in distinct])))


@register(Shape.ELEMENTWISE, "paste0")
def paste0(*values: Vector) -> Vector:
    return paste(*values, sep=_NOTHING)


def _converted(conversion: re.Match[str], value: Vector) -> list[str]:
    """Return each value as one conversion of sprintf() writes it."""
    template = conversion[0]
    if conversion["letter"] == "s":
        return [template % word for word in _spelled(value)]
    numbers = value.numbers().ravel()
    if conversion["letter"] in "di" and len(fractions := numbers[numbers % 1 > 0]):
        raise Fault(
            "sprintf_fraction",
            "{conversion} takes whole numbers, not {value}; use round(), or %.0f",
            conversion=template,
            value=number_text(fractions[0]),
        )
    padded = "%" + ("-" if "-" in conversion["flags"] else "") + conversion["width"] + "s"
    infinity = "+Inf" if "+" in conversion["flags"] else "Inf"
    return [
        template % item if math.isfinite(item) else padded % (infinity if item > 0 else number_text(item))
        for item in numbers.tolist()
    ]


@register(Shape.ELEMENTWISE, "sprintf")
def sprintf(fmt: Vector, *values: Vector) -> Vector:
    pattern = fmt.word("the format")
    conversions = [match for match in _CONVERSION.finditer(pattern) if match["letter"]]
    if len(conversions) != len(values) or "%" in _CONVERSION.sub("", pattern):
        raise Fault(
            "sprintf_format",
            "sprintf() needs one of %d, %f, %e, %g or %s for each value, and {pattern:quoted} does not fit",
            pattern=pattern,
        )
    frame = _CONVERSION.sub(lambda match: "%s" if match["letter"] else "%%", pattern)
    if not values:
        return text([frame % ()])

    def write(distinct: list[Vector]) -> Iterator[str]:
        columns = [_converted(conversion, value) for conversion, value in zip(conversions, distinct)]
        return (frame % row for row in _rows(columns))

    return _each_combination(values, write)


def _upper(word: str) -> str:
    """Return the word in upper case. R changes one character for one, so ß stays."""
    changed = word.upper()
    if len(changed) == len(word):
        return changed
    return "".join(letter.upper() if len(letter.upper()) == 1 else letter for letter in word)


def _lower(word: str) -> str:
    """Return the word in lower case. R changes one character for one, whatever its neighbours."""
    return word.replace("İ", "i").replace("Σ", "σ").lower()


@register(Shape.ELEMENTWISE, "toupper")
def toupper(x: Vector) -> Vector:
    return _each_level(x, _upper)


@register(Shape.ELEMENTWISE, "tolower")
def tolower(x: Vector) -> Vector:
    return _each_level(x, _lower)


@register(Shape.FIRST_ELEMENTWISE, "trimws")
def trimws(x: Vector, which: Vector = _BOTH) -> Vector:
    side = which.word("which")
    if side not in _TRIMS:
        raise unknown("side", side, _TRIMS)
    trim = _TRIMS[side]
    return _each_level(x, lambda word: trim(word, " \t\r\n"))


@register(Shape.ELEMENTWISE, "nchar")
def nchar(x: Vector) -> Vector:
    return _measured(x, len)


@register(Shape.ELEMENTWISE, "substr")
def substr(x: Vector, start: Vector, stop: Vector = _END) -> Vector:
    begins = np.clip(start.numbers().ravel() - 1, 0, 2**31)
    ends = np.clip(stop.numbers().ravel(), 0, 2**31)
    if len(begins) == len(ends) == 1 and np.isfinite(begins + ends).all():
        span = slice(int(begins[0]), int(ends[0]))
        return _each_level(x, lambda word: word[span])
    return text(
        None if word is None or math.isnan(begin + end) else word[int(begin) : int(end)]
        for word, begin, end in _rows([_words(x).texts(), begins.tolist(), ends.tolist()])
    )


@register(Shape.ELEMENTWISE, "substring")
def substring(text: Vector, first: Vector, last: Vector = _END) -> Vector:
    return substr(text, first, last)


def _has_end(x: Vector, part: Vector, test: Callable[[str, str], bool]) -> Vector:
    parts = _words(part).texts()
    if len(parts) == 1 and (only := parts[0]) is not None:
        return Vector(_measured(x, lambda word: test(word, only)).values, "logical")
    found = [np.nan if None in pair else test(*pair) for pair in _rows([_words(x).texts(), parts])]
    return Vector(np.array(found, dtype=float), "logical")


@register(Shape.ELEMENTWISE, "startsWith")
def starts_with(x: Vector, prefix: Vector) -> Vector:
    return _has_end(x, prefix, str.startswith)


@register(Shape.ELEMENTWISE, "endsWith")
def ends_with(x: Vector, suffix: Vector) -> Vector:
    return _has_end(x, suffix, str.endswith)


def _pattern(pattern: Vector, ignore_case: Vector, perl: Vector, fixed: Vector) -> Pattern:
    if fixed.scalar("fixed") and ignore_case.scalar("ignore.case"):
        raise Fault(
            "fixed_ignores_case",
            "R drops ignore.case beside fixed = TRUE; remove it, and put the pattern and the text in tolower()",
        )
    return Pattern(
        pattern.word("pattern"),
        ignore_case=bool(ignore_case.scalar("ignore.case")),
        fixed=bool(fixed.scalar("fixed")),
        perl=bool(perl.scalar("perl")),
    )


@register(Shape.ELEMENTWISE, "grepl")
def grepl(pattern: Vector, x: Vector, ignore_case: Vector = NO, perl: Vector = NO, fixed: Vector = NO) -> Vector:
    find = _pattern(pattern, ignore_case, perl, fixed).finder()
    return logical(_measured(x, lambda word: bool(find(word))).values == 1)


@register(Shape.ELEMENTWISE, "sub")
def sub(
    pattern: Vector, replacement: Vector, x: Vector, ignore_case: Vector = NO, perl: Vector = NO, fixed: Vector = NO
) -> Vector:
    wanted = _pattern(pattern, ignore_case, perl, fixed)
    return _each_level(x, wanted.replacer(replacement.word("replacement"), only_first=True))


@register(Shape.ELEMENTWISE, "gsub")
def gsub(
    pattern: Vector, replacement: Vector, x: Vector, ignore_case: Vector = NO, perl: Vector = NO, fixed: Vector = NO
) -> Vector:
    wanted = _pattern(pattern, ignore_case, perl, fixed)
    return _each_level(x, wanted.replacer(replacement.word("replacement"), only_first=False))

"""Functions on text."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from regpress.expressions.functions.arithmetic import NO
from regpress.expressions.registry import Shape, register
from regpress.expressions.vector import Vector, logical, text
from regpress.notices.faults import Fault

_SPACE, _NOTHING = text([" "]), text([""])
_CONVERSION = re.compile(r"%(?:%|[-+ 0]{0,3}\d{0,2}(?:\.\d{1,2})?([disfeg]))")


def _rows(columns: list[list[object]]) -> Iterator[tuple[object, ...]]:
    length = max(map(len, columns), default=0) if all(columns) else 0
    return zip(*(column * length if len(column) == 1 else column for column in columns))


def _each_level(x: Vector, change: Callable[[str], str]) -> Vector:
    words = x.as_factor()
    return text(map(change, words.levels)).take_or_missing(words.codes)


def _measured(x: Vector, measure: Callable[[str], float]) -> Vector:
    words = x.as_factor()
    return Vector(np.array([*map(measure, words.levels), np.nan], dtype=float)[words.codes])


@register(Shape.ELEMENTWISE, "paste")
def paste(*values: Vector, sep: Vector = _SPACE) -> Vector:
    separator = sep.word("sep")
    rows = _rows([["NA" if word is None else word for word in value.texts()] for value in values])
    return text(separator.join(map(str, row)) for row in rows)


@register(Shape.ELEMENTWISE, "paste0")
def paste0(*values: Vector) -> Vector:
    return paste(*values, sep=_NOTHING)


@register(Shape.ELEMENTWISE, "sprintf")
def sprintf(fmt: Vector, *values: Vector) -> Vector:
    pattern = fmt.word("the format")
    conversions = [letter for letter in _CONVERSION.findall(pattern) if letter]
    if len(conversions) != len(values) or "%" in _CONVERSION.sub("", pattern):
        raise Fault(
            "sprintf_format",
            "sprintf() needs one of %d, %f, %e, %g or %s for each value, and {pattern:quoted} does not fit",
            pattern=pattern,
        )
    columns: list[list[object]] = [
        list(value.texts())
        if letter == "s"
        else np.where(np.isfinite(value.numbers()), value.values, None).ravel().tolist()  # type: ignore[call-overload]
        for letter, value in zip(conversions, values)
    ]
    return text(None if None in row else pattern % row for row in (_rows(columns) if columns else [()]))


register(Shape.ELEMENTWISE, "toupper")(lambda x: _each_level(x, str.upper))
register(Shape.ELEMENTWISE, "tolower")(lambda x: _each_level(x, str.lower))
register(Shape.ELEMENTWISE, "trimws")(lambda x: _each_level(x, str.strip))
register(Shape.ELEMENTWISE, "nchar")(lambda x: _measured(x, len))


@register(Shape.FIRST_ELEMENTWISE, "substr", "substring")
def substr(x: Vector, start: Vector, stop: Vector | None = None) -> Vector:
    span = slice(max(start.integer("start") - 1, 0), stop.integer("stop") if stop else None)
    return _each_level(x, lambda word: word[span])


@register(Shape.FIRST_ELEMENTWISE, "startsWith")
def starts_with(x: Vector, prefix: Vector) -> Vector:
    return Vector(_measured(x, lambda word: word.startswith(prefix.word("prefix"))).values, "logical")


@register(Shape.FIRST_ELEMENTWISE, "endsWith")
def ends_with(x: Vector, suffix: Vector) -> Vector:
    return Vector(_measured(x, lambda word: word.endswith(suffix.word("suffix"))).values, "logical")


def _compiled(pattern: Vector, ignore_case: Vector, fixed: Vector) -> re.Pattern[str]:
    source = pattern.word("pattern")
    if fixed.scalar("fixed"):
        source = re.escape(source)
    for name, members in {"digit": "0-9", "alpha": "A-Za-z", "alnum": "A-Za-z0-9", "space": r"\s"}.items():
        source = source.replace(f"[:{name}:]", members)
    if re.search(r"\[:\w+:\]|\([^()]*[+*][^()]*\)[+*{]", source):
        raise Fault(
            "unsupported_pattern",
            "the pattern {source:quoted} has a named class or a repeat inside a repeat; simplify it",
            source=source,
        )
    try:
        return re.compile(source, re.IGNORECASE if ignore_case.scalar("ignore.case") else 0)
    except (re.error, OverflowError, RecursionError) as error:
        raise Fault(
            "invalid_pattern",
            "{source:quoted} is not a pattern ({error}); for plain text add fixed = TRUE",
            source=source,
            error=error,
        ) from None


@register(Shape.ELEMENTWISE, "grepl")
def grepl(pattern: Vector, x: Vector, ignore_case: Vector = NO, *, fixed: Vector = NO) -> Vector:
    compiled = _compiled(pattern, ignore_case, fixed)
    return logical(_measured(x, lambda word: bool(compiled.search(word))).values == 1)


def _substitution(name: str, count: int) -> None:
    @register(Shape.ELEMENTWISE, name)
    def run(pattern: Vector, replacement: Vector, x: Vector, ignore_case: Vector = NO, *, fixed: Vector = NO) -> Vector:
        compiled, template = _compiled(pattern, ignore_case, fixed), replacement.word("replacement")
        try:
            return _each_level(x, lambda word: compiled.sub(template, word, count))
        except (re.error, IndexError) as error:
            raise Fault(
                "invalid_replacement",
                "{template:quoted} is not a replacement ({error}); double its backslashes",
                template=template,
                error=error,
            ) from None


_substitution("sub", 1)
_substitution("gsub", 0)

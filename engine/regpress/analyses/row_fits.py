"""Turns rows with the columns `term` and `estimate` into fits, so that they can stand where a model does.

A dataset's steps may change an analysis's rows in any way, and no step is interpreted here. Each row is compared with
the analyses' own rows instead, and only one whose numbers are unchanged keeps what its analysis says of the method.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

import numpy as np

from regpress.analyses.base import Analysis, only_fit
from regpress.analyses.derived import ModelEstimates, RowEstimates, derived_fit
from regpress.data.frame import Frame
from regpress.models.results.fit import Coefficient, Fit
from regpress.models.results.parameter import Parameter
from regpress.models.results.supplied_fit import term_named
from regpress.models.results.tidy import from_rows, number_columns
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.notices.phrases import listed

T = TypeVar("T")
# The columns that say what an analysis's row is an estimate of.
_NAME_COLUMNS = ("model", "term", "contrast", "outcome", "equation")


class _Origin(NamedTuple):
    """One row of an analysis, with the fit that the analysis makes of its model's rows."""

    fit: Fit
    term: str | None
    parameter: Parameter
    coefficient: Coefficient

    @property
    def estimator(self) -> RowEstimates:
        return cast(RowEstimates, self.fit.estimator)

    @property
    def is_coefficient(self) -> bool:
        return self.estimator.is_coefficient(self.coefficient.term)


class _Row(NamedTuple):
    """What is known of one of the rows to show."""

    parameter: Parameter
    source: Fit | None
    # The analysis's row that has its numbers or, failing that, its names.
    origin: _Origin | None
    is_unchanged: bool


def has_estimates(frame: Frame) -> bool:
    return {"term", "estimate"} <= {column.casefold() for column in frame.columns}


def _texts(frame: Frame, name: str) -> list[str | None]:
    """Return a column as text, whatever the case of its name. It is all missing if the frame lacks it."""
    found = [column for column in frame.columns if column.casefold() == name]
    return frame[found[0]].texts() if found else [None] * frame.rows


def _rows_by_model(frame: Frame) -> dict[str | None, np.ndarray]:
    rows: dict[str | None, list[int]] = {}
    for index, model in enumerate(_texts(frame, "model")):
        rows.setdefault(model, []).append(index)
    return {model: np.array(indices) for model, indices in rows.items()}


def _unambiguous(pairs: Iterable[tuple[Hashable, T]], meaning: Callable[[T], Hashable]) -> dict[Hashable, T]:
    """Return the first value of each key, leaving out any key whose values differ in meaning."""
    found: dict[Hashable, list[T]] = {}
    for key, value in pairs:
        found.setdefault(key, []).append(value)
    return {key: values[0] for key, values in found.items() if len(set(map(meaning, values))) == 1}


class _Matcher:
    """Finds each of a frame's rows among those of the analyses that it derives from."""

    def __init__(
        self, frame: Frame, analyses: Sequence[tuple[Analysis, Frame]], fits: Callable[[str], list[Fit]]
    ) -> None:
        self.frame = frame
        self.name_columns = [name for name in _NAME_COLUMNS if any(_texts(frame, name))]
        self.number_columns = list(number_columns(frame))
        origins = []
        sources: list[tuple[Hashable, Fit]] = []
        for analysis, result in analyses:
            models = result.provenance.models
            if not models or not has_estimates(result):
                continue
            for heading, indices in _rows_by_model(result).items():
                rows = result.take(indices)
                model = models[str(heading)]
                source = only_fit(fits(model), model)
                sources.append((heading, source))
                fit = analysis.as_fit(rows, source)
                described = zip(_texts(rows, "term"), fit.parameters, fit.coefficients)
                origins += [(keys, _Origin(fit, *row)) for keys, row in zip(self._keys(rows), described)]
        # Steps may rename a row or change its numbers, so it is looked up by both and then by either alone.
        self.by_both = dict(origins)
        self.by_names = _unambiguous(((names, origin) for (names, _), origin in origins), lambda origin: origin.fit)
        self.by_numbers = _unambiguous(((values, origin) for (_, values), origin in origins), lambda origin: origin.fit)
        self.sources = _unambiguous(sources, lambda source: source.name)

    def _keys(self, frame: Frame) -> Iterator[tuple[Hashable, Hashable]]:
        """Yield each row's names and its numbers, in the columns that the rows to show have."""
        present = number_columns(frame)
        names = zip(*(_texts(frame, name) for name in self.name_columns))
        absent = [None] * frame.rows
        numbers = zip(*(frame[present[key]].tolist() if key in present else absent for key in self.number_columns))
        return zip(names, numbers)

    def rows(self) -> Iterator[_Row]:
        texts = zip(*(_texts(self.frame, name) for name in ("model", "term", "equation")))
        for (model, term, equation), (names, numbers) in zip(texts, self._keys(self.frame)):
            same = None
            # Rows without their standard errors keep nothing of the method that gave those.
            if "std_error" in self.number_columns:
                same = self.by_both.get((names, numbers)) or self.by_numbers.get(numbers)
            origin = same or self.by_names.get(names)
            parameter = origin.parameter if origin else Parameter(term_named(str(term)))
            if origin and origin.term != term:
                parameter = parameter._replace(term=term_named(str(term)))
            if "equation" in self.name_columns:
                parameter = parameter._replace(equation=equation or "")
            source = same.estimator.source if same else self.sources.get(model)
            yield _Row(parameter, source, origin, is_unchanged=same is not None)


def _several_rows(name: str, what: str) -> Fault:
    return Fault(
        "repeated_estimates",
        "{name} has {what}, and a model's column takes one row for each term; remove any `each_draw`, `over`, `at` or "
        "`new_data`, or in a dataset made `from` it, `filter` the rows or tell them apart in a column `model`; or show "
        "it in a table of `kind: data`",
        name=name,
        what=what,
        at=name,
    )


def _check_rows(name: str, frame: Frame) -> None:
    if not has_estimates(frame):
        raise Fault(
            "rows_without_estimates",
            "{name} is no model, and can stand for one only with the columns `term` and `estimate`; it has {columns}. "
            "Make those two with a `rename` or `mutate` step, or show it in a table of `kind: data`",
            name=name,
            columns=listed(frame.columns, 12),
            at=name,
        )
    if frame.rows > limits.TABLE_CELLS:
        raise _several_rows(name, f"more than {limits.TABLE_CELLS:,} rows")
    for column in number_columns(frame).values():
        if frame[column].is_categorical and not frame[column].missing.all():
            raise Fault(
                "text_in_estimates",
                "the column {column} of {name} holds text; write bare numbers, without stars, brackets or <",
                column=column,
                name=name,
                at=name,
            )
    if not frame.rows:
        raise Fault("no_estimates", "{name} has no rows; give it some, or widen its `filter`", name=name, at=name)
    for column in ("term", "model"):
        texts = _texts(frame, column)
        if not all(texts) and (column == "term" or any(texts)):
            raise Fault(
                "estimates_unnamed",
                "some rows of {name} have no `{column}`; fill it in, or remove them with `drop_na: {column}`",
                name=name,
                column=column,
                at=name,
            )


def _check_distinct(name: str, rows: Sequence[_Row]) -> None:
    seen = set()
    for parameter in (row.parameter for row in rows):
        if (parameter.term.identity, parameter.equation) in seen:
            raise _several_rows(name, f"several rows for {parameter.name}")
        seen.add((parameter.term.identity, parameter.equation))


def _unchanged_fit(parameters: Sequence[Parameter], origins: Sequence[_Origin]) -> Fit:
    """Return the fit of rows that analyses of one fit gave, all with one kind of standard errors."""
    first = origins[0]
    is_one_analysis = all(origin.fit is first.fit for origin in origins)
    estimator = first.estimator
    if not is_one_analysis:
        are_of_coefficients = all(isinstance(origin.estimator, ModelEstimates) for origin in origins)
        estimator = (ModelEstimates if are_of_coefficients else RowEstimates).model_construct(source=estimator.source)
    are_coefficients = {origin.is_coefficient for origin in origins}
    coefficients = [
        origin.coefficient._replace(term=parameter.term.name, equation=parameter.equation)
        for parameter, origin in zip(parameters, origins)
    ]
    estimator = estimator.model_copy(update={"has_coefficients": True in are_coefficients})
    fit = derived_fit(estimator, parameters, coefficients, first.fit.errors)
    statistics = first.fit.statistics if is_one_analysis else fit.statistics
    details = {"may_be_ratios": len(are_coefficients) > 1}
    return replace(fit, level=first.fit.level, statistics=statistics, details=details)


def _fit_of(name: str, frame: Frame, rows: Sequence[_Row], warn: Warn) -> Fit:
    """Return the fit of one model's rows."""
    _check_distinct(name, rows)
    parameters = [row.parameter for row in rows]
    source = rows[0].source if len({row.source and row.source.name for row in rows}) == 1 else None
    origins = [row.origin for row in rows if row.origin]
    are_unchanged = all(row.is_unchanged for row in rows)
    if source and are_unchanged and all(origin.fit.errors == origins[0].fit.errors for origin in origins):
        return _unchanged_fit(parameters, origins)
    fit = from_rows(name, frame, parameters, source.confidence if source else frame.provenance.confidence, warn)
    details = {"may_be_ratios": fit.details["may_be_ratios"] or not all(origin.is_coefficient for origin in origins)}
    estimator = RowEstimates.model_construct(source=source)
    if source is None:
        return replace(fit, estimator=estimator, details=details, labels=frame.labels)
    with_sample = derived_fit(estimator, fit.parameters, fit.coefficients, fit.errors)
    return replace(with_sample, details=details, confidence=fit.confidence)


def _levels(fits: dict[str | None, Fit]) -> list[str]:
    """Return each fit's level: that of its source where this tells them apart, and otherwise its `model`."""
    levels = []
    for heading, fit in fits.items():
        source = cast(RowEstimates, fit.estimator).source
        if source and len(fits) == 1:
            return [fit.level]
        levels.append(source.level if source and source.level and heading == source.name else heading or "")
    return levels if len(set(levels)) == len(levels) else list(map(str, fits))


def _by_equation(fit: Fit) -> tuple[Coefficient, ...]:
    equations = {equation: index for index, equation in enumerate(fit.equations)}
    return tuple(sorted(fit.coefficients, key=lambda row: equations.get(row.equation, len(equations))))


def as_fits(
    name: str, frame: Frame, analyses: Sequence[tuple[Analysis, Frame]], fits: Callable[[str], list[Fit]], warn: Warn
) -> list[Fit]:
    """Return a fit for each `model` in the rows of the dataset or analysis `name`.

    `analyses` are those that the rows may have come from, each with its result, and `fits` gives a model's fits.
    """
    _check_rows(name, frame)
    rows = list(_Matcher(frame, analyses, fits).rows())
    found = {
        heading: _fit_of(name, frame.take(indices), [rows[index] for index in indices], warn)
        for heading, indices in _rows_by_model(frame).items()
    }
    return [
        replace(fit, name=f"{name}.{level}" if level else str(name), level=level, coefficients=_by_equation(fit))
        for fit, level in zip(found.values(), _levels(found))
    ]

"""Results as templates see them: `models.m.coef.x`, `data.cps.wage` and the like, each read only when it is named."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any, NoReturn

from regpress.data.frame import Frame
from regpress.data.stacks import check_quotable
from regpress.document.bounded import is_bounded, marked_if_bounded
from regpress.expressions.notations import PeriodText
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Vector, number
from regpress.models.pooled import missing_information
from regpress.models.results.fit import Fit
from regpress.models.results.terms import term_key
from regpress.notices.faults import Fault
from regpress.notices.phrases import quoted, suggest

_ITEMS_SHOWN = 8
_BY_TERM = {
    "coef": "estimate",
    "se": "std_error",
    "t": "statistic",
    "p": "p_value",
    "conf_low": "conf_low",
    "conf_high": "conf_high",
    "df": "df",
}


def _no_check() -> None:
    pass


class Names:
    """A set of named values. `find` maps what the author wrote to one of the names.

    `check_listing` raises a fault if the reader may be given a value by its name, but not the list of names.
    """

    def __init__(
        self,
        path: str,
        names: Sequence[str],
        value: Callable[[str], Any],
        find: Callable[[str], str | None] = lambda name: None,
        check_listing: Callable[[], None] = _no_check,
    ) -> None:
        self.path = path
        self.names = names
        self.value = cache(value)
        self.find = find
        self.check_listing = check_listing

    @classmethod
    def of(cls, path: str, values: Mapping[str, Any]) -> "Names":
        return cls(path, list(values), values.__getitem__)

    def resolved(self, name: object) -> str | None:
        return str(name) if str(name) in self.names else self.find(str(name))

    def listed(self) -> Sequence[str]:
        """Return the names, for a loop over them."""
        self.check_listing()
        return self.names

    def complaint(self, name: object) -> str:
        return f"{self.path} has no {quoted(name)}; {suggest(str(name), self.names)}"

    def __iter__(self) -> Iterator[Any]:
        return iter(self.listed())

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return self.resolved(name) is not None


class LabelledValues(list[Any]):
    """A labelled column's values as they print. A summary takes its codes, and refuses those for no answer."""

    def __init__(self, values: list[Any], column: Vector) -> None:
        super().__init__(values)
        self._column = column

    def quantities(self) -> list[Any]:
        return _as_printed(number(self._column.numbers()))


class WithheldValues:
    """A column that may be counted and summarised, as by `| mean`. Reading its values raises the given fault."""

    def __init__(self, column: Vector, fault: Callable[[], Fault]) -> None:
        self._column = column
        self._fault = fault

    def quantities(self) -> list[Any]:
        column = number(self._column.numbers()) if self._column.value_labels else self._column
        if column.is_categorical:
            raise self._fault()
        return _as_printed(column)

    def __len__(self) -> int:
        return len(self._column)

    def __iter__(self) -> NoReturn:
        raise self._fault()

    def __getitem__(self, index: object) -> NoReturn:
        raise self._fault()

    def __str__(self) -> NoReturn:
        raise self._fault()


def _as_printed(column: Vector) -> list[Any]:
    if column.notation and column.is_categorical:
        return [word and PeriodText(word, column.notation.unit) for word in column.texts()]
    return [int(value) if isinstance(value, float) and value.is_integer() else value for value in column.tolist()]


class EstimateColumn(list[Any]):
    """A column of rows of estimates, such as `conf_low`, whose values can also be read by term."""

    def __init__(self, values: list[Any], terms: Sequence[str | None], by_term: Callable[[], Names]) -> None:
        super().__init__(values)
        self.terms = terms
        self.by_term = by_term


def _column_values(frame: Frame, name: str) -> list[Any]:
    values = _as_printed(frame[name])
    if frame[name].value_labels:
        return LabelledValues(values, frame[name])
    return [marked_if_bounded(name, value) for value in values] if is_bounded(name) else values


class DatasetRows(Names):
    """A dataset: its columns by name, and its rows by iteration. With a `refusal`, its values are withheld.

    Rows of estimates also have the names of a model, such as `coef`, which `fits` gives. A column's name comes first.
    """

    def __init__(
        self,
        path: str,
        frame: Frame,
        refusal: Callable[[], Fault] | None = None,
        fits: Callable[[], Sequence[Fit]] | None = None,
    ) -> None:
        check_quotable(frame, path)
        self.frame = frame
        self._refusal = refusal
        self._fits = cache(fits) if fits else None
        super().__init__(path, list(frame.columns), self._value, self._find)

    def column_named(self, name: str) -> str | None:
        return match_column(name, self.frame.columns)

    def _as_model(self) -> Names:
        assert self._fits is not None
        return estimate_names(self.path, self._fits())

    def _find(self, name: str) -> str | None:
        if (column := self.column_named(name)) or self._fits is None:
            return column
        if name in _BY_TERM:
            return name
        with suppress(Fault):  # Then the name is more likely a misspelt column.
            return self._as_model().resolved(name)
        return None

    def _of_model(self, name: str) -> Any:
        names = self._as_model()
        if name not in names:
            raise Fault(
                "several_fits",
                "{path} has several models; name one first, as in {path}[{level:quoted}].{name}",
                path=self.path,
                level=names.names[0],
                name=name,
            )
        return names.value(name)

    def _value(self, name: str) -> Any:
        if name not in self.names:
            return self._of_model(name)
        if self._refusal is not None:
            return WithheldValues(self.frame[name], self._refusal)
        values = _column_values(self.frame, name)
        by_term = next((short for short, field in _BY_TERM.items() if name in (short, field)), None)
        if self._fits is None or by_term is None:
            return values
        return EstimateColumn(values, self.frame["term"].texts(), lambda: self._of_model(by_term))

    def row(self, index: int) -> Names:
        return RowNames(self, index)

    @property
    def is_analysis(self) -> bool:
        return self.path.startswith("analyses.")

    def __iter__(self) -> Iterator[Any]:
        return map(self.row, range(len(self)))

    def __len__(self) -> int:
        return self.frame.rows


class RowNames(Names):
    """One row of a dataset: its values by column."""

    def __init__(self, rows: DatasetRows, index: int) -> None:
        super().__init__(f"a row of {rows.path}", rows.names, lambda name: rows.value(name)[index], rows.column_named)
        self.rows = rows
        self.index = index


class FitNames(Names):
    """The results of one fit."""

    def __init__(self, path: str, values: Mapping[str, Any], fit: Fit) -> None:
        super().__init__(path, list(values), values.__getitem__)
        self.fit = fit


def _by_term(path: str, fit: Fit, field: str, check_listing: Callable[[], None]) -> Names:
    rows = {row.term: row for row in fit.coefficients}
    loose = {term_key(name): name for name in rows}

    def find(name: str) -> str | None:
        spellings = (name, f"I({name})", f"({name})")
        return next((loose[term_key(spelling)] for spelling in spellings if term_key(spelling) in loose), None)

    return Names(
        path, list(rows), lambda name: marked_if_bounded(field, getattr(rows[name], field)), find, check_listing
    )


def _fit_names(path: str, fit: Fit, check_listing: Callable[[], None]) -> Names:
    values: dict[str, Any] = {
        name: _by_term(f"{path}.{name}", fit, field, check_listing) for name, field in _BY_TERM.items()
    }
    values |= {
        name: int(value) if value is not None and name in ("nobs", "clusters") else marked_if_bounded(name, value)
        for name, value in fit.statistics.items()
    }
    if fmi := missing_information(fit):
        values["fmi"] = Names.of(f"{path}.fmi", {row.name: share for row, share in zip(fit.coefficients, fmi)})
    values |= {"formula": fit.formula, "outcome": fit.outcome}
    if sample := fit.sample:
        values |= {"rows_read": sample.rows_read, "rows_dropped": sample.rows_read - sample.rows_used}
    if stages := {stage.outcome: _fit_names(f"{path}.first_stage", stage, check_listing) for stage in fit.first_stages}:
        values["first_stage"] = (
            Names.of(f"{path}.first_stage", stages) if len(stages) > 1 else next(iter(stages.values()))
        )
    return FitNames(path, values, fit)


def model_names(path: str, fits: Sequence[Fit], check_listing: Callable[[], None]) -> Names:
    """Return a model's results.

    Its terms and the levels of its `split` come from the data, so listing them is checked.
    """
    if not fits[0].level or (len(fits) == 1 and path.endswith(f".{fits[0].level}")):
        return _fit_names(path, fits[0], check_listing)
    by_level = {fit.level: _fit_names(f"{path}.{fit.level}", fit, check_listing) for fit in fits}
    return Names(path, list(by_level), by_level.__getitem__, check_listing=check_listing)


def estimate_names(path: str, fits: Sequence[Fit]) -> Names:
    """Return the results of rows that stand for a model. A lone fit can be read with or without its level."""
    if len(fits) > 1 or not fits[0].level:
        return model_names(path, fits, _no_check)
    names = _fit_names(path, fits[0], _no_check)
    return FitNames(path, {name: names.value(name) for name in names} | {fits[0].level: names}, fits[0])


def described(value: object) -> str:
    """Return a value as a message shows it."""
    if value is None:
        return "missing"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, int | date):
        return str(value)
    if isinstance(value, list | tuple):
        shown = [described(item) for item in value[:_ITEMS_SHOWN]]
        if len(value) > _ITEMS_SHOWN:
            shown.append("...")
        return f"[{', '.join(shown)}]"
    return quoted(value)

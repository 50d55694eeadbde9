"""What a model's terms add to those of the column before it, as in a hierarchical regression."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from regpress.analyses.hypotheses import Restrictions, wald_test
from regpress.models.contrasts import Contrasts, WaldResult
from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.tables.regression.shown_fits import Column, Slot


def successive_pairs(slots: Sequence[Slot]) -> Iterator[tuple[Column, Column]]:
    """Yield each least-squares fit after the latest earlier one of its outcome and its group of `split`."""
    latest: dict[tuple[str, str], Column] = {}
    for column in (slot.models[0] for slot in slots if len(slot.models) == 1):
        if not column.fit.estimator.is_least_squares:
            continue
        sample = column.fit.outcome, column.without_step().level_within_outcome if column.split else ""
        if sample in latest:
            _check_same_rows(latest[sample], column)
            _check_nested(latest[sample].fit, column.fit)
            yield latest[sample], column
        latest[sample] = column


def _estimated(fit: Fit) -> dict[object, int]:
    """Return the position of each estimated term, by its identity."""
    return {
        term.identity: index
        for index, (term, row) in enumerate(zip(fit.terms, fit.coefficients))
        if row.estimate is not None
    }


def _check_same_rows(before: Column, after: Column) -> None:
    def rows_of(column: Column) -> Hashable:
        data = next(iter(column.samples()), None)
        return column.fit.data, column.fit.weights, data.rows_key[0] if data else column.fit.statistics.get("nobs")

    if rows_of(before) != rows_of(after):
        raise Fault(
            "change_of_sample",
            "a change in fit compares models of the same rows and weights, and {before} and {after} differ in those; "
            "add `common_sample: true`, and give both the same `weights`",
            before=before.fit.name,
            after=after.fit.name,
        )


def _check_nested(before: Fit, after: Fit) -> None:
    if not _estimated(before).keys() < _estimated(after).keys() or (
        before.effects,
        before.trends,
        before.design.offsets,
    ) != (after.effects, after.trends, after.design.offsets):
        raise Fault(
            "models_not_nested",
            "for a change in fit, {after} must have all the terms of {before}, some more, and the same fixed effects; "
            "list the models from the smallest up, with any added effects as factor(...) terms",
            before=before.name,
            after=after.name,
        )


def r_squared_change(before: Column, after: Column) -> float | None:
    first, second = (column.fit.statistics.get("r_squared") for column in (before, after))
    return None if first is None or second is None else second - first


def f_change(before: Column, after: Column, warn: Warn) -> WaldResult:
    """Return the Wald test of the added terms. With classical errors, it is the F test of the change in R²."""
    fit = after.fit
    earlier = _estimated(before.fit)
    added = [position for identity, position in _estimated(fit).items() if identity not in earlier]
    tested = Restrictions(fit.estimates[added], np.eye(len(fit.terms))[added])
    return wald_test(Contrasts(fit, after.sample, warn), tested, warn)

"""`kind: cronbach_alpha`: the internal consistency of a scale, and what each item adds to it."""

from typing import Literal

import numpy as np
from scipy import special

from regpress.analyses.columns import Columns, numbers
from regpress.analyses.inputs import Inputs
from regpress.analyses.named_columns import columns_named, quantities
from regpress.analyses.of_rows import AnalysisOfRows
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.vector import Floats, Mask, factor, logical
from regpress.notices.faults import Fault, InsufficientDataError, unknown
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.spec.parts import Many, Word, key


def _alpha(covariance: Floats) -> float:
    items = len(covariance)
    return float(items / (items - 1) * (1 - covariance.trace() / covariance.sum())) if items > 1 else np.nan


def _pairwise_moments(values: Floats) -> tuple[Floats, Floats]:
    """Return the covariances and the correlations of these rows, each pair over the columns where both have values."""
    present = (~np.isnan(values)).astype(float)
    centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    counts, sums = present @ present.T, centred @ present.T
    products = centred @ centred.T - sums * sums.T / counts
    squares = centred**2 @ present.T - sums**2 / counts
    return products / (counts - 1), products / np.sqrt(squares * squares.T)


class CronbachAlpha(AnalysisOfRows):
    """Cronbach's alpha of a scale, or the statistics of each of its items."""

    items: Many[Word] = key(..., "The scale's columns: names, selectors or expressions.", min_length=1)
    reverse: Many[Word] = key((), "The items that are scored in the opposite direction.")
    range: tuple[float, float] | None = key(
        None, "With `reverse`: the lowest and highest possible answers. By default, those that the items have."
    )
    missing: Literal["complete", "pairwise"] = key(
        "complete", "Use the rows that have every item, or for each pair of items those that have both."
    )
    each_item: bool = key(False, "Give a row for each item, in place of one for the scale.")
    confidence: float = key(0.95, "The level of alpha's interval.", gt=0, lt=1)

    def check(self) -> None:
        self.check_effect("range", self.reverse, "says how to turn the items under `reverse`")
        self.check_effect("confidence", not self.each_item, "is for the scale's interval, which `each_item` leaves out")

    def item_names(self, frame: Frame, inputs: Inputs) -> tuple[list[str], Mask]:
        """Return the items' names, and whether each is reversed."""
        names = list(columns_named(self.items, frame, inputs))
        if len(names) < 2:
            raise Fault("one_item", "alpha needs at least two `items`; add the scale's others")
        reversed_names = list(columns_named(self.reverse, frame, inputs)) if self.reverse else []
        for name in reversed_names:
            if name not in names:
                raise unknown("item of this scale named", name, names, self.reverse[0])
        return names, np.isin(names, reversed_names)

    def rows(self, inputs: Inputs) -> Frame:
        frame = self.one_sample(inputs)
        names, is_reversed = self.item_names(frame, inputs)
        values = quantities(columns_named(self.items, frame, inputs), are_complete=self.missing == "complete")
        if constant := [name for name, item in zip(names, values) if len(np.unique(item[~np.isnan(item)])) < 2]:
            wording = "the answers to {items} do not vary; remove each from `items`, or widen the data"
            raise InsufficientDataError("constant_item", wording, items=listed(constant))
        values[is_reversed] = sum(self._ends(values)) - values[is_reversed]
        with np.errstate(all="ignore"):
            covariance, correlation = _pairwise_moments(values)
            if not np.isfinite(correlation).all() or not covariance.sum() > 1e-12 * covariance.trace():
                raise InsufficientDataError(
                    "alpha_undefined",
                    "two items share too few rows, or the items' total does not vary; check `items` and `reverse`",
                )
            items = self._items(values, covariance)
        if opposed := [name for name, rest in zip(names, items["item_rest_correlation"].values) if rest < 0]:
            wording = (
                "the rest of the scale correlates negatively with {items}; list under `reverse` exactly the items "
                "that are worded in the opposite direction"
            )
            inputs.warn(Notice("opposed_item", wording, items=listed(opposed)))
        if self.each_item:
            return Frame({"item": factor(names), "reversed": logical(is_reversed), **items})
        return Frame(self._scale(values, covariance, correlation), provenance=Provenance(confidence=self.confidence))

    def _ends(self, values: Floats) -> tuple[float, float]:
        """Return the lowest and the highest possible answers."""
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        if self.range and not self.range[0] <= low <= high <= self.range[1]:
            raise Fault(
                "answers_out_of_range",
                "the answers run from {low:g} to {high:g}, which is outside `range`; widen it, or make codes for no "
                "answer missing with na_if()",
                low=low,
                high=high,
            )
        return self.range or (low, high)

    @staticmethod
    def _items(values: Floats, covariance: Floats) -> Columns:
        variances = covariance.diagonal()
        with_rest = covariance.sum(axis=1) - variances
        of_rest = covariance.sum() - 2 * with_rest - variances
        others = ~np.eye(len(values), dtype=bool)
        return numbers(
            {
                "n": (~np.isnan(values)).sum(axis=1),
                "mean": np.nanmean(values, axis=1),
                "sd": np.sqrt(variances),
                "item_rest_correlation": with_rest / np.sqrt(variances * of_rest),
                "alpha_if_dropped": [_alpha(covariance[np.ix_(kept, kept)]) for kept in others],
            }
        )

    def _scale(self, values: Floats, covariance: Floats, correlation: Floats) -> Columns:
        items, rows = values.shape
        alpha = _alpha(covariance)
        # Feldt (1965): (1 - the true alpha) / (1 - its estimate) has an F distribution.
        tails = [(1 + self.confidence) / 2, (1 - self.confidence) / 2]
        low, high = 1 - (1 - alpha) * special.fdtri(rows - 1, (rows - 1) * (items - 1), tails)
        scores = np.nanmean(values, axis=0)
        return numbers(
            {
                "n_items": items,
                "n": rows,
                "mean": scores.mean(),
                "sd": scores.std(ddof=1),
                "alpha": alpha,
                "conf_low": low,
                "conf_high": high,
                "standardized_alpha": _alpha(correlation),
                "mean_correlation": (correlation.sum() - items) / (items * (items - 1)),
            }
        )

"""The omitted variable bias formula."""

import numpy as np

from regpress.analyses.base import Analysis, only_fit
from regpress.analyses.columns import numbers
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.vector import factor
from regpress.models.fitting import linear_estimate
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.spec.parts import ModelName, Word, key


class OmittedVariableBias(Analysis):
    """Splits the gap between a short and a long regression's coefficient among the omitted terms."""

    long: ModelName = key(..., "The model with the controls.")
    short: ModelName = key(..., "The model without them.")
    of: Word = key(..., "The term whose coefficient changes.")

    def rows(self, inputs: Inputs) -> Frame:
        long = only_fit(inputs.fits(self.long), self.long)
        short = only_fit(inputs.fits(self.short), self.short)
        (long_data,) = inputs.model_data(self.long)
        (short_data,) = inputs.model_data(self.short)
        self._check_comparable(long_data, short_data)
        omitted = self._omitted(long, short)
        estimate = linear_estimate(short_data, "the bias formula")
        kept = estimate.kept.tolist()
        if not omitted or short.position(self.of) not in kept:
            raise Fault(
                "bias_nothing_omitted",
                "{short} must estimate {of} and omit a term of {long}; check both formulas",
                short=self.short,
                of=self.of,
                long=self.long,
            )
        # The row of (X'X)^-1 X' for the term turns any column into its coefficient in the auxiliary regression.
        inverse_row = estimate.root @ estimate.root[kept.index(short.position(self.of))]
        influence = inverse_row @ np.array(estimate.x)
        if estimate.weights is not None:
            influence *= np.sqrt(estimate.weights)
        terms = [long.terms[index] for index in omitted]
        coefficients = long.estimates[omitted]
        deltas = np.array([influence @ column for column in long_data.columns(terms)])
        results = numbers({"coefficient": coefficients, "delta": deltas, "bias": coefficients * deltas})
        return Frame({"term": factor(term.name for term in terms)} | results)

    def _check_comparable(self, long: ModelData, short: ModelData) -> None:
        if not (long.estimator.is_least_squares and short.estimator.is_least_squares):
            raise Fault(
                "bias_needs_least_squares",
                "the bias formula holds for least squares only; remove `family`, `kind` and instruments",
            )
        if _sample_key(long) != _sample_key(short):
            raise Fault(
                "bias_samples_differ",
                "{long} and {short} must have the same outcome, rows, weights and fixed effects (they use "
                "{long_rows:,} and {short_rows:,} rows); add a `drop_na` step or align them",
                long=self.long,
                short=self.short,
                long_rows=len(long.y),
                short_rows=len(short.y),
            )

    def _omitted(self, long: Fit, short: Fit) -> list[int]:
        """Return the positions in the long model of the terms that it estimates and the short one lacks."""
        in_long = {term.identity for term in long.terms}
        in_short = {term.identity for term in short.terms}
        if extra := [term.name for term in short.terms if term.identity not in in_long]:
            raise Fault(
                "bias_models_swapped",
                "{long} lacks {extra}, which {short} has; swap `long` and `short`, or add it",
                long=self.long,
                extra=listed(extra),
                short=self.short,
            )
        return [
            index
            for index, (term, row) in enumerate(zip(long.terms, long.coefficients))
            if term.identity not in in_short and row.estimate is not None
        ]


def _sample_key(data: ModelData) -> tuple[object, ...]:
    """Return what the two models must have in common: everything but their terms."""
    return data.model.data, data.outcome, data.rows_key, data.offsets, set(data.effects)

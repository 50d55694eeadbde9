"""The omitted variable bias formula."""

import numpy as np

from regpress.analyses.base import Analysis, only_fit
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.vector import factor, number
from regpress.models.fitting import estimated
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.spec.parts import ModelName, Word, key


class OmittedVariableBias(Analysis):
    """Splits the gap between a short and a long regression's coefficient among the omitted terms."""

    long: ModelName = key(..., "The model with the controls.")
    short: ModelName = key(..., "The model without them.")
    of: Word = key(..., "The term whose coefficient changes.")

    def rows(self, inputs: Inputs) -> Frame:
        long, short = only_fit(inputs.fits(self.long), self.long), only_fit(inputs.fits(self.short), self.short)
        (long_data,), (short_data,) = inputs.model_data(self.long), inputs.model_data(self.short)
        if any(data.model.family != "gaussian" or data.endogenous for data in (long_data, short_data)):
            raise Fault(
                "bias_needs_least_squares",
                "the bias formula holds for least squares only; remove `family` and instruments",
            )
        if (long.data, long.outcome, long_data.rows_key, long_data.offsets, set(long.effects)) != (
            short.data, short.outcome, short_data.rows_key, short_data.offsets, set(short.effects)
        ):  # fmt: skip
            raise Fault(
                "bias_samples_differ",
                "{long} and {short} must have the same outcome, rows, weights and fixed effects (they use "
                "{y_count:,} and {other_y_count:,} rows); add a `drop_na` step or align them",
                long=self.long,
                short=self.short,
                y_count=len(long_data.y),
                other_y_count=len(short_data.y),
            )
        included, present = {term.identity for term in short.terms}, {term.identity for term in long.terms}
        if extra := [term.name for term in short.terms if term.identity not in present]:
            raise Fault(
                "bias_models_swapped",
                "{long} lacks {extra}, which {short} has; swap `long` and `short`, or add it",
                long=self.long,
                extra=listed(extra),
                short=self.short,
            )
        omitted = [
            i for i, term in enumerate(long.terms) if term.identity not in included and not np.isnan(long.estimates[i])
        ]
        estimate = estimated(short_data)
        if not omitted or short.position(self.of) not in estimate.kept:
            raise Fault(
                "bias_nothing_omitted",
                "{short} must estimate {of} and omit a term of {long}; check both formulas",
                short=self.short,
                of=self.of,
                long=self.long,
            )
        # The row of (X'X)^-1 X' for the term turns any column into its coefficient in the auxiliary regression.
        row = estimate.root @ estimate.root[list(estimate.kept).index(short.position(self.of))]
        influence = np.array(estimate.x).T @ row * (1 if estimate.weights is None else np.sqrt(estimate.weights))
        terms, coefficients = [long.terms[index] for index in omitted], long.estimates[omitted]
        deltas = np.array([influence @ column for column in long_data.columns(terms)])
        numbers = {"coefficient": coefficients, "delta": deltas, "bias": coefficients * deltas}
        return Frame({"term": factor(term.name for term in terms)} | {name: number(v) for name, v in numbers.items()})

"""The omitted variable bias formula."""

import numpy as np

from regpress.analyses.base import Analysis, only_fit
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.vector import factor, number
from regpress.models.fitting import estimated
from regpress.spec.faults import Fault, listed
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
            raise Fault("the bias formula holds for least squares only; remove `family` and instruments")
        if (long.data, long.outcome, long_data.rows_key, long_data.offsets, set(long.effects)) != (
            short.data, short.outcome, short_data.rows_key, short_data.offsets, set(short.effects)
        ):  # fmt: skip
            raise Fault(
                f"{self.long} and {self.short} must have the same outcome, rows, weights and fixed effects "
                f"(they use {len(long_data.y):,} and {len(short_data.y):,} rows); add a `drop_na` step or align them"
            )
        included, present = {term.identity for term in short.terms}, {term.identity for term in long.terms}
        if extra := [term.name for term in short.terms if term.identity not in present]:
            raise Fault(
                f"{self.long} lacks {listed(extra)}, which {self.short} has; swap `long` and `short`, or add it"
            )
        omitted = [
            i for i, term in enumerate(long.terms) if term.identity not in included and not np.isnan(long.estimates[i])
        ]
        estimate = estimated(short_data)
        if not omitted or short.position(self.of) not in estimate.kept:
            raise Fault(f"{self.short} must estimate {self.of} and omit a term of {self.long}; check both formulas")
        # The row of (X'X)^-1 X' for the term turns any column into its coefficient in the auxiliary regression.
        row = estimate.root @ estimate.root[list(estimate.kept).index(short.position(self.of))]
        influence = np.array(estimate.x).T @ row * (1 if estimate.weights is None else np.sqrt(estimate.weights))
        terms, coefficients = [long.terms[index] for index in omitted], long.estimates[omitted]
        deltas = np.array([influence @ column for column in long_data.columns(terms)])
        numbers = {"coefficient": coefficients, "delta": deltas, "bias": coefficients * deltas}
        return Frame({"term": factor(term.name for term in terms)} | {name: number(v) for name, v in numbers.items()})

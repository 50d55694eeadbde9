"""`kind: estimates`: the models' coefficients, one to a row."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from regpress.analyses.base import OfModels, provenance_of
from regpress.analyses.columns import INFERENCE, Columns, by_model, parameter_names
from regpress.analyses.derived import ModelEstimates, derived_fit
from regpress.analyses.inputs import Inputs
from regpress.analyses.standardized import standardized_column
from regpress.data.frame import Frame
from regpress.data.reading.notation import read_number
from regpress.expressions.evaluate import evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Vector, factor, number
from regpress.models.formula.rewriting import formulas_with_steps
from regpress.models.pooled import missing_information
from regpress.models.results.fit import Fit
from regpress.models.results.terms import term_key
from regpress.notices.faults import blame, unknown
from regpress.spec.parts import Word, key


def event_times(fit: Fit) -> Vector:
    """Return the level of each term that i() made. The levels are numbers if all of them can be read as numbers."""
    levels = [term.pieces[0].level if term.indexed else None for term in fit.terms]
    values = [None if level is None else read_number(level, ".") for level in levels]
    return number(values) if values.count(None) == levels.count(None) else factor(levels)


def step_columns(fits: Sequence[Fit], inputs: Inputs) -> list[dict[str, str | None]]:
    """Return for each fit what it takes from each call of sw() in its model, as `step_1`, `step_2` and so on.

    The step is None where sw0() adds nothing.
    """
    steps_of = cache(formulas_with_steps)
    found: list[dict[str, str | None]] = []
    for fit in fits:
        model = inputs.model(fit.name)
        formulas = [] if model.results else steps_of(str(model.formula))
        # A fit's level has the number of its formula, after any of the model's `outcomes`.
        level = fit.level.removeprefix(f"{fit.outcome.strip('`')}, ") if model.outcomes else fit.level
        position = level.partition(", ")[0]
        steps = formulas[int(position) - 1][1] if len(formulas) > 1 and position.isdecimal() else ()
        found.append({f"step_{index}": step or None for index, step in enumerate(steps, start=1)})
    return found


def _columns(fit: Fit, truth: dict[tuple[str, ...], float], steps: dict[str, str | None]) -> Columns:
    columns = parameter_names(fit) | {"level": event_times(fit)}
    for name in INFERENCE:
        columns[name] = number([getattr(row, name) for row in fit.coefficients])
    if fmi := missing_information(fit):
        columns |= {"df": number([row.df for row in fit.coefficients]), "fmi": number(fmi)}
    true = np.array([truth.get(term_key(row.name), np.nan) for row in fit.coefficients])
    columns |= {"truth": number(true), "bias": number(fit.estimates - true)}
    return columns | {name: factor([step] * len(true)) for name, step in steps.items()}


class Estimates(OfModels):
    """Each model's coefficients, beside their true values where those are known."""

    pooling = "pooled_fit"
    truth: dict[Word, Expression] = key({}, "True values by term.")
    standardized: bool = key(False, "Add each least-squares coefficient in standard deviations, as `standardized`.")

    def rows(self, inputs: Inputs) -> Frame:
        fits = self.chosen.fits(inputs)
        terms = {term_key(row.name): row.name for _, fit in fits for row in fit.coefficients}
        truth = {}
        for term, expression in self.truth.items():
            if term_key(term) not in terms:
                raise unknown("term in these models named", term, terms.values())
            with blame(expression):
                truth[term_key(term)] = evaluate(expression.tree, Scope(params=inputs.params)).scalar("a true value")
        all_steps = step_columns([fit for _, fit in fits], inputs)
        parts = [(heading, _columns(fit, truth, steps)) for (heading, fit), steps in zip(fits, all_steps)]
        if self.standardized:
            for (_, columns), (_, fit) in zip(parts, fits):
                columns["standardized"] = standardized_column(fit, inputs)
        test_df = [None if fit.errors.draws else row.df or 0.0 for _, fit in fits for row in fit.coefficients]
        return by_model(parts, provenance_of(fits)).with_provenance(symbols=["t"], test_df=test_df)

    def as_fit(self, rows: Frame, source: Fit) -> Fit:
        estimator = ModelEstimates.model_construct(source=source)
        return derived_fit(estimator, source.parameters, source.coefficients, source.errors)

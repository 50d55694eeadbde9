"""`kind: estimates`: the models' coefficients, one to a row."""

import numpy as np

from regpress.analyses.base import OfModels, provenance_of
from regpress.analyses.columns import INFERENCE, Columns, by_model, parameter_names
from regpress.analyses.derived import ModelEstimates, derived_fit
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.data.reading.notation import read_number
from regpress.expressions.evaluate import evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Vector, factor, number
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


def _columns(fit: Fit, truth: dict[tuple[str, ...], float]) -> Columns:
    columns = parameter_names(fit) | {"level": event_times(fit)}
    for name in INFERENCE:
        columns[name] = number([getattr(row, name) for row in fit.coefficients])
    if fmi := missing_information(fit):
        columns |= {"df": number([row.df for row in fit.coefficients]), "fmi": number(fmi)}
    true = np.array([truth.get(term_key(row.name), np.nan) for row in fit.coefficients])
    return columns | {"truth": number(true), "bias": number(fit.estimates - true)}


class Estimates(OfModels):
    """Each model's coefficients, beside their true values where those are known."""

    pooling = "pooled_fit"
    truth: dict[Word, Expression] = key({}, "True values by term.")

    def rows(self, inputs: Inputs) -> Frame:
        fits = self.chosen.fits(inputs)
        terms = {term_key(row.name): row.name for _, fit in fits for row in fit.coefficients}
        truth = {}
        for term, expression in self.truth.items():
            if term_key(term) not in terms:
                raise unknown("term in these models named", term, terms.values())
            with blame(expression):
                truth[term_key(term)] = evaluate(expression.tree, Scope(params=inputs.params)).scalar("a true value")
        return by_model([(heading, _columns(fit, truth)) for heading, fit in fits], provenance_of(fits))

    def as_fit(self, rows: Frame, source: Fit) -> Fit:
        estimator = ModelEstimates.model_construct(source=source)
        return derived_fit(estimator, source.parameters, source.coefficients, source.errors)

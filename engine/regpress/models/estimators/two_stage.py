"""Two-stage least squares."""

from dataclasses import replace

import numpy as np

from regpress.expressions.syntax import Call, Name, Tree, call_to
from regpress.models.estimate import LinearEstimate
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.collinearity import tolerances
from regpress.models.estimators.least_squares import LeastSquares, linear_estimate, ordinary, transformed
from regpress.models.formula.parser import Formula, Terms
from regpress.models.links import IDENTITY
from regpress.models.model_keys import ModelKeys
from regpress.models.numerics.least_squares import solve
from regpress.models.results.equations import EquationNotation, ModelEquation, linear_equation
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.phrases import counted, listed
from regpress.text.catalogue import all_of, phrase
from regpress.text.inline import Text, joined


class TwoStage(Estimator):
    name = "two_stage"
    weights_are_counts = False
    takes_effects = True
    is_linear = True
    link = IDENTITY
    usual_statistics = ("r_squared", "adj_r_squared", "nobs")

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        super().check_model(model, formula)
        assert formula.endogenous is not None and formula.instruments is not None
        for side in map(Terms, (formula.endogenous, formula.instruments)):
            for misplaced in (*side.offsets, *side.special_terms):
                raise Fault(
                    "misplaced_special_term",
                    "{term} is neither instrumented nor an instrument; move it before the first `|`",
                    term=misplaced.text,
                    at=model.formula,
                )
        if "." in (*formula.endogenous.names(), *formula.instruments.names()):
            raise Fault(
                "dot_among_instruments",
                "`.` stands for nothing after the last `|`; name the instrumented variables and the instruments",
                at=model.formula,
            )
        endogenous = _sources_by_term(formula.endogenous)
        for control, sources in _sources_by_term(formula.regressors).items():
            for term, term_sources in endogenous.items():
                if term_sources and term_sources <= sources and control != term:
                    raise Fault(
                        "endogenous_control",
                        "{control} is made from the instrumented {term}, so it is endogenous too; move it after "
                        "the last `|`, and give it an instrument of its own",
                        control=control,
                        term=term,
                        at=model.formula,
                    )

    def fit(self, data: ModelData) -> LinearEstimate:
        columns = transformed(data)
        exogenous = [term for term in data.terms if term not in data.endogenous]
        # Instruments come last, so that one which repeats a control is the one found collinear.
        first_terms = exogenous + [term for term in data.instruments if term not in exogenous]
        projected = list(columns.x)
        first_stages = []
        for term, column in zip(data.endogenous, data.columns(data.endogenous)):
            stage = replace(
                data,
                estimator=LeastSquares.model_construct(),
                outcome=term.name,
                y=column,
                terms=first_terms,
                offsets=(),
                endogenous=[],
            )
            estimate = ordinary(stage)
            first_stages.append((stage, estimate))
            position = data.terms.index(term)
            projected[position] = columns.x[position] - estimate.pearson

        shares = tolerances(data.terms)
        floors = columns.floors
        if floors is None:
            floors = shares * np.array([np.linalg.norm(column) for column in columns.x])
        solution = solve(projected, columns.y, shares, floors)
        controls = int((first_stages[0][1].kept < len(exogenous)).sum())
        if len(solution.kept) < controls + len(data.endogenous):
            has_enough_instruments = len(first_terms) - len(exogenous) >= len(data.endogenous)
            raise (InsufficientDataError if has_enough_instruments else Fault)(
                "not_identified",
                "the model is not identified: {endogenous} must have at least {instruments} that the controls do not "
                "already explain; add one",
                endogenous=listed(term.name for term in data.endogenous),
                instruments=counted(len(data.endogenous), "instrument"),
            )
        return replace(linear_estimate(data, columns, solution, projected), first_stages=first_stages)

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        names = all_of(map(labels.term_named, fit.instruments), most=4)
        return {"estimator": phrase("models.two_stage"), "instruments": phrase("models.instruments", instruments=names)}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return joined(", ", self.facts(fit, labels).values())

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        return [linear_equation(tex.variable(fit.outcome), estimates=estimates)]


def _sources(node: Tree) -> set[str]:
    """Return the columns that an expression reads. Another period's value of a column is a source of its own."""
    if call_to(node, "lag", "lead"):
        return {node.text}
    if isinstance(node, Call):
        return {source for arg in node.args for source in _sources(arg)}
    return {node.name.casefold()} if isinstance(node, Name) else set()


def _sources_by_term(side: Tree) -> dict[str, set[str]]:
    terms = Terms(side)
    found = {}
    for product in terms.products:
        nodes = terms.ordered(product)
        found[":".join(node.text for node in nodes)] = {source for node in nodes for source in _sources(node)}
    return found

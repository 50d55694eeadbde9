"""What linear and generalised mixed models share."""

from typing import Any, ClassVar

import numpy as np

from regpress.expressions.syntax import Call, Tree
from regpress.expressions.vector import Floats
from regpress.models.estimate import Estimate, information_criteria
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.likelihood import Basis
from regpress.models.estimators.variance_components import Component, RandomEffects
from regpress.models.formula.design import INTERCEPT, Term, TermPiece
from regpress.models.formula.parser import Formula
from regpress.models.formula.random_terms import random_terms
from regpress.models.formula.structure import nothing_to_estimate
from regpress.models.model_keys import ModelKeys
from regpress.models.registry import Requirement
from regpress.models.results.equations import EquationNotation
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import Parameter, coefficients_of
from regpress.models.results.statistics import Statistic
from regpress.models.results.terms import Labels
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined

# The prefix of the statistic that counts a grouping's groups, as in `groups_school`.
GROUPS = "groups_"


class MixedModel(Estimator):
    """The base class of mixed models.

    Predictions are for a group whose random effects are zero, as with lme4's `re.form = NA`.
    """

    offers: ClassVar[tuple[Requirement, ...]] = ()
    takes_effects = False
    has_f_statistic = False
    weights_are_counts = False

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        random_terms(formula.special_terms())
        super().check_model(model, formula)

    def variables(self, special_terms: tuple[Call, ...]) -> list[Tree]:
        return [node for term in random_terms(special_terms) for node in (*term.effect_variables, *term.grouping)]

    def groupings(self, data: ModelData) -> list[tuple[Tree, ...]]:
        return [term.grouping for term in random_terms(data.special_terms)]

    def default_statistics(self, fit: Fit) -> tuple[str, ...]:
        groups = [name for name in fit.statistics if name.startswith(GROUPS)]
        return ("aic", "bic", "log_likelihood", "nobs", *groups)

    def statistic(self, name: str) -> Statistic:
        if name.startswith(GROUPS):
            return Statistic("mixed.groups", "count", column=name.removeprefix(GROUPS))
        return super().statistic(name)

    def parameter_label(self, fit: Fit, parameter: Parameter, labels: Labels) -> Text:
        if label := labels.get(parameter.name):
            return label
        record = fit.details["components"][parameter.name]
        if not record["group"]:
            return phrase("mixed.residual_variance")
        group = labels.get(record["group"]) or joined(":", map(labels.expression, record["group"].split(":")))
        effects = [labels.term(effect) for effect in _effects(record)]
        if len(effects) == 2:
            return phrase("mixed.covariance", group=group, first=effects[0], second=effects[1])
        return phrase("mixed.variance", group=group, effect=effects[0])


def _effects(record: dict[str, Any]) -> list[Term]:
    return [
        Term(effect["name"], tuple(TermPiece(*piece) for piece in effect["pieces"])) for effect in record["effects"]
    ]


def random_summands(fit: Fit, tex: EquationNotation) -> tuple[str, ...]:
    """Return the random effects in TeX, each numbered within its grouping from 0 for the intercept."""
    by_group: dict[str, list[Term]] = {}
    for record in fit.details["components"].values():
        if len(record["effects"]) == 1:
            by_group.setdefault(record["group"], []).extend(_effects(record))
    summands = []
    for group, effects in by_group.items():
        first = 0 if effects[0].name == INTERCEPT else 1
        for number, effect in enumerate(effects, start=first):
            variables = r" \times ".join(_piece(piece, tex) for piece in effect.pieces)
            symbol = f"u_{{{number},{tex.variable(group)}}}"
            summands.append(rf"{symbol}\, {variables}" if variables else symbol)
    return tuple(summands)


def _piece(piece: TermPiece, tex: EquationNotation) -> str:
    variable = tex.variable(piece.variable)
    if piece.level is not None:
        return f"{variable}_{{{tex.level(piece.variable, piece.level)}}}"
    return variable if piece.column is None else f"{variable}_{{{piece.column + 1}}}"


def check_terms(data: ModelData) -> None:
    if not data.terms:
        raise nothing_to_estimate()


def unfinished(data: ModelData, effects: RandomEffects) -> Fault:
    return InsufficientDataError(
        "no_convergence",
        "the variances of the effects by {groups} did not converge; use fewer random slopes, drop their "
        "correlations with ||, or look for extreme values of {outcome}",
        groups=listed(effects.group_counts),
        outcome=data.outcome,
    )


def mixed_estimate(
    data: ModelData,
    basis: Basis,
    effects: RandomEffects,
    *,
    coefficients: Floats,
    root: Floats,
    components: list[Component],
    fitted: Floats,
    log_likelihood: float,
    warnings: tuple[Notice, ...],
) -> Estimate:
    """Return a mixed model's estimate.

    `coefficients` and the `root` of their covariance are those of the basis. Variances get no standard errors.
    """
    variances = tuple(Parameter(Term(component.name), role="variance") for component in components)
    statistics = information_criteria(log_likelihood, len(coefficients) + len(components), len(data.y))
    statistics |= {GROUPS + group: count for group, count in effects.group_counts.items()}
    return Estimate(
        parameters=coefficients_of(data.terms) + variances,
        kept=np.concatenate([basis.kept, len(data.terms) + np.arange(len(components))]),
        coefficients=np.concatenate([basis.to_terms @ coefficients, [component.value for component in components]]),
        root=np.vstack([basis.to_terms @ root, np.full((len(components), root.shape[1]), np.nan)]),
        nuisance=len(components),
        fitted=fitted,
        statistics=statistics,
        details={"components": {component.name: component.record() for component in components}},
        warnings=warnings,
    )

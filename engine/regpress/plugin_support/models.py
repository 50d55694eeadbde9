"""A plug-in's kind of model: a function that fits a pandas data frame with another library."""

from __future__ import annotations

import inspect
import math
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args, get_origin

import numpy as np
from pydantic_core import to_jsonable_python

from regpress.expressions.vector import Vector
from regpress.models.covariances.covariance import Covariance, Test
from regpress.models.estimate import Estimate
from regpress.models.estimators.base import Estimator
from regpress.models.fitting import FinishedEstimate
from regpress.models.formula import parser
from regpress.models.formula.design import INTERCEPT
from regpress.models.model_keys import ModelKeys
from regpress.models.results.fit import Fit
from regpress.models.results.plugin_results import PluginResults
from regpress.models.rows.outcome import Outcome
from regpress.models.rows.selection import Candidates, Selection
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.plugin_support.definition import Definition
from regpress.plugin_support.errors import reporting_warnings
from regpress.plugin_support.frames import for_plugin
from regpress.plugin_support.keys import FunctionKeys, keyed_class, parameters_of
from regpress.plugin_support.results import fit_from

if TYPE_CHECKING:
    import pandas

# The parameters through which a function takes keys that every model has.
_SHARED_PARAMETERS = ("weights", "se", "cluster", "confidence")
_NAMED_ERRORS = ("iid", "HC0", "HC1", "HC2", "HC3")


class Formula(str):
    """The text of the formula that a plug-in's model is to fit, in R's notation and with one outcome.

    Attributes
    ----------
    outcome : str
        The left-hand side, such as `log(wage)`.
    """

    outcome: str
    _data: ModelData

    def __reduce__(self) -> tuple[Any, ...]:
        """Copy and pickle only the text, since a library may keep the formula in its results."""
        return str, (str(self),)

    def matrices(self, *, intercept: bool = True) -> tuple[pandas.Series, pandas.DataFrame]:
        """Return the outcome and the design matrix, with the rows of the data frame and regpress's names for terms.

        Parameters
        ----------
        intercept : bool, default True
            Whether to keep the column `(Intercept)`, if the formula has one.

        Returns
        -------
        pandas.Series, pandas.DataFrame
            The outcome, which is a categorical if it is a factor, and a column for each term.
        """
        import pandas

        data = self._data
        if data.offsets or data.instruments or parser.parse_formula(data.formula).effect_terms():
            raise Fault(
                "beyond_matrices",
                "it takes no offsets, instruments or effects after `|`; remove them from {formula:quoted}",
                formula=data.formula,
            )
        terms = [term for term in data.terms if intercept or term.name != INTERCEPT]
        columns = {term.name: np.array(column) for term, column in zip(terms, data.columns(terms))}
        y = np.array(data.y)
        if data.outcome_levels:
            y = pandas.Categorical.from_codes(y.astype(int), data.outcome_levels)
        return pandas.Series(y, name=data.outcome), pandas.DataFrame(columns, index=range(len(y)))


class FunctionModel(FunctionKeys, Estimator):
    """An estimator that calls a plug-in's function, and reports the numbers that this returns."""

    reads_any_column = True
    absorbs_effects = False
    # Those of `_SHARED_PARAMETERS` that the function has, and the values of `se` that it takes.
    shared_parameters: ClassVar[frozenset[str]]
    error_kinds: ClassVar[tuple[str, ...]]

    @property
    def written(self) -> str:
        return f"`kind: {self.name}`"

    def supports(self, covariance: str) -> bool:
        return covariance in self.error_kinds

    def _refusal(self, what: str, key: str, at: object) -> Fault:
        return Fault(
            "unsupported_by_estimator",
            "{plugin} does not take {what}; remove `{key}`, or leave it empty if it comes from `defaults` or `extends`",
            plugin=self.definition,
            what=what,
            key=key,
            at=at,
        )

    def check_model(self, model: ModelKeys, formula: parser.Formula) -> None:
        if model.weights and "weights" not in self.shared_parameters:
            raise self._refusal("weights", "weights", model.weights)
        # The function is told the kind of errors or the clusters, and no further setting.
        if model.given("se") and (not self.supports(model.se.kind) or len(model.se.model_fields_set) > 1):
            raise self._refusal("these standard errors", "se", model.se)

    def choose_rows(self, selection: Selection, candidates: Candidates) -> None:
        """Keep every complete row."""

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        if not value.is_categorical:
            return super().read_outcome(name, value)
        levels = value.used_levels()
        return Outcome(value.relevelled(levels).values, tuple(levels))

    def fit_key(self, data: ModelData) -> object:
        model = data.model
        return repr([self.arguments(), model.given("se"), model.se.kind, list(data.clusters), model.confidence])

    def _shared_arguments(self, data: ModelData) -> dict[str, Any]:
        """Return those of the keys that every model has which the spec gives and the function takes."""
        model = data.model
        arguments: dict[str, Any] = {"confidence": model.confidence}
        if data.weights is not None:
            arguments["weights"] = np.array(data.weights)
        if data.clusters:
            codes = np.column_stack([groups.codes for groups in data.clusters.values()])
            arguments["cluster"] = codes[:, 0] if len(data.clusters) == 1 else codes
        elif model.given("se"):
            arguments["se"] = model.se.kind
        return {name: value for name, value in arguments.items() if name in self.shared_parameters}

    def _called(self, data: ModelData, warnings: list[Notice]) -> Fit:
        formula = Formula(data.formula)
        formula.outcome = data.outcome
        formula._data = data
        rows = for_plugin(data.workspace.frame.take(data.rows))
        arguments = deepcopy(self.arguments()) | self._shared_arguments(data)
        with self.definition.running(), reporting_warnings(str(self.definition), warnings.append):
            result = self.definition.implementation(rows, formula, **arguments)
        asked = data.model.confidence
        is_told = "confidence" in self.shared_parameters
        fit = fit_from(self.name, result, self.definition, data.terms, confidence=asked, knows_confidence=is_told)
        if fit.confidence != asked:
            raise self._refusal(f"`confidence`, as its intervals are at {fit.confidence:.0%}", "confidence", None)
        return fit

    def _errors_named(self, fit: Fit, data: ModelData) -> Fit:
        """Return the fit with the kind of errors and the clusters that the function was asked for."""
        if fit.errors.kind == "none" or not data.model.given("se"):
            return fit
        clusters = {name: groups.count for name, groups in data.clusters.items()}
        errors = fit.errors
        if errors.kind in ("", "supplied") or (errors.kind == "cluster" and clusters):
            errors = replace(errors, kind=data.model.se.kind, clusters=clusters, wording=None)
        counts = {"clusters": min(errors.clusters.values())} if errors.clusters else {}
        return replace(fit, errors=errors, statistics=counts | fit.statistics)

    def fit(self, data: ModelData) -> Estimate:
        warnings: list[Notice] = []
        fit = self._errors_named(self._called(data, warnings), data)
        keys = to_jsonable_python(self.arguments())
        estimator = PluginResults.model_construct(kind=self.name, keys_given=keys)
        fit = replace(fit, estimator=estimator, details=fit.details | self.definition.title_details)
        kept = np.flatnonzero(np.isfinite(fit.estimates))
        errors = np.array([row.std_error for row in fit.coefficients], dtype=float)[kept]
        return FinishedEstimate(
            parameters=fit.parameters,
            kept=kept,
            coefficients=fit.estimates[kept],
            root=np.diag(errors),
            warnings=tuple(warnings),
            fit=fit,
        )

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        """Return the errors and tests that the function reported, as a Monte Carlo study reads them."""
        assert isinstance(estimate, FinishedEstimate)
        rows = [estimate.fit.coefficients[index] for index in estimate.kept]
        tests = [Test(*np.array([row.p_value, row.conf_low, row.conf_high], dtype=float)) for row in rows]
        return Covariance(
            estimate.root,
            estimate.fit.errors.df or math.inf,
            term_df=np.array([row.df or math.inf for row in rows]),
            has_covariances=False,
            tests=lambda positions: {position: tests[position] for position in positions},
        )


def _error_kinds(shared: dict[str, inspect.Parameter]) -> tuple[str, ...]:
    kinds: tuple[str, ...] = ()
    if "se" in shared:
        annotation = shared["se"].annotation
        kinds = get_args(annotation) if get_origin(annotation) is Literal else _NAMED_ERRORS
    return tuple(kind for kind in kinds if kind in _NAMED_ERRORS) + ("cluster",) * ("cluster" in shared)


def model_class(definition: Definition) -> type[Estimator]:
    parameters = parameters_of(definition)
    if sum(parameter.kind <= parameter.POSITIONAL_OR_KEYWORD for parameter in parameters) < 2:
        raise definition.invalid(
            "does not take a data frame and a formula", "start its parameters with `data, formula`"
        )
    shared = {parameter.name: parameter for parameter in parameters[2:] if parameter.name in _SHARED_PARAMETERS}
    for parameter in shared.values():
        if parameter.default is parameter.empty and parameter.name != "confidence":
            raise definition.invalid(f"has no default for `{parameter.name}`", "add one, for models without that key")
    others = [parameter for parameter in parameters[2:] if parameter.name not in shared]
    made = keyed_class(FunctionModel, definition, others, ModelKeys.keys(), {})
    made.name = definition.name
    made.shared_parameters = frozenset(shared)
    made.error_kinds = _error_kinds(shared)
    return made

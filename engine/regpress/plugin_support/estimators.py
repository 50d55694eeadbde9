"""The whole interface of an estimator, as plug-ins see it."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from regpress.expressions.syntax import Call, Tree
from regpress.models import links
from regpress.models.estimate import Estimate
from regpress.models.estimators import base
from regpress.models.formula.design import Term
from regpress.models.formula.parser import parse_formula, variables_in
from regpress.models.model_keys import FormulaText, ModelKeys
from regpress.models.results.fit import Fit
from regpress.models.results.inference import covariance_root
from regpress.models.results.parameter import Parameter
from regpress.models.results.plugin_results import plugin_estimator
from regpress.models.results.statistics import Statistic
from regpress.models.results.supplied import Supplied
from regpress.models.results.terms import Labels
from regpress.models.sample.preparation import ModelData, Variant, prepare
from regpress.models.standard_errors import StandardErrors
from regpress.models.traits import EstimatorTraits
from regpress.notices.faults import blame
from regpress.notices.notice import Notice, ignore
from regpress.notices.phrases import listed
from regpress.plugin_support.definition import Definition, described
from regpress.plugin_support.errors import reporting_warnings
from regpress.plugin_support.results import checked_statistics
from regpress.text.inline import Text

_LINKS = {"identity": links.IDENTITY, "log": links.LOG, "logit": links.LOGIT, "probit": links.PROBIT}


class Equation(FormulaText):
    """The type of a key that holds another formula, such as `~ z` or `works ~ z`. A row must have its variables."""

    def data(self, model: ModelData, *, with_dropped_rows: bool = False) -> ModelData:
        """Return this formula's outcome and terms. Without an outcome of its own, it has the model's.

        Parameters
        ----------
        model : ModelData
            What `Estimator.fit` was given.
        with_dropped_rows : bool, default False
            Whether to keep the rows that lack only the model's other variables, as a selection equation needs.
            Otherwise the rows are the model's.

        Returns
        -------
        ModelData
            Its `rows` say which of the dataset's rows it has.
        """
        formula = self if parse_formula(self).outcome else f"{model.outcome} {self}"
        rows = np.zeros(model.workspace.frame.rows, dtype=bool)
        rows[model.subset if with_dropped_rows else model.rows] = True
        keys = model.model.model_copy(update={"where": None, "se": StandardErrors.model_construct()})
        with blame(self):
            variant = Variant("", str(formula), rows, EstimatorTraits.model_construct())
            return _read_only(prepare(keys, variant, model.workspace, ignore))


class Estimator(base.Estimator):
    """A way to fit a model, which then has regpress's standard errors, analyses and tables.

    Decorate a subclass with `@plugin.model("name")`, and give it a method `fit(self, data)` that takes a `ModelData`
    and returns `plugin.estimate(...)`. Its annotated attributes are its keys in a spec.

    Attributes
    ----------
    link : {"identity", "log", "logit", "probit"}, optional
        How the outcome's mean depends on the terms. With it the model makes predictions.
    takes_weights, takes_offsets : bool, default False
        Whether `fit` uses `data.weights` and `data.offset`. A model that has them is otherwise refused.
    offers : tuple of str, default ("scores",)
        Make it empty if `fit` gives no scores. Robust and clustered errors are then refused.
    """

    takes_weights = False
    takes_offsets = False
    # A key that is plain text may name a column.
    reads_any_column = True
    definition: ClassVar[Definition]
    # The `Source` that the class was loaded from.
    plugin_source: ClassVar[Any] = None

    @classmethod
    def __pydantic_init_subclass__(cls, **settings: Any) -> None:
        """Look up a link that is given by name, and report the exceptions of the subclass's methods as a plug-in's."""
        super().__pydantic_init_subclass__(**settings)
        cls.definition = Definition("model", getattr(cls, "name", cls.__name__), cls)
        if isinstance(cls.link, str):
            if cls.link not in _LINKS:
                raise cls.definition.invalid(f"has the link {cls.link}", f"choose from {listed(_LINKS, last='or')}")
            cls.link = _LINKS[cls.link]
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and not name.startswith("_") and hasattr(Estimator, name):
                setattr(cls, name, _checked_fit(member) if name == "fit" else _reporting(member))

    @property
    def written(self) -> str:
        return f"`kind: {self.name}`"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the class with its plug-in, which another process cannot import. A notebook's gets a stand-in."""
        if self.plugin_source is None or self.plugin_source.is_local:
            return plugin_estimator, (self.name, vars(self))
        return _unpickled, (self.plugin_source, self.name), self.__getstate__()

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return Text.literal(self.definition.title) if self.definition.title else super().describe(fit, labels)

    def variables(self, special_terms: tuple[Call, ...]) -> list[Tree]:
        equations = [node for equation in self.find(Equation) for node in variables_in(parse_formula(equation))]
        return super().variables(special_terms) + equations

    def fit_key(self, data: ModelData) -> object:
        # A key may be a list, which cannot be hashed.
        return repr(vars(self))

    def statistic(self, name: str) -> Statistic:
        return self.own_statistics.get(name) or Supplied.model_construct().statistic(name)


def _unpickled(source: Any, name: str) -> Estimator:
    (definition,) = (each for each in source.definitions() if (each.role, each.name) == ("model", name))
    kind = estimator_class(definition)
    kind.plugin_source = source
    return kind.__new__(kind)


def estimate(
    terms: Sequence[Term | Parameter | str],
    values: ArrayLike,
    bread: ArrayLike,
    *,
    dispersion: float,
    df: float,
    scores: ArrayLike | None = None,
    statistics: Mapping[str, float | None] | None = None,
    details: Mapping[str, Any] | None = None,
) -> Estimate:
    """Return what `Estimator.fit` gives, from the solution of the estimating equations.

    Parameters
    ----------
    terms : sequence of Term, Parameter or str
        What was estimated: `data.terms`, or a `Parameter` for a term of one of several equations.
    values : array_like
        The estimate of each. It is NaN for one that was dropped, which `bread` and `scores` then leave out.
    bread : array_like
        The inverse of the information matrix, or of X'X. It must be symmetric.
    dispersion : float
        The classical covariance is this times `bread`: the residual variance for least squares, and 1 for maximum
        likelihood.
    df : float
        The degrees of freedom of t tests under independent errors, or `math.inf` for z tests.
    scores : array_like, optional
        Each row's contribution to the estimating equations, with a column for each estimate.
    statistics : Mapping of str to float, optional
        Numbers for a table's footer, such as `log_likelihood`.
    details : Mapping, optional
        Plain JSON values that the fit keeps in its `details`, for analyses to read.

    Returns
    -------
    Estimate
    """
    if not (0 <= dispersion < np.inf and df > 0):
        raise ValueError(f"`dispersion` is {dispersion} and `df` is {df}; give positive numbers")
    named = [Term(term) if isinstance(term, str) else term for term in terms]
    parameters = tuple(term if isinstance(term, Parameter) else Parameter(term) for term in named)
    values = np.array(values, dtype=float)
    if values.shape != (len(parameters),):
        raise ValueError(f"there are {len(parameters)} terms, and the values have the shape {values.shape}")
    kept = np.flatnonzero(~np.isnan(values))
    bread = np.array(bread, dtype=float)
    if bread.shape != (len(kept), len(kept)):
        raise ValueError(f"there are {len(kept)} estimates, and the bread has the shape {bread.shape}")
    # Scaled, the tests do not depend on the units of the terms.
    scale = np.sqrt(np.abs(np.diag(bread))) + (np.diag(bread) == 0)
    scaled = bread / np.outer(scale, scale)
    if not np.allclose(scaled, scaled.T, atol=1e-6) or np.linalg.eigvalsh(scaled).min(initial=0) < -1e-8:
        raise ValueError("the bread must be finite, symmetric and positive definite, as minus an inverse Hessian is")
    root = covariance_root(bread)
    if scores is not None and np.shape(scores)[1:] != (len(kept),):
        raise ValueError(f"there are {len(kept)} estimates, and the scores have the shape {np.shape(scores)}")
    rotated = None if scores is None else np.asarray(scores, dtype=float) @ root
    return Estimate(
        parameters=parameters,
        kept=kept,
        coefficients=values[kept],
        root=root,
        scores=None if rotated is None else rotated.__getitem__,
        dispersion=dispersion,
        df=df,
        statistics=dict(statistics or {}),
        details=dict(details or {}),
    )


def _read_only(data: ModelData) -> ModelData:
    """Mark the arrays that other models share as read-only, and return the data. regpress never writes to them."""
    columns = [*data.values.values(), *data.workspace.frame.columns.values()]
    groupings = [*data.effects.values(), *data.clusters.values()]
    for array in (data.y, data.weights, *(column.values for column in columns), *(each.codes for each in groupings)):
        if array is not None:
            array.flags.writeable = False
    return data


def _reporting(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def run(self: Estimator, *args: Any, **keywords: Any) -> Any:
        with self.definition.running():
            return method(self, *args, **keywords)

    return run


def _check_estimate(result: object, data: ModelData, estimator: Estimator) -> Estimate:
    definition = estimator.definition
    if not isinstance(result, Estimate):
        raise definition.wrong_result(described(result), "return plugin.estimate(...) from `fit`")
    names = [parameter.name for parameter in result.parameters]
    if len(set(names)) < len(names) or not np.isfinite(result.coefficients).all():
        raise definition.wrong_result("a term twice, or an infinite estimate", "give one finite value for each term")
    if "scores" in estimator.offers and result.scores is None:
        raise definition.wrong_result("no scores", "give them, or set `offers = ()` in the class")
    with definition.running():
        rows = len(data.y) if result.scores is None else len(result.scores(slice(None)))
    if rows != len(data.y):
        raise definition.wrong_result(f"scores of {rows:,} rows for {len(data.y):,}", "give them for each row")
    try:
        json.dumps([vars(estimator), result.details])
    except (TypeError, ValueError) as error:
        cure = "use numbers, text, lists and dicts"
        raise definition.wrong_result(f"`details` or keys that cannot be saved ({error})", cure) from None
    return replace(result, statistics=checked_statistics(result.statistics, definition))


def _checked_fit(fit: Callable[..., Any]) -> Callable[..., Estimate]:
    @wraps(fit)
    def run(self: Estimator, data: ModelData) -> Estimate:
        warnings: list[Notice] = []
        with self.definition.running(), reporting_warnings(str(self.definition), warnings.append):
            result = fit(self, _read_only(data))
        checked = _check_estimate(result, data, self)
        # The mark lets the saved model open where the plug-in is missing.
        details = checked.details | {"is_of_plugin": True} | self.definition.title_details
        return replace(checked, details=details, warnings=(*checked.warnings, *warnings))

    return run


def estimator_class(definition: Definition) -> type[Estimator]:
    """Return a decorated class, checked and under the name that the decorator gave."""
    kind = definition.implementation
    if not issubclass(kind, Estimator) or kind.fit is Estimator.fit:
        raise definition.invalid("is no estimator", "derive it from plugin.Estimator, and give it a method `fit`")
    if taken := [name for name in kind.keys() if name in ModelKeys.keys()]:  # noqa: SIM118
        raise definition.invalid(f"has the key `{taken[0]}`, which regpress itself reads", "rename it")
    kind.name = definition.name
    kind.definition = definition
    return kind

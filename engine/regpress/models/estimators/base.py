"""What every estimator is: its keys in a spec, its checks, its fit, and how its results are shown."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

from regpress.expressions.parser import Expression
from regpress.expressions.syntax import Call, Tree
from regpress.expressions.vector import Floats, Vector
from regpress.models.estimators.links import LinkFunction
from regpress.models.estimators.response import InverseLink, Response
from regpress.models.registry import COVARIANCES, Requirement, as_written
from regpress.models.results.statistics import STATISTICS, Statistic
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.phrases import listed, quoted
from regpress.spec.parts import Part
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

if TYPE_CHECKING:
    from regpress.models.covariances.covariance import Covariance
    from regpress.models.estimators.estimate import Estimate
    from regpress.models.formula.parser import Formula
    from regpress.models.results.fit import Fit
    from regpress.models.results.inference import ContrastDf
    from regpress.models.results.parameter import Parameter
    from regpress.models.results.terms import Labels
    from regpress.models.sample.preparation import ModelData
    from regpress.models.sample.selection import Candidates, Selection
    from regpress.models.schema import Model


class Outcome(NamedTuple):
    """A formula's left side in the sample, as an estimator reads it."""

    values: Floats
    # For a categorical outcome: the levels that `values` index.
    levels: tuple[str, ...] = ()
    # For shares: how many trials each is of. They multiply the weights.
    trials: Floats | None = None


class ModelEquation(NamedTuple):
    """One line of a model in TeX, all but the sum of its coefficients: `left = before + sum + after`."""

    left: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    # The sum is subtracted from what comes before it.
    is_negated: bool = False
    # Which equation's coefficients give the estimates, and what tells their symbols from the other equations'.
    name: str = ""
    subscript: str = ""


class Typesetter(Protocol):
    """Sets a formula's variables and their levels in TeX, under their labels."""

    def variable(self, source: str) -> str: ...

    def level(self, variable: str, level: str) -> str: ...


class Estimator(Part):
    """One way to fit a model. A subclass is listed in `registry.ESTIMATORS`, and needs only `name` and `fit`.

    Its pydantic fields are its own keys in a model's spec. A `Fit` keeps its estimator, so the methods that take
    a fit also serve one that was saved; there, each key's value is as JSON holds it.
    """

    name: ClassVar[str]
    # Catalogue keys: what a table's note calls the estimator (by default its name), and its exponentiated coefficients.
    title: ClassVar[str] = ""
    ratios: ClassVar[str] = "models.exponentiated"

    offers: ClassVar[tuple[Requirement, ...]] = ("scores",)
    takes_weights: ClassVar[bool] = True
    # A weight of 2 counts as two rows in the classical errors, so a spec with weights must choose its errors.
    weights_are_counts: ClassVar[bool] = True
    takes_offsets: ClassVar[bool] = True
    takes_effects: ClassVar[bool] = False
    # False where the estimator removes the groups after `|` in its own way, so that they are no parameters.
    absorbs_effects: ClassVar[bool] = True
    # False where thresholds or a baseline take the intercept's place.
    has_intercept: ClassVar[bool] = True
    # Whether a joint test of all slopes means something.
    has_f_statistic: ClassVar[bool] = True
    # The estimator that this one becomes where its extra variances are zero, and which `anova` can test it against.
    special_case: ClassVar[str] = ""
    # Ordinary or weighted least squares; and that or its two-stage form.
    is_least_squares: ClassVar[bool] = False
    is_linear: ClassVar[bool] = False
    # Where the outcome's mean is a function of one linear predictor: that function, and what the mean is.
    link: ClassVar[LinkFunction | None] = None
    quantity: ClassVar[str] = "mean"

    usual_statistics: ClassVar[tuple[str, ...]] = ("aic", "bic", "log_likelihood", "nobs")
    own_statistics: ClassVar[Mapping[str, Statistic]] = {}

    @property
    def written(self) -> str:
        """What chose this estimator, for messages."""
        return as_written(self.name)

    # The spec.

    def supports(self, covariance: str) -> bool:
        needs = COVARIANCES[covariance].needs
        return needs is None or needs in self.offers

    def check_model(self, model: "Model", formula: "Formula") -> None:
        """Refuse, by name, what this estimator cannot do. No data have been read yet."""
        for what, is_taken, is_asked, place in (
            ("weights", self.takes_weights, model.weights, model.weights),
            ("offsets", self.takes_offsets, formula.offsets(), model.formula),
            ("absorbed fixed effects", self.takes_effects, formula.effect_terms(), model.formula),
        ):
            if is_asked and not is_taken:
                raise Fault(
                    "unsupported_by_estimator",
                    "{what} are not supported with {estimator}; {cure}",
                    what=what,
                    estimator=self.written,
                    cure="add factor(...) terms instead" if "effects" in what else "remove them",
                    at=place,
                )
        if not self.supports(model.se.kind):
            choices = [own.spelling for kind, own in COVARIANCES.items() if self.supports(kind)]
            resampling = "remove `se`, and add an analysis of `kind: bootstrap`, which takes `cluster`"
            raise Fault(
                "covariance_unsupported",
                "{kind} errors are not supported with {estimator}; {cure}",
                kind=model.se.kind,
                estimator=self.written,
                cure=resampling if choices == ["iid"] else f"for `se`, use {listed(choices, 12, 'or')}",
                at=model.se,
            )
        if model.weights and self.weights_are_counts and not model.given("se"):
            raise Fault(
                "unclear_weights",
                "with {estimator}, the errors depend on what the weights mean; add `se: iid` if they count trials, "
                "cases or exposure, or `se: robust` if they are sampling weights",
                estimator=self.written,
                at=model.weights,
            )

    def several(self) -> "Mapping[str, Estimator]":
        """Where the keys ask for several fits: the estimator of each, by the name of its level."""
        return {}

    # The sample.

    def variables(self, special_terms: tuple[Call, ...]) -> list[Tree]:
        """The expressions that a row must have, beyond the formula's ordinary ones. `ModelData.column` reads them."""
        return [expression.tree for expression in self.find(Expression)]

    def choose_rows(self, selection: "Selection", candidates: "Candidates") -> None:
        """Drop, with a reason, the complete rows that say nothing about the coefficients."""
        selection.drop_uninformative(candidates.effects)

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        """The outcome's values in the sample, or a fault if they are not what this estimator models."""
        return Outcome(numeric_outcome(name, value))

    def groupings(self, data: "ModelData") -> list[tuple[Tree, ...]]:
        """Return the variables of each grouping whose rows the estimator takes together, which no resample may part."""
        return []

    # The numbers.

    def fit(self, data: "ModelData") -> "Estimate":
        """The estimate. Models that differ only in `se` share it, unless `fit_key` tells them apart."""
        raise NotImplementedError

    def fit_key(self, data: "ModelData") -> object:
        """What the estimate depends on, other than the formula, the rows and the weights."""
        return tuple(self.__dict__.values())

    def covariance(self, data: "ModelData", estimate: "Estimate") -> "Covariance":
        return data.model.se.covariance.load()(data, estimate)

    def contrast_df(self, fit: "Fit") -> "ContrastDf | None":
        """Return the degrees of freedom of combinations of the coefficients, if the fit's `details` hold them."""
        return None

    def response(self, fit: "Fit") -> Response:
        """How linear predictors become predictions."""
        if self.link is None:
            raise Fault(
                "no_predictions",
                "{name} is fitted with {estimator}, which makes no predictions; show its estimates instead",
                name=fit.name,
                estimator=self.written,
            )
        return InverseLink(self.link, self.quantity)

    # What readers see.

    def describe(self, fit: "Fit", labels: "Labels") -> Text:
        """The estimator as a table's note names it, in lower case and without a full stop."""
        return phrase(self.title) if self.title else Text.literal(self.name.replace("_", " "))

    def heading(self, fit: "Fit") -> Text:
        """What sets this fit apart from the others that `several` made."""
        return Text()

    def parameter_label(self, fit: "Fit", parameter: "Parameter", labels: "Labels") -> Text:
        """What a table calls a parameter that is not a coefficient."""
        return labels.parameter(parameter, fit.outcome)

    def lists_effects(self, fit: "Fit") -> bool:
        """Return whether the fit's `effects` are all that it has, so that a table may say No of any other."""
        return True

    def displayed(self, fit: "Fit") -> "Fit":
        """The fit as a table or a coefficient plot shows it."""
        return fit

    def default_statistics(self, fit: "Fit") -> tuple[str, ...]:
        return self.usual_statistics

    def statistic(self, name: str) -> Statistic:
        """How one of a fit's statistics is labelled and printed."""
        return self.own_statistics.get(name) or STATISTICS[name]

    def equations(self, fit: "Fit", tex: Typesetter, *, estimates: bool) -> list[ModelEquation]:
        """The model's lines, for its symbols or for its `estimates`."""
        if self.link is None:
            raise Fault(
                "no_equation",
                "{name} is fitted with {estimator}, which has no one equation; write the one you want in $$ ... $$",
                name=fit.name,
                estimator=self.written,
            )
        return [ModelEquation(rf"{self.link.tex} E[{tex.variable(fit.outcome)}]")]


def one_column(name: str, value: Vector) -> Vector:
    if name.startswith("Surv("):
        raise Fault("outcome_is_survival", "{name} is the outcome of a survival model; add `family: cox`", name=name)
    if value.is_matrix:
        raise Fault(
            "outcome_columns",
            "the outcome {name} has several columns; list them under `outcomes`, or for cbind(yes, no) add "
            "`family: logit`",
            name=name,
        )
    return value


def numeric_outcome(name: str, value: Vector) -> Floats:
    if one_column(name, value).is_categorical and not value.value_labels:
        raise Fault(
            "outcome_is_text",
            "the outcome {name} is text, not a number; use I({name} == {example}), or a `family` for categories",
            name=name,
            example=quoted(value.used_levels()[-1]),
        )
    return value.numbers()


def constant_outcome(name: str, value: object) -> Fault:
    return InsufficientDataError(
        "outcome_constant", "the outcome {name} is {value} in every row used; widen the sample", name=name, value=value
    )


def linear_equation(outcome: str, *, estimates: bool) -> ModelEquation:
    if estimates:
        return ModelEquation(rf"\widehat{{{outcome}}}")
    return ModelEquation(outcome, after=(r"\varepsilon",))

"""The first part of the estimator interface: what an estimator accepts, and how it reads a sample."""

from collections.abc import Mapping
from typing import ClassVar, Self

from regpress.expressions.parser import Expression
from regpress.expressions.syntax import Call, Tree
from regpress.expressions.vector import Vector
from regpress.models.formula.parser import Formula
from regpress.models.links import LinkFunction
from regpress.models.model_keys import ModelKeys
from regpress.models.registry import COVARIANCES, Requirement, as_written
from regpress.models.rows.outcome import Outcome, numeric_outcome
from regpress.models.rows.selection import Candidates, Selection
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.spec.parts import Part


class EstimatorTraits(Part):
    """An estimator as a spec and a sample see it. Its pydantic fields are the estimator's own keys in a model."""

    name: ClassVar[str]
    # False for the rows of a dataset or an analysis that stand where a model does.
    is_model: ClassVar[bool] = True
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
    # Whether it may read columns that neither the formula nor an expression among its keys names.
    reads_any_column: ClassVar[bool] = False
    # Ordinary or weighted least squares; and that or its two-stage form.
    is_least_squares: ClassVar[bool] = False
    is_linear: ClassVar[bool] = False
    # Where the outcome's mean is a function of one linear predictor: that function, and what the mean is.
    link: ClassVar[LinkFunction | None] = None
    quantity: ClassVar[str] = "mean"

    @property
    def written(self) -> str:
        """The part of a spec that chooses this estimator, for messages."""
        return as_written(self.name)

    def supports(self, covariance: str) -> bool:
        needs = COVARIANCES[covariance].needs
        return needs is None or needs in self.offers

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        """Raise a fault if the model asks for something that this estimator cannot do. No data have been read yet."""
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
            choices = [covariance.spelling for kind, covariance in COVARIANCES.items() if self.supports(kind)]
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

    def several(self) -> Mapping[str, Self]:
        """Return the estimator of each fit by the name of its level, if the keys ask for several fits."""
        return {}

    def variables(self, special_terms: tuple[Call, ...]) -> list[Tree]:
        """Return the expressions that a row must have, beyond the formula's ordinary ones.

        `ModelData.column` reads them.
        """
        return [expression.tree for expression in self.find(Expression)]

    def choose_rows(self, selection: Selection, candidates: Candidates) -> None:
        """Drop, with a reason, the complete rows that say nothing about the coefficients."""
        selection.drop_uninformative(candidates.effects)

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        """Return the outcome's values in the sample. Raise a fault if this estimator cannot model them."""
        return Outcome(numeric_outcome(name, value))

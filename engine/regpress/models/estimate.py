"""The result of an estimator, which every covariance takes: estimates, a root of the bread, and the rows' scores."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints
from regpress.models.numerics.absorption import Absorber
from regpress.models.numerics.least_squares import blocks, row_blocks
from regpress.models.numerics.threads import map_in_threads
from regpress.models.results.inference import ContrastDf
from regpress.models.results.parameter import Parameter
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimate:
    """The solution of a model's estimating equations.

    The bread is `root @ root.T`, and the classical covariance is that times `dispersion`. Scores are kept multiplied
    by `root`: in those coordinates the bread is the identity, which spares the meat the design's ill-conditioning.
    """

    # Every parameter that the fit reports, and the positions of those that have an estimate.
    parameters: tuple[Parameter, ...]
    kept: Ints
    # One value, and one row of `root`, for each kept parameter.
    coefficients: Floats
    root: Floats
    # For a slice of the sample, each row's score times `root`. None where the estimator offers no scores.
    scores: Callable[[slice], Floats] | None = None
    dispersion: float = 1.0
    # Degrees of freedom of the reference t under independent errors; infinite for the normal.
    df: float = math.inf
    # In place of `df` under classical errors, where each kept parameter has its own.
    term_df: Floats | None = None
    # The same for combinations of the parameters.
    contrast_df: ContrastDf | None = None
    # How many estimated parameters `root` has no column for. They count in K.
    nuisance: int = 0
    # Each row's fitted value, where that holds more than the coefficients predict, such as its group's effect.
    fitted: Floats | None = None
    # How many levels each group effect has that the estimator removed in its own way.
    effects: dict[str, int] = field(default_factory=dict)
    # These add to, and override, the statistics that every fit gets.
    statistics: dict[str, float | None] = field(default_factory=dict)
    # Plain JSON values that the fit keeps for its estimator's methods.
    details: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[Notice, ...] = ()

    @property
    def size(self) -> int:
        """How many parameters were estimated, fixed effects aside."""
        return self.root.shape[1] + self.nuisance

    @property
    def score_variance(self) -> float:
        """The usual size of a squared score, against which a variance is judged to be rounding error."""
        return 1.0

    def score_blocks(self, rows: int) -> Iterator[tuple[slice, Floats]]:
        assert self.scores is not None
        for block in row_blocks(rows, self.root.shape[1]):
            yield block, self.scores(block)

    def summed_scores(self, groups: Groups) -> Floats:
        """Return the sum of the scores in each group, with a row for each."""
        sums = np.zeros((groups.count, self.root.shape[1]))
        for rows, scores in self.score_blocks(len(groups.codes)):
            np.add.at(sums, groups.codes[rows], scores)
        return sums

    def leverage(self) -> Floats:
        """Return each row's leverage. Only some estimators implement this."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearEstimate(Estimate):
    """An estimate by least squares, reweighted or not. Row i's score is x[i] * pearson[i], which is faster to sum."""

    # The kept columns and the residuals, after absorbing, instrumenting and scaling by the root of `weights`.
    x: list[Floats]
    pearson: Floats
    # The outcome less its fitted value, and the linear predictor with its offset and fixed effects.
    residuals: Floats
    predictor: Floats
    weights: Floats | None = None
    absorber: Absorber | None = None
    first_stages: list[tuple[ModelData, "LinearEstimate"]] = field(default_factory=list)
    # The F statistic from sums of squares, which stays accurate where the covariance is too ill-conditioned to invert.
    classical_f: float | None = None
    # How many of the last columns of `x` are combinations of the fixed effects, which K and the leverage already count.
    spanned: int = 0

    @property
    def size(self) -> int:
        return super().size - self.spanned

    @property
    def score_variance(self) -> float:
        return float(self.pearson @ self.pearson) / len(self.pearson)

    def with_residuals(self, pearson: Floats) -> "LinearEstimate":
        """Return this least-squares estimate with another outcome's weighted residuals, for that one's covariance."""
        residuals = pearson if self.weights is None else pearson / np.sqrt(self.weights)
        return replace(self, pearson=pearson, residuals=residuals, dispersion=float(pearson @ pearson) / self.df)

    def score_blocks(self, rows: int) -> Iterator[tuple[slice, Floats]]:
        for block, x in blocks(self.x):
            yield block, (x @ self.root) * self.pearson[block, None]

    def summed_scores(self, groups: Groups) -> Floats:
        sums = map_in_threads(lambda column: groups.sum(column * self.pearson), self.x, len(self.pearson))
        return np.array(sums).T @ self.root

    def leverage(self) -> Floats:
        leverage = self.absorber.leverage() if self.absorber else np.zeros(len(self.pearson))
        root = self.root[:, : len(self.x) - self.spanned]
        for rows, x in blocks(self.x):
            leverage[rows] += ((x @ root) ** 2).sum(axis=1)
        return leverage


@dataclass(frozen=True, eq=False, kw_only=True)
class CombinedEstimate(Estimate):
    """Linear combinations of another estimate's coefficients, such as averages of them, with that estimate's scores."""

    source: Estimate

    @classmethod
    def of(cls, source: Estimate, parameters: tuple[Parameter, ...], matrix: Floats) -> "CombinedEstimate":
        """Return the combinations `matrix` @ coefficients.

        `matrix` has a row for each new parameter, and a column for each kept one of `source`.
        """
        return cls(
            parameters=parameters,
            kept=np.arange(len(parameters)),
            coefficients=matrix @ source.coefficients,
            root=matrix @ source.root,
            dispersion=source.dispersion,
            df=source.df,
            nuisance=source.nuisance,
            statistics=source.statistics,
            warnings=source.warnings,
            source=source,
        )

    @property
    def score_variance(self) -> float:
        return self.source.score_variance

    def score_blocks(self, rows: int) -> Iterator[tuple[slice, Floats]]:
        return self.source.score_blocks(rows)

    def summed_scores(self, groups: Groups) -> Floats:
        return self.source.summed_scores(groups)

    def leverage(self) -> Floats:
        return self.source.leverage()


def parameter_count(data: ModelData, slopes: int, discount_nested: bool = False) -> int:
    """Return K: the number of slopes plus the rank of the fixed effects.

    With `discount_nested`, effects that are nested in a cluster variable do not count.
    """
    return slopes + (data.unnested_rank if discount_nested else data.effects_rank)


def residual_df(data: ModelData, slopes: int) -> int:
    """Return n - K. Raise a fault if that is not positive."""
    rows = len(data.y)
    parameters = parameter_count(data, slopes)
    if rows > parameters:
        return rows - parameters
    report = data.sample.report()
    raise InsufficientDataError(
        "too_few_rows",
        "{rows} cannot give standard errors for {parameters}{lost}; use more rows or fewer terms",
        rows=counted(rows, "row"),
        parameters=counted(max(parameters, parameter_count(data, len(data.terms))), "parameter"),
        lost=f" ({report})" if report else "",
    )


def information_criteria(log_likelihood: float, parameters: int, rows: float) -> dict[str, float | None]:
    return {
        "log_likelihood": log_likelihood,
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": math.log(rows) * parameters - 2 * log_likelihood,
    }


def pseudo_r_squared(log_likelihood: float, null: Callable[[], float]) -> float | None:
    """Return McFadden's pseudo R², or None if the model without terms cannot be fitted, as with an extreme offset."""
    try:
        return 1 - log_likelihood / null()
    except Fault:
        return None


def weighted_mean(column: Floats, weights: Floats | None) -> float:
    if weights is None:
        return float(column.sum() / len(column))
    return float(column @ weights / weights.sum())


def sum_of_squares(column: Floats, weights: Floats | None, *, centred: bool = True) -> float:
    deviations = column - weighted_mean(column, weights) if centred else column
    return float(deviations @ (deviations if weights is None else deviations * weights))


def scaled(columns: list[Floats], weights: Floats | None) -> list[Floats]:
    """Return the columns times the square root of the weights."""
    if weights is None:
        return columns
    root = np.sqrt(weights)
    return [column * root for column in columns]

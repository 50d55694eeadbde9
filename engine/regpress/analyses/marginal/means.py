"""`kind: marginal_means`: estimated marginal means and their contrasts, as in emmeans."""

import math
from typing import Any, Literal

import numpy as np

from regpress.analyses.base import OfModels
from regpress.analyses.columns import INFERENCE, Columns, by_model, check_names, inference, numbers, row_count, take
from regpress.analyses.grid import as_inputs, crossed, described_input, input_named, match_name, values_at
from regpress.analyses.inputs import Inputs, contrasts_of, sample_of
from regpress.analyses.marginal.adjustment import Adjustment, adjusted
from regpress.analyses.marginal.comparisons import Comparison, common_comparison, transformed, usual_comparison
from regpress.analyses.marginal.estimability import Estimability
from regpress.analyses.marginal.provenance import described
from regpress.analyses.marginal.reference_grid import averaged_matrix, grid_values
from regpress.analyses.mutated import check_no_derived_input
from regpress.data.frame import Frame
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats, Ints, Mask, factor
from regpress.models.links import IDENTITY, LOG, LinkFunction
from regpress.models.results.fit import Fit
from regpress.models.results.prediction import Predictor
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.spec.parts import Many, Word, key

# Tukey's and Dunnett's p-values each take a double integral.
MAX_CONTRASTS = 2_000
_USUAL_ADJUSTMENT: dict[str | None, Adjustment] = {"pairwise": "tukey", "first": "dunnett", None: "none"}


class MarginalMeans(OfModels):
    """The fitted mean at each level of some factors, averaged equally over the levels of the others."""

    of: Many[Word] = key(..., "The factors whose levels get a mean; with several, each combination.", min_length=1)
    by: Many[Word] = key((), "Factors within whose levels the means and contrasts are repeated.")
    at: dict[Word, Many[Word]] = key({}, "Values by column, in place of a number's mean or all of a factor's levels.")
    contrasts: Literal["pairwise", "first"] | None = key(
        None, "In place of the means, compare every pair of them, or each with the first."
    )
    adjust: Adjustment | None = key(
        None, "For p-values and intervals. By default `tukey` for `pairwise`, `dunnett` for `first`, and else `none`."
    )
    scale: Literal["link", "response"] = key(
        "link", "For a `family`: the linear predictor's scale, or the outcome's, on which contrasts are ratios."
    )

    def check(self) -> None:
        super().check()
        names = [*self.of, *self.by]
        for index, name in enumerate(names):
            if match_name(name, names[:index]):
                raise Fault("repeated_factor", "`of` and `by` name {name} twice; keep one", name=name, at=name)
        check_names(names, ("model", "term", "contrast", "df", *INFERENCE))
        for contrasts, method in _USUAL_ADJUSTMENT.items():
            if contrasts and self.adjust == method and self.contrasts != contrasts:
                raise Fault(
                    "adjustment_of_other_contrasts",
                    "`adjust: {method}` is for `contrasts: {contrasts}`; write that, or use `adjust: holm` or `sidak`",
                    method=method,
                    contrasts=contrasts,
                )

    @property
    def adjustment(self) -> Adjustment:
        return self.adjust or _USUAL_ADJUSTMENT[self.contrasts]

    def comparison(self, fit: Fit) -> Comparison:
        return usual_comparison(Predictor(fit, self.scale))

    def rows(self, inputs: Inputs) -> Frame:
        fits = self.chosen.fits(inputs)
        parts = []
        for heading, fit in fits:
            with blame(None, f"for {fit.name}, " if len(fits) > 1 else ""):
                parts.append((heading, self._columns(fit, inputs)))
        varied = [*self.by] if self.contrasts else [*self.of, *self.by]
        frame = described(by_model(parts), fits, varied=varied, scale=self.scale, interval="confidence")
        comparison = common_comparison(self.comparison(fit) for _, fit in fits) if self.contrasts else ""
        notes = ["analyses.marginal_means"]
        if self.scale == "link" and any(fit.estimator.link is not IDENTITY for _, fit in fits):
            notes.append("analyses.on_link_scale")
        if comparison not in ("", "difference"):
            notes.append(f"analyses.estimates_are_{comparison}s")
        if self.adjustment != "none":
            notes.append(f"analyses.adjusted_{self.adjustment}")
        # A row that has a p-value and no `df` is tested by the normal distribution.
        return frame.with_provenance(notes=notes, comparison=comparison, symbols=["t"], test_df=[0.0])

    def values(self, fit: Fit, inputs: Inputs) -> Columns:
        """Return the values that each of the fit's inputs takes in the reference grid."""
        scope = Scope(params=inputs.params)
        given: Columns = {
            name: values_at(name, words, described_input(name, [fit]), scope) for name, words in self.at.items()
        }
        values = grid_values(fit.design, sample_of(fit, inputs)) | as_inputs(given, fit.design)
        for name in (*self.of, *self.by):
            is_discrete = described_input(name, [fit]).is_discrete
            if not (is_discrete or match_name(name, list(self.at)) or len(values[_input(name, fit)]) > 1):
                raise Fault(
                    "means_of_a_number",
                    "{name} is a number in {fit}; give its values, as in `at: {{{name}: [1, 2]}}`, or write "
                    "factor({name}) in the formula",
                    name=name,
                    fit=fit.name,
                    at=name,
                )
        varied = [_input(name, fit) for name in (*self.of, *self.by, *self.at)]
        check_no_derived_input(varied, varied, fit, inputs)
        return values

    def _columns(self, fit: Fit, inputs: Inputs) -> Columns:
        link = _link_of(fit, self.scale)
        values = self.values(fit, inputs)
        # As in emmeans, the first of `of` changes fastest, and `by` slowest.
        cells = crossed({name: values[_input(name, fit)] for name in reversed([*self.of, *self.by])})
        size = math.prod(len(values[_input(name, fit)]) for name in self.of)
        families = row_count(cells) // size
        estimates, gradients = _linear_means(fit, as_inputs(cells, fit.design), values)

        if self.contrasts:
            if self.comparison(fit) == "difference":
                estimates, gradients = link.mean(estimates), link.slope(estimates)[:, None] * gradients
            later, earlier = self._pairs(size, families)
            estimates, gradients = estimates[later] - estimates[earlier], gradients[later] - gradients[earlier]
            sign = " - " if self.comparison(fit) == "difference" else " / "
            levels = self._level_names(cells, sign)
            names = {"contrast": factor(levels[one] + sign + levels[other] for one, other in zip(later, earlier))}
            names |= take({name: cells[name] for name in self.by}, later)
            link = IDENTITY if self.comparison(fit) == "difference" else LOG
        else:
            names = {name: cells[name] for name in (*self.of, *self.by)}
        varied = [name for name, value in values.items() if len(value) > 1 or match_name(name, list(self.at))]
        is_estimable = _is_estimable(gradients, varied, fit, inputs)

        contrasts = contrasts_of(fit, inputs)
        estimates, std_errors, df = (
            np.where(is_estimable, column, np.nan)
            for column in (estimates, np.sqrt(contrasts.variances(gradients)), contrasts.df(gradients))
        )
        tests = inference(estimates, std_errors, df, fit.confidence)
        by_family = [
            adjusted(self.adjustment, {name: column[rows] for name, column in tests.items()}, df[rows], fit.confidence)
            for rows in np.arange(len(df)).reshape(families, -1)
        ]
        results = transformed({name: np.concatenate([part[name] for part in by_family]) for name in INFERENCE}, link)
        if link is not IDENTITY and not self.contrasts:
            # A probability or an expected count cannot be 0, so it has no test.
            results["statistic"] = results["p_value"] = np.full(len(df), np.nan)
        degrees = {"df": np.where(np.isinf(df), np.nan, df)} if np.isfinite(df).any() else {}
        return names | numbers({name: results[name] for name in INFERENCE[:2]} | degrees | results)

    def _pairs(self, size: int, families: int) -> tuple[Ints, Ints]:
        """Return the positions of the later and the earlier cell of each contrast, family by family."""
        count = families * (size * (size - 1) // 2 if self.contrasts == "pairwise" else size - 1)
        if not count:
            raise InsufficientDataError(
                "nothing_to_contrast",
                "{of} has one level here, so there is nothing to compare; widen the sample or `at`, or remove "
                "`contrasts`",
                of=listed(self.of),
            )
        if count > MAX_CONTRASTS:
            raise Fault(
                "too_many_contrasts",
                "these levels make {count:,} contrasts and the limit is {limit:,}; choose some levels with `at`",
                count=count,
                limit=MAX_CONTRASTS,
            )
        later, earlier = np.tril_indices(size, -1, size if self.contrasts == "pairwise" else 1)
        starts = size * np.arange(families)[:, None]
        return (starts + later).ravel(), (starts + earlier).ravel()

    def _level_names(self, cells: Columns, sign: str) -> list[str]:
        """Return each cell's name in a contrast. One that holds the contrast's sign is put in parentheses."""
        names = [" ".join(map(str, levels)) for levels in zip(*(cells[name].texts() for name in self.of))]
        return [f"({name})" if sign in name else name for name in names]


def _input(name: str, fit: Fit) -> str:
    return input_named(fit.design, name) or name


def _link_of(fit: Fit, scale: Literal["link", "response"]) -> LinkFunction:
    """Return the link between the linear predictor and this scale, or raise a fault if the fit has no single one."""
    link = Predictor(fit).link
    if link is None:
        raise Fault(
            "means_without_link",
            "marginal means are for a model with one linear predictor and a link, and {fit} is fitted with "
            "{estimator}; use `kind: predictions` with `average: true`",
            fit=fit.name,
            estimator=fit.estimator.written,
        )
    return link if scale == "response" else IDENTITY


def _linear_means(fit: Fit, cells: Columns, values: Columns) -> tuple[Floats, Floats]:
    """Return each cell's mean of the linear predictor, and its derivatives in the parameters."""
    others = {name: value for name, value in values.items() if name not in cells}
    predictor = Predictor(fit, "link")
    matrix = averaged_matrix(fit.design, cells, others)
    predicted = predictor.level(predictor.values, matrix)
    estimates, gradients = predicted.value[:, 0], predicted.jacobian[:, 0]
    if not fit.estimator.has_intercept:
        # A Cox model's predictions are relative to the sample's means, and emmeans's to a row of zeros.
        origin = predictor.level(predictor.values, np.zeros_like(matrix[:1]))
        estimates, gradients = estimates - origin.value[:, 0], gradients - origin.jacobian[:, 0]
    if not np.isfinite(estimates).all():
        raise Fault(
            "undefined_prediction",
            "the model has no value at some of these values or means, such as the log of 0; choose others with `at`",
        )
    return estimates, gradients


def _is_estimable(gradients: Floats, varied: list[str], fit: Fit, inputs: Inputs) -> Mask:
    """Return which rows can be estimated. Warn if some cannot, and raise a fault if none can."""
    is_estimable = ~Estimability(fit, lambda: sample_of(fit, inputs)).is_inestimable(gradients, varied)
    arguments: dict[str, Any] = {
        "fit": fit.name,
        "dropped": listed(row.name for row in fit.coefficients if row.estimate is None),
    }
    cure = "merge the levels that have no rows, leave them out with `at`, or take the term out of the formula"
    if not is_estimable.any():
        wording = "every row needs {dropped}, which {fit} has no estimate of; {cure}"
        raise InsufficientDataError("not_estimable", wording, cure=cure, **arguments)
    if not is_estimable.all():
        wording = "some rows are blank because they need {dropped}, which {fit} has no estimate of; {cure}"
        inputs.warn(Notice("partly_estimable", wording, cure=cure, **arguments))
    return is_estimable

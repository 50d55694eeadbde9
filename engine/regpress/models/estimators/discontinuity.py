"""Regression discontinuity by local polynomials, with robust inference (Calonico, Cattaneo and Titiunik 2014)."""

import math
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, get_args

import numpy as np
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.collinearity import absorbed_floors
from regpress.models.formula.design import Coder, Term, TermPiece, columns_of
from regpress.models.formula.parser import Formula, Terms
from regpress.models.model_keys import ModelKeys
from regpress.models.numerics.least_squares import solve
from regpress.models.rd_packages import call_package
from regpress.models.results.fit import DeferredPhrase, Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.statistics import Statistic
from regpress.models.results.terms import Labels
from regpress.models.rows.outcome import constant_outcome
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.spec.parts import Many, key
from regpress.text.catalogue import all_of, phrase, word
from regpress.text.inline import Text, joined
from regpress.text.number_formats import write_number

Selector = Literal[
    "mserd", "msetwo", "msesum", "msecomb1", "msecomb2", "cerrd", "certwo", "cersum", "cercomb1", "cercomb2"
]
Width = Annotated[float, Field(gt=0)]
# rdrobust's name for each of the covariances that it has.
VARIANCES = {"iid": "nn", "HC0": "hc0", "HC1": "hc1", "HC2": "hc2", "HC3": "hc3", "cluster": "cr1", "CR2": "cr2"}
_TERMS = (Term("conventional"), Term("robust"))
# Staiger and Stock (1997).
_WEAK_FIRST_STAGE = 10


def _one_message(written: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Validate a bandwidth, with one message in place of one for each of the forms that it may take."""
    try:
        return validate(written)
    except ValidationError:
        raise Fault(
            "bandwidth_form",
            "`bandwidth` must be a positive number, [left, right], or one of {selectors}",
            selectors=listed(get_args(Selector), 12, "or"),
            at=written,
        ) from None


class Discontinuity(Estimator):
    name = "discontinuity"
    offers = ()
    weights_are_counts = False
    takes_offsets = False
    has_f_statistic = False
    own_statistics: ClassVar = {
        "bandwidth": Statistic("designs.bandwidth"),
        "bandwidth_left": Statistic("designs.bandwidth_left"),
        "bandwidth_right": Statistic("designs.bandwidth_right"),
        "nobs_left": Statistic("designs.nobs_left", "count"),
        "nobs_right": Statistic("designs.nobs_right", "count"),
        "robust_p_value": Statistic("designs.robust_p_value", "p_value"),
        "first_stage": Statistic("designs.first_stage"),
    }

    cutoff: float = key(0.0, "With `kind: rd`: rows whose running variable is at least this are on the right side.")
    fuzzy: Expression | None = key(None, "With `kind: rd`: the treatment, where the cutoff only changes its chance.")
    covariates: Many[Expression] = key((), "With `kind: rd`: columns to adjust for.")
    bandwidth: Annotated[Width | tuple[Width, Width] | Selector, WrapValidator(_one_message)] = key(
        "mserd", "With `kind: rd`: a number, [left, right], or one of rdrobust's ways to choose it."
    )
    order: int = key(1, "With `kind: rd`: the order of the local polynomials.", ge=0, le=4)
    kernel: Literal["triangular", "epanechnikov", "uniform"] = key(
        "triangular", "With `kind: rd`: how a row's weight falls with its distance from the cutoff."
    )

    def supports(self, covariance: str) -> bool:
        return covariance in VARIANCES

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        if formula.effect_terms() or [len(product) for product in Terms(formula.regressors).products] != [1]:
            raise _not_one_running_variable().placed(model.formula)
        super().check_model(model, formula)
        if len(model.se.cluster) > 1:
            raise Fault("rd_two_way", "`kind: rd` clusters by one column; remove the other", at=model.se)

    def running(self, data: ModelData) -> Floats:
        """Return the running variable in the sample."""
        (piece,) = data.terms[-1].pieces
        if piece.level is not None or piece.column is not None:
            raise _not_one_running_variable().placed(data.model.formula)
        return data.values[piece.variable].values

    def fit_key(self, data: ModelData) -> object:
        # The chosen bandwidth depends on the kind of variance.
        return super().fit_key(data), data.model.se.kind, tuple(data.clusters)

    def fit(self, data: ModelData) -> Estimate:
        running = self.running(data)
        self._check_sides(data, running)
        covariates = self._covariates(data)
        output = call_package(
            "rdrobust",
            data.y,
            running,
            c=self.cutoff,
            p=self.order,
            kernel=self.kernel,
            fuzzy=self._treatment(data),
            covs=covariates,
            weights=data.weights,
            cluster=next((groups.codes for groups in data.clusters.values()), None),
            vce=VARIANCES[data.model.se.kind],
            **{"bwselect" if isinstance(self.bandwidth, str) else "h": self.bandwidth},
        )
        result = output.result
        numbers = result.Estimate.iloc[0]
        errors = np.array([numbers["se.us"], numbers["se.rb"]], dtype=float)
        if not np.isfinite(errors).all():
            raise InsufficientDataError(
                "rd_undefined",
                "the jump cannot be estimated from the rows near the cutoff; widen `bandwidth`, or lower `order`",
            )
        left, right = (float(width) for width in result.bws.loc["h"])
        statistics: dict[str, float | None] = {
            "bandwidth": left if left == right else None,
            "bandwidth_left": left,
            "bandwidth_right": right,
            "nobs_left": int(result.N_h[0]),
            "nobs_right": int(result.N_h[1]),
            "robust_p_value": float(result.pv.loc["Robust"].item()),
            "df_residual": None,
        }
        warnings = list(output.warnings)
        if result.tau_T is not None:
            strength = float(np.ravel(result.z_T)[0] ** 2)
            statistics |= {"first_stage": float(np.ravel(result.tau_T)[0]), "first_stage_f": strength}
            if strength < _WEAK_FIRST_STAGE:
                wording = (
                    "{treatment} barely jumps at the cutoff: its F is {f:.1f}, below 10; report the sharp design too"
                )
                warnings.append(Notice("weak_discontinuity", wording, treatment=self.fuzzy, f=strength))
        details = {"cutoff": self.cutoff, "bandwidths": [left, right], "running": data.terms[-1].name}
        is_near = (running > self.cutoff - left) & (running < self.cutoff + right)
        return Estimate(
            parameters=coefficients_of(_TERMS),
            kept=np.arange(2),
            coefficients=np.array([numbers["tau.us"], numbers["tau.bc"]], dtype=float),
            root=np.diag(errors),
            statistics=statistics,
            details=details | _polynomials(result, None if covariates is None else covariates[is_near].mean(axis=0)),
            warnings=tuple(warnings),
        )

    def _check_sides(self, data: ModelData, running: Floats) -> None:
        if not running.min() < self.cutoff < running.max():
            raise InsufficientDataError(
                "cutoff_outside_range",
                "the cutoff is {cutoff:g}, and {running} runs from {low:g} to {high:g}; give a `cutoff` between them",
                cutoff=self.cutoff,
                running=data.terms[-1].name,
                low=running.min(),
                high=running.max(),
            )
        if not np.ptp(data.y):
            raise constant_outcome(data.outcome, f"{data.y[0]:g}")

    def _treatment(self, data: ModelData) -> Floats | None:
        if self.fuzzy is None:
            return None
        with blame(self.fuzzy):
            received = data.column(self.fuzzy.tree)
            # Of two levels the second is the treated one, as it is the event of a logit.
            if received.is_categorical and not received.value_labels and len(received.used_levels()) <= 2:
                treatment = 1.0 * (received.values == received.levels.index(received.used_levels()[-1]))
            else:
                treatment = received.numbers()
            if treatment.ndim > 1 or not np.ptp(treatment):
                raise InsufficientDataError(
                    "fuzzy_constant", "`fuzzy` must be one column that varies; give the treatment received"
                )
        return treatment

    def _covariates(self, data: ModelData) -> Floats | None:
        """Return the independent columns that the covariates make, with indicators for categories."""
        values = {covariate.tree.text: data.column(covariate.tree) for covariate in self.covariates}
        coder = Coder(values, data.workspace.scope, len(data.y))
        terms = [term for covariate in self.covariates for term in coder.options(covariate.tree, True)]
        coder.check_width(len(terms), [covariate.tree for covariate in self.covariates], [terms] * len(self.covariates))
        columns = [column for column in columns_of(terms, values, len(data.y)) if np.ptp(column)]
        if not columns:
            return None
        centred = [column - column.mean() for column in columns]
        kept = solve(centred, data.y, np.zeros(len(columns)), absorbed_floors(columns, None)).kept
        return np.column_stack([columns[index] for index in kept])

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        kind = data.model.se.kind
        wording = DeferredPhrase(
            "designs.errors_rd_neighbors" if kind == "iid" else "designs.errors_rd", {"kind": kind}, {}
        )
        for name, groups in data.clusters.items():
            values: dict[str, str | int] = {"kind": VARIANCES[kind].upper(), "count": groups.count}
            wording = DeferredPhrase("designs.errors_rd_clustered", values, {"column": name})
        # rdrobust does not give the covariance of its two estimates.
        return Covariance(estimate.root, math.inf, has_covariances=False, rank=1, wording=wording)

    def displayed(self, fit: Fit) -> Fit:
        if len(fit.coefficients) == 1:
            return fit
        conventional, robust = fit.coefficients
        row = robust._replace(term=conventional.term, estimate=conventional.estimate, std_error=conventional.std_error)
        # It keeps its name, by which a spec picks or labels it. Without a label it is shown as its piece.
        term = Term(row.term, (TermPiece(word("designs.rd_estimate")),))
        design = replace(fit.design, derived_terms=(term,))
        return replace(fit, coefficients=(row,), design=design, vcov=fit.covariance()[:1, :1])

    def default_statistics(self, fit: Fit) -> tuple[str, ...]:
        widths = ["bandwidth"] if fit.statistics["bandwidth"] else ["bandwidth_left", "bandwidth_right"]
        first_stage = ["first_stage"] if self.fuzzy else []
        return ("robust_p_value", *first_stage, *widths, "nobs_left", "nobs_right", "nobs")

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        left, right = (_written(width, digits=3) for width in fit.details["bandwidths"])
        choice = self.bandwidth[:3] if isinstance(self.bandwidth, str) else "given"
        sides = "" if fit.statistics["bandwidth"] else "_two"
        if (fit.level or "imputations" in fit.statistics) and choice != "given":
            # The fits of one model's outcomes or groups share a sentence, which their own numbers would repeat.
            sides = "_each"
        facts = {
            "estimator": phrase(
                "designs.rd_fuzzy" if self.fuzzy else "designs.rd_sharp",
                treatment=labels.expression(str(self.fuzzy)) if self.fuzzy else "",
                cutoff=_written(self.cutoff, digits=12),
            ),
            "polynomial": phrase(f"designs.order_{self.order}"),
            "kernel": phrase(f"designs.kernel_{self.kernel}"),
            "bandwidth": phrase(f"designs.bandwidth_{choice}{sides}", left=left, right=right),
        }
        if self.covariates:
            covariates = all_of((labels.expression(str(name)) for name in self.covariates), most=4)
            facts["covariates"] = phrase("designs.adjusting", covariates=covariates)
        return facts

    def describe(self, fit: Fit, labels: Labels) -> Text:
        facts = self.facts(fit, labels)
        settings = joined(", ", (facts[topic] for topic in ("polynomial", "kernel", "bandwidth")))
        design = facts["estimator"] + " (" + settings + ")"
        return joined(", ", [design, facts["covariates"]]) if self.covariates else design


def _not_one_running_variable() -> Fault:
    return Fault(
        "rd_formula",
        "`kind: rd` takes one numeric running variable; write the formula as outcome ~ running, "
        "and list other columns under `covariates`",
    )


def _polynomials(result: Any, covariate_means: Floats | None) -> dict[str, list[float]]:
    """Return the fitted polynomial in the distance from the cutoff on each side, with the covariates at these means."""
    polynomials = {}
    for side, fitted in (("left", result.beta_p_l), ("right", result.beta_p_r)):
        # A column for the outcome, for the treatment if fuzzy, and for each covariate.
        columns = np.reshape(fitted, (result.p + 1, -1))
        polynomial = columns[:, 0].copy()
        if covariate_means is not None and len(result.coef_covs) == len(covariate_means):
            slopes = np.reshape(result.coef_covs, (len(covariate_means), -1))[:, 0]
            polynomial -= columns[:, -len(slopes) :] @ slopes
            polynomial[0] += covariate_means @ slopes
        polynomials[side] = polynomial.tolist()
    return polynomials


def _written(value: float, *, digits: int) -> str:
    """Return the number with `digits` significant digits, but every digit before the point and no trailing zeros."""
    _, _, decimals = np.format_float_positional(value, precision=digits, fractional=False, trim="-").partition(".")
    return write_number(value, len(decimals))

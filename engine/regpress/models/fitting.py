"""The sequence that turns prepared data into a `Fit`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import COVARIANCES, Covariance
from regpress.models.covariances.few_clusters import wild_tests
from regpress.models.estimators import linear
from regpress.models.estimators.estimate import Estimate, parameter_count, weighted_mean
from regpress.models.formula.design import INTERCEPT, Design
from regpress.models.formula.new_data import centre_of, described_inputs, remembered
from regpress.models.results.fit import Coefficient, Errors, Fit, defined
from regpress.models.results.inference import f_p_value, infer, standard_errors, wald
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import listed

_FEW_CLUSTERS = 20
# Staiger and Stock (1997).
_WEAK_INSTRUMENTS = 10


def _estimator(data: ModelData) -> Callable[[ModelData], Estimate]:
    if data.model.family != "gaussian":
        from regpress.models.estimators.glm import generalized

        return generalized
    return linear.two_stage if data.endogenous else linear.ordinary


def estimated(data: ModelData) -> Estimate:
    """Models that differ only in their standard errors share one estimate."""
    key = (data.formula, data.model.family, data.rows_key)
    return data.workspace.shared("estimate", key, lambda: _estimator(data)(data))


def covariance_of(data: ModelData, estimate: Estimate) -> Covariance:
    try:
        covariance = COVARIANCES[data.model.se.kind](data, estimate)
    except Fault as fault:
        raise fault.placed(data.model.se) from None
    if data.model.se.kind == "iid":
        return covariance
    # A term that is identified within one cluster has scores that cancel: its variance is rounding error, not small.
    rounding = np.vecdot(estimate.root, estimate.root) * (
        1e-18 * float(estimate.errors @ estimate.errors) / len(data.y)
    )
    if np.count_nonzero(empty := np.abs(covariance.matrix.diagonal()) < rounding):
        return replace(covariance, matrix=np.where(empty[:, None] | empty, np.nan, covariance.matrix))
    return covariance


def tested(data: ModelData, estimate: Estimate, covariance: Covariance, terms: list[int]) -> Floats:
    """For these kept terms, a row each of the numbers in a `Coefficient`."""
    values, errors = estimate.coefficients[terms], standard_errors(covariance.matrix.diagonal()[terms])
    df = np.full(len(terms), float(covariance.df)) if covariance.term_df is None else covariance.term_df[terms]
    statistic, *rest = infer(values, errors, df, data.model.confidence)
    rows = np.array([values, errors, statistic, df, *rest]).T
    if data.model.se.kind == "wild":
        usable = [term for term, error in zip(terms, errors) if error > 0]
        for term, test in wild_tests(data, estimate, usable).items():
            rows[terms.index(term), 4:] = test
    return rows


def _joint_f(estimate: Estimate, covariance: Covariance, among: list[int]) -> float | None:
    if len(among) > covariance.rank:
        return None
    return wald(estimate.coefficients[among], covariance.matrix[np.ix_(among, among)])


def _statistics(data: ModelData, estimate: Estimate, covariance: Covariance, warn: Warn) -> dict[str, float | None]:
    slopes = [place for place, index in enumerate(estimate.kept) if data.terms[index].name != INTERCEPT]
    classical = estimate.classical_f if data.model.se.kind == "iid" else None
    f = _joint_f(estimate, covariance, slopes) if classical is None else classical
    if f is None and slopes and estimate.errors.any():
        why = (
            "it has more slopes than the clusters can test"
            if len(slopes) > covariance.rank
            else "its covariance is singular"
        )
        warn(Notice("f_undefined", "the F statistic is undefined: {why}", why=why))
    statistics: dict[str, float | None] = dict.fromkeys(("r_squared", "adj_r_squared", "sigma"))
    statistics |= {name: defined(value) for name, value in estimate.statistics.items()}
    statistics |= {
        "f_statistic": f,
        "f_p_value": None if f is None else f_p_value(max(f, 0), len(slopes), covariance.df),
    }
    statistics["outcome_mean"] = weighted_mean(data.y, data.weights)
    if data.clusters:
        statistics["clusters"] = min(groups.count for groups in data.clusters.values())
    return {"nobs": len(data.y), "df_residual": len(data.y) - parameter_count(data, len(estimate.kept)), **statistics}


def _report(data: ModelData, estimate: Estimate, rows: list[Coefficient], warn: Warn) -> None:
    if dropped := [row.term for row in rows if row.estimate is None]:
        others = "the fixed effects or earlier terms" if data.effects else "earlier terms"
        warn(
            Notice(
                "collinear_terms",
                "no estimate for {dropped}: collinear with {others}",
                dropped=listed(dropped),
                others=others,
            )
        )
    if not estimate.errors.any():
        warn(
            Notice(
                "perfect_fit",
                "the fit is perfect, so there are no tests; check that the outcome varies and is not among the terms",
            )
        )
    elif undefined := [row.term for row in rows if row.estimate is not None and row.std_error is None]:
        warn(
            Notice(
                "no_standard_error",
                "no standard error for {undefined}: with these clusters the variance is negative or zero",
                undefined=listed(undefined),
            )
        )
    elif unbounded := [row.term for row in rows if row.estimate is not None and None in (row.conf_low, row.conf_high)]:
        warn(
            Notice(
                "unbounded_interval",
                "no interval for {unbounded}: with so few clusters the bootstrap can reject no value",
                unbounded=listed(unbounded),
            )
        )
    for name, groups in data.clusters.items():
        if groups.count < _FEW_CLUSTERS and data.model.se.kind == "cluster":
            warn(
                Notice(
                    "few_clusters",
                    "only {groups_count} clusters of {name}, so the standard errors may be too small; "
                    "for least squares clustered one way, add `type: CR2` or `bootstrap: wild` to `se`",
                    groups_count=groups.count,
                    name=name,
                )
            )


def _first_stage(name: str, data: ModelData, stage: ModelData, estimate: Estimate, warn: Warn) -> Fit:
    stage = replace(stage, model=data.model, clusters=data.clusters)
    stage = replace(stage, formula=f"{stage.outcome} ~ {' + '.join(t.name for t in stage.terms if t.pieces)}")
    fit = assembled(f"{name}.first_stage", stage, estimate, lambda message: None)
    excluded = [place for place, index in enumerate(estimate.kept) if stage.terms[index] not in data.terms]
    f = _joint_f(estimate, covariance_of(stage, estimate), excluded)
    if f is None:
        warn(
            Notice(
                "first_stage_f_undefined",
                "the first-stage F for {outcome} is undefined: too few clusters, or a perfect first stage",
                outcome=stage.outcome,
            )
        )
    elif f < _WEAK_INSTRUMENTS:
        warn(
            Notice(
                "weak_instruments",
                "weak instruments: the first-stage F for {outcome} is {f:.1f}, below 10; find a stronger instrument",
                outcome=stage.outcome,
                f=f,
            )
        )
    return replace(fit, statistics=fit.statistics | {"first_stage_f": f}, instruments=())


def assembled(name: str, data: ModelData, estimate: Estimate, warn: Warn) -> Fit:
    model, covariance, count = data.model, covariance_of(data, estimate), len(data.terms)
    numbers, vcov = np.full((count, 7), np.nan), np.full((count, count), np.nan)
    numbers[estimate.kept] = tested(data, estimate, covariance, list(range(len(estimate.kept))))
    vcov[np.ix_(estimate.kept, estimate.kept)] = (covariance.matrix + covariance.matrix.T) / 2
    rows = [Coefficient(term.name, *map(defined, row)) for term, row in zip(data.terms, numbers.tolist())]
    _report(data, estimate, rows, warn)
    statistics = _statistics(data, estimate, covariance, warn)
    stages = tuple(_first_stage(name, data, *stage, warn) for stage in estimate.first_stages)
    if stages:
        strengths = [stage.statistics["first_stage_f"] for stage in stages]
        statistics["first_stage_f"] = None if None in strengths else min(filter(None, strengths), default=0.0)
    clusters = {cluster: groups.count for cluster, groups in data.clusters.items()}
    errors = Errors(
        model.se.kind,
        clusters,
        lags=model.se.newey_west if model.se.driscoll_kraay is None else model.se.driscoll_kraay,
        draws=min(model.se.draws, 2 ** min(*clusters.values(), 30)) if model.se.bootstrap else None,
        df=defined(covariance.df),
        rank=defined(covariance.rank),
    )
    design = Design(tuple(data.terms), data.levels, data.offsets)
    design = replace(design, memory=remembered(data, design), inputs=described_inputs(data, design))
    mentioned = f"{data.formula} {' '.join(clusters)}"
    return Fit(
        name,
        tuple(rows),
        design,
        errors,
        statistics,
        vcov,
        data.sample,
        data=str(model.data or ""),
        formula=data.formula,
        outcome=data.outcome,
        family=str(model.family),
        weights=str(model.weights or ""),
        confidence=model.confidence,
        effects={effect: groups.count for effect, groups in data.effects.items()},
        centre=centre_of(data, estimate),
        labels={column: label for column, label in data.workspace.frame.labels.items() if column in mentioned},
        residual_quantiles=_five_numbers(estimate.errors) if model.family == "gaussian" else (),
        instruments=tuple(term.name for term in data.instruments),
        first_stages=stages,
    )


def _five_numbers(values: Floats) -> tuple[float, ...]:
    # Sorting once is several times faster than numpy's partition at five places.
    ordered, ranks = np.sort(values), (len(values) - 1) * np.linspace(0, 1, 5)
    below, above = ordered[np.floor(ranks).astype(int)], ordered[np.ceil(ranks).astype(int)]
    return tuple((below + (above - below) * (ranks % 1)).tolist())


def fit_model(name: str, data: ModelData, warn: Warn, level: str = "") -> Fit:
    prefix = f"for {level}, " if level else ""

    def say(warning: Notice) -> None:
        warn(warning.prefixed(prefix))

    if report := data.sample.report():
        say(Notice("rows_dropped", "{report}", report=report))
    try:
        fit = assembled(f"{name}.{level}" if level else name, data, estimated(data), say)
    except Fault as fault:
        fault.notices = [notice.prefixed(prefix) for notice in fault.notices]
        raise
    return replace(fit, level=level, first_stages=tuple(replace(stage, level=level) for stage in fit.first_stages))

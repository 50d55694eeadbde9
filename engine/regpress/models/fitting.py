"""The sequence that turns prepared data into a `Fit`: estimate, covariance, tests, statistics."""

from dataclasses import dataclass, replace

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate, LinearEstimate, parameter_count, weighted_mean
from regpress.models.estimators.absorbed import centred
from regpress.models.estimators.base import estimator_of
from regpress.models.estimators.instrument_strength import InstrumentStrength
from regpress.models.formula.design import INTERCEPT, Design
from regpress.models.results.fit import COEFFICIENT_NUMBERS, Coefficient, Errors, Fit, coefficient_of, defined
from regpress.models.results.inference import f_p_value, infer, wald
from regpress.models.results.statistics import LIKELIHOOD_STATISTICS
from regpress.models.sample.inputs import described_inputs, learned_constants
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn, ignore
from regpress.notices.phrases import listed

# Staiger and Stock (1997).
_WEAK_INSTRUMENTS = 10
# The ratio of a correlation matrix's least eigenvalue to its greatest, below which it has lost half its digits.
_ILL_CONDITIONED = 1e-7


@dataclass(frozen=True, eq=False, kw_only=True)
class FinishedEstimate(Estimate):
    """An estimate whose errors, tests and statistics another library has computed. `fit` holds them."""

    fit: Fit


def fit_model(name: str, data: ModelData, warn: Warn, level: str = "") -> Fit:
    """Fit one of a model's variants. Its warnings and faults name the level."""
    prefix = f"for {level}, " if level else ""

    def warn_of_level(warning: Notice) -> None:
        warn(warning.prefixed(prefix))

    if report := data.sample.report():
        warn_of_level(Notice("rows_dropped", "{report}", report=report))
    try:
        fit = _assemble_fit(f"{name}.{level}" if level else name, data, estimated(data), warn_of_level)
    except Fault as fault:
        fault.notices = [notice.prefixed(prefix) for notice in fault.notices]
        raise
    return replace(fit, level=level, first_stages=tuple(replace(stage, level=level) for stage in fit.first_stages))


def estimated(data: ModelData) -> Estimate:
    """Return the model's estimate. Models that differ only in their standard errors share one."""
    estimator = estimator_of(data)
    key = (data.formula, estimator.name, estimator.fit_key(data), data.rows_key)
    return data.workspace.shared("estimate", key, lambda: estimator.fit(data))


def linear_estimate(data: ModelData, purpose: str) -> LinearEstimate:
    """Return the estimate of a model that has fitted values and residuals.

    For any other, raise a fault that names `purpose`.
    """
    estimate = estimated(data)
    if isinstance(estimate, FinishedEstimate):
        wording = "{purpose} needs residuals, and {estimator} gives only estimates; use a model that regpress fits"
        raise Fault("no_residuals", wording, purpose=purpose, estimator=data.estimator.written)
    if not isinstance(estimate, LinearEstimate):
        raise Fault(
            "no_residuals",
            "{purpose} is for least squares and the families for events or counts, not for {estimator}; an analysis "
            "of `kind: fitted` or `kind: predictions` gives this model's fit in each row",
            purpose=purpose,
            estimator=data.estimator.written,
        )
    return estimate


def covariance_of(data: ModelData, estimate: Estimate) -> Covariance:
    try:
        covariance = estimator_of(data).covariance(data, estimate)
    except Fault as fault:
        raise fault.placed(data.model.se.place or data.model.formula) from None
    if data.model.se.covariance.is_classical:
        return covariance
    # A term that is identified within one cluster has scores that cancel: its variance is rounding error, not small.
    rounding = 1e-18 * estimate.score_variance * np.vecdot(estimate.root, estimate.root)
    empty = covariance.variances < rounding
    empty[len(estimate.kept) :] = False
    if empty.any():
        return replace(covariance, root=np.where(empty[:, None], np.nan, covariance.root))
    return covariance


def covariance_with_centre(data: ModelData, estimate: Estimate) -> tuple[Covariance, tuple[float, ...]]:
    """Return the covariance and the fit's `centre`. With absorbed effects, their average is its last parameter."""
    if not isinstance(estimate, LinearEstimate) or not data.effects:
        return covariance_of(data, estimate), ()
    extended, centre = centred(data, estimate)
    return covariance_of(data, extended), centre


def _needs_root(covariance: Covariance) -> bool:
    """Return whether the covariance matrix is so ill-conditioned that variances computed from it would lose digits."""
    is_known = covariance.variances > 0
    scaled_root = covariance.root[is_known] / np.sqrt(covariance.variances[is_known, None])
    eigenvalues = np.linalg.eigvalsh(scaled_root @ scaled_root.T)
    return bool(eigenvalues.min(initial=1) < _ILL_CONDITIONED * eigenvalues.max(initial=1))


def coefficient_tests(data: ModelData, estimate: Estimate, covariance: Covariance, terms: list[int]) -> Floats:
    """Return the estimate, error, test and interval of each chosen parameter, one row for each.

    `terms` are positions among the kept parameters, and the columns are those of `COEFFICIENT_NUMBERS`.
    """
    values = estimate.coefficients[terms]
    errors = np.sqrt(covariance.variances[terms])
    df = np.full(len(terms), float(covariance.df)) if covariance.term_df is None else covariance.term_df[terms]
    inference = infer(values, errors, df, data.model.confidence)
    rows = np.array([values, errors, inference.statistic, df, *inference[1:]]).T
    if covariance.tests:
        usable = [term for term, error in zip(terms, errors) if error > 0]
        for term, test in covariance.tests(usable).items():
            rows[terms.index(term), -len(test) :] = test
    return rows


def _assemble_fit(name: str, data: ModelData, estimate: Estimate, warn: Warn) -> Fit:
    if isinstance(estimate, FinishedEstimate):
        return _with_sample(name, data, estimate, warn)
    model = data.model
    linear = estimate if isinstance(estimate, LinearEstimate) else None
    count = len(estimate.parameters)
    covariance, centre = covariance_with_centre(data, estimate)
    # The places of the covariance's rows among the parameters.
    places = np.append(estimate.kept, count) if centre else estimate.kept
    vcov = np.full((count + 1, count + 1), np.nan)
    vcov[np.ix_(places, places)] = covariance.matrix
    root = None
    if _needs_root(covariance):
        # With fewer clusters than terms, most columns are zero.
        columns = covariance.root[:, np.nan_to_num(covariance.root).any(axis=0)]
        root = np.full((count + bool(centre), columns.shape[1]), np.nan)
        root[places] = columns

    coefficients = _coefficients(data, estimate, covariance)
    for warning in (*estimate.warnings, *_undefined_numbers(data, estimate, coefficients), *covariance.warnings):
        warn(warning)
    statistics = _statistics(data, estimate, covariance, warn)
    stages: tuple[Fit, ...] = ()
    if linear and linear.first_stages:
        stages, strength = _first_stages(name, data, linear, warn)
        statistics |= strength

    clusters = covariance.clusters or {cluster: groups.count for cluster, groups in data.clusters.items()}
    if clusters:
        statistics.setdefault("clusters", min(clusters.values()))
    errors = Errors(
        kind=model.se.kind,
        clusters=clusters,
        lags=covariance.lags,
        draws=covariance.draws,
        df=defined(covariance.df),
        rank=defined(covariance.rank),
        wording=covariance.wording,
        is_repaired=covariance.is_repaired,
    )
    mentioned = " ".join([data.formula, *clusters, *(node.text for node in data.estimator.variables(()))])
    if covariance.wording:
        mentioned += " ".join(covariance.wording.columns.values())
    return Fit(
        name=name,
        coefficients=coefficients,
        design=_design(data, estimate),
        errors=errors,
        statistics=statistics,
        vcov=vcov[:count, :count].copy(),
        vcov_root=root,
        sample=data.sample,
        estimator=estimator_of(data),
        details=estimate.details | {"has_binary_outcome": _has_binary_outcome(data)},
        data=str(model.data or ""),
        formula=data.formula,
        outcome=data.outcome,
        family=str(model.family),
        weights=str(model.weights or ""),
        confidence=model.confidence,
        effects={effect: groups.count for effect, groups in data.effects.items()} | estimate.effects,
        trends={effect: list(variables) for effect, variables in data.trends.items()},
        centre=centre,
        centre_covariance=tuple(vcov[-1].tolist()) if centre else (),
        labels={column: label for column, label in data.workspace.frame.labels.items() if column in mentioned},
        residual_quantiles=five_numbers(linear.pearson) if linear and data.estimator.is_linear else (),
        instruments=_instruments(data),
        first_stages=stages,
    )


def _with_sample(name: str, data: ModelData, estimate: FinishedEstimate, warn: Warn) -> Fit:
    """Return another library's fit, with what regpress knows of its formula and rows."""
    for warning in estimate.warnings:
        warn(warning)
    fit = estimate.fit
    statistics: dict[str, float | None] = {"nobs": len(data.y)}
    if not data.outcome_levels and fit.statistics.get("nobs", len(data.y)) == len(data.y):
        statistics["outcome_mean"] = weighted_mean(data.y, data.weights)
    return replace(
        fit,
        name=name,
        statistics=statistics | fit.statistics,
        design=replace(fit.design, levels=data.levels),
        sample=data.sample,
        data=str(data.model.data or ""),
        formula=data.formula,
        outcome=data.outcome,
        weights=str(data.model.weights or ""),
        labels={column: label for column, label in data.workspace.frame.labels.items() if column in data.formula},
    )


def _has_binary_outcome(data: ModelData) -> bool:
    # The first row settles it for most continuous outcomes, without a pass over the rest.
    if data.outcome_levels or data.y.flat[0] not in (0, 1):
        return False
    return bool(((data.y == 0) | (data.y == 1)).all())


def _coefficients(data: ModelData, estimate: Estimate, covariance: Covariance) -> tuple[Coefficient, ...]:
    numbers = np.full((len(estimate.parameters), len(COEFFICIENT_NUMBERS)), np.nan)
    numbers[estimate.kept] = coefficient_tests(data, estimate, covariance, list(range(len(estimate.kept))))
    return tuple(map(coefficient_of, estimate.parameters, numbers.tolist()))


def _design(data: ModelData, estimate: Estimate) -> Design:
    columns = set(data.terms)
    derived = dict.fromkeys(parameter.term for parameter in estimate.parameters if parameter.term not in columns)
    design = Design(tuple(data.terms), data.levels, data.offsets, derived_terms=tuple(derived))
    return replace(design, memory=learned_constants(data, design), inputs=described_inputs(data, design))


def _instruments(data: ModelData) -> tuple[str, ...]:
    """Return the instruments as the formula names them, so that a factor appears once for all its levels."""
    products = (":".join(piece.variable for piece in term.pieces) for term in data.instruments)
    return tuple(dict.fromkeys(products))


def _is_perfect(estimate: Estimate) -> bool:
    return estimate.score_variance == 0


def _undefined_numbers(data: ModelData, estimate: Estimate, rows: tuple[Coefficient, ...]) -> list[Notice]:
    """Return a warning for each kind of number that the coefficients lack."""
    warnings = []
    rows = tuple(row for row in rows if row.role == "coefficient")
    if dropped := dict.fromkeys(row.term for row in rows if row.estimate is None):
        has_groups = data.effects or estimate.effects
        others = "the fixed effects or earlier terms" if has_groups else "earlier terms"
        wording = "no estimate for {terms}: collinear with {others}"
        warnings.append(Notice("collinear_terms", wording, terms=listed(dropped), others=others))
    main_effects = {term.pieces[0].variable for term in data.terms if len(term.pieces) == 1}
    if both := [effect for effect in data.effects if effect in main_effects]:
        wording = (
            "{terms} is on both sides of `|`, and what follows it are fixed effects; if you meant instruments, as in "
            "ivreg, write y ~ controls | endogenous ~ instruments"
        )
        warnings.append(Notice("term_is_effect", wording, terms=listed(both)))
    found = [row for row in rows if row.estimate is not None]
    unbounded = [row.name for row in found if None in (row.conf_low, row.conf_high)]
    if _is_perfect(estimate):
        wording = "the fit is perfect, so there are no tests; check that the outcome varies and is not among the terms"
        warnings.append(Notice("perfect_fit", wording))
    elif untested := [row.name for row in found if row.std_error is None]:
        wording = "no standard error for {terms}: with these clusters its variance is zero"
        warnings.append(Notice("no_standard_error", wording, terms=listed(untested)))
    elif data.model.se.bootstrap and unbounded:
        wording = "no interval for {terms}: with so few clusters the bootstrap can reject no value"
        warnings.append(Notice("unbounded_interval", wording, terms=listed(unbounded)))
    return warnings


def _joint_f(estimate: Estimate, covariance: Covariance, among: list[int]) -> float | None:
    if len(among) > covariance.rank:
        return None
    return wald(estimate.coefficients[among], covariance.root[among])


def _f_test(data: ModelData, estimate: Estimate, covariance: Covariance, warn: Warn) -> dict[str, float | None]:
    """Return the Wald test that every slope is zero."""
    kept = [estimate.parameters[index] for index in estimate.kept]
    slopes = [
        place
        for place, parameter in enumerate(kept)
        if parameter.role == "coefficient" and parameter.term.name != INTERCEPT
    ]
    f = estimate.classical_f if isinstance(estimate, LinearEstimate) and data.model.se.covariance.is_classical else None
    if f is None:
        f = _joint_f(estimate, covariance, slopes)
    if f is not None:
        return {"f_statistic": f, "f_p_value": f_p_value(max(f, 0), len(slopes), covariance.df)}
    if slopes and not _is_perfect(estimate):
        has_too_many = len(slopes) > covariance.rank
        reason = "it has more slopes than the clusters can test" if has_too_many else "its covariance is singular"
        warn(Notice("f_undefined", "the F statistic is undefined: {reason}", reason=reason))
    return {"f_statistic": None, "f_p_value": None}


def _statistics(data: ModelData, estimate: Estimate, covariance: Covariance, warn: Warn) -> dict[str, float | None]:
    rows = len(data.y)
    statistics: dict[str, float | None] = {"nobs": rows, "df_residual": rows - parameter_count(data, estimate.size)}
    statistics |= dict.fromkeys(("r_squared", "adj_r_squared", "sigma"))
    for name, value in estimate.statistics.items():
        # A count stays a whole number.
        statistics[name] = value if type(value) is int else defined(value)
    if data.model.se.covariance.is_design_based:
        statistics |= {name: None for name in LIKELIHOOD_STATISTICS if name in statistics}
    if data.estimator.has_f_statistic:
        statistics |= _f_test(data, estimate, covariance, warn)
    if not data.outcome_levels:
        statistics.setdefault("outcome_mean", weighted_mean(data.y, data.weights))
    return statistics


def _first_stages(
    name: str, data: ModelData, estimate: LinearEstimate, warn: Warn
) -> tuple[tuple[Fit, ...], dict[str, float | None]]:
    """Return the fit of each instrumented term's first stage, and the statistics of the instruments' strength."""
    # The estimate may be shared with a model whose errors differ.
    stages = [(replace(stage, model=data.model, clusters=data.clusters), fit) for stage, fit in estimate.first_stages]
    strength = InstrumentStrength(data, stages, covariance_of)
    statistics = strength.conditional_f()
    fits = []
    for (stage, first), f in zip(stages, statistics):
        formula = f"{stage.outcome} ~ {' + '.join(term.name for term in stage.terms if term.pieces)}"
        fit = _assemble_fit(f"{name}.first_stage", replace(stage, formula=formula), first, ignore)
        fits.append(replace(fit, statistics=fit.statistics | {"first_stage_f": f}, instruments=()))
        _warn_of_weak_instruments(stage.outcome, f, warn, is_conditional=len(stages) > 1)
    smallest = defined(np.array(statistics, dtype=float).min())
    return tuple(fits), {
        "first_stage_f": smallest,
        "cragg_donald": strength.cragg_donald(),
        "kleibergen_paap": strength.kleibergen_paap() if len(stages) > 1 else smallest,
    }


def _warn_of_weak_instruments(term: str, f: float | None, warn: Warn, *, is_conditional: bool) -> None:
    if f is None:
        wording = "the first-stage F for {outcome} is undefined: too few clusters, or a perfect first stage"
        warn(Notice("first_stage_f_undefined", wording, outcome=term))
    elif f < _WEAK_INSTRUMENTS and is_conditional:
        wording = (
            "weak instruments: given the other instrumented terms, the first-stage F for {outcome} is {f:.1f}, below "
            "10; find an instrument that moves it apart from them"
        )
        warn(Notice("weak_instruments", wording, outcome=term, f=f))
    elif f < _WEAK_INSTRUMENTS:
        wording = "weak instruments: the first-stage F for {outcome} is {f:.1f}, below 10; find a stronger instrument"
        warn(Notice("weak_instruments", wording, outcome=term, f=f))


def five_numbers(values: Floats) -> tuple[float, ...]:
    # Partitioning at one place after another takes half the time of a sort. `np.quantile` is slower than either.
    ordered = values.copy()
    quartiles = []
    start = 0
    for share in (0.25, 0.5, 0.75):
        position, fraction = divmod((len(values) - 1) * share, 1)
        rank = int(position)
        ordered[start:].partition(rank - start)
        below = ordered[rank]
        above = ordered[rank + 1 :].min() if fraction else below
        quartiles.append(below + (above - below) * fraction)
        start = rank
    return tuple(map(float, (values.min(), *quartiles, values.max())))

"""Fits a model to each imputation, and pools the fits by Rubin's rules."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.fitting import fit_model
from regpress.models.formula.design import INTERCEPT, Input
from regpress.models.pooled import IMPUTATION, POOLED, PooledContrasts, term_df
from regpress.models.results.fit import Fit, coefficient_of, defined
from regpress.models.results.inference import f_p_value, infer
from regpress.models.results.saved import to_record
from regpress.models.rows.workspace import Workspace
from regpress.models.rubin import pool, pool_r_squared, total_covariance
from regpress.models.sample.imputations import Imputations
from regpress.models.sample.preparation import ModelData, prepare, variants
from regpress.models.schema import Model
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import listed
from regpress.spec.params import Params

_R_SQUARED = ("r_squared", "adj_r_squared", "within_r_squared")


def fit_pooled(
    name: str,
    model: Model,
    imputations: Imputations,
    params: Params,
    warn: Warn,
    check: Callable[[ModelData], None],
) -> list[Fit]:
    """Return a pooled fit for each of the model's variants. `check` may refuse a sample before it is fitted."""
    by_level: dict[str, list[Fit]] = {}
    reported: set[tuple[str, str]] = set()
    for value in imputations.values:
        warnings: list[Notice] = []
        workspace = Workspace(imputations.frame(value), params)
        try:
            for variant in variants(model, workspace, warnings.append):
                with blame(None, f"for {variant.level}, " if variant.level else ""):
                    data = prepare(model, variant, workspace, warnings.append)
                check(data)
                fit = _marked(fit_model(name, data, warnings.append, variant.level), value)
                _check_has_no_draws(fit, model)
                by_level.setdefault(variant.level, []).append(fit)
        except Fault as fault:
            # A fault in the first imputation is most likely one in them all.
            if value != imputations.values[0]:
                fault.notices = [notice.prefixed(f"in imputation {value}, ") for notice in fault.notices]
            raise
        for warning in warnings:
            if (warning.code, warning.prefix) not in reported:
                warn(warning if value == imputations.values[0] else warning.prefixed(f"in imputation {value}, "))
        reported |= {(warning.code, warning.prefix) for warning in warnings}
    for level, fits in by_level.items():
        with blame(None, f"for {level}, " if level else ""):
            _check_alike(fits, len(imputations.values))
        _warn_of_varying_rows(fits, warn)
    return [_pooled_fit(fits, imputations.first) for fits in by_level.values()]


def _marked(fit: Fit, value: str) -> Fit:
    """Return the fit and its first stages marked as those of one imputation."""
    stages = tuple(_marked(stage, value) for stage in fit.first_stages)
    return replace(fit, details=fit.details | {IMPUTATION: value}, first_stages=stages)


def _check_has_no_draws(fit: Fit, model: Model) -> None:
    if fit.errors.draws:
        raise Fault(
            "resampling_not_pooled",
            "Rubin's rules pool standard errors, and cannot pool tests from resampling; remove `{key}` from `se`",
            key="permute" if model.se.permute else "bootstrap",
            at=model.se,
        )


def _check_alike(fits: Sequence[Fit], count: int) -> None:
    """Raise a fault unless every imputation has this fit, with estimates of the same parameters."""
    if len(fits) < count:
        raise InsufficientDataError(
            "level_in_some_imputations",
            "only {some} of the {count} imputations have rows, so there is nothing to pool; merge this level of "
            "`split` with another",
            some=len(fits),
            count=count,
        )
    names = [[row.name for row in fit.coefficients] for fit in fits]
    estimated = [{row.name for row in fit.coefficients if row.estimate is not None} for fit in fits]
    differing = set.union(*estimated) - set.intersection(*estimated)
    differing |= set().union(*names) - set(names[0]).intersection(*names)
    if differing or any(order != names[0] for order in names):
        raise InsufficientDataError(
            "terms_differ_by_imputation",
            "the imputations do not all estimate {terms}, so the fits cannot be pooled; merge rare levels, give cut() "
            "fixed breaks, or leave that variable out",
            terms=listed(sorted(differing)) or "the terms in one order",
        )


def _warn_of_varying_rows(fits: Sequence[Fit], warn: Warn) -> None:
    sizes = [fit.statistics["nobs"] or 0 for fit in fits]
    if min(sizes) < max(sizes):
        wording = (
            "the imputations have {least:,.0f} to {most:,.0f} rows here, and N is their mean; for one sample, choose "
            "the rows by columns that were not imputed"
        )
        warning = Notice("imputed_samples_differ", wording, least=min(sizes), most=max(sizes))
        warn(warning.prefixed(f"for {fits[0].level}, " if fits[0].level else ""))


def _pooled_fit(fits: Sequence[Fit], first: str) -> Fit:
    """Pool one fit from each imputation. `first` is the condition that chooses the first of those."""
    model = fits[0]
    # Every imputation gets the same typical values and ranges, so that all predict at the same points.
    inputs = {name: _common_input([fit.design.inputs[name] for fit in fits]) for name in model.design.inputs}
    stages = tuple(_pooled_fit(stage, first) for stage in zip(*(fit.first_stages for fit in fits)))
    fits = [replace(fit, design=replace(fit.design, inputs=inputs), first_stages=()) for fit in fits]

    std_errors = np.array([[row.std_error for row in fit.coefficients] for fit in fits], dtype=float)
    pooled = pool(np.array([fit.estimates for fit in fits]), std_errors**2, np.mean([*map(term_df, fits)], axis=0))
    statistic, *tests = infer(pooled.estimate, pooled.std_error, pooled.df, model.confidence)
    numbers = np.array([pooled.estimate, pooled.std_error, statistic, pooled.df, *tests]).T
    coefficients = tuple(map(coefficient_of, model.parameters, numbers.tolist()))
    covariance = total_covariance(
        np.array([[*fit.estimates, *fit.centre[-1:]] for fit in fits]),
        np.array([fit.covariance_with_centre() for fit in fits]),
    )
    fmi = list(map(defined, pooled.fmi))

    statistics = {name: _pooled_statistic(name, fits) for name in model.statistics}
    statistics |= {"imputations": len(fits), "largest_fmi": max(filter(None, fmi), default=None)}
    df = min(filter(None, (row.df for row in coefficients)), default=None)
    if "f_statistic" in statistics:
        statistics["f_statistic"], statistics["f_p_value"], df = _f_test(fits, pooled.estimate) or (None, None, df)
    clusters = {name: round(np.mean([fit.errors.clusters[name] for fit in fits])) for name in model.errors.clusters}
    details = _averaged([{name: value for name, value in fit.details.items() if name != IMPUTATION} for fit in fits])
    return replace(
        fits[0],
        coefficients=coefficients,
        errors=replace(model.errors, df=df, clusters=clusters, is_repaired=any(fit.errors.is_repaired for fit in fits)),
        statistics=statistics,
        vcov=covariance[: len(coefficients), : len(coefficients)].copy(),
        vcov_root=None,
        details=details | {POOLED: {"first": first, "fmi": fmi, "fits": [to_record(fit) for fit in fits]}},
        centre=tuple(np.mean([fit.centre for fit in fits], axis=0).tolist()),
        centre_covariance=tuple(covariance[-1].tolist()) if model.centre else (),
        residual_quantiles=(),
        first_stages=stages,
    )


def _common_input(inputs: Sequence[Input]) -> Input:
    """Return an input's mean or most frequent mode over the imputations, and its range or values in them all."""
    typical, span, _ = inputs[0]
    centres = np.concatenate([described.typical.values for described in inputs])
    values = np.unique(np.concatenate([described.span.values for described in inputs]))
    is_discrete = all(described.is_discrete for described in inputs)
    if np.isin(centres, values).all() and is_discrete:
        modes, counts = np.unique(centres, return_counts=True)
        centre = modes[[counts.argmax()]]
    else:
        centre = centres.mean(keepdims=True)
    return Input(typical.with_values(centre), span.with_values(values if is_discrete else values[[0, -1]]), is_discrete)


def _pooled_statistic(name: str, fits: Sequence[Fit]) -> float | None:
    """Return a statistic that all the fits share or that a rule can pool, and None for any other."""
    given = [fit.statistics.get(name) for fit in fits]
    if len(set(given)) == 1:
        return given[0]
    values = np.array(given, dtype=float)
    if np.isnan(values).any():
        return None
    if name in _R_SQUARED:
        return defined(pool_r_squared(values))
    if name == "outcome_mean":
        return float(values.mean())
    return round(values.mean()) if fits[0].estimator.statistic(name).style == "count" else None


def _f_test(fits: Sequence[Fit], estimates: Floats) -> tuple[float, float, float | None] | None:
    """Return the statistic, p-value and degrees of freedom of the test D1 that every slope is zero."""
    if any(fit.statistics["f_statistic"] is None for fit in fits):
        return None
    slopes = [
        index
        for index, row in enumerate(fits[0].coefficients)
        if row.role == "coefficient" and row.term != INTERCEPT and row.estimate is not None
    ]
    gradients = np.eye(len(estimates) + bool(fits[0].centre))[slopes]
    if (result := PooledContrasts(list(fits)).wald(estimates[slopes], gradients)) is None:
        return None
    statistic, df = result
    return statistic, f_p_value(statistic, len(slopes), df), defined(df)


def _averaged(details: Sequence[Any]) -> Any:
    """Return the fits' details with each number that differs, such as a variance, replaced by its mean."""
    first = details[0]
    if all(other == first for other in details):
        return first
    if all(isinstance(other, float) for other in details):
        return float(np.mean(details))
    if all(isinstance(other, dict) and other.keys() == first.keys() for other in details):
        return {name: _averaged([other[name] for other in details]) for name in first}
    if all(isinstance(other, list | tuple) and len(other) == len(first) for other in details):
        return [_averaged(items) for items in zip(*details)]
    return first

"""Runs an analysis of models that may be pooled over imputations. One that has not declared how it pools is refused."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, cast

import numpy as np

from regpress.analyses.base import Analysis
from regpress.analyses.columns import INFERENCE, Columns, check_names, numbers, stack
from regpress.analyses.derived import model_behind
from regpress.analyses.inputs import Inputs
from regpress.analyses.of_rows import AnalysisOfRows
from regpress.data.frame import Frame
from regpress.data.stacks import check_counted_once
from regpress.expressions.vector import Floats
from regpress.models.pooled import IMPUTATION, check_not_pooled, complete_df, imputation_count, imputed_fits, term_df
from regpress.models.results.fit import Fit, defined
from regpress.models.rows.workspace import Workspace
from regpress.models.rubin import pool
from regpress.models.sample.imputations import imputations_of
from regpress.models.sample.preparation import ModelData, prepare, variants
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import ignore
from regpress.spec.parts import DataName, ModelName


def _imputed_data(fit: Fit, inputs: Inputs) -> ModelData:
    """Return the data that one of `imputed_fits` was fitted to."""
    model = inputs.model(fit.name)
    if model.results or fit.name.endswith(".first_stage"):
        # A saved fit and a first stage have no rows, and this raises the fault that says so.
        return inputs.model_data(fit.name)[0]
    imputations = imputations_of(model, inputs.frame(str(model.data)), inputs.params)
    assert imputations is not None
    workspace = Workspace(imputations.frame(fit.details[IMPUTATION]), inputs.params)
    level = fit.name.partition(".")[2]
    (variant,) = (variant for variant in variants(model, workspace, ignore) if variant.level == level)
    return prepare(model, variant, workspace, ignore)


def _fits_by_imputation(fit: Fit) -> list[Fit]:
    """Return the fit of each imputation, under the name that the pooled fit has in this spec."""
    return [replace(imputed, name=fit.name, level=fit.level) for imputed in imputed_fits(fit)]


def imputed_samples(fit: Fit, inputs: Inputs) -> Callable[[], list[ModelData]] | None:
    """Return a function that gives the data of each imputation behind a fit, or None if the fit is not pooled."""
    source = model_behind(fit)
    if source is None or not imputation_count(source):
        return None
    if inputs.model(source.name).results or source.name.endswith(".first_stage"):
        return list
    return cache(lambda: [_imputed_data(imputed, inputs) for imputed in _fits_by_imputation(source)])


class _InputsOfImputation:
    """The `Inputs` in which each pooled model is the fit of one imputation, or of its last if it has fewer."""

    def __init__(self, inputs: Inputs, imputed: dict[str, list[Fit]], index: int) -> None:
        self._inputs = inputs
        self._fits = {name: fits[min(index, len(fits) - 1)] for name, fits in imputed.items()}
        self.model_data = cache(self._model_data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inputs, name)

    def fits(self, name: str) -> list[Fit]:
        return [self._fits.get(fit.name, fit) for fit in self._inputs.fits(name)]

    def _model_data(self, name: str) -> list[ModelData]:
        fits = self.fits(name)
        if fits[0].name not in self._fits:
            return self._inputs.model_data(name)
        return [_imputed_data(fit, self._inputs) for fit in fits]


def analysis_rows(analysis: Analysis, inputs: Inputs) -> Frame:
    """Return an analysis's rows, pooled if its models are. Raise a fault if it would count a row twice."""
    what = f"`kind: {analysis.kind}`"
    # A subclass computes something else, so it does not inherit the declaration.
    pooling = vars(type(analysis)).get("pooling")
    pooled: dict[str, Fit] = {}
    for name in analysis.references():
        with blame(name):
            if isinstance(name, ModelName):
                pooled |= {fit.name: fit for fit in inputs.fits(name) if imputation_count(fit)}
                if pooled and pooling is None:
                    check_not_pooled(next(iter(pooled.values())), what)
            # An analysis of rows checks them after its steps, which may stack them or choose one version.
            elif isinstance(name, DataName) and not isinstance(analysis, AnalysisOfRows):
                check_counted_once(inputs.frame(name), what)
    if not pooled or pooling == "pooled_fit":
        return analysis.rows(inputs)
    if getattr(analysis, "intervals", None) == "simulation":
        raise Fault("simulation_not_pooled", "simulated intervals cannot be pooled; use `intervals: delta`")
    imputed = {name: _fits_by_imputation(fit) for name, fit in pooled.items()}
    results = [
        analysis.rows(cast(Inputs, _InputsOfImputation(inputs, imputed, index)))
        for index in range(max(map(len, imputed.values())))
    ]
    return _pooled_rows(analysis, results, imputed)


def _pooled_rows(analysis: Analysis, results: Sequence[Frame], imputed: dict[str, list[Fit]]) -> Frame:
    """Pool the rows of each pooled model over the imputations' results, and keep those of other models."""
    first = results[0]
    check_names(first.columns, ["fmi"])
    parts = []
    df = dict(first.provenance.df)
    for heading, name in first.provenance.models.items():
        by_imputation = [
            result.take(np.array(result["model"].texts()) == heading)
            for result in results[: len(imputed[name]) if name in imputed else 1]
        ]
        if name in imputed:
            parts.append(_pooled_columns(analysis, by_imputation, imputed[name]))
            df[name] = list(map(defined, parts[-1]["df"].values))
        else:
            parts.append(by_imputation[0].columns)
    return replace(first, columns=stack(parts)).with_provenance(df=df)


def _pooled_columns(analysis: Analysis, results: Sequence[Frame], fits: Sequence[Fit]) -> Columns:
    first = results[0]
    for name in (name for name in first.columns if name not in (*INFERENCE, "df")):
        if any(result.columns[name].texts() != first.columns[name].texts() for result in results):
            raise Fault(
                "rows_differ_by_imputation",
                "the rows for {fit} differ between imputations in {name}, so they cannot be pooled; ask for values "
                "that every imputation has",
                fit=fits[0].name,
                name=name,
            )
    estimates, errors = (np.array([result[name].values for result in results]) for name in ("estimate", "std_error"))
    if analysis.gives_ratios(fits[0]):
        estimates, errors = np.log(estimates), errors / estimates
    pooled = pool(estimates, errors**2, np.mean([*map(_df_of_rows, results, fits)], axis=0))
    columns = analysis.pooled_inference(pooled, first, fits[0]) | {"df": pooled.df, "fmi": pooled.fmi}
    return first.columns | numbers(columns)


def _df_of_rows(rows: Frame, fit: Fit) -> Floats:
    """Return the degrees of freedom to pool one imputation's rows with. Unknown ones are the fewest of any term."""
    if "df" in rows.columns:
        df = rows["df"].values
    elif known := rows.provenance.df.get(fit.name):
        df = np.array(known, dtype=float)
    else:
        df = np.full(rows.rows, np.nan)
    return np.where(np.isnan(df), term_df(fit).min(), complete_df(fit, df))

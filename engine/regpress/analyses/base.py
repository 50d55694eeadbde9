"""What all analyses share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic_core import core_schema

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.data.steps.combine import stacked
from regpress.expressions.vector import Floats, Vector, factor, logical, number
from regpress.models.results.fit import Fit
from regpress.models.results.inference import infer, standard_errors
from regpress.notices.faults import Fault
from regpress.notices.notice import place_of
from regpress.notices.phrases import listed
from regpress.spec.params import Params
from regpress.spec.parts import SCALAR_SCHEMA, ModelName, Part, Prose, Word, key
from regpress.text.inline import Text

Columns = dict[str, Vector]


class Headed(tuple[tuple[Text | None, ModelName], ...]):
    """Models as a list, or as `heading: model`."""

    @classmethod
    def read(cls, raw: Any, params: Params) -> "Headed":
        items = raw if isinstance(raw, list) else [raw]
        pairs = [pair for item in items for pair in (item.items() if isinstance(item, dict) else [(None, item)])]
        if not pairs or not all(isinstance(model, str) for _, model in pairs):
            raise Fault(
                "models_shape", "give models as a list, [a, b], or with headings, {{Baseline: a, Full: b}}", at=raw
            )
        return cls(
            (heading and Prose.read(Word(heading, place_of(heading)), params), ModelName(model, place_of(model)))  # type: ignore[attr-defined]
            for heading, model in pairs
        )

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(lambda raw, info: cls.read(raw, info.context or {}))

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return {"type": [*SCALAR_SCHEMA["type"], "array", "object"]}

    def fits(self, inputs: Inputs) -> list[tuple[str, Fit]]:
        """Each fit with the name that rows give it."""
        return [
            (fit.name if heading is None else f"{heading}: {fit.level}" if fit.level else str(heading), fit)
            for heading, name in self
            for fit in inputs.fits(name)
        ]


class Analysis(Part):
    kind: Word = key(..., "The kind of analysis.")

    def rows(self, inputs: Inputs) -> Frame:
        raise NotImplementedError


class ChoosesModels(Part):
    model: ModelName | None = key(None, "The model.")
    models: Headed | None = key(None, "Several models, as a list or as `name in the rows: model`.")

    def check(self) -> None:
        if (self.model is None) == (self.models is None):
            raise Fault("model_and_models", "give either `model` or `models`")

    @property
    def chosen(self) -> Headed:
        return self.models or Headed([(None, self.model)] if self.model else [])


class OfModels(Analysis, ChoosesModels):
    pass


def only_fit(fits: Sequence[Fit], name: str) -> Fit:
    if len(fits) > 1:
        raise Fault(
            "several_fits",
            "{name} has several fits; name one of {fits}",
            name=name,
            fits=listed(fit.name for fit in fits),
            at=name,
        )
    return fits[0]


def with_inference(estimate: Floats, std_error: Floats, df: Floats | float, confidence: float) -> Columns:
    results = infer(estimate, std_error, df, confidence)._asdict()
    return {name: number(values) for name, values in {"estimate": estimate, "std_error": std_error, **results}.items()}


def reference_df(fit: Fit, gradients: Floats) -> Floats:
    """The model's degrees of freedom; where they differ by term, the fewest among the terms involved."""
    own = np.array([np.inf if row.df is None else row.df for row in fit.coefficients])
    return np.where(gradients != 0, own, np.inf).min(
        axis=1, initial=np.inf if fit.errors.df is None else max(own.min(), fit.errors.df)
    )


def delta_columns(fit: Fit, estimates: Floats, gradients: Floats) -> Columns:
    """Inference by the delta method. Terms without an estimate count as zero, as in R's predict."""
    covariance, used = fit.covariance(), ~np.isnan(fit.estimates)
    variances = ((gradients @ np.nan_to_num(covariance)) * gradients).sum(axis=1)
    variances[(gradients[:, used & np.isnan(covariance.diagonal())] != 0).any(axis=1)] = np.nan
    return with_inference(estimates, standard_errors(variances), reference_df(fit, gradients), fit.confidence)


def by_model(parts: Sequence[tuple[str, Mapping[str, Vector]]], about: dict[str, Any] | None = None) -> Frame:
    """Each model's rows under the last's, after a `model` column."""
    sizes = [len(next(iter(columns.values()))) for _, columns in parts]
    result = {"model": factor(name for name, _ in parts).take(np.repeat(np.arange(len(parts)), sizes))}
    for name in dict.fromkeys(name for _, columns in parts for name in columns):
        pieces = [columns.get(name, logical(np.zeros(size), True)) for (_, columns), size in zip(parts, sizes)]
        result[str(name)] = stacked(name, pieces)
    return Frame(result, about=about or {})

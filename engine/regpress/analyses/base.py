"""What all analyses share: their base class, and the keys that choose models."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from regpress.analyses.columns import inference
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.vector import Floats
from regpress.models.results.fit import Fit
from regpress.models.rubin import Pooled
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import place_of
from regpress.notices.phrases import listed
from regpress.spec.params import Params
from regpress.spec.parts import SCALAR_SCHEMA, ModelName, Part, Prose, Structured, Word, key
from regpress.text.inline import Text


class NamedFit(NamedTuple):
    # The fit's name in the `model` column of the results.
    heading: str
    fit: Fit


class ModelList(Structured, tuple[tuple[Text | None, ModelName], ...]):
    """The value of a `models` key: pairs of an optional heading and a model's name."""

    @classmethod
    def read(cls, raw: Any, params: Params) -> "ModelList":
        pairs: list[tuple[Any, Any]] = []
        for item in raw if isinstance(raw, list) else [raw]:
            pairs += item.items() if isinstance(item, dict) else [(None, item)]
        if not pairs or not all(isinstance(model, str) for _, model in pairs):
            raise Fault(
                "models_shape", "give models as a list, [a, b], or with headings, {{Baseline: a, Full: b}}", at=raw
            )
        return cls(
            (heading and Prose.read(Word(heading, place_of(heading)), params), ModelName(model, place_of(model)))  # type: ignore[attr-defined]
            for heading, model in pairs
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return {"type": [*SCALAR_SCHEMA["type"], "array", "object"]}

    def fits(self, inputs: Inputs) -> list[NamedFit]:
        return [NamedFit(_heading_of(fit, heading), fit) for heading, name in self for fit in inputs.fits(name)]

    def model_data(self, inputs: Inputs) -> list[ModelData]:
        """Return the data that each of `fits` was fitted to."""
        return [data for _, name in self for data in inputs.model_data(name)]


def _heading_of(fit: Fit, heading: Text | None) -> str:
    if heading is None:
        return fit.name
    return f"{heading}: {fit.level}" if fit.level else str(heading)


class Analysis(Part):
    """An entry of `analyses`. A subclass declares its keys, and gives its result from `rows`."""

    kind: Word = key(..., "The kind of analysis.")
    # How it treats a model that is pooled over imputations, which is refused unless the class itself sets this.
    # "pooled_fit": it reads only that fit's numbers and `Contrasts`. "each_imputation": it runs once for each, and its
    # rows are pooled; they need `model`, the columns of `INFERENCE`, and `models` in their provenance.
    pooling: ClassVar[Literal["pooled_fit", "each_imputation"] | None] = None

    def rows(self, inputs: Inputs) -> Frame:
        raise NotImplementedError

    def gives_ratios(self, fit: Fit) -> bool:
        """Return whether the estimates from this fit are ratios, which are pooled as logarithms."""
        return False

    def pooled_inference(self, pooled: Pooled, rows: Frame, fit: Fit) -> dict[str, Floats]:
        """Return the columns of `INFERENCE` for pooled estimates. `rows` and `fit` are the first imputation's."""
        return inference(pooled.estimate, pooled.std_error, pooled.df, fit.confidence)

    def as_fit(self, rows: Frame, source: Fit) -> Fit:
        """Return the rows that came from one fit as a fit of their own, with a coefficient for each row in order.

        A kind needs this if its rows have a `term` and an `estimate`, and their provenance has `models`.
        """
        raise NotImplementedError


class ChoosesModels(Part):
    model: ModelName | None = key(None, "The model.")
    models: ModelList | None = key(None, "Several models, as a list or as `name in the rows: model`.")

    def check(self) -> None:
        if (self.model is None) == (self.models is None):
            raise Fault("model_and_models", "give either `model` or `models`")

    @property
    def chosen(self) -> ModelList:
        return self.models or ModelList([(None, self.model)] if self.model else [])


class OfModels(Analysis, ChoosesModels):
    """An analysis that is repeated for each fit of its models."""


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


def provenance_of(fits: Sequence[NamedFit]) -> Provenance:
    """Return the provenance of estimates that come from these fits, with intervals at their level of confidence."""
    return Provenance(confidence=fits[0].fit.confidence, models={heading: fit.name for heading, fit in fits})

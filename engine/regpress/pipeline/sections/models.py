"""The `models` section."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from regpress.models.fitting import fit_model
from regpress.models.results import saved
from regpress.models.results.fit import Fit
from regpress.models.results.summary import summarise
from regpress.models.sample.preparation import ModelData
from regpress.models.schema import Model
from regpress.notices.faults import Fault, InsufficientDataError, unknown
from regpress.pipeline.file_names import safe_names
from regpress.pipeline.plan.inheritance import inherited_model
from regpress.pipeline.sections.base import File, Section, Target, Writing
from regpress.registry import Registry, RegistryEntry
from regpress.spec.loader import Located, Mapping
from regpress.spec.parts import Part

if TYPE_CHECKING:
    from regpress.pipeline.graph.inputs import TargetInputs
    from regpress.pipeline.plan.outline import Outline
    from regpress.pipeline.plan.spec import Spec

_FIRST_STAGE = "first_stage"


def level_of(name: str) -> str:
    """The `female` of `m.female` or of `m.female.first_stage`; empty for a whole model."""
    return name.partition(".")[2].removesuffix(_FIRST_STAGE).removesuffix(".")


def is_first_stage(name: str) -> bool:
    return name.endswith(f".{_FIRST_STAGE}")


def chosen_fits(name: str, fits: list[Fit]) -> list[Fit]:
    """All of a model's fits; or one, as `m.female` or `m.2`; or their first stages, as `m.first_stage`."""
    if level := level_of(name):
        levels = [fit.level for fit in fits]
        if level not in levels:
            raise unknown(f"fit of {name.partition('.')[0]} named", level, [*filter(None, levels), _FIRST_STAGE], name)
        fits = [fits[levels.index(level)]]
    if not is_first_stage(name):
        return fits
    if not fits[0].first_stages:
        raise Fault(
            "no_first_stage",
            "{model} has no instruments, so it has no first stage; remove `.first_stage`",
            model=fits[0].name,
            at=name,
        )
    return [stage for fit in fits for stage in fit.first_stages]


def file_stems(name: str, fits: Sequence[Fit]) -> list[str]:
    """What each of a model's fits is called in `models/`, and in an export's `estimates.csv`."""
    levels = safe_names([fit.level for fit in fits])
    return [f"{name}.{level}" if fit.level else name for fit, level in zip(fits, levels)]


def model_files(name: str, fits: Sequence[Fit]) -> Iterator[File]:
    for stem, fit in zip(file_stems(name, fits), fits):
        yield f"models/{stem}.json", saved.to_json(fit)


def _check_rows(data: ModelData, min_rows: int) -> None:
    rows = len(data.y)
    if rows < min_rows:
        raise InsufficientDataError(
            "below_min_rows", "`min_rows` is {min_rows:,} and it has {rows:,}", rows=rows, min_rows=min_rows
        )


def _fit_if_possible(model: Model, min_rows: int, inputs: TargetInputs) -> list[Fit]:
    """Return no fits, with a warning, if the data cannot fit the model. A mistake in the spec is still a fault."""
    name = inputs.target.name
    # Outside the `try`, because a fault in the dataset is not the model's to excuse.
    inputs.graph.workspace(inputs.graph.spec.rows(str(model.data)))
    try:
        samples = list(inputs.prepared(name, inputs.warn))
        for _, data in samples:
            _check_rows(data, min_rows)
        return [fit_model(name, data, inputs.warn, level) for level, data in samples]
    except InsufficientDataError as fault:
        inputs.leave_out(fault)
        return []


class Models(Section[Model, list[Fit]]):
    key = "models"
    noun = "model"
    example = "formula: y ~ x"
    kinds = Registry("model", {"": RegistryEntry("regpress.models.schema:Model")})
    default = ""
    folder = "models"
    is_answer = True

    def inherited(self, name: Located, own: Mapping, kind: type[Part], defaults: Mapping, outline: Outline) -> Mapping:
        return inherited_model(name, Mapping(outline.models), defaults, outline.term_sets)

    def reads_a_dataset(self, kind: type[Part], tree: Mapping) -> bool:
        return "results" not in tree

    def is_optional(self, target: Target[Model, list[Fit]], spec: Spec) -> bool:
        return spec.part(target).optional is not None

    def is_left_out(self, value: list[Fit]) -> bool:
        return not value

    def compute(self, part: Model, inputs: TargetInputs) -> list[Fit]:
        if part.results:
            from regpress.models.results.outside import read_results

            return [read_results(inputs.target.name, part, inputs.file, inputs.warn)]
        if part.se.permute:
            from regpress.analyses.mutated import check_treatment_has_no_products

            check_treatment_has_no_products(part, inputs)
        if part.optional is not None:
            return _fit_if_possible(part, part.optional.min_rows, inputs)
        name = inputs.target.name
        return [fit_model(name, data, inputs.warn, level) for level, data in inputs.prepared(name, inputs.warn)]

    def to_bytes(self, value: list[Fit]) -> bytes:
        return json.dumps([saved.to_record(fit) for fit in value]).encode()

    def from_bytes(self, data: bytes) -> list[Fit]:
        return [saved.from_record(record) for record in json.loads(data)]

    def files(self, target: Target[Model, list[Fit]], writing: Writing) -> Iterator[File]:
        return model_files(target.name, writing.graph.value(target))

    def names_in(self, value: list[Fit]) -> list[str]:
        names = []
        for fit in value:
            names += [fit.name, fit.outcome, *fit.statistics, *(row.term for row in fit.coefficients)]
        return names

    def describe(self, name: str, inputs: TargetInputs) -> list[str]:
        return [f"Model {fit.name}\n{summarise(fit)}" for fit in inputs.fits(name)]


MODELS = Models()

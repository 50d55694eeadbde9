"""Translates any part of a spec into R, by calling the module for its section."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from regpress.r_export.analyses import analysis_chunk
from regpress.r_export.chunk import Chunk
from regpress.r_export.datasets import dataset_chunk
from regpress.r_export.figures import figure_chunk
from regpress.r_export.models import model_chunk, model_printout
from regpress.r_export.tables import table_chunk
from regpress.r_export.translation import ExportInputs, Translation

_MAX_ROWS_PRINTED = 40


@dataclass(frozen=True)
class ResolvedPart:
    """A part of a spec whose value regpress has computed."""

    # One of "dataset", "model", "analysis", "table" and "figure".
    noun: str
    name: str
    # Its validated keys; None if it was skipped because an optional model could not be fitted.
    definition: Any
    # The names of the parts that it reads.
    needs: tuple[str, ...]
    # Whether it is a model or an analysis, or is computed from one.
    depends_on_estimates: bool

    def __str__(self) -> str:
        return f"{self.noun} {self.name}"


def new_translation(inputs: ExportInputs, frames: Iterable[str], models: Iterable[str]) -> Translation:
    """Return a translation in which the spec's datasets, analyses and models have the first choice of R variables."""
    translation = Translation(inputs)
    for name in frames:
        translation.variable("data", name)
    for name in models:
        translation.variable("model", name)
    return translation


def chunk_of(part: ResolvedPart, translation: Translation) -> Chunk:
    """Return the part's R code, or raise `Unrepeatable` if there is none."""
    match part.noun:
        case "dataset":
            return dataset_chunk(part.name, part.definition, translation, has_estimates=part.depends_on_estimates)
        case "model":
            return model_chunk(part.name, translation)
        case "analysis":
            return analysis_chunk(part.name, part.definition, translation)
        case "table":
            return table_chunk(part.definition, translation)
    return figure_chunk(part.name, part.definition, translation)


def printing_statements(part: ResolvedPart, translation: Translation, chunk: Chunk) -> list[str]:
    """Return the statements that show a translated part's result in a handout, and note in `chunk` what they need."""
    match part.noun:
        case "model":
            return [model_printout(fitted, chunk) for fitted in translation.fits(part.name)]
        case "analysis":
            rows = translation.frame(part.name)
            return [f"head({rows})" if translation.inputs.frame(part.name).rows > _MAX_ROWS_PRINTED else rows]
        case "figure":
            return [translation.variable("figure", part.name)]
    return []

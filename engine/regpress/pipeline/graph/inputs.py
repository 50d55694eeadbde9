"""Resolves the names that one target reads to their values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from regpress.analyses.derived import model_behind
from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.expressions.vector import Mask
from regpress.models.pooled import cannot_pool
from regpress.models.results.fit import Fit
from regpress.models.sample.imputations import imputations_of
from regpress.models.sample.preparation import ModelData, prepare, variants
from regpress.models.schema import Model
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice, Warn, ignore
from regpress.pipeline.graph.fit_names import chosen_fits, is_first_stage, level_of
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.plan.sections import DATA, FIGURES, AnyTarget, Target
from regpress.spec.parts import Part, Word
from regpress.spec.theme import Theme
from regpress.text.inline import Text

if TYPE_CHECKING:
    from regpress.figures.base import FigureSpec

T = TypeVar("T")


def _needs_model_rows(name: str) -> Fault:
    return Fault(
        "needs_model_rows",
        "this needs the rows behind {name}, which only a model with its own `formula` has; use one",
        name=name,
        at=name,
    )


class TargetInputs:
    """The `analyses.inputs.Inputs` of one target while it is computed. It collects that target's warnings."""

    def __init__(self, graph: Graph, target: AnyTarget, columns: frozenset[str] | None = None) -> None:
        self.graph = graph
        self.target = target
        # The columns to read of a dataset's file; None for all of them.
        self.columns = columns
        self.params = graph.spec.params
        self.warnings: list[Notice] = []
        # Under `common_sample`: the fits that stand in for each model's own, and their rows.
        self.refits: dict[str, list[Fit]] = {}
        self.common_rows: Mask | None = None
        self._fits_of_rows: dict[AnyTarget, list[Fit]] = {}

    @property
    def labels(self) -> Mapping[str, Text]:
        return self.graph.spec.outline.labels

    @property
    def theme(self) -> Theme:
        return self.graph.spec.outline.theme

    @property
    def is_check_only(self) -> bool:
        return self.graph.options.is_check_only

    @property
    def has_roster(self) -> bool:
        return self.graph.spec.has_roster

    def warn(self, warning: Notice) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def leave_out(self, fault: Fault) -> None:
        """Replace the warnings of an optional target with the one that says why it is left out."""
        wording = "left out, with all that uses it, since its data are insufficient: {reason}"
        self.warnings[:] = [Notice("optional_model_left_out", wording, reason=fault.notices[0].message)]

    def frame(self, name: str) -> Frame:
        rows = self.graph.spec.rows(name)
        if self.target.section.is_exhibit and rows in self.graph.spec.needs.get(self.target, []):
            return self.graph.used_columns(rows)
        return self.graph.value(rows)

    def dataset(self, name: str) -> Dataset | None:
        """Return the definition of a dataset, or None if the name is an analysis's."""
        part = self.definition(name)
        return part if isinstance(part, Dataset) else None

    def definition(self, name: str) -> Part:
        """Return the definition of a dataset or of an analysis."""
        return self.graph.part(self.graph.spec.rows(name))

    def source(self, name: str) -> Frame | None:
        """Return a dataset's rows before its steps and other keys apply, or None if it is simulated."""
        return self.read_source(self.graph.spec.target(DATA, name), ignore)

    def read_source(
        self, target: Target[Dataset, Frame], warn: Warn, columns: frozenset[str] | None = None
    ) -> Frame | None:
        dataset = self.graph.part(target)
        if dataset.from_:
            return self.frame(dataset.from_)
        return self.graph.read_source(target, columns, warn)

    def fits(self, name: str) -> list[Fit]:
        if rows := self.graph.spec.rows_as_model(name):
            return chosen_fits(name, self.fits_of_rows(rows))
        target = self.graph.spec.model(name)
        return chosen_fits(name, self.refits.get(target.name) or self.graph.value(target))

    def fits_of_rows(self, rows: Target[Any, Frame]) -> list[Fit]:
        """Return the estimates in a dataset or an analysis as fits."""
        from regpress.analyses.row_fits import as_fits

        if rows not in self._fits_of_rows:
            graph = self.graph
            frame = graph.value(rows)
            analyses = [(graph.part(target), graph.value(target)) for target in graph.spec.analyses_behind(rows)]
            self._fits_of_rows[rows] = as_fits(rows.name, frame, analyses, self.fits, self.warn)
        return self._fits_of_rows[rows]

    def _fitted_names(self, name: str) -> list[str]:
        """Return `[name]`, or for rows that stand for a model, the names of the fits that they were computed from."""
        if self.graph.spec.rows_as_model(name) is None:
            return [name]
        sources = [model_behind(fit) for fit in self.fits(name)]
        if not all(sources):
            raise _needs_model_rows(name)
        return [source.name for source in sources if source]

    def model(self, name: str) -> Model:
        if self.graph.spec.rows_as_model(name) and not all(map(model_behind, self.fits(name))):
            # Such rows have no definition as a model, but their column `model` divides them as `split` would.
            return Model.model_construct(split=Word("model"))
        return self.graph.part(self.graph.spec.model(self._fitted_names(name)[0]))

    def figure(self, name: str) -> FigureSpec:
        return self.graph.part(self.graph.spec.target(FIGURES, name))

    def prepared(self, name: str, warn: Warn, within: Mask | None = None) -> Iterator[tuple[str, ModelData]]:
        """Yield the level and the prepared data of each of a model's fits."""
        model = self.graph.part(self.graph.spec.model(name))
        if model.results or is_first_stage(name):
            raise _needs_model_rows(name)
        workspace = self.graph.workspace(self.graph.spec.rows(str(model.data)))
        if imputations := imputations_of(model, workspace.frame, self.params):
            raise cannot_pool(f"what the {self.target} computes from its rows", name, imputations.first)
        for variant in variants(model, workspace, warn):
            if level_of(name) in ("", variant.level):
                prefix = f"for {variant.level}, " if variant.level else ""
                with blame(None, prefix):
                    data = prepare(model, variant, workspace, warn, within)
                yield variant.level, data

    def model_data(self, name: str) -> list[ModelData]:
        self.fits(name)  # Raises if the model cannot be fitted.
        samples = []
        for fitted in self._fitted_names(name):
            within = self.common_rows if self.graph.spec.model(fitted).name in self.refits else None
            samples += [data for _, data in self.prepared(fitted, ignore, within)]
        return samples

    def file(self, path: str) -> bytes:
        """Return the bytes of a file, by its path from the spec, and record it among the build's inputs."""
        return self.graph.files.read(path)

    def map(self, work: Callable[[Any], T], tasks: Sequence[Any], label: str) -> Iterator[T]:
        return self.graph.shared.workers.map(work, tasks, f"{label} ({self.target.name})")

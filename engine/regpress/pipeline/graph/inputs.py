"""The names that one node reads, resolved to values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.data.steps import frames_named
from regpress.expressions.vector import Mask
from regpress.models.fitting import fit_model
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData, prepare, variants
from regpress.models.schema import Model
from regpress.notices.faults import Fault, blame, unknown
from regpress.notices.notice import Notice, Warn, ignore
from regpress.notices.phrases import listed
from regpress.pipeline.graph.sources import Redraw
from regpress.pipeline.plan.loading import Node
from regpress.spec.theme import Theme
from regpress.text.inline import Text

if TYPE_CHECKING:
    from regpress.pipeline.graph.graph import Graph

T = TypeVar("T")
_STAGE = "first_stage"


def _level_of(name: str) -> str:
    return name.partition(".")[2].removesuffix(_STAGE).removesuffix(".")


def chosen_fits(name: str, fits: list[Fit]) -> list[Fit]:
    """All of a model's fits; or one, as `m.female`; or their first stages, as `m.first_stage`."""
    if level := _level_of(name):
        if level not in (levels := [fit.level for fit in fits]):
            raise unknown(f"fit of {name.partition('.')[0]} named", level, [*filter(None, levels), _STAGE], name)
        fits = [fits[levels.index(level)]]
    if not name.endswith(f".{_STAGE}"):
        return fits
    if not fits[0].first_stages:
        raise Fault(
            "no_first_stage",
            "{fits} has no instruments, so it has no first stage; remove `.{stage}`",
            fits=fits[0].name,
            stage=_STAGE,
            at=name,
        )
    return [stage for fit in fits for stage in fit.first_stages]


class NodeInputs:
    def __init__(self, graph: "Graph", node: Node) -> None:
        self.graph, self.node, self.params = graph, node, graph.spec.params
        self.warnings: list[Notice] = []
        self.refits: dict[str, list[Fit]] = {}

    @property
    def labels(self) -> Mapping[str, Text]:
        return self.graph.spec.outline.labels

    @property
    def rehearsal(self) -> bool:
        return self.graph.rehearsal

    def warn(self, warning: Notice) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def frame(self, name: str) -> Frame:
        return self.graph.value(self.graph.spec.node("data", name))

    def fits(self, name: str) -> list[Fit]:
        node = self.graph.spec.node("models", name)
        return chosen_fits(name, self.refits.get(node.name) or self.graph.value(node))

    def model(self, name: str) -> Model:
        return self.graph.part(self.graph.spec.node("models", name))

    def dataset(self, name: str) -> Dataset | None:
        """The spec of a dataset; None for an analysis."""
        node = self.graph.spec.node("data", name)
        return self.graph.part(node) if node.section == "data" else None

    def source(self, name: str) -> Frame | None:
        """A dataset's rows before its own keys apply; None for a simulated one."""
        return self.graph.source(self.graph.spec.node("data", name), ignore)

    @property
    def theme(self) -> Theme:
        return self.graph.spec.outline.theme

    def figure(self, name: str) -> Any:
        return self.graph.part(self.graph.spec.node("figures", name))

    def prepared(self, name: str, warn: Warn, within: Mask | None = None) -> Iterator[tuple[str, ModelData]]:
        model = self.model(name)
        if model.results or name.endswith(f".{_STAGE}"):
            raise Fault(
                "needs_model_rows",
                "this needs the rows behind {name}, which only a model with its own `formula` has; use one",
                name=name,
                at=name,
            )
        workspace = self.graph.workspace(self.graph.spec.node("data", str(model.data)))
        for variant in variants(model, workspace, warn):
            if _level_of(name) in ("", variant.level):
                with blame(None, f"for {variant.level}, " * bool(variant.level)):
                    data = prepare(model, variant, workspace, warn, within)
                yield variant.level, data

    def model_data(self, name: str) -> list[ModelData]:
        self.fits(name)
        return [data for _, data in self.prepared(name, ignore)]

    def share_sample(self, names: Sequence[str]) -> None:
        """Refit these models on the rows that all of them can use."""
        bases = list(dict.fromkeys(self.graph.spec.node("models", name).name for name in names))
        for name in names:
            self.fits(name)
        if len(datasets := {str(self.model(name).data) for name in bases if not self.model(name).results}) > 1:
            raise Fault(
                "common_sample_datasets",
                "`common_sample` needs one dataset, and these models use {datasets}; join them first",
                datasets=listed(sorted(datasets)),
            )
        within: Mask | None = None
        # Dropping rows can leave new fixed-effect singletons, so go on until nothing more is lost.
        while True:
            shared = np.all([rows for name in bases for rows in self._rows_used(name, within)], axis=0)
            if not shared.any():
                raise Fault(
                    "no_common_rows", "these models share no rows; remove `common_sample`, or widen their `where`"
                )
            if within is not None and (shared == within).all():
                break
            within = shared
        for name in bases:
            known = set(self.graph.warnings(Node("models", name)))

            def warn(warning: Notice, name: str = name, known: set[Notice] = known) -> None:
                if warning not in known and warning.code != "rows_dropped":
                    self.warn(warning.prefixed(f"on the common sample, {name}: "))

            fits = [fit_model(name, data, warn, level) for level, data in self.prepared(name, ignore, within)]
            self.refits[name] = fits

    def _rows_used(self, name: str, within: Mask | None) -> list[Mask]:
        """For each outcome, the rows of all its `split` fits."""
        masks: dict[str, Mask] = {}
        for _, data in self.prepared(name, ignore, within):
            masks.setdefault(data.outcome, np.zeros(data.workspace.frame.rows, dtype=bool))[data.rows] = True
        return list(masks.values())

    def _redraw(self, node: Node) -> Redraw | None:
        if node.section != "data":
            return None
        dataset = self.graph.part(node)
        parent = self._redraw(self.graph.spec.node("data", dataset.from_)) if dataset.from_ else None
        seed = dataset.seed_value(self.params)
        if parent is None and seed is None:
            return None
        frames = frames_named(dataset.steps, self.frame)
        source = parent or self.graph.source(node, ignore)
        return Redraw(dataset, source, frames, self.params, parent.seed if parent else seed)

    def simulator(self, dataset: str) -> Redraw:
        if (redraw := self._redraw(self.graph.spec.node("data", dataset))) is None:
            raise Fault(
                "study_without_seed",
                "a Monte Carlo study redraws its data, and {dataset} has no `seed`; use a simulated dataset",
                dataset=dataset,
            )
        return redraw

    def map(self, work: Callable[[Any], T], tasks: Sequence[Any], label: str) -> Iterator[T]:
        return self.graph.shared.workers.map(work, tasks, f"{label} ({self.node.name})")

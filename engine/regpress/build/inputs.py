"""The names that one node reads, resolved to values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from regpress.build.loading import Node
from regpress.build.sources import Redraw
from regpress.data.frame import Frame
from regpress.data.steps import frames_named
from regpress.expressions.vector import Mask
from regpress.models.fit import Fit
from regpress.models.fitting import fit_model
from regpress.models.prepare import ModelData, prepare, variants
from regpress.models.schema import Model
from regpress.spec.faults import Fault, blame, listed, unknown
from regpress.spec.text import Text

if TYPE_CHECKING:
    from regpress.build.graph import Graph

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
        raise Fault(f"{fits[0].name} has no instruments, so it has no first stage; remove `.{_STAGE}`", name)
    return [stage for fit in fits for stage in fit.first_stages]


def _silently(message: str) -> None:
    """A model's warnings are given once, by the model."""


class NodeInputs:
    def __init__(self, graph: "Graph", node: Node) -> None:
        self.graph, self.node, self.params = graph, node, graph.spec.params
        self.warnings: list[str] = []
        self.refits: dict[str, list[Fit]] = {}

    @property
    def labels(self) -> Mapping[str, Text]:
        return self.graph.spec.outline.labels

    @property
    def rehearsal(self) -> bool:
        return self.graph.rehearsal

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def frame(self, name: str) -> Frame:
        return self.graph.value(self.graph.spec.node("data", name))

    def fits(self, name: str) -> list[Fit]:
        node = self.graph.spec.node("models", name)
        return chosen_fits(name, self.refits.get(node.name) or self.graph.value(node))

    def model(self, name: str) -> Model:
        return self.graph.part(self.graph.spec.node("models", name))

    def figure(self, name: str) -> Any:
        return self.graph.part(self.graph.spec.node("figures", name))

    def prepared(
        self, name: str, warn: Callable[[str], None], within: Mask | None = None
    ) -> Iterator[tuple[str, ModelData]]:
        model = self.model(name)
        if model.results or name.endswith(f".{_STAGE}"):
            raise Fault(
                f"this needs the rows behind {name}, which only a model with its own `formula` has; use one", name
            )
        workspace = self.graph.workspace(self.graph.spec.node("data", str(model.data)))
        for variant in variants(model, workspace, warn):
            if _level_of(name) in ("", variant.level):
                with blame(None, f"for {variant.level}, " * bool(variant.level)):
                    data = prepare(model, variant, workspace, warn, within)
                yield variant.level, data

    def model_data(self, name: str) -> list[ModelData]:
        self.fits(name)
        return [data for _, data in self.prepared(name, _silently)]

    def share_sample(self, names: Sequence[str]) -> None:
        """Refit these models on the rows that all of them can use."""
        bases = list(dict.fromkeys(self.graph.spec.node("models", name).name for name in names))
        for name in names:
            self.fits(name)
        if len(datasets := {str(self.model(name).data) for name in bases if not self.model(name).results}) > 1:
            raise Fault(
                f"`common_sample` needs one dataset, and these models use {listed(sorted(datasets))}; join them first"
            )
        within: Mask | None = None
        # Dropping rows can leave new fixed-effect singletons, so go on until nothing more is lost.
        while True:
            shared = np.all([rows for name in bases for rows in self._rows_used(name, within)], axis=0)
            if not shared.any():
                raise Fault("these models share no rows; remove `common_sample`, or widen their `where`")
            if within is not None and (shared == within).all():
                break
            within = shared
        for name in bases:
            known = set(self.graph.warnings(Node("models", name)))

            def warn(message: str, name: str = name, known: set[str] = known) -> None:
                if message not in known and "dropped" not in message:
                    self.warn(f"on the common sample, {name}: {message}")

            fits = [fit_model(name, data, warn, level) for level, data in self.prepared(name, _silently, within)]
            self.refits[name] = fits

    def _rows_used(self, name: str, within: Mask | None) -> list[Mask]:
        """For each outcome, the rows of all its `split` fits."""
        masks: dict[str, Mask] = {}
        for _, data in self.prepared(name, _silently, within):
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
        source = parent or self.graph.source(node, _silently)
        return Redraw(dataset, source, frames, self.params, parent.seed if parent else seed)

    def simulator(self, dataset: str) -> Redraw:
        if (redraw := self._redraw(self.graph.spec.node("data", dataset))) is None:
            raise Fault(f"a Monte Carlo study redraws its data, and {dataset} has no `seed`; use a simulated dataset")
        return redraw

    def map(self, work: Callable[[Any], T], tasks: Sequence[Any], label: str) -> Iterator[T]:
        return self.graph.shared.workers.map(work, tasks, f"{label} ({self.node.name})")

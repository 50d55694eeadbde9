"""A build's results as a document reads them, with a record of what it read."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from regpress.data.frame import Frame
from regpress.document.names import Names, Rows, model_names
from regpress.figures.picture import Picture
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.notices.faults import unknown
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.graph.inputs import chosen_fits
from regpress.pipeline.plan.loading import Node
from regpress.pipeline.plan.project import Project
from regpress.pipeline.publish.changes import Snapshot, changes_table, differences, shifts
from regpress.spec.loader import excerpt
from regpress.spec.theme import Theme
from regpress.tables.table import Table
from regpress.text.inline import Text


class EarlierRun(NamedTuple):
    id: str
    day: date
    folder: Path


class _Previous(Names):
    """False when there is no earlier run."""

    on_use: Callable[[], None]

    def __len__(self) -> int:
        self.on_use()
        return len(self.names)

    def complaint(self, name: object) -> str:
        self.on_use()
        return super().complaint(name) if self.names else "there is no earlier run; put this inside {% if previous %}"


class Reader:
    def __init__(self, project: Project, graph: Graph, earlier: EarlierRun | None, hiding: bool) -> None:
        self.project, self.graph, self.spec, self.earlier, self.hiding = project, graph, graph.spec, earlier, hiding
        self.params = graph.spec.params
        self.used: set[Node] = set()
        self.files_read: set[str] = set()
        self.params_read: set[str] = set()
        self.read_the_archive = False

    @property
    def labels(self) -> Mapping[str, Text]:
        return self.spec.outline.labels

    @property
    def theme(self) -> Theme:
        return self.spec.outline.theme

    def _value(self, section: str, name: str) -> Any:
        self.used.add(node := self.spec.node(section, name))
        return self.graph.value(node)

    def _param(self, name: str) -> Any:
        self.params_read.add(name)
        return self.params[name]

    def declared(self, section: str) -> Sequence[str]:
        return self.spec.names(section) + (self.spec.names("analyses") if section == "data" else [])

    def table(self, name: str) -> Table:
        return self._value("tables", name).table

    def picture(self, name: str) -> Picture:
        return self._value("figures", name)

    def fits(self, name: str) -> list[Fit]:
        return chosen_fits(str(name), self._value("models", name))

    def frame(self, name: str) -> Frame:
        return self._value("data", name)

    def read(self, path: str) -> bytes:
        self.files_read.add(str(path))
        return self.graph.files.read(path)

    def source(self, path: str) -> str:
        tree, key = self.project.tree, None
        for step in str(path).split("."):
            if not isinstance(tree, dict) or step not in tree:
                raise unknown("part of the spec named", step, tree if isinstance(tree, dict) else ())
            tree, key = tree[step], tree.key(step)
        assert key is not None and key.place is not None
        return excerpt(self.project.text, key.place)

    def _models_shown(self) -> dict[str, Fit]:
        """Where solutions are hidden, a comparison shows only the models that the document has already used."""
        nodes = self.spec.with_needs(self.used) if self.hiding else self.spec.trees
        return {fit.name: fit for node in nodes if node.section == "models" for fit in self.graph.value(node)}

    @cached_property
    def _before(self) -> Snapshot:
        assert self.earlier is not None
        return Snapshot.read(self.earlier.folder)

    def changes(self) -> Table | None:
        self.read_the_archive = True
        if self.earlier is None:
            return None
        now = self._models_shown()
        labels = Labels(self.labels, *(fit.labels for fit in now.values()))
        return changes_table(self._before.fits, now, labels, list(now))

    def _previous_value(self, name: str) -> Any:
        assert self.earlier is not None
        self.read_the_archive, before = True, self._before
        if name == "models":
            bases = dict.fromkeys(own.partition(".")[0] for own in before.fits)
            grouped = {
                base: [fit for own, fit in before.fits.items() if own.partition(".")[0] == base] for base in bases
            }
            return Names(
                "previous.models", list(grouped), lambda own: model_names(f"previous.models.{own}", grouped[own])
            )
        if name in ("id", "date", "params"):
            return {
                "id": self.earlier.id,
                "date": self.earlier.day,
                "params": Names.of("previous.params", before.parameters),
            }[name]
        found = shifts(before.fits, self._models_shown())
        if name == "changed_inputs":
            now = inputs_of(self.graph, list(self.graph.ingredients))
            return list(differences({own: before.inputs.get(own) for own in now}, now))
        if name == "largest_shift":
            return max((abs(shift.in_errors or 0) for shift in found), default=0.0)
        return sum(shift.changed_sign if name == "sign_changes" else bool(shift.significance) for shift in found)

    def _previous(self) -> Names:
        known = [
            "id",
            "date",
            "params",
            "models",
            "changed_inputs",
            "largest_shift",
            "sign_changes",
            "significance_changes",
        ]
        previous = _Previous("previous", known if self.earlier else [], self._previous_value)
        previous.on_use = lambda: setattr(self, "read_the_archive", True)
        return previous

    def _columns(self, name: str) -> Names:
        """A table's models as it shows them, which under `common_sample` are its refits."""
        refits, node = self._value("tables", name).refits, Node("tables", name)
        models = [need.name for need in self.spec.needs.get(node, []) if need.section == "models"]
        return Names(
            f"tables.{name}", models, lambda own: model_names(f"tables.{name}.{own}", refits.get(own) or self.fits(own))
        )

    def names(self) -> dict[str, Any]:
        return {
            "params": Names("params", list(self.params), self._param),
            "models": Names(
                "models", self.declared("models"), lambda name: model_names(f"models.{name}", self.fits(name))
            ),
            "data": Names("data", self.declared("data"), lambda name: Rows(f"data.{name}", self.frame(name))),
            "analyses": Names(
                "analyses", self.declared("analyses"), lambda name: Rows(f"analyses.{name}", self.frame(name))
            ),
            "tables": Names("tables", self.declared("tables"), self._columns),
            "previous": self._previous(),
        }


def inputs_of(graph: Graph, nodes: Sequence[Node]) -> dict[str, str]:
    """The files and live sources behind these nodes, with their hashes."""
    found = {graph.live[node].name: graph.live[node].digest for node in nodes if node in graph.live}
    for ingredients in (graph.ingredients.get(node, {}) for node in nodes):
        found |= {
            name.removeprefix("the file "): own for name, own in ingredients.items() if name.startswith("the file ")
        }
    return found

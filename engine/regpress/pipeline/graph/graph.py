"""Computes a spec's nodes on demand, each at most once, and from the cache where its ingredients are unchanged."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from regpress.data.dataset import make_dataset
from regpress.data.frame import Frame
from regpress.data.steps import frames_named
from regpress.models.sample.workspace import Workspace
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice, Warn
from regpress.pipeline.graph.cache import Cache, Record
from regpress.pipeline.graph.inputs import NodeInputs
from regpress.pipeline.graph.keys import Ingredients, own_ingredients, reason
from regpress.pipeline.graph.sources import Fetched, columns_wanted, fetch_live, read_source
from regpress.pipeline.graph.stages import STAGES
from regpress.pipeline.hashing import digest_of
from regpress.pipeline.parallel.workers import Workers
from regpress.pipeline.plan.files import Files
from regpress.pipeline.plan.loading import Node, Spec

T = TypeVar("T")
# Below this size, reading every column once is cheaper than perhaps reading the file twice.
_LARGE_FILE = 2_000_000


@dataclass
class Shared:
    """What the entries of a build have in common. Values are held by key, so an entry never sees another's."""

    cache: Cache = field(default_factory=Cache)
    workers: Workers = field(default_factory=Workers)
    values: dict[str, tuple[Any, list[Notice]]] = field(default_factory=dict)
    fetched: dict[str, Fetched] = field(default_factory=dict)

    def keep_only(self, keys: set[str]) -> None:
        self.values = {key: value for key, value in self.values.items() if key in keys}
        self.fetched = {key: value for key, value in self.fetched.items() if key in keys}


class Graph:
    """`formats` are those that the document needs of each figure; `publishing` adds each figure's own."""

    def __init__(
        self,
        spec: Spec,
        files: Files,
        shared: Shared,
        entry: str = "",
        formats: frozenset[str] = frozenset(),
        publishing: bool = False,
        rehearsal: bool = False,
    ) -> None:
        self.spec, self.files, self.shared, self.formats = spec, files, shared, formats
        self.publishing, self.rehearsal, self.cache = publishing, rehearsal, Cache() if rehearsal else shared.cache
        self.ingredients: dict[Node, Ingredients] = {}
        self.live: dict[Node, Fetched] = {}
        self.reasons: dict[str, str] = {}
        self._failures: dict[Node, Fault] = {}
        self._workspace: tuple[Node, Workspace] | None = None
        self._notes_key = digest_of(["ingredients", entry])
        self.keys_used = {self._notes_key}
        self.notes: dict[str, Ingredients] = {}
        self._last_notes = json.loads(found.data) if (found := self.cache.get(self._notes_key)) else {}

    def part(self, node: Node) -> Any:
        if node not in self.spec.parts:
            raise Fault()  # Its own mistake has been reported.
        return self.spec.parts[node]

    def picture_formats(self, node: Node) -> list[str]:
        return [] if self.rehearsal else sorted({*self.formats, *(self.part(node).formats if self.publishing else ())})

    def _guarded(self, node: Node, work: Callable[[], T]) -> T:
        """A node fails once, and those that need it fail with the same fault."""
        if node in self._failures:
            raise self._failures[node]
        try:
            with blame(self.part(node)):
                return work()
        except Fault as fault:
            self._failures[node] = fault
            raise

    def _gather(self, node: Node) -> Ingredients:
        part, found = self.part(node), own_ingredients(self.spec, node, self.files)
        if node.section == "data" and (part.url is not None or part.sql is not None):
            self.keys_used.add(recipe := digest_of(found))
            if recipe not in self.shared.fetched:
                self.shared.fetched[recipe] = fetch_live(part, node.name, self.spec.params, self.files)
            self.live[node] = self.shared.fetched[recipe]
            found["what its source gave"] = self.live[node].digest
        if node.section == "figures":
            found["the formats wanted"] = " ".join(self.picture_formats(node))
        return found | {f"the {need}": self.key(need) for need in self.spec.needs.get(node, [])}

    def key(self, node: Node) -> str:
        if node not in self.ingredients:
            self.ingredients[node] = self.notes[str(node)] = self._guarded(node, lambda: self._gather(node))
        self.keys_used.add(key := digest_of([self.ingredients[node], self.rehearsal]))
        return key

    def explain(self, name: str, ingredients: Ingredients) -> None:
        self.reasons[name] = reason(ingredients, self._last_notes.get(name))

    def save_notes(self) -> None:
        self.cache.put(self._notes_key, Record(json.dumps(self.notes).encode(), []))

    def source(self, node: Node, warn: Warn, wanted: frozenset[str] | None = None) -> Frame | None:
        dataset = self.part(node)
        self.key(node)
        if dataset.from_:
            return self.value(self.spec.node("data", dataset.from_))
        return read_source(dataset, self.files, self.live.get(node), wanted, warn)

    def _wanted(self, node: Node) -> frozenset[str] | None:
        path = node.section == "data" and self.part(node).file
        self.key(node)
        return columns_wanted(self.spec, node) if path and self.files.sizes[path] > _LARGE_FILE else None

    def _dataset_key(self, node: Node, wanted: frozenset[str] | None) -> str:
        self.keys_used.add(key := digest_of([self.key(node), wanted and sorted(wanted)]))
        return key

    def _dataset(self, node: Node, wanted: frozenset[str] | None) -> tuple[Frame, list[Notice]]:
        """Rows are too large to cache, but their warnings are kept, so that an unchanged dataset need not be read."""
        if (key := self._dataset_key(node, wanted)) not in self.shared.values:
            dataset, inputs = self.part(node), NodeInputs(self, node)
            frames = frames_named(dataset.steps, inputs.frame)
            with np.errstate(all="ignore"):
                frame = make_dataset(
                    dataset, self.source(node, inputs.warn, wanted), frames, self.spec.params, inputs.warn
                )
            self.shared.values[key] = frame, inputs.warnings
            if self.cache.get(key) is None:
                self.explain(str(node), self.ingredients[node])
                self.cache.put(key, Record(b"", inputs.warnings))
        return self.shared.values[key]

    def is_ready(self, node: Node) -> bool:
        return (key := self.key(node)) in self.shared.values or self.cache.get(key) is not None

    def compute(self, node: Node) -> tuple[Any, list[Notice]]:
        inputs = NodeInputs(self, node)
        return self._guarded(node, lambda: STAGES[node.section].run(self.part(node), inputs)), inputs.warnings

    def keep(self, node: Node, value: Any, warnings: list[Notice]) -> None:
        self.shared.values[key := self.key(node)] = value, warnings
        self.explain(str(node), self.ingredients[node])
        if self.cache.folder:
            self.cache.put(key, Record(STAGES[node.section].to_bytes(value), warnings))

    def _result(self, node: Node) -> tuple[Any, list[Notice]]:
        if node.section == "data":
            return self._guarded(node, lambda: self._dataset(node, None))
        if (key := self.key(node)) not in self.shared.values:
            if record := self.cache.get(key):
                self.shared.values[key] = STAGES[node.section].from_bytes(record.data), record.warnings
            else:
                self.keep(node, *self.compute(node))
        return self.shared.values[key]

    def value(self, node: Node) -> Any:
        return self._result(node)[0]

    def warnings(self, node: Node) -> list[Notice]:
        """Also makes sure that the node can be computed."""
        if node.section != "data":
            return self._result(node)[1]
        wanted = self._wanted(node)
        record = self.cache.get(self._dataset_key(node, wanted))
        return record.warnings if record else self._guarded(node, lambda: self._dataset(node, wanted))[1]

    def workspace(self, node: Node) -> Workspace:
        """Models of one dataset share their work, while they follow each other."""
        if self._workspace is None or self._workspace[0] != node:
            wanted = self._wanted(node)
            frame = self._guarded(node, lambda: self._dataset(node, wanted))[0] if wanted else self.value(node)
            self._workspace = node, Workspace(frame, self.spec.params)
        return self._workspace[1]

"""Computes a spec's targets on demand, each at most once, and from the cache if their inputs are unchanged."""

import json
from abc import ABC, abstractmethod
from collections import abc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, cast

import numpy as np

from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.expressions.names_read import names_read, parameters_among, texts_in
from regpress.installation import engine_digest
from regpress.models.rows.workspace import Workspace
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice, Warn
from regpress.pipeline.graph.cache import Cache, CacheRecord
from regpress.pipeline.graph.rebuild_reasons import CacheKeyInputs, RebuildReasons
from regpress.pipeline.graph.sources import FetchedSource, fetch_live, read_source
from regpress.pipeline.hashing import digest_of
from regpress.pipeline.parallel.workers import Workers
from regpress.pipeline.plan.files import Files
from regpress.pipeline.plan.live_text import LiveValue, with_live_values
from regpress.pipeline.plan.sections import AnyTarget, P, Section, Target, V
from regpress.pipeline.plan.spec import Spec
from regpress.spec.loader import Mapping
from regpress.spec.optional import Skipped
from regpress.spec.parts import FilePath, Filled, Part
from regpress.spec.validation import validate
from regpress.text.language import in_language

T = TypeVar("T")
# The columns to read of a dataset's file; None for all of them.
Columns = frozenset[str] | None


@dataclass(frozen=True)
class Computed(Generic[V]):
    value: V
    warnings: list[Notice]


@dataclass
class Shared:
    """The state that all entries of a build share.

    Values are held by cache key, so an entry never gets one that was computed from another's inputs.
    """

    cache: Cache = field(default_factory=Cache)
    workers: Workers = field(default_factory=Workers)
    computed: dict[str, Computed[Any]] = field(default_factory=dict)
    fetched: dict[str, FetchedSource] = field(default_factory=dict)
    # The rows of each source that lists a roster's students, and None for one that does not. Only students' entries
    # use them, and those alternate with the keys, so `keep_only` leaves them.
    roster_copies: dict[str, Frame | None] = field(default_factory=dict)
    # Whether a dataset's finished rows list a roster's students, kept for the same reason.
    class_lists: dict[str, bool] = field(default_factory=dict)

    def keep_only(self, keys: set[str]) -> None:
        self.computed = {key: value for key, value in self.computed.items() if key in keys}
        self.fetched = {key: value for key, value in self.fetched.items() if key in keys}


class GraphOptions(NamedTuple):
    """Says what a graph is computed for. The defaults suit looking at results without publishing them."""

    entry_folder: str = ""
    # The formats that the document needs of each figure.
    picture_formats: frozenset[str] = frozenset()
    # If true, each figure is also saved in the `formats` that its definition lists.
    is_publishing: bool = False
    # A check only looks for faults, so it draws nothing, cuts long studies short and keeps nothing in the cache.
    # `regpress check` is one. The option `--dry-run` is not: it builds in full, and only holds back the mail.
    is_check_only: bool = False


class SectionEvaluator(ABC, Generic[P, V]):
    """The methods with which the graph computes and caches the targets of one section."""

    # If false, only a target's warnings and `names_in` are cached, and not its value.
    is_cached: ClassVar[bool] = True
    # Whether `to_bytes` has work left to do, which a build puts off so that it can overlap with the PDF.
    is_cached_last: ClassVar[bool] = False

    @abstractmethod
    def evaluate(self, target: Target[P, V], graph: "Graph", columns: Columns) -> Computed[V]: ...

    @abstractmethod
    def to_bytes(self, value: V) -> bytes: ...

    @abstractmethod
    def from_bytes(self, data: bytes) -> V: ...

    def key_inputs(self, target: Target[P, V], graph: "Graph") -> CacheKeyInputs:
        """Return what the value depends on, besides its definition, its files and the targets that it needs."""
        return {}

    def columns_needed(self, target: Target[P, V], graph: "Graph") -> Columns:
        """Return the columns that are enough for the rest of the spec, where reading only those saves time."""
        return None

    def is_left_out(self, value: V) -> bool:
        """Return whether this is the empty value of an optional target that was left out."""
        return False

    def names_in(self, value: V) -> list[str]:
        """Return the names in a value that `labels` can label."""
        return []


class Graph:
    """The values of one entry's targets. A target's cache key is the hash of its `CacheKeyInputs`."""

    def __init__(
        self,
        spec: Spec,
        files: Files,
        shared: Shared,
        options: GraphOptions,
        live_value: LiveValue,
        evaluators: abc.Mapping[Section[Any, Any], SectionEvaluator[Any, Any]],
    ) -> None:
        self.spec = spec
        self.files = files
        self.shared = shared
        self.options = options
        self.cache = Cache() if options.is_check_only else shared.cache
        self.reasons = RebuildReasons(self.cache, options.entry_folder)
        self.keys_used = {self.reasons.key}
        # The inputs of the cache key of every target that has been asked for.
        self.key_inputs: dict[AnyTarget, CacheKeyInputs] = {}
        self.fetched: dict[AnyTarget, FetchedSource] = {}
        # The targets whose live values are being evaluated.
        self.being_filled: set[AnyTarget] = set()
        self.live_value = live_value
        self.evaluators = evaluators
        self._filled: dict[AnyTarget, tuple[Part, Mapping]] = {}
        self._failures: dict[AnyTarget, Fault] = {}
        self._optional = {target for target in spec.parts if spec.is_optional(target)}
        self._to_cache: list[tuple[AnyTarget, str, Computed[Any]]] = []
        self._workspace: tuple[AnyTarget, Workspace] | None = None

    def untracked_copy(self) -> "Graph":
        """Return a graph that shares this one's values and cache, but keeps a separate record of targets used."""
        graph = Graph(self.spec, self.files, self.shared, self.options, self.live_value, self.evaluators)
        graph.reasons = self.reasons
        graph.keys_used = self.keys_used
        return graph

    def part(self, target: Target[P, V]) -> P:
        """Return the target's definition, with its live values filled in."""
        return cast(P, self._filled_definition(target)[0])

    def value(self, target: Target[P, V]) -> V:
        """Return the target's value. Raise `Skipped` if it is, or depends on, a skipped optional model."""
        self.require(target)
        return self._result(target).value

    def warnings(self, target: AnyTarget) -> list[Notice]:
        """Return the target's warnings, computing it if need be. Raise a fault if it cannot be computed."""
        self._require_needs(target)
        columns = self._columns_needed(target)
        if not self._evaluator(target).is_cached and (record := self.cache.get(self.key(target, columns))):
            return record.warnings
        return self._result(target, columns).warnings

    def names_in(self, target: AnyTarget) -> list[str]:
        """Return the names in the target's value that `labels` can label."""
        self.require(target)
        columns = self._columns_needed(target)
        if not self._evaluator(target).is_cached and (record := self.cache.get(self.key(target, columns))):
            return json.loads(record.data)
        return self._evaluator(target).names_in(self._result(target, columns).value)

    def require(self, target: AnyTarget) -> None:
        """Raise `Skipped` if the target is, or depends on, a skipped optional model."""
        self._require_needs(target)
        if target in self._optional and self._evaluator(target).is_left_out(self._result(target).value):
            raise Skipped.without(str(target), f"{target.section.key}.{target.name}")

    def used_columns(self, target: Target[Any, Frame]) -> Frame:
        """Return a dataset's rows, perhaps without the columns that no other target names."""
        self.require(target)
        return self._result(target, self._columns_needed(target)).value

    def workspace(self, target: Target[Any, Frame]) -> Workspace:
        """Return a dataset's workspace. The last one is kept, so consecutive models of one dataset share work."""
        if self._workspace is None or self._workspace[0] != target:
            frame = self._result(target, self._columns_needed(target)).value
            self._workspace = target, Workspace(frame, self.spec.params)
        return self._workspace[1]

    def inputs(self, targets: Iterable[AnyTarget]) -> dict[str, str]:
        """Return the hash of each file and live source that these targets read, counting only the targets used."""
        asked_for = [target for target in targets if target in self.key_inputs]
        sources = [self.fetched[target] for target in asked_for if target in self.fetched]
        found = {source.name: source.digest for source in sources}
        for target in asked_for:
            found |= {str(path): self.files.digest(path) for path in self.spec.part(target).find(FilePath)}
        return found

    def key(self, target: AnyTarget, columns: Columns = None) -> str:
        if target not in self.key_inputs:
            self.key_inputs[target] = self._call_remembering_fault(target, lambda: self._all_key_inputs(target))
            self.reasons.record_inputs(str(target), self.key_inputs[target])
        chosen = None if columns is None else sorted(columns)
        key = digest_of([self.key_inputs[target], self.options.is_check_only, chosen])
        self.keys_used.add(key)
        return key

    def parameter_key_inputs(self, names: Iterable[str]) -> CacheKeyInputs:
        params = self.spec.params
        return {f"the parameter {name}": f"{type(params[name]).__name__} {params[name]}" for name in names}

    def fetch(self, target: Target[Dataset, Frame], bound: CacheKeyInputs) -> FetchedSource:
        """Return the result of a dataset's download or query. Entries that make the same request share one result."""
        key = digest_of([self._definition_key_inputs(target), bound])
        self.keys_used.add(key)
        if key not in self.shared.fetched:
            self.shared.fetched[key] = fetch_live(self.part(target), target.name, self.spec.params, self.files)
        self.fetched[target] = self.shared.fetched[key]
        return self.fetched[target]

    def read_source(self, target: Target[Dataset, Frame], columns: Columns, warn: Warn) -> Frame | None:
        """Return the rows of a dataset's file, download, query or `csv`, or None if it has none of these."""
        self.key(target)  # Fetches a live source.
        return read_source(self.part(target), self.files, self.fetched.get(target), columns, warn)

    def is_ready(self, target: AnyTarget) -> bool:
        key = self.key(target)
        return key in self.shared.computed or self.cache.get(key) is not None

    @contextmanager
    def working_on(self, target: AnyTarget) -> Iterator[None]:
        """Use the target's language and the spec's plug-ins inside the block, and place faults at the target."""
        with blame(self.spec.part(target)), in_language(self.spec.language_of(target)), self.spec.plugins.active():
            yield

    def compute(self, target: Target[P, V], columns: Columns = None) -> Computed[V]:
        """Compute the target without looking in the cache, and without storing the result."""

        def work() -> Computed[V]:
            try:
                with np.errstate(all="ignore"):
                    return self._evaluator(target).evaluate(target, self, columns)
            except np.linalg.LinAlgError:
                raise Fault(
                    "overflow", "the arithmetic overflowed; rescale the columns with very large or very small values"
                ) from None

        return self._call_remembering_fault(target, work)

    def store(self, target: Target[P, V], computed: Computed[V], columns: Columns = None) -> None:
        key = self.key(target, columns)
        evaluator = self._evaluator(target)
        self.shared.computed[key] = computed
        if not evaluator.is_cached and self.cache.get(key):
            return
        self.reasons.record_rebuild(str(target))
        if evaluator.is_cached_last and self.options.is_publishing:
            self._to_cache.append((target, key, computed))
        else:
            self._put_in_cache(target, key, computed)

    def finish(self) -> None:
        """Write the postponed results and the cache key inputs to the cache, at the end of a build."""
        while self._to_cache:
            self._put_in_cache(*self._to_cache.pop())
        self.reasons.save()

    def _evaluator(self, target: Target[P, V]) -> SectionEvaluator[P, V]:
        return self.evaluators[target.section]

    def _plugin_key_inputs(self, target: AnyTarget) -> CacheKeyInputs:
        if not self.spec.plugins.sources:
            return {}
        part, definition = self._filled_definition(target)
        return self.spec.plugins.key_inputs(definition.get("kind"), texts_in([definition, *part.find(Filled)]))

    def _key_has_its_plugins(self, target: AnyTarget) -> bool:
        """Return false if a plug-in that the target depends on was loaded after the key was made.

        That happens to an installed function in a text that is parsed only once the data are known.
        """
        needs = self.spec.with_needs([target]) if self.spec.plugins.sources else ()
        return all(self._plugin_key_inputs(need).keys() <= self.key_inputs[need].keys() for need in needs)

    def _put_in_cache(self, target: Target[P, V], key: str, computed: Computed[V]) -> None:
        if self.cache.folder and self._key_has_its_plugins(target):
            evaluator = self._evaluator(target)
            value = computed.value
            data = evaluator.to_bytes(value) if evaluator.is_cached else json.dumps(evaluator.names_in(value)).encode()
            self.cache.put(key, CacheRecord(data, computed.warnings))

    def _result(self, target: Target[P, V], columns: Columns = None) -> Computed[V]:
        key = self.key(target, columns)
        if key not in self.shared.computed:
            if self._evaluator(target).is_cached and (record := self.cache.get(key)):
                with self.spec.plugins.active():
                    value = self._evaluator(target).from_bytes(record.data)
                self.shared.computed[key] = Computed(value, record.warnings)
            else:
                self.store(target, self.compute(target, columns), columns)
        return self.shared.computed[key]

    def _require_needs(self, target: AnyTarget) -> None:
        if self._optional:
            for need in self.spec.with_needs(self.spec.needs.get(target, [])):
                if need in self._optional:
                    self.require(need)

    def _columns_needed(self, target: AnyTarget) -> Columns:
        self.key(target)  # Reads its file, which tells the size.
        return self._evaluator(target).columns_needed(target, self)

    def _call_remembering_fault(self, target: AnyTarget, work: Callable[[], T]) -> T:
        """Call `work` for a target and remember any fault, so that later calls raise it again without the work."""
        if target in self._failures:
            raise self._failures[target]
        try:
            with self.working_on(target):
                return work()
        except Fault as fault:
            self._failures[target] = fault
            raise

    def _filled_definition(self, target: AnyTarget) -> tuple[Part, Mapping]:
        """Return the target's validated part and its raw keys, both with their live values filled in."""
        if target in self._filled:
            return self._filled[target]
        if target in self.being_filled:
            raise Fault("live_value_cycle", "a live value in the {target} reads itself; remove it", target=target)
        part = self.spec.part(target)
        written = self.spec.trees[target]
        self.being_filled.add(target)
        try:
            with in_language(self.spec.language), self.spec.plugins.active():
                filled = with_live_values(written, target.section.live_keys, self.live_value)
        finally:
            self.being_filled.remove(target)
        if filled != written:
            with in_language(self.spec.language), self.spec.plugins.active():
                part = validate(type(part), filled, self.spec.params, part)
        self._filled[target] = part, filled
        return self._filled[target]

    def _definition_key_inputs(self, target: AnyTarget) -> CacheKeyInputs:
        part, definition = self._filled_definition(target)
        found = {
            "regpress or a package": engine_digest(),
            "its entry in the spec": digest_of([str(target), definition]),
        }
        if self.spec.params:
            # A text may be an expression only once its placeholders are filled in.
            names = names_read([definition, *part.find(Filled)])
            found |= self.parameter_key_inputs(sorted(parameters_among(names, self.spec.params)))
        found |= {f"the file {path}": self.files.digest(path) for path in part.find(FilePath)}
        return found

    def _all_key_inputs(self, target: AnyTarget) -> CacheKeyInputs:
        found = self._definition_key_inputs(target) | self._evaluator(target).key_inputs(target, self)
        found |= self._plugin_key_inputs(target)
        if target.section.is_exhibit:
            outline = self.spec.outline
            found["`labels`"] = digest_of({name: label.source for name, label in outline.labels.items()})
            found["`language` or `words`"] = digest_of(self.spec.language)
            found["`theme`"] = digest_of([outline.theme.font, outline.theme.colors])
            theme = outline.theme
            notes = [note.source for note in theme.notes]
            found["the theme's keys for figures"] = digest_of([theme.font_size, theme.grid, theme.legend, notes])
        for need in self.spec.needs.get(target, []):
            found[f"the {need}"] = self.key(need)
        return found

"""What the pipeline asks of a section of the spec, and the targets that sections hold."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from regpress.analyses.source import OfRows
from regpress.pipeline.plan.inheritance import with_defaults, with_sets_listed
from regpress.spec.audience import Audience
from regpress.spec.loader import Located, Mapping
from regpress.spec.params import Params
from regpress.spec.parts import Kinds, Part

if TYPE_CHECKING:
    from regpress.data.frame import Frame
    from regpress.document.schema import Overrides
    from regpress.notices.notice import Warn
    from regpress.pipeline.graph.graph import Graph
    from regpress.pipeline.graph.inputs import TargetInputs
    from regpress.pipeline.plan.outline import Outline
    from regpress.pipeline.plan.spec import Spec

P = TypeVar("P", bound=Part)
V = TypeVar("V")
# Everything that a value is made from, each under the name by which `--explain` calls it.
Ingredients = dict[str, str]
# A path inside the entry's folder, and its content.
File = tuple[str, bytes]


class Writing(NamedTuple):
    """The setting in which a target's files are written."""

    graph: Graph
    overrides: Overrides
    warn: Warn
    audience: Audience
    # Gives a dataset's rows as that audience may have them.
    rows: Callable[[Target[Any, Frame]], Frame]
    # The extensions of the figures' files that the document points to, as the .tex does to their PDFs.
    linked_figures: frozenset[str]


@dataclass(frozen=True)
class Section(ABC, Generic[P, V]):
    """One top-level key of the spec. Each name under it has a validated part `P`, and a computed value `V`."""

    key: ClassVar[str]
    noun: ClassVar[str]
    # The keys of a short definition, for messages.
    example: ClassVar[str] = "kind: ..."
    # A section without kinds has the one kind "".
    kinds: ClassVar[Kinds]
    default: ClassVar[str | None] = None
    # Where its files go. Sections that share a folder share their names.
    folder: ClassVar[str]
    takes_defaults: ClassVar[bool] = True
    # Keys whose text may hold the body's live values.
    live_keys: ClassVar[tuple[str, ...]] = ()
    # Tables and figures: a document places them, and they follow the spec's labels, theme and language.
    is_exhibit: ClassVar[bool] = False
    # Models and analyses: a student's folder holds neither them nor data that rest on them.
    is_answer: ClassVar[bool] = False
    # Datasets and analyses: the value is a frame.
    holds_rows: ClassVar[bool] = False
    # False keeps only its warnings and `names_in` in the cache.
    is_cached: ClassVar[bool] = True
    # Whether `to_bytes` has work left to do, which a build puts off so that it can overlap with printing.
    is_cached_last: ClassVar[bool] = False

    def inherited(self, name: Located, own: Mapping, kind: type[Part], defaults: Mapping, outline: Outline) -> Mapping:
        """A definition's own keys, with those that it takes from elsewhere in the spec."""
        return with_sets_listed(with_defaults(own, defaults, kind), outline.term_sets)

    def reads_a_dataset(self, kind: type[Part], tree: Mapping) -> bool:
        """Whether `data` stands for the spec's only dataset when it is left out."""
        return issubclass(kind, OfRows) and "model" not in tree

    def check(self, part: P, params: Params) -> None:
        """Raises a fault for a mistake that the part cannot see by itself."""
        return

    def is_optional(self, target: Target[P, V], spec: Spec) -> bool:
        """Return whether the build goes on without this target if its data are insufficient."""
        return False

    def is_left_out(self, value: V) -> bool:
        """Return whether this is the empty value of an optional target that was left out."""
        return False

    def ingredients(self, target: Target[P, V], graph: Graph) -> Ingredients:
        """What the value is made from, besides its definition, its files and the targets that it needs."""
        return {}

    def columns_needed(self, target: Target[P, V], graph: Graph) -> frozenset[str] | None:
        """The columns that are enough for the rest of the spec, where reading only those pays."""
        return None

    @abstractmethod
    def compute(self, part: P, inputs: TargetInputs) -> V: ...

    @abstractmethod
    def to_bytes(self, value: V) -> bytes: ...

    @abstractmethod
    def from_bytes(self, data: bytes) -> V: ...

    @abstractmethod
    def files(self, target: Target[P, V], writing: Writing) -> Iterator[File]:
        """What the target publishes."""

    def names_in(self, value: V) -> list[str]:
        """The names in a value that `labels` can label."""
        return []

    def describe(self, name: str, inputs: TargetInputs) -> list[str]:
        """Text for `regpress show`."""
        return []


@dataclass(frozen=True)
class Target(Generic[P, V]):
    """One dataset, model, analysis, table or figure: a vertex of the dependency graph."""

    section: Section[P, V]
    name: str

    def __str__(self) -> str:
        return f"{self.section.noun} {self.name}"


AnyTarget = Target[Any, Any]

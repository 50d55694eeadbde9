"""The five sections of a spec, and the targets that they hold."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from regpress import analyses, figures, tables
from regpress.analyses.base import Analysis
from regpress.analyses.source import OfRows
from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.figures.picture import Picture
from regpress.models.results.fit import Fit
from regpress.models.schema import Model
from regpress.pipeline.plan.inheritance import inherited_model, with_defaults, with_term_sets_expanded
from regpress.pipeline.plan.outline import Outline
from regpress.registry import Registry, RegistryEntry
from regpress.spec.loader import Located, Mapping
from regpress.spec.params import Params
from regpress.spec.parts import Kinds, Part
from regpress.tables.base import TableSpec
from regpress.tables.table import Table

if TYPE_CHECKING:
    from regpress.figures.base import FigureSpec

P = TypeVar("P", bound=Part)
V = TypeVar("V")


@dataclass(frozen=True, eq=False)
class Section(Generic[P, V]):
    """One top-level key of the spec. Each name under it has a validated part `P`, and a computed value `V`."""

    key: str
    noun: str
    # A section without kinds has the one kind "".
    kinds: Kinds
    default_kind: str | None
    # Where its files go. Sections that share a folder share their names.
    folder: str
    # The keys of a short definition, for messages.
    example: str = "kind: ..."
    takes_defaults: bool = True
    # Keys whose text may hold the body's live values.
    live_keys: tuple[str, ...] = ()
    # Tables and figures: a document places them, and they follow the spec's labels, theme and language.
    is_exhibit: bool = False
    # Models and analyses: a student's folder holds neither them nor data that is computed from them.
    is_answer: bool = False
    # Datasets and analyses: the value is a frame.
    holds_rows: bool = False

    def inherited(self, name: Located, keys: Mapping, kind: type[Part], defaults: Mapping, outline: Outline) -> Mapping:
        """Return a definition's keys together with those that it takes from elsewhere in the spec."""
        return with_term_sets_expanded(with_defaults(keys, defaults, kind), outline.term_sets)

    def reads_a_dataset(self, kind: type[Part], tree: Mapping) -> bool:
        """Return whether `data` stands for the spec's only dataset when it is left out."""
        return (issubclass(kind, OfRows) and "model" not in tree and "models" not in tree) or getattr(
            kind, "needs_dataset", False
        )

    def check(self, part: P, params: Params) -> None:
        """Raise a fault for a mistake that the part cannot see by itself."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a section by its key, so that a worker process gets its own instance and not a copy."""
        return _section, (self.key,)


class _DataSection(Section[Dataset, Frame]):
    def check(self, part: Dataset, params: Params) -> None:
        if part.sql:
            from regpress.data.sql_text import check_query

            check_query(part.sql, params)


class _ModelSection(Section[Model, list[Fit]]):
    def inherited(self, name: Located, keys: Mapping, kind: type[Part], defaults: Mapping, outline: Outline) -> Mapping:
        return inherited_model(name, Mapping(outline.models), defaults, outline.term_sets)

    def reads_a_dataset(self, kind: type[Part], tree: Mapping) -> bool:
        return "results" not in tree


class TableResult(NamedTuple):
    """A table, with the fits that `common_sample` made for it, by model."""

    table: Table
    refits: dict[str, list[Fit]]


DATA = _DataSection(
    "data",
    "dataset",
    Registry("dataset", {"": RegistryEntry(Dataset)}),
    default_kind="",
    folder="data",
    example="file: my.csv",
    takes_defaults=False,
    holds_rows=True,
)
MODELS = _ModelSection(
    "models",
    "model",
    Registry("model", {"": RegistryEntry(Model)}),
    default_kind="",
    folder="models",
    example="formula: y ~ x",
    is_answer=True,
)
ANALYSES: Section[Analysis, Frame] = Section(
    "analyses",
    "analysis",
    analyses.KINDS,
    default_kind=None,
    folder="data",
    takes_defaults=False,
    is_answer=True,
    holds_rows=True,
)
TABLES: Section[TableSpec, TableResult] = Section(
    "tables",
    "table",
    tables.KINDS,
    default_kind="regression",
    folder="tables",
    example="models: [a, b]",
    live_keys=("caption", "notes", "extra_rows"),
    is_exhibit=True,
)
FIGURES: Section[FigureSpec, Picture] = Section(
    "figures",
    "figure",
    figures.KINDS,
    default_kind="layers",
    folder="plots",
    live_keys=("caption", "title"),
    is_exhibit=True,
)
SECTIONS: dict[str, Section[Any, Any]] = {section.key: section for section in (DATA, MODELS, ANALYSES, TABLES, FIGURES)}


def _section(key: str) -> Section[Any, Any]:
    return SECTIONS[key]


@dataclass(frozen=True)
class Target(Generic[P, V]):
    """One dataset, model, analysis, table or figure: a vertex of the dependency graph."""

    section: Section[P, V]
    name: str

    def __str__(self) -> str:
        return f"{self.section.noun} {self.name}"


AnyTarget = Target[Any, Any]

"""The `data` section."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from regpress.data.database import bound_names, check_query
from regpress.data.dataset import Dataset, make_dataset
from regpress.data.describe import structure
from regpress.data.frame import Frame
from regpress.data.steps import frames_named
from regpress.data.steps.columns import Mutate, Select
from regpress.data.steps.rows import Filter
from regpress.data.writing import WRITERS
from regpress.expressions.parser import Expression
from regpress.expressions.scope import BUILT_IN
from regpress.pipeline.sections.base import File, Ingredients, Section, Target, Writing
from regpress.pipeline.sections.models import MODELS
from regpress.pipeline.sections.tables import TABLES
from regpress.spec.params import Params, is_parameter

if TYPE_CHECKING:
    from regpress.pipeline.graph.graph import Graph
    from regpress.pipeline.graph.inputs import TargetInputs
    from regpress.pipeline.plan.spec import Spec

# Below this size, reading every column once is cheaper than perhaps reading the file twice.
_LARGE_FILE = 2_000_000


def _columns_of_models(target: Target[Dataset, Frame], spec: Spec) -> set[str] | None:
    """The columns that the dataset's models name. None if anything else reads it, or may."""
    users = spec.users(target)
    models = spec.targets(MODELS)
    if not users or any(user not in models for user in users):
        return None
    for table in spec.targets(TABLES):
        describes_a_sample = getattr(spec.parts.get(table), "model", None)
        if describes_a_sample and target in spec.with_needs([table]):
            return None
    columns: set[str] = set()
    for user in users:
        used = spec.part(Target(MODELS, user.name)).columns_used()
        if used is None:
            return None
        columns |= used
    return columns


def _columns_before_steps(dataset: Dataset, wanted: set[str]) -> set[str] | None:
    """The columns from which the steps make those wanted. None if a step does not name all that it reads."""
    for step in reversed(dataset.steps):
        if isinstance(step, Mutate):
            for made, expression in reversed(step.mutate.items()):
                wanted = (wanted - {made}) | set(expression.tree.names())
        elif isinstance(step, Filter):
            wanted = wanted | {name for condition in step.filter for name in condition.tree.names()}
        else:
            return None
        wanted = wanted | set(step.by)
    return wanted


def _columns_selected(dataset: Dataset) -> set[str] | None:
    """Those that a first step of `select` lists by their plain names."""
    first = dataset.steps[0] if dataset.steps else None
    if isinstance(first, Select) and all(name.isidentifier() and name not in BUILT_IN for name in first.select):
        return set(first.select)
    return None


def _columns_of_file(dataset: Dataset, for_steps: set[str] | None, params: Params) -> frozenset[str] | None:
    """The columns that the steps need, and those that the dataset's other keys do."""
    if for_steps is None:
        return None
    names = for_steps | set(dataset.factors)
    if dataset.let:
        names |= {name for expression in dataset.find(Expression) for name in expression.tree.names()}
    if dataset.panel:
        names |= set(dataset.panel.columns)

    def may_be_a_column(name: str) -> bool:
        # Short built-in names, such as T and pi, are common names of columns too.
        is_constant = name in dataset.let or (name in BUILT_IN and len(name) > 2)
        return not is_constant and not is_parameter(name, params)

    return frozenset(str(name) for name in names if may_be_a_column(name))


def _is_large(dataset: Dataset, graph: Graph) -> bool:
    return dataset.file is not None and graph.files.sizes[dataset.file] > _LARGE_FILE


class Datasets(Section[Dataset, Frame]):
    key = "data"
    noun = "dataset"
    example = "file: my.csv"
    kinds: ClassVar = {"": "regpress.data.dataset:Dataset"}
    default = ""
    folder = "data"
    takes_defaults = False
    # Rows are too large to keep. With their warnings kept, an unchanged dataset need not be read.
    is_cached = False

    def check(self, part: Dataset, params: Params) -> None:
        if part.sql:
            check_query(part.sql, params)

    def ingredients(self, target: Target[Dataset, Frame], graph: Graph) -> Ingredients:
        dataset = graph.part(target)
        found = graph.parameter_ingredients(bound_names(dataset.sql or ""))
        if dataset.url is not None or dataset.sql is not None:
            found["what its source gave"] = graph.fetch(target, found).digest
        return found

    def columns_needed(self, target: Target[Dataset, Frame], graph: Graph) -> frozenset[str] | None:
        dataset = graph.part(target)
        if dataset.save or not _is_large(dataset, graph):
            return None
        of_models = _columns_of_models(target, graph.spec)
        wanted = None if of_models is None else _columns_before_steps(dataset, of_models)
        return _columns_of_file(dataset, wanted, graph.spec.params)

    def compute(self, part: Dataset, inputs: TargetInputs) -> Frame:
        columns = inputs.columns
        if columns is None and _is_large(part, inputs.graph):
            columns = _columns_of_file(part, _columns_selected(part), inputs.params)
        others = frames_named(part.steps, inputs.frame)
        source = inputs.read_source(Target(self, inputs.target.name), inputs.warn, columns)
        return make_dataset(part, source, others, inputs.params, inputs.warn)

    def to_bytes(self, value: Frame) -> bytes:
        return value.to_bytes()

    def from_bytes(self, data: bytes) -> Frame:
        return Frame.from_bytes(data)

    def files(self, target: Target[Dataset, Frame], writing: Writing) -> Iterator[File]:
        saving = writing.graph.part(target).save
        for extension in saving.formats if saving else ():
            yield f"{self.folder}/{target.name}.{extension}", WRITERS[extension](writing.graph.value(target))

    def names_in(self, value: Frame) -> list[str]:
        return list(value.columns)

    def describe(self, name: str, inputs: TargetInputs) -> list[str]:
        return [structure(inputs.frame(name), name)]


DATA = Datasets()

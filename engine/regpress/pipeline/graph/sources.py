"""Where a dataset's rows come from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from regpress.data.database import query
from regpress.data.dataset import Dataset, make_dataset
from regpress.data.frame import Frame
from regpress.data.reading.options import Reading
from regpress.data.remote import fetch, public_name
from regpress.data.steps.columns import Mutate
from regpress.data.steps.rows import Filter
from regpress.expressions.parser import Expression
from regpress.expressions.scope import BUILT_IN, Settled
from regpress.expressions.stream import Stream
from regpress.expressions.vector import Vector
from regpress.notices.faults import blame
from regpress.notices.notice import Notice, Warn
from regpress.pipeline.hashing import digest
from regpress.pipeline.plan.files import Files
from regpress.pipeline.plan.loading import Node, Spec
from regpress.spec.params import Params


@dataclass(frozen=True)
class Fetched:
    """What a `url` or an `sql` source gave in this build."""

    name: str
    content: bytes | Frame
    digest: str
    warnings: list[Notice] = field(default_factory=list)


def fetch_live(dataset: Dataset, name: str, params: Params, files: Files) -> Fetched:
    if dataset.url is not None:
        data = fetch(dataset.url, dataset.headers, dataset.timeout, dataset.sha256)
        return Fetched(public_name(dataset.url), data, digest(data))
    assert dataset.sql is not None and dataset.connection is not None
    warnings: list[Notice] = []
    with blame(dataset.sql):
        frame = query(dataset.sql, dataset.connection, params, files.folder, dataset.timeout, warnings.append)
    return Fetched(f"sql:{name}", frame, digest(frame.to_bytes()), warnings)


def read_source(
    dataset: Dataset, files: Files, live: Fetched | None, wanted: frozenset[str] | None, warn: Warn
) -> Frame | None:
    from regpress.data.reading.delimited import read_delimited
    from regpress.data.reading.files import read_file

    if live is not None:
        for warning in live.warnings:
            warn(warning)
        content = live.content
        return content if isinstance(content, Frame) else read_file(lambda: content, Reading(live.name, dataset, warn))
    if path := dataset.file:
        with blame(path):
            return read_file(lambda: files.take(path), Reading(path, dataset, warn, wanted))
    if dataset.csv is not None:
        line = dataset.csv.place.line if dataset.csv.place else 1
        return read_delimited(dataset.csv, Reading("the spec", dataset, warn, first_line=line))
    return None


def columns_wanted(spec: Spec, node: Node) -> frozenset[str] | None:
    """The columns of a file that the spec uses, if only models use it and its steps name what they read."""
    dataset: Dataset = spec.parts[node]
    users = [user for user, needs in spec.needs.items() if node in needs]
    if not dataset.file or dataset.save or not users or any(user.section != "models" for user in users):
        return None
    if any(
        node in spec.with_needs({user}) and getattr(spec.parts.get(user), "model", None)
        for user in spec.needs
        if user.section == "tables"
    ):
        return None
    used = [spec.parts[user].columns_used() for user in users if user in spec.parts]
    if None in used or not all(isinstance(step, Mutate | Filter) for step in dataset.steps):
        return None
    wanted = {name for names in used for name in names}
    for step in reversed(dataset.steps):
        for made, expression in reversed(
            [*getattr(step, "mutate", {}).items(), *(("", own) for own in getattr(step, "filter", ()))]
        ):
            wanted = wanted - {made} | set(expression.tree.names())
        wanted |= set(getattr(step, "by", ()))
    wanted |= {name for own in dataset.find(Expression) if dataset.let for name in own.tree.names()}
    wanted |= {*dataset.factors, *(dataset.panel.columns if dataset.panel else ())}
    return frozenset(
        str(name)
        for name in wanted
        if not name.startswith("params.") and name not in dataset.let and (name not in BUILT_IN or len(name) < 3)
    )


@dataclass(frozen=True)
class Redraw:
    """Makes a dataset afresh, with those that it derives from, for a Monte Carlo study."""

    dataset: Dataset
    source: "Redraw | Frame | None"
    frames: Mapping[str, Frame]
    params: Params
    seed: int

    @property
    def constants(self) -> Sequence[str]:
        return [*(self.source.constants if isinstance(self.source, Redraw) else ()), *self.dataset.let]

    def __call__(self, stream: Stream, constants: Mapping[str, Vector], settled: Settled) -> Frame:
        source = self.source(stream, constants, settled) if isinstance(self.source, Redraw) else self.source
        return make_dataset(self.dataset, source, self.frames, self.params, lambda _: None, stream, constants, settled)

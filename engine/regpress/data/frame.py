"""A table of named columns."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from regpress.data.panel import PanelIndex
from regpress.data.provenance import Provenance, Stack
from regpress.expressions.groups import Groups
from regpress.expressions.periods import as_periods
from regpress.expressions.scope import Scope, match_column, no_such_column
from regpress.expressions.vector import Ints, Mask, Vector
from regpress.notices.faults import blame
from regpress.spec.panel import PanelKeys
from regpress.spec.params import Params


class SeedUse(NamedTuple):
    """A seed, and the definitions that drew from its stream."""

    seed: int
    definitions: str


@dataclass(frozen=True, eq=False)
class Frame:
    """Columns of one length, by name. A frame is never changed; its methods give new ones."""

    columns: dict[str, Vector]
    # Variable labels that came with the file.
    labels: dict[str, str] = field(default_factory=dict)
    panel: PanelKeys | None = None
    # The seeds that were set in making this frame, so that a derived or joined dataset can tell when it reuses one.
    seed_uses: tuple[SeedUse, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def name_of(self, wanted: str) -> str:
        name = match_column(wanted, self.columns) or match_column(wanted.strip("`"), self.columns)
        if name is None:
            raise no_such_column(wanted, self.columns)
        return str(name)

    def __getitem__(self, name: str) -> Vector:
        return self.columns[self.name_of(name)]

    def with_columns(self, columns: Mapping[str, Vector]) -> Frame:
        if self.panel is None or not all(name in columns for name in self.panel.columns):
            return replace(self, columns=dict(columns), panel=None)
        frame = replace(self, columns=dict(columns))
        is_same_time = columns[self.panel.time] is self.columns.get(self.panel.time)
        return frame if is_same_time else frame.with_periods(self.panel)

    def with_periods(self, panel: PanelKeys) -> Frame:
        """Return the frame with the panel's time as periods, if it is written as they are."""
        name = match_column(panel.time.strip("`"), self.columns)
        if name is None or (panel.counts_plain_numbers and not self.columns[name].is_categorical):
            return self
        return replace(self, columns=self.columns | {name: as_periods(self.columns[name])})

    def with_provenance(self, **facts: Any) -> Frame:
        return replace(self, provenance=replace(self.provenance, **facts))

    def take(self, rows: Ints | Mask | slice) -> Frame:
        return replace(self, columns={name: column.take(rows) for name, column in self.columns.items()})

    def groups(self, names: Iterable[str]) -> Groups:
        keys = [self[name] for name in names]
        return Groups.by(keys) if keys else Groups.single(self.rows)

    def as_panel(self, panel: PanelKeys) -> Frame:
        with blame(panel):
            named = panel.model_copy(update={"time": self.name_of(panel.time)})
            named = named.model_copy(update={"unit": tuple(map(self.name_of, panel.unit))})
            frame = replace(self, panel=named).with_periods(named)
            frame.panel_index  # noqa: B018 (refuses a repeated unit and period now, at the panel's line)
        return frame

    @cached_property
    def panel_index(self) -> PanelIndex | None:
        if self.panel is None:
            return None
        return PanelIndex(self.panel, self.columns)

    def scope(self, params: Params, **others: Any) -> Scope:
        def earlier(periods: int) -> Ints:
            assert self.panel_index is not None
            return self.panel_index.earlier(periods)

        return Scope(self.columns, self.rows, params=params, earlier=earlier if self.panel else None, **others)

    def to_bytes(self) -> bytes:
        """Return the frame as a line of JSON that describes the columns, then their values one after another."""
        meanings = {name: column.meaning() for name, column in self.columns.items()}
        header = json.dumps([meanings, self.labels, asdict(self.provenance)]).encode()
        return b"".join([header, b"\n", *(column.values.tobytes() for column in self.columns.values())])

    @classmethod
    def from_bytes(cls, data: bytes) -> Frame:
        header, _, body = data.partition(b"\n")
        meanings, labels, provenance = json.loads(header)
        arrays = np.split(np.frombuffer(body), len(meanings) or 1)
        columns = {name: Vector.with_meaning(values, meanings[name]) for name, values in zip(meanings, arrays)}
        stacks = [Stack(**stack) for stack in provenance.pop("stacks", ())]
        return cls(columns, labels, provenance=Provenance(**provenance, stacks=stacks))

"""Computes, caches and writes the targets of the `analyses` section."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from regpress.data.frame import Frame
from regpress.data.writing import WRITERS
from regpress.notices.faults import InsufficientDataError
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.handlers.base import File, Handler, WriteContext
from regpress.pipeline.plan.sections import Target

if TYPE_CHECKING:
    from regpress.analyses.base import Analysis


class AnalysisHandler(Handler["Analysis", Frame]):
    def is_left_out(self, value: Frame) -> bool:
        return not value.columns

    def compute(self, part: Analysis, inputs: TargetInputs) -> Frame:
        from regpress.analyses.pooling import analysis_rows

        try:
            frame = analysis_rows(part, inputs)
        except InsufficientDataError as fault:
            if not inputs.graph.spec.is_optional(inputs.target):
                raise
            # Raise any fault of the targets that it reads, since `optional` covers only the analysis itself.
            for need in inputs.graph.spec.needs[inputs.target]:
                inputs.graph.warnings(need)
            inputs.leave_out(fault)
            return Frame({})
        return frame.with_provenance(analysis=str(part.kind))

    def to_bytes(self, value: Frame) -> bytes:
        return value.to_bytes()

    def from_bytes(self, data: bytes) -> Frame:
        return Frame.from_bytes(data)

    def files(self, target: Target[Analysis, Frame], context: WriteContext) -> Iterator[File]:
        yield f"{target.section.folder}/{target.name}.csv", WRITERS["csv"](context.graph.value(target))

    def names_in(self, value: Frame) -> list[str]:
        return list(value.columns)

    def describe(self, name: str, inputs: TargetInputs) -> list[str]:
        from regpress.formats.templates import Templates
        from regpress.formats.text_tables import as_text
        from regpress.tables.descriptive.listing import DataTable

        table = DataTable.model_construct(data=name, digits=4).content(inputs)
        return [as_text(table, Templates()).rstrip()]

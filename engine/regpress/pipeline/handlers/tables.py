"""Computes, caches and writes the targets of the `tables` section."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from regpress.models.results import saved
from regpress.models.results.fit import Fit
from regpress.pipeline.graph.common_sample import refit_on_common_sample
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.handlers.base import File, Handler, WriteContext
from regpress.pipeline.handlers.models import model_files
from regpress.pipeline.plan.sections import TABLES, TableResult, Target
from regpress.spec.audience import Audience
from regpress.spec.parts import ModelName
from regpress.tables.base import TableSpec
from regpress.tables.table import Table


def refits_for(part: TableSpec, inputs: TargetInputs) -> dict[str, list[Fit]]:
    """Return a table's `common_sample` refits by model, and make `inputs` return them from now on."""
    if getattr(part, "common_sample", False):
        refit_on_common_sample(list(part.find(ModelName)), inputs)
    return inputs.refits


@cache
def _adapter() -> TypeAdapter[Table]:
    return TypeAdapter(Table)


class TableHandler(Handler[TableSpec, TableResult]):
    def compute(self, part: TableSpec, inputs: TargetInputs) -> TableResult:
        refits = refits_for(part, inputs)
        return TableResult(part.content(inputs), refits)

    def to_bytes(self, value: TableResult) -> bytes:
        """Return a line of JSON for the refits, followed by one for the table."""
        refits = {name: [saved.to_record(fit) for fit in fits] for name, fits in value.refits.items()}
        return json.dumps(refits).encode() + b"\n" + _adapter().dump_json(value.table, exclude_defaults=True)

    def from_bytes(self, data: bytes) -> TableResult:
        first_line, _, table = data.partition(b"\n")
        refits = {name: [*map(saved.from_record, records)] for name, records in json.loads(first_line).items()}
        return TableResult(_adapter().validate_json(table), refits)

    def files(self, target: Target[TableSpec, TableResult], context: WriteContext) -> Iterator[File]:
        from regpress.formats.tables import table_file
        from regpress.formats.templates import Templates

        name = target.name
        templates = Templates(context.overrides, theme=context.graph.spec.outline.theme)
        table, refits = context.graph.value(target)
        for extension in context.graph.part(target).formats:
            content = table_file(table, name, extension, templates, context.warn)
            yield f"{target.section.folder}/{name}.{extension}", content
        if context.audience is not Audience.STUDENT:
            for model, fits in refits.items():
                yield from model_files(f"{name}.{model}", [replace(fit, name=f"{name}.{fit.name}") for fit in fits])

    def describe(self, name: str, inputs: TargetInputs) -> list[str]:
        from regpress.formats.templates import Templates
        from regpress.formats.text_tables import as_text

        return [as_text(inputs.graph.value(Target(TABLES, name)).table, Templates()).rstrip()]

"""How each section's nodes are computed, and how their values are kept as bytes."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from regpress.data.frame import Frame
from regpress.figures.picture import Picture
from regpress.models.fitting import fit_model
from regpress.models.results import saved
from regpress.models.results.fit import Fit
from regpress.models.schema import Model
from regpress.notices.faults import Fault, blame
from regpress.tables.table import Table
from regpress.text.decoding import decode

if TYPE_CHECKING:
    from regpress.pipeline.graph.inputs import NodeInputs


class Tabled(NamedTuple):
    """A table, with the fits that `common_sample` made for it."""

    table: Table
    refits: dict[str, list[Fit]]


def _outside(model: Model, inputs: "NodeInputs") -> Fit:
    from regpress.data.reading.files import read_file
    from regpress.data.reading.options import Reading, ReadOptions
    from regpress.models.results.outside import from_tidy

    path, name = model.results or "", inputs.node.name
    with blame(path):
        data = inputs.graph.files.read(path)
        if path.lower().endswith(".json"):
            return replace(saved.from_json(decode(data), path), name=name, level="")
        frame = read_file(lambda: data, Reading(path, ReadOptions.model_construct(), inputs.warn))
        return from_tidy(name, frame, model.confidence, inputs.warn)


def _fits(model: Model, inputs: "NodeInputs") -> list[Fit]:
    if model.results:
        return [_outside(model, inputs)]
    return [
        fit_model(inputs.node.name, data, inputs.warn, level)
        for level, data in inputs.prepared(inputs.node.name, inputs.warn)
    ]


def _rows(analysis: Any, inputs: "NodeInputs") -> Frame:
    frame = analysis.rows(inputs)
    return replace(frame, about={**frame.about, "analysis": str(analysis.kind)})


def _table(spec: Any, inputs: "NodeInputs") -> Tabled:
    if getattr(spec, "common_sample", False):
        inputs.share_sample([name for models in spec.panels().values() for _, name in models])
    return Tabled(spec.finished(spec.content(inputs)), inputs.refits)


def _picture(spec: Any, inputs: "NodeInputs") -> Picture:
    from regpress.figures.drawing import drawn

    return drawn(spec, inputs, inputs.graph.picture_formats(inputs.node))


@cache
def _table_adapter() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Table)


def _fit_records(fits: list[Fit]) -> list[dict[str, Any]]:
    return [saved.to_record(fit) for fit in fits]


def _table_bytes(value: Tabled) -> bytes:
    refits = json.dumps({name: _fit_records(fits) for name, fits in value.refits.items()})
    return refits.encode() + b"\n" + _table_adapter().dump_json(value.table, exclude_defaults=True)


def _table_from(data: bytes) -> Tabled:
    refits, _, table = data.partition(b"\n")
    fits = {name: [*map(saved.from_record, records)] for name, records in json.loads(refits).items()}
    return Tabled(_table_adapter().validate_json(table), fits)


class Stage(NamedTuple):
    make: Callable[[Any, "NodeInputs"], Any]
    to_bytes: Callable[[Any], bytes]
    from_bytes: Callable[[bytes], Any]

    def run(self, part: Any, inputs: "NodeInputs") -> Any:
        try:
            with np.errstate(all="ignore"):
                return self.make(part, inputs)
        except np.linalg.LinAlgError:
            raise Fault(
                "overflow", "the arithmetic overflowed; rescale the columns with very large or very small values"
            ) from None


STAGES = {
    "models": Stage(
        _fits,
        lambda fits: json.dumps(_fit_records(fits)).encode(),
        lambda data: [*map(saved.from_record, json.loads(data))],
    ),
    "analyses": Stage(_rows, Frame.to_bytes, Frame.from_bytes),
    "tables": Stage(_table, _table_bytes, _table_from),
    "figures": Stage(_picture, Picture.to_bytes, Picture.from_bytes),
}

"""`models/NAME.json`: the stored form of a fit. Its format number changes only with a migration."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from regpress.expressions.vector import Floats, Vector
from regpress.models.formula.design import Design, Input, Piece, Term
from regpress.models.results.fit import Coefficient, Errors, Fit
from regpress.models.sample.selection import Sample
from regpress.notices.faults import Fault

FORMAT = 1
_PLAIN = ("level", "data", "formula", "outcome", "family", "weights", "confidence", "effects", "labels")
_SEQUENCES = ("centre", "residual_quantiles", "instruments")


def _nested(array: Floats) -> Any:
    cells = array.astype(object)
    cells[~np.isfinite(array)] = None
    return cells.tolist()


def _vector_record(vector: Vector) -> dict[str, Any]:
    return {"kind": vector.kind, "values": _nested(vector.values), "levels": vector.levels}


def _vector(record: dict[str, Any]) -> Vector:
    return Vector(np.array(record["values"], dtype=float), record["kind"], tuple(record["levels"]))


def to_record(fit: Fit) -> dict[str, Any]:
    design = fit.design
    return {
        "format": FORMAT,
        "name": fit.name,
        **{name: getattr(fit, name) for name in _PLAIN},
        "coefficients": [row._asdict() for row in fit.coefficients],
        "fit": fit.statistics,
        "se": asdict(fit.errors),
        "sample": fit.sample and asdict(fit.sample),
        "vcov": None if fit.vcov is None else _nested(fit.vcov),
        **{name: getattr(fit, name) for name in _SEQUENCES},
        "first_stages": [to_record(stage) for stage in fit.first_stages],
        "design": {
            "terms": [
                {"name": term.name, "pieces": [piece._asdict() for piece in term.pieces], "indexed": term.indexed}
                for term in design.terms
            ],
            "levels": design.levels,
            "offsets": design.offsets,
            "constants": {name: _vector_record(value) for name, value in design.memory.items()},
            "inputs": {
                name: {"typical": _vector_record(i.typical), "span": _vector_record(i.span), "discrete": i.is_discrete}
                for name, i in design.inputs.items()
            },
        },
    }


def from_record(record: dict[str, Any]) -> Fit:
    stored = record["design"]
    design = Design(
        tuple(Term(t["name"], tuple(Piece(**piece) for piece in t["pieces"]), t["indexed"]) for t in stored["terms"]),
        {variable: tuple(levels) for variable, levels in stored["levels"].items()},
        tuple(stored["offsets"]),
        {name: _vector(value) for name, value in stored["constants"].items()},
        {name: Input(_vector(i["typical"]), _vector(i["span"]), i["discrete"]) for name, i in stored["inputs"].items()},
    )
    sequences: dict[str, Any] = {name: tuple(record[name]) for name in _SEQUENCES}
    return Fit(
        record["name"],
        tuple(Coefficient(**row) for row in record["coefficients"]),
        design,
        Errors(**record["se"]),
        record["fit"],
        None if record["vcov"] is None else np.array(record["vcov"], dtype=float),
        record["sample"] and Sample(**record["sample"]),
        first_stages=tuple(map(from_record, record["first_stages"])),
        **{name: record[name] for name in _PLAIN},
        **sequences,
    )


def to_json(fit: Fit) -> bytes:
    return (json.dumps(to_record(fit), indent=1, ensure_ascii=False) + "\n").encode()


def from_json(text: str, file: str) -> Fit:
    try:
        record = json.loads(text)
        if record["format"] > FORMAT:
            raise Fault(
                "model_from_newer_version",
                "{file} has format {record}, from a newer regpress; upgrade to read it",
                file=file,
                record=record["format"],
            )
        fit = from_record(record)
        if len(fit.terms) != len(fit.estimates) or (fit.vcov is not None and fit.vcov.shape != (len(fit.terms),) * 2):
            raise ValueError("its parts differ in size")
    except Fault:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Fault(
            "not_a_saved_model",
            "{file} is not a model that regpress saved ({error}); use a file from a build's models/",
            file=file,
            error=repr(error),
        ) from None
    return fit

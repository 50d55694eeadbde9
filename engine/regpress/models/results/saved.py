"""`models/NAME.json`: the stored form of a fit. Its format number changes only with a migration."""

import json
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from regpress.expressions.vector import Floats, Vector
from regpress.models.formula.design import Design, Input, Term, TermPiece
from regpress.models.registry import ESTIMATORS
from regpress.models.results.fit import Coefficient, DeferredPhrase, Errors, Fit, FitMethods
from regpress.models.results.migration import from_format_1, from_format_2
from regpress.models.results.plugin_results import PluginResults, plugin_estimator
from regpress.models.results.supplied import Supplied, SuppliedEffects
from regpress.models.rows.selection import Sample
from regpress.notices.faults import Fault

FORMAT = 3
Record = dict[str, Any]
# The fields of a fit that JSON holds as they are, and those that it holds as lists.
_PLAIN = ("level", "data", "formula", "outcome", "family", "weights", "confidence", "effects", "trends", "labels")
_SEQUENCES = ("centre", "residual_quantiles", "instruments")
_OF_OTHER_PROGRAMS: dict[str, type[FitMethods]] = {kind.name: kind for kind in (Supplied, SuppliedEffects)}


def _nested(array: Floats) -> Any:
    """Return the array as nested lists, with None where a number is not finite."""
    cells = array.astype(object)
    cells[~np.isfinite(array)] = None
    return cells.tolist()


def _vector_record(vector: Vector) -> Record:
    return {"kind": vector.kind, "values": _nested(vector.values), **vector.meaning()}


def _vector(record: Record) -> Vector:
    return Vector.with_meaning(np.array(record["values"], dtype=float), record)


def _term_record(term: Term) -> Record:
    return {"name": term.name, "pieces": [piece._asdict() for piece in term.pieces], "indexed": term.indexed}


def _term(record: Record) -> Term:
    return Term(record["name"], tuple(TermPiece(**piece) for piece in record["pieces"]), record["indexed"])


def _input_record(described: Input) -> Record:
    return {
        "typical": _vector_record(described.typical),
        "span": _vector_record(described.span),
        "discrete": described.is_discrete,
    }


def _input(record: Record) -> Input:
    return Input(_vector(record["typical"]), _vector(record["span"]), record["discrete"])


def _design_record(design: Design) -> Record:
    return {
        "terms": [_term_record(term) for term in design.terms],
        "derived_terms": [_term_record(term) for term in design.derived_terms],
        "levels": design.levels,
        "offsets": design.offsets,
        "constants": {name: _vector_record(value) for name, value in design.memory.items()},
        "inputs": {name: _input_record(described) for name, described in design.inputs.items()},
    }


def _design(record: Record) -> Design:
    return Design(
        terms=tuple(map(_term, record["terms"])),
        derived_terms=tuple(map(_term, record["derived_terms"])),
        levels={variable: tuple(levels) for variable, levels in record["levels"].items()},
        offsets=tuple(record["offsets"]),
        memory={name: _vector(value) for name, value in record["constants"].items()},
        inputs={name: _input(described) for name, described in record["inputs"].items()},
    )


def _errors_record(errors: Errors) -> Record:
    return asdict(errors) | {"wording": errors.wording and errors.wording._asdict()}


def _errors(record: Record) -> Errors:
    wording = DeferredPhrase(**record["wording"]) if record["wording"] else None
    return replace(Errors(**record), wording=wording)


def _estimator(record: Record) -> FitMethods:
    if record["name"] == PluginResults.name or "is_of_plugin" in record["details"]:
        return plugin_estimator(record["name"], record["keys"])
    kind = _OF_OTHER_PROGRAMS.get(record["name"]) or ESTIMATORS[record["name"]].load()
    return kind.model_construct(**{name: record["keys"][name] for name in kind.model_fields})


def to_record(fit: Fit) -> Record:
    return {
        "format": FORMAT,
        "name": fit.name,
        **{name: getattr(fit, name) for name in _PLAIN},
        "estimator": {"name": fit.estimator.name, "keys": vars(fit.estimator), "details": fit.details},
        "coefficients": [row._asdict() for row in fit.coefficients],
        "fit": fit.statistics,
        "se": _errors_record(fit.errors),
        "sample": fit.sample and asdict(fit.sample),
        "vcov": None if fit.vcov is None else _nested(fit.vcov),
        "vcov_root": None if fit.vcov_root is None else _nested(fit.vcov_root),
        **{name: getattr(fit, name) for name in _SEQUENCES},
        "centre_covariance": _nested(np.array(fit.centre_covariance, dtype=float)),
        "first_stages": [to_record(stage) for stage in fit.first_stages],
        "design": _design_record(fit.design),
    }


def from_record(record: Record) -> Fit:
    if record["format"] == 1:
        record = from_format_1(record)
    if record["format"] == 2:
        record = from_format_2(record)
    sequences: Record = {name: tuple(record[name]) for name in _SEQUENCES}
    return Fit(
        name=record["name"],
        coefficients=tuple(Coefficient(**row) for row in record["coefficients"]),
        design=_design(record["design"]),
        errors=_errors(record["se"]),
        statistics=record["fit"],
        vcov=None if record["vcov"] is None else np.array(record["vcov"], dtype=float),
        vcov_root=None if record["vcov_root"] is None else np.array(record["vcov_root"], dtype=float),
        sample=record["sample"] and Sample(**record["sample"]),
        estimator=_estimator(record["estimator"]),
        details=record["estimator"]["details"],
        centre_covariance=tuple(np.array(record["centre_covariance"], dtype=float).tolist()),
        first_stages=tuple(map(from_record, record["first_stages"])),
        **{name: record[name] for name in _PLAIN},
        **sequences,
    )


def to_json(fit: Fit) -> bytes:
    return (json.dumps(to_record(fit), indent=1, ensure_ascii=False) + "\n").encode()


def _check_parts(fit: Fit) -> None:
    count = len(fit.estimates)
    if fit.vcov is not None and fit.vcov.shape != (count, count):
        raise ValueError("its parts differ in size")
    if fit.vcov_root is not None and fit.vcov_root.shape[:-1] != (count + bool(fit.centre),):
        raise ValueError("the root of its covariance has the wrong size")
    known = {term.name for term in fit.design.terms + fit.design.derived_terms}
    if known != {term.name for term in fit.design.terms} | {row.term for row in fit.coefficients}:
        raise ValueError("its design lacks a term")


def from_json(text: str, file: str) -> Fit:
    try:
        record = json.loads(text)
        if record["format"] > FORMAT:
            raise Fault(
                "model_from_newer_version",
                "{file} has format {format}, from a newer regpress; upgrade to read it",
                file=file,
                format=record["format"],
            )
        fit = from_record(record)
        _check_parts(fit)
    except Fault:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise Fault(
            "not_a_saved_model",
            "{file} is not a model that regpress saved ({error}); use a file from a build's models/",
            file=file,
            error=repr(error),
        ) from None
    return fit

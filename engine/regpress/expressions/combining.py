"""Vectors of different kinds, levels or labels, brought together as R's `c` does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regpress.expressions.collation import collation_key
from regpress.expressions.durations import (
    common_unit,
    has_mixed_units,
    in_days,
    in_one_unit,
    needs_unit,
    shared_duration,
)
from regpress.expressions.periods import common_periods
from regpress.expressions.value_labels import ValueLabels
from regpress.expressions.vector import Kind, Vector, logical, over_levels, survives_single_precision


def common(vectors: Sequence[Vector]) -> list[Vector]:
    """Return the vectors brought to one kind and one set of levels, as R's `c` does.

    A labelled column joins numbers as its codes, and text as its labels. Periods take one notation.
    """
    if all(map(_is_plain_number, vectors)):
        return list(vectors)
    if periods := common_periods(vectors):
        return periods
    if has_mixed_units(vectors):
        vectors = in_one_unit(vectors, common_unit("c", vectors))
    # A bare NA takes the kind of the others.
    deciding = [vector for vector in vectors if vector.kind != "logical" or not vector.missing.all()]
    if len({vector.kind for vector in deciding}) > 1:
        deciding = [vector for vector in deciding if not vector.missing.all()]
    kinds = {vector.kind for vector in deciding}
    if any(vector.is_categorical and not vector.value_labels for vector in deciding):
        return _as_common_words(vectors, "factor" if kinds == {"factor"} else "text")
    label_sets = [vector.value_labels for vector in deciding if vector.value_labels]
    value_labels = ValueLabels.merged(label_sets) if label_sets else None
    if value_labels and kinds == {"factor"}:
        return _as_common_labels(vectors, value_labels)
    if "date" in kinds:
        has_clock = any(vector.has_clock for vector in vectors)
        return [Vector(vector.values, "date", has_clock=has_clock) for vector in vectors]
    if all(vector.duration for vector in deciding) and (duration := shared_duration(deciding)):
        is_converted = any(map(needs_unit, deciding))
        return [Vector(in_days(vector) if is_converted else vector.values, duration=duration) for vector in vectors]
    if kinds <= {"logical"}:
        return [Vector(vector.values, "logical") for vector in vectors]
    numbers = [vector.as_codes().values for vector in vectors]
    has_single = any(vector.single_precision for vector in deciding)
    is_single = has_single and all(map(survives_single_precision, numbers))
    return [Vector(values, value_labels=value_labels, single_precision=is_single) for values in numbers]


def _is_plain_number(x: Vector) -> bool:
    return x.kind == "number" and not (x.value_labels or x.single_precision or x.notation or x.duration)


def _as_common_words(vectors: Sequence[Vector], kind: Kind) -> list[Vector]:
    words = [vector.as_labels().as_factor().without_labels() for vector in vectors]
    if coded := [vector for vector in words if vector.synonyms]:
        # The first file's word for a code is the one that stands.
        synonyms = {word: level for vector in reversed(coded) for word, level in (vector.synonyms or {}).items()}
        words = [
            replace(vector if vector.synonyms else vector.in_words_of(coded[0]), synonyms=synonyms) for vector in words
        ]
    levels = list(dict.fromkeys(level for vector in words for level in vector.levels))
    if kind == "text":
        levels.sort(key=collation_key)
    return over_levels(words, levels, kind)


def _as_common_labels(vectors: Sequence[Vector], value_labels: ValueLabels) -> list[Vector]:
    """Return labelled factors over one set of levels, in which every row keeps both its code and its label."""
    renamed = []
    for vector in vectors:
        categories = vector.as_factor()
        pairs = categories.value_labels.pair_of if categories.value_labels else {}
        names = tuple(value_labels.level_of[pairs[level]] if level in pairs else level for level in categories.levels)
        renamed.append(Vector(categories.values, "factor", names, value_labels=value_labels))
    levels = list(dict.fromkeys(level for vector in renamed for level in vector.levels))
    present = set(levels)
    in_code_order = [level for level in value_labels.pair_of if level in present]
    # An order that the user chose stands, unless the other parts bring levels that it lacks.
    if len(in_code_order) == len(levels) and all(len(vector.levels) < len(levels) for vector in renamed):
        levels = in_code_order
    return over_levels(renamed, levels, "factor")


def concatenate(vectors: Sequence[Vector]) -> Vector:
    """Return the vectors end to end, as R's `c` joins them."""
    if not vectors:
        return logical([])
    parts = common(vectors)
    objection = next((part.objection for part in parts if part.objection), None)
    values = np.concatenate([part.values.ravel(order="F") for part in parts])
    return replace(parts[0].with_values(values), objection=objection)

"""The true values of the terms that a study follows."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from regpress.expressions.evaluate import evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats
from regpress.models.results.terms import term_key
from regpress.notices.faults import Fault, blame, unknown
from regpress.notices.phrases import counted
from regpress.spec.parts import Word


def _with_terms(raw: Any) -> list[tuple[Any, Any]]:
    if isinstance(raw, dict):
        return list(raw.items())
    return [(None, value) for value in (raw if isinstance(raw, list) else [raw])]


# Each expression with its term, or with None where they come in the order of the terms.
Truth = Annotated[tuple[tuple[Word | None, Expression], ...], BeforeValidator(_with_terms, json_schema_input_type=Any)]


def true_values(truth: Truth, terms: Sequence[str], scope: Scope) -> Floats:
    """Return the true value of each term, or NaN where none is given."""
    result = np.full(len(terms), np.nan)
    in_order: list[float] = []
    for term, expression in truth:
        with blame(expression):
            value = evaluate(expression.tree, scope)
            if term is None and len(value) > 1:
                in_order += value.numbers().ravel().tolist()
            elif term is None:
                in_order.append(value.scalar("`truth`"))
            else:
                result[position_of(term, terms)] = value.scalar("`truth`")
    if not in_order:
        return result
    if len(in_order) != len(terms):
        raise Fault(
            "truth_length",
            "`truth` gives {values} for {terms}; give one for each, as a list or as `term: value`",
            values=counted(len(in_order), "value"),
            terms=counted(len(terms), "term"),
            at=truth[0][1],
        )
    return np.array(in_order)


def position_of(term: Word, terms: Sequence[str]) -> int:
    keys = [term_key(name) for name in terms]
    if term_key(term) not in keys:
        raise unknown("entry of `term` named", term, terms)
    return keys.index(term_key(term))

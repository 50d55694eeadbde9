"""From a formula's terms to columns of numbers, for the sample or for new data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product as combinations
from typing import NamedTuple

import numpy as np

from regpress.expressions.evaluate import evaluate
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Call, Tree, call_to
from regpress.expressions.vector import Floats, Vector
from regpress.models.formula.parser import Product, Terms, operands
from regpress.notices import limits
from regpress.notices.faults import Fault, InsufficientDataError, unknown
from regpress.notices.phrases import listed

INTERCEPT = "(Intercept)"


class TermPiece(NamedTuple):
    """One factor of a term: a variable, the indicator of one of its levels, or one column of a matrix variable."""

    variable: str
    level: str | None = None
    column: int | None = None

    def spelled(self, before_level: str) -> str:
        """Return the piece's name as R writes it, but without backticks."""
        variable = self.variable.replace("`", "")
        if self.level is not None:
            return variable + before_level + self.level
        return variable if self.column is None else f"{variable}{self.column + 1}"


class Term(NamedTuple):
    """One column of a model: the product of its pieces. The intercept has none."""

    name: str
    pieces: tuple[TermPiece, ...] = ()
    # Whether i() made it, so that its first piece's level is a point on an event-study axis.
    indexed: bool = False

    @property
    def identity(self) -> frozenset[str] | str:
        """A key that is equal for `a:b` and `b:a`, and for a level of ours and another program's plain `gendermale`."""
        return frozenset(piece.spelled("::" if self.indexed else "") for piece in self.pieces) or self.name


class Input(NamedTuple):
    """A summary of one input in the sample: its mean or mode, and its least and greatest value or its levels."""

    typical: Vector
    span: Vector
    is_discrete: bool


@dataclass(frozen=True, eq=False)
class Design:
    """All that is needed to build a model's columns for new data."""

    terms: tuple[Term, ...]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    offsets: tuple[str, ...] = ()
    # What functions such as poly() learnt from the sample, by the call's text.
    memory: dict[str, Vector] = field(default_factory=dict)
    inputs: dict[str, Input] = field(default_factory=dict)
    # The terms of parameters that have no column, such as thresholds, or averages of other coefficients.
    derived_terms: tuple[Term, ...] = ()

    def variables(self) -> list[str]:
        return list(dict.fromkeys([*(piece.variable for term in self.terms for piece in term.pieces), *self.offsets]))

    def check_levels(self, values: Mapping[str, Vector]) -> None:
        for variable, seen in self.levels.items():
            for level in values[variable].used_levels() if variable in values else ():
                if level not in seen:
                    raise InsufficientDataError(
                        "unseen_level",
                        "the model never saw {variable} at {level:quoted}; choose from {seen}",
                        variable=variable,
                        level=level,
                        seen=listed(seen, 12, "or"),
                    )


def columns_of(terms: Sequence[Term], values: Mapping[str, Vector], rows: int) -> list[Floats]:
    """Return each term's column, from the values of the variables."""
    factors: dict[str, tuple[Floats, dict[str, int]]] = {}

    def numbers(piece: TermPiece) -> Floats:
        value = values[piece.variable]
        if piece.column is not None and (not value.is_matrix or piece.column >= value.values.shape[1]):
            raise Fault(
                "columns_depend_on_rows",
                "{variable:quoted} has fewer columns for these rows than it had in the fit; make its columns in a "
                "`mutate` step, and name them in the formula",
                variable=piece.variable,
            )
        if piece.level is None:
            return value.values if piece.column is None else np.ascontiguousarray(value.values[:, piece.column])
        if piece.variable not in factors:
            factor = value.as_factor()
            factors[piece.variable] = factor.values, {level: code for code, level in enumerate(factor.levels)}
        codes, position = factors[piece.variable]
        return (codes == position.get(piece.level, -1)).astype(float)

    def column(term: Term) -> Floats:
        if not term.pieces:
            return np.ones(rows)
        first, *others = map(numbers, term.pieces)
        return math.prod(others, start=first)

    return [column(term) for term in terms]


class Coder:
    """Names a formula's columns as R's model.matrix does, given the variables' values in the sample."""

    def __init__(self, values: Mapping[str, Vector], scope: Scope, rows: int) -> None:
        self.values = values
        self.scope = scope
        self.rows = rows
        self.levels: dict[str, tuple[str, ...]] = {}

    def levels_of(self, variable: str) -> tuple[str, ...]:
        if variable not in self.levels:
            value = self.values[variable].trusted()
            self.levels[variable] = ("FALSE", "TRUE") if value.kind == "logical" else tuple(value.used_levels())
        return self.levels[variable]

    def terms(self, side: Terms, *, has_constant: bool, earlier: Sequence[Product] = ()) -> list[Term]:
        terms: list[Term] = []
        seen = list(earlier)
        for product in side.products:
            choices = []
            for node in side.ordered(product):
                rest = product - {node.text}
                # A factor loses its first level only if the term without it is already in the model.
                contrasts = any(rest <= other for other in seen) if rest else has_constant
                has_constant |= not rest and self.is_factor(node)
                choices.append(self.options(node, contrasts))
            self.check_width(len(terms) + math.prod(map(len, choices)), side.ordered(product), choices)
            for chosen in combinations(*reversed(choices)):
                parts = chosen[::-1]
                pieces = tuple(piece for part in parts for piece in part.pieces)
                terms.append(Term(":".join(part.name for part in parts), pieces, parts[0].indexed))
            seen.append(product)
        return terms

    def check_width(self, width: int, nodes: list[Tree], choices: list[list[Term]]) -> None:
        if width > limits.TERMS or width * self.rows > limits.CELLS:
            size, widest = max((len(options), node.text) for options, node in zip(choices, nodes))
            raise Fault(
                "too_many_columns",
                "{widest} makes {size:,} columns, and a model's limit is {limit:,} columns and {cell_limit:,} "
                "cells; absorb it as a fixed effect, by naming it after `|` in the formula",
                widest=widest,
                size=size,
                limit=limits.TERMS,
                cell_limit=limits.CELLS,
            )

    def is_factor(self, node: Tree) -> bool:
        return node.text in self.values and self.values[node.text].kind in ("text", "factor", "logical")

    def options(self, node: Tree, contrasts: bool) -> list[Term]:
        if call := call_to(node, "i"):
            return self.indexed(call, contrasts)
        value = self.values[node.text]
        if self.is_factor(node):
            levels = self.levels_of(node.text)
            kept = levels[1:] if contrasts and levels[1:] else levels
            return [Term(node.text + level, (TermPiece(node.text, level),)) for level in kept]
        if not value.is_matrix:
            return [Term(node.text, (TermPiece(node.text),))]
        names = value.names if all(value.names) and value.names else range(1, value.values.shape[1] + 1)
        return [Term(f"{node.text}{name}", (TermPiece(node.text, column=index),)) for index, name in enumerate(names)]

    def indexed(self, call: Call, has_constant: bool) -> list[Term]:
        index, *others = operands(call)
        levels = self.levels_of(index.text)
        settings = {
            keyword: _levels_named(self.values[index.text], evaluate(arg, self.scope))
            for keyword, arg in zip(call.keywords, call.args)
            if keyword in ("ref", "keep")
        }
        if "ref" in settings and not set(settings["ref"]) & set(levels):
            raise unknown(f"level of {index.text} in the sample equal to", "".join(settings["ref"][:1]), levels)
        drops_first = has_constant and not others and not settings
        left_out = settings.get("ref", levels[:1] if drops_first else ())
        crossed = [Term("")]
        for other in others:
            if self.values[other.text].is_categorical:
                crossed = [Term(f":{other.text}::{v}", (TermPiece(other.text, v),)) for v in self.levels_of(other.text)]
            else:
                crossed = [Term(f":{other.text}", (TermPiece(other.text),))]
        return [
            Term(f"{index.text}::{level}{by.name}", (TermPiece(index.text, level), *by.pieces), indexed=True)
            for level in levels
            if level not in left_out and level in settings.get("keep", levels)
            for by in crossed
        ]


def _levels_named(variable: Vector, wanted: Vector) -> list[str]:
    """Return the levels that `wanted` names. Numbers name a labelled factor's levels by their codes."""
    if variable.value_labels and variable.kind == "factor" and wanted.kind == "number":
        named = [level for level, pair in variable.value_labels.pair_of.items() if pair.code in wanted.values]
        return named or wanted.used_levels()
    return wanted.in_words_of(variable).used_levels()

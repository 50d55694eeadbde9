"""A model's columns at new values of its inputs."""

from collections.abc import Mapping

import numpy as np

from regpress.analyses.columns import Columns
from regpress.analyses.derivatives import derivative
from regpress.expressions.evaluate import as_column, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Name, Tree
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.formula.design import Design, Term, columns_of


def _mentions(variable: str, name: str) -> list[Tree]:
    return [node for node in parse(variable).walk() if name == (node.name if isinstance(node, Name) else node.text)]


def variables_reading(design: Design, name: str) -> list[str]:
    """Return the formula's variables that use this input, as log(x) uses x."""
    return [variable for variable in design.variables() if _mentions(variable, name)]


def input_tree(design: Design, name: str) -> Tree:
    """Return an input's expression: a column, or a call that cannot be computed from one row, such as lag(x)."""
    return _mentions(variables_reading(design, name)[0], name)[0]


class InputRows:
    """Rows of a model's inputs, in which some can be set to other values.

    The rows may be a whole sample and the settings many, so there is one matrix, and each call rewrites the columns
    that differ from the last call's. Use a matrix before asking for the next.
    """

    def __init__(self, design: Design, inputs: Mapping[str, Vector], count: int, effects: Floats | float = 0.0) -> None:
        """An input may have one value for all rows. `effects` is what absorbed effects add to each row's offset."""
        self.design = design
        self.count = count
        self.effects = effects
        self._inputs = self._filled(inputs)
        self._matrix = np.zeros((count, len(design.terms) + 1), order="F")
        self._variables: Columns = {}
        self._last_changes: Mapping[str, Vector] | None = None

    @property
    def is_complete(self) -> Mask:
        """Whether each row has a value for every input."""
        is_complete = ~np.isnan(np.zeros(self.count) + self.effects)
        for value in self._inputs.values():
            is_complete &= ~value.missing
        return is_complete

    def _filled(self, values: Mapping[str, Vector]) -> Columns:
        return {name: value.with_values(np.broadcast_to(value.values, self.count)) for name, value in values.items()}

    def _scope(self, changes: Mapping[str, Vector]) -> Scope:
        inputs = self._inputs | self._filled(changes)
        memory = self.design.memory
        return Scope(inputs, self.count, constants=memory, memory=memory | inputs, is_new_data=True)

    def matrix(self, changes: Mapping[str, Vector]) -> Floats:
        """Return the model's columns followed by its offset, with these inputs changed in every row."""
        last = self._last_changes
        if last is None:
            stale = set(self.design.variables())
        else:
            differing = [name for name in {*last, *changes} if last.get(name) is not changes.get(name)]
            stale = {variable for name in differing for variable in variables_reading(self.design, name)}
        scope = self._scope(changes)
        fresh = {variable: _evaluated(variable, scope) for variable in self.design.variables() if variable in stale}
        self.design.check_levels(fresh)
        self._variables |= fresh
        for index, term in enumerate(self.design.terms):
            if last is None or any(piece.variable in stale for piece in term.pieces):
                self._matrix[:, index] = columns_of([term], self._variables, self.count)[0]
        self._matrix[:, -1] = self._offset()
        self._last_changes = changes
        return self._matrix

    def _offset(self) -> Floats:
        offset = np.zeros(self.count) + self.effects
        for variable in self.design.offsets:
            offset += self._variables[variable].values
        # A missing level would otherwise pass for the first.
        for variable in self.design.levels.keys() & self._variables.keys():
            offset[self._variables[variable].missing] = np.nan
        return offset

    def rates(self, name: str, changes: Mapping[str, Vector]) -> Columns:
        """Return each variable's derivative with respect to this input, leaving out step functions."""
        scope = self._scope(changes)
        spread = float(np.ptp(self.design.inputs[name].span.values)) / 4 or 1.0
        rates = {}
        for variable in variables_reading(self.design, name):
            rate = None if variable in self.design.levels else derivative(parse(variable), scope, name, spread)
            if rate is not None:
                is_matrix = rate.ndim == 2 and rate.shape[1] > 1
                rates[variable] = Vector(rate if is_matrix else np.broadcast_to(rate.ravel(), self.count))
        return rates

    def change(self, name: str, changes: Mapping[str, Vector]) -> Floats:
        """Return the derivative of `matrix(changes)` with respect to this input."""
        self.matrix(changes)
        change = np.zeros(self._matrix.shape, order="F")
        for variable, rate in self.rates(name, changes).items():
            # By the product rule, each of a term's variables in turn is replaced by its rate.
            values = self._variables | {variable: rate}
            for index, term in enumerate(self.design.terms):
                if _has(term, variable):
                    change[:, index] += columns_of([term], values, self.count)[0]
            if variable in self.design.offsets:
                change[:, -1] += rate.values
        return change


def _has(term: Term, variable: str) -> bool:
    return any(piece.variable == variable for piece in term.pieces)


def _evaluated(variable: str, scope: Scope) -> Vector:
    value = evaluate(parse(variable), scope)
    return value if value.is_matrix and value.values.shape[1] > 1 else as_column(value, scope, variable)

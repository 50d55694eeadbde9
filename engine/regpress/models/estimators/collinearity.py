"""The tolerances below which a column counts as collinear with the earlier ones."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from regpress.expressions.parser import parse
from regpress.expressions.syntax import call_to
from regpress.expressions.vector import Floats
from regpress.models.estimate import sum_of_squares
from regpress.models.formula.design import Term
from regpress.models.numerics.threads import map_in_threads

# The share of a column's length that must lie outside the earlier columns. This is the tolerance of R's lm, and
# it is wide enough to catch a dependence that rounding in the data file has blurred.
_ROUNDED = 1e-7
# A power that the formula computes has no rounding of its own, and may differ from the lower powers by much less.
_COMPUTED = 1e-10
# After absorption a column that the effects span is left as noise, which a test on its own length would keep.
_ABSORBED = 1e-6


@lru_cache(maxsize=1024)
def _is_power(variable: str) -> bool:
    for node in parse(variable).walk():
        product = call_to(node, "*")
        if call_to(node, "^", "poly") or (product and set(product.args[0].names()) & set(product.args[1].names())):
            return True
    return False


def tolerances(terms: Sequence[Term]) -> Floats:
    """Return, for each term, the share of its length below which it counts as collinear."""
    return np.array([_COMPUTED if any(_is_power(p.variable) for p in term.pieces) else _ROUNDED for term in terms])


def absorbed_floors(columns: Sequence[Floats], weights: Floats | None) -> Floats:
    """Return, for each column, the length after absorbing the fixed effects below which it counts as collinear."""

    def floor(column: Floats) -> float:
        spread = math.sqrt(sum_of_squares(column, weights))
        length = math.sqrt(sum_of_squares(column, weights, centred=False))
        return _ABSORBED * spread + 1e-13 * length

    return np.array(map_in_threads(floor, columns, max(map(len, columns), default=0)))

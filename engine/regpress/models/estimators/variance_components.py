"""A mixed model's random effects in its sample: their columns, and their covariances as a point to search over."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from regpress.expressions.evaluate import check_refusal_codes
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats
from regpress.models.estimators.collinearity import tolerances
from regpress.models.formula.design import INTERCEPT, Coder, Term, columns_of
from regpress.models.formula.random_terms import RandomTerm, random_terms
from regpress.models.numerics.deviance_search import Minimum
from regpress.models.numerics.least_squares import triangle
from regpress.models.numerics.penalized import Grouping, RandomDesign
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed

MAX_VARIANCE_PARAMETERS = 60
# A standard deviation this small, against the error with which one group's effect is known, is zero.
_ZERO = 1e-3


class Component(NamedTuple):
    """The variance of one effect, the covariance of two, or with no group the residual variance."""

    group: str
    effects: tuple[Term, ...]
    value: float

    @property
    def name(self) -> str:
        """The component's name, as texreg writes it."""
        kind = "Cov:" if len(self.effects) == 2 else "Var:"
        return " ".join([kind, self.group or "Residual", *(effect.name for effect in self.effects)])

    def record(self) -> dict[str, Any]:
        effects = [{"name": term.name, "pieces": [list(piece) for piece in term.pieces]} for term in self.effects]
        return {"group": self.group, "effects": effects}


class EffectBlock(NamedTuple):
    """One set of correlated effects.

    Its `columns` are turned to be uncorrelated with a mean square of 1. Their covariance is unrestricted, so that
    changes no estimate, and the search does not depend on the origin or the units of a slope's variable.
    """

    group: str
    groups: Groups
    effects: list[Term]
    columns: Floats
    # `to_effects @ b` gives the effects, where b are the coefficients of `columns`.
    to_effects: Floats

    @property
    def parameter_count(self) -> int:
        return len(self.effects) * (len(self.effects) + 1) // 2


def _effect_columns(data: ModelData, term: RandomTerm) -> tuple[list[Term], list[Floats]]:
    rows = len(data.y)
    values = {node.text: data.column(node).trusted() for node in term.effect_variables}
    coder = Coder(values, data.workspace.scope, rows)
    effects = coder.terms(term.effects, has_constant=term.effects.intercept)
    if term.effects.intercept:
        effects.insert(0, Term(INTERCEPT))
    used = np.zeros(data.workspace.frame.rows, dtype=bool)
    used[data.rows] = True
    for node in term.effect_variables:
        if node.text not in coder.levels:
            check_refusal_codes(node, data.workspace.scope, used)
    return effects, columns_of(effects, values, rows)


def _block(data: ModelData, term: RandomTerm) -> EffectBlock:
    groups = data.groups(term.grouping)
    if groups.count < 2:
        raise InsufficientDataError(
            "one_group",
            "the sample has only one group of {group}, which gives no variance; remove its random effects or "
            "widen the sample",
            group=term.group_name,
        )
    effects, columns = _effect_columns(data, term)
    upper = triangle(columns)
    is_collinear = np.abs(upper.diagonal()) <= tolerances(effects) * np.linalg.norm(upper, axis=0)
    if is_collinear.any():
        raise InsufficientDataError(
            "collinear_random_effect",
            "{effect} is constant, or collinear with the other effects that vary by {group}; remove it from them",
            effect=effects[is_collinear.argmax()].name,
            group=term.group_name,
        )
    to_effects = np.linalg.inv(upper) * np.sqrt(len(data.y))
    return EffectBlock(term.group_name, groups, effects, np.array(columns).T @ to_effects, to_effects)


def _check(blocks: list[EffectBlock]) -> None:
    count = sum(block.parameter_count for block in blocks)
    if count > MAX_VARIANCE_PARAMETERS:
        raise Fault(
            "too_many_variances",
            "the random effects have {count:,} variances and covariances, and the limit is {limit}; use fewer "
            "slopes, or drop their correlations with ||",
            count=count,
            limit=MAX_VARIANCE_PARAMETERS,
        )
    for first, second in combinations(blocks, 2):
        shared = [effect.name for effect in first.effects if effect in second.effects]
        is_same_grouping = first.groups.count == second.groups.count and first.groups.is_nested_in(second.groups)
        if shared and is_same_grouping:
            raise Fault(
                "repeated_random_effect",
                "{effect} varies twice over the same groups ({groups}), so its two variances cannot be told apart; "
                "keep one, and write a slope without an intercept as (0 + x | group)",
                effect=shared[0],
                groups=listed(dict.fromkeys([first.group, second.group])),
            )


class RandomEffects:
    """A mixed model's random effects, with their covariances as a function of a point to search over.

    A point holds the lower triangle of each block's covariance factor, relative to the residual deviation. An entry is
    `unit * sinh(coordinate)`, where the unit is the error with which one group's effect is known. That is logarithmic
    for a large variance, and passes smoothly through zero, so the search needs no bounds. `precision` is the mean of
    the rows' working weights.
    """

    def __init__(self, data: ModelData, precision: float = 1.0) -> None:
        self.blocks = [_block(data, term) for term in random_terms(data.special_terms)]
        self.blocks.sort(key=lambda block: -block.groups.count)
        _check(self.blocks)
        self.size = sum(block.parameter_count for block in self.blocks)
        self.group_counts = {block.group: block.groups.count for block in self.blocks}
        self._units = [np.sqrt(block.groups.count / (precision * len(data.y))) for block in self.blocks]

        # The blocks of one grouping are eliminated together.
        members: dict[str, list[int]] = {}
        for index, block in enumerate(self.blocks):
            members.setdefault(block.group, []).append(index)
        joined = [
            (
                Grouping(self.blocks[indexes[0]].groups, np.hstack([self.blocks[index].columns for index in indexes])),
                indexes,
            )
            for indexes in members.values()
        ]
        joined.sort(key=lambda pair: -pair[0].size)
        self._members = [indexes for _, indexes in joined]
        self.design = RandomDesign([grouping for grouping, _ in joined])

    def _triangles(self, point: Floats) -> Iterator[Floats]:
        """Yield each block's lower triangular factor, in the block's unit."""
        start = 0
        for block in self.blocks:
            width = len(block.effects)
            lower = np.zeros((width, width))
            lower[np.tri(width, dtype=bool)] = np.sinh(point[start : start + block.parameter_count])
            start += block.parameter_count
            yield lower

    def factors(self, point: Floats) -> list[Floats]:
        """Return Λ at this point, as one factor for each grouping of `design`."""
        block_factors = [unit * lower for unit, lower in zip(self._units, self._triangles(point))]
        factors: list[Floats] = []
        for grouping, members in zip(self.design.groupings, self._members):
            factor = np.zeros((grouping.width, grouping.width))
            start = 0
            for index in members:
                end = start + len(block_factors[index])
                factor[start:end, start:end] = block_factors[index]
                start = end
            factors.append(factor)
        return factors

    def start(self, residuals: Floats, weights: Floats, *, has_scale: bool) -> Floats:
        """Return a starting point with uncorrelated effects.

        Their variances come by the method of moments from the residuals of a fit without them.
        """
        total = float(weights @ residuals**2) / len(residuals)
        variances = []
        for block in self.blocks:
            for column in block.columns.T:
                information = block.groups.sum(weights * column**2)
                is_seen = information > 0
                explained = (block.groups.sum(weights * column * residuals)[is_seen] ** 2 / information[is_seen]).sum()
                variances.append(max(explained - is_seen.sum() * (total if has_scale else 1), 0) / information.sum())
        if has_scale:
            deviations = np.sqrt(np.array(variances) / max(total - sum(variances), total / 10))
        else:
            deviations = np.sqrt(np.minimum(variances, 1))
        point = []
        for block, unit in zip(self.blocks, self._units):
            block_deviations, deviations = np.split(deviations, [len(block.effects)])
            point.append(
                np.diag(np.arcsinh(np.maximum(block_deviations / unit, 0.5)))[np.tril_indices(len(block_deviations))]
            )
        return np.concatenate(point)

    def components(self, point: Floats, scale: float) -> list[Component]:
        """Return each block's variances and then its covariances. `scale` is the residual variance."""
        found = []
        for block, unit, lower in zip(self.blocks, self._units, self._triangles(point)):
            factor = block.to_effects @ lower * unit
            covariance = scale * factor @ factor.T if np.abs(lower).max() > _ZERO else np.zeros_like(factor)
            places = range(len(block.effects))
            found += [Component(block.group, (block.effects[i],), covariance[i, i]) for i in places]
            for i, j in combinations(places, 2):
                found.append(Component(block.group, (block.effects[i], block.effects[j]), covariance[i, j]))
        return found

    def warnings(self, minimum: Minimum) -> tuple[Notice, ...]:
        """Return warnings for estimates on the boundary, and for variances that the data do not determine."""
        found = []
        for block, lower in zip(self.blocks, self._triangles(minimum.point)):
            effects = listed(effect.name for effect in block.effects)
            if np.abs(lower).max() <= _ZERO:
                wording = (
                    "the variance of {effects} between groups of {group} is estimated at zero, so the fit is that "
                    "of a model without it; remove that random effect"
                )
                found.append(Notice("zero_variance", wording, effects=effects, group=block.group))
            elif np.linalg.svd(lower, compute_uv=False)[-1] <= _ZERO:
                wording = (
                    "singular fit: {effects} are perfectly correlated between groups of {group}, or one has no "
                    "variance; remove a slope, or drop the correlations with ||"
                )
                found.append(Notice("singular_fit", wording, effects=effects, group=block.group))
        if not found and minimum.is_flat:
            wording = (
                "other variances of the effects by {groups} fit equally well, so these are arbitrary; remove any "
                "random effect that is also a factor among the terms, or whose variable is constant within groups"
            )
            found.append(Notice("unidentified_variance", wording, groups=listed(self.group_counts)))
        return tuple(found)

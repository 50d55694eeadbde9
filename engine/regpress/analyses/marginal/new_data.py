"""A dataset whose rows give a model's inputs, and the groups of its absorbed effects."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regpress.analyses.columns import Columns
from regpress.analyses.grid import absorbed_columns, conform_to_sample
from regpress.analyses.marginal.estimation import Estimation
from regpress.analyses.marginal.rows import input_tree
from regpress.data.frame import Frame
from regpress.expressions.combining import concatenate
from regpress.expressions.evaluate import column
from regpress.expressions.groups import Groups
from regpress.expressions.scope import match_column
from regpress.expressions.syntax import Name, Tree
from regpress.expressions.vector import Floats, Ints, Vector
from regpress.models.effect_predictions import deviations
from regpress.models.formula.design import Design
from regpress.models.formula.parser import parse_formula
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, blame
from regpress.notices.phrases import listed
from regpress.spec.params import Params


@dataclass(frozen=True, eq=False)
class NewRowEffects:
    """The absorbed effects of some new rows, as combinations of those of the sample's rows."""

    # Each new row's effects less the sample's average; missing where its group is.
    deviations: Floats
    # Sparse matrices of the dummies in the new rows and in the sample, and a solver for the sample's Gram matrix.
    new: Any
    sample: Any
    solve: Callable[[Floats], Floats]

    def take(self, rows: Ints) -> "NewRowEffects":
        return replace(self, deviations=self.deviations[rows], new=self.new[rows])

    def in_sample(self, shares: Floats) -> Floats:
        """Return weights on the sample's rows that give the same sum of effects as these weights on the new rows."""
        return self.sample @ self.solve(self.new.T @ shares)


@dataclass(frozen=True)
class NewData:
    name: str
    frame: Frame
    params: Params

    def _has(self, name: str) -> bool:
        return match_column(name, self.frame.columns) is not None

    def inputs_of(self, design: Design) -> list[str]:
        """Return the names of the dataset's columns that are inputs of this model."""
        return [self.frame.name_of(name) for name in design.inputs if self._has(name)]

    def _column(self, tree: Tree) -> Vector:
        return column(tree, self.frame.scope(self.params, is_new_data=True))

    def inputs(self, design: Design, given: Collection[str]) -> Columns:
        """Return the model's inputs in the dataset's rows, apart from those that are `given` elsewhere."""
        if not self.frame.rows:
            raise Fault("empty_new_data", "{name} has no rows; check its `filter` steps", name=self.name, at=self.name)
        inputs = {}
        for name, described in design.inputs.items():
            if name in given:
                continue
            tree = input_tree(design, name)
            if isinstance(tree, Name) and not self._has(name):
                raise Fault(
                    "new_data_lacks_column",
                    "{data} has no column {name}, which the model needs; add it, or give it a value under `at`",
                    data=self.name,
                    name=name,
                    at=self.name,
                )
            with blame(self.name):
                inputs[name] = conform_to_sample(name, self._column(tree), described.span)
        return inputs

    def effects(self, estimation: Estimation) -> NewRowEffects | None:
        """Return the absorbed effects of the new rows.

        Return None if the model has none, or if the dataset has none of their columns, so that they are averaged.
        """
        needed = absorbed_columns(estimation.fit)
        if not estimation.fit.centre or not any(map(self._has, needed)):
            return None
        if lacking := [name for name in needed if not self._has(name)]:
            raise Fault(
                "new_data_lacks_effect",
                "{data} has some of the model's fixed effects, but not {lacking}; add that, or remove the others to "
                "average them all",
                data=self.name,
                lacking=listed(lacking),
                at=self.name,
            )
        data = estimation.sample
        sample, new, is_known = self._dummies(data)
        solve = _gram_solver(sample)
        # Any column of numbers leaves a remainder that the sample's dummies do not see, if they are collinear.
        probe = np.sin(np.arange(1.0, sample.shape[1] + 1))
        unseen = probe - solve(sample.T @ (sample @ probe))
        if (is_inestimable := is_known & (np.abs(new @ unseen) > 1e-4)).any():
            raise Fault(
                "unseen_effect",
                "row {row} of {data} is in a group of {effects} whose effect the model did not estimate; filter such "
                "rows out, or remove those columns to average the effects",
                row=int(is_inestimable.argmax()) + 1,
                data=self.name,
                effects=listed(estimation.fit.effects, last="or"),
                at=self.name,
            )
        row_effects = new @ solve(sample.T @ deviations(data, estimation.fit))
        return NewRowEffects(np.where(is_known, row_effects, np.nan), new, sample, solve)

    def _dummies(self, data: ModelData) -> tuple[Any, Any, Any]:
        """Return the effects' dummies in the sample and in the new rows, and which new rows have no missing values."""
        from scipy import sparse

        size = len(data.y)
        rows = np.arange(size + self.frame.rows)
        is_known = np.ones(len(rows), dtype=bool)
        blocks = []
        for effect in parse_formula(data.formula).effect_terms():
            keys = [concatenate([data.column(node), self._column(node)]) for node in effect.variables]
            trends = [concatenate([data.column(node), self._column(node)]).numbers() for node in effect.trends]
            trends = [(trend - trend[:size].mean()) / (trend[:size].std() or 1.0) for trend in trends]
            is_known &= np.isfinite([*(key.values for key in keys), *trends]).all(axis=0)
            groups = Groups.by(keys)
            for values in (np.ones(len(rows)), *trends):
                blocks.append(sparse.csr_array((np.nan_to_num(values), (rows, groups.codes))))
        dummies = sparse.hstack(blocks, format="csr")
        return dummies[:size], dummies[size:], is_known[size:]


def _gram_solver(dummies: Any) -> Callable[[Floats], Floats]:
    """Return a function that solves D'D u = b.

    Dummies are collinear, so a small ridge is added and its bias is refined away.
    """
    from scipy import sparse
    from scipy.sparse.linalg import splu

    gram = (dummies.T @ dummies).tocsc()
    ridged = gram + sparse.diags_array(1e-9 * np.maximum(gram.diagonal(), 1))
    factors = splu(ridged.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0)

    def solve(right: Floats) -> Floats:
        solution = np.zeros(len(right))
        for _ in range(3):
            solution += factors.solve(right - gram @ solution)
        return solution

    return solve

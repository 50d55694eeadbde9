"""Randomization inference (Fisher 1935): the treatment's coefficients under the other assignments that could have been.

The null hypothesis is that the treatment changes no unit's outcome. An interval holds the constant effects that the
same test does not reject (Rosenbaum 2002).
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.parser import parse
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Floats, Ints
from regpress.models.covariances.covariance import Covariance, Test
from regpress.models.estimate import Estimate, LinearEstimate
from regpress.models.formula.design import Term
from regpress.models.numerics.absorption import Absorber, Dummies
from regpress.models.numerics.assignments import all_assignments, assignment_count, random_assignments
from regpress.models.results.fit import DeferredPhrase
from regpress.models.sample.preparation import ModelData
from regpress.notices import limits
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice

# The limit on the product of the numbers of assignments, of assigned units and of the treatment's terms.
MAX_WORK = 2_000_000_000
_NUMBERS_AT_ONCE = 1_000_000
# An assignment that ties with the real one must count whatever the rounding.
_TIE = 1e-9


class Experiment(NamedTuple):
    """`units` groups the sample's rows, and `arms` and `blocks` group the units."""

    units: Groups
    arms: Groups
    blocks: Groups
    # The formula's variables that the arm determines.
    variables: set[str]

    def assigns(self, term: Term) -> bool:
        return any(piece.variable in self.variables for piece in term.pieces)


def _of_units(groups: Groups, units: Groups, name: str) -> Groups:
    if not units.is_nested_in(groups):
        raise Fault(
            "varies_in_cluster",
            "{name} varies within a cluster, but with `permute` whole clusters are assigned; "
            "give as `cluster` the groups that were assigned, or remove it",
            name=name,
        )
    return Groups(groups.codes[units.first_rows], groups.count)


def _assigned_variables(data: ModelData, treatment: Tree, arms: Groups) -> set[str]:
    def reads_treatment(text: str) -> bool:
        return any(node.text == treatment.text for node in parse(text).walk())

    in_terms = {piece.variable for term in data.terms for piece in term.pieces}
    others = [
        data.outcome,
        *data.offsets,
        *data.effects,
        *(name for variables in data.trends.values() for name in variables),
    ]
    assigned = set(filter(reads_treatment, [*in_terms, *others]))
    for text in sorted(assigned):
        values = data.values[text].values if text in in_terms else None
        if values is None or (values != values[arms.first_rows][arms.codes]).any():
            raise Fault(
                "cannot_reassign",
                "{variable} cannot be recomputed when {treatment} is reassigned; use {treatment} only in terms, "
                "and write a product as {treatment}:x",
                variable=text,
                treatment=treatment.text,
            )
    if not assigned:
        raise Fault(
            "permuted_not_a_term",
            "`permute` names {treatment}, which is not among the model's terms; name the treatment as the formula does",
            treatment=treatment.text,
        )
    return assigned


def _experiment(data: ModelData, treatment: Tree) -> Experiment:
    rows = len(data.y)
    units = next(iter(data.clusters.values()), Groups(np.arange(rows), rows))
    arms = data.groups([treatment])
    named_blocks = data.model.se.blocks
    blocks = data.groups([block.tree for block in named_blocks]) if named_blocks else Groups.single(rows)
    return Experiment(
        units,
        _of_units(arms, units, treatment.text),
        _of_units(blocks, units, ", ".join(named_blocks)),
        _assigned_variables(data, treatment, arms),
    )


def _dense(dummies: Dummies) -> Iterator[Floats]:
    for group in range(dummies.groups.count):
        yield dummies.combined(1.0 * (np.arange(dummies.groups.count) == group))


class ControlBasis:
    """An orthonormal basis of a model's controls. It is sparse for the largest fixed effect, and dense for the rest."""

    def __init__(self, data: ModelData, terms: list[Term]) -> None:
        from scipy.sparse import csr_array

        rows = len(data.y)
        root_weights = np.sqrt(data.case_weights)
        columns = data.columns(terms)
        self.sparse: list[Any] = []
        if data.effects:
            absorber = data.absorber
            if absorber.edges[-1] > limits.TERMS or absorber.edges[-1] * rows > limits.CELLS / 10:
                raise Fault(
                    "permutation_effects",
                    "`permute` is not supported with this many levels in a second fixed effect; absorb fewer",
                )
            columns += [column for dummies in absorber.others for column in _dense(dummies)]
            for dummies in absorber.largest:
                values = root_weights * dummies.combined(dummies.squares**-0.5)
                self.sparse.append(csr_array((values, (np.arange(rows), dummies.groups.codes))))
        lengths = np.array([np.linalg.norm(column * root_weights) or 1.0 for column in columns])
        if data.effects:
            columns = Absorber(data.absorber.effects[:1], data.weights).demean(columns)
        scaled = np.reshape(columns, (-1, rows)).T * root_weights[:, None] / lengths
        vectors, sizes, _ = np.linalg.svd(scaled, full_matrices=False)
        self.dense = vectors[:, sizes > 1e-10]

    def residuals(self, column: Floats) -> Floats:
        for basis in (*self.sparse, self.dense):
            column = column - basis @ (basis.T @ column)
        return column


class Refit:
    """The coefficients of the treatment's terms under any assignment, at a cost that grows with units and not rows.

    Each term's column is a number for the unit's arm times a factor that no assignment changes.
    """

    def __init__(self, data: ModelData, experiment: Experiment, terms: list[Term]) -> None:
        from scipy.sparse import csr_array

        units = experiment.units
        root_weights = np.sqrt(data.case_weights)
        controls = ControlBasis(data, [term for term in data.terms if not experiment.assigns(term)])
        example_rows = units.first_rows[experiment.arms.first_rows]
        self.by_arm = []
        factors = []
        for term in terms:
            assigned = tuple(piece for piece in term.pieces if piece.variable in experiment.variables)
            fixed = tuple(piece for piece in term.pieces if piece not in assigned)
            of_arm, factor = data.columns([Term("", assigned), Term("", fixed)])
            self.by_arm.append(of_arm[example_rows])
            factors.append(factor * root_weights)
        # The outcome, and for the interval the first term as it was really assigned.
        targets = [data.y_less_offset, *data.columns(terms[:1])]
        residuals = np.column_stack([controls.residuals(target * root_weights) for target in targets])
        sums = [csr_array((factor, (units.codes, np.arange(len(factor))))) for factor in factors]
        self.with_targets = [unit_sums @ residuals for unit_sums in sums]
        self.with_controls = [[unit_sums @ basis for basis in (*controls.sparse, controls.dense)] for unit_sums in sums]
        self.with_each_other = [[units.sum(one * other) for other in factors] for one in factors]

    def coefficients(self, assignments: Ints) -> Floats:
        """Return the coefficients by assignment, term and target.

        An assignment that is collinear with the controls is left out.
        """
        count = len(self.by_arm)
        values = [term_values[assignments] for term_values in self.by_arm]
        explained = [
            np.hstack([term_values @ part for part in parts]) for term_values, parts in zip(values, self.with_controls)
        ]
        gram = np.empty((len(assignments), count, count))
        squares = np.empty((len(assignments), count))
        for one in range(count):
            for other in range(one + 1):
                product = (values[one] * values[other]) @ self.with_each_other[one][other]
                gram[:, one, other] = product - np.vecdot(explained[one], explained[other])
                gram[:, other, one] = gram[:, one, other]
            squares[:, one] = product
        lengths = np.sqrt(np.where(squares > 0, squares, np.inf))
        is_identified = np.linalg.eigvalsh(gram / lengths[:, :, None] / lengths[:, None, :])[:, 0] > 1e-12
        sides = np.stack([term_values @ products for term_values, products in zip(values, self.with_targets)], axis=1)
        return np.linalg.solve(gram[is_identified], sides[is_identified])


def _interval(effect: float, draws: Floats, alpha: float) -> tuple[float, float]:
    """Return the confidence interval, from each assignment's coefficients on the outcome and on the real assignment.

    For a constant effect that is `distance` below the estimate, the real assignment's statistic is that distance, and
    another's is `intercept + slope * distance`. So each is at least as extreme up to a distance with a closed form.
    """
    slope = draws[:, 1]
    intercept = draws[:, 0] - effect * slope
    is_overtaken = np.abs(slope) < 1 - _TIE
    slope = np.where(is_overtaken, slope, 0.0)
    crossings = np.array([intercept / (1 - slope), -intercept / (1 + slope)])
    needed = math.floor(alpha * len(draws) + _TIE) + 1
    below, above = (
        np.sort(np.where(is_overtaken, reach, np.inf))[-needed] for reach in (crossings.max(0), -crossings.min(0))
    )
    return effect - below, effect + above


def _wording(data: ModelData, kind: str, count: int, *, is_exact: bool) -> DeferredPhrase:
    se = data.model.se
    key = "designs.errors_permuted"
    columns = {"treatment": str(se.permute)}
    if data.clusters:
        key += "_clusters"
        columns["cluster"] = next(iter(data.clusters))
    if se.blocks:
        key += "_blocks"
        columns["blocks"] = " × ".join(se.blocks)
    if is_exact:
        key += "_exact"
    return DeferredPhrase(key, {"kind": "CR1" if kind == "cluster" else kind, "count": count}, columns)


def with_shown_errors(data: ModelData) -> ModelData:
    """Return the model's data with the standard errors that are shown beside its randomization test."""
    se = data.model.se
    shown = se.model_copy(update={"permute": None, "type": se.type or "HC1"})
    return replace(data, model=data.model.model_copy(update={"se": shown}))


def permutation(data: ModelData, estimate: Estimate) -> Covariance:
    """Return robust or clustered errors, with the treatment's p-values and intervals from reassigning it."""
    assert isinstance(estimate, LinearEstimate)
    se = data.model.se
    assert se.permute is not None
    experiment = _experiment(data, se.permute.tree)
    positions = [place for place, index in enumerate(estimate.kept) if experiment.assigns(data.terms[index])]
    exact_count = assignment_count(experiment.arms, experiment.blocks, most=se.draws)
    count = exact_count or se.draws
    _check_work(data, count, experiment.units.count, len(positions))
    alpha = 1 - data.model.confidence

    def tests(wanted: list[int]) -> dict[int, Test]:
        if not set(wanted) & set(positions):
            return {}
        refit = Refit(data, experiment, [data.terms[estimate.kept[place]] for place in positions])
        at_once = max(_NUMBERS_AT_ONCE // (experiment.units.count * len(positions)), 1)
        real = refit.coefficients(experiment.arms.codes[None])
        if exact_count:
            batches = all_assignments(experiment.arms, experiment.blocks, at_once)
            draws = np.concatenate([refit.coefficients(batch) for batch in batches])
        else:
            # Counting the real assignment among the draws keeps the test's level (Phipson and Smyth 2010).
            batches = random_assignments(experiment.arms, experiment.blocks, at_once, draws=count, seed=se.seed)
            draws = np.concatenate([real, *(refit.coefficients(batch) for batch in batches)])
        effects = estimate.coefficients[positions]
        sizes = np.abs(draws[:, :, 0])
        p_values = (sizes >= np.abs(effects) - _TIE * sizes.mean(axis=0)).mean(axis=0)
        # With several terms, no one constant effect says what each unit's outcome would have been.
        interval = _interval(effects[0], draws[:, 0], alpha) if len(positions) == 1 else (math.nan, math.nan)
        return {place: Test(p_value, *interval) for place, p_value in zip(positions, p_values) if place in wanted}

    shown = with_shown_errors(data)
    errors = shown.model.se.covariance.load()(shown, estimate)
    too_few = Notice(
        "too_few_assignments",
        "{treatment} can be assigned in only {count} ways, so no p-value can be below {least:.2g}; "
        "check `blocks` and `cluster`",
        treatment=se.permute,
        count=count,
        least=1 / count,
    )
    return replace(
        errors,
        tests=tests,
        draws=count,
        wording=_wording(data, shown.model.se.kind, count, is_exact=exact_count is not None),
        warnings=(too_few,) if 1 / count > alpha else (),
    )


def _check_work(data: ModelData, assignments: int, units: int, terms: int) -> None:
    if assignments == 1:
        raise InsufficientDataError(
            "one_assignment",
            "{treatment} does not vary within any block, so it cannot be reassigned; check `blocks`, "
            "and if whole groups were assigned, give them as `cluster`",
            treatment=data.model.se.permute,
        )
    if assignments * units * terms > MAX_WORK:
        raise Fault(
            "too_many_permutations",
            "{draws:,} draws of {units:,} units and {terms} of the treatment's terms pass the limit of {limit:,}; "
            "set `draws` to at most {most:,}, or use `se: robust`",
            draws=assignments,
            units=units,
            terms=terms,
            limit=MAX_WORK,
            most=MAX_WORK // (units * terms),
        )

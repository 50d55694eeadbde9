"""`kind: subgroups`: a treatment's effect overall and in each level of some factors, with tests of interaction."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from regpress.analyses.base import OfModels, provenance_of
from regpress.analyses.columns import INFERENCE, Columns, by_model, numbers, stack
from regpress.analyses.derived import ModelEstimates, coefficients_in, derived_fit
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.evaluate import as_column
from regpress.expressions.parser import Expression, parse
from regpress.expressions.syntax import Name, call_to
from regpress.expressions.vector import Floats, Mask, Vector, factor
from regpress.models.contrasts import Contrasts, WaldResult
from regpress.models.fitting import fit_model
from regpress.models.formula.design import Term, TermPiece
from regpress.models.formula.rewriting import extended
from regpress.models.links import IDENTITY
from regpress.models.results.fit import Coefficient, Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData, Variant, prepare
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.notice import Notice, Warn, ignore
from regpress.notices.phrases import counted, listed
from regpress.spec.parts import Many, key

# The `subgroup` of the rows for the whole sample.
OVERALL = "Overall"
MAX_LEVELS = 50


def treatment_terms(fit: Fit, treatment: Expression) -> list[Term]:
    """Return the fit's terms for the treatment: one for each arm but the first, or one for a number."""
    names = set(treatment.tree.names())
    reading = [
        term
        for term in fit.design.terms
        if term in fit.terms and any(names & set(parse(piece.variable).names()) for piece in term.pieces)
    ]
    pieces = [piece for term in reading for piece in term.pieces]
    is_alone = len(pieces) == len(reading) and len({piece.variable for piece in pieces}) == 1
    is_plain = not any(term.indexed or term.pieces[0].column is not None for term in reading)
    has_reference = is_alone and len(reading) != len(fit.design.levels.get(pieces[0].variable, ()))
    if not (has_reference and is_plain) or len(fit.equations) > 1:
        raise Fault(
            "treatment_not_a_term",
            "subgroups need a model of one equation with {treatment} as a term of its own, in no interaction, spline, "
            "i() or instrumented part, and {fit} is not one; write it as in y ~ {treatment} + controls",
            treatment=treatment,
            fit=fit.name,
            at=treatment,
        )
    if any(fit.coefficients[fit.terms.index(term)].estimate is None for term in reading):
        # The refit would drop one level's term, and the others would be differences from it and not effects.
        raise InsufficientDataError(
            "treatment_without_estimate",
            "{fit} has no estimate of {treatment}, so its subgroups have none; remove the fixed effects or the terms "
            "that it is collinear with",
            treatment=treatment,
            fit=fit.name,
            at=treatment,
        )
    return reading


@dataclass(frozen=True, eq=False)
class Trial:
    """A fit with its data, and the terms of its treatment."""

    fit: Fit
    data: ModelData
    terms: list[Term]

    @property
    def variable(self) -> str:
        return self.terms[0].pieces[0].variable

    @cached_property
    def arms(self) -> list[Mask]:
        """The rows of the control arm and then of each term's arm. A treatment that is a quantity has none."""
        columns = self.data.columns(self.terms)
        if not np.isin(columns, (0, 1)).all():
            return []
        return [np.sum(columns, axis=0) == 0, *(column == 1 for column in columns)]

    @cached_property
    def cases(self) -> Floats:
        """How many cases each row stands for in the counts, which ignore weights."""
        return np.ones(len(self.data.y)) if self.data.trials is None else self.data.trials

    @property
    def has_events(self) -> bool:
        is_count = self.fit.estimator.quantity == "count"
        return bool(self.fit.has_binary_outcome) or is_count or self.data.trials is not None

    def contrast(self, term: Term) -> str | None:
        """Return a name such as "drug - placebo" for one of the terms, or None if the treatment is a number."""
        level = term.pieces[0].level
        return level and f"{level} - {self.data.levels[self.variable][0]}"

    def counts(self, rows: Mask, arm: int) -> dict[str, float]:
        """Return the numbers of cases and of events among these rows, in one arm and the control arm."""
        totals = {"n": self.cases} | ({"events": self.cases * self.data.y} if self.has_events else {})
        if not self.arms:
            return {name: values[rows].sum() for name, values in totals.items()}
        treated, control = rows & self.arms[arm], rows & self.arms[0]
        sets = {"": treated | control, "_treated": treated, "_control": control}
        return {name + suffix: values[sets[suffix]].sum() for name, values in totals.items() for suffix in sets}

    def has_infinite_predictor(self, rows: Mask) -> bool:
        """Return whether these rows have no events, or only events, so that a ratio to them is zero or infinite."""
        estimator = self.fit.estimator
        if not self.has_events or estimator.link is IDENTITY:
            return False
        y = self.data.y[rows]
        return not y.any() or (estimator.quantity == "probability" and bool((y == 1).all()))


class InteractedFit(NamedTuple):
    """A model refitted with a factor, and with the treatment's terms replaced by one for each of its levels."""

    fit: Fit
    data: ModelData
    # The factor as the formula has it, and its values in the first model's sample.
    variable: str
    groups: Vector
    # By level and then by the treatment's term, the position of its effect, or None if that cannot be estimated.
    positions: dict[str, list[int | None]]

    def differences(self) -> list[tuple[int, int]]:
        """Return pairs of positions whose coefficients are all equal if there is no interaction."""
        by_term = zip(*self.positions.values())
        return [pair for places in by_term for pair in pairwise(place for place in places if place is not None)]


def _groups(data: ModelData, by: Expression) -> tuple[str, Vector]:
    """Return a formula's variable for the factor, and its values in the sample."""
    column = as_column(data.workspace.variable(by.tree, ignore), data.workspace.scope, "`by`").trusted()
    is_term = column.is_categorical and (isinstance(by.tree, Name) or call_to(by.tree, "factor", "cut"))
    variable = parse(by.tree.text if is_term else f"factor({by.tree.text})")
    groups = data.column(variable).as_factor()
    if not 1 < (count := len(groups.used_levels())) <= MAX_LEVELS:
        raise (Fault if count > 1 else InsufficientDataError)(
            "subgroup_levels",
            "{by} has {levels} in the model's rows, and subgroups need 2 to {limit}; group its values with cut(), or "
            "remove it",
            by=by,
            levels=counted(count, "value"),
            limit=MAX_LEVELS,
        )
    return variable.text, groups


def _members(groups: Vector, level: str) -> Mask:
    return groups.values == groups.levels.index(level)


def interacted_fit(trial: Trial, by: Expression) -> InteractedFit:
    """Refit the model with the treatment's effect in each level of the factor."""
    data = trial.data
    variable, groups = _groups(data, by)
    if set(by.tree.names()) & set(parse(trial.variable).names()):
        raise Fault("subgroups_of_treatment", "{by} reads the treatment itself; remove it from `by`", by=by)
    # The likelihood of an arm with no events is greatest at an infinite coefficient, where its rows add nothing.
    is_left_out = np.zeros(len(data.y), dtype=bool)
    usable_arms = {}
    for level in groups.used_levels():
        members = _members(groups, level)
        cells = [members & arm for arm in trial.arms] or [members]
        usable_arms[level] = [cell.any() and not trial.has_infinite_predictor(cell) for cell in cells]
        for cell, is_usable in zip(cells, usable_arms[level]):
            is_left_out |= cell & (not is_usable)
    rows = np.zeros(data.workspace.frame.rows, dtype=bool)
    rows[data.subset] = True
    rows[data.rows] = ~is_left_out
    formula = extended(f". ~ . - {trial.variable} + {variable} + {trial.variable}:{variable}", data.formula)
    refitted = prepare(data.model, Variant("", formula, rows, data.estimator), data.workspace, ignore)
    fit = fit_model(trial.fit.name, refitted, ignore)
    estimated = {
        frozenset(term.pieces): place
        for place, (term, row) in enumerate(zip(fit.terms, fit.coefficients))
        if row.estimate is not None
    }
    positions = {
        level: [
            estimated.get(frozenset([*term.pieces, TermPiece(variable, level)]))
            if arms[0] and (not trial.arms or arms[arm])
            else None
            for arm, term in enumerate(trial.terms, start=1)
        ]
        for level, arms in usable_arms.items()
    }
    return InteractedFit(fit, refitted, variable, groups, positions)


def _interaction_test(interacted: InteractedFit, warn: Warn) -> WaldResult | None:
    fit = interacted.fit
    identity = np.eye(len(fit.terms))
    gradients = np.array([identity[first] - identity[second] for first, second in interacted.differences()])
    if not 0 < len(gradients) <= (fit.errors.rank or np.inf):
        return None
    return Contrasts(fit, lambda: interacted.data, warn).wald(gradients @ np.nan_to_num(fit.estimates), gradients)


def subgroup_term(term: Term, subgroup: str, level: str | None) -> Term:
    """Return the term for the treatment's effect in one level of a factor, or the term itself if there is no level."""
    if level is None:
        return term
    return Term(f"{term.name}:{subgroup}{level}", (*term.pieces, TermPiece(subgroup, level)))


def _row(trial: Trial, arm: int, subgroup: str, level: str | None, rows: Mask, effect: Coefficient) -> Columns:
    term = trial.terms[arm - 1]
    names = {"term": subgroup_term(term, subgroup, level).name, "subgroup": subgroup, "level": level}
    if contrast := trial.contrast(term):
        names["contrast"] = contrast
    estimates = {name: getattr(effect, name) for name in INFERENCE}
    return {name: factor([text]) for name, text in names.items()} | numbers(trial.counts(rows, arm) | estimates)


def _factor_rows(trial: Trial, by: Expression, warn: Warn) -> list[tuple[Columns, Coefficient]]:
    with blame(by, f"in the subgroups of {by}: "):
        interacted = interacted_fit(trial, by)
    if absent := int(interacted.groups.missing.sum()):
        wording = "the subgroups of {by} leave out {rows} where it is missing"
        warn(Notice("subgroup_missing", wording, by=by, rows=counted(absent, "row")))
    if lacking := [level for level, places in interacted.positions.items() if None in places]:
        wording = (
            "no effect can be estimated where {by} is {levels}, so its test of interaction leaves that out: an arm "
            "there is empty, or its outcome never varies; merge that level with another"
        )
        warn(Notice("subgroup_without_estimate", wording, by=by, levels=listed(lacking, last="or")))
    result = _interaction_test(interacted, warn) or (None,) * 4
    if result[0] is None and interacted.differences():
        wording = "{by} has no test of interaction, since its levels have too few clusters or rows; merge some levels"
        warn(Notice("subgroups_without_test", wording, by=by))
    test = numbers(dict(zip(("f_interaction", "df1", "df2", "p_interaction"), result)))
    rows = []
    for level, places in interacted.positions.items():
        for arm, place in enumerate(places, start=1):
            effect = Coefficient("") if place is None else interacted.fit.coefficients[place]
            columns = _row(trial, arm, by.tree.text.strip("`"), level, _members(interacted.groups, level), effect)
            rows.append((columns | test, effect))
    return rows


class Subgroups(OfModels):
    """A treatment's effect overall and within each level of some factors, with a test of each interaction."""

    of: Expression = key(..., "The treatment, which must be a term of the model.")
    by: Many[Expression] = key(..., "The factors. Each is added to the model in turn.", min_length=1)

    def check(self) -> None:
        super().check()
        if len({by.tree.text for by in self.by}) < len(self.by):
            raise Fault("repeated_subgroups", "`by` names a factor twice; remove one")

    def rows(self, inputs: Inputs) -> Frame:
        fits = self.chosen.fits(inputs)
        parts = []
        degrees = {}
        test_df: list[float | None] = []
        for (heading, fit), data in zip(fits, self.chosen.model_data(inputs)):
            trial = Trial(fit, self._with_factors(data, inputs), treatment_terms(fit, self.of))
            rows = _overall_rows(trial) + [row for by in self.by for row in _factor_rows(trial, by, inputs.warn)]
            parts.append((heading, stack([columns for columns, _ in rows])))
            degrees[fit.name] = [effect.df for _, effect in rows]
            test_df += [None if fit.errors.draws else effect.df or 0.0 for _, effect in rows]
        provenance = replace(provenance_of(fits), df=degrees, notes=["analyses.subgroups"])
        return by_model(parts, provenance).with_provenance(symbols=["t"], test_df=test_df)

    def _with_factors(self, data: ModelData, inputs: Inputs) -> ModelData:
        """Return the model's data with the columns of `by`. Of a large file, a model has only those that it reads."""
        if all(name in data.workspace.frame.columns for by in self.by for name in by.tree.names()):
            return data
        return replace(data, workspace=Workspace(inputs.frame(str(data.model.data)), inputs.params))

    def as_fit(self, rows: Frame, source: Fit) -> Fit:
        terms = treatment_terms(source, self.of)
        described = zip(rows["subgroup"].texts(), rows["level"].texts())
        parameters = coefficients_of(
            subgroup_term(terms[index % len(terms)], str(subgroup), level)
            for index, (subgroup, level) in enumerate(described)
        )
        coefficients = coefficients_in(rows, parameters, rows.provenance.df[source.name])
        return derived_fit(ModelEstimates.model_construct(source=source), parameters, coefficients, source.errors)


def _overall_rows(trial: Trial) -> list[tuple[Columns, Coefficient]]:
    everyone = np.ones(len(trial.data.y), dtype=bool)
    effects = [trial.fit.coefficients[trial.fit.terms.index(term)] for term in trial.terms]
    return [(_row(trial, arm, OVERALL, None, everyone, effect), effect) for arm, effect in enumerate(effects, start=1)]

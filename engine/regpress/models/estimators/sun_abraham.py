"""Sun and Abraham (2021): least squares with an effect for each cohort in each period, averaged by their rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regpress.expressions.evaluate import evaluate
from regpress.expressions.groups import Groups
from regpress.expressions.syntax import Call, Tree, number_text
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.estimate import CombinedEstimate, Estimate
from regpress.models.estimators.least_squares import ordinary
from regpress.models.estimators.staggered import Staggered, comparison_fact
from regpress.models.formula.design import Term, TermPiece
from regpress.models.formula.parser import Formula, parse_formula
from regpress.models.model_keys import ModelKeys
from regpress.models.registry import COVARIANCES
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.terms import Labels
from regpress.models.rows.selection import Candidates, Selection
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.adoption import TREATED_THROUGHOUT, Adoption, check_zero_is_no_period, read_adoption
from regpress.models.sample.preparation import ModelData
from regpress.notices import limits
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined


class Arguments(NamedTuple):
    """The arguments of `sunab(cohort, period, ref.p = -1)`."""

    cohort: Tree
    period: Tree
    reference: Tree | None

    @classmethod
    def of(cls, call: Call) -> "Arguments":
        named = {keyword: arg for keyword, arg in zip(call.keywords, call.args) if keyword}
        unnamed = [arg for keyword, arg in zip(call.keywords, call.args) if not keyword]
        free = [name for name in ("cohort", "period") if name not in named]
        if len(unnamed) != len(free) or named.keys() - {"cohort", "period", "ref.p"}:
            raise Fault(
                "sunab_arguments",
                "cannot read {call:quoted}; write sunab(cohort, period) or sunab(cohort, period, ref.p = -1), "
                "and choose the averages with the model's `aggregate`",
                call=call.text,
            )
        named |= dict(zip(free, unnamed))
        return cls(named["cohort"], named["period"], named.get("ref.p"))

    def reference_periods(self, workspace: Workspace) -> list[float]:
        if self.reference is None:
            return [-1.0]
        periods = evaluate(self.reference, workspace.scope).numbers()
        if self.reference.names() or not (periods < 0).all():
            raise Fault("sunab_reference", "`ref.p` takes periods before treatment; write -1, or such as c(-1, -5)")
        return sorted(set(periods.tolist()))


class Timing(NamedTuple):
    """Each row's cohort and event time. A cohort that is not seen treated in these rows counts as never treated."""

    adoption: Adoption
    events: Floats
    # Whether the periods are already counted from each unit's treatment, as fixest allows.
    is_relative: bool


class CohortPeriods(NamedTuple):
    """The pairs of a cohort and an event time that get a coefficient, in fixest's order."""

    cohorts: Floats
    events: Floats
    # Each row's cell, or NaN.
    codes: Floats


class SunAbraham(Staggered):
    name = "sun_abraham"
    offers = ("scores", "leverage")
    takes_effects = True
    usual_statistics = ("r_squared", "adj_r_squared", "nobs")

    def supports(self, covariance: str) -> bool:
        # Each period has its own coefficients, so their scores sum to zero in every period.
        return super().supports(covariance) and not COVARIANCES[covariance].is_correlated_across_units

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        super().check_model(model, formula)
        with blame(model.formula):
            call, *others = formula.special_terms()
            if others:
                raise Fault("several_sunab", "a model has one sunab(); remove {call}", call=others[0].text)
            Arguments.of(call)

    def variables(self, special_terms: tuple[Call, ...]) -> list[Tree]:
        # A unit that is never treated may lack a cohort, and with it a period that is counted from treatment.
        return []

    def choose_rows(self, selection: Selection, candidates: Candidates) -> None:
        arguments = Arguments.of(candidates.structure.regressors.special_terms[0])
        timing = _timing(arguments, candidates.workspace, selection.mask)
        adoption = timing.adoption
        adoption.check_no_unknown_cohort(selection.mask)
        needs_period = adoption.is_treated | (not timing.is_relative)
        selection.drop("missing", {arguments.period.text: np.isnan(adoption.periods) & needs_period})
        _check_units(adoption, candidates, selection.mask)
        seen_untreated = np.unique(adoption.cohorts[selection.mask & (timing.events < 0)])
        selection.drop(TREATED_THROUGHOUT, {"": adoption.is_treated & ~np.isin(adoption.cohorts, seen_untreated)})
        if not adoption.is_treated[selection.mask].any():
            raise adoption.no_treated_cohort()
        if not timing.is_relative:
            adoption.drop_without_comparison(selection)
        super().choose_rows(selection, candidates)

    def fit(self, data: ModelData) -> Estimate:
        call = data.special_terms[0]
        arguments = Arguments.of(call)
        with blame(data.model.formula):
            references = arguments.reference_periods(data.workspace)
            timing = sample_timing(data)
            _check_comparisons(timing, references)
            cells = _cells(timing, references)
            saturated = _with_cells(data, cells)
        key = (data.formula, data.rows_key)
        source = data.workspace.shared("sunab", key, lambda: ordinary(saturated))

        controls = len(data.terms)
        is_cell = source.kept >= controls
        kept_cells = source.kept[is_cell] - controls
        averages, shares = self._shares(data, cells, kept_cells.tolist())
        if not averages:
            raise timing.adoption.no_treated_cohort()
        matrix = np.zeros((len(averages), len(source.kept)))
        matrix[:, is_cell] = shares
        rows = dict(zip((data.terms[index] for index in source.kept[~is_cell]), np.eye(len(source.kept))))
        effects = [self.term_for(average, timing.adoption, arguments.period.text) for average in averages]
        rows |= dict(zip(effects, matrix))

        comes_first = data.effects and parse_formula(data.formula).regressors.text.startswith(call.text)
        terms = effects + data.terms if comes_first else data.terms + effects
        kept = [index for index, term in enumerate(terms) if term in rows]
        combined = CombinedEstimate.of(source, coefficients_of(terms), np.array([rows[terms[index]] for index in kept]))
        return replace(
            combined,
            kept=np.array(kept),
            statistics=source.statistics | {"cohorts": len(np.unique(cells.cohorts))},
            details={"reference": references if self.aggregate == "event" else []},
            warnings=_collinear_cells(timing.adoption, np.delete(cells.cohorts, kept_cells)),
        )

    def _shares(self, data: ModelData, cells: CohortPeriods, kept: list[int]) -> tuple[list[float], Floats]:
        """Return the averages to report, and each kept cell's share in each of them."""
        is_in_cell = ~np.isnan(cells.codes)
        sizes = np.bincount(cells.codes[is_in_cell].astype(np.intp), data.case_weights[is_in_cell])[kept]
        parts = np.array([self.average_for(cells.cohorts[cell], cells.events[cell]) for cell in kept], dtype=float)
        averages = np.unique(parts[~np.isnan(parts)])
        weights = (parts == averages[:, None]) * sizes
        return averages.tolist(), weights / weights.sum(axis=1, keepdims=True)

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        return {"estimator": phrase("designs.sun_abraham"), "comparison": comparison_fact(fit)}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return joined(", ", self.facts(fit, labels).values())


def _is_relative(adoption: Adoption, rows: Mask) -> bool:
    """Return whether the periods run through 0 and begin at different points for different cohorts."""
    periods = adoption.periods[rows]
    if not (adoption.is_plain and (periods < 0).any() and (periods == 0).any()):
        return False
    cohorts = Groups.of_values(adoption.cohorts[rows])
    firsts = np.full(cohorts.count, np.inf)
    np.fmin.at(firsts, cohorts.codes, periods)
    return len(np.unique(firsts)) > 1


def _timing(arguments: Arguments, workspace: Workspace, rows: Mask) -> Timing:
    """Return the timing of all the dataset's rows. Which cohorts count as treated is judged from `rows`."""
    adoption = read_adoption(arguments.cohort, arguments.period, workspace)
    is_relative = _is_relative(adoption, rows)
    if is_relative:
        adoption = replace(adoption, cohorts=np.where(adoption.cohorts == 0, np.inf, adoption.cohorts))
        events = adoption.periods
    else:
        check_zero_is_no_period(adoption)
        events = np.round(adoption.periods - adoption.cohorts, 9)
    seen_treated = np.unique(adoption.cohorts[rows & (events >= 0)])
    cohorts = np.where(np.isin(adoption.cohorts, seen_treated), adoption.cohorts, np.inf)
    return Timing(replace(adoption, cohorts=cohorts), events, is_relative)


def sample_timing(data: ModelData) -> Timing:
    rows = np.zeros(data.workspace.frame.rows, dtype=bool)
    rows[data.rows] = True
    timing = _timing(Arguments.of(data.special_terms[0]), data.workspace, rows)
    return Timing(timing.adoption.take(data.rows), timing.events[data.rows], timing.is_relative)


def _check_units(adoption: Adoption, candidates: Candidates, rows: Mask) -> None:
    """Raise a fault if a unit has more than one cohort.

    Without a panel, one of the two or more fixed effects is taken to be the unit's.
    """
    panel = candidates.workspace.frame.panel_index
    if panel is not None and panel.panel.unit:
        adoption.check_one_cohort_in_each(panel.units, rows & panel.known)
    elif len(candidates.effects) > 1:
        cohorts = Groups.of_values(adoption.cohorts[rows])
        effects = (Groups.of_values(1.0 * groups.codes[rows]) for groups in candidates.effects.values())
        if not any(groups.is_nested_in(cohorts) for groups in effects):
            raise adoption.cohort_varies()


def _check_comparisons(timing: Timing, references: list[float]) -> None:
    """Raise a fault if there are no untreated units, or a cohort has no reference period.

    Each effect is a difference from both, and is arbitrary without them.
    """
    adoption = timing.adoption
    if not adoption.is_treated.any():
        raise adoption.no_treated_cohort()
    if adoption.is_treated.all():
        raise InsufficientDataError(
            "no_untreated_cohort",
            "every unit is treated in the end, so sunab() has none to compare with; give it calendar periods, "
            "and the last cohort serves until it is treated",
        )
    with_reference = adoption.cohorts[np.isin(timing.events, references)]
    if len(without_reference := np.setdiff1d(adoption.cohorts[adoption.is_treated], with_reference)):
        raise InsufficientDataError(
            "no_reference_period",
            "the cohorts of {cohorts} have no row at period {references} from treatment; give sunab() a period "
            "that they have, such as `ref.p = {example}`, or leave them out with `where`",
            cohorts=listed(map(adoption.cohort_name, without_reference)),
            references=listed(map(number_text, references), last="or"),
            example=number_text(
                timing.events[(adoption.cohorts == without_reference[0]) & (timing.events < 0)].max(initial=-1e9)
            ),
        )


def _cells(timing: Timing, references: list[float]) -> CohortPeriods:
    has_effect = timing.adoption.is_treated & ~np.isin(timing.events, references)
    cohorts = timing.adoption.cohorts[has_effect]
    events = timing.events[has_effect]
    groups = Groups.of_values(events).crossed(Groups.of_values(cohorts))
    codes = np.full(len(has_effect), np.nan)
    codes[has_effect] = groups.codes
    return CohortPeriods(cohorts[groups.first_rows], events[groups.first_rows], codes)


def _with_cells(data: ModelData, cells: CohortPeriods) -> ModelData:
    """Return the model's data with an indicator of each cell after its other terms."""
    width = len(data.terms) + len(cells.events)
    if width > limits.TERMS or width * len(data.y) > limits.CELLS:
        raise Fault(
            "too_many_cohort_periods",
            "sunab() makes {size:,} columns, one for each cohort in each period, and a model's limit is {limit:,} "
            "columns and {cell_limit:,} cells; use longer periods, or `kind: did`",
            size=len(cells.events),
            limit=limits.TERMS,
            cell_limit=limits.CELLS,
        )
    variable = data.special_terms[0].text
    levels = tuple(f"{event}:cohort::{cohort}" for event, cohort in zip(cells.events, cells.cohorts))
    terms = [Term(f"{variable}::{level}", (TermPiece(variable, level),)) for level in levels]
    values = data.values | {variable: Vector(cells.codes, "factor", levels)}
    return replace(data, terms=data.terms + terms, values=values)


def _collinear_cells(adoption: Adoption, cohorts: Floats) -> tuple[Notice, ...]:
    if not len(cohorts):
        return ()
    warning = Notice(
        "collinear_cohort_effects",
        "some effects of the cohorts of {cohorts} are collinear with the other terms, and are left out of the "
        "averages; check that each period and fixed effect has untreated units",
        cohorts=listed(map(adoption.cohort_name, np.unique(cohorts))),
    )
    return (warning,)

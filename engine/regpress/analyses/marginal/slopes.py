"""`kind: slopes`."""

from collections.abc import Sequence

import numpy as np

from regpress.analyses.base import NamedFit
from regpress.analyses.columns import Columns, take
from regpress.analyses.grid import absorbed, absorbed_columns, described_input, input_named, match_name
from regpress.analyses.marginal.common import Marginal
from regpress.analyses.marginal.estimation import Estimation
from regpress.analyses.marginal.rows import InputRows, variables_reading
from regpress.analyses.marginal.slope_terms import slopes_fit
from regpress.analyses.marginal.targets import Estimand
from regpress.data.frame import Frame
from regpress.expressions.vector import Vector, factor
from regpress.models.formula.design import Design
from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice
from regpress.spec.parts import Many, Word, key

# How many values across a column's range are tried, to tell whether it enters a model only in steps.
_TRIED_VALUES = 101


class Slopes(Marginal):
    """How the fitted outcome changes with some columns: a derivative, or contrasts with the first level."""

    pooling = "each_imputation"
    of: Many[Word] = key((), "The columns whose effects are wanted; by default, all of the model's.")

    def estimands(self, estimation: Estimation, fits: Sequence[Fit]) -> list[Estimand]:
        fit = estimation.fit
        estimands = []
        for name in self._asked(fit, fits) or _every_variable(fit.design):
            try:
                estimands += estimands_of(name, fit)
            except Fault as fault:
                self._leave_out(fault, estimation)
        if not estimands:
            raise _no_slopes(fit)
        return estimands

    def _asked(self, fit: Fit, fits: Sequence[Fit]) -> list[str]:
        """Return the entries of `of` that this fit has. Where there are several, a model need not have them all."""
        asked: list[str] = []
        for name in dict.fromkeys(self.of):
            if _variable_named(name, fit.design):
                asked.append(name)
            elif not any(_variable_named(name, other.design) for other in fits):
                described_input(name, fits)
        if self.of and not asked:
            described_input(self.of[0], [fit])
        return asked

    def _leave_out(self, fault: Fault, estimation: Estimation) -> None:
        """Warn that a slope is left out, or raise the fault if the spec asked for its variables by name."""
        if self.of:
            raise fault
        estimation.inputs.warn(Notice("slope_left_out", "left out a slope: {why}", why=fault.notices[0].message))

    def finished(self, columns: Columns, estimation: Estimation) -> Columns:
        terms = columns["term"]
        is_kept = np.ones(len(terms), dtype=bool)
        for term in terms.used_levels():
            is_of_term = terms.values == terms.levels.index(term)
            try:
                estimation.report_inestimable(term, has_estimates=not columns["estimate"].missing[is_of_term].all())
            except Fault as fault:
                self._leave_out(fault, estimation)
                is_kept &= ~is_of_term
        if not is_kept.any():
            raise _no_slopes(estimation.fit)
        return take(columns, is_kept)

    def described(self, frame: Frame, fits: list[NamedFit], varied: list[str]) -> Frame:
        frame = super().described(frame, fits, varied)
        return frame.with_provenance(slopes_of=list(frame["term"].used_levels()))

    def as_fit(self, rows: Frame, source: Fit) -> Fit:
        estimands = {
            (term, estimand.contrast): estimand
            for term in rows["term"].used_levels()
            for estimand in estimands_of(term, source)
        }
        return slopes_fit(rows, source, estimands)


def _no_slopes(fit: Fit) -> Fault:
    return Fault("no_slopes", "{fit} has no variable with a slope; show its estimates instead", fit=fit.name)


def _variable_named(name: str, design: Design) -> str | None:
    """Return the input with this name, or else the factor that the formula makes, such as I(age >= 40)."""
    return input_named(design, name) or match_name(name, list(design.levels))


def _every_variable(design: Design) -> list[str]:
    """Return the variables that have slopes or contrasts, in the formula's order.

    An input that enters only through factors, as in cut(x, 4), is replaced by those factors.
    """
    names: list[str] = []
    for name, described in design.inputs.items():
        variables = [variable for variable in variables_reading(design, name) if variable not in design.offsets]
        if not described.is_discrete and all(variable in design.levels for variable in variables):
            names += variables
        elif variables:
            names.append(name)
    return list(dict.fromkeys(names))


def estimands_of(term: str, fit: Fit) -> list[Estimand]:
    """Return the estimands for one variable: its slope, or its contrasts with the first level."""
    design = fit.design
    name = _variable_named(term, design)
    assert name is not None
    if name in absorbed_columns(fit):
        raise absorbed(term)
    if name not in design.inputs:
        return _contrasts(term, name, factor(design.levels[name]))
    if design.inputs[name].is_discrete:
        return _contrasts(term, name, design.inputs[name].span)
    if not _has_slope(name, design):
        steps = [variable for variable in variables_reading(design, name) if variable in design.levels]
        raise Fault(
            "slope_of_a_step",
            "{term} enters {fit} only in steps, so it has no slope; {cure}",
            term=term,
            fit=fit.name,
            cure=f"for their sizes, write `of: {steps[0]}`" if steps else "use `kind: predictions` at some values",
            at=term,
        )
    return [Estimand(term, along=name)]


def _has_slope(name: str, design: Design) -> bool:
    span = design.inputs[name].span
    typical = {input_name: described.typical for input_name, described in design.inputs.items()}
    tried = span.with_values(np.linspace(span.values[0], span.values[1], _TRIED_VALUES))
    return bool(InputRows(design, typical | {name: tried}, _TRIED_VALUES).rates(name, {}))


def _contrasts(term: str, name: str, levels: Vector) -> list[Estimand]:
    if len(levels) < 2:
        raise InsufficientDataError(
            "constant_variable",
            "{term} does not vary in the model's sample, so it has no effect to show; widen the sample",
            term=term,
            at=term,
        )
    texts = levels.texts()
    baseline = {name: levels.take(slice(0, 1))}
    return [
        Estimand(term, f"{texts[row]} - {texts[0]}", {name: levels.take(slice(row, row + 1))}, baseline)
        for row in range(1, len(levels))
    ]

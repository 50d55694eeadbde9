"""The rows under a regression table's coefficients."""

import re
from collections.abc import Mapping, Sequence

from regpress.models.formula.design import Term
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels, picked
from regpress.notices.faults import Fault
from regpress.notices.phrases import counted
from regpress.tables.numbers import Notation
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.table import Block, Cell, heading, line
from regpress.text.inline import Text, joined

_LABELS = {
    "nobs": "Num. obs.",
    "r_squared": "$R^2$",
    "adj_r_squared": "Adj. $R^2$",
    "within_r_squared": "Within $R^2$",
    "pseudo_r_squared": "Pseudo $R^2$",
    "sigma": "Residual std. error",
    "f_statistic": "$F$ statistic",
    "f_p_value": "$p$-value of $F$",
    "first_stage_f": "First-stage $F$",
    "df_residual": "Residual df",
    "clusters": "Clusters",
    "log_likelihood": "Log Likelihood",
    "deviance": "Deviance",
    "aic": "AIC",
    "bic": "BIC",
    "outcome_mean": "Mean of outcome",
}
_FOR_LINEAR, _FOR_LIKELIHOOD = ("r_squared", "adj_r_squared"), ("aic", "bic", "log_likelihood", "deviance")
_COUNTS = ("nobs", "df_residual", "clusters")
_NUMBER = re.compile(r"[(\[]?-?\d*[.,]\d+[)\]%]?")


def _yes_no(answers: Sequence[bool]) -> list[Cell]:
    return [heading("Yes" if answer else "No") for answer in answers]


def indicator_rows(
    fits: Sequence[Fit], known: Sequence[Term], options: RegressionOptions, labels: Labels
) -> list[Block]:
    blocks, own = [], [{term.identity for term in fit.terms} for fit in fits]
    for title, names in options.indicate.items():
        sets = [{term.identity for term in picked([name], known)} for name in names]
        counts = [
            sum(bool(members & terms) or name in fit.effects for name, members in zip(names, sets))
            for fit, terms in zip(fits, own)
        ]
        blocks.append(line(title, [heading("Yes" if n == len(names) else "Some" if n else "No") for n in counts]))
    indicated = {frozenset([name]) for names in options.indicate.values() for name in names}
    effects = [{frozenset(effect.split("^")): effect for effect in fit.effects} for fit in fits]
    for parts, effect in {parts: effect for found in effects for parts, effect in found.items()}.items():
        if options.fixed_effect_rows and parts not in indicated:
            label = labels.get(effect) or joined(" × ", map(labels.expression, effect.split("^")))
            label = label if any(map(labels.get, [effect, *parts])) else label.capitalised()
            blocks.append(line(label + " fixed effects", _yes_no([parts in found for found in effects])))
    return blocks


def extra_rows(rows: Mapping[Text, Sequence[Text | None]], width: int) -> list[Block]:
    def cell(text: Text | None) -> Cell:
        if text and _NUMBER.fullmatch(str(text)):
            return Cell(number=str(text), align="decimal")
        return heading(text or Text())

    for title, values in rows.items():
        if len(values) not in (1, width):
            found = f"{counted(len(values), 'value')} for {counted(width, 'column')}"
            raise Fault(
                "extra_row_length",
                "the row {title:quoted} has {found}; give one for each, with '' for a blank",
                title=title,
                found=found,
                at=title,
            )
    return [line(title, [*map(cell, values)] * (width // len(values))) for title, values in rows.items()]


def _usual_statistics(fit: Fit) -> tuple[str, ...]:
    """texreg's choice for lm and for glm."""
    is_linear = fit.family == "gaussian" and "r_squared" in fit.statistics
    return (*(_FOR_LINEAR if is_linear else _FOR_LIKELIHOOD), "nobs")


def _label(name: str, fits: Sequence[Fit], labels: Labels) -> Text:
    if own := labels.exact.get(name):
        return own
    outcomes = {fit.outcome for fit in fits}
    if name == "outcome_mean" and len(outcomes) == 1 and all(outcomes):
        return "Mean of " + labels.expression(*outcomes)
    return Text(_LABELS[name])


def _statistic(name: str, value: float | None, notation: Notation) -> Cell:
    if name == "f_p_value" and value is not None:
        return Cell(number=notation.p_value(value), align="decimal")
    return notation.count(value, centred=True) if name in _COUNTS else notation.cell(value)


def statistic_rows(fits: Sequence[Fit], names: Sequence[str] | None, notation: Notation, labels: Labels) -> list[Block]:
    blocks = []
    for name in (*_FOR_LINEAR, *_FOR_LIKELIHOOD, "nobs") if names is None else names:
        values = [fit.statistics.get(name) if name in (names or _usual_statistics(fit)) else None for fit in fits]
        if any(value is not None for value in values):
            cells = [_statistic(name, value, notation) for value in values]
            blocks.append(line(_label(name, fits, labels), cells))
    return blocks

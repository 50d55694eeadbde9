"""The rows that a regression table's `statistics` key asks for."""

from collections.abc import Sequence

import numpy as np

from regpress.analyses.diagnostics import TESTS
from regpress.models.formula.design import INTERCEPT, Term
from regpress.models.results.statistics import CLASSICAL_STATISTICS, STATISTICS
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import Warn
from regpress.notices.phrases import listed, nearest, quoted
from regpress.tables.regression.columns import Column, ModelRow, TablePanel
from regpress.tables.regression.options import STYLE_STATISTICS, RegressionOptions
from regpress.tables.regression.ordering import merged_order
from regpress.tables.table import Cell
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

CONTROL_MEAN = "control_mean"
# It stands for each of a fit's counts of groups.
_GROUPS = "groups"


def control_mean(column: Column, terms: Sequence[Term]) -> float | None:
    """The outcome's mean, with the fit's rows and weights, where each of these terms that the fit has is zero."""
    if column.fit.statistics.get("outcome_mean") is None:
        return None
    shown = {term.identity for term in terms if term.name != INTERCEPT}
    own = [one.term for one in column.shown.parameters if one.role == "coefficient" and one.term.identity in shown]
    data = column.data()
    if not own or not all(term.pieces and all(piece.variable in data.values for piece in term.pieces) for term in own):
        return None
    is_control = np.ones(len(data.y), dtype=bool)
    for term in own:
        is_control &= data.columns([term])[0] == 0
    if not is_control.any():
        raise Fault(
            "no_control_rows",
            "no row of {model} has {terms} all zero, so it has no control mean; list only the treatments under `terms`",
            model=column.fit.name,
            terms=listed(term.name for term in own),
        )
    return float(np.average(data.y[is_control], weights=data.case_weights[is_control]))


def _usual_names(column: Column, panel: TablePanel) -> tuple[str, ...]:
    """The estimator's choice, or the style's with what is peculiar to the estimator, such as a bandwidth."""
    own = column.fit.estimator.default_statistics(column.shown)
    if panel.options.rows == "outcomes":
        return ("nobs",)
    if panel.options.style in STYLE_STATISTICS:
        peculiar = [name for name in own if name not in STATISTICS or name == "events"]
        return (*STYLE_STATISTICS[panel.options.style], *peculiar)
    return own


def _in_order(choices: Sequence[tuple[str, ...]]) -> list[str]:
    """The statistics of several columns: in the order of one that has them all, or else in the common order."""
    names = list(dict.fromkeys(name for own in choices for name in own))
    for own in choices:
        if len(own) == len(names):
            return list(own)
    return merged_order([[name for name in STATISTICS if name in names], *choices])


def _cell(name: str, value: float, style: str, options: RegressionOptions) -> Cell:
    notation = options.notation
    if style == "count":
        return notation.count(value, centred=options.rows == "terms")
    if style == "p_value":
        return notation.p_cell(value)
    if name in STATISTICS:
        return notation.cell(value)
    # An estimator's own number, such as a bandwidth, may be of any size. Where a twentieth shows, two digits do.
    return notation.cell(value, notation.enough_for([value / 20]))


def _marked_if_classical(row: ModelRow) -> ModelRow:
    """Mark a classical test's row if it stands beside other errors than classical ones."""
    if all(column.fit.errors.kind == "iid" for column in row.cells):
        return row
    return row._replace(
        label=phrase("analyses.classical", test=row.label), notes=(*row.notes, "analyses.classical_tests")
    )


class StatisticRows:
    """The statistics of every panel. One that was asked for, and that no column can show, is a fault."""

    def __init__(self, panels: Sequence[TablePanel], labels: Labels, warn: Warn) -> None:
        self.panels = panels
        self.labels = labels
        self.warn = warn
        # Why a column had no value, by the statistic's name.
        self._reasons: dict[str, Fault] = {}
        self._rows = {panel: self._by_name(panel) for panel in panels}
        self._check_all_shown()

    def of(self, panel: TablePanel) -> list[ModelRow]:
        return [row for rows in self._rows[panel].values() for row in rows]

    def _by_name(self, panel: TablePanel) -> dict[str, list[ModelRow]]:
        if panel.options.statistics is not None:
            return {name: self._asked(name, panel) for name in panel.options.statistics}
        usual = {column: _usual_names(column, panel) for column in panel.columns}
        return {
            name: self._stored(name, [column for column in panel.columns if name in usual[column]], panel)
            for name in _in_order(list(usual.values()))
        }

    def _asked(self, name: str, panel: TablePanel) -> list[ModelRow]:
        if name == CONTROL_MEAN:
            return self._control_means(panel)
        stored = dict.fromkeys(own for column in panel.columns for own in column.shown.statistics)
        names = [own for own in stored if own == name or (name == _GROUPS and own.startswith(_GROUPS))]
        if names or name in STATISTICS:
            return [row for own in names for row in self._stored(own, panel.columns, panel)]
        return self._tests(name, panel)

    def _stored(self, name: str, columns: Sequence[Column], panel: TablePanel) -> list[ModelRow]:
        """One row, unless the estimators mean different things by this name."""
        by_label: dict[Text, dict[Column, tuple[Cell, ...]]] = {}
        for column in columns:
            value = column.shown.statistics.get(name)
            if value is None:
                continue
            statistic = column.fit.estimator.statistic(name)
            label = self._own_label(name, panel) or statistic.label(self.labels)
            cell = _cell(name, value, statistic.style, panel.options)
            by_label.setdefault(label, {})[column] = (cell,)
        rows = [ModelRow(label, cells) for label, cells in by_label.items()]
        return list(map(_marked_if_classical, rows)) if name in CLASSICAL_STATISTICS else rows

    def _own_label(self, name: str, panel: TablePanel) -> Text | None:
        if label := self.labels.exact.get(name):
            return label
        outcomes = {column.fit.outcome for column in panel.columns}
        if name == "outcome_mean" and len(outcomes) == 1 and all(outcomes) and panel.options.rows == "terms":
            return phrase("tables.mean_of", outcome=self.labels.expression(*outcomes))
        return None

    def _control_means(self, panel: TablePanel) -> list[ModelRow]:
        notation = panel.options.notation
        cells: dict[Column, tuple[Cell, ...]] = {}
        for column in panel.columns:
            try:
                mean = control_mean(column, panel.terms)
            except Fault as fault:
                self._reasons.setdefault(CONTROL_MEAN, fault)
                continue
            if mean is not None:
                cells[column] = (notation.cell(mean, notation.enough_for([mean])),)
        label = self.labels.exact.get(CONTROL_MEAN) or phrase("tables.control_mean")
        return [ModelRow(label, cells, notes=("tables.control_mean_note",), leads=True)] if cells else []

    def _tests(self, name: str, panel: TablePanel) -> list[ModelRow]:
        from regpress.tables.regression.diagnostics import NAMES, diagnostic_cells

        by_label: dict[Text, dict[Column, tuple[Cell, ...]]] = {}
        for column in panel.columns if name in NAMES else ():
            try:
                found = diagnostic_cells(name, column, panel.options.notation, self.labels, self.warn)
            except Fault as fault:
                self._reasons.setdefault(name, fault)
                continue
            for label, cells in found.items():
                by_label.setdefault(label, {})[column] = cells
        rows = []
        for label, by_column in by_label.items():
            has_p_values = any(any(cells[1:]) for cells in by_column.values())
            row = ModelRow(label, by_column, notes=("tables.other_tests",) if has_p_values else ())
            rows.append(_marked_if_classical(row) if name in TESTS and TESTS[name].is_classical else row)
        return rows

    def _check_all_shown(self) -> None:
        faults = Faults()
        for panel in self.panels:
            sharing = [other for other in self.panels if other.options.statistics == panel.options.statistics]
            for name in panel.options.statistics or ():
                is_shown = any(self._rows[other][name] for other in sharing)
                if not is_shown and not (name.is_default and _is_known(name)):
                    faults.include((self._reasons.get(name) or _unknown_statistic(name, sharing)).placed(name))
        faults.check()


def _is_known(name: str) -> bool:
    from regpress.tables.regression.diagnostics import NAMES

    return name in (*STATISTICS, CONTROL_MEAN, _GROUPS, *NAMES)


def _unknown_statistic(name: str, panels: Sequence[TablePanel]) -> Fault:
    from regpress.tables.regression.diagnostics import NAMES

    fits = [column.shown for panel in panels for column in panel.columns]
    stored = dict.fromkeys(own for fit in fits for own, value in fit.statistics.items() if value is not None)
    choices = [*stored, CONTROL_MEAN]
    close = None if name in STATISTICS else nearest(name, [own for own in (*choices, *NAMES) if own != name])
    return Fault(
        "statistic_unavailable",
        "no model here has the statistic {name:quoted}; {guess}choose from {choices}",
        name=name,
        guess=f"did you mean {quoted(close)}? Or " if close else "",
        choices=listed([own for own in choices if own != name], most=40, last="or"),
    )

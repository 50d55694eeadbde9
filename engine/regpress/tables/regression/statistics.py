"""The rows that a regression table's `statistics` key asks for."""

from collections.abc import Sequence

from regpress.analyses.diagnostics import TESTS
from regpress.models.pooled import check_not_pooled
from regpress.models.results.statistics import CLASSICAL_STATISTICS, STATISTICS
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, Faults, blame
from regpress.notices.notice import Warn
from regpress.notices.phrases import listed, nearest, quoted
from regpress.spec.loader import is_default
from regpress.tables.patterns import CellPatterns
from regpress.tables.regression.control_group import control_moments
from regpress.tables.regression.options import STYLE_STATISTICS, RegressionOptions
from regpress.tables.regression.ordering import merged_order
from regpress.tables.regression.sample_values import total_events
from regpress.tables.regression.shown_fits import Column, ModelRow, TablePanel
from regpress.tables.values import CellValues, NumberValue, defined_values, number_value, single, statistic_with_p
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

CONTROL_MEAN = "control_mean"
CONTROL_SD = "control_sd"
_CHANGES = ("r_squared_change", "f_change")
_BOUNDED = ("r_squared", "adj_r_squared", "within_r_squared", "pseudo_r_squared", "concordance")
# It stands for each of a fit's counts of groups.
_GROUPS = "groups"


def _usual_names(column: Column, panel: TablePanel) -> tuple[str, ...]:
    """Return the estimator's choice, or the style's with what is peculiar to the estimator, such as a bandwidth."""
    usual = column.fit.estimator.default_statistics(column.shown)
    if panel.options.rows != "terms":
        return ("nobs",)
    if panel.options.style == "medical" and column.fit.has_binary_outcome:
        usual = (*usual, "events")
    if panel.options.style in STYLE_STATISTICS:
        peculiar = [name for name in usual if name not in STATISTICS or name == "events"]
        return tuple(dict.fromkeys([*STYLE_STATISTICS[panel.options.style], *peculiar]))
    return usual


def _in_order(choices: Sequence[tuple[str, ...]]) -> list[str]:
    """Return the statistics of several columns: in the order of one that has them all, or else in the common order."""
    names = list(dict.fromkeys(name for choice in choices for name in choice))
    for choice in choices:
        if len(choice) == len(names):
            return list(choice)
    return merged_order([[name for name in STATISTICS if name in names], *choices])


def _content(name: str, value: float, style: str, options: RegressionOptions) -> CellValues:
    if style == "count":
        return single(NumberValue(value, "count"), "center" if options.rows == "terms" else None)
    if style == "p_value":
        return single(NumberValue(value, "p_value"))
    if name in STATISTICS:
        return single(NumberValue(value, "number", is_bounded=name in _BOUNDED))
    # An estimator's own number, such as a bandwidth, may be of any size. Where a twentieth shows, two digits do.
    return single(NumberValue(value, "number", options.notation.enough_for([value / 20])))


def _marked_if_classical(row: ModelRow) -> ModelRow:
    """Mark a classical test's row if it stands beside other errors than classical ones."""
    if all(column.fit.errors.is_classical for column in row.contents):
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
        if name in (CONTROL_MEAN, CONTROL_SD):
            return self._control_group(name, panel)
        if name in _CHANGES:
            return self._changes(name, panel)
        stored = dict.fromkeys(other for column in panel.columns for other in column.shown.statistics)
        names = [other for other in stored if other == name or (name == _GROUPS and other.startswith(_GROUPS))]
        if names or name in STATISTICS:
            return [row for other in names or [name] for row in self._stored(other, panel.columns, panel)]
        return self._tests(name, panel)

    def _stored(self, name: str, columns: Sequence[Column], panel: TablePanel) -> list[ModelRow]:
        """Return one row, unless the estimators mean different things by this name."""
        by_label: dict[Text, dict[Column, CellValues]] = {}
        for column in columns:
            value = column.shown.statistics.get(name)
            if value is None and name == "events":
                value = total_events(column)
            if value is None:
                continue
            statistic = column.fit.estimator.statistic(name)
            label = self._special_label(name, panel) or statistic.label(self.labels)
            by_label.setdefault(label, {})[column] = _content(name, value, statistic.style, panel.options)
        rows = [ModelRow(label, contents, name) for label, contents in by_label.items()]
        return list(map(_marked_if_classical, rows)) if name in CLASSICAL_STATISTICS else rows

    def _special_label(self, name: str, panel: TablePanel) -> Text | None:
        if label := self.labels.exact.get(name):
            return label
        outcomes = {column.fit.outcome for column in panel.columns}
        if name == "outcome_mean" and len(outcomes) == 1 and all(outcomes) and panel.options.rows == "terms":
            return phrase("tables.mean_of", outcome=self.labels.expression(*outcomes))
        return None

    def _control_group(self, name: str, panel: TablePanel) -> list[ModelRow]:
        """Return the row of the control group's mean or standard deviation, or of one over the other."""
        has_both = {CONTROL_MEAN, CONTROL_SD} <= set(panel.options.statistics or ())
        if has_both and name == CONTROL_SD:
            return []
        cells = CellPatterns.of("{control_mean}", "({control_sd})") if has_both else CellPatterns.of_value(name)
        contents = {}
        for column in panel.columns:
            try:
                check_not_pooled(column.fit, f"`{name}`")
                moments = control_moments(column, panel.terms)
            except Fault as fault:
                self._reasons.setdefault(name, fault)
                continue
            if moments is not None:
                values = {key: value for key, value in zip((CONTROL_MEAN, CONTROL_SD), moments) if key in cells.names}
                decimals = panel.options.notation.enough_for(values.values())
                contents[column] = CellValues(
                    defined_values({key: NumberValue(value, "number", decimals) for key, value in values.items()}),
                    cells,
                )
        label = self.labels.exact.get(name) or phrase(f"tables.{name}")
        note = "tables.control_mean_and_sd_note" if has_both else f"tables.{name}_note"
        return [ModelRow(label, contents, name, notes=(note,), leads=True)] if contents else []

    def _changes(self, name: str, panel: TablePanel) -> list[ModelRow]:
        from regpress.tables.regression.added_terms import f_change, r_squared_change, successive_pairs

        contents = {}
        with blame(name):
            pairs = list(successive_pairs(panel.slots))
            if not pairs and (position := self.panels.index(panel)):
                # The steps stand one under another, each in its panel.
                both = successive_pairs([*self.panels[position - 1].slots, *panel.slots])
                pairs = [(before, after) for before, after in both if after in panel.columns]
            for before, after in pairs:
                if name == "f_change":
                    result = f_change(before, after, self.warn)
                    contents[after] = statistic_with_p(result.statistic, result.p_value)
                else:
                    contents[after] = single(
                        number_value(r_squared_change(before, after), "number")._replace(is_bounded=True)
                    )
        wording = "{name} compares a least-squares model with an earlier column of the same outcome; list both"
        self._reasons.setdefault(name, Fault("nothing_to_compare", wording, name=name))
        label = self.labels.exact.get(name) or phrase(f"tables.{name}")
        return (
            [ModelRow(label, contents, name, ("tables.wald_tests",) if name == "f_change" else ())] if contents else []
        )

    def _tests(self, name: str, panel: TablePanel) -> list[ModelRow]:
        from regpress.tables.regression.diagnostics import NAMES, diagnostic_contents

        by_label: dict[Text, dict[Column, CellValues]] = {}
        for column in panel.columns if name in NAMES else ():
            try:
                check_not_pooled(column.fit, f"`{name}`")
                found = diagnostic_contents(name, column, panel.options.notation, self.labels, self.warn)
            except Fault as fault:
                self._reasons.setdefault(name, fault)
                continue
            for label, content in found.items():
                by_label.setdefault(label, {})[column] = content
        rows = []
        for label, by_column in by_label.items():
            has_p_values = any("p_value" in content.values for content in by_column.values())
            row = ModelRow(label, by_column, name, notes=("tables.other_tests",) if has_p_values else ())
            rows.append(_marked_if_classical(row) if name in TESTS and TESTS[name].is_classical else row)
        return rows

    def _check_all_shown(self) -> None:
        faults = Faults()
        for panel in self.panels:
            sharing = [other for other in self.panels if other.options.statistics == panel.options.statistics]
            for name in panel.options.statistics or ():
                is_shown = any(self._rows[other][name] for other in sharing)
                is_under_mean = name == CONTROL_SD and CONTROL_MEAN in (panel.options.statistics or ())
                if not is_shown and not is_under_mean and not (is_default(name) and _is_known(name)):
                    faults.include((self._reasons.get(name) or _unknown_statistic(name, sharing)).placed(name))
        faults.check()


def _is_known(name: str) -> bool:
    from regpress.tables.regression.diagnostics import NAMES

    return name in (*STATISTICS, CONTROL_MEAN, CONTROL_SD, *_CHANGES, _GROUPS, *NAMES)


def _unknown_statistic(name: str, panels: Sequence[TablePanel]) -> Fault:
    from regpress.tables.regression.diagnostics import NAMES

    fits = [column.shown for panel in panels for column in panel.columns]
    stored = dict.fromkeys(other for fit in fits for other, value in fit.statistics.items() if value is not None)
    choices = [*stored, CONTROL_MEAN, CONTROL_SD, *_CHANGES]
    close = None if _is_known(name) else nearest(name, [other for other in (*choices, *NAMES) if other != name])
    return Fault(
        "statistic_unavailable",
        "no model here has the statistic {name:quoted}; {guess}choose from {choices}",
        name=name,
        guess=f"did you mean {quoted(close)}? Or " if close else "",
        choices=listed([other for other in choices if other != name], most=40, last="or"),
    )

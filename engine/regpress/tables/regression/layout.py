"""From fits and a table's keys to a regression table, in the shape that `rows` asks for."""

from collections.abc import Mapping, Sequence

from regpress.models.results.scale import PURPOSE_OF_EXPONENTIATE, check_not_exponentiated
from regpress.models.results.terms import Labels
from regpress.notices.notice import Warn
from regpress.spec.params import Params
from regpress.tables.regression.columns import Column, ModelRow, TablePanel
from regpress.tables.regression.contents import Contents
from regpress.tables.regression.estimates import AdjustedPValues
from regpress.tables.regression.options import PanelOptions, RegressionOptions, style_labels
from regpress.tables.regression.statistics import StatisticRows
from regpress.tables.regression.terms import KnownTerms, check_names, shown_terms
from regpress.tables.regression.terms_as_rows import terms_as_rows
from regpress.tables.table import Table
from regpress.text.inline import Text


def regression_table(
    columns: Mapping[Text, Sequence[Column]],
    options: RegressionOptions,
    spec_labels: Mapping[str, Text],
    params: Params,
    warn: Warn,
    panel_options: Mapping[Text, PanelOptions] | None = None,
) -> Table:
    """`columns` and `panel_options` are by panel's title. A table without panels has one, with an empty title."""
    options = options.styled()
    every_column = [column for own in columns.values() for column in own]
    if not options.given("uncertainty") and any(column.shown is not column.fit for column in every_column):
        # Its estimator has put in a test that does not follow from the standard error, so the interval must show.
        options = options.model_copy(update={"uncertainty": ("se", "ci")})
    labels = labels_of(every_column, options, spec_labels)
    known = KnownTerms(every_column)
    panels = panels_of(columns, known, options, panel_options)
    for panel in panels:
        for column in panel.columns if panel.options.exponentiate else ():
            check_not_exponentiated(column.fit)
    has_ratios = any(column.fit.estimator.ratios for column in every_column)
    options.check_effect("exponentiate", has_ratios, PURPOSE_OF_EXPONENTIATE)
    statistics = StatisticRows(panels, labels, warn)
    contents = Contents(
        panels=panels,
        options=options,
        labels=labels,
        known=known,
        adjusted=_adjusted(panels, options),
        model_rows={panel: [*_tests(panel, panels, params, warn), *statistics.of(panel)] for panel in panels},
    )
    if options.rows == "outcomes":
        from regpress.tables.regression.outcomes_as_rows import outcomes_as_rows

        return outcomes_as_rows(contents)
    return terms_as_rows(contents)


def labels_of(columns: Sequence[Column], options: RegressionOptions, spec_labels: Mapping[str, Text]) -> Labels:
    """The table's labels over the spec's, over the style's, over those that came with the data."""
    written = {**style_labels(options.style), **spec_labels, **options.labels}
    return Labels(written, *(column.fit.labels for column in columns))


def panels_of(
    columns: Mapping[Text, Sequence[Column]],
    known: KnownTerms,
    options: RegressionOptions,
    panel_options: Mapping[Text, PanelOptions] | None,
) -> list[TablePanel]:
    """A name in the table's keys must match a term of some panel, and one in a panel's keys a term of that panel."""
    check_names(options, known)
    panels = []
    for title, own in columns.items():
        own_options = options
        if panel_options:
            check_names(panel_options[title], KnownTerms(own))
            own_options = options.for_panel(panel_options[title])
        panels.append(TablePanel(title, own, own_options, shown_terms(own, known, own_options)))
    return panels


def _adjusted(panels: Sequence[TablePanel], options: RegressionOptions) -> AdjustedPValues:
    if not options.adjust:
        return {}
    from regpress.tables.regression.adjustment import adjusted_p_values

    return adjusted_p_values(panels, options)


def _tests(panel: TablePanel, panels: Sequence[TablePanel], params: Params, warn: Warn) -> list[ModelRow]:
    if not panel.options.tests:
        return []
    from regpress.tables.regression.joint_tests import wald_rows

    return wald_rows(panel, panels, params, warn)

"""From fits and a table's keys to a regression table's tagged values, in the shape that `rows` asks for."""

from collections.abc import Mapping, Sequence

from regpress.models.results.scale import PURPOSE_OF_EXPONENTIATE, check_not_exponentiated
from regpress.models.results.terms import Labels
from regpress.notices.faults import unknown
from regpress.notices.notice import Warn
from regpress.spec.loader import is_default
from regpress.spec.params import Params
from regpress.spec.parts import without_effect
from regpress.tables.layout import TaggedValues
from regpress.tables.regression.contents import Contents
from regpress.tables.regression.estimates import AdjustedPValues, EstimateValues
from regpress.tables.regression.options import PanelOptions, RegressionOptions, style_labels
from regpress.tables.regression.shown_fits import Column, ModelRow, Slot, TablePanel, columns_in
from regpress.tables.regression.statistics import StatisticRows
from regpress.tables.regression.terms import KnownTerms, check_names, shown_terms
from regpress.tables.regression.terms_as_rows import terms_as_rows
from regpress.text.inline import Text


def regression_values(
    slots: Mapping[Text, Sequence[Slot]],
    options: RegressionOptions,
    spec_labels: Mapping[str, Text],
    params: Params,
    warn: Warn,
    panel_options: Mapping[Text, PanelOptions] | None = None,
) -> TaggedValues:
    """Return the values of a table whose `options` have had their style applied.

    `slots` and `panel_options` are by panel's title. A table without panels has one, with an empty title.
    """
    columns = [column for of_panel in slots.values() for column in columns_in(of_panel)]
    labels = labels_of(columns, options, spec_labels)
    known = KnownTerms(columns)
    panels = panels_of(slots, known, options, panel_options)
    _check_exponentiation(panels, options)
    adjusted = _adjusted(panels, options)
    if not adjusted:
        options = options.model_copy(update={"adjust": ()})
    estimates = EstimateValues(panels, options, adjusted)
    statistics = StatisticRows(panels, labels, warn)
    contents = Contents(
        panels=panels,
        options=options,
        labels=labels,
        known=known,
        estimates=estimates,
        model_rows={panel: [*_tests(panel, panels, params, warn), *statistics.of(panel)] for panel in panels},
        warn=warn,
    )
    if options.rows == "terms":
        return terms_as_rows(contents)
    from regpress.tables.regression.fits_as_rows import fits_as_rows

    return fits_as_rows(contents)


def _check_exponentiation(panels: Sequence[TablePanel], options: RegressionOptions) -> None:
    """Raise a fault if `exponentiate` applies to no model, or to one whose estimates may be ratios already."""
    columns = [column for panel in panels for column in panel.columns]
    for panel in panels:
        listed = panel.options.exponentiate
        for name in listed if isinstance(listed, tuple) else ():
            named = [column for column in columns if name in column.names]
            if not named and not is_default(name):
                raise unknown("model in this table named", name, dict.fromkeys(column.model for column in columns))
            if named and not any(column.fit.estimator.ratios for column in named):
                raise without_effect("exponentiate", PURPOSE_OF_EXPONENTIATE).placed(name)
        for column in filter(panel.exponentiates, panel.columns):
            check_not_exponentiated(column.fit)
    options.check_effect(
        "exponentiate", any(column.fit.estimator.ratios for column in columns), PURPOSE_OF_EXPONENTIATE
    )


def labels_of(columns: Sequence[Column], options: RegressionOptions, spec_labels: Mapping[str, Text]) -> Labels:
    """Return the table's labels over the spec's, over the style's, over those that came with the data."""
    written = {**style_labels(options.style), **spec_labels, **options.labels}
    return Labels(written, *(column.fit.labels for column in columns))


def panels_of(
    slots: Mapping[Text, Sequence[Slot]],
    known: KnownTerms,
    options: RegressionOptions,
    panel_options: Mapping[Text, PanelOptions] | None,
) -> list[TablePanel]:
    """Return the panels. A name in the table's keys must match a term of some panel, and one in a panel's of that."""
    check_names(options, known)
    panels = []
    for title, of_panel in slots.items():
        columns = columns_in(of_panel)
        keys = options
        if panel_options:
            check_names(panel_options[title], KnownTerms(columns))
            keys = options.for_panel(panel_options[title])
        panels.append(TablePanel(title, of_panel, keys, shown_terms(columns, known, keys)))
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

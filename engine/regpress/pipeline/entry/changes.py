"""Makes the table of `changes()`, which compares with the previous run in the report's labels and formats."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from regpress.document.sandbox import Sandbox
from regpress.models.formula.design import Term
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels, picked
from regpress.notices.faults import Fault
from regpress.pipeline.entry.numbers import evaluate_numbers
from regpress.pipeline.entry.previous import Previous, fits_by_name
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.plan.sections import TABLES, AnyTarget
from regpress.pipeline.plan.spec import Spec
from regpress.pipeline.publish.changes_table import FitDisplay, changes_table, model_rows, number_row
from regpress.tables.numbers import NumberStyle
from regpress.tables.regression.options import RegressionOptions, style_labels
from regpress.tables.table import RowBlock, Table
from regpress.text.number_formats import decimal_mark, thousands_mark


def _table_showing(fit: Fit, spec: Spec) -> RegressionOptions | None:
    """Return the first regression table that shows the fit's model, or None."""
    model = spec.model(fit.name)
    for table in spec.targets(TABLES):
        part = spec.parts.get(table)
        if isinstance(part, RegressionOptions) and model in spec.needs[table]:
            return part.styled()
    return None


def _matching(names: Sequence[str], terms: Sequence[Term]) -> set[str]:
    found = set()
    for name in names:
        with suppress(Fault):  # The name is for another of the table's models.
            found |= {term.name for term in picked([name], terms)}
    return found


def _omitted(table: RegressionOptions, terms: Sequence[Term]) -> set[str]:
    indicated = [name for names in table.indicate.values() for name in names]
    omitted = _matching([*table.omit, *indicated], terms)
    if table.terms:
        omitted |= {term.name for term in terms} - _matching(table.terms, terms)
    return omitted


def _fit_display(fit: Fit, earlier: Fit | None, spec: Spec) -> FitDisplay:
    """Return the title, labels and number format with which the report shows a fit."""
    table = _table_showing(fit, spec)
    written = dict(spec.outline.labels)
    if table is not None:
        written = {**style_labels(table.style), **written, **table.labels}
    labels = Labels(written, fit.labels)
    # A model's name means nothing to a reader, where its outcome's label does.
    title = labels.get(fit.name) or labels.get(fit.outcome) or labels.column(fit.name)
    if fit.level and title == labels.get(fit.outcome) and fit.level != fit.outcome:
        title = title + f" ({fit.level})"
    if table is None:
        return FitDisplay(title, labels, NumberStyle(3, thousands=thousands_mark(), decimal=decimal_mark()))
    terms = [*fit.terms, *(earlier.terms if earlier else ())]
    return FitDisplay(
        title,
        labels,
        table.notation,
        _omitted(table, terms),
        table.exponentiates(fit, (fit.name, fit.name.partition(".")[0])),
    )


def _number_rows(previous: Previous, spec: Spec, sandbox: Sandbox) -> list[RowBlock]:
    """Return a row for each of the spec's `numbers` that has a label."""
    assert previous.run is not None
    labels = spec.outline.labels
    labelled = {name: source for name, source in spec.outline.numbers.items() if name in labels}
    before = previous.run.record.numbers
    return [
        number_row(labels[name], before.get(name), now) for name, now in evaluate_numbers(labelled, sandbox).items()
    ]


def changes_since(
    previous: Previous, graph: Graph, sandbox: Sandbox, *, with_models: bool, only: Sequence[AnyTarget] | None
) -> Table:
    """Return the table of changes since the previous run.

    If `only` is given, compare just the models among those targets, and no numbers.
    """
    spec = graph.spec
    if only is not None:
        now = fits_by_name(graph, only)
        numbers = []
    else:
        now = fits_by_name(graph, spec.trees)
        numbers = _number_rows(previous, spec, sandbox)
    if not with_models:
        now = {}
    displays = {name: _fit_display(fit, previous.fits.get(name), spec) for name, fit in now.items()}
    titles = [display.title for display in displays.values()]
    models = []
    for name, display in displays.items():
        if titles.count(display.title) > 1:
            display = replace(display, title=display.title + f" ({name})")
        models.append(model_rows(name, previous.fits, now, display))
    mark = next((display.notation.decimal for display in displays.values()), decimal_mark())
    return changes_table(numbers, models, mark, previous.period_to_name())

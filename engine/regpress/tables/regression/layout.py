"""Models side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from regpress.analyses.base import Headed
from regpress.analyses.inputs import Inputs
from regpress.models.results.terms import Labels, distinct_terms
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import counted
from regpress.spec.params import Params
from regpress.spec.parts import Prose, key
from regpress.tables.regression.coefficients import CoefficientRows, shown_terms
from regpress.tables.regression.columns import Column, column_names, head_of, outcomes_differ
from regpress.tables.regression.footer import extra_rows, indicator_rows, statistic_rows
from regpress.tables.regression.joint_tests import wald_blocks, wald_rows
from regpress.tables.regression.notes import method_notes
from regpress.tables.regression.options import STYLE_LABELS, RegressionOptions
from regpress.tables.stars import Stars
from regpress.tables.table import Block, Cell, Row, Table, heading, line, ruled_off
from regpress.text.inline import Text

Panels = Mapping[Text, Sequence[Column]]


def _widened(row: Row, cells: Sequence[Cell]) -> Row:
    return (row[0], *cells, *row[1:])


def _warn_of_samples(columns: Sequence[Column], warn: Warn) -> None:
    for first, second in combinations(dict.fromkeys(column.fit for column in columns), 2):
        a, b = first.sample, second.sample
        if a and b and first.data == second.data and a.subset == b.subset and a.complete != b.complete:
            warn(
                Notice(
                    "samples_differ",
                    "{first} and {second} lost different rows to missing values ({rows_used:,} and "
                    "{other_rows_used:,} are left); to compare them on the same rows, add `common_sample: true`",
                    first=first.name,
                    second=second.name,
                    rows_used=a.rows_used,
                    other_rows_used=b.rows_used,
                )
            )
            return


def _notes(panels: Panels, options: RegressionOptions, labels: Labels, body: Sequence[Block]) -> list[Text]:
    by_panel = {
        title: method_notes([c.fit for c in columns], column_names(columns, options, labels), options, labels)
        for title, columns in panels.items()
    }
    first = next(iter(by_panel.values()))
    notes = first if all(own == first for own in by_panel.values()) else []
    notes = notes or [text for title, own in by_panel.items() for text in (title + ".", *own) if own]
    if any(cell == heading("(dropped)") for block in body for row in block.rows[:1] for cell in row):
        notes.append(Text("Dropped terms are collinear with other terms or with the fixed effects."))
    if options.tests:
        notes.append(Text("Tests show $F$ statistics, with $p$-values in brackets."))
    return notes if options.method_note else []


def _panel_headings(columns: Sequence[Column], options: RegressionOptions, labels: Labels) -> list[Block]:
    """For a panel whose columns are not those that the table's head names."""
    rows = head_of(columns, options.model_copy(update={"column_groups": {}}), labels, outcomes_differ(columns))
    named = [row for row in rows if row[1] != heading("(1)")]
    return [Block(tuple(tuple(replace(cell, ruled=False) for cell in row) for row in named))] if named else []


def regression_table(
    panels: Panels,
    options: RegressionOptions,
    spec_labels: Mapping[str, Text],
    params: Params,
    warn: Warn,
) -> Table:
    options, (first, *others) = options.styled(), panels.values()
    fits = [column.fit for columns in panels.values() for column in columns]
    labels = Labels({**STYLE_LABELS[options.style], **spec_labels, **options.labels}, *(fit.labels for fit in fits))
    for title, columns in panels.items():
        if len(columns) != len(first):
            sizes = f"{counted(len(columns), 'column')} and the first has {len(first)}"
            raise Fault(
                "panel_widths",
                "the panel {title:quoted} has {sizes}; give each the same number",
                title=title,
                sizes=sizes,
                at=title,
            )
    known = distinct_terms(fits)
    terms, blank = shown_terms(known, options), [Cell()] * len(options.extra_columns)
    own = [_panel_headings(columns, options, labels) for columns in panels.values()]
    is_shared = all(found == own[0] for found in own)
    with_outcomes = outcomes_differ(first) if options.outcome_row is None else options.outcome_row
    with_outcomes &= all([c.fit.outcome for c in columns] == [c.fit.outcome for c in first] for columns in others)
    bare = [replace(column, heading=None, fit=replace(column.fit, level="")) for column in first]
    head = head_of(first if is_shared else bare, options, labels, with_outcomes)
    extras, tests = extra_rows(options.extra_rows, len(first)), wald_rows(fits, options, params, warn)

    def widened(blocks: Sequence[Block]) -> list[Block]:
        return [replace(block, rows=tuple(_widened(row, blank) for row in block.rows)) for block in blocks]

    body: list[Block] = []
    for (title, columns), headings in zip(panels.items(), own):
        fits = [column.fit for column in columns]
        body += [Block(title=title, rule_above=bool(body))] if title else []
        body += [] if is_shared else widened(headings)
        body += CoefficientRows(fits, options, labels).blocks(terms, known)
        footer = [*indicator_rows(fits, known, options, labels), *([] if title else extras), *wald_blocks(tests, fits)]
        if title and options.outcome_row and not with_outcomes:
            footer.append(line("Outcome", [heading(labels.expression(fit.outcome)) for fit in fits]))
        footer += statistic_rows(fits, options.statistics, options.notation, labels)
        body += widened(footer if title else ruled_off(footer))
    body += widened(ruled_off(extras)) if any(panels) else []
    head = [_widened(row, blank) for row in head[:-1]] + [_widened(head[-1], [*map(heading, options.extra_columns)])]
    legend = Stars(options.stars, options.symbols).legend(options.notation)
    notes = _notes(panels, options, labels, body)
    return Table(tuple(head), tuple(body), subject="Regression results", legend=legend, notes=tuple(notes))


class Regression(RegressionOptions):
    """Models side by side."""

    models: Headed | None = key(None, "The columns: a list of models, or `heading: model`.")
    stack: dict[Prose, Headed] = key({}, "In place of `models`: panels, one under another, as `title: [models]`.")
    common_sample: bool = key(False, "Refit every column on the rows that all of them share.")

    def check(self) -> None:
        super().check()
        if (self.models is None) == (not self.stack):
            raise Fault(
                "models_or_stack", "a regression table takes either `models` or `stack`; give one, as `models: [a, b]`"
            )

    def panels(self) -> dict[Text, Headed]:
        return {Text(): self.models} if self.models else self.stack

    def content(self, inputs: Inputs) -> Table:
        panels = {
            title: [
                Column(fit, name, text, str(inputs.model(name).split or ""))
                for text, name in models
                for fit in inputs.fits(name)
            ]
            for title, models in self.panels().items()
        }
        for columns in () if self.common_sample else panels.values():
            _warn_of_samples(columns, inputs.warn)
        table = regression_table(panels, self, inputs.labels, inputs.params, inputs.warn)
        shared = Text("All columns are fitted on the rows that they share.")
        return replace(table, notes=(*table.notes, shared)) if self.common_sample and self.method_note else table

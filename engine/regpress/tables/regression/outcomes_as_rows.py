"""The experiment table: a row for each outcome, and a column for each specification and term."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from regpress.models.formula.design import INTERCEPT
from regpress.models.results.fit import Coefficient
from regpress.models.results.terms import term_key
from regpress.notices.faults import Fault, unknown
from regpress.tables.regression.columns import Column, ModelRow, TablePanel, across_outcomes
from regpress.tables.regression.contents import Contents
from regpress.tables.regression.estimates import EstimateCells
from regpress.tables.regression.footer import answer, extra_blocks, indicator_rows
from regpress.tables.regression.headings import group_titles, number_headings, number_text, shared_headings
from regpress.tables.regression.notes import Location
from regpress.tables.regression.terms import has_intercept_alone, term_rows
from regpress.tables.table import Cell, Row, RowBlock, Table, heading, line, ruled_off, spanning, stacked, stub
from regpress.tables.wording import in_quotes, with_value
from regpress.text.inline import Text, joined


class OutcomeRow(NamedTuple):
    """A row of the table."""

    panel: TablePanel
    name: str


@dataclass(eq=False)
class Specification:
    """Fits that differ only in their outcome, and so stand one under another."""

    title: Text
    fits: dict[OutcomeRow, Column] = field(default_factory=dict)


@dataclass(eq=False)
class Strip:
    """One printed column. It belongs to no specification if it says the same of them all."""

    title: Text
    specification: Specification | None
    estimates: dict[OutcomeRow, Coefficient] = field(default_factory=dict)
    cells: dict[OutcomeRow, tuple[Cell, ...]] = field(default_factory=dict)


def outcomes_as_rows(contents: Contents) -> Table:
    return _Layout(contents).table()


def _outcome_of(column: Column) -> str:
    if not column.fit.outcome:
        raise Fault(
            "outcome_unknown",
            "the results of {model} do not name their outcome, so they have no row; remove `rows: outcomes`",
            model=column.model,
        )
    return column.fit.outcome


def _likeness(column: Column) -> Hashable:
    return column.heading, column.level_within_outcome


class _Layout:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.options = contents.options
        self.labels = contents.labels
        self.outcomes = list(
            dict.fromkeys(
                OutcomeRow(panel, _outcome_of(column)) for panel in contents.panels for column in panel.columns
            )
        )
        self.specifications = self._specifications()
        self.strips = self._strips()
        titles = [specification.title for specification in self.specifications]
        is_named = all(titles) and len(set(titles)) == len(titles)
        self.is_numbered = self.options.numbered or (len(titles) > 1 and not is_named)

    def table(self) -> Table:
        body = [block for panel in self.contents.panels for block in self._panel(panel)]
        return self.contents.table(self._head(), [*body, *ruled_off(self._footer())], self._locations())

    def _specifications(self) -> list[Specification]:
        """Panels share a specification by its heading, or by its place among those with the same heading."""
        found: dict[Hashable, Specification] = {}
        for panel in self.contents.panels:
            seen: Counter[Hashable] = Counter()
            for columns in across_outcomes(panel.columns, _likeness):
                first = columns[0]
                seen[_likeness(first)] += 1
                title = joined(", ", filter(None, (first.heading, first.part_within_outcome(self.labels))))
                specification = found.setdefault((_likeness(first), seen[_likeness(first)]), Specification(title))
                specification.fits |= {OutcomeRow(panel, column.fit.outcome): column for column in columns}
        return list(found.values())

    def _strips(self) -> list[Strip]:
        rows = [row for own in self.contents.model_rows.values() for row in own]
        leading = self._statistic_strips([row for row in rows if row.leads])
        trailing = self._statistic_strips([row for row in rows if not row.leads])
        strips = [*self._extra_strips(), *_of(None, leading)]
        for specification in self.specifications:
            strips += [*_of(specification, leading), *self._term_strips(specification), *_of(specification, trailing)]
        return strips + _of(None, trailing)

    def _extra_strips(self) -> list[Strip]:
        return [
            Strip(
                title, None, cells={own: (heading(text),) for name, text in texts.items() for own in self._named(name)}
            )
            for title, texts in self.options.extra_columns.items()
        ]

    def _named(self, name: str) -> list[OutcomeRow]:
        found = [outcome for outcome in self.outcomes if term_key(outcome.name) == term_key(name)]
        if not found:
            raise unknown("outcome in this table named", name, dict.fromkeys(own.name for own in self.outcomes))
        return found

    def _term_strips(self, specification: Specification) -> list[Strip]:
        strips: dict[Hashable, Strip] = {}
        for panel in self.contents.panels:
            outcomes = {column: outcome for outcome, column in specification.fits.items() if outcome.panel is panel}
            namesakes: Counter[Text] = Counter()
            for row in term_rows(list(outcomes), panel.terms, self.labels):
                is_unasked_intercept = row.terms[0].name == INTERCEPT and not panel.options.terms
                if row.role != "coefficient":
                    continue
                namesakes[row.label] += 1
                for (column, equation), coefficient in row.coefficients.items():
                    if is_unasked_intercept and not has_intercept_alone(column):
                        continue
                    title = row.label
                    if equation:
                        title = with_value(self.labels.level(column.fit.outcome, equation), title)
                    strip = strips.setdefault((title, namesakes[row.label]), Strip(title, specification))
                    strip.estimates[outcomes[column]] = coefficient
        return list(strips.values())

    def _statistic_strips(self, rows: Sequence[ModelRow]) -> list[Strip]:
        """For each statistic, a column for each specification, or a single one if they agree in every row."""
        by_label: dict[Text, dict[Column, tuple[Cell, ...]]] = {}
        for row in rows:
            by_label.setdefault(row.label, {}).update(row.cells)
        strips = []
        for label, cells in by_label.items():
            own = [
                Strip(label, one, cells={outcome: cells[fit] for outcome, fit in one.fits.items() if fit in cells})
                for one in self.specifications
            ]
            if all(strip.cells == own[0].cells for strip in own):
                strips.append(Strip(label, None, cells=own[0].cells))
            else:
                strips += [strip for strip in own if strip.cells]
        return strips

    def _head(self) -> list[Row]:
        rows = []
        if self.options.column_groups:
            places = [list(specification.fits.values()) for specification in self.specifications]
            titles = dict(zip(self.specifications, group_titles(places, self.options.column_groups)))
            over = [titles[strip.specification] if strip.specification else None for strip in self.strips]
            rows.append(shared_headings(over, [1] * len(over)))
        if any(specification.title for specification in self.specifications):
            cells = {own: heading(own.title, ruled=bool(own.title)) for own in self.specifications}
            rows.append(self._over_specifications(cells))
        rows.append(tuple(heading(strip.title) for strip in self.strips))
        if self.is_numbered:
            rows.append(number_headings([1] * len(self.strips)))
        return [(Cell(), *row) for row in rows]

    def _over_specifications(self, cells: Mapping[Specification, Cell]) -> Row:
        """A row in which each specification has one cell, as wide as its columns."""
        row = []
        for index, strip in enumerate(self.strips):
            own = strip.specification
            if own is None:
                row.append(Cell())
            elif index == 0 or self.strips[index - 1].specification is not own:
                row.append(spanning(cells.get(own, Cell()), len(_of(own, self.strips))))
        return tuple(row)

    def _panel(self, panel: TablePanel) -> list[RowBlock]:
        is_first = panel is self.contents.panels[0]
        blocks = [RowBlock(title=panel.title, rule_above=not is_first)] if panel.title else []
        cells = EstimateCells(panel.options, self.contents.adjusted)
        rest = [outcome for outcome in self.outcomes if outcome.panel is panel]
        for title, names in self.options.row_groups.items():
            members = [outcome for name in names for outcome in self._named(name) if outcome in rest]
            rest = [outcome for outcome in rest if outcome not in members]
            if members:
                blocks.append(RowBlock(title=title))
                blocks += [self._block(outcome, cells, indented=True) for outcome in members]
        blocks += [self._block(outcome, cells, indented=False) for outcome in rest]
        return blocks + self._extra_blocks(panel.options.extra_rows) if panel.title else blocks

    def _block(self, outcome: OutcomeRow, cells: EstimateCells, *, indented: bool) -> RowBlock:
        estimates = {
            strip: (strip.specification.fits[outcome], strip.estimates[outcome])
            for strip in self.strips
            if strip.specification and outcome in strip.estimates
        }
        decimals = cells.decimals_for(estimates.values())
        columns = [
            cells.of(*estimates[strip], decimals) if strip in estimates else strip.cells.get(outcome, ())
            for strip in self.strips
        ]
        return stacked(stub(self.labels.expression(outcome.name), indented), columns)

    def _footer(self) -> list[RowBlock]:
        answers: dict[Text, dict[Column, tuple[Cell, ...]]] = {}
        for panel in self.contents.panels:
            for row in indicator_rows(panel.columns, self.contents.known, panel.options, self.labels):
                answers.setdefault(row.label, {}).update(row.cells)
        blocks = []
        for label, by_column in answers.items():
            cells = {}
            for specification in self.specifications:
                own = {by_column.get(column, (answer(0, 1),))[0] for column in specification.fits.values()}
                cells[specification] = own.pop() if len(own) == 1 else answer(1, 2)
            blocks.append(line(label, self._over_specifications(cells)))
        return blocks + self._extra_blocks(self.options.extra_rows)

    def _extra_blocks(self, rows: Mapping[Text, Sequence[Text | None]]) -> list[RowBlock]:
        """A row has a value for each specification, for each column, or for all."""
        decimal = self.options.notation.decimal
        blocks = []
        for title, values in rows.items():
            if len(values) in (1, len(self.specifications)):
                (block,) = extra_blocks({title: values}, [1] * len(self.specifications), decimal)
                blocks.append(line(title, self._over_specifications(dict(zip(self.specifications, block.rows[0][1:])))))
            else:
                blocks += extra_blocks({title: values}, [1] * len(self.strips), decimal)
        return blocks

    def _locations(self) -> list[Location]:
        locations = []
        for specification in self.specifications:
            name = in_quotes(specification.title)
            if self.is_numbered:
                numbers = [index for index, strip in enumerate(self.strips) if strip.specification is specification]
                name = joined("–", map(number_text, dict.fromkeys(numbers[:1] + numbers[-1:])))
            for outcome, column in specification.fits.items():
                row_name = in_quotes(self.labels.expression(outcome.name))
                locations.append(Location(column.fit, row_name, name, outcome.panel.options.exponentiate))
        return locations


def _of(specification: Specification | None, strips: Iterable[Strip]) -> list[Strip]:
    return [strip for strip in strips if strip.specification is specification]

"""The shapes in which terms and statistics are columns: a row for each outcome, or a row for each model."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from regpress.models.formula.design import INTERCEPT, Term
from regpress.models.results.fit import Coefficient
from regpress.models.results.terms import term_key
from regpress.notices.faults import Fault, unknown
from regpress.spec.loader import is_default
from regpress.tables.layout import HeadingRow, Layout, TaggedValues
from regpress.tables.regression.contents import Contents
from regpress.tables.regression.footer import ExtraRows, answer, extra_contents, indicator_rows
from regpress.tables.regression.model_columns import group_tags, number_text
from regpress.tables.regression.notes import Location, locations_in, names_for_notes
from regpress.tables.regression.shown_fits import Column, ModelRow, Slot, TablePanel, across_outcomes, columns_in
from regpress.tables.regression.terms import has_intercept_alone, term_rows
from regpress.tables.values import BLANK, ONE_VALUE, CellValues, Record, Tag, single
from regpress.tables.wording import check_has_no_n, reads_n, with_value
from regpress.text.inline import Text, joined


@dataclass(frozen=True, eq=False)
class FitRow:
    """A row of the table: an outcome or a model."""

    panel: TablePanel
    tag: Tag


@dataclass(eq=False)
class Specification:
    """Slots that stand one under another. With `rows: outcomes`, they differ only in their outcome."""

    title: Text
    slots: dict[FitRow, Slot] = field(default_factory=dict)


@dataclass(eq=False)
class Quantity:
    """A term or a statistic, which is a column. It belongs to no specification if it says the same of them all."""

    title: Text
    specification: Specification | None
    names: tuple[str, ...] = ()
    estimates: dict[FitRow, tuple[Column, Term, Coefficient]] = field(default_factory=dict)
    contents: dict[FitRow, CellValues] = field(default_factory=dict)


def fits_as_rows(contents: Contents) -> TaggedValues:
    by_outcome = contents.options.rows == "outcomes"
    return _FitRecords(contents, *(_by_outcome(contents) if by_outcome else _by_model(contents))).tagged()


def _by_model(contents: Contents) -> tuple[list[FitRow], list[Specification]]:
    """Return a row for each slot, and the one specification that holds them all."""
    labels = contents.labels
    specification = Specification(Text())
    for panel in contents.panels:
        parts = Counter(slot.part(labels) for slot in panel.slots if not slot.heading)
        for slot in panel.slots:
            part = slot.part(labels)
            name = slot.heading or Text()
            if slot.columns and not name and (not part or parts[part] > 1):
                name = labels.column(slot.models[0].model if part else slot.models[0].fit.name)
            label = joined(": ", filter(None, (name, part)))
            label = contents.options.headed(label, slot.size) if reads_n(label) else label
            check_has_no_n(label)
            specification.slots[FitRow(panel, Tag(label, slot.names))] = slot
    return list(specification.slots), [specification]


def _likeness(column: Column) -> Hashable:
    return column.heading, column.level_within_outcome


def _by_outcome(contents: Contents) -> tuple[list[FitRow], list[Specification]]:
    """Return a row for each panel's outcomes, and the specifications.

    Panels share a specification by its heading, or by its place among those with the same heading.
    """
    rows: list[FitRow] = []
    found: dict[Hashable, Specification] = {}
    for panel in contents.panels:
        for slot in panel.slots:
            _check_outcome(slot)
        slots = {slot.models[0]: slot for slot in panel.slots}
        outcomes = {
            name: FitRow(panel, Tag(contents.labels.expression(name), (name,)))
            for name in dict.fromkeys(slot.outcome for slot in panel.slots)
        }
        rows += outcomes.values()
        seen: Counter[Hashable] = Counter()
        for columns in across_outcomes(list(slots), _likeness):
            first = columns[0]
            seen[_likeness(first)] += 1
            title = joined(", ", filter(None, (first.heading, first.part_within_outcome(contents.labels))))
            specification = found.setdefault((_likeness(first), seen[_likeness(first)]), Specification(title))
            specification.slots |= {outcomes[column.fit.outcome]: slots[column] for column in columns}
    return rows, list(found.values())


def _check_outcome(slot: Slot) -> None:
    """Raise a fault for a slot that has no one outcome and so no row."""
    if not slot.columns:
        raise Fault(
            "blank_with_outcomes",
            "under `rows: outcomes`, models find their columns by their headings; remove the `null`",
        )
    if not slot.outcome:
        raise Fault(
            "outcome_unknown",
            "the results of {model} do not name one outcome, so they have no row; use `rows: models`, or remove `rows`",
            model=slot.columns[0].model,
        )


class _FitRecords:
    def __init__(self, contents: Contents, rows: Sequence[FitRow], specifications: Sequence[Specification]) -> None:
        self.contents = contents
        self.options = contents.options
        self.labels = contents.labels
        self.rows = rows
        self.specifications = specifications
        self.are_models = self.options.rows == "models"
        self.indicators = [
            row
            for panel in contents.panels
            for row in indicator_rows(panel.columns, contents.known, panel.options, self.labels)
        ]
        self.quantities = self._quantities()
        titles = [specification.title for specification in specifications]
        is_named = all(titles) and len(set(titles)) == len(titles)
        self.is_numbered = self.options.numbered or (len(titles) > 1 and not is_named)
        self.specification_tags, self.quantity_tags = self._column_tags()

    def tagged(self) -> TaggedValues:
        cells = {
            quantity: self.contents.estimates.cells_of([column for column, _, _ in quantity.estimates.values()])
            if quantity.estimates
            else ONE_VALUE
            for quantity in self.quantities
        }
        records = [Record(tags, CellValues({}, cells[quantity])) for quantity, tags in self.quantity_tags.items()]
        for panel in self.contents.panels:
            panel_tag = {"panel": Tag(panel.title)}
            for row, tags in self._row_tags(panel):
                for quantity, column in self.quantity_tags.items():
                    content = quantity.contents.get(row, CellValues({}, cells[quantity]))
                    if row in quantity.estimates:
                        content = self.contents.estimates.of(*quantity.estimates[row], cells[quantity])
                    records.append(Record({**panel_tag, **tags, **column}, content))
            if panel.title:
                records += self._extra_records(panel.options.extra_rows, panel_tag)
        footer = {"panel": Tag()}
        records += [*self._indicator_records(footer), *self._extra_records(self.options.extra_rows, footer)]
        layout = Layout(
            panels="panel",
            rows=["section", "row"],
            columns=["specification", "quantity"],
            headings=[
                HeadingRow("group", ruled=True),
                HeadingRow("specification", ruled=True),
                HeadingRow("quantity"),
                HeadingRow("number"),
            ],
            cells=self.contents.estimates.cells,
            decimals_by="column" if self.are_models else "row",
        )
        return self.contents.tagged(records, layout, self._locations())

    def _quantities(self) -> list[Quantity]:
        rows = [row for of_panel in self.contents.model_rows.values() for row in of_panel]
        leading = self._statistics([row for row in rows if row.leads])
        # Where models are rows, what each includes is a column too.
        trailing = self._statistics(
            [*(self.indicators if self.are_models else ()), *(row for row in rows if not row.leads)]
        )
        quantities = [
            Quantity(
                title, None, contents={row: single(text) for name, text in texts.items() for row in self._named(name)}
            )
            for title, texts in self.options.extra_columns.items()
        ]
        quantities += _of(None, leading)
        for specification in self.specifications:
            quantities += [*_of(specification, leading), *self._terms(specification), *_of(specification, trailing)]
        return quantities + _of(None, trailing)

    def _named(self, name: str) -> list[FitRow]:
        found = [row for row in self.rows if term_key(name) in map(term_key, row.tag.names)]
        if not found and not is_default(name):
            names = dict.fromkeys(row.tag.names[0] for row in self.rows if row.tag.names)
            raise unknown(f"{'model' if self.are_models else 'outcome'} in this table named", name, names)
        return found

    def _terms(self, specification: Specification) -> list[Quantity]:
        found: dict[Hashable, Quantity] = {}
        for panel in self.contents.panels:
            slots = {row: slot for row, slot in specification.slots.items() if row.panel is panel}
            row_of = {column: row for row, slot in slots.items() for column in slot.columns}
            namesakes: Counter[Text] = Counter()
            for term in term_rows(list(slots.values()), panel.terms, self.labels):
                is_unasked_intercept = term.terms[0].name == INTERCEPT and not panel.options.terms
                if term.role != "coefficient":
                    continue
                namesakes[term.label] += 1
                for (column, equation), coefficient in term.coefficients.items():
                    if is_unasked_intercept and not has_intercept_alone(column):
                        continue
                    title = term.label
                    if equation:
                        title = with_value(self.labels.level(column.fit.outcome, equation), title)
                    quantity = found.setdefault(
                        (title, namesakes[term.label]), Quantity(title, specification, (coefficient.term,))
                    )
                    quantity.estimates[row_of[column]] = column, term.term_of[column], coefficient
        return list(found.values())

    def _statistics(self, rows: Sequence[ModelRow]) -> list[Quantity]:
        """Return, for each statistic, a column for each specification, or a single one if they agree in every row."""
        quantities = []
        for row in _joined_by_label(rows):
            each = []
            for specification in self.specifications:
                contents = {fit_row: self.contents.shared(row, slot) for fit_row, slot in specification.slots.items()}
                shown = {
                    fit_row: content._replace(keeps_decimals=not row.leads)
                    for fit_row, content in contents.items()
                    if content is not BLANK
                }
                each.append(Quantity(row.label, specification, (row.name,), contents=shown))
            printed = [
                {fit_row: self.contents.printed(content) for fit_row, content in quantity.contents.items()}
                for quantity in each
            ]
            if all(cells == printed[0] for cells in printed):
                quantities += [Quantity(row.label, None, (row.name,), contents=each[0].contents)] if printed[0] else []
            else:
                quantities += [quantity for quantity in each if quantity.contents]
        return quantities

    def _column_tags(self) -> tuple[dict[Specification, dict[str, Tag]], dict[Quantity, dict[str, Tag]]]:
        """Return the tags of each specification and of each quantity."""
        places = [columns_in(specification.slots.values()) for specification in self.specifications]
        groups = group_tags(places, {} if self.are_models else self.options.column_groups)
        specifications = {}
        for specification, group in zip(self.specifications, groups):
            names = tuple(name for slot in specification.slots.values() for name in slot.names)
            specifications[specification] = {
                "specification": Tag(specification.title, names),
                **({"group": group} if group else {}),
            }
        quantities = {
            quantity: {
                **(specifications[quantity.specification] if quantity.specification else {}),
                "quantity": Tag(quantity.title, quantity.names),
                "number": Tag(number_text(index) if self.is_numbered else Text()),
            }
            for index, quantity in enumerate(self.quantities)
        }
        shown = {quantity.specification for quantity in self.quantities}
        return {
            specification: tags for specification, tags in specifications.items() if specification in shown
        }, quantities

    def _row_tags(self, panel: TablePanel) -> list[tuple[FitRow, dict[str, Tag]]]:
        """Return a panel's rows in order, with their tags.

        Outcomes in `row_groups` come before the others. Models keep their order, and a group stands where its first is.
        """
        rows = [row for row in self.rows if row.panel is panel]
        sections: dict[FitRow, Tag] = {}
        for title, names in self.options.row_groups.items():
            section = Tag(title)
            sections |= {
                row: section
                for name in names
                for row in self._named(name)
                if row.panel is panel and row not in sections
            }
        if not self.are_models:
            rows = list(dict.fromkeys([*sections, *rows]))
        members: dict[Tag, list[FitRow]] = {}
        for row in rows:
            members.setdefault(sections.get(row, row.tag), []).append(row)
        return [
            (row, {"row": row.tag} | ({"section": sections[row]} if row in sections else {}))
            for group in members.values()
            for row in group
        ]

    def _indicator_records(self, footer: Mapping[str, Tag]) -> Iterator[Record]:
        """Yield what each specification includes: Yes or No if all its outcomes agree, and otherwise Some."""
        for row in () if self.are_models else _joined_by_label(self.indicators):
            tag = Tag(row.label, (row.name,))
            for specification, tags in self.specification_tags.items():
                answers = [
                    row.contents.get(column, answer(0, 1))
                    for slot in specification.slots.values()
                    for column in slot.models
                ]
                content = answers[0] if all(other == answers[0] for other in answers) else answer(1, 2)
                yield Record({**footer, "row": tag, **tags}, content)

    def _extra_records(self, rows: ExtraRows, panel: Mapping[str, Tag]) -> Iterator[Record]:
        places = list(self.specification_tags.values()), list(self.quantity_tags.values())
        for title, values in rows.items():
            tag = Tag(title)
            for place, content in extra_contents(title, values, *places, self.options):
                yield Record({**panel, "row": tag, **place}, content)

    def _locations(self) -> list[Location]:
        """Return each fit's place. A note names first the columns or, where those are terms alone, the rows."""
        rows = [row for panel in self.contents.panels for row, _ in self._row_tags(panel) if row.tag.label]
        row_names = dict(zip(rows, names_for_notes([row.tag.label for row in rows], "tables.row")))
        titles = names_for_notes([specification.title for specification in self.specifications], "tables.model")
        locations: list[Location] = []
        for specification, title in zip(self.specifications, titles):
            numbers = [
                index for index, quantity in enumerate(self.quantities) if quantity.specification is specification
            ]
            name = (
                joined("–", map(number_text, dict.fromkeys(numbers[:1] + numbers[-1:]))) if self.is_numbered else title
            )
            for row, slot in specification.slots.items():
                names = (Text(), row_names.get(row, Text())) if self.are_models else (row_names[row], name)
                locations += locations_in(row.panel, slot, *names, self.labels)
        return locations


def _joined_by_label(rows: Iterable[ModelRow]) -> list[ModelRow]:
    """Return one row for each label, with the values of all the panels that have it."""
    by_label: dict[Text, ModelRow] = {}
    for row in rows:
        first = by_label.setdefault(row.label, row)
        by_label[row.label] = first._replace(contents={**first.contents, **row.contents})
    return list(by_label.values())


def _of(specification: Specification | None, quantities: Iterable[Quantity]) -> list[Quantity]:
    return [quantity for quantity in quantities if quantity.specification is specification]

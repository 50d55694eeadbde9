"""The records of the estimates in a table whose rows are terms."""

from collections.abc import Iterator, Mapping, Sequence

from regpress.models.formula.design import Term
from regpress.models.results.factors import factor_label, factor_variables, level_label, level_term, levels_without_term
from regpress.notices.faults import Fault
from regpress.tables.patterns import CellPatterns
from regpress.tables.regression.contents import Contents
from regpress.tables.regression.factors import factor_test
from regpress.tables.regression.model_columns import PanelColumns
from regpress.tables.regression.shown_fits import Column, Slot, TablePanel
from regpress.tables.regression.terms import TermRow, term_rows
from regpress.tables.values import ONE_VALUE, CellValues, Record, Tag, defined_values, number_value, single
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

_ROLE_TITLES = {"threshold": "tables.thresholds", "variance": "tables.variances"}
_TEST_CELLS = CellPatterns.of("p = {p_value}")


class TermRecords:
    """Gives the records of one panel's estimates, with their reference levels and the tests of their factors."""

    def __init__(self, panel: TablePanel, contents: Contents, columns: PanelColumns) -> None:
        self.panel = panel
        self.options = panel.options
        self.contents = contents
        self.labels = contents.labels
        self.columns = columns
        self.has_tests = False
        self._extra_texts = [
            {term.identity: text for name, text in texts.items() for term in contents.known.picked([name])}
            for texts in panel.options.extra_columns.values()
        ]

    def records(self) -> Iterator[Record]:
        sections = self._sections()
        # A level that is one column's reference may have an estimate in another, and so a row already.
        levels_shown = {term.identity for _, rows in sections for row in rows for term in row.terms}
        for title, rows in sections:
            section = {"section": Tag(title)}
            factors: dict[tuple[str, ...], Tag] = {}
            for row in rows:
                tags = section
                if variables := self._factor_variables(row):
                    if variables not in factors:
                        factors[variables] = Tag(factor_label(variables, self.labels), (":".join(variables),))
                        yield from self._test_records(variables, {**section, "factor": factors[variables]})
                    tags = {**section, "factor": factors[variables]}
                references = self._references(row) if self.options.reference_levels else {}
                for reference in (
                    term for term in dict.fromkeys(references.values()) if term.identity not in levels_shown
                ):
                    levels_shown.add(reference.identity)
                    tag = self._term_tag([reference], self.labels.term(reference), is_under_heading=bool(variables))
                    yield from self._reference_records(reference, {**tags, "term": tag}, self.panel.slots)
                tag = self._term_tag(row.terms, row.label, is_under_heading=bool(variables))
                yield from self._estimate_records(row, {**tags, "term": tag})
                if references:
                    without_estimate = [
                        slot for slot in self.panel.slots if row.term_of.keys().isdisjoint(slot.columns)
                    ]
                    yield from self._reference_records(row.terms[0], {**tags, "term": tag}, without_estimate)

    def _sections(self) -> list[tuple[Text, list[TermRow]]]:
        """Return the author's groups of rows, then the other coefficients, then each other role."""
        rest = term_rows(self.panel.slots, self.panel.terms, self.labels)
        groups = {title: self.contents.known.picked(names) for title, names in self.options.row_groups.items()}
        _check_disjoint(list(groups.values()))
        sections = []
        for title, terms in groups.items():
            members = []
            for term in terms:
                members += [row for row in rest if row.has_any([term])]
                rest = [row for row in rest if not row.has_any([term])]
            sections.append((title, members))
        sections.append((Text(), [row for row in rest if row.role not in _ROLE_TITLES]))
        for role, key in _ROLE_TITLES.items():
            sections.append((phrase(key), [row for row in rest if row.role == role]))
        return sections

    def _factor_variables(self, row: TermRow) -> tuple[str, ...]:
        """Return the variables of the factor or the spline under whose heading the row stands, if any."""
        if row.role != "coefficient" or not (self.options.factor_headings or self.options.term_tests):
            return ()
        return next(filter(None, map(factor_variables, row.terms)), ())

    def _term_tag(self, terms: Sequence[Term], label: Text, *, is_under_heading: bool) -> Tag:
        names = [
            name
            for term in terms
            for name in (term.name, *filter(None, [":".join(piece.variable for piece in term.pieces)]))
        ]
        if is_under_heading:
            names = [term.name for term in terms]
            label = level_label(next(term for term in terms if factor_variables(term)), label, self.labels)
        return Tag(label, tuple(names))

    def _estimate_records(self, row: TermRow, tags: Mapping[str, Tag]) -> Iterator[Record]:
        for extra, texts in zip(self.columns.extras, self._extra_texts):
            yield Record({**tags, **extra}, single(texts.get(row.terms[0].identity)))
        for (column, equation), coefficient in row.coefficients.items():
            slot = self.columns.slot_of[column]
            content = self.contents.estimates.of(column, row.term_of[column], coefficient, self.columns.cells[slot])
            yield Record({**tags, **self.columns.of_equation(slot, equation)}, content)

    def _references(self, row: TermRow) -> dict[Column, Term]:
        """Return the level that each column measures this row's factor against; nothing if the row is no factor's."""
        term = row.terms[0]
        if row.role != "coefficient" or len(term.pieces) != 1 or term.pieces[0].level in (None, "TRUE"):
            return {}
        variable = term.pieces[0].variable
        return {
            column: level_term(variable, levels[0], indexed=term.indexed)
            for column in self.panel.columns
            if (levels := _reference_levels(column, variable))
        }

    def _reference_records(self, reference: Term, tags: Mapping[str, Tag], slots: Sequence[Slot]) -> Iterator[Record]:
        (piece,) = reference.pieces
        for slot in slots:
            users = [column for column in slot.columns if piece.level in _reference_levels(column, piece.variable)]
            cells = self.columns.cells[slot]
            content = (
                self.contents.estimates.of_reference(users[0], reference, cells) if users else CellValues({}, cells)
            )
            # One word stands under all of a fit's equations, unless each of those has several columns.
            places = (
                [self.columns.of_equation(slot, name) for name in slot.equations]
                if cells.has_headings
                else [self.columns.of_slot(slot)]
            )
            yield from (Record({**tags, **place}, content) for place in places)

    def _test_records(self, variables: tuple[str, ...], tags: Mapping[str, Tag]) -> Iterator[Record]:
        """Yield the heading row of a factor. It is an ordinary row, as are those of the numbers beside it."""
        for slot in self.panel.slots:
            p_value = factor_test(variables, slot, self.contents.warn) if self.options.term_tests else None
            self.has_tests |= p_value is not None
            values = defined_values({"p_value": number_value(p_value, "p_value")})
            cells = self.columns.cells[slot]
            if cells.has_headings and any(lines[0].fields[0].name == "p_value" for _, lines in cells.columns):
                cells = CellPatterns(
                    tuple(
                        (heading, lines if lines[0].fields[0].name == "p_value" else ONE_VALUE.columns[0][1])
                        for heading, lines in cells.columns
                    )
                )
                yield Record({**tags, **self.columns.of_equation(slot, slot.equations[0])}, CellValues(values, cells))
            else:
                yield Record({**tags, **self.columns.of_slot(slot)}, CellValues(values, _TEST_CELLS))


def _reference_levels(column: Column, variable: str) -> list[str]:
    """Return a factor's levels that have no term, if the column shows the terms of its other levels."""
    terms = (term for term in column.shown.terms if term.identity not in column.shared_terms)
    has_levels = any(factor_variables(term) == (variable,) for term in terms)
    return list(levels_without_term(column.shown, variable)) if has_levels else []


def _check_disjoint(groups: Sequence[Sequence[Term]]) -> None:
    seen = set()
    for term in (term for terms in groups for term in terms):
        if term in seen:
            raise Fault(
                "term_in_two_groups",
                "{term} is in two `row_groups`; name its terms exactly, in one group each",
                term=term.name,
            )
        seen.add(term)

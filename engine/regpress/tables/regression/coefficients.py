"""The rows of estimates in a table whose columns are models."""

from collections.abc import Sequence

from regpress.models.formula.design import Term, TermPiece
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.tables.regression.columns import Column, TablePanel
from regpress.tables.regression.estimates import AdjustedPValues, EstimateCells
from regpress.tables.regression.terms import KnownTerms, TermRow, term_rows
from regpress.tables.table import Cell, RowBlock, heading, spanning, stacked, stub
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

_ROLE_TITLES = {"threshold": "tables.thresholds", "variance": "tables.variances"}


class CoefficientBlocks:
    """One panel's estimates. `known` has the terms of every panel, among which the table's keys pick."""

    def __init__(self, panel: TablePanel, known: KnownTerms, labels: Labels, adjusted: AdjustedPValues) -> None:
        self.panel = panel
        self.known = known
        self.labels = labels
        self.cells = EstimateCells(panel.options, adjusted)
        self.extra_columns = [
            {term.identity: text for name, text in texts.items() for term in known.picked([name])}
            for texts in panel.options.extra_columns.values()
        ]

    def blocks(self) -> list[RowBlock]:
        blocks = []
        references: set[Term] = set()
        for title, rows in self._sections():
            if title and rows:
                blocks.append(RowBlock(title=title))
            for row in rows:
                reference = self._reference(row) if self.panel.options.reference_levels else None
                if reference and reference not in references:
                    references.add(reference)
                    blocks.append(self._reference_block(reference, row, indented=bool(title)))
                blocks.append(self._block(row, indented=bool(title)))
        return blocks

    def _sections(self) -> list[tuple[Text, list[TermRow]]]:
        """The author's groups of rows, then the other coefficients, then each other role."""
        rest = term_rows(self.panel.columns, self.panel.terms, self.labels)
        groups = {title: self.known.picked(names) for title, names in self.panel.options.row_groups.items()}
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

    def _block(self, row: TermRow, *, indented: bool) -> RowBlock:
        decimals = self.cells.decimals_for((column, own) for (column, _), own in row.coefficients.items())
        extras = [(heading(texts.get(row.terms[0].identity, Text())),) for texts in self.extra_columns]
        estimates = [
            self.cells.of(column, row.coefficients.get((column, equation)), decimals)
            for column in self.panel.columns
            for equation in column.equations
        ]
        return stacked(stub(row.label, indented), [*extras, *estimates])

    def _reference(self, row: TermRow) -> Term | None:
        """The level that this row's factor is measured against."""
        term = row.terms[0]
        if row.role != "coefficient" or len(term.pieces) != 1 or term.pieces[0].level in (None, "TRUE"):
            return None
        variable = term.pieces[0].variable
        for column in self.panel.columns:
            if column in row.columns() and (levels := _levels_without_term(column, variable)):
                return _level_term(variable, levels[0], indexed=term.indexed)
        return None

    def _reference_block(self, reference: Term, row: TermRow, *, indented: bool) -> RowBlock:
        (piece,) = reference.pieces
        cells = [Cell()] * len(self.extra_columns)
        for column in self.panel.columns:
            is_reference = column in row.columns() and piece.level in _levels_without_term(column, piece.variable)
            cells.append(spanning(heading(phrase("tables.reference")) if is_reference else Cell(), column.width))
        return RowBlock(((stub(self.labels.term(reference), indented), *cells),))


def _level_term(variable: str, level: str, *, indexed: bool) -> Term:
    separator = "::" if indexed else ""
    return Term(variable + separator + level, (TermPiece(variable, level),), indexed)


def _levels_without_term(column: Column, variable: str) -> list[str]:
    with_term = {term.pieces for term in column.shown.terms}
    levels = column.shown.design.levels.get(variable, ())
    return [level for level in levels if (TermPiece(variable, level),) not in with_term]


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

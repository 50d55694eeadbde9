"""Which terms a regression table shows, and their cells."""

import math
from collections.abc import Sequence
from dataclasses import replace

from regpress.models.formula.design import INTERCEPT, Piece, Term
from regpress.models.results.fit import Coefficient, Fit
from regpress.models.results.terms import Labels, picked
from regpress.notices.faults import Fault
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.stars import Stars
from regpress.tables.table import Block, Cell, heading, stub
from regpress.text.inline import Text

_BRACKETS = ("()", "[]", "{}", "()")


def shown_terms(terms: Sequence[Term], options: RegressionOptions) -> list[Term]:
    indicated = [name for names in options.indicate.values() for name in names]
    picked([*options.terms, *options.omit, *indicated], terms)
    hidden = set(picked([*options.omit, *indicated], terms))
    usual = sorted(terms, key=lambda term: options.style != "texreg" and term.name == INTERCEPT)
    return [term for term in picked(options.terms, terms) or usual if term not in hidden]


def _exponential(value: float | None) -> float | None:
    return None if value is None else math.exp(value) if value < 709 else math.inf


def as_ratio(row: Coefficient) -> Coefficient:
    ratio, low, high = map(_exponential, (row.estimate, row.conf_low, row.conf_high))
    error = None if ratio is None or row.std_error is None else ratio * row.std_error
    return row._replace(estimate=ratio, std_error=error, conf_low=low, conf_high=high)


def brackets_of(kinds: Sequence[str]) -> dict[str, str]:
    """An interval is always in square brackets; the others take parentheses, brackets and braces in turn."""
    free = [pair for pair in _BRACKETS if pair != "[]" or "ci" not in kinds]
    return {kind: "[]" if kind == "ci" else free.pop(0) for kind in dict.fromkeys(kinds)}


class CoefficientRows:
    def __init__(self, fits: Sequence[Fit], options: RegressionOptions, labels: Labels) -> None:
        self.fits, self.options, self.labels, self.notation = fits, options, labels, options.notation
        self.stars, self.brackets = Stars(options.stars, options.symbols), brackets_of(options.uncertainty)
        self.by_term = [
            {t.identity: as_ratio(row) if options.exponentiate else row for t, row in zip(fit.terms, fit.coefficients)}
            for fit in fits
        ]

    def _uncertainty(self, row: Coefficient, kind: str, decimals: int) -> str:
        write, pair = self.notation.write, self.brackets[kind]
        if row.std_error is None:
            text = "NA"
        elif kind == "ci":
            low = -math.inf if row.conf_low is None else row.conf_low
            high = math.inf if row.conf_high is None else row.conf_high
            text = f"{write(low, decimals)}{';' if self.notation.decimal == ',' else ','} {write(high, decimals)}"
        elif kind == "se":
            text = write(row.std_error, decimals)
        elif row.p_value is None or row.statistic is None:
            text = "NA"
        else:
            places = 2 if self.notation.significant else self.notation.digits
            text = self.notation.p_value(row.p_value) if kind == "p" else self.notation.fixed(row.statistic, places)
        return pair[0] + text + pair[1]

    def _cells(self, row: Coefficient | None, decimals: int) -> list[Cell]:
        """One column's cells for one term, from the top down."""
        height = 1 if self.options.single_row else 1 + len(self.brackets)
        if row is None or row.estimate is None:
            return [heading("(dropped)") if row else Cell()] + [Cell()] * (height - 1)
        bold = row.p_value is not None and row.p_value < (self.options.bold or 0)
        top = Cell(number=self.notation.write(row.estimate, decimals), stars=self.stars.of(row.p_value), bold=bold)
        texts = {kind: self._uncertainty(row, kind, decimals) for kind in self.brackets}
        if self.options.single_row:
            return [replace(top, align="decimal", beside=" ".join(texts.values()))]
        below = [Cell(number=text, align="center" if kind == "ci" else "decimal") for kind, text in texts.items()]
        return [replace(top, align="decimal"), *below]

    def block(self, term: Term, indented: bool, extra: Sequence[Text]) -> Block:
        found = [rows.get(term.identity) for rows in self.by_term]
        decimals = self.notation.enough_for(row.std_error for row in found if row)
        first, *others = zip(*(self._cells(row, decimals) for row in found))
        top = (stub(self.labels.term(term), indented), *map(heading, extra), *first)
        return Block((top, *((Cell(),) * (1 + len(extra)) + cells for cells in others)))

    def reference(self, term: Term, indented: bool, extra: int) -> tuple[Term, Block] | None:
        """The row for the level that this term's factor is measured against."""
        if len(term.pieces) != 1 or term.pieces[0].level in (None, "TRUE"):
            return None
        variable = term.pieces[0].variable
        left_out = [
            [level for level in fit.design.levels.get(variable, ()) if frozenset([Piece(variable, level)]) not in rows]
            if term.identity in rows
            else []
            for fit, rows in zip(self.fits, self.by_term)
        ]
        if not (level := next((levels[0] for levels in left_out if levels), None)):
            return None
        reference = Term(f"{variable}{'::' * term.indexed}{level}", (Piece(variable, level),), term.indexed)
        cells = [heading("ref.") if level in levels else Cell() for levels in left_out]
        return reference, Block(((stub(self.labels.term(reference), indented), *[Cell()] * extra, *cells),))

    def blocks(self, terms: Sequence[Term], known: Sequence[Term]) -> list[Block]:
        """`known` has the terms of every panel, among which the table's keys pick."""
        groups = {title: picked(names, known) for title, names in self.options.row_groups.items()}
        extras = [
            {term: text for name, text in texts.items() for term in picked([name], known)}
            for texts in self.options.extra_columns.values()
        ]
        present = [term for term in terms if any(term.identity in rows for rows in self.by_term)]
        grouped = [term for members in groups.values() for term in members]
        if twice := [term.name for term in dict.fromkeys(grouped) if grouped.count(term) > 1]:
            raise Fault(
                "term_in_two_groups",
                "{twice} is in two `row_groups`; name its terms exactly, in one group each",
                twice=twice[0],
            )
        sections = [(title, [term for term in members if term in present]) for title, members in groups.items()]
        blocks, referenced = [], set()
        for title, members in [*sections, (Text(), [term for term in present if term not in grouped])]:
            blocks += [Block(title=title)] if title and members else []
            for term in members:
                found = self.reference(term, bool(title), len(extras)) if self.options.reference_levels else None
                if found and found[0] not in referenced:
                    referenced.add(found[0])
                    blocks.append(found[1])
                blocks.append(self.block(term, bool(title), [texts.get(term, Text()) for texts in extras]))
        return blocks

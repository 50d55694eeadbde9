"""The keys that all kinds of table share."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from regpress.analyses.inputs import Inputs
from regpress.models.results.terms import Labels
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.spec.parts import Key, Many, Part, Prose, Sentence, Word, key
from regpress.tables.numbers import Notation, other_mark
from regpress.tables.table import Table
from regpress.text.inline import Text
from regpress.text.number_formats import decimal_mark, thousands_mark

TableFormat = Literal["txt", "tex", "html", "md", "csv", "docx", "xlsx", "typ", "pdf", "png"]
Probability = Annotated[float, Field(gt=0, lt=1)]
DEFAULT_STARS = (0.05, 0.01, 0.001)


class TableSpec(Part):
    """An entry of `tables`. A kind adds its keys and `content`; `finished` then applies the keys that all share."""

    kind: Word = key(Word("regression"), "The kind of table.")
    caption: Prose = key(Text(), "The caption.")
    notes: Many[Sentence] = key((), "Notes under the table.")
    labels: dict[Key, Prose] = key({}, "Labels for this table alone, over the spec's.")
    digits: int = key(2, "Decimals; more are shown where a standard error would print as zero.", ge=0, le=15)
    significant: int | None = key(None, "Significant digits, in place of a fixed number of decimals.", ge=1, le=15)
    leading_zero: bool = key(True, "False prints .05 for 0.05.")
    thousands: Literal["", ",", ".", " ", "'"] = key("", "The thousands separator.")
    decimal: Literal[".", ","] | None = key(None, "The decimal mark; by default that of the document's language.")
    formats: Many[TableFormat] = key(("txt", "tex", "html"), "The files to write to tables/.")
    floats: bool = key(True, "False writes a bare tabular, for a LaTeX float of your own.", alias="float")
    placement: Literal["htbp", "!htbp", "h", "ht", "t", "b", "p", "H"] = key("htbp", "Where the LaTeX float may go.")
    caption_position: Literal["above", "below"] = key("above", "Where the caption goes.")
    landscape: bool | None = key(None, "Turn the page, or never turn it; by default only a wide table does.")
    font_size: Literal["normal", "small", "footnote", "script"] | None = key(None, "By default, the largest that fits.")

    def check(self) -> None:
        if self.thousands == self.decimal:
            raise Fault(
                "same_marks", "`thousands` and `decimal` are both '{decimal}'; change one", decimal=self.decimal
            )

    @property
    def notation(self) -> Notation:
        decimal = self.decimal or decimal_mark()
        # A narrow no-break space keeps a number on one line.
        thousands = self.thousands.replace(" ", "\u202f")
        # Where the comma is the decimal mark, the usual `thousands: ","` can only ask for groups of digits.
        if thousands == decimal == ",":
            thousands = thousands_mark()
        elif thousands == decimal:
            decimal = other_mark(decimal)
        return Notation(self.digits, self.significant, self.leading_zero, thousands, decimal)

    def labelling(self, inputs: Inputs, *from_files: dict[str, str]) -> Labels:
        return Labels({**inputs.labels, **self.labels}, *from_files)

    def content(self, inputs: Inputs) -> Table:
        raise NotImplementedError

    def finished(self, table: Table) -> Table:
        check_cells(sum(1 for _ in table.rows()), table.width)
        return replace(
            table,
            caption=self.caption,
            notes=(*table.notes, *self.notes),
            decimal=self.notation.decimal,
            floats=self.floats,
            placement=str(self.placement),
            caption_below=self.caption_position == "below",
            landscape=self.landscape,
            font_size=self.font_size,
        )


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > limits.TABLE_CELLS:
        raise Fault(
            "table_too_large",
            "the table has {cells:,} cells and the limit is {limit:,}; "
            "show fewer with a `head` or `summarize` step, or `save` the dataset",
            cells=rows * columns,
            limit=limits.TABLE_CELLS,
        )

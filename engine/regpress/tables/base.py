"""The keys that all kinds of table share."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from regpress.analyses.inputs import Inputs
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.phrases import nearest
from regpress.spec.parts import Key, Many, Part, Prose, Sentence, Word, key
from regpress.tables.cell_writer import CellWriter
from regpress.tables.engine import MIN_WITH_THOUSANDS, Formatting, check_cells, lay_out
from regpress.tables.footnotes import MAX_FOOTNOTES, TableFootnote
from regpress.tables.layout import TaggedValues
from regpress.tables.numbers import NumberStyle, other_mark
from regpress.tables.patterns import MAX_DECIMALS, STARS, CellPatterns
from regpress.tables.stars import Stars
from regpress.tables.table import Table
from regpress.tables.wording import reads_n, with_n
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, on_two_lines
from regpress.text.number_formats import decimal_mark, thousands_mark

TableFormat = Literal["txt", "tex", "html", "md", "csv", "docx", "xlsx", "typ", "pdf", "png"]
Style = Literal["texreg", "aer", "apsr", "stata", "apa", "medical"]
Decimals = Annotated[int, Field(ge=0, le=MAX_DECIMALS)]
Probability = Annotated[float, Field(gt=0, lt=1)]
DEFAULT_STARS = (0.05, 0.01, 0.001)


class TableSpec(Part):
    """An entry of `tables`. A kind adds its keys and `values`, and the keys here then make those a `Table`."""

    # The keys that each style sets, unless the table does. A kind lists only the styles that it has.
    styles: ClassVar[Mapping[str, Mapping[str, Any]]] = {"apa": {}, "medical": {}}
    # Whether numbers of five digits have their thousands marked, unless `thousands` says otherwise.
    marks_thousands: ClassVar[bool] = True

    kind: Word = key(Word("regression"), "The kind of table.")
    caption: Prose = key(Text(), "The caption.")
    notes: Many[Sentence] = key((), "Notes under the table.")
    labels: dict[Key, Prose] = key({}, "Labels for this table alone, over the spec's.")
    style: Style = key("texreg", "A preset; keys that you give still win. Only apa and medical are for every kind.")
    cells: CellPatterns | None = key(
        None, "A pattern such as '{estimate} ({std_error:3})'; a list for lines; or `heading: pattern` for columns."
    )
    footnotes: Many[TableFootnote] = key(
        (), "Lettered notes, each marked at a `row`, a `column` or both.", max_length=MAX_FOOTNOTES
    )
    column_n: bool = key(False, "Show each column's N under its heading. A heading can also read it, as {n}.")
    row_digits: dict[Key, Decimals] = key({}, "Decimals by row, or by group of rows, over `digits` and `cells`.")
    digits: int = key(2, "Decimals; more are shown where a standard error would print as zero.", ge=0, le=15)
    significant: int | None = key(None, "Significant digits, in place of a fixed number of decimals.", ge=1, le=15)
    leading_zero: bool = key(True, "False prints .05 for 0.05.")
    thousands: Literal["", ",", ".", " ", "'"] = key(
        "", "The thousands separator. A table of data has one from five digits, unless this is ''."
    )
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
        self.check_effect("style", self.style in self.styles, f"{self.style} is for regression tables")

    def styled(self) -> Self:
        """Return a copy with the style's value for each key that was not given."""
        preset = self.styles.get(self.style, {})
        return self.model_copy(update={name: value for name, value in preset.items() if not self.given(name)})

    @property
    def notation(self) -> NumberStyle:
        decimal = self.decimal or decimal_mark()
        # A narrow no-break space keeps a number on one line.
        thousands = self.thousands.replace(" ", "\u202f")
        # Where the comma is the decimal mark, the usual `thousands: ","` can only ask for groups of digits.
        if thousands == decimal == ",":
            thousands = thousands_mark()
        elif thousands == decimal:
            decimal = other_mark(decimal)
        return NumberStyle(self.digits, self.significant, self.leading_zero, thousands, decimal, self.style == "apa")

    def labelling(self, inputs: Inputs, *from_files: dict[str, str]) -> Labels:
        return Labels({**inputs.labels, **self.labels}, *from_files)

    def values(self, inputs: Inputs) -> TaggedValues:
        """Return the table's tagged values, with their layout."""
        raise NotImplementedError

    def content(self, inputs: Inputs) -> Table:
        styled = self.styled()
        return styled.laid_out(styled.values(inputs))

    def writer(self) -> CellWriter:
        """Return what writes the table's cells. A kind with `stars` adds those."""
        return CellWriter(self.notation, Stars(()))

    def cells_or(self, usual: CellPatterns, names: Collection[str]) -> CellPatterns:
        """Return the table's `cells`, or else the usual ones. `names` are the values that a pattern may read.

        A pattern from `defaults` that reads other values is meant for other tables, unless it only misspells these.
        """
        if self.cells is None:
            return usual
        absent = [name for name in self.cells.names if name not in names]
        is_misspelt = 0 < len(absent) < len(self.cells.names) and all(nearest(name, list(names)) for name in absent)
        if absent and not is_misspelt and not self.sets_itself("cells"):
            return usual
        self.cells.check_names(names)
        return self.cells

    def headed(self, heading: Text, size: float | None) -> Text:
        """Return a column's heading with its N in place of `{n}`, or else beneath it if `column_n` asks for that."""
        if size is None or not (self.column_n or reads_n(heading)):
            return heading
        notation = self.notation
        if self.marks_thousands and not self.given("thousands") and size >= MIN_WITH_THOUSANDS:
            notation = replace(notation, thousands=notation.thousands_or_usual)
        count = notation.fixed(size, 0)
        if reads_n(heading):
            return with_n(heading, count)
        line = phrase("tables.column_n", n=count)
        return on_two_lines(heading, line) if heading else line

    def laid_out(self, values: TaggedValues) -> Table:
        """Return the finished table of these values."""
        formatting = Formatting(
            self.writer(),
            self.row_digits,
            self.footnotes,
            marks_thousands=self.marks_thousands and not self.given("thousands"),
            from_defaults=self._from_defaults,
        )
        table = lay_out(replace(values, notes=(*values.notes, *self.notes)), formatting)
        check_cells(sum(1 for _ in table.rows()), table.width)
        return replace(
            table,
            caption=self.caption,
            floats=self.floats,
            placement=str(self.placement),
            caption_below=self.caption_position == "below",
            landscape=self.landscape,
            font_size=self.font_size,
        )


class WithStars(TableSpec):
    """The keys of a table whose cells may show `{stars}`."""

    stars: Many[Probability] = key(
        DEFAULT_STARS, "The p-values below which stars are given; [] for none.", max_length=6
    )
    symbols: Many[Word] = key((), "A symbol for each level of `stars`, in the same order.")

    def writer(self) -> CellWriter:
        return CellWriter(self.notation, Stars(self.stars, self.symbols))

    def check_stars_shown(self) -> None:
        """Refuse `stars` and `symbols` where the table's `cells` have no place for them."""
        are_shown = not self.stars or (self.cells is not None and STARS in self.cells.names)
        for name in ("stars", "symbols"):
            self.check_effect(name, are_shown, "needs {stars} in `cells`")

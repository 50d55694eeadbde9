"""A table as fixed-width text, Markdown and CSV."""

import codecs
import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from regpress.data.writing import as_spreadsheet_text, csv_bytes
from regpress.formats.cells import CURRENCY, marked_text, raised
from regpress.formats.templates import Templates
from regpress.tables.table import Cell, Row, RowBlock, Table, placed
from regpress.text.inline import Text, with_superscript
from regpress.text.machine_numbers import with_english_marks
from regpress.text.markup import inline, label_lines, plain, split_lines, words
from regpress.text.nodes import Code, Leaf, Math, Node, Nodes, Superscript, walk
from regpress.text.number_formats import decimal_mark

_GAP = "  "
_NARROWEST_PROSE = 60
_MARKDOWN_MARKS = {"emphasis": "*", "strong": "**", "struck": "~~"}
_MARKDOWN_IN_TEXT = re.compile(r"[\\`*\[\]<>|$&~@#]|(?<![^\W_])_|_(?![^\W_])")
# The brackets of an interval and the sign of "<0.001" mean nothing to Markdown, and stay easy to read.
_MARKDOWN_IN_NUMBERS = re.compile(r"[\\`*_|$&~@#^]|<(?=[A-Za-z/!?])|\](?=[(\[{])")
_SIGNED_NUMBER = re.compile(rf"[-+]{CURRENCY}?\s?(?:[\d.,']*\d(?:e[-+]\d+)?|Inf|∞)(?:\s?%)?")
# After a number: arithmetic, a function, or a link to another sheet or program.
_REST_OF_A_FORMULA = re.compile(r"^\s*(?:[-+/^&<=>]|\*(?!\*)).*\w|\w\(|[|!]")


def _character_width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _width(text: str) -> int:
    """Return how many places the text takes in a terminal."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _padded(text: str, width: int, align: str) -> str:
    spare = width - _width(text)
    before = {"left": 0, "right": spare}.get(align, spare // 2)
    return " " * before + text + " " * (spare - before)


def legend_text(table: Table) -> str:
    return "; ".join(f"{symbol} p < {level}" for symbol, level in table.legend)


def _ending(cell: Cell) -> str:
    """Return the stars and marks that end a number in plain text. Unless a pattern placed them, stars stand apart."""
    stars = raised(cell).last_stars if cell.stars_after else cell.stars and f" {cell.stars}"
    return stars + (cell.marks and f"[{cell.marks}]")


def _after_number(cell: Cell) -> str:
    inner_stars = raised(cell).inner_stars if cell.stars_after else ""
    return inner_stars + (cell.beside and f" {cell.beside}") + _ending(cell)


def _plain_lines(text: Text, indented: int) -> list[str]:
    return ["  " * indented + words(line) for line in label_lines(text, typeset=False)]


class _CharacterGrid:
    """The widths of a table's columns in characters, and its rows as lines."""

    def __init__(self, table: Table) -> None:
        self.table = table
        cells = [pair for row in table.rows() for pair in placed(row)]
        # The room that numbers need on either side of the decimal mark.
        self.wholes = [0] * table.width
        self.tails = [0] * table.width
        for start, cell in cells:
            if cell.align == "decimal":
                whole, tail = self._halves(cell)
                self.wholes[start] = max(self.wholes[start], _width(whole))
                self.tails[start] = max(self.tails[start], _width(tail))
        self.widths = [0] * table.width
        # A cell over several columns widens them in turn, once their own cells have been measured.
        for start, cell in sorted(cells, key=lambda pair: pair[1].span):
            for step in range(max(map(_width, self._texts(start, cell))) - self.room(start, cell.span)):
                self.widths[start + step % cell.span] += 1

    def room(self, start: int, span: int) -> int:
        return sum(self.widths[start : start + span]) + len(_GAP) * (span - 1)

    def _halves(self, cell: Cell) -> tuple[str, str]:
        whole, fraction = self.table.halves(cell)
        return whole, fraction + _after_number(cell)

    def _texts(self, start: int, cell: Cell) -> list[str]:
        """Return the cell's lines."""
        if cell.align == "decimal":
            whole, tail = self._halves(cell)
            return [_padded(whole, self.wholes[start], "right") + _padded(tail, self.tails[start], "left")]
        if not cell.number:
            return _plain_lines(marked_text(cell), cell.indented)
        # A number is centred without its stars and marks.
        room = _width(_ending(cell)) if cell.align == "center" else 0
        return ["  " * cell.indented + " " * room + cell.number + _after_number(cell)]

    def _row_lines(self, row: Row, texts: Sequence[list[str]], *, at_bottom: bool) -> list[str]:
        """Return the lines of a row whose cells have these lines, and one more for the rules under its headings."""
        height = max(map(len, texts))
        columns = []
        for (start, cell), cell_lines in zip(placed(row), texts):
            blanks = [""] * (height - len(cell_lines))
            room = self.room(start, cell.span)
            column = [
                _padded(text, room, cell.align) for text in (blanks + cell_lines if at_bottom else cell_lines + blanks)
            ]
            columns.append([*column, ("-" if cell.ruled else " ") * room])
        lines = [_GAP.join(line).rstrip() for line in zip(*columns)]
        return lines if any(cell.ruled for cell in row) else lines[:-1]

    def lines(self, rows: Sequence[Row], *, is_head: bool = False) -> list[str]:
        """Return the lines of the head or of a block. A label's further lines hang beside the rows below it."""
        lines = []
        hanging: list[str] = []
        for row, below in zip_longest(rows, rows[1:]):
            texts = [self._texts(start, cell) for start, cell in placed(row)]
            if hanging:
                row = (replace(row[0], align="left"), *row[1:])
                texts[0], hanging = hanging, []
            at_bottom = is_head or any(cell.ruled for cell in row)
            if below and not below[0] and not at_bottom:
                height = max(map(len, texts[1:]), default=1)
                texts[0], hanging = texts[0][:height], texts[0][height:]
            lines += self._row_lines(row, texts, at_bottom=at_bottom)
        return lines


def _wrapped(texts: Iterable[Text], width: int) -> list[str]:
    prose = " ".join("\n".join(map(words, split_lines(inline(text, typeset=False)))) for text in texts)
    wrapper = textwrap.TextWrapper(max(width, _NARROWEST_PROSE), break_long_words=False, break_on_hyphens=False)
    return [line for paragraph in re.split("\n *", prose) for line in wrapper.wrap(paragraph)]


def as_text(table: Table, templates: Templates) -> str:
    grid = _CharacterGrid(table)
    width = grid.room(0, table.width)
    blocks = [
        (block.rule_above, _plain_lines(block.title, block.indented) if block.title else grid.lines(block.rows))
        for block in table.body
    ]
    return templates.render(
        "table.txt",
        width=width,
        caption=_wrapped([table.caption], width),
        head=grid.lines(table.head, is_head=True),
        blocks=blocks,
        legend=legend_text(table),
        notes=_wrapped(table.notes, width),
    )


def _row_of_one_cell(text: str, table: Table) -> list[str]:
    return [text, *[""] * (table.width - 1)]


def _text_rows(
    table: Table, cell_text: Callable[[Cell], str], title_text: Callable[[RowBlock], str]
) -> list[list[str]]:
    """Return the table as rows of text, for a format without spans. A cell over several columns goes in the first."""

    def texts(row: Row) -> list[str]:
        return [text for cell in row for text in (cell_text(cell), *[""] * (cell.span - 1))]

    rows = [texts(row) for row in table.head]
    for block in table.body:
        if block.title:
            rows.append(_row_of_one_cell(title_text(block), table))
        rows += map(texts, block.rows)
    return rows


def _escaped(text: str) -> str:
    return _MARKDOWN_IN_TEXT.sub(r"\\\g<0>", text)


def _node_as_markdown(node: Node, caret: str) -> str:
    if isinstance(node, Math):
        return "$" + node.text.replace("|", r"\vert ") + "$"
    if isinstance(node, Code):
        return "`" + node.text.replace("|", r"\|") + "`"
    if isinstance(node, Leaf):
        text = _escaped(node.text).replace("^", caret)
        return "^" + text.replace(" ", "\\ ") + "^" if isinstance(node, Superscript) else text
    mark = _MARKDOWN_MARKS.get(node.kind, "")
    return mark + "".join(_node_as_markdown(child, caret) for child in node.children) + mark


def _line_as_markdown(line: Nodes) -> str:
    # Pandoc raises what lies between two carets with no space. Any other caret can stay as it is.
    may_raise = any(isinstance(node, Superscript) for node in walk(line)) or re.search(r"\^[^\s^]+\^", words(line))
    return "".join(_node_as_markdown(node, r"\^" if may_raise else "^") for node in line)


def _markdown(text: Text) -> str:
    return "<br>".join(map(_line_as_markdown, split_lines(inline(text, typeset=False))))


def _label_as_markdown(text: Text, indented: int, emphasis: str = "") -> str:
    lines = map(_line_as_markdown, label_lines(text, typeset=False))
    return "<br>".join("&emsp;" * indented + f"{emphasis}{line}{emphasis}".strip() for line in lines)


def _with_stars(cell: Cell, number: str, stars: str, beside: str) -> str:
    """Return a cell's parts on one line, for a format that cannot raise the stars."""
    if cell.stars_after == "beside":
        return f"{number} {beside}".strip() + stars
    return f"{number}{stars} {beside}".strip()


def _cell_as_markdown(cell: Cell) -> str:
    if not cell.number:
        return _label_as_markdown(marked_text(cell), cell.indented)
    number, beside = (_MARKDOWN_IN_NUMBERS.sub(r"\\\g<0>", text) for text in (cell.number, cell.beside))
    # Asterisks that end a word open nothing, so the usual stars can stay as they are.
    stars = _escaped(cell.stars) if cell.bold or cell.marks or cell.stars.strip("*") else cell.stars
    if cell.bold:
        number = f"**{number.strip()}**"
    marks = _markdown(with_superscript(Text(), cell.marks)) if cell.marks else ""
    return "&emsp;" * cell.indented + _with_stars(cell, number, stars, beside) + marks


def as_markdown(table: Table, templates: Templates) -> str:
    first, *others = _text_rows(
        table, _cell_as_markdown, lambda block: _label_as_markdown(block.title, block.indented, "*")
    )
    left = {start for row in table.rows() for start, cell in placed(row) if cell.align == "left"}
    widths = [max(3, *map(_width, column)) for column in zip(first, *others)]
    rule = [":" + "-" * (width - 2) + ("-" if index in left else ":") for index, width in enumerate(widths)]
    rows = [[_padded(text, width, "left") for text, width in zip(row, widths)] for row in (first, rule, *others)]
    notes = " ".join([*map(_markdown, table.notes), _escaped(legend_text(table))]).strip()
    return templates.render("table.md", caption=_markdown(table.caption), rows=rows, notes=notes)


def _csv_text(text: Text) -> str:
    return as_spreadsheet_text(plain(text))


def _without_thousands(text: str, table: Table) -> str:
    """Return the text without the marks that its long numbers got unasked. Money always has them."""
    mark = table.automatic_thousands
    if not mark or mark not in text or re.search(CURRENCY, text):
        return text
    grouped = rf"(?<!\d)(?<!\d{re.escape(table.decimal)})\d{{1,3}}(?:{re.escape(mark)}\d{{3}})+(?!\d)"
    return re.sub(grouped, lambda number: number[0].replace(mark, ""), text)


def _is_number_with_words(text: str) -> bool:
    """Return whether the text is a signed number followed by nothing that a spreadsheet could calculate."""
    number = _SIGNED_NUMBER.match(text)
    return number is not None and not _REST_OF_A_FORMULA.search(text[number.end() :])


def as_csv(table: Table) -> bytes:
    """Return the table as CSV.

    Programs read it, so its numbers have no footnote marks, and do not take the marks of the reader's language.
    """

    def for_programs(numbers: str) -> str:
        return with_english_marks(numbers) if table.decimal == decimal_mark() else numbers

    def cell_text(cell: Cell) -> str:
        if not cell.number:
            return _csv_text(marked_text(cell))
        number, beside = (for_programs(_without_thousands(text, table)) for text in (cell.number, cell.beside))
        text = _with_stars(cell, number, cell.stars, beside)
        # Stars that no pattern placed are written as texreg writes them.
        checked = text if cell.stars_after else _with_stars(cell, number, "", beside)
        return text if _is_number_with_words(checked) else as_spreadsheet_text(text)

    rows = _text_rows(table, cell_text, lambda block: _csv_text(block.title))
    for text in filter(None, (for_programs(legend_text(table)), " ".join(map(plain, table.notes)))):
        rows.append(_row_of_one_cell(as_spreadsheet_text(text), table))
    data = csv_bytes(rows)
    # Excel reads a CSV file as UTF-8 only after this mark.
    return data if data.isascii() else codecs.BOM_UTF8 + data

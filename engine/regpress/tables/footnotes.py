"""`footnotes`: lettered notes whose marks stand on a table's labels, headings or cells."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from string import ascii_lowercase

from regpress.notices.faults import Fault, unknown
from regpress.spec.parts import Many, Part, Prose, Word, key
from regpress.tables.columns import TagPath
from regpress.tables.table import Cell
from regpress.tables.values import Tag
from regpress.text.inline import Text, with_superscript
from regpress.text.markup import plain

MAX_FOOTNOTES = len(ascii_lowercase)


class TableFootnote(Part):
    """A lettered note. Its mark stands on a row's label, on a column's heading or, with both, in their cells."""

    text: Prose = key(..., "The note.")
    row: Many[Word] = key((), "A row, by its name or its label. A list also names the panel or group that it is in.")
    column: Many[Word] = key((), "A column, by its name or its heading. A list also names the headings over it.")

    def check(self) -> None:
        if not self.row and not self.column:
            raise Fault("footnote_place", "a footnote needs a `row`, a `column` or both; add one, or put it in `notes`")


@lru_cache(maxsize=4096)
def _plain(label: Text) -> str:
    return plain(label)


def names_of(tag: Tag) -> tuple[str, ...]:
    """Return all that a spec may call a row or a column: its names, and its label as written and as printed."""
    return (*tag.names, str(tag.label), _plain(tag.label)) if tag.label else tag.names


def _is_under(path: TagPath, names: Sequence[str]) -> bool:
    return all(any(name in names_of(tag) for tag in path) for name in names)


def _is_at(path: TagPath, names: Sequence[str]) -> bool:
    """Return whether the names all match this path's tags, and one of them needs its last tag."""
    return _is_under(path, names) and not _is_under(path[:-1], names)


class FootnoteMarks:
    """Puts the marks in a table as it is laid out. They are lettered in the order in which they first appear."""

    def __init__(self, footnotes: Sequence[TableFootnote]) -> None:
        self._footnotes = footnotes
        # The letter of each text that has been marked, and the positions of the footnotes that have been.
        self._letters: dict[Text, str] = {}
        self._placed: set[int] = set()
        # What the table's rows and columns may be called, for messages.
        self._names: dict[str, dict[str, None]] = {"row": {}, "column": {}}

    def _marks(self, applies: Sequence[bool], *of_cell: Text) -> str:
        texts = list(filter(None, of_cell))
        for index, footnote in enumerate(self._footnotes):
            if applies[index]:
                self._placed.add(index)
                texts.append(footnote.text)
        letters = {
            self._letters.setdefault(text, ascii_lowercase[len(self._letters) % MAX_FOOTNOTES]) for text in texts
        }
        return ",".join(sorted(letters))

    def _label(self, path: TagPath, side: str, other_side: str) -> Text:
        label = path[-1].label
        if not self._footnotes or not label:
            return label
        self._names[side] |= dict.fromkeys(names_of(path[-1]))
        marks = self._marks(
            [not getattr(note, other_side) and _is_at(path, getattr(note, side)) for note in self._footnotes]
        )
        return with_superscript(label, marks) if marks else label

    def heading(self, column: TagPath) -> Text:
        """Return the label of the path's last tag, with its marks."""
        return self._label(column, "column", "row")

    def row_label(self, row: TagPath) -> Text:
        """Return the label of the path's last tag, with its marks."""
        return self._label(row, "row", "column")

    def cell(self, row: TagPath, column: TagPath, lines: tuple[Cell, ...], footnote: Text) -> tuple[Cell, ...]:
        """Return a cell's lines with its marks at the end of the first. `footnote` is the cell's own, if any."""
        if not self._footnotes and not footnote:
            return lines
        marks = self._marks(
            [
                bool(note.row and note.column) and _is_under(row, note.row) and _is_under(column, note.column)
                for note in self._footnotes
            ],
            footnote,
        )
        if not marks:
            return lines
        first = lines[0]
        marked = (
            replace(first, marks=marks) if first.number else replace(first, text=with_superscript(first.text, marks))
        )
        return (marked, *lines[1:])

    def notes(self) -> list[Text]:
        """Return each note that has been marked, after its mark."""
        return [with_superscript(Text(), letter) + "\u00a0" + text for text, letter in self._letters.items()]

    def check_all_placed(self) -> None:
        for index, footnote in enumerate(self._footnotes):
            if index not in self._placed:
                raise self._unplaced(footnote)

    def _unplaced(self, footnote: TableFootnote) -> Fault:
        for side, known in self._names.items():
            for name in getattr(footnote, side):
                if name not in known:
                    return unknown(f"{side} of this table named", name, known)
        return Fault(
            "footnote_without_cell",
            "the table has no cell at this `row` and `column`; name those of a cell that it shows",
            at=footnote,
        )

"""The printed columns of a table or of a panel, and the headings over them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from regpress.tables.layout import HeadingRow
from regpress.tables.table import Cell, Row
from regpress.tables.values import Tag
from regpress.text.inline import Text

# A row's or a column's tags, from the outermost in.
TagPath = tuple[Tag, ...]
_Tree = dict[Tag, "_Tree"]


def in_order(paths: Iterable[TagPath]) -> Iterator[tuple[TagPath, bool]]:
    """Yield each path and each start of one, outer ones first, with whether no longer path starts with it."""
    tree: _Tree = {}
    for path in paths:
        branch = tree
        for tag in path:
            branch = branch.setdefault(tag, {})

    def walk(branch: _Tree, start: TagPath) -> Iterator[tuple[TagPath, bool]]:
        for tag in sorted(branch, key=attrgetter("rank")):
            yield (*start, tag), not branch[tag]
            yield from walk(branch[tag], (*start, tag))

    return walk(tree, ())


class PrintedColumns:
    """The columns in order, from the tags of the first record that has each path."""

    def __init__(self, tags_by_path: Mapping[TagPath, Mapping[str, Tag]]) -> None:
        self.paths = [path for path, is_innermost in in_order(tags_by_path) if is_innermost] or [()]
        self.tags = [tags_by_path.get(path, {}) for path in self.paths]
        # The first column and the number of columns under each path, and under each start of one.
        self.places: dict[TagPath, tuple[int, int]] = {}
        for index, path in enumerate(self.paths):
            for length in range(len(path) + 1):
                start, span = self.places.get(path[:length], (index, 0))
                self.places[path[:length]] = start, span + 1

    def __len__(self) -> int:
        return len(self.paths)

    def headings(self, dimension: str) -> list[TagPath]:
        """Return what each column's heading is of: its path as far as this dimension's tag, or else that tag alone."""
        found = []
        for path, tags in zip(self.paths, self.tags):
            tag = tags.get(dimension)
            found.append(() if tag is None else path[: path.index(tag) + 1] if tag in path else (tag,))
        return found

    def without_heading(self, rows: Sequence[HeadingRow]) -> dict[int, Tag]:
        """Return the innermost tag of each column that none of these rows names, by the column's position."""
        return {
            index: path[-1]
            for index, (path, tags) in enumerate(zip(self.paths, self.tags))
            if path and not any(row.dimension in tags for row in rows)
        }


def heading_cells(panels: Sequence[PrintedColumns], row: HeadingRow, label_of: Callable[[TagPath], Text]) -> Row:
    """Return one row of headings over some panels. Where the first has a blank, a later one's heading is taken."""
    by_column = zip(*(columns.headings(row.dimension) for columns in panels))
    chosen = [next((path for path in paths if path and path[-1].label), paths[0]) for paths in by_column]
    cells = []
    for path, run in groupby(chosen):
        span = len(list(run))
        if not path:
            cells += [Cell()] * span
            continue
        tag = path[-1]
        cells.append(
            Cell(label_of(path), span=span, align=tag.align, ruled=bool(tag.label) and (row.ruled or span > 1))
        )
    return tuple(cells)

"""Finished tables, as Python gets them."""

import os
import re
from pathlib import Path
from uuid import uuid4

import pandas as pd

from regpress.api.calling import public, warn
from regpress.formats.cells import marked_text
from regpress.formats.page_fit import for_browser
from regpress.formats.registry import TABLE_FORMATS
from regpress.formats.tables import table_file
from regpress.formats.templates import Templates
from regpress.notices.faults import Fault
from regpress.notices.phrases import counted, quoted, suggest
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.plan.sections import TABLES
from regpress.tables.table import Cell
from regpress.tables.table import Table as Content
from regpress.text.language import Language, in_language
from regpress.text.markup import plain


class Table:
    """A finished table, which prints as text, shows itself in a notebook, and can be saved in any format.

    Get one from `regpress.table` or from `Results.tables`, and not by calling this class.

    Examples
    --------
    >>> import pandas
    >>> import regpress
    >>> fit = regpress.fit("y ~ x", pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}))
    >>> table = regpress.table([fit], caption="A straight line")
    >>> "A straight line" in str(table)
    True
    """

    def __init__(self, content: Content, name: str, language: Language, templates: Templates) -> None:
        self._content = content
        self._name = name
        self._language = language
        self._templates = templates

    def _bytes(self, extension: str, name: str) -> bytes:
        if extension not in TABLE_FORMATS:
            raise Fault(
                "unknown_table_format",
                "a table cannot be written as '{extension}'; {cure}",
                extension=extension,
                cure=suggest(extension, TABLE_FORMATS),
            )
        with in_language(self._language):
            return table_file(self._content, name, extension, self._templates, warn)

    @public
    def render(self, format: str = "txt") -> str:
        """Return the table as text in one format.

        Parameters
        ----------
        format : {"txt", "tex", "html", "md", "csv", "typ"}, default "txt"
            The format, by its file extension.

        Returns
        -------
        str
            The table's source in that format.

        Raises
        ------
        Fault
            If the format is unknown, or is one such as "docx" that only `save` can write.

        Examples
        --------
        >>> import pandas
        >>> import regpress
        >>> fit = regpress.fit("y ~ x", pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}))
        >>> "<table" in regpress.table([fit]).render("html")
        True
        """
        if format in TABLE_FORMATS and not TABLE_FORMATS[format].is_text:
            raise Fault("format_is_not_text", "a .{format} file is not text; use save('table.{format}')", format=format)
        return self._bytes(format, self._name).decode("utf-8-sig")

    @public
    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the table to a file, in the format that the file's extension names.

        Parameters
        ----------
        path : str or os.PathLike
            A path that ends in a format such as .tex, .docx or .xlsx. Missing folders are created, and an existing
            file is replaced. In LaTeX the table's label is `tab:` followed by the file's stem.

        Returns
        -------
        pathlib.Path
            The path of the file.

        Raises
        ------
        Fault
            If the extension names no format.

        Examples
        --------
        >>> import pandas
        >>> import regpress
        >>> fit = regpress.fit("y ~ x", pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}))
        >>> regpress.table([fit]).save("tables/line.docx").is_file()
        True
        """
        target = Path(path)
        label = re.sub(r"[^\w-]", "-", target.stem)
        data = self._bytes(target.suffix[1:].lower(), label)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        return target

    def to_frame(self) -> pd.DataFrame:
        """Return the table's cells as they are printed, without its caption and notes.

        Returns
        -------
        pandas.DataFrame
            Text, with a row for each line of the table. The headings name the columns, in several levels if there
            are several rows of them. For unrounded numbers, use `Fit.tidy`.

        Examples
        --------
        >>> import pandas
        >>> import regpress
        >>> fit = regpress.fit("y ~ x", pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}))
        >>> regpress.table({"OLS": fit}).to_frame()["OLS"].tolist()[2:4]
        ['2.00*', '(0.32)']
        """
        content = self._content
        rows = []
        for block in content.body:
            if block.title:
                rows.append([plain(block.title), *[""] * (content.width - 1)])
            rows += [[text for cell in row for text in (_text(cell), *[""] * (cell.span - 1))] for row in block.rows]
        levels = [[_text(cell) for cell in row for _ in range(cell.span)] for row in content.head]
        columns = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else next(iter(levels), None)
        return pd.DataFrame(rows, columns=columns)

    def __str__(self) -> str:
        return self.render().rstrip()

    def __repr__(self) -> str:
        content = self._content
        caption = f" {quoted(plain(content.caption))}" if content.caption else ""
        rows = sum(len(block.rows) for block in content.body)
        return f"<Table{caption}: {counted(rows, 'row')}, {counted(content.width, 'column')}>"

    def _repr_html_(self) -> str:
        whole, _ = for_browser(self._content)
        with in_language(self._language):
            # One page may show the same table twice, and tables from several runs of its kernel.
            return self._templates.render("notebook.html", piece=whole, anchor=f"regpress-{uuid4().hex[:12]}")

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        # Quarto and nbconvert make PDF and Word from the Markdown. Our LaTeX needs packages that they do not load.
        return {"text/plain": str(self), "text/html": self._repr_html_(), "text/markdown": self.render("md")}


def _text(cell: Cell) -> str:
    if not cell.number:
        return plain(marked_text(cell))
    inner_stars, last_stars = ("", cell.stars) if cell.stars_after == "beside" else (cell.stars, "")
    return f"{cell.number}{inner_stars} {cell.beside}".strip() + last_stars


def table_of(graph: Graph, name: str) -> Table:
    """Return a spec's table, in the spec's language and theme."""
    content = graph.value(graph.spec.target(TABLES, name)).table
    return Table(content, name, graph.spec.language, Templates(theme=graph.spec.outline.theme))

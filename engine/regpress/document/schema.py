"""The `document` key."""

from typing import Literal

from regpress.spec.language import LanguageKeys
from regpress.spec.parts import FilePath, Filled, Many, Part, Prose, key
from regpress.text.inline import Text

# A user's templates by file name: the path to show in a message, and the source.
Overrides = dict[str, tuple[str, str]]

# Each has its writer in formats/registry.py.
FormatName = Literal["html", "pdf", "tex", "docx"]


class DocumentSpec(LanguageKeys):
    """The report itself."""

    formats: Many[FormatName] = key(("html", "pdf", "tex"), "The files to write.", min_length=1)
    body: FilePath | None = key(
        None, "A Markdown file, run through Jinja2. Without one, every table and figure is shown."
    )
    file_name: Filled | None = key(
        None, "The name of its files, without an extension; by default the spec's stem. A key's ends in -key."
    )
    layout: Literal["report", "handout", "article", "brief"] = key("report", "The design.")
    style: Literal["plain", "apa"] | None = key(
        None, "`apa` drops the leading zero of numbers that cannot pass 1, and is then the tables' default `style`."
    )
    paper: Literal["letter", "a4"] = key("letter", "The page size.")
    abstract: Prose = key(Text(), "An abstract under the title.")
    contents: bool | None = key(None, "A table of contents; by default, in a handout of four sections or more.")
    numbered_sections: bool | None = key(None, "Number the sections; by default, unless it is a `brief`.")
    numbered_exhibits: bool | None = key(None, "Number the tables and figures; by default, unless it is a `brief`.")
    running_head: Prose | None = key(None, "The text at the top of each page; by default, the title.")
    bibliography: FilePath | None = key(None, "A BibTeX file, for citations such as [@key].")
    citation_style: Filled = key(Filled("chicago"), "`chicago` (author-date), `apa`, or a CSL file.")
    reference_docx: FilePath | None = key(None, "A Word file whose styles and page the `docx` format takes.")
    templates: Filled | None = key(None, "A folder of templates that override or extend the built-in ones.")

    @property
    def numbers_sections(self) -> bool:
        return self.layout != "brief" if self.numbered_sections is None else self.numbered_sections

    @property
    def numbers_exhibits(self) -> bool:
        return self.layout != "brief" if self.numbered_exhibits is None else self.numbered_exhibits


class TitleBlock(Part):
    title: Prose = key(Text(), "The document's title.")
    subtitle: Prose = key(Text(), "A line under the title.")
    author: Many[Prose] = key((), "The author, or a list of them.")
    date: Prose = key(Text(), "The date to print; `today` is the day of the build.")

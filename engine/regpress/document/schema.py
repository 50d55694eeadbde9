"""The `document` key."""

from typing import Literal

from regpress.spec.parts import FilePath, Filled, Many, Part, Prose, Word, key
from regpress.text.inline import Text

# A user's templates by file name: the path to show in a message, and the source.
Overrides = dict[str, tuple[str, str]]


class DocumentSpec(Part):
    """The report itself."""

    formats: Many[Literal["html", "pdf", "tex"]] = key(("html", "pdf", "tex"), "The files to write.", min_length=1)
    body: FilePath | None = key(
        None, "A Markdown file, run through Jinja2. Without one, every table and figure is shown."
    )
    layout: Literal["report", "handout", "article"] = key("report", "The design.")
    paper: Literal["letter", "a4"] = key("letter", "The page size.")
    abstract: Prose = key(Text(), "An abstract under the title.")
    contents: bool | None = key(None, "A table of contents; by default, in a handout of four sections or more.")
    numbered_sections: bool = key(True, "Number the sections.")
    running_head: Prose | None = key(None, "The text at the top of each page; by default, the title.")
    bibliography: FilePath | None = key(None, "A BibTeX file, for citations such as [@key].")
    templates: Filled | None = key(None, "A folder of templates that override or extend the built-in ones.")
    language: Word = key(Word("en"), "The language's code, for hyphenation and screen readers.")


class TitleBlock(Part):
    title: Prose = key(Text(), "The document's title.")
    subtitle: Prose = key(Text(), "A line under the title.")
    author: Many[Prose] = key((), "The author, or a list of them.")
    date: Prose = key(Text(), "The date to print; `today` is the day of the build.")

"""A whole document, ready for any writer."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from regpress.document.nodes import Footnote, Heading, Headline, Image, Source
from regpress.document.schema import DocumentSpec, TitleBlock
from regpress.notices.notice import Notice
from regpress.spec.params import Params
from regpress.spec.theme import Theme
from regpress.text.catalogue import word
from regpress.text.inline import Text
from regpress.text.markup import words
from regpress.text.nodes import Nodes, walk

# The width and height of the text in inches, inside margins of one inch.
TEXT_BLOCKS = {"letter": (6.5, 9.0), "a4": (6.27, 9.69)}
_SECTIONS_FOR_CONTENTS = 4


@dataclass(frozen=True, kw_only=True)
class Document:
    """A document's settings and blocks.

    Numbers, cross-references and citations are resolved, and every formula has been checked.
    """

    spec: DocumentSpec
    heading: TitleBlock
    params: Params
    theme: Theme
    blocks: Nodes
    # The theme's logo, at the size to show it above the title.
    logo: Image | None = None
    references: tuple[Source, ...] = ()
    # The author's images, by the path at which the .tex finds them.
    images: Mapping[str, bytes] = field(default_factory=dict)
    # The content of the spec's `reference_docx`.
    reference_docx: bytes = field(default=b"", repr=False)
    # "Total: 20 points", for the title block. It is empty if there are none, or if the body prints the total itself.
    total_points: str = ""
    # Whether it shows solutions, and so is marked as the key on every page.
    is_key: bool = False
    warnings: tuple[Notice, ...] = ()

    @property
    def running_head(self) -> Text:
        return self.heading.title if self.spec.running_head is None else self.spec.running_head

    @property
    def contents(self) -> list[Heading]:
        """The headings for the table of contents, if there is to be one."""
        sections = [block for block in self.blocks if isinstance(block, Heading) and block.level <= 2]
        is_wanted = self.spec.contents
        if is_wanted is None:
            is_wanted = self.spec.layout == "handout" and len(sections) >= _SECTIONS_FOR_CONTENTS
        return sections if is_wanted else []

    @property
    def footnotes(self) -> list[Footnote]:
        return [node for node in walk(self.blocks) if isinstance(node, Footnote) and not node.is_repeat]

    @property
    def headlines(self) -> list[str]:
        """Each headline in plain words, for a summary such as a mail's."""
        lines = []
        for node in walk(self.blocks):
            if isinstance(node, Headline):
                key = "document.headline_with_change" if node.change else "document.headline"
                change = " ".join(filter(None, [node.change, node.comparison]))
                lines.append(word(key, label=words(node.children), value=node.value, change=change))
        return lines

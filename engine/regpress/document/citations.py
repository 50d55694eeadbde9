"""Citations as Pandoc writes them, `[see @key, p. 3]` and `@key`, and their nodes once a style has formatted them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import citeproc

from regpress.document.attachments import checked_address
from regpress.document.bibliography.bibtex import BibFile
from regpress.document.bibliography.references import Cite, References
from regpress.document.bibliography.runs import TextRun
from regpress.document.bibliography.style import BUILT_IN, Style
from regpress.document.nodes import Citation, Source
from regpress.document.results import DocumentResults
from regpress.document.schema import DocumentSpec
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Place
from regpress.text.decoding import decode
from regpress.text.inline import shield, unshield
from regpress.text.language import current_language
from regpress.text.nodes import Emphasis, Link, Math, Node, Nodes, Plain, Strong, rewritten, walk

# A key may come from a parameter, whose punctuation is shielded.
_KEY = rf"@(\w(?:[\w:./{shield('_:./-')}-]*\w)?)"
_CITATION = re.compile(rf"\[((?:[^\[\]@]*[\s;-])?@\w[^\[\]]*)\]|(?<![\w@]){_KEY}(?: \[([^\[\]@]+)\])?")
_CITE = re.compile(rf"(.*?)(-?){_KEY}(.*)")


@dataclass(frozen=True, kw_only=True)
class _RawCitation(Node):
    """A citation as it was written. None is left in a finished document."""

    cites: tuple[Cite, ...]
    is_narrative: bool


def _raw_citation(match: re.Match[str], place: Place | None) -> _RawCitation:
    bracketed, key, locator = match.groups()
    if key:
        cite = Cite(unshield(key), suffix=f", {unshield(locator)}" if locator else "")
        return _RawCitation(cites=(cite,), is_narrative=True, place=place)
    cites: list[Cite] = []
    for written in filter(None, map(_CITE.fullmatch, bracketed.split(";"))):
        prefix, minus, key, suffix = map(unshield, written.groups())
        cites.append(Cite(key, prefix.lstrip(), suffix, suppress_author=bool(minus)))
    return _RawCitation(cites=tuple(cites), is_narrative=False, place=place)


def with_citations(shielded: str, place: Place | None) -> Nodes:
    """Return the nodes of a text that may hold citations."""
    nodes: list[Node] = []
    position = 0
    for match in _CITATION.finditer(shielded):
        nodes += [Plain(unshield(shielded[position : match.start()])), _raw_citation(match, place)]
        position = match.end()
    return (*nodes, Plain(unshield(shielded[position:])))


def _locale() -> str:
    """Return the CSL locale that is nearest to the reader's language.

    Plain `pt` is Brazilian here, as in the catalogue.
    """
    language = current_language()
    if language.tag in citeproc.LANGUAGE_NAMES:
        return language.tag
    return "pt-BR" if language.tag == "pt" else str(citeproc.PRIMARY_DIALECTS.get(language.code, "en-US"))


def _style(name: str, results: DocumentResults) -> Style:
    locale = _locale()
    if name in BUILT_IN:
        return Style.built_in(str(name), locale)
    with blame(name):
        if not name.lower().endswith((".csl", ".xml")):
            raise Fault(
                "unknown_citation_style",
                "there is no citation style {name:quoted}; write chicago, apa or the path of a .csl file",
                name=name,
            )
        return Style(results.read(name), locale)


def _anchors(keys: Iterable[str]) -> dict[str, str]:
    anchors: dict[str, str] = {}
    for position, key in enumerate(keys):
        anchor = "ref-" + re.sub(r"[^A-Za-z0-9]", "-", key.lower())
        anchors[key] = f"{anchor}--{position}" if anchor in anchors.values() else anchor
    return anchors


def _node(run: TextRun, anchors: dict[str, str], place: Place | None) -> Node:
    node: Node = Plain(run.text)
    if run.is_math:
        node = Math(run.text, place=place)
    elif run.key:
        node = Citation(run.text, anchors[run.key])
    elif run.address:
        node = Link(checked_address(run.address), children=(node,))
    if run.is_italic:
        node = Emphasis(children=(node,))
    if run.is_bold:
        node = Strong(children=(node,))
    return node


def cite(blocks: Nodes, spec: DocumentSpec, results: DocumentResults) -> tuple[Nodes, tuple[Source, ...]]:
    """Return the blocks with their citations formatted, and the list of the works that they cite."""
    assert spec.bibliography is not None
    cited: dict[str, object] = {}
    for node in walk(blocks):
        if isinstance(node, _RawCitation):
            for one in node.cites:
                cited.setdefault(one.key, node.place)
    file = BibFile(decode(results.read(spec.bibliography)), spec.bibliography)
    references = References(file, _style(spec.citation_style, results), cited)
    entries = references.entries()
    anchors = _anchors(entries)

    def nodes_of(runs: Iterable[TextRun], place: Place | None) -> Nodes:
        return tuple(_node(run, anchors, place) for run in runs)

    def formatted(node: Node) -> Node | Nodes:
        if not isinstance(node, _RawCitation):
            return node
        runs = references.narrative(node.cites[0]) if node.is_narrative else references.parenthetical(node.cites)
        return nodes_of(runs, node.place)

    sources = []
    for key, runs in entries.items():
        sources.append(Source(anchor=anchors[key], children=nodes_of(runs, file.entry(key, None).place)))
    return rewritten(blocks, formatted), tuple(sources)

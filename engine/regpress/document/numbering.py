"""Numbers for sections, tables, figures, equations, exercises and footnotes, and the references to them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from regpress.notices.faults import Faults
from regpress.notices.phrases import listed, quoted, suggest
from regpress.text.markup import Element, Parsed, words

_NOUNS = {"heading": "Section", "table": "Table", "figure": "Figure", "equation": "Equation", "exercise": "Exercise"}
_SPELLINGS = {"tables.": "tab:", "figures.": "fig:"}


def everything(blocks: Sequence[Element]) -> Iterator[Element]:
    """Every element in reading order, with those in the cells and captions of pipe tables."""
    for element in (part for block in blocks for part in block.walk()):
        yield element
        if table := element.about.get("table"):
            texts = [table.caption, *(cell.text for row in table.rows() for cell in row), *table.notes]
            yield from everything([part for text in texts if isinstance(text, Parsed) for part in text.elements])


class _Sections:
    def __init__(self, headings: Sequence[Element], numbered: bool) -> None:
        self.top, self.numbered = min((heading.about["level"] for heading in headings), default=1), numbered
        self.counts, self.in_appendix = [0, 0, 0], False

    def number(self, heading: Element) -> str:
        level = heading.about["level"] = heading.about["level"] - self.top + 1
        if not (self.numbered and heading.about["numbered"] and level <= 3):
            return ""
        self.counts[level - 1 :] = [self.counts[level - 1] + 1] + [0] * (3 - level)
        first = ascii_uppercase[(self.counts[0] - 1) % 26] if self.in_appendix else str(self.counts[0])
        return ".".join([first, *map(str, self.counts[1:level])])


def number_elements(blocks: Sequence[Element], numbered_sections: bool, faults: Faults) -> dict[str, Element]:
    """Gives each its `number`, `noun` and `anchor`, and returns those that have a label."""
    elements, counts, anchors = list(everything(blocks)), Counter[str](), Counter[str]()
    sections = _Sections([element for element in elements if element.kind == "heading"], numbered_sections)
    labelled: dict[str, Element] = {}
    for element in elements:
        about, kind = element.about, element.kind
        if kind == "appendix":
            sections.counts, sections.in_appendix = [0, 0, 0], True
        if kind not in (*_NOUNS, "footnote"):
            continue
        if kind == "heading":
            about["number"] = sections.number(element)
        else:
            counts[kind] += (is_numbered := about.get("numbered", True))
            about["number"] = str(counts[kind]) if is_numbered else ""
        about["noun"] = "Appendix" if kind == "heading" and sections.in_appendix else _NOUNS.get(kind, "")
        label = about.get("label") if kind != "footnote" else None
        name = label or (words(element.children).lower() if kind == "heading" else f"{kind}-{about['number']}")
        name = re.sub(r"[^A-Za-z0-9:_]+", "-", name).strip("-") or kind
        anchors[name] += 1
        about["anchor"] = name if anchors[name] == 1 else f"{name}--{anchors[name]}"
        if label in labelled and not str(label).startswith(("tab:", "fig:")):
            faults.add("label_repeated", "the label {label:quoted} is used twice; rename one", label=label, at=element)
        elif label:
            labelled.setdefault(label, element)
    return labelled


def resolve_references(
    blocks: Sequence[Element], labelled: dict[str, Element], declared: Sequence[str], faults: Faults
) -> None:
    """`declared` has the labels of the spec's tables and figures, placed or not."""
    for reference in (element for element in everything(blocks) if element.kind == "reference"):
        name = reference.text
        for long, short in _SPELLINGS.items():
            name = short + name.removeprefix(long) if name.startswith(long) else name
        found = [label for label in (name, f"tab:{name}", f"fig:{name}") if label in labelled]
        if len(found) == 1 or name in labelled:
            target = labelled[found[0]]
            reference.about = {key: target.about[key] for key in ("noun", "number", "anchor")} | {"kind": target.kind}
            reference.about["title"] = words(target.children) if target.kind == "heading" else ""
        elif found:
            faults.add(
                "ambiguous_reference",
                "{name:quoted} names several things; write {found}",
                name=name,
                found=listed(map(quoted, found), last="or"),
                at=reference,
            )
        elif unplaced := [label for label in (name, f"tab:{name}", f"fig:{name}") if label in declared]:
            function = "table" if unplaced[0].startswith("tab:") else "figure"
            cure = f'place it with {{{{ {function}("{unplaced[0][4:]}") }}}}, outside any hidden solution'
            faults.add(
                "reference_not_placed",
                "{name:quoted} is not in the document; {cure}",
                name=name,
                cure=cure,
                at=reference,
            )
        else:
            known = [label.removeprefix("tab:").removeprefix("fig:") for label in labelled]
            faults.add(
                "unknown_reference",
                "there is nothing labelled {name:quoted} to refer to; {remedy}",
                name=name,
                remedy=suggest(name, known),
                at=reference,
            )

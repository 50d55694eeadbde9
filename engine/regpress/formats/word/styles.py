"""The styles of a Word file. They have Word's own names, or Pandoc's, so that a journal's template restyles them."""

import re
from dataclasses import dataclass, replace

from regpress.formats.look import ThemeLook
from regpress.formats.word.pages import POINTS
from regpress.formats.word.xml import NAMESPACES, TWIPS_IN_A_POINT, Element, border, flag, qualified, shading, w

USUAL_FONT = "Times New Roman"
_CODE_FONT = "Courier New"
_GENERIC_FONTS = {"": USUAL_FONT, "serif": USUAL_FONT, "sans-serif": "Arial", "monospace": _CODE_FONT}
BLUE, GREEN, ORANGE, RED, GREY, SHADE = "1B4B7A", "1D6B3A", "9A4200", "A11212", "555555", "F5F6F7"


@dataclass(frozen=True, kw_only=True)
class WordStyle:
    """A paragraph or character style.

    Lengths are in points. What is left out comes from the style that it is `based_on`.
    """

    kind: str = "paragraph"
    based_on: str | None = "Normal"
    followed_by: str | None = None
    size: float | None = None
    font: str | None = None
    color: str | None = None
    is_bold: bool = False
    is_italic: bool = False
    is_raised: bool = False
    before: float | None = None
    after: float | None = None
    # In lines, or if it is exact in points.
    line: float | None = None
    line_is_exact: bool = False
    left: float | None = None
    right: float | None = None
    hanging: float | None = None
    align: str | None = None
    keeps_with_next: bool = False
    rule: str | None = None
    rule_color: str = "000000"
    fill: str | None = None
    outline_level: int | None = None


def _character(**properties: object) -> WordStyle:
    return replace(WordStyle(kind="character", based_on=None), **properties)  # type: ignore[arg-type]


def built_in_styles(layout: str, look: ThemeLook) -> dict[str, WordStyle]:
    is_article = layout == "article"
    accent = look.headings[1:].upper() or (BLUE if layout in ("handout", "brief") else None)
    centred = "center" if is_article else None
    heading = WordStyle(is_bold=True, color=accent, keeps_with_next=True, followed_by="Body Text")
    label = WordStyle(is_bold=True, keeps_with_next=True, before=8, after=3, followed_by="Body Text")
    sizes = (14.5, 12, 11, 11, 11, 11)
    headings = {
        f"heading {level + 1}": replace(
            heading, size=size, before=18 if level == 0 else 13, after=5, outline_level=level
        )
        for level, size in enumerate(sizes)
    }
    return {
        "Normal": WordStyle(based_on=None),
        "Body Text": WordStyle(after=7, line=1.1),
        "Compact": WordStyle(based_on="Body Text", after=2),
        "Title": WordStyle(size=18 if is_article else 21, is_bold=not is_article, color=accent, after=5, align=centred),
        "Subtitle": WordStyle(size=13, after=4, align=centred),
        "Author": WordStyle(before=3, after=2, align=centred),
        "Date": WordStyle(after=2, align=centred),
        "Abstract Title": replace(label, size=10, align="center", before=16),
        "Abstract": WordStyle(size=10, left=28, right=28, after=12),
        **headings,
        "TOC Heading": replace(heading, size=12, before=14, after=4),
        "toc 1": WordStyle(is_bold=True, before=3),
        "toc 2": WordStyle(left=16),
        "Block Text": WordStyle(based_on="Body Text", left=22, right=22),
        "Source Code": WordStyle(font=_CODE_FONT, size=8.5, before=4, after=9, fill=SHADE),
        "Equation": WordStyle(before=3, after=7, align="center"),
        "caption": WordStyle(size=10, before=5, after=5, align="center"),
        "Table Caption": WordStyle(based_on="caption", before=12),
        "Image Caption": WordStyle(based_on="caption", after=12),
        "Figure": WordStyle(before=10, align="center"),
        "Table Text": WordStyle(size=10, before=1.5, after=0.5, line=1),
        "Table Note": WordStyle(size=9, before=4, after=12, line=1),
        "Box Title": replace(label, before=0),
        "Exercise Title": replace(label, color=accent, before=14, rule="top", rule_color=look.rules[1:] or "999999"),
        "Solution Title": replace(label, color=GREEN),
        "Answer Line": WordStyle(line=24, line_is_exact=True, rule="between", rule_color="999999"),
        "Headline Label": WordStyle(size=9.5, color=GREY),
        "Headline Value": WordStyle(size=18, is_bold=True),
        "Bibliography": WordStyle(left=18, hanging=18, after=5),
        "footnote text": WordStyle(size=9, after=2),
        "header": WordStyle(size=9, color=GREY),
        "footer": WordStyle(size=9, color=GREY),
        "footnote reference": _character(is_raised=True),
        "Hyperlink": _character(color=BLUE),
        "Verbatim Char": _character(font=_CODE_FONT, size=9.5),
        "Key Mark": _character(color=RED, is_bold=True),
    }


def _twips(points: float | None) -> int | None:
    return None if points is None else round(points * TWIPS_IN_A_POINT)


def _fonts(name: str) -> Element:
    return w("rFonts", ascii=name, hAnsi=name, cs=name)


def _paragraph_properties(style: WordStyle) -> Element:
    line = None if style.line is None else _twips(style.line * (1 if style.line_is_exact else 12))
    rule = "exact" if style.line_is_exact else "auto"
    spacing = {"before": _twips(style.before), "after": _twips(style.after), "line": line}
    indents = {"left": _twips(style.left), "right": _twips(style.right), "hanging": _twips(style.hanging)}
    # Word draws one border round paragraphs that are alike, unless there is one between them too.
    sides = ("bottom", "between") if style.rule == "between" else (style.rule,)
    return w(
        "pPr",
        flag("keepNext", style.keeps_with_next),
        w("pBdr", [border(str(side), 4, style.rule_color, space=3 * (side == "top")) for side in sides])
        if style.rule
        else None,
        shading(style.fill) if style.fill else None,
        w("spacing", **spacing, lineRule=line and rule)
        if any(value is not None for value in spacing.values())
        else None,
        w("ind", **indents) if any(indents.values()) else None,
        w("jc", val=style.align) if style.align else None,
        w("outlineLvl", val=style.outline_level) if style.outline_level is not None else None,
    )


def _run_properties(style: WordStyle) -> Element:
    return w(
        "rPr",
        _fonts(style.font) if style.font else None,
        flag("b", style.is_bold),
        flag("i", style.is_italic),
        w("color", val=style.color) if style.color else None,
        w("sz", val=round(2 * style.size)) if style.size else None,
        w("vertAlign", val="superscript") if style.is_raised else None,
    )


class Styles:
    """The styles part. A reference file's styles are kept, and regpress adds only those that it lacks."""

    def __init__(self, layout: str, look: ThemeLook, language: str, reference: Element | None = None) -> None:
        font = look.family or _GENERIC_FONTS[look.generic]
        self.is_in_times = reference is None and font == USUAL_FONT
        defaults = w("rPr", _fonts(font), w("sz", val=2 * POINTS), w("lang", val=language))
        self.root = w("styles", w("docDefaults", w("rPrDefault", defaults))) if reference is None else reference
        for written in self.root.iterfind(".//w:lang", NAMESPACES):
            written.set(qualified("w:val"), language)
        # A style's identifier is in the language of the Word that saved it, and its name is in English.
        self._identifiers = {
            name.get(qualified("w:val")).casefold(): name.getparent().get(qualified("w:styleId"))
            for name in self.root.iterfind("w:style/w:name", NAMESPACES)
        }
        for name, style in built_in_styles(layout, look).items():
            if name.casefold() not in self._identifiers:
                self._add(name, style)

    def __getitem__(self, name: str) -> str:
        return self._identifiers[name.casefold()]

    def tab_stops(self, name: str) -> list[int]:
        path = "w:style[@w:styleId = $identifier]/w:pPr/w:tabs/w:tab/@w:pos"
        return [round(float(stop)) for stop in self.root.xpath(path, identifier=self[name], namespaces=NAMESPACES)]

    def _add(self, name: str, style: WordStyle) -> None:
        identifier = re.sub(r"(?:^| )(.)", lambda start: start[1].upper(), name)
        while identifier in self._identifiers.values():
            identifier += "0"
        self._identifiers[name.casefold()] = identifier
        is_paragraph = style.kind == "paragraph"
        self.root.append(
            w(
                "style",
                w("name", val=name),
                w("basedOn", val=self[style.based_on]) if style.based_on else None,
                w("next", val=self[style.followed_by]) if style.followed_by else None,
                w("qFormat"),
                _paragraph_properties(style) if is_paragraph else None,
                _run_properties(style),
                type=style.kind,
                default=1 if name == "Normal" else None,
                styleId=identifier,
            )
        )

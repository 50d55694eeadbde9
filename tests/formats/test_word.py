"""Word files, read back with python-docx and checked against the order of elements in ECMA-376."""

import io
import posixpath
import zipfile

import docx
import pytest
from docx.shared import Inches, Pt
from lxml import etree

from regpress.formats.word.equations import equation
from regpress.formats.word.xml import NAMESPACES
from support import PANEL, REFERENCE, Project

SPEC = (
    PANEL
    + """
title: Wages & <b>work</b>
author: [First Author, Second Author]
params: {solutions: true}
theme: {colors: [navy], footer: Draft}
models: {m: {formula: y ~ x + z}}
tables:
  t: {models: m, caption: Main results}
  wide: {models: [m, m, m], caption: Turned, landscape: true}
figures: {f: {kind: coefficients, model: m, caption: The estimates, alt: Two estimates with intervals}}
document: {body: body.md, formats: docx, bibliography: refs.bib, contents: true, abstract: In short.%s}
"""
)
BODY = r"""
# One {#one}

*Some* **text** with `code`,[^a] a [link](https://example.org/?a=1&b=2), $\hat\beta$ and @card1994.[^a]
See {{ ref("t") }}, {{ ref("f") }}, {{ ref("ols") }} and {{ ref("one") }}.

[^a]: A note with [another link](https://example.org/note).

$$\hat\beta = (X'X)^{-1}X'y$$ {#ols}

{{ headline("Sales", 1100, previous=1000) }}

- A bullet
  - inside it

3. Third
4. Fourth

> Quoted.

```r
x <- 1
```

{{ table("t") }}

{{ table("wide") }}

{{ figure("f") }}

{% call tip("Hint") %}
- In a box.
{% endcall %}

{% call exercise("Try", points=2) %}Do it.{% endcall %}
{% call solution() %}Done.{% endcall %}

{{ appendix() }}

# More

## Deeper
"""
# The sequences of ECMA-376, part 1, annex A, as far as a Word file of regpress has their members.
ORDERS = {
    "w:pPr": "pStyle keepNext keepLines pageBreakBefore numPr pBdr shd tabs suppressAutoHyphens spacing ind jc "
    "outlineLvl rPr sectPr",
    "w:rPr": "rStyle rFonts b i strike color sz vertAlign lang",
    "w:pBdr": "top left bottom right between",
    "w:numPr": "ilvl numId",
    "w:tbl": "tblPr tblGrid tr",
    "w:tblPr": "tblStyle tblW jc tblBorders tblLayout tblCellMar tblLook tblCaption",
    "w:tblCellMar": "top left bottom right",
    "w:tr": "trPr tc",
    "w:tcPr": "tcW gridSpan vMerge tcBorders shd vAlign",
    "w:tcBorders": "top left bottom right",
    "w:sectPr": "headerReference footerReference pgSz pgMar titlePg",
    "w:styles": "docDefaults style",
    "w:style": "name basedOn next qFormat pPr rPr",
    "w:numbering": "abstractNum num",
    "w:lvl": "start numFmt suff lvlText lvlJc pPr",
    "w:settings": "autoHyphenation footnotePr compat mathPr",
    "m:r": "rPr t",
    "m:rPr": "nor scr sty",
    "m:sSubSup": "e sub sup",
    "m:nary": "naryPr sub sup e",
    "m:naryPr": "chr limLoc subHide supHide",
    "m:d": "dPr e",
    "m:dPr": "begChr sepChr endChr",
    "m:mPr": "plcHide cGpRule cGp mcs",
    "m:rad": "radPr deg e",
}


def local_names(elements):
    return [etree.QName(element).localname for element in elements]


def check_order(root):
    for tag, order in ORDERS.items():
        for element in root.xpath(f"//{tag}", namespaces=NAMESPACES):
            positions = [order.split().index(name) for name in local_names(element)]
            assert positions == sorted(positions), (tag, local_names(element))
    for tag, first in (("w:p", "pPr"), ("w:r", "rPr"), ("w:tc", "tcPr")):
        assert all(first not in local_names(element)[1:] for element in root.xpath(f"//{tag}", namespaces=NAMESPACES))
    assert all(local_names(cell)[-1] == "p" for cell in root.xpath("//w:tc", namespaces=NAMESPACES))


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        return {name: etree.fromstring(archive.read(name)) if "media" not in name else None for name in names}


def values(root, path):
    return root.xpath(path, namespaces=NAMESPACES)


def build(folder, more=""):
    project = Project(folder)
    project.write("refs.bib", (REFERENCE / "exported.bib").read_bytes())
    return (project.build(SPEC % more, body=BODY).out / "spec.docx").read_bytes()


@pytest.fixture(scope="module")
def manuscript(tmp_path_factory):
    return build(tmp_path_factory.mktemp("word"))


def test_every_part_is_in_the_standards_order_and_points_to_what_exists(manuscript):
    parts = parts_of(manuscript)
    styles = values(parts["word/styles.xml"], "//w:style/@w:styleId")
    for name, root in parts.items():
        if name.endswith(".rels"):
            folder = posixpath.dirname(posixpath.dirname(name))
            assert all(
                posixpath.join(folder, link.get("Target")) in parts for link in root if not link.get("TargetMode")
            )
        elif name.startswith("word/") and root is not None:
            check_order(root)
            links = [link.get("Id") for link in parts.get(f"word/_rels/{name[5:]}.rels", ())]
            assert set(values(root, "//@r:id | //@r:embed")) <= set(links)
            assert set(values(root, "//w:pStyle/@w:val | //w:rStyle/@w:val | //w:basedOn/@w:val")) <= set(styles)
    body = parts["word/document.xml"]
    bookmarks = values(body, "//w:bookmarkStart/@w:name")
    referred = [text.split()[1] for text in values(body, "//w:instrText/text()") if "REF " in text]
    assert len(set(bookmarks)) == len(bookmarks)
    assert len(referred) == 5 and {*referred, *values(body, "//w:hyperlink/@w:anchor")} <= set(bookmarks)


def test_the_text_has_real_styles(manuscript):
    document = docx.Document(io.BytesIO(manuscript))
    # python-docx's own `text` leaves out a simple field.
    styles = {"".join(paragraph._p.xpath(".//w:t/text()")): paragraph.style.name for paragraph in document.paragraphs}
    assert styles["Wages & <b>work</b>"] == "Title"
    assert (styles["One"], styles["Deeper"], styles["Done."]) == ("Heading 1", "Heading 2", "Body Text")
    assert styles["Exercise 1. Try (2 points)"] == "Exercise Title"
    assert document.styles[styles["Table\u00a01. Main results"]].base_style.name == "Caption"
    text = " ".join(styles).replace("\u00a0", " ")
    assert "See Table 1, Figure 1, Equation (1) and Section 1." in text and "Card and Krueger (1994)" in text
    assert document.core_properties.author == "First Author; Second Author"


def test_tables_figures_notes_and_pages(manuscript):
    parts = parts_of(manuscript)
    body = parts["word/document.xml"]
    assert len(values(body, "//w:tbl[w:tblPr/w:tblCaption/@w:val = 'Main results']/w:tr[w:trPr/w:tblHeader]")) == 1
    assert values(body, "//wp:docPr/@descr") == ["Two estimates with intervals"]
    assert [size.values()[2:] for size in values(body, "//w:pgSz")] == [[], ["landscape"], []]
    assert len(values(body, "//w:footnoteReference")) == 1
    assert "A note with another link." in values(parts["word/footnotes.xml"], "string()")
    for pages in ("first", "default"):
        assert "Answer key" in values(parts[f"word/header-{pages}.xml"], "string()")
        assert "Draft" in values(parts[f"word/footer-{pages}.xml"], "string()")


def test_equal_inputs_give_equal_bytes(manuscript, tmp_path):
    assert build(tmp_path) == manuscript


def test_a_reference_file_gives_the_styles_and_the_page_but_not_its_text(tmp_path):
    template = docx.Document()
    template.add_paragraph("The template's own words")
    template.styles["Heading 1"].font.size = Pt(30)
    # As a German Word saves it.
    template.styles["Heading 1"].element.styleId = "berschrift1"
    template.sections[0].left_margin = Inches(1.5)
    template.save(tmp_path / "journal.docx")
    document = docx.Document(io.BytesIO(build(tmp_path, ", reference_docx: journal.docx")))
    heading = next(paragraph for paragraph in document.paragraphs if paragraph.text == "One")
    assert (heading.style.style_id, heading.style.font.size) == ("berschrift1", Pt(30))
    assert document.sections[0].left_margin == Inches(1.5)
    assert not any("template" in paragraph.text for paragraph in document.paragraphs)


def test_a_reference_that_is_no_word_file_is_refused_at_its_line(project):
    project.write("journal.docx", "Not a zip file")
    faults = project.refuse("title: T\ndocument: {formats: docx, reference_docx: journal.docx}")
    assert faults.startswith("spec.yaml:2: ") and "save it from Word" in faults


@pytest.mark.parametrize(
    ("tex", "path", "text"),
    [
        (r"(X'X)^{-1}", "m:sSup[m:e/m:d]/m:sup", "−1"),
        (r"\sum_{i=1}^n (x_i + 1) + y", "m:nary[m:naryPr/m:chr/@m:val = '∑']/m:e", "xi+1"),
        (r"\frac{a}{\sqrt{b}}", "m:f/m:den/m:rad/m:e", "b"),
        (r"\hat\beta_1^2", "m:sSubSup/m:e/m:acc/m:e", "β"),
        (r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}", "m:d/m:e/m:m/m:mr[2]/m:e[1]", "c"),
        (r"\mathbb{E}", "m:r[m:rPr/m:scr/@m:val = 'double-struck']", "E"),
        (r"\underbrace{a}_{\text{<b> & c}}".replace("&", r"\&"), "m:limLow/m:lim", "<b> & c"),
    ],
)
def test_a_formula_is_an_editable_equation(tex, path, text):
    formula = equation(tex, is_display=False)
    check_order(formula)
    assert values(formula, f"string({path})") == text


def test_a_numbered_table_without_a_caption_is_named_as_in_the_pdf(project):
    project.build('data: {d: {simulate: {x: "1:3"}}}\ntables: {t: {kind: summary}}\ndocument: {formats: docx}')
    body = parts_of((project.out / "spec.docx").read_bytes())["word/document.xml"]
    caption = values(body, "string(//w:p[w:pPr/w:pStyle/@w:val = 'TableCaption'])")
    assert caption.endswith("1. Summary statistics")

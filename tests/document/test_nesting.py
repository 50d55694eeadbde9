"""One piece of markup inside another: it is set in every format, or refused."""

import zipfile

import pytest
from lxml import etree
from PIL import Image

from support import PANEL, compile_latex, pdf_text, squeezed

SPEC = PANEL + "models: {m: {formula: y ~ x}}\ntables: {t: {models: m}}\n"
NESTED = r"""
![A map by @card.^[Alpha.]](map.png)

| Name | Value |
|---|---|
| Mean^[Bravo.] | 1 |

Table: As in [@card].^[Charlie.] {#means}

{% call tip() %}
Boxed.^[Delta.]
{% endcall %}

- {{ summary("m") }}

> {{ summary("m") }}

\
A line after a break.
"""
CELL = "| Name | Value |\n|---|---|\n| Mean | {} |"


@pytest.mark.parametrize(
    ("body", "holder"),
    [
        ("Text.[^a]\n\n[^a]: A note.\n{{ table('t') }}", "a footnote"),
        ("# Results {{ table('t') }}", "a heading"),
        ("**{{ summary('m') }}**", "bold text"),
        (CELL.format("{{ table('t') }}"), "a typed table"),
        (CELL.format("$$x$$ {#x}"), "a typed table"),
    ],
)
def test_a_block_within_a_line_is_refused(project, body, holder):
    assert f"cannot stand in {holder}" in project.refuse(SPEC, "document: {body: body.md}", body=body)


def test_a_display_in_a_cell_is_set_within_its_line(project):
    project.build("document: {body: body.md, formats: tex}", body=CELL.format(r"$$\sum_i x_i$$"))
    assert r"Mean & $\sum_i x_i$" in project.text("spec.tex")


def test_a_display_in_a_footnote_stays_there_with_its_number(project):
    body = "Before^[Since $$a = b$$ {#ab} holds.] and after, by {{ ref('ab') }}."
    project.build("document: {body: body.md, formats: [pdf, docx]}", body=body)
    printed = squeezed(pdf_text(project.out / "spec.pdf"))
    assert printed.index("after") < printed.index("Since") < printed.index("holds.")
    with zipfile.ZipFile(project.out / "spec.docx") as package:
        notes = "".join(etree.fromstring(package.read("word/footnotes.xml")).itertext())
    assert notes.split() == ["Since", "a=b", "(1)", "holds."]


def test_a_footnote_within_a_footnote_is_refused(project):
    assert "cannot hold another" in project.refuse("document: {body: body.md}", body="Text.^[A note.^[Its note.]]")


def test_footnotes_and_citations_survive_captions_cells_and_boxes(project):
    Image.new("L", (90, 30)).save(project.folder / "map.png")
    project.write("refs.bib", "@book{card, author = {Card, David}, title = {Myth and Measurement}, year = 1995}")
    project.build(SPEC, "document: {body: body.md, bibliography: refs.bib, formats: [tex, pdf, docx]}", body=NESTED)
    with zipfile.ZipFile(project.out / "spec.docx") as package:
        word = (package.read("word/document.xml") + package.read("word/footnotes.xml")).decode()
    for text in (compile_latex(project.out / "spec.tex"), pdf_text(project.out / "spec.pdf"), word):
        assert [note for note in ("Alpha.", "Bravo.", "Charlie.", "Delta.") if note not in text] == []


def test_a_footnote_in_struck_text_is_not_given_to_ulem(project):
    project.build("document: {body: body.md, formats: tex}", body="~~Old^[Why.] words~~")
    assert r"\sout{Old}\protect\footnote{" in project.text("spec.tex")

"""Blocks that are typed where only a line of text fits."""

import zipfile

import pytest
from lxml import etree

from support import PANEL, pdf_text, squeezed

SPEC = PANEL + "models: {m: {formula: y ~ x}}\ntables: {t: {models: m}}\n"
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

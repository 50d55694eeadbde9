"""Text may flow past a table or figure, but nothing else may move or come out of order, in the PDF or from the .tex."""

import re

import pytest
from PIL import Image

from support import compile_latex, pdf_text

SPEC = """
data:
  few: {simulate: {x: 1:3}}
  some: {simulate: {x: 1:24}}
  many: {simulate: {x: 1:70}}
tables:
  small: {kind: data, data: few, caption: Small}
  tall: {kind: data, data: some, caption: Tall}
  long: {kind: data, data: many, caption: Long}
document: {body: body.md, formats: [pdf, tex]}
"""
HALF_A_PAGE = "FIRST.\n\n\\vspace{14cm}\n\nSECOND.\n\n"
TALL = '{{ table("tall") }}\n'


def printed(project, body):
    """The text of the PDF, and that of the compiled .tex."""
    Image.new("RGB", (600, 600)).save(project.folder / "square.png")
    project.build(SPEC, body=body)
    return pdf_text(project.out / "spec.pdf"), compile_latex(project.out / "spec.tex")


def landmarks(text):
    return " ".join(re.findall(r"[A-Z]{5,}|\(\d\)|Tall", text))


@pytest.mark.parametrize("exhibit", [TALL + "\n", TALL, "![Tall](square.png)\n\n"], ids=["table", "joined", "figure"])
def test_an_equation_and_its_sentence_stay_when_the_exhibit_before_them_moves(project, exhibit):
    for text in printed(project, HALF_A_PAGE + exhibit + "$$y = c$$ {#one}\nTHIRD.\n\nFOURTH.\n\n$$z = a$$ {#two}"):
        assert landmarks(text) == "FIRST SECOND (1) THIRD FOURTH (2) Tall"


def test_the_rest_of_a_paragraph_stays_when_the_table_within_it_moves(project):
    for text in printed(project, HALF_A_PAGE + f"THIRD\n{TALL}FOURTH.\n\nFIFTH."):
        assert landmarks(text) == "FIRST SECOND THIRD FOURTH FIFTH Tall"


@pytest.mark.parametrize(
    "second",
    [
        '{% call tip() %}\n{{ table("small") }}\n{% endcall %}',
        '- {{ table("small") }}',
        '> {{ table("small") }}',
        '{% call exercise() %}\n{{ table("small") }}\n{% endcall %}',
        '{{ table("long") }}',
    ],
    ids=["box", "list", "quotation", "exercise", "long"],
)
def test_a_table_that_stays_in_place_does_not_overtake_one_that_floats(project, second):
    for text in printed(project, f"{HALF_A_PAGE}{TALL}\n{second}\n\nTHIRD."):
        assert re.findall(r"Table (\d)\.", text)[:2] == ["1", "2"]


def test_a_footnote_in_a_caption_keeps_its_number_and_its_page(project):
    body = HALF_A_PAGE + "![Tall[^a]](square.png)\n\nTHIRD.[^b]\n\n[^a]: Of the caption.\n[^b]: Of the text."
    for text in printed(project, body):
        assert re.findall(r"(\d)\W+Of the (\w+)", text) == [("1", "caption"), ("2", "text")]
        assert all(("Tall" in page) == ("Of the caption" in page) for page in text.split("\f"))

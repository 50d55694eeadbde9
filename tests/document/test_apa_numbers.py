"""Under `style: apa`, live numbers that cannot pass 1 have no leading zero. The values are R's."""

import pytest

from support import PANEL, squeezed

SPEC = (
    PANEL,
    "models: {m: {formula: y ~ x + z + kind}}",
    "analyses: {rows: {kind: estimates, model: m}, c: {kind: compute, columns: {r: -0.25}}}",
)
PRINTED = {
    "models.m.p.z | p_value": "= .025",
    "models.m.p.x | p_value": "&lt; .001",
    "0.5 | p_value": "= .500",
    "models.m.p.z | num(3)": ".025",
    "models.m.r_squared": ".4279126",
    "models.m.r_squared | signif(2)": ".43",
    "models.m.r_squared | round(2)": ".43",
    "analyses.rows.p_value[2] | num": ".02",
    "analyses.rows.p.z | num": ".02",
    "analyses.c.r | bounded | num": "-.25",
    "analyses.c.r | bounded": "-.25",
    "analyses.c.r | num": "-0.25",
    "models.m.coef.z | num": "-0.27",
    "models.m.se.z | num": "0.12",
    "(1 - models.m.r_squared) | num": "0.57",
    "models.m.r_squared | sqrt | num": "0.65",
    "models.m.p.x | percent": "0.0%",
    "numbers.fit": ".43",
    "numbers.fit | num(3)": ".428",
}


def test_only_bounded_numbers_lose_their_zero(project):
    body = "\n\n".join(f"Value {index}: {{{{ {expression} }}}};" for index, expression in enumerate(PRINTED))
    numbers = "numbers: {fit: models.m.r_squared | num}"
    project.build(*SPEC, numbers, "document: {body: body.md, formats: html, style: apa}", body=body)
    page = squeezed(project.text("spec.html"))
    assert [text for index, text in enumerate(PRINTED.values()) if f"Value {index}: {text};" not in page] == []


@pytest.mark.parametrize(
    ("keys", "printed"),
    [
        ("document: {formats: html, style: apa}", ".43"),
        ("document: {formats: html, style: apa, language: de}", ",43"),
        ("defaults: {tables: {style: apa}}", ".43"),
        ("defaults: {tables: {style: apa}}\ndocument: {formats: html, style: plain}", "0.43"),
        ("document: {formats: html}", "0.43"),
    ],
)
def test_the_style_holds_in_captions_and_numbers_but_not_in_the_sheet(project, keys, printed):
    project.build(
        *SPEC,
        keys,
        "for_each: {run: [a]}",
        "numbers: {fit: models.m.r_squared | num, test: models.m.p.z | p_value}",
        "tables: {t: {kind: data, data: c, caption: 'Fit {{ models.m.r_squared | num }}'}}",
    )
    assert f"Fit {printed}" in project.text("a/tables/t.txt")
    assert f"{{\\fit}}{{{printed}}}" in project.text("a/numbers.tex").replace("{,}", ",")
    assert "0.43" in project.text("numbers.csv")
    assert "= 0.025" in project.text("numbers.csv")


def test_a_number_past_one_is_not_bounded(project):
    assert "remove the filter" in project.refuse(*SPEC, "numbers: {wanted: models.m.coef.x | bounded | num}")

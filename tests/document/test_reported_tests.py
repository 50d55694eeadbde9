"""The filter `test`. The numbers are R's, from tests/reference/means.json and answers.json."""

import zipfile

import pytest

from support import PANEL, R, answers

MEANS = answers("means")
SPEC = """
models:
  sloped: {formula: y ~ kind * x + region + log(w)}
  ols: {formula: y ~ x + z + kind}
  logit: {formula: event ~ x * z + kind, family: logit}
  counts: {formula: count ~ kind * region + z + offset(log(w)), family: poisson}
analyses:
  third: {kind: anova, model: sloped, type: 3}
  ratios: {kind: anova, model: counts, type: 2}
  pairs: {kind: marginal_means, model: sloped, of: kind, by: x, at: {x: [-1, 2]}, contrasts: pairwise, adjust: sidak}
  joint: {kind: test, model: logit, hypotheses: z = 0}
  slopes: {kind: slopes, model: ols}
  rows: {kind: estimates, model: ols}
  checks: {kind: diagnostics, model: ols, tests: [breusch_pagan, reset, vif]}
  typed: {kind: compute, columns: {symbol: '"r"', statistic: '-0.451', df: '38', p_value: '0.0035'}}
  bare: {kind: compute, columns: {statistic: '3', df: '38', p_value: '0.0035'}}
"""


def printed(project, *expressions, settings=""):
    body = "\n\n".join(f"@@{{{{ {expression} }}}}" for expression in expressions).replace("@@", "Then ")
    project.build(PANEL, SPEC, f"document: {{body: body.md, formats: [tex, html, docx]{settings}}}", body=body)
    paragraphs = project.text("spec.html").split("<p>Then ")[1:]
    return [text.partition("</p>")[0].replace("\u00a0", "~") for text in paragraphs]


def statistic_of(model, term):
    position = R["models"][model]["terms"].index(term)
    return R["models"][model]["estimate"][position] / R["models"][model]["std_error"][position]


def test_each_row_says_which_test_it_is(project):
    third, ratios, pairs = MEANS["anovas"]["sloped_3"], MEANS["anovas"]["counts_2"], MEANS["means"]["sidak"]
    df = R["models"]["ols"]["fit"]["nobs"] - 5
    slope = f"<em>t</em>({df})~=~{statistic_of('ols', 'x'):.2f}, <em>p</em>~&lt;~0.001"
    z = statistic_of("logit", "z")
    expected = {
        'analyses.third | test("kind:x")': (
            f"<em>F</em>(2,~{pairs['df'][0]})~=~{third['statistic'][4]:.2f}, <em>p</em>~=~{third['p_value'][4]:.3f}"
        ),
        "analyses.ratios[0] | test(digits=1)": f"χ²(2)~=~{ratios['statistic'][0]:.1f}, ",
        'analyses.pairs | test("mid - low", x=2)': f"<em>p</em>~=~{pairs['p_value'][5]:.3f}",
        'models.ols | test("x")': slope,
        'analyses.slopes | test("x")': slope,
        'analyses.rows | test("x")': slope,
        'models.logit | test("z")': f"<em>z</em>~=~{z:.2f}".replace("-", "−"),
        "analyses.joint | test": f"χ²(1)~=~{z**2:.2f}",
        "models.ols | test": f"<em>F</em>(4,~{df})",
        'analyses.checks | test("breusch_pagan")': "χ²(4)~=~",
        'analyses.checks | test("reset")': f"<em>F</em>(2,~{df - 2})",
    }
    for text, wanted in zip(printed(project, *expected), expected.values(), strict=True):
        assert wanted in text


def test_apa_style_in_every_format(project):
    assert printed(project, "analyses.typed | test", settings=", style: apa") == [
        "<em>r</em>(38)~=~−.45, <em>p</em>~=~.004"
    ]
    assert r"\emph{p}~=~.004" in project.text("spec.tex")
    with zipfile.ZipFile(project.out / "spec.docx") as word:
        assert "\u00a0=\u00a0.004" in word.read("word/document.xml").decode()


def test_numbers_and_captions_keep_the_italics_and_the_language(project):
    project.build(
        PANEL,
        SPEC,
        """
        document: {language: de, formats: tex}
        numbers: {link: analyses.typed | test}
        tables: {t: {models: ols, notes: "{{ analyses.typed | test }}"}}
        """,
    )
    for name in ("numbers.tex", "tables/t.tex"):
        assert r"45; \emph{p}~=~0,004" in project.text(name)


@pytest.mark.parametrize(
    ("expression", "cure"),
    [
        ("analyses.bare | test", "add a column `symbol`"),
        ("analyses.third | test", "name 'kind', 'x'"),
        ('analyses.third | test("Residuals")', "has no p-value"),
        ("models.ols.p.x | test", 'write `models.m | test("x")`'),
    ],
)
def test_nothing_is_guessed(project, expression, cure):
    assert cure in project.refuse(PANEL, SPEC, f"numbers:\n  result: {expression}")

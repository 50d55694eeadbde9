"""The filter `test` on the analyses that compare groups."""

import re

from support import ROOT, pdf_text, squeezed

DATA = f"data: {{d: {{file: {(ROOT / 'data/colon.csv').as_posix()}}}}}"
SPEC = """
models:
  cox: {formula: 'Surv(time, status) ~ node4', family: cox}
  line: {formula: age ~ node4}
analyses:
  welch: {kind: comparison, of: [age, rx], by: sex}
  classical: {kind: comparison, of: age, by: rx, equal_variances: true}
  ranks: {kind: comparison, of: age, by: sex, test: wilcoxon}
  kruskal: {kind: comparison, of: age, by: rx, test: kruskal}
  signed: {kind: comparison, of: [obstruct, adhere], paired: true, test: wilcoxon}
  exact: {kind: comparison, of: perfor, by: sex, test: fisher}
  medians: {kind: survival, time: time, event: status, by: rx}
  ratios: {kind: subgroups, model: cox, of: node4, by: sex}
  differences: {kind: subgroups, model: line, of: node4, by: sex}
  constant: {kind: diagnostics, model: cox, tests: proportional_hazards}
document: {body: body.md, formats: [html]}
"""

# From t.test, chisq.test, oneway.test, wilcox.test, kruskal.test, fisher.test, survdiff, coxph, lm and cox.zph.
EXPECTED = {
    'welch | test("age")': "t(909.85) = −0.66, p = 0.512",
    'welch | test("rx")': "χ²(2) = 7.13, p = 0.028",
    "classical | test": "F(2, 926) = 0.24, p = 0.785",
    "ranks | test": "W = 105772.50, p = 0.639",
    "kruskal | test": "H(2) = 0.44, p = 0.804",
    "signed | test": "V = 19760.00, p = 0.005",
    "exact | test": "p = 1.000",
    "medians | test": "χ²(2) = 11.68, p = 0.003",
    'ratios | test("sex", "1")': "z = 6.17, p < 0.001",
    'differences | test("sex", "1")': "t(925) = −2.42, p = 0.016",
    'constant | test("GLOBAL")': "χ²(1) = 6.29, p = 0.012",
}


def test_each_analysis_names_its_statistic(project):
    project.write("body.md", "\n\n".join("{{ analyses." + expression + " }};" for expression in EXPECTED))
    project.build(DATA, SPEC)
    text = squeezed(re.sub("<.*?>", "", project.text("spec.html"))).replace("&lt;", "<")
    assert squeezed("; ".join(EXPECTED.values())) in text


def test_rows_with_different_tests_need_a_choice(project):
    project.write("body.md", "{{ analyses.welch | test }}")
    assert "has 2 such rows" in project.refuse(DATA, SPEC)


def test_a_pdf_never_breaks_a_line_after_a_decimal_point(project):
    project.write("body.md", "\n\n".join("i" * length + " and *p*\u00a0<\u00a0.001," * 12 for length in range(1, 14)))
    project.build("document: {body: body.md, formats: [pdf]}")
    assert pdf_text(project.out / "spec.pdf").count(".001") == 12 * 13

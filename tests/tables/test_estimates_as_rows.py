"""Rows with a `term` and an `estimate` stand where a model does. The expected numbers are R's, or follow by hand."""

import math
import re
from statistics import NormalDist

import pytest

from support import PANEL, squeezed

MODELS = """
models:
  m: {data: d, formula: y ~ x + z + kind}
  within: {data: d, formula: y ~ x + z | firm, se: {cluster: firm}, weights: w}
  logit: {data: d, formula: event ~ x + z, family: logit}
  regions: {data: d, formula: y ~ x + z, split: region}
"""
ANALYSES = """
analyses:
  boot: {kind: bootstrap, model: m, replications: 50, seed: 5}
  total: {kind: delta_method, model: m, of: {both: x + z}}
"""


def spec(table="", data="", analyses="", more=""):
    tables = f"tables: {{t: {{formats: txt, {table}}}}}" if table else ""
    return PANEL + f"  {data}", MODELS, ANALYSES + f"  {analyses}", tables, more


def typed(*lines):
    return 'typed: {csv: "' + "\\n".join(lines) + '\\n"}'


def whole(project):
    return squeezed(project.text("tables/t.txt"))


def numbers(project, *expressions, **parts):
    names = [f"value{letter}" for letter in "abcdefghijklmnop"]
    more = "numbers:\n" + "".join(f"  {name}: {expression}\n" for name, expression in zip(names, expressions))
    project.build(*spec(more=more, **parts))
    written = re.findall(r"\\value\w\}\{(.*)\}", project.text("numbers.tex"))
    return [float(re.sub(r"\\ensuremath\{-\}|\$-\$|\\textminus\{\}", "-", text)) for text in written]


def test_a_bootstrap_and_a_sum_stand_beside_their_model(project):
    table = "models: [m, boot, total], digits: 4, uncertainty: [se, ci], labels: {kind: Kind}"
    lines = project.build(*spec(table)).lines()
    # In R: lm, then set.seed(5) and 50 refits to sample(n, replace = TRUE).
    at = lines.index("Kind: mid 1.0687 *** 1.0687 ***")
    assert lines[at + 1] == "(0.2860) (0.2770)"
    assert lines[at + 2].endswith("[0.5087, 1.5476]")
    assert lines[at + 3 : at + 6] == ["both 0.7543 ***", "(0.1597)", "[0.4394, 1.0691]"]
    assert {"R^2 0.4279", "Num. obs. 212 212 212"} <= set(lines)
    assert "bootstrap standard errors (50 resamples of the rows), with normal p-values" in whole(project).lower()
    assert "Delta-method estimates from least squares in (3)" in whole(project)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "bootstrap standard errors (20 resamples of the 23 clusters by firm)"),
        ("de", "20 ziehungen der 23 cluster nach firm"),
        ("es", "20 remuestras de los 23 conglomerados por firm"),
        ("fr", "20 rééchantillonnages des 23 grappes par firm"),
        ("pt", "20 reamostragens dos 23 clusters por firm"),
    ],
)
def test_the_note_says_what_was_resampled(project, language, words):
    analysis = "b: {kind: bootstrap, model: within, replications: 20}"
    document = f"document: {{language: {language}, formats: html}}"
    project.build(*spec("models: b", analyses=analysis, more=document))
    assert words in whole(project).lower()


def test_rows_keep_the_effects_and_weights_of_their_model_and_typed_rows_claim_none(project):
    analysis = "ratio: {kind: delta_method, model: within, of: {ratio: x / z, e: exp(x)}, against: [1, 0]}"
    table = "models: [within, ratio, m, typed], indicate: {Controls: z}"
    lines = project.build(*spec(table, typed("term,estimate", "x,1.5"), analysis)).lines()
    assert {"Firm fixed effects Yes Yes No", "Controls Yes Yes Yes"} <= set(lines)
    assert any(re.fullmatch(r"e \d\.\d\d", line) for line in lines)
    assert all(words in whole(project) for words in ("Weighted by w in (1) and (2)", "ratio tested against 1"))
    assert "NA" not in whole(project)


def test_each_fit_is_a_column_with_its_source_s_level(project):
    analysis = "sums: {kind: delta_method, model: regions, of: {both: x + z}}"
    lines = project.build(*spec("models: [sums, sums.south], stars: []", analyses=analysis)).lines()
    assert {"east north south west south", "both 0.43 0.78 0.80 0.67 0.80", "Num. obs. 48 48 57 59 57"} <= set(lines)
    assert numbers(project, "analyses.sums.west.coef.both", analyses=analysis) == pytest.approx([0.6718022])
    assert "name one first" in project.refuse(
        *spec(analyses=analysis, more="numbers: {wanted: analyses.sums.coef.both}")
    )


def test_typed_rows_get_the_tests_that_their_columns_allow(project):
    rows = typed("model,term,estimate,std.error,nobs", "2019,x,0.5,0.25,100", "2019,z,,,100", "2020,x,0.7,,50")
    lines = project.build(*spec("models: typed, uncertainty: [se, p]", rows)).lines()
    assert {"2019 2020", "x 0.50 * 0.70", "(0.25)", "[0.046]", "Num. obs. 100 50"} <= set(lines)
    assert "normal distribution" in whole(project)
    assert "dropped" not in whole(project)
    rows = typed("term,estimate,std_error,df", "x,1,1,1")
    # With one degree of freedom, t is Cauchy.
    expected = [0.5, 1 + math.tan(0.475 * math.pi)]
    assert numbers(project, "data.typed.p.x", "data.typed.conf_high.x", data=rows) == pytest.approx(expected)


def test_typed_ratios_are_shown_as_they_are_and_never_exponentiated_again(project):
    rows = typed("term,estimate,conf_low,conf_high,p_value", "x,1.5,1.1,2.05,0.011")
    lines = project.build(*spec("models: typed, uncertainty: ci", rows)).lines()
    assert {"x 1.50 *", "[1.10, 2.05]"} <= set(lines)
    assert "`conf_level`" in project.warnings
    assert "remove `exponentiate`" in project.refuse(*spec("models: typed, exponentiate: true", rows))
    rows = typed("term,estimate,conf_low,conf_high,conf_level", "x,1.5,1.1,2.05,0.9")
    project.build(*spec("models: typed, uncertainty: ci", rows))
    assert "90% confidence intervals" in whole(project)
    assert "conf_level" not in project.warnings


def test_only_logarithms_are_exponentiated(project):
    analyses = """b: {kind: bootstrap, model: logit, replications: 20}
  linear: {kind: delta_method, model: logit, of: {both: x + z}}
  odds: {kind: delta_method, model: logit, of: {odds: exp(x)}}
  mixed: {kind: delta_method, model: logit, of: {both: x + z, odds: exp(x)}}"""
    table = "models: [b, linear, odds], exponentiate: true, digits: 4, stars: []"
    lines = project.build(*spec(table, analyses=analyses)).lines()
    assert {"x 1.8198", "both 1.2390", "odds 1.8198"} <= set(lines)
    assert "Odds ratios in (1) and (2)" in whole(project)
    assert "not logarithms" in project.refuse(*spec("models: mixed, exponentiate: true", analyses=analyses))
    kept = "kept: {from: mixed, steps: [filter: term == 'both']}"
    assert "both 1.24" in project.build(*spec("models: kept, exponentiate: true", kept, analyses)).lines()
    again = "again: {from: b, steps: [mutate: {estimate: exp(estimate)}]}"
    assert "ratios already" in project.refuse(*spec("models: again, exponentiate: true", again, analyses))


def test_steps_keep_the_method_only_of_rows_that_they_leave_unchanged(project):
    kept = "rows: {from: boot, steps: [filter: term == 'x', select: [term, estimate, std_error]]}"
    assert "Num. obs. 212" in project.build(*spec("models: rows", kept)).lines()
    assert "bootstrap standard errors" in whole(project)
    changed = "rows: {from: boot, steps: [mutate: {std_error: 2 * std_error}]}"
    assert {"(0.15)", "Num. obs. 212"} <= set(project.build(*spec("models: rows", changed)).lines())
    assert "bootstrap" not in whole(project)
    stacked = "rows: {from: boot, steps: [bind_rows: total]}"
    assert {"x 1.02", "both 0.75 ***"} <= set(project.build(*spec("models: rows", stacked)).lines())
    assert "bootstrap" not in whole(project)


def test_prose_reads_rows_by_term_and_still_by_position(project):
    found = numbers(
        project,
        "analyses.total.coef.both",
        "models.total.se.both",
        "tables.t.total.conf_low.both",
        "analyses.total.conf_high.both",
        "analyses.total.conf_high[0]",
        "analyses.total.estimate",
        "data.total.nobs",
        "analyses.total.df.both",
        "analyses.boot.p.z",
        "models | length",
        table="models: [m, total]",
    )
    normal_p = 2 * NormalDist().cdf(-0.265305019 / 0.121222189)
    expected = [0.7542726, 0.1597001, 0.4394255, 1.06912, 1.06912, 0.7542726, 212, 207, normal_p, 4]
    assert found == pytest.approx(expected, rel=1e-5)


def test_a_coefficient_plot_draws_rows(project):
    figure = "figures: {f: {kind: coefficients, models: [m, boot, total, typed], formats: svg}}"
    project.build(*spec(data=typed("term,estimate", "published,1.5"), more=figure))
    assert all(word in project.text("plots/f.svg") for word in ("both", "published", "boot"))
    figure = "figures: {f: {kind: coefficients, models: [m, typed], labels: {kind: Kind}, formats: svg}}"
    project.build(*spec(data=typed("term,estimate", "kindlow,1.5"), more=figure))
    assert "kindlow" not in project.text("plots/f.svg")
    project.build(*spec(data=typed("term,estimate", "kindlow,1.5"), more=figure.replace("m, typed", "typed")))
    assert "95%" not in project.text("plots/f.svg")


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"table": "models: d"}, "the columns `term` and `estimate`"),
        ({"data": typed("term,estimate", "x,0.5***")}, "write bare numbers"),
        ({"data": typed("term,estimate,std_error", "x,0.5,-0.1")}, "without brackets"),
        ({"data": typed("term,estimate", "x,1", "x,2")}, "several rows for x"),
        ({"data": typed("term,estimate", "x,1", ",2")}, "drop_na: term"),
        ({"data": typed("model,term,estimate", "a,x,1", ",z,2")}, "drop_na: model"),
        ({"data": typed("term,estimate", "x,Inf")}, "leave it blank"),
        ({"data": typed("term,estimate", "x,")}, "no `estimate` at all"),
        ({"data": typed("term,estimate,conf_level", "x,1,95")}, "such as 0.95"),
        ({"data": "typed: {from: boot, steps: [filter: term == 'w']}"}, "has no rows"),
        ({"analyses": "typed: {kind: bootstrap, model: m, replications: 5, each_draw: true}"}, "`each_draw`"),
        ({"table": "models: [m, boot], common_sample: true"}, "the analysis boot has only rows"),
        ({"table": "models: boot, tests: {T: x}"}, "no covariance matrix"),
        ({"table": "models: m", "analyses": "a: {kind: test, model: boot, terms: x}"}, "needs a fitted model"),
    ],
)
def test_rows_that_cannot_stand_for_a_model_are_refused(project, parts, words):
    assert words in project.refuse(*spec(**{"table": "models: typed", **parts}))


def test_repeated_terms_become_columns_under_model(project):
    analysis = "at: {kind: slopes, model: m, of: x, at: {z: [0, 1]}}"
    assert "in a column `model`" in project.refuse(*spec("models: at", analyses=analysis))
    apart = "apart: {from: at, steps: [mutate: {model: 'paste(\"At\", z)'}]}"
    assert {"At 0 At 1", "x 1.02 *** 1.02 ***"} <= set(project.build(*spec("models: apart", apart, analysis)).lines())


def test_a_model_wins_over_a_dataset_of_its_name(project):
    lines = project.build(*spec("models: m", 'm: {csv: "term,estimate\\nx,9\\n"}')).lines()
    assert "x 1.02 ***" in lines


def test_a_cached_analysis_gives_the_same_table_and_a_changed_file_a_new_one(project):
    project.write("typed.csv", "term,estimate\nx,1\n")
    first = project.build(*spec("models: [boot, total, typed]", "typed: {file: typed.csv}")).text("tables/t.txt")
    project.write("typed.csv", "term,estimate\nx,2\n")
    project.build()
    assert not any("analysis" in name for name in project.rebuilt)
    assert project.text("tables/t.txt") == first.replace("1.00", "2.00") != first


def test_a_large_file_is_read_with_all_its_columns(project):
    project.write(
        "large.csv", "term,estimate,std_error,remark\n" + "".join(f"t{n},1,0.25,{'a' * 9000}\n" for n in range(250))
    )
    tables = "tables: {t: {models: large, terms: t1}, u: {kind: summary, data: large, columns: estimate}}"
    assert "(0.25)" in project.build("data: {large: {file: large.csv}}", tables).lines()


def test_a_table_of_a_skipped_model_s_rows_is_left_out(project):
    project.build(
        PANEL,
        "models: {m: {formula: y ~ x, optional: {min_rows: 1000}}}",
        "analyses: {twice: {kind: delta_method, model: m, of: {twice: 2 * x}}}",
        "tables: {t: {models: twice}}",
        "numbers: {there: 1 if models.twice else 0}",
    )
    assert not (project.out / "tables/t.txt").exists()
    assert r"{\there}{0}" in project.text("numbers.tex")


@pytest.mark.parametrize(
    "shown", ["table('t')", "figure('f')", "models.rows.coef.bob", "data.rows.coef.bob", "tables.t.rows.coef.bob"]
)
def test_other_students_rows_are_withheld(project, shown):
    project.write("roster.csv", "login,slope\nann,1.4142\nbob,2.7183\n")
    course = """
    params: {solutions: false}
    for_each: {student: {data: roster, key: login}}
    data:
      roster: {file: roster.csv}
      rows: {from: roster, steps: [%s mutate: {term: login, estimate: slope}]}
    tables: {t: {models: rows}}
    figures: {f: {kind: coefficients, model: rows}}
    document: {body: body.md, formats: html}
    """
    only_ann = {"params": {"student": "ann"}}
    assert "other students' rows" in project.refuse(course % "", body=f"{{{{ {shown} }}}}", **only_ann)
    project.build(
        course % "filter: login == params.student,", body=f"{{{{ {shown} }}}}".replace("bob", "ann"), **only_ann
    )

"""Models and analyses that are pooled over imputations, against mice and marginaleffects."""

import math
import shutil

import numpy as np
import pytest

from regpress.analyses.marginal.slopes import Slopes
from regpress.models.rubin import joint_df, pool
from support import REFERENCE, answers

R = answers("pooled")
DATA = "data:\n  d: {file: imputed.csv, factors: {stage: [a, b, c]}}"
MODELS = {
    "ols": "formula: y ~ x + arm + stage",
    "weighted": "formula: y ~ x + arm, weights: w",
    "logit": "formula: event ~ x + arm + stage, family: logit",
    "poisson": "formula: visits ~ x + arm, family: poisson",
    "cox": "formula: 'Surv(time, event) ~ x + arm', family: cox",
    "ordered": "formula: stage ~ x + arm, family: ordered_logit",
    "spline": "formula: 'y ~ poly(x, 2)'",
    "clustered": "formula: y ~ x + arm, se: {cluster: clinic}",
    "absorbed": "formula: y ~ x + arm | clinic, se: iid",
    "instrumented": "formula: y ~ 1 | x ~ z",
}


@pytest.fixture(autouse=True)
def _imputed(project):
    shutil.copy(REFERENCE / "imputed.csv", project.folder)


def models(**keys):
    return "models:\n" + "".join(f"  {name}: {{{text}, imputations: .imp}}\n" for name, text in keys.items())


OLS = models(m=MODELS["ols"])


def assert_coefficients(model, expected, rel=1e-6):
    rows = model["coefficients"]
    for field, values in expected.items():
        found = model["estimator"]["details"]["pooled"]["fmi"] if field == "fmi" else [row[field] for row in rows]
        for row, number, value in zip(rows, found, values):
            if field != "p_value" or row["role"] == "coefficient":
                assert number == pytest.approx(value, rel=rel), (model["name"], field, row["term"])


def assert_rows(project, name, expected):
    for column, values in expected.items():
        assert project.column(name, column) == pytest.approx(values, rel=1e-4), (name, column)


def test_coefficients_and_statistics_are_those_of_mice(project):
    project.build(DATA, models(**MODELS, mixed="formula: y ~ x + arm + (1 | clinic)"))
    for name, expected in R["models"].items():
        assert_coefficients(project.model(name), expected, rel=1e-3 if name == "ordered" else 1e-5)
    assert_coefficients(project.model("mixed"), R["mixed"], rel=1e-4)
    # The intercept is estimated from 12 clinics, whatever the number of rows.
    assert project.model("mixed")["terms"]["(Intercept)"]["df"] < 20
    fit = project.model("ols")["fit"]
    assert (fit["nobs"], fit["imputations"], fit["aic"], fit["sigma"]) == (96, 5, None, None)
    assert [fit["r_squared"], fit["adj_r_squared"]] == pytest.approx(R["r_squared"] + R["adj_r_squared"])
    assert [fit["f_statistic"], fit["f_p_value"]] == pytest.approx(R["overall"]["statistic"] + R["overall"]["p_value"])
    assert fit["largest_fmi"] == pytest.approx(max(R["models"]["ols"]["fmi"]))


def test_every_other_estimator_averages_its_fits(project):
    kinds = {
        "multinomial": "formula: stage ~ x, family: multinomial",
        "negative_binomial": "formula: visits ~ x, family: negative_binomial",
        "tobit": "formula: visits ~ x, family: tobit",
        "quantile": "formula: y ~ x, kind: quantile",
        "conditional": "formula: event ~ x + strata(clinic), family: conditional_logit",
        "reduced": "formula: y ~ x, se: {type: CR2, cluster: clinic}",
    }
    apart = "".join(f"  {name}_each: {{{keys}, split: .imp, where: .imp > 0}}\n" for name, keys in kinds.items())
    project.build(DATA, models(**kinds) + apart, f"tables:\n  t: {{models: [{', '.join(kinds)}]}}")
    for name in kinds:
        fits = [project.model(f"{name}_each.{number}")["coefficients"] for number in range(1, 6)]
        estimates, errors = (
            np.array([[row[key] for row in fit] for fit in fits], dtype=float) for key in ("estimate", "std_error")
        )
        total = (errors**2).mean(axis=0) + 1.2 * estimates.var(axis=0, ddof=1)
        assert_coefficients(project.model(name), {"estimate": estimates.mean(axis=0), "std_error": np.sqrt(total)})


def test_each_variant_is_pooled(project):
    project.build(DATA, models(m="formula: '. ~ x + sw(w, z)', outcomes: [y, visits], split: arm"))
    (path,) = (project.out / "models").glob("m.y*2*drug.json")
    model = project.model(path.stem)
    assert_coefficients(model, R["split"])
    assert model["fit"]["nobs"] == 48


def test_analyses_are_those_of_mice_and_marginaleffects(project):
    project.build(
        DATA,
        models(m=MODELS["ols"], logit=MODELS["logit"], product="formula: y ~ x * arm", simple="formula: y ~ x"),
        """
        analyses:
          stage: {kind: test, model: m, terms: stage}
          logit_stage: {kind: test, model: logit, hypotheses: [stageb = 0, stagec = 0]}
          slopes: {kind: slopes, model: product, of: x}
          risks: {kind: predictions, model: logit, over: arm, average: true}
          risk_slopes: {kind: slopes, model: logit, of: x}
          line: {kind: predictions, model: simple, over: x, points: 2}
          ratio: {kind: delta_method, model: m, of: {ratio: x / armdrug}, against: 1}
          terms: {kind: estimates, model: m}
        """,
    )
    for name in ("stage", "logit_stage", "slopes", "risks", "risk_slopes", "line", "ratio"):
        assert_rows(project, name, R[name])
    assert_rows(project, "terms", R["models"]["ols"])
    assert_rows(project, "ratio", {"statistic": [(R["ratio"]["estimate"][0] - 1) / R["ratio"]["std_error"][0]]})
    assert project.column("risks", "p_value") == [None, None]


def test_an_analysis_may_mix_pooled_models_with_others(project):
    others = "  three: {formula: y ~ x, imputations: .imp, where: .imp <= 3}\n  one: {formula: y ~ x, where: .imp == 0}"
    analysis = "analyses:\n  a: {kind: slopes, models: [m, three, one], of: x}"
    project.build(DATA, OLS + others, analysis, "tables:\n  t: {models: a, formats: txt}")
    for field in ("estimate", "std_error", "p_value"):
        expected = [project.model(name)["terms"]["x"][field] for name in ("m", "three", "one")]
        assert project.column("a", field) == pytest.approx(expected)
    assert "Pooled over 5 imputations by Rubin’s rules in" in " ".join(project.lines())
    assert "pooled over 3 imputations" in " ".join(project.lines())


def test_a_table_pools_its_tests_and_counts(project):
    keys = "tests: {Stages: stage}, term_tests: true, cells: ['{estimate} n={n}', '{p_value}'], formats: txt"
    project.build(DATA, OLS, f"tables:\n  t: {{models: m, {keys}}}")
    text = " ".join(project.lines())
    assert f"{R['stage']['statistic'][0]:.2f}" in text
    assert text.count(f"{R['stage']['p_value'][0]:.3f}") == 2
    assert f"n={R['stage_counts'][1]:.0f}" in text
    assert "Num. obs. 96" in text
    assert "Pooled over 5 imputations by Rubin’s rules." in text


@pytest.mark.parametrize("style", ["apa", "medical"])
def test_the_styles_take_pooled_models(project, style):
    both = models(m=MODELS["ols"], logit=MODELS["logit"])
    project.build(DATA, both, f"tables:\n  t: {{models: [m, logit], style: {style}, formats: txt}}")
    assert "5 imputations" in " ".join(project.lines())


def test_a_pooled_fit_opens_from_the_cache_and_from_its_file(project):
    project.build(DATA, OLS)
    project.write("saved.json", project.text("models/m.json"))
    analyses = """
        analyses:
          a: {kind: test, model: m, terms: stage}
          b: {kind: delta_method, model: m, of: {ratio: x / armdrug}}
        """
    for source in (OLS, "models:\n  m: {results: saved.json}"):
        project.build(DATA, source, analyses)
        assert_rows(project, "a", R["stage"])
        assert_rows(project, "b", R["ratio"])


@pytest.mark.parametrize(
    ("part", "named"),
    [
        ("analyses:\n  a: {kind: anova, model: m}", "`kind: anova`"),
        ("analyses:\n  a: {kind: fitted, model: m}", "`kind: fitted`"),
        ("analyses:\n  a: {kind: compute, columns: {r: residuals(m)}}", "the analysis a"),
        ("tables:\n  t: {models: m, statistics: [breusch_pagan]}", "`breusch_pagan`"),
        ("tables:\n  t: {models: m, terms: arm, statistics: [control_mean]}", "`control_mean`"),
        ("tables:\n  t: {models: m, common_sample: true}", "`common_sample`"),
        ("tables:\n  t: {kind: summary, model: m}", "the table t"),
    ],
)
def test_what_cannot_pool_is_refused_by_name(project, part, named):
    message = project.refuse(DATA, OLS, part)
    assert named in message
    assert "`where: .imp == 1` and without `imputations`" in message
    project.build(DATA, OLS.replace("imputations: .imp", "where: .imp == 1"), part)


def test_a_figure_of_residuals_is_refused(project):
    assert "the figure f" in project.refuse(DATA, OLS, "figures:\n  f: {kind: residuals, model: m}")


def test_an_analysis_must_declare_that_it_pools_itself(project, monkeypatch):
    monkeypatch.delattr(Slopes, "pooling")
    monkeypatch.setattr(Slopes.__base__, "pooling", "each_imputation")
    assert "`kind: slopes` cannot be" in project.refuse(DATA, OLS, "analyses:\n  a: {kind: slopes, model: m}")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("formula: y ~ x, where: .imp < 2", "pooling takes 2 to 1,000 imputations"),
        ("formula: y ~ x, split: .imp", "remove one of the two"),
        ("formula: y ~ x, se: {cluster: clinic, bootstrap: wild}", "remove `bootstrap` from `se`"),
        ("formula: y ~ factor(x > 0 & .imp == 2) + z", "cannot be pooled"),
    ],
)
def test_models_that_cannot_be_pooled(project, keys, message):
    assert message in project.refuse(DATA, models(m=keys))


def test_a_sample_that_varies_has_its_mean_size(project):
    project.build(DATA, models(m="formula: y ~ z, where: stage == 'b'"))
    assert project.model()["fit"]["nobs"] == round(R["stage_counts"][1])
    assert "N is their mean" in project.warnings


def test_degrees_of_freedom_at_their_limits():
    # With no variance between imputations, Barnard and Rubin's formula leaves v (v + 1) / (v + 3).
    assert pool(np.ones((3, 1)), np.ones((3, 1)), 10.0).df == pytest.approx(110 / 13)
    assert pool(np.ones((3, 1)), np.ones((3, 1)), math.inf).df == math.inf
    assert joint_df(20, 3, 0.5, 1e9) == pytest.approx(joint_df(20, 3, 0.5, math.inf), rel=1e-5)
    assert 0 < joint_df(2, 2, 0.5, 5) < 5


def test_an_odds_ratio_of_predictions_is_the_pooled_coefficient(project):
    relative = "kind: predictions, model: m, at: {x: 1}, relative_to: {x: 0}"
    analyses = f"analyses:\n  ratio: {{{relative}}}\n  difference: {{{relative}, comparison: difference}}"
    project.build(DATA, models(m=MODELS["logit"]), analyses)
    of_x = {name: values[1] for name, values in R["models"]["logit"].items()}
    expected = {name: [math.exp(of_x[name])] for name in ("estimate", "conf_low")}
    assert_rows(project, "ratio", expected | {"p_value": [of_x["p_value"]]})
    estimate, low, high = (project.column("difference", name)[0] for name in (*expected, "conf_high"))
    assert (low + high) / 2 == pytest.approx(estimate)
    assert project.column("difference", "p_value")[0] < 1

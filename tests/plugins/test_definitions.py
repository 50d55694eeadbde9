"""What each kind of plug-in gets and returns, and how its mistakes are reported."""

import json
import textwrap

import numpy as np
import pandas as pd
import pytest

import regpress
from support import PANEL, REFERENCE

ROWS = pd.read_csv(REFERENCE / "panel.csv")
SMALL = 'data: {d: {csv: "x,y,g\\n1,2,a\\n2,1,a\\n4,7,b\\n8,9,b\\n9,,c\\n16,20,d"}}'
STATSMODELS = """
@plugin.model("sm")
def sm(data, formula, weights=1.0, se: Literal["iid", "HC1"] = "iid", cluster=None):
    import statsmodels.formula.api as smf

    model = smf.wls(formula, data, weights=weights)
    if cluster is not None:
        return model.fit(cov_type="cluster", cov_kwds={"groups": cluster}, use_t=True)
    return model.fit(cov_type="nonrobust" if se == "iid" else se, use_t=True)
"""
BY_HAND = """
@plugin.model("by_hand")
def by_hand(data, formula):
    y, x = formula.matrices()
    values, (squares,), *_ = np.linalg.lstsq(x, y)
    df = len(y) - len(values)
    errors = np.sqrt(np.diag(np.linalg.inv(x.T @ x)) * squares / df)
    return {"term": x.columns, "estimate": values, "std_error": errors, "df": df}
"""
ESTIMATOR = """
@plugin.model("normal")
class Normal(plugin.Estimator):
    link = "identity"
    more: plugin.Equation | None = None
    tags: list[str] = []

    def fit(self, data):
        terms, columns = data.terms, data.columns(data.terms)
        if self.more:
            other = self.more.data(data)
            terms, columns = terms + other.terms[1:], columns + other.columns(other.terms[1:])
        x = np.column_stack(columns)
        bread = np.linalg.inv(x.T @ x)
        values = bread @ x.T @ data.y
        residuals = data.y - x @ values
        df = len(x) - len(values)
        return plugin.estimate(
            terms, values, bread, scores=x * residuals[:, None], dispersion=residuals @ residuals / df, df=df,
            statistics={"spread": residuals.std()},
        )
"""


def plugins(project, *code):
    head = "from typing import Literal\nimport numpy as np\nfrom regpress import plugin\n"
    return [project.write("mine.py", head + "\n".join(map(textwrap.dedent, code)))]


def numbers(project, name):
    keys = ("estimate", "std_error", "p_value", "conf_low")
    return {(term, key): row[key] for term, row in project.model(name)["terms"].items() for key in keys}


def test_a_function_gets_copies_of_each_group_and_plain_settings(project):
    code = """
    @plugin.function
    def shifted(x, times=1):
        assert isinstance(times, int)
        x -= x.min()
        return x * times

    @plugin.function
    def shout(words):
        return [word.upper() for word in words]
    """
    spec = SMALL[:-2] + ', save: csv, steps: [{mutate: {s: "shifted(x, times = 2)", t: shout(g)}, by: g}]}}'
    project.build(spec, plugins=plugins(project, code))
    assert project.column("d", "s") == [0, 2, 0, 8, 0, 0]
    assert project.column("d", "x") == [1, 2, 4, 8, 9, 16]
    assert project.column("d", "t") == list("AABBCD")


def test_only_an_elementwise_function_is_applied_to_new_values(project):
    code = "@plugin.function{}\ndef square(x): return x * x"
    spec = """
    models: {m: {formula: y ~ square(x)}, same: {formula: y ~ I(x^2)}}
    analyses: {p: {kind: predictions, models: [m, same], at: {x: 3}}, s: {kind: slopes, models: [m, same]}}
    """
    message = project.refuse(SMALL, spec, plugins=plugins(project, code.format("")))
    assert "elementwise=True" in message
    project.build(plugins=plugins(project, code.format("(elementwise=True)")))
    for analysis in "ps":
        ours, same = project.column(analysis, "estimate")
        assert ours == pytest.approx(same, rel=1e-6)


def test_a_filters_text_stays_text(project):
    code = """
    from markupsafe import Markup
    @plugin.filter
    def loud(value): return Markup(f"<b>*{value}*</b>")
    """
    project.build("document: {body: body.md, formats: html}", body="{{ 3 | loud }}", plugins=plugins(project, code))
    assert "&lt;b&gt;*3*&lt;/b&gt;" in project.text("spec.html")


def test_an_analysis_gets_copies_of_frames_and_fits(project):
    code = """
    @plugin.analysis("both")
    def both(data, model, scale: float = 1):
        total, slope = data["x"].sum(), model.estimates[1]
        data.loc[:, "x"] = 0
        model.statistics["nobs"] = 0
        return [{"code": "01", "total": total * scale, "slope": slope}]
    """
    spec = """
    models: {m: {formula: x ~ I(x / 4)}}
    analyses: {a: {kind: both, model: m, scale: 0.5}, b: {kind: both, model: m}}
    """
    project.build(SMALL, spec, plugins=plugins(project, code))
    assert project.text("data/a.csv").splitlines()[1].startswith("01,20,")
    assert (project.column("b", "total"), project.column("b", "slope")) == ([40], [pytest.approx(4)])
    assert project.model()["fit"]["nobs"] == 6


@pytest.mark.parametrize("keys", ["where: x > 0", "weights: z^2", "se: HC1", "se: {cluster: firm}"])
def test_another_librarys_least_squares_equals_ours(project, keys):
    spec = f"models: {{ours: {{formula: y ~ x + z, {keys}}}, m: {{extends: ours, kind: sm}}}}"
    project.build(PANEL, spec, "tables: {t: {models: m}}", plugins=plugins(project, STATSMODELS))
    assert numbers(project, "m") == pytest.approx(numbers(project, "ours"))
    assert project.model()["se"]["clusters"] == project.model("ours")["se"]["clusters"]


def test_a_model_is_fitted_for_each_outcome_and_group_and_can_be_resampled(project):
    spec = """
    models:
      ours: {formula: . ~ x + factor(year > 2003), outcomes: [y, exp(z)], split: firm %% 2, confidence: 0.9}
      m: {extends: ours, kind: by_hand}
    analyses:
      a: {kind: bootstrap, model: ours, replications: 5}
      b: {kind: bootstrap, model: m, replications: 5}
      c: {kind: estimates, model: ours}
      e: {kind: estimates, model: m}
    tables: {t: {models: m}}
    """.replace("2003", str(ROWS["year"].median()))
    project.build(PANEL, spec, plugins=plugins(project, BY_HAND))
    assert project.column("b", "std_error") == pytest.approx(project.column("a", "std_error"))
    assert project.column("e", "conf_low") == pytest.approx(project.column("c", "conf_low"))
    for path in (project.out / "models").glob("m.*"):
        assert project.model(path.stem)["fit"]["nobs"] == project.model("ours" + path.stem[1:])["fit"]["nobs"]
    assert "exp(z)" in project.text("tables/t.txt")


def test_a_models_keys_are_typed_by_its_signature(project):
    code = """
    @plugin.model("echo")
    def echo(data, formula, name: list[int], lambda_=1, fit="a", **others):
        assert (name, lambda_, fit, others) == ([3], 0.5, "7", {"extra": [1, "b"]})
        assert list(data["g"].cat.categories) == ["a", "b", "d"] and formula == "y ~ x"
        return {"term": "x", "estimate": 1}
    """
    spec = """
    params: {p: 0.5}
    models: {m: {formula: y ~ x, kind: echo, name: 3, lambda: '{{ params.p }}', fit: 7, extra: [1, b]}}
    """
    project.build(SMALL, spec, "tables: {t: {models: m}}", plugins=plugins(project, code))
    assert "Num. obs. 5" in project.lines()
    assert "NA" not in project.text("tables/t.txt")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("alpah: 1", "unknown key 'alpah'; did you mean 'alpha'?"),
        ("alpha: much", "`alpha` must be a number"),
        ("tau: 0.5", "`tau` belongs to `kind: quantile`"),
        ("weights: x", "does not take weights; remove `weights`"),
        ("se: iid", "does not take these standard errors; remove `se`"),
        ("confidence: 0.9", "intervals are at 95%"),
    ],
)
def test_a_key_that_a_model_does_not_take_is_refused(project, keys, words):
    code = """
    @plugin.model("fixed")
    def fixed(data, formula, alpha=1.0): return {"term": "x", "estimate": 1, "conf_low": 0, "conf_high": 2}
    """
    spec = f"models: {{m: {{formula: y ~ x, kind: fixed, {keys}}}}}"
    assert words in project.refuse(SMALL, spec, plugins=plugins(project, code))


def test_errors_from_defaults_are_refused_until_the_model_leaves_them_empty(project):
    given = plugins(project, BY_HAND)
    spec = "defaults: {se: HC1}\nmodels: {m: {formula: y ~ x, kind: by_hand%s}}"
    assert "leave it empty" in project.refuse(SMALL, spec % "", plugins=given)
    project.build(SMALL, spec % ", se: ", plugins=given)


@pytest.mark.parametrize("se", ["iid", "HC1", "{cluster: firm}", "{driscoll_kraay: 1}"])
def test_a_whole_estimator_gets_every_covariance(project, se):
    spec = f"""
    defaults: {{se: {se}}}
    models: {{ours: {{formula: y ~ x + lag(z)}}, m: {{formula: y ~ x, kind: normal, more: ~ lag(z), tags: [a]}}}}
    tables: {{t: {{models: m, statistics: [spread, nobs]}}}}
    """
    project.build(PANEL, spec, plugins=plugins(project, ESTIMATOR))
    assert numbers(project, "m") == pytest.approx(numbers(project, "ours"))


def test_a_saved_model_opens_without_its_plugin(project):
    code = "@plugin.function(elementwise=True)\ndef twice(x): return 2 * x"
    spec = "models: {m: {formula: y ~ twice(x), kind: normal}, f: {formula: y ~ x, kind: by_hand}}"
    table = "tables: {t: {models: [m, f], statistics: [spread, nobs]}}"
    given = plugins(project, ESTIMATOR, BY_HAND, code)
    before = project.build(SMALL, spec, table, plugins=given, archive=True).lines()
    for name in "mf":
        project.write(f"{name}.json", project.text(f"models/{name}.json"))
    saved = "models: {m: {results: m.json}, f: {results: f.json}}"
    body = '{{ changes() }}\n\n{{ summary("m") }}'
    project.build(SMALL, saved, table, "document: {body: body.md, formats: html}", body=body, archive=True)
    assert project.lines() == before
    predictions = "analyses: {p: {kind: predictions, model: m, at: {x: 1}}}"
    assert "predictions" in project.refuse(SMALL, saved, predictions)
    project.build(plugins=given)


def test_an_extractor_reads_results_for_a_build_and_for_a_model(project):
    class Slope:
        value = 2.5

    @regpress.plugin.extractor(Slope)
    def read(result):
        return pd.Series({"x": result.value}), {"nobs": 7}

    model = regpress.plugin.model("slope")(lambda data, formula: Slope())
    project.write("spec.yaml", SMALL + "\nmodels: {m: {formula: y ~ x, kind: slope}}")
    fits = regpress.build(project.spec, project.out, models={"given": Slope()}, plugins=[read, model]).models
    assert [(fit.estimates[0], fit.statistics["nobs"]) for fit in fits.values()] == [(2.5, 7)] * 2


USES = {
    "function": ("@plugin.function\ndef f(x):", "models: {m: {formula: y ~ f(x)}}"),
    "filter": ("@plugin.filter\ndef f(x):", "numbers: {n: 1 | f}"),
    "analysis": ("@plugin.analysis('f')\ndef f(data):", "analyses: {a: {kind: f}}"),
    "model": ("@plugin.model('f')\ndef f(data, formula):", "models: {m: {formula: y ~ x, kind: f}}"),
    "estimator": (
        "@plugin.model('f')\nclass F(plugin.Estimator):\n  def fit(self, data):",
        "models: {m: {formula: y ~ x, kind: f}}",
    ),
}


@pytest.mark.parametrize("role", USES)
def test_an_exception_shows_the_plugins_frames_and_the_specs_line(project, role):
    head, spec = USES[role]
    message = project.refuse(SMALL, spec, plugins=plugins(project, head + " return np.linalg.inv([[0]])"))
    assert message.startswith("spec.yaml:2: the plug-in ")
    assert message.count("File ") == 1 and 'mine.py", line' in message and "np.linalg.inv([[0]])" in message
    assert message.endswith("LinAlgError: Singular matrix")
    assert not project.out.exists()
    assert "--plugin FILE" in project.refuse()


@pytest.mark.parametrize(
    ("role", "statement", "words"),
    [
        ("function", "return x[1:]", "function f returned 5 values for 6 rows"),
        ("function", "pass", "function f returned nothing"),
        ("function", "return {}", "function f returned a value of type dict"),
        ("filter", "return print", "filter f returned a value of type builtin_function_or_method"),
        ("analysis", "return 3", "analysis f returned a value of type int"),
        ("analysis", "return {'a': [1], 'b': [1, 2]}", "analysis f returned columns that make no table"),
        ("analysis", "raise SystemExit(0)", "SystemExit"),
        ("model", "return data", "model f returned the columns x, y and g"),
        ("model", "return 'x'", "model f returned a value of type str"),
        ("model", "return {'term': 'x', 'estimate': 'big'}", "model f returned something other than numbers"),
        ("model", "raise plugin.Fault('no {x}; add it')", "spec.yaml:2: the plug-in model f: no {x}; add it"),
        ("estimator", "return 1", "model f returned a value of type int"),
        ("estimator", "return plugin.estimate(['a'], [1], [[1]], dispersion=1, df=1)", "model f returned no scores"),
        ("estimator", "return plugin.estimate(['a'], [1], [[-1]], dispersion=1, df=1)", "positive definite"),
        ("estimator", "data.y[0] = 0", "read-only"),
        ("estimator", "data.workspace.frame['x'].values[0] = 0", "read-only"),
    ],
)
def test_what_a_plugin_returns_is_checked(project, role, statement, words):
    head, spec = USES[role]
    assert words in project.refuse(SMALL, spec, plugins=plugins(project, f"{head} {statement}"))


def test_a_lack_of_data_is_excused_but_an_exception_in_a_resample_is_not(project):
    code = """
    @plugin.model("picky")
    def picky(data, formula):
        if data["x"].duplicated().sum() > 1 or len(data) < 3:
            raise {}("too few distinct rows")
        return {{"term": "x", "estimate": data["x"].mean()}}
    """
    spec = """
    models: {m: {formula: y ~ x, kind: picky}%s}
    analyses: {b: {kind: bootstrap, model: m, replications: 20}}
    """
    given = plugins(project, code.format("plugin.InsufficientDataError"))
    project.build(SMALL, spec % ", few: {extends: m, where: x < 3, optional: true}", plugins=given)
    assert "left out" in project.warnings and project.column("b", "failed")[0] > 0
    assert "KeyError" in project.refuse(SMALL, spec % "", plugins=plugins(project, code.format("KeyError")))


def test_a_warning_becomes_the_builds(project):
    code = "import warnings\n" + USES["model"][0] + " warnings.warn('slow'); return {'term': 'x', 'estimate': 1}"
    assert "model f: slow" in project.build(SMALL, USES["model"][1], plugins=plugins(project, code)).warnings


def test_the_schema_and_the_export_know_a_plugins_parts(project):
    import jsonschema
    from click.testing import CliRunner

    from regpress.cli.app import app

    code = "@plugin.function\ndef twice(x): return 2 * x\n@plugin.analysis('n')\ndef n(data, by=0.5): return {'n': 1}"
    (path,) = plugins(project, BY_HAND, ESTIMATOR, code)
    schema = json.loads(CliRunner().invoke(app, ["schema", "--plugin", str(path)]).stdout)
    jsonschema.validate({"models": {"m": {"kind": "normal", "tags": ["a"]}}, "analyses": {"a": {"kind": "n"}}}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"analyses": {"a": {"kind": "n", "by": "x"}}}, schema)

    spec = """
    models: {m: {formula: y ~ x, kind: by_hand}, e: {formula: y ~ x, kind: normal}, f: {formula: y ~ twice(x)}}
    analyses: {a: {kind: n}}
    tables: {t: {models: m}}
    """
    project.build(SMALL, spec, plugins=[path])
    arguments = ["export", str(project.spec), "-o", str(project.folder / "r"), "--plugin", str(path)]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    script = (project.folder / "r" / "replicate.R").read_text("utf-8")
    for part in ("model m", "model e", "model f", "analysis a", "table t"):
        assert f"The {part} is left out" in script
    document = "document: {body: body.md, formats: html}"
    assert "has no R code" in project.refuse(SMALL, spec, document, body='{{ code("f") }}', plugins=[path])


def test_the_manuals_lasso_meets_the_conditions_of_its_optimum(project):
    from examples import blocks
    from support import ROOT

    files = {path: text for _, _, path, text in blocks(ROOT / "docs" / "plugins.md")}
    spec = "models: {m: {formula: y ~ x + z, kind: lasso, alpha: 0.05}}"
    project.build(PANEL, spec, plugins=[project.write("lasso.py", files["lasso.py"])])
    rows = ROWS.dropna(subset=["y", "x", "z"])
    intercept, *slopes = (row["estimate"] for row in project.model()["coefficients"])
    x = rows[["x", "z"]].to_numpy()
    assert x.T @ (rows["y"] - intercept - x @ slopes) / len(rows) == pytest.approx(0.05 * np.sign(slopes))

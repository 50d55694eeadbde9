"""Fits and figures that use a plug-in, once they are saved, pickled or given to a later call."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import regpress
from regpress import plugin

ROWS = pd.DataFrame({"x": [1, 2, 4, 8, 9, 16], "y": [2, 1, 7, 9, 8, 20], "g": list("abaabb")})
SLOPE, INTERCEPT = np.polyfit(ROWS.x, ROWS.y, 1)
TIMES = "from regpress import plugin\n@plugin.function(elementwise=True)\ndef times(x): return {} * x\n"
NORMAL = """
import numpy as np
from regpress import plugin

@plugin.model("normal", title="normal equations")
class Normal(plugin.Estimator):
    link = "identity"

    def fit(self, data):
        x = np.column_stack(data.columns(data.terms))
        bread = np.linalg.inv(x.T @ x)
        values = bread @ x.T @ data.y
        residuals = data.y - x @ values
        df = len(x) - len(values)
        variance = residuals @ residuals / df
        return plugin.estimate(data.terms, values, bread, scores=x * residuals[:, None], dispersion=variance, df=df)
"""


def predicted(fit, **options):
    analysis = {"kind": "predictions", "model": "m", "at": {"x": [10]}}
    return regpress.build({"models": {"m": fit}, "analyses": {"p": analysis}}, **options).data["p"].estimate[0]


def install(project, monkeypatch, package, name, code):
    project.write(f"site/{package}.py", code)
    project.write(f"site/{package}-1.dist-info/METADATA", f"Name: {package}\nVersion: 1\n")
    project.write(f"site/{package}-1.dist-info/entry_points.txt", f"[regpress.plugins]\n{name} = {package}\n")
    monkeypatch.syspath_prepend(project.folder / "site")


def saved(project, keys, **options):
    regpress.build({"data": {"d": ROWS}, "models": {"m": keys}}, project.out, **options)
    return {"results": project.out / "models" / "m.json"}


@pytest.mark.parametrize(
    ("keys", "code"),
    [({"formula": "y ~ times(x)"}, TIMES.format(2)), ({"formula": "y ~ x", "kind": "normal"}, NORMAL)],
    ids=["function", "estimator"],
)
def test_a_saved_model_predicts_only_with_the_code_that_fitted_it(project, monkeypatch, keys, code):
    monkeypatch.chdir(project.folder)
    path = project.write("mine.py", code)
    model = {"results": saved(project, keys, plugins=path)["results"].relative_to(project.folder)}
    assert predicted(model, plugins=path) == pytest.approx(INTERCEPT + 10 * SLOPE)
    with pytest.raises(regpress.Fault, match=r"load (it with --plugin|a plug-in)"):
        predicted(model)
    project.write("mine.py", code.replace("2 * x", "3 * x").replace("identity", "log"))
    for kind in ("predictions", "slopes"):
        with pytest.raises(regpress.Fault, match="has changed since m was fitted"):
            regpress.build({"models": {"m": model}, "analyses": {"a": {"kind": kind, "model": "m"}}}, plugins=path)


def test_a_saved_model_finds_its_installed_plugins(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    install(project, monkeypatch, "saved_times", "times", TIMES.format(2))
    install(project, monkeypatch, "saved_normal", "normal", NORMAL)
    path = saved(project, {"formula": "y ~ times(x)", "kind": "normal"})["results"]
    assert predicted({"results": path.relative_to(project.folder)}) == pytest.approx(INTERCEPT + 10 * SLOPE)


def test_a_fit_keeps_its_rows_and_its_plugin_but_not_a_changed_variable():
    factor = 2

    @plugin.function(elementwise=True)
    def times(x):
        return factor * x

    fit = regpress.fit("y ~ times(x)", ROWS, plugins=(each for each in [times]))
    assert f"{SLOPE:.3f}" in str(regpress.table({"kind": "slopes", "model": fit}, digits=3))
    assert "N" in str(regpress.table([fit, regpress.fit("y ~ x", ROWS)], common_sample=True))
    assert f"{SLOPE / 2:.2f}" in str(regpress.table(pickle.loads(pickle.dumps(fit))))
    factor = 3
    with pytest.raises(regpress.Fault, match="has changed since"):
        regpress.table({"kind": "slopes", "model": fit})


def test_fits_from_two_versions_of_a_plugin_share_a_table(project):
    fits = [regpress.fit("y ~ times(x)", ROWS, plugins=project.write("mine.py", TIMES.format(k))) for k in (2, 4)]
    text = str(regpress.table(fits, digits=3))
    assert f"{SLOPE / 2:.3f}" in text
    assert f"{SLOPE / 4:.3f}" in text


def test_a_pickled_estimator_opens_in_another_process(project):
    fit = regpress.fit("y ~ x", ROWS, kind="normal", plugins=project.write("mine.py", NORMAL))
    show = "print(regpress.table({'kind': 'slopes', 'model': fit}, digits=3), regpress.table(fit))"
    code = f"import pickle, sys, regpress; fit = pickle.load(sys.stdin.buffer); {show}"
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(fit), capture_output=True, check=True)
    assert f"{SLOPE:.3f}" in done.stdout.decode()
    assert "Normal equations" in done.stdout.decode()


def test_an_estimator_must_state_its_dispersion_and_df(project):
    path = project.write("mine.py", NORMAL.replace(", dispersion=variance, df=df", ""))
    with pytest.raises(regpress.Fault, match="'dispersion' and 'df'"):
        regpress.fit("y ~ x", ROWS, kind="normal", plugins=path)


def test_a_files_variables_start_afresh_in_each_call(project):
    code = "from regpress import plugin\nseen = []\n@plugin.function\ndef f(x): seen.append(1); return len(seen) * x"
    path = project.write("mine.py", code)
    first, second = (regpress.fit("y ~ f(x)", ROWS, plugins=[path, path]).estimates[1] for _ in range(2))
    assert first == second == pytest.approx(SLOPE)


def test_a_function_works_in_figures(project):
    path = project.write("mine.py", TIMES.format(100))
    keys = {"kind": "scatter", "x": "x", "y": "times(y)"}
    alone = regpress.figure(ROWS, plugins=path, **keys)
    stepped = regpress.figure(ROWS, plugins=path, kind="scatter", x="x", y="z", steps=[{"mutate": {"z": "times(y)"}}])
    built = regpress.build({"data": {"d": ROWS}, "figures": {"p": keys}}, plugins=path).figures["p"]
    for figure in (alone, stepped, built, regpress.figure([alone, stepped])):
        assert max(axes.get_ylim()[1] for axes in figure.matplotlib().axes) >= 2000


def test_a_students_manifest_names_no_plugin(project):
    given = [project.write("answer_is_42.py", TIMES.format(2))]
    project.write("body.md", "Fit it.\n\n::: solution\nDone.\n:::\n")
    editions = "editions: {student: {solutions: false}, key: {solutions: true}}"
    project.build(editions, "document: {body: body.md, formats: [html]}", plugins=given)
    for folder, is_named in (("", False), ("student/", False), ("key/", True)):
        assert ("answer_is_42" in str(json.loads(project.text(f"{folder}manifest.json")))) == is_named


def test_plugins_get_and_return_the_public_fit():
    @plugin.model("again", title="least squares again")
    def again(data, formula):
        return regpress.fit(str(formula), data)

    @plugin.analysis("rows")
    def rows(of: regpress.Fit):
        return of.tidy()

    assert plugin.Fit is regpress.Fit
    fit = regpress.fit("y ~ x", ROWS, kind="again", plugins=again)
    assert "Least squares again" in str(regpress.table(fit))
    with pytest.raises(regpress.Fault, match="gives only estimates"):
        regpress.figure(fit, kind="residuals")
    assert f"{SLOPE:.3f}" in str(regpress.table({"kind": "rows", "of": fit}, plugins=rows, digits=3))


@pytest.mark.parametrize("use_t", [True, False])
def test_a_librarys_result_gets_labels_and_the_confidence_asked_for(use_t):
    import statsmodels.api as sm

    results = []

    @plugin.model("sm")
    def model(data, formula, confidence):
        results.append(sm.OLS(*formula.matrices()).fit(use_t=use_t))
        return results[-1]

    fit = regpress.fit("y ~ x + g", ROWS, kind="sm", confidence=0.9, plugins=model)
    assert fit.tidy()[["conf_low", "conf_high"]].to_numpy() == pytest.approx(results[0].conf_int(0.1).to_numpy())
    assert "Group: b" in str(regpress.table(fit, labels={"g": "Group"}))


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"p_value": [0.5, 7]}, "the p-value 7"),
        ({"df": 0}, "`df` that is not positive"),
        ({"conf_low": 3, "conf_high": 0}, "`conf_low` above"),
        ({"term": "x"}, "the term x twice"),
    ],
)
def test_impossible_rows_are_refused(columns, words):
    rows = pd.DataFrame({"estimate": [1, 2], "std_error": 1}, index=["(Intercept)", "x"])

    @plugin.model("given")
    def given(data, formula):
        return rows

    assert list(regpress.fit("y ~ x", ROWS, kind="given", plugins=given).tidy().term) == ["(Intercept)", "x"]
    rows = rows.assign(**columns)
    with pytest.raises(regpress.Fault, match=words):
        regpress.fit("y ~ x", ROWS, kind="given", plugins=given)

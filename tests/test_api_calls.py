"""`fit`, `table`, `figure` and a dict for `build`, against R and against the same spec in YAML."""

import pickle
import runpy
import traceback
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regpress
from support import PANEL, REFERENCE, ROOT, R

DATA = pd.read_csv(REFERENCE / "panel.csv")
ROWS = DATA.dropna()
OLS = R["models"]["ols"]

pytestmark = pytest.mark.filterwarnings("ignore:.*(dropped|left out|lost different|only 19):UserWarning")

MODELS = """
models:
  a: {formula: y ~ treated + x, se: {cluster: firm}, weights: w}
  b: {formula: y ~ treated + z | year, where: firm < 20}
  groups: {formula: y ~ treated, split: kind}
  several: {formula: . ~ treated, outcomes: [y, count]}
  iv: {formula: y ~ 1 | x ~ q}
analyses:
  slopes: {kind: slopes, model: a}
  predicted: {kind: predictions, model: a, at: {x: "0:3"}}
"""
A = regpress.fit("y ~ treated + x", ROWS, se={"cluster": "firm"}, weights="w")
B = regpress.fit("y ~ treated + z | year", ROWS, where="firm < 20")
GROUPS = regpress.fit("y ~ treated", ROWS, split="kind")
SEVERAL = regpress.fit(". ~ treated", ROWS, outcomes=("y", "count"))
IV = regpress.fit("y ~ 1 | x ~ q", ROWS)
# Each as the keys in YAML, and the source and keywords of the same thing in Python.
TABLES = [
    ("models: [a, b], common_sample: true", [A, B], {"common_sample": True}),
    (
        "models: {'One {n}': a, Two: b}, column_groups: {Both: [a, b]}, style: aer",
        {"One {n}": A, "Two": B},
        {"column_groups": {"Both": ["One {n}", 2]}, "style": "aer"},
    ),
    ("models: [groups, groups.low, iv], digits: 3", [GROUPS, GROUPS["low"], IV], {"digits": np.int64(3)}),
    (
        "models: several, rows: outcomes, terms: treated, statistics: [control_mean]",
        SEVERAL,
        {"rows": "outcomes", "terms": "treated", "statistics": ("control_mean",)},
    ),
    ("stack: {P: [a, b], Q: [iv, null]}", None, {"stack": {"P": [A, B], "Q": [IV, None]}}),
    (
        "models: {Crude: {merge: [a, b]}}, cells: '{estimate} ({std_error})'",
        {"Crude": {"merge": [A, B]}},
        {"cells": "{estimate} ({std_error})"},
    ),
    ("models: [a, slopes]", [A, {"kind": "slopes", "model": A}], {}),
    ("kind: summary, model: b", B, {"kind": "summary"}),
    (
        "kind: balance, by: treated, columns: [z, q], steps: [{filter: z > 0}], labels: {z: 'no', q: '01001'}",
        ROWS,
        {
            "kind": "balance",
            "by": "treated",
            "columns": ROWS.columns[3:5],
            "steps": [{"filter": "z > 0"}],
            "labels": {"z": "no", "q": "01001"},
        },
    ),
]
FIGURES = [
    ("kind: coefficients, models: {One: a, Two: groups}", {"One": A, "Two": GROUPS}, {}),
    ("kind: residuals, model: a, panels: qq", A, {"kind": "residuals", "panels": "qq"}),
    ("kind: curve, data: predicted", {"kind": "predictions", "model": A, "at": {"x": "0:3"}}, {}),
    (
        "x: x, y: y, layers: [{geom: point}], y_limits: [null, 9.5]",
        ROWS,
        {"x": "x", "y": "y", "layers": [{"geom": "point"}], "y_limits": (None, np.float32(9.5))},
    ),
]


@pytest.fixture(scope="module")
def from_yaml(tmp_path_factory):
    tables = "".join(f"  t{index}: {{{keys}}}\n" for index, (keys, *_) in enumerate(TABLES))
    figures = "".join(f"  f{index}: {{{keys}, formats: svg}}\n" for index, (keys, *_) in enumerate(FIGURES))
    spec = tmp_path_factory.mktemp("calls") / "spec.yaml"
    spec.write_text(f"{MODELS}tables:\n{tables}figures:\n{figures}")
    return regpress.build(spec, spec.with_name("out"), data={"d": ROWS})


@pytest.mark.parametrize("index", range(len(TABLES)))
def test_a_table_is_the_specs(from_yaml, index):
    _, source, keys = TABLES[index]
    assert regpress.table(source, **keys).render() == from_yaml.contents[f"tables/t{index}.txt"].decode()


@pytest.mark.parametrize("index", range(len(FIGURES)))
def test_a_figure_is_the_specs(from_yaml, index):
    _, source, keys = FIGURES[index]
    published = (from_yaml.folder / "plots" / f"f{index}.svg").read_bytes()
    assert regpress.figure(source, **keys).render("svg") == published == from_yaml.figures[f"f{index}"].render("svg")


def test_the_fits_of_a_build_keep_their_rows_and_can_be_pickled(from_yaml):
    fits = pickle.loads(pickle.dumps([from_yaml.models["a"], B]))
    assert regpress.table(fits, common_sample=True).render() == from_yaml.tables["t0"].render()


def test_a_fit_that_reads_a_parameter_keeps_its_numbers_and_its_level():
    model = {"formula": "y ~ treated", "split": "kind", "where": "firm < params.last"}
    fits = regpress.build({"params": {"last": 99}, "data": {"d": ROWS}, "models": {"m": model}}).models
    assert str(regpress.table(list(fits.values()))) == str(regpress.table(GROUPS))


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_fit_has_rs_numbers_and_warns_at_the_callers_line(library):
    import polars

    frame = DATA if library == "pandas" else polars.read_csv(REFERENCE / "panel.csv", null_values="NA")
    with pytest.warns(UserWarning, match="dropped 13 of 225 rows") as caught:
        fit = regpress.fit("y ~ x + z + kind", frame)
    assert [warning.filename for warning in caught] == [__file__]
    for column in ("estimate", "std_error"):
        assert list(fit.tidy()[column]) == pytest.approx(OLS[column])
    assert fit.glance().nobs.tolist() == [212] and "Residual standard error" in str(fit)
    assert repr(fit) == "<Fit y ~ x + z + kind: 5 parameters, 212 observations>"


def test_a_later_change_to_the_data_frame_does_not_reach_the_fit():
    frame = ROWS.copy()
    fit = regpress.fit("y ~ x", frame)
    frame.loc[:, "y"] = 0.0
    assert regpress.table(fit, kind="summary").to_frame()["Mean"][0] == f"{ROWS.y.mean():.2f}"


def test_a_datasets_keys_apply_to_the_data_frame_and_stay_with_the_fit():
    fit = regpress.fit("y ~ lag(z)", ROWS, panel={"unit": "firm", "time": "year"}, steps=[{"mutate": {"y": "2 * y"}}])
    pairs = ROWS.merge(ROWS.assign(year=ROWS.year + 1), on=["firm", "year"], suffixes=("", "_before"))
    slope = np.polyfit(pairs.z_before, 2 * pairs.y, 1)[0]
    assert fit.estimates[1] == pytest.approx(slope)
    assert f"{slope:.5f}" in str(regpress.table(fit, common_sample=True, digits=5))


def test_tidy_rows_make_the_same_table_again():
    cells = regpress.table(GROUPS, statistics=[]).to_frame()
    assert regpress.table(GROUPS.tidy()).to_frame().equals(cells)
    assert cells.columns.get_level_values(0).tolist() == ["", "high", "low", "mid"]
    assert cells["low"].iloc[3, 0] == f"({GROUPS['low'].coefficients[1].std_error:.2f})"


def test_language_and_theme_reach_tables_and_figures():
    assert "Beobachtungen" in str(regpress.table(A, language="de"))
    svg = regpress.figure([A, IV], language="de", theme={"colors": ["#123456", "#654321"]}).render("svg").decode()
    assert "#123456" in svg and "Modell 2" in svg


def test_matplotlibs_figure_is_a_new_one_and_a_grid_draws_figures_again(tmp_path):
    layers = [{"geom": "point"}]
    figure = regpress.figure(ROWS, x="x", y="y", layers=layers)
    layers.append({"geom": "unknown"})
    figure.matplotlib().axes[0].set_xlabel("Changed")
    first, second = regpress.figure([figure, regpress.figure(A)], columns=2).matplotlib().get_axes()
    assert figure.matplotlib().axes[0].get_xlabel() == first.get_xlabel() == "x" and "Estimate" in second.get_xlabel()
    with pytest.raises(regpress.Fault, match="cannot be written as 'jpg'"):
        figure.save(tmp_path / "figure.jpg")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: regpress.fit("y ~ xx", ROWS), "formula: there is no column 'xx'"),
        (lambda: regpress.fit("y ~ x", ROWS, se={"cluster": "frim"}), "se.cluster: there is no column 'frim'"),
        (lambda: regpress.fit("y ~ x", ROWS, weights=ROWS.w), "weights: give the name of a column"),
        (lambda: regpress.fit("y ~ x", ROWS, steps=[{"filter": "k"}]), "steps.filter: there is no column 'k'"),
        (lambda: regpress.fit("y ~ x", "panel.csv"), "data: this is a str; pass a pandas or polars data frame"),
        (lambda: regpress.table(A, digits="many"), "`digits` must be a whole number"),
        (lambda: regpress.table(A, terms={"x"}), "terms: a set cannot stand here"),
        (lambda: regpress.table(A, formats="tex"), "`formats` is for a spec; remove it, and call `save`"),
        (lambda: regpress.table(A, language="xx"), "language: there is no language 'xx'"),
        (lambda: regpress.table([]), "source: there is no fitted model"),
        (lambda: regpress.table(ROWS), "source: this data frame is not a fitted model"),
        (lambda: regpress.figure(A, kind="scatter"), "source: a figure of the kind 'scatter' cannot show this"),
        (lambda: regpress.figure(ROWS, kind="scatter", x="x", y="yy"), "y: there is no column 'yy'"),
        (lambda: regpress.build({"data": {"d": ROWS}, "models": {"m": {"formula": "y ~ k"}}}), "models.m.formula: "),
        (lambda: regpress.build({}, archive=True), "`archive` applies to published files; give `out`"),
        (lambda: regpress.build([]), "`spec` is a list"),
    ],
)
def test_a_mistake_names_its_keyword_in_a_short_traceback(call, message):
    with pytest.raises(regpress.Fault) as caught:
        call()
    assert str(caught.value).startswith(message)
    assert len(traceback.extract_tb(caught.tb)) == 3 and caught.value.__suppress_context__


def test_a_value_that_holds_itself_is_refused():
    labels = {}
    labels["x"] = labels
    for call in (lambda: regpress.table(A, labels=labels), lambda: regpress.build({"labels": labels})):
        with pytest.raises(regpress.Fault, match="nested past the limit"):
            call()


def test_a_dict_builds_in_memory_what_its_yaml_publishes(project, monkeypatch):
    project.write("body.md", "{{ params.code }}, {{ params.answer }}, {{ params.day | date }}, {{ params.n + 1 }}.")
    project.build(
        PANEL,
        "params: {code: '01001', answer: 'true', day: 2026-03-31, n: 2}\nmodels: {m: {formula: y ~ x}}",
        "tables: {t: {models: m, float: false}}\ndocument: {body: body.md, formats: html, file_name: report}",
    )
    spec = {
        "params": {"code": "01001", "answer": "true", "day": date(2026, 3, 31), "n": np.int8(2)},
        "data": {"d": {"file": REFERENCE / "panel.csv"}},
        "models": {"m": {"formula": "y ~ x", "where": None}},
        "tables": {"t": {"models": ("m",), "float": False}},
        "document": {"body": Path("body.md"), "formats": ["html"]},
    }
    monkeypatch.chdir(project.folder)
    before = set(project.folder.rglob("*"))
    results = regpress.build(spec)
    assert set(project.folder.rglob("*")) == before and (results.folder, results.files) == (None, [])
    assert results.contents["tables/t.tex"].decode() == project.text("tables/t.tex")
    assert "01001, true, 31 March 2026, 3." in results.contents["report.html"].decode()
    assert results.warnings[0].startswith("models.m: model m: dropped 13")
    assert dict(regpress.build(spec, "report").contents) == dict(results.contents)
    assert (project.folder / "report" / "report.html").is_file()


def test_a_dict_has_entries_and_assertions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spec = {
        "data": {"d": ROWS},
        "for_each": {"group": "d.kind"},
        "models": {"m": {"formula": "y ~ treated", "where": "kind == params.group"}},
    }
    entries = regpress.build(spec).entries
    assert list(entries) == list(GROUPS) and "models/m.json" in entries["mid"].contents
    assert entries["mid"].models["m"].estimates == pytest.approx(GROUPS["mid"].estimates)
    with pytest.raises(regpress.Fault) as caught:
        regpress.build(spec | {"assertions": ["models.m.nobs > 1000"]})
    assert caught.value.status == 3 and not list(tmp_path.iterdir())


def test_the_typed_keywords_are_the_specs_keys():
    script = runpy.run_path(str(ROOT / "docs" / "make_keywords.py"))
    assert script["PATH"].read_text("utf-8") == script["keywords"](), "run: python docs/make_keywords.py"

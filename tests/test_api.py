import doctest

import pandas as pd
import pytest

import regpress
from support import PANEL, REFERENCE, R, squeezed

DATA = pd.read_csv(REFERENCE / "panel.csv").dropna()


def lines(table):
    return [squeezed(line) for line in table.render().splitlines()]


def test_build_returns_the_results_and_raises_faults(project):
    project.write(
        "spec.yaml", PANEL + "params: {on: false}\nmodels: {m: {formula: y ~ x + z + kind}}\ntables: {t: {models: m}}"
    )
    results = regpress.build(project.spec, project.out, {"on": True})
    assert results.models["m"].estimates == pytest.approx(R["models"]["ols"]["estimate"])
    assert results.data["d"].shape == (225, 12) and project.out / "tables/t.tex" in results.files
    assert results.tables["t"].render("tex") == project.text("tables/t.tex") and "dropped" in results.warnings[0]
    with pytest.raises(regpress.Fault, match="no parameter 'of'"):
        regpress.build(project.spec, project.out, {"of": 1})


def test_a_table_of_other_libraries_results(tmp_path):
    import pyfixest
    import statsmodels.formula.api as smf
    from linearmodels import PanelOLS

    models = {
        "statsmodels": smf.ols("y ~ x + z + C(kind)", DATA).fit(),
        "pyfixest": pyfixest.feols("y ~ x + z | firm + year", DATA[DATA.firm != 24], vcov={"CRV1": "firm"}),
        "linearmodels": PanelOLS.from_formula(
            "y ~ x + z + EntityEffects + TimeEffects", DATA.set_index(["firm", "year"])
        ).fit(),
    }
    table = regpress.table(models, digits=4, stars=[], labels={"x": "Dose"}, caption="Three libraries")
    ols, within = R["models"]["ols"], R["models"]["within"]
    assert f"Dose {ols['estimate'][1]:.4f} {within['estimate'][0]:.4f} {within['estimate'][0]:.4f}" in lines(table)
    assert any(line.startswith(f"({ols['std_error'][1]:.4f}) ({within['std_error'][0]:.4f})") for line in lines(table))
    assert {"Firm fixed effects No Yes Yes", f"kindmid {ols['estimate'][4]:.4f}"} <= set(lines(table))
    assert "clustered by firm (23 clusters)" in " ".join(lines(table)) and "</table>" in table._repr_html_()
    assert all(
        table.save(tmp_path / f"t.{extension}").stat().st_size
        for extension in ("txt", "tex", "html", "md", "csv", "docx")
    )


def test_mistakes_in_a_call_are_explained():
    with pytest.raises(regpress.Fault, match="not a fitted model"):
        regpress.table([object()])
    import statsmodels.formula.api as smf

    with pytest.raises(regpress.Fault, match="did you mean 'digits'"):
        regpress.table([smf.ols("y ~ x", DATA).fit()], digts=3)


def test_a_data_frame_takes_the_place_of_a_source_and_keeps_its_steps(project):
    project.write(
        "spec.yaml",
        "data: {d: {file: absent.csv, steps: [{mutate: {y: 2 * y}}]}}\nmodels: {m: {formula: y ~ x + z + kind}}",
    )
    expected = R["models"]["ols"]["estimate"]
    frame = pd.read_csv(REFERENCE / "panel.csv")
    results = regpress.build(project.spec, project.out, data={"d": frame})
    frame["y"] = frame["y"] / 2
    assert results.models["m"].estimates / 2 == pytest.approx(expected)
    assert regpress.build(project.spec, project.out, data={"d": frame}).models["m"].estimates == pytest.approx(expected)
    with pytest.raises(regpress.Fault, match="pass a pandas or polars data frame"):
        regpress.build(project.spec, project.out, data={"d": [1]})


def test_a_model_from_python_works_in_tables_plots_and_prose(project):
    import statsmodels.formula.api as smf

    project.write("body.md", "The slope is {{ models.theirs.coef.x | num(4) }}.")
    project.write(
        "spec.yaml",
        "models: {ours: {data: rows, formula: y ~ x + z + kind}}\ntables: {t: {models: [ours, theirs], digits: 4}}\n"
        "figures: {f: {kind: coefficients, models: [ours, theirs], formats: svg}}\n"
        "document: {body: body.md, formats: html}",
    )
    fitted = smf.ols("y ~ x + z + kind", DATA).fit()
    results = regpress.build(project.spec, project.out, data={"rows": DATA, "rwos": DATA}, models={"theirs": fitted})
    slope = f"{R['models']['ols']['estimate'][1]:.4f}"
    assert f"x {slope} *** {slope} ***".replace(" *", "*") in [line.replace(" *", "*") for line in project.lines()]
    assert f"The slope is {slope}." in project.text("spec.html") and (project.out / "plots/f.svg").exists()
    assert ["dataset rwos" in warning for warning in results.warnings] == [True]


@pytest.mark.parametrize("name", [name for name in regpress.__all__ if name != "__version__"])
def test_the_examples_in_the_docstrings_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(verbose=False)
    for examples in doctest.DocTestFinder().find(getattr(regpress, name), globs={}):
        runner.run(examples)
    assert runner.tries > 0 and runner.failures == 0

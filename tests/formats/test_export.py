"""Exported scripts are run in R, whose results must be regpress's."""

import html
import math
import re
import subprocess
import textwrap

import pytest

import regpress
from regpress.cli.export import export_spec
from regpress.models.results.saved import from_json
from regpress.pipeline.request import Request
from replication import Replication, rows_of
from support import PANEL, REFERENCE, ROOT, r_with_packages

SHIPPED = ["wages", "paper", "castle_doctrine", "transfers"]
SPECS = [REFERENCE / "models.yaml", *sorted(REFERENCE.glob("export_*.yaml"))]
SPECS += [ROOT / "specs" / f"{name}.yaml" for name in SHIPPED]
# By spec: the parts that its script leaves out, and words from each of its other notes. The rest have neither.
LEFT_OUT = {
    "castle_doctrine": {"Analysis parts", "Dataset by_comparison", "Figure decomposition", "Table comparisons"},
    "transfers": {"Analysis sorting", "Figure jump", "Table density", "Table effects"},
    "export_inference": {"Analysis cr2_joint", "Analysis risks", "Analysis instrumented_log"},
    "export_forecasts": {"Analysis instrumented_lag", "Analysis squared_lag"},
    "export_bootstraps": {"Analysis of_survey_steps", "Analysis of_lagged_steps"},
}
NOTED = {
    "export_figures": {"Figure violins": "random numbers of its own"},
    "export_analyses": {"Analysis power": "other random numbers"},
    "export_awkward": {
        "Every estimate": "variances of the random effects",
        "Model mixed_dollars": "If glmer warns",
        "Analysis few_drawn": "as failed",
    },
    "export_inference": {
        "Every estimate": "variances of the random effects",
        **dict.fromkeys(("Analysis cr2_sum", "Analysis cr2_points"), "leaves out the p-values and intervals"),
        "Table strength": "no F statistics of the instruments' strength",
        "Table asked_strength": "not the rows of `statistics`",
    },
    "export_bootstraps": {
        "Every estimate": "variances of the random effects",
        **dict.fromkeys(("Analysis by_group", "Analysis by_stratum", "Analysis of_estimated_weights"), "as failed"),
    },
    "export_means": {"Every estimate": "variances of the random effects"},
    "export_designs": {"Model permuted": "not the randomization p-values"},
    "export_tables": {"Table balance": "leaves out the joint tests"},
    "paper": dict.fromkeys(("Table main", "Table heterogeneity"), "not the rows of `statistics`"),
    "castle_doctrine": dict.fromkeys(("Table overall", "Table two_way"), "not the rows of `statistics`"),
    "transfers": dict.fromkeys(("Model adjusted", "Model chosen", "Model wide"), "rdrobust is installed"),
}
SAVE_EVERY_FRAME = """
for (name in ls()) {
  if (is.data.frame(get(name))) try(write.csv(haven::zap_labels(get(name)), paste0("frame-", name, ".csv"), na = ""))
}
"""
CLASS = """
params: {beta: 0.7311, seed: 9137}
data:
  d: {seed: params.seed, simulate: {x: rnorm(20), y: params.beta * x + rnorm(20)}%s}
models: {m: {formula: y ~ x, se: robust}, n: {formula: y ~ 1}}
editions: {student: {solutions: false}, key: {solutions: true}}
document: {body: body.md, formats: tex}
"""


def run_in_r(folder, more=""):
    script = folder / "run.R"
    script.write_text((folder / "replicate.R").read_text("utf-8") + more, "utf-8")
    done = subprocess.run([r_with_packages(), script.name], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


def is_same(ours, cell):
    if ours is None or ours != ours:
        return cell == ""
    if isinstance(ours, float):
        return math.isclose(ours, float(cell), rel_tol=1e-9, abs_tol=1e-12)
    return cell == str(ours).removesuffix(" 00:00:00")


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.stem)
def test_r_gives_the_same_models_analyses_and_tables(spec, tmp_path):
    replication = Replication(spec, tmp_path)
    assert replication.differences() == {}
    assert set(replication.left_out) == LEFT_OUT.get(spec.stem, set())
    noted = {title: notes for title, notes in replication.notes.items() if notes and title not in replication.left_out}
    assert set(noted) == set(NOTED.get(spec.stem, {}))
    assert all(NOTED[spec.stem][title] in note for title, notes in noted.items() for note in notes)
    estimates = [row.estimate for fit in replication.exported.models.values() for row in fit.coefficients]
    assert not [value for value in estimates if value and value % 1 and f"{value:.7g}" in replication.script]


def test_the_readme_has_the_tested_versions_and_the_script_records_its_own(project):
    project.write("spec.yaml", PANEL + "models: {m: {formula: y ~ x | firm, se: {newey_west: 1}}}")
    readme = export_spec(Request(project.spec), None, project.out).files["README.md"].decode()
    # Only a helper function calls sandwich.
    assert re.findall(r"^\| (\w+) \| \d[\d.-]+ \|$", readme, re.MULTILINE) == ["dplyr", "fixest", "sandwich"]
    assert 'install.packages(c("dplyr", "fixest", "sandwich"))' in readme
    run_in_r(project.out)
    assert re.search(r"R version \d.*fixest_\d.*sandwich_\d", project.text("session.txt"), re.DOTALL)


def test_a_handout_prints_the_models_own_errors(project):
    models = "models: {m: {formula: y ~ z | x ~ q, se: {driscoll_kraay: 1}}}"
    project.build(PANEL, models, "document: {body: body.md, formats: html}", body='{{ code("m") }}')
    project.write("out/data/panel.csv", (REFERENCE / "panel.csv").read_bytes())
    project.write("out/replicate.R", listings(project))
    assert f"{project.model()['terms']['x']['std_error']:.6f}"[:-1] in run_in_r(project.out)


def test_r_makes_the_same_datasets_from_the_raw_files(tmp_path):
    spec = REFERENCE / "export_data.yaml"
    exported = export_spec(Request(spec), None, tmp_path)
    assert not exported.warnings and sorted(exported.files)[:3] == ["README.md", "data/panel.csv", "data/survey.dta"]
    run_in_r(tmp_path, SAVE_EVERY_FRAME)
    results = regpress.build(spec, tmp_path / "out")
    for name in ("d", "wide", "long", "names", "sim", "sorted", "totals", "dotted", "overlapping", "halves"):
        theirs = rows_of(tmp_path / f"frame-{name}.csv")
        ours = results.data[name]
        assert len(theirs) == len(ours)
        for column in ours:
            values = ours[column].astype(object).where(ours[column].notna(), None)
            assert all(is_same(value, row[column]) for value, row in zip(values, theirs)), (name, column)


def test_what_r_cannot_repeat_is_said_in_the_script_and_the_readme(project):
    project.write("tidy.csv", "term,estimate,std_error,p_value\nx,0.123456,0.1,0.2")
    project.write("ledger.csv", 'cost\n"$1,200"\n"$35"')
    project.write("spec.yaml", "data: {d: {file: ledger.csv}}\nmodels: {outside: {results: tidy.csv}}")
    files = export_spec(Request(project.spec), None, project.out).files
    for name in ("replicate.R", "README.md"):
        text = " ".join(files[name].decode().replace("#", "").split())
        assert "model outside is left out" in text and "data/ledger.csv as regpress read it" in text
    assert not any(b"0.123456" in content for content in files.values())


def test_a_live_source_is_a_snapshot_and_its_secret_is_not_written(project, monkeypatch):
    project.write("hunter2.db", b"")
    monkeypatch.setenv("SHOP", f"sqlite:///{project.folder}/hunter2.db")
    project.write("spec.yaml", "data: {d: {sql: select 41 + 1 as x, connection: {env: SHOP}}}")
    files = export_spec(Request(project.spec), None, project.out).files
    assert "data/d-as-read.rds" in files and not any(b"hunter2" in content for content in files.values())


def test_an_edited_script_is_replaced_only_with_force(project):
    project.write("spec.yaml", PANEL)
    project.write("out/replicate.R", "# Mine")
    refused = project.command("export", "spec.yaml", "--out", "out")
    assert refused.returncode == 1 and "--force" in refused.stderr and project.text("replicate.R") == "# Mine"
    export_spec(Request(project.spec, force=True), None, project.out)
    assert 'read.csv("data/panel.csv")' in project.text("replicate.R")


def test_a_students_code_reads_the_saved_data_and_goes_on_from_earlier_code(project):
    body = '{% call solution() %}{{ code("n") }}{% endcall %}\n\n{{ code("m") }}\n\n{{ code("n") }}'
    project.build(CLASS % ", save: csv", body=body)
    sheet, key = (project.text(path).replace("\\", "") for path in ("student/spec.tex", "key/spec.tex"))
    assert sheet.count("data/d.csv") == 1 and "vcovHC" in sheet
    assert not any(secret in sheet for secret in ("0.7311", "9137", "rnorm")) and "0.7311" in key


def test_code_that_would_show_a_student_a_parameter_is_refused(project):
    faults = project.refuse(CLASS % "", body='{{ code("m") }}')
    assert "body.md:1" in faults and "parameter beta; give the dataset `save: csv`" in faults


def listings(project, path="spec.html"):
    blocks = re.findall(r"<pre.*?</pre>", project.text(path), re.DOTALL)
    return "\n".join(html.unescape(re.sub("<[^>]+>", "", block)) for block in blocks)


@pytest.mark.parametrize(
    "figure",
    [
        'figures: {f: {kind: scatter, x: x, y: y, y_label: "Slope {{ params.beta }}"}}',
        'figures: {f: {kind: scatter, x: x, y: y}}\nlabels: {y: "Slope {{ params.beta }}"}',
    ],
)
def test_a_label_does_not_show_a_student_a_parameter_either(project, figure):
    assert "would show students the parameter beta" in project.refuse(
        CLASS % ", save: csv", figure, body='{{ code("f") }}'
    )


def test_code_is_whole_in_a_body_that_reads_its_total_points(project):
    spec = CLASS.replace("formats: tex", "formats: html") % ", save: csv"
    project.build(spec, body='{{ total_points }}\n\n{{ code("m") }}')
    code = listings(project, "student/spec.html")
    assert "library(sandwich)" in code and 'read.csv("data/d.csv")' in code


def test_code_does_not_silently_read_a_file_that_only_an_export_has(project):
    project.write("ledger.csv", 'cost\n"$1,200"\n"$35"')
    spec = "data: {d: {file: ledger.csv%s}}\ndocument: {body: body.md, formats: html}"
    assert "give the dataset `save: csv`" in project.build(spec % "", body='{{ code("d") }}').warnings
    assert "save: csv" not in project.build(spec % ", save: csv").warnings
    assert 'read.csv("data/d.csv")' in listings(project)


def test_a_handouts_analyses_are_short_and_give_the_same_numbers_in_r(project):
    spec = """
        data:
          d:
            seed: 1
            let: {n: 40, df: 1}
            simulate: {x: rnorm(n), g: 'rep(c("a", "b", "b", "b"), n / 4)', y: df * x + rnorm(n)}
        models:
          m: {formula: y ~ x * g, se: robust, confidence: 0.9}
          v: {formula: y ~ x}
        analyses:
          boot: {kind: bootstrap, model: m, replications: 20}
          each: {kind: bootstrap, model: m, replications: 5, each_draw: true}
          ahead: {kind: predictions, model: m, at: {x: [0, 2]}}
          effects: {kind: slopes, model: m, of: x}
          power: {kind: monte_carlo, model: v, term: x, truth: df, replications: 60, vary: {df: [0, 5]}}
        document: {body: body.md, formats: html}
        """
    names = ("boot", "each", "ahead", "effects", "power")
    project.build(spec, body="\n\n".join(f'{{{{ code("{name}") }}}}' for name in names))
    code = listings(project)
    assert "estimates_of" not in code and "effect_rows" not in code
    code = code.replace("\npredictions(", "\nahead <- predictions(").replace("\navg_", "\neffects <- avg_")
    project.write("out/replicate.R", code)
    run_in_r(project.out, SAVE_EVERY_FRAME)
    for name in names[:4]:
        ours = rows_of(project.out / "data" / f"{name}.csv")
        theirs = rows_of(project.out / f"frame-{name}.csv")
        for column in {"estimate", "std_error", "conf_low", "conf_high"} & set(ours[0]):
            expected = [float(row.get(column) or row[column.replace("_", ".")]) for row in theirs]
            assert [float(row[column]) for row in ours] == pytest.approx(expected, rel=1e-5), (name, column)
    size, power = rows_of(project.out / "frame-power.csv")
    assert float(size["rejection"]) < 0.2 and float(power["rejection"]) == 1 and float(power["coverage"]) > 0.8


@pytest.mark.parametrize("keys", ["model: serial, block: 2", "model: survey"])
def test_a_handouts_bootstrap_follows_the_design(project, keys):
    spec = f"""
        models:
          serial: {{formula: z ~ q, se: {{driscoll_kraay: 1}}}}
          survey: {{formula: z ~ q, weights: w, where: q > -9, se: {{strata: region}}}}
        analyses: {{boot: {{kind: bootstrap, replications: 5, {keys}}}}}
        document: {{body: body.md, formats: html}}
        """
    project.build(PANEL, spec, body='{{ code("boot") }}')
    project.write("out/data/panel.csv", (REFERENCE / "panel.csv").read_bytes())
    project.write("out/replicate.R", listings(project))
    run_in_r(project.out, '\nwrite.csv(boot, "boot.csv")')
    ours, theirs = (rows_of(project.out / path) for path in ("data/boot.csv", "boot.csv"))
    assert [float(row["std_error"]) for row in ours] == pytest.approx([float(row["std_error"]) for row in theirs])


def test_a_figure_keeps_its_size_and_its_euro_sign(project):
    figure = "figures: {f: {kind: scatter, x: x, y: y, y_format: EUR, height: 2.5}}"
    project.write("spec.yaml", f"{PANEL}\n{figure}")
    script = export_spec(Request(project.spec), None, project.out).files["replicate.R"].decode()
    assert "height = 2.5" in script and "device = cairo_pdf" in script


def test_a_code_of_labelled_text_is_written_as_its_label(project):
    import pandas as pd
    import pyreadstat

    labels = {"sex": {"M": "Male", "F": "Female"}}
    people = pd.DataFrame({"sex": ["M", "F", "M"]})
    pyreadstat.write_sav(people, str(project.folder / "people.sav"), variable_value_labels=labels)
    project.write("spec.yaml", """data: {d: {file: people.sav, steps: [filter: sex == "M"]}}""")
    assert b'sex == "Male"' in export_spec(Request(project.spec), None, project.out).files["replicate.R"]


def test_a_label_that_no_row_has_is_no_level_in_r(project):
    import pandas as pd
    import pyreadstat

    people = pd.DataFrame({"vote": [1, 2, 2, 1, 1, 2, 1], "school": [2, 2, 2, 3, 3, 3, 3]})
    labels = {"vote": {1: "no", 2: "yes"}, "school": {1: "none", 2: "some", 3: "all"}}
    pyreadstat.write_dta(people, str(project.folder / "people.dta"), variable_value_labels=labels)
    spec = """
        data: {d: {file: people.dta}}
        models: {m: {formula: vote ~ school, family: logit}}
        analyses: {chances: {kind: predictions, model: m, over: school}}
        """
    replication = Replication(project.write("spec.yaml", textwrap.dedent(spec)), project.out)
    assert replication.differences() == replication.left_out == {}


def test_a_studys_code_does_not_show_a_student_how_their_data_were_drawn(project):
    spec = CLASS.replace("params.beta", "0.7311").replace("params.seed", "9137") % ", save: csv"
    study = "analyses: {s: {kind: monte_carlo, model: m, term: x, replications: 10}}"
    assert "how the saved dataset d was drawn" in project.refuse(spec, study, body='{{ code("s") }}')


def test_a_student_reads_blanks_and_codes_of_the_saved_data_as_the_key_does(project):
    spec = """
        data:
          d:
            seed: 1
            simulate:
              code: rep(c("007", "010", "2"), 10)
              sign: rep(c("NA", "+a", "b", NA, "b"), 6)
              sex: rep(c("F", "F"), 15)
              y: rnorm(30)
            save: csv
        models: {m: {formula: y ~ code + sign}}
        editions: {student: {solutions: false}, key: {solutions: true}}
        document: {body: body.md, formats: html}
        """
    project.build(spec, body='{{ code("m") }}')
    saving = '\nstopifnot(d$sex == "F")\nwrite.csv(data.frame(estimate = coef(m)), "coefficients.csv")'
    project.write("out/student/replicate.R", listings(project, "student/spec.html"))
    run_in_r(project.out / "student", saving)
    theirs = {row[""]: float(row["estimate"]) for row in rows_of(project.out / "student" / "coefficients.csv")}
    ours = from_json(project.text("key/models/m.json"), "m.json").coefficients
    assert {row.term: row.estimate for row in ours} == pytest.approx(theirs)


def test_code_that_reads_a_file_which_students_lack_gets_a_warning(project):
    spec = "params: {solutions: false}\ndocument: {body: body.md, formats: tex}"
    project.build(PANEL, spec, body='{{ code("d") }}')
    assert "reads data/panel.csv, which students lack" in project.warnings

import os
import shutil

import pytest

from regpress.pipeline.entry import writing
from regpress.pipeline.graph import graph
from regpress.pipeline.publish import stamp
from support import PANEL

SPEC = (
    PANEL
    + """
params: {since: 2001, unused: a}
models:
  a: {formula: y ~ x}
  b: {formula: y ~ z, where: year >= params.since}
tables:
  first: {models: a}
  second: {models: b, formats: [txt, docx]}
figures:
  f: {kind: coefficients, model: a, formats: [pdf, png, svg]}
document: {body: body.md, formats: [html, tex], templates: look}
"""
)


def started(project, spec=SPEC):
    project.write("look/extra.css", "")
    project.write("part.md", "Included.")
    return project.build(spec, body='{{ table("first") }}\n\n{{ figure("f") }}\n\n{% include "part.md" %}')


def test_an_unchanged_build_does_nothing_but_repeat_its_warnings(project):
    warnings = started(project).warnings
    project.build()
    assert not project.rebuilt and not project.outcome.changed and project.warnings == warnings != ""


def test_editing_prose_or_a_template_refits_nothing(project):
    warnings = started(project).warnings
    for name, text in (("part.md", "Rewritten."), ("look/extra.css", "b {}"), ("look/table.txt", "New file.")):
        project.write(name, text)
        assert not project.build().rebuilt and project.outcome.changed and project.warnings == warnings
    assert "Rewritten." in project.text("spec.html") and project.lines("first") == ["New file."]


def test_a_change_redoes_only_what_depends_on_it_and_says_why(project):
    started(project).build(SPEC.replace("y ~ z", "y ~ q"))
    assert project.outcome.reasons == ["model b: its entry in the spec changed", "table second: the model b changed"]
    assert "model b: the parameter since changed" in project.build(params={"since": "2005"}).outcome.reasons
    assert not project.build(params={"since": "2005", "unused": "b"}).rebuilt


def test_data_edited_with_the_same_size_and_time_is_noticed(project):
    before, path = started(project).model("a"), project.folder / "panel.csv"
    times = path.stat()
    path.write_bytes(path.read_bytes().replace(b".1", b".2"))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert project.build().model("a") != before and "dataset d: the file panel.csv changed" in project.outcome.reasons


def test_a_new_version_rebuilds_everything(project, monkeypatch):
    everything = started(project).rebuilt
    for module in (graph, stamp, writing):
        monkeypatch.setattr(module, "engine_digest", lambda: "newer")
    assert project.build().rebuilt == everything


def test_a_damaged_cache_is_rebuilt_and_cached_results_give_the_same_bytes(project):
    before = started(project, SPEC.replace("[html, tex]", "[html, tex, pdf]")).snapshot()
    shutil.rmtree(project.out)
    assert project.build().snapshot() == before and not project.rebuilt
    for path in (project.folder / ".out.regpress").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-7] + b"damaged")
    assert project.build().snapshot() == before and "model a" in project.rebuilt


def test_equal_inputs_give_equal_bytes_in_any_folder_and_process(project):
    started(project, SPEC.replace("[html, tex]", "[html, tex, pdf]"))
    elsewhere = project.folder / "elsewhere"
    # The last digit of a number depends on the BLAS kernel, which is part of the machine.
    kernel = {name: value for name, value in os.environ.items() if name == "OPENBLAS_CORETYPE"}
    done = project.command("build", project.spec, "--out", elsewhere, cwd="/", env={"TZ": "Asia/Tokyo", **kernel})
    assert done.returncode == 0, done.stderr
    assert project.snapshot(elsewhere) == project.snapshot()


def test_a_large_file_is_read_only_for_the_columns_that_are_used(project):
    rows = [f"{n % 7}.5,{n % 11},{n % 3},some words,12" for n in range(100_000)]
    project.write("large.csv", "\n".join(["y,x,g,note,zip", "1.5,1,1,a,007", *rows]))
    spec = "data: {d: {file: large.csv, steps: [{mutate: {x2: x^2}}, {filter: g > 0}]}}\nmodels: {m: {formula: y ~ x2}}"
    pruned = project.build(spec).model()
    assert "zip" not in project.warnings
    project.out = project.folder / "whole"
    assert project.build(spec + "\ntables: {t: {kind: summary}}").model() == pruned and "zip" in project.warnings
    assert "did you mean note" in project.refuse(spec.replace("~ x2", "~ notes"))


@pytest.mark.parametrize(
    ("exhibit", "is_read_whole"),
    [
        ("tables: {t: {kind: summary, columns: [y, x], by: g, weights: x + 1}}", False),
        ("tables: {t: {kind: crosstab, rows: x, by: g}}", False),
        ("figures: {f: {kind: histogram, x: y, color: g, formats: svg}}", False),
        ("tables: {t: {kind: summary, columns: [y, 'starts_with(\"x\")']}}", True),
        ("tables: {t: {kind: summary, by: g, columns: y, steps: [{filter: x > 1}]}}", True),
    ],
)
def test_exhibits_that_name_their_columns_need_no_others(project, exhibit, is_read_whole):
    rows = [f"{n % 7}.5,{n % 11},{n % 3},some words,12" for n in range(100_000)]
    project.write("large.csv", "\n".join(["y,x,g,note,zip", "1.5,1,1,a,007", *rows]))

    def exhibits():
        return {name: data for name, data in project.snapshot().items() if name.startswith(("tables", "plots"))}

    project.build("data: {d: {file: large.csv}}", exhibit)
    # Only the column zip, which nothing uses, gives a warning.
    assert ("zip" in project.warnings) == is_read_whole
    first = exhibits()
    project.build("data: {d: {file: large.csv, save: csv}}", exhibit)
    assert "zip" in project.warnings and exhibits() == first


def test_a_misspelt_label_is_found_whether_or_not_its_dataset_is_read_again(project):
    spec = PANEL + "labels: {regoin: Region, yearly: Mean}\n"
    spec += "tables: {t: {kind: data, formats: txt, steps: [{summarize: {yearly: mean(y)}}]}}\n"
    for title in ("First", "Second"):
        assert [warning.code for warning in project.build(spec + f"title: {title}").outcome.warnings] == [
            "misspelt_label"
        ]
    assert not project.rebuilt

import json
import shutil

import pytest

from regpress.cli.runs import diff_text, history_text
from regpress.pipeline.manifest import read_manifest
from regpress.pipeline.publish.archive import archived_runs
from regpress.pipeline.request import Request
from support import PANEL, REFERENCE, R

SPEC = PANEL + "params: {sign: 1}\nmodels: {m: {formula: I(params.sign * y) ~ x + z + kind}}\n"
SHIFT = 2 * R["models"]["ols"]["estimate"][1] / R["models"]["ols"]["std_error"][1]


def output(project):
    return Request(project.spec, project.out).output


def test_history_lists_failed_runs_too(project):
    project.build(SPEC, archive=True)
    project.refuse(SPEC + "assertions: [models.m.nobs > 999]", status=3, archive=True)
    project.refuse("a: [", archive=True)
    assert [run.status for run in archived_runs(output(project))] == ["ok", "assertion failed", "failed"]
    assert "> 999" in history_text(output(project), as_json=False).splitlines()[2]


def test_diff_gives_shifts_in_standard_errors_signs_and_inputs(project):
    project.build(SPEC, archive=True).build(SPEC + "title: New", params={"sign": "-1"}, archive=True)
    changes = json.loads(diff_text(output(project), None, None, as_json=True))["entries"][""]
    assert changes["inputs"] == ["spec.yaml"] and changes["parameters"] == {"sign": [1, -1]}
    assert changes["estimates"][1]["shift"] == pytest.approx(-SHIFT) and changes["estimates"][1]["sign_changed"]
    assert f"{SHIFT:.2f}  sign changed" in diff_text(output(project), "2", "1", as_json=False)


def test_a_document_and_assertions_see_the_previous_run(project):
    spec = (
        SPEC + "document: {body: body.md, formats: html}\nassertions: [previous.sign_changes == 0 or params.sign < -1]"
    )
    body = "{% if previous %}Was {{ previous.models.m.coef.x | num(3) }}.{% endif %}\n\n{{ changes() }}"
    assert "no earlier run" in project.build(spec, body=body, archive=True).text("spec.html")
    assert "5 == 0" in project.refuse(params={"sign": "-1"}, status=3, archive=True)
    page = project.build(params={"sign": "-2"}).text("spec.html")
    assert f"Was {R['models']['ols']['estimate'][1]:.3f}." in page and "sign changed" in page


def test_retention_removes_only_what_was_archived_and_spares_the_last_good_run(project):
    first = project.build(SPEC, archive=True).outcome.run
    project.write(f"out.archive/{first}/note.txt", "mine")
    project.write("out.archive/20200101T000000Z/data.txt", "mine")
    good = project.build(archive=True, keep=1).outcome.run
    for _ in range(2):
        project.refuse("a: [", archive=True, keep=1)
    assert [run.id for run in archived_runs(output(project))] == [good, project.outcome.run]
    assert [
        content for name, content in project.snapshot(output(project).archive).items() if name.endswith(".txt")
    ] == [b"mine"] * 2


def test_an_archive_and_a_manifest_of_format_1_still_open(project):
    shutil.copytree(REFERENCE / "format_1" / "archive", project.folder / "out.archive")
    (run,) = archived_runs(output(project))
    shutil.copytree(project.folder / "out.archive" / run.id / "output", project.out)
    assert read_manifest(project.out).parameters == {"sign": 1}
    project.build(SPEC, params={"sign": "-1"}, archive=True)
    assert json.loads(diff_text(output(project), None, None, as_json=True))["entries"][""]["estimates"][1][
        "shift"
    ] == pytest.approx(-SHIFT)


def test_diff_compares_each_entry(project):
    spec = SPEC + "for_each: {group: [a, b]}"
    project.build(spec, archive=True).build(spec.replace("[a, b]", "[b, c]"), params={"sign": "-1"}, archive=True)
    changes = json.loads(diff_text(output(project), None, None, as_json=True))
    assert list(changes["entries"]) == ["b"] and sorted(changes["only_in"]) == ["a", "c"]


@pytest.mark.parametrize("version", ["format_1", "format_2"])
def test_each_entrys_parameters_and_numbers_open_from_an_archive_of_any_format(project, version):
    shutil.copytree(REFERENCE / version / "archive_of_entries", project.folder / "out.archive")
    project.build(
        """
        params: {day: 2026-01-12, g: a}
        for_each: {g: [a, b]}
        numbers:
          then: previous.params.day
          loss: previous.numbers.loss * 2
          printed: previous.numbers.loss ~ ""
          share: previous.numbers.share + 1
          group: previous.numbers.group
        """
    )
    assert project.text("numbers.csv").splitlines()[1:] == [
        f"""{group},2026-01-05,-2469,"−1,234.5",1.25,{group},2026-01-12""" for group in "ab"
    ]

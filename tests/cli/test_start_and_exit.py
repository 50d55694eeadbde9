"""The command's short cuts at its start and its end change nothing that it does."""

import os
import subprocess

import pytest

from regpress.cli import compiled_dataclasses
from regpress.cli.compiled_dataclasses import CompiledMethods
from support import COMMAND, PANEL

SPEC = PANEL + "models: {m: {formula: y ~ x}}\ntables: {t: {models: m}}\n"


def answer_from(path):
    methods = CompiledMethods(path)
    found = {}
    methods.run("answer = 6 * factor", {"factor": 7}, found)
    methods.save()
    return found["answer"]


def test_a_kept_method_is_not_compiled_again(tmp_path, monkeypatch):
    assert answer_from(tmp_path / "methods") == 42
    monkeypatch.setattr(compiled_dataclasses, "compile", None, raising=False)
    assert answer_from(tmp_path / "methods") == 42


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"\6", b"\7")])
def test_a_damaged_file_of_methods_is_made_again(tmp_path, damage):
    path = tmp_path / "methods"
    answer_from(path)
    path.write_bytes(damage(path.read_bytes()))
    assert answer_from(path) == 42


def test_a_build_is_the_same_with_no_kept_code_with_it_and_with_nowhere_to_keep_it(project):
    project.write("spec.yaml", SPEC)
    snapshots = []
    for out, caches in (("cold", "caches"), ("warm", "caches"), ("nowhere", "panel.csv")):
        environment = os.environ | {"XDG_CACHE_HOME": str(project.folder / caches)}
        assert project.command("build", "spec.yaml", "--out", out, env=environment).returncode == 0
        snapshots.append(project.snapshot(project.folder / out))
    assert list(project.folder.glob("caches/regpress/dataclasses.*"))
    assert snapshots[0] == snapshots[1] == snapshots[2]


def test_output_that_cannot_be_written_is_not_a_success(project):
    project.write("spec.yaml", SPEC)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*COMMAND, "show", "spec.yaml"], cwd=project.folder, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode != 0
    assert b"No space left" in done.stderr

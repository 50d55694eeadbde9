"""The command's short cuts at its start and its end change nothing that it does."""

import os
import subprocess

from support import COMMAND, PANEL

SPEC = PANEL + "models: {m: {formula: y ~ x}}\ntables: {t: {models: m}}\n"


def test_a_build_is_the_same_with_no_kept_code_with_it_and_with_nowhere_to_keep_it(project):
    project.write("spec.yaml", SPEC)
    snapshots = []
    for out, caches in (("cold", "caches"), ("warm", "caches"), ("nowhere", "panel.csv")):
        environment = os.environ | {"XDG_CACHE_HOME": str(project.folder / caches)}
        assert project.command("build", "spec.yaml", "--out", out, env=environment).returncode == 0
        snapshots.append(project.snapshot(project.folder / out))
    assert list(project.folder.glob("caches/regpress/*"))
    assert snapshots[0] == snapshots[1] == snapshots[2]


def test_output_that_cannot_be_written_is_not_a_success(project):
    project.write("spec.yaml", SPEC)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*COMMAND, "show", "spec.yaml"], cwd=project.folder, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode != 0
    assert b"No space left" in done.stderr

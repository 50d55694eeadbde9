"""The workflow's shell steps run here against a local repository that stands in for GitHub's."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from regpress.cli.app import app
from support import program

SPEC = """
params: {week: 1}
data: {d: {csv: "x\\n1\\n2"}}
tables: {t: {kind: data, data: d, formats: csv}}
assertions: {early: params.week < 2}
"""


@pytest.fixture
def schedule(project, monkeypatch):
    monkeypatch.chdir(project.folder)

    def run(spec, *arguments):
        project.write("spec.yaml", spec)
        done = CliRunner().invoke(app, ["schedule", "spec.yaml", *arguments], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return run


def steps_of(workflow):
    job = yaml.safe_load(workflow)["jobs"]["build"]
    return job["env"], {step.get("name", step.get("uses")): step for step in job["steps"]}


def shell(script, folder, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), str(folder), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, **variables}
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=environment, capture_output=True)


@pytest.mark.parametrize("out", ["my reports", "."])
def test_the_archive_outlives_its_runner_even_when_the_build_fails(schedule, project, out):
    program("git")
    variables, steps = steps_of(schedule(SPEC, "--for", "github", "--out", out))
    assert steps["Save the archive"]["if"].startswith("always()")
    assert steps["actions/upload-artifact@v4"]["if"].startswith("always()")
    origin = project.folder / "origin.git"
    assert shell(f"git init --bare '{origin}'", project.folder).returncode == 0
    for week, status in ((1, 0), (2, 3)):
        runner = project.folder / f"runner {week}" / "repository"
        assert shell(f"git clone '{origin}' '{runner}'", project.folder).returncode == 0
        shutil.copy(project.spec, runner)
        variables |= {"RUNNER_TEMP": str(runner.parent), "GITHUB_RUN_ID": str(week)}
        assert shell(steps["Fetch the archive"]["run"], runner, **variables).returncode == 0
        assert shell(f"{steps['Build']['run']} --param week={week}", runner, **variables).returncode == status
        saved = shell(steps["Save the archive"]["run"], runner, **variables)
        assert saved.returncode == 0, saved.stderr
    names = shell(f"git ls-tree -r --name-only {variables['BRANCH']}", origin).stdout.decode().splitlines()
    runs = [shell(f"git show {variables['BRANCH']}:{name}", origin).stdout for name in names if "run.json" in name]
    assert sorted(json.loads(run)["status"] for run in runs) == ["assertion failed", "ok"]
    assert not any("spec.yaml" in name for name in names)


@pytest.mark.parametrize(("answer", "status"), [("true", 0), ("false", 1)])
def test_the_workflow_stops_in_a_public_repository(schedule, project, answer, status):
    _, steps = steps_of(schedule(SPEC, "--for", "github"))
    project.write("gh", f"#!/bin/sh\necho {answer}").chmod(0o755)
    assert shell(steps["Keep the reports private"]["run"], project.folder).returncode == status


def test_the_workflow_installs_what_the_spec_needs_and_renames_reserved_secrets(schedule, monkeypatch):
    spec = """
data:
  d: {sql: select 1, connection: {env: SHOP}}
  e: {sql: select 1, connection: {env: STOCK}}
  f: {url: "https://example.org/f.csv", headers: {Authorization: {env: GITHUB_PAT}}}
"""
    monkeypatch.setenv("SHOP", "postgresql://analyst:hunter2@host/shop")
    monkeypatch.delenv("STOCK", raising=False)
    workflow = schedule(spec, "--for", "github")
    _, steps = steps_of(workflow)
    assert "sqlalchemy" in steps["Install"]["run"] and "'psycopg[binary]'" in steps["Install"]["run"]
    assert steps["Build"]["env"]["GITHUB_PAT"] == "${{ secrets.REGPRESS_GITHUB_PAT }}"
    assert "STOCK is not set here" in workflow and "hunter2" not in workflow


def test_a_user_timer_says_to_linger(schedule):
    assert "loginctl enable-linger" in schedule(SPEC, "--for", "systemd")

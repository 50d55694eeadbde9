import os
import resource
import signal
import subprocess
import sys

import pytest

from regpress.pipeline.publish import swap
from regpress.pipeline.request import Request
from support import PANEL

OLD = PANEL + "models: {m: {formula: y ~ x}, stale: {formula: y ~ q}}\ntables: {t: {models: m, formats: txt}}"
NEW = (
    PANEL + "models: {m: {formula: y ~ z}}\ntables: {t: {models: m, formats: txt}}\n"
    "analyses: {a: {kind: estimates, model: m}}"
)
# Builds again and again in forks, each killed just before its nth change to the file system.
KILLER = """
import os, shutil, signal, sys
from pathlib import Path
from regpress.pipeline.publish import swap
from regpress.pipeline import run
from regpress.pipeline.request import Request

def build(name, out):
    shutil.copy(name, "spec.yaml")
    assert run.build(Request(Path("spec.yaml"), Path(out), jobs=1)).status == 0

def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}

def mortal(nth):
    def hook(event, arguments):
        nonlocal nth
        is_step = event in ("os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir", "ctypes.dlsym")
        if is_step and (nth := nth - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(hook)

if sys.argv[1] == "journal":
    swap.exchange = lambda *folders: False
build("new.yaml", "out")
Path("out/tables/mine.txt").write_text("mine")
new, seen = contents("out"), set()
for nth in range(1, 500):
    build("old.yaml", "out")
    old = contents("out")
    assert old[Path("tables/mine.txt")] == b"mine"
    if not (child := os.fork()):
        mortal(nth)
        build("new.yaml", "out")
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    seen.add("old" if contents("out") == old else "new" if contents("out") == new else "mixed")
    if not os.WIFSIGNALED(status):
        break
print(status, *sorted(seen))
"""


@pytest.mark.parametrize(("way", "states"), [("swap", "0 new old"), ("journal", "0 mixed new old")])
def test_a_kill_at_any_step_leaves_one_whole_build_or_a_journal_that_the_next_run_finishes(project, way, states):
    project.write("old.yaml", OLD)
    project.write("new.yaml", NEW)
    done = subprocess.run([sys.executable, "-c", KILLER, way], cwd=project.folder, capture_output=True, text=True)
    assert done.stdout.strip() == states, done.stderr


def test_a_failed_write_leaves_the_last_build(project):
    before = project.build(OLD).snapshot()
    project.write("spec.yaml", NEW)

    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    done = project.command(
        "build", "spec.yaml", "--out", "out", preexec_fn=small_disk, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert done.returncode == 1 and "cannot write" in done.stderr and "Traceback" not in done.stderr
    assert project.snapshot() == before != project.build().snapshot()


def test_a_second_run_is_turned_away_and_a_killed_run_frees_the_lock(project):
    project.write("spec.yaml", OLD)
    script = (
        "import time, pathlib; from regpress.pipeline.output_folder import OutputFolder\n"
        "with OutputFolder(pathlib.Path('out'), pathlib.Path('spec.yaml')).locked(): print(flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=project.folder, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        assert "another run" in project.refuse(status=4)
        holder.kill()
    project.build()


def test_two_racing_builds_leave_one_whole(project):
    study = "params: {n: 1}\ndata: {d: {seed: params.n, simulate: {y: rnorm(50)}}}\nmodels: {m: {formula: y ~ 1}}\n"
    project.write(
        "spec.yaml",
        study + "analyses: {a: {kind: monte_carlo, models: m, term: (Intercept), truth: 0, replications: 3000}}",
    )
    command = [sys.executable, "-m", "regpress", "build", "spec.yaml", "-qj1", "--out", "out", "--param"]
    runs = [subprocess.Popen([*command, f"n={n}"], cwd=project.folder) for n in (1, 2)]
    statuses, raced = [run.wait() for run in runs], project.snapshot()
    assert sorted(statuses) in ([0, 4], [0, 0])
    assert raced in [project.build(params={"n": str(n)}).snapshot() for n in (1, 2) if statuses[n - 1] == 0]


@pytest.mark.parametrize("can_swap", [True, False])
def test_stale_outputs_go_and_the_users_files_and_folder_stay(project, monkeypatch, can_swap):
    if not can_swap:
        monkeypatch.setattr(swap, "exchange", lambda *folders: False)
    mine = project.build(OLD).write("out/models/notes.txt", "mine")
    identities = [path.stat().st_ino for path in (project.out, mine)]
    assert sorted(project.build(NEW).snapshot()) == [
        "data/a.csv",
        "manifest.json",
        "models/m.json",
        "models/notes.txt",
        "tables/t.txt",
    ]
    assert [path.stat().st_ino for path in (project.out, mine)] == identities


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("tables/t.txt", "edited"),
        ("models/stale.json", "edited"),
        ("data/a.csv", "not written by"),
        ("manifest.json", "not regpress's"),
    ],
)
def test_a_file_that_is_not_ours_to_replace_needs_force(project, name, words):
    project.build(OLD).write(f"out/{name}", "by hand")
    before = project.snapshot()
    assert words in (said := project.refuse(NEW)) and "--force" in said and project.snapshot() == before
    assert b"by hand" not in project.build(force=True).snapshot().values()


@pytest.mark.parametrize("other", ["other.yaml", "deeper/spec.yaml"])
def test_a_folder_that_another_spec_built_needs_force(project, other):
    project.build(OLD)
    project.spec = project.write(other, "title: Other")
    assert "another spec" in project.refuse()
    assert list(project.build(force=True).snapshot()) == ["manifest.json"]


def test_an_input_is_never_overwritten(project):
    project.write("data/d.csv", "a;b\n1;2\n")
    project.out = project.folder
    assert "is an input" in project.refuse("data: {d: {file: data/d.csv, save: csv}}", force=True)


def test_building_into_the_projects_own_folder_or_through_a_link(project):
    (project.folder / "paper").mkdir()
    (project.folder / "tables").symlink_to("paper")
    project.out = project.folder
    project.build(OLD).build(NEW)
    assert "z" in (project.folder / "paper/t.txt").read_text() and not (project.folder / "models/stale.json").exists()


def test_a_manifest_cannot_reach_outside_its_folder(project):
    project.build(OLD).write(
        "out/manifest.json", project.text("manifest.json").replace("models/stale.json", "../panel.csv")
    )
    project.build(NEW, force=True)
    assert (project.folder / "panel.csv").exists()


def test_the_default_folder_is_named_after_the_spec(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    assert Request(project.spec).output.out == project.folder / "output" / "spec"

import subprocess
import sys

import pytest

from regpress.notices.faults import Fault
from regpress.pipeline.parallel.workers import Workers

SCRIPT = """
import regpress

print("started")
regpress.build("spec.yaml", "out", jobs=2)
"""


def test_spawned_workers_do_not_run_a_script_without_a_main_guard_again(project):
    project.write(
        "spec.yaml",
        'data: {d: {csv: "x\\n1"}}\ntables: {t: {kind: data, data: d, formats: csv}}\nfor_each: {g: [a, b, c, d]}',
    )
    script = project.write("script.py", SCRIPT)
    done = subprocess.run([sys.executable, script], cwd=project.folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "started\n"), done.stderr
    assert (project.out / "d" / "tables" / "t.csv").exists()


LARGE_EFFECTS = """
params: {slope: 1}
data:
  d:
    seed: 1
    simulate:
      worker: sample(1:1500, 9000, replace = TRUE)
      firm: sample(1:1100, 9000, replace = TRUE)
      x: rnorm(9000)
      y: params.slope * x + rnorm(9000)
models:
  m: {formula: y ~ x | worker + firm}
  n: {formula: x ~ y | firm + worker}
"""
RESIDUALS = ", ".join(f"f{number}: {{kind: residuals, model: {model}}}" for number, model in enumerate("mnmn"))


@pytest.mark.parametrize(
    "work",
    [
        "for_each: {slope: [1, 2, 3, 4]}",
        "analyses: {a: {kind: monte_carlo, models: m, term: x, truth: 1, replications: 4, vary: {k: [1, 2, 3]}}}",
        f"figures: {{{RESIDUALS}}}",
    ],
    ids=["reports", "replications", "figures"],
)
def test_workers_finish_after_large_fixed_effects_were_absorbed_in_their_parent(project, work):
    project.write("spec.yaml", LARGE_EFFECTS.replace("seed: 1", "seed: 1\n    let: {k: 1}") + work)
    for jobs in (1, 2):
        done = project.command("build", "spec.yaml", "--out", jobs, "--jobs", jobs, timeout=120)
        assert done.returncode == 0, done.stderr
    assert project.snapshot(project.folder / "1") == project.snapshot(project.folder / "2")


@pytest.fixture(scope="module")
def address():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, **options) as local:
        yield local.scheduler_address


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        (["regpress_is_absent:VERSION"], "scheduler cannot import regpress"),
        (["regpress.version:VERSION", "regpress_is_absent:VERSION"], "worker at tcp://.* cannot import regpress"),
        (["regpress.version:VERSION", "regpress.version:__name__"], "worker at .* has regpress regpress.version and"),
    ],
)
def test_a_cluster_without_this_regpress_is_refused_before_any_work(address, monkeypatch, answers, words):
    """Each process is asked for a name, and here in turn for one that is absent or gives another version."""
    from distributed import Client

    names = iter(answers)
    for method in ("run_on_scheduler", "run"):
        ask = getattr(Client, method)
        monkeypatch.setattr(
            Client, method, lambda self, function, _, ask=ask, **more: ask(self, function, next(names), **more)
        )
    with pytest.raises(Fault, match=words):
        list(Workers(scheduler=address).map(abs, [-1], "Work"))

import json
import re
import subprocess
import sys
import threading
import time
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regpress.pipeline.file_names import safe_names
from support import ROOT

BATCH = """
params: {region: east, least: 10}
data:
  all: {file: panel.csv}
  one: {from: all, steps: [{filter: region == params.region}]}
models:
  shared: {data: all, formula: y ~ z}
  m: {data: one, formula: y ~ x}
tables:
  t: {models: m, caption: "{{ params.region }}", formats: txt}
assertions:
  enough rows: params.region != "south" or models.m.nobs >= params.least
for_each: {region: all.region}
"""


def test_parameters_are_typed_by_their_defaults(project):
    spec = "title: '{{ params.code }} {{ params.land }} {{ params.rate }} {{ params.day }} {{ params.on }}'\n"
    spec += "params: {code: '001', land: DE, rate: 0.5, day: today, on: false}\ndocument: {formats: html}"
    project.build(spec, params={"code": "007", "land": "NO", "rate": "1.10", "on": "TRUE"}, today=date(2026, 3, 1))
    assert "<h1>007 NO 1.10 2026-03-01 true</h1>" in project.text("spec.html")
    assert json.loads(project.text("manifest.json"))["parameters"] == {
        "code": "007",
        "land": "NO",
        "rate": 1.1,
        "day": "2026-03-01",
        "on": True,
    }
    for name, text, words in (
        ("rate", "lots", "a number"),
        ("day", "1 May", "2026-03-31"),
        ("on", "yes", "true or false"),
        ("lnad", "x", "'land'"),
    ):
        assert words in project.refuse(params={name: text})


def test_today_moves_on_and_a_recorded_day_replays(project):
    first = project.build("params: {day: today}", today=date(2026, 3, 1)).snapshot()
    assert project.build(today=date(2026, 3, 2)).snapshot() != first
    assert project.build(params={"day": "2026-03-01"}).snapshot() == first


def test_each_value_gets_its_own_report_and_shared_work_is_done_once(project):
    project.build(BATCH)
    assert list(project.outcome.entries) == ["east", "north", "south", "west"]
    assert [project.text(f"{name}/tables/t.txt").split()[0] for name in project.outcome.entries] == list(
        project.outcome.entries
    )
    assert sum("model shared" in reason for reason in project.outcome.reasons) == 1


def test_a_failed_assertion_prints_its_values_and_keeps_that_entrys_last_build(project):
    before = project.build(BATCH).snapshot()
    rows = json.loads(project.text("south/models/m.json"))["fit"]["nobs"]
    said = project.refuse(BATCH.replace("y ~ x", "y ~ x + q"), status=3, params={"least": "500"})
    assert "[south] the assertion 'enough rows' failed" in said and f"{rows} >= 500" in said
    changed = {name.split("/")[0] for name, content in project.snapshot().items() if content != before[name]}
    assert changed == {"east", "north", "west", "manifest.json"}
    project.build(params={"least": "1"})


def test_one_entrys_fault_does_not_stop_the_others_and_a_dropped_entry_goes(project):
    assert "[nowhere]" in project.refuse(BATCH.replace("all.region", "[east, nowhere, west]"))
    assert project.outcome.entries == {"east": True, "nowhere": False, "west": True}
    project.build(BATCH.replace("all.region", "[east]"))
    assert sorted(path.name for path in project.out.iterdir()) == ["east", "manifest.json"]


def test_a_param_picks_one_entry_and_leaves_the_others(project):
    before = project.build(BATCH).snapshot()
    assert list(project.build(params={"region": "west"}).outcome.entries) == ["west"]
    assert project.snapshot().keys() == before.keys()


@pytest.mark.parametrize(
    ("assertion", "status", "words"),
    [
        ("models.m.nobs", 1, "true or false"),
        ("models.m.nbos > 1", 1, "'nobs'"),
        ("data.all.x[0:0] | mean > 0", 3, "missing > 0"),
        ("1 >", 1, "cannot read"),
    ],
)
def test_an_assertion_must_be_a_sound_comparison(project, assertion, status, words):
    assert words in project.refuse(BATCH.partition("assertions")[0] + f"assertions:\n  - {assertion}", status=status)


@given(
    st.lists(st.text(max_size=8) | st.sampled_from(["..", "a/b", "a b", "A", "a", "CON", "manifest.json"]), unique=True)
)
def test_values_become_safe_distinct_folder_names(values):
    names = safe_names(values)
    assert len({name.casefold() for name in names}) == len(values)
    assert all(re.fullmatch(r"[\w+][\w.+-]*", name) and name not in ("CON", "manifest.json") for name in names)


def test_results_are_the_same_on_any_number_of_cores(project):
    alone = project.build(BATCH).snapshot()
    project.out = project.folder / "parallel"
    assert project.build(jobs=2).snapshot() == alone


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes on the loopback interface."""
    from distributed import Client

    file, dask = tmp_path / "scheduler.json", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard", "--scheduler-file", file]
    commands = [["scheduler", "--port", "0", *local], *[["worker", "--no-nanny", "--nthreads", "1", *local]] * 2]
    processes = [
        subprocess.Popen([*dask, *command], cwd=ROOT / "tests", stderr=subprocess.DEVNULL) for command in commands
    ]
    try:
        with Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_results_even_if_a_worker_dies(project, cluster):
    client, worker = cluster
    study = "data: {d: {seed: 3, simulate: {x: rnorm(40), y: x + rnorm(40)}}}\nmodels: {m: {formula: y ~ x}}\n"
    study += "analyses: {a: {kind: monte_carlo, models: m, term: x, truth: 1, replications: 20000}}"

    def kill_when_busy():
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and not all(client.processing().values()):
            time.sleep(0.01)
        worker.kill()

    for name, spec in (("batch", BATCH), ("study", study)):
        project.out = project.folder / name
        alone, killer = project.build(spec).snapshot(), threading.Thread(target=kill_when_busy)
        if name == "study":
            killer.start()
        project.out = project.folder / f"{name} on the cluster"
        assert project.build(scheduler=client.scheduler.address).snapshot() == alone
    assert worker.poll() is not None
    killer.join()


def test_an_assertion_compares_and_subtracts_dates(project):
    spec = """
        params: {day: 2026-03-02}
        data:
          d: {csv: "day,moment\\n2026-02-27,2026-02-27 18:00\\n2026-02-20,2026-02-20 06:00"}
        assertions:
          - data.d.day[0] == "2026-02-27" and data.d.moment[0] > data.d.day[0]
          - params.day - data.d.day[0] == 3 and params.day - data.d.moment[0] == 2.25
          - params.day - 7 < data.d.moment | max < params.day + 1
        """
    project.build(spec)
    assert "2026-03-02 < 2026-02-27 18:00" in project.refuse(status=3, params={"day": "2026-03-09"})

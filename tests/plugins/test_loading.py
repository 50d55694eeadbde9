"""Where plug-ins come from, when their results are reused, and how they reach workers."""

import json
import shutil
import subprocess
import sys
import types

import pandas
import pytest
from click.testing import CliRunner

import regpress
from examples import blocks
from regpress.cli.app import app
from regpress.cli.preview import Preview
from regpress.expressions.registry import FUNCTIONS
from regpress.pipeline.plugins import loaded
from regpress.pipeline.request import Request
from support import ROOT

DATA = 'data: {d: {csv: "x,y\\n1,2\\n2,1\\n4,7\\n8,9"}}'
MODELS = "models: {m: {formula: y ~ times(x)}, plain: {formula: y ~ x}}"
TIMES = "from regpress import plugin\n@plugin.function\ndef times(x): return {} * x\n"


def ratio(project):
    return project.model("plain")["terms"]["x"]["estimate"] / project.model()["terms"]["times(x)"]["estimate"]


def install(project, monkeypatch, package, code, version="1.0"):
    """Lay a package out as pip would, in a folder on Python's path."""
    project.write(f"site/{package}.py", code)
    project.write(f"site/{package}-{version}.dist-info/METADATA", f"Name: {package}\nVersion: {version}\n")
    project.write(f"site/{package}-{version}.dist-info/entry_points.txt", f"[regpress.plugins]\ntimes = {package}\n")
    monkeypatch.syspath_prepend(project.folder / "site")


def test_an_edit_rebuilds_only_what_used_the_plugin(project):
    given = [project.write("mine.py", TIMES.format(2))]
    project.build(DATA, MODELS, plugins=given)
    first = json.loads(project.text("manifest.json"))["versions"]["plug-in mine.py"]
    assert not project.build(plugins=given).rebuilt
    project.write("mine.py", TIMES.format(3))
    assert project.build(plugins=given).outcome.reasons == ["model m: the plug-in mine.py changed"]
    assert ratio(project) == pytest.approx(3)
    assert json.loads(project.text("manifest.json"))["versions"]["plug-in mine.py"] != first
    assert "there is no function 'times'" in project.refuse()
    assert "times" not in FUNCTIONS


def test_a_notebooks_function_counts_only_where_it_is_given_and_is_never_cached(project):
    factor = 2

    @regpress.plugin.function
    def times(x):
        return factor * x

    assert "--plugin FILE" in project.refuse(DATA, MODELS)
    assert ratio(project.build(plugins=[times])) == pytest.approx(2)
    factor = 5
    module = types.ModuleType("notebook")
    module.times = times
    assert ratio(project.build(plugins=[module], jobs=2)) == pytest.approx(5)
    assert "no workers were used" in project.warnings


def test_an_installed_plugin_is_imported_only_for_its_names(project, monkeypatch):
    install(project, monkeypatch, "installed_times", TIMES.format(2))
    with monkeypatch.context() as patch:
        patch.setattr(loaded, "declared_entry_points", lambda: pytest.fail("an ordinary build looked for plug-ins"))
        spec = "models: {plain: {formula: y ~ log(x)}}\nnumbers: {n: 1 | num | upper}"
        project.build(DATA, spec, "analyses: {a: {kind: compute, columns: {b: 'coef(plain)[1]'}}}")
    assert "did you mean log()? (for a plug-in's" in project.refuse(DATA, "models: {m: {formula: y ~ logg(x)}}")
    assert "installed_times" not in sys.modules
    assert ratio(project.build(DATA, MODELS)) == pytest.approx(2)
    assert json.loads(project.text("manifest.json"))["versions"]["plug-in installed_times"] == "1.0"
    project.write("site/installed_times.py", TIMES.format(3))
    assert project.build().rebuilt == {"model m"}
    install(project, monkeypatch, "other_times", TIMES.format(4))
    assert "installed_times and other_times each declare 'times'" in project.refuse()


def test_the_manuals_package_installs_and_works(project, monkeypatch):
    for _, _, path, text in blocks(ROOT / "docs" / "plugins.md"):
        if path.startswith("regpress-trimmed/"):
            project.write(path, text)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=project.folder / "regpress-trimmed", check=True)
    (wheel,) = project.folder.glob("*.whl")
    shutil.unpack_archive(wheel, project.folder / "site", "zip")
    monkeypatch.syspath_prepend(project.folder / "site")
    project.build(DATA[:-2] + ", save: csv, steps: [summarize: {m: 'trimmed_mean(x, 0.25)'}]}}")
    assert project.column("d", "m") == [3]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("@plugin.function\ndef log(x): pass", "function log has the name of a built-in one"),
        ("@plugin.function\ndef offset(x): pass", "function offset has the name of a built-in one"),
        ("@plugin.filter\ndef upper(x): pass", "filter upper has the name of a built-in one"),
        ("@plugin.model('did')\ndef f(data, formula): pass", "model did has the name of a built-in one"),
        ("@plugin.analysis('slopes')\ndef f(): pass", "analysis slopes has the name of a built-in one"),
        ("@plugin.function\ndef times(x): pass", "defined by both first.py and second.py"),
        ("@plugin.model('f')\ndef f(data, formula, where=1): pass", "`where`, a key that regpress itself reads"),
        ("@plugin.model('f')\ndef f(data, formula, a: slice): pass", "`a`, whose type a spec cannot hold"),
        ("@plugin.model('f')\ndef f(data): pass", "start its parameters with `data, formula`"),
        ("@plugin.model\ndef f(data, formula): pass", '@plugin.model("name")'),
        ("def f(x): pass", "second.py defines nothing"),
        ("def f(:", 'second.py", line 2'),
        ("import a_library_that_is_absent", "No module named 'a_library_that_is_absent'"),
    ],
)
def test_a_plugin_that_cannot_be_loaded_is_refused(project, code, words):
    given = [
        project.write("first.py", TIMES.format(2)),
        project.write("second.py", f"from regpress import plugin\n{code}"),
    ]
    assert words in project.refuse(DATA, plugins=given)


def test_every_command_that_reads_a_spec_takes_a_plugin(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write("mine.py", TIMES.format(2))
    project.write("spec.yaml", f"{DATA}\n{MODELS}")

    def run(*arguments, plugin="mine.py"):
        return CliRunner().invoke(app, [*arguments, "spec.yaml", "--plugin", plugin], catch_exceptions=False)

    for command in ("check", "show", "schema", "schedule"):
        assert run(command).exit_code == 0
        assert "cannot read the plug-in absent.py" in run(command, plugin="absent.py").stderr
    assert f"--plugin {project.folder / 'mine.py'}" in run("schedule").stdout
    assert "--plugin mine.py" in run("schedule", "--for", "github").stdout


def test_a_preview_follows_an_edit(project):
    code = "from regpress import plugin\n@plugin.filter\ndef say(x): return {}\n"
    path = project.write("mine.py", code.format("'before'"))
    project.write("body.md", "{{ 1 | say }}")
    project.write("spec.yaml", "document: {body: body.md}")
    preview = Preview(Request(project.spec, project.out, plugins=[path]), None)
    preview.rebuild()
    for returned, shown in (("(", b"SyntaxError"), ("'afterwards'", b"afterwards")):
        assert not preview.is_due(0)
        project.write("mine.py", code.format(returned))
        assert preview.is_due(0)
        preview.rebuild()
        assert shown in preview.page


IN_WORKERS = """
import numpy as np
from regpress import plugin

@plugin.function
def times(x): return 2 * x

@plugin.model("mean")
def mean(data, formula, shift=0.0):
    y = data["y"]
    return {"term": "(Intercept)", "estimate": y.mean() + shift, "std_error": y.sem(), "df": len(y) - 1}

@plugin.model("average")
class Average(plugin.Estimator):
    offers = ()

    def fit(self, data):
        n = len(data.y)
        return plugin.estimate(data.terms, [data.y.mean()], [[data.y.var(ddof=1) / n]], dispersion=1, df=n - 1)
"""
STUDY = """
data: {d: {seed: 1, let: {size: 8}, simulate: {y: times(rnorm(size))}}}
models: {ours: {formula: y ~ 1}, m: {extends: ours, kind: mean, shift: 0}, e: {extends: ours, kind: average}}
analyses: {s: {kind: monte_carlo, models: [ours, m, e], replications: 4, term: (Intercept), truth: 0%s}}
"""


@pytest.mark.parametrize("how", ["fork", "spawn", "dask"])
def test_plugins_reach_workers(project, how):
    given = [project.write("mine.py", IN_WORKERS)]
    # The first entry's study goes to the workers, and then the other entries do.
    spec = (STUDY % ", vary: {size: [6, 7, 8]}", "for_each: {k: [a, b, c, d]}")
    if how == "dask":
        from distributed import LocalCluster

        options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
        with LocalCluster(n_workers=1, processes=False, **options) as cluster:
            project.build(*spec, plugins=given, scheduler=cluster.scheduler_address)
    elif how == "spawn":
        project.build(*spec, plugins=given, jobs=2)
    else:
        project.write("spec.yaml", "\n".join(spec))
        done = project.command("build", "spec.yaml", "-o", "out", "--plugin", "mine.py", "-j2")
        assert done.returncode == 0, done.stderr
    rows = pandas.read_csv(project.out / "d" / "data" / "s.csv").set_index("model").select_dtypes("number")
    for name in "me":
        assert rows.loc[name].to_numpy() == pytest.approx(rows.loc["ours"].to_numpy(), nan_ok=True)

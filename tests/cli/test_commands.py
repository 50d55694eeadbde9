import json
import os
import re
import subprocess
import sys

import pytest
import yaml
from click.testing import CliRunner

from regpress.cli.app import app
from support import COMMAND, PANEL, REFERENCE, ROOT, R, program

SPEC = (
    PANEL + "params: {note: a}\nmodels: {m: {formula: y ~ x + z + kind}}\ntables: {t: {models: m, caption: Größe}}\n"
    "analyses: {a: {kind: slopes, model: m, of: x}}"
)


@pytest.fixture
def regpress(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write("spec.yaml", SPEC)
    return lambda *arguments: CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def test_a_build_says_what_it_wrote_on_stderr_and_json_goes_to_stdout(regpress):
    done = regpress("build", "spec.yaml", "-j1", "--json")
    assert "Built output/spec: " in done.stderr and "3 files in tables/" in done.stderr
    assert "tables/t.tex" in json.loads(done.stdout)["files"] and json.loads(done.stdout)["warnings"][0]["line"] == 4
    assert "up to date" in regpress("build", "spec.yaml").stderr
    assert [line.split(": ")[1] for line in regpress("build", "spec.yaml", "--quiet").stderr.splitlines()] == [
        "warning"
    ]


def test_a_fault_is_placed_from_where_the_user_is(regpress, project):
    project.write("specs/bad.yaml", "document: {body: ../reports/bad.md}")
    project.write("reports/bad.md", "\n{{ nothing }}")
    for command in ("build", "check"):
        done = regpress(command, "specs/bad.yaml")
        assert done.exit_code == 1 and done.stderr.startswith("reports/bad.md:2: error: ")


def test_check_writes_nothing(regpress, project):
    before = sorted(project.folder.iterdir())
    assert regpress("check", "spec.yaml").exit_code == 0 and sorted(project.folder.iterdir()) == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["build"],
        ["build", "spec.yaml", "--param", "note"],
        ["build", "spec.yaml", "--keep", "3"],
        ["schedule", "spec.yaml", "--at", "25:00"],
        ["bulid"],
    ],
)
def test_wrong_usage_exits_with_2(regpress, arguments):
    assert regpress(*arguments).exit_code == 2


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ([], "Num. obs."),
        (["m"], "Residual standard error"),
        (["d"], "24 units (firm), 12 periods (year), unbalanced"),
        (["a"], f"{R['models']['ols']['estimate'][1]:.4f}"),
    ],
)
def test_show(regpress, name, words):
    assert words in regpress("show", "spec.yaml", *name).stdout


def test_it_works_with_no_environment_and_an_ascii_locale(project):
    project.write("spec.yaml", SPEC)
    bare = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        project.command("build", project.spec, "--out", project.out, env=bare, stdin=subprocess.DEVNULL).returncode == 0
    )
    assert project.lines()[0] == "Größe" and "Num. obs." in project.command("show", "spec.yaml", env=bare).stdout


def test_an_unchanged_build_imports_no_numerical_library(project):
    project.build(SPEC)
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "build", project.spec, "--out", project.out],
        capture_output=True,
        text=True,
    )
    assert "up to date" in done.stderr and not re.search(r"\| +(numpy|jinja2|yaml)$", done.stderr, re.M)


@pytest.mark.parametrize("starter", ["report", "paper", "handout", "class", "scheduled", "brief", "trial", "apa"])
def test_each_starter_builds_as_it_is(regpress, starter):
    assert regpress("init", ".", "--starter", starter).exit_code == 0
    done = regpress("build", f"specs/{starter}.yaml", "-j1")
    warnings = [line for line in done.stderr.splitlines() if "warning" in line]
    assert done.exit_code == 0, done.stderr
    # A first run has nothing to compare with, and says so.
    assert all("was skipped: no run" in line for line in warnings), warnings


@pytest.mark.parametrize(
    "content",
    [
        (REFERENCE / "panel.csv").read_text(),
        "Cost ($);True;it's {a}: *b*\n" + "".join(f"{n * n % 17},5;{n % 7};{'xy'[n % 2]}\n" for n in range(40)),
        "only\n1\n5\n2\n",
    ],
    ids=["panel", "odd names", "one column"],
)
def test_init_starts_from_the_users_file_and_overwrites_nothing(regpress, project, content):
    project.write("My data.csv", content)
    assert regpress("init", "new", "--data", "My data.csv").exit_code == 0
    assert (done := regpress("check", "new/specs/report.yaml")).exit_code == 0, done.stderr
    assert "already there" in regpress("init", "new").stderr
    assert regpress("init", "new", "--data", "My data.csv", "--starter", "apa").exit_code == 0
    assert (done := regpress("check", "new/specs/apa.yaml")).exit_code == 0, done.stderr


def test_the_trial_starter_finds_the_arm_the_control_the_time_and_the_event(regpress, project):
    assert regpress("init", ".", "--starter", "trial", "--data", ROOT / "data/colon.csv").exit_code == 0
    spec = yaml.safe_load((project.folder / "specs/trial.yaml").read_text("utf-8"))
    assert spec["models"]["primary"]["formula"] == "Surv(time, status) ~ rx"
    # R's coxph, with observation as the reference.
    assert re.search(r"Lev\+5FU +-0\.3717", regpress("show", "specs/trial.yaml", "primary").stdout)


def test_the_trial_starter_says_which_column_it_lacks(regpress, project):
    rows = "".join(f"{n % 2};{n * n % 17 + 1},5;{int(n % 3 > 0)}\n" for n in range(40))
    start = ("init", ".", "--starter", "trial", "--data", "mine.csv")
    project.write("mine.csv", "Study arm;Follow-up (days);d\n" + rows)
    assert "name a column `event`, with 1" in regpress(*start).stderr
    project.write("mine.csv", "Study arm;Follow-up (days);event\n" + rows)
    assert regpress(*start).exit_code == 0
    assert (done := regpress("check", "specs/trial.yaml")).exit_code == 0, done.stderr


AWKWARD = 'note=50% of $HOME\'s "x" \\%'


def test_the_cron_line_really_builds(regpress, project):
    line = regpress(
        "schedule",
        "spec.yaml",
        "--for",
        "cron",
        "--at",
        "7:05",
        "--on",
        "mon,thu",
        "--param",
        AWKWARD,
        "--out",
        "my out",
    ).stdout.splitlines()[-1]
    assert line.startswith("5 7 * * 1,4 ") and not re.search(r"(?<!\\)%", line)
    subprocess.run(["/bin/sh", "-c", line.split(" ", 5)[5].replace("\\%", "%")], cwd="/", env={}, check=True)
    assert json.loads((project.folder / "my out/manifest.json").read_text())["parameters"] == {"note": AWKWARD[5:]}
    assert " ok " in regpress("history", "spec.yaml", "--out", "my out").stdout


def test_systemd_accepts_the_units(regpress, project):
    text = regpress("schedule", "spec.yaml", "--for", "systemd", "--on", "weekdays", "--param", AWKWARD).stdout
    _, *pieces = re.split(r"# ~/.config/systemd/user/(\S+)\n", text)
    units = [project.write(name, content) for name, content in zip(pieces[::2], pieces[1::2])]
    done = subprocess.run([program("systemd-analyze"), "verify", *units], capture_output=True, text=True)
    assert done.returncode == 0 and "regpress-spec" not in done.stderr, done.stderr
    assert "OnCalendar=Mon,Tue,Wed,Thu,Fri *-*-* 06:00:00" in text and '"note=50%% of $$HOME\'s \\"x\\" \\\\%%"' in text


def test_actionlint_accepts_the_workflow(regpress, project):
    project.write("spec.yaml", "data: {d: {sql: select 1, connection: {env: DATABASE_URL}}}\nparams: {note: a}")
    path = project.write(
        "weekly.yml", regpress("schedule", "spec.yaml", "--for", "github", "--on", "1", "--param", AWKWARD).stdout
    )
    done = subprocess.run([program("actionlint"), "-shellcheck=", path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    workflow = yaml.safe_load(path.read_text())
    assert workflow["on"]["schedule"] == [{"cron": "0 6 1 * *"}] and "secrets.DATABASE_URL" in str(workflow)


def test_preview_reloads_on_save_and_shows_faults_in_the_page(project, page):
    project.write("spec.yaml", SPEC + "\ndocument: {body: body.md}")
    project.write("body.md", "First draft.")
    with subprocess.Popen(
        [*COMMAND, "preview", "spec.yaml", "--no-browser"],
        cwd=project.folder,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ,
    ) as server:
        try:
            address = next(
                found[0] for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+/", line))
            )
            page.goto(address)
            assert "First draft." in page.inner_text("body")
            for text, seen in (
                ("Rows: {{ models.m.nobs }}", f"Rows: {R['models']['ols']['fit']['nobs']}"),
                ("{{ models.n }}", "body.md:1:"),
                ("Mended.", "Mended."),
            ):
                project.write("body.md", text)
                page.get_by_text(seen).wait_for()
            assert page.locator("#regpress-faults").count() == 0
            assert page.request.get(address, headers={"Host": "elsewhere.example"}).status == 403
        finally:
            server.kill()
    assert not (project.folder / "output").exists()


@pytest.mark.parametrize("command", ["build", "check", "show", "init", "preview", "history", "diff", "schedule"])
def test_help_prints_no_python_types(regpress, command):
    done = regpress(command, "--help")
    assert done.exit_code == 0 and not re.search(r"<(bool|str|int|path|list)", done.stdout)


def test_json_gives_each_notices_code_and_each_entrys_outcome(regpress, project):
    project.write("spec.yaml", "params: {n: 1}\nfor_each: {n: [1, 2]}\nassertions: {small: params.n < 2}")
    summary = json.loads(regpress("build", project.spec, "--json", "-j1").stdout)
    assert [(fault["code"], fault["line"]) for fault in summary["faults"]] == [("assertion_failed", 3)]
    assert [(report["parameters"], report["published"]) for report in summary["reports"]] == [
        ({"n": 1}, True),
        ({"n": 2}, False),
    ]
    assert json.loads(regpress("build", project.spec, "--json", "-j1", "--accept", "small").stdout)["status"] == 0

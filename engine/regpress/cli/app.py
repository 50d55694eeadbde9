"""The commands. Each imports what it needs only when it runs, because start-up is most of a small build."""

import atexit
import gc
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from regpress.cli.messages import json_record, print_deliveries, print_message, print_notices, print_outcome
from regpress.notices.faults import FAULT, Fault
from regpress.notices.notice import Notice
from regpress.paths import TEMPLATES
from regpress.pipeline.request import Request
from regpress.version import VERSION

_STARTERS = sorted(path.stem for path in (TEMPLATES / "starters").glob("*.yaml") if path.stem != "common")
_SCHEDULERS = ("cron", "systemd", "github")
# click does not check that a path is readable, because the command that reads it gives a better message.
_PATH = click.Path(readable=False, path_type=Path)


def _params(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    params = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write '{pair}' as NAME=VALUE", param_hint="--param")
        params[name.strip()] = value
    return params


_spec = click.argument("spec", type=_PATH)
_out = click.option(
    "--out", "-o", type=_PATH, metavar="DIR", help="The output folder.", show_default="output/ and the spec's name"
)
_param = click.option(
    "--param",
    "-p",
    "params",
    multiple=True,
    callback=_params,
    metavar="NAME=VALUE",
    help="Set a parameter; repeatable.",
)
_plugin = click.option(
    "--plugin", "plugins", multiple=True, type=_PATH, metavar="FILE", help="Run this Python plug-in; repeatable."
)
_entry = click.option("--entry", metavar="FOLDER", help="An edition or for_each folder.", show_default="the first")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON to stdout, for programs.")
_keep = click.option(
    "--keep", type=click.IntRange(min=1), metavar="N", help="Keep only so many archived runs.", show_default="all"
)


@contextmanager
def _exit_on_fault(subject: Path) -> Iterator[None]:
    """Print a fault or an OS error that is raised inside, and exit with its status."""
    try:
        yield
    except Fault as fault:
        print_notices("error", fault.notices, subject)
        sys.exit(fault.status)
    except BrokenPipeError:
        raise
    except OSError as error:
        print_notices(
            "error", [Notice("system_error", "{error}; check the path and its permissions", error=error)], subject
        )
        sys.exit(FAULT)


@click.group(
    epilog="Exit status: 0 done, 1 a fault, 2 usage, 3 an assertion failed, 4 another run holds the output folder.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, message="regpress %(version)s", help="Print the version.")
def app() -> None:
    """Regression tables, figures and reports from a YAML spec."""


@app.command()
@click.argument("specs", nargs=-1, required=True, type=_PATH, metavar="SPEC...")
@_out
@_param
@_plugin
@click.option("--force", is_flag=True, help="Replace edited outputs, or another spec's.")
@click.option("--archive", is_flag=True, help="Keep a copy of this run, for history and diff.")
@_keep
@click.option(
    "--accept", multiple=True, metavar="NAME", help="Publish although this assertion fails, this once; repeatable."
)
@click.option("--prune", is_flag=True, help="Remove the reports of for_each values that have left the data.")
@click.option("--deliver", is_flag=True, help="Mail the published reports, as `deliver` says.")
@click.option("--dry-run", is_flag=True, help="Build, and list what --deliver would send to whom.")
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="Worker processes.",
    show_default="all cores, where that pays",
)
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler for Monte Carlo and for_each.")
@click.option("--explain", is_flag=True, help="Say why each part was rebuilt.")
@click.option("--quiet", "-q", is_flag=True, help="Print only warnings and faults.")
@_json
def build(
    *,
    specs: tuple[Path, ...],
    out: Path | None,
    params: dict[str, str],
    plugins: tuple[Path, ...],
    force: bool,
    archive: bool,
    keep: int | None,
    accept: tuple[str, ...],
    prune: bool,
    deliver: bool,
    dry_run: bool,
    jobs: int | None,
    scheduler: str | None,
    explain: bool,
    quiet: bool,
    as_json: bool,
) -> None:
    """Fit the models and publish the tables, figures and document.

    SPEC is a YAML file. With several, each gets a folder of its name inside DIR.
    """
    from regpress.pipeline.publish import stamp

    if keep and not archive:
        raise click.BadParameter("add --archive", param_hint="--keep")
    statuses = []
    for spec in specs:
        folder = out / spec.stem if out and len(specs) > 1 else out
        request = Request(
            spec,
            folder,
            params,
            force=force,
            archive=archive,
            keep=keep,
            accept=accept,
            prune=prune,
            deliver=deliver,
            dry_run=dry_run,
            jobs=jobs,
            scheduler=scheduler,
            progress=sys.stderr.isatty() and not quiet,
            may_fork=True,
            plugins=plugins,
        )
        outcome = stamp.unchanged(request)
        if outcome is None:
            from regpress.pipeline import run

            outcome = run.build(request)
        print_outcome(request, outcome, quiet=quiet, explain=explain)
        if as_json:
            print(json.dumps(json_record(request, outcome)))
        elif dry_run:
            print_deliveries(outcome)
        statuses.append(outcome.status)
    sys.exit(min(filter(None, statuses), default=0))


@app.command()
@_spec
@_param
@_plugin
def check(spec: Path, params: dict[str, str], plugins: tuple[Path, ...]) -> None:
    """Report a spec's faults, and write nothing."""
    from regpress.pipeline import run

    outcome = run.check(Request(spec, params=params, plugins=plugins))
    print_notices("warning", outcome.warnings, spec)
    print_notices("error", outcome.faults, spec)
    if not outcome.status:
        print_message(f"{spec} has no faults")
    sys.exit(outcome.status)


@app.command()
@_spec
@click.argument("name", required=False)
@_param
@_plugin
@_entry
def show(spec: Path, name: str | None, params: dict[str, str], plugins: tuple[Path, ...], entry: str | None) -> None:
    """Print tables, a model's summary or a dataset's structure.

    NAME is a table, model, dataset or analysis of the YAML file SPEC. Without it, every table is printed.
    """
    from regpress.pipeline.graph.graph import Shared
    from regpress.pipeline.parallel.workers import Workers
    from regpress.pipeline.plan.project import open_project
    from regpress.pipeline.session import choose_entry, open_graph, show_results

    with _exit_on_fault(spec):
        project = open_project(Request(spec, params=params, plugins=plugins))
        shared = Shared(workers=Workers(jobs=None, progress=sys.stderr.isatty(), may_fork=True))
        graph = open_graph(project, shared, choose_entry(project, shared, entry))
        with graph.spec.plugins.active():
            texts, warnings = show_results(graph, name)
    print_notices("warning", warnings, spec)
    print("\n\n".join(texts))


@app.command()
@_spec
@click.option("--out", "-o", required=True, type=_PATH, metavar="DIR", help="Where the script and its data go.")
@_param
@_plugin
@_entry
@click.option("--force", is_flag=True, help="Replace files that are there already.")
def export(
    spec: Path, out: Path, params: dict[str, str], plugins: tuple[Path, ...], entry: str | None, *, force: bool
) -> None:
    """Write an R script that repeats the spec, with its data and a README."""
    from regpress.cli.export import export_spec

    with _exit_on_fault(spec):
        exported = export_spec(Request(spec, params=params, plugins=plugins, force=force), entry, out)
    print_notices("warning", exported.warnings, spec)
    print_message(f"Exported to {out}; run `Rscript replicate.R` there")


@app.command()
@click.argument("language", default="en")
def words(language: str) -> None:
    """Print the built-in words of a LANGUAGE, such as es, as `document.words` takes them."""
    from regpress.cli.words import listed_words

    with _exit_on_fault(Path("regpress")):
        print(listed_words(language))


@app.command()
@click.argument("folder", type=_PATH)
@click.option("--data", type=_PATH, metavar="FILE", help="Start from your own data file.")
@click.option(
    "--starter",
    type=click.Choice(_STARTERS),
    default="report",
    show_default=True,
    metavar="KIND",
    help=f"One of {', '.join(_STARTERS)}.",
)
def init(folder: Path, data: Path | None, starter: str) -> None:
    """Start a project in FOLDER that builds as it is."""
    from regpress.cli.starters import start_project

    with _exit_on_fault(folder):
        print_message(start_project(folder, starter, data))


@app.command()
@_spec
@_param
@_plugin
@_entry
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="The port on 127.0.0.1.",
    show_default="a free one",
)
@click.option("--browser/--no-browser", default=True, show_default=True, help="Open the page in a browser.")
def preview(
    spec: Path, params: dict[str, str], plugins: tuple[Path, ...], entry: str | None, port: int, *, browser: bool
) -> None:
    """Show the document in a browser, rebuilding it on every save. Nothing is published."""
    from regpress.cli.preview import serve

    with _exit_on_fault(spec):
        serve(Request(spec, params=params, plugins=plugins), entry, port, browser)


@app.command()
@_spec
@_out
@_json
def history(spec: Path, out: Path | None, *, as_json: bool) -> None:
    """List the archived runs, failed ones too."""
    from regpress.cli.runs import history_text

    with _exit_on_fault(spec):
        print(history_text(Request(spec, out).output, as_json=as_json))


@app.command()
@_spec
@click.argument("old", required=False)
@click.argument("new", required=False)
@_out
@_json
def diff(spec: Path, old: str | None, new: str | None, out: Path | None, *, as_json: bool) -> None:
    """Show what changed between two runs.

    That is their inputs, samples, estimates, signs and significance. OLD and NEW are each a run's number or id, or an
    output folder. By default they are the last two published runs.
    """
    from regpress.cli.runs import diff_text

    with _exit_on_fault(spec):
        print(diff_text(Request(spec, out).output, old, new, as_json=as_json))


@app.command()
@_spec
@click.option(
    "--for",
    "scheduler",
    type=click.Choice(_SCHEDULERS),
    default="cron",
    show_default=True,
    metavar="NAME",
    help="cron, systemd or github.",
)
@click.option("--at", default="06:00", show_default=True, metavar="HH:MM", help="The time of day; UTC for GitHub.")
@click.option(
    "--on",
    default="daily",
    show_default=True,
    metavar="DAYS",
    help="daily, weekdays, days such as mon,thu, or a day of the month.",
)
@_out
@_param
@_plugin
@_keep
def schedule(
    spec: Path,
    scheduler: str,
    at: str,
    on: str,
    out: Path | None,
    params: dict[str, str],
    plugins: tuple[Path, ...],
    keep: int | None,
) -> None:
    """Print a scheduler's entry that builds and archives the spec. Nothing is installed."""
    from regpress.cli.schedule import Schedule, scheduler_entry

    try:
        when = Schedule.read(at, on)
    except Fault as fault:
        raise click.BadParameter(str(fault)) from None
    with _exit_on_fault(spec):
        print(scheduler_entry(scheduler, Request(spec, out, params, keep=keep, plugins=plugins), when))


@app.command()
@click.argument("spec", type=_PATH, required=False)
@_plugin
def schema(spec: Path | None, plugins: tuple[Path, ...]) -> None:
    """Print the JSON Schema of a spec, for editors.

    With a SPEC, it also has the keys of the installed plug-ins which that spec uses.
    """
    from regpress.pipeline.plan.json_schema import json_schema
    from regpress.pipeline.plan.loading import load_spec
    from regpress.pipeline.plan.project import open_project

    request = Request(spec or Path("regpress"), plugins=plugins)
    with _exit_on_fault(request.spec), request.loaded_plugins.active():
        if spec:
            project = open_project(request)
            load_spec(project, project.params)
        print(json.dumps(json_schema(), indent=1))


def _exit_without_cleanup(status: int) -> None:
    """Flush the output and exit without Python's clean-up.

    Freeing every module and array one by one takes a twentieth of a small build, and the system frees them all anyway.
    """
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        # Python's own exit meets the same error, and reports it.
        return
    os._exit(status)


def main() -> None:
    # One BLAS thread is the fastest for tall, thin matrices, and makes sums the same on any number of cores.
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"))
    # Looking for pydantic's plug-ins, and collecting garbage while libraries load, are a tenth of a build.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    gc.set_threshold(400_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Registered before any library's, so it runs after theirs, and after all threads have ended.
    final_callbacks = ExitStack()
    atexit.register(final_callbacks.close)
    try:
        app(prog_name="regpress")
    except SystemExit as end:
        if isinstance(end.code, int):
            final_callbacks.callback(_exit_without_cleanup, end.code)
        raise

"""The commands. Each imports what it needs only when it runs, because start-up is most of a small build."""

import atexit
import gc
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from regpress.cli.messages import for_machines, list_letters, report, say, tell
from regpress.notices.faults import FAULT, Fault
from regpress.notices.notice import Notice
from regpress.pipeline.request import Request
from regpress.version import VERSION

app = typer.Typer(
    help="Regression tables, figures and reports from a YAML spec.",
    epilog="Exit status: 0 done, 1 a fault, 2 usage, 3 an assertion failed, 4 another run holds the output folder.",
    no_args_is_help=True,
    # The boxed help prints the Python type of every flag.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

# Arguments are hidden, and explained in each command's text, because Typer lists them with their Python types.
Spec = Annotated[Path, typer.Argument(metavar="SPEC", hidden=True)]
Out = Annotated[
    Path | None,
    typer.Option("--out", "-o", metavar="DIR", help="The output folder.", show_default="output/ and the spec's name"),
]
Params = Annotated[
    list[str] | None, typer.Option("--param", "-p", metavar="NAME=VALUE", help="Set a parameter; repeatable.")
]
EntryName = Annotated[
    str | None,
    typer.Option("--entry", metavar="FOLDER", help="An edition or for_each folder.", show_default="the first"),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON to stdout, for programs.")]
Keep = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Keep only so many archived runs.", show_default="all")
]


class Starter(StrEnum):
    report = "report"
    paper = "paper"
    handout = "handout"
    scheduled = "scheduled"


class Scheduler(StrEnum):
    cron = "cron"
    systemd = "systemd"
    github = "github"


def _params(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise typer.BadParameter(f"write '{pair}' as NAME=VALUE", param_hint="--param")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in pairs or ())}


@contextmanager
def _reporting(subject: Path) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        tell("error", fault.notices, subject)
        raise typer.Exit(fault.status) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        tell("error", [Notice("system_error", "{error}; check the path and its permissions", error=error)], subject)
        raise typer.Exit(FAULT) from None


def _version(wanted: bool) -> None:
    if wanted:
        print(f"regpress {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def build(
    specs: Annotated[list[Path], typer.Argument(metavar="SPEC", hidden=True)],
    out: Out = None,
    param: Params = None,
    force: Annotated[bool, typer.Option("--force", help="Replace edited outputs, or another spec's.")] = False,
    archive: Annotated[bool, typer.Option("--archive", help="Keep a copy of this run, for history and diff.")] = False,
    keep: Keep = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Publish although this assertion fails, this once; repeatable."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove the reports of for_each values that have left the data.")
    ] = False,
    deliver: Annotated[bool, typer.Option("--deliver", help="Mail the published reports, as `deliver` says.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Build, and list what --deliver would send to whom.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", min=1, metavar="N", help="Worker processes.", show_default="all cores, where that pays"
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler for Monte Carlo and for_each.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Say why each part was rebuilt.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings and faults.")] = False,
    as_json: Json = False,
) -> None:
    """Fit the models and publish the tables, figures and document.

    SPEC is a YAML file. With several, each gets a folder of its name inside DIR.
    """
    from regpress.pipeline.publish import stamp

    if keep and not archive:
        raise typer.BadParameter("add --archive", param_hint="--keep")
    statuses = []
    for spec in specs:
        folder = out / spec.stem if out and len(specs) > 1 else out
        request = Request(
            spec,
            folder,
            _params(param),
            force=force,
            archive=archive,
            keep=keep,
            accept=accept or (),
            prune=prune,
            deliver=deliver,
            dry_run=dry_run,
            jobs=jobs,
            scheduler=scheduler,
            progress=sys.stderr.isatty() and not quiet,
        )
        outcome = stamp.unchanged(request)
        if outcome is None:
            from regpress.pipeline import run

            outcome = run.build(request)
        report(request, outcome, quiet=quiet, explain=explain)
        if as_json:
            print(json.dumps(for_machines(request, outcome)))
        elif dry_run:
            list_letters(outcome)
        statuses.append(outcome.status)
    raise typer.Exit(min(filter(None, statuses), default=0))


@app.command()
def check(spec: Spec, param: Params = None) -> None:
    """Report a spec's faults, and write nothing."""
    from regpress.pipeline import run

    outcome = run.check(Request(spec, params=_params(param)))
    tell("warning", outcome.warnings, spec)
    tell("error", outcome.faults, spec)
    if not outcome.status:
        say(f"{spec} has no faults")
    raise typer.Exit(outcome.status)


@app.command()
def show(
    spec: Spec,
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", hidden=True),
    ] = None,
    param: Params = None,
    entry: EntryName = None,
) -> None:
    """Print tables, a model's summary or a dataset's structure.

    NAME is a table, model, dataset or analysis of the YAML file SPEC. Without it, every table is printed.
    """
    from regpress.pipeline.graph.graph import Shared
    from regpress.pipeline.parallel.workers import Workers
    from regpress.pipeline.plan.project import open_project
    from regpress.pipeline.session import choose_entry, open_graph, shown

    with _reporting(spec):
        project = open_project(Request(spec, params=_params(param)))
        shared = Shared(workers=Workers(jobs=None, progress=sys.stderr.isatty()))
        graph = open_graph(project, shared, choose_entry(project, shared, entry))
        texts, warnings = shown(graph, name)
    tell("warning", warnings, spec)
    print("\n\n".join(texts))


@app.command()
def export(
    spec: Spec,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="Where the script and its data go.")],
    param: Params = None,
    entry: EntryName = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that are there already.")] = False,
) -> None:
    """Write an R script that repeats the spec, with its data and a README."""
    from regpress.cli.export import export_spec

    with _reporting(spec):
        exported = export_spec(Request(spec, params=_params(param), force=force), entry, out)
    tell("warning", exported.warnings, spec)
    say(f"Exported to {out}; run `Rscript replicate.R` there")


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", hidden=True)],
    data: Annotated[Path | None, typer.Option(metavar="FILE", help="Start from your own data file.")] = None,
    starter: Annotated[Starter, typer.Option(metavar="KIND", help=f"One of {', '.join(Starter)}.")] = Starter.report,
) -> None:
    """Start a project in FOLDER that builds as it is."""
    from regpress.cli.starters import start_project

    with _reporting(folder):
        say(start_project(folder, starter.value, data))


@app.command()
def preview(
    spec: Spec,
    param: Params = None,
    entry: EntryName = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="PORT", help="The port on 127.0.0.1.", show_default="a free one")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Show the document in a browser, rebuilding it on every save. Nothing is published."""
    from regpress.cli.preview import serve

    with _reporting(spec):
        serve(Request(spec, params=_params(param)), entry, port, browser)


@app.command()
def history(spec: Spec, out: Out = None, as_json: Json = False) -> None:
    """List the archived runs, failed ones too."""
    from regpress.cli.runs import history_text

    with _reporting(spec):
        print(history_text(Request(spec, out).output, as_json=as_json))


@app.command()
def diff(
    spec: Spec,
    old: Annotated[
        str | None,
        typer.Argument(metavar="OLD", hidden=True),
    ] = None,
    new: Annotated[str | None, typer.Argument(metavar="NEW", hidden=True)] = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Show what changed between two runs.

    That is their inputs, samples, estimates, signs and significance. OLD and NEW are each a run's number or id, or an
    output folder. By default they are the last two published runs.
    """
    from regpress.cli.runs import diff_text

    with _reporting(spec):
        print(diff_text(Request(spec, out).output, old, new, as_json=as_json))


@app.command()
def schedule(
    spec: Spec,
    scheduler: Annotated[
        Scheduler, typer.Option("--for", metavar="NAME", help="cron, systemd or github.")
    ] = Scheduler.cron,
    at: Annotated[str, typer.Option(metavar="HH:MM", help="The time of day; UTC for GitHub.")] = "06:00",
    on: Annotated[
        str, typer.Option(metavar="DAYS", help="daily, weekdays, days such as mon,thu, or a day of the month.")
    ] = "daily",
    out: Out = None,
    param: Params = None,
    keep: Keep = None,
) -> None:
    """Print a scheduler's entry that builds and archives the spec. Nothing is installed."""
    from regpress.cli.schedule import When, scheduler_entry

    try:
        when = When.read(at, on)
    except Fault as fault:
        raise typer.BadParameter(str(fault)) from None
    with _reporting(spec):
        print(scheduler_entry(scheduler.value, Request(spec, out, _params(param), keep=keep), when))


@app.command()
def schema() -> None:
    """Print the JSON Schema of a spec, for editors."""
    from regpress.pipeline.plan.json_schema import json_schema

    print(json.dumps(json_schema(), indent=1))


def main() -> None:
    # One BLAS thread is the fastest for tall, thin matrices, and makes sums the same on any number of cores.
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"))
    # Looking for pydantic's plug-ins, and collecting garbage while libraries load or at exit, are a tenth of a build.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    app(prog_name="regpress")

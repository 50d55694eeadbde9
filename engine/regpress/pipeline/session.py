"""Gives a spec's results without publishing them."""

from contextlib import closing, suppress

from regpress.notices.faults import Fault, unknown
from regpress.notices.notice import Notice
from regpress.pipeline.batch import build_entries, make_plan
from regpress.pipeline.entry.reader import Reader
from regpress.pipeline.entry.reader_factory import create_reader, create_reader_for
from regpress.pipeline.graph.graph import Graph, GraphOptions, Shared
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.handlers import HANDLERS
from regpress.pipeline.outcome import BuildOutcome
from regpress.pipeline.output_folder import under
from regpress.pipeline.parallel.pdf_worker import PdfWorker
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.loading import load_spec
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.sections import DATA, FIGURES, MODELS, TABLES, AnyTarget
from regpress.pipeline.plan.spec import Spec
from regpress.pipeline.publish.archive import runs_of_the_spec
from regpress.pipeline.publish.history import History, histories
from regpress.pipeline.publish.summary import build_outcome
from regpress.spec.audience import Audience
from regpress.spec.optional import Skipped
from regpress.text.language import in_language


def choose_entry(project: Project, shared: Shared, name: str | None) -> Entry:
    """Return the entry whose folder is `name`, or the first entry if `name` is None."""
    entries = make_plan(project, shared).entries
    if name is None:
        return entries[0]
    for entry in entries:
        if entry.folder == name:
            return entry
    raise unknown("edition or `for_each` entry", name, [entry.folder for entry in entries if entry.folder])


def history_of(project: Project, entry: Entry) -> History:
    return histories(project, [entry], runs_of_the_spec(project.request.output))[0]


def _valid_spec(project: Project, entry: Entry) -> Spec:
    spec = load_spec(project, entry.params)
    if spec.notices:
        raise Fault.of(spec.notices)
    return spec


def open_entry(project: Project, shared: Shared, entry: Entry, *, is_check_only: bool = False) -> Reader:
    """Return a reader that gives only what the entry's audience may see."""
    options = GraphOptions(entry_folder=entry.folder, is_check_only=is_check_only)
    return create_reader(project, entry, _valid_spec(project, entry), shared, history_of(project, entry), options)


def open_graph(project: Project, shared: Shared, entry: Entry) -> Graph:
    """Return the graph of all the entry's results, with nothing withheld, for the spec's author."""
    spec = _valid_spec(project, entry)
    options = GraphOptions(entry_folder=entry.folder)
    return create_reader_for(Audience.GENERAL, project, entry, spec, shared, history_of(project, entry), options).graph


def build_in_memory(project: Project, shared: Shared) -> tuple[BuildOutcome, dict[str, bytes]]:
    """Build every entry, and return the outcome with the content of each file by its path in the output folder."""
    entries = make_plan(project, shared).entries
    with closing(PdfWorker()) as pdf_worker:
        results = list(build_entries(project, entries, (), shared, "build", pdf_worker))
    files = {under(result.entry.folder, name): data for result in results for name, data in result.files.items()}
    outcome = build_outcome(results)
    outcome.files = list(files)
    return outcome, files


def _to_show(spec: Spec, name: str | None) -> list[tuple[AnyTarget, str]]:
    """Return the targets that `name` selects, each with its name or that of one of its fits."""
    if name is None:
        section = next((section for section in (TABLES, MODELS) if spec.names(section)), DATA)
        return [(target, target.name) for target in spec.trees if target.section == section]
    showable = [target for target in spec.trees if target.section != FIGURES]
    found = []
    for target in showable:
        for wanted in dict.fromkeys((name, name.removeprefix(f"{target.section.key}."))):
            if wanted == target.name or (target.section == MODELS and wanted.startswith(f"{target.name}.")):
                found.append((target, wanted))
    if not found:
        raise unknown("table, model, dataset or analysis", name, dict.fromkeys(target.name for target in showable))
    return found


def show_results(graph: Graph, name: str | None) -> tuple[list[str], list[Notice]]:
    """Return the texts and the warnings that `regpress show` prints.

    Without a name, show every table; if there is none, every model; and if there is none of those, every dataset.
    """
    wanted = _to_show(graph.spec, name)
    texts = []
    for target, wanted_name in wanted:
        with in_language(graph.spec.language_of(target)), suppress(Skipped):  # The model's warning says so.
            texts += HANDLERS[target.section].describe(wanted_name, TargetInputs(graph, target))
    warnings = []
    for target in graph.spec.with_needs(target for target, _ in wanted):
        with suppress(Skipped):
            warnings += [warning.prefixed(f"{target}: ") for warning in graph.warnings(target)]
    return texts, warnings

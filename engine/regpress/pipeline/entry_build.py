"""Builds one entry, from its parameters to the bytes of its files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Literal

from regpress.document.schema import DocumentSpec, Overrides, TitleBlock
from regpress.formats.pdf import Printed
from regpress.notices.faults import ASSERTION_FAILED, FAULT, Fault, Faults
from regpress.notices.notice import Notice
from regpress.pipeline.graph.cache import Record
from regpress.pipeline.graph.graph import Graph, Shared
from regpress.pipeline.graph.reader import EarlierRun, Reader, inputs_of
from regpress.pipeline.hashing import digest, digest_of, engine_digest
from regpress.pipeline.parallel.printer import Printer
from regpress.pipeline.parallel.workers import CAN_FORK, Workers
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.loading import Node, load_spec
from regpress.pipeline.plan.project import Project
from regpress.pipeline.publish.manifest import Manifest, recorded
from regpress.pipeline.publish.outputs import files_of
from regpress.pipeline.publish.site import MANIFEST
from regpress.spec.params import Params

if TYPE_CHECKING:
    from regpress.document.compose import Document
    from regpress.formats.templates import Templates

# `check` looks for faults and makes nothing; `preview` makes only the HTML page.
Purpose = Literal["build", "check", "preview"]
_FIGURES_WORTH_SHARING_OUT = 4


@dataclass
class Built:
    entry: Entry
    files: dict[str, bytes] = field(default_factory=dict)
    status: int = 0
    faults: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    # The hash of every file that was read, and the cache's keys that were used.
    inputs: dict[str, str] = field(default_factory=dict)
    keys: set[str] = field(default_factory=set)
    # Whether the same files could give another result next time.
    is_volatile: bool = False


class EntryBuild:
    def __init__(
        self, project: Project, entry: Entry, shared: Shared, purpose: Purpose, earlier: EarlierRun | None = None
    ) -> None:
        self.project, self.purpose, self.built, self.faults = project, purpose, Built(entry), Faults()
        self.spec = spec = load_spec(project, entry.params)
        self.document = spec.outline.document or (DocumentSpec.model_construct() if purpose == "preview" else None)
        self.formats = {"html"} if purpose == "preview" else set(self.document.formats if self.document else ())
        pictures = frozenset("pdf" if name == "tex" else "svg" for name in self.formats)
        rehearsal = purpose == "check" or bool(spec.notices)
        self.graph = Graph(spec, project.files, shared, entry.folder, pictures, purpose == "build", rehearsal)
        self.hiding = self.document is not None and entry.params.get("solutions") is False
        self.reader, self.earlier = Reader(project, self.graph, earlier, self.hiding), earlier
        self.overrides: Overrides = {}
        self.faults.notices += spec.notices
        self.faults.failed = bool(spec.notices)

    @property
    def templates(self) -> "Templates":
        from regpress.formats.templates import Templates

        return Templates(self.overrides)

    def _warn(self, at: object, subject: str, warning: Notice) -> None:
        self.built.is_volatile |= warning.code == "font_missing"
        if (notice := warning.prefixed(f"{subject}: ").placed(at)) not in self.built.warnings:
            self.built.warnings.append(notice)

    def _warn_of_document(self, warning: Notice) -> None:
        self._warn(self.project.tree.key("document"), "document", warning)

    def _draw_ahead(self) -> None:
        """Figures take most of a long document's time, and forked workers can draw them from the results in memory."""
        graph, jobs, nodes = self.graph, self.graph.shared.workers.jobs, []
        if len(self.spec.names("figures")) < _FIGURES_WORTH_SHARING_OUT or self.hiding or jobs == 1 or not CAN_FORK:
            return
        for node in (node for node in self.spec.trees if node.section == "figures"):
            with Faults().catching():
                if not graph.is_ready(node):
                    for need in self.spec.with_needs({node}):
                        if need.section != "figures":
                            graph.value(need)
                    nodes.append(node)

        def attempt(node: Node) -> tuple[object, list[Notice]] | None:
            with Faults().catching():  # It is reported when the figure is asked for.
                return graph.compute(node)
            return None

        for node, result in zip(nodes, Workers(jobs).map(attempt, nodes, "Figures")):
            if result:
                graph.keep(node, *result)

    def _compose(self) -> "Document | None":
        if self.document is None:
            return None
        from regpress.document.compose import compose
        from regpress.pipeline.plan.overrides import templates_in

        with self.faults.catching(self.project.tree.key("document")):
            if folder := self.document.templates:
                self.overrides = templates_in(folder, self.project.files, self.reader.read, self._warn_of_document)
            heading = TitleBlock.model_construct(
                **{name: getattr(self.spec.outline, name) for name in TitleBlock.model_fields}
            )
            document = compose(self.document, heading, self.reader)
            self.hiding |= document.hid_a_solution
            self.built.warnings += document.warnings
            return document
        return None

    def _published_nodes(self) -> list[Node]:
        if self.purpose == "preview":
            return self.spec.with_needs(self.reader.used)
        if not self.hiding or (self.purpose == "check" and self.faults.failed):
            return list(self.spec.trees)
        saved = {node for node, part in self.spec.parts.items() if node.section == "data" and part.save}
        shown = {*self.spec.with_needs(self.reader.used), *saved}
        return [node for node in self.spec.with_needs(shown) if node in shown or node.section == "data"]

    def _check(self) -> list[Notice]:
        """Writes numbers.tex, and returns the assertions that failed. What these read is not thereby published."""
        outline = self.spec.outline
        if not outline.numbers and not outline.assertions:
            return []
        from regpress.document.checks import failed_assertions, number_values, numbers_file
        from regpress.document.sandbox import Sandbox

        reader, failures = Reader(self.project, self.graph, self.earlier, hiding=False), []
        sandbox = Sandbox(reader.names())
        if outline.numbers and not self.hiding:
            with self.faults.catching():
                self.built.files["numbers.tex"] = numbers_file(number_values(outline.numbers, sandbox), self.templates)
        with self.faults.catching():
            failures = failed_assertions(outline.assertions, sandbox)
        self.built.is_volatile |= reader.read_the_archive
        return [] if self.graph.rehearsal else failures

    def _start_printing(self, document: "Document", printer: Printer) -> Callable[[], Printed]:
        html, graph = document.html(self.templates, self.spec.params, for_print=True), self.graph
        ingredients = graph.notes["PDF"] = {
            "regpress or a package": engine_digest(),
            "its pages": digest(html.encode()),
        }
        graph.keys_used.add(key := digest_of(ingredients))
        if record := graph.cache.get(key):
            return lambda: Printed(*record)
        wait = printer.start(html)

        def printed() -> Printed:
            if (result := wait()).data:
                graph.explain("PDF", ingredients)
                graph.cache.put(key, Record(result.data or b"", result.warnings))
            return result

        return printed

    def _write(self, document: "Document | None", nodes: list[Node], printer: Printer) -> None:
        files, stem, params = self.built.files, self.project.request.spec.stem, self.spec.params
        is_printed = document is not None and "pdf" in self.formats and self.purpose == "build"
        wait = self._start_printing(document, printer) if document and is_printed else None
        for node in nodes if self.purpose != "preview" else ():
            with self.faults.catching(part := self.spec.parts[node]):
                files.update(files_of(self.graph, node, self.overrides, partial(self._warn, part, str(node))))
        if document and ("html" in self.formats or self.purpose == "check"):
            files[f"{stem}.html"] = document.html(self.templates, params).encode()
        if document and "tex" in self.formats:
            files[f"{stem}.tex"] = document.latex(self.templates, params, self._warn_of_document).encode()
            files.update(document.images)
        if wait:
            data, warnings = wait()
            files.update({f"{stem}.pdf": data} if data else {})
            self.built.is_volatile |= bool(warnings)
            for warning in warnings:
                self._warn_of_document(warning)

    def _manifest(self, nodes: list[Node]) -> bytes:
        files, built = self.project.files, self.built
        read = {name: files.digests[name] for name in (self.project.name, *sorted(self.reader.files_read))}
        hashes = {name: digest(data) for name, data in built.files.items()}
        warnings = [warning.message for warning in built.warnings]
        inputs = read | inputs_of(self.graph, nodes)
        return Manifest(self.project.name, hashes, recorded(self._public_params()), inputs, warnings).to_bytes()

    def _public_params(self) -> Params:
        """Where solutions are hidden, a parameter that the sheet does not show may be an answer."""
        tree, params = self.project.tree, self.spec.params
        heading = " ".join(str(tree.get(name)) for name in TitleBlock.model_fields)
        shown = {"solutions", *self.reader.params_read, *(tree.get("for_each") or ())}
        return {
            name: params[name] for name in params if not self.hiding or name in shown or f"params.{name}" in heading
        }

    def _run(self, printer: Printer) -> None:
        self._draw_ahead()
        document = self._compose()
        for node in (nodes := self._published_nodes()):
            with self.faults.catching():
                for warning in self.graph.warnings(node):
                    self._warn(self.spec.parts[node], str(node), warning)
        failures = self._check()
        self.faults.check()
        if failures:
            raise Fault.of(failures, ASSERTION_FAILED)
        with self.faults.catching(self.project.tree.key("document")):
            self._write(document, nodes, printer)
        self.faults.check()
        self.built.files[MANIFEST] = self._manifest(nodes)

    def run(self, printer: Printer) -> Built:
        built, graph = self.built, self.graph
        try:
            self._run(printer)
        except Fault as fault:
            built.files, built.faults, built.status = {}, fault.notices, fault.status or FAULT
        if self.purpose == "build":
            graph.save_notes()
        built.reasons, built.keys, built.inputs = graph.reasons, graph.keys_used, dict(self.project.files.digests)
        built.is_volatile |= bool(graph.live) or self.reader.read_the_archive
        return built

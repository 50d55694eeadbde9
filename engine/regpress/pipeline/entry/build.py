"""Builds one entry, from its parameters to the bytes of its files."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Literal

from regpress.document.schema import DocumentSpec, Overrides
from regpress.expressions.names_read import names_read, texts_in
from regpress.formats.registry import FORMATS
from regpress.models.results import saved
from regpress.notices.faults import ASSERTION_FAILED, Fault, Faults
from regpress.notices.notice import Notice
from regpress.pipeline.entry.document import file_stem, page_of_styles, start_printing, title_block
from regpress.pipeline.entry.drawing import draw_ahead
from regpress.pipeline.entry.hiding import public_parameters, shown_exhibits
from regpress.pipeline.entry.opening import open_reader
from regpress.pipeline.entry.previous import fits_by_name
from regpress.pipeline.file_names import is_device
from regpress.pipeline.graph.graph import GraphOptions, Shared
from regpress.pipeline.handlers import HANDLERS
from regpress.pipeline.handlers.base import Writing
from regpress.pipeline.hashing import digest
from regpress.pipeline.manifest import Manifest, recorded
from regpress.pipeline.output_folder import MANIFEST
from regpress.pipeline.parallel.printer import Printer
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.loading import load_spec
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.sections import DATA, SECTIONS, AnyTarget, Target
from regpress.pipeline.publish.built import Built
from regpress.pipeline.publish.history import History
from regpress.pipeline.publish.records import EntryRecord
from regpress.spec.optional import Skipped
from regpress.text.language import in_language
from regpress.text.markup import plain

if TYPE_CHECKING:
    from regpress.document.document import Document
    from regpress.formats.pdf import Printed

# `check` looks for faults and makes nothing; `preview` makes only the HTML page.
Purpose = Literal["build", "check", "preview"]


class EntryBuild:
    """`run` gives the entry's files, or all the faults that could be found."""

    def __init__(self, project: Project, entry: Entry, history: History, shared: Shared, purpose: Purpose) -> None:
        self.project = project
        self.entry = entry
        self.history = history
        self.purpose = purpose
        self.spec = load_spec(project, entry.params)
        self.document_spec = self.spec.outline.document
        self.formats: list[str] = list(dict.fromkeys(self.document_spec.formats)) if self.document_spec else []
        if purpose == "preview":
            self.document_spec = self.document_spec or DocumentSpec.model_construct()
            self.formats = ["html"]
        elif purpose == "check" and self.formats:
            # Nothing is printed, and the HTML page runs the same templates.
            self.formats = list(dict.fromkeys("html" if FORMATS[name].is_printed else name for name in self.formats))
        options = GraphOptions(
            entry_folder=entry.folder,
            picture_formats=frozenset(extension for name in self.formats for extension in FORMATS[name].figures),
            is_publishing=purpose == "build",
            is_rehearsal=purpose == "check" or bool(self.spec.notices),
        )
        self.reader = open_reader(project, entry, self.spec, shared, history, options)
        self.graph = self.reader.graph
        self.built = Built(entry, self.reader.audience, language=self.spec.language)
        self.overrides: Overrides = {}
        self.faults = Faults()
        if self.spec.notices:
            self.faults.include(Fault.of(self.spec.notices))

    def run(self, printer: Printer) -> Built:
        built = self.built
        graph = self.graph
        try:
            with in_language(self.spec.language):
                self._build(printer)
        except Fault as fault:
            built.files = {}
            built.faults = fault.notices
            built.status = fault.status
        if self.purpose == "build":
            with in_language(self.spec.language):
                graph.finish()
        built.reasons = graph.reasons.by_part
        built.cache_keys = graph.keys_used
        built.inputs = dict(self.project.files.digests)
        built.is_volatile |= bool(graph.fetched) or self.reader.previous.was_read or bool(built.accepted)
        return built

    def _build(self, printer: Printer) -> None:
        if not self.built.hides_solutions:
            draw_ahead(self.graph)
        document = self._compose(printer)
        datasets = self._saved_datasets()
        self._warn_of_unused_names(list(self.graph.ingredients))
        used = self._compute(datasets)
        self._warn_of_misspelt_labels(used)
        self._evaluate_numbers()
        self._check_assertions()
        shown = shown_exhibits(self.reader.placed, document)
        published = self.reader.visibility.published_targets(shown, datasets)
        with self.faults.catching(self.project.tree.key("document")):
            self._write(document, published, printer)
        self.faults.check()
        self._add_file(MANIFEST, self._manifest(used))
        if self.purpose == "check":
            from regpress.pipeline.entry.mail_check import check_mail

            check_mail(self.graph, self.built, published)
        if self.project.request.archive:
            self.built.record = self._record()

    def _warn(self, warning: Notice) -> None:
        self.built.is_volatile |= warning.code == "font_missing"
        if warning not in self.built.warnings:
            self.built.warnings.append(warning)

    def _warn_of_target(self, target: AnyTarget, warning: Notice) -> None:
        self._warn(warning.prefixed(f"{target}: ").placed(self.spec.parts[target]))

    def _warn_of_document(self, warning: Notice) -> None:
        self._warn(warning.prefixed("document: ").placed(self.project.tree.key("document")))

    def _compose(self, printer: Printer) -> Document | None:
        """None if the spec has no document, or if it has a fault."""
        self.built.title = self.project.request.spec.stem
        if self.document_spec is None:
            return None
        from regpress.document.compose import compose
        from regpress.document.headlines import with_remark
        from regpress.pipeline.plan.overrides import templates_in

        with self.faults.catching(self.project.tree.key("document")):
            if folder := self.document_spec.templates:
                self.overrides = templates_in(folder, self.project.files, self.reader.read, self._warn_of_document)
            printer.warm_up(partial(page_of_styles, self.document_spec, self.reader, self.overrides))
            heading = title_block(self.reader)
            document = compose(self.document_spec, heading, self.reader)
            remark = self.reader.previous.remark()
            document = with_remark(document, remark)
            self.built.warnings += document.warnings
            self.built.title = plain(heading.title) or self.built.title
            self.built.summary = list(filter(None, [plain(heading.date), remark, *document.headlines]))
            return document
        return None

    def _saved_datasets(self) -> list[AnyTarget]:
        saved: list[AnyTarget] = []
        for target in self.spec.targets(DATA):
            with self.faults.catching(), suppress(Skipped):
                if self.reader.visibility.is_saved(target, self._warn):
                    saved.append(target)
        return saved

    def _compute(self, datasets: list[AnyTarget]) -> list[AnyTarget]:
        """Computes the targets that count for this entry, gathers their faults and warnings, and returns them."""
        asked_for = list(self.graph.ingredients)
        is_failed_check = self.purpose == "check" and self.faults.failed
        if self.purpose == "preview":
            targets = self.spec.with_needs(asked_for)
        elif self.built.hides_solutions and not is_failed_check:
            targets = self.spec.with_needs([*asked_for, *datasets])
        else:
            targets = list(self.spec.trees)
        for target in targets:
            with self.faults.catching(), suppress(Skipped):
                for warning in self.graph.warnings(target):
                    self._warn_of_target(target, warning)
        return targets

    def _warn_of_misspelt_labels(self, targets: list[AnyTarget]) -> None:
        labels = self.spec.outline.labels
        if not labels or self.built.hides_solutions or self.faults.failed:
            return
        from regpress.document.label_check import misspelt_labels

        # A column that only an exhibit's own steps make is in no dataset, but it is in the spec.
        trees = list(self.spec.trees.values())
        words = {*texts_in(trees), *names_read(trees)}
        known = [*self.spec.outline.numbers, *(key for key in labels if key in words)]
        for target in targets:
            with suppress(Skipped):
                known += self.graph.names_in(target)
        for warning in misspelt_labels(labels, known):
            self._warn(warning)

    def _evaluate_numbers(self) -> None:
        if not self.spec.outline.numbers or self.built.hides_solutions:
            return
        from regpress.formats.templates import Templates
        from regpress.pipeline.entry.numbers import evaluate_numbers

        with self.faults.catching():
            self.built.numbers = evaluate_numbers(self.spec.outline.numbers, self.reader.sandbox)
            texts = {name: number.text for name, number in self.built.numbers.items()}
            self._add_file("numbers.tex", Templates(self.overrides).render("numbers.tex", numbers=texts).encode())

    def _check_assertions(self) -> None:
        """Raises the faults so far, with the assertions that failed."""
        assertions = self.spec.outline.assertions
        accept = self.project.request.accept
        reader = self.reader.unrestricted()
        failures: list[Notice] = []
        if assertions or accept:
            from regpress.pipeline.entry.assertions import check_assertions

            with self.faults.catching():
                verdict = check_assertions(assertions, reader.sandbox, reader.previous, accept)
                # A rehearsal's results are not those that would be published.
                if not self.graph.options.is_rehearsal:
                    failures = verdict.failures
                    self.built.warnings += verdict.warnings
                    self.built.accepted = verdict.accepted
        # With no rows much else fails too, and the assertion says why.
        if failures and (not self.faults.failed or self.reader.read_an_empty_dataset or reader.read_an_empty_dataset):
            raise Fault.of(failures, ASSERTION_FAILED)
        if failures:
            self.faults.include(Fault.of(failures))
        self.faults.check()

    def _warn_of_unused_names(self, read_by_document: list[AnyTarget]) -> None:
        """A misspelt name in `regpress.build(data=...)` would leave the spec's own dataset in use."""
        for section, name in self.project.undeclared:
            target = Target(SECTIONS[section], name)
            if target not in read_by_document and not self.spec.users(target) and not self.built.hides_solutions:
                self._warn(
                    Notice(
                        "given_name_unused",
                        "neither a declaration nor the document names the {target} from Python; check its name",
                        target=target,
                    )
                )

    def _add_file(self, name: str, data: bytes) -> None:
        if name in self.built.files:
            raise Fault(
                "file_name_taken",
                "two outputs would both be {name}; rename one, or set `document.file_name`",
                name=name,
            )
        if is_device(name.rpartition("/")[2]):
            notice = Notice(
                "device_name",
                "Windows takes the name {name} for a device, and cannot hold such a file; rename it in the spec",
                name=name,
            )
            if sys.platform == "win32":
                raise Fault.of([notice])
            self._warn(notice)
        self.built.files[name] = data

    def _write_target(self, target: AnyTarget) -> None:
        warn = partial(self._warn_of_target, target)
        linking = [FORMATS[name] for name in self.formats if FORMATS[name].linked_files]
        writing = Writing(
            self.graph,
            self.overrides,
            warn,
            audience=self.built.audience,
            rows=self.reader.visibility.rows,
            linked_figures=frozenset(extension for own in linking for extension in own.figures),
        )
        language = self.spec.language_of(target)
        with self.faults.catching(self.spec.parts[target]), suppress(Skipped), in_language(language):
            for name, data in HANDLERS[target.section].files(target, writing):
                self._add_file(name, data)

    def _written(self, document: Document, extension: str) -> bytes:
        from regpress.formats.templates import Templates

        return FORMATS[extension].load()(document, Templates(self.overrides), self._warn_of_document)

    def _add_printed(self, name: str, printed: Printed) -> None:
        self.built.is_volatile |= bool(printed.warnings)
        for warning in printed.warnings:
            self._warn_of_document(warning)
        if printed.data is None:
            self.built.pdf_absence = printed.warnings[0]
        else:
            self._add_file(name, printed.data)

    def _write(self, document: Document | None, targets: list[AnyTarget], printer: Printer) -> None:
        """Printing starts first, as it may go on in another process while the rest is written."""
        printing = {}
        for extension in self.formats:
            if document and FORMATS[extension].is_printed:
                page = self._written(document, extension).decode()
                printing[extension] = start_printing(page, self.graph, printer)
        if self.purpose != "preview":
            for target in targets:
                self._write_target(target)
        if document is None or self.document_spec is None:
            return
        stem = file_stem(self.document_spec, self.project, self.entry, is_key=document.is_key)
        for extension in self.formats:
            if extension not in printing:
                self._add_file(f"{stem}.{extension}", self._written(document, extension))
            if linked_files := FORMATS[extension].linked_files:
                self.built.files.update(linked_files.load()(document))
        for extension, wait in printing.items():
            self._add_printed(f"{stem}.{extension}", wait())

    def _manifest(self, used: list[AnyTarget]) -> bytes:
        built = self.built
        params = self.spec.params
        warnings = [warning.message for warning in built.warnings]
        if built.hides_solutions:
            params = public_parameters(self.project, params)
            # A warning can quote an estimate, or say which term was dropped.
            warnings = []
        built.public_params = recorded(params)
        files_read = (self.project.name, *sorted(self.reader.files_read))
        manifest = Manifest(
            spec=self.project.name,
            files={name: digest(data) for name, data in built.files.items()},
            parameters=built.public_params,
            inputs={name: self.project.files.digests[name] for name in files_read} | self.graph.inputs(used),
            warnings=warnings,
        )
        return manifest.to_bytes()

    def _record(self) -> EntryRecord:
        previous = self.reader.previous
        compared_with = previous.run if previous.was_read else None
        withheld = {}
        if self.built.hides_solutions and previous.was_read:
            withheld = fits_by_name(self.graph, self.spec.trees)
        return EntryRecord(
            parameters=recorded(self.spec.params),
            inputs=previous.inputs(),
            definitions=previous.definitions(),
            numbers=self.built.numbers,
            models=[saved.to_record(fit) for fit in withheld.values()],
            period=self.history.period,
            compared_with=compared_with.id if compared_with else None,
        )

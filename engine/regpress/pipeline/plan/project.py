"""A spec with its parameters, before any entry of it is validated."""

import json
from dataclasses import dataclass, field
from typing import Any

from regpress.notices.faults import Fault, Faults, unknown_parameter
from regpress.notices.notice import Notice, place_of
from regpress.notices.phrases import quoted
from regpress.pipeline.plan.files import Files
from regpress.pipeline.plan.python_inputs import add_python_inputs
from regpress.pipeline.request import Request
from regpress.spec.loader import Located, Mapping, load_tree, merged
from regpress.spec.params import Value, default_value, typed_like
from regpress.spec.relative_dates import is_relative_date, names_a_date, relative_date
from regpress.text.decoding import decode


def mapping_under(tree: Mapping, name: str, faults: Faults) -> Mapping:
    if isinstance(section := tree.get(name), Mapping):
        return section
    if section is not None:
        faults.add(
            "section_not_mapping",
            "`{name}` must be a set of `name: ...` entries, each indented under it",
            name=name,
            at=tree.key(name),
        )
    return Mapping()


@dataclass
class Project:
    """A spec's text and tree, the files beside it, and its parameters as the request sets them."""

    request: Request
    files: Files
    text: str
    tree: Mapping
    params: dict[str, Value] = field(default_factory=dict)
    reads_today: bool = False
    # Mistakes that left the rest of the file readable.
    notices: list[Notice] = field(default_factory=list)
    # The section and name of what Python gave under a name that the spec does not declare.
    undeclared: list[tuple[str, str]] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.request.spec.name

    def typed(self, name: str, text: Any) -> Value:
        """Convert text to a parameter's value, of the same type as its default."""
        if not isinstance(text, str):
            raise Fault(
                "parameter_not_scalar",
                "the parameter {name} takes one value: text, a number, a date, true or false",
                name=name,
                at=name,
            )
        self.reads_today |= names_a_date(text)
        if name not in self.params:
            return default_value(text if isinstance(text, Located) else Located(text, bare=True), self.request.today)
        return typed_like(self.params[name], name, text, self.request.today)

    @property
    def looped(self) -> list[str]:
        """The parameters that `for_each` sets."""
        return [str(name) for name in mapping_under(self.tree, "for_each", Faults())]

    def data_files(self) -> list[str]:
        """Return the paths under the datasets' `file` keys as written, before anything is validated."""
        datasets = mapping_under(self.tree, "data", Faults()).values()
        return [
            dataset["file"]
            for dataset in datasets
            if isinstance(dataset, dict) and isinstance(dataset.get("file"), str)
        ]

    def wants_pdf(self) -> bool:
        if "document" not in self.tree:
            return False
        document = self.tree["document"]
        formats = document.get("formats") if isinstance(document, dict) else None
        return not formats or "pdf" in formats


def check_solutions(value: Value, written: object) -> None:
    if not isinstance(value, bool):
        raise Fault(
            "solutions_not_boolean",
            "the parameter solutions must be true or false, without quotes, not {written:quoted}",
            written=written,
            at=written,
        )


def _read_parameters(project: Project, faults: Faults) -> None:
    """Set the project's parameters from their defaults, and then from the request."""
    for name, default in mapping_under(project.tree, "params", faults).items():
        with faults.catching(name):
            project.params[str(name)] = project.typed(name, "" if default is None else default)
            if name == "solutions":
                check_solutions(project.params[name], default)
    looped = mapping_under(project.tree, "for_each", faults)
    for name, text in project.request.params.items():
        with faults.catching():
            if name not in project.params and name not in looped:
                raise unknown_parameter(name, project.params, project.tree.key("params"))
            project.params[name] = project.typed(name, text)


def _text_and_tree(request: Request, files: Files, faults: Faults) -> tuple[str, Mapping]:
    if request.tree is not None:
        # The manifest records its hash, as it does a file's.
        files.hold(request.spec.name, json.dumps(request.tree).encode())
        return "", merged(dict(request.tree))
    if not request.spec.is_file():
        raise Fault(
            "no_such_spec",
            "there is no spec at {spec}; check the path, or start a project with `regpress init`",
            spec=quoted(request.spec, 200),
        )
    text = decode(files.read(request.spec.name)).replace("\r\n", "\n")
    return text, load_tree(text, request.spec.name, faults)


def open_project(request: Request, files: Files | None = None) -> Project:
    files = files or Files(request.spec.absolute().parent)
    faults = Faults()
    project = Project(request, files, *_text_and_tree(request, files, faults))
    _read_parameters(project, faults)
    day = project.tree.get("date")
    if is_relative_date(day):
        project.tree["date"] = Located(str(relative_date(str(day), request.today)), place_of(day))
        project.reads_today = True
    if request.data or request.models:
        project.undeclared = add_python_inputs(request, project.tree, files)
    project.notices = faults.notices
    return project

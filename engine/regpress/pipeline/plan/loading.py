"""From a spec's tree and one set of parameters to validated parts and the graph of what needs what."""

from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from regpress.analyses.source import OfRows
from regpress.data.database import check_query
from regpress.formats.formulas import check_formula
from regpress.notices import limits
from regpress.notices.faults import Fault, Faults, unknown
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.pipeline.plan.inheritance import inherited_model, read_defaults, with_defaults, with_sets_listed
from regpress.pipeline.plan.outline import SECTIONS, Outline
from regpress.pipeline.plan.project import Project
from regpress.spec.loader import Located, Mapping, merged
from regpress.spec.params import Params
from regpress.spec.parts import Part, check_name
from regpress.spec.validation import choose_kind, validate
from regpress.text.inline import Text
from regpress.text.markup import inline


class Node(NamedTuple):
    section: str
    name: str

    def __str__(self) -> str:
        return f"{SECTIONS[self.section].noun} {self.name}"


@dataclass
class Spec:
    params: Params
    outline: Outline
    # Every node, with its keys after inheritance. One with a mistake has no part.
    trees: dict[Node, Any] = field(default_factory=dict)
    parts: dict[Node, Any] = field(default_factory=dict)
    needs: dict[Node, list[Node]] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def names(self, section: str) -> list[str]:
        return [node.name for node in self.trees if node.section == section]

    def node(self, section: str, name: str) -> Node:
        """Datasets and analyses share their names, and `m.level` is part of the model `m`."""
        sections = ("data", "analyses") if section == "data" else (section,)
        own = str(name).partition(".")[0] if section == "models" else str(name)
        for node in (Node(candidate, own) for candidate in sections):
            if node in self.trees:
                return node
        noun = "dataset or analysis" if section == "data" else SECTIONS[section].noun
        raise unknown(noun, name, [known for candidate in sections for known in self.names(candidate)])

    def with_needs(self, nodes: set[Node]) -> list[Node]:
        """These nodes and all that they need, in the order of the spec."""
        found, pending = set(), list(nodes)
        while pending:
            if (node := pending.pop()) not in found:
                found.add(node)
                pending += self.needs.get(node, [])
        return [node for node in self.trees if node in found]


def _check_math(part: Part, faults: Faults) -> None:
    for text in part.find(Text):
        if "$" in text.source or "\\" in text.source:
            for element in (inner for outer in inline(text) for inner in outer.walk()):
                with faults.catching(text):
                    check_formula(element)


def _outline(tree: Mapping, params: Params, faults: Faults) -> Outline:
    """Key by key, so that a mistake in one does not hide the others."""
    values = {}
    for name, value in tree.items():
        with faults.catching(name):
            piece = Mapping({name: Mapping() if name == "document" and value is None else value})
            values[str(name)] = getattr(validate(Outline, piece, params, name), name)
    _check_math(outline := Outline.model_construct(**values), faults)
    return outline


def _with_only_dataset(tree: Mapping, spec: Spec, name: Located) -> Mapping:
    if tree.get("data") is not None or not isinstance(tree, Mapping):
        return tree
    if len(datasets := spec.names("data")) != 1:
        cure = f"add `data:` with one of {listed(datasets, last='or')}" if datasets else "declare one under `data`"
        raise Fault(
            "no_dataset_named",
            "{name:quoted} does not say which dataset it uses; {cure}",
            name=name,
            cure=cure,
            at=name,
        )
    return merged(Mapping({Located("data", name.place): Located(datasets[0], name.place)}), tree)


def _part(spec: Spec, node: Node, name: Located, defaults: dict[str, Mapping], faults: Faults) -> Part:
    section, sets = SECTIONS[node.section], spec.outline.term_sets
    tree = Mapping() if spec.trees[node] is None else spec.trees[node]
    if not isinstance(tree, Mapping):
        example = {"data": "file: my.csv", "models": "formula: y ~ x", "tables": "models: [a, b]"}.get(
            node.section, "kind: ..."
        )
        raise Fault(
            "entry_not_mapping",
            "the {node} must be a set of keys; write it as `{name}: {{{example}}}`",
            node=node,
            name=name,
            example=example,
            at=name,
        )
    own = defaults.get(node.section, Mapping())
    kind = choose_kind(section.kinds, {} if "" in section.kinds else merged(tree, own), section.default, name)
    if node.section == "models":
        tree = inherited_model(name, Mapping(spec.outline.models), own, sets)
    else:
        tree = with_sets_listed(with_defaults(tree, own, kind), sets)
    if getattr(kind, "data_is_optional", False) and len(spec.names("data")) != 1:
        pass
    elif (node.section == "models" and "results" not in tree) or (issubclass(kind, OfRows) and "model" not in tree):
        try:
            tree = _with_only_dataset(tree, spec, name)
        except Fault as fault:
            validate(kind, tree, spec.params, name)
            raise fault
    spec.trees[node] = tree
    _check_math(part := validate(kind, tree, spec.params, name), faults)
    if sql := getattr(part, "sql", None):
        check_query(sql, spec.params)
    return part


def _declare(spec: Spec, faults: Faults) -> dict[Node, Located]:
    names: dict[Node, Located] = {}
    taken: dict[tuple[str, str], Node] = {}
    for section in SECTIONS:
        for name, tree in getattr(spec.outline, section).items():
            node = Node(section, str(name))
            with faults.catching(name):
                check_name(name)
                # Names become file names, and some file systems ignore letter case.
                first = taken.setdefault(("data" if section == "analyses" else section, name.casefold()), node)
                if first != node:
                    raise Fault(
                        "name_taken",
                        "the name {name:quoted} is already that of the {first}; rename one",
                        name=name,
                        first=first,
                    )
                names[node] = name
            spec.trees[node] = tree
    return names


def _break_cycles(spec: Spec, faults: Faults) -> None:
    while True:
        try:
            order = list(TopologicalSorter(spec.needs).static_order())
            break
        except CycleError as error:
            cycle = error.args[1][::-1]
            faults.add(
                "dependency_cycle",
                "these need each other in a cycle: {cycle}; remove one link",
                cycle=" → ".join(map(str, cycle)),
                at=spec.parts[cycle[0]],
            )
            del spec.needs[cycle[0]], spec.parts[cycle[0]]
    depths: dict[Node, int] = {}
    for node in order:
        depths[node] = 1 + max((depths[need] for need in spec.needs.get(node, [])), default=0)
        if depths[node] > limits.NESTING:
            faults.add(
                "too_many_derivations",
                "the {node} is past the limit of {limit} derivations in a row; use `steps`",
                node=node,
                limit=limits.NESTING,
                at=spec.parts.pop(node),
            )
            depths[node] = 0


def load_spec(project: Project, params: Params) -> Spec:
    faults = Faults()
    spec = Spec(params, _outline(project.tree, params, faults))
    defaults = read_defaults(project.tree, Faults() if not spec.outline.defaults else faults)
    for node, name in _declare(spec, faults).items():
        with faults.catching(name):
            part, own = _part(spec, node, name, defaults, faults), Faults()
            for reference in part.references():
                with own.catching(reference):
                    spec.needs.setdefault(node, []).append(spec.node(reference.section, reference))
            own.check()
            spec.parts[node] = part
    spec.needs = {node: needs for node, needs in spec.needs.items() if node in spec.parts}
    _break_cycles(spec, faults)
    spec.notices = [*project.notices, *faults.notices]
    return spec

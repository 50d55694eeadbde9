"""Gives each `ref("name")` the number and anchor of what it names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from regpress.document.nodes import CrossReference, Figure, Heading, Referable, TableExhibit
from regpress.notices.faults import Fault, Faults
from regpress.notices.phrases import listed, quoted, suggest
from regpress.text.markup import inline, words
from regpress.text.nodes import Node, Nodes, rewritten, walk

# The start of an exhibit's label, by its section of the spec.
PREFIXES = {"tables": "tab:", "figures": "fig:"}


def _targets(blocks: Nodes, faults: Faults) -> dict[str, Referable]:
    """Return the nodes that can be referred to, by label.

    An exhibit may be placed twice. Its label then names the first placing that is outside a solution.
    """
    targets: dict[str, Referable] = {}
    for node in walk(blocks):
        if not isinstance(node, Referable) or node.label is None:
            continue
        earlier = targets.get(node.label)
        if earlier and not node.label.startswith(tuple(PREFIXES.values())):
            faults.add(
                "label_repeated", "the label {label:quoted} is used twice; rename one", label=node.label, at=node
            )
        elif not earlier or (earlier.in_solution and not node.in_solution):
            targets[node.label] = node
    return targets


def _candidate_labels(name: str) -> list[str]:
    for section, prefix in PREFIXES.items():
        if name.startswith(f"{section}."):
            return [prefix + name.removeprefix(f"{section}.")]
    return [name, *(prefix + name for prefix in PREFIXES.values())]


def _title(target: Referable) -> str:
    match target:
        case Heading():
            return words(target.children)
        case Figure():
            return words(target.caption)
        case TableExhibit():
            return words(inline(target.table.caption)) or target.table.subject
    return ""


def _target_of(name: str, targets: Mapping[str, Referable], declared: Sequence[str]) -> Referable:
    labels = _candidate_labels(name)
    found = [label for label in labels if label in targets]
    if len(found) == 1 or name in found:
        return targets[found[0]]
    if found:
        raise Fault(
            "ambiguous_reference",
            "{name:quoted} names several things; write {choices}",
            name=name,
            choices=listed(map(quoted, found), last="or"),
        )
    if unplaced := [label for label in labels if label in declared]:
        prefix, _, exhibit = unplaced[0].partition(":")
        raise Fault(
            "reference_not_placed",
            "{name:quoted} is not in the document; "
            'place it with {{{{ {function}("{exhibit}") }}}}, outside any hidden solution; '
            "if its model is optional, refer to it inside {{% if ... %}}",
            name=name,
            function="table" if prefix == "tab" else "figure",
            exhibit=exhibit,
        )
    known = [label.removeprefix("tab:").removeprefix("fig:") for label in targets]
    raise Fault(
        "unknown_reference",
        "there is nothing labelled {name:quoted} to refer to; {cure}",
        name=name,
        cure=suggest(name, known),
    )


def with_references_resolved(blocks: Nodes, declared: Sequence[str], faults: Faults) -> Nodes:
    """Return the blocks with the number and anchor of each reference filled in.

    `declared` has the labels of the spec's tables and figures, placed or not.
    """
    # An exhibit that failed is not placed, and a reference to it is no second mistake.
    failed_labels = set(declared) if faults.failed else set()
    targets = _targets(blocks, faults)

    def resolved(node: Node) -> Node:
        if not isinstance(node, CrossReference) or not failed_labels.isdisjoint(_candidate_labels(node.name)):
            return node
        with faults.catching(node):
            target = _target_of(node.name, targets, declared)
            if not target.number and not _title(target):
                raise Fault(
                    "reference_without_name",
                    "{name:quoted} has neither a number nor a caption to be called by; give it one",
                    name=node.name,
                )
            return replace(
                node,
                target_kind=target.kind,
                noun=target.noun,
                number=target.number,
                anchor=target.anchor,
                title=_title(target),
            )
        return node

    return rewritten(blocks, resolved)

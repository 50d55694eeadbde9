"""What a document's templates can read."""

from typing import Any

from regpress.document import nodes
from regpress.document.addresses import image_address
from regpress.document.document import Document
from regpress.formats.layout import flow
from regpress.formats.look import ThemeLook
from regpress.spec.params import entry_columns, parameters_only
from regpress.text.nodes import Node, Nodes, walk


def document_variables(document: Document, body: Nodes) -> dict[str, Any]:
    """`body` is the document's blocks, with their tables fitted to the medium."""
    spec = document.spec
    return {
        **vars(document.heading),
        "layout": spec.layout,
        "paper": spec.paper,
        "abstract": spec.abstract,
        "language": spec.language,
        "running_head": document.running_head,
        "contents": document.contents,
        "body": body,
        "footnotes": document.footnotes,
        "references": document.references,
        "kinds": {node.kind for node in walk(body)},
        "params": parameters_only(document.params),
        "entry": entry_columns(document.params),
        "look": ThemeLook.of(document.theme),
        "logo": document.logo,
        "is_key": document.is_key,
        "total_points": document.total_points,
    }


def about(node: Node, medium: str) -> dict[str, Any]:
    """A node's fields as `node.about`, under the names that templates written for version 0.1 read."""
    fields = {**vars(node), "medium": medium, "flow": flow(node)}
    match node:
        case nodes.Image():
            fields["address"] = image_address(node, medium)
        case nodes.Figure():
            fields = about(node.image, medium) | fields
        case nodes.Listing():
            fields |= {"info": node.language, "is_short": node.is_short}
        case nodes.CrossReference():
            fields["kind"] = node.target_kind
        case nodes.OrderedList(numerals="1"):
            del fields["numerals"]
    return fields

"""A model's inputs, and its columns at new values of them."""

from regpress.expressions.evaluate import check_calls
from regpress.expressions.functions.factors import FACTOR_FUNCTIONS
from regpress.expressions.functions.windows import PANEL_FUNCTIONS
from regpress.expressions.parser import parse
from regpress.expressions.registry import FUNCTIONS, Shape
from regpress.expressions.syntax import Call, Name, Tree
from regpress.models.formula.design import Design


def _is_opaque(node: Call) -> bool:
    """Return whether a call cannot be recomputed from one row, as a lag or a rank, and so is itself an input."""
    if node.function not in FUNCTIONS:
        check_calls(node)  # A saved model may have the function of a plug-in that is not loaded.
    return node.function in PANEL_FUNCTIONS or (
        FUNCTIONS[node.function].shape is Shape.WINDOW and node.function != "scale"
    )


def input_nodes(design: Design) -> dict[str, tuple[Tree, bool]]:
    """Return each input's expression, and whether the model uses it as a factor."""
    found: dict[str, tuple[Tree, bool]] = {}
    pending = [(parse(text), text in design.levels) for text in reversed(design.variables())]
    while pending:
        node, discrete = pending.pop()
        if isinstance(node, Name) or (isinstance(node, Call) and _is_opaque(node)):
            name = node.name if isinstance(node, Name) else node.text
            found[name] = node, discrete or found.get(name, (node, False))[1]
        elif isinstance(node, Call):
            pending += [(arg, node.function in FACTOR_FUNCTIONS) for arg in reversed(node.args)]
    return found

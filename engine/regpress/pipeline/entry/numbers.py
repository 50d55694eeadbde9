"""Evaluates the spec's `numbers`: single values that a build publishes, and that the next can compare with."""

import re
from collections.abc import Mapping

from jinja2 import nodes

from regpress.document.bounded import Bounded
from regpress.document.sandbox import Sandbox, as_words
from regpress.notices.faults import Fault, Faults
from regpress.pipeline.publish.records import RecordedNumber
from regpress.spec.optional import Skipped

# The commands of LaTeX that a number is most likely to be named after.
_LATEX_COMMANDS = re.compile(
    r"(?:[A-Za-z]|end\w*|alpha|beta|gamma|delta|epsilon|eta|theta|lambda|mu|pi|rho|sigma|tau|phi|chi|min|max|sum|log|exp"
    r"|year|month|day|time|date|title|author|number|count|value|input|label|ref|table|figure|left|right|long|small|large"
    r"|big|neg|bar|dim|deg|det|div|dot|hat|inf|int|mid|par|pm|sup|top|line|part|over|span|skip|box|ln|lg|Pr)"
)


def _check_name(name: str) -> None:
    if not re.fullmatch("[A-Za-z]+", name) or (_LATEX_COMMANDS.fullmatch(name) and name not in ("n", "N")):
        better = "my" + "".join(word.capitalize() for word in re.findall("[A-Za-z]+", name))
        raise Fault(
            "macro_name",
            "{name:quoted} must be letters only and not a LaTeX command; try {better:quoted}",
            name=name,
            better=better,
        )


def evaluate_number(source: str, sandbox: Sandbox) -> RecordedNumber:
    """Return the text and the value of one expression.

    If the last filter formats a number, as `num` does, the value is the number before formatting.
    """
    tree = sandbox.parse_expression(source)
    is_conditional = isinstance(tree, nodes.CondExpr)
    while isinstance(tree, nodes.CondExpr) and tree.expr2 is not None:
        tree = tree.expr1 if sandbox.value(tree.test, source) else tree.expr2
    try:
        value = sandbox.value(tree, source)
        if value is None and is_conditional:
            return RecordedNumber("", None, is_formatted=False, is_missing=True)
        text = as_words(value, is_apa=sandbox.is_apa)
    except Fault as fault:
        if not any(notice.code == "missing_value" for notice in fault.notices):
            raise
        raise Fault(
            "missing_value",
            "this number is missing or undefined; to leave it blank then, write it as "
            "`x | num if x is not none else none`, with its own value and filter",
        ) from None
    is_formatted = isinstance(value, str) and any(character.isdigit() for character in value)
    if is_formatted and isinstance(tree, nodes.Filter) and tree.node is not None:
        value = sandbox.value(tree.node, source)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, int | float):
        return RecordedNumber(text, value if isinstance(value, int | Bounded) else float(value), is_formatted)
    return RecordedNumber(text, None, is_formatted)


def evaluate_numbers(expressions: Mapping[str, str], sandbox: Sandbox) -> dict[str, RecordedNumber]:
    """Return the numbers by name, leaving out those that depend on a skipped optional model."""
    numbers = {}
    faults = Faults()
    for name, source in expressions.items():
        with faults.catching(name):
            _check_name(name)
            try:
                numbers[str(name)] = evaluate_number(source, sandbox)
            except Skipped:
                continue
    faults.check()
    return numbers

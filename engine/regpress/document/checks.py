"""`numbers` and `assertions`: single expressions over a build's results."""

import re
from collections.abc import Mapping

from jinja2 import nodes

from regpress.document.names import described
from regpress.document.sandbox import Sandbox, as_words
from regpress.formats.templates import Templates
from regpress.notices.faults import Fault, Faults, blame
from regpress.notices.notice import Notice, place_of

# The commands of LaTeX that a number is most likely to be named after.
_TAKEN = re.compile(
    r"(?:[A-Za-z]|end\w*|alpha|beta|gamma|delta|epsilon|eta|theta|lambda|mu|pi|rho|sigma|tau|phi|chi|min|max|sum|log|exp"
    r"|year|month|day|time|date|title|author|number|count|value|input|label|ref|table|figure|left|right|long|small|large"
    r"|big|neg|bar|dim|deg|det|div|dot|hat|inf|int|mid|par|pm|sup|top|line|part|over|span|skip|box|ln|lg|Pr)"
)


def number_values(expressions: Mapping[str, str], sandbox: Sandbox) -> dict[str, str]:
    values, faults = {}, Faults()
    for name, source in expressions.items():
        with faults.catching(name):
            if not re.fullmatch("[A-Za-z]+", name) or (_TAKEN.fullmatch(name) and name not in ("n", "N")):
                better = "my" + "".join(word.capitalize() for word in re.findall("[A-Za-z]+", name))
                raise Fault(
                    "macro_name",
                    "{name:quoted} must be letters only and not a LaTeX command; try {better:quoted}",
                    name=name,
                    better=better,
                )
            values[str(name)] = as_words(sandbox.value(sandbox.parse_expression(source), source))
    faults.check()
    return values


def numbers_file(values: Mapping[str, str], templates: Templates) -> bytes:
    return templates.render("numbers.tex", numbers=values).encode()


def _reads_the_previous_run(tree: nodes.Expr) -> bool:
    owners = [
        node.node for node in (tree, *tree.find_all(nodes.Expr)) if isinstance(node, nodes.Getattr | nodes.Getitem)
    ]
    return any(isinstance(owner, nodes.Name) and owner.name == "previous" for owner in owners)


def failed_assertions(assertions: Mapping[str, str], sandbox: Sandbox) -> list[Notice]:
    failures, faults = [], Faults()
    for name, source in assertions.items():
        with faults.catching(name), blame(source):
            tree = sandbox.parse_expression(source)
            if _reads_the_previous_run(tree) and not sandbox.globals["previous"]:
                continue
            try:
                holds = sandbox.value(tree, source)
            except Fault as fault:
                # Comparing a missing value is a failure of the data, not a mistake in the spec.
                if not any("missing" in found for found in sandbox.comparisons(tree, source)):
                    raise fault
                holds = False
            if not isinstance(holds, bool):
                raise Fault(
                    "assertion_not_boolean",
                    "the assertion gives {holds}, not true or false; compare it, as in `... > 0`",
                    holds=described(holds),
                )
            if not holds:
                values = "; ".join(sandbox.comparisons(tree, source)) or "false"
                failures.append(
                    Notice(
                        "assertion_failed",
                        "the assertion {name:quoted} failed: `{source}` came to {values}",
                        name=name,
                        source=source,
                        values=values,
                        at=place_of(name),
                    )
                )
    faults.check()
    return failures

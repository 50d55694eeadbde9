"""Checks the spec's `assertions`, which must hold before an entry is published."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from jinja2 import nodes

from regpress.document.names import DatasetRows, described
from regpress.document.sandbox import Sandbox
from regpress.notices.faults import Fault, Faults, blame, unknown
from regpress.notices.notice import Notice
from regpress.pipeline.entry.optional_names import MissingNames
from regpress.pipeline.entry.previous import Previous
from regpress.pipeline.plan.outline import Assertion
from regpress.spec.optional import Skipped


@dataclass
class AssertionResults:
    """The result of checking an entry's assertions.

    `failures` stop the entry. `accepted` names the assertions that failed and that `--accept` let through.
    """

    failures: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    accepted: list[str] = field(default_factory=list)


def _is_from_previous(tree: nodes.Node) -> bool:
    if not isinstance(tree, nodes.Getattr | nodes.Getitem):
        return False
    owner = tree.node
    return (isinstance(owner, nodes.Name) and owner.name == "previous") or _is_from_previous(owner)


def _reason_to_skip(tree: nodes.Expr, source: str, sandbox: Sandbox, previous: Previous) -> str | None:
    """Return why the assertion must be skipped if it reads a value that no previous run has, or else None."""
    for part in filter(_is_from_previous, (tree, *tree.find_all(nodes.Expr))):
        if previous.run is None:
            return previous.missing_run_reason()
        try:
            is_lacking = sandbox.value(part, source) is None
        except Fault as fault:
            is_lacking = any(notice.code == "not_in_previous_run" for notice in fault.notices)
        if is_lacking:
            return "the previous run has no such value"
    return None


def _operands(tree: nodes.Node) -> Iterator[nodes.Expr]:
    for child in tree.iter_child_nodes():
        if isinstance(child, nodes.Expr):
            yield child
        else:
            yield from _operands(child)


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, list | DatasetRows) and len(value) == 0)


def _fails_on_missing_data(tree: nodes.Expr, source: str, sandbox: Sandbox) -> bool:
    """Return whether the innermost operation that fails was given a missing value or no rows."""
    values = []
    for operand in _operands(tree):
        try:
            values.append(sandbox.value(operand, source))
        except Fault:
            return _fails_on_missing_data(operand, source, sandbox)
    # A name that is not there is a misspelling, however few the rows.
    return not isinstance(tree, nodes.Getattr) and any(map(_is_missing, values))


def _describe_failure(tree: nodes.Expr, source: str, sandbox: Sandbox) -> str | None:
    """Return None if the assertion holds, or else a description of the values that it compared."""
    try:
        holds = sandbox.value(tree, source)
    except Skipped:
        raise
    except Fault:
        if not _fails_on_missing_data(tree, source, sandbox):
            raise
        return "; ".join(sandbox.comparisons(tree, source)) or "a missing value, as when the data have no rows"
    if isinstance(holds, MissingNames):
        raise holds.fault()
    if not isinstance(holds, bool):
        raise Fault(
            "assertion_not_boolean",
            "the assertion gives {value}, not true or false; compare it, as in `... > 0`",
            value=described(holds),
        )
    if holds:
        return None
    return "; ".join(sandbox.comparisons(tree, source)) or "false"


def _skipped(name: str, reason: str) -> Notice:
    return Notice(
        "assertion_skipped", "the assertion {name:quoted} was skipped: {reason}", name=name, reason=reason, at=name
    )


def _check_assertion(
    name: str,
    assertion: Assertion,
    sandbox: Sandbox,
    previous: Previous,
    results: AssertionResults,
    *,
    is_accepted: bool,
) -> None:
    """Evaluate one assertion, and add any failure or warning to `results`."""
    source = assertion.expression
    tree = sandbox.parse_expression(source)
    if reason := _reason_to_skip(tree, source, sandbox, previous):
        results.warnings.append(_skipped(name, reason))
        return
    try:
        values = _describe_failure(tree, source, sandbox)
    except Skipped as skipped:
        results.warnings.append(_skipped(name, f"the optional {skipped.target} was left out"))
        return
    if values is None:
        return
    finding = f"`{source}` came to {values}"
    if any(map(_is_from_previous, (tree, *tree.find_all(nodes.Expr)))) and (period := previous.period_to_name()):
        finding += f", where `previous` is the run of {period}"
    if assertion.warn:
        results.warnings.append(
            Notice(
                "assertion_warned",
                "the assertion {name:quoted} does not hold: {finding}",
                name=name,
                finding=finding,
                at=name,
            )
        )
    elif is_accepted:
        results.accepted.append(str(name))
        results.warnings.append(
            Notice(
                "assertion_accepted",
                "the assertion {name:quoted} failed and was accepted: {finding}",
                name=name,
                finding=finding,
                at=name,
            )
        )
    else:
        results.failures.append(
            Notice(
                "assertion_failed", "the assertion {name:quoted} failed: {finding}", name=name, finding=finding, at=name
            )
        )


def check_assertions(
    assertions: Mapping[str, Assertion], sandbox: Sandbox, previous: Previous, accept: Collection[str]
) -> AssertionResults:
    """Evaluate the assertions and return the results. `accept` names those that may fail.

    Raise a fault if an assertion is wrongly written.
    """
    results = AssertionResults()
    faults = Faults()
    for name in accept:
        if name not in assertions:
            faults.include(unknown("assertion to accept named", name, assertions))
    for name, assertion in assertions.items():
        with faults.catching(name), blame(assertion.expression):
            _check_assertion(name, assertion, sandbox, previous, results, is_accepted=name in accept)
    faults.check()
    return results

"""Checks an entry's results against its assertions, and warns of names that match nothing."""

from __future__ import annotations

from contextlib import suppress

from regpress.expressions.names_read import names_read, texts_in
from regpress.notices.faults import ASSERTION_FAILED, Fault
from regpress.notices.notice import Notice
from regpress.pipeline.entry.state import EntryState
from regpress.pipeline.plan.sections import SECTIONS, AnyTarget, Target
from regpress.spec.optional import Skipped


def warn_of_unused_names(state: EntryState, read_by_document: list[AnyTarget]) -> None:
    """Warn of each data frame or model from Python that nothing uses.

    A misspelt name in `regpress.build(data=...)` would otherwise leave the spec's dataset in use unnoticed.
    """
    for section, name in state.project.undeclared:
        target = Target(SECTIONS[section], name)
        if target not in read_by_document and not state.spec.users(target) and not state.result.hides_solutions:
            state.warn(
                Notice(
                    "given_name_unused",
                    "neither a declaration nor the document names the {target} from Python; check its name",
                    target=target,
                )
            )


def warn_of_misspelt_labels(state: EntryState, targets: list[AnyTarget]) -> None:
    labels = state.spec.outline.labels
    if not labels or state.result.hides_solutions or state.faults.failed:
        return
    from regpress.document.label_check import misspelt_labels

    # A column that only an exhibit's own steps make is in no dataset, but it is in the spec.
    trees = list(state.spec.trees.values())
    words = {*texts_in(trees), *names_read(trees)}
    known = [*state.spec.outline.numbers, *(key for key in labels if key in words)]
    for target in targets:
        with suppress(Skipped):
            known += state.graph.names_in(target)
    for warning in misspelt_labels(labels, known):
        state.warn(warning)


def enforce_assertions(state: EntryState) -> None:
    """Check the assertions, and raise a fault if any failed or if an earlier stage found a fault."""
    assertions = state.spec.outline.assertions
    accept = state.project.request.accept
    reader = state.reader.unrestricted()
    failures: list[Notice] = []
    if assertions or accept:
        from regpress.pipeline.entry.assertions import check_assertions

        with state.faults.catching():
            results = check_assertions(assertions, reader.sandbox, reader.previous, accept)
            # A check's results are not those that would be published.
            if not state.graph.options.is_check_only:
                failures = results.failures
                state.result.warnings += results.warnings
                state.result.accepted = results.accepted
    # An empty dataset causes many other faults. Report only the failed assertions then, since they say why.
    if failures and (not state.faults.failed or state.reader.read_an_empty_dataset or reader.read_an_empty_dataset):
        raise Fault.of(failures, ASSERTION_FAILED)
    if failures:
        state.faults.include(Fault.of(failures))
    state.faults.check()

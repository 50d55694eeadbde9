"""Warns of a term under `defaults` that no table or figure has, since each of those passes over it."""

from contextlib import suppress

from regpress.models.results.fit import Fit, distinct_terms
from regpress.models.results.terms import matching
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.pipeline.entry.state import EntryState
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.plan.sections import AnyTarget
from regpress.spec.loader import is_default
from regpress.spec.optional import Skipped
from regpress.spec.parts import ModelName

# These name something that a model may well lack, and cannot be misspellings.
_GENERAL_NAMES = ("intercept", "constant", "(Intercept)", "thresholds", "variances")


def warn_of_unmatched_default_terms(state: EntryState, targets: list[AnyTarget]) -> None:
    if state.result.hides_solutions or state.faults.failed:
        return
    names: dict[str, None] = {}
    fits: list[Fit] = []
    for target in (target for target in targets if target.section.is_exhibit):
        part = state.spec.part(target)
        written = [name for key in ("terms", "omit") for name in getattr(part, key, ()) if is_default(name)]
        if written := [name for name in written if name not in _GENERAL_NAMES]:
            names |= dict.fromkeys(written)
            with suppress(Skipped):
                fits += [fit for model in part.find(ModelName) for fit in TargetInputs(state.graph, target).fits(model)]
    terms = distinct_terms([fit.estimator.displayed(fit) for fit in fits])
    for name in names if terms else ():
        try:
            matching(name, terms)
        except Fault as fault:
            wording = "this default applies nowhere: {reason}"
            state.warn(Notice("default_term_unused", wording, reason=fault.notices[0].message, at=name))

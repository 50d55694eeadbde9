"""The test that a Cox model's hazard ratios are constant over time (Grambsch and Therneau 1994)."""

import numpy as np

from regpress.analyses.auxiliary import formula_terms
from regpress.analyses.diagnostics.context import GLOBAL, DiagnosticContext, Result
from regpress.analyses.survival.curves import kaplan_meier
from regpress.analyses.survival.follow_up import FollowUp, merge_near_ties
from regpress.expressions.vector import Floats
from regpress.models.estimators.cox import Cox, partial_likelihood
from regpress.models.fitting import estimated
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice


def _transformed_event_times(data: ModelData) -> Floats:
    """Return 1 less the Kaplan-Meier estimate just before each event, centred.

    As in survival::cox.zph, the estimate ignores strata and weights.
    """
    times = merge_near_ties(data.values[data.outcome].values[:, :-1])
    curve = kaplan_meier(FollowUp.of(times[:, -1], data.y, times[:, 0] if times.shape[1] == 2 else None))
    transformed = 1 - np.append(1, curve.estimate)[np.searchsorted(curve.time, times[data.y == 1, -1])]
    return transformed - transformed.mean()


def _check_weights(context: DiagnosticContext) -> None:
    """Refuse a survey's weights, and warn of other sampling weights, since the statistic grows with their mean."""
    if context.data.weights is None or context.fit.errors.is_classical:
        return
    wording = (
        "{test} takes weights for numbers of cases, and those of {fit} are sampling weights, so its p-values can be "
        "far off; test the model without `weights`"
    )
    if context.data.model.se.kind == "survey":
        raise Fault("test_of_sampling_weights", wording, test=context.test, fit=context.fit.name)
    context.warn(Notice("test_of_sampling_weights", wording, test=context.test, fit=context.fit.name))


def proportional_hazards(context: DiagnosticContext) -> list[Result]:
    """Return the score test of adding each term times a function of time, and then of adding them all."""
    data = context.data
    if not isinstance(data.estimator, Cox):
        raise Fault(
            "test_needs_cox",
            "{test} tests a model of `family: cox`, and {fit} is not one; leave the test out",
            test=context.test,
            fit=context.fit.name,
        )
    _check_weights(context)
    basis, likelihood = partial_likelihood(data)
    if not len(basis.kept):
        raise context.undefined("it has no term")
    from_terms = np.linalg.inv(basis.to_terms)
    point = from_terms @ estimated(data).coefficients
    time = _transformed_event_times(data)
    plain, by_time, by_square = (likelihood.derivatives(point, time**power) for power in range(3))
    # The information on the added terms that is left once the model's own are estimated.
    information = by_square.information - by_time.information @ np.linalg.solve(plain.information, by_time.information)

    def test(term: str, columns: Floats) -> Result:
        directions = np.linalg.qr(columns).Q
        score = by_time.gradient @ directions
        variance = directions.T @ information @ directions
        if np.linalg.eigvalsh(variance)[0] <= 1e-12 * np.linalg.norm(plain.information):
            raise context.undefined(f"{'a term' if term == GLOBAL else term} varies at too few of the events' times")
        return Result.chi_squared(float(score @ np.linalg.solve(variance, score)), len(score))._replace(term=term)

    terms = formula_terms([data.terms[index] for index in basis.kept])
    return [*(test(term, from_terms[:, positions]) for term, positions in terms.items()), test(GLOBAL, from_terms)]

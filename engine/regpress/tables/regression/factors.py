"""The joint test of the terms of a factor or a spline."""

from collections.abc import Sequence

import numpy as np

from regpress.models.results.factors import factor_variables
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.tables.regression.shown_fits import Slot


def factor_test(variables: Sequence[str], slot: Slot, warn: Warn) -> float | None:
    """Return the p-value of the Wald test that a factor's terms are all zero, in the slot's fit that shows them."""
    from regpress.analyses.hypotheses import Restrictions, wald_test
    from regpress.models.contrasts import Contrasts

    for column in slot.columns:
        fit = column.shown
        positions = [
            index
            for index, (term, row) in enumerate(zip(fit.terms, fit.coefficients))
            if set(factor_variables(term)) == set(variables)
            and row.role == "coefficient"
            and row.estimate is not None
            and term.identity not in column.shared_terms
        ]
        if len(positions) == 1:
            return fit.coefficients[positions[0]].p_value
        if not positions:
            continue
        try:
            fit.covariance()  # Raises for a fit that has none.
            tested = Restrictions(fit.estimates[positions], np.eye(len(fit.terms))[positions])
            return wald_test(Contrasts(fit, column.sample, warn), tested, warn).p_value
        except Fault as fault:
            wording = "the test of {factor} is left blank: {reason}"
            warn(Notice("factor_not_tested", wording, factor=":".join(variables), reason=fault.notices[0].message))
    return None

"""Variance inflation factors."""

import numpy as np

from regpress.analyses.auxiliary import formula_terms
from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.models.estimate import CombinedEstimate
from regpress.models.fitting import estimated
from regpress.notices.phrases import listed


def variance_inflation(context: DiagnosticContext) -> list[Result]:
    """Return each term's generalised variance inflation factor (Fox and Monette 1992).

    For a term of one column it is the usual factor. It describes the design, so it uses the classical covariance
    whatever the model's `se`.
    """
    fit = context.fit
    estimate = estimated(context.data)
    if any(fit.equations):
        raise context.undefined("it has several equations")
    if isinstance(estimate, CombinedEstimate):
        raise context.undefined("its estimates are averages of coefficients")
    coefficients = [row for row in fit.coefficients if row.role == "coefficient"]
    if dropped := [row.term for row in coefficients if row.estimate is None]:
        raise context.undefined(f"{listed(dropped)} is exactly collinear with its other terms")
    places = [place for place, index in enumerate(estimate.kept) if estimate.parameters[index].role == "coefficient"]
    terms = formula_terms([estimate.parameters[estimate.kept[place]].term for place in places])
    if len(terms) < 2:
        raise context.undefined("it has fewer than two terms")
    slopes = [index for positions in terms.values() for index in positions]
    root = estimate.root[places][slopes]
    root = root / np.linalg.norm(root, axis=1, keepdims=True)
    correlation = root @ root.T
    inverse = np.linalg.inv(correlation)
    results = []
    for name, positions in terms.items():
        among_slopes = [slopes.index(index) for index in positions]
        block = np.ix_(among_slopes, among_slopes)
        log_factor = np.linalg.slogdet(correlation[block])[1] + np.linalg.slogdet(inverse[block])[1]
        results.append(Result(float(np.exp(log_factor)), df1=len(positions), term=name))
    return results

"""How well the excluded instruments predict the instrumented terms, each apart from the others."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate, LinearEstimate
from regpress.models.numerics.least_squares import combination, triangle
from regpress.models.results.inference import wald
from regpress.models.sample.preparation import ModelData


class InstrumentStrength:
    """F statistics from a model's first stages. Each is None where it is undefined."""

    def __init__(
        self,
        data: ModelData,
        stages: Sequence[tuple[ModelData, LinearEstimate]],
        covariance_of: Callable[[ModelData, Estimate], Covariance],
    ) -> None:
        self._data, self._estimate = stages[0]
        self._covariance_of = covariance_of
        kept = self._estimate.kept
        self._excluded = [place for place, index in enumerate(kept) if self._data.terms[index] not in data.terms]
        # Turns the instruments' coefficients into those of orthonormal instruments, net of the controls.
        self._to_orthonormal = np.linalg.inv(np.linalg.qr(self._estimate.root[self._excluded].T).R.T)
        # Both have a column for each instrumented term.
        self._coefficients = self._to_orthonormal @ np.array([fit.coefficients[self._excluded] for _, fit in stages]).T
        self._residuals = [fit.pearson for _, fit in stages]

    def conditional_f(self) -> list[float | None]:
        """Return each term's F given the others (Sanderson and Windmeijer 2016). With one term, it is the usual F."""
        instruments, terms = self._coefficients.shape
        statistics = []
        for term in range(terms):
            others = np.delete(self._coefficients, term, axis=1)
            weights = np.insert(-np.linalg.lstsq(others, self._coefficients[:, term])[0], term, 1.0)
            f = self._wald(weights, np.eye(instruments))
            statistics.append(None if f is None else f * instruments / (instruments - terms + 1))
        return statistics

    def cragg_donald(self) -> float | None:
        """Return Cragg and Donald's (1993) F, which assumes independent errors of one variance."""
        weights = self._weakest_combination
        explained = self._coefficients @ weights
        residuals = combination(self._residuals, weights)
        if not residuals.any():
            return None
        return float(explained @ explained / len(explained) / (residuals @ residuals / self._estimate.df))

    def kleibergen_paap(self) -> float | None:
        """Return Kleibergen and Paap's (2006) rank Wald statistic over the number of instruments, as ivreg2 does."""
        instruments, terms = self._coefficients.shape
        directions = np.linalg.svd(self._coefficients @ self._to_unit_terms).U[:, terms - 1 :].T
        f = self._wald(self._weakest_combination, directions)
        return None if f is None else f * len(directions) / instruments

    @cached_property
    def _to_unit_terms(self) -> Floats:
        """The combinations of the instrumented terms that are orthonormal, net of the controls."""
        return np.linalg.inv(np.linalg.qr(np.vstack([self._coefficients, triangle(self._residuals)])).R)

    @cached_property
    def _weakest_combination(self) -> Floats:
        """The combination of the instrumented terms that the instruments predict least."""
        return self._to_unit_terms @ np.linalg.svd(self._coefficients @ self._to_unit_terms).Vh[-1]

    def _wald(self, weights: Floats, directions: Floats) -> float | None:
        """Return the F of some directions among the instruments, in the first stage of a combination of the terms."""
        covariance = self._covariance_of(
            self._data, self._estimate.with_residuals(combination(self._residuals, weights))
        )
        if len(directions) > covariance.rank:
            return None
        root = directions @ self._to_orthonormal @ covariance.root[self._excluded]
        return wald(directions @ self._coefficients @ weights, root)

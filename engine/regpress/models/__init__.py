"""Formulas, samples, estimators and covariances, ending in a frozen `Fit`."""

"""Each estimator and covariance as a call in R."""

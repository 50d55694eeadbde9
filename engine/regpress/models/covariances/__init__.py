"""The covariance estimators, one to a file."""

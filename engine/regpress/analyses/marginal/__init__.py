"""Predictions, slopes and forecasts: what a model says at chosen values, or on average over its sample."""

"""Survival curves, cumulative incidence and the log-rank test."""

"""Chooses a model's rows, and prepares the arrays that an estimator takes."""

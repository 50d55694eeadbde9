"""Evaluates a model's variables over a dataset, and chooses the rows that it can use."""

"""A fitted model: its numbers, its stored form, and results from other programs."""

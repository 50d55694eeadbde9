"""The kinds of figure. Each is a preset that returns a plot."""

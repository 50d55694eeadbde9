"""The R-style expression language: its syntax, its values and its functions."""

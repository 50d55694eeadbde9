"""The exception for a part of a spec that has no counterpart in R."""


class Unrepeatable(Exception):
    """R cannot repeat this part. The argument says why, as a clause such as "R has no wild bootstrap for it"."""

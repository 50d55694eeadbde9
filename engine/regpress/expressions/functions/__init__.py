"""The language's functions, by family. Importing a family registers it."""

from regpress.expressions.functions import (
    arithmetic,
    conditions,
    dates,
    distributions,
    draws,
    factors,
    matrices,
    sequences,
    splines,
    strings,
    summaries,
    survival,
    transforms,
    windows,
)

__all__ = [
    "arithmetic", "conditions", "dates", "distributions", "draws", "factors", "matrices", "sequences", "splines",
    "strings", "summaries", "survival", "transforms", "windows",
]  # fmt: skip

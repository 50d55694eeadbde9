"""How two predictions are compared: by their difference, their ratio or their odds ratio."""

from collections.abc import Iterable
from typing import Literal

from regpress.expressions.vector import Floats
from regpress.models.links import IDENTITY, LOG, LOGIT, LinkFunction
from regpress.models.results.prediction import Predictor
from regpress.notices.faults import Fault

Comparison = Literal["difference", "ratio", "odds_ratio"]
# The scale on which each comparison is a difference, and on which its test and interval are made.
SCALES: dict[Comparison, LinkFunction] = {"difference": IDENTITY, "ratio": LOG, "odds_ratio": LOGIT}


def usual_comparison(predictor: Predictor) -> Comparison:
    """Return the comparison that goes with the link: a ratio for the log, and an odds ratio for the logit."""
    return next((name for name, link in SCALES.items() if link is predictor.link), "difference")


def common_comparison(comparisons: Iterable[Comparison]) -> Comparison:
    """Return the comparison that all of an analysis's fits have, or raise a fault if they differ."""
    first, *others = dict.fromkeys(comparisons)
    if others:
        raise Fault(
            "unlike_comparisons",
            "these models' links give both {first}s and {second}s, which one column cannot hold; make an analysis for "
            "each model",
            first=first.replace("_", " "),
            second=others[0].replace("_", " "),
        )
    return first


def transformed(results: dict[str, Floats], link: LinkFunction) -> dict[str, Floats]:
    """Return results on a link's scale as results on its mean's scale. The tests stay as they are."""
    moved = {name: link.mean(results[name]) for name in ("estimate", "conf_low", "conf_high")}
    return results | moved | {"std_error": link.slope(results["estimate"]) * results["std_error"]}

"""What is known of how a frame's rows were made."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Stack:
    """Says that a frame holds several versions of the same observations, one under another."""

    kind: Literal["subsets", "imputations"]
    # The columns that tell the versions apart, the outer one first. A step may since have dropped them.
    columns: list[str]
    # Each two subsets that share rows, by their values in `columns`. All imputations share their rows.
    overlaps: list[list[list[str | None]]] = field(default_factory=list)
    # The step `impute` made it, so models pool without being asked.
    is_from_impute: bool = False
    # `summarize` has since replaced the observations by a row for each group.
    is_summarized: bool = False


@dataclass(frozen=True)
class Provenance:
    """Facts that tables and figures need in order to name and describe the rows. All can be written as JSON."""

    # The kind of the analysis that gave the rows; empty for a dataset.
    analysis: str = ""
    # The catalogue's keys of the notes that a table of the rows must have.
    notes: list[str] = field(default_factory=list)
    # Of the tests in the rows, those that assume classical errors although the model has others.
    classical_tests: list[str] = field(default_factory=list)
    # What the column `statistic` holds, such as "t", "F", "χ²" or "W": one symbol for all the rows, or one for each.
    symbols: list[str] = field(default_factory=list)
    # In the same way, the degrees of freedom of t or of F's denominator, if no column has them. 0 stands for infinity.
    test_df: list[float | None] = field(default_factory=list)

    # The kind and level of the interval from `conf_low` to `conf_high`. The level is 0 if it is unknown.
    interval: str = "confidence"
    confidence: float = 0

    # For rows of estimates: the name of each fit that they come from, under its value in the column `model`.
    models: dict[str, str] = field(default_factory=dict)
    # By a fit's name: each row's degrees of freedom under the delta method, and how a bootstrap drew its resamples.
    df: dict[str, list[float | None]] = field(default_factory=dict)
    resampling: dict[str, Any] = field(default_factory=dict)
    # By a fit's name: the functions of its coefficients that are not linear.
    nonlinear: dict[str, list[str]] = field(default_factory=dict)

    # The rest describes predictions, slopes and forecasts.
    # The variables whose values differ between the rows.
    varied: list[str] = field(default_factory=list)
    outcome: str = ""
    # "response" or "link", the name of the link, and what the response is, such as "probability".
    scale: str = ""
    link: str = ""
    quantity: str = ""
    # The variables whose slopes the rows hold.
    slopes_of: list[str] = field(default_factory=list)
    # "difference", "ratio" or "odds_ratio", if each row compares two predictions.
    comparison: str = ""

    # What the steps `subsets` and `impute` stacked. Read it through `data/stacks.py`.
    stacks: list[Stack] = field(default_factory=list)

    # Whether a roster's draws came from streams that are seeded by row or by column.
    is_drawn_by_key: bool = False

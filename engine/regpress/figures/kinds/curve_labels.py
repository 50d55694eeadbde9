"""Titles and labels for the figure of an analysis of predictions, slopes or a forecast."""

import numpy as np

from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.vector import Vector
from regpress.figures.ordering import natural_order
from regpress.figures.rows import Rows, label_column
from regpress.models.results.terms import Labels
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined

# The columns, besides those that were varied, that can tell an analysis's rows apart.
DIVIDING = ("outcome", "term", "contrast", "model")


def scale_name(provenance: Provenance) -> str:
    """Return the name of the predicted quantity as the catalogue's keys have it, or "" for the outcome's mean."""
    if provenance.scale == "link" and provenance.link != "identity":
        return provenance.link if provenance.link in ("logit", "probit", "log") else "link"
    return provenance.quantity if provenance.quantity in ("probability", "risk", "odds", "quantile") else ""


def estimate_title(provenance: Provenance, labels: Labels) -> Text:
    outcome = labels.expression(provenance.outcome)
    scale = scale_name(provenance)
    if provenance.comparison:
        return _comparison_title(provenance, outcome)
    if not provenance.slopes_of:
        return phrase(f"figures.predicted_{scale}" if scale else "figures.predicted", outcome=outcome)
    if scale not in ("", "quantile"):
        outcome = phrase(f"figures.on_{scale}", outcome=outcome)
    causes = provenance.slopes_of
    if len(causes) == 1:
        return phrase("figures.effect_of", of=labels.expression(causes[0]), outcome=outcome)
    return phrase("figures.effect_on", outcome=outcome)


def _comparison_title(provenance: Provenance, outcome: Text) -> Text:
    scale = scale_name(provenance)
    if provenance.comparison == "odds_ratio" or (provenance.comparison, scale) == ("ratio", "odds"):
        return phrase("models.measure_odds_ratio")
    if (provenance.comparison, scale) == ("ratio", "risk"):
        return phrase("models.measure_hazard_ratio")
    if scale not in ("", "quantile"):
        outcome = phrase(f"figures.on_{scale}", outcome=outcome)
    return phrase(f"analyses.{provenance.comparison}_in", outcome=outcome)


def _in_natural_order(column: Vector) -> Vector:
    return column.relevelled(natural_order(column.used_levels())) if column.kind == "text" else column


class CurveLabels:
    """Gives the titles of an analysis's columns and the labels of their values."""

    def __init__(self, rows: Rows, provenance: Provenance) -> None:
        self.rows = rows
        self.labels = rows.labels
        self.inputs = rows.inputs
        self.provenance = provenance

    def title(self, name: str) -> Text:
        if name == "outcome":
            return self.labels.expression(self.provenance.outcome)
        if name == "model" and (split := self._split()):
            return self.labels.expression(split)
        return Text() if name in DIVIDING else self.labels.expression(name)

    def level(self, name: str, level: str, *, is_heading: bool) -> Text:
        if f"{name}.{level}" in self.labels.exact:
            return self.labels.level(name, level)
        if name == "outcome":
            return self.labels.level(self.provenance.outcome, level)
        if name == "term":
            return self.labels.expression(level)
        if name == "contrast":
            return Text.literal(level.replace(" - ", " − "))
        if name == "model":
            return self._model(level)
        values = self.rows.columns[name]
        if values.is_categorical:
            return self.rows.level_label(name, level, is_heading=is_heading, is_number=False)
        label = self.rows.level_label(name, level, is_heading=False, is_number=values.kind == "number")
        return self.labels.expression(name) + ": " + label if is_heading else label

    def _is_one_model(self) -> bool:
        return len({name.partition(".")[0] for name in self.provenance.models.values()}) == 1

    def _split(self) -> str:
        """Return the `split` column if all the fits are those of one model, and otherwise ""."""
        first = next(iter(self.provenance.models.values()))
        return str(self.inputs.model(first).split or "") if self._is_one_model() else ""

    def _model(self, heading: str) -> Text:
        """Return a fit's label.

        The fits of one model are labelled by what distinguishes them, unless the spec names them.
        """
        if self.provenance.models.get(heading) != heading or not self._is_one_model() or self.labels.get(heading):
            return self.labels.column(heading)
        fit = self.inputs.fits(heading)[0]
        return (
            fit.estimator.heading(fit) or self.labels.part_of_model(fit.level, self._split()) or Text.literal(heading)
        )

    def column(self, frame: Frame, names: list[str], *, is_heading: bool = False) -> Vector:
        """Return a column that joins each row's values of these columns into one label."""
        pieces = []
        for name in names:
            words = {level: self.level(name, level, is_heading=is_heading) for level in frame[name].used_levels()}
            pieces.append([words.get(level or "", Text()) for level in frame[name].texts()])
        separator = ": " if names == ["term", "contrast"] else ", "
        labels = [joined(separator, filter(None, row)) for row in zip(*pieces)]
        order = np.lexsort([_in_natural_order(frame[name]).values for name in reversed(names)])
        return label_column([labels[row] for row in order]).take(np.argsort(order))

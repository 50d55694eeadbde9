"""What the estimators for staggered adoption share: the averages that they report, and their names."""

from typing import ClassVar, Literal

from regpress.expressions.syntax import number_text
from regpress.models.estimators.base import Estimator
from regpress.models.formula.design import Term, TermPiece
from regpress.models.results.fit import Fit
from regpress.models.results.statistics import Statistic
from regpress.models.sample.adoption import NO_COMPARISON, Adoption
from regpress.spec.parts import key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

OVERALL = "ATT"


class Staggered(Estimator):
    """Estimates an effect for each cohort in each period, and reports averages of them."""

    weights_are_counts = False
    has_f_statistic = False
    own_statistics: ClassVar = {
        "units": Statistic("designs.units", "count"),
        "cohorts": Statistic("designs.cohorts", "count"),
    }

    aggregate: Literal["event", "cohort", "overall"] = key(
        "event", "With sunab() or `kind: did`: an effect for each period since treatment, for each cohort, or one."
    )

    def average_for(self, cohort: float, event: float) -> float | None:
        """Return a sortable key for the average that includes a cohort's effect at this event time, or None."""
        if self.aggregate == "event":
            return event
        if event < 0:
            return None
        return cohort if self.aggregate == "cohort" else 0.0

    def term_for(self, average: float, adoption: Adoption, event_variable: str) -> Term:
        if self.aggregate == "overall":
            return Term(OVERALL)
        if self.aggregate == "cohort":
            piece = TermPiece("cohort", adoption.cohort_name(average))
        else:
            piece = TermPiece(event_variable, number_text(average))
        return Term(f"{piece.variable}::{piece.level}", (piece,), indexed=True)


def comparison_fact(fit: Fit, comparison: str = "never") -> Text:
    """Return the phrase that says which units the treated ones are compared with."""
    if comparison == "never" and fit.sample and NO_COMPARISON in fit.sample.dropped:
        comparison = "last"
    return phrase("designs.comparing", comparison=phrase(f"designs.comparison_{comparison}"))

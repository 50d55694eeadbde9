"""Reads a summary table's weights, clusters and strata as a survey's design."""

import numpy as np

from regpress.analyses.comparison.survey import SurveyRows
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.evaluate import column
from regpress.expressions.groups import Groups
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Vector
from regpress.models.covariances.survey import single_unit_fault
from regpress.models.results.terms import Labels
from regpress.models.standard_errors import StandardErrors
from regpress.notices.faults import Fault, blame
from regpress.tables.descriptive.variables import weights_of
from regpress.tables.wording import name_in_sentence
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


def check_survey_keys(se: StandardErrors) -> None:
    if se.kind not in ("cluster", "survey") or len(se.cluster) > 1 or se.given("df"):
        raise Fault(
            "summary_errors",
            "a summary's tests and errors take one `cluster`, `strata` or both; write `se: {{cluster: COLUMN}}`, or "
            "use `kind: balance` for other errors",
        )


def _values(expression: Expression, frame: Frame, inputs: Inputs) -> Vector:
    with blame(expression):
        return column(expression.tree, frame.scope(inputs.params))


def _strata_and_units(se: StandardErrors, frame: Frame, inputs: Inputs) -> tuple[Vector, Vector]:
    """Return each row's stratum as a factor, and a number for its unit, which is missing if it is not known."""
    strata = Vector(np.zeros(frame.rows), "factor", ("",))
    if se.strata:
        strata = _values(se.strata, frame, inputs).as_factor()
    clusters = _values(se.cluster[0], frame, inputs) if se.cluster else Vector(np.arange(frame.rows, dtype=float))
    # Surveys often number their clusters afresh in each stratum, so a unit is known by both.
    return strata, Vector(np.where(strata.missing | clusters.missing, np.nan, Groups.by([strata, clusters]).codes))


def survey_of(
    se: StandardErrors, weighting: Expression | None, frame: Frame, whole: Frame, inputs: Inputs
) -> SurveyRows | None:
    """Return the frame's rows as a subpopulation of `whole`, or None if they have no weights, clusters or strata."""
    if se.cluster or se.strata:
        check_survey_keys(se)
    elif weighting is None:
        return None
    all_strata, all_units = _strata_and_units(se, whole, inputs)
    in_design = ~all_units.missing
    if weighting:
        in_design &= ~_values(weighting, whole, inputs).missing
    _, first_rows = np.unique(all_units.values[in_design], return_index=True)
    drawn = np.bincount(all_strata.codes[in_design][first_rows], minlength=len(all_strata.levels))

    weights = weights_of(weighting, frame, inputs)
    strata, units = _strata_and_units(se, frame, inputs)
    strata = strata.relevelled(all_strata.levels)
    if unplaced := np.count_nonzero(weights[units.missing]):
        raise Fault(
            "rows_outside_design",
            "the cluster or the stratum is missing in {count:,} of the rows; leave those out with `where`",
            count=unplaced,
            at=se,
        )
    lonely = [strata.levels[code] for code in np.unique(strata.codes[weights > 0]) if drawn[code] == 1]
    if lonely and se.strata:
        raise single_unit_fault(se.strata, lonely)
    return SurveyRows(weights, strata.codes, units.codes, drawn)


def design_notes(se: StandardErrors, labels: Labels) -> list[Text]:
    """Return the sentence that names the clusters and the strata, if there are any."""
    given = {"cluster": se.cluster[0] if se.cluster else None, "strata": se.strata}
    names = {key: name_in_sentence(value, labels) for key, value in given.items() if value}
    return [phrase("tables.design_" + "_and_".join(names), **names)] if names else []

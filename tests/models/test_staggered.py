"""Staggered adoption against fixest's sunab and did. `reference/designs.R` has the calls."""

from dataclasses import replace

import numpy as np
import pytest

from model_support import assert_as_in_r, dataset, fitted, refusal
from regpress.expressions.vector import Vector, number, text
from regpress.models.estimators import callaway_santanna
from regpress.models.results.summary import describe_errors
from regpress.models.results.terms import Labels
from support import answers

R = answers("designs")
FIRMS = dataset("adoption.csv")
COHORTS = FIRMS.columns["cohort"].values
YEARS = FIRMS.columns["year"].values
SUNAB = 'formula: "y ~ x + sunab(cohort, year) | firm + year", se: {cluster: firm}'
DID = "kind: did, formula: y ~ 1, cohort: cohort"


def with_columns(**columns):
    return replace(FIRMS, columns=FIRMS.columns | columns)


SUNAB_CASES = {
    "event": SUNAB,
    "cohort": f"{SUNAB}, aggregate: cohort",
    "overall": f"{SUNAB}, aggregate: overall",
    "classical": 'formula: "y ~ sunab(cohort, year) | firm + year"',
    "weighted": 'formula: "gappy ~ sunab(cohort, year) | firm + sector^year", weights: v, se: robust',
    "reference": 'formula: "y ~ sunab(cohort, year, ref.p = c(-2, -5)) | firm + year", se: {cluster: region}',
    "from_the_start": 'formula: "y ~ sunab(entry, year) | firm + year", se: {cluster: firm}',
    "all_treated": 'formula: "y ~ sunab(cohort, year) | firm + year", se: {cluster: firm}, where: "!is.na(cohort)"',
}
DID_CASES = {
    "event": DID,
    "covariates": DID.replace("~ 1", "~ x + sector"),
    "not_yet": DID.replace("~ 1", "~ x") + ", comparison: not_yet",
    "cohort": DID.replace("~ 1", "~ x") + ", aggregate: cohort",
    "overall": DID.replace("~ 1", "~ x") + ", aggregate: overall",
    "weighted": DID.replace("~ 1", "~ x") + ", weights: v",
    "clustered": f"{DID}, aggregate: overall, se: {{cluster: region}}",
    "from_the_start": "kind: did, formula: y ~ 1, cohort: entry",
    "unbalanced": DID.replace("y ~", "gappy ~"),
    "all_treated": f'{DID}, where: "!is.na(cohort)"',
    "all_treated_not_yet": f'{DID}, where: "!is.na(cohort)", comparison: not_yet',
    "odd_years": f"{DID}, where: year %% 2 == 1",
}


@pytest.mark.parametrize("case", SUNAB_CASES)
def test_sunab_is_fixests(case):
    fit = fitted(SUNAB_CASES[case], FIRMS)
    assert_as_in_r(fit, R["sun_abraham"][case])
    assert [row.term for row in fit.coefficients] == R["sun_abraham"][case]["terms"]


@pytest.mark.parametrize("case", DID_CASES)
def test_did_is_rs(case):
    assert_as_in_r(fitted(DID_CASES[case], FIRMS), R["callaway_santanna"][case])


@pytest.mark.parametrize("code", [0, -1, 2008, 9999, np.inf, "never"])
def test_never_treated_units_are_kept_however_they_are_coded(code):
    if code == "never":
        cohorts = text("Never" if np.isnan(cohort) else f"{cohort:.0f}" for cohort in COHORTS)
    else:
        cohorts = number(np.where(np.isnan(COHORTS), code, COHORTS))
    frame = with_columns(cohort=cohorts)
    assert_as_in_r(fitted(SUNAB, frame), R["sun_abraham"]["event"])
    assert_as_in_r(fitted(DID, frame), R["callaway_santanna"]["event"])


NOTATIONS = {
    "dates": lambda years: Vector((years - 1970) * 365 + years // 4, "date"),
    "packed months": lambda years: number(np.where(years < 2004, 202010 + years - 2001, 202101 + years - 2004)),
    "quarters": lambda years: text(None if np.isnan(y) else f"{y // 4 + 1500:.0f}Q{y % 4 + 1:.0f}" for y in years),
}


@pytest.mark.parametrize("notation", NOTATIONS)
def test_event_time_counts_periods_in_any_notation(notation):
    frame = with_columns(year=NOTATIONS[notation](YEARS), cohort=NOTATIONS[notation](COHORTS))
    assert_as_in_r(fitted(SUNAB, frame), R["sun_abraham"]["event"])
    assert_as_in_r(fitted(DID, frame), R["callaway_santanna"]["event"])


@pytest.mark.parametrize("never", [np.nan, -1000])
def test_sunab_takes_periods_that_are_counted_from_treatment(never):
    frame = with_columns(since=number(np.nan_to_num(YEARS - COHORTS, nan=never)))
    fit = fitted(SUNAB.replace("cohort, year", "cohort, since"), frame)
    assert fit.estimates == pytest.approx(R["sun_abraham"]["event"]["estimate"])


def test_rows_that_cannot_serve_are_counted_by_reason():
    for keys in (SUNAB_CASES["from_the_start"], DID_CASES["from_the_start"]):
        assert fitted(keys, FIRMS).sample.report() == "dropped 35 of 630 rows: 35 in units treated from the start"
    gaps = FIRMS.columns["gappy"].missing
    firms = len(set(FIRMS.columns["firm"].values[gaps]))
    dropped = fitted(DID_CASES["unbalanced"], FIRMS).sample.dropped
    assert dropped == {"missing": 12, "designs.dropped_unbalanced": 7 * firms - 12}


@pytest.mark.parametrize(
    "keys, words",
    [
        (SUNAB, "Sun and Abraham's estimator, comparing with never-treated units"),
        (DID_CASES["not_yet"], "doubly robust estimator, comparing with units not yet treated and adjusting for x"),
        (DID_CASES["all_treated"], "comparing with the last units to be treated"),
    ],
)
def test_the_note_names_the_comparison_group(keys, words):
    fit = fitted(keys, FIRMS)
    assert words in str(fit.estimator.describe(fit, Labels({}))).replace("’", "'")
    assert "clustered by firm" in describe_errors(fit.errors)


def test_an_effect_without_overlap_is_left_out_with_a_warning():
    warnings = []
    frame = with_columns(x=number(FIRMS.columns["x"].values + 50 * (COHORTS == 2003)))
    fit = fitted(DID_CASES["cohort"], frame, warnings)
    assert [row.term for row in fit.coefficients] == ["cohort::2004", "cohort::2006"]
    assert fit.estimates == pytest.approx(R["callaway_santanna"]["cohort"]["estimate"][1:])
    assert [warning.code for warning in warnings] == ["cohort_effects_left_out"]


SWITCHES_OFF = with_columns(cohort=number(np.where(YEARS == 2007, np.nan, COHORTS)))


@pytest.mark.parametrize(
    "keys, frame, code",
    [
        (DID, SWITCHES_OFF, "cohort_varies"),
        (SUNAB, SWITCHES_OFF, "cohort_varies"),
        (SUNAB, replace(SWITCHES_OFF, panel=None), "cohort_varies"),
        (DID, replace(FIRMS, panel=None), "did_needs_panel"),
        (DID, with_columns(cohort=number(1.0 * (COHORTS > 0))), "no_treated_cohort"),
        (DID, with_columns(cohort=NOTATIONS["dates"](COHORTS)), "cohort_notation"),
        (DID, with_columns(cohort=number(COHORTS - 2004), year=number(YEARS - 2004)), "ambiguous_zero_cohort"),
        (DID, with_columns(cohort=number(COHORTS - 2004), year=number(YEARS - 2000)), "negative_cohort"),
        (DID.replace("y ~ 1", "y ~ 1 | firm"), FIRMS, "did_formula"),
        (DID.replace("y ~ 1", "y ~ year"), FIRMS, "no_cohort_effect"),
        (f"{DID}, se: {{cluster: year}}", FIRMS, "cluster_varies_in_unit"),
        (f"{SUNAB}, where: year != 2003", FIRMS, "no_reference_period"),
        (SUNAB.replace("year)", "year, att = TRUE)"), FIRMS, "sunab_arguments"),
    ],
)
def test_what_would_give_a_wrong_effect_is_refused(keys, frame, code):
    assert refusal(keys, frame).code == code


def test_the_number_of_comparisons_has_a_limit(monkeypatch):
    monkeypatch.setattr(callaway_santanna, "MAX_COMPARISONS", 20)
    assert refusal(DID, FIRMS).code == "too_many_comparisons"

"""Results from broom, as `reference/formulas.R` wrote them, against our own fits of the same models."""

import pytest

from model_support import fitted
from regpress.models.formula.design import TermPiece
from regpress.models.results.fit import COEFFICIENT_NUMBERS, distinct_terms
from regpress.models.results.supplied_fit import term_named
from regpress.models.results.tidy import from_tidy
from regpress.notices.faults import Fault
from support import REFERENCE, read

MODELS = {
    "lm": "formula: y ~ x + kind, where: firm < 4",
    "ratios": "formula: event ~ x + z, family: logit",
    "cox": 'formula: "Surv(count + 1, event) ~ x + z", family: cox, se: HC0',
    "multinom": "formula: kind ~ x, family: multinomial",
    "polr": 'formula: "pmin(count, 2) ~ x", family: ordered_logit',
}


def from_broom(name, warnings):
    tidy, glance = (read((REFERENCE / "broom" / f"{name}_{part}.csv").read_bytes()) for part in ("tidy", "glance"))
    return from_tidy(name, tidy, 0.95, warnings.append, glance)


@pytest.mark.parametrize("name", MODELS)
def test_brooms_files_give_the_fit_that_we_would(name):
    warnings = []
    theirs = from_broom(name, warnings)
    ours = fitted(MODELS[name])
    assert [term.identity for term in theirs.terms] == [term.identity for term in ours.terms]
    for row, expected in zip(theirs.coefficients, ours.coefficients):
        assert (row.name, row.role) == (expected.name, expected.role)
        for field in COEFFICIENT_NUMBERS:
            number = getattr(expected, field)
            assert getattr(row, field) == (None if number is None else pytest.approx(number, rel=1e-3))
    shared = theirs.statistics.keys() & {key for key, value in ours.statistics.items() if value is not None}
    assert {"nobs", "aic"} <= shared
    assert {key: theirs.statistics[key] for key in shared} == pytest.approx(
        {key: ours.statistics[key] for key in shared}
    )
    assert theirs.estimator.default_statistics(theirs)[0] == ("r_squared" if name == "lm" else "aic")
    assert ("exponentiated_results" in [warning.code for warning in warnings]) == (name == "ratios")


def test_a_shared_row_is_labelled_from_the_term_that_knows_its_level():
    terms = distinct_terms([from_broom("lm", []), fitted(MODELS["lm"])])
    assert [term.pieces for term in terms[2:]] == [(TermPiece("kind", "low"),), (TermPiece("kind", "mid"),)]


@pytest.mark.parametrize("terms", ["i(year, treated, ref = 2006)", "poly(z, 2) * kind", "factor(year):x"])
def test_rs_names_of_terms_match_ours(terms):
    for term in fitted(f'formula: "y ~ {terms}"').terms:
        assert term_named(term.name).identity == term.identity


def test_intervals_keep_the_level_that_they_have():
    frame = read("term,estimate,std.error,p.value,conf.low,conf.high\nx,2,1,0.0455,0.355146,3.644854\n")
    assert from_tidy("m", frame, 0.95, [].append).confidence == 0.9


@pytest.mark.parametrize("files", ["tidy.csv, glance.csv", "glance.csv, tidy.csv"])
def test_a_spec_names_both_files(project, files):
    for part in ("tidy", "glance"):
        project.write(f"{part}.csv", (REFERENCE / "broom" / f"lm_{part}.csv").read_bytes())
    project.build(f"models: {{m: {{results: [{files}]}}}}", "tables: {t: {models: m}}")
    assert {"Num. obs. 24", "R^2 0.58"} <= {line.replace("²", "^2") for line in project.lines()}
    assert "each model its own entry" in project.refuse("models: {m: {results: [tidy.csv, tidy.csv]}}")


def test_the_quantiles_of_rq_are_equations():
    frame = read(b"term,estimate,std.error,tau\nx,1.5,0.5,0.25\nx,2.5,0.5,0.75\n")
    fit = from_tidy("m", frame, 0.95, [].append)
    assert [(row.equation, row.estimate) for row in fit.coefficients] == [("τ = 0.25", 1.5), ("τ = 0.75", 2.5)]


def test_rank_intervals_of_rq_are_refused_with_the_call_that_gives_errors():
    with pytest.raises(Fault, match='type = "nid"'):
        from_tidy("m", read(b"term,estimate,conf.low,conf.high,tau\nx,1.5,1,2,0.25\n"), 0.95, [].append)

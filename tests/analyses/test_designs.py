"""The checks of research designs: instruments, earlier periods, Goodman-Bacon's decomposition and sorting."""

import math
from dataclasses import replace

import numpy as np
import pytest

from model_support import dataset, prepared
from regpress.analyses.bacon import decomposition
from regpress.analyses.diagnostics import TESTS
from regpress.analyses.diagnostics.confidence_sets import written_set
from regpress.analyses.diagnostics.context import DiagnosticContext
from regpress.models.fitting import fit_model
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from support import REFERENCE, answers

R = answers("designs")
FIRMS = dataset("adoption.csv")
INSTRUMENTS = dataset("instruments.csv")
IV = "formula: y ~ treated | x ~ z + q"
ERRORS = {"classical": "iid", "robust": "robust", "clustered": "{cluster: firm}"}
TWO_WAY = 'formula: "y ~ I(coalesce(year >= entry, FALSE)) | firm + year"'


def result_of(test, keys, frame=INSTRUMENTS):
    (data,) = prepared(keys, frame).values()
    (result,) = TESTS[test].load()(DiagnosticContext(test, fit_model("m", data, ignore), data, 1, ignore))
    return result


@pytest.mark.parametrize(
    "case, keys",
    [
        *((case, f"{IV}, se: {se}") for case, se in ERRORS.items()),
        ("weighted", f"{IV}, weights: w"),
        ("effects", "formula: y ~ 1 | firm | x ~ z + q"),
        ("two_terms", "formula: y ~ 1 | x + treated ~ z + q + I(z^2)"),
    ],
)
def test_overidentification_and_endogeneity_follow_the_covariance(case, keys):
    found = [result_of(test, keys).statistic for test in ("overidentification", "endogeneity")]
    assert found == pytest.approx(R["instruments"][case])


def test_hansens_j_has_no_small_sample_factor():
    for se in ("HC0", "{newey_west: 0}"):
        assert result_of("overidentification", f"{IV}, se: {se}").statistic == pytest.approx(
            R["instruments"]["robust"][0]
        )
    by_period = result_of("overidentification", f"{IV}, se: {{driscoll_kraay: 0}}")
    assert by_period.statistic == pytest.approx(R["instruments"]["by_period"])


@pytest.mark.parametrize("case", ERRORS)
def test_anderson_rubin_inverts_the_reduced_forms_test(case):
    result = result_of("anderson_rubin", f"{IV}, se: {ERRORS[case]}")
    expected = R["anderson_rubin"][case]
    assert [result.statistic, result.p_value] == pytest.approx([expected["statistic"], expected["p_value"]])
    assert result.confidence_set == (pytest.approx(expected["set"]),)


def test_a_set_may_be_everything_two_rays_or_empty():
    weak = "formula: y ~ treated | x ~ noise, se: robust"
    assert result_of("anderson_rubin", f"{weak}, confidence: 0.99999").confidence_set == ((-math.inf, math.inf),)
    # The outcome holds the instrument itself, so only huge coefficients can explain that away.
    direct = weak.replace("y ~", "I(y + 3 * noise) ~")
    rays = result_of("anderson_rubin", f"{direct}, confidence: 0.999").confidence_set
    (start, low), (high, end) = rays
    assert (start, end) == (-math.inf, math.inf)
    for edge in (low, high):
        shifted = direct.replace("3 * noise", f"3 * noise - ({edge!r}) * x")
        assert result_of("anderson_rubin", shifted).p_value == pytest.approx(0.001)
    assert result_of("anderson_rubin", IV.replace("y ~", "I(y + 5 * q) ~")).confidence_set == ()
    assert written_set(((-math.inf, 1.5), (20, math.inf))) == "(−∞, 1.500] ∪ [20.00, ∞)"


@pytest.mark.parametrize(
    "test, keys, code",
    [
        ("overidentification", "formula: y ~ 1 | x ~ z", "test_undefined"),
        ("endogeneity", "formula: y ~ x", "test_needs_instruments"),
        ("anderson_rubin", f"{IV}, se: {{cluster: firm > 15}}", "test_undefined"),
        ("pre_trends", "formula: y ~ x", "test_needs_event_study"),
    ],
)
def test_a_test_that_does_not_apply_is_refused(test, keys, code):
    with pytest.raises(Fault) as raised:
        result_of(test, keys)
    assert raised.value.notices[0].code == code


@pytest.mark.parametrize(
    "terms",
    [
        'i(year, as.numeric(!is.na(cohort)), ref = 2003) | firm + year"',
        'sunab(cohort, year) | firm + year", aggregate: overall',
    ],
)
def test_the_periods_before_are_tested_jointly(terms):
    keys = f'formula: "y ~ {terms}, se: {{cluster: firm}}, where: is.na(cohort) | cohort == 2004'
    assert result_of("pre_trends", keys, FIRMS)[:4] == pytest.approx(list(R["before"].values()))


def test_with_one_period_before_dids_joint_test_is_that_periods():
    keys = "kind: did, formula: y ~ 1, cohort: cohort, where: is.na(cohort) | cohort == 2003"
    earliest = fit_model("m", prepared(keys, FIRMS)[""], ignore).coefficients[0]
    result = result_of("pre_trends", f"{keys}, aggregate: cohort", FIRMS)
    assert (result.statistic, result.df1, result.p_value) == pytest.approx((earliest.statistic**2, 1, earliest.p_value))


def test_bacons_parts_are_the_two_cohort_regressions():
    parts = decomposition("m", prepared(TWO_WAY, FIRMS)[""])
    found = sorted(zip(parts["estimate"].values, parts["weight"].values))
    assert np.array(found) == pytest.approx(np.array(sorted(zip(R["bacon"]["estimate"], R["bacon"]["weight"]))))
    rows = set(zip(*(parts[name].tolist() for name in ("comparison", "treated", "control"))))
    assert rows >= {
        ("Treated vs never treated", 2003, None),
        ("Earlier vs later treated", 2003, 2006),
        ("Later vs earlier treated", 2006, 2003),
        ("Later vs always treated", 2004, None),
    }


def test_bacons_parts_add_up_with_weights_and_in_either_order_of_effects():
    data = prepared(TWO_WAY.replace("firm + year", "year + firm") + ", weights: w", replace(FIRMS, panel=None))[""]
    parts = decomposition("m", data)
    assert parts["weight"].values @ parts["estimate"].values == pytest.approx(fit_model("m", data, ignore).estimates[0])


@pytest.mark.parametrize(
    "keys, words",
    [
        ("formula: y ~ treated + x | firm + year", "one treatment and two fixed effects"),
        ("formula: y ~ x | firm + year", "0 or 1"),
        ("formula: gappy ~ treated | firm + year", "each unit in each period"),
        ("formula: y ~ I(treated * (year < 2007)) | firm + year", "never switches off"),
        ("formula: y ~ treated | firm + year, weights: v", "constant within a unit"),
    ],
)
def test_bacon_refuses_what_its_theorem_does_not_cover(keys, words):
    with pytest.raises(Fault, match=words):
        decomposition("m", prepared(keys, FIRMS)[""])


def test_the_checks_reach_files_and_tables(project):
    from rddensity import rddensity

    for file in ("threshold.csv", "instruments.csv"):
        project.write(file, (REFERENCE / file).read_bytes())
    project.build("""
        data: {scores: {file: threshold.csv}, firms: {file: instruments.csv}}
        models:
          rd: {data: scores, kind: rd, formula: y ~ score, cutoff: 50, bandwidth: 20, where: x > -1}
          weak: {data: firms, formula: y ~ treated | x ~ noise, confidence: 0.99999}
        analyses:
          sorting: {kind: rd_density, model: rd}
          sets: {kind: diagnostics, model: weak, tests: [endogeneity, anderson_rubin]}
        tables:
          t: {models: [rd], formats: [txt]}
    """)
    scores = dataset("threshold.csv").columns
    expected = rddensity(scores["score"].values[scores["x"].values > -1], c=50).test
    assert project.column("sorting", "p_value") == pytest.approx([expected["p_jk"]])
    assert project.column("sets", "conf_set") == [None, "(−∞, ∞)"]
    assert any(line.startswith("RD estimate") for line in project.lines())
    assert not any(line.startswith("robust ") and "bias" not in line for line in project.lines())

"""Discontinuities against the weighted regressions that they are, in R, and against the authors' defaults."""

import subprocess
import sys

import pytest

from model_support import dataset, fitted, prepared, refusal
from regpress.cli.export import export_spec
from regpress.models.fitting import fit_model
from regpress.models.results.summary import describe_errors
from regpress.models.results.terms import Labels
from regpress.notices.notice import ignore
from regpress.pipeline.request import Request
from support import REFERENCE, answers, r_with_packages

R = answers("designs")["discontinuity"]
SCORES = dataset("threshold.csv")
CHOSEN = "kind: rd, formula: y ~ score, cutoff: 50"
GIVEN = f"{CHOSEN}, bandwidth: 20"


def test_a_sharp_design_is_two_weighted_regressions():
    fit = fitted(f"{GIVEN}, se: HC0", SCORES)
    for row in fit.coefficients:
        assert [row.estimate, row.std_error] == pytest.approx(R[row.term])
    assert [fit.statistics["nobs_left"], fit.statistics["nobs_right"]] == R["nobs"]
    assert fit.details["left"] == pytest.approx(R["left"])


@pytest.mark.parametrize(
    "keys, answer",
    [
        ("covariates: [x, sector]", "covariates"),
        ("covariates: [x, 2 * x, sector]", "covariates"),
        ("weights: w, kernel: uniform", "weighted_uniform"),
    ],
)
def test_the_drawn_lines_jump_by_the_estimate(keys, answer):
    fit = fitted(f"{GIVEN}, {keys}", SCORES)
    assert fit.estimates[0] == pytest.approx(R[answer])
    assert fit.details["right"][0] - fit.details["left"][0] == pytest.approx(R[answer])


@pytest.mark.parametrize("treatment", ["taken", "\"ifelse(taken == 1, 'yes', 'no')\""])
def test_a_fuzzy_design_is_two_stage_least_squares(treatment):
    fit = fitted(f"{GIVEN}, fuzzy: {treatment}", SCORES)
    assert [fit.estimates[0], fit.statistics["first_stage"]] == pytest.approx([R["fuzzy"], R["first_stage"]])
    assert fit.details["right"][0] - fit.details["left"][0] == pytest.approx(R["conventional"][0])


def test_chosen_bandwidths_and_clusters_are_the_packages():
    from rdrobust import rdrobust

    y, score, firm = (SCORES.columns[name].values for name in ("y", "score", "firm"))
    expected = rdrobust(y, score, c=50, p=2, cluster=firm, bwselect="msetwo", level=90)
    fit = fitted(f"{CHOSEN}, order: 2, bandwidth: msetwo, se: {{cluster: firm}}, confidence: 0.9", SCORES)
    (shown,) = fit.estimator.displayed(fit).coefficients
    assert fit.details["bandwidths"] == pytest.approx(list(expected.bws.loc["h"]))
    assert shown.estimate == pytest.approx(expected.coef.loc["Conventional"].item())
    assert shown.p_value == pytest.approx(expected.pv.loc["Robust"].item())
    assert [shown.conf_low, shown.conf_high] == pytest.approx(list(expected.ci.loc["Robust"]))
    assert "bandwidth_left" in fit.estimator.default_statistics(fit)


def test_the_note_says_what_is_shown():
    fit = fitted(GIVEN, SCORES)
    note = "conventional estimate of a sharp discontinuity at 50 (local linear, triangular kernel, bandwidth 20)"
    assert str(fit.estimator.describe(fit, Labels({}))) == note
    assert "robust bias-corrected p-values and intervals" in describe_errors(fit.errors)


def test_a_models_several_fits_share_one_note():
    fits = [fit_model("m", data, ignore, level) for level, data in prepared(f"{CHOSEN}, split: x > 0", SCORES).items()]
    notes = {str(fit.estimator.describe(fit, Labels({}))) for fit in fits}
    assert len(fits) == 2 and len(notes) == 1 and "each fit's own MSE-optimal bandwidth" in notes.pop()


@pytest.mark.parametrize(
    "keys, code",
    [
        (CHOSEN.replace("score", "score + x"), "rd_formula"),
        (CHOSEN.replace("score", "sector"), "rd_formula"),
        (CHOSEN.replace(", cutoff: 50", ""), "cutoff_outside_range"),
        (f"{CHOSEN}, bandwidth: 0.01", "rd_package_failed"),
        (f"{GIVEN}, fuzzy: w > 0", "fuzzy_constant"),
    ],
)
def test_refusals(keys, code):
    assert refusal(keys, SCORES).code == code


def test_without_the_extra_the_message_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdrobust", None)
    assert "pip install '.[rd]'" in refusal(GIVEN, SCORES).message


def test_an_exported_script_goes_on_without_rdrobust(project):
    project.write("threshold.csv", (REFERENCE / "threshold.csv").read_bytes())
    models = f"models: {{jump: {{{GIVEN}}}, line: {{formula: y ~ score}}}}"
    project.write("spec.yaml", f"data: {{d: {{file: threshold.csv}}}}\n{models}\n")
    export_spec(Request(project.spec), None, project.out)
    absent = "requireNamespace <- function(...) FALSE; source('replicate.R')"
    done = subprocess.run([r_with_packages(), "-e", absent], cwd=project.out, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "jump is left out: install the package rdrobust" in done.stderr
    assert {line.split(",")[0] for line in project.text("estimates.csv").splitlines()} == {'"model"', '"line"'}

"""The step `impute`."""

import runpy

import numpy as np
import pytest

from regpress.data.steps.base import StepContext
from regpress.data.steps.chained_equations import _multinomial_derivatives, _ordered_derivatives
from regpress.data.steps.impute import Impute
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from regpress.spec.loader import Located
from regpress.spec.validation import validate
from support import REFERENCE, ROOT, read

SIMULATION = runpy.run_path(ROOT / "benchmarks" / "imputation.py")
STACKED = read((REFERENCE / "imputed.csv").read_bytes())
PATIENTS = STACKED.take(STACKED[".imp"].values == 0).with_columns(
    {name: STACKED[name].take(slice(0, 96)) for name in ("arm", "z", "x", "stage", "y")}
)


def imputed(frame=PATIENTS, by=(), **settings):
    step = validate(Impute, {"impute": {"times": 3, **settings}, "by": list(by)}, {})
    return step.apply(frame, StepContext({}, ignore))


def with_column(name, values):
    return PATIENTS.with_columns(PATIENTS.columns | {name: read("v\n" + "\n".join(map(str, values)))["v"]})


def test_pooled_intervals_cover_the_truth():
    bias, covered = np.array(list(SIMULATION["coverage"](50, rows=250, times=4).values())).T
    # Each bound is about three Monte Carlo standard errors.
    assert 0.915 < covered.mean() < 0.985
    assert np.abs(bias).max() < 0.1


def test_observed_values_stay_and_missing_ones_are_drawn_from_them():
    result = imputed()
    assert result[".imp"].tolist() == [1] * 96 + [2] * 96 + [3] * 96
    for name in ("x", "stage", "y"):
        before, after = PATIENTS[name].values, result[name].values.reshape(3, 96)
        is_observed = ~np.isnan(before)
        assert (after[:, is_observed] == before[is_observed]).all()
        assert np.isin(after, before[is_observed]).all()
        assert (after[0] != after[1]).any()


def test_the_seed_decides_and_more_imputations_keep_the_first():
    assert imputed(times=5)["x"].tolist()[:288] == imputed()["x"].tolist() != imputed(seed=2)["x"].tolist()


def test_only_the_chosen_columns_are_filled():
    result = imputed(columns="x")
    assert not result["x"].missing.any()
    assert result["y"].missing.sum() == 3 * 18


def test_groups_take_their_own_donors():
    result = imputed(by=["arm"])
    is_drug = PATIENTS["arm"].values == 1
    assert np.isin(result["y"].values[np.tile(is_drug, 3)], PATIENTS["y"].values[is_drug]).all()


def test_a_predictor_that_separates_the_levels_is_followed():
    signs = ["NA" if row % 8 == 0 else "up" if z > 0 else "down" for row, z in enumerate(PATIENTS["z"].values)]
    result = imputed(with_column("sign", signs))
    assert np.mean((np.array(result["sign"].texts()) == "up") == (result["z"].values > 0)) > 0.97


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (range(96), "looks like an identifier"),
        ([f"p{row}" for row in range(96)], "looks like an identifier"),
        ([7] * 96, "has only one value"),
        (["NA"] * 96, "is missing in every row"),
        (2 * PATIENTS["z"].values + 1, "z and extra are collinear"),
    ],
)
def test_a_column_that_cannot_be_used_is_named(values, message):
    frame = with_column("extra", values)
    with pytest.raises(Fault, match=message) as raised:
        imputed(frame)
    assert "`predictors: [-extra]`" in str(raised.value)
    assert imputed(frame, predictors=Located("-extra", None))["x"].tolist() == imputed()["x"].tolist()


def test_too_much_work_is_refused_at_once():
    with pytest.raises(Fault, match="the most work"):
        imputed(SIMULATION["sample"](5000, 1), times=1000, iterations=1000)


@pytest.mark.parametrize(("derivatives", "size"), [(_multinomial_derivatives, 6), (_ordered_derivatives, 4)])
def test_the_derivatives_are_those_of_the_likelihood(derivatives, size):
    random = np.random.default_rng(1)
    x, y = np.vstack([np.ones(30), random.normal(size=(2, 30))]), random.integers(0, 3, 30)
    point = np.linspace(-0.5, 0.7, size)
    _, gradient, information = derivatives(point, x, y)
    for index, step in enumerate(1e-6 * np.eye(size)):
        above, below = derivatives(point + step, x, y), derivatives(point - step, x, y)
        assert (above[0] - below[0]) / 2e-6 == pytest.approx(gradient[index], rel=1e-6)
        assert (below[1] - above[1]) / 2e-6 == pytest.approx(information[index], abs=1e-6)


def test_lags_of_a_panel_stay_within_each_imputation(project):
    data = """
        data:
          d:
            file: panel.csv
            panel: {unit: firm, time: year}
            steps: [impute: {times: 2, predictors: [x, y, z]}]
        """
    project.build(data, "models:\n  m: {formula: y ~ lag(x)}\n  one: {formula: y ~ lag(x), where: .imp == 2}")
    assert (
        project.model()["estimator"]["details"]["pooled"]["fits"][1]["coefficients"]
        == (project.model("one")["coefficients"])
    )


@pytest.mark.parametrize("unmeasured", ["a", "c"])
@pytest.mark.parametrize("is_binary", [False, True])
def test_a_site_that_never_measured_a_column_follows_the_other_predictors(unmeasured, is_binary):
    random = np.random.default_rng(1)
    sites = np.repeat(["a", "b", "c"], 400)
    x = random.integers(2, size=1200) * 2.0 if is_binary else random.normal(size=1200)
    y = x + random.normal(size=1200)
    written = np.where(sites == unmeasured, "NA", np.where(x > 0, "yes", "no") if is_binary else x.astype(str))
    result = imputed(read("site,x,y\n" + "\n".join(map(",".join, zip(sites, written, y.astype(str))))), times=10)
    there = sites == unmeasured
    correlations = [np.corrcoef(values[there], y[there])[0, 1] for values in result["x"].values.reshape(10, -1)]
    # x and the error both have a variance of 1.
    assert correlations == pytest.approx([0.5**0.5] * 10, abs=0.12)

"""What holds for every estimator in the registry, with every covariance in it.

`examples/NAME.txt` gives an estimator's examples, one model's keys to a line, on `reference/panel.csv`. A first line
`# data: FILE` names another file there.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from model_support import dataset, fitted, model_of, prepared, refusal
from regpress.document.equation import equation_of
from regpress.models.fitting import estimated
from regpress.models.registry import COVARIANCES, ESTIMATORS
from regpress.models.results.prediction import Predictor
from regpress.models.results.saved import from_json, to_json
from regpress.models.results.summary import describe_errors, summarise
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.text.catalogue import word

PLACEHOLDERS = {"COLUMN": "firm", "LAGS": "1", "STRATUM": "region", "TREATMENT": "treated", "wild": "wild, draws: 199"}
LABELS = Labels({})


def examples():
    for name in ESTIMATORS:
        lines = (Path(__file__).parent / "examples" / f"{name}.txt").read_text("utf-8").splitlines()
        file = lines.pop(0).removeprefix("# data: ") if lines[0].startswith("#") else "panel.csv"
        for number, keys in enumerate(lines, start=1):
            yield pytest.param((name, keys, file), id=f"{name}-{number}")


@pytest.fixture(scope="module", params=list(examples()))
def example(request):
    """The estimator's name, the model's keys, its dataset, and its fit with its plainest errors."""
    name, keys, file = request.param
    return name, keys, dataset(file), fitted(f"{keys}, se: {plainest_errors(name)}", dataset(file))


def plainest_errors(name):
    estimator = ESTIMATORS[name].load().model_construct()
    return spelled(next(filter(estimator.supports, COVARIANCES)))


def spelled(kind):
    spelling = COVARIANCES[kind].spelling
    for placeholder, value in PLACEHOLDERS.items():
        spelling = spelling.replace(placeholder, value)
    return spelling


def test_the_example_chooses_the_estimator_and_its_rows_add_up(example):
    name, _, _, fit = example
    assert fit.estimator.name == ESTIMATORS[name].load().name == name
    assert fit.sample.rows_used == fit.sample.rows_read - sum(fit.sample.dropped.values())
    assert len(fit.coefficients) == len(fit.terms) == len(fit.vcov) == len({row.name for row in fit.coefficients})


@pytest.mark.parametrize("kind", COVARIANCES)
def test_a_covariance_feeds_every_number_or_is_refused_by_name(example, kind):
    _, keys, frame, classical = example
    keys = f"{keys}, se: {spelled(kind)}"
    if not classical.estimator.supports(kind):
        assert f"{kind} errors are not supported" in refusal(keys, frame).message
        return
    fit = fitted(keys, frame)
    assert fit.errors.kind == model_of(keys).se.kind == kind
    assert describe_errors(fit.errors)
    is_default = kind == "iid" or describe_errors(fit.errors) == describe_errors(classical.errors)
    assert np.array_equal(fit.vcov, classical.vcov, equal_nan=True) == is_default
    for index, row in enumerate(fit.coefficients):
        if row.role != "coefficient":
            assert row.p_value is None
            continue
        assert row.std_error**2 == pytest.approx(fit.vcov[index, index])
        if fit.errors.draws is None:
            distribution = stats.t(row.df) if row.df else stats.norm
            assert row.p_value == pytest.approx(2 * distribution.sf(abs(row.estimate / row.std_error)))
            assert row.conf_high == pytest.approx(row.estimate + distribution.ppf(0.975) * row.std_error)
        elif row.conf_low is not None:
            assert (row.p_value < 0.05) == (row.conf_low * row.conf_high > 0)


def test_scores_sum_to_zero_at_the_estimate(example):
    name, keys, frame, fit = example
    if "scores" in fit.estimator.offers:
        data = next(iter(prepared(f"{keys}, se: {plainest_errors(name)}", frame).values()))
        scores = np.concatenate([block for _, block in estimated(data).score_blocks(len(data.y))])
        assert (np.abs(scores.sum(axis=0)) < 1e-6 * np.linalg.norm(scores, axis=0)).all()


def test_a_saved_fit_reopens_whole(example):
    *_, fit = example
    reopened = from_json(to_json(fit).decode(), "m.json")
    assert to_json(reopened) == to_json(fit)
    assert reopened.parameters == fit.parameters
    assert summarise(reopened) == summarise(fit)
    assert reopened.estimator.describe(reopened, LABELS) == fit.estimator.describe(fit, LABELS)
    json.dumps(json.loads(to_json(fit)), allow_nan=False)


def test_everything_that_a_table_shows_has_words(example):
    *_, fit = example
    estimator = fit.estimator
    assert estimator.describe(fit, LABELS)
    assert word(estimator.ratios)
    assert all(estimator.statistic(name).label(LABELS) for name in fit.statistics)
    assert any(fit.statistics.get(name) is not None for name in estimator.default_statistics(fit))


@pytest.mark.parametrize("estimates", [False, True])
def test_it_has_an_equation_or_says_that_it_has_none(example, estimates):
    *_, fit = example
    try:
        tex = equation_of(fit, LABELS, estimates, 2)
    except Fault as fault:
        assert fault.notices[0].code == "no_equation"
    else:
        assert tex.count("{") == tex.count("}")
        assert (r"\beta" in tex) != estimates


@pytest.mark.parametrize("scale", ["response", "link"])
def test_the_derivatives_of_predictions_are_exact(example, scale):
    *_, fit = example
    try:
        predictor = Predictor(fit, scale)
    except Fault as fault:
        assert fault.notices[0].code == "no_predictions"
        return
    random = np.random.default_rng(1)
    matrix, change = random.normal(size=(2, 5, len(fit.design.terms) + 1)) / 2
    weights = random.uniform(1, 2, size=5)
    values = predictor.values
    step = 1e-6
    shifts = step * np.eye(len(values))

    ahead, behind = (predictor.level(values, matrix + sign * step * change).value for sign in (1, -1))
    assert predictor.slope(values, matrix, change).value == pytest.approx((ahead - behind) / (2 * step), abs=1e-7)
    for rates in (None, change):
        for average in (None, weights):
            if rates is None:
                predicted = predictor.level(values, matrix, average)
            else:
                predicted = predictor.slope(values, matrix, rates, average)
            assert predictor.drawn(values[None], matrix, rates, average)[0] == pytest.approx(predicted.value)
            ahead, behind = (predictor.drawn(values + sign * shifts, matrix, rates, average) for sign in (1, -1))
            assert predicted.jacobian == pytest.approx(np.moveaxis(ahead - behind, 0, -1) / (2 * step), abs=1e-6)

"""Forecasts, against predict.lm."""

import numpy as np
import pytest

from support import answers

R = answers("analyses")["forecasts"]
DATA = f"""
data:
  d:
    let: {{values: {R["series"]["y"]}}}
    simulate:
      t: '1:40'
      quarter: (t - 1) %% 4 + 1
      week: as.Date("2024-01-01") + 7 * t
      y: values
      price: sin(t)
    panel: {{time: week}}
"""
SPEC = f"""{DATA}
models:
  counted: {{formula: y ~ t + factor(quarter)}}
  dated: {{formula: y ~ week + factor(quarter)}}
  lagged: {{formula: y ~ lag(y)}}
  priced: {{formula: y ~ t + price}}
analyses:
  counted: {{kind: forecast, model: counted, over: week, horizon: 5}}
  dated: {{kind: forecast, model: dated, over: week, horizon: 5}}
  numbered: {{kind: forecast, model: counted, over: t, horizon: 5}}
  lagged: {{kind: forecast, model: lagged, over: week, horizon: 2}}
  scenarios: {{kind: forecast, model: priced, over: t, horizon: 2, at: {{price: [0, last(price)]}}}}
  predicted: {{kind: predictions, model: priced, at: {{price: [0, sin(40)], t: [41, 42]}}, intervals: prediction}}
"""


@pytest.mark.parametrize("name", ["counted", "dated", "numbered"])
def test_trends_and_seasons_are_continued(agrees, name):
    agrees(name, R["trend"])


def test_the_periods_follow_the_sample(built):
    assert built.column("dated", "week")[:2] == ["2024-10-14", "2024-10-21"]
    assert built.column("numbered", "t") == [41, 42, 43, 44, 45]


def test_a_lagged_outcome_takes_the_earlier_forecast_and_its_error(agrees):
    agrees("lagged", R["lagged"])


def test_each_scenario_is_a_prediction(built):
    for column in ("t", "price", "conf_low"):
        assert built.column("scenarios", column) == pytest.approx(built.column("predicted", column))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ t + price", "`at: {price: last(price)}`"),
        ("y ~ lag(price)", "`at: {price: last(price)}`"),
        ("y ~ t | quarter", "write them as factor(...) terms"),
    ],
)
def test_an_unknown_future_is_not_invented(project, formula, message):
    said = project.refuse(
        DATA,
        f"models:\n  m: {{formula: {formula}}}\nanalyses:\n  a: {{kind: forecast, model: m, over: week, horizon: 2}}",
    )
    assert message in said


def forecast_of(formula, steps="", keys=""):
    """Three years of weeks that end on 7 December 2020, so that the forecast meets a week 53."""
    return f"""
data:
  raw:
    simulate:
      t: '1:156'
      week: as.Date("2020-12-07") - 7 * (156 - t)
      stored: as.numeric(isoweek(week) == 1)
      y: 10 + 5 * stored + sin(t^2)
      price: cos(t)
    panel: {{time: week}}
  d: {{from: raw, steps: [{steps}]}}
models:
  m: {{data: d, formula: {formula}}}
analyses:
  a: {{kind: forecast, model: m, over: week, horizon: 5, {keys}}}
"""


def raised_weeks(project):
    return [week for week, y in zip(project.column("a", "week"), project.column("a", "estimate")) if y > 12]


def test_a_holiday_follows_the_calendar_through_a_year_of_53_weeks(project):
    assert "compute it from week in a `mutate` step" in project.refuse(forecast_of("y ~ stored"))
    for spec in (
        forecast_of("y ~ holiday", "mutate: {number: isoweek(week), holiday: number == 1}"),
        forecast_of("y ~ I(isoweek(week) == 1)"),
        forecast_of("y ~ stored", keys="at: {stored: 'c(0, 0, 0, 1, 0)'}"),
    ):
        assert raised_weeks(project.build(spec)) == ["2021-01-04"]


@pytest.mark.parametrize("values", ["[0, 0, 0, 1, 0]", "'c(0, 1)'"])
def test_values_that_are_neither_a_path_nor_scenarios_are_refused(project, values):
    assert "a value for each of the 5 periods" in project.refuse(
        forecast_of("y ~ stored", keys=f"at: {{stored: {values}}}")
    )


@pytest.mark.parametrize(
    ("formula", "steps", "keys", "cure"),
    [
        ("y ~ earlier", "mutate: {earlier: lag(y)}", "", "lag(y, 1)"),
        ("y ~ earlier", "mutate: {earlier: lag(y)}", "at: {earlier: last(y)}", "lag(y, 1)"),
        ("log(y) ~ log(lag(y))", "", "", "lag(log(y))"),
        ("y ~ earlier", "mutate: {earlier: 'lag(price, 5)'}", "", "lag(price, 5)"),
        ("y ~ price + square", "mutate: {square: price^2}", "at: {price: 3}", "I(price^2)"),
    ],
)
def test_a_derived_column_is_not_held_at_its_last_value(project, formula, steps, keys, cure):
    said = project.refuse(forecast_of(formula, steps, keys))
    assert cure in said
    assert "last(" not in said
    outcome = formula.partition(" ~")[0]
    project.build(forecast_of(f"'{outcome} ~ {cure}'", keys=keys if "price" in keys else ""))


def coefficients(project):
    return [row["estimate"] for row in project.model()["coefficients"]]


@pytest.mark.parametrize(
    "at", ["price: 'c(3, 4, 5, 6, 7)'", "price: 'c(3, 4, 5, 6, 7)', lag(price): 'c(9, 3, 4, 5, 6)'"]
)
def test_a_path_reaches_its_own_lags_and_changes(project, at):
    project.build(forecast_of("'y ~ lag(price) + diff(price, 2)'", keys=f"at: {{{at}}}"))
    prices = np.array([np.cos(155), np.cos(156), 3, 4, 5, 6, 7])
    intercept, of_lag, of_change = coefficients(project)
    expected = intercept + of_lag * prices[1:-1] + of_change * (prices[2:] - prices[:-2])
    assert project.column("a", "estimate") == pytest.approx(expected)


def test_several_paths_are_numbered_scenarios(project):
    project.build(forecast_of("y ~ price", keys="at: {price: ['c(1, 2, 3, 4, 5)', 0]}"))
    intercept, slope = coefficients(project)
    assert project.column("a", "scenario") == [1] * 5 + [2] * 5
    assert project.column("a", "estimate") == pytest.approx(
        intercept + slope * np.array([1, 2, 3, 4, 5, 0, 0, 0, 0, 0])
    )


def test_the_lag_of_a_holiday_follows_the_calendar(project):
    project.build(forecast_of("y ~ lag(before)", "mutate: {before: isoweek(week + 7) == 1}"))
    assert raised_weeks(project) == ["2021-01-04"]


def test_a_forecast_starts_after_the_last_outcome_though_its_lag_is_missing(project):
    project.build(forecast_of("y ~ t + lag(y)", "filter: t != 155"))
    intercept, trend, of_lag = coefficients(project)
    assert project.column("a", "week")[0] == "2020-12-14"
    assert project.column("a", "estimate")[0] == pytest.approx(intercept + trend * 157 + of_lag * (10 + np.sin(156**2)))


def test_scenarios_may_happen_to_be_equal(project):
    project.build(forecast_of("y ~ stored", keys="at: {stored: [0, last(stored)]}"))
    assert project.column("a", "stored") == [0] * 10

"""Forecasts, against predict.lm."""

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
        ("y ~ lag(price)", "known for a horizon of 1 only"),
        ("y ~ t | quarter", "write them as factor(...) terms"),
    ],
)
def test_an_unknown_future_is_not_invented(project, formula, message):
    said = project.refuse(
        DATA,
        f"models:\n  m: {{formula: {formula}}}\nanalyses:\n  a: {{kind: forecast, model: m, over: week, horizon: 2}}",
    )
    assert message in said

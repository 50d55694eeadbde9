"""How a call reads the names and types of a data frame's columns, and what it says of mistaken arguments."""

import dataclasses
import threading
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

import regpress

ROWS = pd.DataFrame({"x": [1, 2, 4, 8, 9, 16], "y": [2, 1, 7, 9, 8, 20], "g": list("bbaacc"), 2020: [1, 5, 2, 1, 9, 1]})
ROWS["my firm"] = ROWS.g


def rows_after(frame, **columns):
    return regpress.build({"data": {"d": {"steps": [{"mutate": columns}]}}}, data={"d": frame}).data["d"]


@pytest.mark.filterwarnings("ignore:only 3 clusters")
def test_a_column_is_named_exactly():
    fit = regpress.fit("y ~ x", ROWS, weights=2020, se={"cluster": "my firm"})
    assert fit.estimates[::-1] == pytest.approx(np.polyfit(ROWS.x, ROWS.y, 1, w=np.sqrt(ROWS[2020])))
    assert fit.statistics["clusters"] == 3
    table = regpress.table(ROWS, kind="summary", columns="y", statistics=["mean"], weights=2020)
    assert f"{np.average(ROWS.y, weights=ROWS[2020]):.2f}" in str(table)


@pytest.mark.parametrize(
    ("section", "keys"), [("models", {"formula": "y ~ x"}), ("tables", {"kind": "summary", "columns": ["y"]})]
)
def test_a_spec_refuses_a_number_as_weights(section, keys):
    def build(weights):
        return regpress.build({"data": {"d": ROWS}, section: {"m": keys | {"weights": weights}}})

    with pytest.raises(regpress.Fault, match="`2020`"):
        build(2020)
    build("`2020`")
    with pytest.raises(regpress.Fault, match="the same in every row"):
        build(3)


@pytest.mark.parametrize(("dtype", "terms"), [(pl.Categorical, ["gb", "gc"]), (pl.Enum(list("cab")), ["ga", "gb"])])
def test_only_an_enum_of_polars_has_an_order(dtype, terms):
    frame = pl.DataFrame({"y": ROWS.y.tolist(), "g": pl.Series(ROWS.g.tolist(), dtype=dtype)})
    assert list(regpress.fit("y ~ g", frame).tidy().term[1:]) == terms


def test_a_timedelta_is_a_duration():
    frame = pd.DataFrame({"wait": pd.to_timedelta([30, 90], unit="min")})
    rows = rows_after(frame, hours='as.numeric(wait, units = "hours")', is_long="wait > hours(1)")
    assert list(rows.hours) == [0.5, 1.5]
    assert list(rows.is_long) == [False, True]


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "W", "D"])
def test_periods_are_a_panels_time(frequency):
    periods = pd.period_range("2011-11-01", periods=5, freq=frequency, name="t")
    frame = pd.DataFrame({"y": [1, 2, 3, 5]}, index=periods.delete(3))
    spec = {"data": {"d": {"panel": {"time": "t"}, "steps": [{"mutate": {"before": "lag(y)"}}]}}}
    assert list(regpress.build(spec, data={"d": frame}).data["d"].before.fillna(0)) == [0, 1, 2, 0]


def test_a_period_has_a_year():
    frame = pd.DataFrame({"t": pd.period_range("2019Q4", periods=2, freq="Q")})
    assert list(rows_after(frame, year="year(t)").year) == [2019, 2020]


def test_a_changed_copy_of_a_fit_shows_its_own_numbers():
    fit = regpress.fit("y ~ x", ROWS)
    changed = dataclasses.replace(fit, coefficients=tuple(row._replace(estimate=77.0) for row in fit.coefficients))
    assert "77.00" in str(regpress.table(changed))


def test_merge_is_a_heading_for_one_fit():
    assert "merge" in regpress.table({"merge": regpress.fit("y ~ x", ROWS)}).to_frame().columns


def test_other_libraries_numbers_are_not_mislabelled():
    import statsmodels.api as sm

    logit = sm.Logit([0, 1, 0, 1, 0, 1], sm.add_constant(ROWS[["x"]])).fit(disp=False)
    assert "Average marginal effects" in str(regpress.table(logit.get_margeff()))
    assert "atexog" in str(regpress.table(logit.get_margeff(atexog={1: 12})))
    assert "AIC" not in str(regpress.table(sm.tsa.VAR(np.random.default_rng(1).normal(size=(30, 2))).fit(1)))


def test_calls_in_two_threads_take_turns():
    has_started, has_finished = threading.Event(), threading.Event()
    overlapped = []

    @regpress.plugin.function
    def slow(x):
        has_started.set()
        overlapped.append(has_finished.wait(0.3))
        return x

    def other():
        has_started.wait()
        regpress.fit("y ~ x", ROWS)
        has_finished.set()

    regpress.fit("y ~ x", ROWS)
    filters = list(warnings.filters)
    thread = threading.Thread(target=other)
    thread.start()
    regpress.fit("y ~ slow(x)", ROWS, plugins=slow)
    thread.join()
    assert not any(overlapped)
    assert warnings.filters == filters


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: regpress.build({"data": {"d": ROWS}}, data={"d": ROWS.head()}), "both in the dict and in `data=`"),
        (lambda: regpress.build({"models": {"m": regpress.fit("y ~ 1", ROWS, split="g")}}), "several fits"),
        (lambda: regpress.build({"data": {"d": ROWS}}, jobs=0), "at least 1"),
        (lambda: regpress.build({"data": {"d": ROWS}}, jobs="2"), "whole number"),
        (lambda: regpress.fit("y ~ x", ROWS, kind="logit"), "family: logit"),
        (lambda: regpress.fit("y ~ x", ROWS, where=ROWS.x > 1), "condition as text"),
        (lambda: regpress.fit(ROWS, "y ~ x"), "formula comes first"),
        (lambda: regpress.fit("y ~ x", pl.LazyFrame({"x": [1]})), r"\.collect\(\)"),
        (lambda: regpress.fit("y ~ np.log(x)", ROWS), r"write log\(x\)$"),
        (lambda: regpress.fit("y ~ C(g)", ROWS), r"^(?!.*plug-in).*factor"),
        (lambda: regpress.table(object()), "@plugin.extractor"),
    ],
)
def test_a_mistaken_argument_is_told_its_cure(call, words):
    with pytest.raises(regpress.Fault, match=words):
        call()


def test_another_librarys_attribute_points_to_ours():
    with pytest.raises(AttributeError, match=r"use print\(fit\)"):
        regpress.fit("y ~ x", ROWS).summary()

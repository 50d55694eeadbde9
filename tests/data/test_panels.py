"""A panel's period. The expected lags and dates are the calendar's."""

from datetime import date, timedelta

import pytest

from regpress.data.panel import PanelIndex
from regpress.expressions.combining import concatenate
from regpress.expressions.vector import constant, text
from regpress.notices.faults import Fault
from regpress.spec.panel import PanelKeys
from regpress.spec.validation import validate


def time_of(word):
    if word.replace(".", "").isdigit():
        return float(word)
    return date.fromisoformat(word) if word.count("-") == 2 else word


def index_of(times, every=None):
    """A bar separates units."""
    rows = [(str(unit), word) for unit, part in enumerate(times.split("|")) for word in part.split()]
    columns = {"u": text(unit for unit, _ in rows), "t": concatenate([constant(time_of(word)) for _, word in rows])}
    settings = {"unit": "u", "time": "t"} | ({"every": every} if every else {})
    return PanelIndex(validate(PanelKeys, settings, {}), columns)


def days_on(weekdays):
    days = (date(2021, 1, 4) + timedelta(days=number) for number in range(42))
    return " ".join(str(day) for day in days if day.weekday() in weekdays)


@pytest.mark.parametrize(
    ("times", "every", "following"),
    [
        ("2001 2002 2003 2005", None, "2006 2007"),
        ("2000 2005 2010 2020", "5", "2025 2030"),
        ("2019.5 2019.75 2020 2020.5", "0.25", "2020.75 2021"),
        ("201908 201909 201910 201912", None, "202001 202002"),
        ("201911 201912 202001 202003", None, "202004 202005"),
        ("201909 201912 202003 202009", None, "202012 202103"),
        ("20193 20194 20201 20203", None, "20204 20211"),
        ("20191130 20191231 20200131 20200331", None, "20200430 20200531"),
        ("2019Q3 2019Q4 2020Q1 2020Q3", None, "2020Q4 2021Q1"),
        ("2019-T3 2019-T4 2020-T1 2020-T3", None, "2020-T4 2021-T1"),
        ("Q3-2019 Q4-2019 Q1-2020 Q3-2020", None, "Q4-2020 Q1-2021"),
        ("Nov-2019 Dec-2019 Jan-2020 Mar-2020", None, "Apr-2020 May-2020"),
        ("2019-AUG 2019-SEP 2019-OCT 2019-DEC", None, "2020-JAN 2020-FEB"),
        ("2019m8 2019m9 2019m10 2019m12", None, "2020m1 2020m2"),
        ("2019-06 2019-12 2020-06 2021-06", None, "2021-12 2022-06"),
        ("2008-09 2009-10 2010-11 2012-13", None, "2013-14 2014-15"),
        ("2019-09-30 2019-10-31 2019-11-30 2020-01-31", None, "2020-02-29 2020-03-31"),
        ("2021-01-29 2021-02-26 2021-03-31 2021-05-28", None, "2021-06-30 2021-07-31"),
        ("2020-10-28 2020-11-28 2020-12-28 2021-02-28", None, "2021-03-28 2021-04-28"),
        ("2019-07-01 2019-10-01 2020-01-01 2020-07-01", None, "2020-10-01 2021-01-01"),
        ("2018-12-29 2019-12-28 2021-01-02 2022-12-31", None, "2023-12-31 2024-12-31"),
        ("1980-04-01 1990-04-01 2000-04-01 2020-04-01", None, "2030-04-01 2040-04-01"),
        ("2021-03-26 2021-04-01 2021-04-09 2021-04-23", None, "2021-04-30 2021-05-07"),
        ("2019-12-17 2019-12-24 2020-01-01 2020-01-15", None, "2020-01-22 2020-01-29"),
        ("2020-01-02 2020-01-03 2020-01-06 2020-01-09", None, "2020-01-10 2020-01-13"),
        ("2020-01-03 2020-01-04 2020-01-05 2020-01-10", None, "2020-01-11 2020-01-12"),
        ("2020-01-01 2020-01-15 2020-01-29 2020-02-26", "14", "2020-03-11 2020-03-25"),
        ("2017-12-31 2018-06-30 2019-06-30 2021-06-30", "year", "2022-06-30 2023-06-30"),
    ],
)
def test_three_adjacent_periods_and_a_gap(times, every, following):
    index = index_of(times, every)
    assert index.earlier(1).tolist() == [-1, 0, 1, -1]
    assert index.times_after(3, 2).tolist() == [time_of(word) for word in following.split()]


@pytest.mark.parametrize(
    "times",
    [
        "2018-12-31 2019-12-31 | 2018-06-30 2019-06-30",
        "2019-01-31 2019-04-30 | 2019-03-31 2019-06-30",
        "2021-01-04 2021-01-11 | 2021-01-08 2021-01-15",
        "201812 201912 | 201806 201906",
    ],
)
def test_units_may_keep_calendars_of_their_own(times):
    assert index_of(times).earlier(1).tolist() == [-1, 0, -1, 2]


@pytest.mark.parametrize(
    "times",
    [
        "2020-01-03 2020-01-04 2020-01-19 2020-03-11",
        "1990 1991 1995 1998 2004 2010",
        "2000 2002 | 2001 2003",
        "202051 202052 202101 202102",
        "2020-01-01 2020-01-15 2020-01-29",
        days_on({6, 0, 1, 2, 3}),
        days_on({0, 1, 2, 3}),
        days_on(range(5)) + " 2021-01-09",
    ],
)
def test_an_unclear_period_is_refused_once_a_lag_needs_it(times):
    index = index_of(times)
    with pytest.raises(Fault, match="every"):
        index.earlier(1)


def test_consecutive_times_are_adjacent_and_a_unit_that_skips_one_has_a_gap():
    index = index_of("1992 1996 1997 | 1992 1997", "consecutive")
    assert index.earlier(1).tolist() == [-1, 0, 1, -1, -1]
    with pytest.raises(Fault, match="every"):
        index.times_after(2, 1)


def test_a_stated_period_is_held_to():
    with pytest.raises(Fault, match="2020-01-04 falls between"):
        index_of("2020-01-03 2020-01-04", "weekday")
    with pytest.raises(Fault, match="repeated row"):
        index_of("2020-01-03 2020-01-04", "month")
    with pytest.raises(Fault, match="cannot be"):
        index_of("2020Q1 2020Q2", "week")

"""Clock times and lengths of time, against R and lubridate."""

import pytest

from regpress.data.frame import Frame
from regpress.expressions.evaluate import check_calls, evaluate
from regpress.expressions.parser import parse
from regpress.notices.faults import Fault
from support import REFERENCE, answers, close_to, read

R = answers("times")["expressions"]
SHIFTS = read((REFERENCE / "shifts.csv").read_bytes())


def vector_of(source, frame=SHIFTS, **setting):
    check_calls(tree := parse(source))
    return evaluate(tree, frame.scope({}, **setting))


@pytest.mark.parametrize("source", R)
def test_an_expression_means_what_it_means_in_r(source):
    assert vector_of(source).tolist() == close_to(R[source], rel=1e-9)
    assert vector_of(source, compiled={}).tolist() == close_to(R[source], rel=1e-9)


@pytest.mark.parametrize(
    "source",
    [
        "start + 60",
        "60 + start",
        "start - 1",
        "min(start) + 60",
        "start[1] + 60",
        "floor_date(start, 'day') + 60",
        "as.POSIXct('2026-01-01') + 3600 * 0:5",
        "hired + hours(9) + 60",
        "seq(start[1], by = 3600, length.out = 3)",
        "start > 20000",
        "pmax(start, 5)",
        "as.numeric(end) - as.numeric(start) > 1200",
        "start %% 1",
        "end - start > 20",
        "20 < abs(end - start)",
        "end - start > '20'",
        "difftime(end, start) > 20",
        "between(end - start, 10, 30)",
        "(end - start) %in% c(10, 20)",
        "mean(end - start) > 20",
        "sd(start) > 20",
        "(end - start) / 60",
        "(end - start) * 24",
        "100 / (end - start)",
        "end - start + 5",
        "pmin(end - start, 60)",
        "ifelse(is.na(end), 60, end - start)",
        "case_when(is.na(end) ~ 60, TRUE ~ end - start)",
        "coalesce(end - start, 60)",
        "cut(end - start, c(0, 30, 60))",
        "round(end - start)",
        "log(end - start)",
        "as.numeric(end - start)",
        "sprintf('%.0f minutes', end - start)",
        "minutes(10) > 5",
    ],
)
@pytest.mark.parametrize("setting", [{}, {"compiled": {}}])
def test_a_bare_number_is_refused(source, setting):
    with pytest.raises(Fault, match="units = "):
        vector_of(source, **setting)


def test_a_column_stays_a_clock_time_or_a_length_of_time_through_filters_and_the_cache():
    frame = SHIFTS.with_columns(SHIFTS.columns | {"took": vector_of("end - start")}).take(slice(1))
    for kept in (frame, Frame.from_bytes(frame.to_bytes())):
        assert vector_of("took == minutes(30)", kept).tolist() == [True]
        for source in ("took > 20", "start + 60"):
            with pytest.raises(Fault, match="minutes"):
                vector_of(source, kept)


def test_counts_in_different_units_stay_ordinary_numbers():
    wage = "20 * difftime(end, start, units = 'hours') + 50 * (paid - hired)"
    assert vector_of(wage).tolist()[0] == 20 * 0.5 + 50 * 14


def test_lengths_of_time_in_steps(project):
    project.write("shifts.csv", (REFERENCE / "shifts.csv").read_bytes())
    spec = """
        data:
          d:
            file: shifts.csv
            panel: {unit: worker, time: start, every: consecutive}
            steps:
              - mutate: {rest: start - lag(end), step: diff(start)}
              - summarize:
                  longest: max(end - start, na.rm = TRUE)
                  rest: sum(rest, na.rm = TRUE)
                  step: last(step)
                by: worker
              - filter: CONDITION
            save: csv
        """
    project.build(spec.replace("CONDITION", "longest > hours(8) & rest > days(5) & step > days(7)"))
    assert project.column("d", "worker") == ["b"]
    assert project.column("d", "longest") == [2]
    for name in ("longest", "rest", "step"):
        assert "minutes()" in project.refuse(spec.replace("CONDITION", f"{name} > 8"))


def test_a_forecast_goes_on_by_the_hour(project):
    project.build(
        """
        data:
          d:
            simulate: {t: 'as.POSIXct("2020-01-01") + hours(0:5)', y: '0:5 + c(1, -1, 0, 0, -1, 1)'}
            panel: {time: t, every: hour}
        models: {m: {formula: 'y ~ difftime(t, "2020-01-01", units = "hours")'}}
        analyses: {ahead: {kind: forecast, model: m, over: t, horizon: 2}}
        """
    )
    # The deviations from the line are orthogonal to it.
    assert project.column("ahead", "estimate") == pytest.approx([6, 7])


@pytest.mark.parametrize("source", ["end - start", "difftime(end, start)", "as.POSIXct(end) - as.POSIXct(start)"])
def test_subtracting_times_of_day_names_a_cure_that_works(source):
    frame = read("start,end\n22:30,06:15\n09:00,09:20\n13:05,\n")
    with pytest.raises(Fault, match="between two times of day") as refusal:
        vector_of(source, frame)
    cure = str(refusal.value).partition("write ")[2]
    assert vector_of(cure, frame).tolist() == [-975, 20, None]
    assert vector_of(f"{cure} %% 1440", frame).tolist() == [465, 20, None]

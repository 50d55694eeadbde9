"""A panel's time written as text, or as a number such as 202003. The expected orders are the calendar's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regpress.data.describe import structure, summary
from regpress.data.frame import Frame
from regpress.data.writing import WRITERS
from regpress.expressions.evaluate import check_calls, evaluate
from regpress.expressions.notations import notation_of, read_period
from regpress.expressions.parser import parse
from regpress.expressions.vector import number, text
from regpress.notices.faults import Fault
from regpress.spec.panel import PanelKeys
from regpress.spec.validation import validate
from support import REFERENCE, answers, read

R = answers("times")["models"]
# Three periods that follow one another.
NOTATIONS = [
    ("Q4 2017", "Q1 2018", "Q2 2018"),
    ("T4-2017", "T1-2018", "T2-2018"),
    ("1957Q4", "1958Q1", "1958Q2"),
    ("Dec-2019", "Jan-2020", "Feb-2020"),
    ("April 2020", "May 2020", "June 2020"),
    ("2019 NOV", "2019 DEC", "2020 JAN"),
    ("2020m8", "2020m9", "2020m10"),
    ("2019-11", "2019-12", "2020-01"),
    ("1998/99", "1999/00", "2000/01"),
    (201911, 201912, 202001),
    (20193, 20194, 20201),
    (20191230, 20191231, 20200101),
]
QUARTERS = "data:\n  d: {file: quarters.csv, panel: {unit: firm, time: q}}\n"
T, F = True, False


def series(*times, **keys):
    column = text(times) if isinstance(times[0], str) else number(times)
    return Frame({"q": column, "y": number(range(len(times)))}).as_panel(validate(PanelKeys, {"time": "q", **keys}, {}))


def value_of(source, frame, **setting):
    check_calls(tree := parse(source))
    return evaluate(tree, frame.scope({}, **setting)).tolist()


@pytest.fixture
def quarters(project):
    project.write("quarters.csv", (REFERENCE / "quarters.csv").read_bytes())
    return project


@pytest.mark.parametrize(("first", "second", "third"), NOTATIONS)
def test_periods_sort_and_compare_by_time(first, second, third):
    frame = series(second, third, first)
    for kept in (frame, Frame.from_bytes(frame.to_bytes())):
        assert value_of("c(min(q), max(q), sort(q), q[which.max(q)])", kept) == [
            first,
            third,
            first,
            second,
            third,
            third,
        ]
        assert value_of("rank(q)", kept) == [2, 3, 1]
        assert value_of("levels(factor(q))[1]", kept) == [str(first)]
        assert value_of(f"q >= '{second}'", kept) == [T, T, F]
        assert value_of(f"pmin(q, '{second}')", kept) == [second, second, first]
        assert value_of("q > q[1]", kept) == [F, T, F]
    assert frame.panel_index.times_after(2, 2).tolist() == [second, third]


@given(st.sampled_from(NOTATIONS), st.integers(-100, 100))
def test_a_notation_reads_what_it_writes(examples, later):
    notation = notation_of(list(map(str, examples)))
    tick = read_period(str(examples[0]), notation.unit).tick + later
    assert read_period(notation.write(tick), notation.unit)[:2] == (notation.unit, tick)


@pytest.mark.parametrize(
    ("source", "truth"),
    [
        ("q > 'Dec-1999'", [T, T, T, T]),
        ("q < 'Apr-2031'", [T, T, T, T]),
        ("q == '2020-01'", [F, T, F, F]),
        ("'2020M3' <= q", [F, F, T, T]),
        ("q >= 202003", [F, F, T, T]),
        ("q <= '2020Q1'", [T, T, T, F]),
        ("q == 2020", [F, T, T, T]),
        ("q > '2020-01-15'", [F, F, T, T]),
        ("q >= as.Date('2020-01-15')", [F, T, T, T]),
        ("between(q, 'Jan 2020', '2020-03')", [F, T, T, F]),
        ("q %in% c('2019', 'April 2020', 'Jan-2030')", [T, F, F, T]),
        ("year(q) == 2020 & quarter(q) == 1", [F, T, T, F]),
    ],
)
@pytest.mark.parametrize("times", [("Dec-2019", "Jan-2020", "Mar-2020", "Apr-2020"), (201912, 202001, 202003, 202004)])
def test_periods_compare_with_other_notations_and_lengths_and_beyond_the_data(times, source, truth):
    warnings = []
    assert value_of(source, series(*times), warn=warnings.append) == truth
    assert not warnings


def test_text_that_is_no_period_equals_none_and_gets_a_warning():
    warnings = []
    assert value_of("q != 'Q5 2018'", series("Q4 2017", "Q1 2018"), warn=warnings.append) == [T, T]
    assert [warning.code for warning in warnings] == ["no_such_period"]


def test_a_split_year_compares_only_with_another():
    frame = series("2010-11", "2011-12", "2012-13")
    assert value_of("q >= '2011-12'", frame) == value_of("q >= '2011/2012'", frame) == [F, T, T]
    with pytest.raises(Fault, match="2019/20"):
        value_of("q >= 2011", frame)


def test_numbers_under_a_numeric_every_are_not_periods():
    assert series(202001, 202002, every="1")["q"].notation is None


@pytest.mark.parametrize("extension", WRITERS)
@pytest.mark.parametrize("times", [("Q1 2018", "Q4 2017"), (202001, 201912)])
def test_a_saved_file_has_the_periods_as_written(times, extension):
    assert read(WRITERS[extension](series(*times)))["q"].tolist() == list(times)


def test_a_description_gives_the_first_and_the_last_period():
    frame = series("Q1 2018", "Q4 2017")
    assert summary(frame).endswith("q: Q4 2017 to Q1 2018")
    assert "period (quarter)" in structure(frame, "d")


def test_steps_follow_the_order_of_time(quarters):
    quarters.build(
        QUARTERS,
        """
        #
          sorted: {from: d, steps: [filter: firm == 1, arrange: desc(q)], save: csv}
          means: {from: d, steps: [{summarize: {y: mean(y)}, by: q}, filter: q > "2019Q2"], save: csv}
          ends: {from: d, steps: [arrange: q, {summarize: {a: first(q), b: max(q)}, by: firm}], save: csv}
          made: {from: d, steps: [mutate: {q: tolower(q)}, arrange: q], save: csv}
          early:
            file: quarters.csv
            panel: {unit: firm, time: q}
            let: {start: min(q)}
            steps: [filter: q == start]
            save: csv
        """,
    )
    assert quarters.column("sorted", "q")[:6] == ["Q4 2019", "Q3 2019", "Q2 2019", "Q1 2019", "Q4 2018", "Q3 2018"]
    assert quarters.column("means", "q") == ["Q3 2019", "Q4 2019"]
    assert set(quarters.column("ends", "a")) == set(quarters.column("early", "q")) == {"Q3 2017"}
    assert set(quarters.column("ends", "b")) == {"Q4 2019"}
    assert quarters.column("made", "q")[0] == "q3 2017"


def test_a_join_and_a_stack_match_periods_whatever_their_notation(project):
    project.build(
        r"""
        data:
          a: {csv: "q,x\nQ4 2017,1\nQ1 2018,2\n", panel: {time: q}}
          b: {csv: "q,y\n2018Q1,5\n2017Q3,6\n"}
          joined: {from: a, steps: [join: {data: b, how: full}, arrange: q], save: csv}
          reversed: {from: b, steps: [join: a], save: csv}
          stacked: {from: a, steps: [filter: x == 1, bind_rows: b, arrange: q, mutate: {before: lag(y)}], save: csv}
        """
    )
    assert project.column("joined", "q") == project.column("stacked", "q") == ["Q3 2017", "Q4 2017", "Q1 2018"]
    assert project.column("joined", "y") == [6, None, 5]
    assert project.column("reversed", "q") == ["2018Q1", "2017Q3"]
    assert project.column("reversed", "x") == [2, None]
    assert project.column("stacked", "before") == [None, 6, None]


def test_models_of_periods_equal_rs(quarters):
    quarters.build(
        QUARTERS,
        """
        #
          staggered: {from: d, steps: [mutate: {cohort: 'ifelse(treated == 1, "2018Q4", "never")'}]}
        defaults: {models: {data: d}}
        models:
          levels: {formula: y ~ q}
          later: {formula: y ~ treated, where: q >= "2019Q1"}
          event: {formula: 'y ~ i(q, treated, ref = "2018Q3") | firm + q'}
          staggered: {data: staggered, formula: 'y ~ sunab(cohort, q) | firm + q'}
        """,
    )
    for name, expected in R.items():
        terms = quarters.model(name)["terms"]
        assert list(terms) == [term.replace("count", "q") for term in expected]
        assert [row["estimate"] for row in terms.values()] == pytest.approx([value for (value,) in expected.values()])


def test_a_reference_that_was_chosen_stays_while_the_periods_still_sort_by_time(quarters):
    steps = """[mutate: {q: 'relevel(q, ref = "2018Q3")'}, arrange: q]"""
    quarters.build(
        QUARTERS, f"#\n  e: {{from: d, steps: {steps}, save: csv}}", "models: {m: {data: e, formula: y ~ q}}"
    )
    assert list(quarters.model()["terms"])[1:6] == ["qQ3 2017", "qQ4 2017", "qQ1 2018", "qQ2 2018", "qQ4 2018"]
    assert quarters.column("e", "q")[0] == "Q3 2017"


def test_tables_and_prose_print_periods_as_written(project):
    project.build(
        r"""
        data:
          a: {csv: "q,x\nQ1 2018,1\nQ4 2017,2\nQ2 2018,3\n", panel: {time: q}}
          b: {csv: "month,x\n201912,10000\n202001,2\n", panel: {time: month}}
        tables: {t: {kind: data, data: b, thousands: ","}}
        document: {body: body.md, formats: html}
        """,
        body="From {{ data.a.q | min }} to {{ data.a.q | max }}, after {{ (data.a.q | sort)[1] }} "
        "or {{ data.b.month[1] }}.",
    )
    assert "201912 10,000" in project.lines()
    assert "From Q4 2017 to Q2 2018, after Q1 2018 or 202001." in project.text("spec.html")


def test_a_forecast_computes_its_terms_from_the_periods_that_follow(project):
    project.build(
        """
        data:
          d:
            simulate:
              q: paste0("Q", rep(1:4, 3), " ", rep(2001:2003, each = 4))
              y: 1:12 + c(1, -1, 0, 0, -2, 2, 0, 0, 1, -1, 0, 0)
            panel: {time: q}
        models: {m: {formula: y ~ year(q) + factor(quarter(q))}}
        analyses: {ahead: {kind: forecast, model: m, over: q, horizon: 2}}
        """
    )
    # The deviations from the line sum to zero in each quarter and in each year.
    assert project.column("ahead", "q") == ["Q1 2004", "Q2 2004"]
    assert project.column("ahead", "estimate") == pytest.approx([13, 14])


def test_a_period_that_a_factor_never_had_cannot_be_forecast(quarters):
    more = "models: {m: {formula: y ~ q}}\nanalyses: {ahead: {kind: forecast, model: m, over: q, horizon: 1}}"
    assert "Q1 2020" in quarters.refuse(QUARTERS, more)

"""Labelled columns, times, and comparisons that can never hold."""

from functools import cache

import numpy as np
import pytest

from regpress.data.describe import structure, summary
from regpress.data.frame import Frame
from regpress.expressions.combining import concatenate
from regpress.expressions.evaluate import check_calls, check_refusal_codes, column, condition, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.scope import Scope
from regpress.expressions.value_labels import ValueLabels
from regpress.expressions.vector import Vector, at_single_precision, labelled, number, text
from regpress.notices.faults import Fault
from support import REFERENCE, answers, close_to, read

R = answers("values")


@cache
def survey(extension="dta"):
    return read((REFERENCE / "values" / f"survey.{extension}").read_bytes())


def value_of(source, frame=None, **setting):
    check_calls(tree := parse(source))
    return evaluate(tree, (frame or survey()).scope({}, **setting)).tolist()


@pytest.mark.parametrize("source", R["expressions"])
def test_an_expression_means_what_it_means_in_r(source):
    for extension in ("dta", "sav", "rds"):
        assert value_of(source, survey(extension)) == close_to(R["expressions"][source]), extension


def test_codes_and_labels_outlive_the_cache():
    frame = Frame.from_bytes(survey().to_bytes())
    assert value_of("as.numeric(job)", frame) == R["expressions"]["as.numeric(job)"]
    assert frame["job"].levels == ("Clerk", "Smith", "Other (4)", "Other (5)")
    with pytest.raises(Fault, match="Refused"):
        value_of("age + 1", frame)


def test_as_numeric_gives_a_number_that_is_saved_without_labels():
    assert evaluate(parse("as.numeric(job)"), survey().scope({})).value_labels is None


def test_stacked_files_keep_each_rows_code_and_label():
    first = labelled(number([1, 2]), ValueLabels.of_column("x", {1: "a", 2: "b"}, [1, 2]))
    second = labelled(number([2, 3]), ValueLabels.of_column("x", {2: "c", 3: "a"}, [2, 3]))
    stacked = concatenate([first, second])
    assert stacked.numbers().tolist() == [1, 2, 2, 3]
    assert stacked.texts() == ["a (1)", "b", "c", "a (3)"]


@pytest.mark.parametrize(
    "source",
    [
        "risk + 1",
        "mean(risk)",
        "mean(as.integer(risk))",
        "ifelse(risk < 99, risk * 2, 0)",
        "ifelse(risk < 88, risk - mean(risk), 0)",
        "cut(risk, c(-1, 1, Inf))",
    ],
)
def test_a_refusal_code_is_not_a_quantity(source):
    with pytest.raises(Fault, match=r"88 = .Don't know.*missing: \{risk: \[88.*types: \{risk: number\}"):
        value_of(source)


def test_refusal_codes_count_only_in_the_rows_used():
    frame = survey()
    scope = frame.scope({}, rows_used=np.zeros(frame.rows, dtype=bool))
    for source in ("age", "I(age^2)", "as.numeric(age)"):
        evaluate(parse(source), scope)
        check_refusal_codes(parse(source), scope, frame["age"].values > 0)
        with pytest.raises(Fault, match="-9"):
            check_refusal_codes(parse(source), scope, np.ones(frame.rows, dtype=bool))


def test_either_cure_lets_the_column_be_a_number():
    data = (REFERENCE / "values" / "survey.dta").read_bytes()
    mean = "mean(risk, na.rm = TRUE)"
    assert value_of(mean, read(data, missing={"risk": [88, "Refused"]})) == [9 / 5]
    assert value_of(mean, read(data, types={"risk": "number"})) == [196 / 7]


@pytest.mark.parametrize(
    ("labels", "observed", "refusals"),
    [
        ({1: "Poor", 5: "Good", -9: "Refused"}, [-9, 1, 2, 3, 4, 5], (-9,)),
        ({1: "Yes", 2: "No", 8: "?", 9: "-"}, [1, 2, 8, 9], (8, 9)),
        ({0: "Left", 10: "Right", 77: "a", 88: "b"}, [*range(11), 77, 88], (77, 88)),
        ({1: "Poor", 5: "Good", 6: "Not applicable", 7: "Refusal", 8: "Don't know"}, [1, 2, 3, 4, 5, 8], (8,)),
        ({9999: "Not stated"}, [100, 2500, 9999, 40000], (9999,)),
        ({99: "Refused"}, [18, 40, 72, 99], (99,)),
        ({4: "4 cylinders", 6: "6 cylinders", 8: "8 cylinders"}, [4, 6, 8], ()),
        ({1: "a", 2: "b", 3: "c", 4: "Other"}, [1, 2, 4], ()),
        ({-1: "Against", 0: "Neither", 1: "For"}, [-1, 0, 1], ()),
        ({0: "None", 6: "Primary", 9: "Middle", 12: "High", 16: "College"}, [0, 6, 9, 12, 16], ()),
        ({89: "89 or older"}, [18, 30, 55, 89], ()),
    ],
)
def test_which_codes_stand_apart(labels, observed, refusals):
    assert ValueLabels.of_column("x", labels, observed).refusals == refusals


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("sex != 1", "female"),
        ("sex %in% c(0, 1)", "female"),
        ("sex == TRUE", "female"),
        ("sex == year", "female"),
        ("factor(risk) == 1", "None"),
        ("sex != 'Female'", "write .female"),
        ("'male ' == sex", "write .male"),
        ("sex %in% c('male', 'FEMALE')", "write .female"),
        ("ifelse(risk == 'high', 1, 0)", "write .High"),
        ("age == 'refused'", "write .Refused"),
        ("year == 'NA'", "is.na"),
        ("(y > 2) == 'yes'", "TRUE or FALSE"),
        ("t > 20200131", "in quotes"),
        ("t + t", "cannot be added"),
        ("as.Date('20-01-15')", "format"),
        ("floor_date(t, 'week', week_start = 0)", "Monday"),
    ],
)
def test_a_mistaken_comparison_or_date_is_refused(source, words):
    with pytest.raises(Fault, match=words):
        value_of(source)


def test_a_comparison_is_judged_by_all_rows_and_not_by_one_group():
    groups = survey().groups(["firm"])
    assert value_of("sum(factor(year) == 2005)", groups=groups) == [0, 2]
    with pytest.raises(Fault, match="female"):
        value_of("sum(y[sex == 'Female'])", groups=groups)


def test_a_value_that_is_merely_absent_is_allowed():
    warnings = []
    assert sum(value_of("sex %in% c('male', 'Male', 'unknown')", warn=warnings.append)) == 4
    by_parameter = parse("params.year == 'all' | year == params.year")
    assert condition(by_parameter, survey().scope({"year": "all"})).all()
    assert not warnings
    assert sum(value_of("sex == 'femal' | job == 'Pilot'", warn=warnings.append)) == 0
    assert [warning.code for warning in warnings] == ["no_such_value", "no_such_level"]


def test_a_float_column_is_compared_at_its_precision():
    stored = at_single_precision(np.array([0.1, 0.2, 0.7]))
    frame = Frame({"x": Vector(stored, single_precision=True)})
    for source in ("x <= 0.1", "x == 0.1", "x %in% c(0.1, 0.5)", "between(abs(-x), 0, 0.1)", "!(x > 0.1)"):
        assert condition(parse(source), frame.scope({})).tolist() == [True, False, False], source
    assert value_of("cut(x, c(0, 0.1, 0.2, 0.7), labels = FALSE)", frame) == [1, 2, 3]
    assert value_of("x * 1", frame) == stored.tolist()


def test_factor_finds_its_levels_within_each_group():
    scope = survey().scope({}, groups=survey().groups(["firm"]))
    assert column(parse("as.integer(factor(year))"), scope).tolist() == R["nth_year"]


def test_new_data_get_the_positions_that_the_model_saw():
    tree = parse("as.numeric(factor(sex))")
    memory = {}
    evaluate(tree, survey().scope({}, memory=memory))
    assert evaluate(tree, Scope({"sex": text(["male"])}, 1, memory=memory, is_new_data=True)).tolist() == [2]
    with pytest.raises(Fault, match="other"):
        evaluate(tree, Scope({"sex": text(["other"])}, 1, memory=memory, is_new_data=True))


def test_a_description_shows_codes_and_keeps_refusals_out_of_the_mean():
    assert "risk: 0 = None, 1 = Low, 2 = Medium, 3 = High; not quantities: 88" in structure(survey(), "d")
    ages = next(line for line in summary(survey()).splitlines() if line.startswith("age "))
    assert ages.split()[4] == f"{(20 + 35 + 41 + 58 + 64 + 29) / 6:.2f}"


def test_a_float_column_keeps_its_precision_beside_short_constants():
    frame = Frame({"x": Vector(at_single_precision(np.array([0.1, 0.2, np.nan])), single_precision=True)})
    assert value_of("coalesce(x, 0.7) <= 0.1", frame) == [True, False, False]
    assert value_of("pmin(x, 0.15) <= 0.1", frame) == [True, False, None]
    assert value_of("coalesce(x, 16777217) == 16777216", frame) == [False, False, False]


@pytest.mark.parametrize(
    ("source", "is_warned_of"),
    [
        ("risk > 1", True),
        ("mean(2 <= risk, na.rm = TRUE)", True),
        ("age < 30", True),
        ("risk < 88", False),
        ("risk > 3", False),
        ("age > 0", False),
        ("risk > 1 & risk < 88", False),
    ],
)
def test_a_comparison_that_counts_a_refusal_among_the_answers_gets_a_warning(source, is_warned_of):
    warnings = []
    value_of(source, warn=warnings.append)
    assert [warning.code for warning in warnings] == ["refusal_codes_ranked"] * is_warned_of


def test_a_filter_may_leave_refusals_out_before_it_ranks_the_answers(project):
    project.write("survey.dta", (REFERENCE / "values" / "survey.dta").read_bytes())
    spec = "data: {d: {file: survey.dta, steps: [{filter: [FIRST, risk > 1]}], save: csv}}"
    assert "also true for 88" in project.build(spec.replace("FIRST", "year > 0")).warnings
    assert "also true" not in project.build(spec.replace("FIRST", "risk < 88")).warnings


def test_a_term_that_ranks_a_refusal_code_gets_a_warning_in_the_rows_fitted(project):
    project.write("survey.dta", (REFERENCE / "values" / "survey.dta").read_bytes())
    spec = "data: {d: {file: survey.dta}}\nmodels: {m: {formula: y ~ I(risk > 1), where: ROWS}}"
    assert "also true for 88" in project.build(spec.replace("ROWS", "year > 0")).warnings
    assert "also true" not in project.build(spec.replace("ROWS", "risk < 88")).warnings

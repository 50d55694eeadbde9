from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regpress.expressions import functions, registry
from regpress.expressions.evaluate import check_calls, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.stream import Stream
from regpress.notices.faults import Fault
from support import REFERENCE, R, close_to, read

ROWS = read((REFERENCE / "panel.csv").read_bytes()).take(slice(20))


def value_of(source):
    check_calls(tree := parse(source))
    return evaluate(tree, ROWS.scope({}, stream=Stream.seeded(11))).tolist()


@pytest.mark.parametrize("source", R["expressions"])
def test_an_expression_means_what_it_means_in_r(source):
    assert value_of(source) == close_to(R["expressions"][source])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("c(1, 2) + 1:4", "recycled"),
        ("lag(x)", "panel"),
        ("system('ls')", "no function"),
        ("mena(x)", "did you mean mean"),
        ("mean(x, na.mr = TRUE)", "na.rm"),
        ("x = 1", "=="),
        ("kind + 1", "not text"),
        ("rnorm(1e12)", "limit"),
        ("(" * 80 + "x" + ")" * 80, "limit"),
        ("log(x", r"closing"),
    ],
)
def test_a_mistake_is_explained(source, words):
    with pytest.raises(Fault, match=words):
        value_of(source)


def combined(inner):
    operators = st.sampled_from(["+", "-", "*", "/", "^", "%%", "!=", "==", "+ 0 > 0 & 1 < 0 +", "== 0 | 1 !="])
    return st.builds("({} {} {})".format, inner, operators, inner) | st.builds(
        "{}({})".format, st.sampled_from(["-", "abs", "!"]), inner
    ).map("({})".format)


@given(st.recursive(st.sampled_from(["x", "z", "`w`", "2", "0.5", "1e-3", "NA", "TRUE"]), combined, max_leaves=12))
def test_the_text_of_a_tree_parses_to_the_same_tree(source):
    text = parse(source).text
    assert parse(text).text == text and value_of(text) == value_of(source)


@given(st.lists(st.tuples(st.sampled_from("+-*"), st.integers(0, 9)), max_size=8))
def test_precedence_agrees_with_arithmetic(links):
    total, term = 0, 1
    for operator, number in links:
        total, term = (
            (total, term * number) if operator == "*" else (total + term, number if operator == "+" else -number)
        )
    assert value_of("1" + "".join(f" {operator} {number}" for operator, number in links)) == [total + term]


@pytest.mark.parametrize(
    ("source", "mean", "variance"),
    [
        ("rt(40000, 10)", 0, 1.25),
        ("rchisq(40000, 3)", 3, 6),
        ("rexp(40000, 2)", 0.5, 0.25),
        ("rpois(40000, 50)", 50, 50),
        ("rbinom(40000, 400, 0.5)", 200, 100),
        ("rar1(40000, 0.6)", 0, 1 / 0.64),
    ],
)
def test_draws_that_are_not_rs_have_the_right_moments(source, mean, variance):
    assert value_of(f"mean({source})")[0] == pytest.approx(mean, abs=0.04 * variance**0.5)
    assert value_of(f"var({source})")[0] == pytest.approx(variance, rel=0.06)


def test_every_family_of_functions_is_listed():
    modules = {path.stem for path in Path(functions.__file__).parent.glob("[a-z]*.py")}
    assert set(registry._FAMILIES) == modules


@pytest.mark.parametrize(
    "source",
    [
        "qnbinom(0.3, 1e308, 0.5)",
        "qnbinom(0.3, 2, 1e-300)",
        "qbinom(0.3, 1e308, 0.5)",
        "qbinom(0.3, 1e300, 1e-299)",
        "qpois(0.3, 1e11)",
        "qhyper(0.3, 1e10, 1e10, 10)",
        "phyper(4, 1e10, 1e10, 10)",
        "dhyper(4, 1e10, 1e10, 10)",
        "phyper(4, 4e8, 4e8, 4e8, log.p = TRUE)",
        "qchisq(0.3, 2, ncp = 1e18)",
        "qf(0.3, 2, 5, ncp = 1e18)",
        "qt(0.3, 5, ncp = -1e9)",
    ],
)
def test_a_distribution_of_astronomical_size_is_refused(source):
    with pytest.raises(Fault, match="over the limit"):
        value_of(source)


@pytest.mark.parametrize(
    ("spline", "most"), [("ns(1:999, {})", 200), ("bs(1:999, {})", 200), ("bs(1:999, knots = 1 + 1:{})", 197)]
)
def test_a_spline_has_at_most_200_columns(spline, most):
    assert value_of(f"ncol({spline.format(most)})") == [200]
    with pytest.raises(Fault, match="201 columns and the limit is 200"):
        value_of(spline.format(most + 1))

"""Text functions, summaries, sequences, draws and grouped expressions, against R and dplyr."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regpress.expressions import grouped
from regpress.expressions.collation import alphabetical_order, collation_key
from regpress.expressions.evaluate import check_calls, column, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.scope import Scope
from regpress.expressions.stream import Stream
from regpress.notices.faults import Fault
from support import REFERENCE, answers, close_to, read

R = answers("verbs")
PANEL = read((REFERENCE / "panel.csv").read_bytes())
FIRMS = PANEL.take(PANEL["firm"].values <= 4)
INTERLEAVED = FIRMS.take(np.argsort(FIRMS["year"].values, kind="stable"))


def value_of(source, stream=None):
    tree = parse(source)
    check_calls(tree)
    return evaluate(tree, Scope(stream=stream or Stream.seeded(11))).tolist()


@pytest.mark.parametrize("source", R["expressions"])
def test_a_function_gives_what_r_gives(source):
    assert value_of(source) == close_to(R["expressions"][source])


@pytest.mark.parametrize("source", R["grouped"])
def test_a_grouped_expression_gives_what_dplyr_gives(source):
    scope = INTERLEAVED.scope({}, groups=INTERLEAVED.groups(["firm"]), stream=Stream.seeded(11))
    assert column(parse(source), scope).tolist() == close_to(R["grouped"][source])


@pytest.mark.parametrize("source", ['sum(z[kind != "low"])', "kind[which.max(z)]", "z / z[year == 2003]", "sort(z)[2]"])
def test_common_subsets_are_not_computed_one_group_at_a_time(source, monkeypatch):
    monkeypatch.delattr(grouped, "_group_by_group")
    scope = INTERLEAVED.scope({}, groups=INTERLEAVED.groups(["firm"]))
    assert column(parse(source), scope).tolist() == close_to(R["grouped"][source])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (r'gsub("[\\s,]", "", "a s")', "perl = TRUE"),
        ('grepl("[:alpha:]", "b")', r"\[\[:alpha:\]\]"),
        ('grepl("[[:alfa:]]", "b")', "alpha"),
        ('grepl("(", "b")', "fixed = TRUE"),
        ('grepl("(a+)+", "b")', "repeat"),
        ('grepl("A", "a", fixed = TRUE, ignore.case = TRUE)', "tolower"),
        (r'sub("(a)", "\\U\\1", "a", perl = TRUE)', "toupper"),
        ('sprintf("%d", 1.5)', "round"),
        ('cor(1:3, 1:3, use = "some")', "use"),
        ("seq(1, 5, by = 2, length.out = 2)", "remove one"),
    ],
)
def test_what_r_would_misread_or_refuse_is_refused(source, words):
    with pytest.raises(Fault, match=words):
        value_of(source)


@pytest.mark.parametrize(
    ("source", "mean", "variance"),
    [
        ("rt(10000, 10)", 0, 1.25),
        ("rchisq(10000, 3)", 3, 6),
        ("rexp(10000, 2)", 0.5, 0.25),
        ("rpois(10000, 50)", 50, 50),
        ("rbinom(10000, 400, 0.5)", 200, 100),
    ],
)
def test_draws_in_a_monte_carlo_stream_have_the_right_moments(source, mean, variance):
    draws = np.array(value_of(source, Stream.independent(11)))
    assert draws.mean() == pytest.approx(mean, abs=0.04 * variance**0.5)
    assert draws.var() == pytest.approx(variance, rel=0.1)


@given(st.lists(st.text("aAbéÉß_ 1\0", max_size=3), unique=True, max_size=12))
def test_sorting_many_texts_agrees_with_comparing_each_pair(texts):
    assert [texts[position] for position in alphabetical_order(texts)] == sorted(texts, key=collation_key)

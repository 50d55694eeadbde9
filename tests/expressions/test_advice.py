"""Each message's advice is applied, and must give what the mistaken expression was meant to give."""

import pytest

from regpress.expressions.evaluate import check_calls, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.registry import FUNCTIONS
from regpress.notices import habits
from regpress.notices.faults import Fault
from regpress.spec.panel import PanelKeys
from regpress.spec.validation import validate
from support import close_to, read

ROWS = read(
    "q,x,y,g,d,packed,day,t\n"
    "2019Q3,12,1,f,1,20190701,2019-07-01,2019-07-01 09:00\n"
    "2019Q4,16,20,m,0,20191001,2019-07-14,2019-07-01 09:30\n"
    "2020Q1,3,5,u,1,20200101,2019-07-15,2019-07-01 11:00\n"
    "2020Q2,,2,f,0,20200401,2019-08-01,2019-07-02 09:00\n"
).as_panel(validate(PanelKeys, {"time": "q"}, {}))
PARAMS = {"a": 12, "b": 1}
T, F, NA = True, False, None
# As the fourth item of a case, for advice that is the whole corrected expression.
ITSELF = ""


def value_of(source, **setting):
    check_calls(tree := parse(source), PARAMS)
    return evaluate(tree, ROWS.scope(PARAMS, **setting)).tolist()


# The mistake, words of its advice, what was meant, and the expression that following the advice gives.
CASES = [
    # Conditions
    ("x == 12 | 16", "x %in% c(12, 16)", [T, T, F, F], ITSELF),
    ("x == 12 || 16 || 3", "x %in% c(12, 16, 3)", [T, T, T, F], ITSELF),
    ("x == 12 & 16", "x %in% c(12, 16)", [T, T, F, F], ITSELF),
    ("d == 0 | 1", "d %in% c(0, 1)", [T, T, T, T], ITSELF),
    ("x == 12 | -3", "x %in% c(12, -3)", [T, F, F, F], ITSELF),
    ("x == 12 | NA", "x %in% c(12, NA)", [T, F, F, T], ITSELF),
    ("x %in% c(12, 3) | 16", "x %in% c(c(12, 3), 16)", [T, T, T, F], ITSELF),
    ("g == 'f' | 'm'", 'g %in% c("f", "m")', [T, T, F, T], ITSELF),
    ("x != 12 | 16", "x != 12 & x != 16", [F, F, T, NA], ITSELF),
    ("g != 'f' & 'm'", 'g != "f" & g != "m"', [F, F, T, F], ITSELF),
    ("d == 1 & x == 12 | 16", "x %in% c(12, 16)", [T, F, F, F], "d == 1 & x %in% c(12, 16)"),
    ("ifelse(x == 12 | 16, 1, 0)", "x %in% c(12, 16)", [1, 1, 0, 0], "ifelse(x %in% c(12, 16), 1, 0)"),
    ("y == params.a | params.b", "y %in% c(params.a, params.b)", [T, F, F, F], ITSELF),
    ("x == (12 | 16)", "x %in% c(1, 5)", [T, T, F, F], "x %in% c(12, 16)"),
    ("x > 5 & 13", "x > 1 & x < 5", [T, F, F, NA], "x > 5 & x < 13"),
    ("y | x > 13", "y > 0", [F, T, F, NA], "y > 13 | x > 13"),
    ("xor(d, y)", "y > 0", [F, T, F, T], "xor(d, y > 0)"),
    ("5 < x < 13", "5 < x & x < 13", [T, F, F, NA], ITSELF),
    ("16 >= x > y", "16 >= x & x > y", [T, F, F, NA], ITSELF),
    ("(5 < x) < 13", "5 < x & x < 13", [T, F, F, NA], ITSELF),
    ("5 < (x < 13)", "5 < x & x < 13", [T, F, F, NA], ITSELF),
    ("x == c(16, 12)", "x %in% c(16, 12)", [T, T, F, F], ITSELF),
    ("x != c(16, 12)", "!(x %in% c(16, 12)) & !is.na(x)", [F, F, T, F], ITSELF),
    ("y + c(0, 1)", "rep()", [1, 21, 5, 3], "y + rep(c(0, 1), 2)"),
    ("x = 12", "`==`", [T, F, F, NA], "x == 12"),
    ("x =! 12", "`!=`", [F, T, T, NA], "x != 12"),
    ("ifelse(x = 12, 1, 0)", "x ==", [1, 0, 0, NA], "ifelse(x == 12, 1, 0)"),
    ("g == 'F'", "write 'f'", [T, F, F, T], "g == 'f'"),
    ("g == 1", "in quotes", [T, F, F, T], "g == 'f'"),
    ("x == 'NA'", "is.na()", [F, F, F, T], "is.na(x)"),
    ("factor(g) > 'x'", "'f', 'm' and 'u'", [F, F, T, F], "factor(g) > 'm'"),
    ("case_when(d == 1, 5)", "x > 0 ~ 'high'", [5, NA, 5, NA], "case_when(d == 1 ~ 5)"),
    # Other languages
    ("~(g == 'f')", '!(g == "f")', [F, T, T, F], ITSELF),
    ("~(g == 'f') & d == 1", '!(g == "f") & d == 1', [F, F, T, F], ITSELF),
    ("y > 1 & ~is.na(x)", "!is.na(x)", [F, T, T, F], "y > 1 & !is.na(x)"),
    ("~d", "!d", [F, T, F, T], ITSELF),
    ("~log(d + 1)", "write log(d + 1) alone", [0.6931471805599453, 0, 0.6931471805599453, 0], "log(d + 1)"),
    ("x ~= 12", "`!=`", [F, T, T, NA], "x != 12"),
    ("x <> 12", "`!=`", [F, T, T, NA], "x != 12"),
    ("x => 12", "`>=`", [T, T, F, NA], "x >= 12"),
    ("x =< 12", "`<=`", [T, F, T, NA], "x <= 12"),
    ("x // 5", "`%/%`", [2, 3, 0, NA], "x %/% 5"),
    ("x % 5", "%%", [2, 1, 3, NA], "x %% 5"),
    ("x > 5 and d == 1", "`&`", [T, F, F, F], "x > 5 & d == 1"),
    ("x > 5 OR d == 1", "`|`", [T, T, T, NA], "x > 5 | d == 1"),
    ("not x > 5", "`!`", [F, F, T, NA], "!x > 5"),
    ("x in (3, 12)", "%in%", [T, F, T, F], "x %in% c(3, 12)"),
    ("x is null", "is.na(x)", [F, F, F, T], ITSELF),
    ("1 if d else 2", "ifelse(", [1, 2, 1, 2], "ifelse(d, 1, 2)"),
    ("rows$y", "column alone", [1, 20, 5, 2], "y"),
    ("dplyr::lag(y)", "leave out the package", [NA, 1, 20, 5], "lag(y)"),
    ("x == {a}", "params.name", [T, F, F, NA], "x == params.a"),
    ("g == “f”", "straight quotes", [T, F, F, T], 'g == "f"'),
    ("y − 1", "hyphen", [0, 19, 4, 1], "y - 1"),
    ("L.y", "lag(y)", [NA, 1, 20, 5], ITSELF),
    ("F2.y", "lead(y, 2)", [5, 2, NA, NA], ITSELF),
    ("D2.y", "diff(y, differences = 2)", [NA, NA, -34, 12], ITSELF),
    ("S2.y", "diff(y, 2)", [NA, NA, 4, -18], ITSELF),
    ("_n", "row_number()", [1, 2, 3, 4], ITSELF),
    ("_N", "n()", [4], ITSELF),
    ("d == True", "TRUE", [T, F, T, F], "d == TRUE"),
    ("x == None", "is.na(x)", [F, F, F, T], ITSELF),
    ("lag(y, 1:2)", "lag(x, 1) + lag(x, 2)", [NA, NA, 21, 25], "lag(y, 1) + lag(y, 2)"),
    # Functions
    ("mena(y)", "mean()", [7], "mean(y)"),
    ("isNA(x)", "is.na()", [F, F, F, T], "is.na(x)"),
    ("missing(x)", "is.na(x)", [F, F, F, T], ITSELF),
    ("notna(x)", "!is.na(x)", [T, T, T, F], ITSELF),
    ("is.infinite(1 / d)", "x %in% c(-Inf, Inf)", [F, T, F, T], "(1 / d) %in% c(-Inf, Inf)"),
    ("inrange(x, 3, 12)", "between(", [T, F, T, NA], "between(x, 3, 12)"),
    ("mad(y)", "1.4826 * median(abs(x - median(x)))", [2.9652], "1.4826 * median(abs(y - median(y)))"),
    ("logit(0.5)", "qlogis(", [0], "qlogis(0.5)"),
    ("cummean(y)", "cumsum(x) / row_number()", [1, 10.5, 26 / 3, 7], "cumsum(y) / row_number()"),
    ("dense_rank(d)", "as.integer(factor(x))", [2, 1, 2, 1], "as.integer(factor(d))"),
    ("rowmax(x, y)", "pmax(a, b, na.rm = TRUE)", [12, 20, 5, 2], "pmax(x, y, na.rm = TRUE)"),
    ("rowtotal(x, y)", "coalesce(a, 0) + coalesce(b, 0)", [13, 36, 8, 2], "coalesce(x, 0) + coalesce(y, 0)"),
    ("replace_na(x, 0)", "coalesce(x, 0)", [12, 16, 3, 0], ITSELF),
    ("recode(x)", "a case for each value", ["a", "b", "b", NA], "case_when(x == 12 ~ 'a', x %in% c(3, 16) ~ 'b')"),
    ("grep('f', g)", "which(grepl(", [1, 4], "which(grepl('f', g))"),
    ("year(day + years(1))", "make_date(", [2020] * 4, "year(make_date(year(day) + 1, month(day), day(day)))"),
    ("mean(x, na.mr = TRUE)", "na.rm", [31 / 3], "mean(x, na.rm = TRUE)"),
    ("max(y, 5)", "pmax(y, 5)", [5, 20, 5, 5], ITSELF),
    ("max(y, 5)", "max(c(y, 5))", [20], ITSELF),
    ("min(x, y, na.rm = TRUE)", "pmin(x, y, na.rm = TRUE)", [1, 16, 3, 2], ITSELF),
    ("min(x, y, na.rm = TRUE)", "min(c(x, y), na.rm = TRUE)", [1], ITSELF),
    ("y - max(0, y - 4)", "pmax(0, y - 4)", [1, 4, 4, 2], "y - pmax(0, y - 4)"),
    ("sum(y, d)", "a + b for each row", [2, 20, 6, 2], "y + d"),
    ("sum(y, d)", "sum(c(a, b))", [30], "sum(c(y, d))"),
    ("mean(y, d)", "rowMeans(cbind(a, b))", [1, 10, 3, 1], "rowMeans(cbind(y, d))"),
    ("any(d, y > 5)", "a | b", [T, T, T, F], "d | y > 5"),
    ("median(y, 7)", "median(c(a, b))", [5], "median(c(y, 7))"),
    ("rowSums(y, d)", "rowSums(cbind(a, b))", [2, 20, 6, 2], "rowSums(cbind(y, d))"),
    ("wday(day, 1)", "week.start by its name", [1, 7, 1, 4], "wday(day, week_start = 1)"),
    ("factor(y) + 1", "as.numeric(as.character(x))", [2, 21, 6, 3], "as.numeric(as.character(factor(y))) + 1"),
    ("paste(y) + 1", "as.numeric(x)", [2, 21, 6, 3], "as.numeric(paste(y)) + 1"),
    ("mean(g)", "compare it with ==", [0.5], "mean(g == 'f')"),
    ("rank(x, na.last = FALSE)", "rank(coalesce(x, -Inf))", [3, 4, 2, 1], ITSELF),
    ("cor(cbind(x, y), use = 'pairwise')", "two columns at a time", [1], "cor(x, x, use = 'pairwise')"),
    ("cor(y)", "cor(x, y)", [-1], "cor(y, -y)"),
    ("cut(y, c(0, 5, 5, 20), labels = FALSE)", "unique()", [1, 2, 1, 1], "cut(y, unique(c(0, 5, 5, 20)), FALSE)"),
    ("seq(3, 1, by = 1)", "change its sign", [3, 2, 1], "seq(3, 1, by = -1)"),
    ("cbind(y, d) %*% cbind(y, d)", "t()", [430, 6, 6, 2], "t(cbind(y, d)) %*% cbind(y, d)"),
    ("Surv(y, g)", "status == LEVEL", [1, 0, 0, 1], "Surv(y, g == 'f')[, 2]"),
    ("Surv(y, y)", "status == CODE", [0, 0, 1, 0], "Surv(y, y == 5)[, 2]"),
    ("qpois(0.5, 1e12)", "normal distribution", [1e12], "qnorm(0.5, 1e12, 1e6)"),
    ("dgamma(1, 1, rate = 1, scale = 1)", "remove one", [0.36787944117144233], "dgamma(1, 1, rate = 1)"),
    # Text
    ("sprintf('%d', 2.7)", "%.0f", ["3"], "sprintf('%.0f', 2.7)"),
    ("grepl('F', g, fixed = TRUE, ignore.case = TRUE)", "tolower()", [T, F, F, T], "grepl(tolower('F'), tolower(g))"),
    ("grepl('(', 'a(')", "fixed = TRUE", [T], "grepl('(', 'a(', fixed = TRUE)"),
    ("grepl('[:digit:]', c('1', 'd'))", "[[:digit:]]", [T, F], "grepl('[[:digit:]]', c('1', 'd'))"),
    (r"gsub('[\\w-]', '', 'a_-1 ')", "[:alnum:]_", [" "], "gsub('[[:alnum:]_-]', '', 'a_-1 ')"),
    (r"gsub('[\\D]', '', 'a1')", "perl = TRUE", ["1"], r"gsub('[\\D]', '', 'a1', perl = TRUE)"),
    # Times
    ("hour(t + 3600)", "seconds()", [10, 10, 12, 10], "hour(t + seconds(3600))"),
    ("t - t[1] > 45", "minutes()", [F, F, T, T], "t - t[1] > minutes(45)"),
    ("t - t[1] > 45", 'units = "mins"', [F, F, T, T], "difftime(t, t[1], units = 'mins') > 45"),
    ("(t - t[1]) * 1440", "/ minutes(1)", [0, 30, 120, 1440], "(t - t[1]) / minutes(1)"),
    ("t > 10", "hour()", [F, F, T, F], "hour(t) > 10"),
    ("t > hours(1)", "subtract the start", [F, F, T, T], "t - t[1] > hours(1)"),
    ("as.numeric(t)", 'units = "hours"', [9, 9.5, 11, 33], "difftime(t, '2019-07-01', units = 'hours')"),
    ("as.numeric(y, units = 'mins')", "remove it", [1, 20, 5, 2], "as.numeric(y)"),
    ("day + day", "days()", [2, 15, 16, 2], "day(day + days(1))"),
    ("day > 2019", "year(day)", [F, F, F, F], "year(day) > 2019"),
    ("year(packed)", 'format = "%Y%m%d"', [2019, 2019, 2020, 2020], "year(as.Date(packed, format = '%Y%m%d'))"),
    ("year(43831)", 'origin = "1899-12-30"', [2020], "year(as.Date(43831, origin = '1899-12-30'))"),
    ("as.Date('31/12/2020')", 'format = "%d/%m/%Y"', [366], "yday(as.Date('31/12/2020', format = '%d/%m/%Y'))"),
    ("as.Date('1/2', format = '%d/%m')", "paste()", [32], "yday(as.Date(paste('1/2', 2020), format = '%d/%m %Y'))"),
    (
        "floor_date(day, '2 weeks')",
        "start + weeks(2 * ((x - start) %/% weeks(2)))",
        [1, 1, 15, 29],
        "day(day[1] + weeks(2 * ((day - day[1]) %/% weeks(2))))",
    ),
    # Periods
    ("q >= 2020-01", "in quotes", [F, F, T, T], "q >= '2020-01'"),
    ("q >= 'spring 2020'", "write it as '2020Q2'", [F, F, F, T], "q >= '2020Q2'"),
    ("q >= ifelse(d, '2020Q1', 'never')", "na_if()", [F, NA, T, NA],
     "q >= na_if(ifelse(d, '2020Q1', 'never'), 'never')"),
    ("q >= ifelse(d, '2020Q1', '2019')", "in one way", [F, T, T, T], "q >= ifelse(d, '2020Q1', '2019Q1')"),
    ("q + 1", "year(), quarter()", [2019.5, 2019.75, 2020, 2020.25], "year(q) + (quarter(q) - 1) / 4"),
]  # fmt: skip


@pytest.mark.parametrize(("mistake", "advice", "meant", "cured"), CASES, ids=[case[0] for case in CASES])
def test_following_the_advice_gives_what_was_meant(mistake, advice, meant, cured):
    with pytest.raises(Fault) as refusal:
        value_of(mistake)
    assert advice in str(refusal.value)
    assert value_of(cured or advice) == close_to(meant)


@pytest.mark.parametrize(
    "source",
    [
        "is.numeric(x)",
        "is.factor(g)",
        "rgamma(4, 1)",
        "rbeta(4, 1, 1)",
        "percent_rank(x)",
        "ceiling_date(t)",
        "nth(x, 2)",
    ],
)
def test_another_function_is_not_offered_for_its_similar_name(source):
    with pytest.raises(Fault, match="no function") as refusal:
        value_of(source)
    assert "did you mean" not in str(refusal.value)


def test_a_negation_is_not_told_to_drop_its_tilde():
    with pytest.raises(Fault) as refusal:
        value_of("~(g == 'f')")
    assert str(refusal.value).endswith('write !(g == "f")')


def test_no_habit_is_a_function_of_the_language():
    assert not set(habits.FUNCTIONS) & set(FUNCTIONS)


@pytest.mark.parametrize(
    ("source", "values"),
    [
        ("d | y > 10", [T, T, T, F]),
        ("params.b & d", [T, F, T, F]),
        ("y > 2 | params.b", [T, T, T, T]),
        ("x == 12 & TRUE", [T, F, F, NA]),
        ("(x > 5) > (y > 5)", [T, F, F, NA]),
        ("max(mean(y), 5)", [7]),
        ("min(1, 2, 3)", [1]),
    ],
)
def test_what_is_no_mistake_is_computed(source, values):
    assert value_of(source) == values


def test_max_of_several_columns_is_refused_under_by_and_not_where_one_value_is_wanted():
    groups = ROWS.groups(["d"])
    for source in ("max(y, 5)", "max(y[y > 0], 5)"):
        with pytest.raises(Fault, match="pmax"):
            value_of(source, groups=groups)
    assert value_of("max(mean(y), 5)", groups=groups) == [11, 5]
    assert value_of("max(y, d, 7)", groups=groups, wants_summary=True) == [20, 7]
    assert value_of("max(y, 5)", wants_summary=True) == [20]
    with pytest.raises(Fault, match="pmax"):
        value_of("sum(max(y, 5))", wants_summary=True)


@pytest.mark.parametrize(
    "keys",
    [
        "data: {d: {file: panel.csv, steps: [mutate: {v: 'max(z, 0)'}]}}",
        "data: {d: {seed: 1, let: {e: rnorm(5)}, simulate: {x: 1:5, v: 'max(e, 0)'}}}",
        "data: {d: {file: panel.csv}}\nmodels: {m: {formula: 'y ~ I(x * max(z, 0))'}}",
        "data: {d: {file: panel.csv}}\nfigures: {f: {kind: scatter, x: z, y: 'max(z, 0)'}}",
    ],
)
def test_max_of_several_columns_is_refused_wherever_a_column_is_expected(project, keys):
    assert "pmax" in project.refuse(keys)


def test_summarize_takes_the_max_of_several_columns(project):
    project.build("data: {d: {simulate: {a: 1:3, b: 4:2}, steps: [summarize: {top: 'max(a, b)'}], save: csv}}")
    assert project.column("d", "top") == [4]

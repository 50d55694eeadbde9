"""Outside estimates are taken back from ratios only where the file proves their scale, or the spec states it."""

import math

import pytest

B = (0.54, -1.15)
SE = (0.5, 0.33)
COLUMNS = {
    "statistic": lambda b, se: b / se,
    "wald": lambda b, se: (b / se) ** 2,
    "p.value": lambda b, se: math.erfc(abs(b / se) / math.sqrt(2)),
    "conf.low": lambda b, se: math.exp(b - 1.96 * se),
    "conf.high": lambda b, se: math.exp(b + 1.96 * se),
}
MODEL = "models: {m: {results: tidy.csv, %s}}\ntables: {t: {models: m, exponentiate: %s}}"


def write_ratios(project, columns, *, scaled_errors=False):
    lines = [",".join(["term", "estimate", "std.error", *columns]).replace("wald", "statistic")]
    for term, b, se in zip(("age", "drug"), B, SE):
        numbers = [math.exp(b), se * math.exp(b) if scaled_errors else se, *(COLUMNS[name](b, se) for name in columns)]
        lines.append(",".join([term, *(f"{number:.4g}" for number in numbers)]))
    project.write("tidy.csv", "\n".join(lines))


def assert_coefficients(project):
    rows = project.model()["coefficients"]
    assert [row["estimate"] for row in rows] == pytest.approx(B, abs=1e-3)
    assert [row["std_error"] for row in rows] == pytest.approx(SE, abs=1e-3)


@pytest.mark.parametrize("scaled_errors", [False, True])
@pytest.mark.parametrize("columns", [["statistic"], ["wald", "p.value"], ["p.value"], ["conf.low", "conf.high"]])
def test_ratios_are_known_by_their_tests(project, columns, scaled_errors):
    write_ratios(project, columns, scaled_errors=scaled_errors)
    assert_coefficients(project.build(MODEL % ("", "true")))


def test_estimates_that_may_be_ratios_are_not_exponentiated_unasked(project):
    write_ratios(project, [])
    assert "`exponentiated: true`" in project.refuse(MODEL % ("", "true"))
    assert_coefficients(project.build(MODEL % ("exponentiated: true", "true")))
    project.build(MODEL % ("exponentiated: false", "true"))
    assert project.model()["terms"]["age"]["estimate"] == pytest.approx(math.exp(B[0]), abs=1e-3)


def test_estimates_that_match_no_scale_are_refused(project):
    project.write("tidy.csv", "term,estimate,std.error,statistic\nage,2,0.5,17.3\ndrug,3,0.1,0.2\n")
    assert "`exponentiated: false`" in project.refuse(MODEL % ("", "false"))
    assert project.build(MODEL % ("exponentiated: false", "false")).model()["terms"]["age"]["estimate"] == 2


def test_the_pooled_summary_of_mice_is_read_with_its_intervals(project):
    project.write("tidy.csv", '"","term","estimate","std.error","df","2.5 %","97.5 %"\n"1","age",-2,1,12.5,-4.2,0.2\n')
    row = project.build(MODEL % ("", "false")).model()["terms"]["age"]
    assert (row["df"], row["conf_low"], row["conf_high"]) == (12.5, -4.2, 0.2)


def test_every_number_in_a_glance_is_a_statistic(project):
    project.write("tidy.csv", "term,estimate,std.error,df\nage,-2,1,50\n")
    project.write("glance.csv", '"","Sargan","p.value.Sargan","method"\n"1",30.11,0.0004,"GMM"\n')
    project.build(
        "models: {m: {results: [tidy.csv, glance.csv]}}",
        "tables: {t: {models: m, statistics: [sargan, p_value_sargan], labels: {sargan: Sargan}}}",
    )
    assert project.model()["fit"] == {"sargan": 30.11, "p_value_sargan": 0.0004}
    assert {"Sargan 30.11", "p_value_sargan <0.001"} <= set(project.lines())


def test_a_stated_scale_that_the_tests_disprove_is_refused(project):
    write_ratios(project, ["statistic"])
    assert "their estimates are ratios" in project.refuse(MODEL % ("exponentiated: false", "true"))


def test_profile_intervals_keep_their_level(project):
    project.write("tidy.csv", "term,estimate,std.error,df,conf.low,conf.high\nage,-2,1,,-3.7,-0.38\n")
    assert project.build(MODEL % ("", "false")).model()["confidence"] == 0.9


@pytest.mark.parametrize(
    ("column", "tests"), [("p.value", ("0.000", "0.002", "0.11")), ("statistic", ("7.24", "3.10", "1.60"))]
)
def test_rounded_coefficients_stay_as_they_were_typed(project, column, tests):
    rows = map(",".join, zip(("(Intercept),1.52,0.21", "x,0.31,0.10", "z,0.02,0.01"), tests))
    project.write("tidy.csv", "\n".join([f"term,estimate,std.error,{column}", *rows]))
    project.build(MODEL % ("", "false"))
    assert [row["estimate"] for row in project.model()["coefficients"]] == [1.52, 0.31, 0.02]


def test_rounded_ratios_are_still_known(project):
    project.write("tidy.csv", "term,estimate,std.error,statistic\nage,1.72,0.50,1.08\ndrug,0.32,0.33,-3.48\n")
    rows = project.build(MODEL % ("", "true")).model()["coefficients"]
    assert [row["estimate"] for row in rows] == pytest.approx([math.log(1.72), math.log(0.32)])


def test_variances_beside_ratios_keep_their_own_scale(project):
    lines = [f"fixed,,{term},{math.exp(b)},{se * math.exp(b)},{b / se}" for term, b, se in zip(("age", "drug"), B, SE)]
    variances = ["ran_pars,ward,sd__age,0.64,,", "ran_pars,ward,cor__(Intercept).age,-0.3,,"]
    project.write("tidy.csv", "\n".join(["effect,group,term,estimate,std.error,statistic", *lines, *variances]))
    rows = project.build(MODEL % ("", "true")).model()["coefficients"]
    assert [row["estimate"] for row in rows] == pytest.approx([*B, 0.64, -0.3])


def test_a_quartile_is_not_taken_for_the_end_of_an_interval(project):
    project.write("tidy.csv", "term,estimate,std.error,df,2.5%,25%,75%,97.5%\nage,-2,1,100,-4,-2.7,-1.3,0\n")
    assert project.build(MODEL % ("", "false")).model()["terms"]["age"]["conf_low"] == -4


@pytest.mark.parametrize("glance", ["X,df\n12.5,3", "df,X\n3,12.5", '"","X","df"\n"1",12.5,3', ",X,df\n0,12.5,3"])
def test_a_statistic_called_x_is_not_taken_for_the_rows_name(project, glance):
    project.write("tidy.csv", "term,estimate,std.error,df\nage,-2,1,50\n")
    project.write("glance.csv", glance)
    assert project.build("models: {m: {results: [tidy.csv, glance.csv]}}").model()["fit"] == {"x": 12.5, "df": 3}

"""A draw in a roster depends only on the seed, the column and the row's key."""

import csv
import math
import subprocess

import numpy as np
import pytest

from regpress.cli.export import export_spec
from regpress.expressions.functions.draws import DRAWS
from regpress.pipeline.request import Request
from support import r_with_packages

DECLARED = "for_each: {student: {data: roster, key: login}}"
CLASS = "login,section,level\nann,1,10\nbob,2,20\n"
# A late student comes first, and another leaves and returns last.
LATER = "login,section,level\ncy,1,30\nbob,2,20\ndee,3,40\nann,1,10\n"
TWO_COLUMNS = 'mutate: {slope: "runif(n(), 2, 5)", noise: "rnorm(n(), 0, 2)"}'
# R: set.seed() of the first 31 bits of tools::sha256sum() of "2718\nslope\nann" and its like, then one draw.
BY_KEY = {"ann": [4.39831675542518, -0.594715380590588], "bob": [3.03968547820114, 0.861590008155289]}
# R: set.seed(2718); runif(2, 2, 5); rnorm(2, 0, 2)
BY_POSITION = {"ann": [4.05867578880861, -2.34504853831717], "bob": [3.58139039902017, 1.37804644079896]}


def roster(steps, more=""):
    return f"data:\n  roster: {{file: class.csv, seed: 2718, steps: [{steps}], save: csv{more}}}\n"


def rows(project, name="roster"):
    return {row["login"]: row for row in csv.DictReader(project.text(f"ann/data/{name}.csv").splitlines())}


def built(project, text, *pieces):
    project.write("class.csv", text)
    return rows(project.build(*pieces, params={"student": "ann"}))


def assert_drawn(found, expected):
    for login, values in expected.items():
        assert [float(found[login][name]) for name in ("slope", "noise")] == pytest.approx(values, rel=1e-12)


@pytest.mark.parametrize(
    "spec",
    [
        DECLARED + "\n" + roster(TWO_COLUMNS),
        DECLARED + "\n" + roster("mutate: {first: runif(n())}, arrange: desc(level), " + TWO_COLUMNS),
        DECLARED + "\n" + roster(f"{{{TWO_COLUMNS}, by: section}}"),
        DECLARED + "\n" + roster(f"rename: {{user: login}}, {TWO_COLUMNS}, rename: {{login: user}}"),
        DECLARED + "\n" + roster('{summarize: {slope: "runif(n(), 2, 5)", noise: "rnorm(n(), 0, 2)"}, by: login}'),
        DECLARED + "\n" + roster(TWO_COLUMNS).replace("roster:", "drawn:") + "  roster: {from: drawn, save: csv}",
        "for_each: {student: roster.login}\n" + roster(TWO_COLUMNS),
    ],
)
def test_each_row_draws_from_its_own_stream_whoever_else_is_in_the_class(project, spec):
    for text in (CLASS, LATER):
        assert_drawn(built(project, text, spec), BY_KEY)


EXPRESSIONS = {
    "rnorm": "rnorm(n(), level, 2) - rnorm(n())",
    "rlnorm": "rlnorm(n())",
    "runif": "runif(length(login), max = level)",
    "rlogis": "rlogis(n())",
    "rbinom": "rbinom(n(), level * 100, 0.5)",
    "rpois": "rpois(n(), level * 100)",
    "rexp": "rexp(n())",
    "rt": "rt(n(), 3)",
    "rchisq": "rchisq(n(), level)",
    "sample": "paste(sample(letters, n(), replace = TRUE), sample(1e6, n(), TRUE))",
    "mvrnorm": "mvrnorm(n(), c(0, 0), diag(2))[, 2]",
    "rar1": "rar1(5, 0.5)[5]",
    "shared": "runif(1)",
    "constant": "early",
    "dealt": "deck[level / 10]",
}


def test_a_late_student_changes_no_kind_of_draw(project):
    assert set(EXPRESSIONS) >= DRAWS
    columns = ", ".join(f'{name}_value: "{expression}"' for name, expression in EXPRESSIONS.items())
    steps = f"mutate: {{{columns}}}, {{mutate: {{of_section: runif(1), average: mean(rnorm(9))}}, by: section}}"
    spec = roster(steps, ", let: {early: runif(n()), deck: sample(4)}")
    before, after = (built(project, text, DECLARED, spec) for text in (CLASS, LATER))
    assert before == {login: after[login] for login in before}
    same = {name for name, value in after["ann"].items() if value == after["cy"][name]}
    assert same == {"section", "shared_value", "rar1_value", "of_section", "average"}
    assert after["ann"]["of_section"] != after["bob"]["of_section"]
    assert sorted(row["dealt_value"] for row in after.values()) == ["1", "2", "3", "4"]


def test_a_late_student_changes_no_byte_of_anothers_sheet_or_answers(project):
    spec = roster(TWO_COLUMNS).replace(", save: csv", "")
    spec += "  own: {seed: params.student, simulate: {x: rnorm(9), y: entry.slope * x + entry.noise}, save: csv}\n"
    spec += "editions: {student: {}, key: {solutions: true}}\nnumbers: {truth: entry.slope + entry.noise}"
    project.write("class.csv", CLASS)
    sheets = project.build(DECLARED, spec).snapshot(project.out / "student")
    answers = project.text("key/numbers.csv").splitlines()
    project.write("class.csv", LATER)
    assert sheets.items() < project.build().snapshot(project.out / "student").items()
    assert set(answers) < set(project.text("key/numbers.csv").splitlines())


def test_a_simulated_roster_can_grow(project):
    spec = 'data: {roster: {seed: 2718, simulate: {login: "LOGINS", slope: "runif(COUNT, 2, 5)", '
    spec += 'noise: "rnorm(COUNT, 0, 2)"}, save: csv}}'
    for logins, count in (("c('ann', 'bob')", "2"), ("c('cy', 'ann', 'bob')", "3")):
        assert_drawn(built(project, "", DECLARED, spec.replace("LOGINS", logins).replace("COUNT", count)), BY_KEY)


def test_the_draws_of_a_large_class_are_independent_and_uniform(project):
    text = "login\nann\n" + "".join(f"s{number:04}\n" for number in range(1, 1000))
    found = built(project, text, DECLARED, roster("mutate: {a: runif(n()), b: runif(n())}"))
    a, b = (np.array([float(row[name]) for row in found.values()]) for name in "ab")
    # Four standard errors of a correlation, and Kolmogorov's critical value at 0.1%.
    assert max(abs(np.corrcoef(a, b)[0, 1]), abs(np.corrcoef(a[1:], a[:-1])[0, 1])) < 4 / math.sqrt(1000)
    assert np.abs(np.sort(a) - np.arange(1000) / 1000).max() < 1.95 / math.sqrt(1000)


@pytest.mark.parametrize(
    ("steps", "words", "cured", "more"),
    [
        ("mutate: {v: sample(n())}", "replace = TRUE", "mutate: {v: 'sample(9, n(), replace = TRUE)'}", ""),
        (
            "mutate: {v: 'sample(letters, n())'}",
            "`let: {deck: sample(VALUES)}`",
            "mutate: {v: 'deck[row_number()]'}",
            ", let: {deck: sample(letters)}",
        ),
        ("mutate: {v: 'rnorm(2 * n())[1:n()]'}", "write n() as", "mutate: {v: rnorm(n())}", ""),
        ("mutate: {v: 'rar1(n(), 0.5)'}", "a dataset of its own", "mutate: {v: 1}", ""),
    ],
)
def test_a_draw_that_would_depend_on_the_class_is_refused(project, steps, words, cured, more):
    project.write("class.csv", CLASS)
    said = project.refuse(DECLARED, roster(steps))
    assert "would change everyone's values" in said and words in said
    before = built(project, CLASS, DECLARED, roster(cured, more))
    assert before.items() < built(project, CLASS + "cy,1,30\n").items()


def test_a_draw_before_the_key_is_made_is_refused(project):
    text = "first,last\na,nn\nb,ob\n"
    key = "mutate: {login: 'paste0(first, last)'}"
    project.write("class.csv", text)
    assert "make login first" in project.refuse(DECLARED, roster(f"{TWO_COLUMNS}, {key}"))
    assert_drawn(built(project, text, DECLARED, roster(f"{key}, {TWO_COLUMNS}")), BY_KEY)


def test_a_dataset_with_many_rows_for_each_value_keeps_rs_stream(project):
    project.write("class.csv", "login\nann\nann\n")
    project.build("for_each: {student: roster.login}", roster(TWO_COLUMNS))
    slopes = [float(row["slope"]) for row in csv.DictReader(project.text("ann/data/roster.csv").splitlines())]
    assert slopes == pytest.approx([values[0] for values in BY_POSITION.values()])
    script = export_spec(Request(project.spec), "ann", project.folder / "export").files["replicate.R"].decode()
    assert "set.seed(2718)" in script


def test_a_class_in_mid_term_keeps_its_values_by_the_upgrade_step(project):
    project.write("class.csv", CLASS)
    with_values = project.build(roster(TWO_COLUMNS)).text("data/roster.csv")
    assert_drawn(built(project, with_values, DECLARED, "data: {roster: {file: class.csv, save: csv}}"), BY_POSITION)


def test_an_export_reads_the_drawn_roster_and_says_so(project):
    project.write("class.csv", CLASS)
    project.write("spec.yaml", f"{DECLARED}\n{roster(TWO_COLUMNS)}models: {{m: {{formula: slope ~ 1}}}}")
    export = export_spec(Request(project.spec), "ann", project.out)
    assert "each row of a roster draws from a stream of its own" in export.warnings[0].message
    subprocess.run([r_with_packages(), "replicate.R"], cwd=project.out, check=True, capture_output=True)
    (row,) = csv.DictReader(project.text("estimates.csv").splitlines())
    assert float(row["estimate"]) == pytest.approx((BY_KEY["ann"][0] + BY_KEY["bob"][0]) / 2)

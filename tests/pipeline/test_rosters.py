"""A class from a roster: `entry`, file names and numbers.csv."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest

ROSTER = (
    "login,name,Home town,slope,due\nann,Ann Lee,Leeds,2,2026-03-02\nbo,Ann Lee,=1+1,-3.5,\n007,*Cy*,,4,2026-03-09\n"
)
CLASS = """
title: "For {{ entry.name }}"
params: {solutions: false}
editions: {student: {}, key: {solutions: true}}
for_each: {student: {data: roster, key: login}}
data:
  roster: {file: roster.csv}
  own: {simulate: {x: "c(-1, 0, 1, 0)", y: "entry.slope * x + c(1, -1, 1, -1)"}}
models:
  m: {data: own, formula: y ~ x}
numbers: {estimate: models.m.coef.x | num(2)}
document: {body: body.md, formats: html, file_name: "ps4 {{ params.student }}"}
"""
BODY = 'From {{ entry["Home town"] or "nowhere" }}{% if entry.due %}, due {{ entry.due | date }}{% endif %}.'
SHEET = """\
login,name,Home town,slope,due,estimate
ann,Ann Lee,Leeds,2,2026-03-02,2.00
bo,Ann Lee,'=1+1,-3.5,,-3.50
007,*Cy*,,4,2026-03-09,4.00
"""


@pytest.fixture
def course(project):
    project.write("roster.csv", ROSTER)
    project.write("body.md", BODY)
    return project


def test_each_row_gets_its_own_sheet_data_and_file_name(course):
    course.build(CLASS)
    assert "From Leeds, due 2 March 2026." in course.text("student/ann/ps4-ann.html")
    assert "From =1+1." in course.text("key/bo/ps4-bo-key.html")
    assert all(words in course.text("student/007/ps4-007.html") for words in ("For *Cy*", "From nowhere"))
    assert course.text("key/numbers.csv") == SHEET and not (course.out / "student/numbers.csv").exists()
    report = course.outcome.reports[1]
    assert (report.folder, report.edition, report.is_published, report.shows_solutions) == (
        "key/ann",
        "key",
        True,
        True,
    )
    assert report.params == {"solutions": True, "student": "ann"} and report.columns["due"] == "2026-03-02"


def test_numbers_csv_keeps_the_rows_of_the_keys_that_were_not_rebuilt(course):
    course.build(CLASS).write("roster.csv", ROSTER.replace("-3.5", "5").replace(",4,", ",9,"))
    course.build(params={"student": "bo"})
    assert course.text("key/numbers.csv") == SHEET.replace("-3.50", "5.00").replace("-3.5", "5")
    course.refuse(CLASS + "assertions: [entry.slope < 9]", status=3)
    assert course.text("key/numbers.csv").endswith("007,*Cy*,,4,2026-03-09,4.00\n")


@pytest.mark.parametrize(
    ("written", "mistake", "words"),
    [
        ("key: login", "key: name", "name repeats 'Ann Lee' in roster"),
        ("key: login", "key: due", "due has missing values"),
        ("key: login", "key: logn", "did you mean login"),
        ("key: login", "id: login", "unknown key 'id'"),
        ("entry.name", "entry.nme", "did you mean 'name'"),
        ("entry.name", "entry.due", "[student/bo and key/bo] entry.due is blank"),
        ("{data: roster, key: login}", "[1]", "there is no roster"),
    ],
)
def test_a_mistake_with_a_roster_is_named(course, written, mistake, words):
    assert words in course.refuse(CLASS.replace(written, mistake))


def test_entry_is_read_in_paths_queries_and_formatted_text(course):
    course.write("Leeds.csv", "y\n1\n")
    with closing(sqlite3.connect(course.folder / "marks.db")) as link, link:
        link.execute("create table marks as select 2 as slope, 71 as mark union select 4, 55")
    course.build(
        """
        for_each: {student: {data: roster, key: login}}
        data:
          roster: {file: roster.csv}
          town: {file: '{{ entry["Home town"] }}.csv'}
          marks: {connection: marks.db, sql: "select mark from marks where slope = :entry.slope"}
        labels: {mark: "Mark on {{ entry.due | date('%d %b') }}"}
        tables: {t: {kind: data, data: marks, formats: txt}}
        numbers: {mark: "data.marks.mark[0] + data.town.y[0]"}
        """,
        params={"student": "ann"},
    )
    assert course.text("numbers.csv").endswith(",72\n") and "Mark on 02 Mar" in course.text("ann/tables/t.txt")


def test_a_file_name_from_data_stays_in_its_folder_and_takes_no_other_files_name(project):
    spec = "params: {name: ../../a b}\ndocument: {formats: tex, file_name: '{{ params.name }}.pdf'}\nnumbers: {n: '1'}"
    assert sorted(project.build(spec).snapshot()) == ["a-b.tex", "manifest.json", "numbers.tex"]
    assert "two outputs would both be numbers.tex" in project.refuse(params={"name": "numbers"})


@pytest.mark.parametrize("column", ['Height "in"', "Student's mark", "back\\slash", "Größe"])
def test_each_student_gets_their_own_value_of_an_oddly_named_column(project, column):
    project.write("roster.csv", 'login,"{}"\nann,61\nbob,72\n'.format(column.replace('"', '""')))
    in_braces = f"entry['{column}']" if '"' in column else f'entry["{column}"]'
    project.build(
        f"""
        for_each: {{student: {{data: roster, key: login}}}}
        data:
          roster: {{file: roster.csv}}
          d: {{csv: "x,y\\n0,0\\n1,2\\n2,2"}}
          own:
            simulate:
              value: |-
                `entry.{column}`
            save: csv
        models:
          m:
            data: d
            formula: |-
              I(y * `entry.{column}`) ~ x
          plain: {{data: d, formula: y ~ x}}
        analyses:
          scaled:
            kind: delta_method
            model: plain
            of:
              value: |-
                x * `entry.{column}`
        tables:
          t:
            models: plain
            formats: txt
            labels:
              x: |-
                At {{{{ {in_braces} }}}}
        """
    )
    for login, value in (("ann", 61), ("bob", 72)):
        assert project.text(f"{login}/data/own.csv").split() == ["value", str(value)]
        assert f"At {value}" in project.text(f"{login}/tables/t.txt")
        slope = json.loads(project.text(f"{login}/models/m.json"))["coefficients"][1]["estimate"]
        (row,) = csv.DictReader(project.text(f"{login}/data/scaled.csv").splitlines())
        assert (slope, float(row["estimate"])) == pytest.approx((value, value))


def test_work_is_shared_by_the_entries_whose_parameters_it_does_not_read(project):
    spec = """
        params: {n: 1}
        for_each: {student: {data: roster, key: login}, s: [1, 2]}
        data:
          roster: {csv: "login,s,slope\\nann,1,2\\nbob,3,2"}
          d: {simulate: {x: "1:3", y: "entry.slope * c(1, 3, 2)"}}
        models: {m: {data: d, formula: y ~ x}}
        """
    assert sum("model m" in reason for reason in project.build(spec).outcome.reasons) == 1


def test_an_expression_that_a_parameter_holds_is_read_for_each_entry(project):
    spec = """
        params: {height: y * params.scale, scale: 1}
        for_each: {scale: [1, 1000]}
        data: {d: {csv: "x,y\\n1,1\\n2,3"}}
        figures: {f: {kind: scatter, x: x, y: "{{ params.height }}", formats: svg}}
        """
    files = project.build(spec).snapshot()
    assert files["1/plots/f.svg"] != files["1000/plots/f.svg"]

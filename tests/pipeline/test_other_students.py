"""Nothing of another student's row reaches a student's folder or export, and the student's own row does."""

import gzip
import sqlite3
import subprocess
from contextlib import closing

import pytest

from regpress.cli.export import export_spec
from regpress.pipeline.request import Request
from support import r_with_packages

ROSTER = "login,name,section,slope\nann,Ann,A,1.4142\nbob,Goanna,A,2.7183\ncy,Quoll,B,0.5772\n"
OLD_ADDRESSES = "".join(f"old{number}@example.org,9\n" for number in range(9))
OTHERS = ("Goanna", "Quoll", "2.718", "0.577")
TOP = """
params: {solutions: false}
editions: {student: {}, key: {solutions: true}}
"""
DECLARED = "for_each: {student: {data: roster, key: login}}"
FROM_FILE = "roster: {file: roster.csv}"
OWN = "filter: login == params.student"
PAGE = "document: {body: body.md, formats: html}"


def data(*datasets):
    return "data:\n" + "".join(f"  {dataset}\n" for dataset in datasets)


def text_of(files):
    unpacked = (gzip.decompress(content) if name.endswith(".rds") else content for name, content in files.items())
    return b"\n".join(unpacked).decode("latin-1")


def others_in(files):
    return [mark for mark in OTHERS if mark in text_of(files)]


@pytest.fixture
def course(project):
    project.write("roster.csv", ROSTER)
    project.write("copy.csv", ROSTER + "dee,Dee,B,9\n")
    project.write("mail.csv", ROSTER.replace("login", "email").replace("ann,", "ANN,"))
    project.write("marks.csv", ROSTER.replace("login", "SIS Login ID"))
    project.write("years.csv", ROSTER + "".join(f"old{number},Old,C,9\n" for number in range(9)))
    project.write("rooms.csv", "section,room\nA,101\nB,102\n")
    project.write("by_name.csv", "Student,mark\nAnn,1.4142\nGoanna,2.7183\nQuoll,0.5772\n")
    project.write("by_seat.csv", "seat,mark\n1,1.4142\n2,2.7183\n3,0.5772\n")
    project.write("by_mail.csv", "mail,mark\nann@example.org,1.4142\nbob@example.org,2.7183\n" + OLD_ADDRESSES)
    project.write("quizzes.csv", "User,mark\n" + "ann,1.4142\nbob,2.7183\nold1,9\nold2,9\nold3,9\n" * 3)
    with closing(sqlite3.connect(project.folder / "class.db")) as link, link:
        link.execute("create table students (login, name, section, slope real)")
        link.executemany("insert into students values (?, ?, ?, ?)", [row.split(",") for row in ROSTER.split()[1:]])
    return project


def for_ann(course, *pieces, **settings):
    course.build(TOP, *pieces, params={"student": "ann"}, **settings)
    return course.snapshot(course.out / "student/ann")


def from_roster(steps):
    return [FROM_FILE, f"d: {{from: roster, steps: [{steps}], save: csv}}"]


COMPUTED_KEY = "roster: {from: d, steps: [mutate: {login: tolower(email)}, select: [login, section]]}"
POOL = """simulate: {login: "c('ann', 'bob', 'cy')", x: "c(1.4142, 2.7183, 0.5772)"}"""
BY_QUERY = "roster: {connection: class.db, sql: 'select login, section from students'}"


def beside_the_query(sql):
    return [BY_QUERY, f"d: {{connection: class.db, sql: '{sql}', save: csv}}"]


LEAKS = {
    "the roster's source": ["d: {file: roster.csv, save: csv}", "roster: {from: d, steps: [select: login]}"],
    "a source with another key": ["d: {file: mail.csv, save: csv}", COMPUTED_KEY],
    "a section of that source": [
        "raw: {file: mail.csv}",
        COMPUTED_KEY.replace("from: d", "from: raw"),
        "d: {from: raw, steps: [filter: section == entry.section], save: csv}",
    ],
    "a joined source with a row for each student": [
        "d: {file: by_seat.csv, save: csv}",
        "roster: {file: roster.csv, steps: [mutate: {seat: row_number()}, join: d, select: [login, mark]]}",
    ],
    "a list by the students' names": [FROM_FILE, "d: {file: by_name.csv, save: csv}"],
    "a list of several years' addresses": [
        "roster: {file: roster.csv, steps: [mutate: {email: \"paste0(login, '@example.org')\"}]}",
        "d: {file: by_mail.csv, save: csv}",
    ],
    "a long list with another name for the key": [FROM_FILE, "d: {file: quizzes.csv, save: csv}"],
    "a list whose key a step computes": [
        FROM_FILE,
        "d: {file: by_mail.csv, steps: [mutate: {login: \"sub('@.*', '', mail)\"}], save: csv}",
    ],
    "a simulated list": [FROM_FILE, f"d: {{{POOL}, save: csv}}"],
    "rows from a simulated list": [FROM_FILE, f"pool: {{{POOL}}}", "d: {from: pool, steps: [select: x], save: csv}"],
    "the same file": [FROM_FILE, "d: {file: ./roster.csv, steps: [select: slope], save: csv}"],
    "a part of the same file": [FROM_FILE, "d: {file: roster.csv, range: 'D1:D4', save: csv}"],
    "a later copy of the file": [FROM_FILE, "d: {file: copy.csv, save: csv}"],
    "a list with another name for the key": [FROM_FILE, "d: {file: marks.csv, save: csv}"],
    "a list of several years' students": [FROM_FILE, "d: {file: years.csv, save: csv}"],
    "another query": beside_the_query("select * from students"),
    "a query without the key": beside_the_query('select name from (select 1) join main."Students" as s'),
    "a query of a section": beside_the_query("select slope from students where section = :entry.section"),
    "a section": from_roster("filter: section == entry.section"),
    "everyone else": from_roster("filter: login != params.student"),
    "the student or a section": from_roster("filter: login == params.student | section == 'B'"),
    "the next row's value": from_roster(f"mutate: {{next: 'slope[2]'}}, {OWN}"),
    "another row's name": from_roster(f"mutate: {{other: rev(name)}}, {OWN}"),
    "a summary": from_roster("summarize: {top: max(slope)}"),
    "a wider table": from_roster("select: [name, slope], pivot_wider: {names_from: name, values_from: slope}"),
    "a longer table": from_roster("pivot_longer: {columns: slope, names_to: what}, filter: section == entry.section"),
    "a subset beside the student's": from_roster("subsets: {Me: login == params.student, B: section == 'B'}"),
    "rows bound below the student's": from_roster(f"{OWN}, bind_rows: roster"),
    "a join to the student's row": from_roster(f"{OWN}, join: {{data: roster, on: section}}"),
    "a join to other data": [FROM_FILE, 'd: {csv: "section\\nB", steps: [join: roster], save: csv}'],
}


@pytest.mark.parametrize("datasets", LEAKS.values(), ids=LEAKS)
def test_a_dataset_with_other_students_rows_is_saved_for_the_key_alone(course, datasets):
    assert list(for_ann(course, DECLARED, data(*datasets))) == ["manifest.json"]
    assert "dataset d is not saved for students" in course.warnings
    assert others_in(course.snapshot(course.out / "key/ann/data"))


def test_a_column_of_keys_is_a_roster_too(course):
    loop = "for_each: {student: roster.login}"
    files = for_ann(course, loop, data("roster: {file: roster.csv, save: csv}", from_roster(OWN)[1]))
    assert sorted(files) == ["data/d.csv", "manifest.json"] and not others_in(files)


OWN_ROWS = {
    "by the key": from_roster(OWN),
    "in two subsets": from_roster("subsets: {Key: login == params.student, Name: name == entry.name}"),
    "by another column": from_roster("filter: name == entry.name"),
    "by position": from_roster("arrange: login != params.student, head: 1"),
    "by a join": [
        FROM_FILE,
        "me: {simulate: {login: params.student}}",
        "d: {from: me, steps: [join: roster], save: csv}",
    ],
    "after a row number and draws": [
        FROM_FILE,
        f"d: {{from: roster, seed: 1, steps: [mutate: {{i: row_number(), e: rnorm(n())}}, {OWN}], save: csv}}",
    ],
    "after a test of another section": from_roster(f"mutate: {{late: section == 'B'}}, {OWN}"),
    "from the same file": [FROM_FILE, f"d: {{file: roster.csv, steps: [{OWN}], save: csv}}"],
    "from a query": beside_the_query("select * from students where login = :student"),
    "from a query without the key": beside_the_query("select slope from students where login = :entry.login"),
    "from a list with another name for the key": [
        FROM_FILE,
        "d: {file: marks.csv, steps: [filter: name == entry.name], save: csv}",
    ],
    "from a source whose key is renamed": [
        "raw: {file: roster.csv, steps: [rename: {user: login}]}",
        "roster: {from: raw, steps: [rename: {login: user}, select: login]}",
        "d: {from: raw, steps: [filter: user == params.student], save: csv}",
    ],
    "from a simulated list": [FROM_FILE, f"pool: {{{POOL}}}", f"d: {{from: pool, steps: [{OWN}], save: csv}}"],
    "simulated with the key": [FROM_FILE, "d: {simulate: {login: params.student, x: entry.slope}, save: csv}"],
    "from a list by the students' names": [
        FROM_FILE,
        "d: {file: by_name.csv, steps: [filter: Student == entry.name], save: csv}",
    ],
    "from a joined source": [
        'rooms: {csv: "section,room\\nA,1.4142\\nB,Quoll"}',
        "roster: {file: roster.csv, steps: [join: rooms]}",
        "d: {from: rooms, steps: [filter: section == entry.section], save: csv}",
    ],
}


@pytest.mark.parametrize("datasets", OWN_ROWS.values(), ids=OWN_ROWS)
def test_each_student_gets_their_own_row_however_it_is_picked(course, datasets):
    course.build(TOP, DECLARED, data(*datasets))
    assert not course.warnings and "1.4142" in course.text("student/ann/data/d.csv")
    assert not others_in(course.snapshot(course.out / "student/ann"))
    for login in ("ann", "bob", "cy"):
        assert course.text(f"student/{login}/data/d.csv") == course.text(f"key/{login}/data/d.csv")


def test_a_filter_is_judged_for_each_student(course):
    course.build(TOP, DECLARED, data(*LEAKS["a section"]))
    assert [name for name in course.snapshot(course.out / "student") if "data" in name] == ["cy/data/d.csv"]


@pytest.mark.parametrize("cure", ["public: true, save: csv", "save: {editions: [student, key]}"])
def test_rows_that_all_may_see_are_handed_out_and_shown(course, cure):
    names = f"d: {{from: roster, steps: [select: name], {cure}}}"
    table = "tables: {t: {kind: data, data: d}}"
    files = for_ann(course, DECLARED, data(FROM_FILE, names), table, PAGE, body='{{ table("t") }} {{ data.d.name }}')
    assert "Ann, Goanna, Quoll" in files["spec.html"].decode() and "data/d.csv" in files
    assert others_in(files) == ["Goanna", "Quoll"] and not course.warnings


def test_a_lookup_table_that_is_joined_into_the_roster_is_handed_out_and_shown(course):
    datasets = data("rooms: {file: rooms.csv, save: csv}", "roster: {file: roster.csv, steps: [join: rooms]}")
    files = for_ann(course, DECLARED, datasets, PAGE, body="{{ data.rooms.room }}")
    assert "101, 102" in files["spec.html"].decode() and "data/rooms.csv" in files and not course.warnings


def test_data_on_the_states_that_students_are_assigned_are_handed_out(course):
    course.write("roster.csv", "login,state\nann,Ohio\nbob,Utah\ncy,Iowa\n")
    course.write("states.csv", "state,y\n" + "Ohio,1\nUtah,2\nIowa,3\n" * 4)
    assert "data/d.csv" in for_ann(course, DECLARED, data(FROM_FILE, "d: {file: states.csv, save: csv}"))


def test_public_is_refused_where_it_would_do_nothing(project):
    assert "`public` applies only where `for_each`" in project.refuse(data("d: {file: panel.csv, public: true}"))


def test_data_that_only_lie_beside_the_roster_are_handed_out(course):
    import pandas as pd

    with pd.ExcelWriter(course.folder / "class.xlsx") as book:
        pd.DataFrame({"id": [1, 2], "name": ["Ann", "Goanna"]}).to_excel(book, sheet_name="Class", index=False)
        pd.DataFrame({"id": range(1, 9), "wage": range(8)}).to_excel(book, sheet_name="Wages", index=False)
    course.write("firms.csv", "id,size\n1,10\n2,20\n")
    datasets = ["roster: {file: class.xlsx, sheet: 1}", "wages: {file: class.xlsx, sheet: Wages, save: csv}"]
    datasets += ["firms: {file: firms.csv, save: csv}", "again: {file: class.xlsx, sheet: Class, save: csv}"]
    course.build(TOP, DECLARED.replace("login", "id"), data(*datasets))
    assert sorted(course.snapshot(course.out / "student/1/data")) == ["firms.csv", "wages.csv"]


def test_another_table_of_the_rosters_database_is_handed_out(course):
    with closing(sqlite3.connect(course.folder / "class.db")) as link, link:
        link.execute("create table schools as select 300 as students")
    assert "data/d.csv" in for_ann(course, DECLARED, data(*beside_the_query("select students from schools")))


@pytest.mark.parametrize("source", ["roster.csv, factors: {name: [Ann, Goanna, Quoll]}", "roster.dta"])
def test_the_levels_of_a_factor_do_not_name_the_others(course, source):
    import pandas as pd

    pd.read_csv(course.folder / "roster.csv").astype({"name": "category"}).to_stata(course.folder / "roster.dta")
    datasets = data(f"roster: {{file: {source}}}", f"d: {{from: roster, steps: [{OWN}], save: [csv, rds, dta]}}")
    exhibits = """
        tables:
          cross: {kind: crosstab, data: d, rows: name, by: section}
          described: {kind: summary, data: d, columns: [name, slope]}
        figures: {f: {kind: scatter, data: d, x: name, y: slope, color: name, facet: name, formats: svg}}
        """
    body = '{{ structure("d") }}\n\n{{ summary("d") }}\n\n{{ table("cross") }}\n\n{{ table("described") }}\n\n'
    body += '{{ figure("f") }}\n\n{{ code("f") }}'
    files = for_ann(course, DECLARED, datasets, exhibits, PAGE, body=body)
    assert "Ann" in text_of({"d.rds": files["data/d.rds"]}) and not others_in(files)
    assert "Goanna" in text_of({"d.rds": (course.out / "key/ann/data/d.rds").read_bytes()})


EXHIBITS = f"""
models:
  pooled: {{data: roster, formula: slope ~ 0 + section}}
  mean: {{data: roster, formula: slope ~ 1}}
analyses:
  fits: {{kind: fitted, model: mean}}
tables:
  all: {{kind: data, data: roster, digits: 4}}
  section: {{kind: data, data: roster, steps: [filter: section == entry.section], digits: 4}}
  range: {{kind: summary, data: roster, columns: slope}}
  pooled: {{models: pooled}}
  fits: {{kind: data, data: fits}}
  noted: {{kind: data, data: roster, steps: [{OWN}], caption: "Beside {{{{ data.roster.name[1] }}}}"}}
  mine: {{kind: data, data: roster, steps: [{OWN}], digits: 4}}
figures:
  all: {{kind: bar, data: roster, x: name, y: slope}}
  layered: {{layers: [{{geom: point, data: roster, x: section, y: slope}}]}}
  mine: {{kind: bar, data: roster, steps: [{OWN}], x: name, y: slope}}
"""
SHOWN = [
    *(f'{{{{ table("{name}") }}}}' for name in ("all", "section", "range", "pooled", "fits", "noted")),
    *(f'{{{{ figure("{name}") }}}}' for name in ("all", "layered")),
    *(f'{{{{ {function}("roster") }}}}' for function in ("structure", "summary", "code")),
    *(f'{{{{ {function}("pooled") }}}}' for function in ("summary", "code")),
    '{{ equation("pooled", estimates=true) }}',
    "{{ data.roster.name }}",
    "{{ data.roster.name | max }}",
    "{{ data.roster.slope | join(' ') }}",
    "{{ data.roster[1].slope }}",
    "{% for row in data.roster %}{{ row.name }}{% endfor %}",
]
INLINE = f"roster: {{csv: {ROSTER!r}}}".replace("'", '"')


def test_a_sheet_that_would_show_other_students_is_refused_at_each_such_line(course):
    for line in SHOWN:
        said = course.refuse(TOP, DECLARED, data(INLINE), EXHIBITS, PAGE, body=line, params={"student": "ann"})
        assert "[student/ann]" in said and "other students' rows" in said, line
        assert "give the dataset roster `public: true`" in said and "key/ann" not in said, line


@pytest.mark.parametrize("path", ["data", "data.roster", "data.roster.csv"])
def test_the_source_of_a_roster_that_is_written_in_the_spec_is_refused(course, path):
    assert "other students' rows" in course.refuse(
        TOP, DECLARED, data(INLINE), PAGE, body=f'{{{{ source("{path}") }}}}'
    )


def test_a_solution_may_show_them_and_a_sheet_may_show_the_students_own_rows_and_single_numbers(course):
    body = '{{ table("mine") }}\n\n{{ figure("mine") }}\n\n'
    body += "{{ data.roster | length }} students, {{ data.roster.slope | mean | num }}, {{ models.mean.nobs }}.\n\n"
    body += "{% call solution() %}\n" + "\n\n".join(SHOWN) + "\n{% endcall %}"
    checks = "numbers: {second: 'data.roster.slope[1]'}\nassertions: [numbers.second > 2]"
    files = for_ann(course, DECLARED, data(INLINE), EXHIBITS, checks, PAGE, body=body)
    assert "3 students, 1.57, 3." in files["spec.html"].decode() and "1.4142" in files["tables/mine.txt"].decode()
    assert not others_in({name: content for name, content in files.items() if not name.endswith(".html")})
    assert "Goanna" not in files["spec.html"].decode() and "Goanna" in course.text("key/ann/spec.html")


BY_LOGIN = """
models:
  each: {data: quizzes, formula: mark ~ 1, split: login}
  terms: {data: quizzes, formula: mark ~ login}
  mine: {data: quizzes, formula: mark ~ 1, where: login == params.student}
tables: {t: {models: terms}}
"""


def test_a_sheet_may_not_loop_over_the_levels_or_terms_of_a_model_of_other_students(course):
    course.write("quizzes.csv", "login,mark\nann,1\nann,2\nbob,4\nbob,7\ncy,3\ncy,5\n")
    pieces = DECLARED, data(FROM_FILE, "quizzes: {file: quizzes.csv}"), BY_LOGIN, PAGE
    body = "{% for term in models.mine.coef %}{{ term }}{% endfor %} {{ models.each.ann.coef.Intercept }}"
    body += "{% if previous %}{% endif %}"
    assert "(Intercept) 1.5" in for_ann(course, *pieces, body=body, archive=True)["spec.html"].decode()
    course.write("quizzes.csv", "login,mark\nann,1\nann,2\nbob,4\nbob,7\ncy,3\ncy,6\n")
    for names in ("models.each", "models.terms.se.items()", "tables.t.terms.coef", "previous.models.each"):
        loop = f"{{% for name in {names} %}}{{{{ name }}}}{{% endfor %}}"
        said = course.refuse(TOP, *pieces, body=loop, params={"student": "ann"})
        assert "other students' rows" in said and "key/ann" not in said, names


def test_code_may_hold_a_column_of_the_roster_once_the_title_shows_it(course):
    shared = """d: {simulate: {section: "rep(c('A', 'B'), 3)", y: "1:6"}, save: csv}"""
    pieces = (
        DECLARED,
        data(FROM_FILE, shared),
        "models: {m: {data: d, formula: y ~ 1, where: section == entry.section}}",
    )
    assert "`subtitle` as {{ entry.section }}" in course.refuse(TOP, *pieces, PAGE, body='{{ code("m") }}')
    assert "spec.html" in for_ann(course, *pieces, PAGE, 'subtitle: "Section {{ entry.section }}"')


def test_check_finds_a_figure_of_other_students_though_it_draws_none(course):
    course.refuse(TOP, DECLARED, data(INLINE), EXHIBITS, PAGE, body='{{ figure("layered") }}\n\n{{ figure("mine") }}')
    said = course.command("check", "spec.yaml").stderr
    assert "the figure layered would show" in said and "figure mine" not in said


def test_a_document_without_a_body_leaves_such_exhibits_out(course):
    tables = f"tables:\n  all: {{kind: data}}\n  mine: {{kind: data, steps: [{OWN}]}}"
    files = for_ann(course, DECLARED, data(FROM_FILE), tables, "document: {formats: html}")
    assert "tables/mine.txt" in files and not others_in(files)
    assert "the table all is left out for students" in course.warnings


def test_code_reads_the_students_saved_rows_and_not_the_roster(course):
    pieces = DECLARED, data(INLINE, f"d: {{from: roster, steps: [{OWN}]}}"), PAGE
    said = course.refuse(TOP, *pieces, body='{{ code("d") }}')
    assert "the code of the dataset d would read other students' rows" in said and "`save: csv`" in said
    files = for_ann(course, *(piece.replace("]}", "], save: csv}") for piece in pieces))
    assert "data/d.csv" in files["spec.html"].decode() and not others_in(files)


def test_a_report_without_solutions_may_compare_its_entry_with_the_others(course):
    course.build(DECLARED, data("roster: {file: roster.csv, save: csv}"), PAGE, body="{{ data.roster.name }}")
    assert "Ann, Goanna, Quoll" in course.text("ann/spec.html") and course.text("ann/data/roster.csv") == ROSTER


def exported(course, entry, *pieces):
    course.write("spec.yaml", "\n".join(pieces))
    return export_spec(Request(course.spec, force=True), entry, course.folder / "export")


SIMULATED = "own: {seed: params.student, simulate: {x: rnorm(20), y: entry.slope * x + rnorm(20)}}"
FITTED = "models: {m: {data: own, formula: y ~ x}}"


@pytest.mark.parametrize(("top", "entry"), [(TOP, "student/ann"), (TOP, "key/ann"), ("", "ann")])
@pytest.mark.parametrize("roster", [[FROM_FILE], [INLINE], ["raw: {file: roster.csv}", "roster: {from: raw}"]])
def test_an_export_of_one_entry_holds_its_row_alone(course, top, entry, roster):
    export = exported(course, entry, top, DECLARED, data(*roster, SIMULATED), FITTED)
    assert "Ann" in text_of(export.files) and not others_in(export.files) and list(export.models) == ["m"]
    assert "this entry's rows of roster" in export.files["README.md"].decode()


@pytest.mark.parametrize("datasets", LEAKS.values(), ids=LEAKS)
def test_a_students_export_leaves_out_what_needs_the_others(course, datasets):
    export = exported(course, "student/ann", TOP, DECLARED, data(*datasets))
    assert not others_in(export.files) and "The dataset d is left out" in export.files["README.md"].decode()


@pytest.mark.parametrize("save", ["csv", "{editions: key}"])
def test_a_keys_export_keeps_the_whole_roster_where_a_part_needs_it(course, save):
    datasets = data(FROM_FILE, f"d: {{from: roster, steps: [filter: section == entry.section], save: {save}}}")
    export = exported(course, "key/ann", TOP, DECLARED, datasets)
    assert export.files["data/roster.csv"].decode() == ROSTER and not export.warnings


def test_a_students_export_gives_the_students_estimates_in_r(course):
    course.write("scores.csv", "login,x,y\nann,0,1\nann,1,3.5\nann,2,5\nbob,0,2.7183\nbob,1,0\nbob,2,4\n")
    models = """
models:
  filtered: {data: mine, formula: y ~ x}
  chosen: {data: scores, where: login == params.student, formula: y ~ x}
  pooled: {data: scores, formula: y ~ x}
  shared: {data: means, formula: y ~ x}
"""
    datasets = data(
        "scores: {file: scores.csv}",
        f"mine: {{from: scores, steps: [{OWN}]}}",
        "means: {from: scores, steps: [{summarize: {y: mean(y)}, by: x}], public: true}",
    )
    export = exported(course, "student/ann", TOP, "for_each: {student: scores.login}", datasets, models)
    assert "The model pooled is left out" in export.files["replicate.R"].decode()
    subprocess.run([r_with_packages(), "replicate.R"], cwd=course.folder / "export", check=True, capture_output=True)
    rows = [line.split(",") for line in (course.folder / "export/estimates.csv").read_text().splitlines()]
    slopes = {row[0].strip('"'): float(row[3]) for row in rows if row[2] == '"x"'}
    # With x at 0, 1 and 2, the slope is half the difference of the last y and the first.
    assert slopes == pytest.approx({"filtered": 2, "chosen": 2, "shared": (4.5 - (1 + 2.7183) / 2) / 2})
    assert not others_in(export.files)

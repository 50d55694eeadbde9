"""No answer reaches a folder in which solutions are hidden."""

import base64
import gzip
import io
import json
import os
import re
import zipfile
import zlib
from contextlib import suppress

import pytest

from regpress.formats.registry import FORMATS
from support import PANEL, Project, pdf_text

EDITIONS = "params: {solutions: false}\neditions: {student: {}, key: {solutions: true}}\n"
# Every mark is an answer, planted in a different place.
MARKS = {
    "a parameter": "0.777101",
    "an estimate": "31.41592",
    "an analysis, and a dataset saved from it": "62.83185",
    "a number": "94.24778",
    "a solution's prose": "QUOKKA",
    "a solution's table": "WOMBAT",
    "a solution's figure": "NUMBAT",
    "a table that a question only reads": "DUGONG",
    "a dataset saved for the key": "BILBY",
    "a warning": "125.6637",
    "a roster's column": "ECHIDNA",
    "another student's row": "Goanna",
    "the seed behind printed code": "918273",
}
CLASS = """
title: "Problem set for {{ entry.name }}"
params: {solutions: false, beta: 0.777101}
editions: {student: {}, key: {solutions: true}}
for_each: {student: {data: roster, key: login}}
data:
  enrolled: {file: class.csv, factors: {name: [Ann, Goanna]}, save: [csv, dta]}
  roster: {from: enrolled, save: xlsx}
  again: {file: class.csv, save: csv}
  section: {from: roster, steps: [filter: section == entry.section], save: csv}
  others: {from: roster, steps: [filter: login != params.student], save: rds}
  me: {from: roster, steps: [filter: login == params.student, select: [name, section]], save: [rds, dta]}
  joined: {from: me, steps: [join: {data: roster, on: section}], save: csv}
  bound: {from: me, steps: [bind_rows: again], save: csv}
  wide: {from: roster, steps: [pivot_wider: {names_from: name, values_from: grade, id_cols: section}], save: csv}
  own:
    seed: 918273
    simulate: {x: "c(-3, -1, 1, 3)", y: "1 + 10 * pi * x + params.beta * c(1, -1, -1, 1)"}
    save: [csv, xlsx]
  answers: {from: doubled, save: csv}
  marking: {csv: "word\\nBILBY", save: {formats: csv, editions: key}}
models:
  m: {data: own, formula: y ~ x}
analyses:
  doubled: {kind: delta_method, model: m, of: {twice: 2 * x}}
tables:
  question: {kind: summary, data: own, columns: [x], formats: [tex, docx, csv]}
  answer: {models: m, digits: 6, caption: WOMBAT, formats: [docx]}
  class: {kind: data, data: roster, formats: [txt]}
  read: {models: m, common_sample: true, caption: DUGONG, formats: [txt]}
figures:
  shown: {kind: scatter, data: own, x: x, y: x, formats: [svg]}
  solved: {kind: scatter, data: own, x: x, y: x, x_label: NUMBAT, formats: [svg]}
numbers: {thrice: (3 * models.m.coef.x) | num(6)}
assertions:
  small: {warn: 4 * models.m.coef.x < 1}
document: {body: body.md, formats: FORMATS}
"""
SHEET = """
Fit {{ equation("m") }} on the {{ models.m.nobs }} rows ({{ tables.read.m.nobs }} in common), and find the
{{ analyses.doubled | length }} quantity. The noise is {{ "small" if params.beta < 1 else "large" }}.

{{ table("question") }}

{{ figure("shown") }}

{% include "exercise.md" %}
"""
EXERCISE = """
{{ code("m") }}

{{ code("me") }}

{% call solution() %}
QUOKKA: {{ models.m.coef.x }}, with {{ params.beta }}.

{{ table("answer") }}

{{ figure("solved") }}

{{ table("class") }}
{% endcall %}
"""


def layers(data):
    """The bytes, and whatever is packed, compressed or embedded in them, at any depth."""
    yield data
    if data.startswith(b"\x1f\x8b"):
        yield from layers(gzip.decompress(data))
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield from layers(archive.read(name))
    for stream in re.findall(rb"stream\r?\n(.*?)endstream", data, re.DOTALL):
        with suppress(zlib.error):
            yield from layers(zlib.decompressobj().decompress(stream))
    for embedded in re.findall(rb";base64,([\w+/=]+)", data):
        yield from layers(base64.b64decode(embedded))


def searchable(path):
    found = b"\n".join(layers(path.read_bytes()))
    # Word splits a text among its elements, and a PDF holds glyphs, or UTF-16.
    texts = [found, re.sub(rb"<[^>]*>", b"", found), found.replace(b"\0", b"")]
    if path.suffix == ".pdf":
        texts.append(pdf_text(path).encode())
    return b"\n".join(texts).decode("latin-1")


def marks_in(*paths):
    text = "\n".join(searchable(path) for path in paths if path.is_file())
    return {place for place, mark in MARKS.items() if mark in text}


@pytest.fixture(scope="module")
def built_class(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("class"))
    project.write("class.csv", "login,name,section,grade\nann,Ann,1,ECHIDNA\nbob,Goanna,1,B")
    project.write("exercise.md", EXERCISE)
    spec = CLASS.replace("FORMATS", str(list(FORMATS)))
    return project.build(spec, body=SHEET, params={"student": "ann"}, archive=True)


def test_no_planted_answer_is_in_any_byte_of_the_students_folder(built_class):
    assert marks_in(*(built_class.out / "student").rglob("*"), built_class.out / "manifest.json") == set()


def test_the_same_search_finds_the_answers_in_the_key_and_inside_each_kind_of_file(built_class):
    key = built_class.out / "key"
    assert marks_in(*key.rglob("*")) == set(MARKS)
    for path in key.glob("ann/data/*"):
        is_unrelated = path.stem in ("own", "answers", "doubled", "marking")
        assert is_unrelated or "another student's row" in marks_in(path), path
    for extension in FORMATS:
        assert {"a solution's prose", "an estimate"} <= marks_in(key / f"ann/spec.{extension}"), extension
    assert "a solution's table" in marks_in(key / "ann/tables/answer.docx")
    assert "a solution's figure" in marks_in(key / "ann/plots/solved.svg") & marks_in(key / "ann/spec.html")


def test_the_students_folder_holds_the_short_list(built_class):
    assert set(built_class.snapshot(built_class.out / "student/ann")) == {
        *(f"spec.{extension}" for extension in FORMATS),
        *("tables/question.tex", "tables/question.docx", "tables/question.csv"),
        *("plots/shown.svg", "plots/shown.pdf"),
        *("data/own.csv", "data/own.xlsx", "data/me.rds", "data/me.dta"),
        "manifest.json",
    }


def test_without_editions_the_manifest_above_the_students_lists_no_hidden_parameter(project):
    project.build(
        """
        title: "Week {{ params.week }}"
        params: {solutions: false, beta: 0.7771, week: 4}
        for_each: {student: [1, 2]}
        numbers: {truth: params.beta}
        """
    )
    assert json.loads(project.text("manifest.json"))["parameters"] == {"solutions": False, "week": 4}
    assert sorted(project.snapshot()) == ["1/manifest.json", "2/manifest.json", "manifest.json"]


def test_a_dataset_of_answers_reaches_students_only_when_save_names_their_edition(project):
    spec = PANEL + "  e: {from: a, save: SAVE}\nmodels: {m: {data: d, formula: y ~ x}}\n"
    spec += "analyses: {a: {kind: estimates, model: m}}\n"
    saved = project.build(EDITIONS, spec.replace("SAVE", "{editions: [student]}")).snapshot()
    assert [name for name in saved if name.endswith("e.csv")] == ["student/data/e.csv"]
    assert "did you mean 'student'" in project.refuse(EDITIONS, spec.replace("SAVE", "{editions: [students]}"))
    project.build("params: {solutions: false}", spec.replace("SAVE", "csv"))
    assert list(project.snapshot()) == ["manifest.json"] and "dataset e is not saved" in project.warnings


def test_an_edition_beside_a_key_hides_solutions_without_saying_so(project):
    project.build(PANEL, "models: {m: {formula: y ~ x}}\neditions: {student: {}, key: {solutions: true}}")
    assert [name for name in project.snapshot() if "models" in name] == ["key/models/m.json"]


@pytest.mark.parametrize("versions", [EDITIONS, "for_each: {solutions: [false, true]}"])
def test_a_sheet_is_not_published_beside_an_old_key(project, versions):
    spec = "document: {formats: html}\ntitle: "
    before = project.build(versions, spec + "Old").snapshot()
    project.refuse(versions, spec + "New\nassertions: [not params.solutions]", status=3)
    assert project.snapshot() == before and not any(project.outcome.entries.values())


def test_a_mounted_folder_for_students_keeps_no_cache_inside(project, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: path == project.out)
    spec = "params: {solutions: false, beta: 0.7771}\nmodels: {m: {formula: y ~ x}}\n"
    project.build(PANEL, spec + "document: {body: body.md, formats: html}", body="{{ models.m.nobs }} rows")
    assert (project.out / ".regpress").is_dir()
    assert not re.search(rb"0\.7771|std_error", b" ".join(project.snapshot().values()))
    assert "the archive holds every parameter" in project.build(archive=True).warnings


def test_a_saved_roster_stays_with_the_instructor(project):
    spec = """
        for_each: {student: {data: roster, key: login}}
        data:
          roster: {csv: "login,grade\\nann,A\\nbob,B", save: csv}
          sorted: {from: roster, steps: [arrange: grade], save: csv}
          marked: {from: roster, steps: [mutate: {mine: login == params.student}], save: csv}
          own: {from: sorted, steps: [filter: login == params.student], save: csv}
        """
    project.build(EDITIONS, spec)
    assert [path.name for path in project.out.glob("student/ann/data/*")] == ["own.csv"]
    assert len(list(project.out.glob("key/ann/data/*"))) == 4
    assert "other students' rows" in project.warnings


DRAWN = """
params: {beta: 0.7311, week: 4}
data:
  d: {seed: 9137, simulate: {x: rnorm(20), y: params.beta * x + rnorm(20)}, save: csv}
  questions: {csv: "file\\nquestion4.md"}
models: {m: {data: d, formula: y ~ x}}
numbers: {truth: params.beta}
document: {body: body.md, formats: html}
"""
QUESTION = '{{ code("m") }}\n\n{% call solution() %}The slope is {{ params.beta }}.{% endcall %}\n'


@pytest.mark.parametrize(
    "body",
    [
        '{% include "question4.md" %}',
        '{% include "outer.md" %}',
        '{% extends "question4.md" %}',
        '{% from "macros.md" import answer with context %}{{ code("m") }} {{ answer(params.beta) }}',
        '{% include "question" ~ params.week ~ ".md" %}',
        "{% for row in data.questions %}{% include row.file %}{% endfor %}",
        '{{ code("m") }}\n\n{% if params.week > 5 %}{% include "question4.md" %}{% endif %}',
        '{{ code("m") }}\n\n{% call solution () %}{{ params.beta }}{% endcall %}',
        '{% set answer = solution %}{{ code("m") }}\n\n{% call answer() %}{{ params.beta }}{% endcall %}',
    ],
)
def test_a_body_with_a_solution_anywhere_is_a_students_from_its_first_line(project, body):
    project.write("question4.md", QUESTION)
    project.write("outer.md", '{% include "question4.md" %}')
    project.write("macros.md", "{% macro answer(text) %}{% call solution() %}{{ text }}{% endcall %}{% endmacro %}")
    files = project.build(DRAWN, body=body).snapshot()
    assert sorted(files) == ["data/d.csv", "manifest.json", "spec.html"] and b"data/d.csv" in files["spec.html"]
    assert not re.search(rb"0\.7311|9137", files["spec.html"] + files["manifest.json"])


@pytest.mark.parametrize(
    "body",
    [
        "The solution(s) follow. <!-- {% call solution() %}{% endcall %} -->",
        "{% for solution in [1, 2] %}{{ solution }}{% endfor %}",
        '{% include "part" ~ params.week ~ ".md" %}',
    ],
)
def test_a_report_that_only_uses_the_word_has_nothing_hidden(project, body):
    project.write("part4.md", "A solution(1).")
    files = project.build(DRAWN, body=body + '\n\n{{ code("m") }}').snapshot()
    assert "models/m.json" in files and b"9137" in files["spec.html"]


def test_changes_show_a_student_no_answer_where_only_the_body_says_to_hide(project):
    spec = DRAWN + "labels: {truth: The true slope}"
    body = "{{ changes() }}\n\n{% call solution() %}{% endcall %}"
    project.build(spec, body=body, archive=True).build(params={"beta": "0.7312"}, archive=True)
    assert "<table" in project.text("spec.html") and not re.search(r"0\.731|true slope", project.text("spec.html"))


@pytest.mark.parametrize("value", ["2 * params.beta", "params['beta']", "numbers.truth"])
def test_code_does_not_show_a_student_a_live_value_in_a_figures_title(project, value):
    figure = f'figures: {{f: {{kind: scatter, data: d, x: x, y: y, layers: [], title: "Slope {{{{ {value} }}}}"}}}}'
    assert "would show students" in project.refuse(DRAWN, figure, body=QUESTION.replace('"m"', '"f"'))


def test_a_key_is_named_so_unless_its_file_name_reads_a_parameter_that_its_edition_sets(project):
    spec = "params: {s: a, student: 7}\neditions: {student: {}, key: {solutions: true, s: b}}\n"
    spec += "document: {formats: html, file_name: 'ps-{{ params.NAME }}'}"
    assert "key/ps-7-key.html" in project.build(spec.replace("NAME", "student")).snapshot()
    assert "key/ps-b.html" in project.build(spec.replace("NAME", "s")).snapshot()


def test_a_studys_code_does_not_show_how_the_source_of_a_saved_dataset_was_drawn(project):
    spec = """
        params: {solutions: false}
        data:
          drawn: {seed: 9137, simulate: {x: rnorm(20), y: 0.7311 * x + rnorm(20)}}
          clean: {from: drawn, steps: [drop_na], save: csv}
        models: {m: {data: clean, formula: y ~ x}}
        analyses: {s: {kind: monte_carlo, model: m, term: x, replications: 10}}
        document: {body: body.md, formats: html}
        """
    assert "how the saved dataset clean was drawn" in project.refuse(spec, body='{{ code("s") }}')
    project.build(body='{% call solution() %}{{ code("s") }}{% endcall %}')
    project.build(spec.replace("data: clean", "data: drawn"), body='{{ code("s", simulation=true) }}')
    assert "0.7311" in project.text("spec.html")


UNSAVED = """
data:
  full: {seed: 9137, let: {beta: 0.7311}, simulate: {x: rnorm(20), y: beta * x + rnorm(20)}%s}
  observed: {from: full, steps: [select: [x, y]], save: csv}
models:
  m: {data: full, formula: y ~ x}
  handed_out: {data: observed, formula: y ~ x}
document: {body: body.md, formats: html}
"""


@pytest.mark.parametrize("save", ["", ", save: {editions: key}"])
def test_code_shows_a_student_how_data_are_drawn_only_when_asked_to(project, save):
    said = project.refuse(EDITIONS, UNSAVED % save, body='{{ code("m") }}')
    assert "the seed of the dataset full" in said and 'code("m", simulation=true)' in said and "[key]" not in said
    sheet = project.build(body='{{ code("m", simulation=true) }}').text("student/spec.html")
    assert "9137" in sheet and "0.7311" in sheet and "full.csv" not in sheet
    for spec, name in ((UNSAVED % save, "handed_out"), (UNSAVED % ", save: csv", "m")):
        sheet = project.build(EDITIONS, spec, body=f'{{{{ code("{name}") }}}}').text("student/spec.html")
        assert not re.search(r"9137|0\.7311", sheet)


def test_code_neither_reads_nor_lists_a_dataset_that_only_the_key_gets(project):
    spec = 'data: {d: {csv: "word\\nBILBY", save: {editions: [%s]}}}\ndocument: {body: body.md, formats: html}'
    assert "add their edition" in project.refuse(EDITIONS, spec % "key", body='{{ code("d") }}')
    assert "data/d.csv" in project.build(EDITIONS, spec % "student, key").text("student/spec.html")

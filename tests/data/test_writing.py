import io
import subprocess
from datetime import date, datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regpress.data.frame import Frame
from regpress.data.writing import WRITERS
from regpress.expressions.vector import Vector, days_of, number, text
from regpress.notices.faults import Fault
from support import REFERENCE, as_lists, close_to, program, read

WORDS = st.sampled_from(["a", "Łódź", "x,y", 'say "hi"', "=1+1", "-minus", "two words", "東京"])
ROWS = st.lists(
    st.tuples(
        st.none() | st.floats(-1e12, 1e12, allow_subnormal=False),
        st.none() | WORDS,
        st.none() | st.dates(date(1901, 1, 1), date(2200, 1, 1)),
    ),
    max_size=8,
)


@pytest.mark.parametrize("extension", WRITERS)
@settings(max_examples=25)
@given(ROWS)
def test_what_is_written_reads_back(extension, rows):
    numbers, words, days = zip((0.5, "first", date(2020, 1, 1)), *rows)
    dates = Vector(np.array([day and days_of(day) for day in days], dtype=float), "date")
    frame = Frame({"id": number(range(len(numbers))), "y": number(numbers), "word": text(words), "day": dates})
    found = as_lists(read(WRITERS[extension](frame)))
    assert found == as_lists(frame) | {"y": close_to(numbers, 1e-15)}


def test_a_formula_opens_in_a_spreadsheet_as_text():
    frame = Frame({"=head": text(["=1+1", "@SUM(A1)", "-5"])})
    assert WRITERS["csv"](frame) == b"'=head\n'=1+1\n'@SUM(A1)\n-5\n"
    cells = [row[0] for row in openpyxl.load_workbook(io.BytesIO(WRITERS["xlsx"](frame))).active.iter_rows()]
    assert [(cell.value, cell.data_type) for cell in cells[:2]] == [("=head", "s"), ("=1+1", "s")]


def test_r_reads_our_rds_as_the_data_frame_that_it_saved(tmp_path):
    (tmp_path / "ours.rds").write_bytes(WRITERS["rds"](read((REFERENCE / "survey.rds").read_bytes())))
    script = "files <- commandArgs(TRUE); cat(all.equal(readRDS(files[1]), readRDS(files[2])))"
    done = subprocess.run(
        [program("Rscript"), "-e", script, tmp_path / "ours.rds", REFERENCE / "survey.rds"],
        capture_output=True,
        text=True,
    )
    assert done.stdout == "TRUE", done.stdout + done.stderr


@pytest.mark.parametrize("extension", ["dta", "rds"])
def test_a_saved_file_keeps_codes_and_labels(extension):
    survey = read((REFERENCE / "values" / "survey.dta").read_bytes())
    found = read(WRITERS[extension](survey))
    assert as_lists(found) == as_lists(survey)
    for name in ("risk", "job", "age"):
        assert found[name].value_labels == survey[name].value_labels
        assert found[name].as_codes().tolist() == survey[name].as_codes().tolist()


def test_a_float_column_is_saved_for_stata_as_one():
    stored = Vector(np.array([0.1], dtype=np.float32).astype(float), single_precision=True)
    found = read(WRITERS["dta"](Frame({"x": stored})))["x"]
    assert found.single_precision
    assert found.tolist() == stored.tolist()


def workbook_cells(column):
    sheet = openpyxl.load_workbook(io.BytesIO(WRITERS["xlsx"](Frame({"x": column})))).active
    return [row[0].value for row in sheet.iter_rows(min_row=2)]


def test_a_workbook_has_as_text_what_it_has_no_value_for():
    days = [date(1850, 6, 1), date(1900, 2, 28), date(1900, 3, 1)]
    column = Vector(np.array([days_of(day) for day in days]), "date")
    assert workbook_cells(column) == ["1850-06-01", "1900-02-28", datetime(1900, 3, 1)]
    assert read(WRITERS["xlsx"](Frame({"id": number([1, 2, 3]), "day": column})))["day"].tolist() == days
    assert workbook_cells(number([1, -np.inf])) == [1, "-Inf"]


def test_a_workbook_keeps_text_whole_or_refuses_it():
    words = ["a" * 32_767, "<r>a & b</r>"]
    assert workbook_cells(text(words)) == words
    with pytest.raises(Fault, match=r"32,768 characters.*csv"):
        workbook_cells(text(["a" * 32_768]))

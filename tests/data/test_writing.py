import io
import subprocess
from datetime import date

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regpress.data.frame import Frame
from regpress.data.writing import WRITERS
from regpress.expressions.vector import Vector, days_of, number, text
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

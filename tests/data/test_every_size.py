"""A file reads the same by the general reader, by the quick one for large files, and with only some of its columns."""

import csv
import io
import random

import pytest

from regpress.data.reading import delimited
from regpress.data.reading.files import read_file
from regpress.data.reading.options import Reading, ReadOptions
from regpress.notices.faults import Fault
from regpress.spec.validation import validate

ROWS = 640
ORDINARY = {
    "name": lambda draw, row: draw.choice(["Acme", "Bolt", "Cogs, Inc.", "Dyno"]),
    "id": lambda draw, row: str(row + 1),
    "count": lambda draw, row: str(draw.randint(0, 90)),
    "constant": lambda draw, row: "1",
    "fraction": lambda draw, row: f"{draw.gauss(5, 3):.2f}",
    "comma": lambda draw, row: f"{draw.uniform(0, 90):.1f}".replace(".", ","),
    "thousands": lambda draw, row: f"{draw.randint(1, 90_000):,}",
    "unclear": lambda draw, row: f"{draw.uniform(1, 9):.3f}",
    "year": lambda draw, row: str(1990 + row % 30),
    "day": lambda draw, row: f"2020-03-{row % 28 + 1:02}",
}
SURPRISES = [
    *("", "NA", "NULL", "n/a", ".", "NaN", "-nan", ":", "-", "-99", "-99,0", "None"),
    *("3 b", "3 e", "1,5", "7,25", "2.5", "1,234", "007", "(1)", "12%", "1776", "two\nlines", 'a "word"'),
]
LABELS = ["", "Total", "Total (all states)", "Average", "World", "GENERAL MOTORS", "Source: a survey"]
OPTIONS = [{}, {}, {}, {"layout": "plain"}, {"missing": ["-99", "-99,0"]}, {"decimal": ","}]


def summary_of(rows, kinds, draw):
    """A last row with a label, and sums, means or nothing in the columns of plain numbers."""
    statistic = draw.choice([sum, lambda values: sum(values) / len(values), None])
    cells = [
        f"{statistic([float(row[column]) for row in rows]):.2f}" if statistic and kind in ("count", "fraction") else ""
        for column, kind in enumerate(kinds)
    ]
    return [cells[0] or draw.choice(LABELS), *cells[1:]]


def random_file(draw):
    """Return a file's text, its columns' names and its number of rows. Surprises come in pairs, mostly far down."""
    kinds = draw.choices(list(ORDINARY), [4, 1, 4, 1, 3, 1, 1, 1, 1, 1], k=draw.randint(2, 4))
    names = [f"{kind}_{column}" for column, kind in enumerate(kinds)]
    rows = [[ORDINARY[kind](draw, row) for kind in kinds] for row in range(ROWS)]
    last = [summary_of(rows, kinds, draw)] if draw.random() < 0.3 else []
    for cell in draw.sample(SURPRISES, draw.randint(0, 3)):
        for _ in range(2):
            rows[draw.choice([0, 20, 320, 500, 501, -1])][draw.randrange(len(kinds))] = cell
    if draw.random() < 0.2:
        rows.insert(draw.choice([10, 400, ROWS]), draw.choice([[], [""] * len(kinds)]))
    text = io.StringIO()
    csv.writer(text, delimiter=draw.choice(",,;\t"), lineterminator="\n").writerows([names, *rows, *last])
    return text.getvalue(), names, sum(bool(row) for row in [*rows, *last])


def outcome(text, options, wanted=None):
    """Return the columns and the warnings, or the message of a refusal and no warnings."""
    warnings = []
    reading = Reading("file", validate(ReadOptions, options, {}), warnings.append, wanted and frozenset(wanted))
    try:
        frame = read_file(text.encode, reading)
    except Fault as fault:
        return str(fault), []
    columns = {name: (column.kind, column.tolist(), column.objection) for name, column in frame.columns.items()}
    return columns, sorted(warning.message for warning in warnings)


@pytest.mark.parametrize("seed", range(60))
def test_a_file_reads_the_same_at_every_size_and_whichever_columns_are_used(seed, monkeypatch):
    draw = random.Random(seed)
    text, names, rows = random_file(draw)
    options = draw.choice(OPTIONS)
    small, warnings = outcome(text, options)
    monkeypatch.setattr(delimited, "LARGE", 0)
    assert outcome(text, options) == (small, warnings)
    if isinstance(small, str):
        return
    if not any(warning.startswith("left out") for warning in warnings):
        assert [len(values) for _, values, _ in small.values()] == [rows] * len(small)
    for name in set(names) & set(small):
        assert outcome(text, options, [name])[0][name] == small[name]


@pytest.mark.parametrize("row", [5, 9_000])
@pytest.mark.parametrize("mark", ["NULL", "NaN", "."])
def test_a_mark_that_an_unused_column_shows_to_be_missing_is_missing_among_text(mark, row):
    lines = [f"{index % 7}.5,a long name of a group,{index % 5}.25" for index in range(20_000)]
    lines[row] = f"1.5,{mark},{mark}"
    columns, _ = outcome("\n".join(["y,group,unused", *lines]), {}, ["y", "group"])
    assert columns["group"][1][row] is None


def test_decimal_commas_far_down_an_unused_column_settle_a_used_one():
    lines = ["1,250\t7\ta long name of a group"] * 20_000 + ["1,250\t3,1\tx", "1,250\t19,5\tx"]
    columns, _ = outcome("\n".join(["x\tunused\tgroup", *lines]), {}, ["x"])
    assert set(columns["x"][1]) == {1.25}


@pytest.mark.parametrize(("label", "is_left_out"), [("Total (all states)", True), ("", False), ("World", False)])
def test_a_large_files_totals_need_no_general_reader(label, is_left_out, monkeypatch):
    monkeypatch.delattr(delimited, "read_grid")
    x = [index % 50 for index in range(20_000)]
    text = "state,rate,x\n" + "".join(f"a long name of a state,0.5,{value}\n" for value in x) + f"{label},,{sum(x)}\n"
    columns, _ = outcome(text, {}, ["rate"])
    if is_left_out:
        assert columns["rate"][1] == [0.5] * len(x)
    else:
        assert "line 20002" in columns and "`range: A1:C20001`" in columns
    assert outcome(text, {"layout": "plain"}, ["x"])[0]["x"][1] == [*x, sum(x)]

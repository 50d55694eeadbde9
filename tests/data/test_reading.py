import bz2
import gzip
import io
import subprocess
import sys
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from regpress.data.reading import delimited
from regpress.notices import limits
from regpress.notices.faults import Fault
from support import REFERENCE, as_lists, read

HEAD = ["name", "day", "income", "rate"]
ROWS = [
    ["Zoë", "2020-01-31", "1234.5", "0.25"],
    ["São Paulo", "2020-02-14", "-20", ""],
    ["Ann", "2021-12-25", "1000000.75", "1.5"],
]
CLEAN = {
    "name": ["Zoë", "São Paulo", "Ann"],
    "day": [date(2020, 1, 31), date(2020, 2, 14), date(2021, 12, 25)],
    "income": [1234.5, -20, 1000000.75],
    "rate": [0.25, None, 1.5],
}


def joined(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def changed(column, *cells):
    return [
        HEAD,
        *(
            [cell if name == column else original for name, original in zip(HEAD, row)]
            for row, cell in zip(ROWS, cells)
        ),
    ]


def zipped(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("data.csv", text)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


TEXT = joined([HEAD, *ROWS])
TYPED = [HEAD, *([n, datetime(d.year, d.month, d.day), i, r] for n, d, i, r in zip(*CLEAN.values()))]
AS_PEOPLE_SAVE_IT = {
    "clean": TEXT,
    "tabs": joined([HEAD, *ROWS], "\t"),
    "decimal commas": joined([HEAD, *ROWS], ";").replace(".", ","),
    "European thousands": joined(changed("income", "1.234:5", "-20", "1.000.000:75"), ";")
    .replace(":", ",")
    .replace("0.25", "0,25")
    .replace(";1.5", ";1,5"),
    "thousands": joined(changed("income", '"1,234.5"', "-20", '"1,000,000.75"')),
    "currency and brackets": joined(changed("income", "$1234.5", "($20)", "$1000000.75")),
    "trailing minus": joined(changed("income", "1234.5", "20-", "1000000.75")),
    "true minus": TEXT.replace("-20,", "−20,"),
    "full-width digits": TEXT.replace("1234.5", "１２３４.５"),
    "no-break space": TEXT.replace("São Paulo", "São\u00a0Paulo"),
    "title rows": "Household survey\n\nWave 3,,,\n" + TEXT,
    "units row": joined([HEAD, ["", "", "USD", "per cent"], *ROWS]),
    "empty rows": TEXT.replace("\nAnn", "\n,,,\n\nAnn") + ",,,\n",
    "footnotes": TEXT + "\nSource: a survey, 2021\n* provisional\n",
    "padding": TEXT.replace(",", " , "),
    "separator hint": "sep=;\n" + joined([HEAD, *ROWS], ";"),
    "dot for missing": joined(changed("rate", "0.25", ".", "1.5")),
    "n/a for missing": joined(changed("rate", "0.25", "n/a", "1.5")),
    "day first": joined(changed("day", "31/01/2020", "14/02/2020", "25/12/2021")),
    "month first": joined(changed("day", "1/31/2020", "2/14/2020", "12/25/2021")),
    "month names": joined(changed("day", "31 Jan 2020", '"February 14, 2020"', "25dec2021")),
    "BOM and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "Windows-1252": TEXT.encode("cp1252"),
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "zip": zipped(TEXT),
    "workbook": workbook(data=TYPED),
    "workbook with a cover": workbook(
        about=[["A survey of households"]], data=[["Table 1"], [], *TYPED, [], ["Note: made up"]]
    ),
}


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_IT)
def test_a_file_as_people_save_it_reads_like_a_clean_one(form):
    assert as_lists(read(AS_PEOPLE_SAVE_IT[form])) == CLEAN


@pytest.mark.parametrize(
    "form", [name for name, data in AS_PEOPLE_SAVE_IT.items() if isinstance(data, str) and name != "footnotes"]
)
def test_the_reader_of_large_files_agrees_with_the_general_one(form, monkeypatch):
    top, first, rest = AS_PEOPLE_SAVE_IT[form].partition("Zoë")
    text = top + (first + rest) * 200
    general = as_lists(read(text))
    monkeypatch.setattr(delimited, "LARGE", 0)
    assert as_lists(read(text)) == general and len(general["name"]) == 600


ROW = "2020-01-31T09:00:00+01:00;7;0.125;1,234.50;Ann\n"
# What may stand far down a large file, and whether the quick reader copes with it alone.
SURPRISES = {
    "nothing": (ROW, True),
    "missing marks": ("NA;..;n/a;;n/a\n", True),
    "empty rows": ("\n;;;;\n", True),
    "other dates": ("31 Jan 2020;-7;1e-3;12;Bob\n", True),
    "an impossible date": (ROW.replace("01-31", "02-31"), True),
    "a code": (ROW.replace(";7;", ";007;"), True),
    "a long id": (ROW.replace(";7;", ";9007199254740993;"), True),
    "a stray word": (ROW.replace("0.125", "None"), True),
    "a footnote": (ROW.replace("1,234.50", "(1)"), True),
    "a currency": (ROW.replace("1,234.50", "$5"), True),
    "a decimal comma": (ROW.replace(";7;", ";7,5;"), True),
    "a flag": (ROW.replace(";7;", ";7 p;"), True),
    "a line break in quotes": (ROW.replace("Ann", '"A;\n""nn"""'), True),
    "a repeated header": ("t;n;x;amount;who\n", False),
    "a heading": ("SECOND HALF;;;;\n", False),
    "a short row": ("2020-01-31;7\n", False),
}


@pytest.mark.parametrize("surprise", SURPRISES)
def test_large_and_small_files_give_the_same_values_and_warnings(surprise, monkeypatch):
    line, is_quick = SURPRISES[surprise]
    text = "Title\n\nt;n;x;amount;who\n" + ROW * 650 + line + ROW * 5 + '\n"Notes:\ntwo lines"\n'

    def outcome():
        frame = read(text, warnings := [], missing={"x": [0.001]})
        objections = [column.objection for column in frame.columns.values()]
        return as_lists(frame), objections, sorted(warning.message for warning in warnings)

    general = outcome()
    monkeypatch.setattr(delimited, "LARGE", 0)
    if is_quick:
        monkeypatch.delattr(delimited, "read_grid")
    assert outcome() == general


def test_a_large_file_is_read_without_pandas():
    script = (
        "import sys; from support import read; "
        "read('t,n,x,who\\n' + '2020-01-31 09:00,\"1,234\",0.5,Ann\\n,,,\\n' * 20_000); "
        "assert 'pyarrow' in sys.modules and 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=REFERENCE.parent)


def test_a_large_file_keeps_the_digits_of_tiny_numbers():
    values = read("a,b\n" + "0.00000000000000000012345,1\n" * 20_000)["a"].values
    assert (values == 1.2345e-19).all()


def test_a_surprise_far_down_a_large_file_is_seen():
    frame = read("y,code\n" + "1.5,12\n" * 70_000 + "3.O,007\n" + "1.5,12\n" * 100)
    assert "3.O" in frame["y"].objection.message and frame["code"].used_levels() == ["007", "12"]


@pytest.mark.parametrize(
    ("data", "key", "setting", "expected"),
    [
        ("d,y\n03/04/2020,1\n05/06/2020,2\n", "types", {"d": "dmy"}, date(2020, 4, 3)),
        ("d;y\n21.358;1\n4.100;2\n", "decimal", ",", 21358),
        (workbook(a=[["d", "y"], [1, 2], [3, 4]], b=[["d", "y"], [5, 6], [7, 8]]), "sheet", "b", 5),
    ],
    ids=["date", "number", "sheet"],
)
def test_an_ambiguous_file_is_refused_with_the_key_that_settles_it(data, key, setting, expected):
    with pytest.raises(Fault, match=key):
        read(data)
    assert read(data, **{key: setting})["d"].tolist()[0] == expected


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "empty"),
        ('a,b\n1,"x\n2,y\n', "never closed"),
        ("a,b\n1,2\n3,4\n5,6,7\n8,9\n", "line 4"),
        ("1.5,2\n3,4\n", "header"),
        ("<html><p>Sign in</p>", "not a table"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "damaged"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(data, words):
    with pytest.raises(Fault, match=words):
        read(data)


def test_nothing_is_skipped_or_retyped_in_silence():
    read("Title\n\nzip,country,y\n01001,NA,1\n\n02002,DE,2\n\nSource: here\n", warnings := [])
    for words in ("above the header", "empty row", "notes under", "01001", "two-letter"):
        assert any(words in warning.message for warning in warnings), warnings


def test_a_stray_word_is_refused_only_where_the_column_is_used(project):
    data = 'data:\n  d: {csv: "y,x,z\\n1,1,1\\n2,3.O,4\\n4,2,2\\n3,5,7"}'
    project.build(data, "models: {m: {formula: y ~ z}}")
    assert "'3.O'" in project.refuse(data, "models: {m: {formula: y ~ x}}")


@pytest.mark.parametrize("extension", ["rds", "RData", "dta", "sav"])
def test_files_that_r_saved_keep_levels_dates_and_labels(extension):
    frame = read((REFERENCE / f"survey.{extension}").read_bytes())
    assert as_lists(frame) == {
        "y": [1.5, 2, None, 4],
        "grade": ["low", "high", None, "low"],
        "day": [date(2020, 1, 31), None, date(1969, 12, 31), date(2024, 2, 29)],
        "note": ["a", "Łódź", "b", "c"],
    }
    assert frame["grade"].levels == ("low", "high") and frame.labels == {"y": "Test score"}


def test_parquet():
    import pandas as pd

    assert as_lists(read(pd.DataFrame(CLEAN).to_parquet())) == CLEAN


def test_a_compression_bomb_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    for data in (gzip.compress(b"0" * 20_000), zipped("0" * 20_000)):
        with pytest.raises(Fault, match="limit"):
            read(data)


def test_missing_codes_may_be_given_by_column():
    data = "age,score,answer\n88,88,yes\n99,2,refused\n40,99.0,no\n"
    frame = read(data, missing={"Score": [88, 99], "answer": "refused"})
    assert as_lists(frame) == {"age": [88, 99, 40], "score": [None, 2, None], "answer": ["yes", None, "no"]}
    with pytest.raises(Fault, match="did you mean score"):
        read(data, missing={"scor": [88]})


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_list_of_choices_does_not_change_the_decimal_mark(separator):
    frame = read(joined([["income", "sources"], ['"45,000"', '"1,3"'], ["900", "2"], ["50", '"2,4"']], separator))
    assert frame["income"].tolist() == [45000, 900, 50]
    assert frame["sources"].tolist() == ["1,3", "2", "2,4"]


@pytest.mark.parametrize("data", ['income,other\n"45,000","3,1"\n900,2\n', "income;other\n45.000;1,3\n900;2\n"])
def test_one_cell_does_not_decide_what_another_column_means(data):
    with pytest.raises(Fault, match="decimal"):
        read(data)


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ("None 2 None None 1", "zero_or_missing"),
        ("4.5 (1) 3.25", "unclear_brackets"),
        ("-4.5 (12.5) 3.25", "unclear_brackets"),
        ("12% 0.15 30%", "partly_per_cent"),
        ("12 30_s 15", "stray_cells"),
    ],
)
def test_a_cell_with_two_meanings_is_not_made_a_number(cells, code):
    rows = [["a", cell.replace("_", " ")] for cell in cells.split()]
    assert read(joined([["name", "x"], *rows]))["x"].objection.code == code


def test_declared_numbers_read_brackets_as_minus_signs():
    assert read("n,x\na,4.5\nb,(1)\n", types={"x": "number"})["x"].tolist() == [4.5, -1]


@pytest.mark.parametrize("gap", "-/")
def test_a_two_digit_year_needs_its_order(gap):
    data = "day,x\n20-01-15,1\n21-02-16,2\n".replace("-", gap)
    with pytest.raises(Fault, match="types"):
        read(data)
    assert read(data, types={"day": "ymd"})["day"].tolist()[0] == date(2020, 1, 15)
    assert read(data, types={"day": "dmy"})["day"].tolist()[0] == date(2015, 1, 20)


@pytest.mark.parametrize("cell", ["20.01.15", "20-Jan-15", "1/20/15", "2015-01-20"])
def test_a_date_with_one_reading_needs_no_order(cell):
    assert read(f"day,x\n{cell},1\n")["day"].tolist() == [date(2015, 1, 20)]


@pytest.mark.parametrize("zone", ["+01:00", "-0800", "+01", "Z", ""])
def test_a_time_keeps_the_clock_and_day_that_the_file_shows(zone):
    assert read(f"t,x\n2020-01-01T00:30:00{zone},1\n")["t"].tolist() == [datetime(2020, 1, 1, 0, 30)]


def test_an_archives_metadata_are_passed_over():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("Metadata_Country.csv", "a,b\n1,2\n")
        archive.writestr("API_data.csv", TEXT)
    assert as_lists(read(buffer.getvalue())) == CLEAN


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ("sex,x\n" + "male,1\n" * 5 + "Male,2\n", "two_spellings"),
        ("date,x\n43861,1\n43875,2\n", "day_numbers"),
        ("n,x\na,1\nb,2 p\n", "flags_dropped"),
    ],
)
def test_a_likely_slip_gets_a_warning(data, code):
    read(data, warnings := [])
    assert [warning.code for warning in warnings] == [code]

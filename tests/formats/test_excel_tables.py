import io
import zipfile

import openpyxl
import pytest

from regpress.formats.tables import table_file
from regpress.formats.templates import Templates
from regpress.notices.faults import Fault
from regpress.tables.table import Cell, RowBlock, Table, heading, line, stub
from regpress.text.inline import Text
from regpress.text.markup import Parsed
from regpress.text.nodes import LineBreak, Plain, Superscript


def workbook(table, name="t"):
    return table_file(table, name, "xlsx", Templates(), pytest.fail)


def sheet_of(table, name="t"):
    return openpyxl.load_workbook(io.BytesIO(workbook(table, name)), rich_text=True).active


def column_of(cells, **settings):
    return Table(head=(), body=tuple(RowBlock(((cell,),)) for cell in cells), **settings)


# Each cell, and the format that prints it by the rules of ECMA-376, 18.8.31.
FORMATS = [
    (Cell(number="1.23", value=1.23456), "0.00"),
    (Cell(number="-1.235", stars="***", value=-1.23456), '0.000"***"'),
    (Cell(number="(0.12)", value=0.1234), '"("0.00")"'),
    (Cell(number="(-0.12)", value=-0.1234), '"("0.00")";"("-0.00")"'),
    (Cell(number="12,346", value=12345.6), "#,##0"),
    (Cell(number="-.05", value=-0.0512), "#.00"),
    (Cell(number="27.5%", value=0.27512), "0.0%"),
    (Cell(number="27.5%", value=27.512), '0.0"%"'),
    (Cell(number="+3.1%", value=0.0312), "+0.0%;-0.0%"),
    (Cell(number="−$1,200", value=-1200.2), '"$"#,##0'),
    (Cell(number="N = 245", value=245), '"N = "0'),
    (Cell(number="T1: 245", value=245), '"T1: "0'),
    (Cell(number="<0.001", value=1e-9), '[<0.001]"<0.001";0.000'),
    (Cell(number="[<.001]", value=0.0), '[<0.001]"[<.001]";"["#.000"]"'),
    (Cell(number=">99.9%", value=0.99999), '[>0.999]">99.9%";0.0%'),
    (Cell(number="0.00", value=-0.001), "[<-0.005]-0.00;[<0]0.00;0.00"),
    (Cell(number="0.12", value=0.125), '[=0.125]"0.12";0.00'),
    (Cell(number="0.38", value=0.375), "0.00"),
    (Cell(number="1.23e-12", value=1.234e-12), "0.00E+00"),
    (Cell(number="0.30", stars="*", marks="a,c", value=0.3), '0.00"*ᵃ,ᶜ"'),
    (Cell(number="3", beside="kg", stars="*", stars_after="beside", value=3), '0" kg*"'),
    (Cell(number='3";@', value=3), r"0\"\;\@"),
]


def test_a_value_is_an_unrounded_number_whose_format_prints_the_cell():
    written = [cell for (cell,) in sheet_of(column_of([cell for cell, _ in FORMATS])).rows]
    assert [(cell.value, cell.number_format) for cell in written] == [(cell.value, code) for cell, code in FORMATS]


def test_a_format_has_the_marks_of_the_file_whatever_the_language():
    cells = [Cell(number="1.234,57\u00a0€", value=1234.567), Cell(number="1\u202f235", value=1234.567)]
    sheet = sheet_of(column_of(cells, decimal=","))
    assert [cell.number_format for (cell,) in sheet.rows] == ['#,##0.00"\u00a0€"', "#,##0"]


def test_numbers_are_padded_to_line_up():
    cells = [
        Cell(number="1.50", stars="**", value=1.5, align="decimal"),
        Cell(number="(0.2)", value=0.2, align="decimal"),
    ]
    assert [cell.number_format for (cell,) in sheet_of(column_of(cells)).rows] == ['0.00"**"_)', '"("0.0")"_*_*_0']


def test_a_cell_with_several_numbers_or_none_is_text():
    cells = [
        Cell(number="12/340"),
        Cell(number="1.23", beside="(0.98 to 1.54)", value=1.23),
        Cell(number="Inf", value=float("inf")),
        Cell(number="7.0", value=3.0),
        Cell(number="7.0", value=-7.0),
    ]
    written = [str(cell.value) for (cell,) in sheet_of(column_of(cells)).rows]
    assert written == ["12/340", "1.23 (0.98 to 1.54)", "Inf", "7.0", "7.0"]


def test_text_stays_text():
    texts = ["=1+1", "+x", "-x", "@x", "{=A1}", "http://example.org", "001", "1e5", "TRUE", "<r><t>x</t></r>"]
    rows = [line(text, [heading(text, span=2)]) for text in texts]
    table = Table(head=(), body=tuple(rows), caption=Text.literal("=2+2"))
    cells = [cell for row in sheet_of(table).rows for cell in row if cell.value]
    assert [str(cell.value) for cell in cells] == ["=2+2", *(text for text in texts for _ in range(2))]
    assert all(cell.data_type == "s" and cell.quotePrefix and not cell.hyperlink for cell in cells)


def test_the_layout_of_a_table():
    two_lines = Parsed.of([Plain("Wage"), LineBreak(), Plain("OLS"), Superscript("a")])
    table = Table(
        head=((Cell(), heading("Both", span=2, ruled=True)), (Cell(), heading(two_lines), heading("B"))),
        body=(
            RowBlock(title=Text("Panel")),
            RowBlock(((stub(Text("A *b*"), 2), Cell(number="123,456,789.00", value=123456789), Cell()),)),
            RowBlock(((stub(Text(r"$\hat{\sigma}^2_u$")), Cell(), Cell()),), rule_above=True),
        ),
        caption=Text("Caption"),
        notes=(Text("A note. " * 30),),
        legend=(("*", "0.05"),),
    )
    sheet = sheet_of(table)
    assert [str(sheet[at].value) for at in ("A1", "B3", "A6", "A8")] == [
        "Caption",
        "Wage\nOLSa",
        "σ̂u2",
        "*p\xa0<\xa00.05",
    ]
    assert [run.font.vertAlign for run in sheet["A6"].value] == [None, "subscript", "superscript"]
    assert sheet["B3"].value[-1].font.vertAlign == "superscript" and sheet["A5"].value[-1].font.i
    assert set(map(str, sheet.merged_cells.ranges)) == {"A1:C1", "B2:C2", "A4:C4", "A7:C7", "A8:C8"}
    assert sheet["A2"].border.top.style == "medium" and sheet["B2"].border.bottom.style == "thin"
    assert [sheet[f"A{row}"].border.bottom.style for row in range(2, 7)] == [None, "thin", None, "thin", "medium"]
    assert sheet["A5"].alignment.indent == 2 and sheet.freeze_panes == "B4"
    assert sheet.column_dimensions["B"].width > len("123,456,789.00")
    assert sheet.row_dimensions[3].height == 30 and sheet.row_dimensions[7].height >= 60
    assert workbook(table) == workbook(table)
    assert b"2000-01-01" in zipfile.ZipFile(io.BytesIO(workbook(table))).read("docProps/core.xml")


@pytest.mark.parametrize(("name", "title"), [("a" * 40, "a" * 31), ("'a/b:c'", "-a-b-c-"), ("history", "history_")])
def test_a_sheet_has_a_name_that_excel_allows(name, title):
    assert sheet_of(column_of([stub("x")]), name).title == title


def test_ties_give_way_to_the_limit_on_number_formats_and_stay_numbers():
    values = [2 * index + 0.5 for index in range(300)]
    sheet = sheet_of(column_of([Cell(number=f"{value:.0f}", value=value) for value in values]))
    assert [(cell.value, cell.number_format) for (cell,) in sheet.rows] == [(value, "0") for value in values]


def test_a_cell_is_text_where_its_format_would_pass_a_limit():
    cells = [Cell(number="1 " + "x" * length, value=1) for length in range(300, 0, -1)]
    written = [cell for (cell,) in sheet_of(column_of(cells)).rows]
    codes = {cell.number_format for cell in written if cell.value == 1}
    assert len(codes) == 200 and max(map(len, codes)) < 255
    assert all(cell.value in (1, given.number) for cell, given in zip(written, cells))


def test_what_a_worksheet_cannot_hold_is_refused_and_fits_a_csv():
    wide = Table(head=((stub("x"),) * 16_385,), body=())
    for table, message in [(wide, "16,385 columns"), (column_of([stub("x" * 32_768)]), "32,768 characters")]:
        with pytest.raises(Fault, match=f"{message}.* as csv"):
            workbook(table)
        assert len(table_file(table, "t", "csv", Templates(), pytest.fail)) > 32_767
    assert len(sheet_of(column_of([stub("x" * 32_767)]))["A1"].value) == 32_767

"""The layout rule, on small invented files in the styles that offices and survey tools publish."""

import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from regpress.notices.faults import Fault
from support import as_lists, read


def sheet(rows, *merges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merges:
        book.active.merge_cells(cells)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def as_csv(rows):
    width = max(map(len, rows))
    padded = [[*row, *[None] * (width - len(row))] for row in rows]
    return "".join(",".join("" if cell is None else f'"{cell}"' for cell in row) + "\n" for row in padded)


GERMAN = """Tabelle: 11111-0001
Mieten: Musterland, Monate;;;
Musterland;;;
;;Mietindex;Zum Vormonat
;;2020=100;in (%)
2021;Januar;101,5;.
2021;Februar;101,5;-
2021;März;102,0;+0,5
2021;April;...;...
__________
"Bis 2020: alte Gewichte;

ab 2021: neue."
© Musteramt, 2021
Stand: 03.05.2021 / 08:00:00
"""
SURVEY = """StartDate,Finished,Q1,Q2
Start Date,Finished,"How far, in miles?",Which way?
"{""ImportId"":""startDate""}","{""ImportId"":""finished""}","{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"
2024-03-01 09:00:00,True,4,North
2024-03-01 09:30:00,False,,
"""
FILES = {
    "questions over answers that are all words": (
        "Id,Q1,Q2\nResponse ID,What is your sex?,How are you?\nR_1,Male,Very well\nR_2,Female,Not well\n",
        {"Id": ["R_1", "R_2"], "Q1": ["Male", "Female"], "Q2": ["Very well", "Not well"]},
    ),
    "comments that look like a table": ("# x,y,z\n# 1,2,3\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
    "a table of footnotes with no gap above it": (
        "Area,Year,Value\nChad,2019,15.5\nPeru,2019,no data\nMali,2019,9.5\nfnSeqID,Footnote\n1,Provisional\n",
        {"Area": ["Chad", "Peru", "Mali"], "Year": [2019] * 3, "Value": [15.5, None, 9.5]},
    ),
    "numbered columns, one of them words": (
        "State,Pop,Area\n1,2,3\nGoa,100,10\nAssam,200,20\nBihar,250,25\n",
        {"State": ["Goa", "Assam", "Bihar"], "Pop": [100, 200, 250], "Area": [10, 20, 25]},
    ),
    "columns numbered in brackets": (
        "No.,Pop,Area\n(1),(2),(3)\n1,100,10\n2,200,20\n",
        {"No.": [1, 2], "Pop": [100, 200], "Area": [10, 20]},
    ),
    "a first row that happens to count up": (
        "id,x,y\n1,2,3\n2,5,1\n3,4,4\n",
        {"id": [1, 2, 3], "x": [2, 5, 4], "y": [3, 1, 4]},
    ),
    "series numbers with no caption": (
        "Month,Food,Fuel\n,15411,32412\n2020-01,91.5,92.5\n2020-02,93.5,94\n2020-03,95.5,97\n",
        {"Month": ["2020-01", "2020-02", "2020-03"], "Food": [91.5, 93.5, 95.5], "Fuel": [92.5, 94, 97]},
    ),
    "weights over price indices, and their change under them": (
        "Year,Food,Fuel\nWeights,154,32\n2019,91.5,92.5\n2020,93.5,94\n2021,95.5,97\n\n% change on year,2.1,3.2\n",
        {"Year": [2019, 2020, 2021], "Food": [91.5, 93.5, 95.5], "Fuel": [92.5, 94, 97]},
    ),
    "years with notes as names": (
        "Area,2021 [note 1],2022 [p]\nNorth,500.5,[x]\nSouth,700,720\n",
        {"Area": ["North", "South"], "2021 [note 1]": [500.5, 700], "2022 [p]": [None, 720]},
    ),
    "a footer with values": (
        "name,x,y\nA,1,2\nB,3,4\nC,5,7\n\nLast updated,2024-01-01,\nContact,555,\n",
        {"name": ["A", "B", "C"], "x": [1, 3, 5], "y": [2, 4, 7]},
    ),
    "more attributes than periods, some of them numbers": (
        ",Employed\nUnit,000\nFrequency,Month\nCollection Month,1\nSeries Start,Feb-1978\nNo. Obs,3\nSeries ID,A1L\n"
        "Feb-1978,60.5\nMar-1978,61.5\nApr-1978,62.5\n",
        {"X": ["Feb-1978", "Mar-1978", "Apr-1978"], "Employed": [60.5, 61.5, 62.5]},
    ),
    "rows of transformation codes over the series": (
        "day,gdp,rate\nfactors,0,1\ntransform,5,2\n2020-03-01,25.5,1.5\n2020-06-01,26.5,1.25\n",
        {"day": [date(2020, 3, 1), date(2020, 6, 1)], "gdp": [25.5, 26.5], "rate": [1.5, 1.25]},
    ),
    "a pivot table that names its rows under the years": (
        "Dataset: Output,,,\nTime,,2019,2020\nCountry,Unit,,\nChile,Dollar,5.5,6.5\nPeru,Dollar,3.5,..\n",
        {"Country": ["Chile", "Peru"], "Unit": ["Dollar"] * 2, "2019": [5.5, 3.5], "2020": [6.5, None]},
    ),
    "series across the page, each over a row of flags": (
        "Libellé;2019;2020\nHommes;79.7;79.1\nCodes;A;P\nFemmes;85.6;85.1\nCodes;A;P\n",
        {"Libellé": ["Hommes", "Femmes"], "2019": [79.7, 85.6], "2020": [79.1, 85.1]},
    ),
    "footnotes with their numbers in a cell of their own": (
        "year,y,x\n2001,1,2\n2002,2,3\n2003,3,5\n\n1,Includes estimates.,\n2,Provisional.,\n",
        {"year": [2001, 2002, 2003], "y": [1, 2, 3], "x": [2, 3, 5]},
    ),
    "a last row with a remark and no value": (
        "id,remark,x\n1,Fine,2\n2,Late,3\n3,Did not come.,\n",
        {"id": [1, 2, 3], "remark": ["Fine", "Late", "Did not come."], "x": [2, 3, None]},
    ),
    "a provisional year with no values yet": (
        "year,y,x\n2001,1,2\n2002,2,3\n2003,3,5\n2004 (p),,\n",
        {"year": ["2001", "2002", "2003", "2004 (p)"], "y": [1, 2, 3, None], "x": [2, 3, 5, None]},
    ),
    "Eurostat's time stamp": (
        "DATAFLOW,LAST UPDATE,OBS_VALUE\nESTAT:A(1.0),14/03/24 23:00:00,4.8\n",
        {"DATAFLOW": ["ESTAT:A(1.0)"], "LAST UPDATE": [datetime(2024, 3, 14, 23)], "OBS_VALUE": [4.8]},
    ),
    "German office, wide": (
        "Tabelle: 1\nEinwohner;;\n;Stichtag;\n;31.12.2019;31.12.2020\nNord;100;110\nSüd;200;210\n____\n© Amt 2021\n",
        {"X": ["Nord", "Süd"], "31.12.2019": [100, 200], "31.12.2020": [110, 210]},
    ),
    "German office, thousands as a unit": (
        "Betriebe;;\n;Betriebe;Personen\n;Anzahl;1000\nNord;12;3,5\nSüd;14;4,5\nOst;9;1,5\n",
        {"X": ["Nord", "Süd", "Ost"], "Betriebe": [12, 14, 9], "Personen": [3.5, 4.5, 1.5]},
    ),
    "French series": (
        '"Libellé";"Pain";"Codes"\n"idBank";"010000001";""\n"Mise à jour";"02/03/2021 08:45";""\n"Période";"";""\n'
        '"2021-T1";"";""\n"2020-T4";"101.5";"P"\n"2020-T3";"100.25";"A"\n',
        {"Libellé": ["2021-T1", "2020-T4", "2020-T3"], "Pain": [None, 101.5, 100.25], "Codes": [None, "P", "A"]},
    ),
    "British series": (
        '"Title","Tea prices"\n"CDID","AB12"\n"Source dataset ID","XY"\n"PreUnit",""\n"Unit","%"\n"Decimals","1"\n'
        '"Release date","17-01-2024"\n"Important notes",\n"1999","1.5"\n"1999 Q1","2.5"\n"1999 JAN","3.5"\n',
        {"Title": ["1999", "1999 Q1", "1999 JAN"], "Tea prices": [1.5, 2.5, 3.5]},
    ),
    "tickers": (
        "Price,Close,Volume\nTicker,ABC,ABC\nDate,,\n2024-01-02,10.5,300\n2024-01-03,11,400\n",
        {"Price": [date(2024, 1, 2), date(2024, 1, 3)], "Close": [10.5, 11], "Volume": [300, 400]},
    ),
    "attributes above the names": (
        "Station,Hilltop\nUnits,mm\ndate,rain\n2020-01-01,3\n2020-01-02,4\n",
        {"date": [date(2020, 1, 1), date(2020, 1, 2)], "rain": [3, 4]},
    ),
    "a preamble that looks like a table": (
        "Survey,Households\nWave,3\n\nname,income\nAnn,10\nBob,20\n",
        {"name": ["Ann", "Bob"], "income": [10, 20]},
    ),
    "development bank": (
        '"Data Source","Indicators",\n\n"Last Updated Date","2020-01-01",\n\n"Country","Code","1960","1961",\n'
        '"Aland","ALA","","",\n"Bland","BLA","2000","2.5",\n"Cland","CLA","3","4",\n"Not classified","INX","","",\n',
        {
            "Country": ["Aland", "Bland", "Cland", "Not classified"],
            "Code": ["ALA", "BLA", "CLA", "INX"],
            "1960": [None, 2000, 3, None],
            "1961": [None, 2.5, 4, None],
        },
    ),
    "packed columns and flags": (
        "freq,geo\\TIME_PERIOD\t2018 \t2019 \nA,AA\t1.5 b\t: \nA,BB\t: c\t3 ep\n",
        {"freq": ["A", "A"], "geo": ["AA", "BB"], "2018": [1.5, None], "2019": [None, 3]},
    ),
    "names over pairs of columns": (
        ",Men,,Women,\nRegion,2019,2020,2019,2020\nNorth,1,2,3,4\nSouth,5,6,7,8\n",
        {
            "Region": ["North", "South"],
            "Men 2019": [1, 5],
            "Men 2020": [2, 6],
            "Women 2019": [3, 7],
            "Women 2020": [4, 8],
        },
    ),
    "numbered columns": (
        "name,a,b,c\n,(1),(2),(3)\nAnn,5,7,6\nBob,8,9,4\n",
        {"name": ["Ann", "Bob"], "a": [5, 8], "b": [7, 9], "c": [6, 4]},
    ),
    "numbers for names": (
        "age,1,2,3\nyoung,5,7,6\nold,8,9,4\n",
        {"age": ["young", "old"], "1": [5, 8], "2": [7, 9], "3": [6, 4]},
    ),
    "first and last rows missing": (
        "name,x,y\nAland,,\nBland,1,2\nUSA,,\nCland,3,4\nSaint Kitts and the Isles,,\nZland,,\n\nSource: none\n",
        {
            "name": ["Aland", "Bland", "USA", "Cland", "Saint Kitts and the Isles", "Zland"],
            "x": [None, 1, None, 3, None, None],
            "y": [None, 2, None, 4, None, None],
        },
    ),
    "a first row that could be years": (
        "name,x,y\nAnn,2000,1999\nBob,35,40\nCy,50,60\n",
        {"name": ["Ann", "Bob", "Cy"], "x": [2000, 35, 50], "y": [1999, 40, 60]},
    ),
    "a first row with a stray word": (
        "name,x\nAnn,absent\nBob,3\nCy,4\nDi,not there\n",
        {"name": ["Ann", "Bob", "Cy", "Di"], "x": ["absent", "3", "4", "not there"]},
    ),
    "only words": ("Staff list\n\nname,town\nAnn,Leeds\nBob,\n", {"name": ["Ann", "Bob"], "town": ["Leeds", None]}),
    "one column": ("Heights\n\ncm\n170\n180\n\nSource: a tape\n", {"cm": [170, 180]}),
    "one column of addresses": (
        "address\n12 High Street\n7 Mill Lane\n130 Park Road\n",
        {"address": ["12 High Street", "7 Mill Lane", "130 Park Road"]},
    ),
    "one column of words": ("town\nLeeds\nSt Ives\n", {"town": ["Leeds", "St Ives"]}),
    "totals": ("name,x\nAnn,1\nBob,2\nTotal,3\n", {"name": ["Ann", "Bob"], "x": [1, 2]}),
    "a repeated header": ("name,x\nAnn,1\nname,x\nBob,2\n", {"name": ["Ann", "Bob"], "x": [1, 2]}),
    "row names": ('"x" "y"\n"1" 5 6\n"2" 7 8\n', {"X": [1, 2], "x": [5, 7], "y": [6, 8]}),
    "dashes for units": ("day,x\n,-\n2020,1\n2021,2\n", {"day": [2020, 2021], "x": [1, 2]}),
    "units after a gap": ("name,x,y\n\n,kg,cm\nA,1,2\nB,3,4\n", {"name": ["A", "B"], "x": [1, 3], "y": [2, 4]}),
    "notes with numbers": (
        "name,x,y\nA,1,2\nB,3,4\n\nNotes,,\n1,Early figures,\nRetrieved,2020-01-01,\n\nRows:,2,\n",
        {"name": ["A", "B"], "x": [1, 3], "y": [2, 4]},
    ),
    "years as headings": (
        ";Jungen;Mädchen\n2019;;\nNord;10;11\nSüd;5;6\n2020;;\nNord;12;13\n",
        {"X": ["Nord", "Süd", "Nord"], "Jungen": [10, 5, 12], "Mädchen": [11, 6, 13], "section": [2019, 2019, 2020]},
    ),
    "numbered columns above long names": (
        "Column;1;2\nLand;Share of the young (%);Share of the old (%)\nA;1,5;2,5\nB;3,5;4,5\n",
        {"Land": ["A", "B"], "Share of the young (%)": [1.5, 3.5], "Share of the old (%)": [2.5, 4.5]},
    ),
    "questions, with one column of numbers": (
        "ResponseId,Q1,Q2\nResponse ID,Your age?,Which colour do you like?\nR_1,23,red\nR_2,31,blue\n",
        {"ResponseId": ["R_1", "R_2"], "Q1": [23, 31], "Q2": ["red", "blue"]},
    ),
    "a long answer in the first row": (
        "name,x\nAnn,did not answer\nBob,3\nCy,4\n",
        {"name": ["Ann", "Bob", "Cy"], "x": ["did not answer", "3", "4"]},
    ),
    "a note among the data": ("n,x\nA,1\nB,2\nNote: late,\nC,3\n", {"n": ["A", "B", "C"], "x": [1, 2, 3]}),
    "row numbers beside words": (",a,b\n0,x,y\n1,z,w\n", {"X": [0, 1], "a": ["x", "z"], "b": ["y", "w"]}),
    "years under the names": (
        ",Score,Life span\nLand,Value,(years)\n,2021,2021\nA,0.5,80\nB,0.25,70\n",
        {"Land": ["A", "B"], "Score Value": [0.5, 0.25], "Life span (years)": [80, 70]},
    ),
    "years under one row of names": (
        "Land,Score,Life\n,2021,2021\nA,0.5,80\nB,0.25,70\n",
        {"Land": ["A", "B"], "Score": [0.5, 0.25], "Life": [80, 70]},
    ),
    "only a header": ("a,b\n", {"a": [], "b": []}),
}


@pytest.mark.parametrize("style", FILES)
def test_the_table_is_found(style):
    text, expected = FILES[style]
    assert as_lists(read(text)) == expected


RANKING = [
    ["Back", "Table 1. An index and its parts"],
    [],
    [None, None, None, None, "Goal 3"],
    [None, None, "Index", None, "Life span", None, "Rank"],
    ["Rank", "Country", "Value", None, "(years)"],
    [None, None, 2021, None, 2021, "a", 2020],
    [None, "HIGH GROUP"],
    [1, "Aland", 0.9, None, 80.5, None, 2],
    [2, "Bland", 0.8, None, 78.5, "b", 1],
    [None, "OTHER COUNTRIES"],
    [None, "Cland", "..", None, 60.5, None, ".."],
    [],
    [None, "Regions"],
    [None, "The North", 0.85, None, 79.5, None, ".."],
    [],
    [None, "Notes"],
    ["a", "Or the latest year."],
    [None, "Life span: the years that a newborn may expect."],
]


@pytest.mark.parametrize("save", [sheet, as_csv])
def test_a_ranking_with_stacked_names_and_sections(save):
    columns = as_lists(read(save(RANKING), warnings := []))
    assert columns["Country"] == ["Aland", "Bland", "Cland", "The North"]
    assert columns["Index Value"] == [0.9, 0.8, None, 0.85]
    assert columns["Life span (years)"] == [80.5, 78.5, 60.5, 79.5]
    assert columns["Rank"] == [1, 2, None, None] and columns["Rank 2020"] == [2, 1, None, None]
    assert columns["section"] == ["HIGH GROUP", "HIGH GROUP", "OTHER COUNTRIES", "Regions"]
    assert [warning.code for warning in warnings] == ["rows_left_out"]


def test_a_dash_is_named_and_not_guessed():
    frame = read(GERMAN)
    assert frame["Mietindex 2020=100"].tolist() == [101.5, 101.5, 102, None]
    change = "Zum Vormonat in (%)"
    assert frame[change].objection.code == "zero_or_missing"
    assert read(GERMAN, zero="-")[change].tolist() == [None, 0, 0.5, None]
    assert read(GERMAN, missing="-")[change].tolist() == [None, None, 0.5, None]


@pytest.mark.parametrize("options", [{}, {"header_rows": 3}, {"range": "A1:D5"}, {"skip": 0}])
def test_a_surveys_questions_become_labels(options):
    frame = read(SURVEY, **options)
    assert frame["Q1"].tolist() == [4, None] and frame["StartDate"].tolist()[1] == datetime(2024, 3, 1, 9, 30)
    assert frame.labels == {"StartDate": "Start Date", "Q1": "How far, in miles?", "Q2": "Which way?"}


def test_merged_cells_repeat_their_value():
    rows = [["Harvests"], ["state", "year", "Wheat"], [None, None, "sown", "reaped"], ["Ohio", 2000, 1, 2]]
    rows += [[None, 2001, 3, 4], ["Utah", 2000, 5, 6]]
    assert as_lists(read(sheet(rows, "A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5"))) == {
        "state": ["Ohio", "Ohio", "Utah"],
        "year": [2000, 2001, 2000],
        "Wheat sown": [1, 3, 5],
        "Wheat reaped": [2, 4, 6],
    }


def test_merged_cells_of_an_open_document_repeat_their_value():
    def cell(text, span=1):
        return (
            f'<table:table-cell office:value-type="string" table:number-rows-spanned="{span}">'
            f"<text:p>{text}</text:p></table:table-cell>"
        )

    rows = [cell("state") + cell("y"), cell("Ohio", 2) + cell(1), "<table:covered-table-cell/>" + cell(2)]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="data">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert as_lists(read(buffer.getvalue())) == {"state": ["Ohio", "Ohio"], "y": [1, 2]}


def test_flags_in_columns_of_their_own():
    rows = [["Dataset:", "Bicycles"], [], ["TIME", "2019", None, "2020"], ["GEO (Labels)"], ["Aland", 1.5, None, ":"]]
    rows += [["Bland", 2.5, None, 3.5, "p"], [], ["Special value"], [":", "not available"]]
    assert as_lists(read(sheet(rows, "B3:C3", "D3:E3"))) == {
        "GEO (Labels)": ["Aland", "Bland"],
        "2019": [1.5, 2.5],
        "2020": [None, 3.5],
        "X.1": [None, "p"],
    }


TWO_TABLES = "name,x\nAnn,1\nBob,2\n\ntown,y\nLeeds,3\nYork,4\n"


@pytest.mark.parametrize(
    ("text", "code", "options", "expected"),
    [
        (TWO_TABLES, "several_tables", {"range": "A5:B7"}, {"town": ["Leeds", "York"], "y": [3, 4]}),
        ("n,x\n,2021\nA,5\nB,6\n", "header_or_data", {"header_rows": 2}, {"x": [5, 6]}),
        ("Ann,3,9\nBob,5,6\n", "number_in_header", {"header_rows": 0}, {"V1": ["Ann", "Bob"], "V2": [3, 5]}),
        ("who,Net,Gross\nname,pay,wage\nAnn,1,2\nBob,3,4\n", "header_or_data", {"header_rows": 2}, {"Net pay": [1, 3]}),
        ("n,x,y\nAnn,ill,away\nBob,3,4\nCy,5,6\n", "header_or_data", {"header_rows": 1}, {"n": ["Ann", "Bob", "Cy"]}),
        ("n,x\nAnn,1\nBob,2\nFigures are early estimates,\n", "note_or_data", {"range": "A1:B3"}, {"x": [1, 2]}),
        (
            "Sales last year, by region\nregion,sales\nNorth,1\nSouth,2\n",
            "two_headers",
            {"range": "A2:B"},
            {"sales": [1, 2]},
        ),
    ],
)
def test_two_readings_are_refused_with_the_key_that_settles_them(text, code, options, expected):
    with pytest.raises(Fault, match=next(iter(options))) as refusal:
        read(text)
    assert refusal.value.notices[0].code == code
    assert expected.items() <= as_lists(read(text, **options)).items()


def test_a_range_keeps_every_row_and_only_its_columns():
    text = "Title\nid,name,x,remark\n1,Ann,1,a\n2,Bob,2,b\n,Total,3,\nNote\n"
    assert as_lists(read(text, warnings := [], range="B2:C5")) == {"name": ["Ann", "Bob", "Total"], "x": [1, 2, 3]}
    assert not warnings


@pytest.mark.parametrize("cells", ["B2", "C2:A5", "A5:B2", "A0:B2", "A90:B99"])
def test_a_bad_range_is_refused(cells):
    with pytest.raises(Fault, match="range"):
        read(TWO_TABLES, range=cells)


def test_a_range_does_not_go_with_skip():
    with pytest.raises(Fault, match="remove `skip`"):
        read(TWO_TABLES, range="A5:B7", skip=4)


def test_a_titled_table_with_the_same_columns_is_another_table():
    text = (
        ",a,b\n192607,2.5,1.5\n192608,2.6,1.1\n192609,0.3,1.4\n\nAnnual factors\n,a,b\n1927,29.4,2.1\n1928,35.3,4.5\n"
    )
    with pytest.raises(Fault, match="A1:C4 or A7:C9"):
        read(text)


def test_a_count_under_the_table_is_not_guessed_to_be_data():
    with pytest.raises(Fault, match=r"Number of respondents.*`range`"):
        read("name,x,y\nA,1,2\nB,3,4\nC,5,7\n\nNumber of respondents,312,\n")


FIRMS = "firm,x,y\nAcme,1,2\n{}\nBolt,2,3\nCogs,3,7\n"


@pytest.mark.parametrize("save", [str, lambda text: sheet([line.split(",") for line in text.splitlines()])])
@pytest.mark.parametrize("name", ["GENERAL MOTORS", "1917", "Other:", "Codes", "(c) other"])
def test_a_name_with_no_values_is_data(name, save):
    columns = as_lists(read(save(FIRMS.format(f"{name},,")), warnings := []))
    assert columns == {"firm": ["Acme", name, "Bolt", "Cogs"], "x": [1, None, 2, 3], "y": [2, None, 3, 7]}
    assert not warnings


@pytest.mark.parametrize("title", ["", "Incomes\n\n"])
def test_rows_that_may_be_headings_are_refused_with_a_key_for_each_reading(title):
    text = title + "land,x\nHIGH INCOME,\nAland,1\nBland,2\nLOW INCOME,\nCland,5\n"
    with pytest.raises(Fault, match=r"HIGH INCOME.*`layout: sections`.*`layout: plain`.*`range`"):
        read(text)
    assert as_lists(read(text, layout="sections"))["section"] == ["HIGH INCOME", "HIGH INCOME", "LOW INCOME"]
    assert read(text, **({"range": "A3:B8"} if title else {"layout": "plain"})).rows == 5


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("name,x,y\ncat,m,l\ndog,1,2\nrat,3,4\n", "header_or_data"),
        (",x,y\ncat,m,l\ndog,1,2\nrat,3,4\n", "header_or_data"),
        ("id,x,y\nR_1,did not answer,absent\nR_2,1,2\nR_3,3,4\n", "header_or_data"),
        ("name,x,y\nAnn,,\nBob,ill,away\nCy,1,2\nDi,3,4\nEd,5,1\n", "two_headers"),
        ("film,x,y\nJaws,1,2\nUp,3,4\nStar Wars: A New Hope,,\n", "note_or_data"),
        ("band,x,y\nAbba,1,2\nBlur,3,4\n*NSYNC,,\n", "note_or_data"),
        ("age,pay\nDK,DK\n21,5\n22,6\n23,8\n", "header_or_data"),
        ("age,pay\nDK,DK\nrefused,refused\n21,5\n22,6\n23,8\n24,7\n25,9\n", "header_or_data"),
        ("age,pay\nwould not say,would not say\n21,5\n22,6\n23,8\n", "header_or_data"),
        ("id,x,y\n,unknown,unknown\nA,1,2\nB,3,4\nC,5,7\n", "header_or_data"),
        ("name,,y\ncat,none,absent\ndog,1,2\nfox,3,4\nowl,5,7\n", "two_headers"),
        ("remark,x,y\nok,1,2\nfine,3,4\nI would rather not say.,,\n", "note_or_data"),
        ("id,x\n1,5\n2,6\nwithdrawn,\n4,8\n", "heading_or_data"),
    ],
)
def test_a_well_formed_file_keeps_its_rows_or_is_refused(text, code):
    with pytest.raises(Fault) as refusal:
        read(text)
    assert refusal.value.notices[0].code == code
    assert read(text, layout="plain").rows == text.count("\n") - 1


PEOPLE = "21,41.5,F\n22,39.5,M\n23,50.5,F\n24,47.5,\n"


@pytest.mark.parametrize("repeats", [1, 10_000], ids=["small", "large"])
@pytest.mark.parametrize(
    "rows",
    [
        "{0},,I would rather not say.\n",
        "{0},,NOT SURE\n{0}",
        "{0}85 and over,,\n",
        "{0}Ungraded,,\n",
        "{0}108b,,\n",
        "{0}did not say,unknown,F\n",
        "refused,refused,F\n{0}",
    ],
)
def test_a_row_of_words_among_rows_of_numbers_is_kept(rows, repeats):
    text = "age,pay,answer\n" + rows.format(PEOPLE * repeats)
    frame = read(text)
    assert frame.rows == text.count("\n") - 1 and list(frame.columns) == ["age", "pay", "answer"]


@pytest.mark.parametrize(
    "text",
    [
        "| name | x |\n|---|---|\n| a | 1 |\n| b | 5 |\n",
        "Results\n\nname | x\n:-- | --:\na | 1\nb | 5\n",
        " name | x \n------+---\n a    | 1\n b    | 5\n(2 rows)\n",
        "+------+---+\n| name | x |\n+------+---+\n| a    | 1 |\n| b    | 5 |\n+------+---+\n",
    ],
    ids=["Markdown", "Markdown under a title", "psql", "MySQL"],
)
def test_the_rules_of_a_drawn_table_are_no_rows(text):
    assert as_lists(read(text)) == {"name": ["a", "b"], "x": [1, 5]}


@pytest.mark.parametrize("options", [{"layout": "plain"}, {"range": "A1:C6"}])
@pytest.mark.parametrize("row", ["GENERAL MOTORS", "Source: none,,", "firm,x,y", "Codes,A,P", "Total,6,12"])
def test_a_plain_layout_and_an_exact_range_guess_no_rows(row, options):
    frame = read(f"firm,x,y\ncat,m,l\nAcme,1,2\n{row}\nBolt,5,10\n{row}\n", **options)
    assert frame["firm"].tolist() == ["cat", "Acme", row.split(",")[0], "Bolt", row.split(",")[0]]


def test_a_plain_layout_keeps_empty_cells_as_read_csv_does():
    assert as_lists(read("x,y\n1,2\n\n,\n3,4\n\n", layout="plain")) == {"x": [1, None, 3], "y": [2, None, 4]}
    assert as_lists(read("A title\nx,y\n1,2\n", layout="plain", skip=1)) == {"x": [1], "y": [2]}
    assert as_lists(read("x\n1\n\n3\n", layout="plain")) == {"x": [1, None, 3]}


def test_a_last_row_of_separators_is_not_lost_in_silence():
    read("x,y\n1,2\n3,5\n,\n", warnings := [])
    assert "1 empty row" in warnings[0].message


@pytest.mark.parametrize("header", ["#,name", "# of cars,name", "#tag,name"])
def test_a_name_that_starts_as_a_comment_does_is_a_name(header):
    assert as_lists(read(f"{header}\nfew,Ann\nmany,Bob\n")) == {header[:-5]: ["few", "many"], "name": ["Ann", "Bob"]}


def test_subheadings_under_a_surveys_questions_join_their_names():
    text = (
        "Respondent ID,Start Date,Age?,Rate each,,Which do you use?,\n"
        ",,Open-Ended Response,Buses,Trains,Card,Cash\n"
        "101,2021-01-22,23,Good,Poor,Card,\n102,2021-01-23,35,Poor,Good,,Cash\n"
    )
    for content in (text, text.replace(",23,", ",young,").replace(",35,", ",old,")):
        frame = read(content)
        assert frame.rows == 2
        assert list(frame.columns)[2:5] == ["Age?", "Rate each Buses", "Rate each Trains"]
        assert frame["Which do you use? Cash"].tolist() == [None, "Cash"]


def test_a_second_row_with_no_respondent_is_not_guessed_to_be_one():
    text = "Respondent ID,Start Date,Rate,Colour\n,,Buses,Best\n101,2021-01-22,Good,Red\n102,2021-01-23,Poor,Blue\n"
    with pytest.raises(Fault, match="`header_rows: 2`"):
        read(text)
    assert read(text, header_rows=2)["Rate Buses"].tolist() == ["Good", "Poor"]


@pytest.mark.parametrize("suppressed", [None, 1, 2, 3, 4])
@pytest.mark.parametrize("lower", [("January 2020", "February 2020"), ("2019", "2020"), ("Young", "Old")])
def test_units_and_suppressed_columns_leave_spanning_names_whole(lower, suppressed):
    data = [["Population", 11.5, 12.5, 13.5, 14.5], ["Employed", 7.5, 8.5, 6.5, 9.5], ["Rate", 5.5, 4.5, 3.5, 2.5]]
    data = [["x" if column == suppressed else cell for column, cell in enumerate(row)] for row in data]
    header = [["Labour force"], [], ["Gender", "Men", None, "Women"], ["Measure", *lower, *lower], [None, "Persons"]]
    frame = read(as_csv([*header, *data[:2], [None, "Percentage"], data[2]]))
    assert list(frame.columns)[1:] == [f"{upper} {name}" for upper in ("Men", "Women") for name in lower]
    assert frame["Gender Measure"].tolist() == ["Population", "Employed", "Rate"]


@pytest.mark.parametrize("options", [{}, {"layout": "plain"}])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("quarter", ["Q1 2018", "Q2 2018", "Q3 2018"]),
        ("Fiscal quarter", ["2018 Q1", "2018 Q2", "2018 Q3"]),
        ("month", ["Mar 2020", "Apr 2020", "May 2020"]),
        ("term", ["Fall 2018", "Spring 2019", "Fall 2019"]),
        ("group", ["Group 1", "Group 2", "Group 1"]),
        ("dose", ["5 mg", "10 mg", "20 mg"]),
    ],
)
def test_a_single_column_is_not_split_at_the_space_in_its_values(name, cells, options):
    assert as_lists(read("\n".join([name, *cells]), warnings := [], **options)) == {name: cells}
    assert not warnings


def test_a_single_column_of_dates_is_not_split_under_a_heading_of_two_words():
    assert as_lists(read("Start date\n1 Jan 2020\nNA\n3 Jan 2020\n")) == {
        "Start date": [date(2020, 1, 1), None, date(2020, 1, 3)]
    }


def test_a_single_column_of_periods_may_have_a_title_and_a_note():
    text = "Sales calendar\n\nquarter\nQ1 2018\nQ2 2018\nQ3 2018\n\nSource: ledger 3\n"
    assert as_lists(read(text)) == {"quarter": ["Q1 2018", "Q2 2018", "Q3 2018"]}


def test_two_columns_under_a_title_are_still_split_at_spaces():
    assert as_lists(read("Prices\nname year\nAnn 2018\nBob 2019\n")) == {"name": ["Ann", "Bob"], "year": [2018, 2019]}


@pytest.mark.parametrize(
    "top", ["name,x,\ncat,m,l", "name,x,\ncat,ill,ill", "name,x,x\ncat,m,l", "year,x,y\nCountry,,"]
)
def test_a_first_row_of_words_never_joins_the_header_unasked(top):
    text = top + "\ndog,1,2\nfox,3,4\nemu,5,6\n"
    with pytest.raises(Fault, match="`header_rows: 2` if it is header, or `header_rows: 1` if it is data"):
        read(text)
    assert [read(text, header_rows=count).rows for count in (2, 1)] == [3, 4]


def test_subheadings_that_recur_are_header_and_an_exact_range_keeps_a_row_named_country():
    columns = as_lists(read("Region,Men,,Women,\nName,young,old,young,old\nNorth,1,2,3,4\nSouth,5,6,7,8\n"))
    assert list(columns) == ["Region Name", "Men young", "Men old", "Women young", "Women old"]
    assert read("year,x,y\nCountry,,\nChad,1,2\nPeru,3,4\n", range="A1:C4")["x"].tolist() == [None, 1, 3]

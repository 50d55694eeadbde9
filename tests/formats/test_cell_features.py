"""Words among numbers, footnote marks, line breaks and indents, in every format of a table."""

import csv
import html
import io
import json
import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import docx
import pytest

from regpress.formats.cells import with_minus_signs
from regpress.formats.page_fit import Page, fitted, unfitted
from regpress.formats.tables import table_file
from regpress.formats.templates import Templates
from regpress.tables.table import Cell, RowBlock, Table, heading, line, stacked, stub
from regpress.text.inline import Text, on_one_line, on_two_lines, with_superscript
from regpress.text.markup import inline, label_lines, plain, words
from regpress.text.nodes import Emphasis, Math, Plain, Superscript
from support import PANEL, compile_latex, pdf_text, program, squeezed

PATTERNS = [
    "(0.98 to 1.54)",
    "N = 245",
    "p < 0.001",
    "12/340",
    "1.5/2.5",
    "1.2 ± 0.3",
    "0.98–1.54",
    "s.e. 0.05",
    "(t-stat 2.1)",
    "3.2 years",
    "&%#_{}\\^~<>|*`",
    "<b>1</b> [2](3) *4* ^5^",
]


def aligned(number, beside="", **others):
    return Cell(number=number, beside=beside, align="decimal", **others)


def table_of(*cells, **others):
    return Table(((stub("Corner"), Cell()),), tuple(line("Row", [cell]) for cell in cells), **others)


def written(table, extension):
    data = table_file(table, "t", extension, Templates(), pytest.fail)
    return data if extension == "docx" else data.decode("utf-8-sig")


def csv_cells(table):
    return [row[1] for row in csv.reader(io.StringIO(written(table, "csv")))][1:]


def word_cells(table):
    return [row.cells for row in docx.Document(io.BytesIO(written(table, "docx"))).tables[0].rows]


def visible(page):
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", "", page, flags=re.S))


def through_pandoc(table):
    command = [program("pandoc"), "--from=markdown-smart", "--to=html", "--wrap=none"]
    return subprocess.run(command, input=written(table, "md"), capture_output=True, encoding="utf-8", check=True).stdout


def compiled(folder, *tables):
    body = "\\clearpage".join(written(table, "tex") for table in tables)
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs,dcolumn,graphicx}"
    (folder / "t.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}", "utf-8")
    return compile_latex(folder / "t.tex")


def word_boxes(pdf):
    """The left, top and right of each word of a PDF."""
    page = subprocess.run([program("pdftotext"), "-bbox", pdf, "-"], capture_output=True, check=True).stdout
    found = ElementTree.fromstring(page).findall(".//{*}word")
    return {word.text: [float(word.get(side)) for side in ("xMin", "yMin", "xMax")] for word in found}


def test_words_among_numbers_stay_text_in_every_format(tmp_path):
    cells = [aligned(text, bold=bold) for text in PATTERNS for bold in (False, True)]
    tables = [table_of(*cells), table_of(*(Cell(number=text) for text in PATTERNS))]
    tables.append(table_of(*(aligned("7", text) for text in PATTERNS)))
    printed = compiled(tmp_path, *tables).split("\f")
    for table, page in zip(tables, printed):
        in_word = " ".join(row[1].text for row in word_cells(table))
        texts = [written(table, "txt"), " ".join(csv_cells(table)), in_word]
        for text in (*texts, visible(written(table, "html")), visible(through_pandoc(table))):
            assert [pattern for pattern in PATTERNS if pattern not in text] == []
        assert [pattern for pattern in PATTERNS if pattern.replace(" ", "") not in page.replace(" ", "")] == []


def test_latex_sets_a_second_decimal_comma(tmp_path):
    table = table_of(aligned("1,5/2,5"), aligned("1.234,5 bis 2,5", bold=True), decimal=",")
    assert re.search("1,5/2,5.*1.234,5 bis 2,5", squeezed(compiled(tmp_path, table)))


@pytest.mark.parametrize(
    "signed",
    ["−0.5", "(−.5 to −,1)", "−€5", "−R$5", "−CHF\u00a05", "[−Inf, −∞]", "1e−05", "t-stat −2", "COVID-19", "1 - 2"],
)
def test_a_hyphen_is_a_minus_sign_only_as_a_numbers_sign(signed):
    assert with_minus_signs(signed.replace("−", "-")) == signed


def test_no_number_becomes_a_formula_in_csv():
    kept = ["-0.5", "+5.0%", "-$5", "-Inf", "-1.2e-05", "-0.5 (-0.9 to -0.1)", "-3.2 years"]
    guarded = ["=1+1", "-1/2", "-1.5 - 2", "+A1", "@SUM(1)", "-2+cmd|' /c x'!A0", "-1 SUM(A1)", "- see 2"]
    assert csv_cells(table_of(*map(aligned, kept + guarded))) == kept + [f"'{text}" for text in guarded]
    assert csv_cells(table_of(aligned("-0.5", "(0.1)", stars="*", stars_after="number"))) == ["'-0.5* (0.1)"]


def test_csv_leaves_out_footnote_marks_and_automatic_thousands():
    cells = [aligned("12,345", marks="a"), aligned("-1,234,567.5", "[10,000, 20,000]"), aligned("0.5,123")]
    assert csv_cells(table_of(*cells, automatic_thousands=",")) == ["12345", "-1234567.5 [10000, 20000]", "0.5,123"]
    assert csv_cells(table_of(cells[0])) == ["12,345"]


@pytest.mark.parametrize("align", ["decimal", "center"])
@pytest.mark.parametrize(("after", "expected"), [("number", "1.5** (0.2)"), ("beside", "1.5 (0.2)**")])
def test_stars_stand_where_the_pattern_put_them(align, after, expected):
    table = table_of(Cell(number="1.5", beside="(0.2)", stars="**", stars_after=after, marks="a,c", align=align))
    assert csv_cells(table) == [expected]
    assert f"{expected}[a,c]" in written(table, "txt")
    assert f"{expected}[a,c]" in squeezed(visible(written(table, "html")))
    assert f"{expected}<sup>a,c</sup>" in through_pandoc(table)
    runs = word_cells(table)[1][1].paragraphs[0].runs
    assert squeezed("".join(run.text for run in runs)) == f"{expected}a,c"
    assert "".join(run.text for run in runs if run.font.superscript) == "**a,c"
    assert (r"^{**}\mbox{ (0.2)}" if after == "number" else r"\mbox{ (0.2)}^{**}") in written(table, "tex")


def test_marks_and_words_do_not_move_a_number(tmp_path):
    columns = [
        [aligned("11.1"), aligned("22.2", stars="**", marks="a,c"), aligned("33", "(45.0%)"), aligned("44", marks="b")],
        [Cell(number="55"), Cell(number="66", marks="a"), Cell(number="77", stars="***"), Cell(number="88")],
    ]
    table = Table(((stub("Corner"), Cell(), Cell()),), tuple(line("Row", cells) for cells in zip(*columns)))
    compiled(tmp_path, table)
    lefts = {text[:2]: box[0] for text, box in word_boxes(tmp_path / "compiled.pdf").items()}
    places = {
        match[0]: match.start() for row in written(table, "txt").split("\n") for match in re.finditer(r"\d\d", row)
    }
    for numbers in (["11", "22", "33", "44"], ["55", "66", "77", "88"]):
        assert [lefts[number] for number in numbers] == pytest.approx([lefts[numbers[0]]] * 4, abs=0.1)
        assert len({places[number] for number in numbers}) == 1


@pytest.mark.parametrize("source", ["", "R^2", "$R^2$", "*(a)*", "US$", "a\\", "`x", "2*3"])
def test_a_mark_or_a_break_leaves_any_text_as_it_was(source):
    text = Text(source)
    marked = Text(json.loads(json.dumps(with_superscript(text, "a").source)))
    assert inline(marked) == (*inline(text), Superscript("a"))
    both = Text(json.loads(json.dumps(on_two_lines(text, text).source)))
    assert label_lines(both) == [inline(text)] * (2 if text else 1)


def test_data_makes_no_break_or_superscript():
    for typed in ("a^b^ <br> c\\\nd", with_superscript(on_two_lines(Text("a"), Text("b")), "c").source):
        for text in (Text.literal(typed), Text() + typed):
            assert [[type(node) for node in nodes] for nodes in label_lines(text)] == [[Plain]]
            assert not re.search("<sup|<br", through_pandoc(table_of(stub(text))))


@pytest.mark.parametrize("source", ["Wage<br>(USD)", "Wage <BR/> (USD)", "Wage\\\n(USD)", "Wage\n(USD)"])
def test_each_way_to_break_a_label(source):
    assert list(map(words, label_lines(Text(source)))) == ["Wage", "(USD)"]
    assert on_one_line(Text(source)) == Text("Wage (USD)")
    assert csv_cells(table_of(stub(Text(source)))) == ["Wage (USD)"]
    assert "Wage<br>(USD)" in written(table_of(stub(Text(source))), "md")


def test_what_is_no_break_or_superscript():
    wrapped = "Would you say that most people can be trusted, or that you cannot be too\ncareful?"
    for source in (wrapped, "x^2+y^2", "a^b c^d", "`a<br>b^c^`", "\\<br>", "\\^a^", "$a^b^c$"):
        (nodes,) = label_lines(Text(source))
        assert Superscript not in map(type, nodes)
    assert on_one_line(Text("`a<br>b`")) == Text("`a<br>b`")


def test_markup_around_a_break_and_in_plain_text():
    first, second = label_lines(Text("*a<br>b* $x$^c^"))
    assert first == (Emphasis(children=(Plain("a"),)),)
    assert second == (Emphasis(children=(Plain("b"),)), Plain(" "), Math("x"), Superscript("c"))
    assert plain(Text("Wage^a^ per m^2^, 2^nd^ wave^†^")) == "Wage[a] per m^2, 2nd wave†"


BROKEN = Table(
    ((stub("Corner"), heading(Text("Upper<br>Lower")), heading("Single")),),
    (
        RowBlock(title=Text("Title"), indented=1),
        stacked(stub(Text("Wage<br>USD"), 2), [[aligned("1.5"), aligned("(0.2)")], [aligned("2.5")]]),
        line("Last", [aligned("3.5"), Cell()]),
    ),
    notes=(with_superscript(Text(), "a") + "\u00a0" + Text("One<br>Two"),),
)


def test_breaks_and_indents_in_plain_text_and_word():
    assert written(BROKEN, "txt").splitlines()[1:] == [
        "          Upper",
        "Corner    Lower  Single",
        "-----------------------",
        "  Title",
        "    Wage   1.5    2.5",
        "    USD   (0.2)",
        "Last       3.5",
        "=======================",
        "[a]\u00a0One",
        "Two",
    ]
    head, title, estimate, error, _ = word_cells(BROKEN)
    assert head[1].text == "Upper\nLower"
    # The label's cell is merged with the one below it.
    assert estimate[0].text == error[0].text == "Wage\nUSD"
    steps = [row[0].paragraphs[0].paragraph_format.left_indent for row in (title, estimate)]
    assert steps[1] == pytest.approx(2 * steps[0], rel=0.01)


def test_breaks_and_indents_in_latex(tmp_path):
    compiled(tmp_path, BROKEN)
    left, top, _ = (
        {text: box[side] for text, box in word_boxes(tmp_path / "compiled.pdf").items()} for side in range(3)
    )
    assert top["Upper"] < top["Lower"] == top["Single"]
    assert (top["Wage"], top["USD"]) == pytest.approx((top["1.5"], top["(0.2)"]), abs=1)
    assert left["Wage"] - left["Last"] == pytest.approx(2 * (left["Title"] - left["Last"]), abs=0.1)
    assert left["Title"] > left["Last"]


def test_a_broken_label_is_as_wide_as_its_widest_line_and_as_high_as_all():
    one, two = (table_of(stub(Text(source))) for source in ("Household income", "Household income<br>(USD)"))
    assert unfitted(two).widths == unfitted(one).widths
    assert unfitted(two).height() > unfitted(one).height()
    many = [replace(table, body=table.body * 25) for table in (one, two)]
    assert [fitted(table, Page(40, 55))[0].long for table in many] == [False, True]


def test_a_specs_label_breaks_in_a_document(project):
    project.build(
        PANEL,
        'labels: {x: "*Wage*^a^\\n**USD** `per` $h$"}\nmodels: {m: {formula: y ~ x}}\n'
        "tables: {t: {models: m}}\ndocument: {formats: [pdf, tex]}",
    )
    for text in (pdf_text(project.out / "spec.pdf"), compile_latex(project.out / "spec.tex")):
        assert re.search(r"Wage ?a +\S+ ?\**\n\s*USD per . +\(\d", text), text

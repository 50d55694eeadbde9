import re
import subprocess
from contextlib import closing
from dataclasses import replace

import pypdfium2
import pytest

from regpress.formats.tables import table_file
from regpress.formats.templates import Templates
from regpress.notices.faults import Fault
from regpress.tables.table import Cell, RowBlock, Table, heading, line, stacked, stub
from regpress.text.inline import Text
from regpress.text.markup import Parsed
from regpress.text.nodes import LineBreak, Plain, Superscript
from support import pdf_text, program, squeezed


def compiled(folder, table, before=""):
    """The path of a PDF that includes the table, and that Typst made with no warning."""
    (folder / "t.typ").write_bytes(table_file(table, "t", "typ", Templates(), pytest.fail))
    (folder / "main.typ").write_text(f'{before}\n#include "t.typ"\n', "utf-8")
    command = [program("typst"), "compile", "--ignore-system-fonts", "main.typ"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return folder / "main.pdf"


def character_boxes(path):
    """Each character of a PDF with its left, bottom, right and top."""
    with closing(pypdfium2.PdfDocument(path)) as pdf:
        texts = [page.get_textpage() for page in pdf]
        boxes = [
            (text.get_text_range(at, 1), *text.get_charbox(at)) for text in texts for at in range(text.count_chars())
        ]
    return [box for box in boxes if box[0].strip()]


def number(text, **settings):
    return Cell(number=text, align="decimal", **settings)


def test_a_figure_with_a_label_and_numbers_in_line(tmp_path):
    two_lines = Parsed.of([Plain("Wage"), LineBreak(), Plain("OLS"), Superscript("z")])
    table = Table(
        head=((Cell(), heading("Both", ruled=True)), (Cell(), heading(two_lines))),
        body=(
            RowBlock(title=Text("Panel")),
            stacked(stub("Age", 2), [[number("-1,234.5", stars="**", marks="a"), number("(0.123)")]]),
            line("Ratio", [number("1.2", beside="(-1 to 2-3)", stars="*", stars_after="beside", bold=True)]),
        ),
        caption=Text("Returns"),
        notes=(Text("A *note*"),),
        legend=(("*", "0,05"),),
    )
    path = compiled(tmp_path, table, "See @tab:t")
    assert "".join(pdf_text(path).split()) == (
        "SeeTable1Table1:ReturnsBothWageOLSzPanelAge−1,234.5**a(0.123)Ratio1.2(−1to2-3)*Anote*p<0,05"
    )
    boxes = character_boxes(path)
    points = [left for character, left, *_ in boxes if character == "."]
    assert len(points) == 3 and max(points) - min(points) < 0.5
    lefts = {character: left for character, left, *_ in reversed(boxes)}
    assert lefts["A"] - lefts["P"] == pytest.approx(2 * 11, abs=1)


def test_text_stays_text(tmp_path):
    texts = [
        "#panic()",
        "@x",
        "$a$",
        "*b* _c_",
        "<d>",
        "[e",
        "f // g",
        "/* h",
        "i\\",
        "- j",
        "= k",
        '"l',
        "`m",
        "{{ n }}",
    ]
    rows = [line(text, [Cell(number=text, marks=text)]) for text in texts]
    everything = Text.literal(" ".join(texts))
    table = Table(head=(), body=tuple(rows), caption=everything, notes=(everything,))
    written = "".join(pdf_text(compiled(tmp_path, table)).split())
    assert all(written.count(text.replace(" ", "")) >= 5 for text in texts)


MATH = {
    "R^2": "𝑅2",
    r"\beta + \Delta x": "𝛽+Δ𝑥",
    r"\log y = -1{,}5": "log𝑦=−1,5",
    r"\mathbb{R}\mathbf{x}\mathrm{ab}": "ℝ𝐱ab",
    r"f(a, b; c/d) \le [0, 1)": "𝑓(𝑎,𝑏;𝑐/𝑑)≤[0,1)",
    r"\text{a \# b}\,\%\&": "a#b%&",
    r"\left(x\right) |z|": "(𝑥)|𝑧|",
}


def test_math_is_set_as_math(tmp_path):
    stacked_math = [
        r"\hat{\sigma}^2_u",
        r"\bar x'_i",
        r"\frac{a}{\sqrt[3]{b}}",
        r"\sum_{i=1}^n \overline{xy}",
        "{}^a x_{}",
    ]
    drawn = [r"\binom{n}{k}", r"\begin{pmatrix} a & b \end{pmatrix}"]
    rows = [line(Text(f"${tex}$"), [Cell()]) for tex in [*MATH, *stacked_math, *drawn]]
    written = "".join(pdf_text(compiled(tmp_path, Table(head=(), body=tuple(rows)))).split())
    assert written.startswith("".join(MATH.values())) and {"𝜎", "𝑢", "∑"} <= set(written)
    assert (tmp_path / "t.typ").read_text("utf-8").count("image(") == len(drawn)


def test_bad_math_is_a_fault():
    table = Table(head=(), body=(line(Text(r"$\nonsense$"), []),))
    for extension in ("typ", "xlsx", "pdf"):
        with pytest.raises(Fault, match="cannot set the formula"):
            table_file(table, "t", extension, Templates(), pytest.fail)


def test_a_long_table_repeats_its_head_and_keeps_each_block_whole(tmp_path):
    blocks = []
    for index in range(40):
        blocks += [RowBlock(title=Text(f"Group {index}")), stacked(stub("x"), [[number("1.0"), number("(2.0)")]])]
    table = Table(head=((stub("Name"), heading("Value")),), body=tuple(blocks), caption=Text("Long"))
    pages = pdf_text(compiled(tmp_path, table, "#set page(height: 12cm)")).split("\f")[:-1]
    assert len(pages) > 3
    for page in pages:
        assert re.fullmatch(r"(Table 1: Long )?Name Value( Group \d+ x 1.0 \(2.0\))+", squeezed(page))


@pytest.mark.parametrize(("columns", "floats"), [(6, True), (30, True), (14, False)])
def test_a_wide_table_fits_the_line(tmp_path, columns, floats):
    numbers = [f"{1000 + index}.25" for index in range(columns)]
    head = (Cell(), *[heading("Standard deviation")] * columns)
    row = line("A label of several words that has to wrap", [*map(number, numbers)])
    table = Table(head=(head,), body=(row,), caption=Text("Wide"), floats=floats)
    path = compiled(tmp_path, table, '#set page(width: 400pt, margin: 50pt)\n#set text(font: "DejaVu Sans Mono")')
    assert re.findall(r"\S*\d\.25\S*", pdf_text(path)) == numbers
    assert all(49 < left < right < 351 for _, left, _, right, _ in character_boxes(path))
    assert ("Wide" in pdf_text(path)) == floats


def test_a_word_longer_than_the_line_is_broken(tmp_path):
    path = compiled(tmp_path, Table(head=(), body=(line("x" * 300, [number("1")]),)))
    lefts = [left for character, left, *_ in character_boxes(path) if character == "x"]
    assert len(lefts) == 300 and max(lefts) < min(
        left for character, left, *_ in character_boxes(path) if character == "1"
    )


def test_the_keys_of_placement(tmp_path):
    table = Table(head=(), body=(line("Row", [number("1")]),), caption=Text("Caption"), caption_below=True)
    assert (
        squeezed(pdf_text(compiled(tmp_path, replace(table, placement="t"), "Text"))) == "Row 1 Table 1: Caption Text"
    )
    with closing(pypdfium2.PdfDocument(compiled(tmp_path, replace(table, landscape=True), "Text"))) as pdf:
        assert [page.get_width() > page.get_height() for page in pdf] == [False, True]

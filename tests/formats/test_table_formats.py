import csv
import html
import re
import subprocess

import docx
import pytest

from support import PANEL, R, compile_latex, pdf_text, program, squeezed

AWKWARD = [
    "R&D_50% #1 {US$} <b>~^\\x",
    "<script>alert(1)</script>",
    "*not bold* [no](link) `a` --b",
    "=1+1",
    "Łódź μ ≥ 5",
    "a|b \"c\" 'd'",
]
FORMATS = "formats: [txt, tex, html, md, csv, docx]"


def visible(page):
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", "", page, flags=re.S))


def word_cells(path):
    return [[cell.text for cell in row.cells] for grid in docx.Document(path).tables for row in grid.rows]


def in_plain_article(project, *names, options=""):
    fragments = [project.text(f"tables/{name}.tex") for name in names]
    preamble = {line[2:] for text in fragments for line in text.splitlines() if line.startswith("% \\usepackage")}
    body = "".join(f"\\input{{tables/{name}}}\n" for name in names)
    path = project.out / "plain.tex"
    path.write_text(
        f"\\documentclass{options}{{article}}{''.join(preamble)}\\begin{{document}}\n{body}\\end{{document}}", "utf-8"
    )
    return compile_latex(path)


def test_every_format_shows_the_same_cells(project):
    project.build(
        PANEL,
        f"models: {{m: {{formula: y ~ x + z + kind}}}}\ntables: {{t: {{models: m, digits: 3, stars: [], {FORMATS}}}}}",
    )
    ols = R["models"]["ols"]
    expected = [
        cell for pair in zip(ols["estimate"], ols["std_error"]) for cell in (f"{pair[0]:.3f}", f"({pair[1]:.3f})")
    ]
    texts = [project.text(f"tables/t.{extension}") for extension in ("txt", "md", "csv")]
    texts += [
        visible(project.text("tables/t.html")),
        in_plain_article(project, "t"),
        " ".join(map(" ".join, word_cells(project.out / "tables/t.docx"))),
    ]
    for text in texts:
        assert re.findall(r"\(?-?\d\.\d{3}\)?", squeezed(text))[: len(expected)] == expected


def test_text_from_data_stays_text_in_every_format(project):
    with (project.folder / "odd.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["word", "n"], *([word, 1] for word in AWKWARD)])
    project.build(f"data: {{d: {{file: odd.csv}}}}\ntables: {{t: {{kind: data, {FORMATS}}}}}\ndocument: {{}}")
    from markdown_it import MarkdownIt

    texts = [project.text("tables/t.txt"), visible(project.text("spec.html")), pdf_text(project.out / "spec.pdf")]
    texts += [
        visible(MarkdownIt().enable("table").render(project.text("tables/t.md"))),
        " ".join(row[0] for row in word_cells(project.out / "tables/t.docx")),
    ]
    assert all(word in text for text in texts for word in AWKWARD)
    assert "<script" not in project.text("spec.html") and "'=1+1" in project.text("tables/t.csv")
    compiled = compile_latex(project.out / "spec.tex")
    assert all(word in compiled for word in AWKWARD[1:4]) and "{US$} <b>~^\\x" in compiled
    assert "<script>" in in_plain_article(project, "t")


def test_a_character_that_pdflatex_cannot_set_is_named(project):
    project.build('data: {d: {csv: "city,n\\n東京,1"}}\ntables: {t: {kind: data}}')
    assert "cannot set 東 and 京" in project.warnings and "U+6771" in in_plain_article(project, "t")


WIDE_AND_LONG = (
    PANEL
    + "labels: {x: A label so long that it has to wrap onto a second line of the first column of the table}\n"
    + "models: {m: {formula: I(y * 1000) ~ x + factor(firm) + factor(year)}}\n"
    + f"tables: {{t: {{models: [{', '.join('m' * 14)}], caption: Wide, notes: {'A long note. ' * 40}Lastword., "
    f"formats: [tex, docx]}}}}\ndocument: {{}}"
)


def test_a_wide_long_and_noted_table_fits_every_page(project):
    project.build(WIDE_AND_LONG)
    texts = [
        pdf_text(project.out / "spec.pdf"),
        compile_latex(project.out / "spec.tex"),
        in_plain_article(project, "t", options="[12pt]"),
    ]
    for text in texts:
        assert all(words in text for words in ("(14)", "factor(year)2012", "Lastword.", "(continued)"))
        for page in (page for page in text.split("\f") if "factor(" in page):
            rows = [
                line
                for line in page.splitlines()
                if re.search(r"\d\.\d\d", line) and "R" not in line and "p <" not in line
            ]
            assert re.search(r"\(\d+\) +\(\d+\)", page) and not re.match(r"\s*\([\d.]+\)", rows[0])
    boxes = subprocess.run(
        [program("pdftotext"), "-bbox", project.out / "spec.pdf", "-"], capture_output=True, encoding="utf-8"
    ).stdout
    for page in boxes.split("<page ")[1:]:
        assert max(map(float, re.findall(r'xMax="(.+?)"', page))) < float(page.split('"')[1]) - 65
    assert "w:tblHeader" in docx.Document(project.out / "tables/t.docx").element.xml


@pytest.mark.parametrize(
    "keys",
    [
        "float: false",
        "bold: 0.05, single_row: true",
        "decimal: ',', thousands: '.', uncertainty: [se, ci, p]",
        "stars: [0.1, 0.05, 0.01, 0.001], landscape: true",
        "placement: H, caption_position: below, significant: 2, thousands: ' '",
    ],
)
def test_a_fragment_compiles_with_the_packages_that_it_lists(project, keys):
    project.build(
        PANEL, f"models: {{m: {{formula: I(y * 1e4) ~ x + I(z / 1e12)}}}}\ntables: {{t: {{models: [m, m], {keys}}}}}"
    )
    assert "Num. obs." in in_plain_article(project, "t")
    assert ("\\begin{table}" in project.text("tables/t.tex")) == ("float" not in keys)

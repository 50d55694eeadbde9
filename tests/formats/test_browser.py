"""The HTML page, tried as readers use it."""

import io
import re
import subprocess

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import sync_playwright

from support import PANEL, Project, R, pdf_text, program, squeezed

SPEC = """
title: For every reader
theme: {colors: [gold], footer: A department}
params: {solutions: true}
labels: {x: A label so long that it has to wrap onto several lines of the first column of the table,
         z: Slope $\\tilde\\beta$}
models:
  m: {formula: y ~ x + z + kind}
  large: {formula: I(y * -1000) ~ x + z + kind}
tables:
  t: {models: [m, large, large, m, m], digits: 3, caption: Main}
figures:
  f: {kind: histogram, x: z, caption: Spread}
document: {body: body.md, formats: html, layout: handout, contents: true}
"""
WIDE = " + ".join(rf"\hat\beta_{{{n}}} x_{{{n}}}" for n in range(12))
BODY = f"""
# Results

{{{{ headline("Sales", 90, previous=100, better="higher") }}}}

The slope $\\hat\\beta$ is in {{{{ ref("t") }}}}.[^1] So is the rest.[^1]

[^1]: Said once.

$${WIDE}$$ {{#sum}}

{{{{ table("t") }}}}

{{{{ figure("f") }}}}

{{% call tip() %}}
```r
m <- lm(y ~ x, data = d) # "fit"
```
{{% endcall %}}

{{% call solution() %}}
Yes.
{{% endcall %}}
"""
ESTIMATES = R["models"]["ols"]["estimate"]
ERRORS = R["models"]["ols"]["std_error"]


@pytest.fixture(scope="module")
def tab():
    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield browser.new_page(permissions=["clipboard-read"])
        browser.close()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("page")).build(PANEL, SPEC, body=BODY)
    return (project.out / "spec.html").as_uri()


@pytest.fixture
def page(tab, address):
    tab.set_viewport_size({"width": 1000, "height": 800})
    tab.emulate_media(color_scheme="light")
    tab.goto(address)
    return tab


def copied(page, selector):
    page.locator(selector).first.evaluate("element => getSelection().selectAllChildren(element)")
    page.keyboard.press("ControlOrMeta+c")
    return page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1300), ("dark", 375)])
def test_the_accessibility_checker_finds_nothing(page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    red = page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")
    assert (red < 50) == (scheme == "dark")


def test_a_search_finds_a_number_and_decimal_marks_line_up(page):
    assert all(page.evaluate("text => find(text, false, false, true)", f"{value:.3f}") for value in ESTIMATES)
    marks = page.evaluate(
        """[...document.querySelectorAll('tbody td:nth-child(3)')].flatMap(cell => {
            const text = [...cell.childNodes].find(node => node.data?.includes('.'));
            if (!text) return [];
            const range = new Range();
            range.setStart(text, text.data.indexOf('.'));
            range.setEnd(text, text.data.indexOf('.') + 1);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert len(marks) >= 2 * len(ESTIMATES) and max(marks) - min(marks) < 0.5


def test_a_copied_table_keeps_its_columns_and_its_negative_numbers(page):
    rows = [line.split("\t") for line in copied(page, "table").strip("\n").split("\n")]
    assert {len(row) for row in rows} == {6}
    assert any(row[0] == "Slope $\\tilde\\beta$" for row in rows)
    start = next(index for index, row in enumerate(rows) if row[0] == "(Intercept)")
    for index, (estimate, error) in enumerate(zip(ESTIMATES, ERRORS)):
        upper, lower = rows[start + 2 * index], rows[start + 2 * index + 1]
        assert float(upper[2].rstrip("*")) == pytest.approx(-1000 * estimate, abs=1e-3)
        assert lower[1] == f"({error:.3f})"


def test_a_table_has_a_name_and_a_standard_error_has_its_headers(page):
    table = page.get_by_role("table", name="Table 1. Main")
    assert table.get_by_role("rowheader", name="(Intercept)").count() == 1
    error = table.get_by_role("cell", name=f"({ERRORS[0]:.3f})").first
    headers = error.evaluate("cell => cell.headers.split(' ').map(id => document.getElementById(id).textContent)")
    assert headers[0] == "(Intercept)" and headers[-1] == "(1)"


def test_a_standard_error_stays_under_its_estimate_beside_a_long_label(page):
    page.set_viewport_size({"width": 375, "height": 700})
    estimate = page.get_by_role("cell", name=f"{ESTIMATES[1]:.3f}").first.bounding_box()
    assert estimate["height"] < 30 < page.locator("tbody", has_text="A label so long").bounding_box()["height"] / 3


def test_formulas_are_mathml_and_copy_as_tex(page):
    assert page.locator("math").count() == 2 and page.locator("img.math").count() == 0
    assert " ".join(copied(page, "p:has(math)").split()).startswith("The slope $\\hat\\beta$ is in Table")
    page.get_by_text("TeX", exact=True).click()
    assert page.locator("details code").inner_text() == WIDE
    assert copied(page, "pre").strip() == 'm <- lm(y ~ x, data = d) # "fit"'


def test_a_footnote_cited_twice_is_printed_once(page):
    assert page.get_by_text("Said once.").count() == 1 and page.locator("a[href='#footnote-1']").count() == 2


def test_on_a_phone_what_is_wide_scrolls_and_shows_that_it_does(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    for selector in (".scroll", ".formula"):
        scroller = page.locator(selector)
        assert scroller.evaluate("element => element.scrollWidth > element.clientWidth")
        assert "gradient" in scroller.evaluate("element => getComputedStyle(element).backgroundImage")
    label = page.get_by_role("rowheader", name="(Intercept)")
    left = label.bounding_box()["x"]
    page.locator(".scroll").evaluate("element => element.scrollLeft = 200")
    assert label.bounding_box()["x"] == pytest.approx(left, abs=1)
    small = page.locator(".plot img").bounding_box()["width"]
    page.get_by_label("Enlarge").check()
    assert page.locator(".plot img").bounding_box()["width"] > 1.5 * small


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_pinned_labels_have_an_edge_while_they_cover_something(page, scheme):
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme=scheme)

    def has_edge(scrolled):
        """Whether a line runs down the whole of each of the first cells of a heading, an estimate and an error."""
        page.locator(".scroll").evaluate("(element, left) => element.scrollLeft = left", scrolled)
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        cells = page.locator("tr > :first-child").all()[1:4]
        greys = [np.asarray(Image.open(io.BytesIO(cell.screenshot())).convert("L"), int)[2:-2] for cell in cells]
        return [bool((abs(grey - 128) < 40).all(axis=0).any()) for grey in greys]

    assert has_edge(0) == [False] * 3
    assert has_edge(25) == has_edge(1000) == [True] * 3


def opened(page, project, name="spec.html"):
    page.goto((project.out / name).as_uri())
    return page


def test_on_a_phone_a_label_of_one_long_word_leaves_room_for_the_numbers(page, project):
    project.build(PANEL, SPEC.replace("A label so long that it has to wrap", "_".join("label" * 6)), body=BODY)
    page.set_viewport_size({"width": 375, "height": 700})
    assert opened(page, project).get_by_role("rowheader", name="(Intercept)").bounding_box()["width"] < 200


def test_on_a_phone_a_long_formula_within_a_line_wraps_or_shows_that_it_scrolls(page, project):
    simple = " + ".join("abcdefghijklmnop")
    project.build("document: {body: body.md, formats: html}", body=f"So ${WIDE}$.\n\n- And ${simple}$.")
    page.set_viewport_size({"width": 375, "height": 700})
    assert opened(page, project).evaluate("document.documentElement.scrollWidth") == 375
    backgrounds = page.locator("p").evaluate_all("all => all.map(one => getComputedStyle(one).backgroundImage)")
    assert ["gradient" in background for background in backgrounds] == [True, False]


COPIES = {
    "$2^8 = 256$": "2^8 = 256",
    "$10^{-3}$ of $2^{10}$": "10^(−3) of 2^10",
    "$x^{n-1}$": "x^(n−1)",
    r"$y_{it} = \beta_1 x_2$": "y_(it) = β_1 x_2",
    "$2^3 5$": "2^3 5",
    r"$\frac{1}{2}$ of $\sqrt{2}$ is $p^*$": r"$\frac{1}{2}$ of $\sqrt{2}$ is $p^*$",
    r"$\rule{1em}{1em}$": r"$\rule{1em}{1em}$",
}


def test_raised_and_lowered_text_is_copied_with_its_meaning(page, project):
    text = "; ".join(COPIES)
    body = f"# {text} {{-}}\n\n{text}\n\n| A |\n|---|\n| {text} |\n\nTable: {text} {{-}}"
    opened(page, project.build("document: {body: body.md, formats: html}", body=body))
    for selector in ("h2", "main > p", "tbody", "figcaption"):
        assert copied(page, selector).split() == "; ".join(COPIES.values()).split()
    # Nothing that is there only to be copied takes up room.
    widths = page.locator(".unseen, .tex").evaluate_all("all => all.map(one => one.getBoundingClientRect().width)")
    assert set(widths) == {0}


def test_a_formula_pasted_as_formatted_text_can_be_seen(page):
    copied(page, "p:has(math)")
    page.goto("about:blank")
    page.set_content("<div contenteditable></div>")
    page.locator("div").press("ControlOrMeta+v")
    assert page.get_by_text(r"$\hat\beta$").last.bounding_box()["width"] > 30


def test_marks_of_notes_and_of_significance_are_not_copied_as_digits(page, project):
    spec = """
    models: {m: {formula: y ~ x + z + kind}}
    tables: {t: {models: m, digits: 3, stars: [0.5], symbols: ['1']}}
    document: {body: body.md, formats: html}
    """
    body = 'In 256[^a] and 3[^a].\n\n{{ table("t") }}\n\n| A |\n|---|\n| 1.5[^b] |\n\n[^a]: One.\n[^b]: Two.'
    text = copied(opened(page, project.build(PANEL, spec, body=body)), "main")
    assert all(part in text for part in ("256[1] and 3[1].", f"{ESTIMATES[1]:.3f}[1]", "R^2\t", "1.5[a]", "[a]Two."))


def print_to_pdf(page, project, paper="A4"):
    """The text of each page that the browser prints, and the box of each word."""
    path = project.folder / "printed.pdf"
    page.pdf(path=path, format=paper)
    command = [program("pdftotext"), "-bbox", path, "-"]
    boxes = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    words = re.findall(r'xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)<', boxes)
    return pdf_text(path).split("\f")[:-1], [(word, *map(float, box)) for *box, word in words]


def numbered_columns(count):
    """A spec whose table `t` has a label and so many columns, with -1001.5 in the first, -1002.5 in the next."""
    columns = ", ".join(f"c{n}: 'rep(-{1000 + n}.5, 3)'" for n in range(1, count + 1))
    return f"""
    data: {{d: {{simulate: {{name: 'paste("Row", 1:3)', {columns}}}}}}}
    tables: {{t: {{kind: data, digits: 1, caption: Wide}}}}
    document: {{body: body.md, formats: html}}
    """


@pytest.mark.parametrize(
    ("count", "paper", "font"),
    [(13, "A4", "serif"), (13, "Letter", "monospace"), (13, "A5", "sans-serif"), (40, "A4", "serif")],
)
def test_the_browser_prints_every_column_of_a_wide_table(page, project, count, paper, font):
    body = 'Before.\n\n{{ table("t") }}\n\n{% call tip() %}\n- {{ table("t") }}\n{% endcall %}'
    opened(page, project.build(numbered_columns(count), f"theme: {{font: {font}}}", body=body))
    assert copied(page, "main").count("-1001.5") == 6
    pages, words = print_to_pdf(page, project, paper)
    numbers = re.findall(r"-\d+\.5", squeezed("".join(pages)))
    assert sorted(numbers) == sorted([f"-{1000 + n}.5" for n in range(1, count + 1)] * 6)
    if paper != "A5":
        assert min(bottom - top for word, _, top, _, bottom in words if word.endswith(".5")) > 5.5


def test_the_browser_prints_every_column_in_a_font_that_is_wider_than_planned(page, project):
    project.write("look/extra.css", "body { font-family: monospace; letter-spacing: .05em }")
    project.build(numbered_columns(26).replace("html}", "html, templates: look}"), body='{{ table("t") }}')
    pages, _ = print_to_pdf(opened(page, project), project)
    assert len(re.findall(r"\d+\.5", "".join(pages))) == 3 * 26


def test_the_browser_prints_every_column_of_a_tables_own_file(page, project):
    project.build(numbered_columns(22), body='{{ table("t") }}')
    pages, _ = print_to_pdf(opened(page, project, "tables/t.html"), project)
    assert len(re.findall(r"-\d+\.5", squeezed("".join(pages)))) == 3 * 22


@pytest.mark.parametrize(("paper", "width"), [("A4", 595), ("Letter", 612)])
def test_the_browser_prints_a_long_formula_to_its_end(page, project, paper, width):
    long = f"{WIDE} + {WIDE} + 777"
    simple = " + ".join(f"x_{{{n}}}" for n in range(30)) + " + 777"
    body = f"$${long}$$ {{#a}}\n\nWithin ${long}$ a line.\n\n- So ${simple}$.\n\n> $${long}$$"
    opened(page, project.build("document: {body: body.md, formats: html}", body=body))
    _, words = print_to_pdf(page, project, paper)
    ends = [right for word, _, _, right, _ in words if "777" in word]
    [tag] = [left for word, left, *_ in words if word == "(1)"]
    assert len(ends) == 4 and max(ends) < width - 48 and ends[0] < tag


def test_the_browser_keeps_short_tables_whole_and_marks_every_page_of_a_key(page, project):
    spec = """
    params: {solutions: true}
    theme: {footer: A department}
    data:
      few: {simulate: {short: 'paste0("S", 1:14)'}}
      many: {simulate: {long: 'paste0("L", 1:90)'}}
    tables:
      short: {kind: data, data: few, caption: Above, notes: Below.}
      long: {kind: data, data: many}
    document: {body: body.md, formats: html}
    """
    body = 'Words.\n\n{{ table("short") }}\n\n' * 6 + '{{ table("long") }}'
    opened(page, project.build(spec, body=body))
    for paper in ("A4", "Letter"):
        pages, _ = print_to_pdf(page, project, paper)
        assert len(pages) > 4 and len(re.findall(r"L\d+", "".join(pages))) == 90
        for text in pages:
            first, *lines, last = (line.replace(" ", "") for line in text.splitlines() if line.strip())
            assert (first, last) == ("ANSWERKEY", "Adepartment")
            assert text.count("Above") == text.count("Below") == len(re.findall(r"S\d+", text)) / 14
            assert ("long" in lines) == bool(re.search(r"L\d+", text))

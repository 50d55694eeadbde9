"""The HTML page, tried as readers use it."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from support import PANEL, Project, R, program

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
def opened(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("page")).build(PANEL, SPEC, body=BODY)
    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield browser.new_page(permissions=["clipboard-read"]), (project.out / "spec.html").as_uri()
        browser.close()


@pytest.fixture
def page(opened):
    page, address = opened
    page.set_viewport_size({"width": 1000, "height": 800})
    page.emulate_media(color_scheme="light")
    page.goto(address)
    return page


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

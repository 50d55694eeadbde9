import io
import json
import re
import subprocess

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from regpress.formats import pdf
from support import PANEL, R, compile_latex, pdf_text, program, squeezed

SPEC = (
    PANEL
    + """
title: The *title*
author: [One Office, Another]
params: {who: "*a* & <b>{{ 7*7 }}</b> $x$ \\\\input"}
models:
  m: {formula: y ~ x + z + kind}
tables:
  main: {models: m, caption: The model}
figures:
  cloud: {kind: histogram, x: z, formats: pdf}
document: {body: body.md, bibliography: refs.bib, %s}
"""
)
BIBLIOGRAPHY = r"""
@article{ab, author = {M{\"u}ller, A. and Bee, B.}, title = {Costs \& {GDP}},
  journal = {A Journal}, year = 2001, pages = {1--9}}
@book{unused, author = {Cee, C.}, title = {Never cited}, publisher = {P}, year = 1999}
"""
BODY = r"""
# First {#first}

The slope is {{ models.m.coef.x | num(3) }} for {{ params.who }}, from $5 to $10.[^note] See {{ ref("main") }},
{{ ref("cloud") }}, {{ ref("sum") }}, {{ ref("later") }} and {{ ref("pipe") }}; so says @ab [p. 3] and [see @ab].

[^note]: A footnote with \(\hat\beta\).

<!-- hidden {{ table("nowhere") }}
     comment -->
$$
\sum_i x_i = {{ models.m.nobs }}
$$ {#sum}

{{ table("main") }}

{{ figure("cloud") }}

| Event | Chance |
|---|---|
{% for level in ["one", "two"] %}
| $P(A|B)$ {{ level }} | 0.5 |
{% endfor %}

Table: Chances {#pipe}

3. third
   - inner [link](https://example.org/a_b#c)

```r
x <- c(1, 2) # $not$ math
```

{% call tip("Mind $x$") %}
Boxed.
{% endcall %}

![A dot](dot.png){width=10%}

{% include "part.md" %}
"""


def prepare(project, keys="formats: html"):
    project.write("refs.bib", BIBLIOGRAPHY)
    project.write(
        "part.md", '{{ appendix() }}\n\n# Extra {#later}\n\n{{ equation("m", estimates=true) }}\n\n{{ summary("m") }}\n'
    )
    Image.new("RGB", (20, 20)).save(buffer := io.BytesIO(), "PNG")
    project.write("dot.png", buffer.getvalue())
    return SPEC % keys


def seen(project, name="spec.html"):
    return squeezed(BeautifulSoup(project.text(name), "html.parser").body.get_text())


def skip_without_font_loader():
    if subprocess.run([program("kpsewhich"), "luaotfload-main.lua"], capture_output=True).returncode:
        pytest.skip("lualatex has no font loader here; install luaotfload (Debian: texlive-luatex)")


def test_lualatex_is_skipped_only_where_its_font_loader_is_missing(tmp_path, monkeypatch):
    program("kpsewhich")
    # TeX then looks for Lua files in this folder alone.
    monkeypatch.setenv("LUAINPUTS", str(tmp_path))
    with pytest.raises(pytest.skip.Exception, match="texlive-luatex"):
        skip_without_font_loader()
    (tmp_path / "luaotfload-main.lua").touch()
    try:
        skip_without_font_loader()
    except pytest.skip.Exception:
        pytest.fail("lualatex is skipped although its font loader is there")


@pytest.mark.parametrize(
    ("layout", "engine"), [("report", "pdflatex"), ("handout", "lualatex"), ("article", "xelatex")]
)
def test_one_body_says_the_same_in_html_pdf_and_latex(project, layout, engine):
    if engine == "lualatex":
        skip_without_font_loader()
    project.build(prepare(project, f"layout: {layout}, paper: a4, contents: true, abstract: In short."), body=BODY)
    for text in (seen(project), pdf_text(project.out / "spec.pdf"), compile_latex(project.out / "spec.tex", engine)):
        text = re.sub(r"(?<=[a-z])[-‐] (?=[a-z])", "", squeezed(text))
        for words in (
            f"The slope is {R['models']['ols']['estimate'][1]:.3f} for *a* & <b>{{{{ 7*7 }}}}</b> $x$ \\input, "
            f"from $5 to $10.",
            "See Table 1, Figure 1, Equation (1), Appendix A and Table 2",
            "ller and Bee (2001, p. 3) and (see M",
            "Costs & GDP",
            "A footnote with",
            "two 0.5",
            "x <- c(1, 2) # $not$ math",
            "Boxed.",
            "Figure 2. A dot",
            "Residual standard error",
            "In short.",
        ):
            assert words in text
        assert "hidden" not in text and "Never cited" not in text
    assert "hidden" not in project.text("spec.tex")


def test_lettered_lists_and_layout_commands_as_pandoc_reads_them(project):
    body = r"""
        Answer these:
        (a) First
        lazily
            i. Inner
            ii. Again
        (b) Second

        \vspace{3cm}

        c. Third
        # Heading
        d. Fourth

        \newpage

        A. Smith wrote of
        (a) one thing, in \textbf{bold} and {{ params.raw }}.

        p. 3 is a page.
        """
    project.build("params: {raw: 'a. \\emph{x}'}\ndocument: {body: body.md}", body=body)
    for text in (pdf_text(project.out / "spec.pdf"), compile_latex(project.out / "spec.tex")):
        first, second = map(squeezed, text.split("\f")[:2])
        assert "(a) First lazily i. Inner ii. Again (b) Second c. Third 1 Heading d. Fourth" in first
        assert "A. Smith wrote of (a) one thing" in second and "p. 3 is a page." in second
    assert len(BeautifulSoup(project.text("spec.html"), "html.parser").main.find_all("li")) == 6
    assert project.warnings.startswith("body.md:16: '\\textbf{' is printed") and "emph" not in project.warnings


def test_the_authors_math_commands_are_written_out(project):
    body = r"""
        \newcommand{\E}{\mathbb{E}}
        \DeclareMathOperator{\Var}{Var}

        $$
        \newcommand{\given}[2]{\E[#1 \mid #2]}
        \newcommand\ij{ij}
        $$

        So $\Var(\given{y_\ij}{x}) \ne \Eq$, in `\newcommand{\a}{b}`.
        """
    assert "body.md:9: cannot set the formula" in project.refuse("document: {body: body.md}", body=body)
    project.build(body=body.replace("\\Eq", "0"))
    latex = project.text("spec.tex").partition("\\begin{document}")[2]
    assert r"$\operatorname{Var}(\mathbb{E}[y_{ij}\midx])\ne0$" in latex.replace(" ", "")
    assert latex.count("newcommand") == 1 and "equation" not in latex
    assert "without end" in project.refuse(body="\\newcommand{\\x}{\\x\\x}\n\n$\\x$")


def test_a_double_subscript_is_refused_though_a_prime_hides_it(project):
    assert "double subscript" in project.refuse("document: {body: body.md}", body="So $x_'_i$.")


def test_what_is_left_of_r_markdown_is_named(project):
    spec = "document: {body: body.md, formats: html}"
    assert "body.md:1: a body has no YAML header" in project.refuse(spec, body="---\ntitle: Old\n---\nText")
    project.build(body="```{r}\nlm(y ~ x)\n```\n\nIt is `r coef(m)`.\n\nSee \\@ref(tab:t).\n\n```r\nshown\n```\n")
    assert [warning.place.line for warning in project.outcome.warnings] == [1, 5, 7]


def test_the_page_is_self_contained_and_fits_a_phone(project, page):
    project.build(prepare(project, "formats: html, layout: handout, contents: true"), body=BODY)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 1400, "height": 800})
    page.goto((project.out / "spec.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt)")
    assert page.evaluate(
        "[...document.querySelectorAll('a[href^=\"#\"]')].every(a => document.getElementById(a.hash.slice(1)))"
    )
    assert page.evaluate("getComputedStyle(document.querySelector('nav')).position") == "fixed"
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{{ models.m.coef.xx | num(2) }}", "did you mean 'x'"),
        ("{{ model.m.nobs }}", "did you mean 'models'"),
        ("{{ models.m }}", "not one value"),
        ("{{ data.d.x | num }}", "mean"),
        ("{{ data.d.x[999] }}", "no [999]"),
        ("{{ none }}", "missing"),
        ("{{ 1 / 0 }}", "division"),
        ("{{ 1 | nmu }}", "nmu"),
        ('{{ table("mian") }}', "did you mean 'main'"),
        ("{{ table(main) }}", "quotes"),
        ('{{ ref("main") }}', "place it"),
        ('{{ ref("nothing") }}', "nothing labelled"),
        (r"$\bta$", r"\bta"),
        (r"$\frac{{a}}{b}$", "space between"),
        (r"$\frac{{\alpha}}{b}$", "space between"),
        ("{% if true %}", "endif"),
        ('{% include "gone.md" %}', "gone.md"),
        ("![x](gone.png)", "gone.png"),
        ("[x](ftp://example.org)", "http"),
        ("[@nobody]", "no entry"),
        ("Text.[^gone]", "footnote"),
        ("{{ ''.__class__.__mro__ }}", "__class__"),
        ("{{ previous.models }}", "if previous"),
        ("$$ a = b $ and then $$ c $$", "close it with $$"),
        ("$$\na = b\n$ {#label}", "close it with $$"),
        ('{{ ref("main) }} and\n{{ table("main") }}', "quotation mark is missing"),
        ("{{ ref(“main”) }}", "curly quotes"),
        ('{{ ref("main" }}', "bracket is missing"),
        ('{% call exercise(points="4") %}A{% endcall %}', "points=4"),
        ('{% call exercise(space="wide") %}A{% endcall %}', '"5cm"'),
        ('{{ headline("Sales", "1,200", previous=3) }}', "needs a number"),
        ('{{ headline("Sales", 1, format="precent") }}', "did you mean 'percent'"),
    ],
)
def test_a_mistake_in_the_body_names_its_line(project, line, words):
    said = project.refuse(
        prepare(project), body="{% for n in range(3) %}\nLoop {{ n }}\n{% endfor %}\n<!--\n-->\n\n" + line + "\n"
    )
    assert "body.md:7:" in said and words in said, said


def test_all_of_a_bodys_faults_come_at_once_with_their_files(project):
    spec = prepare(project)
    project.write("part.md", "Fine.\n\n$\\oops$\n")
    said = project.refuse(spec, body='{{ params.nobody }}\n{{ figure("none") }}\n\n{% include "part.md" %}')
    assert [line.split(": ")[0] for line in said.splitlines()] == ["body.md:1", "body.md:2", "part.md:3"]


def test_a_users_templates_override_one_block_or_add_styles(project):
    project.write(
        "look/html/document.html",
        '{% extends "builtin/document.html" %}{% block footer %}<p>By {{ params.who }}</p>{% endblock %}',
    )
    project.write("look/extra.css", "h1 { color: teal; }")
    project.write("look/styel.css", "")
    project.build(prepare(project, "formats: html, templates: look"), body="Text.")
    assert "Text. By *a* & <b>" in seen(project) and "color: teal" in project.text("spec.html")
    assert "did you mean 'style.css'" in project.warnings
    project.write("look/html/document.html", "\n{{ titel }}")
    assert "look/html/document.html:2:" in project.refuse()


def test_the_pdf_reads_nothing_from_outside_the_page(project):
    spec = prepare(project, "formats: pdf, templates: look")
    project.write("look/extra.css", f"body {{ background: url({(project.folder / 'dot.png').as_uri()}); }}")
    assert "only what the page holds" in project.refuse(spec, body="Text.")


def test_without_pango_the_other_formats_are_still_built(project, monkeypatch):
    monkeypatch.setattr(pdf, "load_weasyprint", lambda: None)
    project.build("title: T\ndocument:")
    assert sorted(project.snapshot()) == ["manifest.json", "spec.html", "spec.tex"] and re.search(
        "install it: .*pango", project.warnings
    )


def test_text_flows_past_a_figure_that_would_leave_a_gap(project):
    filler = "Some words fill this paragraph so that it takes several lines of the page. " * 6 + "\n\n"
    spec = (
        PANEL
        + "figures: {f: {kind: histogram, x: z, height: 6, caption: Tall}}\ndocument: {body: body.md, formats: pdf}"
    )
    project.build(spec, body=filler * 4 + '{{ figure("f") }}\n\nAfterwards.\n\n' + filler * 4)
    first, second = pdf_text(project.out / "spec.pdf").split("\f")[:2]
    assert "Afterwards." in first and "Figure 1. Tall" in second


SHEET = """
params: {solutions: false, student: 1, secret_slope: 2}
data:
  own: {seed: params.student, simulate: {x: rnorm(30), y: x + rnorm(30)}, save: csv}
  secret: {file: panel.csv}
models:
  shown: {formula: y ~ 1, data: own}
  answer: {formula: y ~ x, data: secret}
  slope: {formula: y ~ x, data: own}
tables:
  answer: {models: answer}
numbers: {answerSlope: models.answer.coef.x}
assertions: {sane: models.answer.nobs > 3}
document: {body: body.md, formats: [html, tex]}
editions: {student: {}, key: {solutions: true}}
"""
EXERCISE = """
{% call exercise("Mean") %}The mean is {{ models.shown.coef.Intercept | num }}.{% endcall %}
{% call solution() %}
  The answer is {{ models.slope.coef.x | num(4) }}.

  {{ table("answer") }}
{% endcall %}
"""


def test_a_student_folder_holds_nothing_of_a_solution(project):
    project.build(SHEET, body=EXERCISE)
    student = project.snapshot(project.out / "student")
    assert sorted(student) == ["data/own.csv", "manifest.json", "spec.html", "spec.tex"]
    assert not any(word in content for content in student.values() for word in (b"answer", b"secret", b"panel.csv"))
    assert "The answer is" in seen(project, "key/spec.html") and "answerSlope" in project.text("key/numbers.tex")
    assert "sets solutions" in project.refuse(params={"solutions": "true"})


def test_each_student_gets_their_own_data_and_key(project):
    project.build(SHEET + "for_each: {student: [1, 2]}", body=EXERCISE)
    assert (
        project.text("student/1/data/own.csv")
        == project.text("key/1/data/own.csv")
        != project.text("student/2/data/own.csv")
    )
    # R: set.seed(1); rnorm(1)
    assert project.text("student/1/data/own.csv").splitlines()[1].startswith("-0.6264538")
    slope = json.loads(project.text("key/2/models/slope.json"))["coefficients"][1]["estimate"]
    assert f"The answer is {slope:.4f}" in seen(project, "key/2/spec.html")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_boxs_title_is_markdown_in_any_encoding(project, encoding):
    project.write("body.md", '{% call tip("Größe *x*") %}\nText\n{% endcall %}\n'.encode(encoding))
    assert "Größe <em>x</em>" in project.build("document: {body: body.md, formats: html}").text("spec.html")


def test_a_summary_of_a_labelled_column_takes_its_codes_and_refuses_those_for_no_answer(project):
    import pandas as pd

    people = pd.DataFrame({"age": [20, 30, 40, 999], "sex": [1, 2, 2, 2]})
    labels = {"age": {999: "Refused"}, "sex": {1: "Male", 2: "Female"}}
    people.to_stata(project.folder / "people.dta", write_index=False, value_labels=labels)
    spec = "data: {d: {file: people.dta}}\ndocument: {body: body.md, formats: html}"
    assert "Mean 1.75." in project.build(spec, body="Mean {{ data.d.sex | mean | num(2) }}.").text("spec.html")
    assert "999 = 'Refused'" in project.refuse(spec, body="{{ data.d.age | mean }}")


def test_two_figures_of_like_data_have_different_text_alternatives(project):
    spec = """
        data: {d: {simulate: {x: "1:3", y: "c(1, 3, 2)"}}}
        figures:
          a: {kind: line, x: x, y: y, caption: In spring, formats: png}
          b: {kind: line, x: x, y: y, caption: In autumn, formats: png}
        document: {formats: html}
        """
    first, second = re.findall(r'<img[^>]* alt="([^"]+)"', project.build(spec).text("spec.html"))
    assert second == f"In autumn. {first}"

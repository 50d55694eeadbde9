"""What a body's functions put in the document, read from its HTML."""

from dataclasses import FrozenInstanceError
from typing import get_args

import pytest
from bs4 import BeautifulSoup

from regpress.document.headlines import headline
from regpress.document.label_check import misspelt_labels
from regpress.document.schema import FormatName
from regpress.formats.registry import FORMATS
from regpress.text.inline import Text
from regpress.text.markup import inline, words
from regpress.text.nodes import Emphasis, Math, Plain, rewritten
from support import PANEL, compile_latex, squeezed

HTML_ONLY = "document: {body: body.md, formats: html}"


def parsed(project, name="spec.html"):
    return BeautifulSoup(project.text(name), "html.parser")


def seen(project, name="spec.html"):
    return squeezed(parsed(project, name).body.get_text())


def test_every_format_has_a_writer():
    assert set(get_args(FormatName)) == set(FORMATS)


def test_a_tree_is_rewritten_and_never_changed():
    nodes = inline(Text("a *b $x$*"))
    assert nodes == (Plain("a "), Emphasis(children=(Plain("b "), Math("x"))))
    louder = rewritten(nodes, lambda node: Plain(node.text.upper()) if isinstance(node, Plain) else node)
    assert (words(louder), words(nodes)) == ("A B x", "a b x")
    with pytest.raises(FrozenInstanceError):
        nodes[1].children = ()


CLASS = """
params: {solutions: false}
editions: {student: {}, key: {solutions: true}}
title: A "quoted" title & 6" more
models: {m: {formula: y ~ x}}
tables:
  worked: {models: m, caption: Worked}
  aside: {models: m, caption: Aside}
  given: {models: m, caption: Given}
document: {body: body.md, formats: [html, tex]}
"""
SHEET = """
Out of {{ total_points }}.

{% call exercise("First", points=1, space="1in") %}A{% endcall %}
{% call solution() %}
## Working

{{ table("worked") }}

$$a$$ {#inner}

As {{ ref("worked") }} and {{ ref("inner") }} show.
{% endcall %}
{% if params.solutions %}
{{ table("aside") }}
{% endif %}

# Next

{% call exercise("Second", points=2.5, space=5) %}
Read {{ ref("given") }} and {{ ref("outer") }}.

{{ table("given") }}

$$b$$ {#outer}
{% endcall %}
"""


def test_a_sheet_and_its_key_number_the_questions_alike(project):
    project.build(PANEL, CLASS, body=SHEET)
    sheet = seen(project, "student/spec.html")
    keys = [seen(project, "key/spec.html"), squeezed(compile_latex(project.out / "key/spec.tex"))]
    shared = ("Out of 3.5.", "(1 point)", "1 Next", "(2.5 points)", "Read Table 1 and Equation (1)", "Table 1. Given")
    assert all(words in text for words in shared for text in (sheet, *keys))
    assert all(words in key for words in ("Table S1 and Equation (S1)", "Table S2. Aside") for key in keys)
    assert "A “quoted” title" in keys[1] and "key" not in sheet.lower() and "Total" not in sheet
    assert [len(room("div")) for room in parsed(project, "student/spec.html").select(".ruled-lines")] == [3, 5]
    assert not parsed(project, "key/spec.html").select(".ruled-lines")


@pytest.mark.parametrize(
    ("value", "previous", "format_name", "expected"),
    [
        (1234, None, None, ("1,234", "", "")),
        (1100, 1000, "$", ("$1,100", "+10.0%", "up")),
        (-1234, 400, "EUR", ("−€1,234", "−€1,634", "down")),
        (-50, -100, None, ("−50", "+50", "up")),
        (7, 0, None, ("7", "+7", "up")),
        (0.275, 0.3, "percent", ("27.5%", "−2.5 points", "down")),
        (3, 3, None, ("3", "No change", "")),
    ],
)
def test_a_headline_gives_its_change(value, previous, format_name, expected):
    node = headline((), value, previous, format_name, digits=None, better="lower")
    assert (node.value, node.change, node.direction) == expected
    assert node.verdict == {"up": "bad", "down": "good", "": ""}[node.direction]


def test_money_and_changes_in_prose(project):
    body = '${{ -1234 | num(0, ",") }}; {{ -1234.5 | currency("€", 2) }}; {{ 0.042 | change }}; {{ 2.2e6 | thousands }}'
    project.build(HTML_ONLY, body=body)
    assert parsed(project).p.text == "−$1,234; −€1,234.50; +4.2%; 2,200,000"


def test_an_exhibit_without_a_number_is_called_by_its_caption(project):
    spec = "models: {m: {formula: y ~ x}}\ntables: {a: {models: m, caption: One}, b: {models: m, caption: Two}}"
    body = '{{ table("a", numbered=false) }}\n\n{{ table("b") }}\n\n{{ ref("a") }}, {{ ref("b") }}'
    project.build(PANEL, spec, HTML_ONLY, body=body)
    assert [squeezed(caption.text) for caption in parsed(project)("figcaption")] == ["One", "Table 1. Two"]
    assert "“One”, Table 1" in seen(project)


def test_citations_follow_the_style_and_text_from_data_cites_nothing(project):
    project.write("r.bib", "@book{ab, author = {Ash, Ann and Bee, Bo}, title = {Costs}, publisher = {P}, year = 2001}")
    spec = "params: {handle: '@someone'}\ndocument: {body: body.md, formats: html, bibliography: r.bib, %s}"
    project.build(spec % "citation_style: apa", body="{{ params.handle }} cites [@ab, p. 3].")
    assert "@someone cites (Ash & Bee, 2001, p. 3). References Ash, A., & Bee, B. (2001). Costs." in seen(project)
    assert "chicago, apa or the path" in project.refuse(spec % "citation_style: harvard")


def test_a_users_macro_replaces_the_built_in_one(project):
    project.write(
        "look/prose.html",
        "{% macro box(e) %}<b>{{ e.style }}, {{ medium }}: {{ e.title }}</b>{{ e.children }}{% endmacro %}",
    )
    project.build(HTML_ONLY.replace("}", ", templates: look}"), body='{% call tip("Mind") %}This.{% endcall %}')
    assert seen(project) == "tip, screen: MindThis."


def test_a_users_own_colours_keep_the_page_light(project):
    spec = HTML_ONLY.replace("}", ", templates: look}")
    project.write("look/extra.css", "body { --accent: darkgreen; }")
    assert "prefers-color-scheme" in project.build(spec, body="Text.").text("spec.html")
    project.write("look/extra.css", "body { color: #222; }")
    assert "prefers-color-scheme" not in project.build().text("spec.html")


def test_only_a_label_that_is_nearly_a_name_is_called_misspelt():
    keys = ["eduction", "wage", "I(age ^ 2)", "rainfall", "x3", "gendermale", "gender.female"]
    notices = list(misspelt_labels(keys, ["education", "wage", "I(age^2)", "x2", "gender", "by_gender.female"]))
    assert [notice.arguments for notice in notices] == [{"key": "eduction", "meant": "education"}]
    assert not list(misspelt_labels(["event"], ["event::3"]))


def test_whatever_only_the_key_has_takes_none_of_the_sheets_numbers(project):
    project.write("part.md", "$$x$$ {#part}\n\n| a |\n|---|\n| 1 |\n\nTable: Part\n\n{{ table('t') }}\n")
    project.write("shared.md", "$$z$$ {#shared}\n")
    body = """
        {% call exercise("One") %}
            Asked.

            {% if params.solutions and true %}
            $$w$$ {#typed}

            {% endif %}

            Still asked.
        {% endcall %}
        {% if not params.solutions %}
        Write here.
        {% else %}
        {% set told = "Told" %}
        {% include "part.md" %}
        {% call exercise("Extra") %}More.{% endcall %}
        {% endif %}

        {% include "shared.md" %}

        {% call exercise("Two") %}{{ told | default("") }} {{ ref("shared") }}{% endcall %}

        {{ table("t") }}
    """
    project.build(
        PANEL,
        """
        params: {solutions: false}
        editions: {student: {}, key: {solutions: true}}
        tables: {t: {kind: summary, columns: [x], caption: Means}}
        document: {body: body.md, formats: html}
        """,
        body=body,
    )
    sheet, key = (squeezed(parsed(project, f"{name}/spec.html").body.get_text(" ")) for name in ("student", "key"))
    for text in (sheet, key):
        assert all(words in text for words in ("Exercise 2. Two", "Equation (1)", "Table 1. Means", "Still asked."))
    assert all(words in key for words in ("(S1)", "(S2)", "Table S1. Part", "Table S2. Means", "Exercise S1", "Told"))
    assert not parsed(project, "key/spec.html").select("pre")


def test_a_jinja_comment_is_dropped_and_a_label_is_not(project):
    body = r"""
        \newcommand{\est}[1]{\hat{#1_{i}}}

        # Start {#start}

        One {# secret {{ nothing }} #}two {#secret#}three {## {# secret #} secret ##}`{# code #}` $\est{b}$
        {#
        secret
        #}
        {{ ref("start") }}
    """
    page = parsed(project.build("document: {body: body.md, formats: html}", body=body), "spec.html")
    assert "secret" not in str(page) and page.select("math")
    assert "One two three {# code #}" in page.get_text() and "Section 1" in squeezed(page.get_text())


@pytest.mark.parametrize(
    "text",
    [
        "{% set total_points = total_points + 5 %}Out of {{ total_points }}.",
        "{% macro bonus(total_points) %}{{ total_points + 5 }}{% endmacro %}Out of {{ bonus(total_points) }}.",
    ],
)
def test_the_total_is_right_in_a_body_that_also_sets_its_name(project, text):
    body = text + "\n\n{% call exercise(points=10) %}Why?{% endcall %}"
    page = project.build("document: {body: body.md, formats: html}", body=body).text("spec.html")
    assert "Out of 15." in page and "Total:" not in page

"""A file that is included on a line of its own reads as if its lines stood there."""

import re

import pytest

SPEC = "params: {solutions: true}\ndocument: {body: body.md, formats: html}"
INCLUDE = '{% include "part.md" %}'


def blocks(project, body, part):
    """Each paragraph, heading, item and row of the page, as its words."""
    project.write("part.md", part)
    project.write("inner.md", "Inner.")
    page = project.build(SPEC, body=body).text("spec.html").partition("<body")[2]
    found = re.findall(r"<(p|h2|li|tr)\b[^>]*>(.*?)</\1>", page, re.DOTALL)
    texts = (" ".join(re.sub("<[^>]+>", " ", content).split()) for _, content in found)
    return [text for text in texts if text != "Answer key"]


@pytest.mark.parametrize(
    "part",
    [
        "One.",
        "One.\n",
        "One.\r\n",
        "One.\n\n",
        "{% if true %}\nOne.\n{% endif %}\n",
        "{% if params.solutions %}\nOne.\n{% endif %}",
        "One.\n<!-- A remark. -->\n",
    ],
)
def test_the_blank_line_after_an_include_starts_a_paragraph(project, part):
    assert blocks(project, f"{INCLUDE}\n\nTwo.\n", part) == ["One.", "Two."]


@pytest.mark.parametrize(
    ("body", "part", "expected"),
    [
        (f"One\n{INCLUDE}\nthree.", "two\n", ["One two three."]),
        (f"One\n{INCLUDE}\nthree.", "", ["One three."]),
        (f"One {INCLUDE}, three.", "two\n", ["One two, three."]),
        (f"{INCLUDE}\n{INCLUDE}\n", "One.\n\n", ["One.", "One."]),
        (f"{INCLUDE}\n\nTwo.", '{% include "inner.md" %}\n', ["Inner.", "Two."]),
        (f"{INCLUDE}\nTwo.", '{% include "inner.md" %}\n', ["Inner. Two."]),
        (f"{{% for n in [1, 2] %}}\n{INCLUDE}\n{{% endfor %}}", "- Item {{ n }}\n", ["Item 1", "Item 2"]),
        (f"| n |\n|---|\n{INCLUDE}\n| 3 |", "{% for n in [1, 2] %}\n| {{ n }} |\n{% endfor %}\n", ["n", "1", "2", "3"]),
    ],
)
def test_an_include_neither_joins_nor_parts_the_lines_around_it(project, body, part, expected):
    assert blocks(project, body, part) == expected


def test_an_include_inside_a_box_keeps_its_paragraphs(project):
    body = f'{{% call note("Mind") %}}\n{INCLUDE}\n\nTwo.\n{{% endcall %}}'
    assert blocks(project, body, "One.\n")[-2:] == ["One.", "Two."]


def test_a_mistake_below_an_include_is_reported_at_its_own_line(project):
    project.write("part.md", "One.\n\nTwo.\n")
    assert project.refuse(SPEC, body=f"{INCLUDE}\n\n{{{{ nothing }}}}").startswith("body.md:3:")


def test_captured_text_is_a_clean_label_or_title(project):
    body = f"{{% set label %}}\n{INCLUDE}\n{{% endset %}}\n"
    body += "{{ headline(label, 3) }}\n\n{% call exercise(title=label) %}Why?{% endcall %}"
    project.write("part.md", "{% if params.solutions %}Net sales{% endif %}\n")
    page = project.build(SPEC, body=body).text("spec.html")
    assert page.count("Net sales") == 2 and max(page) < "\U000f0000"

"""Each test fails when a library changes something that is not in its public interface and that regpress relies on.

docs/architecture.md lists these dependencies, and pyproject.toml bounds the libraries' versions.
"""

import io
import tomllib
from xml.etree.ElementTree import SubElement

import jinja2
import pydyf
import pytest
import weasyprint
from jinja2 import nodes
from matplotlib.figure import Figure
from packaging.requirements import Requirement
from PIL import Image

from regpress.document.body import _BodySandbox, current_place
from regpress.document.sandbox import Sandbox
from regpress.formats.pdf_figures import _read
from support import ROOT


def test_jinja_tells_which_line_of_a_template_is_running():
    loader = jinja2.FunctionLoader(lambda name: ("one\ntwo\n{{ place().line }} in {{ place().file }}", name, None))
    template = jinja2.Environment(loader=loader).get_template("body.md")
    assert template.render(place=current_place).endswith("3 in body.md")


def test_jinja_shows_a_parsed_template_before_compiling_it():
    parsed = []
    _BodySandbox({}, parsed.append).from_string("{{ answer }}")
    assert [name.name for name in parsed[0].find_all(nodes.Name)] == ["answer"]


def test_jinja_compiles_comparisons_with_our_code_generator():
    class Recording(Sandbox):
        def compare(self, operators, *sides):
            return operators, sides

    assert Recording({"x": 1}).from_string("{{ x < 2 }}").render() == "(['lt'], (1, 2))"


def test_jinja_parses_and_evaluates_a_lone_expression():
    sandbox = Sandbox({"x": 2})
    assert sandbox.value(sandbox.parse_expression("x + 1"), "x + 1") == 3


def test_matplotlib_writes_a_pdf_with_one_plain_page():
    figure = Figure(figsize=(3, 2))
    figure.text(0.5, 0.5, "Hello")
    figure.savefig(data := io.BytesIO(), format="pdf")
    read = _read(data.getvalue())
    assert (read.width, read.height) == (216, 144)
    assert b"BT" in read.content
    assert b"/Font" in read.objects[read.resources]


def finished_objects(html):
    objects = []
    weasyprint.HTML(string=html).write_pdf(
        pdf_variant="pdf/ua-1", finisher=lambda document, pdf: objects.extend(pdf.objects)
    )
    return objects


def test_weasyprint_hands_its_tags_to_the_finisher_in_reading_order():
    objects = finished_objects('<html lang="en"><title>T</title><h3>A</h3><ul><li>B</li></ul>')
    elements = [item for item in objects if isinstance(item, dict) and item.get("Type") == "/StructElem"]
    assert [element["S"] for element in elements if element["S"] in ("/H3", "/L", "/LI")] == ["/H3", "/L", "/LI"]
    assert all({"K", "P", "Pg"} <= element.keys() for element in elements if element["S"] == "/LI")


def test_weasyprint_copies_a_jpeg_byte_for_byte(tmp_path):
    Image.new("L", (4, 3)).save(path := tmp_path / "blank.jpg", comment="figure 0")
    objects = finished_objects(f'<html lang="en"><title>T</title><img alt="A" src="{path.as_uri()}">')
    (image,) = (item for item in objects if isinstance(item, pydyf.Stream) and item.extra.get("Filter") == "/DCTDecode")
    assert path.read_bytes() in image.data


def test_weasyprint_lays_out_elements_that_are_added_to_its_tree():
    page = weasyprint.HTML(string="<body></body>")
    SubElement(page.etree_element.find("body"), "p", id="added").text = "Text"
    assert "added" in page.render().pages[0].anchors


@pytest.mark.parametrize(
    "library", ["jinja2", "matplotlib", "weasyprint", "pydyf", "citeproc-py", "httpx", "within-py"]
)
def test_the_library_has_an_upper_bound(library):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (requirement,) = (found for found in map(Requirement, project["dependencies"]) if found.name == library)
    assert "<" in {specifier.operator for specifier in requirement.specifier}

"""The ruled room that an exercise leaves for its answer."""

import pytest


@pytest.mark.parametrize("length", ["2in", "5.08cm", "50.8mm", "144pt"])
def test_two_inches_in_any_unit_hold_six_lines(project, length):
    def page(space):
        body = f"{{% call exercise(space={space!r}) %}}Why?{{% endcall %}}"
        return project.build("document: {body: body.md, formats: html}", body=body).text("spec.html")

    assert page(length) == page(6) != page(5)

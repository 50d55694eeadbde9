import pytest

from support import Project, close_to


@pytest.fixture(scope="module")
def built(request, tmp_path_factory):
    """The test module's SPEC, built once."""
    return Project(tmp_path_factory.mktemp("analyses")).build(request.module.SPEC)


@pytest.fixture
def agrees(built):
    """Checks an analysis against R's columns."""

    def check(name, expected, rel=1e-6, project=built):
        for column, values in expected.items():
            assert project.column(name, column) == close_to(values, rel), column

    return check

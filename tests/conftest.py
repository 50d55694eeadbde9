import os

# As the command does; it also keeps parallel test workers from competing for cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

import regpress
from support import REFERENCE, Project, program

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=120, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=4000)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--update-references", action="store_true", help="rewrite tests/reference/pages/expected/")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The models and analyses that R also fitted."""
    return regpress.build(REFERENCE / "models.yaml", tmp_path_factory.mktemp("reference") / "out")


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield browser.new_page()
        browser.close()

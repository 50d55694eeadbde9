import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from regpress.version import VERSION
from support import ROOT, program


def call(*command, **settings):
    return subprocess.run([*map(str, command)], check=True, capture_output=True, text=True, **settings).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_starts_and_builds_a_project(tmp_path, source):
    checkout, site = tmp_path / "checkout", tmp_path / "site"
    for folder in ("engine", "templates"):
        shutil.copytree(ROOT / folder, checkout / folder, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    pip, alone = [sys.executable, "-m", "pip"], ["--no-deps", "--no-build-isolation", "--no-index"]
    if source == "wheel":
        call(*pip, "wheel", *alone, "--wheel-dir", tmp_path, checkout)
        (package,) = tmp_path.glob("*.whl")
    else:
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
            call(program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments, cwd=checkout)
        package = f"git+{checkout.as_uri()}"
    call(*pip, "install", *alone, "--target", site, package)
    shutil.rmtree(checkout)
    settings = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    folders = call(sys.executable, "-c", "from regpress.paths import *; print(ENGINE); print(TEMPLATES)", **settings)
    assert all(line.startswith(str(site)) for line in folders.splitlines())
    assert call(site / "bin/regpress", "--version", **settings) == f"regpress {VERSION}\n"
    call(site / "bin/regpress", "init", "new", **settings)
    call(site / "bin/regpress", "build", "new/specs/report.yaml", **settings)
    assert (tmp_path / "output/report/report.pdf").stat().st_size > 10_000


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT / "engine").parts) for path in ROOT.glob("engine/**/__init__.py")}
    assert found <= set(listed)

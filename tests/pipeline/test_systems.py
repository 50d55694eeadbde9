"""Publishing on other systems. Their behaviour is patched in: these tests have not run on Windows or macOS."""

import errno
import io
import os
import sys
from pathlib import Path

import pytest

from regpress.formats import pdf
from regpress.pipeline.publish import renames, swap
from support import PANEL

OLD = PANEL + "models: {m: {formula: y ~ x}, stale: {formula: y ~ q}}\ntables: {t: {models: m, formats: [txt, md]}}"
NEW = PANEL + "models: {m: {formula: y ~ z}}\ntables: {t: {models: m, formats: [txt, md, csv]}}"


@pytest.fixture
def open_files(monkeypatch):
    """Windows, as Python's and Microsoft's manuals describe it. Add a path to the result to hold it open in Word."""
    held = set()
    rename, replace, unlink = os.rename, os.replace, os.unlink

    def refuse_held(*paths):
        if held & set(map(Path, paths)):
            raise PermissionError(errno.EACCES, "The file is being used by another process", *paths[:1])

    def windows_rename(source, target):
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, "Cannot create a file when that file already exists", source)
        refuse_held(source)
        rename(source, target)

    monkeypatch.setattr(os, "rename", windows_rename)
    monkeypatch.setattr(os, "replace", lambda source, target: refuse_held(source, target) or replace(source, target))
    monkeypatch.setattr(os, "unlink", lambda path, **options: refuse_held(path) or unlink(path, **options))
    monkeypatch.setattr(swap, "exchange", lambda *folders: False)
    return held


@pytest.fixture
def case_blind_disk(monkeypatch):
    """Every path leads to the file that has its name in any letter case, and a new file keeps the case given."""
    lstat = os.lstat

    def exists(path):
        try:
            return bool(lstat(path))
        except OSError:
            return False

    def on_disk(path):
        if not isinstance(path, str | Path) or not os.path.isabs(path) or exists(path):  # noqa: PTH117
            return path
        parent = Path(on_disk(Path(path).parent))
        names = os.listdir(parent) if exists(f"{parent}/.") else []  # noqa: PTH208
        name = Path(path).name
        return parent / next((other for other in names if other.casefold() == name.casefold()), name)

    def blind(function, paths):
        return lambda *given, **options: function(*map(on_disk, given[:paths]), *given[paths:], **options)

    for name in ("stat", "lstat", "unlink", "mkdir", "rmdir"):
        monkeypatch.setattr(os, name, blind(getattr(os, name), 1))
    monkeypatch.setattr(os, "replace", blind(os.replace, 2))
    monkeypatch.setattr(io, "open", blind(io.open, 1))


def test_on_windows_a_published_file_is_replaced_and_never_written_into(project, open_files):
    project.build(OLD)
    with (project.out / "tables/t.txt").open("rb") as reader:
        before = project.snapshot()
        assert project.build(NEW).snapshot()["tables/t.txt"] != before["tables/t.txt"] == reader.read()


@pytest.mark.parametrize("name", ["tables/t.md", "models/stale.json", "manifest.json"])
def test_on_windows_a_file_held_open_leaves_the_last_build_whole_and_the_next_succeeds(project, open_files, name):
    before = project.build(OLD).snapshot()
    open_files.add(project.out / name)
    assert f"{name}; close it" in project.refuse(NEW)
    assert project.snapshot() == before
    open_files.clear()
    assert "tables/t.csv" in project.build().snapshot()


def test_a_refusal_after_some_new_files_moved_in_is_undone_too(project, open_files):
    before = project.build(OLD).snapshot()
    open_files.add(project.out / "tables/t.csv")
    project.refuse(NEW)
    assert project.snapshot() == before


@pytest.mark.parametrize("can_swap", [True, False])
def test_renaming_a_table_by_case_keeps_its_files_on_a_disk_that_ignores_case(
    project, case_blind_disk, monkeypatch, can_swap
):
    if not can_swap:
        monkeypatch.setattr(swap, "exchange", lambda *folders: False)
    table = project.build(OLD.replace("{t:", "{Main:")).text("tables/Main.txt")
    assert project.text("tables/MAIN.txt") == table
    project.build(OLD.replace("{t:", "{main:"))
    assert sorted(project.snapshot(project.out / "tables")) == ["main.md", "main.txt"]
    assert project.text("tables/main.txt") == table


def test_finishing_such_a_rename_after_a_kill_does_not_remove_the_new_file(project, case_blind_disk, monkeypatch):
    def killed(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(swap, "exchange", lambda *folders: False)
    project.build(OLD.replace("{t:", "{Main:"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(renames.JournaledRenames, "_close", killed)
        project.build(OLD.replace("{t:", "{main:"))
    project.refuse("assertions: [1 > 2]", status=3)
    assert sorted(project.snapshot(project.out / "tables")) == ["main.md", "main.txt"]


def test_a_devices_name_is_refused_on_windows_and_warned_of_elsewhere(project, monkeypatch):
    spec = PANEL + "models: {aux: {formula: y ~ x}}"
    assert "Windows takes the name models/aux.json for a device" in project.build(spec).warnings
    monkeypatch.setattr(sys, "platform", "win32")
    assert "spec.yaml:3: Windows takes the name models/Con.json" in project.refuse(spec.replace("aux", "Con"))


def test_without_pango_a_build_that_would_lose_its_pdf_fails_and_publishes_nothing(project, monkeypatch):
    spec = "document: {formats: [html, pdf]}\ntitle: "
    before = project.build(spec + "Old").snapshot()
    monkeypatch.setattr(pdf, "load_weasyprint", lambda: None)
    said = project.refuse(spec + "New")
    assert "Pango" in said and "spec.pdf can no longer be made" in said and project.snapshot() == before
    project.out = project.folder / "fresh"
    assert "Pango" in project.build().warnings

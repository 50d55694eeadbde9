import jinja2
import pytest

from regpress.formats import compiled_templates as module


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "regpress"


def rendered(source, users_sources=()):
    """The text, and whether the template had to be compiled."""
    compiled = []

    class Watched(jinja2.Environment):
        def compile(self, *arguments):
            compiled.append(True)
            return super().compile(*arguments)

    cache = module.compiled_templates("text", users_sources)
    environment = Watched(loader=jinja2.DictLoader({"page": source}), bytecode_cache=cache)
    return environment.get_template("page").render(), bool(compiled)


def test_a_template_is_compiled_again_only_when_it_or_the_engine_changes(folder, monkeypatch):
    assert rendered("{{ 1 + 1 }}") == ("2", True)
    assert rendered("{{ 1 + 1 }}") == ("2", False)
    assert rendered("{{ 1 + 2 }}") == ("3", True)
    monkeypatch.setattr(module, "engine_digest", lambda: "newer")
    assert rendered("{{ 1 + 2 }}") == ("3", True)
    assert len(list(folder.iterdir())) == 1


def test_a_users_template_is_not_kept(folder):
    assert rendered("confidential", ["confidential"]) == ("confidential", True)
    assert not list(folder.iterdir())


@pytest.mark.parametrize("length", [0, 20, 150])
def test_a_file_cut_short_is_made_again(folder, length):
    rendered("words")
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[:length])
    assert rendered("words") == ("words", True)


def test_a_folder_that_others_can_write_is_not_used(folder):
    rendered("words")
    folder.chmod(0o777)
    assert rendered("words") == ("words", True)


def test_a_folder_that_cannot_be_made_is_done_without(folder):
    folder.write_text("")
    assert rendered("words") == ("words", True)

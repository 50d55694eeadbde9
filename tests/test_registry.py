import math
import sys

import pytest

from regpress.registry import Registry, RegistryEntry


def test_an_entry_is_its_implementation_or_the_path_to_it():
    assert RegistryEntry("math:sqrt").load() is RegistryEntry(math.sqrt).load() is math.sqrt


def test_a_name_cannot_be_taken_twice():
    registry = Registry("verb", {"filter": RegistryEntry(filter)})
    with pytest.raises(ValueError, match="there is already a verb named 'filter'"):
        registry.add("filter", RegistryEntry(map))


def test_modules_are_imported_only_until_the_name_is_found(tmp_path, monkeypatch):
    (tmp_path / "shapes.py").write_text(
        "from regpress.registry import Registry\nSHAPES = Registry('shape', modules=['circles', 'squares'])"
    )
    for module in ("circles", "squares"):
        (tmp_path / f"{module}.py").write_text(f"from shapes import SHAPES\nSHAPES.add('{module}', None)")
    monkeypatch.syspath_prepend(tmp_path)
    from shapes import SHAPES

    assert "circles" in SHAPES
    assert "squares" not in sys.modules
    assert list(SHAPES) == ["circles", "squares"]

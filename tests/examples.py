"""The examples in the manual: what each page's code blocks hold, and the folder that they run in."""

import re
import shutil
from pathlib import Path

import yaml

ROOT = Path(__file__).parent.parent
_BLOCK = re.compile(r"^```(\w+)(?: (file|output)=(\S+))?\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(page):
    """Each as its language, its role (file, output or none), the path for that role, and its text."""
    return _BLOCK.findall(page.read_text("utf-8"))


def _merge(into, more):
    for key, value in more.value:
        own = next((known for name, known in into.value if name.value == key.value), None)
        if own is None:
            into.value.append((key, value))
        else:
            _merge(own, value)


def lay_out(page, folder):
    """Writes the page's files. Its YAML blocks that name no file add up to spec.yaml."""
    for path in (ROOT / "data").glob("*.csv"):
        shutil.copy(path, folder)
    spec = yaml.compose("{}")
    for language, role, path, text in blocks(page):
        if role == "file":
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8")
        elif language == "yaml":
            _merge(spec, yaml.compose(text))
    spec.flow_style = False
    (folder / "spec.yaml").write_text(yaml.serialize(spec, allow_unicode=True), "utf-8")

"""Where regpress's own files are, in a checkout or installed."""

from importlib import import_module
from pathlib import Path

ENGINE = Path(__file__).parent
TEMPLATES = Path(str(import_module("regpress.templates").__file__)).parent

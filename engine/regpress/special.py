"""The commonest functions of scipy.special, without the cost of importing that package.

Its `__init__` prepares every function for other array libraries, which takes a quarter of a small build. For NumPy it
then hands out the very same compiled functions, so the numbers are the same. Import this module where it is used.
"""

import sys
import threading
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

_PACKAGE = "scipy.special"


def _compiled_part() -> Any:
    """An empty package stands in while the compiled part loads, and is gone before anything else can import it."""
    spec = find_spec(_PACKAGE)
    assert spec is not None
    sys.modules[_PACKAGE] = module_from_spec(spec)
    try:
        return import_module(f"{_PACKAGE}._ufuncs")
    finally:
        del sys.modules[_PACKAGE]


def _function(name: str) -> Any:
    if _PACKAGE not in sys.modules and threading.active_count() == 1:
        # The compiled part is private to scipy, and a later version may move it.
        with suppress(ImportError, AttributeError):
            return getattr(_compiled_part(), name)
    return getattr(import_module(_PACKAGE), name)


chdtrc = _function("chdtrc")
fdtrc = _function("fdtrc")
gammaln = _function("gammaln")
log_ndtr = _function("log_ndtr")
ndtr = _function("ndtr")
ndtri = _function("ndtri")
stdtr = _function("stdtr")
stdtrit = _function("stdtrit")
xlogy = _function("xlogy")

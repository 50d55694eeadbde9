import subprocess
import sys

SCRIPT = """
import sys
from regpress import special

assert "scipy.special" not in sys.modules
import numpy
import scipy.special

for name, function in vars(special).items():
    if isinstance(function, numpy.ufunc):
        arguments = [numpy.linspace(0.01, 0.99, 9)] * function.nin
        assert (function(*arguments) == getattr(scipy.special, name)(*arguments)).all(), name
        print(name)
assert scipy.special.logsumexp([0.0]) == 0
"""


def test_the_functions_are_scipys_and_its_package_still_loads_afterwards():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert {"stdtr", "ndtri"} <= set(done.stdout.split())

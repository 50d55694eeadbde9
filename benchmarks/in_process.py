"""Times calls from Python after the first, by the CPU time of this process."""

import statistics
import time
import warnings
from collections.abc import Callable

FORMULAS = ("y ~ x", "y ~ x + z", "y ~ x + z | firm")
ROWS = 1000
PAIRS = 30


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def notebook() -> str:
    """Three clustered fits and their table as HTML, in turns with pyfixest. The first pair is not counted."""
    import numpy as np
    import pandas as pd
    import pyfixest
    from threadpoolctl import threadpool_limits

    import regpress

    random = np.random.default_rng(1)
    x, z, noise = random.normal(size=(3, ROWS))
    rows = pd.DataFrame({"y": x - z + noise, "x": x, "z": z, "firm": random.integers(50, size=ROWS)})

    def ours() -> str:
        fits = [regpress.fit(formula, rows, se={"cluster": "firm"}) for formula in FORMULAS]
        return regpress.table(fits).render("html")

    def theirs() -> str:
        fits = [pyfixest.feols(formula, rows, vcov={"CRV1": "firm"}) for formula in FORMULAS]
        return pyfixest.etable(fits).as_raw_html()

    # Idle BLAS threads spin, which would count against pyfixest.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        pairs = [(_cpu_seconds(ours), _cpu_seconds(theirs)) for _ in range(PAIRS + 1)][1:]
    own, other = (1000 * statistics.median(seconds) for seconds in zip(*pairs))
    return f"{own:.0f} ms, pyfixest {other:.0f} ms, ratio {statistics.median(a / b for a, b in pairs):.2f}"

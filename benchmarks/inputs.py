"""The benchmarks' large data files."""

from pathlib import Path

import numpy as np
import pandas as pd

PANEL_COLUMNS = ["y", *"abcdefgh", "unit", "period"]
_PERIODS, _BLOCK = 20, 1_000_000


def write_panel(path: Path, rows: int) -> None:
    random = np.random.default_rng(1)
    for start in range(0, rows, _BLOCK):
        unit, period = np.divmod(np.arange(start, start + _BLOCK), _PERIODS)
        effect = random.normal(size=_BLOCK // _PERIODS).repeat(_PERIODS)
        x = random.normal(size=(8, _BLOCK)) + effect / 2
        y = x.sum(axis=0) + effect + period / 10 + random.normal(size=_BLOCK)
        block = pd.DataFrame(dict(zip(PANEL_COLUMNS, [y, *x, unit, period]))).round(5)
        block.to_csv(path, mode="a" if start else "w", header=not start, index=False)


def write_movers(path: Path, workers: int = 100_000, years: int = 10, firms: int = 10_000) -> None:
    """Firms lie along a line, and the few workers who move go to a neighbour: the hard case for absorption."""
    random, rows = np.random.default_rng(1), workers * years
    steps = (random.random((workers, years)) < 0.03) * random.integers(-3, 4, (workers, years))
    firm = (random.integers(0, firms, (workers, 1)) + steps.cumsum(axis=1)).clip(0, firms - 1).ravel()
    worker = np.arange(workers).repeat(years)
    effect = random.normal(size=workers)[worker] + random.normal(size=firms)[firm]
    x = effect / 2 + random.normal(size=rows)
    table = pd.DataFrame({"y": x + effect + random.normal(size=rows), "x": x, "worker": worker, "firm": firm})
    table.round(5).to_csv(path, index=False)

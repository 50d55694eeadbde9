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


def write_ratings(path: Path, rows: int = 100_000, raters: int = 3_000, products: int = 1_000) -> None:
    """Scores with crossed random effects, and the same cut into five grades."""
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(size=(rows, 6)), columns=list("abcdef"))
    table["rater"] = random.integers(0, raters, rows)
    table["product"] = random.integers(0, products, rows)
    effects = random.normal(size=raters)[table["rater"]] + random.normal(0, 0.5, products)[table["product"]]
    table["score"] = 0.8 * table["a"] - 0.4 * table["b"] + effects + random.logistic(size=rows)
    table["grade"] = pd.qcut(table["score"], 5, labels=list("vwxyz"))
    table.round(4).to_csv(path, index=False)


def write_adoption(path: Path, units: int = 20_000, years: int = 15) -> None:
    """Ten cohorts are treated in turn, and the cohort 0 never is."""
    random = np.random.default_rng(1)
    unit, year = np.divmod(np.arange(units * years), years)
    year += 2006
    cohort = random.choice([0, *range(2009, 2019)], units)[unit]
    x = random.normal(size=units)[unit]
    is_treated = (cohort > 0) & (year >= cohort)
    y = is_treated + x * (year - 2006) / 8 + random.normal(size=len(unit))
    pd.DataFrame({"unit": unit + 1, "year": year, "cohort": cohort, "x": x, "y": y}).round(4).to_csv(path, index=False)


def write_groups(path: Path, rows: int) -> None:
    numbers = np.arange(rows)
    x = np.random.default_rng(1).normal(size=rows).round(5)
    pd.DataFrame({"id": [f"p{number}" for number in numbers], "g": numbers // 10, "x": x}).to_csv(path, index=False)


def write_choices(path: Path, rows: int) -> None:
    """A choice, two numbers, and factors of 21 and of 100 levels."""
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(size=(rows, 2)), columns=["x", "z"])
    table["region"] = [f"r{code}" for code in random.integers(0, 21, rows)]
    table["town"] = [f"t{code}" for code in random.integers(0, 100, rows)]
    table["chose"] = (table["x"] / 2 + random.logistic(size=rows) > 0).astype(int)
    table.round(5).to_csv(path, index=False)


def write_ledger(path: Path, rows: int) -> None:
    random = np.random.default_rng(1)
    times = np.datetime64("2025-01-01T00:00:00") + random.integers(0, 365 * 86_400, rows)
    amounts = [f"{amount:,.2f}" for amount in random.uniform(0, 50_000, rows)]
    pd.DataFrame({"time": np.datetime_as_string(times), "amount": amounts}).to_csv(path, index=False)


def write_addresses(path: Path, rows: int) -> None:
    numbers = np.random.default_rng(1).permutation(rows)
    addresses = [f"House {number} of Town-{number % 977}" for number in numbers]
    pd.DataFrame({"number": numbers, "address": addresses}).to_csv(path, index=False)


def write_wide(path: Path, rows: int) -> None:
    values = np.random.default_rng(1).normal(size=(rows, 200))
    pd.DataFrame(values, columns=[f"v{number}" for number in range(200)]).to_stata(path, write_index=False)


def write_series(path: Path, rows: int) -> None:
    y = np.random.default_rng(1).normal(size=rows).cumsum()
    pd.DataFrame({"t": np.arange(rows), "y": y, "low": y - 20, "high": y + 20}).round(3).to_csv(path, index=False)

"""Long columns take quicker ways through the arithmetic and the files, to the same numbers."""

import hashlib
import json
import os
import warnings

import numpy as np
import pytest

from regpress.models.fitting import five_numbers
from regpress.models.numerics.least_squares import solve, triangle
from regpress.models.numerics.threads import map_in_threads
from regpress.pipeline.plan import files
from support import PANEL

CROSSED = """
data:
  d:
    seed: 3
    simulate:
      firm: sample(1:400, 120000, replace = TRUE)
      year: sample(1:12, 120000, replace = TRUE)
      x: rnorm(120000) + firm / 100
      z: rnorm(120000)
      y: x - z + year + rnorm(120000)
models:
  m: {formula: y ~ x + z | firm + year, se: {cluster: firm}}
"""


@pytest.mark.parametrize("rows", [32_768, 32_770, 100_001])
@pytest.mark.parametrize("mean", [0, 10, 1000], ids=["unlike columns", "alike", "nearly collinear"])
def test_the_triangle_of_a_tall_matrix_is_lapacks(rows, mean):
    matrix = np.random.default_rng(1).normal(mean, size=(rows, 4))
    assert np.abs(triangle(list(matrix.T))) == pytest.approx(np.abs(np.linalg.qr(matrix, "r")), rel=1e-11, abs=1e-10)


def test_a_tall_matrix_whose_later_rows_make_it_nearly_collinear_keeps_its_digits():
    matrix = np.random.default_rng(1).normal(size=(50_000, 3))
    matrix[5000:] += 1e6
    assert np.abs(triangle(list(matrix.T))) == pytest.approx(np.abs(np.linalg.qr(matrix, "r")), rel=1e-8)


def test_a_tall_fit_keeps_its_digits_with_years_squared_and_drops_a_collinear_dummy():
    year = np.repeat(np.arange(1990.0, 2020.0), 3000)
    is_late = (year > 2015) * 1.0
    x = [np.ones(len(year)), year, year**2, is_late, 1 - is_late]
    solution = solve(x, 4 - 3 * year + 0.5 * year**2 + 2 * is_late, np.full(5, 1e-7))
    assert solution.kept.tolist() == [0, 1, 2, 3]
    assert solution.coefficients[1:] == pytest.approx([-3, 0.5, 2], rel=1e-7)


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 5, 6, 7, 1000, 1001, 1002, 1003])
def test_the_residuals_five_numbers_are_their_quartiles(rows):
    values = np.random.default_rng(rows).normal(size=rows).round(2)
    assert five_numbers(values) == pytest.approx(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]), abs=1e-15)


def test_a_long_fit_is_the_same_bytes_on_any_number_of_cores(project, monkeypatch):
    saved = []
    for cores in (1, 4):
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        project.out = project.folder / f"on {cores}"
        saved.append(project.build(CROSSED).text("models/m.json"))
    assert saved[0] == saved[1]
    assert project.model()["terms"]["x"]["estimate"] == pytest.approx(1, abs=0.01)


def test_threads_keep_the_order_and_the_callers_silence_about_overflow():
    with warnings.catch_warnings(action="error"), np.errstate(all="ignore"):
        powers = map_in_threads(np.exp, [np.array(0.0), np.array(1e6), np.array(-1e6)], rows=1_000_000)
    assert powers == [1, np.inf, 0]


def test_a_file_that_is_read_ahead_is_hashed_and_a_change_to_it_is_seen(project, monkeypatch):
    monkeypatch.setattr(files, "_KEPT_BYTES", 1000)
    path = project.folder / "panel.csv"
    counts = []
    for _ in range(2):
        project.build(PANEL, "models: {m: {formula: year ~ 1}}")
        inputs = json.loads(project.text("manifest.json"))["inputs"]
        assert inputs["panel.csv"] == hashlib.sha256(path.read_bytes()).hexdigest()
        counts.append(project.model()["fit"]["nobs"])
        path.write_text("".join(path.read_text("utf-8").splitlines(keepends=True)[:-1]), "utf-8")
    assert counts[1] == counts[0] - 1

"""Measures the step `impute`: how often its intervals cover the truth, and its time beside that of R's mice.

python benchmarks/imputation.py coverage [REPLICATIONS]
python benchmarks/imputation.py time [ROWS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.special import expit

from regpress.data.frame import Frame
from regpress.data.steps.base import StepContext
from regpress.data.steps.impute import Impute
from regpress.data.writing import WRITERS
from regpress.expressions.vector import Vector
from regpress.models.pooling import fit_pooled
from regpress.models.sample.imputations import imputations_of
from regpress.models.schema import Model
from regpress.notices.notice import ignore
from regpress.spec.validation import validate

TRUTH = {"(Intercept)": 1, "x": 0.5, "smokeryes": 0.5, "regionb": 0.4, "regionc": -0.4, "stage2": 0.3, "stage3": 0.6}
FORMULA = "y ~ x + smoker + region + stage + z"
MICE = """
d <- read.csv(commandArgs(TRUE), stringsAsFactors = TRUE, na.strings = c("", "NA"), fileEncoding = "UTF-8-BOM")
d$stage <- ordered(d$stage)
invisible(lapply(c("mice", "nnet", "MASS"), loadNamespace))
cat(sum(system.time(mice::mice(d, m = 20, maxit = 5, printFlag = FALSE))[1:2]))
"""


def sample(rows: int, seed: int) -> Frame:
    """Return data with a column for each method. Each lacks about a fifth of its values, more where y is high."""
    random = np.random.default_rng(seed)
    z = random.normal(size=rows)
    x = 0.5 * z + random.normal(size=rows)
    smoker = 1.0 * (random.random(rows) < expit(0.5 * z))
    region = 1.0 * (np.outer(z, [0, 0.5, -0.5]) + random.gumbel(size=(rows, 3))).argmax(axis=1)
    stage = 1.0 * np.digitize(0.5 * z + random.logistic(size=rows), [-0.7, 0.7])
    terms = np.array([np.ones(rows), x, smoker, region == 1, region == 2, stage == 1, stage == 2])
    y = np.array(list(TRUTH.values())) @ terms + 0.3 * z + random.normal(size=rows)
    for values in (x, smoker, region, stage):
        values[random.random(rows) < expit(-2.8 + 0.8 * y)] = np.nan
    return Frame(
        {
            "y": Vector(y),
            "z": Vector(z),
            "x": Vector(x),
            "smoker": Vector(smoker, "factor", ("no", "yes")),
            "region": Vector(region, "factor", ("a", "b", "c")),
            "stage": Vector(stage, "factor", ("1", "2", "3")),
        }
    )


def imputed(frame: Frame, times: int, seed: int) -> Frame:
    step = validate(Impute, {"impute": {"times": times, "ordered": "stage", "seed": seed}}, {})
    return step.apply(frame, StepContext({}, ignore))


def coverage(replications: int, rows: int = 400, times: int = 20) -> dict[str, tuple[float, float]]:
    """Return each term's bias, and the share of its pooled 95% intervals that hold the truth."""
    model = validate(Model, {"formula": FORMULA}, {})
    results = []
    for seed in range(replications):
        imputations = imputations_of(model, imputed(sample(rows, seed), times, seed), {})
        (fit,) = fit_pooled("m", model, imputations, {}, ignore, lambda data: None)
        found = [(fit.coefficients[fit.position(term)], true) for term, true in TRUTH.items()]
        results.append([(row.estimate - true, row.conf_low < true < row.conf_high) for row, true in found])
    return dict(zip(TRUTH, map(tuple, np.mean(results, axis=0).tolist())))


def compare_times(rows: int) -> None:
    frame = sample(rows, 1)
    start = time.process_time()
    imputed(frame, 20, 1)
    seconds = time.process_time() - start
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sample.csv"
        path.write_bytes(WRITERS["csv"](frame))
        script = Path(folder) / "mice.R"
        script.write_text(MICE)
        of_mice = float(subprocess.run(["Rscript", script, path], capture_output=True, check=True).stdout)
    print(f"{rows:,} rows: {seconds:.2f} s of CPU, and mice {of_mice:.2f} s")


if __name__ == "__main__":
    size = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    if sys.argv[1] == "time":
        compare_times(size)
    else:
        for name, (bias, share) in coverage(size).items():
            print(f"{name:12} bias {bias:6.3f}  coverage {share:.3f}")

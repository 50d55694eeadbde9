"""A call from Python leaves its caller's process as it found it."""

import subprocess
import sys

SCRIPT = """
import csv, dataclasses, gc, logging, os, signal, sys, tempfile, threading, warnings
import matplotlib.pyplot, numpy, pydyf, scipy.special, threadpoolctl, weasyprint
import regpress


def state():
    loggers = [logging.getLogger(name) for name in (None, "weasyprint", "matplotlib", "fontTools")]
    return {
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "csv": csv.field_size_limit(),
        "loggers": [(logger.level, logger.propagate, list(logger.handlers)) for logger in loggers],
        "matplotlib": {name: repr(value) for name, value in dict.items(matplotlib.rcParams)},
        "pyplot": matplotlib.pyplot.get_fignums(),
        "numpy": numpy.geterr(),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "libraries": [dict(vars(thing)) for thing in (pydyf, pydyf.PDF, dataclasses, weasyprint.HTML)],
        "main": sys.modules["__main__"],
        "interrupt": signal.getsignal(signal.SIGINT),
        "threads": threading.active_count(),
        "temporary files": os.listdir(tempfile.gettempdir()),
    }


forks = []
os.register_at_fork(before=lambda: forks.append(1))
before = state()
regpress.build({"data": {"typed": {"csv": "a\\n1"}}}).data["typed"]
rows = regpress.build("spec.yaml", "out", jobs=2).data["d"]
fit = regpress.fit("y ~ x", rows)
regpress.table(fit)._repr_mimebundle_()
regpress.figure(fit).matplotlib()
after = state()
print([name for name in before if before[name] != after[name]], len(forks))
"""
SPEC = """
params: {slope: 1}
for_each: {slope: [1, 2, 3]}
data:
  d:
    seed: 1
    simulate:
      worker: sample(1:1500, 9000, replace = TRUE)
      firm: sample(1:1100, 9000, replace = TRUE)
      x: rnorm(9000)
      y: params.slope * x + rnorm(9000)
models: {m: {formula: y ~ x | worker + firm}}
tables: {t: {models: m}}
figures: {f: {kind: coefficients, model: m}}
document: {formats: [pdf, html]}
"""


def test_no_call_changes_a_setting_or_forks(project, monkeypatch):
    project.write("spec.yaml", SPEC)
    (project.folder / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(project.folder / "temporary"))
    monkeypatch.delenv("RAYON_NUM_THREADS", raising=False)
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=project.folder, capture_output=True, text=True)
    assert done.stdout == "[] 0\n", done.stderr

"""Fits a model from its keys without building a project."""

from dataclasses import replace
from functools import cache

import pytest

from regpress.models.fitting import fit_model
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import prepare, variants
from regpress.models.schema import Model
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import ignore
from regpress.spec.loader import load_tree
from regpress.spec.panel import PanelKeys
from regpress.spec.validation import validate
from support import REFERENCE, read


@cache
def dataset(file="panel.csv", unit="firm", time="year"):
    """A file of `tests/reference`, as a panel if it has those columns."""
    frame = read((REFERENCE / file).read_bytes())
    if unit not in frame.columns or time not in frame.columns:
        return frame
    return replace(frame, panel=validate(PanelKeys, {"unit": unit, "time": time}, {}))


def model_of(keys):
    """`keys` are the inside of a model's braces in a spec."""
    return validate(Model, load_tree(f"m: {{{keys}}}", "spec.yaml", Faults())["m"], {})


def prepared(keys, frame=None):
    """The data of each of a model's fits, by its level."""
    model = model_of(keys)
    workspace = Workspace(frame or dataset(), {})
    return {own.level: prepare(model, own, workspace, ignore) for own in variants(model, workspace, ignore)}


def fitted(keys, frame=None, warnings=None):
    """A model's first fit."""
    data = next(iter(prepared(keys, frame).values()))
    return fit_model("m", data, ignore if warnings is None else warnings.append)


def refusal(keys, frame=None):
    """The notice of a model that must be refused."""
    with pytest.raises(Fault) as raised:
        fitted(keys, frame)
    return raised.value.notices[0]


def assert_as_in_r(fit, expected, rel=1e-6):
    """`expected` has `terms`, `estimate` and `std_error`, and may have statistics under `fit`."""
    rows = {row.name: row for row in fit.coefficients if row.estimate is not None}
    assert sorted(rows) == sorted(expected["terms"])
    for field in ("estimate", "std_error"):
        assert [getattr(rows[name], field) for name in expected["terms"]] == pytest.approx(expected[field], rel=rel)
    for name, value in (expected.get("fit") or {}).items():
        assert fit.statistics[name] == pytest.approx(value, rel=rel), name

"""Saved models of every format open whole. The files were written by the releases that had those formats."""

import json

import numpy as np
import pytest

from model_support import fitted
from regpress.models.results.prediction import Predictor
from regpress.models.results.saved import FORMAT, from_json, to_json
from regpress.notices.faults import Fault
from support import REFERENCE

FORMAT_1 = {
    "model": "formula: event ~ x * z + kind, family: logit",
    "instruments": "formula: y ~ z | firm | x ~ q",
}
FORMAT_2 = FORMAT_1 | {
    "multinomial": "formula: kind ~ x, family: multinomial",
    "ordered": 'formula: "pmin(count, 2) ~ x", family: ordered_probit',
    "tobit": "formula: y ~ x, family: tobit, left: -Inf, right: 2",
}


def opened(folder, name):
    return from_json((REFERENCE / folder / f"{name}.json").read_text("utf-8"), name)


@pytest.mark.parametrize(
    ("folder", "name"), [*(("format_1", name) for name in FORMAT_1), *(("format_2", name) for name in FORMAT_2)]
)
def test_a_stored_model_is_the_one_that_is_fitted_today(folder, name):
    stored = opened(folder, name)
    fit = fitted(FORMAT_2[name])
    assert stored.parameters == fit.parameters
    assert [stage.estimator.name for stage in (stored, *stored.first_stages)] == [
        stage.estimator.name for stage in (fit, *fit.first_stages)
    ]
    assert stored.statistics == pytest.approx({name: fit.statistics[name] for name in stored.statistics})
    assert (Predictor(stored).outcomes, Predictor(stored).bounds) == (Predictor(fit).outcomes, Predictor(fit).bounds)
    assert Predictor(stored).values == pytest.approx(Predictor(fit).values)
    assert stored.covariance_with_centre() == pytest.approx(fit.covariance_with_centre())


@pytest.mark.parametrize("name", FORMAT_1)
def test_migration_keeps_all_that_format_1_held(name):
    def assert_kept(old, new):
        if isinstance(old, dict):
            for key in old.keys() - {"format"}:
                assert_kept(old[key], new[key])
        elif isinstance(old, list):
            for pair in zip(old, new, strict=True):
                assert_kept(*pair)
        else:
            assert old == new

    old = json.loads((REFERENCE / "format_1" / f"{name}.json").read_text("utf-8"))
    new = json.loads(to_json(opened("format_1", name)))
    assert_kept(old, new)
    assert new["format"] == FORMAT
    assert {(row["equation"], row["role"]) for row in new["coefficients"]} == {("", "coefficient")}


def test_a_variance_that_format_1_did_not_keep_is_not_invented():
    record = json.loads((REFERENCE / "format_1" / "instruments.json").read_text("utf-8"))
    record["se"]["kind"] = "HC1"
    assert np.isnan(from_json(json.dumps(record), "m.json").covariance_with_centre()[-1]).all()


def test_a_later_format_is_refused():
    with pytest.raises(Fault, match="newer regpress"):
        from_json(json.dumps({"format": FORMAT + 1}), "m.json")

"""Each estimator, crossed with each covariance, analysis and table, agrees with R or is refused or left out by name.

The suite runs a sample. `make crossings` runs every crossing, for each seed in CROSSING_SEEDS.
"""

import json
import os
from random import Random
from typing import get_args

import pytest

import crossings
from regpress import analyses, tables
from regpress.analyses.diagnostics import TESTS
from regpress.models.registry import COVARIANCES, ESTIMATORS
from regpress.notices.faults import Fault
from regpress.pipeline.plan.loading import load_spec
from regpress.pipeline.plan.project import open_project
from regpress.pipeline.plan.sections import MODELS
from regpress.pipeline.request import Request
from regpress.r_export.tables import KINDS as EXPORTED_TABLES
from replication import Replication, graph_of

SEEDS = [int(seed) for seed in os.environ.get("CROSSING_SEEDS", "").split()]
ANALYSES = [{"kind": kind, "model": "MODEL", **keys} for kind, cases in crossings.ANALYSES.items() for keys in cases]
TABLES = [{"kind": kind, "digits": 4, **keys} for kind, cases in crossings.TABLES.items() for keys in cases]
# Beyond this many coefficients, marginaleffects takes minutes for every slope, or for a model that is not linear.
MAX_SLOPES = 20


def filled(case, names):
    text = json.dumps({key: value for key, value in case.items() if value is not None})
    for placeholder, name in names.items():
        text = text.replace(placeholder, json.dumps(name)[1:-1])
    return json.loads(text)


class Crossing:
    """A spec of many models, each with some of the analyses and tables."""

    def __init__(self, folder, seed, label):
        self.folder = folder
        self.path = folder / "spec.yaml"
        self.random = Random(f"{seed} {label}")
        self.spec = crossings.first_parts(seed)
        # By the model's name: its estimator, and the chance that it gets each analysis and table.
        self.planned = {}
        self.tracebacks = {}

    def add(self, estimator, recipe, share):
        name = f"m{len(self.planned)}"
        self.planned[name] = estimator, share
        self.spec["models"] |= {name: recipe.model(), f"{name}_short": recipe.model(without="z")}

    def add_awkward(self, estimator, covariance, share):
        self.add(estimator, crossings.awkward_model(estimator, covariance, self.random), share)

    def add_descriptions(self):
        for section, all_cases in (("analyses", ANALYSES), ("tables", TABLES)):
            cases = [case for case in all_cases if "data" in case]
            self.spec[section] |= {f"{section}{number}": filled(case, {}) for number, case in enumerate(cases)}

    def run(self):
        graph = self._without_refused()
        for name, (estimator, share) in self.planned.items():
            if name in self.spec["models"]:
                fit = graph.value(graph.spec.target(MODELS, name))[0]
                assert fit.estimator.name == estimator
                self._add_uses(name, fit, share)
            if f"{name}_short" not in json.dumps([self.spec["analyses"], self.spec["tables"]]):
                self.spec["models"].pop(f"{name}_short", None)
        self._without_refused()
        return Replication(self.path, self.folder / "export")

    def _add_uses(self, name, fit, share):
        slopes = [row for row in fit.coefficients if row.role == "coefficient" and row.term != "(Intercept)"]
        terms = [row.name for row in slopes if row.estimate is not None] or ["x"]
        names = {"MODEL": name, "SHORT": f"{name}_short", "SLOPES": f"{name}_slopes"}
        names |= {"TERM": terms[0], "LAST": terms[-1]}
        for section, cases in (("analyses", ANALYSES), ("tables", TABLES)):
            for number, case in enumerate(cases):
                is_slow = "SLOPES" in case.values() or (case["kind"] == "slopes" and "of" not in case)
                is_slow |= case["kind"] in ("predictions", "slopes") and not fit.estimator.is_linear
                # Most models are refused most diagnostics, and those take no time.
                is_drawn = self.random.random() < (min(5 * share, 1) if case["kind"] == "diagnostics" else share)
                if not is_drawn or "data" in case or (is_slow and len(slopes) > MAX_SLOPES):
                    continue
                self.spec[section][f"{name}_{section[0]}{number}"] = filled(case, names)
                if "SLOPES" in case.values():
                    self.spec["analyses"][names["SLOPES"]] = {"kind": "slopes", "model": name}

    def _lines(self):
        for section, parts in self.spec.items():
            yield f"{section}:" if parts else ""
            yield from (f"  {name}: {json.dumps(part, ensure_ascii=False)}" for name, part in parts.items())

    def _write(self):
        self.path.write_text("\n".join(self._lines()), "utf-8")

    def _without_refused(self):
        """Remove each part that regpress refuses, which it must do with a code, and return the graph of the others."""
        while True:
            self._write()
            loaded = load_spec(open_project(Request(self.path)), {})
            invalid = [target for target in loaded.trees if target not in loaded.parts]
            assert len(loaded.notices) >= len(invalid) and all(notice.code for notice in loaded.notices)
            if not invalid:
                break
            for target in invalid:
                del self.spec[target.section.key][target.name]
        graph = graph_of(self.path)
        for target in graph.spec.trees:
            try:
                graph.value(target)
                continue
            except Fault as fault:
                assert fault.notices and fault.notices[0].code
            except Exception as error:
                self.tracebacks[str(target)] = [f"regpress raises {error!r}", *self._excerpt(target.name)]
            del self.spec[target.section.key][target.name]
        self._write()
        return graph

    def _excerpt(self, name):
        """Return the spec's lines for this part and its model."""
        return [line for line in self._lines() if line.partition(":")[0].strip() in (name, name.partition("_")[0])]

    def report(self, replication):
        """Return a description of each traceback and difference, or "" if there is none."""
        found = {
            title: [f"{problems[0]} ({len(problems)} in all)", *self._excerpt(title.split()[-1])]
            for title, problems in replication.differences().items()
        }
        problems = [f"{title}: " + "\n".join(lines) for title, lines in (self.tracebacks | found).items()]
        return "\n".join([f"In {self.path}:", *problems]) if problems else ""


def test_every_entry_of_every_registry_has_cases():
    assert list(crossings.ESTIMATORS) == list(ESTIMATORS)
    assert list(crossings.COVARIANCES) == list(COVARIANCES)
    assert set(crossings.ANALYSES) == set(analyses.KINDS)
    for kind, entry in analyses.KINDS.items():
        crossed = {key for case in crossings.ANALYSES[kind] for key in case}
        assert set(entry.load().model_fields) - crossed - {"kind", "model", "models", "data", "steps"} == set(), kind
    # A table of any other kind, or with any other key, is left out by name.
    for kind, exported in EXPORTED_TABLES.items():
        crossed = {key for case in crossings.TABLES[kind] for key in case}
        assert set(exported.keys) - crossed - crossings.UNCROSSED_TABLE_KEYS == set(), kind
    shapes = get_args(tables.KINDS["regression"].load().model_fields["rows"].annotation)
    assert {case["rows"] for case in crossings.SHAPES if "rows" in case} == set(shapes)


def test_a_sample_of_crossings(tmp_path):
    crossing = Crossing(tmp_path, 1, "sample")
    crossing.add("least_squares", crossings.ESTIMATORS["least_squares"][0], share=1)
    for estimator, recipes in crossings.ESTIMATORS.items():
        crossing.add(estimator, recipes[0], share=0.2 if estimator in ("random_effects", "cox") else 0.03)
        for covariance in COVARIANCES:
            crossing.add_awkward(estimator, covariance, share=0.015)
    crossing.add_descriptions()
    replication = crossing.run()
    assert not (report := crossing.report(replication)), report

    # Leaving everything out would pass too, so each entry must have been compared, but for those named here.
    left_out = {title.split()[-1] for title in replication.left_out}
    compared = {
        section: [part | {"name": name} for name, part in parts.items() if name not in left_out]
        for section, parts in crossing.spec.items()
    }
    fitted = {crossing.planned[part["name"]][0] for part in compared["models"] if part["name"] in crossing.planned}
    assert fitted == set(ESTIMATORS)
    assert set(analyses.KINDS) - {part["kind"] for part in compared["analyses"]} == {
        "bacon",
        "johnson_neyman",
        "rd_density",
    }
    assert {part["kind"] for part in compared["tables"]} == set(EXPORTED_TABLES)
    tested = {str(part.get("tests")) for part in compared["analyses"]}
    assert set(TESTS) - tested == {"overidentification", "endogeneity", "anderson_rubin", "pre_trends"}
    assert {reason for title, reason in replication.left_out.items() if title.startswith("Model")} <= {
        "`clogit` has only classical errors for the exact likelihood",
        "`fenegbin` gives no leverage",
        "`fenegbin` takes no weights or trends",
        "with instruments, fixest takes a term whose values are so near to zero for collinear",
    }


if SEEDS:

    @pytest.mark.parametrize("estimator", ESTIMATORS)
    @pytest.mark.parametrize("seed", SEEDS)
    def test_every_crossing(seed, estimator, tmp_path):
        crossing = Crossing(tmp_path, seed, estimator)
        for recipe in crossings.ESTIMATORS[estimator]:
            crossing.add(estimator, recipe, share=1)
        for covariance in COVARIANCES:
            crossing.add_awkward(estimator, covariance, share=1)
        # More awkward models, and with the classical errors that every estimator has.
        for covariance in [*COVARIANCES, *["iid"] * 4] * 2:
            crossing.add_awkward(estimator, covariance, share=0.1)
        if estimator == "least_squares":
            crossing.add_descriptions()
        assert not (report := crossing.report(crossing.run())), report

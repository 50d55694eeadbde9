"""Predictions and slopes, at chosen values or averaged over the sample."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regpress.analyses.base import Columns, OfModels, by_model, delta_columns
from regpress.analyses.grid import crossed, described_input, values_at, values_over
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.stream import Stream
from regpress.expressions.vector import Floats, Vector, factor, number
from regpress.models.estimators.families import FAMILIES
from regpress.models.fitting import estimated
from regpress.models.formula.new_data import absorbed_part, input_named, matrix_at, sample_inputs, variables_at
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, Word, key

# From the coefficients to a value for each row and its gradient.
Quantity = Callable[[Floats], tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Points:
    """Rows of inputs for one fit. `absorbed` is what its fixed effects add to the linear predictor."""

    fit: Fit
    inputs: Columns
    rows: int
    absorbed: Floats | float
    on_link_scale: bool

    def moved(self, changes: Columns) -> "Points":
        own = {name: value for wanted, value in changes.items() if (name := input_named(self.fit.design, wanted))}
        filled = {name: value.with_values(np.broadcast_to(value.values, self.rows)) for name, value in own.items()}
        return replace(self, inputs=self.inputs | filled)

    def variables(self) -> Columns:
        return variables_at(self.fit.design, self.inputs, self.rows)

    def _predictor(self) -> tuple[Floats, Floats]:
        """The linear predictor as columns and a fixed part. Fixed effects move against the slopes about the centre."""
        matrix, centre = matrix_at(self.fit.design, self.variables(), self.rows), np.array(self.fit.centre[:-1] or 0.0)
        at_centre = (centre * np.nan_to_num(self.fit.estimates)).sum()
        return matrix[:, :-1] - centre, matrix[:, -1] + self.absorbed + at_centre

    def prediction(self) -> Quantity:
        family, (x, fixed) = FAMILIES["gaussian" if self.on_link_scale else self.fit.family], self._predictor()
        return lambda b: (family.mean(x @ b + fixed), family.slope(x @ b + fixed)[:, None] * x)

    def slope(self, name: str, spread: float) -> Quantity:
        family, (x, fixed) = FAMILIES["gaussian" if self.on_link_scale else self.fit.family], self._predictor()
        change = self._derivative(name, spread)

        def at(b: Floats) -> tuple[Floats, Floats]:
            eta, rate = x @ b + fixed, change[:, :-1] @ b + change[:, -1]
            gradient = family.slope(eta)[:, None] * change[:, :-1] + (family.curvature(eta) * rate)[:, None] * x
            return family.slope(eta) * rate, gradient

        return at

    def _derivative(self, name: str, spread: float) -> Floats:
        """The columns' rates of change, by central differences, with every factor held where it is."""
        design, value, base = self.fit.design, self.inputs[input_named(self.fit.design, name) or ""], self.variables()
        step = np.maximum(1e-5 * np.clip(np.abs(value.values), 1e-4 * spread, spread), 1e-9 * np.abs(value.values))
        held, here, sides = {text: base[text] for text in design.levels}, matrix_at(design, base, self.rows), []
        for shifted in (value.values + step, value.values - step):
            there = matrix_at(design, self.moved({name: value.with_values(shifted)}).variables() | held, self.rows)
            sides.append((there - here) / (shifted - value.values)[:, None])
        # A row that sits on a step, as ifelse() makes, has a slope on one side only.
        up, down = np.abs(sides)
        one_sided = ~(np.maximum(up, down) <= 1e3 * np.minimum(up, down))
        return np.where(one_sided, np.where((up < down) | np.isnan(down), *sides), np.mean(sides, axis=0))


def _difference(first: Quantity, second: Quantity) -> Quantity:
    def at(b: Floats) -> tuple[Floats, Floats]:
        (value, gradient), (other, other_gradient) = first(b), second(b)
        return value - other, gradient - other_gradient

    return at


def _averaged(quantity: Quantity, weights: Floats | None) -> Quantity:
    def at(b: Floats) -> tuple[Floats, Floats]:
        value, gradient = quantity(b)
        return np.average(value, 0, weights)[None], np.average(gradient, 0, weights)[None]

    return at


class Marginal(OfModels):
    over: Many[Word] = key((), "Vary this column across its range in the sample, or through its levels.")
    at: dict[Word, Many[Word]] = key(
        {}, "Values by column; all combinations are taken. Others stay at their mean or mode."
    )
    points: int = key(200, "How many points `over` takes.", ge=2, le=10_000)
    average: bool = key(False, "Average over the sample's own values of the other columns, rather than fixing them.")
    scale: Literal["response", "link"] = key(
        "response", "For a `family`: the outcome's scale, or the linear predictor's."
    )
    intervals: Literal["delta", "simulation"] = key(
        "delta", "The delta method, or draws from the sampling distribution."
    )
    draws: int = key(2000, "Draws for simulated intervals.", ge=100, le=100_000)
    seed: int = key(1, "The seed for simulated intervals.")

    def quantities(self, points: Points, fits: list[Fit]) -> dict[str, Quantity]:
        raise NotImplementedError

    def about(self, fits: list[Fit]) -> dict[str, object]:
        return {
            "varied": [*self.over, *self.at],
            "outcome": fits[0].outcome,
            "family": fits[0].family,
            "model": self.chosen[0][1],
        }

    def rows(self, inputs: Inputs) -> Frame:
        named = self.chosen.fits(inputs)
        fits = [fit for _, fit in named]
        for fit in fits:
            fit.covariance()
        varied = {
            name: values_at(name, words, described_input(name, fits), inputs.params) for name, words in self.at.items()
        }
        grid = crossed(varied | {name: values_over(described_input(name, fits), self.points) for name in self.over})
        samples: list[ModelData | None] = [None] * len(fits)
        if self.average or not grid:
            samples = [data for _, name in self.chosen for data in inputs.model_data(name)]
        with np.errstate(all="ignore"):
            parts = [
                (name, part) for (name, fit), data in zip(named, samples) for part in self._parts(fit, data, grid, fits)
            ]
        if any(part["estimate"].missing.any() for _, part in parts):
            raise Fault(
                "undefined_prediction",
                "the model cannot be evaluated at some of these values, such as the log of 0; choose others",
            )
        labels = {column: label for fit in fits for column, label in fit.labels.items()}
        return replace(by_model(parts, self.about(fits)), labels=labels)

    def _parts(self, fit: Fit, data: ModelData | None, grid: Columns, fits: list[Fit]) -> list[Columns]:
        size, link = len(next(iter(grid.values()))) if grid else 1, self.scale == "link"
        if data is None:
            absorbed = fit.centre[-1] - np.dot(fit.centre[:-1], np.nan_to_num(fit.estimates)) if fit.centre else 0.0
            typical = {name: described.typical for name, described in fit.design.inputs.items()}
            settings = [(grid, Points(fit, {}, size, absorbed, link).moved(typical).moved(grid))]
        else:
            own = absorbed_part(data, estimated(data)) if data.effects else 0.0
            sample = Points(fit, sample_inputs(data, fit.design), len(data.y), own, link)
            cells = [{name: values.take(slice(row, row + 1)) for name, values in grid.items()} for row in range(size)]
            settings = [(cell, sample.moved(cell)) for cell in cells]
        parts = []
        for cell, points in settings:
            for contrast, quantity in self.quantities(points, fits).items():
                results = self._inference(fit, quantity if data is None else _averaged(quantity, data.weights))
                labelled = {"contrast": factor([contrast] * len(results["estimate"]))} if contrast else {}
                parts.append(labelled | cell | results)
        return parts

    def _inference(self, fit: Fit, quantity: Quantity) -> Columns:
        coefficients = np.nan_to_num(fit.estimates)
        columns = delta_columns(fit, *quantity(coefficients))
        if self.intervals == "delta":
            return columns
        scale = np.sqrt(np.abs(np.nan_to_num(fit.covariance().diagonal()))) + np.isnan(fit.estimates) + 1e-300
        values, vectors = np.linalg.eigh(np.nan_to_num(fit.covariance()) / scale / scale[:, None])
        # The symmetric root does not depend on the signs of the eigenvectors (King, Tomz and Wittenberg 2000).
        root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T * scale
        normals = Stream.seeded(self.seed).normals(self.draws * len(root)).reshape(self.draws, -1)
        drawn = np.array([quantity(b)[0] for b in coefficients + normals @ root])
        low, high = np.quantile(drawn, [(1 - fit.confidence) / 2, (1 + fit.confidence) / 2], axis=0)
        spread = drawn.std(axis=0, ddof=1)
        tail = np.minimum((drawn <= 0).mean(axis=0), (drawn >= 0).mean(axis=0))
        simulated = {
            "std_error": spread,
            "statistic": columns["estimate"].values / spread,
            "p_value": np.minimum(2 * tail, 1),
        }
        return columns | {name: number(v) for name, v in (simulated | {"conf_low": low, "conf_high": high}).items()}


class Predictions(Marginal):
    """The fitted outcome as chosen columns vary."""

    def quantities(self, points: Points, fits: list[Fit]) -> dict[str, Quantity]:
        return {"": points.prediction()}


class Slopes(Marginal):
    """How the fitted outcome changes with one column: a derivative, or contrasts with the first level."""

    of: Word = key(..., "The column whose effect is wanted.")

    def about(self, fits: list[Fit]) -> dict[str, object]:
        return super().about(fits) | {"of": self.of}

    def quantities(self, points: Points, fits: list[Fit]) -> dict[str, Quantity]:
        described = described_input(self.of, [points.fit])
        if not described.is_discrete:
            return {"": points.slope(self.of, float(np.ptp(described.span.values)) / 4 or 1.0)}
        levels: list[Vector] = [described.span.take(slice(row, row + 1)) for row in range(len(described.span))]
        if len(levels) < 2:
            raise Fault(
                "constant_variable",
                "{of} does not vary in the model's sample, so it has no effect to show",
                of=self.of,
                at=self.of,
            )
        (first, *others), (reference, *predictions) = (
            described.span.texts(),
            (points.moved({self.of: level}).prediction() for level in levels),
        )
        return {f"{name} - {first}": _difference(other, reference) for name, other in zip(others, predictions)}

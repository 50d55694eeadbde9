"""From a model's linear predictors to its predictions."""

import math

from regpress.expressions.vector import Floats
from regpress.models.links import LinkFunction

# The quantities that are ratios to a reference row, and so are 1 where there is no effect.
RELATIVE_QUANTITIES = ("risk", "odds")


class Response:
    """A model's predictions as a function of its E linear predictors and its A auxiliary parameters.

    There is a predictor for each equation. The auxiliary parameters are the thresholds and scales, in the fit's
    order. Arrays have any leading axes, which broadcast; `predictors` ends in an axis of E and `auxiliary` in one
    of A. There are J predictions for each row: one for each of `outcomes`, or just one.
    """

    outcomes: tuple[str, ...] = ()
    # What is predicted: "mean", "probability", "count", "risk", "odds", "quantile" or "link".
    quantity: str = "mean"
    bounds: tuple[float, float] = (-math.inf, math.inf)
    # Set where the prediction is a monotone function of one predictor.
    link: LinkFunction | None = None
    uses_auxiliary: bool = True
    # The values of the design's columns at which the predictor is zero, if that is not at zero.
    origin: Floats | None = None

    def mean(self, predictors: Floats, auxiliary: Floats) -> Floats:
        """Return the predictions, ending in an axis of J."""
        raise NotImplementedError

    def gradient(self, predictors: Floats, auxiliary: Floats) -> Floats:
        """Return the predictions' derivatives in the predictors and then the auxiliary parameters.

        The last two axes have lengths J and E + A.
        """
        raise NotImplementedError

    def curvature(self, predictors: Floats, auxiliary: Floats, rates: Floats) -> Floats:
        """Return how fast `gradient` changes when the predictors change at these rates. It has the gradient's shape."""
        raise NotImplementedError


class InverseLink(Response):
    link: LinkFunction
    uses_auxiliary = False

    def __init__(self, link: LinkFunction, quantity: str, origin: Floats | None = None) -> None:
        self.link = link
        self.quantity = quantity
        self.bounds = link.bounds
        self.origin = origin

    def mean(self, predictors: Floats, auxiliary: Floats) -> Floats:
        return self.link.mean(predictors)

    def gradient(self, predictors: Floats, auxiliary: Floats) -> Floats:
        return self.link.slope(predictors)[..., None]

    def curvature(self, predictors: Floats, auxiliary: Floats, rates: Floats) -> Floats:
        return (self.link.curvature(predictors) * rates)[..., None]

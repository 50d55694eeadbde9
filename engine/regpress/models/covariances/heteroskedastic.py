"""HC0 to HC3 (White 1980; MacKinnon and White 1985)."""

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import Covariance, rows_less_parameters, sandwich
from regpress.models.estimate import Estimate
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import InsufficientDataError


def _divisors(kind: str, estimate: Estimate) -> Floats:
    room = 1 - estimate.leverage()
    if (room < 1e-9).any():
        raise InsufficientDataError(
            "leverage_of_one",
            "{kind} is undefined because a row has leverage 1 (it is alone in its level); use HC1",
            kind=kind,
        )
    return room if kind == "HC3" else np.sqrt(room)


def heteroskedastic(data: ModelData, estimate: Estimate) -> Covariance:
    kind = data.model.se.kind
    divisors = _divisors(kind, estimate) if kind in ("HC2", "HC3") else None
    width = estimate.root.shape[1]
    meat = np.zeros((width, width))
    for rows, scores in estimate.score_blocks(len(data.y)):
        adjusted = scores if divisors is None else scores / divisors[rows, None]
        meat += adjusted.T @ adjusted
    correction = len(data.y) / rows_less_parameters(data, estimate) if kind == "HC1" else 1
    return Covariance(sandwich(estimate, correction * meat), estimate.df, correction=correction)

"""What predictions, slopes and forecasts tell the tables and figures that show them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from regpress.analyses.base import NamedFit
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.models.links import LOG, LOGIT, PROBIT
from regpress.models.results.prediction import Predictor

_LINK_NAMES = {LOGIT: "logit", PROBIT: "probit", LOG: "log", None: ""}


def described(
    frame: Frame, fits: Sequence[NamedFit], *, varied: Sequence[str], scale: Literal["response", "link"], interval: str
) -> Frame:
    """Return the frame with its provenance, and with the labels that came with the models' data."""
    first = fits[0].fit
    provenance = Provenance(
        varied=list(varied),
        models={heading: fit.name for heading, fit in fits},
        outcome=first.outcome,
        scale=scale,
        link=_LINK_NAMES.get(first.estimator.link, "identity"),
        quantity=Predictor(first, scale).quantity,
        interval=interval,
        confidence=first.confidence,
    )
    labels = {column: label for _, fit in fits for column, label in fit.labels.items()}
    return replace(frame, provenance=provenance, labels=labels)

"""The covariance that holds if the model is right."""

import math

from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate
from regpress.models.sample.preparation import ModelData


def classical(data: ModelData, estimate: Estimate) -> Covariance:
    root = math.sqrt(estimate.dispersion) * estimate.root
    return Covariance(root, estimate.df, estimate.term_df, estimate.contrast_df)

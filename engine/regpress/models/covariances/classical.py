"""The covariance that holds if the model is right."""

import math

from regpress.models.covariances.covariance import Covariance
from regpress.models.estimators.estimate import Estimate
from regpress.models.sample.preparation import ModelData


def classical(data: ModelData, estimate: Estimate) -> Covariance:
    return Covariance(math.sqrt(estimate.dispersion) * estimate.root, estimate.df, estimate.term_df)

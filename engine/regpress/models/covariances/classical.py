"""The covariance that holds if the model is right."""

from regpress.models.covariances.covariance import Covariance
from regpress.models.estimators.estimate import Estimate
from regpress.models.sample.preparation import ModelData


def classical(data: ModelData, estimate: Estimate) -> Covariance:
    return Covariance(estimate.dispersion * estimate.root @ estimate.root.T, estimate.df, estimate.term_df)

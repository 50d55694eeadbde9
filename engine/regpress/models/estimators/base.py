"""The estimator interface. Its other two parts are `EstimatorTraits` and `FitMethods`, which it inherits."""

from regpress.expressions.syntax import Tree
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate
from regpress.models.results.fit import FitMethods
from regpress.models.sample.preparation import ModelData


class Estimator(FitMethods):
    """One way to fit a model. A subclass is listed in `registry.ESTIMATORS`, and needs only `name` and `fit`."""

    def fit(self, data: ModelData) -> Estimate:
        """Fit the model and return its estimate.

        Models that differ only in `se` share it, unless `fit_key` tells them apart.
        """
        raise NotImplementedError

    def fit_key(self, data: ModelData) -> object:
        """Return a cache key for all that the estimate depends on, other than the formula, the rows and the weights."""
        return tuple(self.__dict__.values())

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        return data.model.se.covariance.load()(data, estimate)

    def groupings(self, data: ModelData) -> list[tuple[Tree, ...]]:
        """Return the variables of each grouping whose rows the estimator takes together, which no resample may part."""
        return []


def estimator_of(data: ModelData) -> Estimator:
    """Return the estimator for which these data were prepared, of which `ModelData` knows only the traits."""
    assert isinstance(data.estimator, Estimator)
    return data.estimator

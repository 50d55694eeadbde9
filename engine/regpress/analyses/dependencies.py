"""Finds the datasets, analyses and models that a dataset depends on."""

from regpress.analyses.inputs import Inputs
from regpress.spec.parts import DataName, ModelName


class DatasetDependencies:
    """Follows the spec's references back from a dataset or an analysis. Models read from `results` are constants."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self._frames: dict[str, list[str]] = {}

    def models_read(self, name: str) -> list[str]:
        """Return the fitted models that this dataset or analysis itself names."""
        names = [str(used) for used in self.inputs.definition(name).references() if isinstance(used, ModelName)]
        return [model for model in names if not self.inputs.model(model).results]

    def frames_read(self, name: str) -> list[str]:
        """Return the datasets and analyses that this one names, and those that its models are fitted to."""
        named = [str(used) for used in self.inputs.definition(name).references() if isinstance(used, DataName)]
        return named + [str(self.inputs.model(model).data) for model in self.models_read(name)]

    def frames(self, name: str) -> list[str]:
        """Return every dataset and analysis that this one depends on, in dependency order, followed by this one."""
        if name not in self._frames:
            earlier = [older for parent in self.frames_read(name) for older in self.frames(parent)]
            self._frames[name] = list(dict.fromkeys([*earlier, name]))
        return self._frames[name]

    def models(self, name: str) -> list[str]:
        """Return every model that this dataset or analysis is made from."""
        return list(dict.fromkeys(model for frame in self.frames(name) for model in self.models_read(frame)))

"""The interface through which analyses, tables and figures get the datasets and fits that they name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.models.contrasts import Contrasts
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData
from regpress.models.schema import Model
from regpress.notices.notice import Notice
from regpress.spec.params import Params
from regpress.spec.parts import Part
from regpress.spec.theme import Theme
from regpress.text.inline import Text

T = TypeVar("T")


class Inputs(Protocol):
    @property
    def params(self) -> Params: ...

    @property
    def labels(self) -> Mapping[str, Text]: ...

    @property
    def theme(self) -> Theme: ...

    @property
    def is_check_only(self) -> bool:
        """Whether this is a run of `regpress check`, which looks for faults and needs no results."""

    @property
    def has_roster(self) -> bool:
        """Whether the spec builds a report for each value in a dataset, such as each student of a class."""

    def warn(self, warning: Notice) -> None: ...

    def frame(self, name: str) -> Frame:
        """Return the rows of a dataset or an analysis."""

    def fits(self, name: str) -> list[Fit]:
        """Return a model's fits: one, or one for each level or outcome."""

    def model_data(self, name: str) -> list[ModelData]:
        """Return the data that each of `fits(name)` was fitted to."""

    def model(self, name: str) -> Model: ...

    def dataset(self, name: str) -> Dataset | None:
        """Return the spec of a dataset, or None if the name is that of an analysis."""

    def definition(self, name: str) -> Part:
        """Return the spec of a dataset or of an analysis."""

    def source(self, name: str) -> Frame | None:
        """Return a dataset's rows as read, before its other keys apply, or None if it is simulated."""

    def figure(self, name: str) -> Any: ...

    def map(self, work: Callable[[Any], T], tasks: Sequence[Any], label: str) -> Iterator[T]:
        """Yield the result of `work` for each task, in order. Worker processes are used if they would save time."""


def sample_of(fit: Fit, inputs: Inputs) -> ModelData | None:
    """Return the data that a fit was fitted to, or None if it is a first stage or was read from `results`."""
    if inputs.model(fit.name).results or fit.name.endswith(".first_stage"):
        return None
    (data,) = inputs.model_data(fit.name)
    return data


def contrasts_of(fit: Fit, inputs: Inputs) -> Contrasts:
    return Contrasts(fit, lambda: sample_of(fit, inputs), inputs.warn)

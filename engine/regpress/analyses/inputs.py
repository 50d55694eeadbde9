"""What analyses, tables and figures are handed. The build resolves the names; the stages see values."""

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
    def rehearsal(self) -> bool:
        """True under `regpress check`, which wants faults but not results."""

    def warn(self, warning: Notice) -> None: ...

    def frame(self, name: str) -> Frame:
        """A dataset or an analysis."""

    def fits(self, name: str) -> list[Fit]:
        """One fit, or one for each level or outcome."""

    def model_data(self, name: str) -> list[ModelData]:
        """The rows behind each of `fits(name)`."""

    def model(self, name: str) -> Model: ...

    def dataset(self, name: str) -> Dataset | None:
        """The spec of a dataset; None for an analysis."""

    def definition(self, name: str) -> Part:
        """The spec of a dataset or of an analysis."""

    def source(self, name: str) -> Frame | None:
        """A dataset's rows before its own keys apply; None for a simulated one."""

    def figure(self, name: str) -> Any: ...

    def map(self, work: Callable[[Any], T], tasks: Sequence[Any], label: str) -> Iterator[T]:
        """Results in the order of the tasks, from as many workers as pays."""


def sample_of(fit: Fit, inputs: Inputs) -> ModelData | None:
    """Return the rows behind one fit, or None if it is a first stage or was read from `results`."""
    if inputs.model(fit.name).results or fit.name.endswith(".first_stage"):
        return None
    (data,) = inputs.model_data(fit.name)
    return data


def contrasts_of(fit: Fit, inputs: Inputs) -> Contrasts:
    return Contrasts(fit, lambda: sample_of(fit, inputs), inputs.warn)

"""What the parts of one script share: the spec's values, and their names in R."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Protocol

from regpress.analyses.inputs import Inputs
from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.estimators.call import RCall, RModel
from regpress.r_export.estimators.regressions import has_whole_counts
from regpress.r_export.expressions import Translator
from regpress.r_export.unrepeatable import Unrepeatable

# Variables that every script defines.
_RESERVED_VARIABLES = ("estimates",)


class ExportInputs(Inputs, Protocol):
    def dataset(self, name: str) -> Dataset | None: ...

    def source(self, name: str) -> Frame | None: ...

    def file(self, path: str) -> bytes: ...


@dataclass(frozen=True)
class ScriptFit:
    """A fit as the script made it. `vcov` is R code, and `terms` has R's name for each term that it names otherwise."""

    model: RModel
    call: RCall
    vcov: str
    terms: dict[str, str]
    # Those that make its data frame and fit it, without those for the covariance.
    statements: tuple[str, ...]
    # The columns that the script added for expressions, by regpress's text for them.
    added_columns: dict[str, str]
    # Whether R's formula has a column for each term, and so does not know the variables behind them.
    has_term_columns: bool
    # Whether its data frame has rows with missing values, which R's function drops.
    has_missing_rows: bool

    @property
    def has_same_likelihood(self) -> bool:
        """Return whether R's likelihood is regpress's. svyglm() has none, and fixest takes trials for one share."""
        is_of_shares = "fixest" in self.call.packages and self.model.prepared.trials is not None
        return has_whole_counts(self.model) and not is_of_shares and "survey" not in self.call.packages

    @property
    def has_satterthwaite_df(self) -> bool:
        return "lmerTest" in self.call.packages

    @property
    def estimates(self) -> str:
        return self.call.estimates or f"coef({self.model.name})"

    @property
    def covariance(self) -> str:
        """Return code for the covariance in R's order of the parameters, as marginaleffects takes it."""
        return self.vcov or f"vcov({self.model.name})"

    @property
    def covariance_of_estimates(self) -> str:
        """Return code for the covariance in the order of `estimates`."""
        if not self.call.is_matched_by_name:
            return self.covariance
        names = f"names({self.estimates})"
        return f"{self.covariance}[{names}, {names}, drop = FALSE]"


@dataclass
class Translation:
    inputs: ExportInputs
    # By the name of the fit.
    fitted: dict[str, ScriptFit] = field(default_factory=dict)
    # The fits that need an `RCall.optional_package`, which no other part may use.
    optional_fits: dict[str, ScriptFit] = field(default_factory=dict)
    # By dataset, the columns that carry haven's labels in R.
    haven_columns: dict[str, frozenset[str]] = field(default_factory=dict)
    # The datasets and analyses that the script has, each with the statements that make it; none if it reads a copy.
    frames: dict[str, tuple[str, ...]] = field(default_factory=dict)
    _variables: dict[tuple[str, str], str] = field(default_factory=dict)
    _paths: dict[str, str] = field(default_factory=dict)

    def variable(self, role: str, name: str) -> str:
        """Return the R variable for this name in this role: the name itself, or with a suffix if that is taken."""
        if (role, name) not in self._variables:
            taken = {*self._variables.values(), *_RESERVED_VARIABLES}
            wanted = name
            while r.name(wanted) in taken:
                wanted += f"_{role}"
            self._variables[role, name] = r.name(wanted)
        return self._variables[role, name]

    def is_taken(self, name: str) -> bool:
        return r.name(name) in self._variables.values()

    def frame(self, name: str) -> str:
        """Return the variable of a dataset or an analysis, or raise `Unrepeatable` if the script lacks it."""
        if name not in self.frames:
            raise Unrepeatable(f"it needs {name}, which R does not repeat")
        return self.variable("data", name)

    def fits(self, model: str) -> list[ScriptFit]:
        fits = self.inputs.fits(model)
        if any(fit.name not in self.fitted for fit in fits):
            raise Unrepeatable(f"it needs {model}, which R does not fit")
        return [self.fitted[fit.name] for fit in fits]

    def over(self, dataset: str, chunk: Chunk) -> Translator:
        haven_columns = self.haven_columns.get(dataset, frozenset())
        return Translator(chunk, self.inputs.params, self.inputs.frame(dataset), haven_columns)

    def path(self, source: str) -> str:
        """Return a file's path beside the script: its name in `data/`, with a prefix if another file has that name."""
        if source not in self._paths:
            file_name = PurePosixPath(source.replace("\\", "/")).name
            taken = {path.casefold() for path in self._paths.values()}
            while f"data/{file_name}".casefold() in taken:
                file_name = f"other-{file_name}"
            self._paths[source] = f"data/{file_name}"
        return self._paths[source]

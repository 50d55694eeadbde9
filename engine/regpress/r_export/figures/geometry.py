"""One call of a ggplot2 geom."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from regpress.r_export import r_code as r

_RULES = ("geom_hline", "geom_vline", "geom_abline")


def aes(aesthetics: Mapping[str, str]) -> str:
    return r.call("aes", *(f"{name} = {code}" for name, code in aesthetics.items())) if aesthetics else ""


def rounded(value: float) -> str:
    return r.number(float(f"{value:.12g}"))


@dataclass(frozen=True)
class Geometry:
    """One call of a geom. Every `str` is R code."""

    function: str
    data: str
    aesthetics: Mapping[str, str] = field(default_factory=dict)
    settings: tuple[str, ...] = ()

    @property
    def inherits(self) -> bool:
        return self.function not in (*_RULES, "geom_function", "stat_function")

    def code(self, figure_data: str, shared: Mapping[str, str]) -> str:
        """Return the geom's call, without the data and the `shared` aesthetics that `ggplot()` was given."""
        takes_shared = self.inherits and self.data == figure_data
        aesthetics = {name: code for name, code in self.aesthetics.items() if not (takes_shared and name in shared)}
        data = f"data = {self.data}" if self.data not in ("", figure_data) else ""
        if self.function == "geom_function" and aesthetics and figure_data:
            # ggplot2 warns when it has to repeat a label for each of the figure's rows.
            data = "data = data.frame(row = 1)"
        stands_apart = bool(shared) and not takes_shared and self.function not in _RULES
        return r.call(
            self.function, aes(aesthetics), data, *self.settings, "inherit.aes = FALSE" if stands_apart else ""
        )

    def without(self, *names: str) -> "Geometry":
        return replace(self, aesthetics={name: code for name, code in self.aesthetics.items() if name not in names})

    def as_(self, function: str, *settings: str, **aesthetics: str) -> "Geometry":
        """Return the call of this function. These settings give way to the layer's, and to its aesthetics."""
        taken = {*self.aesthetics, *(setting.partition(" = ")[0] for setting in self.settings)}
        usual = [setting for setting in settings if setting.partition(" = ")[0] not in taken]
        return Geometry(function, self.data, {**self.aesthetics, **aesthetics}, (*usual, *self.settings))

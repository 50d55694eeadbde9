"""A validated spec: its targets, and what each needs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, cast

from regpress.data.frame import Frame
from regpress.models.results.fit import Fit
from regpress.models.schema import Model
from regpress.notices.faults import Fault, unknown
from regpress.notices.notice import Notice
from regpress.pipeline.plan.outline import Outline
from regpress.pipeline.plan.sections import ANALYSES, DATA, MODELS, AnyTarget, P, Section, Target, V
from regpress.pipeline.plugins.loaded import Plugins
from regpress.spec.loader import Mapping
from regpress.spec.params import Params
from regpress.spec.parts import Part
from regpress.text.language import ENGLISH, Language


@dataclass
class Spec:
    """A validated spec, with one set of parameters filled in."""

    params: Params
    outline: Outline
    language: Language
    plugins: Plugins
    # Whether live numbers follow APA style.
    is_apa: bool = False
    # Every target in the order of the spec, with its keys after inheritance.
    trees: dict[AnyTarget, Mapping] = field(default_factory=dict)
    # A target with a mistake has no part. Live values have dummy values here, which `Graph.part` replaces.
    parts: dict[AnyTarget, Part] = field(default_factory=dict)
    needs: dict[AnyTarget, list[AnyTarget]] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    @property
    def has_roster(self) -> bool:
        """Whether the spec takes the values of a `for_each` from a dataset, whose rows may be students."""
        return not all(isinstance(loop, list) for loop in self.outline.for_each.values())

    def part(self, target: Target[P, V]) -> P:
        if target not in self.parts:
            raise Fault()  # Its own mistake has been reported.
        return cast(P, self.parts[target])

    def language_of(self, target: AnyTarget) -> Language:
        """Return the language in which a target is computed.

        Data, models and analyses always use English, so that all languages share their cached results.
        """
        return self.language if target.section.is_exhibit else ENGLISH

    def targets(self, section: Section[P, V]) -> list[Target[P, V]]:
        return [target for target in self.trees if target.section == section]

    def names(self, *sections: Section[Any, Any]) -> list[str]:
        return [target.name for section in sections for target in self.targets(section)]

    def target(self, section: Section[P, V], name: str) -> Target[P, V]:
        target = Target(section, str(name))
        if target not in self.trees:
            raise unknown(section.noun, name, self.names(section))
        return target

    def rows(self, name: str) -> Target[Any, Frame]:
        """Return the dataset or the analysis of this name."""
        for target in (Target(DATA, str(name)), Target(ANALYSES, str(name))):
            if target in self.trees:
                return cast(Target[Any, Frame], target)
        raise unknown("dataset or analysis", name, self.names(DATA, ANALYSES))

    def model(self, name: str) -> Target[Model, list[Fit]]:
        """Return the model `m`, given its name or that of one of its fits, such as `m.female`."""
        target = Target(MODELS, str(name).partition(".")[0])
        if rows := self.rows_as_model(name):
            raise Fault(
                "rows_are_no_model",
                "this needs a fitted model, and the {rows} has only rows; name a model",
                rows=rows,
                at=name,
            )
        if target not in self.trees:
            raise unknown("model", name, self.names(MODELS))
        return target

    def rows_as_model(self, name: str) -> Target[Any, Frame] | None:
        """Return the dataset or analysis that is named in place of a model, or None. A model of that name wins."""
        base = str(name).partition(".")[0]
        if Target(MODELS, base) in self.trees:
            return None
        return next((target for target in (Target(DATA, base), Target(ANALYSES, base)) if target in self.trees), None)

    def analyses_behind(self, rows: AnyTarget) -> list[AnyTarget]:
        """Return an analysis itself, or the analyses whose rows a dataset reads directly or through other datasets."""
        found = {rows}
        pending = [rows]
        while pending:
            target = pending.pop()
            needs = set(self.needs.get(target, []) if target.section is DATA else ()) - found
            found |= needs
            pending += needs
        return [target for target in self.targets(ANALYSES) if target in found]

    def is_optional(self, target: AnyTarget) -> bool:
        """Return whether the build goes on without this target if its data are insufficient.

        That holds for a model with the key `optional`, and for an analysis of such a model.
        """
        if target.section is MODELS:
            return target in self.parts and self.part(target).optional is not None
        models = [need for need in self.needs.get(target, []) if need.section is MODELS]
        return target.section is ANALYSES and any(map(self.is_optional, models))

    def users(self, target: AnyTarget) -> list[AnyTarget]:
        return [user for user, needs in self.needs.items() if target in needs]

    def with_needs(self, targets: Iterable[AnyTarget]) -> list[AnyTarget]:
        """Return these targets and all that they depend on, in the order of the spec."""
        found = set()
        pending = list(targets)
        while pending:
            target = pending.pop()
            if target not in found:
                found.add(target)
                pending += self.needs.get(target, [])
        return [target for target in self.trees if target in found]

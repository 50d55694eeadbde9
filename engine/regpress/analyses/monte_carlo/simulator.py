"""Makes a study's datasets afresh, with all that lies between a redrawn dataset and the models."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from regpress.analyses.ancestry import Ancestry
from regpress.analyses.columns import Columns
from regpress.analyses.inputs import Inputs
from regpress.data.constants import evaluate_let
from regpress.data.dataset import Dataset, make_dataset
from regpress.data.frame import Frame
from regpress.expressions.scope import CompiledExpressions, Scope
from regpress.expressions.stream import Stream
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from regpress.notices.phrases import listed
from regpress.spec.params import Params


class Lineage:
    """The datasets that some models rest on. An analysis among them is not made again."""

    def __init__(self, datasets: Sequence[str], inputs: Inputs) -> None:
        self.specs: dict[str, Dataset] = {}
        # For each dataset, those that it rests on and then itself, each after its own parents.
        self.ancestors: dict[str, list[str]] = {}
        self.of_models = list(dict.fromkeys(datasets))
        for name in self.of_models:
            self._add(name, inputs)
        ancestry = Ancestry(inputs)
        self.behind_analyses = {name: ancestry.frames(name) for name in self.ancestors if name not in self.specs}

    def _add(self, name: str, inputs: Inputs) -> list[str]:
        if name not in self.ancestors:
            spec = inputs.dataset(name)
            self.ancestors[name] = []
            if spec is not None:
                earlier = [older for parent in spec.references() for older in self._add(str(parent), inputs)]
                self.ancestors[name] = list(dict.fromkeys([*earlier, name]))
                self.specs[name] = spec
        return self.ancestors[name]

    @property
    def constants(self) -> list[str]:
        return list(dict.fromkeys(name for spec in self.specs.values() for name in spec.let))

    def seeded(self, dataset: str) -> list[str]:
        return [name for name in self.ancestors[dataset] if self.specs[name].seed is not None]

    def redrawn(self, asked: Sequence[str]) -> list[str]:
        """The datasets to draw afresh: those asked for, or else the one seeded dataset behind each model."""
        choices = list(dict.fromkeys(name for dataset in self.of_models for name in self.seeded(dataset)))
        for dataset in self.of_models:
            seeded = self.seeded(dataset)
            if not seeded:
                raise Fault(
                    "study_without_seed",
                    "a Monte Carlo study redraws its data, and {dataset} has no `seed`; use a simulated dataset, "
                    "or `kind: bootstrap` to resample this one",
                    dataset=dataset,
                )
            if len(seeded) > 1 and not asked:
                raise Fault(
                    "unclear_redraw",
                    "{dataset} rests on the seeded datasets {seeded}; say which to draw afresh, as "
                    "`redraw: [{everything}]`, and the others stay as they are",
                    dataset=dataset,
                    seeded=listed(seeded),
                    everything=", ".join(seeded),
                )
        for name in asked:
            if name not in choices:
                raise Fault(
                    "cannot_redraw",
                    "{name} is not a seeded dataset that these models rest on; choose from {choices}",
                    name=name,
                    choices=listed(choices, last="or"),
                    at=name,
                )
        for dataset in self.of_models:
            if asked and not set(asked) & set(self.seeded(dataset)):
                raise Fault(
                    "nothing_redrawn",
                    "{dataset} would be the same in every replication; add {seeded} to `redraw`",
                    dataset=dataset,
                    seeded=listed(self.seeded(dataset), last="or"),
                    at=asked[0],
                )
        redrawn = [name for name in choices if not asked or name in asked]
        for analysis, sources in self.behind_analyses.items():
            if stale := [name for name in redrawn if name in sources]:
                raise Fault(
                    "study_with_first_step",
                    "the analysis {analysis} is made from {dataset}, and a study would draw that dataset again without "
                    "repeating the analysis; compute its columns in `mutate` steps, or use `kind: bootstrap`",
                    analysis=analysis,
                    dataset=stale[0],
                )
        return redrawn


@dataclass(frozen=True)
class Recipe:
    """A dataset that the study makes again."""

    spec: Dataset
    parents: list[str]
    # The rows of its file or live source, if it has one.
    source: Frame | None
    seed: int | None
    is_redrawn: bool
    # It is redrawn, or rests on a dataset that is.
    is_random: bool
    # Tells its stream from that of another dataset with the same seed.
    stream_key: tuple[int, ...]
    # Whether `truth` reads its `let`.
    is_read: bool


class Draw(NamedTuple):
    """One replication's datasets, and the `let` values of those that `truth` reads."""

    frames: dict[str, Frame]
    constants: dict[str, Columns]


@dataclass(frozen=True)
class Simulator:
    """It holds no reference to the build, so it can be sent to another process."""

    recipes: dict[str, Recipe]
    unchanged: dict[str, Frame]
    params: Params

    @classmethod
    def of(
        cls, lineage: Lineage, redrawn: Sequence[str], varied: Collection[str], read: Collection[str], inputs: Inputs
    ) -> "Simulator":
        """`varied` and `read` are the `let` constants that the study sets and that `truth` reads."""
        are_combined = any(len(set(redrawn) & set(lineage.ancestors[name])) > 1 for name in lineage.of_models)
        recipes: dict[str, Recipe] = {}
        for name, spec in lineage.specs.items():
            parents = [str(parent) for parent in spec.references()]
            is_read = any(constant in read for constant in spec.let)
            is_varied = any(constant in varied for constant in spec.let)
            if name in redrawn or is_read or is_varied or any(parent in recipes for parent in parents):
                recipes[name] = Recipe(
                    spec,
                    parents,
                    source=None if spec.from_ else inputs.source(name),
                    seed=spec.seed_value(inputs.params),
                    is_redrawn=name in redrawn,
                    is_random=any(ancestor in redrawn for ancestor in lineage.ancestors[name]),
                    stream_key=(len(recipes),) if are_combined else (),
                    is_read=is_read,
                )
        parents = [parent for recipe in recipes.values() for parent in recipe.parents]
        unchanged = {name: inputs.frame(name) for name in parents if name not in recipes}
        return cls(recipes, unchanged, inputs.params)

    def draws(self, setting: int, varied: Columns, replications: range) -> Iterator[Draw]:
        """Each replication has a stream of its own, so it is the same whichever process draws it."""
        streams = {
            name: Stream.independent(recipe.seed or 0, setting, *recipe.stream_key).jumps(replications)
            for name, recipe in self.recipes.items()
            if recipe.is_redrawn
        }
        settled: CompiledExpressions = {}
        draw = Draw(self.unchanged, {})
        for _ in replications:
            draw = Draw(dict(draw.frames), dict(draw.constants))
            for name, recipe in self.recipes.items():
                if recipe.is_random or name not in draw.frames:
                    stream = next(streams[name]) if recipe.is_redrawn else None
                    draw.frames[name], draw.constants[name] = self._made(recipe, draw.frames, stream, varied, settled)
            yield draw

    def _made(
        self,
        recipe: Recipe,
        frames: Mapping[str, Frame],
        stream: Stream | None,
        constants: Columns,
        settled: CompiledExpressions,
    ) -> tuple[Frame, Columns]:
        spec = recipe.spec
        source = frames[spec.from_] if spec.from_ else recipe.source
        if stream is None and recipe.seed is not None:
            stream = Stream.seeded(recipe.seed)
        known: Columns = {}
        if recipe.is_read:
            scope = source.scope(self.params, stream=stream) if source else Scope(params=self.params, stream=stream)
            known = evaluate_let(spec.let, scope, constants)
        return make_dataset(spec, source, frames, self.params, ignore, stream, known or constants, settled), known

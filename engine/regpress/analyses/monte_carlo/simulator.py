"""Generates a study's datasets again for each replication, along with the datasets that depend on them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from regpress.analyses.columns import Columns
from regpress.analyses.dependencies import DatasetDependencies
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


class StudyDatasets:
    """The datasets that a study's models depend on. An analysis among them is not computed again."""

    def __init__(self, datasets: Sequence[str], inputs: Inputs) -> None:
        self.specs: dict[str, Dataset] = {}
        # For each dataset, those that it depends on and then itself, in dependency order.
        self.ancestors: dict[str, list[str]] = {}
        self.of_models = list(dict.fromkeys(datasets))
        for name in self.of_models:
            self._add(name, inputs)
        dependencies = DatasetDependencies(inputs)
        self.behind_analyses = {name: dependencies.frames(name) for name in self.ancestors if name not in self.specs}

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
        """Return the datasets to redraw: those asked for, or else the one seeded dataset behind each model."""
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
                    "{dataset} depends on the seeded datasets {seeded}; say which to draw afresh, as "
                    "`redraw: [{everything}]`, and the others stay as they are",
                    dataset=dataset,
                    seeded=listed(seeded),
                    everything=", ".join(seeded),
                )
        for name in asked:
            if name not in choices:
                raise Fault(
                    "cannot_redraw",
                    "{name} is not a seeded dataset that these models depend on; choose from {choices}",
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
class DatasetGenerator:
    """What is needed to generate one dataset again in each replication."""

    spec: Dataset
    parents: list[str]
    # The rows of its file or live source, if it has one.
    source: Frame | None
    seed: int | None
    is_redrawn: bool
    # Whether it is redrawn, or depends on a dataset that is.
    is_random: bool
    # This makes its random stream differ from that of another dataset with the same seed.
    stream_key: tuple[int, ...]
    # Whether `truth` reads its `let`.
    is_read: bool


class Draw(NamedTuple):
    """One replication's datasets, and the `let` values of those that `truth` reads."""

    frames: dict[str, Frame]
    constants: dict[str, Columns]


@dataclass(frozen=True)
class Simulator:
    """Generates the datasets of each replication.

    It holds no reference to the build, so it can be sent to another process.
    """

    generators: dict[str, DatasetGenerator]
    unchanged: dict[str, Frame]
    params: Params

    @classmethod
    def of(
        cls,
        study_datasets: StudyDatasets,
        redrawn: Sequence[str],
        varied: Collection[str],
        read: Collection[str],
        inputs: Inputs,
    ) -> "Simulator":
        """Create the simulator for a study.

        `varied` and `read` are the `let` constants that the study sets and that `truth` reads.
        """
        are_combined = any(
            len(set(redrawn) & set(study_datasets.ancestors[name])) > 1 for name in study_datasets.of_models
        )
        generators: dict[str, DatasetGenerator] = {}
        for name, spec in study_datasets.specs.items():
            parents = [str(parent) for parent in spec.references()]
            is_read = any(constant in read for constant in spec.let)
            is_varied = any(constant in varied for constant in spec.let)
            if name in redrawn or is_read or is_varied or any(parent in generators for parent in parents):
                generators[name] = DatasetGenerator(
                    spec,
                    parents,
                    source=None if spec.from_ else inputs.source(name),
                    seed=spec.seed_value(inputs.params),
                    is_redrawn=name in redrawn,
                    is_random=any(ancestor in redrawn for ancestor in study_datasets.ancestors[name]),
                    stream_key=(len(generators),) if are_combined else (),
                    is_read=is_read,
                )
        parents = [parent for generator in generators.values() for parent in generator.parents]
        unchanged = {name: inputs.frame(name) for name in parents if name not in generators}
        return cls(generators, unchanged, inputs.params)

    def draws(self, setting: int, varied: Columns, replications: range) -> Iterator[Draw]:
        """Yield each replication's datasets.

        Each has a separate random stream, so it is the same whichever process draws it.
        """
        streams = {
            name: Stream.independent(generator.seed or 0, setting, *generator.stream_key).jumps(replications)
            for name, generator in self.generators.items()
            if generator.is_redrawn
        }
        compiled: CompiledExpressions = {}
        draw = Draw(self.unchanged, {})
        for _ in replications:
            draw = Draw(dict(draw.frames), dict(draw.constants))
            for name, generator in self.generators.items():
                if generator.is_random or name not in draw.frames:
                    stream = next(streams[name]) if generator.is_redrawn else None
                    draw.frames[name], draw.constants[name] = self._generate(
                        generator, draw.frames, stream, varied, compiled
                    )
            yield draw

    def _generate(
        self,
        generator: DatasetGenerator,
        frames: Mapping[str, Frame],
        stream: Stream | None,
        constants: Columns,
        compiled: CompiledExpressions,
    ) -> tuple[Frame, Columns]:
        spec = generator.spec
        source = frames[spec.from_] if spec.from_ else generator.source
        if stream is None and generator.seed is not None:
            stream = Stream.seeded(generator.seed)
        known: Columns = {}
        if generator.is_read:
            scope = source.scope(self.params, stream=stream) if source else Scope(params=self.params, stream=stream)
            known = evaluate_let(spec.let, scope, constants)
        return make_dataset(spec, source, frames, self.params, ignore, stream, known or constants, compiled), known

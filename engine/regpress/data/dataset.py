"""An entry of `data`: its keys, and the sequence that makes its frame."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self
from zlib import crc32

from pydantic import Field, PrivateAttr

from regpress.data.constants import Let, evaluate_let
from regpress.data.frame import Frame, SeedUse
from regpress.data.reading.options import ReadOptions
from regpress.data.remote import Address, TextOrSecret
from regpress.data.steps import Steps, run_steps
from regpress.data.steps.base import StepContext, assigned
from regpress.expressions.evaluate import as_column, evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.scope import CompiledExpressions, Scope
from regpress.expressions.stream import Stream
from regpress.expressions.value_labels import code_text
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault, Faults, blame
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import listed, quoted
from regpress.spec.panel import PanelKeys
from regpress.spec.params import Params
from regpress.spec.parts import DataName, FilePath, Many, Word, key
from regpress.spec.saving import Saving

if TYPE_CHECKING:
    from regpress.expressions.keyed_draws import KeyedDraws, RosterKey

SOURCES = ("file", "csv", "simulate", "from_", "url", "sql")


class Dataset(ReadOptions):
    """A dataset: one source, then optional steps."""

    file: FilePath | None = key(
        None, "A data file, relative to the spec: delimited text, Excel, Stata, SPSS, R, Parquet."
    )
    csv: Word | None = key(None, "The data themselves, as delimited text.")
    simulate: dict[Word, Expression] | None = key(None, "Columns to draw or compute, in order.", min_length=1)
    from_: DataName | None = Field(None, alias="from", description="Another dataset, or an analysis.")
    url: Address | None = key(None, "An http or https address, or {env: NAME}. Fetched on every build.")
    headers: dict[Word, TextOrSecret] = key({}, "Request headers for `url`; give a token as {env: NAME}.")
    sha256: Word | None = key(None, "The hash that the download must have.")
    timeout: float = key(60, "Seconds to wait for a download or a query.", gt=0, le=86400)
    sql: Word | None = key(None, "One SELECT statement; `:name` binds a parameter. Run on every build.")
    connection: TextOrSecret | None = key(None, "A database URL, usually as {env: NAME}, or the path of a SQLite file.")
    factors: dict[Word, Many[Word]] = key({}, "Level order by column; the first level is the reference.")
    panel: PanelKeys | None = key(None, "Units and periods, for lags and for Newey-West and Driscoll-Kraay errors.")
    let: Let = key({}, "Constants and scratch values, in order. A list of lists is a matrix.")
    seed: Expression | None = key(None, "Starts the random stream, as R's set.seed does. May use parameters.")
    steps: Steps = key((), "Verbs to apply in order, as in dplyr and tidyr.")
    save: Saving | None = key(None, "Write the dataset to data/: formats, or {formats, editions}.")
    public: bool = key(False, "Let every student see these rows, though they come from the roster.")
    # A `RosterKey`, for a seeded dataset that is a roster or that a roster is made from.
    _roster_key: Any = PrivateAttr(None)

    def check(self) -> None:
        sources = [name.rstrip("_") for name in self.given(*SOURCES)]
        if len(sources) != 1:
            found = f"this one has {listed(sources)}" if sources else "this one has none"
            raise Fault(
                "several_sources",
                "a dataset takes one source (file, csv, simulate, from, url or sql), and {found}",
                found=found,
            )
        if (self.sql is None) != (self.connection is None):
            raise Fault(
                "sql_without_connection",
                "`sql` and `connection` go together; add the missing one, as `connection: {{env: DATABASE_URL}}`",
            )
        if sources != ["url"] and (misplaced := self.given("headers", "sha256")):
            raise Fault("key_needs_url", "`{key}` applies to `url` only; remove it", key=misplaced[0])
        if sources[0] in ("simulate", "from", "sql") and (misplaced := self.given(*ReadOptions.model_fields)):
            raise Fault(
                "key_needs_file",
                "`{key}` applies to reading a file, not to `{source}`; use a `mutate` step",
                key=misplaced[0],
                source=sources[0],
            )

    def keyed_by(self, roster_key: "RosterKey") -> Self:
        """Return a copy of the dataset in which each row's draws depend on its key."""
        copy = self.model_copy()
        copy._roster_key = roster_key
        return copy

    def keyed_draws(self, params: Params) -> "KeyedDraws | None":
        if self._roster_key is None:
            return None
        from regpress.expressions.keyed_draws import KeyedDraws

        return KeyedDraws(self.seed_value(params) or 0, self._roster_key)

    def drew_by_key(self, frame: Frame) -> bool:
        """Return whether any draw that made this frame of the dataset came from a row's or a column's own stream."""
        return self._roster_key is not None and frame.provenance.is_drawn_by_key

    def seed_value(self, params: Params) -> int | None:
        if self.seed is None:
            return None
        with blame(self.seed):
            value = evaluate(self.seed.tree, Scope(params=params))
            if value.is_categorical:
                return crc32(value.word("the seed").encode()) % 2**31
            seed = value.scalar("the seed")
            if abs(seed) >= 2**31:
                raise Fault(
                    "seed_too_large",
                    "the seed {seed:.0f} is past R's limit of 2,147,483,647; take it %% 1e9",
                    seed=seed,
                )
            return int(seed)


def _simulated(columns: Mapping[Word, Expression], scope: Scope, keyed_draws: "KeyedDraws | None") -> Frame:
    drawn: dict[str, Vector] = {}
    scope.columns = drawn
    for names, expression in columns.items():
        scope.keyed_draws = keyed_draws and keyed_draws.over_simulated(drawn, scope.rows)
        with blame(expression):
            for name, value in assigned(names, evaluate(expression.tree, scope.for_column(names))).items():
                if len(value) != 1:
                    scope.rows = len(value) if scope.rows is None else scope.rows
                    value = as_column(value, scope, name)
                drawn[name] = value
            check_size(scope.rows or 1, len(drawn), "the dataset")
    scope.rows = 1 if scope.rows is None else scope.rows
    return Frame({name: as_column(value, scope, name) for name, value in drawn.items()})


def _level_meant(word: str, column: Vector) -> str:
    """Return the level that a word names. A labelled column's levels may be listed by their codes."""
    if word in column.levels:
        return word
    if column.value_labels and column.kind == "factor":
        by_code = {code_text(pair.code): level for level, pair in column.value_labels.pair_of.items()}
        return by_code.get(word, word)
    return (column.synonyms or {}).get(word, word)


def _with_factors(frame: Frame, factors: Mapping[Word, tuple[Word, ...]]) -> Frame:
    columns = dict(frame.columns)
    faults = Faults()
    for wanted, words in factors.items():
        with faults.catching(wanted):
            name = frame.name_of(wanted)
            levels = [_level_meant(str(word), columns[name]) for word in words]
            if len(set(levels)) < len(levels):
                raise Fault("level_repeated", "a level of {name} is listed twice; remove one", name=name)
            if undeclared := [quoted(level) for level in columns[name].used_levels() if level not in levels]:
                raise Fault(
                    "undeclared_levels",
                    "{name} has the undeclared {undeclared}; add each to its levels, or to `missing`",
                    name=name,
                    undeclared=listed(undeclared),
                )
            columns[name] = replace(columns[name].relevelled(levels), objection=None)
    faults.check()
    return frame.with_columns(columns)


def _draw_definitions(spec: Dataset) -> str:
    """Return a text that is the same for two datasets only if they draw the same values from one seed."""
    return repr((spec.let, spec.simulate, spec.steps))


def make_dataset(
    spec: Dataset,
    source: Frame | None,
    frames: Mapping[str, Frame],
    params: Params,
    warn: Warn,
    stream: Stream | None = None,
    overrides: Mapping[str, Vector] | None = None,
    compiled: CompiledExpressions | None = None,
) -> Frame:
    """Apply a dataset's keys to its source. A Monte Carlo study passes its own `stream` and values for `let`."""
    keyed_draws = spec.keyed_draws(params) if stream is None or stream.follows_r else None
    if keyed_draws is not None:
        compiled = None  # A compiled expression would draw from the stream.
    seed = spec.seed_value(params) if stream is None else None
    if seed is not None:
        stream = Stream.seeded(seed)
        if source is not None and any(seed_use.seed == seed for seed_use in source.seed_uses):
            warn(
                Notice(
                    "seed_reused",
                    "seed {seed} also drew the data that this derives from, so the new draws repeat those and are "
                    "not independent of them; choose another seed",
                    seed=seed,
                )
            )
    if source is None:
        scope = Scope(params=params, stream=stream, warn=warn, compiled=compiled)
    else:
        if spec.panel and spec.let:
            source = source.with_periods(spec.panel)
        scope = source.scope(params, stream=stream, warn=warn, compiled=compiled)
        scope.keyed_draws = keyed_draws and keyed_draws.over_constants(source.columns)
    scope.constants = evaluate_let(spec.let, scope, overrides or {})
    frame = source if source is not None else _simulated(spec.simulate or {}, scope, keyed_draws)
    if spec.factors:
        frame = _with_factors(frame, spec.factors)
    if spec.panel:
        frame = frame.as_panel(spec.panel)
    if seed is not None:
        frame = replace(frame, seed_uses=(*frame.seed_uses, SeedUse(seed, _draw_definitions(spec))))
    if spec.steps:
        frame = run_steps(spec.steps, frame, StepContext(params, warn, frames, scope.constants, stream, keyed_draws))
    if keyed_draws is not None:
        frame = frame.with_provenance(is_drawn_by_key=bool(keyed_draws.streams))
    return frame

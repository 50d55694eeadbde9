"""The small spec that one call of `fit`, `table` or `figure` stands for.

Where a spec has the name of a dataset, an analysis, a model or a figure, a call has the thing itself. Each is declared
under a name, and the name takes its place among the keys.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, Generic

from regpress.analyses.row_fits import has_estimates
from regpress.api.calling import warn
from regpress.api.column_names import with_quoted_columns
from regpress.api.figures import Figure
from regpress.api.fitted_models import KeepsModel, shared_frame
from regpress.api.inputs import as_fit, is_data_frame, keyword, make_request, pandas_copy
from regpress.data.frame import Frame
from regpress.models.results.fit import Fit
from regpress.models.results.outside import is_result
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice
from regpress.pipeline.file_names import folded
from regpress.pipeline.graph.graph import Computed, Graph, Shared
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.project import open_project
from regpress.pipeline.plan.python_inputs import frame_of
from regpress.pipeline.plan.python_values import check_depth, is_sequence
from regpress.pipeline.plan.sections import ANALYSES, DATA, FIGURES, MODELS, SECTIONS, TABLES, P, Section, Target, V
from regpress.pipeline.plugins.loaded import Plugins
from regpress.pipeline.request import plugins_given
from regpress.pipeline.session import open_graph
from regpress.spec.language import LanguageKeys, language_of
from regpress.spec.parts import NAME
from regpress.spec.validation import choose_kind
from regpress.text.catalogue import phrase
from regpress.text.language import in_language

# The keys of a dataset that a call may give for its data frame, unless its own kind has a key of that name.
DATASET_KEYS = ("steps", "factors", "panel", "let", "seed")
# The keys that a call of `table` or `figure` takes from the top of a spec and from its `document`.
DOCUMENT_KEYS = ("theme", *LanguageKeys.model_fields)
# The keys that mean nothing in a call, each with what to do instead.
REFUSED_KEYS = {
    "formats": "remove it, and call `save` once for each format",
    "optional": "remove it, and catch regpress.Fault",
    "results": "name the file in a dict for regpress.build",
    "exponentiated": "give the table `exponentiate=True`",
}
# The keys that can hold the source, in the order in which they are preferred.
_KEYS_OF_ROWS = ("data", "models", "model")
_KEYS_OF_FITS = ("models", "model", "figures")


def _renamed(fit: Fit, model: str, dataset: str) -> Fit:
    """Return a fit as it would be if its model and its dataset had had these names."""
    _, dot, rest = fit.name.partition(".")
    stages = tuple(_renamed(stage, model, dataset) for stage in fit.first_stages)
    return replace(fit, name=model + dot + rest, data=dataset, first_stages=stages)


def _is_analysis(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("kind"), str)


def _is_fit(value: object) -> bool:
    return isinstance(value, Fit | KeepsModel) or is_result(value)


def _holds_a_fit_or_a_frame(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_a_fit_or_a_frame, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Frame) or _is_fit(value)


def _usual_figure(source: Any, keys: Mapping[str, Any]) -> str:
    """Return the kind of figure for a call that names none."""
    if isinstance(source, list) and any(isinstance(item, Figure) for item in source):
        return "grid"
    if _is_analysis(source) and source["kind"] == "predictions":
        return "curve"
    is_rows = isinstance(source, Frame) or _is_analysis(source)
    return "layers" if is_rows and not {"x", "y", "layers"}.isdisjoint(keys) else "coefficients"


def _key_for_source(section: Section[Any, Any], source: Any, keys: Mapping[str, Any], known: list[str]) -> str:
    """Return the key under which a kind of table or figure, whose keys are `known`, takes this source."""
    is_rows = isinstance(source, Frame) or _is_analysis(source)
    key = next((key for key in (_KEYS_OF_ROWS if is_rows else _KEYS_OF_FITS) if key in known), None)
    if key is None:
        raise Fault(
            "source_not_taken",
            "a {noun} of the kind {kind:quoted} cannot show this; give it {wanted}, or choose another `kind`",
            noun=section.noun,
            kind=keys["kind"],
            wanted="a data frame" if "data" in known else "figures" if "figures" in known else "no source",
        )
    if key in keys:
        raise Fault("source_given_twice", "this is also given as `{key}`; remove one", key=key)
    if isinstance(source, Frame) and key != "data" and not has_estimates(source) and not keys.get("steps"):
        raise Fault(
            "frame_without_estimates",
            "this data frame is not a fitted model, nor estimates with the columns `term` and `estimate`; "
            "to show its rows, give a `kind` such as {example:quoted}",
            example="summary" if section is TABLES else "scatter",
        )
    return key


class CallSpec(Generic[P, V]):
    """A spec with one target of a section, and with whatever that target needs."""

    def __init__(
        self, section: Section[P, V], source: Any, keys: Mapping[str, Any], plugins: Sequence[Any] = ()
    ) -> None:
        self.target = Target(section, section.noun)
        self._plugins = Plugins.load(plugins_given(plugins))
        # Warnings to give besides those of the graph.
        self.warnings: list[Notice] = []
        with blame(keyword("data" if section is MODELS else "source")):
            self.source: Any = self._frame(source) if section is MODELS else self._copy(source)
        self.keys = {}
        for key, value in keys.items():
            with blame(keyword(key)):
                self.keys[key] = self._copy(value)
        if isinstance(self.source, Frame):
            self.keys = with_quoted_columns(self.keys, self.source.columns)
        self._sections: dict[str, dict[str, Any]] = {key: {} for key in SECTIONS}
        self._taken = {self.target.name}
        self._frames: dict[Frame, str] = {}
        self._fits_without_rows: dict[str, Fit] = {}
        # The fits of every model that was given, so that none is fitted again.
        self._computed: dict[str, Computed[list[Fit]]] = {}
        # The name of each model by its fit's `id`, by its heading and by its position.
        self._names: dict[object, str] = {}
        # The models' names that were made up, each with its model's position.
        self._numbered: dict[str, int] = {}
        # The key that holds the source.
        self._source_key = ""

    @contextmanager
    def opened(self) -> Iterator[Graph]:
        """Yield the graph of the call's spec, and then give its warnings. A fault names the keyword that caused it."""
        try:
            with self._plugins.active():
                spec = self._whole_spec()
            graph = self._graph(spec)
            yield graph
        except Fault as fault:
            fault.notices = list(dict.fromkeys(map(self._at_keyword, fault.notices)))
            raise
        for target in graph.spec.trees:
            # A fit gave its warnings when it was made, and a figure's come from drawing it.
            if target.name not in self._computed and target.section is not FIGURES:
                self.warnings += graph.warnings(target)
        for warning in dict.fromkeys(self.warnings):
            warn(warning)

    def _frame(self, data_frame: Any) -> Frame:
        return shared_frame(frame_of(pandas_copy(data_frame), self.warnings.append))

    def _copy(self, value: Any, depth: int = 0) -> Any:
        """Return an argument with its data frames as frames, and with its containers as new lists and dicts."""
        check_depth(depth)
        if is_data_frame(value):
            return self._frame(value)
        if hasattr(value, "all_fitted_models"):  # pyfixest gives several fits as one object.
            return value.to_list()
        if isinstance(value, Mapping) and not isinstance(value, KeepsModel):
            return {key: self._copy(item, depth + 1) for key, item in value.items()}
        if self.target.section is MODELS and getattr(value, "shape", None) == (self.source.rows,):
            if str(getattr(value, "dtype", "")).lower().startswith("bool"):
                raise Fault("condition_by_value", 'give the condition as text, such as "age > 30", and not its values')
            raise Fault("column_by_value", "give the name of a column of `data`, in quotes, and not its values")
        return [self._copy(item, depth + 1) for item in value] if is_sequence(value) else value

    def _whole_spec(self) -> dict[str, Any]:
        for name in (name for name in REFUSED_KEYS if self.keys.get(name) is not None):
            raise Fault("key_of_a_spec", "`{key}` is for a spec; {cure}", key=name, cure=REFUSED_KEYS[name])
        section = self.target.section
        spec: dict[str, Any] = dict(self._sections)
        if section is MODELS:
            keys = dict(self.keys)
            keys["data"] = self._dataset(self.source, {name: keys.pop(name) for name in DATASET_KEYS if name in keys})
            spec[section.key][self.target.name] = self._keys_with_names(keys)
            return spec
        spec[section.key][self.target.name] = self._exhibit(section, self.source, self.keys)
        if language := {name: self.keys[name] for name in LanguageKeys.model_fields if name in self.keys}:
            spec["document"] = language
        if self.keys.get("theme") is not None:
            spec["theme"] = self.keys["theme"]
        with in_language(language_of(language, {})):
            labels = {name: phrase("tables.model", number=number) for name, number in self._numbered.items()}
        if section is FIGURES and len(self._computed) == 1:
            return spec  # Its caption then names the model by its outcome.
        return spec | {"labels": {name: label.capitalised().source for name, label in labels.items()}}

    def _exhibit(self, section: Section[Any, Any], source: Any, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the definition of a table or a figure, with the source under the key that its kind has for it."""
        keys = {name: value for name, value in given.items() if name not in DOCUMENT_KEYS}
        if source is None:
            return self._keys_with_names(keys)
        if keys.get("kind") is None:
            keys["kind"] = _usual_figure(source, keys) if section is FIGURES else section.default_kind
        known = choose_kind(section.kinds, keys, None, keyword("kind")).keys()
        with blame(keyword("source")):
            key = _key_for_source(section, source, keys, known)
            if isinstance(source, Frame):
                of_dataset = [name for name in DATASET_KEYS if name in keys and name not in known]
                names = self._dataset(source, {name: keys.pop(name) for name in of_dataset})
            else:
                names = self._source_names(source)
        self._source_key = key
        if key == "model" and isinstance(names, list | dict) and len(names) == 1:
            (names,) = names.values() if isinstance(names, dict) else names
        return {key: names, **self._keys_with_names(keys)}

    def _graph(self, spec: dict[str, Any]) -> Graph:
        frames = {name: frame for frame, name in self._frames.items()}
        request = make_request(spec, data=frames, models=self._fits_without_rows, preloaded_plugins=self._plugins)
        project = open_project(request)
        graph = open_graph(project, Shared(), Entry.unplanned(project))
        for name, computed in self._computed.items():
            graph.store(Target(MODELS, name), computed)
        return graph

    def _at_keyword(self, notice: Notice) -> Notice:
        """Return a notice with the call's keyword as its place, or with no place if its words already name that."""
        steps = notice.place.file.split(".") if notice.place else []
        if len(steps) > 1 and steps[0] in SECTIONS:
            steps = steps[2:]
        elif steps[:1] == ["document"]:
            steps = steps[1:]
        if steps[:1] == [self._source_key]:
            steps[0] = "source"
        path = ".".join(steps)
        is_named = f"`{path}`" in notice.message or f"key '{path}'" in notice.message
        return notice.placed(keyword(path) if path and not is_named else None)

    def _source_names(self, source: Any, heading: object = None) -> Any:
        """Return the source with a name for each fit. Unlike `_named`, this takes nothing for a plain value."""
        if _is_analysis(source):
            return self._analysis(source)
        if isinstance(source, dict | list) and not source:
            raise Fault("no_models", "there is no fitted model here; give at least one")
        if isinstance(source, dict) and list(source) == ["merge"] and not isinstance(source["merge"], list | Mapping):
            # One fit is nothing to merge, so this is its heading. The space tells it from the spec's key.
            return {"merge ": self._source_names(source["merge"], "merge")}
        if isinstance(source, dict):
            return {key: self._source_names(item, key) for key, item in source.items()}
        if isinstance(source, list):
            return [self._source_names(item) for item in source]
        return self._named(source) if isinstance(source, Frame | Figure | None) else self._model(source, heading)

    def _keys_with_names(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        named = {}
        for key, value in keys.items():
            with blame(keyword(key)):
                named[key] = self._named(value)
        if isinstance(groups := named.get("column_groups"), dict):
            named["column_groups"] = {
                title: [
                    self._names.get(str(model), model) for model in (models if isinstance(models, list) else [models])
                ]
                for title, models in groups.items()
            }
        return named

    def _named(self, value: Any, heading: object = None) -> Any:
        """Return a key's value with a name in place of each frame, analysis, fit and figure in it."""
        if isinstance(value, Frame):
            return self._dataset(value, {})
        if isinstance(value, Figure):
            return self._figure(value)
        if _is_fit(value):
            return self._names.get(id(value)) or self._model(value, heading)
        # A column may be called `kind` too, as in `labels`.
        if _is_analysis(value) and _holds_a_fit_or_a_frame(value):
            return self._analysis(value)
        if isinstance(value, dict):
            return {key: self._named(item, key) for key, item in value.items()}
        return [self._named(item) for item in value] if isinstance(value, list) else value

    def _analysis(self, keys: Mapping[str, Any]) -> str:
        return self._declared(ANALYSES, ANALYSES.noun, {key: self._named(value) for key, value in keys.items()})

    def _figure(self, figure: Figure) -> str:
        if figure._arguments is None:
            raise Fault("figure_of_a_build", "this figure is a build's; make the grid in that spec, with `kind: grid`")
        if not self._plugins.add_if_compatible(figure._graph.spec.plugins.sources):
            raise Fault("figure_of_other_plugin", "a plug-in has changed since this figure was drawn; draw it again")
        return self._declared(FIGURES, FIGURES.noun, self._exhibit(FIGURES, *figure._arguments))

    def _declared(self, section: Section[Any, Any], wanted: str, keys: Any) -> str:
        """Add a definition under this name, with a number if the name is taken, and return the name."""
        candidates = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
        name = next(name for name in candidates if folded(name) not in self._taken)
        self._taken.add(folded(name))
        self._sections[section.key][name] = keys
        return name

    def _dataset(self, frame: Frame, keys: Mapping[str, Any]) -> str:
        if frame not in self._frames:
            self._frames[frame] = self._declared(DATA, "data", None)
        name = self._frames[frame]
        return self._declared(DATA, "data", {"from": name, **self._keys_with_names(keys)}) if keys else name

    def _model(self, given: Any, heading: object) -> str:
        """Declare a fit or several, and return the name that selects them."""
        position = len(self._computed) + 1
        fits = list(given.values()) if isinstance(given, Mapping) else [as_fit(MODELS.noun, given)]
        model = given._model if isinstance(given, KeepsModel) else None
        if model and (model.plugins is None or not self._plugins.add_if_compatible(model.plugins)):
            model = None
        if model is None and len(fits) > 1:
            wording = "these fits used a plug-in that is lost or has changed; fit them again, or give each by itself"
            raise Fault("fits_without_plugin", wording)
        # An expression such as `predict(m)` can name a model by its heading.
        wanted = fits[0].name.partition(".")[0] if heading in (None, "models", "model", "merge") else str(heading)
        is_usable = NAME.fullmatch(wanted) and wanted != MODELS.noun
        dataset = self._dataset(model.rows, {}) if model else fits[0].data
        keys = {**model.keys, "data": dataset} if model else None
        name = self._declared(MODELS, wanted if is_usable else f"model_{position}", keys)
        if not is_usable:
            self._numbered[name] = position
        computed = model.computed if model else Computed(fits, [])
        self._computed[name] = Computed([_renamed(fit, name, dataset) for fit in computed.value], computed.warnings)
        if model is None:
            self._fits_without_rows[name] = fits[0]
        elif isinstance(given, Fit) and given.level:
            name += f".{given.level}"
        for alias in (id(given), str(position)):
            self._names.setdefault(alias, name)
        if heading is not None:
            self._names[str(heading)] = name
        return name

"""The expressions from which a dataset's `mutate` steps made its columns."""

from collections.abc import Collection

from regpress.analyses.columns import Columns, row_count
from regpress.analyses.inputs import Inputs, sample_of
from regpress.data.steps.columns import Mutate
from regpress.expressions.calls import as_column
from regpress.expressions.evaluate import evaluate
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Vector
from regpress.models.formula.parser import parse_formula
from regpress.models.results.fit import Fit
from regpress.models.sample.inputs import sample_inputs
from regpress.models.schema import Model
from regpress.notices.faults import Fault


class MutatedColumns:
    """The last expression that each column of a dataset was given, there or in those that it is made from."""

    def __init__(self, dataset: str, inputs: Inputs) -> None:
        self._trees = _definitions(dataset, inputs)
        self._names = {**inputs.frame(dataset).columns, **self._trees}
        self._params = inputs.params

    def _column(self, name: str) -> str:
        """Return the name in the letter case that the dataset gives it."""
        return match_column(name, self._names) or name

    def definition(self, name: str) -> Tree | None:
        return self._trees.get(self._column(name))

    def sources(self, name: str, among: Collection[str]) -> list[str]:
        """Return those of the other columns `among` that this one is made from, directly or through others."""
        found = [self._column(name)]
        for column in found:
            direct = map(self._column, self._trees[column].names()) if column in self._trees else ()
            found += [source for source in dict.fromkeys(direct) if source not in found]
        return [source for source in among if self._column(source) in found[1:]]

    def computed(self, name: str, known: Columns) -> Vector:
        """Return a column as its definition makes it from the `known` columns. Raises a fault if it reads any other."""
        columns = {self._column(column): values for column, values in known.items()}
        scope = Scope(columns, row_count(known), params=self._params, is_new_data=True)
        pending = {column: tree for column, tree in self._trees.items() if column not in columns}

        def compute(column: str) -> None:
            if tree := pending.pop(column, None):
                for source in tree.names():
                    compute(self._column(source))
                columns[column] = as_column(evaluate(tree, scope), scope, column)

        compute(self._column(name))
        return scope.lookup(name)


def _definitions(name: str, inputs: Inputs) -> dict[str, Tree]:
    dataset = inputs.dataset(name)
    if dataset is None:
        return {}
    definitions = _definitions(dataset.from_, inputs) if dataset.from_ else {}
    for step in dataset.find(Mutate):
        definitions |= {str(column): expression.tree for column, expression in step.mutate.items()}
    return definitions


def check_no_derived_input(varied: Collection[str], given: Collection[str], fit: Fit, inputs: Inputs) -> None:
    """Raise a fault if a column is varied while an input derived from it, such as its square, would stay fixed."""
    if inputs.model(fit.name).results:
        return
    mutated = MutatedColumns(fit.data, inputs)
    for name in fit.design.inputs:
        definition = mutated.definition(name)
        sources = mutated.sources(name, among=varied)
        if definition and sources and name not in given and _follows_from_other_inputs(name, fit, mutated, inputs):
            raise Fault(
                "term_from_mutate",
                "a `mutate` step makes {name} from {source}, so it cannot stay as it is while that varies; in the "
                "formula, write I({definition}) in its place",
                name=name,
                source=sources[0],
                definition=definition.text,
            )


def _follows_from_other_inputs(name: str, fit: Fit, mutated: MutatedColumns, inputs: Inputs) -> bool:
    """Return whether an input can be computed from the model's other inputs, row by row.

    A lag, a group's mean or a column that also reads something else cannot.
    """
    data = sample_of(fit, inputs)
    if data is None:
        return False
    columns = sample_inputs(data, fit.design)
    made = columns.pop(name)
    try:
        return mutated.computed(name, columns).texts() == made.texts()
    except Fault:
        return False


def check_treatment_has_no_products(model: Model, inputs: Inputs) -> None:
    """Raise a fault if `mutate` made a term from a permuted treatment, since it would not be reassigned with it."""
    assert model.se.permute is not None
    mutated = MutatedColumns(str(model.data), inputs)
    treatment = model.se.permute.tree.names()
    for name in parse_formula(str(model.formula)).regressors.names():
        if name not in treatment and mutated.sources(name, among=treatment):
            raise Fault(
                "term_from_mutate",
                "a `mutate` step makes {name} from the treatment, so `permute` would not reassign it; write it in the "
                "formula instead, as a product such as {treatment}:x, or leave it out",
                name=name,
                treatment=treatment[0],
                at=model.formula,
            )

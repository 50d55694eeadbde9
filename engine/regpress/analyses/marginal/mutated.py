"""The expressions from which a dataset's `mutate` steps made its columns."""

from collections.abc import Mapping

from regpress.analyses.columns import Columns, row_count
from regpress.analyses.inputs import Inputs
from regpress.data.steps.columns import Mutate
from regpress.expressions.calls import as_column
from regpress.expressions.evaluate import evaluate
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Vector
from regpress.spec.params import Params


def mutated_columns(name: str, inputs: Inputs) -> dict[str, Tree]:
    """Return the last expression that each column was given, in this dataset or in those that it is made from."""
    dataset = inputs.dataset(name)
    if dataset is None:
        return {}
    definitions = mutated_columns(dataset.from_, inputs) if dataset.from_ else {}
    for step in dataset.find(Mutate):
        definitions |= {str(column): expression.tree for column, expression in step.mutate.items()}
    return definitions


def computed_from(name: str, known: Columns, definitions: Mapping[str, Tree], params: Params) -> Vector:
    """Return a column as its definition makes it from the `known` columns. Raises a fault if it reads any other."""
    if name not in definitions or name in known:
        return Scope(known).lookup(name)
    earlier = {column: tree for column, tree in definitions.items() if column != name}
    needed = [column for column in definitions[name].names() if column in earlier]
    columns = known | {column: computed_from(column, known, earlier, params) for column in needed}
    scope = Scope(columns, row_count(known), params=params, is_new_data=True)
    return as_column(evaluate(definitions[name], scope), scope, name)

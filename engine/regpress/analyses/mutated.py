"""The expressions from which a dataset's `mutate` steps made its columns."""

from collections.abc import Collection, Mapping

from regpress.analyses.columns import Columns, row_count
from regpress.analyses.inputs import Inputs, sample_of
from regpress.data.steps.columns import Mutate
from regpress.expressions.calls import as_column
from regpress.expressions.evaluate import evaluate
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Vector
from regpress.models.formula.new_data import sample_inputs
from regpress.models.formula.parser import parse_formula
from regpress.models.results.fit import Fit
from regpress.models.schema import Model
from regpress.notices.faults import Fault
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


def check_nothing_follows(varied: Collection[str], given: Collection[str], fit: Fit, inputs: Inputs) -> None:
    """Refuse to vary a column while another input that it decides, such as its square, would stay as it is."""
    definitions = {} if inputs.model(fit.name).results else mutated_columns(fit.data, inputs)
    for name in fit.design.inputs:
        sources = [source for source in varied if source != name and source in _sources(name, definitions)]
        if sources and name not in given and _follows_from_other_inputs(name, fit, definitions, inputs):
            raise Fault(
                "term_from_mutate",
                "a `mutate` step makes {name} from {source}, so it cannot stay as it is while that varies; in the "
                "formula, write I({definition}) in its place",
                name=name,
                source=sources[0],
                definition=definitions[name].text,
            )


def _follows_from_other_inputs(name: str, fit: Fit, definitions: Mapping[str, Tree], inputs: Inputs) -> bool:
    """A lag, a group's mean or a column that also reads some other does not."""
    data = sample_of(fit, inputs)
    if data is None:
        return False
    columns = sample_inputs(data, fit.design)
    made = columns.pop(name)
    try:
        return computed_from(name, columns, definitions, inputs.params).texts() == made.texts()
    except Fault:
        return False


def check_treatment_has_no_products(model: Model, inputs: Inputs) -> None:
    """Refuse a term that `mutate` made from a permuted treatment, since it would not be reassigned with it."""
    assert model.se.permute is not None
    definitions = mutated_columns(str(model.data), inputs)
    treatment = model.se.permute.tree.names()
    for name in parse_formula(str(model.formula)).regressors.names():
        if name not in treatment and set(treatment) & _sources(name, definitions):
            raise Fault(
                "term_from_mutate",
                "a `mutate` step makes {name} from the treatment, so `permute` would not reassign it; write it in the "
                "formula instead, as a product such as {treatment}:x, or leave it out",
                name=name,
                treatment=treatment[0],
                at=model.formula,
            )


def _sources(name: str, definitions: Mapping[str, Tree]) -> set[str]:
    """Return every column that this one is made from, directly or through others."""
    earlier = {column: tree for column, tree in definitions.items() if column != name}
    direct = definitions[name].names() if name in definitions else []
    return {*direct, *(source for column in direct for source in _sources(column, earlier))}

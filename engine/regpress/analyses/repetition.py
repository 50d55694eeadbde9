"""How many times a Monte Carlo study or a bootstrap repeats."""

from regpress.analyses.inputs import Inputs
from regpress.expressions.evaluate import evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope
from regpress.notices import limits
from regpress.notices.faults import Fault, blame

_REPLICATIONS_FOR_CHECK = 10


def replication_count(asked: Expression, inputs: Inputs, settings: int = 1) -> int:
    """Return the number of replications for each setting. `regpress check` runs only a few."""
    with blame(asked):
        count = evaluate(asked.tree, Scope(params=inputs.params)).integer("`replications`", 2)
        if count * settings > limits.REPLICATIONS:
            raise Fault(
                "too_many_replications",
                "this makes {replications:,} replications and the limit is {limit:,}; ask for fewer",
                replications=count * settings,
                limit=limits.REPLICATIONS,
            )
    return min(count, _REPLICATIONS_FOR_CHECK) if inputs.is_check_only else count

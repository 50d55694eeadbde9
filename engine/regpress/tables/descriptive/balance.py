"""Group means and their differences."""

from dataclasses import replace

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, Vector, number
from regpress.models.fitting import fit_model
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import Variant, prepare
from regpress.models.sample.workspace import Workspace
from regpress.models.schema import Model, StandardErrors
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice
from regpress.spec.parts import Many, Word, key
from regpress.tables.base import DEFAULT_STARS, Probability
from regpress.tables.descriptive.variables import OfColumns, mean, standard_deviation, weights_of
from regpress.tables.regression.notes import errors_text
from regpress.tables.stars import Stars
from regpress.tables.table import Block, Cell, Table, heading, line, stub
from regpress.text.inline import Text

_MOST_LEVELS = 12
_VALUE, _GROUP = "balance.value", "balance.group"


class Balance(OfColumns):
    """Each group's means, and their differences from the first group's."""

    by: Word = key(..., "The column of groups; its first level is the comparison group.")
    weights: Expression | None = key(None, "Analytic weights.")
    se: StandardErrors = key(StandardErrors.model_construct(), "The differences' standard errors, as in a model.")
    stars: Many[Probability] = key(DEFAULT_STARS, "The p-values below which stars are given.", max_length=6)

    def _fit(self, frame: Frame, values: Floats, groups: Vector, inputs: Inputs) -> Fit:
        formula = f"{_VALUE} ~ {_GROUP}"
        model = Model.model_construct(data=self.data, formula=formula, se=self.se, weights=self.weights)
        workspace = Workspace(
            frame.with_columns({**frame.columns, _VALUE: number(values), _GROUP: groups}), inputs.params
        )

        def warn(warning: Notice) -> None:
            if warning.code in ("few_clusters", "no_standard_error", "unbounded_interval"):
                inputs.warn(warning)

        return fit_model("", prepare(model, Variant("", formula), workspace, warn), warn)

    def _block(self, label: Cell, values: Floats, groups: Vector, weights: Floats, fit: Fit) -> Block:
        notation, stars, pairs = self.notation, Stars(self.stars), []
        for code in range(len(groups.levels)):
            rows = (groups.values == code) & np.isfinite(values) & (weights > 0)
            pairs.append((mean(values[rows], weights[rows]), standard_deviation(values[rows], weights[rows]), ""))
        found = {} if np.isnan(pairs[0][0]) else {row.term: row for row in fit.coefficients}
        for row in (found.get(_GROUP + level) for level in groups.levels[1:]):
            estimate, error = np.array([row.estimate, row.std_error] if row else [None, None], dtype=float)
            pairs.append((estimate, error, stars.of(row.p_value if row else None)))
        decimals = notation.enough_for(spread for _, spread, _ in pairs)
        top = [replace(notation.cell(value, decimals), stars=marks) for value, _, marks in pairs]
        under = [notation.cell(spread, decimals) for _, spread, _ in pairs]
        return Block(((label, *top), (Cell(), *(replace(c, number=f"({c.number})") if c else c for c in under))))

    def content(self, inputs: Inputs) -> Table:
        frame = self.frame(inputs)
        by, labels = frame.name_of(self.by), self.labelling(inputs, frame.labels)
        groups = frame[by].relevelled(frame[by].used_levels())
        if not 2 <= len(groups.levels) <= _MOST_LEVELS:
            raise Fault(
                "balance_groups",
                "{by} has {levels_count:,} groups and a balance table takes 2 to {most_levels}",
                by=by,
                levels_count=len(groups.levels),
                most_levels=_MOST_LEVELS,
                at=self.by,
            )
        used = {by, *(name for expression in self.find(Expression) for name in expression.tree.names())}
        usual = [name for name, own in frame.columns.items() if len(own.levels) <= _MOST_LEVELS and name not in used]
        weights, body, fits = weights_of(self.weights, frame, inputs), [], []
        for name, own in self.chosen(frame, inputs, usual).items():
            rows = [(stub(labels.expression(name)), own.trusted().values)]
            if own.is_categorical:
                body.append(Block(title=labels.expression(name)))
                shares = [(level, own.values == own.levels.index(level)) for level in own.used_levels()]
                rows = [
                    (stub(labels.level(name, v), True), np.where(own.missing, np.nan, is_it)) for v, is_it in shares
                ]
            for label, values in rows:
                with blame(self, f"{name}: "):
                    fits.append(self._fit(frame, values, groups, inputs))
                body.append(self._block(label, values, groups, weights, fits[-1]))
        first, *others = names = [labels.group(by, level) for level in groups.levels]
        differences = [Text("Difference")] if len(others) == 1 else [name + " − " + first for name in others]
        sizes = [
            self.notation.count(((groups.values == code) & (weights > 0)).sum(), True) for code in range(len(names))
        ]
        body.append(replace(line("Num. obs.", [*sizes, *[Cell()] * len(others)]), rule_above=True))
        errors = max((fit.errors for fit in fits), key=lambda own: sum(own.clusters.values()))
        weighted = " weighted by " + labels.expression(self.weights) if self.weights else Text()
        note = "Means" + weighted + ", with standard deviations in parentheses. Differences are from “" + first
        notes = (note + "”, with " + errors_text(errors, labels) + " in parentheses.",)
        head = ((Cell(), *map(heading, names + differences)),)
        return Table(head, tuple(body), subject="Balance", legend=Stars(self.stars).legend(self.notation), notes=notes)

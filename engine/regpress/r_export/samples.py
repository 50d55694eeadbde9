"""The data frame of one fit in R, and the names by which its formula reads that."""

import re
from dataclasses import replace

from regpress.expressions.registry import FUNCTIONS, Shape
from regpress.expressions.syntax import Call, Name, Tree, call_to, spaced
from regpress.models.formula.design import Term, TermPiece
from regpress.models.formula.parser import Terms, parse_formula
from regpress.models.formula.structure import structure_of
from regpress.models.registry import BARS
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData
from regpress.notices.notice import ignore
from regpress.r_export import r_code as r
from regpress.r_export.estimators.call import PANEL_PERIOD, PANEL_UNIT, REffect
from regpress.r_export.expressions import Translator
from regpress.r_export.panels import period_of, unit_of
from regpress.r_export.times import in_days

_FORMULA_OPERATORS = ("+", "-", "*", "/", ":", "^", "%in%", "(", "|", "||")
# Only dplyr's verbs, or the script's own functions, can compute these.
_NEED_A_VERB = ("lag", "lead", "diff", "n", "row_number", "case_when")
# A row's value of these does not depend on the other rows, though they see a whole column.
_ROW_BY_ROW = ("factor", "as.factor", "ordered", "relevel", "interaction", "c", "cbind", "as.character", ":", "seq")
# Why a row can be left out of any model. An estimator's own reasons are for its `RCall.filters`.
_COMMON_REASONS = {"outside_subset", "missing", "not_finite", "zero_weight"}


def _depends_on_other_rows(tree: Tree) -> bool:
    called = {node.function for node in tree.walk() if isinstance(node, Call)}
    shapes = {FUNCTIONS[function].shape for function in called if function in FUNCTIONS and function not in _ROW_BY_ROW}
    return bool(shapes - {Shape.ELEMENTWISE, Shape.FIRST_ELEMENTWISE})


class ScriptSample:
    """The data frame of one fit. Terms are computed over all rows, and then rows are left out, as regpress does."""

    def __init__(self, data: ModelData, fit: Fit, to_r: Translator, *, is_redrawn: bool) -> None:
        self.data = data
        self.fit = fit
        self.to_r = to_r
        self.is_redrawn = is_redrawn
        self.structure = structure_of(data.formula, tuple(to_r.frame.columns))
        # By regpress's text for the expression, the column that holds it.
        self.added: dict[str, str] = {}
        # By the term's name, the column that holds it, once an estimator has asked for such columns.
        self.columns_of_terms: dict[str, str] | None = None
        # The assignments that are made before rows are left out, and those that are made after.
        self._before = [".row = row_number()"] if data.model.se.strata else []
        self._after: list[str] = []
        self._conditions = self._asked_conditions()
        dropped = set(data.sample.dropped)
        # Another draw of the data may lose rows where this one did not.
        if is_redrawn and any(column.missing.any() for column in to_r.frame.columns.values()):
            dropped.add("missing")
        self.estimator_drops_rows = bool(dropped - _COMMON_REASONS) or (is_redrawn and bool(data.effects))
        # lm() drops missing values as regpress does. Other functions, and covariances that read columns, may not.
        is_plain = data.model.se.kind in ("iid", "HC0", "HC1", "HC2", "HC3") and data.estimator.is_least_squares
        is_plain &= not (data.effects or data.special_terms or any(term.indexed for term in data.terms))
        is_plain &= all(row.estimate is not None for row in fit.coefficients)
        self._drops_missing = "not_finite" in dropped or ("missing" in dropped and not is_plain)
        self.has_missing_rows = "missing" in dropped and not self._drops_missing
        self.is_narrowed = bool(self._conditions or self._drops_missing or dropped - {"missing"})
        self._needed: list[str] = []
        self.variables = {text: self._variable(tree) for text, tree in self.structure.variables.items()}

    def _asked_conditions(self) -> list[str]:
        model = self.data.model
        conditions = [self.to_r(model.where.tree)] if model.where else []
        if model.split:
            level = self.data.column(model.split.tree).as_codes().take(slice(0, 1)).tolist()[0]
            tree = model.split.tree
            groups = self.to_r(tree)
            is_operation = isinstance(tree, Call) and not tree.function[0].isalpha()
            conditions.append(f"{f'({groups})' if is_operation else groups} == {r.literal(level)}")
        return conditions

    def _free_name(self, text: str) -> str:
        name = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")[:40]
        name = name if name[:1].isalpha() and r.name(name) == name else f"v{name}"
        while name in (*self.to_r.frame.columns, *self.added.values(), *(self.columns_of_terms or {}).values()):
            name += "_"
        return name

    def _add(self, text: str, code: str) -> str:
        if text not in self.added:
            self.added[text] = self._free_name(text)
            self._before.append(f"{self.added[text]} = {code}")
        return self.added[text]

    def column(self, tree: Tree) -> str:
        if tree is PANEL_PERIOD:
            code = period_of(self.to_r.frame, self.to_r.chunk)
        elif tree is PANEL_UNIT:
            code = unit_of(self.to_r.frame) or "1"
        else:
            code = self.to_r.as_column(tree)
        # Several packages fail on a name that needs backticks, so such a column is copied.
        is_column = code in self.to_r.frame.columns and r.name(code) == code
        name = code if is_column else self._add(tree.text, code)
        self._needed.append(name)
        return name

    def _column_without_dates(self, tree: Tree) -> str:
        """Return the same as `column`, with dates and clock times as numbers of days."""
        name = self.column(tree)
        is_date = self.data.workspace.variable(tree, ignore).kind == "date"
        return self._add(f"{tree.text} in days", in_days(name)) if is_date else name

    def _is_factor(self, tree: Tree) -> bool:
        is_categorical_outcome = tree is self.structure.outcome and bool(self.data.outcome_levels)
        return tree.text in self.data.levels or is_categorical_outcome

    def _variable(self, tree: Tree) -> str:
        """Return one of the formula's variables as R code, and add a column for it if the fit cannot compute it."""
        if offset := call_to(tree, "offset"):
            return f"offset({self._variable(offset.args[0])})"
        code = self.to_r(tree)
        value = self.data.workspace.variable(tree, ignore)
        column = self.to_r.as_column(tree)
        if value.has_clock and not self._is_factor(tree):
            column = in_days(code)
            code = f"I({column})"
        if value.value_labels and self._is_factor(tree):
            if self._can_be_recoded(tree):
                self._after.append(f"{code} = {self.to_r.as_labels(tree)}")
            else:
                code = self._add(tree.text, self.to_r.as_labels(tree))
        elif any(call_to(node, *_NEED_A_VERB) for node in tree.walk()):
            code = self._add(tree.text, column)
        elif (polynomial := call_to(tree, "poly")) and value.missing.any() and "raw" not in polynomial.keywords:
            # R's poly() refuses missing values.
            values = self.to_r(polynomial.args[0])
            code = self._add(tree.text, f"predict({code.replace(values, f'na.omit({values})', 1)}, {values})")
        elif self.is_narrowed and _depends_on_other_rows(tree):
            code = self._add(tree.text, column)
        elif self.data.endogenous and "`" in code:
            # fixest loses the backticks when it writes the first stage.
            code = self._add(tree.text, column)
        self._needed.append(code)
        return self._without_unused_levels(tree, code)

    def _can_be_recoded(self, tree: Tree) -> bool:
        """Return whether the variable is a column that no other variable of the formula reads."""
        readers = [variable for variable in self.structure.variables.values() if tree.text in variable.names()]
        return isinstance(tree, Name) and len(readers) <= 1

    def _without_unused_levels(self, tree: Tree, code: str) -> str:
        """Return the variable without levels that no row has. Many R functions keep those, even as the reference."""
        value = self.data.values.get(tree.text)
        if value is None or not self._is_factor(tree) or not (value.kind == "factor" or value.value_labels):
            return code
        if len(value.value_labels.pairs if value.value_labels else value.levels) <= len(value.used_levels()):
            return code
        # factor(x) finds its levels among the rows that it is given.
        if (call := call_to(tree, "factor")) and len(call.args) == 1 and tree.text not in self.added:
            return code
        column = code if self._can_be_recoded(tree) else self._add(tree.text, code)
        self._after.append(f"{column} = factor({column})")
        return column

    def _piece(self, piece: TermPiece) -> str:
        code = self.variables[piece.variable]
        if piece.column is not None:
            return f"{code}[, {piece.column + 1}]"
        if piece.level is None:
            return code
        value = self.data.values[piece.variable]
        is_number = value.kind == "number" and not value.value_labels
        return f"{code} == {r.number(float(piece.level)) if is_number else r.string(piece.level)}"

    def _term_column(self, term: Term) -> str:
        pieces = list(map(self._piece, term.pieces))
        is_date = self.data.values[term.pieces[0].variable].kind == "date"
        if len(pieces) == 1 and r.name(pieces[0]) == pieces[0] and not is_date:
            return pieces[0]
        name = self._free_name(term.name)
        self._after.append(f"{name} = {' * '.join(f'as.numeric({piece})' for piece in pieces)}")
        return name

    def term_columns(self) -> list[str]:
        """Add a numeric column for each exogenous term that is not collinear, and return their names."""
        if self.columns_of_terms is None:
            self.columns_of_terms = {}
            collinear = {row.term for row in self.fit.coefficients if row.estimate is None}
            for term in self.data.terms:
                if term.pieces and term.name not in collinear and term not in self.data.endogenous:
                    self.columns_of_terms[term.name] = self._term_column(term)
        return list(self.columns_of_terms.values())

    def special_terms(self) -> tuple[str, ...]:
        return tuple(
            f"({self.side(term)})" if term.function in BARS else self.side(term) for term in self.data.special_terms
        )

    def factors(self) -> tuple[str, ...]:
        """Return the terms that are written as factor(g)."""
        side = self.structure.regressors
        alone = [side.ordered(product)[0] for product in side.products if len(product) == 1]
        return tuple(self.side(tree) for tree in alone if call_to(tree, "factor", "as.factor"))

    def side(self, tree: Tree | None) -> str:
        if tree is None:
            return ""
        if tree.text in self.variables:
            return self.variables[tree.text]
        if not isinstance(tree, Call):
            return self.column(tree) if isinstance(tree, Name) else tree.text
        if tree.function not in _FORMULA_OPERATORS:
            # An i(), or a term that the estimator reads itself.
            needed = list(self._needed)
            inner = {argument.text: self.side(argument) for argument in tree.args if argument.names()}
            if tree in self.data.special_terms and not self.data.estimator.variables((tree,)):
                # A row may lack these, as a unit that is never treated lacks a cohort.
                self._needed = needed
            return replace(self.to_r, replacements=inner)(tree)
        operands = [self.side(argument) for argument in tree.args]
        if tree.function == "(":
            return f"({operands[0]})"
        if len(operands) == 1:
            return tree.function + operands[0]
        return spaced(tree.function).join(operands)

    def regressors(self) -> str:
        written = parse_formula(self.data.formula).regressors
        if "." not in written.names():
            return self.side(written)
        side: Terms = self.structure.regressors
        terms = [":".join(map(self.side, side.ordered(product))) for product in side.products]
        terms += map(self.side, (*side.offsets, *side.special_terms))
        return " + ".join(terms if side.intercept else ["0", *terms]) or "1"

    def effects(self) -> tuple[REffect, ...]:
        return tuple(
            REffect(tuple(map(self.column, effect.variables)), tuple(map(self._column_without_dates, effect.trends)))
            for effect in self.structure.effects.values()
        )

    def conditions(self, weights: str) -> list[str]:
        """Return the conditions that the rows of the sample meet, as R code."""
        conditions = list(self._conditions)
        sample = self.data.sample
        if "zero_weight" in sample.dropped and weights:
            conditions.append(f"{weights} > 0")
        if "zero_weight" in sample.dropped and self.data.trials is not None:
            conditions.append(f"rowSums({self.variables[self.data.outcome]}) > 0")
        for text in sample.causes.get("not_finite", ()):
            conditions.append(f"is.finite({self.variables.get(text) or self.added.get(text, text)})")
        if self._drops_missing:
            conditions.append(r.call("complete.cases", *dict.fromkeys(self._needed)))
        return conditions

    def preparation(self) -> list[str]:
        """Return the verbs that add columns before any row is left out."""
        return [r.call("mutate", *self._before)] if self._before else []

    def narrowing(self, weights: str, filters: tuple[str, ...]) -> list[str]:
        """Return the verbs that make the sample after `preparation`. `filters` are the estimator's conditions."""
        steps = [("filter", self.conditions(weights))]
        steps += [("filter", [condition]) for condition in filters if self.estimator_drops_rows]
        return [r.call(verb, *arguments) for verb, arguments in (*steps, ("mutate", self._after)) if arguments]

"""A model in R: its sample, its formula, and its estimator's call."""

import re
from dataclasses import replace

from regpress.expressions.registry import FUNCTIONS, Shape
from regpress.expressions.syntax import Call, Name, Tree, call_to, spaced
from regpress.formats.r.chunk import Chunk
from regpress.formats.r.expressions import Translator
from regpress.formats.r.panels import period_of, unit_of
from regpress.formats.r.translation import ScriptFit, Translation
from regpress.models.formula.parser import Terms, parse_formula
from regpress.models.formula.structure import structure_of
from regpress.models.r_call import PANEL_PERIOD, PANEL_UNIT, RModel, Unrepeatable
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData
from regpress.notices.notice import ignore
from regpress.text import r_code as r

_FORMULA_OPERATORS = ("+", "-", "*", "/", ":", "^", "%in%", "(", "|", "||")
# Only dplyr's verbs, or the script's own functions, can compute these.
_NEED_A_VERB = ("lag", "lead", "diff", "n", "row_number", "case_when")
# A row's value of these does not depend on the other rows, though they see a whole column.
_ROW_BY_ROW = ("factor", "as.factor", "ordered", "relevel", "interaction", "c", "cbind", "as.character", ":", "seq")


def _depends_on_other_rows(tree: Tree) -> bool:
    called = {node.function for node in tree.walk() if isinstance(node, Call)}
    shapes = {FUNCTIONS[function].shape for function in called if function in FUNCTIONS and function not in _ROW_BY_ROW}
    return bool(shapes - {Shape.ELEMENTWISE, Shape.FIRST_ELEMENTWISE})


class _Sample:
    """The data frame of one fit. Terms are computed over all rows, and then rows are left out, as regpress does."""

    def __init__(self, data: ModelData, to_r: Translator) -> None:
        self.data = data
        self.to_r = to_r
        self.structure = structure_of(data.formula, tuple(to_r.frame.columns))
        # By regpress's text for the expression, the column that holds it and the code for that.
        self.added: dict[str, str] = {}
        self._assignments: list[str] = []
        self._recoded: list[str] = []
        self._conditions = self._asked_conditions()
        dropped = data.sample.dropped
        # R's fitting functions drop missing values too, but a covariance or a cluster must know which rows went.
        is_plain = data.model.se.kind in ("iid", "HC0", "HC1", "HC2", "HC3") and data.estimator.is_linear
        self._drops_missing = "not_finite" in dropped or ("missing" in dropped and not is_plain)
        self.is_narrowed = bool(self._conditions or self._drops_missing or "zero_weight" in dropped)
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

    def _add(self, text: str, code: str) -> str:
        if text not in self.added:
            name = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")[:40]
            name = name if name[:1].isalpha() else f"v{name}"
            while name in self.to_r.frame.columns or name in self.added.values():
                name += "_"
            self.added[text] = name
            self._assignments.append(f"{name} = {code}")
        return self.added[text]

    def column(self, tree: Tree) -> str:
        if tree is PANEL_PERIOD:
            code = period_of(self.to_r.frame, self.to_r.chunk)
        elif tree is PANEL_UNIT:
            code = unit_of(self.to_r.frame) or "1"
        else:
            code = self.to_r.as_column(tree)
        is_column = code in map(r.name, self.to_r.frame.columns)
        name = code if is_column else self._add(tree.text, code)
        self._needed.append(name)
        return name

    def _is_factor(self, tree: Tree) -> bool:
        is_categorical_outcome = tree is self.structure.outcome and bool(self.data.outcome_levels)
        return tree.text in self.data.levels or is_categorical_outcome

    def _variable(self, tree: Tree) -> str:
        """How the formula writes one of its variables."""
        if offset := call_to(tree, "offset"):
            return f"offset({self._variable(offset.args[0])})"
        code = self.to_r(tree)
        value = self.data.workspace.variable(tree, ignore)
        if value.value_labels and self._is_factor(tree):
            uses = [own for own in self.structure.variables.values() if tree.text in own.names()]
            if isinstance(tree, Name) and len(uses) == 1:
                self._recoded.append(f"{code} = {self.to_r.as_labels(tree)}")
            else:
                code = self._add(tree.text, self.to_r.as_labels(tree))
        elif any(call_to(node, *_NEED_A_VERB) for node in tree.walk()):
            code = self._add(tree.text, self.to_r.as_column(tree))
        elif (polynomial := call_to(tree, "poly")) and value.missing.any() and "raw" not in polynomial.keywords:
            # R's poly() refuses missing values.
            values = self.to_r(polynomial.args[0])
            code = self._add(tree.text, f"predict({code.replace(values, f'na.omit({values})', 1)}, {values})")
        elif self.is_narrowed and _depends_on_other_rows(tree):
            code = self._add(tree.text, self.to_r.as_column(tree))
        self._needed.append(code)
        return code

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

    def effects(self) -> str:
        effects = []
        for effect in self.structure.effects.values():
            trends = f"[{', '.join(map(self.column, effect.trends))}]" if effect.trends else ""
            effects.append("^".join(map(self.column, effect.variables)) + trends)
        return " + ".join(effects)

    def conditions(self, weights: str) -> list[str]:
        """What the rows of the sample meet."""
        conditions = list(self._conditions)
        sample = self.data.sample
        if "zero_weight" in sample.dropped:
            conditions.append(f"{weights} > 0")
        for text in sample.causes.get("not_finite", ()):
            conditions.append(f"is.finite({self.variables.get(text) or self.added.get(text, text)})")
        if self._drops_missing:
            conditions.append(r.call("complete.cases", *dict.fromkeys(self._needed)))
        return conditions

    def verbs(self, conditions: list[str]) -> list[str]:
        steps = (("mutate", self._assignments), ("filter", conditions), ("mutate", self._recoded))
        return [r.call(verb, *arguments) for verb, arguments in steps if arguments]


def _names_in_r(fit: Fit, variables: dict[str, str]) -> dict[str, str]:
    """R's name for each term whose variables the script writes otherwise."""
    renamed = {text: code for text, code in variables.items() if text != code}
    if not renamed:
        return {}
    longest_first = "|".join(map(re.escape, sorted(renamed, key=len, reverse=True)))
    variable = re.compile(f"(?:^|(?<=:))(?:{longest_first})")
    names = {row.term: variable.sub(lambda match: renamed[match[0]], row.term) for row in fit.coefficients}
    return {term: name for term, name in names.items() if term != name}


def _fitted(name: str, data: ModelData, fit: Fit, translation: Translation, chunk: Chunk, label: str) -> ScriptFit:
    dataset = translation.frame(str(data.model.data))
    sample = _Sample(data, translation.over(str(data.model.data), chunk))
    formula = parse_formula(data.formula)
    sample_variable = translation.variable("sample", f"{label}_data")
    model = RModel(
        name=translation.variable("model", label),
        scratch=translation.variable("scratch", f"{label}_fit"),
        data=sample_variable,
        outcome=sample.variables[sample.structure.outcome.text],
        regressors=sample.regressors(),
        effects=sample.effects(),
        endogenous=sample.side(formula.endogenous),
        instruments=sample.side(formula.instruments),
        weights=sample.column(data.model.weights.tree) if data.model.weights else "",
        clusters=tuple(sample.column(cluster.tree) for cluster in data.model.se.cluster),
        column=sample.column,
        prepared=data,
        fit=fit,
    )
    # The call may ask for more columns, and so decides whether the fit needs a data frame of its own.
    call = data.estimator.r_call(model)
    conditions = sample.conditions(model.weights)
    if data.model.se.strata is not None and conditions:
        model = replace(model, domain=" & ".join(f"({condition})" for condition in conditions))
        call = data.estimator.r_call(model)
        design = [sample.column(data.model.se.strata.tree), *model.clusters, model.weights]
        conditions = [r.call("complete.cases", *design)]
    if verbs := sample.verbs(conditions):
        chunk.uses("dplyr")
        chunk.statements.append(f"{sample_variable} <- {r.chain(dataset, verbs)}")
    else:
        model = replace(model, data=dataset)
        call = data.estimator.r_call(model)
    chunk.statements += call.statements
    chunk.uses(*call.packages)
    chunk.helpers.update(call.helpers)
    chunk.caution(call.caveat and f"{name}: {call.caveat}")
    vcov = ""
    if call.vcov:
        vcov = translation.variable("vcov", f"{label}_vcov")
        chunk.statements.append(f"{vcov} <- {call.vcov}")
    return ScriptFit(model, call, vcov, _names_in_r(fit, sample.variables), sample.added)


def model_chunk(name: str, translation: Translation) -> Chunk:
    """Fits each of a model's fits, and notes them in the translation."""
    inputs = translation.inputs
    if inputs.model(name).results:
        raise Unrepeatable("its results were fitted elsewhere")
    chunk = Chunk()
    fitted: dict[str, ScriptFit] = {}
    for data, fit in zip(inputs.model_data(name), inputs.fits(name), strict=True):
        label = re.sub(r"[^\w.]+", "_", fit.name).rstrip("_") if fit.level else fit.name
        while any(own.model.name == r.name(label) for own in fitted.values()):
            label += "_"
        fitted[fit.name] = _fitted(name, data, fit, translation, chunk, label)
    if any(own.call.optional_package for own in fitted.values()):
        translation.optional_fits |= fitted
    else:
        translation.fitted |= fitted
    return chunk


def estimates_call(fitted: ScriptFit, chunk: Chunk) -> str:
    """A data frame of the fit's equations, terms, estimates and standard errors, under regpress's names."""
    call = fitted.call
    fit = fitted.model.fit
    names = dict(fitted.terms)
    if "fixest" in call.packages:
        # It has its own ways with spaces and backticks.
        names = {row.term: row.term for row in fit.coefficients if " " in row.term or "`" in row.term} | names
    pairs = [f"{r.string(term)} = {r.string(name)}" for term, name in names.items()]
    equations = [equation for equation in dict.fromkeys(row.equation for row in fit.coefficients) if equation]
    return r.call(
        chunk.helper("estimates_of"),
        call.estimates or f"coef({fitted.model.name})",
        fitted.vcov or f"vcov({fitted.model.name})",
        "terms = " + r.vector(pairs) if pairs else "",
        "equations = " + r.strings(equations) if equations else "",
    )

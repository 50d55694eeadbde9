"""Translates an expression into R. Most are R already, so this handles the places where the two differ."""

from dataclasses import replace

from regpress.expressions.registry import FUNCTIONS, bind
from regpress.expressions.scope import match_column
from regpress.expressions.syntax import Blank, Call, Name, Number, String, Tree, call_to, spaced
from regpress.expressions.vector import Vector
from regpress.r_export import r_code as r
from regpress.r_export.base_translator import BaseTranslator
from regpress.r_export.panels import period_of, unit_of
from regpress.r_export.times import time_call
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.spec.params import is_parameter, parameter_value

_PACKAGES = {
    "dplyr": (
        *("if_else", "case_when", "coalesce", "na_if", "between", "n", "n_distinct", "first", "last"),
        *("row_number", "min_rank", "ntile", "desc"),
    ),
    "lubridate": (
        *("year", "quarter", "month", "day", "yday", "wday", "week", "isoweek", "isoyear"),
        *("hour", "minute", "second", "make_date", "floor_date"),
    ),
    "splines": ("ns", "bs"),
}
_PACKAGE_OF = {function: package for package, functions in _PACKAGES.items() for function in functions}
# Arguments that R does not spell with a dot.
_SPELLINGS = {"week_start": "week_start", "sigma": "Sigma", "boundary_knots": "Boundary.knots"}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "%in%", "between", "cut")
_OF_RANKS = ("desc", "min_rank", "row_number", "ntile")
# These read a labelled column's labels.
_OF_LABELS = (
    *("factor", "as.factor", "ordered", "relevel", "interaction", "levels", "nlevels", "as.character", "paste"),
    *("paste0", "toupper", "tolower", "trimws", "nchar", "substr", "substring", "startsWith", "endsWith"),
    *("grepl", "sub", "gsub"),
)
# A four-byte float holds this many decimal digits.
_FLOAT_DIGITS = 7


class Translator(BaseTranslator):
    """Translates any expression. Calls on times and periods are in `times` and `periods`."""

    def __call__(self, tree: Tree) -> str:
        if tree.text in self.replacements:
            return self.replacements[tree.text]
        if isinstance(tree, Number):
            return tree.text if float(tree.text.removesuffix("L")) == tree.value else r.number(tree.value)
        if isinstance(tree, String):
            return r.string(tree.value)
        if isinstance(tree, Name):
            return self._name(tree.name)
        if isinstance(tree, Blank):
            return ""
        assert isinstance(tree, Call)
        return self._call(tree)

    def as_column(self, tree: Tree) -> str:
        """Return the expression as R code for `mutate`, with a matrix of one column converted to a vector."""
        has_matrix = any(call_to(node, "scale", "%*%", "crossprod", "solve") for node in tree.walk())
        value = self.value_of(tree) if has_matrix else None
        is_one_column = value is not None and value.values.size == len(value)
        return f"as.numeric({self(tree)})" if is_one_column and value and value.kind == "number" else self(tree)

    def as_labels(self, tree: Tree) -> str:
        """Return the expression as R code, converted to a factor of its labels if it has value labels."""
        value = self._labelled(tree)
        # These calls are given the labels already.
        if value is None or value.value_labels is None or call_to(tree, "factor", "as.factor", "ordered", "relevel"):
            return self(tree)
        labels = value.value_labels
        is_unique = len({pair.label for pair in labels.pairs}) == len(labels.pairs)
        if isinstance(tree, Name) and self.frame.name_of(tree.name) in self.haven_columns and is_unique:
            self.chunk.uses("haven")
            return f"as_factor({self(tree)})"
        factor = value.as_labels()
        assert factor.value_labels is not None
        codes = [factor.value_labels.pair_of[level].code for level in factor.levels]
        return r.call(
            "factor", self(tree), "levels = " + r.vector(map(r.number, codes)), "labels = " + r.strings(factor.levels)
        )

    def as_sort_key(self, tree: Tree) -> str:
        """Return the expression as R code that dplyr sorts as regpress does.

        It would put "Zambia" before "eSwatini".
        """
        value = self.value_of(tree)
        is_misordered = value is not None and value.kind == "text" and list(value.levels) != sorted(value.levels)
        return f"factor({self(tree)})" if is_misordered else self(tree)

    def _labelled(self, tree: Tree) -> Vector | None:
        if not any(column.value_labels for column in self._columns_in(tree)):
            return None
        value = self.value_of(tree)
        return value if value is not None and value.value_labels else None

    def _synonyms_in(self, call: Call) -> dict[str, str]:
        """Return the label for each code of labelled text in the call, such as "M", since R has only the labels."""
        synonyms = {word: level for column in self._columns_in(call) for word, level in (column.synonyms or {}).items()}
        strings = (node for node in call.walk() if isinstance(node, String) and node.text not in self.replacements)
        return {node.text: r.string(synonyms[node.value]) for node in strings if node.value in synonyms}

    def _columns_in(self, tree: Tree) -> list[Vector]:
        names = (match_column(name, self.frame.columns) for name in tree.names())
        return [self.frame.columns[name] for name in names if name is not None]

    def _name(self, name: str) -> str:
        if is_parameter(name, self.params):
            self.chunk.parameters.add(name.removeprefix("params."))
            value = r.literal(parameter_value(name, self.params))
            return f"({value})" if value.startswith("-") else value
        if name in self.constants:
            return r.name(name)
        if name in ("TRUE", "FALSE", "NA", "Inf", "NaN", "NULL", ".") or name.startswith("NA_"):
            return r.name(name) if name in self.frame.columns else name
        if name in ("true", "false") and name not in self.frame.columns:
            return name.upper()
        is_builtin = name in ("T", "F", "pi", "LETTERS", "letters") and name not in self.frame.columns
        return name if is_builtin else r.name(match_column(name, self.frame.columns) or name)

    def _call(self, call: Call) -> str:
        function = call.function
        if function in FUNCTIONS.from_plugins():
            raise Unrepeatable(f"{function}() comes from a plug-in")
        if code := time_call(call, self):
            return code
        if function in ("==", "!=", "%in%", "na_if", "factor", "relevel") and (words := self._synonyms_in(call)):
            return replace(self, replacements={**self.replacements, **words})._call(call)
        if function in ("lag", "lead", "diff"):
            return self._shifted(call)
        arguments = self._arguments(call)
        if function == "(":
            return f"({arguments[0]})"
        if function == "[":
            return f"{arguments[0]}[{', '.join(arguments[1:])}]"
        if not function[0].isalpha():
            return self._operation(call, arguments)
        if function in ("rar1", "mvrnorm"):
            function = self.chunk.helper(function)
        elif function == "relevel" and not call_to(call.args[0], "factor", "as.factor", "cut"):
            arguments[0] = f"factor({arguments[0]}, ordered = FALSE)"
        elif function == "interaction":
            arguments.append("drop = TRUE")
        elif function == "substr" and len(arguments) == 2:
            function = "substring"
        elif function == "ifelse" and self._ifelse_loses_type(call):
            function = "if_else"
        elif function == "difftime":
            units = [] if len(arguments) > 2 else ['units = "days"']
            return f"as.numeric(difftime({', '.join(arguments + units)}))"
        if function in _PACKAGE_OF:
            self.chunk.uses(_PACKAGE_OF[function])
        if function == "case_when":
            return r.call(function, *arguments)
        return f"{function}({', '.join(arguments)})"

    def _arguments(self, call: Call) -> list[str]:
        is_comparison = call.function in _COMPARISONS
        reads_labels = call.function in _OF_LABELS and not self._lists_codes(call)
        reads_labels |= is_comparison and any(self._is_text(argument) for argument in call.args)
        arguments = []
        for keyword, argument in zip(self._keywords(call), call.args):
            if call.function in ("paste", "paste0", "as.character") and self._has_round_numbers(argument):
                text = f"format({self(argument)}, scientific = FALSE, trim = TRUE)"
            elif reads_labels:
                text = self.as_labels(argument)
            elif call.function in _OF_RANKS:
                text = self.as_sort_key(argument)
            elif is_comparison and self._is_rounded_float(argument):
                text = f"signif({self(argument)}, {_FLOAT_DIGITS})"
            else:
                text = self(argument)
            arguments.append(f"{r.name(keyword)} = {text}" if keyword else text)
        return arguments

    def _keywords(self, call: Call) -> list[str]:
        """Return the call's keywords as R spells them, such as `na.rm` for `na_rm`."""
        if call.function not in FUNCTIONS or FUNCTIONS[call.function].any_keyword:
            return list(call.keywords)
        spelled = []
        for written, parameter in zip(call.keywords, bind(call.function, call.keywords)):
            is_dplyrs = call.function in ("first", "last")
            usual = parameter if is_dplyrs else parameter.rstrip("_").replace("_", ".")
            spelled.append(written and _SPELLINGS.get(parameter, usual))
        return spelled

    def _is_text(self, tree: Tree) -> bool:
        if any(isinstance(node, String) for node in tree.walk()) and not tree.names():
            return True
        value = self.value_of(tree) if isinstance(tree, Name) else None
        return value is not None and value.is_categorical and not value.value_labels

    def _lists_codes(self, call: Call) -> bool:
        """Return whether the call is like `factor(x, c(1, 2), ...)`, which reads codes and not labels."""
        if call.function not in ("factor", "ordered") or len(call.args) < 2:
            return False
        levels = dict(zip(bind(call.function, call.keywords), call.args)).get("levels")
        return levels is not None and not self._is_text(levels)

    def _is_rounded_float(self, tree: Tree) -> bool:
        if not isinstance(tree, Name):
            return False
        return any(column.single_precision and (column.values % 1 > 0).any() for column in self._columns_in(tree))

    def _has_round_numbers(self, tree: Tree) -> bool:
        """Return whether the values are whole numbers, some of which R would write as 1e+05."""
        value = self.value_of(tree)
        if value is None or value.kind != "number" or value.value_labels:
            return False
        return not (value.values % 1 > 0).any() and bool(((value.values % 100_000 == 0) & (value.values != 0)).any())

    def _ifelse_loses_type(self, call: Call) -> bool:
        """Return whether the call needs dplyr's `if_else`.

        R's turns factors and dates into numbers, and has no `missing`.
        """
        branches = (self.value_of(argument) for argument in call.args[1:] if argument.names())
        kinds = {value.kind for value in branches if value is not None and not value.value_labels}
        return len(call.args) > 3 or bool(kinds & {"factor", "date"})

    @staticmethod
    def _operation(call: Call, operands: list[str]) -> str:
        return call.function + operands[0] if len(operands) == 1 else spaced(call.function).join(operands)

    def _shifted(self, call: Call) -> str:
        given = dict(zip(bind(call.function, call.keywords), call.args))
        values = self(given["x"])
        periods = self(given.get("n") or given.get("lag") or Number(1))
        if call.function == "lead":
            periods = f"-{periods}" if periods.isalnum() else f"-({periods})"
        if self.frame.panel is None:
            raise Unrepeatable(f"`{call.text}` is not over a panel")
        arguments = [period_of(self.frame, self.chunk), unit_of(self.frame)]
        if periods != "1":
            arguments.append(f"k = {periods}")
        if "default" in given:
            arguments.append(f"default = {self(given['default'])}")
        shifted = self.chunk.helper("panel_lag")
        if call.function != "diff":
            return f"{shifted}({', '.join(filter(None, [values, *arguments]))})"
        order = self.value_of(given.get("differences", Number(1)))
        for _ in range(order.integer("differences") if order else 1):
            values = f"{self.chunk.helper('panel_diff')}({', '.join(filter(None, [values, *arguments]))})"
        return values

"""The sandbox in which bodies, `numbers` and `assertions` are evaluated."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from regpress.document.bounded import Bounded, without_leading_zero
from regpress.document.dates import comparable, shifted
from regpress.document.filters import Filters, missing_value, unknown_filter
from regpress.document.names import DatasetRows, EstimateColumn, Names, described
from regpress.expressions.syntax import number_text
from regpress.notices import limits
from regpress.notices.faults import Fault, blame
from regpress.notices.phrases import listed, quoted, suggest
from regpress.spec.params import WrittenNumber, shown
from regpress.text.number_formats import MINUS, decimal_mark

_OPERATORS = {"eq": "==", "ne": "!=", "gt": ">", "gteq": ">=", "lt": "<", "lteq": "<=", "in": "in", "notin": "not in"}


class _Compiler(CodeGenerator):
    """Compiles each comparison as a call of `Sandbox.compare`.

    Jinja2 lets a sandbox intercept arithmetic but not comparisons.
    """

    def visit_Compare(self, node: nodes.Compare, frame: Frame) -> None:
        self.write(f"environment.compare({[operand.op for operand in node.ops]!r}")
        for side in (node.expr, *(operand.expr for operand in node.ops)):
            self.write(", ")
            self.visit(side, frame)
        self.write(")")


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**", "+", "-"))
    code_generator_class = _Compiler

    def __init__(self, names: Mapping[str, Any], *, is_apa: bool = False, **settings: Any) -> None:
        super().__init__(
            undefined=jinja2.StrictUndefined, comment_start_string="{##", comment_end_string="##}", **settings
        )
        self.is_apa = is_apa
        self.filters = Filters(is_apa=is_apa)
        self.globals = {name: self.globals[name] for name in ("range", "dict", "namespace")} | dict(names)

    def _member(self, owner: Names, name: object) -> Any:
        if isinstance(owner, DatasetRows) and isinstance(name, int) and -len(owner) <= name < len(owner):
            return owner.row(name)
        if (found := owner.resolved(name)) is not None:
            return owner.value(found)
        if name == "items":
            return lambda: [(member, owner.value(member)) for member in owner.listed()]
        return self.undefined(owner.complaint(name))

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, jinja2.Undefined):
            return obj
        if isinstance(obj, EstimateColumn) and (attribute in obj.terms or not hasattr(list, attribute)):
            return self._member(obj.by_term(), attribute)
        return self._member(obj, attribute) if isinstance(obj, Names) else super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, jinja2.Undefined):
            return obj
        if isinstance(obj, EstimateColumn) and isinstance(argument, str):
            return self._member(obj.by_term(), argument)
        if isinstance(obj, list) and isinstance(argument, int) and not -len(obj) <= argument < len(obj):
            return self.undefined(f"there is no [{argument}] among {len(obj):,} values; the first is [0]")
        return self._member(obj, argument) if isinstance(obj, Names) else super().getitem(obj, argument)

    def compare(self, operators: list[str], *sides: Any) -> bool:
        def holds(operator: str, left: Any, right: Any) -> bool:
            if operator in ("in", "notin"):
                return (left in right) == (operator == "in")
            left, right = comparable(left, right)
            return self.call_test(_OPERATORS[operator], left, [right])

        return all(map(holds, operators, sides, sides[1:]))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator in ("+", "-") and isinstance(left, date):
            return shifted(left, 1 if operator == "+" else -1, right)
        if operator in ("+", "-"):
            return self.binop_table[operator](left, right)
        if operator == "**":
            return float(left) ** right
        for count, items in ((left, right), (right, left)):
            if isinstance(items, str | list | tuple) and isinstance(count, int) and count * len(items) > limits.GRID:
                raise Fault(
                    "repeat_too_long",
                    "this repeats text past the limit of {limit:,} items; repeat it less",
                    limit=limits.GRID,
                )
        return left * right

    def undefined_message(self, undefined: jinja2.Undefined) -> str:
        name = undefined._undefined_name
        if str(undefined._undefined_hint).startswith("the inline if-expression"):
            return "this `if` is false and has no `else`; add one, as in `a if test else b`"
        if undefined._undefined_hint or undefined._undefined_obj is not jinja2.utils.missing or name is None:
            return undefined._undefined_message
        cure = suggest(name, self.globals) if len(name) > 2 else "if these braces are math, put a space between them"
        return f"there is nothing named {quoted(name)}; {cure}"

    def parse_expression(self, source: str) -> nodes.Expr:
        inner = re.fullmatch(r"\s*\{\{(.*)\}\}\s*", source, re.DOTALL)
        try:
            parser = Parser(self, inner[1] if inner else str(source), state="variable")
            tree = parser.parse_expression()
            if not parser.stream.eos:
                parser.fail(f"unexpected {quoted(parser.stream.current.value)}")
        except (jinja2.TemplateSyntaxError, RecursionError) as error:
            raise Fault(
                "unreadable_expression",
                "cannot read {source:quoted}: {error}; write one Jinja expression, with `and`, `or` and "
                "`a if test else b`",
                source=source,
                error=error,
                at=source,
            ) from None
        return tree

    def value(self, tree: nodes.Expr, source: str) -> Any:
        assignment = nodes.Template([nodes.Assign(nodes.Name("result", "store"), tree, lineno=1)], lineno=1)
        with blame(source):
            try:
                value = self.from_string(assignment.set_environment(self)).module.result  # type: ignore[arg-type,attr-defined]
            except (Fault, MemoryError):
                raise
            except Exception as error:
                raise Fault(
                    "evaluation_failed",
                    "cannot evaluate {source:quoted}: {error}",
                    source=source,
                    error=unknown_filter(error) or str(error).rstrip("."),
                ) from None
            if isinstance(value, jinja2.Undefined):
                raise Fault("unprintable_value", "{complaint}", complaint=self.undefined_message(value))
        return value

    def comparisons(self, tree: nodes.Expr, source: str) -> list[str]:
        """Return each comparison in an expression, with values in place of names."""
        found = []
        for test in [tree] if isinstance(tree, nodes.Compare) else tree.find_all(nodes.Compare):
            try:
                sides = [f"{_OPERATORS[side.op]} {described(self.value(side.expr, source))}" for side in test.ops]
                found.append(" ".join([described(self.value(test.expr, source)), *sides]))
            except Fault:
                continue  # It lies behind an `and` or `or` that the assertion did not reach.
        return found


def as_words(value: Any, point: str | None = None, *, is_apa: bool = False) -> str:
    """Return a value as prose prints it, with `point` or else the reader's decimal mark.

    In APA style a bounded number has no leading zero.
    """
    if isinstance(value, str):
        return value
    if value is None or value != value:
        raise missing_value()
    if isinstance(value, bool | date | WrittenNumber):
        return shown(value)
    if isinstance(value, int | float):
        text = str(int(value)) if abs(value) < 1e15 and value % 1 == 0 else number_text(float(value), 7)
        text = text.replace("-", MINUS, 1) if value < 0 else text
        text = without_leading_zero(text) if is_apa and isinstance(value, Bounded) else text
        return text.replace(".", point or decimal_mark())
    if isinstance(value, Names):
        raise Fault(
            "not_one_value",
            "{path} is not one value; add one of {names} after a dot",
            path=value.path,
            names=listed(value.names, last="or"),
        )
    if not isinstance(value, Iterable):
        raise Fault("uncalled_function", "this is a function; call it, with brackets after its name")
    items = list(value)
    has_commas = decimal_mark() == "," and any(isinstance(item, float) and item % 1 for item in items)
    return ("; " if has_commas else ", ").join(as_words(item, point, is_apa=is_apa) for item in items)

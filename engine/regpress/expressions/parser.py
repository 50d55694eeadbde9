"""A precedence parser for R's expression grammar (R Language Definition, 10.4.2)."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from regpress.expressions.mistakes import chained
from regpress.expressions.syntax import Blank, Call, Name, Number, String, Tree
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.spec.loader import Located
from regpress.spec.params import Params
from regpress.spec.parts import Word

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    | (?P<name>(?:[^\W\d]|\.)[\w.]*)
    | `(?P<backticked>[^`]+)`
    | (?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    | (?P<operator>%[^%\s]*%|\*\*|<=|>=|==|!=|&&|\|\||[-+*/^:<>!&|~=(),\[\]])
    | (?P<other>\S))""",
    re.VERBOSE | re.DOTALL,
)
_COMPARISON = 6
_BINARY = {"=": 1, "~": 2, "|": 3, "&": 4, "+": 7, "-": 7, "*": 8, "/": 8, ":": 10, "^": 12}
_BINARY |= dict.fromkeys(("<", ">", "<=", ">=", "==", "!="), _COMPARISON)
_BINARY |= dict.fromkeys(("%%", "%/%", "%in%", "%*%", "%o%"), 9)
_UNARY = {"~": 2, "!": 5, "-": 11, "+": 11}
_SPELLINGS = {"**": "^", "&&": "&", "||": "|"}
_HOLD_TERMS = {"(", "sw", "csw", "sw0", "csw0"}
_ESCAPES = {"n": "\n", "t": "\t"}
_REMEDIES = {
    **dict.fromkeys("\"'`", "close the quote"),
    **dict.fromkeys("“”‘’", "use straight quotes"),
    **dict.fromkeys("−–", "use a plain hyphen for minus"),
    "$": "name the column alone; if it is in another dataset, `join` that first",
    "%": "the operators are %%, %/%, %in%, %*% and %o%",
    "#": "write interactions with `:` or `*`",
    "{": "in an expression, write a parameter as params.name, without braces",
}
# Other languages' operators, as one token or as two.
_FOREIGN_OPERATORS = {
    "and": "write `&`",
    "or": "write `|`",
    "not": "write `!` before the whole condition",
    "in": "write x %in% c(1, 2)",
    "is": "write is.na(x) or !is.na(x)",
    "if": "write ifelse(condition, yes, no)",
    "~=": "write `!=`",
    "<>": "write `!=`",
    "=<": "write `<=`",
    "=>": "write `>=`",
    "//": "write `%/%`",
}


class _Token(NamedTuple):
    kind: str
    text: str


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        matches = _TOKEN.finditer(source.rstrip())
        self.tokens = [_Token(str(match.lastgroup), match[str(match.lastgroup)]) for match in matches]
        self.tokens += [_Token("end", "")] * 2
        self.position = 0
        # For each bracket that is open, the function that it calls, or the bracket itself.
        self.enclosing: list[str] = []

    def operator(self, ahead: int = 0) -> str:
        token = self.tokens[self.position + ahead]
        return _SPELLINGS.get(token.text, token.text) if token.kind == "operator" else ""

    def is_at_double_bar(self) -> bool:
        """Return whether this is the `||` of a formula's term (x || group).

        Anywhere else it is another spelling of `|`.
        """
        if self.tokens[self.position] != _Token("operator", "||") or self.enclosing[-1:] != ["("]:
            return False
        return _Token("operator", "~") in self.tokens[: self.position] and _HOLD_TERMS.issuperset(self.enclosing)

    def accept(self, operator: str) -> bool:
        """Step over this operator, if it comes next."""
        if self.operator() != operator:
            return False
        self.position += 1
        return True

    def fail(self, expected: str) -> Fault:
        token = self.tokens[self.position]
        if token.kind == "end":
            return Fault(
                "expression_ends_early",
                "{source:quoted} ends too soon; add {expected}",
                source=self.source,
                expected=expected,
            )
        cure = f"expected {expected}"
        previous = self.tokens[self.position - 1].text.lower()
        foreign = (token.text.lower(), previous + token.text, "not" if previous == "not" else "")
        if habit := next(filter(None, map(_FOREIGN_OPERATORS.get, foreign)), None):
            cure = habit
            if token.kind == "name":
                cure += "; a name with spaces goes in `backticks`"
        elif token.text == ":" and re.search(r"\w::[A-Za-z]", self.source):
            cure = "leave out the package's name and its `::`"
        elif token.kind in ("name", "number"):
            cure += "; a name with spaces or a leading digit goes in `backticks`"
        elif token.kind == "other" or token.text.startswith("%"):
            cure = _REMEDIES.get(token.text[0], "a name with odd characters goes in `backticks`")
        return Fault(
            "unreadable_expression",
            "cannot read {source:quoted} at {token:quoted}: {cure}",
            source=self.source,
            token=token.text,
            cure=cure,
        )

    def expression(self, weakest: int, nesting: int) -> Tree:
        """Parse operands that are joined by operators which bind at least as tightly as `weakest`."""
        if nesting > limits.NESTING:
            raise Fault(
                "expression_too_deep",
                "the expression is nested past the limit of {limit} levels; split it into steps",
                limit=limits.NESTING,
            )
        left = self.operand(nesting)
        while (strength := _BINARY.get(operator := self.operator(), 0)) >= weakest:
            if self.is_at_double_bar():
                operator = "||"
            self.position += 1
            right = self.expression(strength if operator == "^" else strength + 1, nesting + 1)
            left = Call(operator, (left, right))
            if strength == _COMPARISON and _BINARY.get(following := self.operator()) == _COMPARISON:
                self.position += 1
                raise chained(left, following, self.expression(strength + 1, nesting + 1))
            if left.depth > limits.TERMS:
                raise Fault(
                    "expression_too_long",
                    "the expression passes the limit of {limit:,} terms; shorten it",
                    limit=limits.TERMS,
                )
        return left

    def operand(self, nesting: int) -> Tree:
        if (operator := self.operator()) in _UNARY:
            self.position += 1
            return Call(operator, (self.expression(_UNARY[operator] + 1, nesting + 1),))
        node = self.atom(nesting)
        while self.accept("["):
            args, _ = self.arguments("]", nesting)
            node = Call("[", (node, *args))
            nesting += 1
        return node

    def atom(self, nesting: int) -> Tree:
        if self.accept("("):
            self.enclosing.append("(")
            inner = self.expression(2, nesting + 1)
            self.enclosing.pop()
            if not self.accept(")"):
                raise self.fail("`==` to compare" if self.operator() == "=" else "a closing `)`")
            return Call("(", (inner,))
        kind, text = self.tokens[self.position]
        if kind not in ("number", "string", "name", "backticked"):
            raise self.fail("a name or a value")
        self.position += 1
        if kind == "number":
            return Number(float(text.removesuffix("L")), suffix="L" if text.endswith("L") else "")
        if kind == "string":
            return String(re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1]))
        if kind == "name" and not text.startswith("_") and self.accept("("):
            self.enclosing.append(text)
            call = Call(text, *self.arguments(")", nesting))
            self.enclosing.pop()
            return call
        return Name(text)

    def arguments(self, closer: str, nesting: int) -> tuple[tuple[Tree, ...], tuple[str, ...]]:
        args: list[Tree] = []
        keywords = []
        if closer == ")" and self.accept(closer):
            return (), ()
        while True:
            kind, text = self.tokens[self.position]
            if kind in ("name", "backticked", "string") and self.operator(ahead=1) == "=":
                keywords.append(text[1:-1] if kind == "string" else text)
                self.position += 2
            else:
                keywords.append("")
            left_out = closer == "]" and self.operator() in (",", "]") and nesting <= limits.NESTING
            args.append(Blank() if left_out else self.expression(2, nesting + 1))
            if self.accept(closer):
                return tuple(args), tuple(keywords)
            if not self.accept(","):
                raise self.fail(f"a comma or a closing `{closer}`")


@lru_cache(maxsize=4096)
def parse(source: str) -> Tree:
    """Return the syntax tree of an expression or a formula."""
    parser = _Parser(source)
    tree = parser.expression(1, 0)
    if parser.tokens[parser.position].kind != "end":
        raise parser.fail("an operator")
    return tree


class Expression(Word):
    """An expression in a spec. Its syntax and function names are checked when the spec is read."""

    @property
    def tree(self) -> Tree:
        return parse(str(self))

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        from regpress.expressions.evaluate import check_calls

        expression = cls(value, value.place, value.bare)
        check_calls(expression.tree, params)
        return expression

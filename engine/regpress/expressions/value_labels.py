"""The labels that Stata, SPSS and haven give to a column's codes, and which codes stand for no answer."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed, quoted

# What questionnaires reserve for no answer: 6 to 9, 96 to 99, 996 to 999 and so on, and 55, 77 or 888.
_RESERVED_CODE = re.compile(r"9*[6-9]|([5-8])\1+")
# Stata's numlabel, and many archives, put the code before every label: "9. Other", "[9] Other", "9 = Other".
_CODE_PREFIX = re.compile(r"^\s*(?:[\[(]-?\d+[\])]|-?\d+\s*[.:=)-](?!\s*\d))\s*(?=[^\W\d])")
_NO_ANSWER = re.compile(
    r"refus|declin|know\b|unknown|missing|applicable|answer|ascertain|response|skip|\b(?:dk|na|n/a|iap|niu|nsp)\b"
    r"|weiß nicht|keine angabe|verweigert|ne sait|no sabe|no contesta",
    re.IGNORECASE,
)
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
# A code stands apart when the gap before it is this many times the widest among the other values.
_WIDE_GAP = 3


class ValueLabel(NamedTuple):
    """One code of a column, and the words that stand for it."""

    code: float
    label: str


def code_text(code: float) -> str:
    return f"{code:.15g}"


@dataclass(frozen=True)
class ValueLabels:
    """A labelled column's codes and labels, in code order.

    `column` is its name in the file, which the cures in a message need. `refusals` are the codes that are not
    quantities. A code has two labels only where files that disagree were stacked.
    """

    column: str
    pairs: tuple[ValueLabel, ...]
    refusals: tuple[float, ...] = ()

    @classmethod
    def of_column(cls, column: str, labels: Mapping[float, str], observed: Iterable[float]) -> "ValueLabels":
        """Return the labels of a file's column, given the distinct values that it holds."""
        pairs = tuple(ValueLabel(float(code), label) for code, label in sorted(labels.items()))
        return cls(column, pairs, _refusal_codes(labels, observed))

    @classmethod
    def merged(cls, parts: Sequence["ValueLabels"]) -> "ValueLabels":
        """Return the labels of a column that is made from several."""
        if all(part is parts[0] for part in parts):
            return parts[0]
        pairs = dict.fromkeys(pair for part in parts for pair in part.pairs)
        refusals = {code for part in parts for code in part.refusals}
        column = next((part.column for part in parts if part.refusals), parts[0].column)
        return cls(column, tuple(sorted(pairs, key=lambda pair: pair.code)), tuple(sorted(refusals)))

    @cached_property
    def level_of(self) -> dict[ValueLabel, str]:
        """Each pair's name as a factor's level: its label, with its code where two codes share the label."""
        uses = Counter(pair.label for pair in self.pairs)
        return {
            pair: pair.label if uses[pair.label] == 1 else f"{pair.label} ({code_text(pair.code)})"
            for pair in self.pairs
        }

    @cached_property
    def pair_of(self) -> dict[str, ValueLabel]:
        return {level: pair for pair, level in self.level_of.items()}

    @cached_property
    def label_of(self) -> dict[float, str]:
        return dict(self.pairs)

    def code_of(self, word: str) -> float | None:
        """Return the code that has this level name, or the first that has this label."""
        if word in self.pair_of:
            return self.pair_of[word].code
        return next((pair.code for pair in self.pairs if pair.label == word), None)

    def of_refusals(self) -> "ValueLabels | None":
        """Return only the labels of the refusal codes, or None.

        A plain number keeps these so that they stay refused.
        """
        pairs = tuple(pair for pair in self.pairs if pair.code in self.refusals)
        return ValueLabels(self.column, pairs, self.refusals) if pairs else None

    def refusal(self, held: Sequence[float]) -> Fault:
        """Return the fault for using these refusal codes as numbers."""
        return Fault(
            "refusal_codes",
            "{column} is used as a number but holds {labelled}, apart from its other values; give its dataset "
            "`missing: {{{column}: [{codes}]}}`, or `types: {{{column}: number}}` if these are quantities",
            column=self.column,
            labelled=self._described(held),
            codes=", ".join(map(code_text, held)),
        )

    def ranking(self, comparison: str, held: Sequence[float]) -> Notice:
        """Return the warning for a comparison that ranks these refusal codes among the answers."""
        return Notice(
            "refusal_codes_ranked",
            "{comparison:quoted} is also true for {labelled}; give the dataset `missing: {{{column}: [{codes}]}}`, "
            "or `types: {{{column}: number}}` if that is meant",
            comparison=comparison,
            labelled=self._described(held),
            column=self.column,
            codes=", ".join(map(code_text, held)),
        )

    def _described(self, codes: Sequence[float]) -> str:
        return listed((f"{code_text(code)} = {quoted(self.label_of[code])}" for code in codes), 8)

    def to_record(self) -> dict[str, Any]:
        return {"column": self.column, "pairs": self.pairs, "refusals": self.refusals}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "ValueLabels":
        return cls(record["column"], tuple(ValueLabel(*pair) for pair in record["pairs"]), tuple(record["refusals"]))


def _spells(label: str, code: float) -> bool:
    """Return whether a label states its code as a quantity, as "8 cylinders" and "89 or older" do."""
    if _NO_ANSWER.search(label):
        return False
    words = re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?|[a-z]+", _CODE_PREFIX.sub("", label).lower().replace(",", ""))
    is_small = code in range(len(_NUMBER_WORDS))
    return code_text(code) in words or (is_small and _NUMBER_WORDS[int(code)] in words)


def _looks_reserved(code: float) -> bool:
    return code < 0 or bool(_RESERVED_CODE.fullmatch(code_text(code)))


def _beyond_a_gap(scale: Sequence[float], outward: Sequence[float], no_answers: Set[float]) -> Sequence[float]:
    """Return the codes of `outward` from the first gap onward. They lead away from the last value of `scale`."""
    steps = {abs(after - before) for before, after in pairwise(scale)}
    edge = scale[-1]
    for index, code in enumerate(outward):
        gap = abs(code - edge)
        is_wide = bool(steps) and gap > _WIDE_GAP * max(steps)
        is_next = gap <= 1 or steps == {gap}
        is_suspect = code in no_answers or all(map(_looks_reserved, outward[index:]))
        if is_wide or (is_suspect and not is_next):
            return outward[index:]
        steps.add(gap)
        edge = code
    return ()


def _refusal_codes(labels: Mapping[float, str], observed: Iterable[float]) -> tuple[float, ...]:
    """Return the labelled codes that stand apart from a column's scale.

    The scale starts as the range of the values that are plainly quantities, and takes in neighbouring codes until it
    meets a gap. Answers that no row holds count too, so that one which nobody gave does not make a gap.
    """
    doubtful = {code for code, label in labels.items() if not _spells(label, code)}
    no_answers = {code for code, label in labels.items() if _NO_ANSWER.search(label)}
    values = sorted({*observed, *(labels.keys() - no_answers)})
    if doubtful.isdisjoint(values):
        return ()
    quantities = [value for value in values if value not in doubtful]
    if not quantities:
        quantities = [next((value for value in values if value >= 0), values[-1])]
    low = quantities[0]
    high = quantities[-1]
    scale = [value for value in values if low <= value <= high]
    higher = [value for value in values if value > high]
    lower = [value for value in values if value < low]
    above = _beyond_a_gap(scale, higher, no_answers)
    scale_so_far = scale + [value for value in higher if value not in above]
    below = _beyond_a_gap(scale_so_far[::-1], lower[::-1], no_answers)
    # Amounts can pass their own code for no answer, as incomes do 9999 and profits -9.
    among = []
    if any(value not in labels for value in scale):
        among = [code for code in doubtful.intersection(scale) if _is_reserved_among_amounts(code, no_answers)]
    return tuple(sorted([*below, *among, *above]))


def _is_reserved_among_amounts(code: float, no_answers: Set[float]) -> bool:
    return _looks_reserved(code) and (code > 900 or (code in no_answers and not 0 <= code < 10))

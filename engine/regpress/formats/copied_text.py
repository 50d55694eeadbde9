"""The signs that keep raised and lowered text apart from its base when it is copied from a page as plain text."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from regpress.document.formulas import Span


class ScriptRun(NamedTuple):
    """Neighbouring spans with the same `script`, and the unseen signs to copy before and after them."""

    script: str
    spans: tuple[Span, ...]
    before: str = ""
    after: str = ""


def script_runs(spans: Sequence[Span]) -> Iterator[ScriptRun]:
    """Yield the runs of a simple formula, which is then copied as `2^10`, `x_(it)` or `e^2 x`."""
    runs = [ScriptRun(script, tuple(group)) for script, group in groupby(spans, lambda span: span.script)]
    for index, run in enumerate(runs):
        text = "".join(span.text for span in run.spans)
        following = runs[index + 1].spans[0].text[0] if index + 1 < len(runs) else ""
        if not run.script:
            yield run
        elif len(text) > 1 and not text.isdecimal():
            yield run._replace(before=f"{run.script}(", after=")")
        else:
            yield run._replace(before=run.script, after=" " if following.isalnum() else "")

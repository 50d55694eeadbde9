"""Finds the keys under `labels` that label nothing because they are misspelt."""

import re
from collections.abc import Container, Iterable, Iterator

from regpress.notices.notice import Notice
from regpress.notices.phrases import nearest

# A name of one letter starts too many keys, and one letter more is a typing mistake.
_SHORTEST_PART = 2


def _normalised(name: str) -> str:
    return name.replace(" ", "").replace("`", "")


def _is_level(key: str, names: Container[str]) -> bool:
    """Return whether the key goes on from a name as a factor's level does, in `gender.male` or `gendermale`."""
    for end in range(1, len(key)):
        rest = key[end:]
        is_run_on = end >= _SHORTEST_PART and len(rest) >= _SHORTEST_PART and rest[0].isalnum()
        if _normalised(key[:end]) in names and (rest.startswith(".") or is_run_on):
            return True
    return False


def misspelt_labels(labels: Iterable[str], known: Iterable[str]) -> Iterator[Notice]:
    """Yield a warning for each key that seems misspelt. `known` has every column, term and model of a build.

    A key that is like none of them is left alone, since one list of labels often serves several specs. So is one that
    differs only in its digits, as `x3` does from `x2`, or that goes on from a name, as a factor's level does.
    """
    keys = list(labels)
    names = {_normalised(name): name for name in known}
    # The terms of an event study, such as `event::-2`, take the label of what comes before their period.
    names |= {loose.partition("::")[0]: name.partition("::")[0] for loose, name in names.items()}
    labelled = set(map(_normalised, keys))
    unlabelled = [name for loose, name in names.items() if loose not in labelled]
    for key in keys:
        if _normalised(key) in names or _is_level(key, names):
            continue
        meant = nearest(key, unlabelled)
        if not meant or re.sub(r"\d", "", key) == re.sub(r"\d", "", meant):
            continue
        yield Notice(
            "misspelt_label",
            "nothing is named {key:quoted}, so its label is not used; did you mean {meant:quoted}?",
            key=key,
            meant=meant,
            at=key,
        )

"""Why each part of an entry was rebuilt, for `--explain`."""

from __future__ import annotations

import json

from regpress.pipeline.graph.cache import Cache, Record
from regpress.pipeline.hashing import digest_of


class Reasons:
    """Compares each part's ingredients with those of the entry's last build, which the cache keeps."""

    def __init__(self, cache: Cache, entry_folder: str) -> None:
        self.key = digest_of(["ingredients", entry_folder])
        self.by_part: dict[str, str] = {}
        self._cache = cache
        self._now: dict[str, Ingredients] = {}
        record = cache.get(self.key)
        self._before: dict[str, Ingredients] = json.loads(record.data) if record else {}

    def note(self, part: str, ingredients: Ingredients) -> None:
        self._now[part] = ingredients

    def explain(self, part: str) -> None:
        """Records that a noted part was rebuilt."""
        now = self._now[part]
        before = self._before.get(part)
        if before is None:
            self.by_part[part] = "it is new"
        elif changed := [name for name in {**now, **before} if now.get(name) != before.get(name)]:
            self.by_part[part] = f"{', '.join(changed)} changed"
        else:
            self.by_part[part] = "its cached copy is missing or damaged"

    def save(self) -> None:
        self._cache.put(self.key, Record(json.dumps(self._now).encode(), []))


# Everything that a value is made from, each under the name by which `--explain` calls it.
Ingredients = dict[str, str]

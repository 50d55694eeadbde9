"""Records why each part of an entry was rebuilt, for `--explain`."""

from __future__ import annotations

import json

from regpress.pipeline.graph.cache import Cache, CacheRecord
from regpress.pipeline.hashing import digest_of

# Everything that a cache key hashes, each under the name by which `--explain` calls it.
CacheKeyInputs = dict[str, str]


class RebuildReasons:
    """Compares each part's cache key inputs with those of the entry's last build, which the cache keeps."""

    def __init__(self, cache: Cache, entry_folder: str) -> None:
        self.key = digest_of(["ingredients", entry_folder])
        self.by_part: dict[str, str] = {}
        self._cache = cache
        self._now: dict[str, CacheKeyInputs] = {}
        record = cache.get(self.key)
        self._before: dict[str, CacheKeyInputs] = json.loads(record.data) if record else {}

    def record_inputs(self, part: str, key_inputs: CacheKeyInputs) -> None:
        """Record the inputs of a part's cache key in this build."""
        self._now[part] = key_inputs

    def record_rebuild(self, part: str) -> None:
        """Record that a part was rebuilt, and why. `record_inputs` must have been called for it."""
        now = self._now[part]
        before = self._before.get(part)
        if before is None:
            self.by_part[part] = "it is new"
        elif changed := [name for name in {**now, **before} if now.get(name) != before.get(name)]:
            self.by_part[part] = f"{', '.join(changed)} changed"
        else:
            self.by_part[part] = "its cached copy is missing or damaged"

    def save(self) -> None:
        self._cache.put(self.key, CacheRecord(json.dumps(self._now).encode(), []))

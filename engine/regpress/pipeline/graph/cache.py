"""Stores results on disk under the hash of their inputs.

Each file starts with a checksum, so a damaged one is treated as missing.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from regpress.notices.notice import Notice
from regpress.pipeline.hashing import digest
from regpress.pipeline.output_folder import write_whole


class CacheRecord(NamedTuple):
    data: bytes
    warnings: list[Notice]


class Cache:
    """A folder of cached results. With no folder, it stores nothing."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder

    def get(self, key: str) -> CacheRecord | None:
        if self.folder is None:
            return None
        try:
            checksum, _, content = (self.folder / key).read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != digest(key.encode() + content).encode():
            return None
        warnings, _, data = content.partition(b"\n")
        return CacheRecord(data, [Notice.from_record(record) for record in json.loads(warnings)])

    def put(self, key: str, record: CacheRecord) -> None:
        # Installing a missing font changes no cache key, so a cached result would be used even after that.
        lacks_font = any(warning.code == "font_missing" for warning in record.warnings)
        if self.folder is not None and not lacks_font:
            warnings = json.dumps([warning.to_record() for warning in record.warnings])
            content = warnings.encode() + b"\n" + record.data
            with suppress(OSError):  # A result that cannot be kept is computed again next time.
                write_whole(self.folder / key, digest(key.encode() + content).encode() + b"\n" + content)

    def keep_only(self, keys: set[str]) -> None:
        if self.folder is None:
            return
        for path in self.folder.glob("*"):
            if path.name not in keys:
                with suppress(OSError):
                    path.unlink()

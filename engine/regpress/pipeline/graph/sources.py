"""Reads a dataset's rows from its file, download, query or inline `csv`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.data.reading.options import Reading
from regpress.data.remote import public_name
from regpress.notices.faults import blame
from regpress.notices.notice import Notice, Warn
from regpress.pipeline.hashing import digest
from regpress.pipeline.plan.files import Files
from regpress.spec.params import Params

if TYPE_CHECKING:
    from regpress.data.download import Download


@dataclass(frozen=True)
class FetchedSource:
    """The content that a `url` or an `sql` source returned in this build."""

    name: str
    content: Download | Frame
    digest: str
    warnings: list[Notice] = field(default_factory=list)


def fetch_live(dataset: Dataset, name: str, params: Params, files: Files) -> FetchedSource:
    from regpress.data.database import query
    from regpress.data.download import download

    if dataset.url is not None:
        reply = download(dataset.url, dataset.headers, dataset.timeout, dataset.sha256)
        return FetchedSource(public_name(dataset.url), reply, digest(reply.fingerprint))
    assert dataset.sql is not None and dataset.connection is not None
    warnings: list[Notice] = []
    with blame(dataset.sql):
        frame = query(dataset.sql, dataset.connection, params, files.folder, dataset.timeout, warnings.append)
    return FetchedSource(f"sql:{name}", frame, digest(frame.to_bytes()), warnings)


def read_source(
    dataset: Dataset, files: Files, live: FetchedSource | None, wanted: frozenset[str] | None, warn: Warn
) -> Frame | None:
    """Return the rows of a file, a download, a query or `csv`, or None for a simulated dataset."""
    from regpress.data.reading.delimited import read_delimited
    from regpress.data.reading.files import read_file

    if live is not None:
        for warning in live.warnings:
            warn(warning)
        if isinstance(live.content, Frame):
            return live.content
        from regpress.data.replies import read_download

        with blame(dataset.url):
            return read_download(live.content, Reading(live.name, dataset, warn))
    if dataset.file in files.data_frames:
        from regpress.data.reading.packages.data_frames import from_data_frame

        given = files.data_frames[dataset.file]
        return given if isinstance(given, Frame) else from_data_frame(given, Reading("the data frame", dataset, warn))
    if path := dataset.file:
        with blame(path):
            return read_file(lambda: files.take(path), Reading(path, dataset, warn, wanted))
    if dataset.csv is not None:
        line = max(dataset.csv.place.line, 1) if dataset.csv.place else 1
        return read_delimited(dataset.csv, Reading("the spec", dataset, warn, first_line=line))
    return None

"""Parquet files."""

from regpress.data.frame import Frame
from regpress.data.reading.options import Reading
from regpress.data.reading.packages.columns import frame_of, names_to_read
from regpress.data.reading.packages.data_frames import stored_columns


def read_parquet(data: bytes, reading: Reading) -> Frame:
    from pyarrow import BufferReader, parquet

    file = parquet.ParquetFile(BufferReader(data))
    names = file.schema_arrow.names
    chosen = names_to_read(names, reading)
    table = file.read(columns=None if chosen == names else chosen, use_pandas_metadata=True)
    stored = stored_columns(table.to_pandas(integer_object_nulls=True), reading)
    return frame_of(stored, list(dict.fromkeys([*stored, *names])), reading)

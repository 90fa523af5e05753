"""Parquet files, whose columns come with names and types."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import quoted
from ..limits import check_bytes, check_shape
from ..reading import Log


def parquet_frame(data: bytes, log: Log) -> pd.DataFrame:
    from pyarrow import parquet

    about = parquet.read_metadata(pa.BufferReader(data))
    check_shape(about.num_rows, about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    check_bytes(sum(group.total_byte_size for group in groups), "Unpacked, the file")
    schema = about.schema.to_arrow_schema()
    flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
    if nested := [name for name in schema.names if name not in flat]:
        log.note(f"Columns of lists or records were left out: {quoted(nested)}.")
    # A long text that is stored once may stand in a million rows: measure before spelling it out.
    table = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=flat).read(flat)
    chunks = [c for column in table for c in column.chunks if pa.types.is_dictionary(c.type)]
    lengths = [pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in chunks]
    check_bytes(sum(pc.sum(length).as_py() or 0 for length in lengths), "Unpacked, the file")
    frame = table.to_pandas(date_as_object=False)
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    categories = {field.name for field in schema if pa.types.is_dictionary(field.type)}
    for place, (name, column) in enumerate(frame.items()):
        if isinstance(column.dtype, pd.CategoricalDtype) and name not in categories:
            frame.isetitem(place, column.astype(column.cat.categories.dtype))
    return frame.reset_index(drop=True)

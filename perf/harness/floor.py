"""What reading and decompressing take: in Soliton's profile, and in the usual codec libraries with nothing decoded."""

import functools
import io
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from perf.harness.case import Settings
from perf.harness.engines import connect

THRIFT_INTEGERS = (4, 5, 6)
THRIFT_TRUE, THRIFT_BINARY, THRIFT_STRUCT = 1, 8, 12
FULL_SIZE, STORED_SIZE, VERSION2 = 2, 3, 8
DEFINITION_BYTES, REPETITION_BYTES, IS_COMPRESSED = 5, 6, 7
RUNS = 3


def read_varint(stream: io.BytesIO) -> int:
    [byte] = stream.read(1)
    return byte if byte < 0x80 else byte & 0x7F | read_varint(stream) << 7


def read_struct(stream: io.BytesIO) -> dict[int, Any]:
    """By field id, for the kinds of Thrift that a page header has. Integers are right unless negative."""
    fields: dict[int, Any] = {}
    field = 0
    while header := stream.read(1)[0]:
        field, kind = field + (header >> 4), header & 0x0F
        if kind == THRIFT_STRUCT:
            fields[field] = read_struct(stream)
        elif kind == THRIFT_BINARY:
            fields[field] = stream.read(read_varint(stream))
        else:
            fields[field] = read_varint(stream) >> 1 if kind in THRIFT_INTEGERS else kind == THRIFT_TRUE
    return fields


def pages(chunk: bytes) -> Iterator[tuple[bytes, int]]:
    """The compressed part of each page that has one, and its full size."""
    stream = io.BytesIO(chunk)
    while stream.tell() < len(chunk):
        header = read_struct(stream)
        body = stream.read(header[STORED_SIZE])
        version2 = header.get(VERSION2, {})
        levels = version2.get(DEFINITION_BYTES, 0) + version2.get(REPETITION_BYTES, 0)
        if version2.get(IS_COMPRESSED, True):
            yield body[levels:], header[FULL_SIZE] - levels


def time_pages(codec: str, stored: list[tuple[bytes, int]]) -> float:
    decompress = pa.Codec(codec).decompress
    start = time.perf_counter()
    for page, size in stored:
        decompress(page, size)
    return time.perf_counter() - start


@functools.cache
def column_seconds(path: Path, name: str) -> float:
    metadata = pq.read_metadata(path)
    seconds = 0.0
    with path.open("rb") as file:
        for group in range(metadata.num_row_groups):
            chunk = metadata.row_group(group).column(metadata.schema.names.index(name))
            if chunk.compression != "UNCOMPRESSED":
                file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
                stored = list(pages(file.read(chunk.total_compressed_size)))
                seconds += min(time_pages(chunk.compression, stored) for _ in range(RUNS))
    return seconds


def decompression_seconds(path: Path, columns: list[str]) -> float:
    """On one thread, with pyarrow's codecs."""
    return sum(column_seconds(path, name) for name in columns)


def reading_share(script: str, tables: Mapping[str, Path], threads: int, settings: Settings) -> float:
    """Of the task time of a second run."""
    with connect(tables, threads, settings) as connection:
        for _ in range(2):
            for result in connection.script(script):
                result.to_arrow()
        statements = connection.profile().statements
    reading, total = (sum(each[key] for each in statements) for key in ("read_time_ms", "total_task_duration_ms"))
    return float(reading / total) if total else 0.0

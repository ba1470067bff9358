"""What runs in Spark's Python workers: one task of a stage, from blocks to blocks or rows."""

from __future__ import annotations

import functools
import gc
import itertools
import os
import socket
import sys
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from zipimport import zipimporter

import pyarrow
from pyspark import Broadcast, TaskContext

from ._connection import Connection, Setting, connect

BLOCKS = pyarrow.schema(
    {"exchange": pyarrow.int32(), "reader": pyarrow.int32(), "position": pyarrow.int64(), "bytes": pyarrow.binary()}
)

Batches = Iterator[pyarrow.RecordBatch]


@dataclass
class StageRunner:
    descriptions: list[bytes]
    broadcasts: list[Broadcast[pyarrow.Table]]
    settings: Mapping[str, Setting]
    schema: pyarrow.Schema
    summons: pyarrow.RecordBatch | None
    """Empty blocks that the first task sends, so that each later task has a row even if no rows go to it."""

    def run(self, rows: Batches) -> Batches:
        """`rows` are the task's shuffled blocks, or if its stage reads none, just its number."""
        context = TaskContext.get()
        assert context is not None
        _acknowledge_now()
        # The context's partition number would count the other branches of a union too.
        first = next(rows)
        is_shuffled = "reader" in first.schema.names
        number = first["reader" if is_shuffled else "id"][0].as_py() % len(self.descriptions)
        shuffled = itertools.chain([first] if is_shuffled else [], rows)
        inputs = itertools.chain(shuffled, *(blocks.value.to_batches() for blocks in self.broadcasts))
        blocks = pyarrow.RecordBatchReader.from_batches(BLOCKS, (_conform(batch, BLOCKS) for batch in inputs))
        connection = _warm_connection().for_task({"threads": context.cpus(), **self.settings})
        for batch in connection._run_task(self.descriptions[number], blocks).batches():
            yield _conform(batch, self.schema)
        if number == 0 and self.summons is not None:
            yield self.summons
        _spare_the_next_task()


def _conform(batch: pyarrow.RecordBatch, schema: pyarrow.Schema) -> pyarrow.RecordBatch:
    return batch.rename_columns(schema.names).cast(schema)


class _WarmConnection:
    """Kept between tasks, since closing it would give back the memory that the next one must then touch afresh."""

    _MOST_TASKS = 32  # its history of them takes memory

    def __init__(self) -> None:
        self._connection = connect()
        self._settings: Mapping[str, Setting] = {}
        self._tasks = 0

    def for_task(self, settings: Mapping[str, Setting]) -> Connection:
        if settings != self._settings or self._tasks == self._MOST_TASKS:
            self._connection, self._settings, self._tasks = connect(**settings), settings, 0
        self._tasks += 1
        return self._connection


_warm_connection = functools.cache(_WarmConnection)


def _channel_to_jvm() -> socket.socket | None:
    """A second handle on the worker's socket, to which PySpark offers no way but its own local variable."""
    for frame, _ in traceback.walk_stack(None):
        if frame.f_globals.get("__name__") == "pyspark.worker" and "infile" in frame.f_code.co_varnames:
            channel = socket.socket(fileno=os.dup(frame.f_locals["infile"].fileno()))
            channel.setblocking(True)  # a default timeout would otherwise change the worker's end too
            return channel
    return None


def _acknowledge_now() -> None:
    """The JVM holds back a task's rows until its header is acknowledged, which TCP would put off for 40 ms."""
    if channel := _channel_to_jvm():
        with channel:
            if channel.family != socket.AF_UNIX:
                channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, True)
                channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)


def _spare_the_next_task() -> None:
    """Between tasks, PySpark refreshes every cached importer and collects garbage, which outlasts a short task.

    Each importer of a zip file would read all of its directory again. Python makes them anew when it needs them.
    """
    for path, importer in list(sys.path_importer_cache.items()):
        if isinstance(importer, zipimporter):
            del sys.path_importer_cache[path]
    _exempt_modules_from_collection()


@functools.cache
def _exempt_modules_from_collection() -> None:
    gc.collect()
    gc.freeze()

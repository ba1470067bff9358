"""Spark SQL on a Spark cluster, with Soliton as the executors' kernel.

Soliton plans the query and cuts it into stages, and runs each task. Spark schedules the tasks, retries them, and
moves blocks between them. This module only wires the two together.
"""

from __future__ import annotations

import itertools
import os
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import pyarrow
from pyspark import Broadcast, StorageLevel
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from ._connection import Setting, connect
from ._errors import Unsupported
from ._spark_task import BLOCKS, StageRunner

_LEAST_TASK_MEGABYTES = 384


@dataclass
class _Stage:
    descriptions: list[bytes]
    writes: list[int]
    shuffled: list[int]
    broadcast: list[int]


def sql(
    spark: SparkSession,
    text: str,
    tables: Mapping[str, str | os.PathLike[str]] | None = None,
    *,
    partitions: int | None = None,
    **settings: Setting,
) -> DataFrame:
    """The rows of the script's last query. Settings and temporary definitions may come before it.

    Every executor must see `tables` at the same paths. `partitions` is the most tasks in a stage, by default Spark's
    default parallelism. Broadcasts and samples are computed now, and the rest when the rows are asked for.
    """
    zone = str(spark.conf.get("spark.sql.session.timeZone"))
    with connect(**{"time_zone": zone, **settings}) as connection:
        for name, path in (tables or {}).items():
            connection.register(name, path)
        tasks = connection._distribute(text, partitions or spark.sparkContext.defaultParallelism).to_arrow()
    columns = list(tasks.schema.field("result").type)
    wiring = _Wiring(spark, _stages(tasks), settings)
    rows = wiring.run_stage(wiring.stages[-1], _spark_schema(columns)).toDF(*(column.name for column in columns))
    weakref.finalize(rows, _release, spark, wiring.persisted).atexit = False
    return rows


def _stages(tasks: pyarrow.Table) -> list[_Stage]:
    stages = []
    for _, group in itertools.groupby(tasks.drop_columns("result").to_pylist(), key=lambda task: task["stage"]):
        rows = list(group)
        descriptions = [row["description"] for row in rows]
        stages.append(_Stage(descriptions, rows[0]["writes"], rows[0]["shuffled"], rows[0]["broadcast"]))
    return stages


def _spark_schema(columns: list[pyarrow.Field]) -> StructType:
    """With numbered names, since a query's own may repeat."""
    schema = StructType()
    for number, column in enumerate(columns):
        try:
            schema.add(
                from_arrow_schema(pyarrow.schema([column.with_name(f"c{number}")]), prefer_timestamp_ntz=True)[0]
            )
        except TypeError as error:
            message = f"Spark cannot take the column `{column.name}` through Arrow. Cast it to another type."
            raise Unsupported("UNSUPPORTED_FEATURE", message) from error
    return schema


def _release(spark: SparkSession, persisted: list[DataFrame]) -> None:
    if SparkSession.getActiveSession() is spark:
        for blocks in persisted:
            blocks.unpersist()


class _Wiring:
    """Makes a DataFrame of each stage, once."""

    def __init__(self, spark: SparkSession, stages: list[_Stage], settings: Mapping[str, Setting]) -> None:
        self.spark = spark
        self.stages = stages
        self.persisted: list[DataFrame] = []
        self._settings = {**_task_resources(spark), **settings}
        self._writers = {exchange: number for number, stage in enumerate(stages) for exchange in stage.writes}
        self._blocks: dict[int, DataFrame] = {}
        self._broadcasts: dict[int, Broadcast[pyarrow.Table]] = {}

    def run_stage(self, stage: _Stage, schema: StructType) -> DataFrame:
        count = len(stage.descriptions)
        if stage.shuffled:
            inputs = [self._blocks_of(writer, stage.shuffled) for writer in self._writers_of(stage.shuffled)]
            rows = reduce(DataFrame.union, inputs).repartitionById(count, "reader")
        else:
            rows = self.spark.range(0, count, 1, count)
        broadcasts = [self._broadcast_of(writer) for writer in self._writers_of(stage.broadcast)]
        runner = StageRunner(
            stage.descriptions, broadcasts, self._settings, to_arrow_schema(schema), self._summons(stage)
        )
        return rows.mapInArrow(lambda batches: runner.run(iter(batches)), schema)

    def _summons(self, writer: _Stage) -> pyarrow.RecordBatch | None:
        """An empty block for each task of the stages whose first shuffle `writer` writes."""
        blocks = [
            {"exchange": stage.shuffled[0], "reader": reader, "position": 0, "bytes": b""}
            for stage in self.stages
            if stage.shuffled and stage.shuffled[0] in writer.writes
            for reader in range(len(stage.descriptions))
        ]
        return pyarrow.RecordBatch.from_pylist(blocks, BLOCKS) if blocks else None

    def _writers_of(self, exchanges: list[int]) -> list[int]:
        return sorted({self._writers[exchange] for exchange in exchanges})

    def _broadcast_by(self, writer: int) -> list[int]:
        return sorted({e for stage in self.stages for e in stage.broadcast if self._writers[e] == writer})

    def _blocks_of(self, writer: int, exchanges: list[int]) -> DataFrame:
        if writer not in self._blocks:
            blocks = self.run_stage(self.stages[writer], from_arrow_schema(BLOCKS))
            uses = bool(self._broadcast_by(writer)) + sum(writer in self._writers_of(s.shuffled) for s in self.stages)
            if uses > 1:
                self.persisted.append(blocks.persist(StorageLevel.DISK_ONLY))
            self._blocks[writer] = blocks
        if set(self.stages[writer].writes) <= set(exchanges):
            return self._blocks[writer]
        return self._blocks[writer].where(functions.col("exchange").isin(exchanges))

    def _broadcast_of(self, writer: int) -> Broadcast[pyarrow.Table]:
        if writer not in self._broadcasts:
            blocks = self._blocks_of(writer, self._broadcast_by(writer)).toArrow()
            self._broadcasts[writer] = self.spark.sparkContext.broadcast(blocks)
        return self._broadcasts[writer]


def _task_resources(spark: SparkSession) -> dict[str, Setting]:
    """A task's share of the executor's memory outside the JVM's heap."""
    conf = spark.sparkContext.getConf()
    jvm: Any = spark.sparkContext._jvm

    def megabytes(name: str, default: str) -> int:
        return int(jvm.org.apache.spark.network.util.JavaUtils.byteStringAsMb(conf.get(name, default)))

    overhead = megabytes("spark.executor.memory", "1g") * float(conf.get("spark.executor.memoryOverheadFactor", "0.1"))
    total = (
        megabytes("spark.executor.pyspark.memory", "0") or megabytes("spark.executor.memoryOverhead", "0") or overhead
    )
    tasks = int(conf.get("spark.executor.cores", "1")) // int(conf.get("spark.task.cpus", "1"))
    return {"memory_limit": f"{max(int(total) // max(tasks, 1), _LEAST_TASK_MEGABYTES)}MB"}

"""A Spark cluster on this machine's loopback address, whose executors are processes with one core each."""

import os
import sys
import tempfile
import uuid
from collections.abc import Callable
from typing import Any

from perf.harness.case import BUILD


def local_cluster(executors: int, megabytes: int) -> Any:
    import pyspark
    from pyspark.sql import SparkSession

    os.environ["SPARK_HOME"] = os.path.dirname(pyspark.__file__)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["SPARK_SCALA_VERSION"] = "2.13"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings: dict[str, bool | float | int | str | None] = {
        "spark.executor.memory": f"{megabytes}m",
        "spark.executor.memoryOverhead": f"{megabytes // 2}m",
        "spark.executorEnv.PYTHONPATH": str(BUILD / "python"),
        "spark.default.parallelism": executors,
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": tempfile.gettempdir(),
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "ERROR",
    }
    return SparkSession.builder.master(f"local-cluster[{executors},1,{megabytes}]").config(map=settings).getOrCreate()


def stop() -> None:
    from pyspark.sql import SparkSession

    if session := SparkSession.getActiveSession():
        session.stop()


def traffic(spark: Any, work: Callable[[], object]) -> tuple[int, int]:
    """By Spark's metrics, the bytes that `work` shuffles, and those that it collects: results and broadcasts."""
    context = spark.sparkContext
    group = str(uuid.uuid4())
    context.setJobGroup(group, "measured")
    work()
    core, tracker = context._jsc.sc(), context.statusTracker()
    core.listenerBus().waitUntilEmpty()
    numbers = {stage for job in tracker.getJobIdsForGroup(group) for stage in tracker.getJobInfo(job).stageIds}
    stages = [core.statusStore().lastStageAttempt(number) for number in numbers]
    collected = sum(stage.resultSize() for stage in stages if not stage.shuffleWriteBytes())
    return sum(stage.shuffleWriteBytes() for stage in stages), collected

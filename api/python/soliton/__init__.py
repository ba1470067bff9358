"""Spark SQL over Parquet, lakehouse tables and Arrow, in this process.

con = soliton.connect(threads=4)
con.register("sales", "data/sales")
con.sql("SELECT product_id, SUM(amount) FROM sales GROUP BY 1").to_arrow()
"""

from importlib import import_module
from types import ModuleType

from ._connection import Connection, connect
from ._errors import Cancelled, Error, OutOfMemory, TimedOut, Unsupported
from ._native import version as __version__
from ._result import Profile, Result

__all__ = [
    "Cancelled",
    "Connection",
    "Error",
    "OutOfMemory",
    "Profile",
    "Result",
    "TimedOut",
    "Unsupported",
    "__version__",
    "connect",
]


def __getattr__(name: str) -> ModuleType:
    """`soliton.spark` and `soliton.adbc` need other packages, so they are imported on first use."""
    if name not in ("adbc", "spark"):
        raise AttributeError(f"module 'soliton' has no attribute {name!r}")
    return import_module(f".{name}", __name__)

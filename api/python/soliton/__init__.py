"""Spark SQL over Parquet, lakehouse tables and Arrow, in this process.

con = soliton.connect(threads=4)
con.register("sales", "data/sales")
con.sql("SELECT product_id, SUM(amount) FROM sales GROUP BY 1").to_arrow()
"""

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

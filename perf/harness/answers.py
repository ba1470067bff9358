"""Whether two engines gave the same answer, whatever their row order and their choice of types."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

QUOTIENT_SCALE = 6
"""Spark rounds a decimal quotient to at least so many places, where peers cut it off or give a double."""
ROUNDING = 1.5 * 10.0**-QUOTIENT_SCALE


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def exact_scale(kind: pa.DataType) -> int | None:
    if pa.types.is_decimal(kind) and kind.scale < QUOTIENT_SCALE:
        return int(kind.scale)
    return 0 if pa.types.is_integer(kind) else None


def comparable(a: pa.ChunkedArray, b: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """Both columns in one type: a double if either is inexact."""
    if pa.types.is_nested(a.type):
        return tuple(pa.chunked_array([[repr(value) for value in c.to_pylist()]], pa.string()) for c in (a, b))
    if is_number(a.type) or is_number(b.type):
        scales = {exact_scale(c.type) for c in (a, b) if is_number(c.type)}
        exact = len(scales) == 1 and None not in scales
        both_integers = pa.types.is_integer(a.type) and pa.types.is_integer(b.type)
        kind = pa.int64() if both_integers else pa.decimal128(38, scales.pop()) if exact else pa.float64()
        return a.cast(kind, safe=False), b.cast(kind, safe=False)
    kind = pa.timestamp("us") if pa.types.is_timestamp(a.type) else pa.large_string()
    return a.cast(kind), b.cast(kind)


def columns_differ(a: pa.ChunkedArray, b: pa.ChunkedArray, tolerance: float) -> bool:
    if not pa.types.is_floating(a.type):
        return not a.equals(b)
    close = np.allclose(a.to_numpy(), b.to_numpy(), rtol=tolerance, atol=ROUNDING, equal_nan=True)
    return not (close and pc.is_null(a).equals(pc.is_null(b)))


def table_difference(a: pa.Table, b: pa.Table, tolerance: float) -> str | None:
    if a.num_rows == b.num_rows == 0:
        return None
    if a.shape != b.shape:
        return f"{a.shape} rows and columns against {b.shape}"
    pairs = [
        comparable(x.cast(pa.float64()) if name.startswith("approx_percentile") else x, y)
        for name, x, y in zip(a.column_names, a.columns, b.columns, strict=True)
    ]
    names = [str(i) for i in range(len(pairs))]
    exact_first = sorted(names, key=lambda name: pa.types.is_floating(pairs[int(name)][0].type))
    left, right = (
        pa.table(list(columns), names=names).sort_by([(name, "ascending") for name in exact_first])
        for columns in zip(*pairs, strict=True)
    )
    for name, x, y in zip(a.column_names, left.columns, right.columns, strict=True):
        if columns_differ(x, y, tolerance):
            return f"column {name}"
    return None


def difference(a: list[pa.Table], b: list[pa.Table], tolerance: float) -> str | None:
    """Where the results of two scripts differ, or None."""
    if len(a) != len(b):
        return f"{len(a)} results against {len(b)}"
    return next(filter(None, (table_difference(x, y, tolerance) for x, y in zip(a, b, strict=True))), None)

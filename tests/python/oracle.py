"""Compares the shell's rows with DuckDB's."""

import math
from datetime import date
from decimal import Decimal, InvalidOperation

import duckdb


def connect(tables):
    connection = duckdb.connect(config={"threads": 1})
    connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
    for name, path in tables.items():
        connection.execute(f"CREATE TABLE {name} AS FROM read_parquet(?)", [str(path)])
    return connection


def plain(value):
    """Numbers of any type, and the shell's spelling of decimals, as floats; dates as text."""
    if isinstance(value, (int, float, Decimal)):
        return float(value)
    if isinstance(value, date):
        return str(value)
    try:
        return float(Decimal(value)) if isinstance(value, str) else value
    except InvalidOperation:
        return value


def sort_key(row):
    return [(type(value).__name__, round(value, 2) if isinstance(value, float) else value or "") for value in row]


def same_value(a, b):
    """Spark rounds a decimal average or quotient to at least six places, where DuckDB gives a double."""
    return math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-6) if isinstance(a, float) and isinstance(b, float) else a == b


def assert_same_rows(actual, expected, context, ordered=False):
    actual, expected = ([[plain(value) for value in row] for row in rows] for rows in (actual, expected))
    if not ordered:
        actual, expected = sorted(actual, key=sort_key), sorted(expected, key=sort_key)
    assert len(actual) == len(expected), context
    for got, wanted in zip(actual, expected, strict=True):
        assert all(same_value(a, b) for a, b in zip(got, wanted, strict=True)), (got, wanted, context)

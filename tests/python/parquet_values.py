"""Compares what the shell reads from a Parquet file with an Arrow table, value by value."""

import decimal
import math
import uuid

import numpy as np
import pyarrow as pa
import shell


def spell_time(value, unit):
    """A timestamp as CAST(x AS STRING) gives it."""
    text = np.datetime_as_string(np.datetime64(value, unit)).replace("T", " ")
    text = "+" + text if text.find("-") > 4 else text
    return text.rstrip("0").rstrip(".") if "." in text else text


def spell_float(value):
    return value if math.isfinite(value) else {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[str(value)]


def expected(scalar, top_level=False):
    """The JSON that the shell should give for an Arrow scalar."""
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if isinstance(kind, pa.BaseExtensionType):
        value = scalar.as_py()
        return str(value) if isinstance(value, uuid.UUID) else expected(scalar.value, top_level)
    if pa.types.is_dictionary(kind):
        return expected(scalar.value, top_level)
    if pa.types.is_map(kind):
        return [[expected(entry[0]), expected(entry[1])] for entry in scalar.values]
    if pa.types.is_struct(kind):
        return {field.name: expected(scalar[field.name]) for field in kind}
    if pa.types.is_nested(kind):
        return [expected(item) for item in scalar.values]
    if pa.types.is_timestamp(kind):
        return spell_time(scalar.value, kind.unit)
    if pa.types.is_time(kind):
        return spell_time(scalar.value, kind.unit)[len("1970-01-01 ") :]
    value = scalar.as_py()
    if pa.types.is_floating(kind):
        return spell_float(float(value if kind.bit_width == 64 else str(np.float32(value))))
    if isinstance(value, bytes):
        return value.hex().upper() if top_level else value.decode(errors="replace")
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    return str(value) if pa.types.is_date(kind) or kind == pa.uint64() else value


def is_binary(kind):
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)


def assert_reads_as(path, table, where="true", **settings):
    """Checks that the rows of `path` that pass `where` are those of `table`, in order."""
    columns = [f"hex(`{field.name}`)" if is_binary(field.type) else f"`{field.name}`" for field in table.schema]
    rows = shell.rows(f"SELECT {', '.join(columns)} FROM t WHERE {where}", {"t": path}, **settings)
    assert len(rows) == table.num_rows
    for index, name in enumerate(table.column_names):
        wanted = [expected(scalar, top_level=True) for scalar in table.column(index)]
        for row, (found, value) in enumerate(zip(rows, wanted, strict=True)):
            assert found[index] == value, f"{path.name}, column {name}, row {row}"

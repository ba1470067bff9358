"""Python values as the parameters of a script."""

import datetime
import decimal
import enum
import sys
from collections.abc import Mapping, Sequence

import pyarrow

from . import _native

Parameters = Sequence[object] | Mapping[str, object]

_EPOCH = datetime.datetime(1970, 1, 1)
_MICROSECOND = datetime.timedelta(microseconds=1)

# The members of soliton_type.
_Type = enum.IntEnum(
    "_Type", "NULL BOOLEAN INT BIGINT DOUBLE DECIMAL STRING BINARY DATE TIMESTAMP TIMESTAMP_NTZ TIME INTERVAL", start=0
)


def _is_missing(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


def _encode(value: object) -> tuple[int, int | float | bytes] | None:
    """The type and content of a soliton_value, or None for what only Arrow can carry."""
    match value:
        case _ if _is_missing(value):
            return _Type.NULL, 0
        case bool():
            return _Type.BOOLEAN, value
        case int() if -(2**63) <= value < 2**63:
            return _Type.INT if -(2**31) <= value < 2**31 else _Type.BIGINT, value
        case int() | decimal.Decimal():
            return _Type.DECIMAL, format(decimal.Decimal(value), "f").encode()
        case float():
            return _Type.DOUBLE, value
        case str():
            return _Type.STRING, value.encode()
        case bytes() | bytearray() | memoryview():
            return _Type.BINARY, bytes(value)
        case datetime.datetime() if value.utcoffset() is None:
            return _Type.TIMESTAMP_NTZ, (value - _EPOCH) // _MICROSECOND
        case datetime.datetime():
            return _Type.TIMESTAMP, (value - _EPOCH.replace(tzinfo=datetime.timezone.utc)) // _MICROSECOND
        case datetime.date():
            return _Type.DATE, (value - _EPOCH.date()).days
        case datetime.time():
            return _Type.TIME, (datetime.datetime.combine(_EPOCH, value) - _EPOCH) // _MICROSECOND
        case datetime.timedelta():
            return _Type.INTERVAL, value // _MICROSECOND
    return None


def _bind_one(script: _native.Script, name: str | None, value: object) -> None:
    match _encode(value):
        case kind, bytes(data):
            script.bind(name, kind, 0, 0.0, data)
        case kind, float(real):
            script.bind(name, kind, 0, real, b"")
        case kind, int(integer):
            script.bind(name, kind, integer, 0.0, b"")
        case _:
            script.bind_arrow(pyarrow.record_batch({name or "": [value]}).__arrow_c_array__(), name is not None)


def bind(script: _native.Script, parameters: Parameters) -> None:
    """Binds a mapping to `:name` markers, or a sequence to `?` markers."""
    if isinstance(parameters, str | bytes):
        raise TypeError("parameters must be a list, a tuple or a mapping")
    pairs = parameters.items() if isinstance(parameters, Mapping) else [(None, value) for value in parameters]
    for name, value in pairs:
        _bind_one(script, name, value)

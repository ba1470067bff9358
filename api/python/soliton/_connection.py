"""Connections."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import pyarrow

from . import _native
from ._errors import Error
from ._parameters import Parameters, bind
from ._result import Profile, Result

Setting = str | int | float | bool | os.PathLike[str]


class ArrowData(Protocol):
    """A pyarrow, Polars or pandas table, a result, or anything else that exports an Arrow stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class _Batch:
    """Shows a pair of capsules through the PyCapsule protocol."""

    def __init__(self, schema: object, array: object) -> None:
        self._capsules = schema, array

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._capsules


class Connection:
    """Settings, registered tables and functions, and temporary objects. Threads may share one."""

    def __init__(self, **settings: Setting) -> None:
        self._handle: _native.Connection | None = _native.Connection()
        for name, value in settings.items():
            self.set(name, value)

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Results that are still open stay readable."""
        self._handle = None

    @property
    def _open(self) -> _native.Connection:
        if self._handle is None:
            raise Error("CONNECTION_CLOSED", "The connection is closed.")
        return self._handle

    def set(self, name: str, value: Setting) -> None:
        text = (
            str(value).lower() if isinstance(value, bool) else value if isinstance(value, os.PathLike) else str(value)
        )
        self._open.set(name, os.fsencode(text))

    def get(self, name: str) -> str:
        return self._open.get(name)

    def register(self, name: str, source: str | os.PathLike[str] | ArrowData, *, copy: bool = False) -> None:
        """Names a path or Arrow data.

        A stream is read to its end now. Its arrays are kept and read in place, or with `copy` are copied into a
        temporary table, which spills if it must.
        """
        if isinstance(source, str | os.PathLike):
            self._open.register_path(name, os.fsencode(source))
        elif hasattr(source, "__arrow_c_stream__"):
            self._open.register_arrow(name, source.__arrow_c_stream__(), copy)
        else:
            raise TypeError(f"expected a path or an object with __arrow_c_stream__, not {type(source).__name__}")

    def unregister(self, name: str) -> None:
        self._open.unregister(name)

    def register_function(
        self,
        name: str,
        function: Callable[..., Any],
        argument_types: Sequence[str],
        result_type: str,
        *,
        volatile: bool = False,
    ) -> None:
        """Adds a scalar function, with types spelled in SQL.

        It takes a pyarrow array for each argument (or with no arguments, the number of rows), and returns as many
        values of the result type: Arrow data, or whatever `pyarrow.array` accepts. It must not use the connection.
        """

        def call(schema: object, array: object) -> tuple[object, object]:
            batch = pyarrow.record_batch(_Batch(schema, array))
            result = function(*batch.columns or [batch.num_rows])
            if isinstance(result, list | tuple):
                result = _array_of(result, result_type)
            elif hasattr(result, "__arrow_c_stream__"):
                result = pyarrow.chunked_array(result).combine_chunks()
            return _export(pyarrow.array(result), result_type)

        self._open.register_function(name, call, tuple(argument_types), result_type, volatile)

    def sql(self, text: str, parameters: Parameters = ()) -> Result:
        """Runs the statements, and returns the result of the last."""
        script = self._script(text, parameters)
        return Result(script, script.finish())

    def script(self, text: str, parameters: Parameters = ()) -> Iterator[Result]:
        """Yields each result. Statements run as they are reached, and consecutive queries share their work."""
        script = self._script(text, parameters)
        return (Result(script, cursor) for cursor in iter(script.next, None))

    def cancel(self) -> bool:
        """From any thread: cancels the scripts and results that are open now. Returns whether there were any."""
        return self._open.cancel()

    def progress(self) -> float | None:
        """From any thread: 0 to 1 for the statement that is working now, or None."""
        progress = self._open.progress()
        return progress if progress >= 0 else None

    def profile(self) -> Profile:
        """The profile of the last script."""
        return Profile(self._open.profile)

    def _distribute(self, text: str, partitions: int) -> Result:
        """The tasks of the last query, as soliton_script_distribute gives them."""
        script = self._open.script(text)
        script.distribute(partitions)
        return Result(script, script.finish())

    def _run_task(self, description: bytes, blocks: ArrowData) -> Result:
        script = self._open.task(description, blocks.__arrow_c_stream__())
        return Result(script, script.finish())

    def _script(self, text: str, parameters: Parameters) -> _native.Script:
        script = self._open.script(text)
        bind(script, parameters)
        return script


@functools.cache
def _arrow_field(sql_type: str) -> pyarrow.Field:
    return Connection().sql(f"SELECT CAST(NULL AS {sql_type})").schema[0]


def _export(array: pyarrow.Array, sql_type: str) -> tuple[object, object]:
    """Only a field can mark a struct as a VARIANT, and an array has none."""
    schema, data = array.__arrow_c_array__()
    if pyarrow.types.is_struct(array.type) and array.type == _arrow_field(sql_type).type:
        schema = _arrow_field(sql_type).__arrow_c_schema__()
    return schema, data


def _is_kept(given: Any, stored: object) -> bool:
    """Whether pyarrow stored a value whole. It rounds to a float, as is meant, but also drops a fraction unasked."""
    if isinstance(stored, dict) and isinstance(given, dict):
        return all(name in stored and _is_kept(value, stored[name]) for name, value in given.items())
    if isinstance(stored, list | tuple):
        return all(map(_is_kept, given.items() if isinstance(given, dict) else given, stored))
    return isinstance(stored, float) or bool(given == stored)


def _array_of(values: Sequence[object], sql_type: str) -> pyarrow.Array:
    """Python's values do not show their width, and a batch of None shows no type at all."""
    declared = _arrow_field(sql_type).type
    unless_unfit = contextlib.suppress(TypeError, OverflowError, pyarrow.ArrowException)
    with unless_unfit:
        inferred = pyarrow.array(values)
        if inferred.type == declared:
            return inferred
    with unless_unfit:
        converted = pyarrow.array(values, declared)
        stored = converted.to_pylist()
        if stored == values or _is_kept(values, stored):
            return converted
    return pyarrow.array(values)  # whose type the error names


def connect(**settings: Setting) -> Connection:
    """Opens a connection, such as `connect(threads=4, memory_limit="2GB")`."""
    return Connection(**settings)

"""Results and profiles."""

from __future__ import annotations

import html
import itertools
import json
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow

from . import _native

if TYPE_CHECKING:
    import pandas
    import polars

_PREVIEW_ROWS = 20
_T = TypeVar("_T")


class Profile:
    """What each operator cost. `statements` is the JSON profile's list, and `html` a self-contained page."""

    def __init__(self, render: Callable[[bool], str]) -> None:
        self.statements: list[dict[str, Any]] = json.loads(render(False))["statements"]
        self.html = render(True)

    def __repr__(self) -> str:
        lines = [f"{s['total_duration_ms']:.3f} ms: {s['statement_text']}" for s in self.statements]
        return "\n".join(lines) or "No statement has ended."

    def _repr_html_(self) -> str:
        return self.html


class _Stream:
    """Shows a cursor through the PyCapsule protocol."""

    def __init__(self, cursor: _native.Cursor) -> None:
        self._cursor = cursor

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._cursor.export()


class Result:
    """The rows of one statement. The query works only while they are read, and they outlive the connection.

    A result can be streamed once. `to_arrow` keeps the rows, after which it can be read any number of times.
    """

    def __init__(self, script: _native.Script, cursor: _native.Cursor) -> None:
        self._script = script
        self._cursor = cursor
        self._table: pyarrow.Table | None = None
        # Batches that a display has taken from `_rest`, and that the real reader must still get.
        self._previewed: list[pyarrow.RecordBatch] = []
        self._rest: pyarrow.RecordBatchReader | None = None

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        if self._table is None and self._rest is None:
            return self._cursor.export()
        return self.to_reader().__arrow_c_stream__()

    @property
    def schema(self) -> pyarrow.Schema:
        return self._new_reader().schema

    def to_reader(self) -> pyarrow.RecordBatchReader:
        """Streams the rows in bounded memory."""
        if self._table is not None:
            return self._table.to_reader()
        if self._rest is None:
            return self._new_reader()
        return pyarrow.RecordBatchReader.from_batches(self._rest.schema, self._resume())

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        """Streams the rows like `to_reader`, but a failure midway is raised as a `soliton.Error`."""
        reader = self.to_reader()
        while (batch := self._read(lambda: next(reader, None))) is not None:
            yield batch

    def to_arrow(self) -> pyarrow.Table:
        if self._table is None:
            self._table = self._read(self.to_reader().read_all)
        return self._table

    def to_pandas(self) -> pandas.DataFrame:
        return self.to_arrow().to_pandas()

    def to_polars(self) -> polars.DataFrame:
        import polars

        return self._read(lambda: polars.DataFrame(self))

    def fetchall(self) -> list[tuple[Any, ...]]:
        """The rows as tuples of Python values."""
        return list(zip(*(column.to_pylist() for column in self.to_arrow().columns), strict=True))

    def profile(self) -> Profile:
        """The profile of the script's statements that have ended. This one ends when its rows have been read."""
        return Profile(self._script.profile)

    def __repr__(self) -> str:
        rows, note = self._preview()
        cells = [[cell if cell.isprintable() else repr(cell)[1:-1] for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells if row]
        return "\n".join([*lines, note])

    def _repr_html_(self) -> str:
        rows, note = self._preview()
        lines = [
            "".join(f'<{tag} style="white-space: pre-wrap">{html.escape(cell)}</{tag}>' for cell in row)
            for tag, row in zip(itertools.chain(["th"], itertools.repeat("td")), rows, strict=False)
        ]
        return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table><p>{note}</p>"

    def _new_reader(self) -> pyarrow.RecordBatchReader:
        return pyarrow.RecordBatchReader.from_stream(_Stream(self._cursor))

    def _resume(self) -> Iterator[pyarrow.RecordBatch]:
        previewed, rest = self._previewed, self._rest
        self._previewed, self._rest = [], None
        yield from previewed
        yield from self._new_reader() if rest is None else rest

    def _read(self, consumer: Callable[[], _T]) -> _T:
        """Runs a consumer of the rows, and raises the query's own error in place of the consumer's account of it."""
        try:
            return consumer()
        except Exception:
            try:
                self._cursor.check()
            except BaseException as error:
                raise error from None
            raise

    def _read_ahead(self) -> pyarrow.Table:
        if self._rest is None:
            self._rest = self._new_reader()
        while sum(batch.num_rows for batch in self._previewed) <= _PREVIEW_ROWS:
            try:
                self._previewed.append(self._rest.read_next_batch())
            except StopIteration:
                return self.to_arrow()
        return pyarrow.Table.from_batches(self._previewed)

    def _preview(self) -> tuple[list[list[str]], str]:
        """The header and first rows as text, and a line about the rest. No row is lost to a later reader."""
        try:
            table = self._read(self._read_ahead) if self._table is None else self._table
        except ValueError:
            return [], "The result has been read."
        if not table.num_columns:
            return [], "No result."
        rows = [[_spell(column, row) for column in table.columns] for row in range(min(len(table), _PREVIEW_ROWS))]
        count = f"{table.num_rows:,}{' or more' if self._table is None else ''} row{'s' * (table.num_rows != 1)}"
        return [table.column_names, *rows], count + (f", the first {len(rows)} shown" if len(rows) < len(table) else "")


def _spell(column: pyarrow.ChunkedArray, row: int) -> str:
    try:
        value = column[row].as_py()
    except (OverflowError, ValueError):  # a year or a string that Python's own types cannot hold
        return _spell_by_arrow(column.slice(row, 1).combine_chunks())
    return "NULL" if value is None else str(value)


def _spell_by_arrow(cell: pyarrow.Array) -> str:
    try:
        text: str = cell.to_string()
    except UnicodeDecodeError as error:
        text = error.object.decode(errors="replace")
    return " ".join(text.split()).removeprefix("[ ").removesuffix(" ]")

"""No kernel reads outside the host's buffers, which here lie against pages that may not be read."""

import ctypes
import mmap
import random
from decimal import Decimal

import pyarrow as pa
import pytest
from binding import soliton
from shell import sample

LIBC = ctypes.CDLL(None)
NUMBERS = {
    "i8": pa.int8(),
    "i16": pa.int16(),
    "i32": pa.int32(),
    "i64": pa.int64(),
    "u32": pa.uint32(),
    "f32": pa.float32(),
    "f64": pa.float64(),
    "narrow": pa.decimal64(12, 0),
    "wide": pa.decimal128(30, 0),
}
TEXTS = {
    "s": pa.string(),
    "large": pa.large_string(),
    "view": pa.string_view(),
    "coded": pa.dictionary(pa.int32(), pa.string()),
}

FOR_ANY = [
    "SELECT {0}, coalesce({0}, {0}), if(flag, {0}, NULL), hash({0}), xxhash64({0}), string({0}) FROM t",
    "SELECT {0}, flag FROM t WHERE i32 > 0",
    "SELECT {0} FROM t WHERE i32 > 7 OR {0} IS NULL",
    "SELECT count(*) FROM t WHERE {0} > '3' AND {0} <> '5'",
    "SELECT count(*) FROM t WHERE {0} IN ('1', '2', '77')",
    "SELECT min({0}), max({0}), count({0}), count(DISTINCT {0}), approx_count_distinct({0}) FROM t",
    "SELECT {0}, count(*) FROM t GROUP BY {0}",
    "SELECT {0}, i64, max({0}) FROM t GROUP BY {0}, i64",
    "SELECT a.{0}, b.{0} FROM t a JOIN t b ON a.{0} = b.{0} AND a.id = b.id",
    "SELECT {0} FROM t WHERE {0} IN (SELECT {0} FROM t WHERE id < 5)",
    "SELECT {0}, rank() OVER (ORDER BY {0}) FROM t ORDER BY {0}",
    "SELECT {0} FROM t ORDER BY {0} DESC LIMIT 3",
]
FOR_NUMBERS = [
    "SELECT {0} + {0}, {0} * 2, -{0}, {0} / 3, {0} % 3, abs({0}), double({0}), bigint({0}), decimal({0}) FROM t",
    "SELECT sum({0}), avg({0}), stddev({0}), approx_percentile({0}, 0.5) FROM t",
    "SELECT i8, sum({0}), avg({0}), min({0}) FROM t WHERE {0} <= {0} GROUP BY i8",
]
FOR_TEXTS = [
    "SELECT upper({0}), length({0}), substr({0}, 2, 13), trim({0}), {0} || {0}, instr({0}, '9x'), reverse({0}) FROM t",
    "SELECT {0} LIKE '%9x%', {0} LIKE '%2', {0} LIKE '1%', {0} ILIKE '%X', {0} RLIKE '1.2$', {0} <= s FROM t",
    "SELECT split({0}, '1'), replace({0}, '1', ''), try_cast({0} AS DOUBLE), try_cast({0} AS BIGINT), md5({0}) FROM t",
]


def fenced(buffer, at_end):
    """A copy of the buffer that ends, or starts, where the readable pages do."""
    if buffer is None:
        return None
    size = -(-buffer.size // mmap.PAGESIZE) * mmap.PAGESIZE
    pages = mmap.mmap(-1, size + 2 * mmap.PAGESIZE)
    start = mmap.PAGESIZE + (size - buffer.size if at_end else 0)
    pages[start : start + buffer.size] = buffer.to_pybytes()
    whole = pa.py_buffer(pages)
    for fence in (whole.address, whole.address + mmap.PAGESIZE + size):
        assert LIBC.mprotect(ctypes.c_void_p(fence), ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    return whole.slice(start, buffer.size)


def fenced_array(array, at_end):
    if pa.types.is_dictionary(array.type):
        return pa.DictionaryArray.from_arrays(
            fenced_array(array.indices, at_end), fenced_array(array.dictionary, at_end)
        )
    return pa.Array.from_buffers(array.type, len(array), [fenced(buffer, at_end) for buffer in array.buffers()])


def make_table(rows, null_share):
    rng = random.Random(rows)

    def column(make, kind):
        return pa.array([None if rng.random() < null_share else make() for _ in range(rows - 1)] + [make()], kind)

    def number(kind):
        return column(lambda: (Decimal if pa.types.is_decimal(kind) else int)(rng.randrange(10)), kind)

    def text(kind):
        return column(lambda: str(rng.randrange(20)) * rng.choice([1, 5, 13]), kind)

    columns = {name: number(kind) for name, kind in NUMBERS.items()} | {
        name: text(kind) for name, kind in TEXTS.items()
    }
    return pa.record_batch({**columns, "flag": column(lambda: rng.random() < 0.5, pa.bool_()), "id": range(rows)})


def instruction_sets():
    for isa in ("avx512", "avx2", "neon", "scalar"):
        try:
            soliton.connect(isa=isa).close()
        except soliton.Error:
            continue
        yield isa


@pytest.mark.parametrize("isa", list(instruction_sets()))
@pytest.mark.parametrize(
    ("rows", "null_share", "at_end"),
    [(67, 0, True), (131, 0.2, True), (67, 0, False), *sample([(1, 0, True), (5000, 0.2, True)], [])],
)
def test_results_are_the_same_against_a_fence(isa, rows, null_share, at_end):
    table = make_table(rows, null_share)
    plain, guarded = soliton.connect(isa=isa, threads=1), soliton.connect(isa=isa, threads=1)
    plain.register("t", table)
    guarded.register(
        "t", pa.record_batch([fenced_array(column, at_end) for column in table.columns], table.schema.names)
    )
    for name in [*NUMBERS, *TEXTS]:
        for template in FOR_ANY + (FOR_NUMBERS if name in NUMBERS else FOR_TEXTS):
            sql = template.format(name)
            assert guarded.sql(sql).to_arrow().equals(plain.sql(sql).to_arrow()), sql

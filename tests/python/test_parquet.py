"""Parquet files from other writers give pyarrow's values, whatever their types, encodings and layout."""

import datetime
import decimal
import functools
import itertools
import platform
import random
import uuid

import duckdb
import polars
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import shell
from parquet_values import assert_reads_as

pytestmark = pytest.mark.sanitized

ROWS = shell.sample(20_000, 1_500)
ISAS = ["auto", "avx2", "neon", "scalar"] if platform.machine() == "x86_64" else ["auto", "scalar"]


def words(rng):
    return "".join(rng.choices("abcé漢🙂" if rng.random() < 0.1 else "abc", k=rng.choice([0, 1, 4, 12, 13, 40, 200])))


def integers(bits, signed=True):
    return lambda rng: rng.getrandbits(bits) - (1 << bits - 1 if signed else 0)


def decimals(digits, scale):
    return lambda rng: decimal.Decimal(f"{rng.randrange(1 - 10**digits, 10**digits)}e-{scale}")


FLAT = {
    "boolean": (pa.bool_(), lambda rng: rng.random() < 0.5),
    **{f"int{bits}": (getattr(pa, f"int{bits}")(), integers(bits)) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (getattr(pa, f"uint{bits}")(), integers(bits, False)) for bits in (8, 16, 32, 64)},
    "float16": (pa.float16(), lambda rng: rng.randrange(-2000, 2000) * 2.0 ** rng.randrange(-24, 4)),
    "float": (pa.float32(), lambda rng: rng.randrange(-(10**6), 10**6) / 8),
    "double": (pa.float64(), lambda rng: rng.choice([rng.gauss(0, 1e9), rng.random(), float("nan"), float("-inf")])),
    "decimal4": (pa.decimal128(4, 1), decimals(4, 1)),
    "decimal18": (pa.decimal128(18, 2), decimals(18, 2)),
    "decimal25": (pa.decimal128(25, 5), decimals(25, 5)),
    "decimal38_small": (pa.decimal128(38, 3), decimals(12, 3)),
    "decimal38": (pa.decimal128(38, 0), decimals(38, 0)),
    "string": (pa.string(), words),
    "binary": (pa.binary(), lambda rng: rng.randbytes(rng.randrange(30))),
    "fixed": (pa.binary(14), lambda rng: rng.randbytes(14)),
    "uuid": (pa.uuid(), lambda rng: uuid.UUID(int=rng.getrandbits(128)).bytes),
    "date": (pa.date32(), integers(18)),
    "millis": (pa.timestamp("ms", "UTC"), integers(44)),
    "micros": (pa.timestamp("us"), integers(54)),
    "nanos": (pa.timestamp("ns", "UTC"), integers(62)),
    "time_millis": (pa.time32("ms"), integers(26, False)),
    "time_nanos": (pa.time64("ns"), integers(46, False)),
}


@functools.cache
def flat_table(null_share, distinct=None, rows=ROWS):
    """Every flat type, beside `id`, which counts the rows, and `dice`, which is random below 100."""
    rng = random.Random(1)
    columns = {"id": range(rows), "dice": [rng.randrange(100) for _ in range(rows)]}
    for name, (kind, make) in FLAT.items():
        pool = [make(rng) for _ in range(distinct or rows)]
        values = [None if rng.random() < null_share else rng.choice(pool) for _ in range(rows)]
        columns[name] = pa.array(values, kind)
    return pa.table(columns)


def nested_value(rng, kind):
    if rng.random() < 0.15:
        return None
    length = rng.choice([0, 1, 2, 3, 9])
    if pa.types.is_map(kind):
        return [(f"key {i}", nested_value(rng, kind.item_type)) for i in range(length)]
    if pa.types.is_list(kind):
        return [nested_value(rng, kind.value_type) for _ in range(length)]
    if pa.types.is_struct(kind):
        return {field.name: nested_value(rng, field.type) for field in kind}
    return next(make for flat, make in FLAT.values() if flat == kind)(rng)


@functools.cache
def nested_table(rows=ROWS):
    rng = random.Random(2)
    point = pa.struct({"x": pa.int16(), "label": pa.string(), "tags": pa.list_(pa.bool_())})
    kinds = {
        "numbers": pa.list_(pa.int64()),
        "matrix": pa.list_(pa.list_(pa.string())),
        "point": point,
        "points": pa.list_(point),
        "lookup": pa.map_(pa.string(), pa.list_(pa.decimal128(38, 3))),
        "outer": pa.struct({"inner": pa.struct({"day": pa.date32()}), "size": pa.int32()}),
    }
    columns = {name: pa.array([nested_value(rng, kind) for _ in range(rows)], kind) for name, kind in kinds.items()}
    return pa.table({"id": range(rows), "dice": [rng.randrange(100) for _ in range(rows)], **columns})


def assert_reads_under_filters(path, table, **settings):
    """All rows, most, few, and a range that skips into the middle of pages."""
    assert_reads_as(path, table, **settings)
    for limit in (60, 3):
        assert_reads_as(path, table.filter(pc.field("dice") < limit), f"dice < {limit}", **settings)
    start = table.num_rows * 3 // 5
    assert_reads_as(path, table.slice(start, 70), f"id >= {start} AND id < {start + 70}", **settings)


def encodings_for(encoding):
    """The columns that can take an encoding."""
    integer = [name for name in FLAT if name.startswith(("int", "uint", "time", "date", "m", "nanos"))]
    fixed = [name for name in FLAT if name.startswith("decimal")] + ["fixed", "uuid", "float16"]
    names = {
        "PLAIN": [],
        "RLE": ["boolean"],
        "DELTA_BINARY_PACKED": integer,
        "DELTA_LENGTH_BYTE_ARRAY": ["string", "binary"],
        "DELTA_BYTE_ARRAY": ["string", "binary", *fixed],
        "BYTE_STREAM_SPLIT": ["float", "double", *integer, *fixed],
    }[encoding]
    return dict.fromkeys(names, encoding)


SMALL_PAGES = {"data_page_size": 2000, "write_batch_size": 97, "row_group_size": ROWS * 2 // 3}


@pytest.mark.parametrize("null_share", shell.sample([0, 0.01, 0.3, 0.99, 1], [0.3]))
@pytest.mark.parametrize(
    "encoding",
    ["PLAIN", "RLE", "DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
)
def test_encodings(tmp_path, encoding, null_share):
    chosen = encodings_for(encoding)
    table = flat_table(null_share).select(["id", "dice", *(chosen or FLAT)])
    path = tmp_path / "t.parquet"
    pq.write_table(table, path, use_dictionary=False, column_encoding=chosen, data_page_version="2.0", **SMALL_PAGES)
    assert_reads_under_filters(path, table)


@pytest.mark.parametrize(("null_share", "distinct"), [(0, 1), (0, 20), (0.2, 20), (0.2, None), (1, 1)])
def test_dictionaries_that_are_small_large_or_abandoned(tmp_path, null_share, distinct):
    table = flat_table(null_share, distinct)
    path = tmp_path / "t.parquet"
    pq.write_table(table, path, dictionary_pagesize_limit=3000, store_decimal_as_integer=True, **SMALL_PAGES)
    assert_reads_under_filters(path, table)


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_codecs(tmp_path, codec, version):
    rng = random.Random(1)
    table = flat_table(0.1, rows=600).select(["id", "string", "double"])
    table = table.append_column("large_page", [[rng.choice([None, rng.randbytes(400)]) for _ in range(600)]])
    path = tmp_path / "t.parquet"
    options = {"write_page_checksum": True, "use_dictionary": ["string"]}
    pq.write_table(table, path, compression=codec, data_page_version=version, **options)
    assert_reads_as(path, table, io="uring" if version == "1.0" else "auto")


@pytest.mark.parametrize(("version", "indexed"), [("1.0", False), ("2.0", True)])
def test_nested_types(tmp_path, version, indexed):
    table = nested_table(ROWS // 2)
    path = tmp_path / "t.parquet"
    pq.write_table(table, path, data_page_version=version, write_page_index=indexed, **SMALL_PAGES)
    assert_reads_under_filters(path, table, batch_rows=100)


def test_filters_on_struct_fields(tmp_path):
    table = nested_table(600).select(["id", "point", "outer"])
    path = tmp_path / "t.parquet"
    pq.write_table(table, path, row_group_size=300, max_rows_per_page=7, write_page_index=True)
    day = pc.field("outer", "inner", "day")
    assert_reads_as(path, table.filter(day.is_null()), "`outer`.`inner`.day IS NULL")
    wanted = (day > datetime.date(2100, 1, 1)) & (pc.field("point", "x") < 0)
    assert_reads_as(path, table.filter(wanted), "`outer`.`inner`.day > DATE'2100-01-01' AND point.x < 0")


def test_rows_longer_than_a_block_of_levels(tmp_path):
    table = pa.table({"id": range(4), "items": [list(range(10_000)), [], None, [None, 1] * 5000]})
    pq.write_table(table, tmp_path / "t.parquet", data_page_size=500)
    assert_reads_as(tmp_path / "t.parquet", table)
    assert_reads_as(tmp_path / "t.parquet", table.slice(3), "id = 3", batch_rows=1)


def test_long_lists_are_read_in_little_memory(tmp_path):
    offsets = pa.array(range(0, 8_000_001, 4000), pa.int32())
    pq.write_table(pa.table({"v": pa.ListArray.from_arrays(offsets, pa.repeat(7, 8_000_000))}), tmp_path / "t.parquet")
    assert shell.rows("SELECT sum(v[3999]) FROM t", {"t": tmp_path / "t.parquet"}, memory_limit="16MB") == [[14_000]]


def test_settings_do_not_change_values(tmp_path):
    table = flat_table(0.2, 50, rows=400)
    path = tmp_path / "t.parquet"
    pq.write_table(table, path, use_dictionary=["string", "int32"], data_page_size=500, write_batch_size=50)
    for isa, io in zip(ISAS, itertools.cycle(["uring", "pread"])):
        assert_reads_as(path, table.filter(pc.field("dice") < 50), "dice < 50", isa=isa, io=io)
    assert_reads_as(path, table, batch_rows=3, engine="row")


def test_files_from_duckdb_and_polars(tmp_path):
    source = flat_table(0.2, 300, 600).drop(["float16", "uuid", "nanos", "time_millis", "time_nanos"])
    for name in ("numbers", "points", "outer"):
        source = source.append_column(name, nested_table(600)[name])
    polars.from_arrow(source).write_parquet(tmp_path / "polars.parquet")
    for version in ("V1", "V2"):
        duckdb.sql(f"COPY source TO '{tmp_path}/{version}.parquet' (PARQUET_VERSION {version})")
    for path in tmp_path.iterdir():
        assert_reads_as(path, source)


def test_int96_and_intervals(tmp_path):
    moments = [datetime.datetime(1, 1, 1), datetime.datetime(1969, 12, 31, 23, 59, 59, 999_999), None]
    table = pa.table({"moment": moments})
    pq.write_table(table, tmp_path / "int96.parquet", use_deprecated_int96_timestamps=True)
    assert_reads_as(tmp_path / "int96.parquet", table)
    duckdb.sql(f"COPY (SELECT INTERVAL '14 months 3 days 1.5 seconds' AS i) TO '{tmp_path}/interval.parquet'")
    assert shell.rows("SELECT i FROM t", {"t": tmp_path / "interval.parquet"}) == [
        ["1 years 2 months 3 days 1.5 seconds"]
    ]


def test_one_row_group_is_shared_among_threads(tmp_path):
    ids = pa.array(range(400_000))
    lists = pa.ListArray.from_arrays(pa.array(range(400_001), pa.int32()), ids)
    table = pa.table({"id": ids, "code": pc.bit_wise_and(ids, 7), "text": ids.cast(pa.string()), "items": lists})
    pq.write_table(table, tmp_path / "t.parquet")
    sql = "SELECT count(*), sum(id), sum(code), count_if(text = CAST(id AS STRING) AND items[0] = id) FROM t"
    for io in ("pread", "uring"):
        found = shell.rows(sql, {"t": tmp_path / "t.parquet"}, threads=4, io=io)
        assert found == [[400_000, sum(range(400_000)), 1_400_000, 400_000]]


def write_folder(folder, *tables):
    for index, table in enumerate(tables):
        pq.write_table(pa.table(table), folder / f"part-{index}.parquet")
    return {"t": folder}


@pytest.mark.parametrize(
    ("wide", "narrow", "value", "spelled"),
    [
        (pa.int64(), pa.int8(), -5, -5),
        (pa.int64(), pa.uint16(), 60_000, 60_000),
        (pa.float64(), pa.float32(), 1.5, 1.5),
        (pa.float64(), pa.int32(), 7, 7.0),
        (pa.decimal128(38, 25), pa.decimal128(5, 1), decimal.Decimal("-12.5"), "-12.5" + "0" * 24),
        (pa.decimal128(12, 2), pa.int32(), 9, "9.00"),
        (pa.timestamp("us"), pa.date32(), 1, "1970-01-02 00:00:00"),
        (pa.timestamp("ns"), pa.timestamp("ms"), 1, "1970-01-01 00:00:00.001"),
    ],
)
def test_later_files_are_widened_but_never_narrowed(tmp_path, wide, narrow, value, spelled):
    tables = write_folder(tmp_path, {"v": pa.array([None], wide)}, {"v": pa.array([value], narrow)})
    assert shell.rows("SELECT v FROM t", tables) == [[None], [spelled]]
    if pa.types.is_timestamp(narrow):
        write_folder(tmp_path, {"v": pa.array([None], narrow)}, {"v": pa.array([1], wide)})
    else:
        write_folder(tmp_path, {"v": pa.array([None], narrow)}, {"v": pa.array([None], wide)})
    with pytest.raises(shell.QueryError, match=r"FAILED_READ_FILE.*`v`.*part-1"):
        shell.rows("SELECT v FROM t", tables)


def test_fields_are_found_by_name_and_missing_ones_are_null(tmp_path):
    tables = write_folder(
        tmp_path,
        {"a": [1], "s": [{"x": 1, "y": "one"}], "l": [[{"p": 1, "q": 2}]]},
        {"S": [{"Y": "two"}, None], "l": [[{"p": 3}, None], []]},
    )
    assert shell.rows("SELECT a, s, l FROM t", tables) == [
        [1, {"x": 1, "y": "one"}, [{"p": 1, "q": 2}]],
        [None, {"x": None, "y": "two"}, [{"p": 3, "q": None}, None]],
        [None, None, []],
    ]
    assert shell.rows("SELECT s.y FROM t WHERE s.x IS NULL", tables) == [["two"], [None]]
    assert shell.rows("SELECT s.x, s IS NULL, l.q FROM t", tables) == [
        [1, False, [2]],
        [None, False, [None, None]],
        [None, True, []],
    ]


def test_an_unreadable_column_blocks_only_the_queries_that_use_it(tmp_path):
    huge = pa.array([decimal.Decimal(1)], pa.decimal256(60, 0))
    tables = write_folder(tmp_path, {"a": [1], "huge": huge, "s": pa.StructArray.from_arrays([huge, [2]], ["h", "b"])})
    assert shell.rows("SELECT a, s.b FROM t", tables) == [[1, 2]]
    with pytest.raises(shell.QueryError, match=r"UNSUPPORTED_FEATURE.*`huge`.*DECIMAL\(60,0\)"):
        shell.rows("SELECT huge FROM t", tables)


# pyarrow wraps the far dates of the first of these, and refuses the second for its optional keys.
BEYOND_PYARROW = {
    "int96_from_spark.parquet": [
        ["2024-01-01 20:34:56.123456"],
        ["2024-01-01 01:00:00"],
        ["9999-12-31 03:00:00"],
        ["2024-12-30 23:00:00"],
        [None],
        ["+290000-12-30 23:00:00"],
    ],
    "incorrect_map_schema.parquet": [[[["parent", "another"], ["name", "report"]]]],
}


def test_corpus(corpus):
    paths = sorted((corpus / "parquet").rglob("*.parquet"))
    assert paths
    for path in paths:
        if path.name in BEYOND_PYARROW:
            assert shell.rows("SELECT * FROM t", {"t": path}) == BEYOND_PYARROW[path.name]
        else:
            assert_reads_as(path, pq.read_table(path))

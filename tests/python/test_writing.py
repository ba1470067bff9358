"""Written files and managed tables, as pyarrow, DuckDB and deltalake read them."""

import json
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import CommitProperties, DeltaTable, QueryBuilder, Transaction, write_deltalake
from shell import BUILD, FULL, QueryError, rows, run, sample

pytestmark = pytest.mark.sanitized


def varied_table(count, null_share):
    """Columns that call for each encoding."""
    generator = np.random.default_rng(count)

    def column(values, type=None):
        array = pa.array(values, mask=generator.random(count) < null_share)
        return array if type is None else array.cast(type)

    def integers(limit):
        return generator.integers(-limit, limit, count)

    lists = [
        None if n % 7 == 0 else [None if n % 5 == 0 else {"a": [n] * (n % 3), "b": str(n)}] * (n % 4)
        for n in range(min(count, 997))
    ]
    maps = [None if n % 5 == 0 else [(str(key), [key, None]) for key in range(n % 3)] for n in range(min(count, 997))]
    repeated = np.arange(count) % len(lists)
    return pa.table(
        {
            "id": np.arange(count),
            "flag": column(integers(9) > 0),
            "tiny": column(integers(128), pa.int8()),
            "small": column(integers(2**15), pa.int16()),
            "full_int": column(integers(2**31), pa.int32()),
            "delta_int": column(integers(2**29), pa.int32()),
            "full_long": column(integers(2**63 - 1)),
            "delta_long": column(integers(2**54)),
            "sparse": column(integers(50) * 10**15),
            "runs": column(np.arange(count) // 37),
            "single": column(generator.random(count).astype(np.float32) - 0.5),
            "double": column(integers(100) / 8),
            "money": column(integers(10**6), pa.decimal128(21, 2)).cast(pa.decimal128(9, 2)),
            "wide": column(integers(2**62), pa.decimal128(25, 3)),
            "word": column(np.char.add("a longer word é", integers(20).astype(str))),
            "text": column(np.char.multiply(integers(10**9).astype(str), np.arange(count) % 12)),
            "bytes": column(integers(9).astype(str), pa.binary()),
            "day": column(integers(20000), pa.int32()).cast(pa.date32()),
            "instant": column(integers(10**15), pa.timestamp("us", "UTC")),
            "clock": column(integers(10**15), pa.timestamp("us")),
            "list": pa.array(lists, pa.list_(pa.struct({"a": pa.list_(pa.int64()), "b": pa.string()}))).take(repeated),
            "map": pa.array(maps, pa.map_(pa.string(), pa.list_(pa.int32()))).take(repeated),
        }
    )


def write_directory(tmp_path, query, tables=None, **settings):
    run(f"INSERT OVERWRITE DIRECTORY '{tmp_path}/out' USING parquet {query}", tables, **settings)
    [path] = (tmp_path / "out").iterdir()
    return path


def delta_rows(root, query="SELECT * FROM t ORDER BY 1"):
    return pa.table(QueryBuilder().register("t", DeltaTable(root)).execute(query).read_all())


def all_files(root):
    return sorted(str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir())


@pytest.mark.parametrize(
    ("count", "null_share", "settings"),
    [
        (1, 0, {"parquet_codec": "gzip"}),
        (513, 1, {"parquet_codec": "lz4"}),
        (3000, 0.5, {"parquet_codec": "snappy", "batch_rows": 7, "force_spill": True}),
        (40_000, 0, {"parquet_codec": "none", "isa": "scalar"}),
        (70_001, 0.1, {}),
    ],
)
def test_files_read_back(tmp_path, count, null_share, settings):
    source = varied_table(count, null_share)
    pq.write_table(source, tmp_path / "in.parquet", row_group_size=9000)
    path = write_directory(tmp_path, "SELECT * FROM t", {"t": tmp_path / "in.parquet"}, **settings)
    assert pq.read_table(path, page_checksum_verification=True).equals(source)
    assert duckdb.sql(f"FROM '{path}' EXCEPT ALL FROM '{tmp_path}/in.parquet'").fetchall() == []
    query = "SELECT * FROM t WHERE id % 50 = 0 AND id > 33000 OR id < 9"
    assert run(query, {"t": path}) == run(query, {"t": tmp_path / "in.parquet"})

    metadata = pq.read_metadata(path)
    for index, name in enumerate(source.column_names[:-2]):
        chunk = metadata.row_group(0).column(index)
        assert chunk.has_column_index and chunk.has_offset_index
        assert chunk.statistics.null_count == source[name].null_count
        low, high = pc.min_max(source[name]).as_py().values()
        if name == "text" and low is not None:
            assert chunk.statistics.min <= low and high <= chunk.statistics.max
        else:
            assert (chunk.statistics.min, chunk.statistics.max) == (low, high), name


@pytest.mark.skipif(not FULL, reason="starts a JVM")
def test_files_read_in_spark(tmp_path):
    from pyspark.sql import SparkSession

    pq.write_table(varied_table(250_000, 0.1), tmp_path / "in.parquet", row_group_size=110_000)
    path = write_directory(tmp_path, "SELECT * FROM t", {"t": tmp_path / "in.parquet"})
    spark = SparkSession.builder.master("local[1]").getOrCreate()
    for condition in ["true", "id BETWEEN 150000 AND 150100", "text > '9'", "wide < 0 AND flag", "single IS NULL"]:
        summary = ["count(*)", "bit_xor(xxhash64(to_json(struct(*))))"]
        ours, source = (
            spark.read.parquet(str(file)).where(condition).selectExpr(*summary).first()
            for file in [path, tmp_path / "in.parquet"]
        )
        assert ours == source, condition


@pytest.mark.skipif(not FULL, reason="writes 1.2 GB")
def test_large_results_take_several_files_only_in_tables(tmp_path):
    query = "SELECT id, xxhash64(id) noise FROM range(75000000)"
    assert pq.read_metadata(write_directory(tmp_path, query, threads=4)).num_rows == 75000000
    run(f"CREATE TABLE t AS {query}", threads=4, warehouse=tmp_path)
    paths = sorted(tmp_path.glob("t/*.parquet"))
    assert len(paths) == 2
    ends = []
    for path in paths:
        metadata = pq.read_metadata(path)
        for group in range(metadata.num_row_groups):
            statistics = metadata.row_group(group).column(0).statistics
            ends += [statistics.min, statistics.max + 1]
    assert [0, *ends[1::2]] == [*ends[::2], 75000000]


def test_no_rows_still_give_a_schema(tmp_path):
    path = write_directory(tmp_path, "SELECT id FROM range(0)")
    assert pq.read_table(path).equals(pa.table({"id": pa.array([], pa.int64())}))


@pytest.mark.parametrize("text", ["bad", "concat(id, bad)", "array('é', bad)", "if(id = 0, bad, X'A9'::STRING)"])
def test_text_that_no_reader_would_take_is_not_written(tmp_path, text):
    with pytest.raises(QueryError, match=r"INVALID_UTF8_STRING.*`v`"):
        write_directory(tmp_path, f"SELECT {text} v FROM (SELECT id, CAST(X'C3' AS STRING) bad FROM range(9))")
    assert all_files(tmp_path) == []


def test_nan_leaves_no_bounds(tmp_path):
    path = write_directory(tmp_path, "SELECT CAST(x AS DOUBLE) x FROM VALUES ('1'), ('NaN') AS t(x)")
    assert not pq.read_metadata(path).row_group(0).column(0).statistics.has_min_max


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM range(3000000)",
        "SELECT id FROM range(3000000) WHERE id % 1000000 < 600000 OR id % 9 = 0",
        "SELECT 2999999 - id id FROM range(3000000) ORDER BY 1",
    ],
)
def test_order_is_kept(tmp_path, query):
    path = write_directory(tmp_path, query, threads=4)
    ids = pq.read_table(path)["id"].to_numpy()
    assert len(ids) == rows(f"SELECT count(*) FROM ({query})")[0][0]
    assert (np.diff(ids) > 0).all()
    assert 1 < pq.read_metadata(path).num_row_groups < 40


def test_directory_overwrite_removes_only_its_own_files(tmp_path):
    write_directory(tmp_path, "SELECT 1 n")
    path = write_directory(tmp_path, "SELECT n + 1 n FROM t", {"t": tmp_path / "out"})
    with pytest.raises(QueryError, match="DIVIDE_BY_ZERO"):
        write_directory(tmp_path, "SELECT 1 / (id - 900000) FROM range(1000000)")
    assert list(path.parent.iterdir()) == [path]
    assert pq.read_table(path)["n"].to_pylist() == [2]
    for name in ["theirs.parquet", "000000_0"]:
        pq.write_table(pa.table({"n": [3]}), tmp_path / "out" / name)
        with pytest.raises(QueryError, match=name):
            write_directory(tmp_path, "SELECT 4 n")


def test_a_killed_directory_overwrite_leaves_the_old_rows_or_the_new(tmp_path):
    generator = random.Random(5)
    statement = f"INSERT OVERWRITE DIRECTORY '{tmp_path}' USING parquet SELECT {{}} n, id FROM range(600000);"
    run(statement.format(0))
    (tmp_path / "_notes").write_text("mine")
    for _ in range(sample(60, 8)):
        with subprocess.Popen([BUILD / "soliton", "-c", "".join(map(statement.format, range(9)))]) as writer:
            time.sleep(generator.uniform(0, 0.06))
            writer.kill()
        assert rows("SELECT count(DISTINCT n), count(id) FROM t", {"t": tmp_path}) == [[1, 600000]]
    assert (tmp_path / "_notes").read_text() == "mine"


@pytest.mark.parametrize(
    "partitioning", ["", "PARTITIONED BY (flag, word)", "PARTITIONED BY (money, day, instant, clock, double)"]
)
def test_tables_read_in_deltalake(tmp_path, partitioning):
    source = varied_table(60, 0.2)
    source = source.set_column(12, "money", pc.abs(source["money"]))
    pq.write_table(source, tmp_path / "in.parquet")
    tables = {"s": tmp_path / "in.parquet"}
    run(
        f"CREATE TABLE t {partitioning} AS SELECT * FROM s WHERE id < 40; INSERT INTO t SELECT * FROM s WHERE id >= 40",
        tables,
        warehouse=tmp_path,
        time_zone="Asia/Tokyo",
    )
    assert delta_rows(tmp_path / "t").select(source.column_names).to_pylist() == source.to_pylist()
    assert run("SELECT * FROM T ORDER BY id", warehouse=tmp_path) == run("SELECT * FROM s", tables)


def test_variants_are_written_and_their_feature_stays(tmp_path):
    documents = ['{"a":[1,"x",null]}', "null", None]
    source = "VALUES (1, '{}'), (2, '{}'), (3, NULL) v(n, text)".format(*documents)
    run(f"CREATE TABLE t AS SELECT n, array(parse_json(text)) a, parse_json(text) v FROM {source}", warehouse=tmp_path)
    found = rows("SELECT to_json(v), to_json(a[0]), v FROM t ORDER BY n", warehouse=tmp_path)
    assert found == [[text, text, text and json.loads(text)] for text in documents]

    run("CREATE OR REPLACE TABLE t AS SELECT TIMESTAMP_NTZ '2020-01-01 00:00:00' x", warehouse=tmp_path)
    assert "variantType" in DeltaTable(tmp_path / "t").protocol().reader_features


def test_table_lifecycle(tmp_path):
    def query(sql):
        return rows(sql, warehouse=tmp_path)

    assert query("CREATE TABLE t (n INT, s STRING); SELECT * FROM t") == []
    assert query("INSERT INTO t VALUES (1, 'a'); INSERT OVERWRITE t SELECT n + 1, s FROM t; SELECT * FROM t") == [
        [2, "a"]
    ]
    assert query("CREATE OR REPLACE TABLE t AS SELECT 1.5 x; SELECT * FROM t") == [["1.5"]]
    assert query("SELECT * FROM t VERSION AS OF 1") == [[1, "a"]]
    assert delta_rows(tmp_path / "t").to_pylist() == [{"x": Decimal("1.5")}]
    with pytest.raises(QueryError, match="TABLE_OR_VIEW_ALREADY_EXISTS"):
        query("CREATE TABLE t AS SELECT 1")
    (tmp_path / "t/notes.txt").write_text("mine")
    assert query("DROP TABLE t; SHOW TABLES") == []
    assert all_files(tmp_path) == ["t/notes.txt"]
    assert query("CREATE TABLE t AS SELECT 3; SELECT * FROM t") == [[3]]


def test_checkpoints_hold_the_whole_state(tmp_path):
    root = tmp_path / "t"
    run(
        "CREATE TABLE t PARTITIONED BY (k) AS SELECT 0 n, 'a' k; INSERT OVERWRITE t VALUES (1, NULL)",
        warehouse=tmp_path,
    )
    theirs = pa.table({"n": pa.array([2], pa.int32()), "k": ["b"]})
    properties = CommitProperties(app_transactions=[Transaction("stream", 7)])
    write_deltalake(root, theirs, mode="append", commit_properties=properties)
    run("".join(f"INSERT INTO t VALUES ({n}, 'c');" for n in range(3, 22)), warehouse=tmp_path)
    for version in range(20):
        (root / "_delta_log" / f"{version:020}.json").unlink()
    expected = [[1, None], [2, "b"], *([n, "c"] for n in range(3, 22))]
    assert rows("SELECT * FROM t ORDER BY n", warehouse=tmp_path) == expected
    assert [list(row.values()) for row in delta_rows(root).to_pylist()] == expected
    assert DeltaTable(root).transaction_version("stream") == 7
    [removed] = DeltaTable(root).vacuum(retention_hours=0, enforce_retention_duration=False)
    assert removed.startswith("k=a/")
    assert not list(root.glob("_delta_log/.*"))


def test_nothing_leads_outside_the_table(tmp_path):
    warehouse = tmp_path / "warehouse"
    for name in ["`../up`", "`a/b`", "`..`"]:
        with pytest.raises(QueryError, match="INVALID_SCHEMA_OR_RELATION_NAME"):
            run(f"CREATE TABLE {name} AS SELECT 1", warehouse=warehouse)
    values = ["..", "../../up", "/", "a b%20:+é", "x" * 999, "x" * 998, "__HIVE_DEFAULT_PARTITION__"]
    listed = ", ".join(f"({number}, '{value}')" for number, value in enumerate(values))
    run(f"CREATE TABLE t PARTITIONED BY (`../k`) AS SELECT * FROM VALUES {listed} AS v(n, `../k`)", warehouse=warehouse)
    assert [row[1] for row in rows("SELECT * FROM t ORDER BY n", warehouse=warehouse)] == values
    assert all(path.startswith("warehouse/t/") and path.count("/") == 3 for path in all_files(tmp_path))
    run("DROP TABLE t", warehouse=warehouse)
    assert list(warehouse.iterdir()) == []


def test_tables_of_others_are_left_alone(tmp_path):
    write_deltalake(tmp_path / "theirs", pa.table({"n": [1]}))
    (tmp_path / "plain").mkdir()
    pq.write_table(pa.table({"n": [1]}), tmp_path / "plain/a.parquet")
    run("CREATE TABLE t AS SELECT 1 n", warehouse=tmp_path / "elsewhere")
    (tmp_path / "linked").symlink_to(tmp_path / "elsewhere/t")
    before = all_files(tmp_path)
    for statement in [
        "DROP TABLE theirs",
        "INSERT OVERWRITE theirs VALUES (2)",
        "DROP TABLE linked",
        "DROP TABLE plain",
        "CREATE OR REPLACE TABLE plain AS SELECT 2",
        f"INSERT OVERWRITE DIRECTORY '{tmp_path}/theirs' USING parquet SELECT 2",
    ]:
        with pytest.raises(QueryError):
            run(statement, warehouse=tmp_path)
    assert all_files(tmp_path) == before


def test_many_partitions_in_little_memory(tmp_path):
    run(
        "CREATE TABLE t PARTITIONED BY (k) AS SELECT id, id * 3 a, id % 300 k FROM range(4000000)",
        warehouse=tmp_path,
        memory_limit="48MB",
    )
    assert rows("SELECT count(*), count(DISTINCT k), sum(id) FROM t WHERE id % 300 = k", warehouse=tmp_path) == [
        [4000000, 300, 7999998000000]
    ]


def assert_versions_are_whole(warehouse, rows_per_commit):
    commits = sorted((warehouse / "t/_delta_log").glob("*.json"))
    script = " UNION ALL ".join(
        f"SELECT count(DISTINCT batch, id) FROM t VERSION AS OF {version}" for version in range(len(commits))
    )
    assert sorted(row[0] for row in rows(script, warehouse=warehouse)) == [
        rows_per_commit * n for n in range(len(commits))
    ]
    assert len(delta_rows(warehouse / "t")) == rows_per_commit * (len(commits) - 1)
    return len(commits) - 1


CREATE = "CREATE TABLE t (batch INT, id BIGINT, k BIGINT) PARTITIONED BY (k)"


def inserts(first, count):
    return "".join(
        f"INSERT INTO t SELECT {batch}, id, id % 3 FROM range(1000);" for batch in range(first, first + count)
    )


def test_killed_writers(tmp_path):
    generator = random.Random(3)
    run(CREATE, warehouse=tmp_path)
    for attempt in range(sample(60, 12)):
        with subprocess.Popen(
            [BUILD / "soliton", "--set", f"warehouse={tmp_path}", "-c", inserts(10 * attempt, 5)]
        ) as writer:
            time.sleep(generator.uniform(0, 0.04))
            writer.kill()
    run(inserts(-1, 1), warehouse=tmp_path)
    assert assert_versions_are_whole(tmp_path, 1000) >= 1


def test_racing_writers(tmp_path):
    def create(_):
        try:
            run(CREATE, warehouse=tmp_path)
        except QueryError as error:
            return error.error_class
        return "created"

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(create, range(4))) == ["TABLE_OR_VIEW_ALREADY_EXISTS"] * 3 + ["created"]
        list(pool.map(lambda writer: run(inserts(10 * writer, 6), warehouse=tmp_path), range(4)))
    assert assert_versions_are_whole(tmp_path, 1000) == 24


def test_racing_rewrites_lose_no_update(tmp_path):
    def increment(number):
        statement = ["CREATE OR REPLACE TABLE t AS", "INSERT OVERWRITE t"][number % 2]
        source = ["t", "default.t", f"delta.`{tmp_path}/t`"][number % 3]
        try:
            run(f"{statement} SELECT n + 1 n FROM {source}", warehouse=tmp_path)
        except QueryError as error:
            assert error.error_class == "DELTA_CONCURRENT_WRITE"
            return 0
        return 1

    run("CREATE TABLE t AS SELECT 0 n", warehouse=tmp_path)
    with ThreadPoolExecutor(4) as pool:
        commits = sum(pool.map(increment, range(sample(600, 60))))
    assert rows("SELECT n FROM t", warehouse=tmp_path) == [[commits]]


def test_statistics_in_the_log(tmp_path):
    run(
        "CREATE TABLE t AS SELECT id, double('inf') big, TIMESTAMP '1969-12-31 23:59:59.999999' at FROM range(5)",
        warehouse=tmp_path,
    )
    add = json.loads((tmp_path / "t/_delta_log" / f"{0:020}.json").read_text().splitlines()[-1])["add"]
    assert json.loads(add["stats"])["maxValues"] == {"id": 4, "at": "1969-12-31T23:59:59.999Z"}

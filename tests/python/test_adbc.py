"""The ADBC driver, through the real driver manager."""

import threading
import time

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from adbc_driver_manager import AdbcStatusCode, dbapi
from shell import BUILD

DATA = pa.table({"n": [1, 2, None], "a `b": ["x", None, "z"]})


@pytest.fixture
def connection(tmp_path):
    pq.write_table(DATA, tmp_path / "t.parquet")
    options = {"warehouse": str(tmp_path / "warehouse"), "table.t": str(tmp_path / "t.parquet"), "threads": "2"}
    with dbapi.connect(driver=str(BUILD / "libsoliton.so"), db_kwargs=options, autocommit=True) as opened:
        yield opened


@pytest.fixture
def cursor(connection):
    with connection.cursor() as opened:
        yield opened


def fetch(cursor, sql, parameters=None):
    cursor.execute(sql, parameters)
    return cursor.fetchall()


def test_queries_and_parameters(cursor):
    cursor.execute("SELECT * FROM t")
    assert cursor.fetch_arrow_table().equals(DATA)
    assert fetch(cursor, "SELECT n + ? FROM t WHERE `a ``b` = ?", (10, "x")) == [(11,)]
    assert fetch(cursor, "SELECT :b, :a", {"a": 1, "b": [2.5]}) == [([2.5], 1)]
    assert fetch(cursor, "SELECT count(*) FROM t") == [(3,)]
    assert cursor.adbc_execute_schema("SELECT 1 / 0 AS x") == pa.schema({"x": pa.float64()})


def test_rows_of_parameters_give_one_result(cursor):
    parameters = pa.record_batch({"n": [2, 7, 1]})
    assert fetch(cursor, "SELECT n * 10 FROM t WHERE n = ?", parameters) == [(20,), (10,)]


def test_rows_of_parameters_must_give_the_same_types(cursor):
    def rounded(*scales):
        return fetch(cursor, "SELECT round(1.25, ?)", pa.record_batch({"n": pa.array(scales, pa.int32())}))

    assert [str(value) for (value,) in rounded(1, 1)] == ["1.3", "1.3"]
    with pytest.raises(dbapi.ProgrammingError, match="cannot be one result"):
        rounded(1, 2)


def test_polars_reads(connection):
    assert pl.read_database("SELECT sum(n) AS total FROM t", connection).to_dicts() == [{"total": 3}]


def test_executemany(cursor):
    cursor.execute("CREATE TEMP TABLE u (a INT, b STRING)")
    cursor.executemany("INSERT INTO u VALUES (?, ?)", [(1, "x"), (2, None)])
    assert cursor.rowcount == 2
    assert fetch(cursor, "SELECT * FROM u") == [(1, "x"), (2, None)]


@pytest.mark.parametrize("temporary", [False, True])
def test_ingest(cursor, temporary):
    def ingest(mode, data=DATA):
        assert cursor.adbc_ingest("u", data, mode, temporary=temporary) == 3
        return fetch(cursor, "SELECT count(*), sum(n) FROM u")[0]

    data = DATA.rename_columns(["n", "s"])
    with pytest.raises(dbapi.ProgrammingError) as raised:
        ingest("append", data)
    assert raised.value.status_code == AdbcStatusCode.NOT_FOUND
    assert ingest("create_append", data) == (3, 3)
    assert ingest("append", data.select(["s", "n"]).to_reader(1)) == (6, 6)
    with pytest.raises(dbapi.ProgrammingError) as raised:
        ingest("create", data)
    assert raised.value.status_code == AdbcStatusCode.ALREADY_EXISTS
    assert ingest("replace", data.to_batches()[0]) == (3, 3)
    assert sorted(row[1:] for row in fetch(cursor, "SHOW TABLES")) == [("t", True), ("u", temporary)]


def test_a_target_name_stays_a_name(connection, cursor):
    name = "x` AS SELECT 1; DROP VIEW `t"
    cursor.adbc_ingest(name, DATA, temporary=True)
    assert connection.adbc_get_table_schema(name) == connection.adbc_get_table_schema("t") == DATA.schema


def test_metadata(connection, cursor):
    info = connection.adbc_get_info()
    assert (info["vendor_name"], info["driver_adbc_version"]) == ("Soliton", 1001000)
    assert connection.adbc_get_table_types() == ["TABLE", "VIEW"]
    assert connection.adbc_current_db_schema == "default"
    cursor.execute("CREATE TEMP VIEW view1 AS SELECT 1.5 AS x, 2 AS y")

    def tables(**filters):
        objects = connection.adbc_get_objects(**filters).read_all()
        objects.validate(full=True)
        return objects.to_pylist()[0]["catalog_db_schemas"][0]["db_schema_tables"]

    assert sorted(table["table_name"] for table in tables(depth="tables")) == ["t", "view1"]
    assert [table["table_name"] for table in tables(table_types_filter=["TABLE"])] == ["t"]
    (view,) = tables(table_name_filter="v%_", column_name_filter="y")
    assert [(c["column_name"], c["ordinal_position"], c["xdbc_type_name"]) for c in view["table_columns"]] == [
        ("y", 2, "int")
    ]
    assert tables(depth="db_schemas") is None
    assert connection.adbc_get_objects(catalog_filter="other").read_all().num_rows == 0


def test_errors(connection, cursor):
    with pytest.raises(dbapi.ProgrammingError, match=r"\[PARSE_SYNTAX_ERROR\]"):
        cursor.execute("SELECT 1 +")
    with pytest.raises(dbapi.DataError, match="DIVIDE_BY_ZERO"):
        cursor.execute("SELECT n / 0 FROM t")
    with pytest.raises(dbapi.NotSupportedError):
        connection.adbc_connection.set_autocommit(False)
    with pytest.raises(dbapi.ProgrammingError, match="threads"):
        dbapi.connect(driver=str(BUILD / "libsoliton.so"), db_kwargs={"threads": "many"})


def test_cancel(cursor):
    finished = threading.Event()

    def keep_cancelling():
        while not finished.is_set():
            cursor.adbc_cancel()
            time.sleep(0.02)

    thread = threading.Thread(target=keep_cancelling)
    thread.start()
    with pytest.raises(dbapi.OperationalError, match="QUERY_CANCELLED"):
        cursor.execute("SELECT count(*) FROM range(1000000000000000) WHERE id % 1000003 = 1000002 - id % 7")
    finished.set()
    thread.join()
    assert fetch(cursor, "SELECT 1") == [(1,)]

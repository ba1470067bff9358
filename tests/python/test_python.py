"""The Python package."""

import datetime as dt
import os
import pickle
import random
import re
import signal
import subprocess
import sys
import threading
import time
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from binding import PACKAGE_FOLDER, soliton
from shell import ENGINES

ENDLESS = "SELECT count(*) FROM range(1000000000000000) WHERE id % 1000003 = 1000002 - id % 7"


@pytest.fixture
def con():
    with soliton.connect(threads=3, time_zone="UTC") as connection:
        yield connection


@pytest.mark.parametrize("make", [pa.table, pl.DataFrame, pd.DataFrame])
def test_frames_go_in_and_out(con, make):
    data = {"k": ["a", None, "a string that is long"], "v": [1.5, 2.5, 3.5]}
    con.register("t", make(data))
    assert con.sql("SELECT * FROM t").to_arrow().to_pydict() == data
    assert con.sql("SELECT * FROM t").to_polars().to_dict(as_series=False) == data
    assert list(con.sql("SELECT v FROM t").to_pandas()["v"]) == data["v"]


def test_other_engines_read_a_result(con):
    assert duckdb.from_arrow(con.sql("SELECT id FROM range(5)")).sum("id").fetchall() == [(10,)]


def test_settings(con, tmp_path):
    con.set("fuse_aggregates", False)
    con.set("warehouse", tmp_path)
    assert (con.get("threads"), con.get("fuse_aggregates"), con.get("warehouse")) == ("3", "false", str(tmp_path))
    with pytest.raises(soliton.Error, match="thread"):
        soliton.connect(thread=2)


def test_a_script_yields_results_until_its_error(con):
    results = con.script("SELECT 1; CREATE TEMP VIEW v AS SELECT 2; SELECT * FROM v; SELECT x")
    assert [next(results).fetchall(), next(results).fetchall()] == [[(1,)], [(2,)]]
    with pytest.raises(soliton.Error) as raised:
        next(results)
    assert raised.value.error_class.startswith("UNRESOLVED_COLUMN")
    assert pickle.loads(pickle.dumps(raised.value)).position == 66


@pytest.mark.parametrize("fetch", ["to_arrow", "to_polars", "fetchall"])
def test_a_late_error_keeps_its_class(con, fetch):
    result = con.sql("SELECT 1 div (12000000 - id) FROM range(13000000)")
    for _ in range(2):
        with pytest.raises(soliton.Error, match=r"^\[DIVIDE_BY_ZERO\]"):
            getattr(result, fetch)()


def test_batches_stream_until_the_error(con):
    rows = 0
    with pytest.raises(soliton.Error, match="DIVIDE_BY_ZERO"):
        for batch in con.sql("SELECT 1 div (12000000 - id) FROM range(13000000)").batches():
            rows += batch.num_rows
    assert 0 < rows <= 12000000


def test_a_streamed_result_never_reads_as_empty(con):
    result = con.sql("SELECT id FROM range(10)")
    assert result.schema.names == ["id"]
    assert pa.table(result).num_rows == 10
    with pytest.raises(ValueError, match="already been read"):
        result.to_arrow()
    kept = con.sql("SELECT id FROM range(10)")
    assert kept.to_arrow().num_rows == pa.table(kept).num_rows == len(kept.to_polars()) == 10


def test_results_outlive_the_connection(con):
    con.register("t", pa.table({"x": range(300_000)}))
    result = con.sql("SELECT x, y.id FROM t, range(20) y")
    con.close()
    assert result.to_arrow().num_rows == 6_000_000
    with pytest.raises(soliton.Error, match="closed"):
        con.sql("SELECT 1")


@pytest.mark.parametrize(
    ("value", "type_name"),
    [
        (None, "void"),
        (True, "boolean"),
        (-(2**31), "int"),
        (2**31, "bigint"),
        (10**30, "decimal(31,0)"),
        (0.1, "double"),
        (Decimal("-12.50"), "decimal(4,2)"),
        ("it's \0 日本", "string"),
        (b"\xff", "binary"),
        (dt.date(1, 1, 1), "date"),
        (dt.datetime(1969, 12, 31, 23, 59, 59, 999999), "timestamp_ntz"),
        (dt.datetime(2024, 3, 5, tzinfo=dt.timezone(dt.timedelta(hours=9))), "timestamp"),
        (dt.time(1, 2, 3, 4), "time(6)"),
        (dt.timedelta(days=-1, microseconds=1), "interval day to second"),
        ([1, None], "array<bigint>"),
        ({"a": "a string that is long"}, "struct<a:string>"),
    ],
)
def test_parameters(con, value, type_name):
    assert con.sql("SELECT ?, typeof(?)", [value, value]).fetchall() == [(value, type_name)]
    assert con.sql("SELECT :x, typeof(:x)", {"x": value}).fetchall() == [(value, type_name)]


@pytest.mark.parametrize("engine", ENGINES)
def test_functions(con, engine):
    con.set("engine", engine)
    con.register_function("shout", lambda s, n: pc.binary_repeat(pc.utf8_upper(s), n), ["string", "bigint"], "string")
    con.register_function("or_zero", lambda x: pl.Series(x).fill_null(0), ["double"], "double")
    con.register_function("ones", lambda rows: [1] * rows, [], "bigint", volatile=True)
    rows = con.sql("SELECT shout(s, n), or_zero(n), ones() FROM VALUES ('ab', 7), ('c', NULL) t(s, n)").fetchall()
    assert rows == [("AB" * 7, 7.0, 1), (None, 0.0, 1)]


@pytest.mark.parametrize("name", ["upper", "parse_json", "from_csv", "variant_get", "input_file_name"])
def test_a_function_hides_the_built_in_one(con, name):
    con.register_function(name, pc.utf8_reverse, ["string"], "string")
    assert con.sql(f"SELECT {name}('ab')").fetchall() == [("ba",)]


def test_a_function_takes_on_no_properties_of_the_one_it_hides(con, tmp_path):
    con.register_function("startswith", lambda text, _: pc.ends_with(text, "z"), ["string", "string"], "boolean")
    con.sql(f"INSERT OVERWRITE DIRECTORY '{tmp_path}/t' USING parquet VALUES ('az'), ('b') v(s)")
    assert con.sql(f"SELECT s FROM parquet.`{tmp_path}/t` WHERE startswith(s, 'z')").fetchall() == [("az",)]


def test_functions_run_on_workers_while_polars_reads(con):
    con.register_function("twice", lambda x: pc.add(x, x), ["bigint"], "bigint")
    assert pl.DataFrame(con.sql("SELECT twice(id) AS x FROM range(5000000)"))["x"].sum() == 5000000 * 4999999


@pytest.mark.parametrize(
    ("function", "call", "message"),
    [
        (lambda x: 1 / 0, "f(id)", "FAILED_EXECUTE_UDF.*ZeroDivisionError"),
        (lambda x: x[1:], "f(id)", "as many"),
        (lambda x: x.cast(pa.string()), "f(id)", "must return bigint, not string"),
        (lambda x: x, "f(id, id)", "WRONG_NUM_ARGS"),
        (lambda x: x, "f(array(id))", "DATATYPE_MISMATCH"),
    ],
)
def test_bad_functions_are_errors(con, function, call, message):
    con.register_function("f", function, ["bigint"], "bigint")
    with pytest.raises(soliton.Error, match=message):
        con.sql(f"SELECT {call} FROM range(3)").to_arrow()


def test_another_thread_sees_progress_and_cancels(con):
    def cancel():
        while con.progress() is None:
            time.sleep(0.001)
        con.cancel()

    threading.Thread(target=cancel).start()
    with pytest.raises(soliton.Cancelled):
        con.sql(ENDLESS)
    con.set("timeout", "20ms")
    with pytest.raises(soliton.TimedOut):
        con.sql(ENDLESS)


@pytest.mark.parametrize(
    "call",
    [
        "max(repeat('a', 20000) || id LIKE '%' || repeat('a_', 100) || 'b%')",
        "max(size(array_distinct(transform(array_repeat(0, 3000), (x, i) -> sha2(string(i + id), 512)))))",
        "size(histogram_numeric(xxhash64(id), 1000000))",
    ],
)
def test_a_batch_of_slow_rows_can_be_interrupted(con, call):
    con.set("timeout", "100ms")
    start = time.process_time()
    with pytest.raises(soliton.TimedOut):
        con.sql(f"SELECT {call} FROM range(100000000)").to_arrow()
    assert time.process_time() - start < 3


@pytest.mark.parametrize("sql", [ENDLESS, f"SELECT id FROM range(9000000) UNION ALL {ENDLESS}"])
@pytest.mark.parametrize("other_handler", ["", "import polars"])
def test_ctrl_c_raises_keyboard_interrupt(sql, other_handler):
    program = f"""
import os, signal, threading, time, soliton
signal.signal(signal.SIGINT, signal.default_int_handler)
{other_handler}
con = soliton.connect()
def interrupt():
    while not con.progress() and (time.sleep(0.3) or con.progress() is None):
        pass
    os.kill(os.getpid(), {signal.SIGINT.value})
threading.Thread(target=interrupt).start()
try:
    con.sql({sql!r}).to_arrow()
except KeyboardInterrupt:
    print(con.sql("SELECT 1").fetchall())
"""
    environment = {**os.environ, "PYTHONPATH": str(PACKAGE_FOLDER)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("[(1,)]\n", "")


def test_displays_escape_text_and_lose_no_rows(con):
    result = con.sql("SELECT id, '<b>\\n' AS `<i>` FROM range(3000000)")
    page = result._repr_html_()
    assert "&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page
    assert repr(result).splitlines()[:2] == ["id  <i>", "0   <b>\\n"]
    assert result.to_arrow()["id"].combine_chunks().equals(pa.array(range(3000000)))
    assert repr(result).endswith("3,000,000 rows, the first 20 shown")
    assert repr(con.sql("SET threads = 1")) == "No result."

    (statement,) = result.profile().statements
    assert statement["produced_rows"] == 3000000
    assert "&#60;b&#62;" in result.profile()._repr_html_()
    assert con.profile().statements[0]["statement_text"] == "SET threads = 1"


@pytest.mark.parametrize(
    ("value", "shown"),
    [("DATE'+10000-01-01'", "10000-01-01"), ("array(DATE'0000-01-01')", "0000-01-01"), ("string(X'61FF')", "a\ufffd")],
)
def test_displays_show_what_python_cannot_hold(con, value, shown):
    result = con.sql(f"SELECT {value} AS v")
    assert shown in repr(result) and shown in result._repr_html_()


def test_the_missing_values_of_pandas_are_null_parameters(con):
    assert con.sql("SELECT ?, ?", [pd.NA, pd.NaT]).fetchall() == [(None, None)]


@pytest.mark.parametrize(
    ("value", "declared"), [(None, "string"), (1, "int"), (1, "double"), ([], "array<int>"), (2, "decimal(9, 2)")]
)
def test_a_list_from_a_function_takes_the_declared_type(con, value, declared):
    con.register_function("f", lambda x: [value] * len(x), ["bigint"], declared)
    assert con.sql("SELECT f(id) FROM range(1)").fetchall() == [(value,)]


@pytest.mark.parametrize(
    ("value", "declared", "text"),
    [
        (0.1, "float", "0.1"),
        (float("nan"), "float", "NaN"),
        ((1, 2), "array<int>", "[1, 2]"),
        ({"a": 0.1}, "struct<a:float,b:int>", "{0.1, null}"),
        ({"a": 1}, "map<string,int>", "{a -> 1}"),
        ([("a", 1)], "map<string,int>", "{a -> 1}"),
        (2**63, "decimal(30,0)", "9223372036854775808"),
    ],
)
def test_a_list_from_a_function_may_read_back_in_another_form(con, value, declared, text):
    con.register_function("f", lambda x: [value] * len(x), ["bigint"], declared)
    assert con.sql("SELECT string(f(id)) FROM range(1)").fetchall() == [(text,)]


@pytest.mark.parametrize(
    ("value", "declared"),
    [([1.5], "array<int>"), ({"a": 1.5}, "map<string,int>"), ({"a": 1, "b": 2}, "struct<a:int>")],
)
def test_a_list_from_a_function_loses_no_nested_value(con, value, declared):
    con.register_function("f", lambda x: [value] * len(x), ["bigint"], declared)
    with pytest.raises(soliton.Error, match="must return"):
        con.sql("SELECT f(id) FROM range(1)")


def test_a_function_returns_a_variant(con):
    con.register_function("same", lambda x: x, ["variant"], "variant")
    assert con.sql("SELECT to_json(same(parse_json('[1]')))").fetchall() == [("[1]",)]


def test_a_list_from_a_function_loses_no_fraction(con):
    con.register_function("f", lambda x: [1.5] * len(x), ["bigint"], "int")
    with pytest.raises(soliton.Error, match="must return int, not double"):
        con.sql("SELECT f(id) FROM range(1)")


@pytest.mark.parametrize(
    "work",
    [
        "repeat('a', 40 + id) || '!b' RLIKE '^(a+)+b$'",
        "repeat('a', 300000 + id) RLIKE '(a|b)[a-z]*[0-9]'",
        "repeat('a', 1500 + id) RLIKE '(a*)(a*)(a*)[a-c]*[0-9]'",
        "repeat('é', 40) || '!b' RLIKE '(é+)+b' || id || '?'",
        "to_json(array_repeat(sequence(id, 20000), 20000))",
        "hash(array_repeat(sequence(id, 100000), 100000))",
        "string(array_repeat(sequence(id, 20000), 20000))",
    ],
)
def test_a_timeout_reaches_into_the_work_on_one_value(con, work):
    con.set("timeout", "30ms")
    start = time.process_time()
    with pytest.raises(soliton.TimedOut):
        con.sql(f"SELECT {work} FROM range(1)")
    assert time.process_time() - start < 0.25


@pytest.mark.parametrize("letter", ["a", "é"])
@pytest.mark.parametrize("length", [18, 600, 5000])
def test_a_match_that_is_tried_again_with_callouts_keeps_its_groups(con, letter, length):
    text = f"{letter * length}-{letter * 18}!{letter}b"
    pattern = f"(?:({letter}+)-)?(?:{letter}{letter}?)*c|-({letter}+)+b|!(.)b" if length < 20 else "(.*)(.*)-(.{18})"
    assert con.sql("SELECT regexp_extract(?, ?, 3)", [text, pattern]).fetchall() == [(re.search(pattern, text)[3],)]


@pytest.mark.parametrize("letters", ["ab ", "aé€😀 ", "a \r\n"])
@pytest.mark.parametrize("pattern", ["a{5} +a", "(?<=a) {3}[^a]", "([^ ]+) \\1 \\1", "a{7}|\\n{6}", "(?<![^ ])a{4}"])
def test_a_long_text_is_searched_in_windows_that_miss_nothing(con, letters, pattern):
    text = "".join(random.Random(1).choices(letters, k=30000))
    found = con.sql("SELECT regexp_extract_all(?, ?, 0)", [text, pattern]).fetchall()
    assert found == [([match[0] for match in re.finditer(pattern, text)],)]


@pytest.mark.parametrize(
    ("pattern", "marked"),
    [(r"\s\w", "a\r_\r\n"), ("(?m)$", "a_\r\nb_\r\n_"), ("(?m)x|^", "_a\r\n_b\r\n"), (r"\Z", "a\r\nb_\r\n_")],
)
def test_a_match_may_start_inside_crlf_but_no_line_ends_there(con, pattern, marked):
    assert con.sql("SELECT regexp_replace(?, ?, '_')", ["a\r\nb\r\n", pattern]).fetchall() == [(marked,)]


def test_a_lambda_over_very_many_entries(con):
    sql = """SELECT transform(sequence(0, 600000), (x, i) -> if(x % 9 = 0, NULL, repeat('-', 12) || (x + i + id)))
             FROM range(1, 3)"""
    expected = [([f"{'-' * 12}{2 * x + row}" if x % 9 else None for x in range(600001)],) for row in (1, 2)]
    assert con.sql(sql).fetchall() == expected


@pytest.mark.parametrize("constant", ["sequence(1, 99999)", "array(sequence(1, 99999))", "array(repeat('a', 99999))"])
def test_a_profile_does_not_spell_a_huge_constant(con, constant):
    con.sql(f"SELECT explode({constant})").to_arrow()
    assert len(str(con.profile().statements)) < 9999


def test_calls_that_differ_at_the_end_of_a_huge_parameter_stay_apart(con):
    sql = "SELECT percentile(id, ?)[20000], percentile(id, ?)[20000] FROM range(11)"
    assert con.sql(sql, [[0.0] * 20000 + [last] for last in (0.5, 1.0)]).fetchall() == [(5, 10)]


def test_a_display_of_an_endless_result_returns(con):
    assert "or more rows" in repr(con.sql("SELECT id FROM range(1000000000000000)"))

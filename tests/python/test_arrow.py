"""Arrow data of every layout goes in, and the same values come out."""

import datetime as dt
import random
import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from binding import soliton
from shell import ENGINES

ROWS = 700


def text(rng):
    return "".join(rng.choices("abé日", k=rng.choice([0, 1, 3, 4, 6, 11, 12, 13, 40])))


def integers(bits, signed=True):
    low = -(2 ** (bits - 1)) if signed else 0
    return lambda rng: rng.choice([low, low + 2**bits - 1, rng.randrange(low, low + 2**bits)])


def decimals(precision, scale):
    return lambda rng: Decimal(f"{rng.randrange(1 - 10**precision, 10**precision)}e-{scale}")


def lists(element, size=None):
    return lambda rng: [element(rng) if rng.random() < 0.8 else None for _ in range(size or rng.randrange(4))]


def instant(rng):
    return dt.datetime(1970, 1, 1) + dt.timedelta(seconds=rng.randrange(-(10**9), 10**9))


def clock(rng):
    return instant(rng).time()


def span(rng):
    return dt.timedelta(seconds=rng.randrange(-(10**6), 10**6))


def pair(rng):
    return {"n": rng.choice([None, 1, 2]), "s": lists(text)(rng)}


PAIR = pa.struct({"n": pa.int32(), "s": pa.list_(pa.string())})
STRINGS = pa.list_(pa.string())

# The host's type, a maker of values, and the type that comes back.
LAYOUTS = [
    (pa.null(), lambda rng: None, pa.null()),
    (pa.bool_(), lambda rng: rng.random() < 0.5, pa.bool_()),
    *((pa.type_for_alias(f"int{b}"), integers(b), pa.type_for_alias(f"int{b}")) for b in (8, 16, 32, 64)),
    *((pa.type_for_alias(f"uint{b}"), integers(b, False), pa.type_for_alias(f"int{2 * b}")) for b in (8, 16, 32)),
    (pa.uint64(), integers(64, False), pa.decimal128(20, 0)),
    (pa.float16(), lambda rng: np.float16(rng.choice([6e-8, np.inf, rng.uniform(-99, 99)])), pa.float32()),
    (pa.float32(), lambda rng: rng.random(), pa.float32()),
    (pa.float64(), lambda rng: rng.random(), pa.float64()),
    (pa.decimal32(9, 2), decimals(9, 2), pa.decimal128(9, 2)),
    (pa.decimal64(18, 0), decimals(18, 0), pa.decimal128(18, 0)),
    *((kind(p, 3), decimals(p, 3), pa.decimal128(p, 3)) for kind in (pa.decimal128, pa.decimal256) for p in (5, 38)),
    *((kind, text, pa.string()) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *(
        (kind, lambda rng: text(rng).encode(), pa.binary())
        for kind in (pa.binary(), pa.large_binary(), pa.binary_view())
    ),
    (pa.binary(13), lambda rng: rng.randbytes(13), pa.binary()),
    *((kind, lambda rng: instant(rng).date(), pa.date32()) for kind in (pa.date32(), pa.date64())),
    *((pa.timestamp(unit), instant, pa.timestamp("us")) for unit in ("s", "ms", "us")),
    (pa.timestamp("ms", "Asia/Tokyo"), instant, pa.timestamp("us", "UTC")),
    *((kind, instant, kind) for kind in (pa.timestamp("ns"), pa.timestamp("ns", "UTC"))),
    *((kind, clock, kind) for kind in (pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns"))),
    *((pa.duration(unit), span, pa.duration("us")) for unit in ("s", "ms", "us", "ns")),
    (pa.month_day_nano_interval(), lambda rng: (rng.randrange(9), -3, 5000), pa.month_day_nano_interval()),
    *(
        (kind(pa.string()), lists(text), STRINGS)
        for kind in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)
    ),
    (pa.list_(pa.bool_(), 3), lists(lambda rng: rng.random() < 0.5, 3), pa.list_(pa.bool_())),
    (pa.list_(pa.dictionary(pa.int8(), pa.string())), lists(lambda rng: rng.choice("xyz")), STRINGS),
    (PAIR, pair, PAIR),
    (pa.list_(PAIR), lists(pair), pa.list_(PAIR)),
    (pa.map_(pa.int8(), PAIR), lambda rng: list(enumerate(lists(pair)(rng))), pa.map_(pa.int8(), PAIR)),
    *(
        (pa.dictionary(code, pa.string()), lambda rng: rng.choice(["", "b", "c" * 20]), pa.string())
        for code in (pa.int8(), pa.uint16(), pa.int32(), pa.uint32(), pa.int64())
    ),
    (pa.run_end_encoded(pa.int16(), pa.string()), lambda rng: rng.choice("aaaab"), pa.string()),
]


def query(table, sql="SELECT * FROM t", **settings):
    with soliton.connect(**settings) as con:
        con.register("t", table)
        result = con.sql(sql).to_arrow()
    result.validate(full=True)
    return result


@pytest.mark.parametrize(("kind", "make", "expected_type"), LAYOUTS, ids=[str(layout[0]) for layout in LAYOUTS])
@pytest.mark.parametrize("null_share", [0, 0.3])
def test_slices_and_chunks_come_back(kind, make, expected_type, null_share):
    rng = random.Random(1)
    array = pa.array([None if rng.random() < null_share else make(rng) for _ in range(ROWS)], kind)
    column = pa.chunked_array([array[3:4], array[:0], array[5:333], array[77:]])
    table = pa.table({"x": column, "i": range(len(column))})
    values = column.to_pylist()
    for engine in ENGINES:
        result = query(table, engine=engine, batch_rows=7, threads=3)
        assert result["x"].type == expected_type
        assert result["x"].to_pylist() == values
        assert query(table, "SELECT x FROM t WHERE i % 9 = 2", engine=engine)["x"].to_pylist() == values[2::9]
    with soliton.connect() as con:
        con.register("t", table, copy=True)
        assert con.sql("SELECT x FROM t").to_arrow()["x"].to_pylist() == values
    assert query(table, force_spill=True, batch_rows=50)["x"].to_pylist() == values


def test_chunks_with_their_own_dictionaries():
    chunks = [pa.array(words).dictionary_encode() for words in (["a", "b", "a"], ["b", None, "a"], ["c"])]
    with_null_entry = pa.DictionaryArray.from_arrays(pa.array([0, 1], pa.int32()), [None, "c"])
    result = query(
        pa.table({"w": pa.chunked_array([*chunks, with_null_entry])}),
        "SELECT w, count(*) n FROM t GROUP BY w ORDER BY w",
    )
    assert result.to_pydict() == {"w": [None, "a", "b", "c"], "n": [2, 3, 2, 2]}


@pytest.mark.parametrize("entries", [3, 700, 200_000])
def test_distinct_sees_each_entry_that_a_row_uses(entries):
    rng = np.random.default_rng(1)
    dictionaries = [pa.array([None, *(f"entry {i // 2 + shift}" for i in range(entries))]) for shift in (0, 1)]
    codes = [rng.integers(0, entries + 1, 3000, dtype=np.int32) for _ in range(6)]
    words = pa.chunked_array([pa.DictionaryArray.from_arrays(c, dictionaries[i // 2 % 2]) for i, c in enumerate(codes)])
    result = query(pa.table({"w": words}), "SELECT DISTINCT w FROM t", batch_rows=300)["w"].to_pylist()
    assert sorted(result, key=str) == sorted(set(words.to_pylist()), key=str)


@pytest.mark.parametrize(
    ("condition", "passes"),
    [
        ("n < 90", lambda i: i % 100 < 90),
        ("n < 3", lambda i: i % 100 < 3),
        ("i < 3000 OR n = 1", lambda i: i < 3000 or i % 100 == 1),
        ("s LIKE '%5' AND n < 10", lambda i: i % 100 == 5),
        ("s <> 'number 0' AND 100 div n > 20", lambda i: 0 < i % 100 < 5),
        ("length(s) > 0 AND n <> 0 AND 100 div n > 20 AND i > 200", lambda i: 0 < i % 100 < 5 and i > 200),
        ("d > 97 AND i IN (SELECT id * 2 FROM range(300))", lambda i: i % 100 == 98 and i < 600),
        ("s IN (SELECT 'number ' || id FROM range(2)) AND i > 5000", lambda i: i % 100 < 2 and i > 5000),
    ],
)
def test_filters_run_in_stages_with_the_same_rows_and_errors(condition, passes):
    numbers = pa.array([i % 100 for i in range(9000)], pa.int32())
    words = [f"number {n}" for n in numbers]
    table = pa.table({"i": range(9000), "n": numbers, "s": words, "d": numbers.cast(pa.decimal128(12, 2))})
    expected = table.filter([passes(i) for i in range(9000)])
    assert query(table, f"SELECT * FROM t WHERE {condition} ORDER BY i").equals(expected)
    assert query(table, f"SELECT i FROM t WHERE {condition} ORDER BY i")["i"].equals(expected["i"])


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
@pytest.mark.parametrize("wanted", ["", "7", "seven 77", "seventy 77", "a long beginning, and 7"])
def test_strings_are_sifted_before_they_are_converted(kind, wanted):
    rng = random.Random(1)
    others = [None, "x" + wanted, "x" + wanted[1:], wanted[:-1] + "x", *map(str, range(30))]
    words = [wanted, *rng.choices([wanted, *others], k=3000), *[wanted] * 300]
    table = pa.table({"i": range(len(words)), "s": pa.array(words, kind)})
    for first, condition, step in [(0, "", 1), (5, "AND i % 3 = 2", 3)]:
        result = query(table[first:], f"SELECT i FROM t WHERE s = '{wanted}' {condition}", batch_rows=50)
        assert result["i"].to_pylist() == [i for i in range(first, len(words), step) if words[i] == wanted]


@pytest.mark.parametrize("share", [0.001, 0.1, 0.3, 0.9])
def test_rows_keep_their_order_as_the_share_that_pass_changes(share):
    shares = np.repeat([share, 1, 0, share, 0.5, share], 20_000)
    passes = np.random.default_rng(1).random(len(shares)) < shares
    ids = pa.array(range(len(shares)))
    table = pa.table({"i": ids, "s": ids.cast(pa.string()), "p": passes.astype(np.int32)})
    for settings in ({"batch_rows": 16}, {"batch_rows": 100, "force_spill": True}, {}):
        assert query(table, "SELECT * FROM t WHERE p = 1", threads=3, **settings).equals(table.filter(passes))
        assert query(table, "SELECT count(*) FROM t WHERE p = 1", **settings)[0][0].as_py() == passes.sum()


def test_few_rows_from_many_morsels_come_in_few_batches():
    table = pa.table({"i": range(200_000)})
    result = query(table, "SELECT i FROM t WHERE i % 1000 = 0", batch_rows=8, threads=2)
    assert result["i"].to_pylist() == list(range(0, 200_000, 1000))
    assert result["i"].num_chunks < 10


@pytest.mark.parametrize("shape", ["few", "scattered", "sorted", "with a common value", "unique"])
def test_distinct_values_are_estimated(shape):
    rng = np.random.default_rng(1)
    scattered = rng.integers(0, 100_000, 500_000)
    values = {
        "few": scattered % 30,
        "scattered": scattered,
        "sorted": np.sort(scattered),
        "with a common value": scattered * (rng.random(len(scattered)) < 0.7),
        "unique": rng.permutation(len(scattered)),
    }[shape]
    plan = query(pa.table({"v": values}), "EXPLAIN SELECT DISTINCT v FROM t")[0][0].as_py()
    assert 0.6 < int(re.findall(r"~(\d+) rows", plan)[0]) / len(np.unique(values)) < 1.6


def test_input_is_read_in_place_and_released():
    numbers = np.arange(10)
    before = pa.total_allocated_bytes()
    con = soliton.connect()
    con.register("t", pa.table({"x": numbers, "held": pa.array(["text"] * 10)}))
    assert con.sql("SELECT max(x) FROM t WHERE x > 5").fetchall() == [(9,)]
    numbers[0] = 100
    assert con.sql("SELECT max(x) FROM t WHERE x > 50").fetchall() == [(100,)]
    assert pa.total_allocated_bytes() > before
    con.unregister("t")
    assert pa.total_allocated_bytes() <= before


def test_a_one_shot_stream_serves_a_self_join():
    schema = pa.schema({"x": pa.int64()})
    reader = pa.RecordBatchReader.from_batches(schema, (pa.record_batch([[i]], schema=schema) for i in range(50)))
    assert query(reader, "SELECT count(*) n FROM t a JOIN t b ON a.x = b.x + 1")["n"].to_pylist() == [49]


def test_a_copied_stream_may_outgrow_memory(tmp_path):
    held = []

    def batches():
        for start in range(0, 6_000_000, 100_000):
            held.append(pa.total_allocated_bytes())
            yield pa.record_batch({"x": pa.arange(start, start + 100_000)})

    con = soliton.connect(memory_limit="32MB", temp_dir=tmp_path)
    con.register("t", pa.RecordBatchReader.from_batches(pa.schema({"x": pa.int64()}), batches()), copy=True)
    assert max(held) - held[0] < 2_000_000
    con.sql("INSERT INTO t VALUES (-1)")
    assert con.sql("SELECT count(*), sum(x) FROM t").fetchall() == [(6_000_001, 3_000_000 * 5_999_999 - 1)]


def test_a_failing_stream_registers_nothing():
    def batches():
        yield pa.record_batch({"x": [1]})
        raise OSError("the source broke")

    con = soliton.connect()
    with pytest.raises(soliton.Error, match="the source broke"):
        con.register("t", pa.RecordBatchReader.from_batches(pa.schema({"x": pa.int64()}), batches()))
    assert con.sql("SHOW TABLES").fetchall() == []


def test_an_unreadable_column_blocks_only_its_readers():
    union = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])
    table = pa.table({"ok": [1], "u": union, "huge": pa.array([1], pa.decimal256(50, 0))})
    assert query(table, "SELECT ok FROM t").num_rows == 1
    for column in ("u", "huge"):
        with pytest.raises(soliton.Unsupported, match=f"`{column}`"):
            query(table, f"SELECT {column} FROM t")


def buffers(*arrays):
    return [None, *(pa.py_buffer(np.array(numbers, np.int32)) for numbers in arrays)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: pa.DictionaryArray.from_arrays(pa.array([0, 5], pa.int32()), ["a"], safe=False),
        lambda: pa.DictionaryArray.from_arrays(pa.array([None, -1], pa.int8()), ["a"], safe=False),
        lambda: pa.DictionaryArray.from_arrays(pa.array([-128], pa.int8()), ["a"] * 200, safe=False),
        lambda: pa.DictionaryArray.from_arrays(pa.array([None, 1], pa.int64()), ["a"], safe=False),
        lambda: pa.Array.from_buffers(pa.string(), 3, buffers([0, 900, 2, 4], [0])),
        lambda: pa.Array.from_buffers(pa.string_view(), 1, buffers([20, 0, 0, 9000], [0] * 8)),
        lambda: pa.Array.from_buffers(pa.list_(pa.int64()), 2, buffers([0, 900, 1]), children=[pa.array([1])]),
        lambda: pa.array([2**62], pa.timestamp("s")),
    ],
)
def test_malformed_data_is_refused(make):
    with pytest.raises(soliton.Error, match=r"INVALID_ARROW_DATA.*`x`"):
        query(pa.record_batch({"x": make()}))


def test_empty_input_keeps_its_schema():
    table = pa.table({"x": pa.array([], pa.int32()), "s": pa.array([], STRINGS)})
    assert query(table).equals(table)
    assert query(table, "SELECT count(*) n FROM t")["n"].to_pylist() == [0]


NEAR_TWINS = ["a" * length for length in range(41)] + [
    "a" * place + "b" + "a" * (length - place - 1) for length in range(41) for place in range(length)
]


@pytest.mark.parametrize("colliding_hash", [False, True])
@pytest.mark.parametrize("keys", ["s", "s, length(s)"])
def test_string_keys_that_differ_in_one_byte(keys, colliding_hash):
    connection = soliton.connect(colliding_hash=colliding_hash)
    connection.register("t", pa.table({"s": NEAR_TWINS * 5}))
    groups = connection.sql(f"SELECT s, count(*) FROM t GROUP BY {keys}").fetchall()
    assert sorted(groups) == sorted((text, 5) for text in NEAR_TWINS)


@pytest.mark.parametrize("chunk_rows", [1, 7, 1000])
def test_prefixes_of_every_length_over_many_chunks(chunk_rows):
    connection = soliton.connect()
    table = pa.table({"s": [*NEAR_TWINS, None], "n": pa.nulls(len(NEAR_TWINS) + 1)})
    connection.register("t", pa.Table.from_batches(table.to_batches(chunk_rows)))
    for prefix in ("a" * length for length in range(30)):
        found = connection.sql("SELECT s, n FROM t WHERE startswith(s, ?)", [prefix]).fetchall()
        assert found == [(text, None) for text in NEAR_TWINS if text.startswith(prefix)]

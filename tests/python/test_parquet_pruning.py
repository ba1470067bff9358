"""Statistics and indexes save reading, and never change an answer."""

import random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import shell
from test_parquet import FLAT, flat_table

pytestmark = pytest.mark.sanitized

ROWS = 40_000
COUNTERS = ["read_row_groups", "pruned_row_groups", "read_rows", "read_bytes"]


def measure(sql, path):
    """The query's single value, and its counters by name."""
    history = f"SELECT {', '.join(COUNTERS)} FROM system.query.history"
    answer, counters = shell.results(f"{sql}; {history}", {"t": path}, threads=1)
    return answer["rows"][0][0], dict(zip(COUNTERS, counters["rows"][0], strict=True))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Four row groups of ten pages. `id` ascends, and `even` is shuffled and has a Bloom filter."""
    even = random.Random(1).sample(range(0, 2 * ROWS, 2), ROWS)
    text = [f"{number:0100}" for number in even]
    pair = pa.StructArray.from_arrays([pa.array(range(ROWS)), text], ["id", "text"])
    file = tmp_path_factory.mktemp("pruning") / "t.parquet"
    pq.write_table(
        pa.table({"id": range(ROWS), "even": even, "text": text, "pair": pair}),
        file,
        compression="none",
        use_dictionary=False,
        row_group_size=10_000,
        max_rows_per_page=1000,
        write_page_index=True,
        bloom_filter_options={"even": {"ndv": 10_000, "fpp": 0.0001}},
    )
    return file


def test_row_groups_and_pages_are_pruned_by_bounds(path):
    answer, counters = measure("SELECT sum(even * 0 + id) FROM t WHERE id BETWEEN 12500 AND 13100", path)
    assert answer == sum(range(12500, 13101))
    assert (counters["read_row_groups"], counters["pruned_row_groups"], counters["read_rows"]) == (1, 3, 2000)


def test_row_groups_are_pruned_by_bloom_filters(path):
    for condition, matches in [("even = 5001", 0), ("even IN (5001, 5002)", 1), ("even = 7001 OR even = 9000", 1)]:
        answer, counters = measure(f"SELECT count(*) FROM t WHERE {condition}", path)
        assert (answer, counters["read_row_groups"]) == (matches, matches)


def test_a_proven_filter_reads_nothing(path):
    answer, counters = measure("SELECT count(*) FROM t WHERE id >= 10000", path)
    assert (answer, counters["read_bytes"]) == (30_000, 0)


def test_extremes_and_counts_come_from_footers(tmp_path):
    for name, values in {"a": [5, None, 9, 7], "b": [None, None], "c": [-3, 2]}.items():
        pq.write_table(pa.table({"v": pa.array(values, pa.int32())}), tmp_path / f"{name}.parquet", row_group_size=2)
    pq.write_table(pa.table({"other": [1]}), tmp_path / "d.parquet")
    answer, counters = measure("SELECT array(min(v), max(v), count(v), count(*)) FROM t", tmp_path)
    assert (answer, counters["read_rows"]) == ([-3, 9, 5, 9], 0)


def test_only_the_pages_of_surviving_rows_are_read(path):
    answer, counters = measure("SELECT max(text) FROM t WHERE even % 80000 = 124", path)
    assert answer == f"{124:0100}"
    assert counters["read_bytes"] < ROWS * 20


def test_pages_are_not_read_if_no_dictionary_entry_passes(tmp_path):
    words = random.Random(1).choices([f"word {number}" for number in range(200)], k=500_000)
    words[-7:] = ["needle", None, "word 1", "word 2", "word 3", "needle", None]
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"word": words}), path, row_group_size=100_000)
    for condition, matches in [("word LIKE '%dle'", 2), ("nvl(word, 'needle') LIKE '%dle'", 4), ("word LIKE '%x'", 0)]:
        answer, counters = measure(f"SELECT count(*) FROM t WHERE {condition}", path)
        assert answer == matches
        assert counters["read_bytes"] < 250_000


def test_unused_struct_fields_are_not_read(path):
    answer, counters = measure("SELECT sum(pair.id) FROM t", path)
    assert answer == sum(range(ROWS))
    assert counters["read_bytes"] < ROWS * 10


def test_struct_fields_prune_too(path):
    answer, counters = measure("SELECT max(pair.text) IS NOT NULL FROM t WHERE pair.id = 12500", path)
    assert (answer, counters["read_row_groups"], counters["read_rows"]) == (True, 1, 1000)


@pytest.mark.parametrize(("direction", "first"), [("ASC", 0), ("DESC", ROWS - 1)])
def test_a_top_n_reads_only_the_row_groups_that_can_matter(path, direction, first):
    answer, counters = measure(f"SELECT id, text FROM t ORDER BY id {direction} LIMIT 3", path)
    assert (answer, counters["read_row_groups"]) == (first, 1)


@pytest.mark.parametrize("name", ["int16", "double", "decimal38_small", "string", "boolean"])
@pytest.mark.parametrize("null_share", [0.02, 0.98])
def test_a_top_n_agrees_with_a_whole_sort(tmp_path, name, null_share):
    table = flat_table(null_share, 40, 1000).select(["id", "dice", name]).rename_columns(["id", "dice", "v"])
    pq.write_table(table.slice(0, 500), tmp_path / "a.parquet", row_group_size=100)
    pq.write_table(table.slice(500).sort_by("v"), tmp_path / "b.parquet", row_group_size=50, use_dictionary=False)
    orders = [f"{direction} NULLS {place}" for direction in ("ASC", "DESC") for place in ("FIRST", "LAST")]
    queries = [f"SELECT id FROM t WHERE dice < 90 ORDER BY v {order}, id DESC" for order in orders]
    whole = shell.results(";".join(queries), {"t": tmp_path})
    for limit in (3, 40):
        tops = shell.results(";".join(f"{query} LIMIT {limit}" for query in queries), {"t": tmp_path}, batch_rows=16)
        assert [top["rows"] for top in tops] == [result["rows"][:limit] for result in whole]


def test_a_joins_keys_prune(path):
    answer, counters = measure("SELECT count(even) FROM t JOIN range(25000, 25010) AS r ON t.id = r.id", path)
    assert (answer, counters["read_rows"] < 2000) == (10, True)


@pytest.mark.parametrize("name", [name for name in FLAT if "nanos" not in name])
def test_pruning_agrees_with_testing_every_row(tmp_path, name):
    column = flat_table(0.1, 150, 400)[name].combine_chunks()
    keys = column.storage if name == "uuid" else column.cast(pa.float32()) if name == "float16" else column
    file = tmp_path / "t.parquet"
    pq.write_table(
        pa.table({"v": column.take(pc.sort_indices(keys))}),
        file,
        row_group_size=100,
        max_rows_per_page=20,
        write_page_index=True,
        bloom_filter_options={} if name == "boolean" else {"v": {"ndv": 100}},
    )
    is_binary = name in ("binary", "fixed")
    spelled = "hex(v)" if is_binary else "CAST(v AS STRING)"
    found = shell.rows(f"SELECT {spelled} FROM t WHERE v IS NOT NULL", {"t": file})
    kind = shell.rows("DESCRIBE QUERY SELECT v FROM t", {"t": file})[0][1]
    conditions = ["v IS NULL"]
    for (text,) in [found[0], found[-1], *random.Random(1).sample(found, 4)]:
        literal = f"X'{text}'" if is_binary else f"CAST('{text}' AS {kind})"
        conditions += [f"v {operator} {literal}" for operator in ("=", "<", ">", "<=", ">=", "<>")]
    script = "".join(f"SELECT count(*) FROM t WHERE {condition};" for condition in conditions)
    script += f"SELECT {', '.join(f'count_if({condition})' for condition in conditions)} FROM t"
    *pruned, tested = shell.results(script, {"t": file})
    assert [result["rows"][0][0] for result in pruned] == tested["rows"][0]

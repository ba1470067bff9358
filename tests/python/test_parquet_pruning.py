"""Statistics and indexes save reading, and never change an answer."""

import random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import shell
from test_parquet import FLAT, flat_table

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

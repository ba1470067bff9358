"""Rewrites that need large inputs to fire: joins on an OR, top rows by their keys, and groups under a LIMIT."""

import oracle
import pyarrow.parquet as pq
import pytest
from shell import explain, results, rows

EVENTS = """SELECT i AS id, i * 7919 % 100003 AS k, IF(i % 50000 = 7, NULL, i * 31 % 9973) AS few_nulls,
                   IF(i % 50000 = 9, i, NULL) AS few_values, IF(i % 70000 = 1, 'NaN'::DOUBLE, i % 977 / 8) AS x,
                   'a' || i % 13 AS a, 'b' || i % 1009 AS b, 'c' || i % 3 AS c, md5(i::TEXT) || md5(i::TEXT) AS d
            FROM range(300000) r(i)"""
SIDE = """SELECT i AS id, NULLIF(i * {0} % 211, 5) AS p, NULLIF(i * {0} % 97, 6) AS q, 's' || i * {0} % 301 AS s
          FROM range({1}) r(i)"""
NESTED = """SELECT i AS id, IF(i % 7 = 0, NULL, {'a': NULLIF(i % 5, 1),
                   'z': IF(i % 3 = 0, NULL, {'q': 'q' || i % 4, 'l': [i]}),
                   'b': i}) AS s, {'a': i % 9} AS t FROM range(500) r(i)"""


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shortcuts")
    contents = {"events": EVENTS, "l": SIDE.format(3, 400), "r": SIDE.format(7, 150), "nested": NESTED}
    for name, sql in contents.items():
        pq.write_table(oracle.connect({}).sql(sql).to_arrow_table(), folder / f"{name}.parquet", row_group_size=40000)
    return {name: folder / f"{name}.parquet" for name in contents}


@pytest.fixture(scope="module")
def duck(tables):
    return oracle.connect(tables)


def check(sql, note, tables, duck):
    assert note in explain(sql, tables, "ANALYZE") + explain(sql, tables, "EXTENDED")
    oracle.assert_same_rows(rows(sql, tables), duck.execute(sql).fetchall(), sql)


@pytest.mark.parametrize(
    "condition",
    [
        "l.p = r.p OR l.q = r.q",
        "l.p IN (r.p, r.q)",
        "l.p = r.p OR r.q IS NULL",
        "((l.p = r.p AND l.q < r.q) OR l.s = r.s OR l.q = r.q) AND l.id > r.id",
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        "SELECT * FROM l JOIN r ON {}",
        "SELECT l.id, r.s FROM l LEFT JOIN (SELECT * FROM r ORDER BY id LIMIT 99) r ON {}",
        "SELECT l.id, r.id FROM (SELECT DISTINCT * FROM l) l FULL JOIN r ON {}",
        "SELECT id FROM l WHERE EXISTS (SELECT 1 FROM r WHERE {})",
        "SELECT id FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE {})",
        "SELECT id, EXISTS (SELECT 1 FROM r WHERE {}) FROM l",
    ],
)
def test_join_on_alternatives(form, condition, tables, duck):
    check(form.format(condition), "a join for each of", tables, duck)


@pytest.mark.parametrize(
    "order",
    [
        "k DESC",
        "few_nulls NULLS FIRST",
        "few_nulls DESC NULLS LAST",
        "few_values NULLS FIRST",
        "x DESC",
        "b",
        "few_values NULLS LAST",
        "c DESC, few_values DESC NULLS LAST",
        "k * 3 % 1000",
    ],
)
def test_top_rows_are_found_by_their_keys(order, tables, duck):
    sql = f"SELECT id, a, b, c, d, k, few_values, few_nulls FROM events ORDER BY {order}, id LIMIT 6 OFFSET 2"
    check(sql, "top keys found", tables, duck)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT DISTINCT b, few_values FROM events",
        "SELECT k, few_values, COUNT(*), SUM(id) FROM events GROUP BY k, few_values",
    ],
)
def test_limit_takes_whole_groups(sql, tables, duck):
    assert "groups chosen" in explain(f"{sql} LIMIT 20 OFFSET 3", tables, "ANALYZE")
    found = {tuple(row) for row in rows(f"{sql} LIMIT 20 OFFSET 3", tables)}
    assert len(found) == 20
    assert found <= set(duck.execute(sql).fetchall())


def test_limit_finds_groups_that_come_late(tables, duck):
    check("SELECT DISTINCT few_values FROM events LIMIT 7", "HashAggregate", tables, duck)


def test_footers_answer_the_calls_that_they_can(tables, duck):
    check("SELECT MAX(k), SUM(k), MIN(x), COUNT(few_nulls), COUNT(*) FROM events", "2 calls need no row", tables, duck)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT s.z.q, SUM(s.a), MAX(t.a), COUNT(s), COUNT(s.z.l) FROM nested GROUP BY 1",
        "SELECT l.id, n.y.q FROM l LEFT JOIN (SELECT s.z AS y, t FROM nested WHERE s.b > 9) n ON l.p = n.t.a",
        "SELECT COUNT(s.z.q), MIN(s.b), MAX(s.a) FROM nested",
        "SELECT s.z.q, s.b FROM (SELECT * FROM nested ORDER BY s.b DESC NULLS LAST LIMIT 9) n",
    ],
)
def test_struct_members_are_columns(sql, tables, duck):
    check(sql, "reads s.z.q alone", tables, duck)


@pytest.mark.parametrize("keys", ["t", "s.z, t.a", "s"])
def test_structs_are_grouped_by_their_fields(keys, tables):
    sql = f"SELECT {keys}, COUNT(*), MIN(id) AS least FROM nested GROUP BY {keys} ORDER BY least"
    assert "groups by the fields" in explain(sql, tables, "EXTENDED")
    assert results(sql, tables) == results(sql, tables, prune_fields=False)


@pytest.mark.parametrize("offset", [40_000, 79_998, 299_997, 300_000, 10**9])
def test_offset_skips_row_groups(offset, tables):
    sql = f"SELECT id FROM events LIMIT 5 OFFSET {offset}"
    assert "from the offset's row group" in explain(sql, tables, "ANALYZE")
    assert rows(sql, tables) == [[row] for row in range(offset, min(offset + 5, 300_000))]


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL"])
def test_top_rows_of_a_join(kind, tables, duck):
    sql = f"""SELECT e.id, l.id FROM events e {kind} JOIN l ON few_nulls = l.id * 30
              ORDER BY k DESC NULLS FIRST, 1, 2 LIMIT 99"""
    check(sql, "top rows", tables, duck)


@pytest.mark.parametrize("probe_rows", [3, 2000, 300_000])
def test_probe_rows_are_dealt_out_in_a_join_with_no_keys(probe_rows, tables, duck):
    sql = f"""SELECT COUNT(*), SUM(e.id), SUM(r.id) FROM (SELECT * FROM events WHERE id < {probe_rows}) e
              FULL JOIN r ON (e.k + r.id) % 1000 = 7"""
    oracle.assert_same_rows(rows(sql, tables, threads=2), duck.execute(sql).fetchall(), sql)


@pytest.mark.parametrize("key", ["c", "k", "b || a"])
def test_large_states_are_merged_on_all_threads(key, tables, duck):
    sql = f"""SELECT COUNT(*), MIN(least), MAX(latest), SUM(middle) FROM
              (SELECT MIN(d) AS least, MAX_BY(d, id) AS latest, MEDIAN(id) AS middle FROM events GROUP BY {key}) g"""
    oracle.assert_same_rows(rows(sql, tables, threads=2), duck.execute(sql).fetchall(), sql)


@pytest.mark.parametrize(
    "order", ["k", "k DESC", "NULLIF(k, 7) NULLS FIRST", "NULLIF(k, 0) DESC NULLS LAST", "id DESC"]
)
def test_top_groups_are_bounded_by_the_first_rows(order, tables, duck):
    key = order.split(" DESC")[0].split(" NULLS")[0]
    sql = f"SELECT {key}, c, COUNT(*), MAX(b) FROM events GROUP BY 1, 2 ORDER BY {order}, c LIMIT 9 OFFSET 1"
    check(sql, "groups bounded", tables, duck)


def test_top_rows_of_a_union(tables, duck):
    sql = "SELECT id, k FROM events UNION ALL SELECT p, id FROM l ORDER BY k DESC, id LIMIT 9 OFFSET 4"
    check(sql, "only the first rows of events", tables, duck)


@pytest.mark.parametrize(
    "condition", ["l.p = r.q OR (r.q IS NULL AND l.p IS NULL)", "l.p IS NULL AND r.q IS NULL OR r.q = l.p"]
)
def test_equal_or_both_null_is_a_key(condition, tables, duck):
    check(f"SELECT l.id, r.id FROM l LEFT JOIN r ON {condition}", "<=>", tables, duck)
    assert "a join for each" not in explain(f"SELECT 1 FROM l JOIN r ON {condition}", tables, "EXTENDED")


def test_join_on_a_key_or_a_filter(tables, duck):
    check("SELECT l.id, r.id FROM l JOIN r ON l.p IS NULL OR l.p = r.p", "a join for each of", tables, duck)


@pytest.mark.parametrize("probe_rows", [200_000, 400_000])
def test_a_join_with_no_keys_keeps_the_order_of_its_rows(probe_rows):
    pairs = f"range({probe_rows}) a(i), range(64) b(j) WHERE (i + j) % 64 = 0"
    assert rows(f"SELECT i FROM {pairs} LIMIT 3", threads=2) == [[0], [1], [2]]
    draws = f"SELECT SUM(i * CAST(rand(7) * 100 AS INT)) FROM {pairs}"
    assert rows(draws, threads=2) == rows(draws, threads=2)

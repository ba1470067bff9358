"""Work that is several times the memory limit spills, gives the same answer, and stays near the limit."""

import json
import os
import subprocess

import pytest
from shell import BUILD, QueryError, rows

LIMIT_MB = 64
PROCESS_MB = 40  # code, stacks and the allocator's own
ROWS = "(SELECT id, xxhash64(id) h, concat('a string with the number ', id) s FROM range(3000000))"
QUERIES = {
    "aggregate": f"SELECT count(*), max(n) FROM (SELECT s, h, count(*) n FROM {ROWS} GROUP BY 1, 2)",
    "distinct": f"SELECT count(DISTINCT s), count(DISTINCT h) FROM {ROWS}",
    "join": f"SELECT count(*), max(b.s) FROM {ROWS} a FULL JOIN {ROWS} b ON a.h = b.h AND a.s <= b.s",
    "one heavy key": f"SELECT count(*), max(a.s) FROM {ROWS} a FULL JOIN {ROWS} b ON sign(a.id) = b.id",
    "merge join": f"SELECT /*+ MERGE(a) */ count(*), max(b.s) FROM {ROWS} a JOIN {ROWS} b ON a.h = b.h AND a.s <= b.s",
    "sort": f"SELECT s FROM {ROWS} ORDER BY h OFFSET 2999998",
    "window": f"SELECT max(p) FROM (SELECT lag(s) OVER (PARTITION BY id % 999 ORDER BY h) p FROM {ROWS})",
    "one window partition": f"""SELECT max(p), sum(r), max(t), max(u) FROM (SELECT lag(s) OVER w p, rank() OVER w r,
        sum(id) OVER w t, count(*) OVER (PARTITION BY id < 9) u FROM {ROWS} WINDOW w AS (ORDER BY h))""",
    "shared": f"WITH c AS (SELECT s, h + rand() r FROM {ROWS}) SELECT max(s) FROM c WHERE r > (SELECT avg(r) FROM c)",
    "temporary table": f"CREATE TEMP TABLE t AS {ROWS}; SELECT max(s), count(h) FROM t",
}
SPILLED = "SELECT sum(spilled_local_bytes) FROM system.query.history"


@pytest.mark.parametrize("name", QUERIES)
def test_work_spills(name, tmp_path):
    settings = [f"memory_limit={LIMIT_MB}MB", f"temp_dir={tmp_path}", "threads=2"]
    command = [BUILD / "soliton", "--format", "json", *(f"--set={setting}" for setting in settings)]
    peak = tmp_path.with_suffix(".peak")
    measured = ["/usr/bin/time", "--format=%M", f"--output={peak}", *command, "-c", f"{QUERIES[name]}; {SPILLED}"]
    answer, spilled = (json.loads(line)["rows"] for line in subprocess.check_output(measured).splitlines())
    assert answer == rows(QUERIES[name])
    assert spilled[0][0] > 0
    assert int(peak.read_text()) / 1024 < LIMIT_MB + PROCESS_MB
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize(
    ("call", "count", "greatest"),
    [
        ("mode(id % 500, true) OVER (ORDER BY id)", 8000, 0),
        ("median(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)", 5000, 4999),
        ("median(id) OVER (PARTITION BY id % 150)", 5000000, 2500049),
    ],
)
def test_window_states_do_not_pile_up(call, count, greatest):
    sql = f"SELECT max(m) FROM (SELECT {call} m FROM range({count}))"
    assert rows(sql, memory_limit="48MB", threads=1) == [[greatest]]


def test_what_cannot_spill_fails_cleanly():
    with pytest.raises(QueryError, match=r"OUT_OF_MEMORY.*memory_limit"):
        rows(f"SELECT collect_list(s) FROM {ROWS}", memory_limit="16MB")


def test_a_missing_temp_dir_is_named(tmp_path):
    with pytest.raises(QueryError, match=r"IO_ERROR.*missing"):
        rows("SELECT id FROM range(9) ORDER BY -id", force_spill=True, temp_dir=tmp_path / "missing")

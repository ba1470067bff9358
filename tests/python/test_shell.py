"""The shell: its options, formats, errors, profiles, comparisons and prompt."""

import csv
import io
import json
import os
import pty
import select
import subprocess

import pytest
import shell
from shell import BUILD, ROOT

pytestmark = pytest.mark.sanitized

ZEROS = ROOT / "tests" / "cases" / "files" / "zeros.parquet"


def soliton(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stdin": subprocess.DEVNULL, **options}
    return subprocess.run([BUILD / "soliton", *arguments], stderr=subprocess.PIPE, text=True, timeout=120, **options)


def test_csv():
    script = """SELECT NULL AS a, '' AS `b,"`, 'x"y\\r\\n' AS c, array(1, 2) AS d, 1e10 AS e; SET threads = 1;
                SELECT id FROM range(0); SELECT 1.50 AS n"""
    assert shell.run(script) == 'a,"b,""",c,d,e\n,"","x""y\r\n","[1, 2]",1.0E10\nid\nn\n1.50\n'


def test_json():
    (result,) = shell.results("""SELECT 1 AS `"`, 1.50 AS d, double('nan') AS n, '\\u0001é\\\\' AS s, X'FF' AS b,
                                 map(1, named_struct('a', array(true, NULL))) AS m""")
    assert result["columns"][:2] == [{"name": '"', "type": "int"}, {"name": "d", "type": "decimal(3,2)"}]
    assert result["rows"] == [[1, "1.50", "NaN", "\x01é\\", "\ufffd", [[1, {"a": [True, None]}]]]]


@pytest.mark.parametrize("settings", [{}, {"force_spill": True}, {"batch_rows": 100}])
def test_large_results_keep_their_order(settings):
    sql = "SELECT id FROM range(400000)"
    assert shell.run(sql, threads=4, **settings).split() == ["id", *map(str, range(400000))]
    assert shell.rows(sql, threads=4, **settings) == [[i] for i in range(400000)]


def test_table_aligns_wide_characters_and_escapes_controls():
    assert shell.run("SELECT * FROM VALUES ('日本語', 1), ('\\u001b[', NULL) t(s, n)", output="table").splitlines() == [
        "┌────────┬──────┐",
        "│ s      │    n │",
        "├────────┼──────┤",
        "│ 日本語 │    1 │",
        "│ \\x1B[  │ NULL │",
        "└────────┴──────┘",
        "2 rows",
    ]


def test_an_error_points_at_its_place_after_earlier_results(tmp_path):
    script = tmp_path / "script.sql"
    script.write_text("\ufeffSELECT 1 AS a;\nSELECT '日本', nope;\nSELECT 3")
    done = soliton("--format", "csv", script)
    assert (done.returncode, done.stdout) == (1, "a\n1\n")
    assert done.stderr.startswith("[UNRESOLVED_COLUMN")
    assert done.stderr.splitlines()[1:] == [f"{script}, line 2, column 14:", "  SELECT '日本', nope;", " " * 17 + "^"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--nope"], "--nope"),
        (["-c"], "needs a value"),
        (["--table", "t"], "NAME=PATH"),
        (["--set", "engine=steam"], "steam"),
        (["--format", "xml"], "xml"),
        (["missing.sql"], "missing.sql"),
        (["--table", "t=missing", "-c", "SELECT * FROM t"], "missing"),
        (["-xc", "SELECT 1"], "no option -x."),
        (["SELECT 1"], "follows -c"),
        ([ZEROS], "--table NAME=PATH"),
        (["--ab", "threads=1", "-c", "SELECT 1"], "KEY=A,B"),
        (["--profile", "missing/p.json", "-c", "SELECT 1"], "missing/p.json"),
    ],
)
def test_bad_usage(arguments, message):
    done = soliton(*arguments)
    assert done.returncode == 1 and done.stderr.startswith("[") and message in done.stderr


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        done = soliton("-c", "SELECT 1", stdout=full)
    assert done.returncode == 1 and done.stderr.startswith("[IO_ERROR]")


def test_the_man_page_has_every_option():
    page = (ROOT / "api" / "shell" / "soliton.1").read_text().replace("\\-", "-")
    options = {word.rstrip(",") for word in soliton("--help").stdout.split() if word.startswith("--")}
    assert len(options) > 5 and all(option in page for option in options)


def test_history_and_describe():
    script = """SELECT count(x) FROM t WHERE x < 9; CREATE TEMP TABLE u AS SELECT * FROM t;
                SELECT statement_text, execution_status, read_files, read_bytes > 0, produced_rows
                FROM system.query.history;
                DESCRIBE QUERY SELECT sum(1.5) AS s, array(x) AS a FROM u GROUP BY x"""
    _, history, columns = shell.results(script, {"t": ZEROS})
    assert history["rows"] == [
        ["SELECT count(x) FROM t WHERE x < 9", "FINISHED", 1, True, 1],
        ["CREATE TEMP TABLE u AS SELECT * FROM t", "FINISHED", 1, True, 6],
    ]
    assert [column["name"] for column in columns["columns"]] == ["col_name", "data_type"]
    assert columns["rows"] == [["s", "decimal(12,1)"], ["a", "array<double>"]]


def test_explain_modes():
    sql = "SELECT x, count(*) FROM t GROUP BY x"
    headings = [line for line in shell.explain(sql, {"t": ZEROS}, "EXTENDED").splitlines() if line.startswith("==")]
    assert [heading.split()[1] for heading in headings] == ["Parsed", "Analyzed", "Optimized", "Physical", "Rewrites"]
    analyzed = shell.explain(sql, {"t": ZEROS}, "ANALYZE")
    assert "[rows=3 " in analyzed and "read_rows=6" in analyzed
    assert "Physical" in shell.explain("SELECT 1 div (id - id) FROM range(5)")


def test_profiles(tmp_path):
    sql = "SELECT x AS `</pre><script>`, count(*) FROM t WHERE string(x) <> '<img src=x>' GROUP BY x; SELECT 1 / 0"
    for name in ("p.json", "p.html"):
        assert soliton("--table", f"t={ZEROS}", "--profile", tmp_path / name, "-c", sql).returncode == 1
    good, bad = json.loads((tmp_path / "p.json").read_text())["statements"]
    assert good["operators"][good["roots"][-1]]["rows"] == good["produced_rows"] == 2
    assert sum(operator.get("read_rows", 0) for operator in good["operators"]) == good["read_rows"] == 6
    assert bad["execution_status"] == "FAILED" and bad["error_message"].startswith("[DIVIDE_BY_ZERO]")
    page = (tmp_path / "p.html").read_text()
    assert "HashAggregate" in page and "<script" not in page and "<img" not in page and "http" not in page


def test_ab_reports_agreeing_runs():
    script = """CREATE TEMP TABLE t AS SELECT id % 5 AS k, sqrt(id) AS x FROM range(30000);
                SELECT k, sum(x), approx_percentile(x, 0.5, 100) + 1 FROM t GROUP BY k"""
    done = soliton("--format", "csv", "--set", "batch_rows=100", "--ab", "threads=1,4", "-c", script)
    first, second = csv.DictReader(io.StringIO(done.stdout))
    assert (first["setting"], second["setting"], first["ratio"]) == ("threads=1", "threads=4", "1.00")
    assert float(second["min_ms"]) <= float(second["median_ms"]) <= float(second["max_ms"])
    assert int(second["read_rows"]) >= 30000


def test_ab_allows_a_percentile_its_error_in_ranks():
    """Values double every 20 ranks, so the sketches of two orders of rows are far apart."""
    script = """CREATE TEMP TABLE t AS SELECT pow(2, id / 20) AS x FROM range(20000)
                ORDER BY hash(id, hour(TIMESTAMP'2024-01-01 00:00:00Z'));
                SELECT approx_percentile(x, array(0.1, 0.3, 0.5, 0.7, 0.9), 10) FROM t"""
    assert shell.rows(script, time_zone="UTC") != shell.rows(script, time_zone="Asia/Tokyo")
    assert soliton("--ab", "time_zone=UTC,Asia/Tokyo", "-c", script).returncode == 0


def test_ab_notices_a_small_difference_in_a_percentile():
    sql = "SELECT approx_percentile(id + hour(TIMESTAMP'2024-01-01 00:00:00Z'), 0.5) AS p FROM range(100000)"
    assert "(49999) against (50008)" in soliton("--ab", "time_zone=UTC,Asia/Tokyo", "-c", sql).stderr


def test_ab_fails_on_different_results():
    done = soliton(
        "--ab", "time_zone=UTC,Asia/Tokyo", "-c", "SELECT 1; SELECT hour(TIMESTAMP'2024-01-01 00:00:00Z') AS h"
    )
    assert done.returncode == 1
    assert done.stderr.startswith("[RESULTS_DIFFER] Query 2") and "(0) against (9)" in done.stderr


class Terminal:
    def __init__(self, home):
        self.fd, other = pty.openpty()
        command = ["setsid", "--ctty", "--wait", BUILD / "soliton", "--table", f"measurements={ZEROS}"]
        environment = {**os.environ, "HOME": str(home), "TERM": "xterm"}
        self.process = subprocess.Popen(command, stdin=other, stdout=other, stderr=other, env=environment)
        os.close(other)
        self.expect("soliton> ")

    def expect(self, *texts):
        seen = b""
        for text in map(str.encode, texts):
            while text not in seen:
                assert select.select([self.fd], [], [], 60)[0], seen
                seen += os.read(self.fd, 4096)
            seen = seen.partition(text)[2]

    def type(self, keys, *expected):
        os.write(self.fd, keys.encode())
        self.expect(*expected)


def test_the_prompt(tmp_path):
    terminal = Terminal(tmp_path)
    try:
        terminal.type("sele\t ';' AS s, count(*) * 111\n", "... ")
        terminal.type("FROM m\t;\n", "666", "Time:", "soliton> ")
        terminal.type("SELECT 'abandoned", "abandoned")
        terminal.type("\x03", "soliton> ")
        terminal.type("SELECT max(id % 1000003) FROM range(1000000000000000);\n", "░")
        terminal.type("\x03", "[QUERY_CANCELLED]", "soliton> ")
        terminal.type(".format csv\n", "\n", "soliton> ")
        terminal.type("SELECT 6 * 7, 'é';\n", "42,é", "soliton> ")
        terminal.type("\x1b[A\n", "42,é", "soliton> ")
        terminal.type(".quit\n")
        assert terminal.process.wait(60) == 0
    finally:
        terminal.process.kill()
    assert (tmp_path / ".soliton_history").stat().st_mode & 0o077 == 0

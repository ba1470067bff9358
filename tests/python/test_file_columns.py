"""`_metadata` and input_file_name()."""

from collections import Counter
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from lakehouse import write_delta, write_hive, write_iceberg
from shell import QueryError, rows

TABLE = pa.table({"n": range(30), "part": [n % 3 for n in range(30)], "file_name": ["own"] * 30})


@pytest.mark.parametrize(
    "write",
    [
        lambda root: write_hive(root, TABLE, ["part"], rows_per_file=4),
        lambda root: write_delta(root, TABLE, ["part"]),
        lambda root: write_iceberg(root, TABLE, []),
    ],
)
def test_each_row_knows_its_file(tmp_path, write):
    root = tmp_path / "t"
    write(root)
    tables = {"t": root}
    files = {n: path for path in root.rglob("*.parquet") for n in pq.ParquetFile(path).read(["n"])["n"].to_pylist()}
    sql = "SELECT n, file_name, a._metadata.file_name, _metadata.file_size, input_file_name() FROM t a ORDER BY n"
    assert rows(sql, tables) == [
        [n, "own", files[n].name, files[n].stat().st_size, f"file://{quote(str(files[n]), '/=')}"] for n in range(30)
    ]
    counts = Counter(f"file:{path}" for n, path in files.items() if n % 3 == 1)
    assert dict(rows("SELECT _metadata.file_path, count(*) FROM t WHERE part = 1 GROUP BY 1", tables)) == counts
    assert len(rows("SELECT * FROM t WHERE _metadata.file_size > 0", tables)[0]) == 3


def test_what_has_no_single_file_is_refused(tmp_path):
    pq.write_table(TABLE, tmp_path / "t.parquet")
    for sql, error in [
        ("SELECT input_file_name() FROM t a, t b", "MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION"),
        ("SELECT input_file_name() FROM (SELECT n FROM t)", "UNSUPPORTED_FEATURE"),
        ("SELECT _metadata FROM range(1)", "UNRESOLVED_COLUMN"),
    ]:
        with pytest.raises(QueryError, match=error):
            rows(sql, {"t": tmp_path / "t.parquet"})

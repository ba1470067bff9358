"""Every Delta, Iceberg and Hudi table of the corpus gives its expected rows."""

import json
import random
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.table import StaticTable
from pyiceberg.table.metadata import TableMetadataUtil
from shell import QueryError, explain, results, rows, run, sample
from table_rules import embedded_manifests, hudi_rows, iceberg_rows

pytestmark = pytest.mark.sanitized


def entries(corpus, format):
    return [entry for entry in json.loads((corpus / "manifest.json").read_text()) if entry["format"] == format]


def contents(path, columns="*", as_of=""):
    return sorted(rows(f"SELECT {columns} FROM t {as_of}", {"t": path}), key=json.dumps)


def test_row_counts(corpus):
    for entry in entries(corpus, "delta") + entries(corpus, "iceberg") + entries(corpus, "hudi"):
        tables = {"t": corpus / entry["path"]}
        if "merge-on-read" in entry["features"]:
            with pytest.raises(QueryError, match="merge-on-read"):
                rows("SELECT * FROM t", tables)
            continue
        versions = entry.get("rows_by_version", {})
        script = "".join(f"SELECT count(*) FROM t VERSION AS OF {version};" for version in versions)
        *old, count, everything = results(script + "SELECT count(*) FROM t; SELECT * FROM t", tables)
        assert [result["rows"][0][0] for result in old] == list(versions.values()), entry["path"]
        assert count["rows"][0][0] == len(everything["rows"]) == entry["rows"], entry["path"]


def test_delta_values(corpus):
    for entry in entries(corpus, "delta"):
        if "expected_parquet" not in entry:
            continue
        expected = corpus / entry["expected_parquet"]
        names = [f"`{row[0]}`" for row in rows("DESCRIBE QUERY SELECT * FROM t", {"t": expected})]
        if "as_timestamp" in entry.get("note", ""):
            names.remove("`as_timestamp`")
            assert ["2021-09-08 11:11:11"] in contents(corpus / entry["path"], "as_timestamp")
        assert contents(corpus / entry["path"], ",".join(names)) == contents(expected, ",".join(names)), entry["path"]


def test_delta_widened_values(corpus, tmp_path):
    for name in ["type-widening", "type-widening-nested"]:
        root = corpus / "delta" / name
        stored = sorted((pq.read_table(path) for path in root.glob("*.parquet")), key=lambda table: table.nbytes)
        pq.write_table(
            pa.concat_tables(table.cast(stored[-1].schema) for table in stored), tmp_path / "expected.parquet"
        )
        assert contents(root) == contents(tmp_path / "expected.parquet")


class MovedFileIO(PyArrowFileIO):
    def __init__(self, location, root):
        super().__init__()
        self.marker, self.root = location.rsplit("/", 1)[1] + "/", root

    def new_input(self, location):
        return super().new_input(str(self.root / location.rsplit(self.marker, 1)[1]))


def iceberg_oracle(root, entry):
    text = (root / entry["metadata_file"]).read_text()
    io = MovedFileIO(entry["location"], root)
    if "embedded-manifest-list" in entry["features"]:
        document = json.loads(text)
        [snapshot] = [one for one in document.pop("snapshots") if one["snapshot-id"] == document["current-snapshot-id"]]
        return iceberg_rows(TableMetadataUtil.parse_obj(document), io, embedded_manifests(snapshot))
    metadata = TableMetadataUtil.parse_raw(text)
    if {"position-deletes", "equality-deletes"} & set(entry["features"]):
        return iceberg_rows(metadata, io, metadata.current_snapshot().manifests(io))
    return StaticTable(("t",), metadata, "", io, None).scan().to_arrow()


def test_iceberg_values(corpus, tmp_path):
    for entry in entries(corpus, "iceberg"):
        root = corpus / entry["path"]
        pq.write_table(iceberg_oracle(root, entry), tmp_path / "expected.parquet")
        expected = contents(tmp_path / "expected.parquet")
        assert len(expected) == entry["rows"], entry["path"]
        assert contents(root) == expected, entry["path"]
        assert contents(root / entry["metadata_file"]) == expected, entry["path"]


def test_hudi_values(corpus, tmp_path):
    for entry in entries(corpus, "hudi"):
        if "copy-on-write" in entry["features"]:
            pq.write_table(hudi_rows(corpus / entry["path"]), tmp_path / "expected.parquet")
            assert contents(corpus / entry["path"]) == contents(tmp_path / "expected.parquet"), entry["path"]


def test_hudi_ignores_uncommitted_files_and_travels_in_time(corpus, tmp_path):
    root = shutil.copytree(
        corpus / "hudi/cow_v6_simplekeygen_nonhivestyle_overwritetable", tmp_path / "t", copy_function=shutil.copyfile
    )
    assert contents(root, "id") == [[4]]
    assert contents(root, "id", "VERSION AS OF 20240707001301554") == [[1], [2], [3]]
    assert contents(root, "id", "TIMESTAMP AS OF '2024-07-07 00:13:02.5'") == [[1], [2], [3], [4]]
    (root / ".hoodie/20240707001303088.replacecommit").unlink()
    assert contents(root, "id") == [[1], [2], [3], [4]]


def test_hudi_merge_on_read_is_read_once_compacted(corpus, tmp_path):
    root = shutil.copytree(corpus / "hudi/mor_v6_nonpartitioned", tmp_path / "t", copy_function=shutil.copyfile)
    for base in list(root.glob("*.parquet")):
        shutil.copyfile(base, root / f"{base.name.rsplit('_', 1)[0]}_20990101000000000.parquet")
    (root / ".hoodie/20990101000000000.compaction.inflight").touch()
    with pytest.raises(QueryError, match="pending log files"):
        contents(root)
    (root / ".hoodie/20990101000000000.commit").touch()
    assert contents(root, "id") == [[1], [2], [3], [4]]


def test_hudi_tables_join_by_partition(corpus):
    tables = {
        "a": corpus / "hudi/cow_v8_simplekeygen_nonhivestyle",
        "b": corpus / "hudi/cow_v6_complexkeygen_hivestyle",
    }
    query = "SELECT a.id, b.id FROM a JOIN b ON a.byteField = b.byteField ORDER BY 1, 2"
    no_broadcast = {"spark.sql.autoBroadcastJoinThreshold": -1}
    plan = explain(query, tables, **no_broadcast)
    assert "PartitionJoin" in plan
    assert "Exchange" not in plan[plan.index("PartitionJoin") :]
    assert rows(query, tables, **no_broadcast) == [[1, 1], [1, 3], [2, 2], [3, 1], [3, 3], [4, 4]]


def test_damaged_metadata_gives_clean_errors(corpus, tmp_path):
    generator = random.Random(8)
    names = ["delta/v2-checkpoint-json", "delta/table-with-dv-small", "delta/table_with_column_mapping"]
    names += ["iceberg/v3_deletion_vectors", "iceberg/v2_equality_and_position_deletes", "iceberg/v1_hour_identity"]
    names += ["hudi/cow_v9_txns_simple_overwrite"]
    failures = 0
    for name in names:
        root = shutil.copytree(corpus / name, tmp_path / name, copy_function=shutil.copyfile)
        suffixes = {".json", ".avro", ".bin", ".puffin", ".properties", ".replacecommit"}
        files = sorted(path for path in root.rglob("*") if path.suffix in suffixes and path.stat().st_size)
        for _ in range(sample(1500, 30)):
            path = generator.choice(files)
            original = path.read_bytes()
            damaged = bytearray(original)
            position = generator.randrange(len(original))
            damaged[position] = generator.choice([generator.randrange(256), damaged[position] ^ 1])
            path.write_bytes(damaged if generator.random() < 0.8 else original[:position])
            try:
                run("SELECT * FROM t", {"t": root})
            except QueryError:
                failures += 1
            path.write_bytes(original)
    assert failures > len(names)

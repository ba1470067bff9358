"""Hive folders, and tables that deltalake and pyiceberg wrote."""

import base64
import gzip
import json
import os
import re
import shutil
import struct
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from lakehouse import create_iceberg, write_delta, write_iceberg
from pyiceberg.manifest import DataFile
from pyiceberg.transforms import (
    BucketTransform,
    DayTransform,
    HourTransform,
    IdentityTransform,
    MonthTransform,
    TruncateTransform,
    YearTransform,
)
from pyiceberg.types import LongType, StringType
from pyroaring import BitMap64
from shell import QueryError, explain, results, rows

pytestmark = pytest.mark.sanitized

TYPES = pa.table(
    {
        "id": [1, 2, 3, 4],
        "flag": [True, False, None, True],
        "small": pa.array([-7, 0, None, 2**31 - 1], pa.int32()),
        "real": [1.5, float("nan"), None, 2.5],
        "money": pa.array([Decimal("14.20"), Decimal("0.01"), None, Decimal("99999.99")], pa.decimal128(9, 2)),
        "huge": pa.array(
            [Decimal("12345678901234567890.123"), Decimal("-1.001"), None, Decimal(0)], pa.decimal128(30, 3)
        ),
        "text": ["a/b %20+é", "z" * 50, None, "k=v"],
        "day": [date(2024, 2, 29), date(1969, 12, 31), None, date(1970, 1, 1)],
        "instant": pa.array(
            [
                datetime(2024, 1, 1, 1, 2, 3, 456789),
                datetime(1969, 12, 31, 23, 59, 59, 999999),
                None,
                datetime(2000, 1, 1),
            ],
            pa.timestamp("us", "UTC"),
        ),
        "clock": pa.array(
            [datetime(2024, 1, 1, 1, 2, 3, 456789), datetime(1960, 1, 1), None, datetime(2000, 1, 1)],
            pa.timestamp("us"),
        ),
        "nested": [{"a": [1, None], "b": "x"}, None, {"a": None, "b": None}, {"a": [], "b": "y"}],
    }
)


def table_rows(root, query="SELECT * FROM t ORDER BY 1"):
    return rows(query, {"t": root})


def error_of(root, query="SELECT * FROM t"):
    with pytest.raises(QueryError) as error:
        table_rows(root, query)
    return str(error.value)


def write_files(root, *names):
    for number, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"n": [number]}), root / name)


def files_read(root, condition):
    return int(
        re.search(r"read_files=(\d+)", explain(f"SELECT * FROM t WHERE {condition}", {"t": root}, "ANALYZE")).group(1)
    )


def assert_every_value_is_found(root, tmp_path):
    """A filter on each value must find its row, whatever partitions and statistics claim."""
    pq.write_table(TYPES, tmp_path / "plain.parquet")
    described = table_rows(root, "DESCRIBE QUERY SELECT * FROM t")
    script = "SELECT * FROM t ORDER BY id;"
    for row in table_rows(tmp_path / "plain.parquet"):
        for (name, type_name), value in list(zip(described, row, strict=True))[:-1]:
            condition = "IS NULL" if value is None else f"= CAST('{value}' AS {type_name})"
            script += f"SELECT id FROM t WHERE {name} {condition} ORDER BY id;"
    assert results(script, {"t": root}) == results(script, {"t": tmp_path / "plain.parquet"})


@pytest.mark.parametrize(
    ("values", "type_name"),
    [
        (["1", "-02", "__HIVE_DEFAULT_PARTITION__"], "int"),
        (["1", "3000000000"], "bigint"),
        (["3000000000", "1" * 22], "decimal(22,0)"),
        (["1", "1.5"], "double"),
        (["3000000000", "1.5"], "string"),
        (["2024-02-29"], "date"),
        (["2023-02-29"], "string"),
        (["2024-02-29", "2024-02-29 01%3A02%3A03"], "timestamp"),
        (["2024-02-29", "1"], "string"),
        (["true"], "string"),
    ],
)
def test_hive_types(tmp_path, values, type_name):
    write_files(tmp_path, *[f"k={value}/a.parquet" for value in values])
    assert table_rows(tmp_path, "DESCRIBE QUERY SELECT * FROM t") == [["n", "bigint"], ["k", type_name]]


def test_hive_listing(tmp_path):
    write_files(tmp_path, "t/a.parquet", "t/b[1].parquet", "t/_c.parquet", "t/.d.parquet", "t/other/e.parquet")
    (tmp_path / "t/empty.parquet").touch()
    assert table_rows(tmp_path / "t") == [[0], [1]]
    assert table_rows(tmp_path / "t/b[1].parquet") == [[1]]
    assert table_rows(tmp_path / "t/{a,other/e}.parquet") == [[0], [4]]
    assert "PATH_NOT_FOUND" in error_of(tmp_path / "t/*.orc")
    write_files(tmp_path, "u/a=1/x.parquet", "u/b=1/x.parquet")
    assert "CONFLICTING_PARTITION_COLUMN_NAMES" in error_of(tmp_path / "u")


def test_a_glob_skips_empty_files(tmp_path):
    write_files(tmp_path, "b.parquet")
    (tmp_path / "a.parquet").touch()
    assert table_rows(tmp_path / "*.parquet") == [[0]]


def test_a_column_of_nulls_takes_its_type_from_a_later_file(tmp_path):
    records = [
        {"n": 0, "text": None, "list": [], "struct": {"a": None}, "never": None},
        {"n": 1, "text": "x", "list": [], "struct": {"a": None}, "never": None},
        {"n": 2, "text": None, "list": [7], "struct": {"a": True}, "never": None},
        {"n": 3, "text": None, "list": None, "struct": None, "never": None},
    ]
    for record in records:
        pq.write_table(pa.Table.from_pylist([record]), tmp_path / f"{record['n']}.parquet")
    assert table_rows(tmp_path) == [list(record.values()) for record in records]


def test_a_table_is_never_read_as_plain_parquet(tmp_path):
    delta = write_delta(tmp_path / "d", pa.table({"k": [1], "v": [2]}), ["k"])
    iceberg = write_iceberg(tmp_path / "i", pa.table({"v": [2]}), [])
    for path in [delta, delta / "k=1", delta / "*/*.parquet", iceberg, iceberg / "data", tmp_path]:
        with pytest.raises(QueryError, match="INCOMPATIBLE_TABLE_FORMAT"):
            rows(f"SELECT * FROM parquet.`{path}`")


@pytest.mark.parametrize("columns", [["id"], ["flag", "small", "money", "text", "day", "instant", "clock"]])
def test_delta_types(tmp_path, columns):
    root = write_delta(tmp_path / "t", TYPES, columns)
    assert_every_value_is_found(root, tmp_path)
    DeltaTable(root).create_checkpoint()
    (root / "_delta_log" / f"{0:020}.json").unlink()
    assert_every_value_is_found(root, tmp_path)


def test_delta_history_and_skipping(tmp_path):
    for version in range(4):
        write_deltalake(tmp_path, pa.table({"n": [version]}), mode="append")
    DeltaTable(tmp_path).delete("n = 1")
    for version in range(5):
        os.utime(
            tmp_path / "_delta_log" / f"{version:020}.json", (0, datetime(2020, 1, 1 + version, tzinfo=UTC).timestamp())
        )
    assert table_rows(tmp_path) == [[0], [2], [3]]
    assert table_rows(tmp_path, "SELECT max(n) FROM t VERSION AS OF 1") == [[1]]
    assert table_rows(tmp_path, "SELECT max(n) FROM t TIMESTAMP AS OF '2020-01-03 12:00:00'") == [[2]]
    assert "DELTA_VERSION_NOT_FOUND" in error_of(tmp_path, "SELECT * FROM t VERSION AS OF 5")
    assert "EARLIER" in error_of(tmp_path, "SELECT * FROM t TIMESTAMP AS OF '2019-01-01'")
    assert files_read(tmp_path, "n = 2") == 1
    (tmp_path / "_delta_log" / f"{2:020}.json").unlink()
    assert "commit 2 is missing" in error_of(tmp_path)


def add_commit(root, version, *actions):
    (root / "_delta_log" / f"{version:020}.json").write_text("\n".join(map(json.dumps, actions)))


def protocol(feature):
    return {
        "protocol": {
            "minReaderVersion": 3,
            "minWriterVersion": 7,
            "readerFeatures": [feature],
            "writerFeatures": [feature],
        }
    }


def test_delta_inline_deletion_vector(tmp_path):
    write_deltalake(tmp_path, pa.table({"n": range(200_000)}))
    actions = map(json.loads, (tmp_path / "_delta_log" / f"{0:020}.json").read_text().splitlines())
    add = next(action["add"] for action in actions if "add" in action)
    deleted = BitMap64([0, *range(5, 70_000), *range(140_000, 160_000, 3)])
    deleted.run_optimize()
    payload = struct.pack("<I", 1681511377) + deleted.serialize()
    base85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
    z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
    text = base64.b85encode(payload, pad=True).decode().translate(str.maketrans(base85, z85))
    vector = {"storageType": "i", "pathOrInlineDv": text, "sizeInBytes": len(payload), "cardinality": len(deleted)}
    add_commit(tmp_path, 1, protocol("deletionVectors"), {"add": {**add, "deletionVector": vector}}, {"remove": add})
    kept = set(range(200_000)) - set(deleted)
    assert table_rows(tmp_path, "SELECT count(*), min(n), sum(n) FROM t") == [[len(kept), 1, sum(kept)]]
    assert table_rows(tmp_path, "SELECT _metadata.file_name, count(*) FROM t GROUP BY 1") == [[add["path"], len(kept)]]


def test_delta_binary_partition_values_are_the_bytes_of_their_text(tmp_path):
    """The protocol's escapes are JSON's, as Spark reads them. A backslash that is left after those is data."""
    write_deltalake(tmp_path, pa.table({"n": [1], "b": [b"x"]}), partition_by=["b"])
    actions = map(json.loads, (tmp_path / "_delta_log" / f"{0:020}.json").read_text().splitlines())
    added = next(action["add"] for action in actions if "add" in action)
    for version, text in enumerate(["\x00\x01é", "\\u0041"], start=1):
        add_commit(tmp_path, version, {"add": {**added, "partitionValues": {"b": text}}})
        assert table_rows(tmp_path, "SELECT hex(b) FROM t") == [[text.encode().hex().upper()]]


def test_delta_refuses_unknown_features_by_name(tmp_path):
    write_deltalake(tmp_path, pa.table({"n": [1]}))
    add_commit(tmp_path, 1, protocol("catalogManaged"))
    assert "reader feature 'catalogManaged'" in error_of(tmp_path)


@pytest.mark.parametrize(
    "fields",
    [
        [(name, IdentityTransform()) for name in ["flag", "small", "money", "text", "day", "instant", "clock"]],
        [(name, BucketTransform(1000)) for name in ["id", "small", "money", "huge", "text", "day", "instant"]],
        [
            ("id", TruncateTransform(2)),
            ("small", TruncateTransform(10)),
            ("money", TruncateTransform(50)),
            ("text", TruncateTransform(3)),
        ],
        [("day", YearTransform()), ("instant", HourTransform()), ("clock", MonthTransform())],
        [("day", DayTransform()), ("instant", DayTransform()), ("clock", YearTransform())],
    ],
)
@pytest.mark.parametrize("metrics", ["full", "none"])
def test_iceberg_types_and_transforms(tmp_path, fields, metrics):
    table = create_iceberg(tmp_path / "t", TYPES.schema, fields)
    table.transaction().set_properties({"write.metadata.metrics.default": metrics}).commit_transaction()
    table.append(TYPES)
    assert_every_value_is_found(tmp_path / "t", tmp_path)
    assert files_read(tmp_path / "t", "id = 1 AND small = -7 AND day = '2024-02-29'") == 1


@pytest.mark.parametrize("codec", ["gzip", "zstd", "null"])
def test_iceberg_evolution_and_history(tmp_path, codec):
    first = pa.table({"n": pa.array([1], pa.int32()), "old": ["a"], "at": [time(1, 2, 3)]})
    table = create_iceberg(tmp_path / "t", first.schema)
    table.transaction().set_properties({"write.avro.compression-codec": codec}).commit_transaction()
    assert table_rows(tmp_path / "t") == []
    table.append(first)
    snapshot = table.current_snapshot()
    table.manage_snapshots().create_tag(snapshot.snapshot_id, "start").commit()
    with table.update_schema() as update:
        update.update_column("n", LongType()).rename_column("old", "new")
    with table.update_schema() as update:
        update.add_column("old", StringType())
    with table.update_spec() as update:
        update.add_identity("new")
    table.append(pa.table({"n": [2**40], "new": ["b"], "at": [time(4)], "old": ["c"]}))

    moved = shutil.move(tmp_path / "t", tmp_path / "moved")
    assert table_rows(moved) == [[1, "a", "01:02:03", None], [2**40, "b", "04:00:00", "c"]]
    assert table_rows(moved, "SELECT new FROM t WHERE n = 1") == [["a"]]
    when = datetime.fromtimestamp(snapshot.timestamp_ms / 1000, UTC).isoformat()
    for as_of in [f"VERSION AS OF {snapshot.snapshot_id}", "VERSION AS OF 'start'", f"TIMESTAMP AS OF '{when}'"]:
        assert table_rows(moved, f"SELECT n, old FROM t {as_of}") == [[1, "a"]]
    assert "SNAPSHOT_NOT_FOUND" in error_of(moved, "SELECT * FROM t VERSION AS OF 5")


@pytest.mark.parametrize(
    ("direction", "keys", "sorts"), [("asc", [1, 2, 2, 3], 0), ("asc", [3, 2, 1, 2], 0), ("desc", [3, 2, 2, 1], 2)]
)
def test_iceberg_sort_order_saves_a_merge_join_its_sorts(tmp_path, monkeypatch, direction, keys, sorts):
    data = pa.table({"part": [1] * len(keys), "k": keys})
    table = create_iceberg(tmp_path / "t", data.schema, [("part", IdentityTransform())])
    with table.update_sort_order() as update:
        getattr(update.asc("part", IdentityTransform()), direction)("k", IdentityTransform())
    describe = DataFile.from_args
    order_id = table.sort_order().order_id
    monkeypatch.setattr(DataFile, "from_args", lambda **fields: describe(**fields | {"sort_order_id": order_id}))
    table.append(data)
    query = "SELECT /*+ MERGE(a) */ count(*) FROM t a JOIN t b ON a.part = b.part AND a.k = b.k"
    plan = explain(query, {"t": tmp_path / "t"})
    assert "SortMergeJoin" in plan
    assert plan.count("- Sort ") == sorts, plan
    assert table_rows(tmp_path / "t", query) == [[6]]


def test_iceberg_imported_files_are_read_by_name_mapping(tmp_path):
    write_files(tmp_path, "imported.parquet")
    table = create_iceberg(tmp_path / "t", pa.schema({"n": pa.int64()}))
    table.add_files([f"file://{tmp_path}/imported.parquet"])
    with table.update_schema() as update:
        update.rename_column("n", "m")
    pq.write_table(pa.table({"m": [1]}), tmp_path / "later.parquet")
    table.add_files([f"file://{tmp_path}/later.parquet"])
    assert table_rows(tmp_path / "t", "SELECT m FROM t ORDER BY m") == [[0], [1]]


@pytest.mark.parametrize("name", ["日付", "é-x", "1st", "a.b"])
def test_partition_columns_and_values_may_hold_any_character(tmp_path, name):
    data = pa.table({"n": [1, 2], name: ["a\0b", "é/ %"]})
    write_delta(tmp_path / "delta", data, [name])
    write_iceberg(tmp_path / "iceberg", data, [(name, IdentityTransform())])
    assert table_rows(tmp_path / "delta") == table_rows(tmp_path / "iceberg") == [[1, "a\0b"], [2, "é/ %"]]


def test_iceberg_variants(tmp_path):
    seven = {"metadata": b"\x01\x00\x00", "value": b"\x0c\x07"}
    write_iceberg(tmp_path / "t", pa.table({"v": [seven, None]}), [])
    path = max((tmp_path / "t/metadata").glob("*.metadata.json"))
    metadata = json.loads(path.read_text())
    metadata["format-version"] = 3
    metadata["schemas"][0]["fields"][0]["type"] = "variant"
    path.write_text(json.dumps(metadata))
    assert table_rows(path, "SELECT CAST(v AS INT) FROM t ORDER BY 1") == [[None], [7]]


def test_iceberg_initial_defaults(tmp_path):
    write_iceberg(tmp_path / "t", pa.table({"n": [1]}), [])
    point = [{"id": 101, "name": "x", "type": "int", "initial-default": 7}, {"id": 102, "name": "y", "type": "int"}]
    defaults = [
        ("boolean", True, "true"),
        ("float", 1.5, "1.5"),
        ("decimal(9, 2)", "14.20", "14.20"),
        ("date", "2017-11-16", "2017-11-16"),
        ("time", "22:31:08.123456", "22:31:08.123456"),
        ("timestamptz", "2017-11-16T22:31:08.5+01:00", "2017-11-16 21:31:08.5"),
        ("binary", "6869", "hi"),
        ("uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", "f79c3e09-677c-4bbd-a479-3f349cb785e7"),
        ({"type": "struct", "fields": point}, {}, "{7, null}"),
        ({"type": "list", "element-id": 103, "element": "int"}, [1, None], "[1, null]"),
        (
            {"type": "map", "key-id": 104, "key": "string", "value-id": 105, "value": "long"},
            {"keys": ["a"], "values": [2]},
            "{a -> 2}",
        ),
    ]
    path = max((tmp_path / "t/metadata").glob("*.metadata.json"))
    metadata = json.loads(path.read_text())
    metadata["format-version"] = 3
    for number, (type, default, _) in enumerate(defaults):
        metadata["schemas"][0]["fields"].append(
            {"id": 10 + number, "name": f"c{number}", "type": type, "initial-default": default}
        )
    metadata["schemas"][0]["fields"].append({"id": 99, "name": "anything", "type": "variant"})
    path.write_bytes(gzip.compress(json.dumps(metadata).encode()))
    columns = ", ".join(f"CAST(c{number} AS STRING)" for number in range(len(defaults)))
    assert table_rows(path, f"SELECT {columns} FROM t") == [[text for _, _, text in defaults]]

"""Fills a folder with the fuzz targets' tables, and with a subfolder of seeds for each target."""

import json
import shutil
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "python"))

import pyarrow as pa  # noqa: E402
import pyarrow.parquet as pq  # noqa: E402
from deltalake import DeltaTable  # noqa: E402
from lakehouse import create_iceberg, write_delta  # noqa: E402
from pyiceberg.transforms import BucketTransform, IdentityTransform  # noqa: E402
from test_parquet_damage import seed_files  # noqa: E402

ROWS = pa.table(
    {
        "id": range(20),
        "p": [n % 2 for n in range(20)],
        "s": [None if n % 5 == 0 else "word " * n for n in range(20)],
        "v": [{"a": [n / 2, None]} for n in range(20)],
    }
)


def write_hudi(root):
    instant, name = "20300101000000000", "f0-0_0-1-1_20300101000000000.parquet"
    (root / ".hoodie").mkdir(parents=True)
    pq.write_table(ROWS, root / name)
    (root / ".hoodie_partition_metadata").write_text(f"commitTime={instant}\npartitionDepth=0\n")
    (root / ".hoodie/hoodie.properties").write_text("hoodie.table.type=COPY_ON_WRITE\nhoodie.table.version=6\n")
    fields = [{"name": name, "type": ["null", "long"]} for name in ("id", "p")]
    commit = {
        "partitionToWriteStats": {"": [{"fileId": "f0-0", "path": name}]},
        "extraMetadata": {"schema": json.dumps({"type": "record", "name": "t", "fields": fields})},
    }
    (root / f".hoodie/{instant}.commit").write_text(json.dumps(commit))


def write_tables(folder):
    """Returns each table's name with each of its metadata files."""
    DeltaTable(write_delta(folder / "delta", ROWS, ["p"])).create_checkpoint()
    write_delta(folder / "delta", ROWS, ["p"])
    iceberg = create_iceberg(folder / "iceberg", ROWS.schema, [("p", IdentityTransform()), ("id", BucketTransform(2))])
    with iceberg.transaction() as transaction:
        transaction.set_properties({"write.avro.compression-codec": "null"})
    iceberg.append(ROWS)
    write_hudi(folder / "hudi")
    places = {"delta": "_delta_log", "iceberg": "metadata", "hudi": ".hoodie"}
    return [(table, path) for table, place in places.items() for path in sorted((folder / table / place).iterdir())]


def write_frames(folder):
    text = (TESTS.parent / "README.md").read_bytes()
    numbers = b"".join((n * n % 1009).to_bytes(8, "little") for n in range(2000))
    for number, data in enumerate([text, text[:300], numbers, text[:2000] * 90 + numbers]):
        for level in (-1, 1, 5, 19):
            (folder / f"{number}_{level}").write_bytes(pa.Codec("zstd", level).compress(data, asbytes=True))


def main():
    folder = Path(sys.argv[1]).resolve()
    shutil.rmtree(folder, ignore_errors=True)
    for target in ("sql", "parquet", "tables", "zstd"):
        (folder / target).mkdir(parents=True)

    pq.write_table(ROWS, folder / "sql.parquet")
    lines = [line for path in sorted(TESTS.glob("sql/*.sql")) for line in path.read_text().splitlines(True)]
    statements = "".join(line for line in lines if not line.startswith("--")).split(";\n")
    for number, statement in enumerate(text for text in statements if len(text) < 1000):
        (folder / "sql" / str(number)).write_text(statement)

    seed_files(folder / "parquet")
    write_frames(folder / "zstd")

    metadata = write_tables(folder)
    (folder / "metadata_files.txt").write_text("".join(f"{t} {path.relative_to(folder)}\n" for t, path in metadata))
    for number, (_, path) in enumerate(metadata):
        (folder / "tables" / str(number)).write_bytes(bytes([number]) + path.read_bytes())


if __name__ == "__main__":
    main()

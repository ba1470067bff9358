"""The rows of Iceberg and Hudi tables, worked out by each format's rules where no Python library gives them."""

import json
from pathlib import PurePath

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.manifest import DataFileContent, ManifestFile


def rows_by_field_id(io, file):
    with io.new_input(file.file_path).open() as stream:
        table = pq.read_table(stream)
    ids = [int(field.metadata[b"PARQUET:field_id"]) for field in table.schema]
    return [dict(zip(ids, row.values(), strict=True)) for row in table.to_pylist()]


def deleted_positions(io, entry, delete):
    """Paths are compared by their unique names, since writers disagree on the host."""
    if delete.data_file.content != DataFileContent.POSITION_DELETES or delete.sequence_number < entry.sequence_number:
        return set()
    pairs = (list(row.values())[:2] for row in rows_by_field_id(io, delete.data_file))
    return {position for path, position in pairs if PurePath(path).name == PurePath(entry.data_file.file_path).name}


def is_deleted_by_value(io, entry, delete, row):
    ours, theirs = entry.data_file, delete.data_file
    if theirs.content != DataFileContent.EQUALITY_DELETES or delete.sequence_number <= entry.sequence_number:
        return False
    if len(theirs.partition) and (theirs.spec_id, theirs.partition) != (ours.spec_id, ours.partition):
        return False
    return any(all(row.get(id) == key[id] for id in theirs.equality_ids) for key in rows_by_field_id(io, theirs))


def iceberg_rows(metadata, io, manifests):
    """For flat tables. `manifests` is a list of pyiceberg's ManifestFile."""
    entries = [entry for manifest in manifests for entry in manifest.fetch_manifest_entry(io)]
    schema = metadata.schema()
    rows = []
    for entry in (entry for entry in entries if entry.data_file.content == DataFileContent.DATA):
        positions = set().union(*(deleted_positions(io, entry, delete) for delete in entries))
        for position, row in enumerate(rows_by_field_id(io, entry.data_file)):
            if position not in positions and not any(is_deleted_by_value(io, entry, delete, row) for delete in entries):
                rows.append({field.name: row.get(field.field_id) for field in schema.fields})
    return pa.Table.from_pylist(rows, schema_to_pyarrow(schema))


def embedded_manifests(snapshot):
    """Those that a snapshot of the oldest form lists in its JSON."""
    unknown = {"partition_spec_id": 0, "sequence_number": 0, "added_snapshot_id": snapshot["snapshot-id"]}
    return [ManifestFile.from_args(manifest_path=path, **unknown) for path in snapshot["manifests"]]


def hudi_commit(path):
    if not path.read_bytes().startswith(b"Obj"):
        return json.loads(path.read_text())
    with path.open("rb") as file:
        return next(fastavro.reader(file))


def hudi_rows(root):
    """Replays what the commits say they wrote, where Soliton lists the folders."""
    commits = [*root.glob(".hoodie/*commit"), *root.glob(".hoodie/timeline/*commit")]
    live = {}
    for commit in map(hudi_commit, sorted(commits, key=lambda path: path.name)):
        for partition, groups in (commit.get("partitionToReplaceFileIds") or {}).items():
            for group in groups:
                del live[partition, group]
        for partition, writes in commit["partitionToWriteStats"].items():
            live |= {(partition, write["fileId"]): root / write["path"] for write in writes}
    return pa.concat_tables(pq.ParquetFile(path).read() for path in live.values())

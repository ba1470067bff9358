"""VARIANT against Python's JSON, and in the files of other writers: shredded, or damaged."""

import json
import random
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from shell import QueryError, rows

KEYS = b"\x01\x02\x00\x01\x02ab"  # a dictionary of `a` and `b`
ONLY_B = b"\x02\x01\x01\x00\x02\x0c\x07"  # {"b": 7}


def variant_table(root, stored):
    """A Delta table whose column `v` is a variant, held in the files as these structs."""
    write_deltalake(root, pa.table({"n": range(len(stored)), "v": stored}))
    log = root / "_delta_log" / f"{0:020}.json"
    actions = [json.loads(line) for line in log.read_text().splitlines()]
    for action in actions:
        action.get("add", {}).pop("stats", None)
        if "metaData" in action:
            schema = json.loads(action["metaData"]["schemaString"])
            schema["fields"][1]["type"] = "variant"
            action["metaData"]["schemaString"] = json.dumps(schema)
    log.write_text("\n".join(map(json.dumps, actions)))
    return {"t": root}


def random_document(generator, depth):
    size = generator.choice([0, 1, 3, 40, 300] if depth == 0 else [0, 1, 3])
    match generator.randrange(5 if depth < 4 else 3):
        case 0:
            return generator.getrandbits(generator.randrange(1, 70)) * generator.choice([1, -1])
        case 1:
            return "".join(generator.choices('a"\\\né😀', k=generator.choice([0, 5, 63, 64, 70])))
        case 2:
            return generator.choice([None, True, False, 0.5, -1.25e300])
        case 3:
            return [random_document(generator, depth + 1) for _ in range(size)]
    return {f"k{generator.randrange(999)}": random_document(generator, depth + 1) for _ in range(size)}


@pytest.mark.parametrize("engine", ["vectorized", "row"])
def test_documents_and_their_members_come_back(tmp_path, engine):
    generator = random.Random(1)
    documents = [random_document(generator, 0) for _ in range(300)]
    keys = [generator.choice(list(each)) if each and isinstance(each, dict) else "k" for each in documents]
    write_deltalake(tmp_path, pa.table({"n": range(300), "text": list(map(json.dumps, documents)), "key": keys}))
    sql = "SELECT parse_json(text) v, variant_get(v, '$.' || key) FROM t ORDER BY n"
    members = [each.get(key) if isinstance(each, dict) else None for each, key in zip(documents, keys, strict=True)]
    assert rows(sql, {"t": tmp_path}, engine=engine) == list(map(list, zip(documents, members, strict=True)))


def test_shredded_columns_are_put_together(tmp_path):
    element = pa.struct([("value", pa.binary()), ("typed_value", pa.string())])
    member = pa.struct([("value", pa.binary()), ("typed_value", pa.list_(element))])
    group = pa.struct([("metadata", pa.binary()), ("value", pa.binary()), ("typed_value", pa.struct([("a", member)]))])
    stored = [
        {"value": ONLY_B, "typed_value": {"a": {"typed_value": [{"typed_value": "x"}, {"value": b"\x04"}]}}},
        {"typed_value": {"a": {"value": ONLY_B}}},
        {"typed_value": {"a": {}}},
        {"value": b"\x0c\x05"},
    ]
    tables = variant_table(tmp_path, pa.array([*({"metadata": KEYS, **row} for row in stored), None], group))
    expected = [{"a": ["x", True], "b": 7}, {"a": {"b": 7}}, {}, 5, None]
    assert rows("SELECT v FROM t ORDER BY n", tables) == [[value] for value in expected]
    assert rows("SELECT n FROM t WHERE v:a.b::int = 7", tables) == [[1]]


def test_a_shredded_uuid_reads_as_its_text(tmp_path):
    identifier = uuid.UUID("f24f9b64-81fa-49d1-b74e-8c09a6e31c56")
    tables = variant_table(tmp_path, pa.array([{"metadata": KEYS, "value": ONLY_B}] * 2))
    members = {
        "metadata": pa.array([KEYS] * 2),
        "value": pa.array([None, b"\x50" + identifier.bytes]),
        "typed_value": pa.array([identifier.bytes, None], pa.uuid()),
    }
    (file,) = tmp_path.glob("*.parquet")
    size = file.stat().st_size
    pq.write_table(pa.table({"n": [0, 1], "v": pa.StructArray.from_arrays(members.values(), list(members))}), file)
    (log,) = tmp_path.glob("_delta_log/*.json")
    log.write_text(log.read_text().replace(f'"size": {size}', f'"size": {file.stat().st_size}'))
    assert rows("SELECT v, v::string FROM t", tables) == [[str(identifier)] * 2] * 2


@pytest.mark.parametrize(
    ("metadata", "value"),
    [
        (KEYS, b""),
        (KEYS, ONLY_B[:-1]),
        (KEYS, b"\x02\x01\x09\x00\x02\x0c\x07"),  # an id beyond the dictionary
        (KEYS, b"\x02\x01\x01\x02\x02\x0c\x07"),  # an offset beyond the values
        (KEYS, b"\x13\xff\xff\xff\xff\x00"),  # four billion elements
        (KEYS, b"\x40\xff\xff\xff\x7fa"),  # a string of two billion bytes
        (KEYS, b"\x20\x63\x01\x00\x00\x00"),  # a scale of 99
        (KEYS[:-1], ONLY_B),
        (b"\x01\x02\x00\x02\x01ab", ONLY_B),  # a key that ends before it starts
        (b"\x02" + KEYS[1:], ONLY_B),
    ],
)
def test_damaged_bytes_are_refused(tmp_path, metadata, value):
    tables = variant_table(tmp_path, pa.array([{"metadata": metadata, "value": value}]))
    with pytest.raises(QueryError, match="MALFORMED_VARIANT"):
        rows("SELECT to_json(v) FROM t", tables)

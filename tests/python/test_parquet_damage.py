"""A damaged, foreign or oversized file gives a clean error that names it."""

import os
import random
import resource
import struct

import parquet_craft as craft
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shell
from parquet_craft import OPTIONAL, REQUIRED, data_page, dictionary_page, group, int32s, leaf, levels
from test_parquet import encodings_for, flat_table, nested_table

pytestmark = pytest.mark.sanitized

NUMBER = leaf("v", REQUIRED)
TEXT = leaf("v", REQUIRED, craft.BYTE_ARRAY, craft.UTF8)


def assert_refused(tables, pattern):
    with pytest.raises(shell.QueryError, match=pattern) as refusal:
        shell.run("SELECT * FROM t", tables)
    assert str(tables["t"]) in str(refusal.value)


@pytest.mark.parametrize(
    ("contents", "pattern"),
    [
        (b"PAR1", "too short"),
        (b"a,b\n1,2\n3,4\n5,6\n", "not a Parquet file"),
        (b"PAR1....\xff\xff\xff\x7fPAR1", "footer's length"),
        (b"PAR1\xff\xff\xff\xff\x04\0\0\0PAR1", "damaged"),
        (b"PARE....\x04\0\0\0PARE", "encrypted"),
    ],
)
def test_files_that_are_not_parquet(tmp_path, contents, pattern):
    (tmp_path / "t.parquet").write_bytes(contents)
    assert_refused({"t": tmp_path / "t.parquet"}, pattern)


def coded_page(code):
    return data_page(2, bytes([2, 4, code]), craft.RLE_DICTIONARY)


@pytest.mark.parametrize(
    ("field", "pages", "codec", "pattern"),
    [
        (NUMBER, data_page(2, int32s(1)), 0, "cut short"),
        (NUMBER, data_page(1, int32s(1)), 0, "fewer values"),
        (NUMBER, data_page(2, int32s(1, 2), encoding=77), 0, "UNSUPPORTED_FEATURE.*encoding 77"),
        (NUMBER, data_page(2, int32s(1, 2)), 3, "UNSUPPORTED_FEATURE.*LZO"),
        (NUMBER, data_page(2, int32s(1, 2)), 6, "cannot be decompressed"),
        (NUMBER, data_page(2, int32s(1, 2), size=1 << 29), 1, "claims more bytes"),
        (NUMBER, data_page(2, int32s(1, 2), size=(1 << 30) + 1), 1, "LIMIT_EXCEEDED"),
        (NUMBER, coded_page(0), 0, "no dictionary"),
        (NUMBER, dictionary_page(1, int32s(5)) + coded_page(1), 0, "codes"),
        (NUMBER, dictionary_page(1 << 30, int32s(5)) + coded_page(0), 0, "dictionary page"),
        (leaf("v", OPTIONAL), data_page(2, levels(1, 2) + int32s(1, 2)), 0, "levels"),
        (leaf("v", REQUIRED, converted=15), data_page(2, int32s(1, 128)), 0, "outside the range"),
        (TEXT, data_page(2, int32s(0, 1 << 30)), 0, "cut short"),
        (TEXT, data_page(2, int32s(1) + b"\xc3" + int32s(1) + b"\xa9"), 0, "UTF-8"),
    ],
)
def test_damaged_pages(tmp_path, field, pages, codec, pattern):
    assert_refused(craft.write(tmp_path / "t.parquet", field, 2, (2, pages), codec=codec), pattern)


def test_fields_whose_lists_disagree(tmp_path):
    field = group("v", craft.REPEATED, leaf("a", REQUIRED), leaf("b", REQUIRED))
    one = data_page(1, levels(0) + levels(1) + int32s(1))
    two = data_page(2, levels(0, 1) + levels(1, 1) + int32s(1, 2))
    assert_refused(craft.write(tmp_path / "t.parquet", field, 1, (2, two), (1, one)), "disagree")


def test_a_failed_checksum(tmp_path):
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"v": ["abcdef"]}), path, compression="none", write_page_checksum=True)
    path.write_bytes(path.read_bytes().replace(b"abcdef", b"abcdeF", 1))
    assert_refused({"t": path}, "checksum")


def test_limits(tmp_path):
    field = NUMBER
    for _ in range(200):
        field = group("v", REQUIRED, field)
    assert_refused(craft.write(tmp_path / "deep.parquet", field, 1, (1, b"")), "LIMIT_EXCEEDED.*200 levels")
    with (tmp_path / "long.parquet").open("wb") as sparse:
        sparse.seek(300 << 20)
        sparse.write(struct.pack("<I", 290 << 20) + b"PAR1")
    assert_refused({"t": tmp_path / "long.parquet"}, "LIMIT_EXCEEDED.*footer")


@pytest.mark.parametrize("io", ["uring", "pread"])
def test_more_files_than_descriptors(tmp_path, io):
    for number in range(300):
        craft.write(tmp_path / f"{number}.parquet", NUMBER, 1, (1, data_page(1, int32s(number))))
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/proc/self/fd")) + 30, usual[1]))
    try:
        assert shell.rows("SELECT sum(v) FROM t", {"t": tmp_path}, io=io, threads=4) == [[sum(range(300))]]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)


def seed_files(folder):
    """Small files that between them use every encoding, page version and index."""
    flat = flat_table(0.2, 12, 60)
    common = {"store_schema": False, "data_page_size": 100, "write_batch_size": 25, "write_page_index": True}
    variants = [(nested_table(30), {}), (flat, {"compression": "snappy"}), (flat, {"use_dictionary": False})]
    for encoding in ("DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"):
        chosen = encodings_for(encoding)
        options = {"use_dictionary": False, "column_encoding": chosen, "data_page_version": "2.0"}
        variants.append((flat.select(["id", "dice", *chosen]), options))
    for index, (table, options) in enumerate(variants):
        pq.write_table(table, folder / f"seed-{index}.parquet", **{"compression": "none", **common, **options})
    return sorted(folder.glob("seed-*.parquet"))


def test_random_damage_never_crashes(tmp_path):
    rng = random.Random(3)
    seeds = [path.read_bytes() for path in seed_files(tmp_path)]
    path = tmp_path / "t.parquet"
    refusals = 0
    for _ in range(rounds := shell.sample(10_000, 200)):
        contents = bytearray(rng.choice(seeds))
        if rng.random() < 0.1:
            del contents[rng.randrange(len(contents)) : rng.choice([-8, len(contents)])]
        for _ in range(rng.choice([1, 1, 2, 8]) if contents else 0):
            place = rng.randrange(len(contents))
            contents[place] = rng.choice([0, 0x7F, 0xFF, contents[place] ^ 1 << rng.randrange(8), rng.randrange(256)])
        path.write_bytes(contents)
        try:
            shell.run("SELECT * FROM t" + rng.choice(["", " WHERE id > 27 AND dice < 40"]), {"t": path}, timeout="60s")
        except shell.QueryError as refusal:
            assert refusal.error_class not in ("OUT_OF_MEMORY", "QUERY_TIMED_OUT")
            refusals += 1
    assert 0 < refusals < rounds

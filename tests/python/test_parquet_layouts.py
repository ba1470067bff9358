"""Old and unusual layouts that the specification allows."""

import parquet_craft as craft
import pytest
import shell
from parquet_craft import LIST, MAP_KEY_VALUE, OPTIONAL, REPEATED, REQUIRED, data_page, group, int32s, leaf, levels

pytestmark = pytest.mark.sanitized

# The rows [1, 2], [] and NULL of an optional list of required numbers.
LIST_CHUNK = (4, data_page(4, levels(0, 1, 0, 0) + levels(2, 2, 1, 0) + int32s(1, 2)))


@pytest.mark.parametrize(
    ("repeated", "first_row"),
    [
        (group("list", REPEATED, leaf("element", REQUIRED)), [1, 2]),
        (group("bag", REPEATED, leaf("x", REQUIRED)), [1, 2]),
        (leaf("element", REPEATED), [1, 2]),
        (group("array", REPEATED, leaf("x", REQUIRED)), [{"x": 1}, {"x": 2}]),
        (group("v_tuple", REPEATED, leaf("x", REQUIRED)), [{"x": 1}, {"x": 2}]),
    ],
)
def test_legacy_lists(tmp_path, repeated, first_row):
    tables = craft.write(tmp_path / "t.parquet", group("v", OPTIONAL, repeated, converted=LIST), 3, LIST_CHUNK)
    assert shell.rows("SELECT v FROM t", tables) == [[first_row], [[]], [None]]


def test_a_repeated_pair_is_a_struct_in_a_list_and_an_entry_in_a_map(tmp_path):
    pair = group("pair", REPEATED, leaf("a", REQUIRED), leaf("b", REQUIRED))
    for converted, first_row in [(LIST, [{"a": 1, "b": 1}, {"a": 2, "b": 2}]), (MAP_KEY_VALUE, [[1, 1], [2, 2]])]:
        field = group("v", OPTIONAL, pair, converted=converted)
        tables = craft.write(tmp_path / "t.parquet", field, 3, LIST_CHUNK, LIST_CHUNK)
        assert shell.rows("SELECT v FROM t", tables) == [[first_row], [[]], [None]]


@pytest.mark.parametrize("batch_rows", [1, 2048])
def test_a_row_that_spans_pages(tmp_path, batch_rows):
    def page(repetitions, *texts):
        values = b"".join(int32s(len(text)) + text.encode() for text in texts)
        return data_page(len(texts), levels(*repetitions) + levels(*[1] * len(texts)) + values)

    a, b, c, d, e = (letter * 20 for letter in "abcde")
    pages = page([0, 0], a, b) + page([1], c) + data_page(0, b"") + page([1, 0], d, e)
    tables = craft.write(tmp_path / "t.parquet", leaf("v", REPEATED, craft.BYTE_ARRAY, craft.UTF8), 3, (5, pages))
    assert shell.rows("SELECT v FROM t", tables, batch_rows=batch_rows) == [[[a]], [[b, c, d]], [[e]]]


def test_bit_packed_levels(tmp_path):
    page = data_page(5, bytes([0b10_01_00_10, 0b10_000000]) + int32s(7, 8, 9), level_encoding=craft.BIT_PACKED)
    tables = craft.write(tmp_path / "t.parquet", group("s", OPTIONAL, leaf("x", OPTIONAL)), 5, (5, page))
    assert shell.rows("SELECT s FROM t", tables) == [[{"x": 7}], [{"x": None}], [None], [{"x": 8}], [{"x": 9}]]

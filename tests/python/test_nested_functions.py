"""Array, map, lambda and JSON functions over seeded Parquet data, against plain Python."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from shell import rows, sample

SETTINGS = [{}, {"engine": "row"}, {"batch_rows": 7}]


def distinct(items):
    return list(dict.fromkeys(items))


def present(items):
    return [item for item in items if item is not None]


def nulls(items):
    return [None] * items.count(None)


def place(items, item):
    return items.index(item) + 1 if item in items else 0


# What each expression gives for a row whose arrays and map are not NULL.
ORACLES = {
    "sort_array(a)": lambda a, **_: nulls(a) + sorted(present(a)),
    "sort_array(words, false)": lambda words, **_: sorted(present(words), reverse=True) + nulls(words),
    "array_sort(words)": lambda words, **_: sorted(present(words)) + nulls(words),
    "array_sort(array_compact(a), (x, y) -> x % 3 - y % 3)": lambda a, **_: sorted(present(a), key=lambda x: x % 3),
    "array_max(a)": lambda a, **_: max(present(a), default=None),
    "array_position(a, n)": lambda a, n, **_: place(a, n),
    "array_position(words, 'a shared long prefix 2')": lambda words, **_: place(words, "a shared long prefix 2"),
    "array_contains(a, n)": lambda a, n, **_: True if n in a else None if None in a else False,
    "get(words, n - 1)": lambda words, n, **_: words[n - 1] if 0 < n <= len(words) else None,
    "try_element_at(a, -n - 1)": lambda a, n, **_: a[-n - 1] if n < len(a) else None,
    "if(size(b) > 2, b[2], size(b))": lambda b, **_: b[2] if len(b) > 2 else len(b),
    "array_distinct(words)": lambda words, **_: distinct(words),
    "array_union(a, b)": lambda a, b, **_: distinct(a + b),
    "array_except(a, b)": lambda a, b, **_: distinct(x for x in a if x not in b),
    "flatten(array(slice(a, 2, 3), reverse(b)))": lambda a, b, **_: a[1:4] + b[::-1],
    "array_join(words, '--')": lambda words, **_: "--".join(present(words)),
    "transform(a, (x, i) -> coalesce(x, n) + i)": lambda a, n, **_: [
        (n if x is None else x) + i for i, x in enumerate(a)
    ],
    "transform(slice(a, 1, 3), x -> filter(b, y -> y > x))": lambda a, b, **_: [
        [y for y in present(b) if x is not None and y > x] for x in a[:3]
    ],
    "aggregate(words, '', (s, w) -> s || coalesce(w, '?'))": lambda words, **_: "".join(
        "?" if word is None else word for word in words
    ),
    "exists(a, x -> x = n)": lambda a, n, **_: True if n in a else None if None in a else False,
    "m[n]": lambda m, n, **_: dict(m).get(n),
    "map_values(map_filter(m, (k, v) -> k > n))": lambda m, n, **_: [value for key, value in m if key > n],
    "from_json(to_json(words), 'ARRAY<STRING>')": lambda words, **_: words,
}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    chooser = random.Random(1)
    texts = ["", "a", 'quote " and \\ \n', "a shared long prefix 1", "a shared long prefix 2", "żółw", "12345678"]

    def items(choices):
        choices = [*choices, *[None] * chooser.choice([0, 0, 1])]
        return chooser.choices(choices, k=chooser.choice([0, 1, 3, 9, 30, 70]))

    def row(index):
        keys = distinct(present(items(range(40))))
        values = {"a": items(range(40)), "b": items(range(9)), "words": items(texts)}
        values["m"] = [(key, chooser.choice(texts)) for key in keys]
        return {"id": index, "n": chooser.randrange(12)} | (values if index % 11 else {})

    numbers = pa.list_(pa.int32())
    schema = {"id": pa.int32(), "n": pa.int32(), "a": numbers, "b": numbers, "words": pa.list_(pa.string())}
    data = [row(index) for index in range(sample(3000, 300))]
    path = tmp_path_factory.mktemp("nested") / "t.parquet"
    pq.write_table(pa.Table.from_pylist(data, pa.schema(schema | {"m": pa.map_(pa.int32(), pa.string())})), path)
    return data, path


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_functions_agree_with_python(table, settings):
    data, path = table
    found = rows(f"SELECT {', '.join(ORACLES)} FROM t ORDER BY id", {"t": path}, **settings)
    for row, values in zip(data, found, strict=True):
        for (expression, oracle), value in zip(ORACLES.items(), values, strict=True):
            assert value == (oracle(**row) if "a" in row else None), (expression, row)


def test_large_arrays_give_the_same_in_slices():
    arrays = "SELECT id, if(id % 5 > 0, sequence(0, 700 + int(id % 3)), NULL) AS a FROM range(2100)"
    found = rows(
        f"SELECT transform(a, x -> x + id)[size(a) - 1], get(a, 701), array_max(a) FROM ({arrays}) ORDER BY id", {}
    )
    for index, values in enumerate(found):
        last = 700 + index % 3
        assert list(values) == ([last + index, 701 if last > 700 else None, last] if index % 5 else [None] * 3)
    assert len(found) == 2100


def random_json(chooser, depth):
    scalars = [None, True, -7, 12345678901234567890, "", "plain", 'a "long" one, with \\ and \t and 😀 in it']
    kind = chooser.randrange(3 if depth else 1)
    children = [random_json(chooser, depth - 1) for _ in range(chooser.randrange(4) if kind else 0)]
    names = chooser.sample(["k", "a key of over sixteen bytes", 'q"', ""], len(children))
    return [chooser.choice(scalars), children, dict(zip(names, children, strict=True))][kind]


def members(text):
    """The object that the text starts with, as pairs, so that repeated names count; or None."""
    try:
        return json.JSONDecoder(strict=False, object_pairs_hook=tuple).raw_decode(text)[0]
    except json.JSONDecodeError:
        return None


def test_json_is_read_as_python_reads_it(tmp_path):
    chooser = random.Random(2)
    texts = []
    for _ in range(sample(20_000, 2000)):
        text = json.dumps({"k": random_json(chooser, 3)}, indent=chooser.choice([None, 1]), ensure_ascii=False)
        cut = chooser.randrange(1, len(text))
        texts.append(chooser.choice([text, text[:cut], text[:cut] + chooser.choice(',:"[}') + text[cut + 1 :]]))
    pq.write_table(pa.table({"text": texts}), tmp_path / "t.parquet")
    sql = "SELECT text, get_json_object(text, '$'), json_object_keys(text) FROM t"
    for text, copy, keys in rows(sql, {"t": tmp_path / "t.parquet"}):
        expected = members(text)
        assert (copy and members(copy)) == expected, text
        assert keys == (None if expected is None else [name for name, _ in expected]), text


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("CAST(parse_json(text) AS STRUCT<{}: INT>)", [{"a": 0}, {"A": 7}]),
        ("to_json(CAST(struct(id) AS STRUCT<{}: INT>))", ['{"a":0}', '{"A":0}']),
        ("to_json(if(id = 0, named_struct('{}', 1), NULL))", ['{"a":1}', '{"A":1}']),
    ],
)
def test_fields_that_differ_in_case_are_told_apart(template, expected):
    source = """SELECT id, '{"A":7,"a":' || id || '}' AS text FROM range(1)"""
    assert rows(f"SELECT {template.format('a')} x, {template.format('A')} y FROM ({source})") == [expected]

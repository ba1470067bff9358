"""Random queries give DuckDB's answers with all rewrites on, with all off, and with a random half of them, and however
the tables are stored."""

import random
import re

import duckdb
import oracle
import pytest
from random_plans import Generator, stored_otherwise, write_tables
from shell import ROOT, results, sample

REWRITES = re.findall(r"^SOL_REWRITE\(\w+, (\w+)\)", (ROOT / "core/rewrites.def").read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return write_tables(tmp_path_factory.mktemp("random_plans"), seed=1)


@pytest.fixture(scope="module")
def duck(tables):
    return oracle.connect(tables)


def duckdb_rows(duck, query):
    try:
        return duck.execute(query).fetchall()
    except duckdb.InternalException:  # a fault in DuckDB's own rewrites
        unoptimized = duck.cursor()
        unoptimized.execute("PRAGMA disable_optimizer")
        return unoptimized.execute(query).fetchall()


@pytest.mark.parametrize("seed", range(sample(3000, 120)))
def test_rewrites_keep_answers(seed, tables, duck):
    queries = Generator(seed).statements()
    expected = [duckdb_rows(duck, query) for query in queries]
    half = random.Random(seed).sample(REWRITES, len(REWRITES) // 2)
    for switched_off in ([], REWRITES, half):
        answers = results(";\n".join(queries), tables, **dict.fromkeys(switched_off, False))
        for query, answer, wanted in zip(queries, answers, expected, strict=True):
            oracle.assert_same_rows(answer["rows"], wanted, (query, switched_off))


@pytest.fixture(scope="module", params=["struct", "partitioned", "memory"])
def layout(request, tables, tmp_path_factory):
    return stored_otherwise(tables, tmp_path_factory.mktemp("layouts"), request.param)


@pytest.mark.parametrize("seed", range(10_000, 10_000 + sample(600, 15)))
def test_layouts_keep_answers(seed, layout, duck):
    stored, statements = layout
    queries = Generator(seed).statements()
    settings = random.Random(seed).choice(
        [{}, {"spark.sql.autoBroadcastJoinThreshold": -1, "spark.sql.sources.v2.bucketing.enabled": True}]
    )
    for query, answer in zip(queries, results(statements + ";\n".join(queries), stored, **settings), strict=True):
        oracle.assert_same_rows(answer["rows"], duckdb_rows(duck, query), (query, settings))

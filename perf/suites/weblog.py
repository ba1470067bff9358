"""A wide table of page views, in the manner of ClickBench: long strings, patterns, distinct counts and top rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from perf.harness.case import Case, Options

FILE_ROWS = 1_000_000
TOP = "ORDER BY 2 DESC, 1 LIMIT 10"
QUERIES = {
    "filtered count": "SELECT count(*) FROM views WHERE campaign <> 0",
    "sums": "SELECT sum(campaign), avg(width), max(load_ms), sum(flag_3) FROM views",
    "distinct users": "SELECT count(DISTINCT user_id) FROM views",
    "distinct phrases": "SELECT count(DISTINCT phrase) FROM views",
    "users by region": f"SELECT region, count(DISTINCT user_id) FROM views GROUP BY region {TOP}",
    "mixed aggregates": f"SELECT region, count(*), avg(width), count(DISTINCT user_id) FROM views GROUP BY 1 {TOP}",
    "top phrases": f"SELECT phrase, count(*) FROM views WHERE phrase <> '' GROUP BY phrase {TOP}",
    "top users": f"SELECT user_id, count(*) FROM views GROUP BY user_id {TOP}",
    "top user phrases": "SELECT user_id, phrase, count(*) FROM views GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10",
    "top urls": f"SELECT url, count(*) FROM views GROUP BY url {TOP}",
    "one user": "SELECT url FROM views WHERE user_id = 4354685564936845354",
    "like": "SELECT count(*) FROM views WHERE url LIKE '%maro%'",
    "like, grouped": f"SELECT phrase, count(*), min(url) FROM views WHERE title LIKE '%kata%' GROUP BY phrase {TOP}",
    "like, whole rows": "SELECT * FROM views WHERE url LIKE '%maro%' ORDER BY seen_at, view_id LIMIT 10",
    "latest phrases": "SELECT phrase FROM views WHERE phrase <> '' ORDER BY seen_at DESC, phrase LIMIT 10",
    "url lengths": f"SELECT site, avg(length(url)) FROM views GROUP BY site HAVING count(*) > 1000 {TOP}",
    "hosts by pattern": "SELECT regexp_extract(referrer, '^https?://([^/]+)/', 1), count(*) FROM views "
    f"WHERE referrer <> '' GROUP BY 1 {TOP}",
    "one site's day": "SELECT title, count(*) FROM views WHERE site = 3 AND flag_1 = 0 "
    f"AND seen_at >= TIMESTAMP '2026-07-14 00:00:00' AND seen_at < TIMESTAMP '2026-07-15 00:00:00' GROUP BY 1 {TOP}",
    "by hour": "SELECT extract(hour FROM seen_at), count(*), avg(load_ms) FROM views GROUP BY 1",
}


def skewed(rng: np.random.Generator, limit: int, count: int) -> np.ndarray:
    """Numbers below `limit`, each about as frequent as the reciprocal of its size."""
    return (limit ** rng.random(count)).astype(np.int64) - 1


def make_views(folder: Path, rows: int) -> None:
    rng = np.random.default_rng(1)
    syllables = np.array([consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"])
    words = pa.array(["".join(rng.choice(syllables, rng.integers(2, 5))) for _ in range(20_000)])

    def phrases(count: int, length: int, separator: str) -> pa.Array:
        return pc.binary_join_element_wise(
            *(words.take(skewed(rng, len(words), count)) for _ in range(length)), separator
        )

    pages = rows // 3 + 10
    hosts = pc.binary_join_element_wise("https://www", phrases(pages, 1, ""), "example/", ".")
    urls = pc.binary_join_element_wise(hosts, phrases(pages, 4, "/"), "?from=", phrases(pages, 2, "-"), "")
    titles, searches = phrases(pages, 7, " "), phrases(pages, 3, " ")
    for first in range(0, rows, FILE_ROWS):
        ids = np.arange(first, min(first + FILE_ROWS, rows))
        count = len(ids)
        page = skewed(rng, pages, count)
        columns = {
            "view_id": ids,
            "seen_at": np.datetime64("2026-07-01", "us") + ids * (30 * 86400) // rows * np.timedelta64(1, "s"),
            "user_id": (rng.integers(0, rows // 6 + 3, count).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)).view(
                np.int64
            ),
            "site": skewed(rng, 5000, count).astype(np.int32),
            "region": skewed(rng, 9000, count).astype(np.int32),
            "campaign": ((rng.random(count) < 0.01) * rng.integers(1, 60, count)).astype(np.int16),
            "width": rng.choice(np.array([360, 414, 768, 1280, 1366, 1920, 2560], np.int16), count),
            "load_ms": rng.lognormal(6, 1, count).astype(np.int32),
            "url": urls.take(page),
            "title": titles.take(page),
            "referrer": pc.if_else(rng.random(count) < 0.8, urls.take(skewed(rng, pages, count)), ""),
            "phrase": pc.if_else(rng.random(count) < 0.13, searches.take(skewed(rng, pages, count)), ""),
        }
        flags = {f"flag_{n}": (rng.random(count) < 1 / (n + 2)).astype(np.int16) for n in range(40)}
        pq.write_table(pa.table(columns | flags), folder / f"part-{first:010}.parquet", row_group_size=FILE_ROWS // 4)


def cases(options: Options) -> Iterator[Case]:
    rows = round(10_000_000 * options.size)
    tables = {"views": options.dataset(f"weblog-{rows}", lambda folder: make_views(folder, rows))}
    for name, sql in QUERIES.items():
        yield Case(name, sql, tables, target=1)

"""Each family of scalar functions beside DuckDB, over Arrow data in memory.

A query folds the function's result with a cheap aggregate that needs every value, so the function takes most of it.
"""

import functools
from collections.abc import Iterator
from pathlib import Path

import duckdb

from perf.harness.case import Case, Options

ROWS = 1_000_000
SMALL_ROWS = 1000

COLUMNS = """
    (hash(id, 1) % 1000)::INT AS small,
    (hash(id, 2) % 1000000000)::BIGINT AS big,
    CASE WHEN hash(id, 3) % 5 > 0 THEN (hash(id, 4) % 1000)::INT END AS gappy,
    (hash(id, 5) % 10000000 + 1) / 997 AS ratio,
    ((hash(id, 6) % 10000000) / 100)::DECIMAL(15, 2) AS price,
    ((hash(id, 7) % 10 + 1) / 100)::DECIMAL(15, 2) AS rate,
    (hash(id, 18) // 10 || '.' || hash(id, 19) % 1000000)::DECIMAL(38, 6) AS huge,
    (hash(id, 20) // 1000000 || '.' || hash(id, 21) % 100000000)::DECIMAL(22, 8) AS large,
    DATE '1992-01-01' + (hash(id, 8) % 12000)::INT AS born,
    to_timestamp(1500000000 + hash(id, 9) % 250000000) AS seen,
    left(md5(id::VARCHAR), 4 + (hash(id, 10) % 7)::INT) AS code,
    concat_ws(' ', 'Order', left(md5(id::VARCHAR), 3 + (hash(id, 11) % 20)::INT),
              ['special', 'final', 'pending'][1 + (hash(id, 12) % 3)::INT], hash(id, 13) % 100000,
              ['requests', 'deposits wake', 'packages sleep furiously'][1 + (hash(id, 14) % 3)::INT]) AS note,
    'https://www.site' || hash(id, 15) % 5000 || '.com/' || left(md5(id::VARCHAR), 12) || '/page?id=' || id AS url,
    (hash(id, 16) % 100000000)::VARCHAR AS digits,
    strftime(to_timestamp(1500000000 + hash(id, 17) % 250000000), '%Y-%m-%d %H:%M:%S') AS stamp
"""

SUM = "sum({})"
MAX = "max({})"
TRUE = "count_if({})"
TEXT = "count_if({} < 'b')"

EXPRESSIONS: dict[str, tuple[str, str, str | None]] = {
    "arithmetic: integers": (SUM, "big * 3 + small - 7", None),
    "arithmetic: remainder": (SUM, "big % 97", None),
    "arithmetic: doubles": (SUM, "ratio * ratio / (ratio + 1)", None),
    "arithmetic: decimals": (SUM, "price * (1 - rate) * (1 + rate)", None),
    "arithmetic: decimal division": (MAX, "price / rate", None),
    "wide decimal: add": (SUM, "huge + huge - price", None),
    "wide decimal: add scales": (SUM, "huge + large", None),
    "wide decimal: multiply": (SUM, "huge * small", None),
    "wide decimal: multiply scales": (SUM, "huge * rate", None),
    "wide decimal: divide": (MAX, "huge / rate", None),
    "wide decimal: divide by wide": (MAX, "huge / large", None),
    "wide decimal: remainder": (SUM, "large % rate", None),
    "wide decimal: negate": (SUM, "abs(-huge)", None),
    "wide decimal: compare": (TRUE, "huge > large", None),
    "wide decimal: round": (SUM, "round(huge, 2)", None),
    "wide decimal: floor": (SUM, "floor(huge)", None),
    "wide decimal: rescale": (SUM, "CAST(huge AS DECIMAL(30, 2))", None),
    "wide decimal: to double": (SUM, "CAST(huge AS DOUBLE)", None),
    "wide decimal: to integer": (MAX, "CAST(large AS BIGINT)", "trunc(large)::BIGINT"),
    "wide decimal: to text": (TEXT, "CAST(huge AS STRING)", None),
    "conditional: case": (SUM, "CASE WHEN small < 300 THEN big WHEN small < 600 THEN big + 1 ELSE 0 END", None),
    "conditional: coalesce": (SUM, "coalesce(gappy, small)", None),
    "conditional: greatest": (SUM, "greatest(gappy, small, 400)", None),
    "cast: to text": (TEXT, "CAST(big AS STRING)", None),
    "cast: double to text": (TEXT, "CAST(ratio AS STRING)", None),
    "cast: date to text": (TEXT, "CAST(born AS STRING)", None),
    "cast: text to integer": (SUM, "CAST(digits AS INT)", None),
    "cast: text to double": (SUM, "CAST(digits AS DOUBLE)", None),
    "cast: text to decimal": (SUM, "CAST(digits AS DECIMAL(12, 2))", None),
    "cast: text to timestamp": (MAX, "CAST(stamp AS TIMESTAMP_NTZ)", "stamp::TIMESTAMP"),
    "cast: double to decimal": (SUM, "CAST(ratio AS DECIMAL(12, 2))", None),
    "cast: failing": (SUM, "TRY_CAST(note AS INT)", None),
    "math: sqrt": (SUM, "sqrt(ratio)", None),
    "math: ln and exp": (SUM, "ln(ratio) + exp(ratio / 10000)", None),
    "math: sin": (SUM, "sin(ratio)", None),
    "math: power": (SUM, "power(ratio, 1.5)", None),
    "math: round": (SUM, "round(ratio, 2)", None),
    "math: round decimal": (SUM, "round(price, 1)", None),
    "math: floor and abs": (SUM, "floor(abs(ratio - 5000))", None),
    "bits": (SUM, "(big & 255) | shiftright(big, 20)", "(big & 255) | (big >> 20)"),
    "string: length": (SUM, "length(note)", None),
    "string: upper": (TEXT, "upper(note)", None),
    "string: substring": (TEXT, "substring(note, 7, 5)", None),
    "string: concat": (TEXT, "code || '-' || note", None),
    "string: concat_ws": (TEXT, "concat_ws('-', code, digits, code)", None),
    "string: trim": (TEXT, "trim(note)", None),
    "string: replace": (TEXT, "replace(note, 'final', 'last')", None),
    "string: lpad": (TEXT, "lpad(code, 14, '0')", None),
    "string: reverse": (TEXT, "reverse(note)", None),
    "string: instr": (SUM, "instr(note, 'ing')", None),
    "string: split_part": (TEXT, "split_part(note, ' ', 2)", None),
    "string: levenshtein": (SUM, "levenshtein(code, digits)", None),
    "like: contains": (TRUE, "note LIKE '%special%'", None),
    "like: pieces": (TRUE, "note LIKE '%special%requests%'", None),
    "like: prefix": (TRUE, "url LIKE 'https://www.site12%'", None),
    "like: suffix": (TRUE, "note LIKE '%wake'", None),
    "like: any case": (TRUE, "note ILIKE '%FINAL%'", None),
    "regex: match": (TRUE, "note RLIKE '[0-9]{5} (req|dep)'", "regexp_matches(note, '[0-9]{5} (req|dep)')"),
    "regex: extract": (TEXT, "regexp_extract(url, '[.]com/([^/]+)', 1)", None),
    "regex: replace": (TEXT, "regexp_replace(note, '[0-9]+', '#')", "regexp_replace(note, '[0-9]+', '#', 'g')"),
    "date: fields": (SUM, "year(born) + month(born) + day(born)", None),
    "date: week": (SUM, "weekofyear(born)", None),
    "date: add months": (MAX, "born + INTERVAL 3 MONTH", "(born + INTERVAL 3 MONTH)::DATE"),
    "date: difference": (SUM, "datediff(born, DATE '2000-01-01')", "born - DATE '2000-01-01'"),
    "date: hour": (SUM, "hour(seen)", None),
    "date: truncate": (MAX, "unix_micros(date_trunc('hour', seen))", "epoch_us(date_trunc('hour', seen))"),
    "date: format": (TEXT, "date_format(born, 'dd/MM/yyyy')", "strftime(born, '%d/%m/%Y')"),
    "date: parse": (MAX, "to_timestamp_ntz(stamp, 'yyyy-MM-dd HH:mm:ss')", "strptime(stamp, '%Y-%m-%d %H:%M:%S')"),
    "url: host": (TEXT, "parse_url(url, 'HOST')", "regexp_extract(url, '://([^/]+)', 1)"),
    "url: encode": (TEXT, "url_encode(url)", None),
    "hash: xxhash64": (TRUE, "xxhash64(note, big) = 1", "hash(note, big) = 1"),
    "hash: md5": (TEXT, "md5(note)", None),
    "hash: sha2": (TEXT, "sha2(note, 256)", "sha256(note)"),
    "encoding: base64": (TEXT, "base64(code)", "base64(encode(code))"),
    "encoding: hex": (TEXT, "hex(note)", None),
    "formatting": (TEXT, "format_string('%s: %05d', code, small)", "printf('%s: %05d', code, small)"),
}
"""For each case: its aggregate, the expression, and DuckDB's spelling of it where that differs."""


def write_rows(rows: int, folder: Path) -> None:
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'UTC'")
    connection.sql(f"SELECT {COLUMNS} FROM range({rows}) AS ids(id)").write_parquet(str(folder / "t.parquet"))


def table(options: Options, rows: int) -> dict[str, Path]:
    return {"t": options.dataset(f"function-inputs-{rows}", functools.partial(write_rows, rows)) / "t.parquet"}


def cases(options: Options) -> Iterator[Case]:
    for label, rows in (("", int(ROWS * options.size)), (", small", SMALL_ROWS)):
        tables = table(options, rows)
        for name, (fold, ours, theirs) in EXPRESSIONS.items():
            sql, peer_sql = (f"SELECT {fold.format(text)} FROM t" for text in (ours, theirs or ours))
            yield Case(name + label, sql, tables, peer_sql=peer_sql, peers=("duckdb",), in_memory=True)

"""Vector arithmetic on decimals of over 64 bits, against the row engine, at sizes on both sides of each fast path."""

import pytest
from shell import rows

EXPRESSIONS = "a + b, b - a, a * c, c * b, a + 7, -a, abs(a), a < b, a >= 5, a = -b, CAST(a AS DECIMAL(36, 1))"


@pytest.mark.parametrize("digits", [12, 19, 20, 25, 29, 30, 31, 34])
def test_engines_agree(digits):
    def number(seed, scale):
        text = f"concat(abs(xxhash64(id, {seed})), abs(xxhash64(id, {seed}, 1)), '0000')"
        value = f"concat(IF(hash(id, {seed}) < 0, '-', ''), left({text}, {digits}), 'e-{scale}')"
        return f"CAST(IF(id % 11 = {seed}, NULL, {value}) AS DECIMAL(38, {scale}))"

    source = f"SELECT id, {number(1, 6)} a, {number(2, 8)} b, CAST(id / 7 - 20 AS DECIMAL(5, 2)) c FROM range(300)"
    sql = f"SELECT {EXPRESSIONS} FROM ({source}) ORDER BY id"
    assert rows(sql) == rows(sql, engine="row")


def test_negation_carries_into_the_high_word():
    sql = f"SELECT CAST(-a AS STRING), CAST(abs(a) AS STRING) FROM (SELECT (id - 1) * {2**64} a FROM range(3))"
    assert rows(sql) == [[str(2**64), str(2**64)], ["0", "0"], [str(-(2**64)), str(2**64)]]

"""Sessions and collations, where the key is not written out plainly."""

import pytest
from shell import rows

CLICKS = """VALUES (1, map(1, 2, 3, 4), TIMESTAMP '2020-01-01 00:00:00'), (2, map(5, 6), TIMESTAMP '2020-01-01 00:02:00'),
    (1, map(3, 4, 1, 2), TIMESTAMP '2020-01-01 00:04:00'), (2, map(5, 6), TIMESTAMP '2020-01-01 00:08:00') v(k, m, t)"""
SESSION = "session_window(t, '5 minutes')"


@pytest.mark.parametrize(
    ("items", "keys"),
    [
        ("k + 1 AS next", f"next, {SESSION}"),
        (f"{SESSION} AS visit", "k, visit"),
        (SESSION, "k, session_window"),
        ("m", f"m, {SESSION}"),
    ],
)
def test_sessions_follow_keys_that_are_aliases_or_maps(items, keys):
    assert sorted(row[0] for row in rows(f"SELECT count(*), {items} FROM {CLICKS} GROUP BY {keys}")) == [1, 1, 2]


def test_collated_like_folds_as_equality_does():
    word = "'\u0391\u03a3' COLLATE UTF8_LCASE"
    tests = f"{word} = '\u03b1\u03c3', {word} LIKE '\u03b1\u03c3', 'A%' COLLATE UTF8_LCASE LIKE 'a!%' ESCAPE '!'"
    assert [list(row) for row in rows(f"SELECT {tests}")] == [[True, True, True]]

"""Sessions and collations, where the key is not written out plainly."""

import pytest
from shell import rows

CLICKS = """(SELECT k, m, timestamp_seconds(60 * minute) AS t FROM VALUES
    (1, map(1, 2, 3, 4), 0), (2, map(5, 6), 2), (1, map(3, 4, 1, 2), 4), (2, map(5, 6), 8) v(k, m, minute))"""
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
